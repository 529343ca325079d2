//! The moments worth trying, found by watching the unharmed run (REH-3).
//!
//! A fault at some time acts before all else in that instant. So one that comes 1 ms after a situation began is inside it,
//! however short it is, and one at the time when a send or a commit lands is inside its way and its store write.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Fault;
use super::checker::{Line, destination_line};
use super::course::{CheckedRun, last_planned_ms};
use super::fault::{restart_turns_ms, store_named};
use crate::domain::catalog::client;
use crate::domain::{Id, Kind, LinkId, MemberId, RatePoint, ResourceKey, ServerId, StoreId, Topology};
use crate::engine::{AppId, BacklogKey, Event, EventKind, Fate, Holder, MessageCopy};
use crate::jms::MessageId;
use crate::scenario::Scenario;
use crate::sim::Simulation;
use crate::sort::OrderBy;

/// The unharmed run is watched for no more events than this.
pub(super) const MOST_WATCHED_EVENTS: u64 = 1_200_000;
const FEW_OCCASIONS: usize = 12;
const EVENTS_BETWEEN_CHECKPOINTS: u64 = 40_000;
/// Traffic without an end is watched for this long after the last thing that is planned.
const STEADY_MS: u64 = 60_000;
/// As `run` has it.
const OPEN_END_MS: u64 = 3_600_000;

const CONNECTING: &str = "before a client connects";

/// What a fault can strike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    Domain,
    Server(ServerId),
    Store(StoreId),
    Link(LinkId),
    Client(AppId),
}

/// What a subject is in the middle of, at the end of an instant. A volatile copy is one that no store keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Situation {
    Holding { destination: Line, is_volatile: bool },
    Replicating(Line),
    InTransaction,
    Working { is_volatile: bool },
}

/// What happens in an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Occasion {
    Send(AppId),
    Delivery(AppId),
    /// A send or a delivery of a client that has had one in an earlier instant, and so is connected.
    Connected(AppId),
    Commit,
    /// Work has begun on a message that `receive` has acknowledged.
    AcknowledgedWork,
    /// A message of a unit-of-order has begun to wait, which later ones could pass.
    UnitWaits(Line),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Moment {
    pub at_ms: u64,
    /// Such as `at the peak of its backlog`.
    pub words: &'static str,
}

impl Situation {
    fn words(self) -> &'static str {
        match self {
            Self::Holding { .. } => "while messages wait",
            Self::Replicating(_) => "inside a forward",
            Self::InTransaction => "inside an open transaction",
            Self::Working { .. } => "between a delivery and its acknowledgement",
        }
    }
}

impl Occasion {
    fn words(self) -> &'static str {
        match self {
            Self::Send(_) => "just before a send lands",
            Self::Delivery(_) => "just before a delivery",
            Self::Connected(_) => "while a connection is in use",
            Self::Commit => "just before a commit lands",
            Self::AcknowledgedWork => "between an acknowledgement and the end of the work",
            Self::UnitWaits(_) => "while a unit-of-order waits",
        }
    }
}

#[derive(Clone, Default)]
struct Candidate {
    at_ms: u64,
    situations: Vec<Situation>,
}

#[derive(Default)]
struct SubjectLog {
    /// With how many copies are in each.
    present: BTreeMap<Situation, u64>,
    copies: u64,
    is_changed: bool,
    seen: BTreeSet<Situation>,
    /// The first time of each situation.
    firsts: Vec<Candidate>,
    peak: (u64, Candidate),
    /// When it was in the most situations at once.
    widest: Candidate,
    /// The first and the last time of each.
    occasions: BTreeMap<Occasion, (u64, u64)>,
}

type Counted = Vec<(Subject, Situation)>;

#[derive(Default)]
pub(super) struct Survey {
    logs: BTreeMap<Subject, SubjectLog>,
    changed: Vec<Subject>,
    /// What each copy counts for now.
    copies: BTreeMap<(u64, Rc<BacklogKey>), (MessageCopy, Counted)>,
    /// By `JmsServerId`, where events have told of it.
    hosts: BTreeMap<usize, ServerId>,
    /// Each client's first send or delivery, and the servers that it works inside and the links that it goes over.
    clients: BTreeMap<AppId, (u64, Vec<Subject>)>,
    /// Those of this instant, each with what it concerns.
    deliveries: Vec<(AppId, MessageId, Vec<Subject>)>,
    /// Of the send in a transaction whose copy is placed next.
    sender: Vec<Subject>,
    used: BTreeSet<Line>,
    pub sent: u64,
    /// The first instant that was not watched.
    pub end_ms: u64,
    /// It stopped at `MOST_WATCHED_EVENTS`.
    pub is_partial: bool,
    pub is_cut_short: bool,
}

impl Survey {
    /// `keep` is shown the run now and then, between two instants.
    pub fn of(mut run: CheckedRun, keep: &mut dyn FnMut(&CheckedRun)) -> Self {
        let (mut survey, last_ms, mut kept) = (Self::default(), horizon_ms(run.simulation.scenario()), 0);
        while let Some(at_ms) = run.simulation.next_ms().filter(|&at_ms| at_ms <= last_ms) {
            run.watch_before(at_ms.max(run.next_ms) + 1, &mut |simulation, events| {
                events.iter().for_each(|event| survey.observe(event, simulation));
            });
            survey.end_instant(&run.simulation, run.next_ms);
            (survey.end_ms, survey.is_cut_short) = (run.next_ms, run.is_cut_short());
            survey.is_partial = run.checker.events > MOST_WATCHED_EVENTS;
            if survey.is_partial || survey.is_cut_short {
                break;
            } else if run.checker.events > kept + EVENTS_BETWEEN_CHECKPOINTS {
                kept = run.checker.events;
                keep(&run);
            }
        }
        survey.copies.clear();
        survey
    }

    /// What holds a member's messages.
    fn holders(&self, member: MemberId, run: &Simulation) -> impl Iterator<Item = Subject> + use<> {
        let topology = run.engine().topology();
        let spec = &topology.members[member];
        let home = topology.placements[topology.jms_servers[spec.jms_server].placement].preferred;
        let host = self.hosts.get(&spec.jms_server.index()).copied().unwrap_or(home);
        let store = topology.jms_servers[spec.jms_server].store_instance.map(Subject::Store);
        let link = spec.imported.as_ref().map(|imported| Subject::Link(imported.link));
        [Subject::Domain, Subject::Server(host)].into_iter().chain(store).chain(link)
    }

    /// A client, and the servers and links whose loss it feels.
    fn users(&mut self, app: AppId, via: ServerId, at_ms: u64, run: &Simulation) -> Vec<Subject> {
        let (_, inside) = self.clients.entry(app).or_insert_with(|| {
            let inside = run.work_servers(app);
            let is_local = inside.contains(&via) && !run.is_bridge(app);
            let inside = inside.into_iter().filter(|_| !is_local).map(Subject::Server);
            (at_ms, inside.chain(run.engine().links_of(app).into_iter().map(Subject::Link)).collect())
        });
        inside.iter().copied().chain([Subject::Server(via), Subject::Client(app)]).collect()
    }

    fn note_call(
        &mut self,
        occasion: Occasion,
        (app, via): (AppId, ServerId),
        member: MemberId,
        at_ms: u64,
        run: &Simulation,
    ) -> Vec<Subject> {
        let users = self.users(app, via, at_ms, run);
        for subject in self.holders(member, run).chain(users.iter().copied()) {
            self.note(subject, occasion, at_ms);
        }
        if self.clients[&app].0 < at_ms {
            users.iter().for_each(|&subject| self.note(subject, Occasion::Connected(app), at_ms));
        }
        users
    }

    fn note(&mut self, subject: Subject, occasion: Occasion, at_ms: u64) {
        self.logs.entry(subject).or_default().occasions.entry(occasion).or_insert((at_ms, at_ms)).1 = at_ms;
    }

    fn observe(&mut self, &Event { at_ms, ref kind }: &Event, run: &Simulation) {
        match *kind {
            EventKind::Sent { app, via, member, in_transaction, .. } => {
                self.sent += 1;
                let users = self.note_call(Occasion::Send(app), (app, via), member, at_ms, run);
                if in_transaction {
                    self.sender = users;
                }
            }
            EventKind::Arrived { member, .. } => {
                self.used.insert(destination_line(run.engine().topology(), member));
            }
            EventKind::Placed(ref copy) => {
                let is_staged = copy.backlog_key.holder == Holder::Staged;
                let sender = if is_staged { std::mem::take(&mut self.sender) } else { Vec::new() };
                self.move_copy(copy, &sender, false, run);
                if copy.message.content.unit_of_order.is_some() && !is_staged {
                    let waits = Occasion::UnitWaits(destination_line(run.engine().topology(), copy.member));
                    self.holders(copy.member, run).for_each(|subject| self.note(subject, waits, at_ms + 1));
                }
            }
            EventKind::Delivered { ref copy, app, via } => {
                let users = self.note_call(Occasion::Delivery(app), (app, via), copy.member, at_ms, run);
                let subjects = self.holders(copy.member, run).chain(users.iter().copied()).collect();
                self.deliveries.push((app, copy.message.id, subjects));
                self.move_copy(copy, &users, true, run);
            }
            EventKind::Returned { ref copy, .. } => self.move_copy(copy, &[], false, run),
            EventKind::Removed { ref copy, fate } => {
                let counted = self.forget(copy);
                if fate == Fate::HandedOn && copy.backlog_key.holder == Holder::Staged {
                    counted.into_iter().for_each(|(subject, _)| self.note(subject, Occasion::Commit, at_ms));
                }
            }
            EventKind::JmsServerChanged { jms_server, host, running: true } => {
                self.hosts.insert(jms_server.index(), host);
                let members = &run.engine().topology().members;
                let moved = self.copies.values().filter(|(copy, _)| members[copy.member].jms_server == jms_server);
                let moved: Vec<_> = moved.map(|(copy, _)| copy.clone()).collect();
                moved.iter().for_each(|copy| self.move_copy(copy, &[], false, run));
            }
            EventKind::JmsServerChanged { running: false, .. }
            | EventKind::Routed { .. }
            | EventKind::SendBlocked { .. }
            | EventKind::SendFailed { .. }
            | EventKind::Seeded { .. }
            | EventKind::Consumer(_)
            | EventKind::Unclaimed { .. }
            | EventKind::Bridged { .. }
            | EventKind::Prefetched { .. }
            | EventKind::ServerChanged { .. }
            | EventKind::StoreChanged { .. }
            | EventKind::SideChanged { .. }
            | EventKind::LinkChanged { .. }
            | EventKind::Log(_) => {}
        }
    }

    fn move_copy(&mut self, copy: &MessageCopy, users: &[Subject], is_delivered: bool, run: &Simulation) {
        self.forget(copy);
        let destination = destination_line(run.engine().topology(), copy.member);
        let is_volatile = !copy.message.is_persistent() || matches!(copy.backlog_key.holder, Holder::NonDurable { .. });
        let held = match copy.backlog_key.holder {
            Holder::Staged => Situation::InTransaction,
            Holder::Forwarder { .. } => Situation::Replicating(destination),
            Holder::Queue | Holder::Durable { .. } | Holder::NonDurable { .. } => {
                Situation::Holding { destination, is_volatile }
            }
        };
        let mut counted = Vec::new();
        for subject in self.holders(copy.member, run).chain(users.iter().copied()) {
            if !counted.contains(&(subject, held)) {
                counted.push((subject, held));
                counted.extend(is_delivered.then_some((subject, Situation::Working { is_volatile })));
            }
        }
        counted.iter().for_each(|&(subject, situation)| self.count(subject, situation, true));
        self.copies.insert((copy.arrival, copy.backlog_key.clone()), (copy.clone(), counted));
    }

    fn forget(&mut self, copy: &MessageCopy) -> Counted {
        let counted = self.copies.remove(&(copy.arrival, copy.backlog_key.clone())).map(|it| it.1).unwrap_or_default();
        counted.iter().for_each(|&(subject, situation)| self.count(subject, situation, false));
        counted
    }

    fn count(&mut self, subject: Subject, situation: Situation, begins: bool) {
        let log = self.logs.entry(subject).or_default();
        let change = |count: u64| if begins { count + 1 } else { count - 1 };
        let count = log.present.entry(situation).or_default();
        *count = change(*count);
        if *count == 0 {
            log.present.remove(&situation);
        }
        if !matches!(situation, Situation::Working { .. }) {
            log.copies = change(log.copies);
        }
        if !std::mem::replace(&mut log.is_changed, true) {
            self.changed.push(subject);
        }
    }

    fn end_instant(&mut self, run: &Simulation, at_ms: u64) {
        let mut in_hand = BTreeMap::new();
        for (app, message, subjects) in std::mem::take(&mut self.deliveries) {
            if in_hand.entry(app).or_insert_with(|| run.acknowledged_in_hand(app)).contains(&message) {
                subjects.into_iter().for_each(|subject| self.note(subject, Occasion::AcknowledgedWork, at_ms));
            }
        }
        for subject in std::mem::take(&mut self.changed) {
            let Some(log) = self.logs.get_mut(&subject) else { continue };
            log.is_changed = false;
            let now = || Candidate { at_ms, situations: log.present.keys().copied().collect() };
            if log.present.keys().any(|situation| !log.seen.contains(situation)) {
                log.seen.extend(log.present.keys());
                log.firsts.push(now());
            }
            if log.copies > log.peak.0 {
                log.peak = (log.copies, now());
            }
            if log.present.len() > log.widest.situations.len() {
                log.widest = now();
            }
        }
    }

    /// Whether any message has reached this member's destination.
    pub fn has_used(&self, topology: &Topology, member: MemberId) -> bool {
        self.used.contains(&destination_line(topology, member))
    }

    /// All that was seen of a subject, without its times.
    pub fn habits(&self, subject: Subject) -> (Vec<Situation>, Vec<Occasion>) {
        let log = self.logs.get(&subject);
        log.map(|log| (log.seen.iter().copied().collect(), log.occasions.keys().copied().collect())).unwrap_or_default()
    }

    /// The most telling first. None for a client that does nothing.
    pub fn moments(&self, fault: &Fault, run: &Simulation, outage_ms: u64) -> Vec<Moment> {
        let (topology, name) = (run.engine().topology(), fault.subject());
        let of = |subject: Subject| self.logs.get(&subject).map(|log| log.moments(outage_ms)).unwrap_or_default();
        let mut moments = match fault {
            Fault::Crash(_) | Fault::Shutdown(_) | Fault::Partition(_) => {
                topology.servers.find(name).map(Subject::Server).map(of).unwrap_or_default()
            }
            Fault::RollingRestart(_) => [self.restart_moments(topology, name, outage_ms), of(Subject::Domain)].concat(),
            Fault::FailStore(_) => store_named(topology, name).map(Subject::Store).map(of).unwrap_or_default(),
            // At its peak a store needs no more room than it has.
            Fault::FillStore(_) => {
                let mut moments = store_named(topology, name).map(Subject::Store).map(of).unwrap_or_default();
                let rising =
                    |peak: &Moment| Moment { at_ms: peak.at_ms.saturating_sub(1), words: "while the backlog grows" };
                moments.splice(..0, moments.first().map(rising));
                moments
            }
            Fault::CutLink(_, module) => {
                let links = topology.links.iter().filter(|(_, link)| {
                    *link.resource.name == *name
                        && (module.is_none() || module.as_deref() == link.resource.module.as_deref())
                });
                links.flat_map(|(id, _)| of(Subject::Link(id))).collect()
            }
            Fault::KillClient(_) | Fault::LoseConfirmation(_) => {
                let apps = self.clients.keys().filter(|&&app| *run.client_name(app) == *name);
                let mut moments: Vec<_> = apps.flat_map(|&app| of(Subject::Client(app))).collect();
                let consumer = run.model().get(&ResourceKey::new(Kind::Consumer, name)).filter(|_| !moments.is_empty());
                moments.extend(
                    consumer.map(|it| Moment { at_ms: it.attributes.amount(&client::START), words: CONNECTING }),
                );
                moments
            }
        };
        if !fault.strikes_client() {
            // What holds no message may still be needed, as for its factory or its vote.
            if moments.is_empty() {
                moments.extend(of(Subject::Domain).into_iter().take(2));
            }
            // Where a client connects first may decide where it stays, and one that never tries again has one chance.
            let clients = Kind::CLIENTS.iter().flat_map(|&kind| run.model().of_kind(kind)).map(|it| &it.attributes);
            let starts = clients.filter(|it| !it.flag(&client::RECONNECT)).map(|it| it.amount(&client::START));
            moments.push(Moment { at_ms: 0, words: CONNECTING });
            for at_ms in starts.filter(|&at_ms| at_ms < self.end_ms) {
                let connected = Moment { at_ms: at_ms + 1, words: "just after a client has connected" };
                moments.extend([Moment { at_ms, words: CONNECTING }, connected]);
            }
        }
        let mut seen = BTreeSet::new();
        moments.retain(|moment| seen.insert(moment.at_ms));
        moments
    }

    /// The restart begins so that one server's turn comes at a moment of that server. The servers take turns in the list.
    fn restart_moments(&self, topology: &Topology, cluster: &str, outage_ms: u64) -> Vec<Moment> {
        let servers = topology.scopes.find(cluster).into_iter().flat_map(|id| &topology.scopes[id].servers);
        let mut ranked = Vec::new();
        for (&server, lead_ms) in servers.zip([0].into_iter().chain(restart_turns_ms(topology, cluster, outage_ms))) {
            let own = self.logs.get(&Subject::Server(server)).map(|log| log.moments(outage_ms)).unwrap_or_default();
            let early = own.into_iter().filter_map(|it| Some(Moment { at_ms: it.at_ms.checked_sub(lead_ms)?, ..it }));
            ranked.extend(early.enumerate());
        }
        ranked.order_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, moment)| moment).collect()
    }
}

impl SubjectLog {
    fn moments(&self, outage_ms: u64) -> Vec<Moment> {
        let (mut moments, mut open) = (Vec::new(), self.seen.clone());
        if self.peak.0 > 0 {
            moments.push(Moment { at_ms: self.peak.1.at_ms, words: "at the peak of the backlog" });
            open.retain(|situation| !self.peak.1.situations.contains(situation));
        }
        let mut occasions: Vec<_> = self.occasions.iter().map(|(&occasion, &times)| (occasion, times)).collect();
        occasions.order_by_key(|&(_, (first_ms, _))| first_ms);
        let at = |&(occasion, (at_ms, _)): &(Occasion, (u64, u64))| Moment { at_ms, words: occasion.words() };
        moments.extend(occasions.first().map(at));

        // As few moments as are inside every situation.
        while let Some(&wanted) = open.first() {
            let gain = |candidate: &&Candidate| candidate.situations.iter().filter(|it| open.contains(it)).count();
            let inside = self.firsts.iter().chain([&self.widest]).filter(|it| it.situations.contains(&wanted));
            let Some(best) = inside.rev().max_by_key(gain) else { break };
            moments.push(Moment { at_ms: best.at_ms, words: wanted.words() });
            open.retain(|situation| !best.situations.contains(situation));
        }

        let mut is_first_connected = true;
        for entry @ &(occasion, (first_ms, last_ms)) in &occasions {
            let is_wanted = match occasion {
                // An outage that is tried anyway may take in some of this client's calls.
                Occasion::Send(_) | Occasion::Delivery(_) => {
                    !moments.iter().any(|it| it.at_ms <= last_ms && first_ms < it.at_ms.saturating_add(outage_ms))
                }
                Occasion::Connected(_) => std::mem::take(&mut is_first_connected),
                Occasion::Commit | Occasion::AcknowledgedWork | Occasion::UnitWaits(_) => true,
            };
            moments.extend(is_wanted.then(|| at(entry)));
        }
        // Where they are few, each is tried for itself: one client's refusals can hide another's harm.
        if occasions.len() <= FEW_OCCASIONS {
            moments.extend(occasions.iter().map(at));
            // What only sends is harmed only in its calls.
            let last_ms = occasions.iter().map(|&(_, (_, last_ms))| last_ms + 1).max().filter(|_| self.peak.0 > 0);
            moments.extend(last_ms.map(|at_ms| Moment { at_ms, words: "after the last message" }));
        }
        moments
    }
}

/// The last instant to watch.
fn horizon_ms(scenario: &Scenario) -> u64 {
    let producers = || scenario.model.of_kind(Kind::Producer).map(|producer| &producer.attributes);
    let ends = producers().all(|values| values.has(&client::COUNT) || values.has(&client::STOP));
    let curves = producers().map(|values| {
        let points = values.get(&client::PER_SECOND).map(RatePoint::all).unwrap_or_default();
        points.last().map_or(0, |point| point.at_ms).max(3 * values.amount(&client::EVERY))
    });
    let planned_ms = curves.fold(last_planned_ms(scenario), u64::max);
    scenario.until_ms.unwrap_or(planned_ms + if ends { OPEN_END_MS } else { STEADY_MS })
}
