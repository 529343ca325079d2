//! A rehearsal on the page: which task each worker gets next, what has come back, and whether that still holds.
//!
//! It knows no workers. Each step of the work begins with a [`Crew`] of new ones, so no reply of an earlier step is heard.

pub mod story;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::study::rehearsal::{Aim, Harm, Rehearsal, RehearsalOptions, Repair, RepairSearch, Row};

use crate::lab::task::{Reply, Task};

/// The workers to start in place of those that there are, and the first task of each.
pub enum Crew {
    One(Task),
    EveryCore(Task),
    Nobody,
}

/// What follows a worker's reply.
pub enum Next {
    /// For that worker.
    Ask(Task),
    Wait,
    Begin(Crew),
}

/// The rows of one rehearsal, as they come in.
#[derive(Default)]
struct Rows {
    /// None until a worker has run the scenario unharmed.
    rehearsal: Option<Rehearsal>,
    jobs: std::ops::Range<usize>,
}

impl Rows {
    /// None when it is complete.
    fn hear(&mut self, reply: Reply) -> Option<Next> {
        if let Reply::Outlined(outline, count) = reply {
            if self.rehearsal.is_none() {
                *self = Self { rehearsal: Some(*outline), jobs: 0..count };
            }
        } else if let (Reply::Tried(rows), Some(rehearsal)) = (reply, &mut self.rehearsal) {
            rehearsal.add(rows);
        }
        let is_complete = self.rehearsal.as_ref().is_some_and(Rehearsal::is_complete);
        (!is_complete).then(|| self.jobs.next().map_or(Next::Wait, |number| Next::Ask(Task::TryFault(number))))
    }
}

enum Work {
    None,
    Rehearsing,
    Proposing,
    Confirming(Box<RepairSearch>, Rows),
}

pub struct Rehearser {
    scenario: Rc<Scenario>,
    options: RehearsalOptions,
    rows: Rows,
    work: Work,
    /// With the scenario that it gives, if it changes anything.
    repair: Option<(Repair, Option<Scenario>)>,
    /// Why the last work ended early.
    failure: Option<String>,
    is_stale: bool,
    /// If the scenario is a repaired one: what there was before, to which undo leads back.
    unrepaired: Option<Box<Self>>,
}

/// Names, texts and knobs decide nothing in a run.
fn runs_alike(one: &Scenario, other: &Scenario) -> bool {
    let Scenario { name, description, accepted, controls, captions, compare, .. } = one.clone();
    *one == Scenario { name, description, accepted, controls, captions, compare, ..other.clone() }
}

impl Rehearser {
    pub fn start(scenario: Rc<Scenario>, options: RehearsalOptions) -> (Self, Crew) {
        let crew = Crew::EveryCore(Task::Rehearse { scenario: scenario.to_json(), options });
        (Self { work: Work::Rehearsing, ..Self::idle(scenario, options, None) }, crew)
    }

    fn idle(scenario: Rc<Scenario>, options: RehearsalOptions, rehearsal: Option<Rehearsal>) -> Self {
        let rows = Rows { rehearsal, jobs: 0..0 };
        Self {
            scenario,
            options,
            rows,
            work: Work::None,
            repair: None,
            failure: None,
            is_stale: false,
            unrepaired: None,
        }
    }

    /// The one that was rehearsed.
    pub fn scenario(&self) -> &Rc<Scenario> {
        &self.scenario
    }

    /// So far.
    pub fn results(&self) -> Option<&Rehearsal> {
        self.rows.rehearsal.as_ref()
    }

    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    pub fn is_rehearsing(&self) -> bool {
        matches!(self.work, Work::Rehearsing)
    }

    pub fn is_seeking_repair(&self) -> bool {
        matches!(self.work, Work::Proposing | Work::Confirming(..))
    }

    /// The rehearsal of a proposed repair, so far.
    pub fn confirmation(&self) -> Option<&Rehearsal> {
        if let Work::Confirming(_, rows) = &self.work { rows.rehearsal.as_ref() } else { None }
    }

    pub fn repair(&self) -> Option<&Repair> {
        self.repair.as_ref().map(|(repair, _)| repair)
    }

    /// The repair that has led to this scenario.
    pub fn applied_repair(&self) -> Option<&Repair> {
        self.unrepaired.as_ref()?.repair()
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// What a repair could be asked to remove, the usual aim first. None unless the results are whole and still hold.
    pub fn aims(&self) -> Vec<Aim> {
        let Some(results) = self.results().filter(|results| results.is_complete() && !self.is_stale) else {
            return Vec::new();
        };
        let happens = |harm: &Harm| results.rows.iter().any(|row| row.count(*harm) > 0);
        let outages = results.rows.iter().any(|row| row.outage().is_some());
        let mut aims = Vec::from_iter(Aim::of(results));
        let single = Harm::ALL.into_iter().filter(happens).map(|harm| Aim { harms: vec![harm], outages: false });
        for aim in outages.then(|| Aim { harms: Vec::new(), outages }).into_iter().chain(single) {
            if !aims.contains(&aim) {
                aims.push(aim);
            }
        }
        aims
    }

    pub fn seek_repair(&mut self, aim: Aim) -> Crew {
        let Some(results) = self.results().filter(|results| results.is_complete()) else { return self.cancel() };
        let search = RepairSearch::new(results, Some(aim));
        (self.repair, self.failure) = (None, None);
        self.propose(search.into())
    }

    fn propose(&mut self, search: Box<RepairSearch>) -> Crew {
        self.work = Work::Proposing;
        Crew::One(Task::Propose { scenario: self.scenario.to_json(), search })
    }

    /// The rows that have come in stay.
    pub fn cancel(&mut self) -> Crew {
        self.work = Work::None;
        Crew::Nobody
    }

    pub fn hear(&mut self, reply: Reply) -> Next {
        let crew = match (std::mem::replace(&mut self.work, Work::None), reply) {
            (_, Reply::Failed(reason)) => {
                self.failure = Some(reason);
                Crew::Nobody
            }
            (Work::Rehearsing, reply) => {
                let Some(next) = self.rows.hear(reply) else { return Next::Begin(Crew::Nobody) };
                self.work = Work::Rehearsing;
                return next;
            }
            (Work::Proposing, Reply::Proposed(search, Some(scenario))) => {
                self.work = Work::Confirming(search, Rows::default());
                Crew::EveryCore(Task::Rehearse { scenario, options: self.options })
            }
            (Work::Proposing, Reply::Proposed(search, None)) => {
                let repair = search.finish();
                let repaired = repair.after.as_ref().and_then(|_| repair.apply(&self.scenario));
                self.repair = Some((repair, repaired));
                Crew::Nobody
            }
            (Work::Confirming(mut search, mut rows), reply) => {
                if let Some(next) = rows.hear(reply) {
                    self.work = Work::Confirming(search, rows);
                    return next;
                }
                search.confirm(rows.rehearsal.expect("it is complete"));
                self.propose(search)
            }
            (Work::Proposing | Work::None, _) => Crew::Nobody,
        };
        Next::Begin(crew)
    }

    /// For a worker of its own, so that it need not wait for the rows.
    pub fn witness_task(&self, row: &Row, harm: Harm) -> Task {
        Task::Shrink { scenario: self.scenario.to_json(), row: row.clone().into(), harm }
    }

    /// Takes note of the workspace's scenario. The rehearsal that confirmed a repair holds once that is applied, and the
    /// first one again when it is undone. True if the workers are to stop, as their work is for another scenario.
    pub fn follow(&mut self, now: &Rc<Scenario>) -> bool {
        let was_busy = !matches!(self.work, Work::None);
        let is_same = runs_alike(&self.scenario, now);
        if !is_same {
            self.cancel();
            let repair = self.repair.as_ref().filter(|(_, it)| it.as_ref().is_some_and(|it| runs_alike(it, now)));
            if let Some((repair, _)) = repair {
                let repaired = Self::idle(now.clone(), self.options, repair.after.clone());
                self.unrepaired = Some(std::mem::replace(self, repaired).into());
            } else if let Some(unrepaired) = self.unrepaired.take_if(|it| runs_alike(&it.scenario, now)) {
                *self = *unrepaired;
            }
        }
        self.is_stale = !is_same && !runs_alike(&self.scenario, now);
        was_busy && !is_same
    }
}

/// Each fault with its rows before and after a repair: first those that either fails on, then those whose harms differ.
pub fn compared<'a>(before: &'a Rehearsal, after: &'a Rehearsal) -> Vec<(Option<&'a Row>, &'a Row)> {
    let earlier: std::collections::BTreeMap<_, _> =
        before.rows.iter().enumerate().map(|(rank, row)| (&row.fault, (rank, row))).collect();
    let mut rows: Vec<_> = after.rows.iter().map(|row| (earlier.get(&row.fault).copied(), row)).collect();
    jms_sandbox_core::sort::OrderBy::order_by_key(&mut rows[..], |&(old, new)| {
        let fails = after.failure(new).is_some() || old.is_some_and(|(_, old)| before.failure(old).is_some());
        let is_same = Harm::ALL.iter().all(|&harm| old.map_or(0, |(_, old)| old.count(harm)) == new.count(harm));
        (!fails, is_same, old.map_or(usize::MAX, |(rank, _)| rank))
    });
    rows.into_iter().map(|(old, new)| (old.map(|(_, old)| old), new)).collect()
}
