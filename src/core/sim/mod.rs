//! A running scenario: the clients, the script, the history and the report, on one clock.

mod action;
mod agenda;
mod by_hand;
mod chaos;
mod client;
pub mod compare;
mod error;
pub mod hands_on;
pub mod history;
pub mod ledger;
mod names;
mod outcome;
mod progress;
mod report;
mod revise;
pub mod series;
mod simulation;
mod undo;

pub use by_hand::MOST_STEPS_BY_HAND;
pub use client::{ClientStatus, ClientView};
pub use error::{CommandError, RunError};
#[cfg(test)]
pub(crate) use outcome::run_text;
pub use outcome::{Outcome, ScenarioError};
pub use progress::Progress;
pub use report::*;
pub use revise::EditLoss;
pub use simulation::Simulation;
