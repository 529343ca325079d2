//! A map whose keys are all known, read one key at a time.

use super::known_entries;
use super::read::{text_of, value};
use crate::document::{Node, ReadError};
use crate::domain::Attribute;

/// Of knobs, of a lesson's tasks, and of any other list that is read here.
pub const MAX_ITEMS: usize = 50;

pub struct Fields<'a> {
    node: &'a Node,
    what: &'a str,
    entries: Vec<(&'static str, &'a Node)>,
}

impl<'a> Fields<'a> {
    pub fn of(node: &'a Node, what: &'a str, known: &[&'static str]) -> Result<Self, ReadError> {
        Ok(Self { node, what, entries: known_entries(node, what, known)? })
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.entries.iter().find(|(name, node)| *name == key && !node.is_null()).map(|&(_, node)| node)
    }

    pub fn need(&self, key: &str) -> Result<&'a Node, ReadError> {
        self.get(key).ok_or_else(|| self.node.place.error(format!("{} needs {key}", self.what)))
    }

    pub fn line(&self, key: &str) -> Result<String, ReadError> {
        Ok(text_of(self.need(key)?, key)?.trim().to_owned())
    }

    /// Empty if it is left out.
    pub fn short_text(&self, key: &str, most_chars: usize) -> Result<String, ReadError> {
        let Some(node) = self.get(key) else { return Ok(String::new()) };
        match text_of(node, key)?.trim() {
            text if text.chars().count() <= most_chars => Ok(text.to_owned()),
            _ => Err(node.place.error(format!("{key} is longer than the limit of {most_chars} characters"))),
        }
    }

    pub fn flag(&self, key: &'static str) -> Result<bool, ReadError> {
        self.get(key).map_or(Ok(false), |node| Ok(value(&Attribute::flag(key, false, ""), node)? == true))
    }

    /// Of at least `fewest` items.
    pub fn list<T>(
        &self,
        key: &str,
        fewest: usize,
        read: impl Fn(&Node) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        self.items(key, fewest)?.iter().map(read).collect()
    }

    fn items(&self, key: &str, fewest: usize) -> Result<&'a [Node], ReadError> {
        if fewest == 0 && self.get(key).is_none() {
            return Ok(&[]);
        }
        let node = self.need(key)?;
        match node.items(key)? {
            items if (fewest..=MAX_ITEMS).contains(&items.len()) => Ok(items),
            items => Err(node.place.error(format!("{key} must list {fewest} to {MAX_ITEMS}, not {}", items.len()))),
        }
    }
}
