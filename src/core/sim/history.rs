//! A run's past, as checkpoints plus replay.
//!
//! The caller keeps one `Simulation`, the run, and moves it only through its `History`. Time passing can be replayed.
//! A person's action cannot, so its outcome is pinned as a checkpoint. An action in the past discards what followed.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;

pub use super::mark::Mark;
pub use super::simulation::Moment;

use super::Simulation;
use crate::engine::{Event, Interest};

#[derive(Clone, Copy)]
struct CheckpointLimits {
    /// Steps between new checkpoints.
    spacing: u64,
    /// Thinning leaves no more steps than this between two, which bounds a seek. Past that, the oldest is dropped.
    widest_gap: u64,
    checkpoints: usize,
    bytes: usize,
}

const LIMITS: CheckpointLimits =
    CheckpointLimits { spacing: 4096, widest_gap: 32_768, checkpoints: 384, bytes: 96 << 20 };
const MOST_MARKS: usize = 1000;
/// For what a checkpoint holds beside the engine: the agenda, the first errors and log lines, and each client.
const RUN_BYTES: usize = 16 << 10;
const CLIENT_BYTES: usize = 1 << 10;

struct Checkpoint {
    state: Simulation,
    /// Set if an action led here: the moment when it was made. `state` then holds the action's events.
    acted_at: Option<Moment>,
    /// What it keeps alive that the next checkpoint does not.
    bytes: usize,
}

pub struct History {
    /// Oldest first, and never empty.
    checkpoints: VecDeque<Checkpoint>,
    marks: VecDeque<Mark>,
    /// The latest state, put aside while the run is in the past.
    present: Option<Simulation>,
    limits: CheckpointLimits,
}

impl History {
    /// Begins at the run's present state.
    pub fn new(run: &mut Simulation) -> Self {
        run.marks().start();
        let mut history = Self { checkpoints: VecDeque::new(), marks: VecDeque::new(), present: None, limits: LIMITS };
        history.keep(run, None);
        history
    }

    /// The latest state, if the run is in the past.
    pub fn present(&self) -> Option<&Simulation> {
        self.present.as_ref()
    }

    /// The earliest time that can still be reached.
    pub fn start_ms(&self) -> u64 {
        self.checkpoints[0].state.now_ms()
    }

    pub fn marks(&self) -> &VecDeque<Mark> {
        &self.marks
    }

    /// An estimate of the memory that only the history holds.
    pub fn bytes(&self) -> usize {
        self.checkpoints.iter().map(|checkpoint| checkpoint.bytes).sum()
    }

    /// As `Simulation::advance`. From the past it plays what happened, and at the present it goes on from there.
    /// Take the run's events after each call.
    pub fn advance(&mut self, run: &mut Simulation, until_ms: u64, budget: u64) -> bool {
        let Some(present) = self.present.as_ref().map(Simulation::moment) else {
            let arrived = run.advance(until_ms, budget);
            self.record(run);
            return arrived;
        };
        if until_ms < self.edge(run, present).0.at_ms {
            return run.advance(until_ms, budget);
        }
        if self.replay(run, present, budget) {
            self.return_to_present(run);
        }
        false
    }

    /// As `Simulation::step`. In the past, a person's action is a step too.
    pub fn step(&mut self, run: &mut Simulation) -> bool {
        let Some(present) = self.present.as_ref().map(Simulation::moment) else {
            let stepped = run.take_step();
            self.record(run);
            return stepped;
        };
        let (edge, pin) = self.edge(run, present);
        let mut stepped = run.clone();
        if stepped.take_step() && stepped.steps() <= edge.steps {
            *run = stepped;
        } else if run.steps() < edge.steps {
            run.approach(edge, u64::MAX);
        } else if let Some(pin) = pin {
            *run = pin.state.clone();
        } else {
            self.return_to_present(run);
        }
        if run.moment() >= present {
            self.return_to_present(run);
        }
        true
    }

    /// Goes to the last state at this time, or as near as history reaches.
    pub fn seek(&mut self, run: &mut Simulation, at_ms: u64) {
        let at_ms = at_ms.max(self.start_ms());
        if at_ms >= self.present.as_ref().unwrap_or(run).now_ms() {
            return self.return_to_present(run);
        }
        let index = self.checkpoints.partition_point(|checkpoint| checkpoint.state.now_ms() <= at_ms) - 1;
        self.restore(run, index, |state| _ = state.advance(at_ms, u64::MAX));
    }

    /// Takes back the last step or action. False at the beginning.
    pub fn step_back(&mut self, run: &mut Simulation) -> bool {
        let next = self.checkpoints.partition_point(|checkpoint| checkpoint.state.steps() < run.steps());
        let Some(index) = next.checked_sub(1) else { return false };
        let action =
            self.checkpoints.get(next).filter(|pin| pin.state.steps() == run.steps()).and_then(|pin| pin.acted_at);
        let goal = action.unwrap_or_else(|| {
            let mut scout = self.checkpoints[index].state.observed(Interest::default());
            let mut last = scout.moment();
            while scout.take_step() && scout.steps() < run.steps() {
                last = scout.moment();
            }
            last
        });
        self.restore(run, index, |state| while state.approach(goal, u64::MAX) {});
        true
    }

    pub fn return_to_present(&mut self, run: &mut Simulation) {
        if let Some(present) = self.present.take() {
            *run = present;
        }
    }

    /// Makes the run's state the present, and discards what followed it. Gives the former present, if that differs.
    pub fn fork(&mut self, run: &mut Simulation) -> Option<Simulation> {
        let abandoned = self.present.take()?;
        let now = run.moment();
        self.checkpoints.retain(|checkpoint| checkpoint.state.moment() <= now);
        self.marks.retain(|mark| mark.steps <= now.steps);
        run.marks().start();
        Some(abandoned)
    }

    /// Lets a person change the run, which forks if it is in the past. Take the run's events first.
    pub fn act<T>(&mut self, run: &mut Simulation, action: impl FnOnce(&mut Simulation) -> T) -> T {
        self.fork(run);
        let acted_at = run.moment();
        let outcome = run.act(action);
        self.collect_marks(run);
        self.keep(run, Some(acted_at));
        outcome
    }

    /// A copy of the last checkpoint that `is_early` accepts, or else of the first, to be replayed with its events.
    pub(crate) fn replica(&self, is_early: impl Fn(&Simulation) -> bool) -> Simulation {
        let index = self.checkpoints.partition_point(|checkpoint| is_early(&checkpoint.state)).saturating_sub(1);
        self.checkpoints[index].state.observed(Interest { events: true, decisions: true, ..Interest::default() })
    }

    /// Whether a replay from this state would meet every action that followed it.
    pub(crate) fn reaches(&self, replica: &Simulation) -> bool {
        replica.steps() >= self.checkpoints[0].state.steps()
    }

    /// Takes an earlier state towards `goal` by at most `budget` steps, or by one action. True once it is there.
    pub(crate) fn replay(&self, replica: &mut Simulation, goal: Moment, budget: u64) -> bool {
        let (edge, pin) = self.edge(replica, goal);
        if replica.approach(edge, budget) {
            return false;
        }
        let Some(pin) = pin else { return true };
        *replica = pin.state.observed(replica.engine().interest());
        false
    }

    /// How far time alone takes a state towards `goal`, and the action that was made there.
    fn edge(&self, state: &Simulation, goal: Moment) -> (Moment, Option<&Checkpoint>) {
        let later = self.checkpoints.partition_point(|checkpoint| checkpoint.state.steps() <= state.steps());
        let mut passed =
            self.checkpoints.range(later..).take_while(|checkpoint| checkpoint.state.steps() <= goal.steps);
        passed.find_map(|pin| Some((pin.acted_at?, Some(pin)))).unwrap_or((goal, None))
    }

    fn restore(&mut self, run: &mut Simulation, index: usize, replay: impl FnOnce(&mut Simulation)) {
        let mut state = self.checkpoints[index].state.observed(Interest::default());
        state.take_events();
        replay(&mut state);
        state.set_interest(run.engine().interest());
        let left = std::mem::replace(run, state);
        self.present.get_or_insert(left);
    }

    fn record(&mut self, run: &mut Simulation) {
        self.collect_marks(run);
        if self.checkpoints.back().is_none_or(|last| run.steps() >= last.state.steps() + self.limits.spacing) {
            self.keep(run, None);
        }
    }

    fn collect_marks(&mut self, run: &mut Simulation) {
        self.marks.extend(run.marks().take());
        self.marks.drain(..self.marks.len().saturating_sub(MOST_MARKS));
    }

    fn keep(&mut self, run: &Simulation, acted_at: Option<Moment>) {
        let mut state = run.clone();
        // A replay makes no marks: they are all here already.
        state.marks().stop();
        state.take_writes();
        if acted_at.is_none() {
            state.take_events();
        }
        self.checkpoints.push_back(Checkpoint { state, acted_at, bytes: 0 });
        if let Some(before) = self.checkpoints.len().checked_sub(2) {
            self.weigh(before);
        }
        while self.checkpoints.len() > self.limits.checkpoints || self.bytes() > self.limits.bytes {
            self.thin();
        }
    }

    /// Drops the checkpoint that leaves the narrowest gap, the older of equals, or else the first.
    fn thin(&mut self) {
        let steps = |index: usize| self.checkpoints[index].state.steps();
        let spare = (1..self.checkpoints.len() - 1).filter(|&index| self.checkpoints[index].acted_at.is_none());
        let narrowest = spare.map(|index| (steps(index + 1) - steps(index - 1), index)).min();
        if let Some((_, index)) = narrowest.filter(|&(gap, _)| gap <= self.limits.widest_gap) {
            self.checkpoints.remove(index);
            return self.weigh(index - 1);
        }
        self.checkpoints.pop_front();
        let first = self.checkpoints[0].state.steps();
        self.marks.retain(|mark| mark.steps >= first);
    }

    fn weigh(&mut self, index: usize) {
        let (state, next) = (&self.checkpoints[index].state, &self.checkpoints[index + 1].state);
        let bytes = RUN_BYTES + state.instance_count() * CLIENT_BYTES + state.engine().bytes_beyond(next.engine());
        self.checkpoints[index].bytes = bytes;
    }

    /// The events of at least the last `steps` steps before the run's state, as far as history reaches.
    pub fn recall(&self, run: &Simulation, steps: u64, mut hear: impl FnMut(&Event)) {
        let mut replica = self.replica(|state| state.steps() + steps <= run.steps());
        let mut arrived = false;
        while !arrived {
            arrived = self.replay(&mut replica, run.moment(), 1000);
            replica.take_events().iter().for_each(&mut hear);
        }
    }
}
