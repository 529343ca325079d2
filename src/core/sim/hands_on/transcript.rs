//! What a hands-on client has done and heard, line by line.

use std::collections::VecDeque;
use std::fmt;
use std::rc::Rc;

use serde::Serialize;

use super::call::JavaCall;
use super::java::quoted;
use crate::jms::{BodyKind, JmsError, Message};
use crate::rule::Rule;

/// Older entries are dropped.
pub(super) const MAX_ENTRIES: usize = 500;
const PREVIEW_CHARS: usize = 60;

/// An exception as the application sees it: the simplified API throws the unchecked twin.
#[derive(Clone, Debug, PartialEq)]
pub struct Thrown {
    pub package: &'static str,
    pub class: &'static str,
    pub message: String,
    pub rule: Rule,
}

impl Thrown {
    pub(super) fn new(error: &JmsError, unchecked: bool) -> Self {
        let twin = error.exception.unchecked_twin().filter(|_| unchecked);
        let (package, class) =
            twin.map_or((error.exception.package(), error.exception.name()), |twin| ("javax.jms", twin));
        Self { package, class, message: error.message.clone(), rule: error.rule }
    }
}

impl fmt::Display for Thrown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}: {}", self.package, self.class, self.message)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum CallEnding {
    Blocked,
    /// With what there is to say, perhaps nothing.
    Returned(String),
    Threw(Thrown),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    /// `turn` orders the calls of all clients that a person made; a script's have none.
    Call { call: Box<JavaCall>, turn: Option<u64> },
    /// `onMessage` begins in the listener of this name.
    Delivery(Rc<str>),
    /// The provider calls a CompletionListener or an ExceptionListener, or something else befalls the client.
    Event(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TranscriptEntry {
    /// Counts the client's entries from 0.
    pub number: u64,
    pub at_ms: u64,
    pub act: Act,
    pub ending: CallEnding,
    /// Another call was made while this one blocked.
    pub(super) overlapped: bool,
}

impl TranscriptEntry {
    pub fn text(&self) -> String {
        match &self.act {
            Act::Call { call, .. } => call.line.to_string(),
            Act::Delivery(listener) => format!("{listener}.onMessage({})", super::message_of(listener)),
            Act::Event(text) => (*text).to_owned(),
        }
    }
}

/// An entry in the report.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EntryReport {
    pub at_ms: u64,
    pub java: String,
    /// What it gave, the reason for its exception, or `blocked`.
    pub result: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exception: Option<&'static str>,
}

#[derive(Clone, Default)]
pub struct Transcript {
    entries: VecDeque<Rc<TranscriptEntry>>,
    dropped: u64,
}

impl Transcript {
    pub fn entries(&self) -> &VecDeque<Rc<TranscriptEntry>> {
        &self.entries
    }

    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    pub(super) fn push(&mut self, at_ms: u64, act: Act, ending: CallEnding) -> u64 {
        let number = self.dropped + self.entries.len() as u64;
        if self.entries.len() == MAX_ENTRIES {
            self.entries.pop_front();
            self.dropped += 1;
        }
        self.entries.push_back(Rc::new(TranscriptEntry { number, at_ms, act, ending, overlapped: false }));
        number
    }

    pub(super) fn change(&mut self, number: u64, change: impl FnOnce(&mut TranscriptEntry)) {
        if let Some(entry) = number.checked_sub(self.dropped).and_then(|index| self.entries.get_mut(index as usize)) {
            change(Rc::make_mut(entry));
        }
    }

    pub fn report(&self) -> Vec<EntryReport> {
        let report = |entry: &Rc<TranscriptEntry>| {
            let (result, exception) = match &entry.ending {
                CallEnding::Blocked => ("blocked".to_owned(), None),
                CallEnding::Returned(text) => (text.clone(), None),
                CallEnding::Threw(thrown) => (thrown.message.clone(), Some(thrown.class)),
            };
            EntryReport { at_ms: entry.at_ms, java: entry.text(), result, exception }
        };
        self.entries.iter().map(report).collect()
    }
}

/// `TextMessage ID:3 "Hello", redelivered (delivery 2)`.
pub(super) fn describe(message: &Message) -> String {
    let body = &message.content.body;
    let preview = match body.kind() {
        BodyKind::None => String::new(),
        BodyKind::Text if body.is_absent() => " null".to_owned(),
        BodyKind::Text => format!(" {}", quoted(&body.preview(PREVIEW_CHARS))),
        BodyKind::Bytes | BodyKind::Map | BodyKind::Stream | BodyKind::Object => {
            format!(" [{}]", body.preview(PREVIEW_CHARS))
        }
    };
    let count = message.delivery_count;
    let again = if count > 1 { format!(", redelivered (delivery {count})") } else { String::new() };
    format!("{} {}{preview}{again}", body.kind_name(), message.id)
}
