//! A running scenario: the clients, the script, the history and the report, on one clock.

mod agenda;
mod chaos;
mod client;
mod clients;
mod deployment;
mod edit_loss;
mod error;
mod error_log;
mod finished_run;
pub mod hands_on;
pub mod history;
mod host_report;
pub mod ledger;
mod manual_steps;
mod mark;
mod mishaps;
mod moves;
mod names;
mod progress;
mod report;
mod resolution;
mod rolling_restart;
mod runtime;
mod script;
pub mod series;
mod simulation;
mod undo;
mod waiting_messages;
mod workload;

pub use client::{
    BridgeCounts, BridgeReport, BridgeState, BridgeView, ClientStatus, ClientView, Forwarding, InstanceView, JmsCall,
    SpringCounts, SpringView, SuspendedBy, Suspension, spring_code,
};
pub use deployment::ModelVersion;
pub use edit_loss::EditLoss;
pub use error::{CommandError, RunError};
#[cfg(test)]
pub(crate) use finished_run::run_text;
pub use finished_run::{FinishedRun, ScenarioError};
pub use host_report::{JmsServerReport, ServerReport, StoreReport};
pub use manual_steps::MOST_STEPS_BY_HAND;
pub use mishaps::MishapCounts;
pub use progress::SavedProgress;
pub use report::*;
pub use simulation::Simulation;
