//! The run without a fault: checkpoints to fork from, and what each trial is measured against.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::course::{CheckedRun, Course, MAX_EVENTS, Outcome};
use super::tally::Tally;
use super::{Harm, Trial};
use crate::domain::{ServerId, Topology};
use crate::scenario::Scenario;
use crate::sim::RunError;

/// Beyond this, every other one goes.
const MOST_CHECKPOINTS: usize = 64;

/// How the unharmed run ends if its producers stop at some time.
pub(super) struct Baseline {
    pub tally: Tally,
    pub is_cut_short: bool,
    /// How many copies waited when the producers stopped.
    pub held: u64,
    backlog: Vec<(u64, u64)>,
    serving: Vec<ServerId>,
}

/// What it keeps only saves time: every answer depends on the scenario alone.
pub(super) struct Unharmed {
    pub start: CheckedRun,
    pub outage_ms: u64,
    /// By the first instant that they have not run.
    checkpoints: RefCell<BTreeMap<u64, CheckedRun>>,
    baselines: RefCell<BTreeMap<u64, Rc<Baseline>>>,
}

/// A trial's outcome, whose tally holds only what the unharmed run does not show.
pub(super) struct Verdict {
    pub outcome: Outcome,
    /// None if the backlog never came back.
    pub recovery_ms: Option<u64>,
}

impl Unharmed {
    pub fn new(scenario: &Scenario) -> Result<Self, RunError> {
        let reached = scenario.script.iter().filter(|step| scenario.until_ms.is_none_or(|end_ms| step.at_ms <= end_ms));
        let bare = Scenario {
            seed: scenario.seed,
            dialect: scenario.dialect,
            model: scenario.model.clone(),
            script: reached.cloned().collect(),
            until_ms: scenario.until_ms,
            ..Scenario::default()
        };
        let start = CheckedRun::new(Rc::new(bare));
        start.simulation.check()?;
        let outage_ms = scenario
            .rehearsal
            .outage_ms
            .unwrap_or_else(|| super::plan::default_outage_ms(start.topology(), &scenario.model));
        Ok(Self { start, outage_ms, checkpoints: RefCell::default(), baselines: RefCell::default() })
    }

    pub fn topology(&self) -> &Rc<Topology> {
        self.start.topology()
    }

    pub fn keep(&self, run: &CheckedRun) {
        let mut checkpoints = self.checkpoints.borrow_mut();
        if checkpoints.len() >= MOST_CHECKPOINTS {
            let mut stays = false;
            checkpoints.retain(|_, _| {
                stays = !stays;
                stays
            });
        }
        if !run.is_cut_short() {
            checkpoints.entry(run.next_ms).or_insert_with(|| run.clone());
        }
    }

    /// The run just before this instant.
    pub fn before(&self, at_ms: u64) -> CheckedRun {
        let nearest = self.checkpoints.borrow().range(..=at_ms).next_back().map(|(_, run)| run.clone());
        let mut run = nearest.unwrap_or_else(|| self.start.clone());
        // Counted from the start, so that it makes no difference which checkpoints there are.
        run.allow((2 * MAX_EVENTS).saturating_sub(run.checker.events));
        if run.next_ms < at_ms {
            run.run_before(at_ms);
            self.keep(&run);
        }
        if !run.is_cut_short() {
            run.allow(MAX_EVENTS);
        }
        run
    }

    pub fn baseline(&self, stop_ms: u64) -> Rc<Baseline> {
        let known = self.baselines.borrow().get(&stop_ms).cloned();
        known.unwrap_or_else(|| {
            let mut outcome = Course::harmless(stop_ms).play(self.before(stop_ms), &[]);
            let (serving, is_cut_short) = (outcome.servers_in_service(), outcome.run.is_cut_short());
            let backlog = outcome.run.checker.backlog.take().unwrap_or_default();
            let baseline = Rc::new(Baseline {
                tally: outcome.tally,
                is_cut_short,
                held: backlog.first().map_or(0, |it| it.1),
                backlog,
                serving,
            });
            self.baselines.borrow_mut().insert(stop_ms, baseline.clone());
            baseline
        })
    }

    pub fn try_out(&self, trial: &Trial) -> Verdict {
        let course = Course::of(trial, self.topology(), self.outage_ms);
        let (start, baseline) = (self.before(trial.begins_ms()), self.baseline(course.healed_ms()));
        let mut outcome = course.play(start, &baseline.serving);
        outcome.tally = outcome.tally.beyond(&baseline.tally);
        if baseline.is_cut_short {
            outcome.tally = Tally::default();
        }
        let is_refused = |app| outcome.tally.of_harm(Harm::Refused).any(|(place, _)| place.app == Some(app));
        let has_outage = trial.0.iter().any(|(fault, _)| !fault.strikes_client());
        outcome.shut_out.retain(|&app| has_outage && is_refused(app));
        let backlog = outcome.run.checker.backlog.as_deref().unwrap_or_default();
        let recovered_ms = first_within(backlog, &baseline.backlog, course.healed_ms());
        let recovery_ms = recovered_ms.filter(|_| outcome.tally.count(Harm::Stuck) == 0);
        Verdict { recovery_ms: recovery_ms.map(|at_ms| at_ms - course.healed_ms()), outcome }
    }
}

/// The first time from `from_ms` on at which one backlog is no greater than the other.
fn first_within(backlog: &[(u64, u64)], usual: &[(u64, u64)], from_ms: u64) -> Option<u64> {
    let at =
        |curve: &[(u64, u64)], at_ms| curve[..curve.partition_point(|it| it.0 <= at_ms)].last().map_or(0, |it| it.1);
    let first = |curve: &[(u64, u64)]| {
        curve.iter().map(|it| it.0.max(from_ms)).find(|&at_ms| at(backlog, at_ms) <= at(usual, at_ms))
    };
    first(backlog).into_iter().chain(first(usual)).min()
}
