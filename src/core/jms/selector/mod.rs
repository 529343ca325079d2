//! Message selectors (SEL-1 to SEL-14): compiled once, then evaluated without allocating.

mod condition;
mod lexer;
mod like;
mod operand;
mod parser;
#[cfg(test)]
mod tests;
mod wanted;

use crate::rule::Rule;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use super::{DeliveryMode, Exception, JmsError, Message, MessageId, UNIT_OF_ORDER_PROPERTY, USER_ID_PROPERTY, Value};
use condition::Predicate;
pub(crate) use like::Pattern as LikePattern;
pub(crate) use wanted::wanted_values;

const MAX_CHARS: usize = 65_536;
/// Of parentheses, NOT and signs. It bounds the stack; chains of AND, OR and arithmetic are flat.
const MAX_NESTING: usize = 64;

#[derive(Clone)]
pub struct Selector(Rc<Compiled>);

struct Compiled {
    text: Box<str>,
    condition: Predicate,
}

impl Selector {
    /// `None` for a blank selector, which filters nothing (SEL-1).
    pub fn parse(text: &str) -> Result<Option<Selector>, SelectorError> {
        if let Some((offset, _)) = text.char_indices().nth(MAX_CHARS) {
            let message = format!("a selector can have at most {MAX_CHARS} characters");
            return Err(SelectorError::new(text, offset..text.len(), message));
        }
        if text.trim().is_empty() {
            return Ok(None);
        }
        Ok(Some(Self(Rc::new(Compiled { text: text.into(), condition: parser::parse(text)? }))))
    }

    pub fn matches(&self, message: &Message) -> bool {
        self.selects(message)
    }

    /// Only TRUE selects (SEL-1).
    pub fn selects(&self, message: &impl Selectable) -> bool {
        self.0.condition.evaluate(message) == Some(true)
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }
}

/// Selectors compare as text (SUB-8).
impl PartialEq for Selector {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl fmt::Debug for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Selector").field(&self.text()).finish()
    }
}

/// Why a selector was refused (SEL-14), and which part of it is to blame.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} (at character {})", .position + 1)]
pub struct SelectorError {
    /// In characters, from 0.
    pub position: usize,
    /// In characters; 0 when something is missing at the end.
    pub length: usize,
    pub message: String,
}

impl SelectorError {
    fn new(text: &str, bytes: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            position: text[..bytes.start].chars().count(),
            length: text[bytes].chars().count(),
            message: message.into(),
        }
    }
}

impl From<SelectorError> for JmsError {
    fn from(error: SelectorError) -> Self {
        Exception::InvalidSelector.because(Rule::SEL_14, error.to_string())
    }
}

/// What a selector can see of a message (SEL-5). `None` is NULL.
pub trait Selectable {
    fn property(&self, name: &str) -> Option<&Value>;
    fn priority(&self) -> Option<i32>;
    fn timestamp_ms(&self) -> Option<i64>;
    fn delivery_mode(&self) -> Option<DeliveryMode>;
    fn correlation_id(&self) -> Option<&str>;
    fn jms_type(&self) -> Option<&str>;
    /// An id that is kept as a number is spelled out in `buffer`.
    fn message_id<'a>(&'a self, buffer: &'a mut IdBuffer) -> Option<&'a str>;

    /// JMSXUserID or JMS_BEA_UnitOfOrder, where the provider has set it.
    fn provider_property(&self, _name: &str) -> Option<&str> {
        None
    }
}

/// Room for `ID:` and any u64.
#[derive(Default)]
pub struct IdBuffer([u8; 23]);

impl IdBuffer {
    fn spell(&mut self, id: MessageId) -> &str {
        use std::io::Write;
        let mut rest = &mut self.0[..];
        write!(rest, "{id}").expect("any id fits");
        let unused = rest.len();
        str::from_utf8(&self.0[..self.0.len() - unused]).expect("an id is ASCII")
    }
}

impl Selectable for Message {
    fn property(&self, name: &str) -> Option<&Value> {
        self.content.properties.get(name)
    }

    fn priority(&self) -> Option<i32> {
        Some(self.priority.into())
    }

    fn timestamp_ms(&self) -> Option<i64> {
        self.timestamp_ms.try_into().ok()
    }

    fn delivery_mode(&self) -> Option<DeliveryMode> {
        Some(self.delivery_mode)
    }

    fn correlation_id(&self) -> Option<&str> {
        self.content.correlation_id.as_deref()
    }

    fn jms_type(&self) -> Option<&str> {
        self.content.jms_type.as_deref()
    }

    fn message_id<'a>(&'a self, buffer: &'a mut IdBuffer) -> Option<&'a str> {
        Some(buffer.spell(self.id))
    }

    fn provider_property(&self, name: &str) -> Option<&str> {
        match name {
            USER_ID_PROPERTY => self.content.user_id.as_deref(),
            UNIT_OF_ORDER_PROPERTY => self.content.unit_of_order.as_deref(),
            _ => None,
        }
    }
}
