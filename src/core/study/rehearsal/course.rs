//! One run from the fault to the end: the outage, the healing, the producers' stop and the drain (REH-1).

use std::rc::Rc;

use serde_json::json;

use super::checker::HarmChecker;
use super::tally::{Place, Tally};
use super::{Harm, Trial};
use crate::domain::catalog::client;
use crate::domain::spring::Polling;
use crate::domain::{Kind, ServerId, Topology};
use crate::engine::{AppId, Event, Interest, ServerState};
use crate::scenario::{Command, Edit, Scenario, Step};
use crate::sim::{ClientStatus, ClientView, Simulation};
use crate::sort::OrderBy;

/// A run with more events than this is cut short. A message makes about six.
pub(super) const MAX_EVENTS: u64 = 6_000_000;
/// So many events without progress are an endless loop.
const MOST_IDLE_EVENTS: u64 = 20_000;
const STEPS_AT_ONCE: u64 = 2000;
const LEAST_PATIENCE_MS: u64 = 60_000;

/// A run and its checker. A clone is a checkpoint.
#[derive(Clone)]
pub(super) struct CheckedRun {
    pub simulation: Simulation,
    pub checker: HarmChecker,
    /// The first instant that has not run.
    pub next_ms: u64,
    event_limit: u64,
}

impl CheckedRun {
    pub fn new(scenario: Rc<Scenario>) -> Self {
        let simulation = Simulation::new(scenario, Interest { events: true, ..Interest::default() }).uncharted();
        let mut checker = HarmChecker::default();
        checker.bridges = simulation.bridges().collect();
        Self { simulation, checker, next_ms: 0, event_limit: MAX_EVENTS }
    }

    pub fn topology(&self) -> &Rc<Topology> {
        self.simulation.engine().topology()
    }

    /// It may have this many more events.
    pub fn allow(&mut self, events: u64) {
        self.event_limit = self.checker.events.saturating_add(events);
    }

    pub fn is_cut_short(&self) -> bool {
        self.checker.events > self.event_limit || !self.simulation.can_run()
    }

    pub fn run_before(&mut self, at_ms: u64) {
        self.watch_before(at_ms, &mut |_, _| {});
    }

    pub fn watch_before(&mut self, at_ms: u64, watch: &mut dyn FnMut(&Simulation, &[Event])) {
        while self.next_ms < at_ms && !self.is_cut_short() {
            if self.simulation.advance(at_ms - 1, STEPS_AT_ONCE) {
                self.next_ms = at_ms;
            }
            let events = self.simulation.take_events();
            events.iter().for_each(|event| self.checker.observe(event, self.simulation.engine().topology()));
            watch(&self.simulation, &events);
        }
    }

    /// As steps of the script, so that a scenario with them runs alike.
    pub fn add_steps(&mut self, steps: &[Step]) {
        if !steps.is_empty() {
            let mut scenario = Scenario::clone(self.simulation.scenario());
            scenario.script.extend_from_slice(steps);
            self.simulation.revise(Rc::new(scenario));
        }
    }

    pub fn producers(&self) -> Vec<ClientView> {
        let all = (0..self.simulation.client_count() as u32).map(AppId);
        let producers =
            all.filter(|&app| self.simulation.client_key(app).is_some_and(|key| key.kind == Kind::Producer));
        producers.filter_map(|app| self.simulation.client(app)).collect()
    }

    fn servers_in_service(&self) -> Vec<ServerId> {
        let engine = self.simulation.engine();
        let serves = |&id: &ServerId| matches!(engine.server_state(id), ServerState::Running | ServerState::Starting);
        engine.topology().servers.ids().iter().copied().filter(serves).collect()
    }

    /// With a count of 0 a producer finishes what is under way and commits, where `stopClient` would fail it.
    fn stop_steps(&self) -> Vec<Step> {
        let producers = self.simulation.model().of_kind(Kind::Producer);
        let stops = producers.map(|producer| Command::Edit(Edit::set(&producer.key, json!({ "count": 0 }))));
        let calm = Command::Chaos { enabled: Some(false), every_ms: None, lasts_ms: None };
        let commands = stops.chain(self.simulation.chaos_enabled().then_some(calm));
        commands.map(|command| Step { at_ms: self.next_ms, command }).collect()
    }

    /// How long nothing may happen before what waits counts as stuck: more than any delay of the domain or its clients.
    fn patience_ms(&self) -> u64 {
        let topology = self.topology();
        let boots = topology.servers.iter().map(|(_, server)| server.boot_ms);
        let retries = topology.members.iter().filter_map(|(_, member)| member.imported.as_ref());
        let retries = retries.map(|it| it.retry_maximum_ms.max(it.retry_base_ms));
        let rounds =
            topology.stores.iter().filter(|(_, it)| it.rounds.allows_more_than(0)).map(|(_, it)| it.rounds.interval_ms);
        let forwards = topology.distributed.iter().filter_map(|(_, it)| it.forward_delay_ms);
        let clients = Kind::CLIENTS.iter().flat_map(|&kind| self.simulation.model().of_kind(kind)).map(|it| {
            let work_ms = it.attributes.durations_ms(&client::WORK).into_iter().max().unwrap_or(0);
            let polling_ms = Polling::of(&it.attributes).map_or(0, |it| it.recovery_ms + it.timeout_ms.unwrap_or(0));
            work_ms.max(polling_ms).saturating_mul(10).max(it.attributes.amount(&client::EVERY))
        });
        let bridges = topology
            .bridges
            .values()
            .map(|it| it.reconnect_maximum_ms.max(it.reconnect_minimum_ms) + it.idle_ms + it.transaction_timeout_ms);
        let longest = [
            boots.max(),
            bridges.max(),
            retries.max(),
            forwards.max(),
            clients.max(),
            rounds.max(),
            Some(topology.failover_ms()),
        ];
        longest.into_iter().flatten().fold(LEAST_PATIENCE_MS, u64::saturating_add)
    }

    /// Until nothing waits, or nothing has got on for a long time.
    fn drain(&mut self, serving: &[ServerId], added: &mut Vec<Step>) {
        let (patience_ms, planned_ms) = (self.patience_ms(), last_planned_ms(self.simulation.scenario()));
        let (mut slice_ms, mut attempts) = (500, 0);
        self.checker.note_progress(self.next_ms.max(planned_ms));
        while !self.is_cut_short() {
            let scopes = self.topology().scopes.ids();
            let is_restarting = scopes.iter().any(|&id| self.simulation.is_restarting(id));
            let starts = if is_restarting { Vec::new() } else { self.starts(serving, added) };
            self.add_steps(&starts);
            added.extend(starts);
            let Some(next_ms) = self.simulation.next_ms() else { return };
            self.run_before(
                self.next_ms
                    .saturating_add(slice_ms)
                    .max(next_ms + 1)
                    .min(self.checker.progress_ms.saturating_add(patience_ms).max(self.next_ms) + 1),
            );
            slice_ms = (slice_ms * 2).min(16_000);

            let producers = self.producers();
            let attempted = producers.iter().map(|it| it.produced.sent + it.produced.failed).sum();
            if std::mem::replace(&mut attempts, attempted) != attempted || is_restarting {
                self.checker.note_progress(self.next_ms);
            }
            let is_sending = |it: &ClientView| {
                !matches!(it.status, ClientStatus::Finished | ClientStatus::Stopped | ClientStatus::Undeployed)
            };
            let mut apps = (0..self.simulation.client_count() as u32).map(AppId);
            let is_done = self.checker.waiting() == 0
                && !is_restarting
                && !producers.iter().any(is_sending)
                && apps.all(|app| self.simulation.busy_threads(app) == 0);
            let HarmChecker { progress_ms, events, events_at_progress, .. } = self.checker;
            let is_idle = self.next_ms > progress_ms.saturating_add(patience_ms);
            let is_looping = events - events_at_progress > MOST_IDLE_EVENTS && self.next_ms > progress_ms;
            if self.next_ms > planned_ms && (is_done || is_idle || is_looping) {
                return;
            }
        }
    }

    /// A fault may bring down servers beside its own, or later. Each gets a few starts.
    fn starts(&self, serving: &[ServerId], so_far: &[Step]) -> Vec<Step> {
        let (now, topology) = (self.servers_in_service(), self.topology());
        let fallen = serving.iter().filter(|id| !now.contains(id)).map(|&id| topology.servers[id].name.clone());
        let starts = fallen.map(|server| Step { at_ms: self.next_ms, command: Command::Start { server } });
        let is_wanted = |start: &Step| {
            let earlier: Vec<_> = so_far.iter().filter(|step| step.command == start.command).collect();
            earlier.len() < 4 && earlier.iter().all(|step| step.at_ms < start.at_ms)
        };
        starts.filter(is_wanted).collect()
    }
}

/// The last time at which the script or a client's schedule does anything.
pub(super) fn last_planned_ms(scenario: &Scenario) -> u64 {
    let clients = Kind::CLIENTS.iter().flat_map(|&kind| scenario.model.of_kind(kind));
    let schedules = clients.flat_map(|it| [&client::START, &client::STOP].map(|time| it.attributes.amount(time)));
    scenario.script.iter().map(|step| step.at_ms).chain(schedules).max().unwrap_or(0)
}

/// What is done to a run.
#[derive(Clone)]
pub(super) struct Course {
    pub steps: Vec<Step>,
    /// When the last fault strikes.
    pub struck_ms: u64,
    /// The spans in which all its faults hold something down, in order.
    pub down_times_ms: Vec<(u64, u64)>,
    /// When each fault heals, in order.
    pub heals_ms: Vec<u64>,
    /// It adds the steps that stop the producers and start fallen servers. A witness has them already.
    pub adds_steps: bool,
}

pub(super) struct Outcome {
    /// At its end.
    pub run: CheckedRun,
    pub tally: Tally,
    /// The producers that got no send through in the last third of the outage.
    pub shut_out: Vec<AppId>,
    /// Those that got a send through in that time.
    pub served: Vec<AppId>,
    /// When `tally` counted what was stranded.
    pub stranded_ms: u64,
    /// The course's steps, with the starts that it added.
    pub steps: Vec<Step>,
    pub stop_steps: Vec<Step>,
}

impl Course {
    pub fn of(Trial(faults): &Trial, topology: &Topology, outage_ms: u64) -> Self {
        let (mut steps, mut heals_ms) = (Vec::new(), Vec::new());
        for &(ref fault, at_ms) in faults {
            heals_ms.push(at_ms + fault.length_ms(topology, outage_ms));
            steps.extend(fault.steps(at_ms, heals_ms[heals_ms.len() - 1], outage_ms));
        }
        heals_ms.order_by(Ord::cmp);
        let struck_ms = faults.last().map_or(0, |&(_, at_ms)| at_ms);
        let down_times_ms = match &faults[..] {
            [(only, _)] => only.down_times_ms(topology, outage_ms),
            _ => vec![(0, heals_ms[0].saturating_sub(struck_ms))],
        };
        let down_times_ms = down_times_ms.into_iter().map(|(from_ms, to_ms)| (struck_ms + from_ms, struck_ms + to_ms));
        Self { steps, struck_ms, down_times_ms: down_times_ms.collect(), heals_ms, adds_steps: true }
    }

    /// The producers stop at this time, and nothing else happens.
    pub fn harmless(stop_ms: u64) -> Self {
        Self {
            steps: Vec::new(),
            struck_ms: stop_ms,
            down_times_ms: Vec::new(),
            heals_ms: vec![stop_ms],
            adds_steps: true,
        }
    }

    pub fn healed_ms(&self) -> u64 {
        self.heals_ms[self.heals_ms.len() - 1]
    }

    /// `run` has not reached the first step. `serving` are the servers that are to run in the end.
    pub fn play(&self, mut run: CheckedRun, serving: &[ServerId]) -> Outcome {
        run.run_before(self.steps.iter().map(|step| step.at_ms).min().unwrap_or(0));
        run.checker.forget_failures();
        run.add_steps(&self.steps);
        let (mut shut_out, mut served) = Default::default();
        for &(from_ms, to_ms) in &self.down_times_ms {
            let seen = run.watch_producers(from_ms, to_ms.min(self.heals_ms[0]));
            if seen.0.len() > Vec::len(&shut_out) {
                (shut_out, served) = seen;
            }
        }

        let (mut tally, mut stranded_ms) = (Tally::default(), 0);
        for &heals_ms in &self.heals_ms {
            run.run_before(heals_ms);
            let stranded = Tally::of_stranded(&run.checker, run.topology());
            if stranded.count(Harm::Stranded) >= tally.count(Harm::Stranded) {
                (tally, stranded_ms) = (stranded, heals_ms - 1.min(heals_ms));
            }
        }

        let (mut steps, stop_steps) = (self.steps.clone(), if self.adds_steps { run.stop_steps() } else { Vec::new() });
        run.add_steps(&stop_steps);
        run.checker.backlog = Some(vec![(run.next_ms.saturating_sub(1), run.checker.waiting())]);
        run.drain(serving, &mut steps);
        tally.close(&run.checker, &run.simulation, !run.is_cut_short());
        Outcome { run, tally, shut_out, served, stranded_ms, steps, stop_steps }
    }
}

impl Outcome {
    pub fn shuts_out(&self, place: &Place) -> bool {
        place.harm == Harm::Refused && place.app.is_some_and(|app| self.shut_out.contains(&app))
    }

    pub fn servers_in_service(&self) -> Vec<ServerId> {
        self.run.servers_in_service()
    }
}
