//! Every fault that a domain allows, tried on its own traffic.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::rc::Rc;

use jms_sandbox_core::engine::Interest;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::study::rehearsal::{self as inner, Aim, Plan, RepairSearch, Witness};
use serde::Serialize;

use super::threads::spread;
use crate::{Cause, Command, Harm, Harmed, Scenario, ScenarioError};

/// What a [`Rehearsal`] tries, and how.
#[derive(Clone, Copy, Debug, Default)]
pub struct RehearsalOptions {
    /// Also every two faults that overlap.
    pub pairs: bool,
    /// Works on this many threads of its own. Unset, on the calling thread. The results are the same.
    pub threads: Option<NonZero<usize>>,
}

/// A scenario that has run unharmed, and the faults and moments that are to be tried.
pub struct Rehearsal {
    plan: Plan,
    options: RehearsalOptions,
}

/// A rehearsal that has run. It serializes as `jms-sandbox rehearse --json` prints it, with the witnesses that have been
/// shrunk and the repair that has been sought.
pub struct RehearsalResults {
    rehearsal: Rehearsal,
    results: inner::Rehearsal,
    /// By the fault that was tried.
    witnesses: BTreeMap<(String, Harm), Witness>,
    repair: Option<inner::Repair>,
}

/// One fault or pair of faults, with the worst of each harm over its moments.
#[derive(Clone, Copy)]
pub struct FaultResult<'a> {
    results: &'a RehearsalResults,
    row: &'a inner::Row,
}

/// One harm of one fault.
#[derive(Clone, Copy)]
pub struct HarmResult<'a> {
    fault: FaultResult<'a>,
    cell: &'a inner::Cell,
}

/// Changes of settings, and what a second rehearsal made of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repair {
    /// What it achieves, or that no setting helps.
    pub verdict: String,
    /// Whether all that it aimed at is gone.
    pub is_complete: bool,
    /// Empty if no setting helps.
    pub changes: Vec<RepairChange>,
    /// With the changes, if there are any.
    pub scenario: Option<Scenario>,
    /// Of the second rehearsal.
    pub headline: Option<String>,
    /// What gets worse, in sentences.
    pub costs: Vec<String>,
    /// What it aimed at and is still there, in sentences.
    pub remaining: Vec<String>,
}

/// One edit of a [`Repair`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RepairChange {
    /// The edit.
    pub command: Command,
    /// As a sentence.
    pub words: String,
    /// It changes an application. The others change the domain, and [`crate::export`] writes them.
    pub is_client: bool,
}

impl Rehearsal {
    /// Runs the scenario unharmed. It is refused if it cannot run, or if its traffic is too heavy.
    pub fn new(scenario: &Scenario, options: RehearsalOptions) -> Result<Self, ScenarioError> {
        let plan = Plan::new(scenario.data.clone(), inner::RehearsalOptions { pairs: options.pairs });
        plan.map(|plan| Self { plan, options }).or_else(|error| {
            let source = scenario.source()?;
            Simulation::checked(scenario.data.clone(), &source, Interest::default())?;
            Err(source.path(["rehearsal"]).error(error.to_string()).into())
        })
    }

    /// How many faults and pairs it will have results for.
    pub fn fault_count(&self) -> usize {
        self.plan.outline().fault_count
    }

    /// Tries the faults, and tells `listener` how many are done after each.
    pub fn run(self, listener: &mut dyn FnMut(usize)) -> RehearsalResults {
        RehearsalResults { results: self.rows(listener), rehearsal: self, witnesses: BTreeMap::new(), repair: None }
    }

    fn rows(&self, listener: &mut dyn FnMut(usize)) -> inner::Rehearsal {
        let mut results = self.plan.outline();
        self.each(self.plan.job_count(), Plan::run, |_, rows| {
            results.add(rows);
            listener(results.rows.len());
        });
        results
    }

    fn each<T: Send>(&self, count: usize, job: impl Fn(&Plan, usize) -> T + Sync, mut take: impl FnMut(usize, T)) {
        let Some(threads) = self.options.threads.filter(|threads| threads.get() > 1) else {
            return (0..count).for_each(|number| take(number, job(&self.plan, number)));
        };
        let options = inner::RehearsalOptions { pairs: self.options.pairs };
        let plan = |own| Plan::new(own, options).expect("the same rehearsal was accepted");
        let job = |plan: &Plan, number| job(plan, number as usize);
        spread(&self.plan.scenario, (threads, count as u64), plan, job, |number, result| take(number as usize, result));
    }
}

impl RehearsalResults {
    /// Such as `Survives 14 of 17 failures. If ms1 dies, six queues refuse every send.`
    pub fn headline(&self) -> String {
        self.results.headline()
    }

    /// What was tried and what was left out, in sentences.
    pub fn scope(&self) -> Vec<String> {
        self.results.scope()
    }

    /// Whether no forbidden harm happens.
    pub fn has_passed(&self) -> bool {
        self.results.has_passed()
    }

    /// From now on it also fails if a fault shuts a producer out, if there is forbidden harm without any fault, or if no
    /// message is sent: in [`Self::has_passed`], the JSON and the JUnit XML.
    pub fn make_strict(&mut self) {
        self.results.is_strict = true;
    }

    /// Worst first.
    pub fn faults(&self) -> impl Iterator<Item = FaultResult<'_>> {
        self.results.rows.iter().map(|row| FaultResult { results: self, row })
    }

    /// One harm for each distinct cause, worst first.
    pub fn findings(&self) -> impl Iterator<Item = HarmResult<'_>> {
        let found = self.results.findings().into_iter();
        found.map(|(row, cell)| HarmResult { fault: FaultResult { results: self, row }, cell })
    }

    /// Shrinks a witness for every harm and keeps it, and tells `listener` how many of how many are done after each.
    pub fn shrink_witnesses(&mut self, listener: &mut dyn FnMut(usize, usize)) {
        let rows = self.results.rows.iter().filter(|row| row.same_as.is_none());
        let cells: Vec<_> = rows.flat_map(|row| row.cells.iter().map(move |cell| (row, cell))).collect();
        let job = |plan: &Plan, number: usize| plan.witness(cells[number].0, cells[number].1);
        self.rehearsal.each(cells.len(), job, |number, witness| {
            self.witnesses.insert((cells[number].0.fault.clone(), cells[number].1.harm), witness);
            listener(self.witnesses.len(), cells.len());
        });
    }

    fn kept_witness(&self, row: &inner::Row, cell: &inner::Cell) -> Option<Witness> {
        self.witnesses.get(&(row.same_as.as_ref().unwrap_or(&row.fault).clone(), cell.harm)).cloned()
    }

    /// Searches for the fewest changes that remove these harms, and rehearses again to prove them. With no harm given, it
    /// aims at the forbidden ones if one happens, else at outages in which every send fails, else at the worst harm.
    /// `listener` is called many times a second.
    pub fn repair(&mut self, harms: &[Harm], listener: &mut dyn FnMut()) -> Repair {
        let harms: Vec<_> = Harm::ALL.into_iter().filter(|harm| harms.contains(harm)).collect();
        let mut search = RepairSearch::new(&self.results, (!harms.is_empty()).then_some(Aim { harms, outages: false }));
        let (scenario, options) = (&self.rehearsal.plan.scenario, self.rehearsal.options);
        while let Some(proposal) = search.propose(scenario, listener) {
            let Ok(plan) = Plan::new(Rc::new(proposal), inner::RehearsalOptions { pairs: options.pairs }) else {
                break;
            };
            search.confirm(Rehearsal { plan, options }.rows(&mut |_| listener()));
        }
        let found = self.repair.insert(search.finish());
        let change = |it: &inner::RepairChange| RepairChange {
            command: Command(jms_sandbox_core::scenario::Command::Edit(it.edit())),
            words: it.words.clone(),
            is_client: it.is_client,
        };
        Repair {
            verdict: found.verdict(),
            is_complete: found.is_complete(),
            changes: found.changes.iter().map(change).collect(),
            scenario: found.after.as_ref().and_then(|_| found.apply(scenario)).map(Scenario::imported),
            headline: found.after.as_ref().map(inner::Rehearsal::headline),
            costs: found.costs.clone(),
            remaining: found.remaining.clone(),
        }
    }

    /// The one-page report, whose link leads to the page at `site`.
    pub fn to_html(&self, site: &str) -> String {
        self.results.to_html(&self.rehearsal.plan.scenario, self.repair.as_ref(), site)
    }

    /// JUnit XML, with a test case for each fault that fails on a forbidden harm.
    pub fn to_junit(&self) -> String {
        self.results.to_junit()
    }
}

impl Serialize for RehearsalResults {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut report = self.results.to_value(&|row, cell| self.kept_witness(row, cell));
        self.repair.iter().for_each(|repair| repair.add_to(&mut report, &self.rehearsal.plan.scenario));
        report.serialize(serializer)
    }
}

impl<'a> FaultResult<'a> {
    /// Such as `crash ms1`, or `crash ms1 + crash ms2`.
    pub fn name(&self) -> &'a str {
        &self.row.fault
    }

    /// Beyond what the unharmed run shows.
    pub fn count(&self, harm: Harm) -> u64 {
        self.row.count(harm)
    }

    /// Those above 0, worst first.
    pub fn harms(&self) -> impl Iterator<Item = HarmResult<'a>> + use<'a> {
        let fault = *self;
        self.row.cells.iter().map(move |cell| HarmResult { fault, cell })
    }

    /// Whether it does no forbidden harm, and leaves every producer a way to send.
    pub fn is_survived(&self) -> bool {
        self.results.results.failure(self.row).is_none()
    }

    /// From the healing until the backlog is back to the unharmed run's. None if it never is.
    pub fn recovery_ms(&self) -> Option<u64> {
        self.row.recovery_ms
    }

    /// The fault of an equal server that was tried in its place.
    pub fn same_as(&self) -> Option<&'a str> {
        self.row.same_as.as_deref()
    }
}

impl<'a> HarmResult<'a> {
    /// Which it is.
    pub fn harm(&self) -> Harm {
        self.cell.harm
    }

    /// Whether it is forbidden, or leaves a producer no way to send.
    pub fn is_failure(&self) -> bool {
        self.fault.results.results.is_failure(self.cell)
    }

    /// Such as `If ms1 dies, six queues refuse every send.`
    pub fn sentence(&self) -> String {
        self.fault.row.sentence(self.cell)
    }

    /// Where it happens, the worst first. The cause and the witness are about the first.
    pub fn harmed(&self) -> &'a [Harmed] {
        &self.cell.harmed
    }

    /// Their names, as a list of bounded length.
    pub fn names(&self) -> String {
        self.cell.names()
    }

    /// In plain words, with the settings that decided it.
    pub fn cause(&self) -> &'a Cause {
        &self.cell.cause
    }

    /// A small scenario whose `expect` shows the harm. It is shrunk now, unless it has been kept.
    pub fn witness(&self) -> Scenario {
        let FaultResult { results, row } = self.fault;
        let kept = results.kept_witness(row, self.cell);
        Scenario::imported(kept.unwrap_or_else(|| results.rehearsal.plan.witness(row, self.cell)).scenario())
    }
}
