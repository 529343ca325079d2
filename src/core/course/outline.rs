//! A course: lessons, demos and comparisons in their order, as one file or link.

use std::rc::Rc;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{FORMAT, Lesson, MAX_LESSON_BYTES};
use crate::document::write::{YamlStyle, to_json, to_yaml};
use crate::document::{Node, NodeContent, ReadError, TextPlace};
use crate::scenario::Scenario;
use crate::scenario::file::{Fields, FileKind};
use crate::scenario::link::{self, Hosts, LinkError, MAX_SCENARIO_BYTES};

pub const COURSE_PREFIX: &str = "#course=";
/// The key of a lesson or a demo that is not built in begins with this. The rest comes from its content.
pub const OWN_PREFIX: &str = "own-";
pub const MAX_COURSE_BYTES: usize = MAX_SCENARIO_BYTES;
pub const MAX_TITLE_CHARS: usize = 120;
pub const MAX_DESCRIPTION_CHARS: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CourseOutline {
    pub title: String,
    pub description: String,
    pub entries: Vec<CourseEntry>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CourseEntry {
    /// By its key in the site's syllabus.
    Lesson(String),
    /// A built-in demo or comparison, by its key.
    Example(String),
    OwnLesson(Rc<Packed<Lesson>>),
    Scenario(Rc<Packed<Scenario>>),
}

/// Something with the stored form that it was read from, which is what travels.
#[derive(Debug)]
pub struct Packed<T> {
    pub key: String,
    pub content: Rc<T>,
    stored: Value,
}

impl<T> PartialEq for Packed<T> {
    fn eq(&self, other: &Self) -> bool {
        self.stored == other.stored
    }
}

/// Progress and receipts hold it, so it never changes.
pub(super) fn checksum(text: &str) -> u32 {
    crc32fast::hash(text.as_bytes())
}

impl<T> Packed<T> {
    fn new(content: T, stored: Value) -> Rc<Self> {
        Rc::new(Self {
            key: format!("{OWN_PREFIX}{:08x}", checksum(&stored.to_string())),
            content: content.into(),
            stored,
        })
    }
}

impl Packed<Lesson> {
    pub fn parse(text: &str) -> Result<Rc<Self>, ReadError> {
        let lesson = Lesson::parse(text)?;
        Ok(Self::new(lesson, stored_form(&Node::parse(text)?)))
    }

    fn read(node: &Node) -> Result<Rc<Self>, ReadError> {
        let stored = stored_form(node);
        if stored.to_string().len() > MAX_LESSON_BYTES {
            return Err(node.place.error(format!("a lesson is at most {} KiB", MAX_LESSON_BYTES >> 10)));
        }
        Ok(Self::new(Lesson::read(node.clone())?, stored))
    }

    pub fn to_yaml(&self) -> String {
        to_yaml(&self.stored, YamlStyle::Compact)
    }
}

/// With YAML's types, but for a scalar that would lose its spelling by them, such as the name `007`.
fn stored_form(node: &Node) -> Value {
    match &node.content {
        NodeContent::List(items) => items.iter().map(stored_form).collect(),
        NodeContent::Map(entries) => entries.iter().map(|entry| (&*entry.key, stored_form(&entry.value))).collect(),
        NodeContent::Plain(text) => node
            .typed()
            .ok()
            .filter(|typed| typed.to_string().eq_ignore_ascii_case(text) || is_decimal(typed, text))
            .unwrap_or_else(|| node.spelled()),
        NodeContent::Null | NodeContent::Quoted(_) => node.spelled(),
    }
}

/// `1.50` stays a number, as a property's value needs, unless its zeros may be those of a thousand.
fn is_decimal(typed: &Value, text: &str) -> bool {
    typed.is_f64() && !text.ends_with(".000")
}

impl CourseEntry {
    pub fn of_scenario(scenario: Scenario) -> Self {
        let stored = scenario.to_value();
        Self::Scenario(Packed::new(scenario, stored))
    }

    /// What a learner's progress knows it by.
    pub fn key(&self) -> String {
        match self {
            Self::Lesson(key) => key.clone(),
            Self::Example(key) => format!("example-{key}"),
            Self::OwnLesson(lesson) => lesson.key.clone(),
            Self::Scenario(scenario) => scenario.key.clone(),
        }
    }

    pub fn is_lesson(&self) -> bool {
        matches!(self, Self::Lesson(_) | Self::OwnLesson(_))
    }

    /// None for what is built in.
    pub fn own_scenario(&self) -> Option<&Rc<Scenario>> {
        match self {
            Self::Lesson(_) | Self::Example(_) => None,
            Self::OwnLesson(lesson) => Some(&lesson.content.scenario),
            Self::Scenario(scenario) => Some(&scenario.content),
        }
    }

    fn read(node: &Node) -> Result<Self, ReadError> {
        let fields = Fields::of(node, "an entry", &["lesson", "example", "scenario"])?;
        match ["lesson", "example", "scenario"].map(|key| fields.get(key)) {
            [Some(lesson), None, None] if lesson.text().is_none() => Packed::read(lesson).map(Self::OwnLesson),
            [Some(_), None, None] => Ok(Self::Lesson(fields.short_text("lesson", MAX_TITLE_CHARS)?.to_lowercase())),
            [None, Some(_), None] => Ok(Self::Example(fields.short_text("example", MAX_TITLE_CHARS)?.to_lowercase())),
            [None, None, Some(scenario)] => Ok(Self::of_scenario(Scenario::read(scenario.clone())?.0)),
            _ => Err(node.place.error("an entry has one of lesson, example and scenario")),
        }
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Lesson(key) => json!({ "lesson": key }),
            Self::Example(key) => json!({ "example": key }),
            Self::OwnLesson(lesson) => json!({ "lesson": lesson.stored }),
            Self::Scenario(scenario) => json!({ "scenario": scenario.stored }),
        }
    }
}

impl CourseOutline {
    /// One lesson travels as a course that has nothing else.
    pub fn of_lesson(lesson: Rc<Packed<Lesson>>) -> Self {
        let title = lesson.content.title.chars().take(MAX_TITLE_CHARS).collect();
        Self { title, description: String::new(), entries: vec![CourseEntry::OwnLesson(lesson)] }
    }

    pub fn parse(text: &str) -> Result<Self, ReadError> {
        if text.len() > MAX_COURSE_BYTES {
            return Err(TextPlace::START.error(format!("a course is at most {} MiB", MAX_COURSE_BYTES >> 20)));
        }
        Node::parse(text).and_then(|root| Self::read(&root)).map_err(|error| FileKind::Course.refusal(text, error))
    }

    pub(super) fn read(root: &Node) -> Result<Self, ReadError> {
        let fields = Fields::of_file(root, "a course", &["format", "title", "description", "entries"])?;
        fields.need("title")?;
        Ok(Self {
            title: fields.short_text("title", MAX_TITLE_CHARS)?,
            description: fields.short_text("description", MAX_DESCRIPTION_CHARS)?,
            entries: fields.list("entries", 1, CourseEntry::read)?,
        })
    }

    pub fn to_value(&self) -> Value {
        let entries: Value = self.entries.iter().map(CourseEntry::to_value).collect();
        json!({ "format": FORMAT, "title": self.title, "description": self.description, "entries": entries })
    }

    pub fn to_yaml(&self) -> String {
        to_yaml(&self.to_value(), YamlStyle::Compact)
    }

    /// The fragment, with its `#`.
    pub fn to_link(&self) -> Result<String, LinkError> {
        link::encode_text(&to_json(&self.to_value()), COURSE_PREFIX)
    }

    pub fn from_link(fragment: &str) -> Result<Self, LinkError> {
        Self::parse(&link::decode_text(fragment)?).map_err(LinkError::Course)
    }

    /// It depends on the entries and their order alone.
    pub fn id(&self) -> u32 {
        checksum(&self.entries.iter().map(CourseEntry::key).collect::<Vec<_>>().join(" "))
    }

    /// One's own entries count by their titles, so that mending a lesson keeps the receipts that are out there.
    pub(super) fn receipt_id(&self) -> u32 {
        let name = |entry: &CourseEntry| match entry {
            CourseEntry::OwnLesson(lesson) => lesson.content.title.clone(),
            CourseEntry::Scenario(scenario) => scenario.content.name.clone(),
            CourseEntry::Lesson(_) | CourseEntry::Example(_) => entry.key(),
        };
        checksum(&self.entries.iter().map(name).collect::<Vec<_>>().join("\n"))
    }

    /// What `without_hosts` leaves out.
    pub fn hosts(&self) -> Vec<String> {
        let scenarios = self.entries.iter().filter_map(CourseEntry::own_scenario);
        let all = scenarios.flat_map(|scenario| Hosts::of(scenario).listed().map(str::to_owned).collect::<Vec<_>>());
        all.collect::<IndexSet<_>>().into_iter().collect()
    }

    pub fn without_hosts(&self) -> Result<Self, LinkError> {
        let mut stored = self.to_value();
        for (index, entry) in self.entries.iter().enumerate() {
            if let Some(scenario) = entry.own_scenario() {
                Hosts::of(scenario).hide_in(scenario, &mut stored["entries"][index]);
            }
        }
        Self::parse(&to_json(&stored)).map_err(LinkError::Course)
    }
}
