//! JMS Sandbox: a deterministic JMS engine with WebLogic-style clustering.
//!
//! An independent simulator, not Oracle's product. The command `jms-sandbox` uses this API and nothing else, and the
//! JavaScript API mirrors it. Later versions may add methods, variants and fields.
//!
//! | To | Use |
//! |---|---|
//! | Read a scenario and run it to its end | [`Scenario`], which gives a [`Run`] with its [`Report`] |
//! | Try many settings, or compare a few | [`Sweep`], [`Scenario::compare`] |
//! | Try every failure, and find a repair | [`Rehearsal`] |
//! | Drive a run step by step | [`Simulation`], [`Command`], [`Event`] |
//! | Read, check and write WebLogic's files | [`Files`], [`import`], [`check`], [`export`] |
//! | Guard a pipeline | [`diff`], [`Baseline`], [`sarif`] |
//! | Try a message selector | [`Selector`] |
//!
//! ```
//! use jms_sandbox::{EXAMPLES, Scenario, Simulation};
//!
//! let scenario = Scenario::parse(EXAMPLES[0].text)?;
//! let mut simulation = Simulation::new(&scenario)?;
//! simulation.advance(5_000)?;
//! simulation.apply(&"{do: crash, server: ms2}".parse()?)?;
//! assert!(!simulation.report().destinations["jms2@orders"].running);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Values share their parts without locks, so each thread parses a scenario of its own.

#![warn(missing_docs)]

mod api {
    pub mod baseline;
    pub mod check;
    pub mod command;
    pub mod compare;
    pub mod diff;
    pub mod event;
    pub mod export;
    pub mod files;
    pub mod import;
    pub mod rehearsal;
    pub mod sarif;
    pub mod scenario;
    pub mod selector;
    pub mod simulation;
    pub mod sweep;
    mod threads;
}

pub use api::baseline::Baseline;
pub use api::check::{Finding, check};
pub use api::command::{Command, CommandError};
pub use api::compare::{Comparison, VariantRun};
pub use api::diff::diff;
pub use api::event::{Event, EventKind, Message, Text};
pub use api::export::{Export, ExportError, ExportOptions, export};
pub use api::files::{FileError, Files, Location, file_kind};
pub use api::import::{Import, ImportOptions, Note, NoteKind, import};
pub use api::rehearsal::{
    FaultResult, HarmResult, Rehearsal, RehearsalOptions, RehearsalResults, Repair, RepairChange,
};
pub use api::sarif::sarif;
pub use api::scenario::{Progress, Run, Scenario};
pub use api::selector::{Selector, SelectorFields};
pub use api::simulation::{Simulation, SimulationError};
pub use api::sweep::{Sweep, SweepResults};
pub use jms_sandbox_core::document::ReadError;
pub use jms_sandbox_core::domain::Severity;
pub use jms_sandbox_core::engine::Distribution;
pub use jms_sandbox_core::explain::{Explanation, Line};
pub use jms_sandbox_core::jms::{DeliveryMode, SelectorError, Value, ValueType};
pub use jms_sandbox_core::plural::duration;
pub use jms_sandbox_core::rule::Rule;
pub use jms_sandbox_core::scenario::Example;
pub use jms_sandbox_core::sim::{
    BridgeReport, ConsumerReport, DestinationReport, ErrorReport, FailureReport, LatencyReport, PartLatency,
    ProducerReport, Report, ScenarioError, SpringCounts,
};
pub use jms_sandbox_core::study::differences::{Difference, DifferenceCell};
pub use jms_sandbox_core::study::rehearsal::{Cause, DecidingSetting, Harm, Harmed};
pub use jms_sandbox_core::study::sweep::{Estimate, Row, SweepError};
pub use jms_sandbox_core::weblogic::ExportFormat as Format;
pub use jms_sandbox_core::weblogic::diff::{Diff, DiffEntry, DiffOptions, DiffSide};
pub use jms_sandbox_core::weblogic::message_log::MessageLog;

/// The built-in scenarios. The first is what a first visit to the page opens.
pub const EXAMPLES: &[Example] = jms_sandbox_core::examples!("../static/examples/");

/// No simulated time is later.
pub const MAX_TIME_MS: u64 = jms_sandbox_core::domain::catalog::MAX_TIME_MS as u64;
