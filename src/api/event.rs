//! The engine's events in the shape that both APIs promise: add variants and fields, and never change one.

use std::fmt;
use std::rc::Rc;

use indexmap::IndexMap;
use jms_sandbox_core::domain::MemberId;
use jms_sandbox_core::engine::{self, AppId, EventKind as Recorded, Fate, Loss, MessageCopy, ReturnCause};
use jms_sandbox_core::jms::{self, Body, BodyKind};
use jms_sandbox_core::sim::Simulation;
use serde::Serialize;

use crate::{Severity, Value};

/// Something that happened in a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The simulated time.
    pub at_ms: u64,
    /// What happened.
    pub kind: EventKind,
    /// Set for every kind that has a `destination`.
    pub message: Option<Message>,
}

/// A `destination` is a queue, topic or member by its name in the report, and a `client` is one by its name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the same few fields throughout")]
pub enum EventKind {
    /// The destination accepted a send. In a transaction, the message has not arrived yet.
    Sent { destination: Rc<str>, client: Rc<str> },
    /// A send threw this exception.
    SendFailed { client: Rc<str>, exception: &'static str, text: String },
    /// The destination counts the message as received.
    Arrived { destination: Rc<str> },
    /// A consumer was given it.
    Delivered { destination: Rc<str>, client: Rc<str> },
    /// Back for redelivery. Without a client after a prepared transaction.
    Returned { destination: Rc<str>, client: Option<Rc<str>> },
    /// Consumed for good. Without a client after a prepared transaction.
    Acknowledged { destination: Rc<str>, client: Option<Rc<str>> },
    /// Its time to live ran out.
    Expired { destination: Rc<str>, moved_to: Option<Rc<str>> },
    /// It ran out of redeliveries. Without an error destination it is gone.
    DeadLettered { destination: Rc<str>, moved_to: Option<Rc<str>> },
    /// The transaction that sent it was rolled back.
    RolledBack { destination: Rc<str> },
    /// Gone unconsumed, for the reason in `text`.
    Lost { destination: Rc<str>, text: &'static str },
    /// A server is now `starting`, `running`, `suspending`, `admin`, `failed`, `shutdown` or `crashed`.
    Server { server: Rc<str>, state: &'static str },
    /// A line of the log, whose severity is `info`, `warning` or `error`.
    Log { severity: &'static str, source: Rc<str>, text: String },
}

/// A message as an event found it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// JMSMessageID, such as `ID:7`.
    pub id: String,
    /// JMSTimestamp.
    pub timestamp_ms: u64,
    /// JMSDeliveryMode.
    pub persistent: bool,
    /// JMSPriority.
    pub priority: u8,
    /// JMSXDeliveryCount.
    pub delivery_count: u32,
    /// The body of a TextMessage.
    pub text: Option<Text>,
    /// By name.
    pub properties: IndexMap<Rc<str>, Value>,
}

/// A text body, which `to_string` writes out. The filler that `bodyBytes` adds takes no memory until then.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// All but the filler.
    pub start: Rc<str>,
    /// The first text so many times, and then the second.
    pub filler: (&'static str, usize, &'static str),
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, times, rest) = self.filler;
        write!(f, "{}{}{rest}", self.start, unit.repeat(times))
    }
}

impl Message {
    fn of(message: &jms::Message) -> Self {
        let text = if let Body::Text(text) = &message.content.body {
            Some(Text { start: text.clone(), filler: ("", 0, "") })
        } else if let Body::Padded(padded) = &message.content.body {
            (padded.kind == BodyKind::Text).then(|| Text { start: (*padded.text).into(), filler: padded.filler() })
        } else {
            None
        };
        Self {
            id: message.id.to_string(),
            timestamp_ms: message.timestamp_ms,
            persistent: message.is_persistent(),
            priority: message.priority,
            delivery_count: message.delivery_count,
            text,
            properties: message.content.properties.iter().map(|(name, value)| (name.clone(), value.clone())).collect(),
        }
    }
}

impl Event {
    /// None for what the APIs do not tell.
    pub(crate) fn of(event: &engine::Event, run: &Simulation) -> Option<Self> {
        let topology = run.engine().topology();
        let name = |member: MemberId| topology.members[member].name.clone();
        let client = |app: AppId| run.client_name(app);
        let (kind, message) = match &event.kind {
            Recorded::Sent { app, member, message, .. } => {
                (EventKind::Sent { destination: name(*member), client: client(*app) }, Some(message))
            }
            Recorded::SendFailed { app, error, .. } => {
                let (exception, text) = (error.exception.name(), error.message.clone());
                (EventKind::SendFailed { client: client(*app), exception, text }, None)
            }
            Recorded::Arrived { member, message, .. } => {
                (EventKind::Arrived { destination: name(*member) }, Some(message))
            }
            Recorded::Delivered { copy: MessageCopy { member, message, .. }, app, .. } => {
                (EventKind::Delivered { destination: name(*member), client: client(*app) }, Some(message))
            }
            Recorded::Returned { cause: ReturnCause::Unseen, .. } => return None,
            Recorded::Returned { copy: MessageCopy { member, message, .. }, app, .. } => {
                (EventKind::Returned { destination: name(*member), client: app.map(client) }, Some(message))
            }
            Recorded::Removed { copy: MessageCopy { member, message, .. }, fate } => {
                let destination = name(*member);
                let kind = match *fate {
                    Fate::Acknowledged(app) => EventKind::Acknowledged { destination, client: app.map(client) },
                    Fate::Expired(to) => EventKind::Expired { destination, moved_to: to.map(name) },
                    Fate::DeadLettered(to) => EventKind::DeadLettered { destination, moved_to: to.map(name) },
                    Fate::RolledBack => EventKind::RolledBack { destination },
                    Fate::Lost(loss) => EventKind::Lost { destination, text: loss.reason().0 },
                    Fate::HandedOn => return None,
                };
                (kind, Some(message))
            }
            Recorded::Bridged { from, copy: None, .. } => {
                (EventKind::Lost { destination: name(*from), text: Loss::InBridge.reason().0 }, None)
            }
            Recorded::ServerChanged { server, state } => {
                (EventKind::Server { server: topology.servers[*server].name.clone(), state: state.name() }, None)
            }
            Recorded::Log(line) => {
                let (source, text) = (line.source.clone(), line.text.clone());
                (EventKind::Log { severity: severity_word(line.severity), source, text }, None)
            }
            Recorded::Routed { .. }
            | Recorded::SendBlocked { .. }
            | Recorded::Seeded { .. }
            | Recorded::Consumer(_)
            | Recorded::Placed(_)
            | Recorded::Bridged { copy: Some(_), .. }
            | Recorded::Unclaimed { .. }
            | Recorded::Prefetched { .. }
            | Recorded::JmsServerChanged { .. }
            | Recorded::StoreChanged { .. }
            | Recorded::SideChanged { .. }
            | Recorded::LinkChanged { .. } => return None,
        };
        Some(Self { at_ms: event.at_ms, kind, message: message.map(Message::of) })
    }
}

pub(super) fn severity_word(severity: Severity) -> &'static str {
    match severity {
        Severity::Info => "info",
        Severity::Warning => "warning",
        Severity::Error => "error",
    }
}
