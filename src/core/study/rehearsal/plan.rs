//! What a rehearsal will try, as numbered jobs, and the limits of that.

use std::cmp::Reverse;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::cause::diagnose;
use super::course::MAX_EVENTS;
use super::headline::some_of;
use super::moments::{Moment, Survey};
use super::symmetry::EqualServers;
use super::tally::{Evidence, Place, Tally, destination_of, sent_to};
use super::unharmed::{Unharmed, Verdict};
use super::{Cell, Fault, Harm, Harmed, Rehearsal, Row, Trial};
use crate::domain::catalog::{MAX_TIME_MS, client};
use crate::domain::{Kind, Model, Topology};
use crate::engine::AppId;
use crate::plural::{counted, duration, grouped, listed};
use crate::scenario::Scenario;
use crate::sim::RunError;
use crate::sort::OrderBy;

/// Single faults that are tried, beside those that an equal one stands for.
pub const MAX_FAULTS: usize = 2000;
pub const MAX_PAIRS: usize = 2000;
/// For one fault.
pub const MAX_MOMENTS: usize = 12;
/// In all runs together. Beyond it, each fault gets fewer moments.
const USUAL_EVENTS: u64 = 100_000_000;
/// Beyond it, faults are left out.
const MOST_EVENTS: u64 = 600_000_000;
const LEAST_OUTAGE_MS: u64 = 30_000;
/// After a failover, for clients to find what has moved.
const AFTER_FAILOVER_MS: u64 = 10_000;
/// Or this long beyond the slowest producer's pause.
const AFTER_PAUSE_MS: u64 = 6000;
const MOST_AFTER_FAILOVER_MS: u64 = 600_000;
/// The second fault of a pair strikes with the first, and this long before the first heals: after any failover.
const LATE_OVERLAP_MS: u64 = 5000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RehearsalOptions {
    /// Also every two faults that overlap.
    pub pairs: bool,
}

/// Why there is no rehearsal.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RehearsalError {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(
        "one outage of {} would take more than the limit of {} events, or about {} messages; lower the traffic or rehearsal.outageMs",
        duration(*.0 as f64), grouped(MAX_EVENTS), grouped(MAX_EVENTS / 6)
    )]
    TooMuchTraffic(u64),
}

struct Job {
    /// Its row's place among all rows, before they are ranked.
    number: usize,
    faults: Vec<Fault>,
    trials: Vec<(Trial, &'static str)>,
    /// The faults that it stands for, each with its number.
    equals: Vec<(usize, Fault)>,
}

pub struct Plan {
    pub scenario: Rc<Scenario>,
    pub(super) unharmed: Unharmed,
    jobs: Vec<Job>,
    outline: Rehearsal,
}

/// Long enough for the domain's failover, and then for every producer to send.
pub(super) fn default_outage_ms(topology: &Topology, model: &Model) -> u64 {
    let pause_ms = model.of_kind(Kind::Producer).map(|producer| producer.attributes.amount(&client::EVERY)).max();
    let after_ms =
        pause_ms.map_or(0, |pause_ms| pause_ms + AFTER_PAUSE_MS).clamp(AFTER_FAILOVER_MS, MOST_AFTER_FAILOVER_MS);
    LEAST_OUTAGE_MS.max(topology.failover_ms().saturating_add(after_ms)).min(MAX_TIME_MS as u64)
}

impl Plan {
    /// Runs the scenario unharmed.
    pub fn new(scenario: Rc<Scenario>, options: RehearsalOptions) -> Result<Self, RehearsalError> {
        Self::of_some(scenario, options, &|_| true)
    }

    /// For only the faults that are wanted.
    pub fn of_some(
        scenario: Rc<Scenario>,
        options: RehearsalOptions,
        is_wanted: &dyn Fn(&Fault) -> bool,
    ) -> Result<Self, RehearsalError> {
        let unharmed = Unharmed::new(&scenario)?;
        let (start, outage_ms) = (&unharmed.start.simulation, unharmed.outage_ms);
        let survey = Survey::of(unharmed.start.clone(), &mut |run| unharmed.keep(run));
        let mut faults = Fault::all(start);
        faults.retain(is_wanted);
        let moments: Vec<_> = faults.iter().map(|fault| survey.moments(fault, start, outage_ms)).collect();

        // One outage without a fault shows what a run costs, and what goes wrong anyway.
        let first_ms = moments.iter().flatten().next().map_or(0, |moment| moment.at_ms);
        let [before, after] = [first_ms, first_ms + outage_ms].map(|at_ms| unharmed.before(at_ms).checker.events);
        let baseline = unharmed.baseline(first_ms + outage_ms);
        if survey.is_cut_short || baseline.is_cut_short || after - before > MAX_EVENTS {
            return Err(RehearsalError::TooMuchTraffic(outage_ms));
        }
        let run_cost = after - before + 20 * (baseline.held + start.topology().members.ids().len() as u64) + 1;

        let mut notes = Vec::new();
        let mut jobs = single_jobs(&faults, &moments, &EqualServers::of(start, &survey), start.topology());
        let stood_for: usize = jobs.iter().map(|job| job.equals.len()).sum();
        if stood_for > 0 {
            let faults = counted(stood_for as u64, "fault");
            notes.push(format!("Equal servers were tried once: the rows of {faults} repeat those of an equal one."));
        }
        let affordable = (MOST_EVENTS / run_cost).max(1) as usize;
        leave_out(&mut jobs, MAX_FAULTS.min(affordable), "single fault", &mut notes);
        let most_moments = ((USUAL_EVENTS / run_cost) as usize / jobs.len().max(1)).clamp(1, MAX_MOMENTS);
        let skipped: usize = jobs.iter().map(|job| job.trials.len().saturating_sub(most_moments)).sum();
        jobs.iter_mut().for_each(|job| job.trials.truncate(most_moments));
        if skipped > 0 {
            let (most, skipped) = (counted(most_moments as u64, "moment"), grouped(skipped as u64));
            notes.push(format!("Each fault was tried at no more than {most}, which left out {skipped} others."));
        }
        if options.pairs {
            jobs.extend(pair_jobs(&faults, &moments, &unharmed, MAX_PAIRS.min(affordable / 8), &mut notes));
        }
        notes.extend(caveats(&unharmed, &survey, &baseline.tally));

        let outline = Rehearsal {
            name: scenario.name.clone(),
            outage_ms,
            watched_ms: survey.end_ms.saturating_sub(1),
            has_traffic: survey.sent > 0,
            forbid: scenario.rehearsal.forbidden(),
            harm_anyway: harms_in_words(scenario.rehearsal.forbidden(), &baseline.tally),
            is_strict: false,
            fault_count: jobs.iter().map(|job| 1 + job.equals.len()).sum(),
            notes,
            rows: Vec::new(),
        };
        Ok(Self { scenario, unharmed, jobs, outline })
    }

    pub fn job_count(&self) -> usize {
        self.jobs.len()
    }

    /// The rehearsal without any row yet.
    pub fn outline(&self) -> Rehearsal {
        self.outline.clone()
    }

    /// Does all jobs on the calling thread.
    pub fn run_all(&self) -> Rehearsal {
        let mut rehearsal = self.outline();
        (0..self.job_count()).for_each(|number| rehearsal.add(self.run(number)));
        rehearsal
    }

    /// Does the job with this number, from 0 to below `job_count`: a fault at all its moments. Gives its row, and then
    /// those of the faults that it stands for.
    pub fn run(&self, number: usize) -> Vec<Row> {
        let job = &self.jobs[number];
        let mut row = Row::new(job.number, &job.faults);
        for (trial, moment) in &job.trials {
            let verdict = self.unharmed.try_out(trial);
            row.runs += 1;
            row.is_cut_short |= verdict.outcome.run.is_cut_short();
            row.recovery_ms = row.recovery_ms.zip(verdict.recovery_ms).map(|(one, other)| one.max(other));
            for harm in Harm::ALL {
                row.take(cell(harm, trial, moment, &verdict));
            }
        }
        let equals = job.equals.iter().map(|(number, fault)| Row {
            same_as: Some(row.fault.clone()),
            cells: row.cells.clone(),
            recovery_ms: row.recovery_ms,
            ..Row::new(*number, std::slice::from_ref(fault))
        });
        let equals: Vec<_> = equals.collect();
        [row].into_iter().chain(equals).collect()
    }
}

/// The places of a harm, the most telling first.
fn ranked_places(harm: Harm, verdict: &Verdict) -> Vec<(&Place, u64, Evidence)> {
    let outcome = &verdict.outcome;
    let mut places: Vec<_> = outcome.tally.of_harm(harm).map(|(place, &(count, why))| (place, count, why)).collect();
    // Of those that are shut out, all are hit alike, and the first in the file tends to matter most.
    places.order_by_key(|&(place, count, _)| {
        if outcome.shuts_out(place) { (false, Reverse(0), place.app) } else { (true, Reverse(count), None) }
    });
    places
}

fn cell(harm: Harm, trial: &Trial, moment: &str, verdict: &Verdict) -> Option<Cell> {
    let (outcome, places) = (&verdict.outcome, ranked_places(harm, verdict));
    let (run, &(_, _, evidence)) = (&outcome.run.simulation, places.first()?);
    let destination = |&app: &AppId| sent_to(run, app).first().map(|&id| destination_of(outcome.run.topology(), id));
    let served: Vec<_> = outcome.served.iter().filter(|_| harm == Harm::Refused).filter_map(destination).collect();
    let (mut harmed, mut shut_out) = (Vec::<Harmed>::new(), Vec::new());
    for &(place, count, evidence) in &places {
        let is_closed = outcome.shuts_out(place)
            && place.resource.kind != Kind::Producer
            && !served.contains(&place.resource)
            && !diagnose(&outcome.run, evidence).is_about_connection;
        shut_out.extend(place.app.filter(|_| outcome.shuts_out(place)).map(|app| run.client_name(app).to_string()));
        match harmed.iter_mut().find(|known| known.key() == place.resource) {
            Some(known) => known.count += count,
            None => harmed.push(Harmed::new(&place.resource, count, is_closed)),
        }
    }
    Some(Cell {
        harm,
        count: outcome.tally.count(harm),
        harmed,
        shut_out,
        cause: diagnose(&outcome.run, evidence).cause,
        trial: trial.clone(),
        moment: moment.to_owned(),
    })
}

fn single_jobs(faults: &[Fault], moments: &[Vec<Moment>], equals: &EqualServers, topology: &Topology) -> Vec<Job> {
    let mut jobs = Vec::<Job>::new();
    for (number, (fault, moments)) in faults.iter().zip(moments).enumerate() {
        let stand_in = equals.stand_in(fault, topology);
        match stand_in.and_then(|tried| jobs.iter_mut().find(|job| job.faults[0] == tried)) {
            Some(job) => job.equals.push((number, fault.clone())),
            None => {
                let trials = moments.iter().map(|it| (Trial(vec![(fault.clone(), it.at_ms)]), it.words)).collect();
                jobs.push(Job { number, faults: vec![fault.clone()], trials, equals: Vec::new() });
            }
        }
    }
    jobs
}

fn leave_out(jobs: &mut Vec<Job>, most: usize, noun: &str, notes: &mut Vec<String>) {
    if let Some(first) = jobs.get(most) {
        let left = counted(jobs[most..].iter().map(|job| 1 + job.equals.len() as u64).sum(), noun);
        notes.push(format!("The search reached its limit, and left out {left}, from {} on.", first.faults[0]));
        jobs.truncate(most);
    }
}

/// Those of servers, stores and links come first, as the faults do.
fn pair_jobs(
    faults: &[Fault],
    moments: &[Vec<Moment>],
    unharmed: &Unharmed,
    most: usize,
    notes: &mut Vec<String>,
) -> Vec<Job> {
    let all = (0..faults.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    let mut pairs = all.filter(|&[one, other]| {
        faults[one].can_overlap(&faults[other]) && !moments[one].is_empty() && !moments[other].is_empty()
    });
    let mut jobs = Vec::new();
    for [one, other] in pairs.by_ref().take(most) {
        let mut trials = Vec::<(Trial, _)>::new();
        for [first, second] in [[one, other], [other, one]] {
            let length_ms = faults[first].length_ms(unharmed.topology(), unharmed.outage_ms);
            let late_ms = length_ms - LATE_OVERLAP_MS.min(length_ms.div_ceil(2));
            for Moment { at_ms, words } in moments[first].iter().take(2) {
                let trial =
                    |after_ms| Trial(vec![(faults[first].clone(), *at_ms), (faults[second].clone(), at_ms + after_ms)]);
                trials.extend([0, late_ms].map(|after_ms| (trial(after_ms), *words)));
            }
        }
        let both = vec![faults[one].clone(), faults[other].clone()];
        jobs.push(Job { number: faults.len() + jobs.len(), faults: both, trials, equals: Vec::new() });
    }
    if let left @ 1.. = pairs.count() {
        notes.push(format!("The search reached its limit, and left out {}.", counted(left as u64, "pair")));
    }
    jobs
}

/// What the rows do not show.
fn harms_in_words(harms: Vec<Harm>, tally: &Tally) -> Vec<String> {
    let present = harms.into_iter().filter(|&harm| tally.count(harm) > 0);
    present.map(|harm| format!("{} {}", grouped(tally.count(harm)), harm.name())).collect()
}

fn caveats(unharmed: &Unharmed, survey: &Survey, anyway: &Tally) -> Vec<String> {
    let (mut notes, topology) = (Vec::new(), unharmed.topology());
    if survey.is_partial {
        notes.push(format!(
            "Only the first {} of this heavy traffic were searched for moments.",
            duration(survey.end_ms as f64)
        ));
    }
    if survey.sent > 0 && !survey.is_partial && survey.end_ms < unharmed.outage_ms {
        notes.push("The traffic is shorter than an outage, so a producer that is shut out may not show.".to_owned());
    }
    let harms = harms_in_words(Harm::ALL.into(), anyway);
    if !harms.is_empty() {
        notes.push(format!("Even without a fault there is harm, which no row counts: {}.", listed(harms)));
    }
    if let failed @ 1.. = topology.failures.len() {
        notes.push(format!("Not rehearsed, as they fail to deploy: {}.", counted(failed as u64, "resource")));
    }
    let mut unused: Vec<_> = topology.members.ids().iter().map(|&id| (destination_of(topology, id), id)).collect();
    unused.retain(|(_, id)| !survey.has_used(topology, *id));
    unused.order_by(|one, other| one.0.cmp(&other.0));
    unused.dedup_by(|one, other| one.0 == other.0);
    if !unused.is_empty() && survey.sent > 0 {
        let names: Vec<_> = unused.iter().map(|(key, _)| key.name.to_string()).collect();
        notes.push(format!("No message reaches {}, so no harm can show there.", some_of(names)));
    }
    let providers = topology.servers.iter().filter(|(_, server)| server.provider.is_some());
    let providers: Vec<_> = providers.map(|(_, server)| server.name.to_string()).collect();
    if !providers.is_empty() {
        notes.push(format!("Outside the domain, and taken to keep their persistent messages: {}.", some_of(providers)));
    }
    notes
}
