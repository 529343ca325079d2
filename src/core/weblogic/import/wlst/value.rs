//! What a script computes with. Whatever can hold other values lies in the `Heap`, and is named by its position.

use std::rc::Rc;

use super::builtins::Builtin;
use super::commands::WlstCommand;
use super::texts::TextMethod;
use super::tree::BeanId;

#[derive(Clone, Debug)]
pub enum Value {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Rc<str>),
    List(usize),
    Tuple(usize),
    Dict(usize),
    /// These three are the dict of their attributes.
    Module(usize),
    Class(usize),
    Object(usize),
    Function(usize),
    /// A function with its first argument.
    Bound(Rc<Value>, usize),
    Builtin(Builtin),
    TextMethod(Rc<str>, TextMethod),
    Command(WlstCommand),
    Bean(BeanId),
    BeanMethod(BeanId, Rc<str>),
    Unknown(Rc<Unknown>),
}

/// A value that the files do not give.
#[derive(Debug)]
pub struct Unknown {
    /// As text, with a placeholder for each part that is unknown.
    pub text: Rc<str>,
    /// Such as "the environment variable HOME".
    pub causes: Vec<Rc<str>>,
    pub origin: Origin,
}

/// Tells whether a call of an unknown value may change the domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Python's or Java's library, or a part of WebLogic that is not about JMS: it does not.
    Library,
    /// It may be a bean, so its setters may.
    Data,
    /// A name that nothing defines: it may be a function, or else data.
    Name,
    /// Code that is not among the files: any call may.
    Code,
}

impl Unknown {
    pub fn new(text: &str, cause: &str, origin: Origin) -> Rc<Self> {
        Rc::new(Self { text: text.into(), causes: vec![cause.into()], origin })
    }

    pub fn cause(&self) -> &str {
        self.causes.first().map_or("a value", |cause| cause)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl Value {
    /// Python's `is`, for which equal numbers and texts are one.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Text(one), Self::Text(other)) => one == other,
            (Self::List(one), Self::List(other))
            | (Self::Tuple(one), Self::Tuple(other))
            | (Self::Dict(one), Self::Dict(other))
            | (Self::Module(one), Self::Module(other))
            | (Self::Class(one), Self::Class(other))
            | (Self::Object(one), Self::Object(other))
            | (Self::Function(one), Self::Function(other)) => one == other,
            (Self::Bean(one), Self::Bean(other)) => one == other,
            (Self::Builtin(one), Self::Builtin(other)) => one == other,
            (Self::Unknown(one), Self::Unknown(other)) => one.text == other.text,
            _ => match (self.whole(), other.whole()) {
                (Some(one), Some(other)) => one == other,
                _ => self.decimal().is_some_and(|number| Some(number) == other.decimal()),
            },
        }
    }

    pub fn whole(&self) -> Option<i64> {
        match *self {
            Self::Bool(flag) => Some(flag.into()),
            Self::Int(number) => Some(number),
            _ => None,
        }
    }

    pub fn decimal(&self) -> Option<f64> {
        if let Self::Float(number) = *self { Some(number) } else { self.whole().map(|number| number as f64) }
    }

    /// Text, with its placeholders if it is unknown.
    pub fn spelled(&self) -> Option<&Rc<str>> {
        match self {
            Self::Text(text) => Some(text),
            Self::Unknown(unknown) => Some(&unknown.text),
            _ => None,
        }
    }

    pub fn unknown(&self) -> Option<&Rc<Unknown>> {
        if let Self::Unknown(unknown) = self { Some(unknown) } else { None }
    }
}
