//! Configuration as plain data, the catalog that describes it, and its resolution into members and JNDI names.

mod application;
mod attribute;
pub mod catalog;
mod failure;
mod finding;
mod foreign;
mod kind;
mod model;
mod rate;
mod recovery;
mod resolve;
pub mod spring;
mod table;
mod topology;

pub use application::{Applications, with_application_name};
pub use attribute::{Attribute, Attributes, Effect, Preset, Type, ValueError, is_placeholder, nearest};
pub use failure::{Failure, Leftovers, StoreContents};
pub use finding::{Finding, Severity};
pub use foreign::*;
pub use kind::{ClientKind, Kind, Section};
pub use model::{Model, Resource, ResourceKey};
pub use rate::{CurveError, MAX_PER_SECOND, MAX_RATE_POINTS, RateCurve, RatePoint};
pub use recovery::*;
pub use resolve::NewSettings;
pub use table::{Id, Table};
pub use topology::*;
