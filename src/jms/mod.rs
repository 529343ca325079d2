//! What the JMS standard defines and no provider changes: messages, properties, selectors, exceptions.

mod exception;
mod message;
mod value;

pub(crate) use exception::{Exception, JmsError, JmsResult};
pub(crate) use message::{Body, Content, DeliveryMode, Message, MessageId};
pub(crate) use value::{Properties, Value};
