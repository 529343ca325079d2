//! A tree of lists, maps and scalars that know their place and their spelling.

use std::rc::Rc;

use serde_json::Value;

use super::{ReadError, TextPlace, excerpt};

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Node {
    pub place: TextPlace,
    pub content: NodeContent,
}

#[derive(Clone, Debug)]
pub enum NodeContent {
    Null,
    /// Without quotes, so it may stand for a number or a boolean.
    Plain(Rc<str>),
    Quoted(Rc<str>),
    List(Rc<[Node]>),
    Map(Rc<[MapEntry]>),
}

#[derive(Clone, Debug)]
pub struct MapEntry {
    pub key: Rc<str>,
    /// Of the key.
    pub place: TextPlace,
    pub value: Node,
}

impl Node {
    pub fn is_null(&self) -> bool {
        matches!(self.content, NodeContent::Null)
    }

    /// A scalar as it was spelled.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            NodeContent::Plain(text) | NodeContent::Quoted(text) => Some(text),
            _ => None,
        }
    }

    /// `what` names the node in the error. Null is an empty list.
    pub fn items(&self, what: &str) -> Result<&[Node], ReadError> {
        match &self.content {
            NodeContent::List(items) => Ok(items),
            NodeContent::Null => Ok(&[]),
            _ => Err(self.place.error(format!("{what} must be a list, not {}", self.shape()))),
        }
    }

    /// `what` names the node in the error. Null is an empty map.
    pub fn entries(&self, what: &str) -> Result<&[MapEntry], ReadError> {
        match &self.content {
            NodeContent::Map(entries) => Ok(entries),
            NodeContent::Null => Ok(&[]),
            _ => Err(self.place.error(format!("{what} must be a map of keys to values, not {}", self.shape()))),
        }
    }

    /// The entry with this key, or else with this key in another letter case.
    pub fn entry(&self, key: &str) -> Option<&MapEntry> {
        let NodeContent::Map(entries) = &self.content else { return None };
        let exact = entries.iter().find(|entry| &*entry.key == key);
        exact.or_else(|| entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(key)))
    }

    /// The value under a key, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value).filter(|value| !value.is_null())
    }

    pub fn describe(&self) -> String {
        self.text().map_or_else(|| self.shape().to_owned(), excerpt)
    }

    /// Says it without quoting: where the shape is wrong, the text may be anything.
    pub(super) fn shape(&self) -> &'static str {
        match &self.content {
            NodeContent::Null => "empty",
            NodeContent::Plain(_) | NodeContent::Quoted(_) => "text",
            NodeContent::List(_) => "a list",
            NodeContent::Map(_) => "a map",
        }
    }

    /// With every scalar as text, so that `1.10` and `007` stay as they are.
    pub fn spelled(&self) -> Value {
        match &self.content {
            NodeContent::Null => Value::Null,
            NodeContent::Plain(text) | NodeContent::Quoted(text) => (**text).into(),
            NodeContent::List(items) => items.iter().map(Self::spelled).collect(),
            NodeContent::Map(entries) => entries.iter().map(|entry| (&*entry.key, entry.value.spelled())).collect(),
        }
    }

    /// With the types of YAML's core schema. A number that JSON cannot hold is an error.
    pub fn typed(&self) -> Result<Value, ReadError> {
        match &self.content {
            NodeContent::Plain(text) => typed_scalar(text).ok_or_else(|| {
                self.place.error(format!("the number {} is out of range; quote it to make it text", excerpt(text)))
            }),
            NodeContent::List(items) => items.iter().map(Self::typed).collect(),
            NodeContent::Map(entries) => entries.iter().map(|entry| Ok((&*entry.key, entry.value.typed()?))).collect(),
            NodeContent::Null | NodeContent::Quoted(_) => Ok(self.spelled()),
        }
    }
}

fn typed_scalar(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        _ => (unsigned, 10),
    };
    if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) {
        let number = i128::from_str_radix(if radix == 10 { text } else { digits }, radix).ok()?;
        return serde_json::Number::from_i128(number).map(Value::Number);
    }
    match (text, unsigned) {
        ("true" | "True" | "TRUE", _) => Some(true.into()),
        ("false" | "False" | "FALSE", _) => Some(false.into()),
        (_, ".inf" | ".Inf" | ".INF" | ".nan" | ".NaN" | ".NAN") => None,
        _ => match text.parse() {
            // Rust would also read the words inf and nan.
            Ok(number) if !unsigned.starts_with(char::is_alphabetic) => {
                serde_json::Number::from_f64(number).map(Value::Number)
            }
            _ => Some(text.into()),
        },
    }
}
