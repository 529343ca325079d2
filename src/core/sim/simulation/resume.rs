//! Handing a run on: to the next visit as facts, and to somebody else as script steps.

use std::rc::Rc;

use super::Simulation;
use crate::domain::{Leftovers, Model, ResourceKey, StoreContents, Topology};
use crate::engine::{Dialect, Interest, Record};
use crate::scenario::{Scenario, Step, expect};
use crate::sim::client::Client;
use crate::sim::deployment::Deployment;
use crate::sim::progress::client_key;
use crate::sim::resolution::resolve;
use crate::sim::rolling_restart::RollingRestarts;
use crate::sim::{RunError, SavedProgress};

impl Simulation {
    pub fn progress(&self) -> SavedProgress {
        let engine = self.engine();
        let facts = |client: &Client| client.facts_after_reload(engine, self.chaos.will_start(client.name()));
        SavedProgress {
            clock_ms: engine.now_ms(),
            volatile_messages: engine.volatile_copies(),
            script_position: self.script.position(),
            clients: self.clients.simulated().map(|client| (client_key(&client.key()), facts(client))).collect(),
            broker: engine.facts(),
            leftovers: Some(engine.topology().leftovers()),
            is_edited_by_script: self.can_run() && self.deployment.has_diverged(),
            chaos: self.chaos.pace(),
            restart_steps: self.restarts.save(engine.topology()),
            dialect: (engine.dialect() != self.scenario().dialect).then(|| engine.dialect().name().to_owned()),
            by_hand: self.manual_steps.clone(),
        }
    }

    /// The model that the engine runs, where it differs from the scenario's: after script edits, or while the
    /// scenario has blocking errors.
    pub fn deployed_model(&self) -> Option<&Rc<Model>> {
        (self.deployment.has_diverged() || !self.can_run()).then_some(self.deployment.deployed())
    }

    /// Goes on after a reload. `deployed` is what `deployed_model` gave. Records that fit no destination are handed back.
    pub fn resume(
        scenario: Rc<Scenario>,
        deployed: Option<Model>,
        progress: &SavedProgress,
        records: Vec<Record>,
        interest: Interest,
    ) -> (Self, Vec<Record>) {
        let dialect = progress.dialect.as_deref().and_then(Dialect::named).unwrap_or(scenario.dialect);
        let resolved =
            |model: &Model, contents: StoreContents| resolve(&Topology::default(), contents, model, dialect).topology;
        let has_errors = || resolved(&scenario.model, StoreContents::UNKNOWN).errors().next().is_some();
        let is_held_back = deployed.is_some() && !progress.is_edited_by_script && has_errors();
        let running = deployed.unwrap_or_else(|| scenario.model.clone());
        let leftovers = progress.leftovers.clone().unwrap_or_else(|| Leftovers::of_whole(&running));
        let topology = resolved(&running, StoreContents { saved: Some(&leftovers), ..StoreContents::UNKNOWN });
        // The dialect is no part of a model, so a finding about a client must not cost the stores their domain.
        let fits = topology.blocking_errors().all(|error| error.resource.kind.is_client());
        let runs = topology.blocking_errors().next().is_none();
        let (running, topology) = if fits { (running, topology) } else { (Model::default(), Topology::default()) };

        let mut simulation = Self::undeployed(scenario, progress.script_position, interest);
        let Self { runtime, clients, chaos, deployment, .. } = &mut simulation;
        runtime.engine.set_dialect(dialect);
        let strays = runtime.engine.recover_from(Rc::new(topology), progress.clock_ms, &progress.broker, records);
        clients.deploy(&running, |key: &ResourceKey| progress.clients.get(&client_key(key)), runtime);
        chaos.resume(progress.chaos, runtime);
        deployment.recover(running);
        if is_held_back {
            deployment.hold_back(&runtime.engine);
        } else if runs {
            deployment.keep_recovered();
        } else {
            simulation.deploy(false, Deployment::redeploy);
        }
        simulation.restarts = RollingRestarts::recover(simulation.engine().topology(), &progress.restart_steps);
        simulation.manual_steps = progress.by_hand.clone();
        simulation.manual_steps.note_reload(&simulation.occasion(), progress.volatile_messages);
        simulation.resumed_ms = Some(progress.clock_ms).filter(|&clock_ms| clock_ms > 0);
        (simulation, strays)
    }

    pub fn resumed_ms(&self) -> Option<u64> {
        self.resumed_ms
    }

    pub fn keeps_no_more_by_hand(&self) -> bool {
        self.manual_steps.is_full()
    }

    /// What was done, as steps to follow the script's own. Left out are the calls that the script has, and the commands
    /// that edits have left without a subject.
    pub fn steps_by_hand(&self) -> Vec<Step> {
        self.runnable(self.manual_steps.as_script(&self.scenario().script, false))
    }

    /// With the settings that were changed on the way: each goes back to its old value at 0, and changes when it did.
    pub fn steps_with_settings(&self) -> Vec<Step> {
        let steps = self.runnable(self.manual_steps.as_script(&self.scenario().script, true));
        let end = |steps: &[Step]| {
            let mut model = self.scenario().model.clone();
            steps.iter().filter_map(|step| step.command.as_edit()).for_each(|edit| drop(model.edit(edit)));
            model
        };
        // A later edit may have made an old value impossible, or have changed the setting once more.
        let plain = self.steps_by_hand();
        if end(&steps) == end(&plain) { steps } else { plain }
    }

    /// Those of the steps that could follow the script's own.
    fn runnable(&self, steps: Vec<Step>) -> Vec<Step> {
        let mut scenario = Scenario::clone(self.scenario());
        let scripted = scenario.script.len();
        scenario.script.extend(steps);
        while scenario.script.len() > scripted {
            match Self::new(Rc::new(scenario.clone()), Interest::default()).check_script() {
                Err(RunError::Script { step, .. }) if step >= scripted => drop(scenario.script.remove(step)),
                Ok(()) | Err(_) => break,
            }
        }
        scenario.script.split_off(scripted)
    }

    /// The scenario that runs as this run has, given its `steps_by_hand`.
    pub fn scenario_with(&self, steps: &[Step]) -> Scenario {
        let mut scenario = Scenario::clone(self.scenario());
        if let Some(last) = steps.last() {
            scenario.script.extend_from_slice(steps);
            scenario.until_ms = scenario.until_ms.map(|until_ms| until_ms.max(self.now_ms()).max(last.at_ms));
            // An exact figure was written for a run without them. A goal holds for any.
            scenario.expect = scenario.expect.as_ref().and_then(expect::goals_only);
        }
        scenario
    }
}
