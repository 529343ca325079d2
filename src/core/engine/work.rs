//! The properties that make a message a part of a unit-of-work (UOW-1).

use std::rc::Rc;

use crate::jms::{Body, Content, Value};

pub const NAME: &str = "JMS_BEA_UnitOfWork";
pub const SEQUENCE_NUMBER: &str = "JMS_BEA_UnitOfWorkSequenceNumber";
pub const IS_END: &str = "JMS_BEA_IsUnitOfWorkEnd";

pub(super) struct WorkPart {
    pub name: Rc<str>,
    pub number: i64,
    pub is_end: bool,
}

pub(super) fn unit_name(content: &Content) -> Option<&Rc<str>> {
    if let Value::String(name) = content.properties.get(NAME)? { Some(name) } else { None }
}

pub(super) fn part_of(content: &Content) -> Option<WorkPart> {
    let text = |name| content.properties.get(name).map(ToString::to_string).unwrap_or_default();
    let name = unit_name(content)?.clone();
    Some(WorkPart {
        name,
        number: text(SEQUENCE_NUMBER).parse().unwrap_or(0),
        is_end: text(IS_END).eq_ignore_ascii_case("true"),
    })
}

/// A finished unit has its last part's properties, but when it is sent on it is no part. Otherwise it would wait for
/// the others for ever or, going round, be wrapped ever deeper.
pub(super) fn new_part_of(content: &Content) -> Option<WorkPart> {
    part_of(content).filter(|_| !matches!(content.body, Body::Parts(_)))
}
