//! A whole body as a Java object: `getBody`, `isBodyAssignableTo` and `receiveBody` (MSG-15).

use strum::{Display, EnumString, VariantNames};

use super::{Body, BodyKind, Exception, JmsResult};
use crate::rule::Rule;

/// The class that a body is asked for as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
pub enum BodyClass {
    String,
    Map,
    #[strum(serialize = "byte[]")]
    Bytes,
    Serializable,
    Object,
    /// No body is one, so it stands for any class that does not fit.
    Integer,
}

impl BodyClass {
    pub const NAMES: &[&str] = Self::VARIANTS;

    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok()
    }
}

impl Body {
    /// Whether the message "has no body". The empty string is one.
    pub fn is_absent(&self) -> bool {
        match self.kind() {
            BodyKind::None => true,
            BodyKind::Text | BodyKind::Object => matches!(self, Self::Null(_)),
            BodyKind::Bytes | BodyKind::Map => self.size_bytes() == 0,
            BodyKind::Stream => false,
        }
    }

    pub fn is_assignable_to(&self, class: BodyClass) -> bool {
        use BodyClass::{Bytes, Map, Object, Serializable, String};
        let classes: &[_] = match self.kind() {
            // A finished unit-of-work is an ArrayList.
            BodyKind::Object if matches!(self, Self::Parts(_)) => &[Serializable, Object],
            BodyKind::Text | BodyKind::Object => &[String, Serializable, Object],
            BodyKind::Bytes => &[Bytes, Serializable, Object],
            BodyKind::Map => &[Map, Object],
            BodyKind::None | BodyKind::Stream => &[],
        };
        self.is_absent() || classes.contains(&class)
    }

    pub(super) fn check_assignable_to(&self, class: BodyClass) -> JmsResult<()> {
        if self.is_assignable_to(class) {
            return Ok(());
        }
        let text = format!("the body of this {} cannot be given as {class}", self.kind_name());
        Err(Exception::MessageFormat.because(Rule::MSG_15, text))
    }

    /// Unlike `getBody`, `receiveBody` needs a body, since its null means that no message came.
    pub fn check_receivable_as(&self, class: BodyClass) -> JmsResult<()> {
        if self.is_absent() {
            return Err(
                Exception::MessageFormat.because(Rule::MSG_15, format!("this {} has no body", self.kind_name()))
            );
        }
        self.check_assignable_to(class)
    }
}
