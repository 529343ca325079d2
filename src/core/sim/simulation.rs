//! A running scenario: the engine, the simulated clients and the script, on one clock.

use std::rc::{Rc, Weak};

use super::agenda::{Agenda, Wake};
use super::by_hand::ManualStep;
use super::chaos::Chaos;
use super::client::{Client, ClientView, World};
use super::history::Mark;
use super::series::Series;
use super::undo::Undo;
use super::{CommandError, ErrorLog, Report, RunError};
use crate::domain::{Finding, Kind, Model, ResourceKey, Topology};
use crate::engine::{AppId, Engine, Event, Interest, StoreWrite};
use crate::scenario::Scenario;

/// A scenario without `untilMs` must come to rest within this time.
const OPEN_END_MS: u64 = 3_600_000;

const WATCH_EVERY_STEPS: u64 = 100_000;

pub type Watch<'a> = &'a mut dyn FnMut(&Simulation);

/// Cheap to clone: a clone is a checkpoint.
#[derive(Clone)]
pub struct Simulation {
    pub(super) scenario: Rc<Scenario>,
    /// The scenario's model with the script's edits so far.
    pub(super) model: Rc<Model>,
    /// The last model without blocking errors, which the engine runs.
    pub(super) deployed: Rc<Model>,
    /// `model` resolved, while it has blocking errors.
    pub(super) broken: Option<Rc<Topology>>,
    /// Whether the script has edited the model.
    pub(super) diverged: bool,
    /// Whether the script step that is running has another edit after it in this instant.
    pub(super) edits_follow: bool,
    /// The last scenario without errors, and what going back to it or to an earlier one would restore.
    pub(super) last_runnable: Weak<Scenario>,
    pub(super) undos: Vec<Rc<Undo>>,
    pub(super) world: World,
    /// By `AppId`.
    pub(super) clients: Vec<Client>,
    /// Indexes into the script, in the order of time, and how many of them have run.
    pub(super) script_order: Rc<[usize]>,
    pub(super) script_position: usize,
    pub(super) chaos: Chaos,
    /// How many calls a person has made as hands-on clients.
    pub(super) calls_by_hand: u64,
    pub(super) manual_steps: Rc<Vec<Rc<ManualStep>>>,
    pub(super) series: Series,
    /// Counts what has run, what clients have heard and what a person has done: the run's place in its history.
    pub(super) steps: u64,
    /// Kept while a `History` follows the run, until that takes them.
    pub(super) marks: Option<Vec<Mark>>,
    /// The engine's `moves` when the message-driven beans last looked.
    seen_moves: u64,
}

/// Within one instant the script acts first, then the broker's timers, then the clients.
#[derive(Clone, Copy)]
enum Next {
    Script,
    Timer,
    Wake,
}

impl Scenario {
    #[cfg(test)]
    pub fn run(&self) -> Result<Report, RunError> {
        self.run_watched(&mut |_| {})
    }

    /// Runs to the end without observers, but shows the run to `watch` now and then.
    pub fn run_watched(&self, watch: Watch) -> Result<Report, RunError> {
        let mut simulation = Simulation::new(Rc::new(self.clone()), Interest::default());
        simulation.run_to_end(watch)?;
        Ok(simulation.report())
    }
}

impl Simulation {
    /// Takes a domain with blocking errors too, but does not advance until they are mended.
    pub fn new(scenario: Rc<Scenario>, interest: Interest) -> Self {
        let mut simulation = Self::undeployed(scenario, interest);
        simulation.redeploy();
        simulation
    }

    pub(super) fn undeployed(scenario: Rc<Scenario>, interest: Interest) -> Self {
        let engine = Engine::new(scenario.seed, scenario.dialect, interest);
        Self {
            model: Rc::new(scenario.model.clone()),
            deployed: Rc::default(),
            broken: None,
            diverged: false,
            edits_follow: false,
            last_runnable: Rc::downgrade(&scenario),
            undos: Vec::new(),
            world: World { engine, agenda: Agenda::default(), errors: ErrorLog::default(), seed: scenario.seed },
            clients: Vec::new(),
            script_order: scenario.script_order(),
            script_position: 0,
            chaos: Chaos::new(scenario.seed),
            calls_by_hand: 0,
            manual_steps: Rc::default(),
            series: Series::new(interest.events),
            steps: 0,
            marks: None,
            seen_moves: 0,
            scenario,
        }
    }

    /// As written: the script's edits are not in it.
    pub fn scenario(&self) -> &Rc<Scenario> {
        &self.scenario
    }

    /// The scenario's model with the script's edits so far: what the tree and the forms show.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// `model()` resolved, errors and all: what the stage draws. While it can run, it is the engine's topology.
    /// Otherwise, ids that `engine().topology()` contains mean the same in both, and others have no live state.
    pub fn topology(&self) -> &Rc<Topology> {
        self.broken.as_ref().unwrap_or_else(|| self.world.engine.topology())
    }

    /// The domain's and the clients'.
    pub fn findings(&self) -> &[Finding] {
        &self.topology().findings
    }

    /// Those that it would have with another model.
    pub fn findings_with(&self, model: &Model) -> Vec<Finding> {
        super::revise::resolve(self.topology(), model, self.engine().dialect()).findings
    }

    /// The first error that keeps the whole domain from running.
    pub fn obstacle(&self) -> Option<&Finding> {
        self.broken.as_ref().and_then(|topology| topology.blocking_errors().chain(topology.errors()).next())
    }

    pub fn can_run(&self) -> bool {
        self.broken.is_none()
    }

    pub fn engine(&self) -> &Engine {
        &self.world.engine
    }

    /// A hands-on client is among them as a producer, a consumer or both, while it has one open.
    pub fn clients(&self) -> Vec<ClientView> {
        self.client_views(true)
    }

    /// With those that were removed.
    pub fn client_count(&self) -> usize {
        self.clients.len()
    }

    pub(super) fn client_views(&self, only_open: bool) -> Vec<ClientView> {
        let engine = self.engine();
        let simulated = self.clients.iter().filter(|client| client.present).map(|client| client.view(engine));
        simulated.chain(self.hands_on().flat_map(|client| client.views(engine, only_open))).collect()
    }

    /// None for a hands-on client, and for one that an edit removed.
    pub fn client_key(&self, app: AppId) -> Option<ResourceKey> {
        let client = self.clients.get(app.0 as usize).filter(|client| client.present)?;
        Some(ResourceKey::new(client.kind, &client.common.name))
    }

    pub fn client_name(&self, app: AppId) -> Rc<str> {
        self.clients.get(app.0 as usize).map(|client| client.common.name.clone()).unwrap_or_default()
    }

    /// Whether the script's step with this index has run.
    pub fn has_run(&self, step: usize) -> bool {
        self.script_order[..self.script_position].contains(&step)
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.world.engine.take_events()
    }

    pub fn take_writes(&mut self) -> Vec<StoreWrite> {
        self.world.engine.take_writes()
    }

    pub fn now_ms(&self) -> u64 {
        self.world.engine.now_ms()
    }

    /// When something next happens; None when all is idle.
    pub fn next_ms(&self) -> Option<u64> {
        if self.world.engine.is_busy() { Some(self.now_ms()) } else { self.next_of_note().map(|(at_ms, _)| at_ms) }
    }

    fn next_of_note(&self) -> Option<(u64, Next)> {
        let World { engine, agenda, .. } = &self.world;
        let has_steps = self.script_position < self.script_order.len();
        self.next().filter(|_| has_steps || agenda.next_ms().is_some() || engine.has_work_ahead())
    }

    #[inline]
    fn next(&self) -> Option<(u64, Next)> {
        let script_ms = self.script_order.get(self.script_position).map(|&step| self.scenario.script[step].at_ms);
        let sources = [
            (script_ms, Next::Script),
            (self.world.engine.next_timer_ms(), Next::Timer),
            (self.world.agenda.next_ms(), Next::Wake),
        ];
        sources.into_iter().filter_map(|(at_ms, next)| Some((at_ms?, next))).min_by_key(|&(at_ms, _)| at_ms)
    }

    /// Runs through `until_ms`, or stops after `budget` steps (roughly one send or delivery each). True if it got there.
    pub fn advance(&mut self, until_ms: u64, mut budget: u64) -> bool {
        while self.can_run() && self.drain(&mut budget) {
            match self.next().filter(|&(at_ms, _)| at_ms <= until_ms) {
                Some((at_ms, next)) => self.run_next(at_ms, next),
                None => {
                    self.advance_clock(until_ms);
                    return true;
                }
            }
            budget = budget.saturating_sub(1);
        }
        false
    }

    /// Runs the next thing on the agenda and what follows from it at once. False when all is idle.
    pub fn step(&mut self) -> bool {
        let next = if self.world.engine.is_busy() { None } else { self.next_of_note() };
        if !self.can_run() || (next.is_none() && !self.world.engine.is_busy()) {
            return false;
        }
        next.into_iter().for_each(|(at_ms, next)| self.run_next(at_ms, next));
        self.follow_up();
        true
    }

    /// Runs through `untilMs` or, without one, until nothing is left to do.
    fn run_to_end(&mut self, watch: Watch) -> Result<(), RunError> {
        self.check_can_run()?;
        self.check_script()?;
        match self.scenario.until_ms {
            Some(until_ms) => self.advance_watched(until_ms, watch),
            None => self.run_until_rest(watch)?,
        }
        self.check_can_run()
    }

    fn check_can_run(&self) -> Result<(), RunError> {
        if self.can_run() { Ok(()) } else { Err(RunError::Domain(self.topology().errors().cloned().collect())) }
    }

    fn advance_watched(&mut self, until_ms: u64, watch: Watch) {
        while !self.advance(until_ms, WATCH_EVERY_STEPS) && self.can_run() {
            watch(self);
        }
        watch(self);
    }

    fn run_until_rest(&mut self, watch: Watch) -> Result<(), RunError> {
        let last_ms = self.scenario.script.iter().map(|step| step.at_ms).max().unwrap_or(0) + OPEN_END_MS;
        // Clients that only keep retrying get one more turn after everything else has ended.
        let mut last_turn_ms = None;
        while let Some(next_ms) = self.next_ms().filter(|_| self.can_run()) {
            let only_retries = self.script_position == self.script_order.len()
                && !self.world.engine.has_work_ahead()
                && !self.world.engine.is_busy()
                && self.world.agenda.holds_only_retries();
            last_turn_ms = only_retries.then(|| last_turn_ms.unwrap_or(self.now_ms() + super::client::RETRY_MS));
            if last_turn_ms.is_some_and(|last_turn_ms| next_ms > last_turn_ms) {
                break;
            }
            if next_ms > last_ms {
                return Err(RunError::Endless);
            }
            self.advance_watched(next_ms, watch);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn advance_clock(&mut self, to_ms: u64) {
        self.series.reach(to_ms, &mut self.world.engine);
        self.world.engine.advance_clock(to_ms);
    }

    #[inline]
    fn run_next(&mut self, at_ms: u64, next: Next) {
        self.steps += 1;
        self.advance_clock(at_ms);
        match next {
            Next::Script => self.run_script_instant(),
            Next::Timer => self.world.engine.fire_timer(),
            Next::Wake => {
                // Consumers that start together all attach before the first of them gets to work.
                while let Some((app, wake)) = self.world.agenda.pop() {
                    match wake {
                        Wake::Chaos => self.run_chaos(),
                        _ => self.clients[app.0 as usize].wake(&mut self.world, wake),
                    }
                    if !(wake.opens_consumer() && self.world.agenda.opens_consumer_at(at_ms)) {
                        break;
                    }
                }
            }
        }
    }

    /// One step, unless it is an edit that leaves errors for the next steps of the instant to mend.
    #[inline(never)]
    fn run_script_instant(&mut self) {
        let scenario = self.scenario.clone();
        while let Some(step) = self
            .script_order
            .get(self.script_position)
            .map(|&index| &scenario.script[index])
            .filter(|step| step.at_ms <= self.now_ms())
        {
            self.script_position += 1;
            let next = self.script_order.get(self.script_position).map(|&index| &scenario.script[index]);
            self.edits_follow = next.is_some_and(|next| next.at_ms == step.at_ms && next.command.verb().is_edit());
            let result = match step.command.as_call() {
                Some(arguments) => self.call(arguments, false).map_err(CommandError::Call),
                None => self.execute(&step.command),
            };
            if let Err(error) = result {
                self.world.note_script_error(step.command.verb(), error.to_string());
            }
            if self.can_run() {
                break;
            }
        }
        self.edits_follow = false;
        if !self.can_run() {
            // The edit that was waited for may have been refused.
            self.redeploy();
        }
    }

    /// Lets the clients react, within a bound that keeps a click from freezing the page; `advance` does the rest.
    pub(super) fn follow_up(&mut self) {
        self.drain(&mut 10_000);
    }

    /// Passes the engine's notices to the clients. False if the budget ran out first.
    #[inline(never)]
    fn drain(&mut self, budget: &mut u64) -> bool {
        if self.seen_moves != self.world.engine.moves() {
            self.seen_moves = self.world.engine.moves();
            self.clients
                .iter_mut()
                .filter(|client| client.kind == Kind::Mdb)
                .for_each(|client| client.reopen(&mut self.world));
        }
        while *budget > 0 {
            let Some(notice) = self.world.engine.poll() else { return true };
            self.clients[notice.app().0 as usize].hear(&mut self.world, notice);
            self.steps += 1;
            *budget -= 1;
        }
        false
    }
}

impl Scenario {
    pub(super) fn script_order(&self) -> Rc<[usize]> {
        let mut order: Vec<_> = (0..self.script.len()).collect();
        order.sort_by_key(|&index| self.script[index].at_ms);
        order.into()
    }
}
