//! What the JMS standard defines and no provider changes: messages, properties, selectors, exceptions.

mod body;
mod body_class;
mod client_message;
mod conversion;
mod exception;
mod identifier;
mod java_number;
mod logged;
mod message;
mod selector;
mod stored;
mod value;
mod wire;

pub use body::BodyKind;
pub use body_class::BodyClass;
pub use client_message::{ClientMessage, Headers};
pub use conversion::ValueType;
pub use exception::{Exception, JmsError, JmsResult};
pub use identifier::check_property_name;
pub use logged::LoggedField;
pub use message::{Body, Content, DeliveryMode, Message, MessageId};
pub use selector::{IdBuffer, Selectable, Selector, SelectorError};
pub(crate) use selector::{LikePattern, wanted_values};
pub use value::{Properties, Value};

/// The properties that the provider sets.
pub const DELIVERY_COUNT_PROPERTY: &str = "JMSXDeliveryCount";
pub const USER_ID_PROPERTY: &str = "JMSXUserID";
pub const UNIT_OF_ORDER_PROPERTY: &str = "JMS_BEA_UnitOfOrder";
