//! A running scenario: the clients, the script, the history and the report, on one clock.

mod action;
mod agenda;
mod by_hand;
mod chaos;
mod client;
pub mod compare;
pub mod hands_on;
pub mod history;
pub mod ledger;
mod outcome;
mod progress;
mod report;
mod revise;
pub mod series;
mod simulation;
mod undo;

pub use by_hand::MOST_STEPS_BY_HAND;
pub use client::{ClientStatus, ClientView};
pub use outcome::{BadInput, Outcome, Overrides, run_text};
pub use progress::Progress;
pub use report::*;
pub use revise::EditLoss;
pub use simulation::Simulation;
