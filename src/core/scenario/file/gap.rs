//! What an import could not take from its files. The scenario keeps it, so that the domain never looks whole.

use serde_json::{Value, json};

use super::known_entries;
use super::read::{text_of, time_ms};
use crate::document::{Node, ReadError, TextPlace};
use crate::domain::{Finding, Kind, ResourceKey, Severity};
use crate::rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GapKind {
    MissingDescriptor,
    /// It is not valid Python, or ends in an error.
    FailedScript,
    /// A file, a key or a value that is wrong.
    Unread,
    NotModelled,
}

impl GapKind {
    pub const ALL: [Self; 4] = [Self::MissingDescriptor, Self::FailedScript, Self::Unread, Self::NotModelled];

    /// Printed by `jms-sandbox check` and stored, so it never changes.
    pub fn code(self) -> &'static str {
        match self {
            Self::MissingDescriptor => "missing-descriptor",
            Self::FailedScript => "failed-script",
            Self::Unread => "unread",
            Self::NotModelled => "not-modelled",
        }
    }

    pub fn severity(self) -> Severity {
        match self {
            Self::MissingDescriptor | Self::FailedScript => Severity::Error,
            Self::Unread => Severity::Warning,
            Self::NotModelled => Severity::Info,
        }
    }

    pub fn way_out(self) -> &'static str {
        match self {
            Self::MissingDescriptor => "Import config.xml together with its jms folder.",
            Self::FailedScript | Self::Unread => "Mend the files, and import them again.",
            Self::NotModelled => "Runs and advice leave this out.",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub kind: GapKind,
    pub file: Option<String>,
    pub place: Option<TextPlace>,
    /// The domain, if it is about no one resource.
    pub resource: ResourceKey,
    pub attribute: Option<&'static str>,
    pub message: String,
}

impl Gap {
    pub const KEYS: &[&str] = &["code", "file", "line", "column", "kind", "module", "name", "attribute", "message"];

    pub fn finding(&self) -> Finding {
        Finding {
            severity: self.kind.severity(),
            rule: Rule::None,
            resource: self.resource.clone(),
            attribute: self.attribute,
            message: self.message.clone(),
            way_out: self.kind.way_out().to_owned(),
        }
    }

    pub(super) fn to_value(&self) -> Value {
        let key = Some(&self.resource).filter(|key| key.kind != Kind::Domain);
        let mut value = json!({
            "code": self.kind.code(), "file": self.file,
            "line": self.place.map(|place| place.line), "column": self.place.map(|place| place.column),
            "kind": key.map(|key| key.kind.key()), "module": self.resource.module, "name": key.map(|key| &key.name),
            "attribute": self.attribute, "message": self.message,
        });
        value.as_object_mut().into_iter().for_each(|entries| entries.retain(|_, value| !value.is_null()));
        value
    }

    pub(super) fn read(node: &Node) -> Result<Self, ReadError> {
        known_entries(node, "each entry of gaps", Self::KEYS)?;
        let text = |key| node.get(key).map(|node| text_of(node, key)).transpose();
        let number = |key| node.get(key).map(|node| time_ms(node, key).map(|number| number as usize)).transpose();
        let code = text("code")?;
        let kind = GapKind::ALL.into_iter().find(|kind| Some(kind.code()) == code).ok_or_else(|| {
            node.place.error(format!("code must be one of {}", GapKind::ALL.map(GapKind::code).join(", ")))
        })?;
        let resource = match text("kind")?.and_then(Kind::from_key).zip(text("name")?) {
            Some((kind, name)) => ResourceKey { kind, module: text("module")?.map(Into::into), name: name.into() },
            None => ResourceKey::domain(),
        };
        Ok(Self {
            kind,
            file: text("file")?.map(str::to_owned),
            place: number("line")?.zip(number("column")?).map(|(line, column)| TextPlace { line, column }),
            attribute: text("attribute")?.and_then(|name| Some(resource.kind.attribute(name)?.name)),
            resource,
            message: text("message")?.unwrap_or_default().to_owned(),
        })
    }
}
