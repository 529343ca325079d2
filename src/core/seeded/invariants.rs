//! Holds generated runs, step by step, against `check` and against what only a generated scenario promises.
//! `scripts/simulate` runs any number of seeds.

use std::rc::Rc;

use super::{EVERYTHING, each_scenario, engine_state, generate};
use crate::check::{Checker, Observation, SessionUse};
use crate::engine::{Event, EventKind, Fate, Holder, Loss, StoreWrite};
use crate::scenario::{EXAMPLES, Scenario};
use crate::sim::Simulation;
use crate::snapshots::{self, TraceHash};

/// No generated scenario needs nearly this many.
const MAX_STEPS: u64 = 200_000;

/// A run, with all that it has recorded.
struct CheckedRun {
    simulation: Simulation,
    checker: Checker,
    steps: u64,
    events: Vec<Event>,
    writes: Vec<StoreWrite>,
}

impl CheckedRun {
    fn new(scenario: Scenario) -> Self {
        let simulation = Simulation::new(Rc::new(scenario), EVERYTHING);
        assert!(simulation.can_run(), "{:?}", simulation.findings());
        Self { simulation, checker: Checker::default(), steps: 0, events: Vec::new(), writes: Vec::new() }
    }

    /// False once nothing more happens by `end_ms`.
    fn step(&mut self, end_ms: u64) -> bool {
        if self.simulation.next_ms().is_none_or(|next_ms| next_ms > end_ms) {
            return false;
        }
        self.simulation.step();
        self.steps += 1;
        assert!(self.steps < MAX_STEPS, "still busy at {} ms", self.simulation.now_ms());
        let mut step = Observation::take(&mut self.simulation);
        // Each generated hands-on client has one session, and is named after its mode.
        for (&app, session) in &mut step.sessions {
            match self.simulation.client_name(app).split_once(' ') {
                Some(("Auto", _)) => *session = SessionUse::default(),
                Some(("Transacted", _)) => {
                    (session.has_one_transaction, session.receives_in_transaction) = (true, true)
                }
                _ => {}
            }
        }
        if let Some(violation) = self.checker.observe(&step).first() {
            panic!("{violation}");
        }
        self.events.extend(step.events);
        self.writes.extend(step.writes);
        // These take long, so each seed makes them at other steps.
        let phase = self.steps + self.simulation.scenario().seed;
        if phase.is_multiple_of(13) {
            engine_state::assert_same_copies(&self.checker, self.simulation.engine());
        }
        if phase.is_multiple_of(71) {
            engine_state::assert_recoverable(&self.checker, &self.simulation);
        }
        // A timer that is due now, as for a message that is paged in, has yet to wake its consumers.
        if phase.is_multiple_of(11) && self.simulation.next_ms() != Some(self.simulation.now_ms()) {
            engine_state::assert_awake(self.simulation.engine());
        }
        true
    }
}

fn check_generated(scenario: Scenario) {
    let (seed, end_ms) = (scenario.seed, scenario.until_ms.unwrap());
    let (mut run, mut checkpoint) = (CheckedRun::new(scenario.clone()), None);
    while run.step(end_ms) {
        if run.steps == 1 + seed % 50 {
            checkpoint = Some((run.simulation.clone(), run.events.len()));
        }
    }
    engine_state::assert_same_copies(&run.checker, run.simulation.engine());
    assert_drained(&run);
    run.events.iter().for_each(assert_subscription_may_end);
    // Two more runs cost twice as much as all the checks above.
    if seed >= snapshots::SEEDS && !seed.is_multiple_of(10) {
        return;
    }

    run.simulation.advance(end_ms, u64::MAX);
    if let Some((mut checkpoint, heard)) = checkpoint {
        checkpoint.advance(end_ms, u64::MAX);
        let is_same = checkpoint.take_events() == run.events[heard..] && checkpoint.report() == run.simulation.report();
        assert!(is_same, "the run from a checkpoint differs");
    }
    let mut trace = TraceHash::default();
    trace.add(&run.events, &run.writes);
    let line = trace.line(&format!("seed {seed}"), &mut run.simulation);
    assert_eq!(line, snapshots::line_of_generated(scenario), "a second run differs");
}

/// Every queue now has a healthy consumer and every link is whole; only idle subscriptions may hold anything.
fn assert_drained(CheckedRun { checker, simulation, .. }: &CheckedRun) {
    let left = checker.copies().iter().find(|left| !matches!(left.copy.backlog_key.holder, Holder::Durable { .. }));
    assert!(left.is_none(), "it never drains: {left:?}\n{:#?}", simulation.report().log);
}

/// SUB-8: generated clients ask for `team` on different topics, and a bean's filter changes with an edit. Only a
/// hands-on client unsubscribes.
fn assert_subscription_may_end(event: &Event) {
    if let EventKind::Removed { copy, fate: Fate::Lost(Loss::SubscriptionEnded) } = &event.kind
        && let Holder::Durable { name, .. } = &copy.backlog_key.holder
    {
        assert!(&**name == "team" || name.ends_with("bean") || name.contains(' '), "{event:?}");
    }
}

#[test]
fn every_seed_keeps_the_invariants() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"));
    let (first, count) = (setting("FIRST_SEED", 0), setting("SEEDS", snapshots::SEEDS));
    each_scenario(first..first + count, generate::scenario, |scenario| {
        let done = scenario.seed - first + 1;
        check_generated(scenario);
        if done.is_multiple_of(10_000) {
            eprintln!("{done} seeds");
        }
    });
}

#[test]
fn the_checks_follow_the_rename_of_a_bean_whose_subscription_holds_messages() {
    each_scenario(1207..1208, |seed| generate::scenario_with(seed, false), check_generated);
}

/// The checks are meant for any domain, and so must not lean on what the generator happens to make.
#[test]
fn every_example_keeps_the_invariants() {
    each_scenario(
        0..EXAMPLES.len() as u64,
        |index| EXAMPLES[index as usize].scenario(),
        |scenario| {
            let mut run = CheckedRun::new(scenario);
            while run.step(20_000) {}
        },
    );
}
