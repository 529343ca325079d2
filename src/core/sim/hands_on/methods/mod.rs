//! Each method that a hands-on client can call, described once: the panel, the script, the Java and the docs use this.

mod connection;
mod consumer;
mod destination;
mod header;
mod message;
mod producer;
mod session;

use super::run::{Done, Invocation};
use super::variable::Class;
use crate::domain::{Attribute, Attributes};
use crate::engine::{self, Dialect, SecondConsumer};
use crate::jms::{JmsResult, ValueType};
use crate::rule::Rule;
use crate::scenario::command::call as arg;

/// Stands for a type's name in a family of methods, such as `set…Property`.
const GAP: &str = "…";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gives {
    Nothing,
    /// Something to print.
    Value,
    /// An object, and the usual name of its variable.
    Object(Class, &'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct JavaMethod {
    /// Its name and, where it is one of several forms, what tells it apart: `receive(timeout)`.
    pub label: &'static str,
    pub on: &'static [Class],
    /// A required variable that is left out is the latest that fits.
    pub arguments: &'static [Attribute],
    /// The types that it comes in, if it is a family.
    pub types: &'static [ValueType],
    pub gives: Gives,
    /// `{x}` is an argument, `{wl}` the receiver as WebLogic's interface, and `«…»` is left out unless one of its
    /// arguments is given.
    pub(super) java: &'static str,
    pub help: &'static str,
    pub rule: Rule,
    /// Few programs need it, so the panel lists it last.
    pub is_rare: bool,
    pub(super) runs_when_closed: bool,
    since_2_0: bool,
    subscribes: Option<engine::Method>,
    pub(super) run: fn(&mut Invocation) -> JmsResult<Done>,
}

impl PartialEq for JavaMethod {
    fn eq(&self, other: &Self) -> bool {
        (self.label, self.on) == (other.label, other.on)
    }
}

/// The methods under their headings.
pub const GROUPS: &[(&str, &[JavaMethod])] = &[
    ("JNDI", connection::NAMING),
    ("Connecting", connection::CONNECTING),
    ("Producers and consumers", session::CREATING),
    ("New messages", session::MESSAGES),
    ("Acknowledging", session::SETTLING),
    ("Sending", producer::SENDING),
    ("Send options", producer::OPTIONS),
    ("WebLogic's send options", producer::WEBLOGIC),
    ("Receiving", consumer::RECEIVING),
    ("Browsing", consumer::BROWSING),
    ("Body", message::BODY),
    ("Properties", message::PROPERTIES),
    ("Headers", header::HEADERS),
    ("Destinations", destination::NAMING),
    ("XA", session::XA),
    ("Closing", connection::CLOSING),
];

const fn method(
    label: &'static str,
    on: &'static [Class],
    java: &'static str,
    run: fn(&mut Invocation) -> JmsResult<Done>,
) -> JavaMethod {
    let gives = Gives::Nothing;
    JavaMethod {
        label,
        on,
        arguments: &[],
        types: &[],
        gives,
        java,
        help: "",
        rule: Rule::None,
        is_rare: false,
        runs_when_closed: false,
        since_2_0: false,
        subscribes: None,
        run,
    }
}

impl JavaMethod {
    const fn takes(self, arguments: &'static [Attribute]) -> Self {
        Self { arguments, ..self }
    }

    const fn typed(self, types: &'static [ValueType]) -> Self {
        Self { types, ..self }
    }

    const fn gives(self, class: Class, name: &'static str) -> Self {
        Self { gives: Gives::Object(class, name), ..self }
    }

    const fn shows(self) -> Self {
        Self { gives: Gives::Value, ..self }
    }

    const fn rare(self) -> Self {
        Self { is_rare: true, ..self }
    }

    /// For `close`, and for a send, whose failure is counted.
    const fn even_when_closed(self) -> Self {
        Self { runs_when_closed: true, ..self }
    }

    const fn since_2_0(self) -> Self {
        Self { since_2_0: true, ..self }
    }

    const fn help(self, rule: Rule, help: &'static str) -> Self {
        Self { rule, help, ..self }
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        GROUPS.iter().flat_map(|(_, methods)| *methods)
    }

    pub fn name(&self, value_type: ValueType) -> String {
        self.label.split('(').next().unwrap_or_default().replace(GAP, &type_word(value_type))
    }

    /// Rules most methods out without spelling their names.
    pub(super) fn begins_like(&self, name: &str) -> bool {
        let start = self.label.bytes().take(3).take_while(u8::is_ascii_alphabetic);
        start.zip(name.bytes()).all(|(own, given)| own.eq_ignore_ascii_case(&given))
    }

    /// Every name that it answers to, with the type that the name implies.
    pub(super) fn names(&self) -> Vec<(String, Option<ValueType>)> {
        if self.label.contains(GAP) {
            self.types.iter().map(|&value_type| (self.name(value_type), Some(value_type))).collect()
        } else {
            vec![(self.name(ValueType::String), None)]
        }
    }

    pub fn is_on(&self, class: Class) -> bool {
        self.on.iter().any(|&receiver| class.is_a(receiver))
    }

    /// DIALECT-5.
    pub fn exists_in(&self, dialect: Dialect) -> bool {
        !(self.since_2_0 && dialect == Dialect::Jms11)
            && self.subscribes.is_none_or(|method| dialect.second_consumer(method) != SecondConsumer::Absent)
    }

    /// All the arguments of the step that calls it. In a family, `type` among the arguments picks the member.
    pub fn call_arguments(&self, client: &str, arguments: &Attributes) -> Attributes {
        let name = self.name(self.value_type(arguments).unwrap_or(ValueType::String));
        let all = arguments.over(&Attributes::default().with(&arg::CLIENT, client).with(&arg::METHOD, name));
        if self.label.contains(GAP) { all.with(&arg::TYPE, None::<&str>) } else { all }
    }

    pub(super) fn value_type(&self, arguments: &Attributes) -> Option<ValueType> {
        self.types.iter().copied().find(|value_type| arguments.text(&arg::TYPE) == Some(value_type.java_name()))
    }
}

/// As it stands in a method's name: `Int`, `Bytes`.
pub(super) fn type_word(value_type: ValueType) -> String {
    format!("{value_type:?}")
}
