//! Typed values, as held by properties and by Map and Stream bodies.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{java_number, stored};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "lowercase")]
pub enum Value {
    Boolean(bool),
    Byte(i8),
    Short(i16),
    Int(i32),
    Long(#[serde(with = "stored::number")] i64),
    Float(#[serde(with = "stored::number")] f32),
    Double(#[serde(with = "stored::number")] f64),
    String(Rc<str>),
    /// Map and Stream bodies only (MSG-7).
    Char(char),
    /// Map and Stream bodies only (MSG-7).
    Bytes(#[serde(with = "stored::bytes")] Rc<[u8]>),
    /// A String or a byte array that was set to null. It exists, but reads as if it did not (MSG-6).
    Null,
}

impl Value {
    pub fn size_bytes(&self) -> usize {
        match self {
            Self::Null => 0,
            Self::Boolean(_) | Self::Byte(_) => 1,
            Self::Short(_) | Self::Char(_) => 2,
            Self::Int(_) | Self::Float(_) => 4,
            Self::Long(_) | Self::Double(_) => 8,
            Self::String(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
        }
    }
}

/// As Java's `String.valueOf` prints it; a byte array is printed in hexadecimal.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean(value) => value.fmt(f),
            Self::Byte(value) => value.fmt(f),
            Self::Short(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Long(value) => value.fmt(f),
            Self::Float(value) => java_number::float_to_string(*value).fmt(f),
            Self::Double(value) => java_number::float_to_string(*value).fmt(f),
            Self::String(value) => value.fmt(f),
            Self::Char(value) => value.fmt(f),
            Self::Bytes(bytes) => bytes
                .iter()
                .enumerate()
                .try_for_each(|(i, byte)| write!(f, "{}{byte:02x}", if i == 0 { "" } else { " " })),
        }
    }
}

/// Named values in the order they were first set. Messages have few, so a list beats a map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Properties(Vec<(Rc<str>, Value)>);

impl Properties {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(key, _)| &**key == name).map(|(_, value)| value)
    }

    pub fn set(&mut self, name: impl Into<Rc<str>>, value: Value) {
        let name = name.into();
        match self.0.iter_mut().find(|(key, _)| *key == name) {
            Some(entry) => entry.1 = value,
            None => self.0.push((name, value)),
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(key, _)| &**key != name);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Rc<str>, &Value)> {
        self.0.iter().map(|(name, value)| (name, value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn size_bytes(&self) -> usize {
        self.0.iter().map(|(name, value)| name.len() + value.size_bytes()).sum()
    }
}
