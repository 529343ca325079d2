//! Going on after a reload, from facts alone: no replay, and nothing of the engine's insides.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Simulation;
use super::by_hand::ManualStep;
use super::chaos::Pace;
use super::client::ClientFacts;
use super::revise::{resolve, resolve_over};
use crate::domain::{Holdings, Kind, Leftovers, Model, Topology};
use crate::engine::{Dialect, Facts, Interest, Record};
use crate::scenario::Scenario;

/// The facts, beside the scenario and the store records, from which a run goes on. A stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Progress {
    pub clock_ms: u64,
    /// Messages that were in the broker but not in a store, and which a reload therefore loses.
    pub volatile_messages: u64,
    script_position: usize,
    /// By kind and name, as in `producer shop`.
    clients: BTreeMap<String, ClientFacts>,
    broker: Facts,
    /// None in what was saved when any error still stopped the whole domain.
    leftovers: Option<Leftovers>,
    /// The deployed model differs from the scenario's by the script's edits, not by one that an error holds back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_edited_by_script: bool,
    chaos: Option<Pace>,
    /// Where the script has chosen another than the scenario's.
    #[serde(skip_serializing_if = "Option::is_none")]
    dialect: Option<String>,
    /// What a person has done since the run began.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    by_hand: Rc<Vec<Rc<ManualStep>>>,
}

fn client_key(kind: Kind, name: &str) -> String {
    format!("{} {name}", kind.key())
}

impl Simulation {
    pub fn progress(&self) -> Progress {
        let engine = self.engine();
        let clients = self.clients.iter().filter(|client| client.present);
        Progress {
            clock_ms: engine.now_ms(),
            volatile_messages: engine.volatile_copies(),
            script_position: self.script_position,
            clients: clients
                .map(|client| {
                    let name = &client.common.name;
                    (client_key(client.kind, name), client.facts_after_reload(engine, self.chaos.will_start(name)))
                })
                .collect(),
            broker: engine.facts(),
            leftovers: Some(engine.topology().leftovers()),
            is_edited_by_script: self.can_run() && self.diverged,
            chaos: self.chaos.pace,
            dialect: (engine.dialect() != self.scenario.dialect).then(|| engine.dialect().name().to_owned()),
            by_hand: self.manual_steps.clone(),
        }
    }

    /// The model that the engine runs, where it differs from the scenario's: after script edits, or while the
    /// scenario has blocking errors.
    pub fn deployed_model(&self) -> Option<&Rc<Model>> {
        (self.diverged || !self.can_run()).then_some(&self.deployed)
    }

    /// Goes on after a reload. `deployed` is what `deployed_model` gave. Records that fit no destination are handed back.
    pub fn resume(
        scenario: Rc<Scenario>,
        deployed: Option<Model>,
        progress: &Progress,
        records: Vec<Record>,
        interest: Interest,
    ) -> (Self, Vec<Record>) {
        let mut simulation = Self::undeployed(scenario.clone(), interest);
        let dialect = progress.dialect.as_deref().and_then(Dialect::named).unwrap_or(scenario.dialect);
        simulation.world.engine.set_dialect(dialect);
        let has_errors = || resolve(&Topology::default(), &scenario.model, dialect).errors().next().is_some();
        let is_held_back = deployed.is_some() && !progress.is_edited_by_script && has_errors();
        let running = deployed.unwrap_or_else(|| scenario.model.clone());
        let leftovers = progress.leftovers.clone().unwrap_or_else(|| Leftovers::of_whole(&running));
        let holdings = Holdings { saved: Some(&leftovers), ..Holdings::UNKNOWN };
        let topology = resolve_over(&Topology::default(), holdings, &running, dialect);
        // The dialect is no part of a model, so a finding about a client must not cost the stores their domain.
        let fits = topology.blocking_errors().all(|error| error.resource.kind.is_client());
        let runs = topology.blocking_errors().next().is_none();
        let (running, topology) = if fits { (running, topology) } else { (Model::default(), Topology::default()) };

        simulation.deployed = Rc::new(running);
        let strays =
            simulation.world.engine.recover_from(Rc::new(topology), progress.clock_ms, &progress.broker, records);
        simulation
            .deploy_clients(|key| progress.clients.get(&client_key(key.kind, &key.name)).cloned().unwrap_or_default());
        simulation.script_position = progress.script_position.min(scenario.script.len());
        simulation.resume_chaos(progress.chaos);
        if is_held_back {
            // Even if it could run now: deploying it may destroy messages, which only an edit asks about.
            simulation.broken = Some(Rc::new(simulation.resolve_model()));
        } else if runs {
            simulation.diverged = *simulation.deployed != scenario.model;
            simulation.model = simulation.deployed.clone();
        } else {
            simulation.redeploy();
        }
        simulation.remember_reload(&progress.by_hand, progress.volatile_messages);
        (simulation, strays)
    }
}
