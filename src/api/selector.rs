//! Message selectors, apart from any run.

use std::collections::BTreeMap;

use jms_sandbox_core::jms::{self, IdBuffer, Selectable};

use crate::{DeliveryMode, SelectorError, Value};

/// A JMS message selector, such as `JMSPriority > 4 AND region IN ('EU', 'UK')`.
#[derive(Clone, Debug, PartialEq)]
pub struct Selector(Option<jms::Selector>);

/// What a selector can see of a message. None is NULL.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SelectorFields {
    /// JMSPriority.
    pub priority: Option<i32>,
    /// JMSTimestamp.
    pub timestamp_ms: Option<i64>,
    /// JMSDeliveryMode.
    pub delivery_mode: Option<DeliveryMode>,
    /// JMSMessageID.
    pub message_id: Option<String>,
    /// JMSCorrelationID.
    pub correlation_id: Option<String>,
    /// JMSType.
    pub jms_type: Option<String>,
    /// By name.
    pub properties: BTreeMap<String, Value>,
}

impl Selector {
    /// A blank selector matches every message.
    pub fn parse(text: &str) -> Result<Self, SelectorError> {
        jms::Selector::parse(text).map(Self)
    }

    /// False also where the selector is unknown, as with a property that is not set.
    pub fn matches(&self, message: &SelectorFields) -> bool {
        self.0.as_ref().is_none_or(|selector| selector.selects(message))
    }
}

impl Selectable for SelectorFields {
    fn property(&self, name: &str) -> Option<&Value> {
        self.properties.get(name)
    }

    fn priority(&self) -> Option<i32> {
        self.priority
    }

    fn timestamp_ms(&self) -> Option<i64> {
        self.timestamp_ms
    }

    fn delivery_mode(&self) -> Option<DeliveryMode> {
        self.delivery_mode
    }

    fn correlation_id(&self) -> Option<&str> {
        self.correlation_id.as_deref()
    }

    fn jms_type(&self) -> Option<&str> {
        self.jms_type.as_deref()
    }

    fn message_id<'a>(&'a self, _: &'a mut IdBuffer) -> Option<&'a str> {
        self.message_id.as_deref()
    }
}
