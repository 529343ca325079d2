//! What the JMS standard defines and no provider changes: messages, properties, selectors, exceptions.

mod body;
mod body_class;
mod client_message;
mod conversion;
mod exception;
mod identifier;
mod java_number;
mod message;
mod selector;
mod stored;
mod value;
mod wire;

pub(crate) use body::BodyKind;
pub(crate) use body_class::BodyClass;
pub(crate) use client_message::{ClientMessage, Headers};
pub(crate) use conversion::ValueType;
pub(crate) use exception::{Exception, JmsError, JmsResult};
pub(crate) use identifier::check_property_name;
pub(crate) use message::{Body, Content, DeliveryMode, Message, MessageId};
pub(crate) use selector::{IdBuffer, Selectable, Selector, SelectorError};
pub(crate) use value::{Properties, Value};

/// The properties that the provider sets.
pub(crate) const DELIVERY_COUNT_PROPERTY: &str = "JMSXDeliveryCount";
pub(crate) const USER_ID_PROPERTY: &str = "JMSXUserID";
pub(crate) const UNIT_OF_ORDER_PROPERTY: &str = "JMS_BEA_UnitOfOrder";
