//! A message as the broker holds it: a few headers by value, and everything large behind one shared pointer.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::body::Padded;
use super::{BodyKind, Properties, Value, stored};

/// Messages are numbered from 1 in the order they are sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MessageId(pub u64);

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ID:{}", self.0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::EnumString)]
pub enum DeliveryMode {
    #[default]
    Persistent,
    #[serde(rename = "Non-Persistent")]
    #[strum(serialize = "Non-Persistent")]
    NonPersistent,
}

impl DeliveryMode {
    /// From WebLogic's spelling; anything else, such as `No-Delivery`, is None.
    pub fn named(name: Option<&str>) -> Option<Self> {
        name?.parse().ok()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "lowercase")]
pub enum Body {
    #[default]
    None,
    Text(Rc<str>),
    Bytes(#[serde(with = "stored::bytes")] Rc<[u8]>),
    Map(Properties),
    Stream(Vec<Value>),
    /// A serializable Java object, stood in for by its text.
    Object(Rc<str>),
    /// A TextMessage or an ObjectMessage whose body is null, as it is at first (MSG-1).
    Null(BodyKind),
    /// The ObjectMessage that lists the parts of a finished unit-of-work (UOW-2).
    Parts(Vec<Message>),
    /// Any of the five kinds, with filler that is written out only when an application reads it.
    Padded(Padded),
}

impl Body {
    pub fn text(text: Option<Rc<str>>) -> Self {
        text.map_or(Self::Null(BodyKind::Text), Self::Text)
    }

    pub fn object(text: Option<Rc<str>>) -> Self {
        text.map_or(Self::Null(BodyKind::Object), Self::Object)
    }

    #[inline(always)]
    pub fn size_bytes(&self) -> usize {
        match self {
            Self::None | Self::Null(_) => 0,
            Self::Text(text) | Self::Object(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Map(entries) => entries.size_bytes(),
            Self::Stream(values) => values.iter().map(Value::size_bytes).sum(),
            Self::Parts(parts) => size_of_parts(parts),
            Self::Padded(padded) => padded.size_bytes(),
        }
    }
}

/// Apart, since the recursion would keep every send's `size_bytes` from being inlined.
#[inline(never)]
fn size_of_parts(parts: &[Message]) -> usize {
    parts.iter().map(|part| part.content.size_bytes()).fold(0, usize::saturating_add)
}

/// The part of a message that copies share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Content {
    pub body: Body,
    #[serde(skip_serializing_if = "Properties::is_empty")]
    pub properties: Properties,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correlation_id: Option<Rc<str>>,
    /// A JNDI name, or the name of a temporary destination.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<Rc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jms_type: Option<Rc<str>>,
    /// JMS_BEA_UnitOfOrder. The provider sets it on send.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit_of_order: Option<Rc<str>>,
    /// JMSXUserID. The provider sets it on send (PROD-10).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_id: Option<Rc<str>>,
}

impl Content {
    /// What quotas and `maximumMessageSize` count (QUO-7).
    pub fn size_bytes(&self) -> usize {
        let header = |text: &Option<Rc<str>>| text.as_ref().map_or(0, |text| text.len());
        let beside = self.properties.size_bytes() + header(&self.correlation_id) + header(&self.jms_type);
        self.body.size_bytes().saturating_add(beside)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: MessageId,
    pub timestamp_ms: u64,
    /// 0 is never (MSG-12).
    pub expiration_ms: u64,
    pub delivery_time_ms: u64,
    pub priority: u8,
    pub delivery_mode: DeliveryMode,
    /// The producer's limit; -1 is unlimited (RED-3).
    pub redelivery_limit: i32,
    /// Deliveries so far, so 0 while it first waits, and JMSXDeliveryCount once delivered (MSG-10).
    pub delivery_count: u32,
    /// `content.size_bytes()`, worked out once on send.
    pub size_bytes: u32,
    /// How long its send waited in the producer (LOAD-5). It is no header: only latency counts it.
    #[serde(default, skip_serializing_if = "is_on_time")]
    pub late_ms: u32,
    pub content: Rc<Content>,
}

fn is_on_time(late_ms: &u32) -> bool {
    *late_ms == 0
}

impl Message {
    /// When its send fell due, which is where its latency begins.
    pub fn fell_due_ms(&self) -> u64 {
        self.timestamp_ms.saturating_sub(self.late_ms.into())
    }

    pub fn is_persistent(&self) -> bool {
        self.delivery_mode == DeliveryMode::Persistent
    }

    /// Roughly the memory that its content takes, in the broker and again in a store's record. Filler takes none.
    #[inline]
    pub fn footprint_bytes(&self) -> u64 {
        /// For each property, beside its name and value.
        const PROPERTY_BYTES: u64 = 48;
        let own = match &self.content.body {
            Body::Padded(padded) => self.size_bytes.saturating_sub(padded.filler_bytes).into(),
            Body::Parts(parts) => parts.iter().map(|part| size_of::<Self>() as u64 + part.footprint_bytes()).sum(),
            Body::None
            | Body::Null(_)
            | Body::Text(_)
            | Body::Bytes(_)
            | Body::Map(_)
            | Body::Stream(_)
            | Body::Object(_) => u64::from(self.size_bytes),
        };
        own + self.content.properties.iter().count() as u64 * PROPERTY_BYTES
    }

    pub fn has_expired(&self, now_ms: u64) -> bool {
        self.expiration_ms != 0 && now_ms >= self.expiration_ms
    }
}
