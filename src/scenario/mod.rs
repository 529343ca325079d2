//! The scenario: a domain with simulated clients, a script and expectations, and the simulation that runs it.

mod action;
mod agenda;
mod by_hand;
mod chaos;
mod client;
pub(crate) mod command;
pub(crate) mod compare;
mod edit;
mod examples;
pub(crate) mod expect;
pub(crate) mod file;
pub(crate) mod hands_on;
pub(crate) mod history;
pub(crate) mod journey;
pub(crate) mod ledger;
pub(crate) mod link;
mod origin;
mod outcome;
mod progress;
pub(crate) mod properties;
#[cfg(test)]
mod reference;
mod report;
mod revise;
pub(crate) mod series;
mod simulation;
mod undo;
pub(crate) mod why;

pub(crate) use client::{ClientStatus, ClientView};
pub(crate) use command::{Command, Verb};
pub(crate) use examples::{EXAMPLES, Example};
pub(crate) use file::{ReadError, SourceMap};
pub(crate) use origin::Origin;
pub(crate) use outcome::{BadInput, Outcome, Overrides, run_text};
pub(crate) use progress::Progress;
pub(crate) use report::*;
pub(crate) use revise::Casualty;
pub(crate) use simulation::Simulation;

use crate::domain::Model;
use crate::engine::Dialect;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Scenario {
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
    /// Any part of the report.
    pub expect: Option<serde_json::Value>,
    /// Set for a domain that came from WebLogic's files.
    pub imported: Option<std::rc::Rc<Origin>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub at_ms: u64,
    pub command: Command,
}

/// Why a scenario cannot run. `step` is an index into the script.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Refusal {
    Domain(Vec<crate::domain::Finding>),
    Script {
        step: usize,
        message: String,
    },
    /// It has no `untilMs`, and would never end.
    Endless(String),
}
