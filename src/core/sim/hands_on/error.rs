//! Why a hands-on call is refused before it runs. What a call throws is a `JmsError`, and belongs to its transcript.

use std::rc::Rc;

use super::call::{MAX_TEXT_CHARS, MAX_VARIABLES};
use super::java::quoted;
use super::roster::MAX_CLIENTS;
use super::transcript::MAX_ENTRIES;
use super::variable::{Class, message_of};
use crate::document::ReadError;
use crate::domain::{Attribute, ValueError};
use crate::engine::Dialect;
use crate::jms::ValueType;

/// It would not compile, or its thread cannot make it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CallError {
    #[error("A call needs the name of its client.")]
    NoClient,
    #[error("{0} is a simulated client. A hands-on client needs a name of its own.")]
    SimulatedClient(Rc<str>),
    #[error("There can be at most {MAX_CLIENTS} hands-on clients.")]
    TooManyClients,
    #[error("There is no server or cluster {0}.")]
    UnknownServer(Rc<str>),

    #[error("There is no method {name}. The nearest is {nearest}.")]
    UnknownMethod { name: Rc<str>, nearest: Rc<str> },
    #[error("{} has no {feature} (DIALECT-5).", dialect.label())]
    NotInDialect { dialect: Dialect, feature: Rc<str> },
    #[error("{variable} is a {}, which has no {method}.", class.java_name())]
    NotOfClass { variable: Rc<str>, class: Class, method: Rc<str> },
    #[error("{method} needs a {}, and the client has none yet.", class.java_name())]
    NoneOfClass { method: Rc<str>, class: Class },

    #[error("{method} takes no {argument}.")]
    StrayArgument { method: Rc<str>, argument: &'static str },
    #[error("{method} needs {}: {}", argument.name, argument.help)]
    MissingArgument { method: Rc<str>, argument: &'static Attribute },
    #[error("{0} does not take that type.")]
    UnsuitableType(&'static str),
    #[error("{argument} cannot be null in {method}.")]
    NotNullable { method: Rc<str>, argument: &'static str },
    #[error("{0} cannot both have a value and be null.")]
    ValueAndNull(&'static str),
    #[error("{0} is longer than the limit of {MAX_TEXT_CHARS} characters.")]
    LongText(&'static str),
    #[error("{argument} must be a whole number, not {text}.")]
    NotANumber { argument: &'static str, text: Rc<str> },
    #[error("{} is not a valid {}.", quoted(text), value_type.java_name())]
    NotOfType { text: Rc<str>, value_type: ValueType },
    /// A value that does not suit its argument, in the catalog's words.
    #[error("{0}")]
    Value(ValueError),

    #[error("The client has no variable {name}. The nearest is {nearest}.")]
    UnknownVariable { name: Rc<str>, nearest: Rc<str> },
    #[error("{variable} is a {}, not a {}.", class.java_name(), wanted.java_name())]
    WrongClass { variable: Rc<str>, class: Class, wanted: Class },
    #[error("{0} gives no object, so it takes no as.")]
    NoResult(&'static str),
    #[error("{0} cannot name a variable. Use letters and digits, start in lower case, and avoid Java's own words.")]
    BadVariableName(Rc<str>),
    #[error("{variable} is already a {}. Choose another name.", class.java_name())]
    VariableTaken { variable: Rc<str>, class: Class },
    #[error("The listener needs the name {} for its messages. Choose another name.", message_of(.0))]
    MessageNameTaken(Rc<str>),
    #[error("A client has at most {MAX_VARIABLES} variables. Use one again.")]
    TooManyVariables,

    #[error("thread must be main, other, callback or a listener's variable, not {0}.")]
    UnknownThread(Rc<str>),
    #[error("{0} is not in onMessage now.")]
    NotInOnMessage(Rc<str>),
    #[error("{0} is blocked in a call.")]
    ListenerBlocked(Rc<str>),
    #[error("No CompletionListener has just been called.")]
    NotInCallback,
}

/// Why the calls that were made by hand cannot go into the script.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ScriptingError {
    #[error("{0} has lost its first calls: a transcript keeps {MAX_ENTRIES} lines.")]
    CallsLost(Rc<str>),
    #[error("{}", .0.message)]
    Limit(ReadError),
}
