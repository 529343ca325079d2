//! Configuration as plain data, the catalog that describes it, and its resolution into members and JNDI names.

mod attribute;
pub(crate) mod catalog;
mod failure;
mod finding;
mod kind;
mod model;
mod resolve;
mod table;
mod topology;

pub(crate) use attribute::{Attribute, Attributes, Effect, Preset, Type, is_placeholder, nearest};
pub(crate) use failure::{Failure, Holdings, Leftovers};
pub(crate) use finding::{Finding, Severity};
pub(crate) use kind::{Kind, Section};
pub(crate) use model::{Model, Resource, ResourceKey};
pub(crate) use table::{Id, Table};
pub(crate) use topology::*;
