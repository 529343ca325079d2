//! The message object that an application holds: its headers and properties, and what it may do with them.

mod body;
#[cfg(test)]
mod tests;

use crate::rule::Rule;
use std::rc::Rc;

use super::{
    Body, BodyKind, Content, DELIVERY_COUNT_PROPERTY, DeliveryMode, Exception, JmsResult, Message,
    UNIT_OF_ORDER_PROPERTY, USER_ID_PROPERTY, Value, ValueType, check_property_name,
};

/// The headers that the provider sets (MSG-2). Those that the application owns are in [`Content`].
#[derive(Clone, Debug, PartialEq)]
pub struct Headers {
    pub id: Option<Rc<str>>,
    pub destination: Option<Rc<str>>,
    pub delivery_mode: DeliveryMode,
    pub priority: u8,
    pub timestamp_ms: u64,
    pub expiration_ms: u64,
    pub delivery_time_ms: u64,
    pub redelivered: bool,
}

impl Headers {
    fn of(message: &Message, destination: Rc<str>) -> Self {
        Self {
            id: Some(message.id.to_string().into()),
            destination: Some(destination),
            delivery_mode: message.delivery_mode,
            priority: message.priority,
            timestamp_ms: message.timestamp_ms,
            expiration_ms: message.expiration_ms,
            delivery_time_ms: message.delivery_time_ms,
            redelivered: message.delivery_count > 1,
        }
    }
}

/// A call that throws changes nothing.
#[derive(Clone, Debug)]
pub struct ClientMessage {
    headers: Headers,
    /// Copied on write, so edits never reach the broker's copy (MSG-9).
    content: Rc<Content>,
    /// What was received, until the first write.
    original: Option<Message>,
    delivery_count: Option<u32>,
    properties_read_only: bool,
    body_read_only: bool,
    /// The next byte of a BytesMessage, or the next value of a StreamMessage.
    read_position: usize,
    in_flight: bool,
}

impl ClientMessage {
    pub fn new(kind: BodyKind) -> Self {
        Self::with_content(Rc::new(Content { body: kind.empty_body(), ..Content::default() }))
    }

    /// A new message, already filled in.
    pub fn with_content(content: Rc<Content>) -> Self {
        Self {
            headers: Headers {
                id: None,
                destination: None,
                delivery_mode: DeliveryMode::Persistent,
                priority: 4,
                timestamp_ms: 0,
                expiration_ms: 0,
                delivery_time_ms: 0,
                redelivered: false,
            },
            content,
            original: None,
            delivery_count: None,
            properties_read_only: false,
            body_read_only: false,
            read_position: 0,
            in_flight: false,
        }
    }

    pub fn received(message: Message, destination: Rc<str>) -> Self {
        let mut content = message.content.clone();
        if let Body::Padded(padded) = &message.content.body {
            Rc::make_mut(&mut content).body = padded.written_out();
        }
        Self {
            headers: Headers::of(&message, destination),
            delivery_count: Some(message.delivery_count),
            properties_read_only: true,
            body_read_only: true,
            original: Some(message),
            ..Self::with_content(content)
        }
    }

    /// A snapshot to send (MSG-9).
    pub fn content(&self) -> Rc<Content> {
        self.content.clone()
    }

    /// Takes over what the provider set on send (MSG-2).
    pub fn mark_sent(&mut self, sent: &Message, destination: Rc<str>) {
        self.headers = Headers { redelivered: self.headers.redelivered, ..Headers::of(sent, destination) };
        // Forwarding keeps the id, and the message stays forwardable; a send makes it another message.
        self.original.take_if(|original| original.id != sent.id);
        if self.content.unit_of_order != sent.content.unit_of_order || self.content.user_id != sent.content.user_id {
            let content = Rc::make_mut(&mut self.content);
            content.unit_of_order.clone_from(&sent.content.unit_of_order);
            content.user_id.clone_from(&sent.content.user_id);
        }
    }

    /// The message as it was received, if it may be forwarded (PROD-6).
    pub fn unchanged_original(&self) -> Option<&Message> {
        self.original.as_ref()
    }

    /// Locks the message from an asynchronous send until its callback (ASYNC-5).
    pub fn set_in_flight(&mut self, in_flight: bool) {
        self.in_flight = in_flight;
    }

    /// Every getter and setter checks this. A send must too, because `content` does not.
    pub fn check_accessible(&self) -> JmsResult<()> {
        if self.in_flight {
            let message = "the message belongs to an asynchronous send until its CompletionListener is called";
            return Err(Exception::Jms.because(Rule::ASYNC_5, message));
        }
        Ok(())
    }

    pub fn headers(&self) -> JmsResult<&Headers> {
        self.check_accessible().map(|()| &self.headers)
    }

    /// For `setJMSPriority` and its like, which are allowed but which a send overwrites (MSG-2).
    pub fn headers_mut(&mut self) -> JmsResult<&mut Headers> {
        self.check_accessible()?;
        self.original = None;
        Ok(&mut self.headers)
    }

    pub fn correlation_id(&self) -> JmsResult<Option<Rc<str>>> {
        self.check_accessible().map(|()| self.content.correlation_id.clone())
    }

    pub fn set_correlation_id(&mut self, id: Option<Rc<str>>) -> JmsResult<()> {
        self.edit().map(|content| content.correlation_id = id)
    }

    pub fn reply_to(&self) -> JmsResult<Option<Rc<str>>> {
        self.check_accessible().map(|()| self.content.reply_to.clone())
    }

    pub fn set_reply_to(&mut self, destination: Option<Rc<str>>) -> JmsResult<()> {
        self.edit().map(|content| content.reply_to = destination)
    }

    pub fn jms_type(&self) -> JmsResult<Option<Rc<str>>> {
        self.check_accessible().map(|()| self.content.jms_type.clone())
    }

    pub fn set_jms_type(&mut self, jms_type: Option<Rc<str>>) -> JmsResult<()> {
        self.edit().map(|content| content.jms_type = jms_type)
    }

    /// The application's properties, then the provider's.
    pub fn properties(&self) -> JmsResult<Vec<(Rc<str>, Value)>> {
        self.check_accessible()?;
        let mut properties = self.content.properties.clone();
        for name in [DELIVERY_COUNT_PROPERTY, USER_ID_PROPERTY, UNIT_OF_ORDER_PROPERTY] {
            if let Some(value) = self.provider_property(name) {
                properties.set(name, value);
            }
        }
        Ok(properties.iter().map(|(name, value)| (name.clone(), value.clone())).collect())
    }

    /// `None` is Java's null.
    pub fn property(&self, name: &str, as_type: ValueType) -> JmsResult<Option<Value>> {
        self.check_accessible()?;
        check_property_type(as_type)?;
        as_type.read(name, self.provider_property(name).as_ref().or_else(|| self.content.properties.get(name)))
    }

    pub fn set_property(&mut self, name: &str, value: Value) -> JmsResult<()> {
        self.check_accessible()?;
        check_property_name(name)?;
        if self.properties_read_only {
            let message = "the properties of a received message are read-only; call clearProperties() first";
            return Err(Exception::MessageNotWriteable.because(Rule::MSG_8, message));
        }
        check_property_type(value.value_type())?;
        self.edit().map(|content| content.properties.set(name, value))
    }

    pub fn clear_properties(&mut self) -> JmsResult<()> {
        let content = self.edit()?;
        content.properties = Default::default();
        content.user_id = None;
        content.unit_of_order = None;
        self.delivery_count = None;
        self.properties_read_only = false;
        Ok(())
    }

    fn provider_property(&self, name: &str) -> Option<Value> {
        match name {
            DELIVERY_COUNT_PROPERTY => {
                self.delivery_count.map(|count| Value::Int(count.try_into().unwrap_or(i32::MAX)))
            }
            USER_ID_PROPERTY => self.content.user_id.clone().map(Value::String),
            UNIT_OF_ORDER_PROPERTY => self.content.unit_of_order.clone().map(Value::String),
            _ => None,
        }
    }

    fn edit(&mut self) -> JmsResult<&mut Content> {
        self.check_accessible()?;
        self.original = None;
        Ok(Rc::make_mut(&mut self.content))
    }
}

fn check_property_type(value_type: ValueType) -> JmsResult<()> {
    if matches!(value_type, ValueType::Char | ValueType::Bytes) {
        let message = format!("a property cannot be a {}; only Map and Stream bodies hold one", value_type.java_name());
        return Err(Exception::MessageFormat.because(Rule::MSG_4, message));
    }
    Ok(())
}
