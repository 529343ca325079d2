//! A whole body as a Java object: `getBody`, `isBodyAssignableTo` and `receiveBody` (MSG-15).

use super::{Body, BodyKind, Exception, JmsResult};
use crate::rule::Rule;

/// The class that a body is asked for as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyClass {
    String,
    Map,
    Bytes,
    Serializable,
    Object,
    /// No body is one, so it stands for any class that does not fit.
    Integer,
}

impl BodyClass {
    const ALL: [Self; 6] = [Self::String, Self::Map, Self::Bytes, Self::Serializable, Self::Object, Self::Integer];
    pub const NAMES: &[&str] = &["String", "Map", "byte[]", "Serializable", "Object", "Integer"];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|class| class.name() == name)
    }

    fn name(self) -> &'static str {
        Self::NAMES[self as usize]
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
        let text = format!("the body of this {} cannot be given as {}", self.kind_name(), class.name());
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
