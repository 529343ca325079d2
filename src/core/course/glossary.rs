//! The terms that lessons link to.

use super::Markup;
use crate::document::{MapEntry, Node, ReadError};
use crate::scenario::file::Fields;

#[derive(Debug)]
pub struct Glossary {
    pub terms: Vec<(String, Markup)>,
}

impl Glossary {
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        let root = Node::parse(text)?;
        let entries = Fields::of_file(&root, "the glossary", &["format", "terms"])?.need("terms")?.entries("terms")?;
        let term = |entry: &MapEntry| Ok((entry.key.to_string(), Markup::read(&entry.value, &entry.key)?));
        Ok(Self { terms: entries.iter().map(term).collect::<Result<_, _>>()? })
    }

    /// In any letter case, and in the plural too.
    pub fn find(&self, word: &str) -> Option<usize> {
        let named = |word: &str| self.terms.iter().position(|(term, _)| term.eq_ignore_ascii_case(word));
        named(word).or_else(|| named(word.strip_suffix('s')?))
    }
}
