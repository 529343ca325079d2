//! Follows every copy of every message through a run's events (REH-4). It shares no state with the engine.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Harm;
use crate::domain::{Id, JmsServerId, MemberId, ServerId, StoreId, Topology};
use crate::engine::{
    AppId, ChunkMap, Event, EventKind, Fate, Holder, Layer, Loss, MessageCopy, Origin, ReturnCause, ServerState,
    StoreState,
};
use crate::jms::{JmsError, MessageId};

/// A message that has come this often is in an endless loop: its deliveries are no progress.
const LOOPING_DELIVERIES: u32 = 1000;

/// A queue or topic with all its members, or one holder of copies on a topic's member.
pub(super) type Line = u32;

pub(super) fn destination_line(topology: &Topology, member: MemberId) -> Line {
    topology.members[member].distributed.map_or(3 * member.index(), |id| 3 * id.index() + 1) as Line
}

#[derive(Clone, Copy)]
pub(super) struct HeldCopy {
    pub member: MemberId,
    pub message: MessageId,
    pub is_staged: bool,
    /// Who has it in hand, or has yet to acknowledge it.
    delivered_to: Option<AppId>,
    is_dead_letter: bool,
}

impl HeldCopy {
    pub fn is_waiting(&self) -> bool {
        self.delivered_to.is_none() && !self.is_dead_letter
    }
}

#[derive(Clone, Copy)]
pub(super) struct LostCopy {
    pub member: MemberId,
    pub loss: Loss,
    /// No durable subscription of its topic had had a message yet.
    pub is_early: bool,
    pub delivered_to: Option<AppId>,
}

#[derive(Clone, Copy)]
pub(super) struct Repeats {
    pub count: u64,
    pub member: MemberId,
    pub app: AppId,
}

/// A send that was not persistent, and what decided so.
#[derive(Clone, Copy)]
pub(super) struct VolatileSend {
    pub app: AppId,
    pub member: MemberId,
    pub layer: Layer,
}

/// A clone follows a clone of the run.
#[derive(Clone, Default)]
pub(super) struct HarmChecker {
    holders: Rc<BTreeMap<(MemberId, Holder), Line>>,
    /// By arrival.
    held: ChunkMap<(u64, Line), HeldCopy>,
    waiting: u64,
    /// True once it has been delivered again.
    delivered: ChunkMap<(MessageId, Line), bool>,
    /// A topic's messages of which some copy has come to a proper end, by destination.
    settled: ChunkMap<(MessageId, Line), ()>,
    lost: ChunkMap<(MessageId, Line), LostCopy>,
    volatile: ChunkMap<MessageId, VolatileSend>,
    /// The topics on which a durable subscription has had a message.
    subscribed: BTreeSet<Line>,
    /// The copies that are placed next have been dead-lettered.
    is_error_move: bool,
    /// By destination.
    pub repeats: BTreeMap<Line, Repeats>,
    /// To these a second delivery is no repeat: what counts is what they send on.
    pub bridges: BTreeSet<AppId>,
    crossed: ChunkMap<(MessageId, AppId), ()>,
    /// What each bridge has lost and repeated, with a member where it did.
    pub bridge_harms: BTreeMap<(Harm, AppId), (u64, MemberId)>,
    /// The imported destinations from which a member has had messages.
    pub forwarders: BTreeSet<(Line, MemberId)>,
    /// The imported destinations that were sent messages, with true for non-persistent ones.
    pub modes: BTreeSet<(Line, bool)>,
    pub has_cut_link: bool,
    pub refusals: BTreeMap<AppId, (JmsError, Option<MemberId>)>,
    pub stopped: BTreeSet<JmsServerId>,
    pub ever_stopped: BTreeSet<JmsServerId>,
    /// The distributed destinations of which no member has run at some time.
    pub closed: BTreeSet<Line>,
    /// A server has been FAILED.
    pub ever_failed: bool,
    pub failed_stores: BTreeSet<StoreId>,
    /// The first server that a partition has cut off.
    pub cut_off: Option<ServerId>,
    pub ever_down: BTreeSet<ServerId>,
    /// When a message last got on, or is due to.
    pub progress_ms: u64,
    pub events: u64,
    pub events_at_progress: u64,
    /// Once it is set: how many copies waited after each instant in which that changed.
    pub backlog: Option<Vec<(u64, u64)>>,
}

impl HarmChecker {
    pub fn observe(&mut self, Event { at_ms, kind }: &Event, topology: &Topology) {
        self.events += 1;
        let waiting = self.waiting;
        match *kind {
            EventKind::Sent { app, member, ref message, layers, .. } => {
                if !message.is_persistent() {
                    self.volatile.insert(message.id, VolatileSend { app, member, layer: layers.delivery_mode });
                }
                self.note_progress(*at_ms);
            }
            EventKind::SendFailed { app, member, message, ref error } => {
                self.refusals.insert(app, (error.clone(), member));
                if let Some((message, member)) = message.zip(member) {
                    self.lost.remove(&(message, destination_line(topology, member)));
                }
            }
            EventKind::LinkChanged { up, .. } => self.has_cut_link |= !up,
            EventKind::Arrived { member, origin, ref message } => {
                if topology.members[member].imported.is_some() {
                    self.modes.insert((destination_line(topology, member), !message.is_persistent()));
                }
                self.is_error_move = matches!(origin, Origin::ErrorMove(_));
                if let Origin::StoreAndForward(from) = origin {
                    self.forwarders.insert((destination_line(topology, member), from));
                }
            }
            EventKind::Bridged { app, from, message, copy } => self.cross(app, (from, message), copy, topology),
            EventKind::Placed(ref copy) => self.place(copy, topology),
            EventKind::Unclaimed { member, message } => {
                let is_early = !self.subscribed.contains(&destination_line(topology, member));
                let lost = LostCopy { member, loss: Loss::NoSubscriber, is_early, delivered_to: None };
                self.lost.insert((message, destination_line(topology, member)), lost);
            }
            EventKind::Delivered { ref copy, app, .. } if copy.message.delivery_count < LOOPING_DELIVERIES => {
                self.deliver(copy, app, topology);
                self.note_progress(*at_ms);
            }
            EventKind::Returned { ref copy, cause, delay_ms, .. } => {
                self.hand(copy, None, topology);
                if cause != ReturnCause::Unseen && copy.message.delivery_count < LOOPING_DELIVERIES {
                    self.note_progress(at_ms.saturating_add(delay_ms));
                }
            }
            EventKind::Removed { ref copy, fate } => {
                self.remove(copy, fate, topology);
                self.note_progress(*at_ms);
            }
            EventKind::JmsServerChanged { jms_server, running: true, .. } => drop(self.stopped.remove(&jms_server)),
            EventKind::JmsServerChanged { jms_server, running: false, .. } => {
                self.stopped.insert(jms_server);
                self.ever_stopped.insert(jms_server);
                for &member in &topology.jms_servers[jms_server].members {
                    let family = topology.members[member].distributed.map(|id| &topology.distributed[id].members);
                    if family.is_some_and(|all| {
                        all.iter().all(|it| self.stopped.contains(&topology.members[it.member].jms_server))
                    }) {
                        self.closed.insert(destination_line(topology, member));
                    }
                }
            }
            EventKind::StoreChanged { store, state } => {
                self.failed_stores.extend((!matches!(state, StoreState::Open | StoreState::Closed)).then_some(store));
            }
            EventKind::SideChanged { server, .. } => self.cut_off = self.cut_off.or(Some(server)),
            EventKind::ServerChanged { server, state } => {
                self.ever_failed |= state == ServerState::Failed;
                self.ever_down.extend((state != ServerState::Running).then_some(server));
            }
            EventKind::Delivered { .. }
            | EventKind::Routed { .. }
            | EventKind::SendBlocked { .. }
            | EventKind::Seeded { .. }
            | EventKind::Consumer(_)
            | EventKind::Prefetched { .. }
            | EventKind::Log(_) => {}
        }
        if let Some(backlog) = self.backlog.as_mut().filter(|_| self.waiting != waiting) {
            backlog.pop_if(|(last_ms, _)| last_ms == at_ms);
            backlog.push((*at_ms, self.waiting));
        }
    }

    /// What has failed so far is not the doing of the fault that strikes next.
    pub fn forget_failures(&mut self) {
        (
            self.refusals,
            self.closed,
            self.ever_down,
            self.ever_failed,
            self.failed_stores,
            self.cut_off,
            self.has_cut_link,
        ) = Default::default();
        self.ever_stopped = self.stopped.clone();
    }

    pub fn note_progress(&mut self, at_ms: u64) {
        (self.progress_ms, self.events_at_progress) = (self.progress_ms.max(at_ms), self.events);
    }

    fn line(&mut self, copy: &MessageCopy, topology: &Topology) -> Line {
        if !topology.members[copy.member].is_topic {
            return destination_line(topology, copy.member);
        }
        let (key, next) = ((copy.member, copy.backlog_key.holder.clone()), 3 * self.holders.len() as Line + 2);
        self.holders.get(&key).copied().unwrap_or_else(|| *Rc::make_mut(&mut self.holders).entry(key).or_insert(next))
    }

    fn place(&mut self, copy: &MessageCopy, topology: &Topology) {
        let is_staged = copy.backlog_key.holder == Holder::Staged;
        let is_dead_letter = self.is_error_move && !is_staged;
        let held =
            HeldCopy { member: copy.member, message: copy.message.id, is_staged, delivered_to: None, is_dead_letter };
        let line = self.line(copy, topology);
        self.held.insert((copy.arrival, line), held);
        if matches!(copy.backlog_key.holder, Holder::Durable { .. }) {
            self.subscribed.insert(destination_line(topology, copy.member));
        }
        self.waiting += u64::from(held.is_waiting());
        self.note_progress(copy.message.delivery_time_ms);
    }

    /// Gives the copy's line.
    fn hand(&mut self, copy: &MessageCopy, to: Option<AppId>, topology: &Topology) -> Line {
        let line = self.line(copy, topology);
        if let Some(held) = self.held.get_mut(&(copy.arrival, line)) {
            self.waiting -= u64::from(held.is_waiting());
            held.delivered_to = to;
            self.waiting += u64::from(held.is_waiting());
        }
        line
    }

    fn cross(
        &mut self,
        app: AppId,
        (from, message): (MemberId, MessageId),
        copy: Option<(MemberId, MessageId)>,
        topology: &Topology,
    ) {
        let (harm, member) = match copy {
            None => (Harm::Lost, from),
            Some(_) if self.crossed.get(&(message, app)).is_none() => return self.crossed.insert((message, app), ()),
            Some((to, id)) => {
                // With its id preserved, its consumer would count it once more.
                self.delivered.insert((id, destination_line(topology, to)), true);
                (Harm::Repeated, to)
            }
        };
        self.bridge_harms.entry((harm, app)).or_insert((0, member)).0 += 1;
    }

    fn deliver(&mut self, copy: &MessageCopy, app: AppId, topology: &Topology) {
        let key = (copy.message.id, self.hand(copy, Some(app), topology));
        match self.delivered.get(&key) {
            _ if self.bridges.contains(&app) => {}
            None => self.delivered.insert(key, false),
            Some(false) => {
                self.delivered.insert(key, true);
                let repeats = self.repeats.entry(destination_line(topology, copy.member));
                let count = &mut repeats.or_insert(Repeats { count: 0, member: copy.member, app });
                **count = Repeats { count: count.count + 1, member: copy.member, app };
            }
            Some(true) => {}
        }
    }

    fn remove(&mut self, copy: &MessageCopy, fate: Fate, topology: &Topology) {
        let line = self.line(copy, topology);
        let Some(held) = self.held.remove(&(copy.arrival, line)) else { return };
        self.waiting -= u64::from(held.is_waiting());
        let key = (held.message, destination_line(topology, held.member));
        match fate {
            // A member that is down has no subscriber to miss its replica: the message's own fate decides.
            Fate::Lost(Loss::ReplicaUnreachable) if self.lost.get(&key).is_some() => {}
            // An administrator's own doing is no harm.
            Fate::Lost(Loss::Deleted | Loss::RemovedByEdit) => {}
            Fate::Lost(loss) => self
                .lost
                .insert(key, LostCopy { member: held.member, loss, is_early: false, delivered_to: held.delivered_to }),
            Fate::Acknowledged(_) | Fate::Expired(_) | Fate::DeadLettered(_)
                if topology.members[held.member].is_topic =>
            {
                self.settled.insert(key, ())
            }
            Fate::Acknowledged(_) | Fate::Expired(_) | Fate::DeadLettered(_) | Fate::HandedOn | Fate::RolledBack => {}
        }
    }

    /// The copies that nobody has in hand, but for dead letters.
    pub fn waiting(&self) -> u64 {
        self.waiting
    }

    pub fn held(&self) -> impl Iterator<Item = &HeldCopy> {
        self.held.iter().map(|(_, copy)| copy)
    }

    /// The messages of which a copy was lost, and no other has come to a proper end or is still held.
    pub fn lost(&self, topology: &Topology) -> impl Iterator<Item = (MessageId, LostCopy)> {
        let held = self.held().filter(|_| !self.lost.is_empty());
        let held: BTreeSet<_> = held.map(|copy| (copy.message, destination_line(topology, copy.member))).collect();
        let gone = self.lost.iter().filter(move |(key, _)| self.settled.get(key).is_none() && !held.contains(key));
        gone.map(|&((message, _), copy)| (message, copy))
    }

    pub fn volatile_send(&self, message: MessageId) -> Option<VolatileSend> {
        self.volatile.get(&message).copied()
    }
}
