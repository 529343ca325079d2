//! The scenario as plain data: a domain with simulated clients, a script and expectations.

mod caption;
pub mod command;
mod control;
pub(crate) mod edit;
mod examples;
pub mod expect;
pub mod file;
mod import_record;
pub mod link;
pub mod properties;
mod rehearsal;
mod variant;

pub use caption::{Caption, MAX_CAPTION_CHARS, MAX_CAPTIONS};
pub use command::{ArgumentError, Command, CommandKind, Edit, Verb};
pub use control::{Binding, Control, ControlForm, ControlOption, MAX_CONTROLS, MAX_LABEL_CHARS};
pub use edit::EditError;
#[cfg(test)]
pub(crate) use examples::EXAMPLES;
pub use examples::Example;
pub use file::SourceMap;
pub use import_record::ImportRecord;
pub use rehearsal::{Harm, RehearsalSettings};
pub use variant::{Change, MAX_VARIANTS, Variant};

use crate::domain::Model;
use crate::engine::Dialect;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    pub name: String,
    /// A sentence on what to look at or try.
    pub description: String,
    pub seed: u64,
    pub dialect: Dialect,
    /// The domain and the clients.
    pub model: Model,
    /// In the file's order; steps at one instant run in this order.
    pub script: Vec<Step>,
    /// Where `run` ends, inclusive. Unset, it ends when nothing is left to do.
    pub until_ms: Option<u64>,
    /// What is sent before this counts in no distribution, and this time in no utilization (LAT-5).
    pub warm_up_ms: u64,
    /// Any part of the report.
    pub expect: Option<serde_json::Value>,
    /// The variants to run side by side: none, or two to `MAX_VARIANTS`.
    pub compare: Vec<Variant>,
    pub rehearsal: RehearsalSettings,
    /// The knobs above the stage.
    pub controls: Vec<Control>,
    /// In the order of time.
    pub captions: Vec<Caption>,
    /// Advice that its owner has weighed and lives with: for a check's code, the names of the resources.
    pub accepted: indexmap::IndexMap<String, Vec<String>>,
    /// Set for a domain that came from WebLogic's files.
    pub imported: Option<std::rc::Rc<ImportRecord>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub at_ms: u64,
    pub command: Command,
}
