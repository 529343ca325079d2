//! Seeded simulation: generated domains, clients, edits and faults, checked by a model that is kept apart from the
//! engine's own counters. `scripts/simulate` runs any number of seeds.

mod calls;
mod custody;
mod discipline;
mod disk;
mod durability;
pub mod generate;
mod reach;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use crate::engine::{Engine, Event, EventKind, Holder, Interest};
use crate::scenario::{Scenario, Verb};
use crate::sim::Simulation;

/// An error begins with the name of the checker that found it.
type Verdict = Result<(), String>;

macro_rules! ensure {
    ($holds:expr, $checker:literal, $($detail:tt)*) => {
        if !$holds {
            return Err(format!("{}: {}", $checker, format!($($detail)*)));
        }
    };
}
use ensure;

const EVERYTHING: Interest = Interest { log: true, events: true, decisions: true, writes: true };
/// No generated scenario needs nearly this many.
const MAX_STEPS: u64 = 200_000;

#[derive(Default)]
struct Checkers {
    custody: custody::Custody,
    durability: durability::Durability,
    discipline: discipline::Discipline,
    disk: disk::Disk,
    trace: Vec<Event>,
}

impl Checkers {
    fn after_step(&mut self, simulation: &mut Simulation, step: u64) -> Verdict {
        let events = simulation.take_events();
        let now_ms = simulation.now_ms();
        let administers = |verb: Verb| verb.is_edit() || matches!(verb, Verb::DeleteMessages | Verb::MoveMessages);
        self.durability.administered =
            simulation.scenario().script.iter().any(|step| step.at_ms == now_ms && administers(step.command.verb()));
        for event in &events {
            self.durability.see(event, simulation.engine().topology())?;
            self.discipline.see(&event.kind, &self.custody, simulation)?;
            self.custody.see(&event.kind)?;
        }
        self.durability.end_step()?;
        self.discipline.end_step()?;
        simulation.take_writes().into_iter().try_for_each(|write| self.disk.write(write))?;
        self.disk.compare(&self.custody)?;
        // These take long, so each seed makes them at other steps.
        let phase = step + simulation.scenario().seed;
        if phase.is_multiple_of(13) {
            self.custody.compare(simulation.engine())?;
        }
        if phase.is_multiple_of(71) {
            self.disk.rebuild(simulation)?;
        }
        if phase.is_multiple_of(17) {
            check_awake(simulation.engine())?;
        }
        self.trace.extend(events);
        Ok(())
    }

    /// Every queue now has a healthy consumer and every link is whole; only idle subscriptions may hold anything.
    fn check_drained(&self) -> Verdict {
        let left =
            self.custody.copies.values().find(|(copy, _)| !matches!(copy.backlog_key.holder, Holder::Durable { .. }));
        ensure!(left.is_none(), "drains", "{left:?}");
        Ok(())
    }
}

/// Healing would hide a missed wake-up. Deploying makes every backlog look at its consumers, which must find nothing to do.
fn check_awake(engine: &Engine) -> Verdict {
    if engine.is_busy() {
        return Ok(());
    }
    let mut nudged = engine.clone();
    nudged.deploy(engine.topology().clone());
    while nudged.poll().is_some() {}
    // Forwarders that wait for room only poll, so the nudge may bring new messages.
    let mut before_arrivals =
        nudged.take_events().into_iter().take_while(|event| !matches!(event.kind, EventKind::Arrived { .. }));
    let late = before_arrivals.find(|event| matches!(event.kind, EventKind::Prefetched { .. }));
    ensure!(late.is_none(), "drains", "a consumer slept through {late:?}");
    Ok(())
}

fn check(scenario: &Rc<Scenario>) -> Verdict {
    let mut simulation = Simulation::new(scenario.clone(), EVERYTHING);
    ensure!(simulation.can_run(), "generator", "{:?}", simulation.findings());
    let end_ms = scenario.until_ms.unwrap_or_default();
    let (mut checkers, mut checkpoint, mut step) = (Checkers::default(), None, 0);
    while simulation.next_ms().is_some_and(|next_ms| next_ms <= end_ms) {
        simulation.step();
        step += 1;
        ensure!(step < MAX_STEPS, "drains", "still busy at {} ms", simulation.now_ms());
        checkers
            .after_step(&mut simulation, step)
            .map_err(|error| format!("{error} (at {} ms)", simulation.now_ms()))?;
        if step == 1 + scenario.seed % 50 {
            checkpoint = Some(simulation.clone());
        }
    }
    checkers.custody.compare(simulation.engine())?;
    checkers.check_drained()?;

    let mut again = Simulation::new(scenario.clone(), EVERYTHING);
    again.advance(end_ms, u64::MAX);
    ensure!(again.take_events() == checkers.trace, "same trace", "a second run differs");
    if let Some(mut checkpoint) = checkpoint {
        checkpoint.advance(end_ms, u64::MAX);
        ensure!(checkpoint.report() == again.report(), "same trace", "the run from a checkpoint differs");
    }
    Ok(())
}

#[test]
fn every_seed_keeps_the_invariants() {
    let setting = |name, default| {
        std::env::var(name).map_or(default, |text: String| text.parse::<u64>().expect("a whole number"))
    };
    let (first, count) = (setting("FIRST_SEED", 0), setting("SEEDS", 300));
    for seed in first..first + count {
        let scenario = Rc::new(generate::scenario(seed));
        let verdict = catch_unwind(AssertUnwindSafe(|| check(&scenario)))
            .unwrap_or_else(|_| Err("the engine panicked".to_owned()));
        if let Err(error) = verdict {
            println!("{}", scenario.to_yaml());
            panic!("seed {seed} fails. {error:.2000}");
        }
        if (seed - first + 1).is_multiple_of(10_000) {
            eprintln!("{} seeds hold", seed - first + 1);
        }
    }
}
