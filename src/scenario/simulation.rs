//! Signatures only; the running version replaces this file.
#![allow(unused_variables)]

use std::rc::Rc;

use super::{Command, ConsumerReport, ProducerReport, Refusal, Report, Scenario};
use crate::domain::{Finding, Kind, Model, Topology};
use crate::engine::{AppId, Engine, Event, Interest, Record, StoreWrite};
use crate::jms::JmsError;

/// Cheap to clone: a clone is a checkpoint.
#[derive(Clone)]
pub(crate) struct Simulation {
    scenario: Rc<Scenario>,
    draft: Rc<Topology>,
    engine: Engine,
}

/// The facts, beside the scenario and the store records, from which a run goes on after a reload.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Progress {
    pub clock_ms: u64,
    /// Non-persistent messages that were in the broker, and which a reload therefore loses.
    pub volatile_messages: u64,
}

/// What an edit would destroy in one place.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Casualty {
    /// A member, by its name in the report.
    pub destination: Rc<str>,
    pub messages: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClientStatus {
    NotStarted,
    Running,
    /// A send waits: for quota, flow control, the store or a reconnection.
    Blocked,
    /// It has no connection, and tries again each second.
    Retrying,
    /// It has no connection and has given up.
    Failed,
    Finished,
    Stopped,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ClientView {
    pub app: AppId,
    /// Producer, Consumer or Mdb.
    pub kind: Kind,
    pub name: Rc<str>,
    pub status: ClientStatus,
    pub produced: ProducerReport,
    pub consumed: ConsumerReport,
    pub last_error: Option<JmsError>,
}

impl Scenario {
    /// Runs to the end without observers.
    pub fn run(&self) -> Result<Report, Refusal> {
        Ok(Report::default())
    }
}

impl Simulation {
    /// Takes a domain with errors too, but does not advance until they are mended.
    pub fn new(scenario: Rc<Scenario>, interest: Interest) -> Self {
        Self { draft: Rc::new(Topology::resolve(&scenario.model)), scenario, engine: Engine::default() }
    }
    /// Goes on after a reload. `deployed` is what `deployed_model` gave. Records that fit no destination are handed back.
    pub fn resume(
        scenario: Rc<Scenario>,
        deployed: Option<Model>,
        progress: &Progress,
        records: Vec<Record>,
        interest: Interest,
    ) -> (Self, Vec<Record>) {
        (Self::new(scenario, interest), records)
    }
    pub fn progress(&self) -> Progress {
        Progress::default()
    }
    /// The model that the engine runs, where it differs from the scenario's: after script edits, or while the scenario has errors.
    pub fn deployed_model(&self) -> Option<&Rc<Model>> {
        None
    }

    /// As written: the script's edits are not in it.
    pub fn scenario(&self) -> &Rc<Scenario> {
        &self.scenario
    }
    /// The scenario's model with the script's edits so far: what the tree and the forms show.
    pub fn model(&self) -> &Model {
        &self.scenario.model
    }
    /// `model()` resolved, errors and all: what the stage draws. Without errors it is the engine's topology.
    /// Otherwise, ids that `engine().topology()` contains mean the same in both, and others have no live state.
    pub fn topology(&self) -> &Rc<Topology> {
        &self.draft
    }
    /// The domain's and the clients'.
    pub fn findings(&self) -> &[Finding] {
        &self.draft.findings
    }
    pub fn can_run(&self) -> bool {
        self.draft.errors().next().is_none()
    }
    /// A person's edit, undo included. It reaches the engine as soon as it has no errors.
    /// An edited client reconnects if it must; a new one starts now.
    pub fn revise(&mut self, scenario: Rc<Scenario>) {
        *self = Self::new(scenario, Interest::default());
    }
    /// What `revise` would destroy.
    pub fn casualties(&self, scenario: Rc<Scenario>) -> Vec<Casualty> {
        vec![]
    }
    /// Does now what a script step would.
    pub fn apply(&mut self, command: &Command) -> Result<(), String> {
        Ok(())
    }

    pub fn now_ms(&self) -> u64 {
        0
    }
    /// When something next happens; None when all is idle.
    pub fn next_ms(&self) -> Option<u64> {
        None
    }
    /// Runs through `until_ms`, or stops after `budget` steps (roughly one send or delivery each). True if it got there.
    pub fn advance(&mut self, until_ms: u64, budget: u64) -> bool {
        true
    }
    /// Runs the next thing on the agenda and what follows from it at once. False when all is idle.
    pub fn step(&mut self) -> bool {
        false
    }
    pub fn take_events(&mut self) -> Vec<Event> {
        vec![]
    }
    pub fn take_writes(&mut self) -> Vec<StoreWrite> {
        vec![]
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }
    pub fn clients(&self) -> Vec<ClientView> {
        vec![]
    }
    pub fn client_name(&self, app: AppId) -> Rc<str> {
        "".into()
    }
    pub fn chaos_enabled(&self) -> bool {
        false
    }
    pub fn report(&self) -> Report {
        Report::default()
    }
}
