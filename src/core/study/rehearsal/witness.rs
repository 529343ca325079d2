//! A witness: an ordinary scenario that shows one harm, shrunk until no step, client or message can go (REH-5).

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cause::diagnose;
use super::course::{CheckedRun, Course, Outcome};
use super::moments::Survey;
use super::tally::{Evidence, address_for, destination_of};
use super::unharmed::Unharmed;
use super::{Cell, Harm, Plan, Row};
use crate::domain::catalog::client;
use crate::domain::{Attribute, Kind, Resource, ResourceKey};
use crate::engine::{AppId, Interest};
use crate::scenario::{CommandKind, RehearsalSettings, Scenario, Step};
use crate::sim::{Report, RunError, Simulation};
use crate::sort::OrderBy;

/// Shrinking ends after this many events in all, and the witness is then larger than it need be.
const MOST_EVENTS: u64 = 30_000_000;
/// An outage that need not be long is this short, so that it can be watched.
const SHORT_OUTAGE_MS: u64 = 5000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    /// As a file holds it.
    pub scenario: Value,
    /// When its first fault strikes.
    pub fault_ms: u64,
}

/// A scenario without the fault, and the course that harms it.
#[derive(Clone)]
struct Case {
    scenario: Scenario,
    course: Course,
}

/// The smallest case so far, and what its run showed.
struct Shrinker<'a> {
    cell: &'a Cell,
    case: Case,
    outcome: Outcome,
    events: u64,
}

impl Plan {
    /// For a cell of a row that a plan of the same scenario gave. It depends on nothing else.
    pub fn witness(&self, row: &Row, cell: &Cell) -> Witness {
        Witness::shrunk(&self.unharmed, row, cell)
    }
}

impl Witness {
    /// The same without a plan, which is quicker for a single one.
    pub fn of(scenario: &Scenario, row: &Row, cell: &Cell) -> Result<Self, RunError> {
        Ok(Self::shrunk(&Unharmed::new(scenario)?, row, cell))
    }

    pub fn scenario(&self) -> Scenario {
        Scenario::parse_stored(&self.scenario.to_string()).expect("a scenario reads what it wrote")
    }

    fn shrunk(unharmed: &Unharmed, row: &Row, cell: &Cell) -> Self {
        let outcome = unharmed.try_out(&cell.trial).outcome;
        let mut scenario = Scenario::clone(unharmed.start.simulation.scenario());
        scenario.script.extend_from_slice(&outcome.stop_steps);
        scenario.until_ms = None;
        let course = Course::of(&cell.trial, unharmed.topology(), unharmed.outage_ms);
        let course = Course { steps: outcome.steps.clone(), down_times_ms: Vec::new(), adds_steps: false, ..course };
        let mut shrinker = Shrinker { cell, case: Case { scenario, course }, outcome, events: 0 };
        shrinker.shrink();

        let fault_ms = shrinker.case.begins_ms();
        let tried = row.same_as.as_ref().unwrap_or(&row.fault);
        let scenario = Scenario {
            name: format!("{}: {tried}", cell.harm.name()),
            description: cell.cause.text.clone(),
            rehearsal: RehearsalSettings::default(),
            ..shrinker.finish()
        };
        Witness { scenario: scenario.to_value(), fault_ms }
    }
}

impl Case {
    fn begins_ms(&self) -> u64 {
        self.course.steps.iter().map(|step| step.at_ms).min().unwrap_or(0)
    }

    fn clients(&self) -> Vec<ResourceKey> {
        Kind::CLIENTS.iter().flat_map(|&kind| self.scenario.model.of_kind(kind)).map(|it| it.key.clone()).collect()
    }

    fn number(&self, client: &ResourceKey, attribute: &Attribute) -> Option<u64> {
        self.scenario.model.get(client)?.attributes.limit(attribute)
    }

    fn with(mut self, client: &ResourceKey, attribute: &Attribute, value: u64) -> Self {
        self.scenario.model.attributes_mut(client).into_iter().for_each(|values| values.set(attribute, value));
        self
    }

    /// The steps about them go too.
    fn without(&self, clients: &[ResourceKey]) -> Self {
        let mut case = self.clone();
        clients.iter().for_each(|key| case.scenario.model.delete(key));
        case.scenario.script.retain(|Step { command, .. }| match command.as_edit() {
            Some(edit) => edit.client().is_none_or(|key| !clients.contains(&key)),
            None => {
                let arguments = command.arguments();
                let named = arguments.text(&crate::scenario::command::argument::CLIENT);
                clients.iter().all(|key| named != Some(&key.name))
            }
        });
        case
    }

    fn retimed(&self, retime: impl Fn(u64) -> u64) -> Self {
        let mut case = self.clone();
        let Course { steps, struck_ms, heals_ms, .. } = &mut case.course;
        steps
            .iter_mut()
            .map(|step| &mut step.at_ms)
            .chain(heals_ms)
            .chain([struck_ms])
            .for_each(|at_ms| *at_ms = retime(*at_ms));
        case
    }
}

impl Shrinker<'_> {
    /// Whether the tally has the cell's harm, in its place and for its cause.
    fn evidence(&self, outcome: &Outcome) -> Option<Evidence> {
        let (place, wanted) = (self.cell.harmed[0].key(), &self.cell.cause);
        let there = outcome.tally.of_harm(self.cell.harm).filter(|(it, _)| it.resource == place);
        there
            .map(|(_, &(_, evidence))| evidence)
            .find(|&evidence| diagnose(&outcome.run, evidence).cause.rule == wanted.rule)
    }

    fn start(&self, case: &Case) -> Option<CheckedRun> {
        let mut run = CheckedRun::new(Rc::new(case.scenario.clone()));
        run.allow(self.outcome.run.checker.events.saturating_mul(2) + 100_000);
        let has_subjects = self.cell.trial.0.iter().all(|(fault, _)| {
            !fault.strikes_client() || case.clients().iter().any(|key| *key.name == *fault.subject())
        });
        (self.events < MOST_EVENTS && has_subjects && run.simulation.check().is_ok()).then_some(run)
    }

    fn play(&mut self, case: &Case, start: &CheckedRun) -> bool {
        let mut outcome = case.course.play(start.clone(), &[]);
        self.events += outcome.run.checker.events + 1000;
        if outcome.run.is_cut_short() || self.evidence(&outcome).is_none() {
            return false;
        }
        let unharmed = Course { steps: Vec::new(), ..case.course.clone() }.play(start.clone(), &[]);
        outcome.tally = outcome.tally.beyond(&unharmed.tally);
        let shows = !unharmed.run.is_cut_short() && self.evidence(&outcome).is_some();
        if shows {
            (self.case, self.outcome) = (case.clone(), outcome);
        }
        shows
    }

    /// Takes the case if it still shows the harm.
    fn take(&mut self, case: Case) -> bool {
        self.start(&case).is_some_and(|start| self.play(&case, &start))
    }

    /// The same, with the fault at the earliest of the case's own moments that will do.
    fn take_moved(&mut self, case: Case) -> bool {
        let Some(start) = self.start(&case) else { return false };
        let (fault, begins_ms) = (&self.cell.trial.0[0].0, case.begins_ms());
        let moments = Survey::of(start.clone(), &mut |_| {}).moments(fault, &start.simulation, 1);
        let mut times: Vec<_> = moments.iter().map(|it| it.at_ms).filter(|&at_ms| at_ms != begins_ms).take(8).collect();
        times.push(begins_ms);
        times.order_by(Ord::cmp);
        times
            .into_iter()
            .any(|to_ms| self.play(&case.retimed(|at_ms| at_ms.max(begins_ms) - begins_ms + to_ms), &start))
    }

    fn shrink(&mut self) {
        self.guess();
        loop {
            let changes = [self.drop_clients(), self.drop_messages(), self.drop_steps()];
            if !changes.contains(&true) {
                break;
            }
        }
        let (struck_ms, heals_ms) = (self.case.course.struck_ms, self.case.course.heals_ms[0]);
        let excess_ms = heals_ms.saturating_sub(struck_ms + SHORT_OUTAGE_MS);
        let has_cure = self.case.course.steps.iter().any(|step| step.at_ms >= heals_ms);
        if has_cure && excess_ms > 0 && self.cell.harm != Harm::Stranded {
            self.take(self.case.retimed(|at_ms| if at_ms >= heals_ms { at_ms - excess_ms } else { at_ms }));
        }
    }

    /// Most harms need only the clients of one destination, and one message. Every producer gets a count.
    fn guess(&mut self) {
        let (run, mut counted) = (self.outcome.run.simulation.clone(), self.case.clone());
        for client in (0..run.client_count() as u32).filter_map(|app| run.client(AppId(app))) {
            let key = ResourceKey::new(client.kind, &client.name);
            if key.kind == Kind::Producer {
                let made = client.produced.sent + client.produced.failed + 1;
                let count = counted.number(&key, &client::COUNT).map_or(made, |count| count.min(made));
                counted = counted.with(&key, &client::COUNT, count);
            }
        }
        let (topology, place) = (run.engine().topology(), self.cell.harmed[0].key());
        let is_stranger = |key: &ResourceKey| {
            let Some(Resource { attributes, .. }) = counted.scenario.model.get(key) else { return false };
            let address = address_for(topology, attributes, attributes.text(&client::DESTINATION));
            let member = address.and_then(|address| topology.members_of(address).first().copied());
            member.is_none_or(|id| destination_of(topology, id) != place)
                && self.cell.trial.0.iter().all(|(fault, _)| *fault.subject() != *key.name)
        };
        let near = counted.without(&counted.clients().into_iter().filter(is_stranger).collect::<Vec<_>>());
        let mut least = near.clone();
        for key in near.clients().iter().filter(|key| key.kind == Kind::Producer) {
            least = least.with(key, &client::COUNT, 1);
        }
        least.scenario.script.clear();
        let _ = self.take_moved(least) || self.take(near) || self.take(counted);
    }

    /// In halves, quarters and so on.
    fn drop_clients(&mut self) -> bool {
        let before = self.case.clients().len();
        let mut size = before.div_ceil(2);
        while size > 0 {
            for group in self.case.clients().chunks(size) {
                let is_last_sender = self.case.scenario.script.is_empty()
                    && self.case.clients().iter().all(|key| key.kind != Kind::Producer || group.contains(key));
                let _ = is_last_sender || self.take(self.case.without(group));
            }
            size /= 2;
        }
        self.case.clients().len() < before
    }

    fn drop_messages(&mut self) -> bool {
        let mut has_changed = false;
        for key in self.case.clients() {
            for attribute in [&client::INSTANCES, &client::COUNT] {
                // `enough` shows the harm, and `too_few` is not known to.
                let (mut too_few, Some(mut enough)) = (0, self.case.number(&key, attribute)) else { continue };
                while enough > too_few + 1 {
                    let tried = (2 * too_few).clamp(1, too_few.midpoint(enough));
                    if self.take_moved(self.case.clone().with(&key, attribute, tried)) {
                        (enough, has_changed) = (tried, true);
                    } else {
                        too_few = tried;
                    }
                }
            }
        }
        has_changed
    }

    fn drop_steps(&mut self) -> bool {
        let steps = |case: &Case| case.scenario.script.len() + case.course.steps.len();
        let before = steps(&self.case);
        let mut size = self.case.scenario.script.len();
        while size > 0 {
            for first in (0..self.case.scenario.script.len()).step_by(size).rev() {
                let mut case = self.case.clone();
                case.scenario.script.drain(first..case.scenario.script.len().min(first + size));
                self.take(case);
            }
            size /= 2;
        }
        for index in (0..self.case.course.steps.len()).rev() {
            let mut case = self.case.clone();
            let Step { command, .. } = case.course.steps.remove(index);
            // Only what waits after the healing is stuck.
            let is_needed = self.cell.harm == Harm::Stuck && command.verb().kind() == CommandKind::Repair;
            let _ = is_needed || case.course.steps.is_empty() || self.take(case);
        }
        steps(&self.case) < before
    }

    /// With the course in its script, an end, and what a run then reports.
    fn finish(self) -> Scenario {
        let evidence = self.evidence(&self.outcome);
        let Self { cell, case: Case { mut scenario, course }, outcome, .. } = self;
        let until_ms = match cell.harm {
            Harm::Stranded => outcome.stranded_ms,
            Harm::Stuck => outcome.run.next_ms + 1000,
            Harm::Lost | Harm::Reordered | Harm::Refused | Harm::Repeated => outcome.run.next_ms,
        };
        scenario.script.extend(course.steps);
        scenario.script.retain(|step| step.at_ms <= until_ms);
        scenario.script.order_by_key(|step| step.at_ms);
        scenario.until_ms = Some(until_ms);
        let mut run = Simulation::new(Rc::new(scenario.clone()), Interest::default());
        run.advance(until_ms, u64::MAX);
        scenario.expect = Some(expectation(cell.harm, evidence, &run, &run.report()));
        scenario
    }
}

/// The figures that show the harm, and what each client did towards it.
fn expectation(harm: Harm, evidence: Option<Evidence>, run: &Simulation, report: &Report) -> Value {
    let figures: &[&str] = match harm {
        Harm::Lost if matches!(evidence, Some(Evidence::Dropped(_))) => &["sent", "waiting"],
        Harm::Lost => &["sent", "lost"],
        Harm::Stuck => &["waiting", "stranded"],
        Harm::Reordered => &["sent"],
        Harm::Stranded => &["stranded"],
        Harm::Refused => &["failed"],
        // A forward delay may reset the delivery count, and then only more deliveries than sends show it.
        Harm::Repeated => &["sent", "repeated"],
    };
    let mut expect = json!({ "ledger": figures.iter().map(|&key| (key, report.ledger[key])).collect::<Value>() });
    if let Some(Evidence::Stuck { member, .. } | Evidence::Stranded(member)) = evidence
        && let name = &*run.engine().topology().members[member].name
        && let Some(it) = report.destinations.get(name)
    {
        expect["destinations"][name] =
            json!({ "running": it.running, "consumers": it.consumers, "current": it.current, "pending": it.pending });
    }
    for (name, producer) in &report.producers {
        expect["producers"][name] = json!({ "sent": producer.sent, "failed": producer.failed });
    }
    for (name, bridge) in &report.bridges {
        expect["bridges"][name] =
            json!({ "forwarded": bridge.forwarded, "lost": bridge.lost, "repeated": bridge.repeated });
    }
    for (name, consumer) in &report.consumers {
        let mishaps = [
            ("redelivered", consumer.redelivered),
            ("dropped", consumer.dropped),
            ("outOfOrder", consumer.out_of_order),
        ];
        let shown = mishaps.into_iter().filter(|&(_, count)| count > 0);
        expect["consumers"][name] = [("delivered", consumer.delivered)].into_iter().chain(shown).collect();
    }
    expect
}
