//! Time passes: the script, the broker's timers and the clients on one clock. Also what a `History` replays with.

use std::rc::Rc;

use super::Simulation;
use crate::domain::Severity;
use crate::engine::{Interest, ServerFailure};
use crate::scenario::{Command, CommandKind, Scenario};
use crate::sim::RunError;
use crate::sim::agenda::Wake;
use crate::sim::client::{RETRY_MS, polling_round_ms};
use crate::sim::deployment::Deployment;
use crate::sim::mark::{Marks, first_change};

/// A scenario without `untilMs` must come to rest within this time.
const OPEN_END_MS: u64 = 3_600_000;

const WATCH_EVERY_STEPS: u64 = 100_000;

pub type Watch<'a> = &'a mut dyn FnMut(&Simulation);

/// A state of a run. Later ones are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub(in crate::sim) steps: u64,
    pub at_ms: u64,
    /// Whether all that follows at once from the last step has happened.
    settled: bool,
}

/// Within one instant the script acts first, then the broker's timers, then the clients.
#[derive(Clone, Copy)]
enum Next {
    Script,
    Restart,
    Timer,
    Wake,
}

#[cfg(test)]
impl Scenario {
    pub fn run(&self) -> Result<crate::sim::Report, RunError> {
        let mut simulation = Simulation::new(Rc::new(self.clone()), Interest::default());
        simulation.run_to_end(&mut |_| {})?;
        Ok(simulation.report())
    }
}

impl Simulation {
    /// When something next happens; None when all is idle.
    pub fn next_ms(&self) -> Option<u64> {
        if self.engine().is_busy() { Some(self.now_ms()) } else { self.next_of_note().map(|(at_ms, _)| at_ms) }
    }

    fn next_of_note(&self) -> Option<(u64, Next)> {
        let has_plans = self.script.next_ms().or(self.restarts.next_ms()).or(self.runtime.agenda.next_ms()).is_some();
        self.next().filter(|_| has_plans || self.engine().has_work_ahead())
    }

    #[inline(always)]
    fn next(&self) -> Option<(u64, Next)> {
        let earlier = |so_far: Option<(u64, Next)>, at_ms: Option<u64>, next| match (so_far, at_ms) {
            (Some((first_ms, _)), Some(at_ms)) if first_ms <= at_ms => so_far,
            (_, Some(at_ms)) => Some((at_ms, next)),
            (_, None) => so_far,
        };
        let planned =
            earlier(self.script.next_ms().map(|at_ms| (at_ms, Next::Script)), self.restarts.next_ms(), Next::Restart);
        earlier(earlier(planned, self.engine().next_timer_ms(), Next::Timer), self.runtime.agenda.next_ms(), Next::Wake)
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

    /// As `advance`, at the speed of a run that nobody watches: it gives no events and no writes.
    pub fn advance_unobserved(&mut self, until_ms: u64, budget: u64) -> bool {
        let interest = self.engine().interest();
        self.set_interest(Interest::default());
        let arrived = self.advance(until_ms, budget);
        self.set_interest(interest);
        arrived
    }

    /// Runs the next thing on the agenda and what follows from it at once. False when all is idle.
    pub fn step(&mut self) -> bool {
        let next = if self.engine().is_busy() { None } else { self.next_of_note() };
        if !self.can_run() || (next.is_none() && !self.engine().is_busy()) {
            return false;
        }
        next.into_iter().for_each(|(at_ms, next)| self.run_next(at_ms, next));
        self.follow_up();
        true
    }

    /// Runs through `untilMs` or, without one, until nothing is left to do. Shows the run to `watch` now and then.
    pub(crate) fn run_to_end(&mut self, watch: Watch) -> Result<(), RunError> {
        self.check()?;
        match self.scenario().until_ms {
            Some(until_ms) => self.advance_watched(until_ms, watch),
            None => self.run_until_rest(watch)?,
        }
        self.check_can_run()
    }

    fn advance_watched(&mut self, until_ms: u64, watch: Watch) {
        while !self.advance(until_ms, WATCH_EVERY_STEPS) && self.can_run() {
            watch(self);
        }
        watch(self);
    }

    fn run_until_rest(&mut self, watch: Watch) -> Result<(), RunError> {
        let mut last_ms = self.scenario().script.iter().map(|step| step.at_ms).max().unwrap_or(0) + OPEN_END_MS;
        // Clients that only keep retrying get one more turn after everything else has ended.
        let (mut last_turn_ms, mut consumed) = (None, None);
        while let Some(next_ms) = self.next_ms().filter(|_| self.can_run()) {
            last_ms = last_ms.max(self.restarts.last_ms().unwrap_or(0) + OPEN_END_MS);
            let only_retries = self.script.next_ms().or(self.restarts.next_ms()).is_none()
                && !self.engine().has_work_ahead()
                && !self.engine().is_busy()
                && self.runtime.agenda.holds_only_retries();
            let after_each_ms = || self.runtime.agenda.last_ms().unwrap_or(0).max(self.now_ms() + RETRY_MS);
            last_turn_ms = only_retries.then(|| last_turn_ms.unwrap_or_else(after_each_ms));
            if last_turn_ms.is_some_and(|last_turn_ms| next_ms > last_turn_ms.min(last_ms)) {
                // A container may yet come by what waits. It gets round after round, until one brings nothing.
                let (ledger, round_ms) = (self.engine().ledger(), polling_round_ms(self.model(), self.topology()));
                let may_come = ledger.waiting > 0 && consumed.replace(ledger.consumed) != Some(ledger.consumed);
                match round_ms.filter(|_| may_come && next_ms <= last_ms) {
                    Some(round_ms) => last_turn_ms = Some(next_ms.saturating_add(round_ms)),
                    None => break,
                }
            }
            if next_ms > last_ms {
                return Err(RunError::Endless);
            }
            self.advance_watched(next_ms, watch);
        }
        Ok(())
    }

    #[inline(always)]
    fn advance_clock(&mut self, to_ms: u64) {
        self.series.reach(to_ms, &mut self.runtime);
        self.runtime.engine.advance_clock(to_ms);
    }

    fn run_next(&mut self, at_ms: u64, next: Next) {
        self.steps += 1;
        self.advance_clock(at_ms);
        match next {
            Next::Script => self.run_script_instant(),
            Next::Restart => self.take_restart_step(),
            Next::Timer => self.runtime.engine.fire_timer(),
            Next::Wake => {
                // Consumers that start together all attach before the first of them gets to work.
                while let Some(wake) = self.runtime.agenda.take() {
                    self.wake(wake);
                    self.runtime.agenda.finish();
                    if !(wake.opens_consumer() && self.runtime.agenda.opens_consumer_at(at_ms)) {
                        break;
                    }
                }
            }
        }
    }

    fn wake(&mut self, wake: Wake) {
        let Self { clients, runtime, .. } = self;
        match wake {
            Wake::Chaos => self.run_chaos(),
            Wake::Stop(app) => clients.numbered(app).stop_if_due(runtime),
            Wake::Start(app, _) => clients.numbered(app).start_if_due(runtime),
            Wake::Retry(app, instance, _) => clients.numbered(app).retry_if_due(instance, runtime),
            Wake::Work(app, instance, timer) => clients.numbered(app).work(instance, runtime, timer),
        }
    }

    /// One step, unless it is an edit that leaves errors for the next steps of the instant to mend.
    fn run_script_instant(&mut self) {
        let scenario = self.scenario().clone();
        while let Some(step) = self.script.take_due(self.now_ms()).map(|index| &scenario.script[index]) {
            if let Err(error) = self.run_step(step) {
                self.runtime.note_script_error(step.command.verb(), error);
            }
            if self.can_run() {
                return;
            }
        }
        // The edit that was waited for may have been refused.
        self.deploy(false, Deployment::redeploy);
    }

    fn run_chaos(&mut self) {
        self.cure(self.now_ms());
        if !self.chaos.is_fault_due(self.now_ms()) {
            return;
        }
        if let Some((fault, cure)) = self.chaos.draw_fault(&self.runtime.engine, &self.clients) {
            self.runtime.engine.log(Severity::Info, "chaos".into(), fault.summary());
            if self.execute(&fault, false).is_ok() {
                self.chaos.schedule_cure(cure, &mut self.runtime);
            }
        }
        self.chaos.schedule_fault(&mut self.runtime);
    }

    pub(super) fn cure(&mut self, through_ms: u64) {
        for cure in self.chaos.take_cures(through_ms) {
            // It fails only if an edit has removed what was broken.
            let _ = self.execute(&cure, false);
            if let Command::MendStore { .. } | Command::Heal { .. } = cure {
                self.restart_failed_servers();
            }
        }
    }

    /// A server that a lost store or lease has failed does not recover with the cause.
    fn restart_failed_servers(&mut self) {
        for (id, server) in self.engine().topology().clone().servers.iter() {
            if matches!(self.engine().server_health(id).failure, Some(ServerFailure::Store | ServerFailure::Lease)) {
                let _ = self.execute(&Command::Start { server: server.name.clone() }, false);
            }
        }
    }

    /// Lets the clients react, within a bound that keeps a click from freezing the page; `advance` does the rest.
    pub(super) fn follow_up(&mut self) {
        self.drain(&mut 10_000);
    }

    /// Passes the engine's notices to the clients. False if the budget ran out first.
    fn drain(&mut self, budget: &mut u64) -> bool {
        self.clients.follow_moves(&mut self.runtime);
        while *budget > 0 {
            let Some(notice) = self.runtime.engine.poll() else { return true };
            self.clients.hear(notice, &mut self.runtime);
            self.steps += 1;
            *budget -= 1;
        }
        false
    }

    pub fn moment(&self) -> Moment {
        Moment { steps: self.steps, at_ms: self.now_ms(), settled: !self.engine().is_busy() }
    }

    pub(in crate::sim) fn steps(&self) -> u64 {
        self.steps
    }

    pub(in crate::sim) fn marks(&mut self) -> &mut Marks {
        &mut self.marks
    }

    pub(in crate::sim) fn set_interest(&mut self, interest: Interest) {
        self.runtime.engine.set_interest(interest);
    }

    /// A copy that records this instead.
    pub(in crate::sim) fn observed(&self, interest: Interest) -> Self {
        let mut copy = self.clone();
        copy.set_interest(interest);
        copy
    }

    /// What a person does is one step, and is marked.
    pub(in crate::sim) fn act<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        let before: Rc<Scenario> = self.scenario().clone();
        self.steps += 1;
        let outcome = action(self);
        if !Rc::ptr_eq(&before, self.scenario()) {
            self.marks.note_revision(self.moment(), &before, self.script.scenario());
            if let Some(change) = first_change(&before.model, &self.scenario().model) {
                self.series.mark(self.now_ms(), CommandKind::Edit, || change);
            }
        }
        outcome
    }

    /// `advance` lets the beans follow a move before anything else, and a step must take the same path.
    pub(in crate::sim) fn take_step(&mut self) -> bool {
        self.advance(self.now_ms(), 0);
        // What the engine still had to settle may come to nothing that counts.
        let start = self.steps;
        self.step() && (self.steps > start || self.step())
    }

    /// Lets time pass towards a moment that no action separates it from. False if it is there already.
    pub(in crate::sim) fn approach(&mut self, goal: Moment, budget: u64) -> bool {
        let start = self.moment();
        if self.steps < goal.steps {
            self.advance(goal.at_ms, budget.min(goal.steps - self.steps));
        } else if start < goal && self.can_run() {
            self.follow_up();
            self.advance_clock(goal.at_ms);
        }
        self.moment() != start
    }
}
