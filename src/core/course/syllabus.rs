//! The list of lessons, which is all that the overview needs to fetch.

use crate::document::{Node, ReadError};
use crate::scenario::file::Fields;

#[derive(Debug)]
pub struct Syllabus {
    pub parts: Vec<SyllabusPart>,
}

#[derive(Debug)]
pub struct SyllabusPart {
    pub title: String,
    /// What one of its lessons is called, such as `Puzzle`. They are numbered through all parts that share it.
    pub noun: String,
    pub lessons: Vec<ListedLesson>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ListedLesson {
    /// The file's name without `.yaml`. Addresses and saved progress hold it, so it never changes.
    pub key: String,
    pub title: String,
    pub summary: String,
    pub number: usize,
}

impl Syllabus {
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        let root = Node::parse(text)?;
        let mut parts = Fields::of_file(&root, "the syllabus", &["format", "parts"])?.list("parts", 1, part)?;
        for index in 0..parts.len() {
            let alike = parts[..index].iter().filter(|earlier| earlier.noun == parts[index].noun);
            let before: usize = alike.map(|earlier| earlier.lessons.len()).sum();
            parts[index].lessons.iter_mut().zip(before + 1..).for_each(|(listed, number)| listed.number = number);
        }
        Ok(Self { parts })
    }

    /// In order, each with its part's noun.
    pub fn lessons(&self) -> impl Iterator<Item = (&str, &ListedLesson)> {
        self.parts.iter().flat_map(|part| part.lessons.iter().map(|listed| (&*part.noun, listed)))
    }
}

fn part(node: &Node) -> Result<SyllabusPart, ReadError> {
    let fields = Fields::of(node, "a part", &["title", "noun", "lessons"])?;
    Ok(SyllabusPart {
        title: fields.line("title")?,
        noun: fields.line("noun")?,
        lessons: fields.list("lessons", 1, listed)?,
    })
}

fn listed(node: &Node) -> Result<ListedLesson, ReadError> {
    let fields = Fields::of(node, "a listed lesson", &["key", "title", "summary"])?;
    Ok(ListedLesson {
        key: fields.line("key")?,
        title: fields.line("title")?,
        summary: fields.line("summary")?,
        number: 0,
    })
}
