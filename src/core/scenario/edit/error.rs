//! Why an edit is refused.

use std::rc::Rc;

use super::names::MAX_NAME_CHARS;
use crate::domain::{Kind, ValueError};
use crate::scenario::file::MAX_RESOURCES;
use crate::scenario::properties::PropertyError;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EditError {
    #[error(
        "There is no {} {name}{}.{}",
        kind.noun(),
        module.as_ref().map(|module| format!(" in module {module}")).unwrap_or_default(),
        nearest.as_ref().map(|name| format!(" The nearest is {name}.")).unwrap_or_default()
    )]
    NotFound { kind: Kind, name: Rc<str>, module: Option<Rc<str>>, nearest: Option<Rc<str>> },
    #[error("Several modules have a {} {name}. Name the module.", kind.noun())]
    InSeveralModules { kind: Kind, name: Rc<str> },
    #[error("There are several modules. Name the one for the {}.", .0.noun())]
    ModuleNotNamed(Kind),
    #[error("There is no JMS module {0}.")]
    ModuleNotFound(Rc<str>),
    #[error("A {} lives in a JMS module. Add a module first.", .0.noun())]
    NoModules(Kind),
    #[error("The domain's attributes can be set, but it stays.")]
    DomainStays,
    #[error("A scenario has one domain.")]
    SecondDomain,
    #[error("A scenario holds at most {MAX_RESOURCES} resources and clients.")]
    TooManyResources,
    #[error("A name cannot be empty.")]
    EmptyName,
    #[error("A name has at most {MAX_NAME_CHARS} characters.")]
    LongName,
    #[error("A name cannot contain {0:?}.")]
    ForbiddenLetter(char),
    #[error("The {} {name} already has that name.", kind.noun())]
    NameTaken { kind: Kind, name: Rc<str> },
    #[error("{} has no attribute {name}. The nearest is {nearest}.", kind.label())]
    UnknownAttribute { kind: Kind, name: String, nearest: &'static str },
    /// A value that does not suit its attribute, in the catalog's words.
    #[error("{0}")]
    Value(ValueError),
    #[error(transparent)]
    Property(#[from] PropertyError),
}
