//! A running physical destination, and the bookkeeping that every copy of a message passes through.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::aside::aside;
use super::backlog::{Backlog, Entry, Role};
use super::chunk_map::ChunkMap;
use super::failure_policy::EarlierPolicy;
use super::flow::Alarm;
use super::send::Stamp;
use super::timer::Task;
use super::{
    BacklogId, BacklogKey, ConnectionId, Engine, EventKind, Fate, Holder, Loss, MessageCopy, Record, RecordKey, Repeat,
    Statistics, StoreWrite, Stored, Tally, saf, work,
};
use crate::domain::{self, MemberId, Operation, ServerId};

/// How a copy counts (STAT-1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CopyState {
    Current,
    Pending,
    /// Pending, and not yet in the store.
    Uncommitted,
}

#[derive(Clone)]
pub(super) struct Member {
    pub spec: Rc<domain::Member>,
    /// False once an edit removed it or, if temporary, once it was deleted.
    pub exists: bool,
    pub temporary: Option<ConnectionId>,
    pub running: bool,
    pub host: ServerId,
    /// Counts its stops, so that a pinned producer notices a failure that it slept through (LB-5).
    pub epoch: u32,
    pub has_store: bool,
    pub per_jvm_candidate: bool,
    /// The same for SAF, where a server with only failed-over members offers one too (SAF-6).
    pub exactly_once_candidate: bool,
    pub own_pauses: [bool; 3],
    /// Its own pauses and its JMS server's.
    pub pauses: [bool; 3],
    pub alarm: Alarm,
    pub statistics: Statistics,
    pub lost: u64,
    /// Oldest first.
    pub earlier_policies: Vec<EarlierPolicy>,
    /// The most messages that it has held since `restart_peaks`.
    pub peak: u64,
    /// The copies whose next delivery or forward is a repeat, and why.
    pub repeats_due: ChunkMap<(BacklogId, u64), Repeat>,
    /// A queue's one backlog, or a topic's subscriptions and forwarders.
    pub backlogs: Vec<BacklogId>,
    pub staging: BacklogId,
    /// For each topic message, how many copies are current and how many pending.
    pub copies: ChunkMap<u64, [u32; 2]>,
    pub work: BTreeMap<Rc<str>, work::Work>,
    pub earliest_expiration_ms: u64,
    /// Since when it has had messages but no consumer (LB-19).
    pub idle_since_ms: Option<u64>,
    pub forwarding: saf::Forwarding,
    pub stamp: Stamp,
}

impl Member {
    pub fn new(spec: Rc<domain::Member>, host: ServerId) -> Self {
        Self {
            spec,
            exists: false,
            temporary: None,
            running: false,
            host,
            epoch: 0,
            has_store: false,
            per_jvm_candidate: false,
            exactly_once_candidate: false,
            own_pauses: [false; 3],
            pauses: [false; 3],
            alarm: Alarm::default(),
            statistics: Statistics::default(),
            lost: 0,
            earlier_policies: Vec::new(),
            peak: 0,
            repeats_due: ChunkMap::default(),
            backlogs: Vec::new(),
            staging: BacklogId::default(),
            copies: ChunkMap::default(),
            work: BTreeMap::new(),
            earliest_expiration_ms: u64::MAX,
            idle_since_ms: None,
            forwarding: saf::Forwarding::default(),
            stamp: Stamp::default(),
        }
    }

    #[inline]
    pub fn is_paused(&self, operation: Operation) -> bool {
        self.pauses[operation as usize]
    }

    #[inline]
    pub fn refuses_sends(&self) -> bool {
        self.is_paused(Operation::Production) || self.is_paused(Operation::Insertion)
    }

    #[inline]
    pub fn delivers(&self) -> bool {
        self.running && !self.is_paused(Operation::Consumption)
    }

    #[inline]
    pub fn held(&self) -> Tally {
        let Statistics { current, pending, .. } = self.statistics;
        Tally { messages: current.messages + pending.messages, bytes: current.bytes + pending.bytes }
    }

    /// A topic message counts once: as current while any copy is, else as pending (QUO-1).
    #[inline(never)]
    fn count_topic_copy(&mut self, arrival: u64, from: Option<bool>, to: Option<bool>) -> (Option<bool>, Option<bool>) {
        let is_pending = |[current, pending]: [u32; 2]| (current + pending > 0).then_some(current == 0);
        let Some(copies) = self.copies.get_mut(&arrival) else {
            self.copies.insert(arrival, if to == Some(true) { [0, 1] } else { [1, 0] });
            return (None, to);
        };
        let before = is_pending(*copies);
        from.into_iter().for_each(|pending| copies[usize::from(pending)] -= 1);
        to.into_iter().for_each(|pending| copies[usize::from(pending)] += 1);
        let after = is_pending(*copies);
        if after.is_none() {
            self.copies.remove(&arrival);
        }
        (before, after)
    }
}

impl Tally {
    #[inline]
    pub(super) fn add(&mut self, bytes: u32) {
        self.messages += 1;
        self.bytes += u64::from(bytes);
    }

    #[inline]
    fn take(&mut self, bytes: u32) {
        self.messages -= 1;
        self.bytes -= u64::from(bytes);
    }
}

impl Engine {
    pub(super) fn add_backlog(&mut self, id: MemberId, holder: Holder, role: Role) -> BacklogId {
        let member = &mut self.members[id];
        let stored = member.temporary.is_none() && !matches!(holder, Holder::NonDurable { .. });
        let backlog_key = BacklogKey { destination: self.topology.members.key(id).clone(), holder };
        let is_staging = matches!(role, Role::Staging);
        let backlog =
            self.backlogs.insert(Backlog::new(id, backlog_key, role, stored, member.spec.settings.sort_keys.clone()));
        if is_staging {
            member.staging = backlog;
        } else {
            member.backlogs.push(backlog);
        }
        backlog
    }

    /// Brings a member into being, empty and not yet running.
    pub(super) fn create_member(&mut self, id: MemberId) {
        self.members[id].exists = true;
        self.add_backlog(id, Holder::Staged, Role::Staging);
        let spec = &self.members[id].spec;
        if !spec.is_topic {
            self.add_backlog(id, Holder::Queue, if spec.imported.is_some() { Role::Imported } else { Role::Queue });
        }
    }

    /// A copy begins. The caller keeps the entry somewhere that matches `copy_state`.
    #[inline]
    pub(super) fn place(&mut self, id: BacklogId, entry: &Entry, copy_state: CopyState) {
        let backlog = &mut self.backlogs[id];
        backlog.copies += 1;
        self.copies_held += 1;
        let (member, is_stored) = (backlog.member, backlog.stored && entry.message.is_persistent());
        if self.recount(member, entry, None, Some(copy_state)) {
            self.update_alarms(member);
        }
        if entry.message.expiration_ms != 0 {
            self.note_expiration(member, entry.message.expiration_ms);
        }
        self.emit(|engine| EventKind::Placed(engine.copy(id, entry)));
        if is_stored && copy_state != CopyState::Uncommitted {
            self.store(id, entry, None);
        }
    }

    /// A copy ends. The caller has taken the entry from where it was kept.
    #[inline]
    pub(super) fn remove(&mut self, id: BacklogId, entry: &Entry, copy_state: CopyState, fate: Fate) {
        self.emit(|engine| EventKind::Removed { copy: engine.copy(id, entry), fate });
        if copy_state != CopyState::Uncommitted && self.is_stored(id, entry) {
            self.copies_stored -= 1;
            self.write(id, entry, |engine| StoreWrite::Remove(engine.key_of(id, entry.arrival)));
        }
        let backlog = &mut self.backlogs[id];
        backlog.copies -= 1;
        self.copies_held -= 1;
        let member = backlog.member;
        // A commit or an assembly puts the message straight back, and checks the thresholds then.
        let stays = fate == Fate::HandedOn && matches!(backlog.role, Role::Staging);
        if backlog.ended && backlog.copies == 0 {
            aside(|| drop(self.backlogs.remove(id)));
        } else if entry.message.content.unit_of_order.is_some() {
            self.mark_dirty(id);
        }
        if !self.members[member].repeats_due.is_empty() {
            aside(|| self.members[member].repeats_due.remove(&(id, entry.arrival)));
        }
        if self.recount(member, entry, Some(copy_state), None) && !stays {
            self.update_alarms(member);
        }
        match fate {
            Fate::Acknowledged(_) => {
                self.ledger.consumed += 1;
                if let Some(latencies) = &mut self.observer.latencies {
                    latencies.record(self.now_ms.saturating_sub(entry.message.timestamp_ms));
                }
            }
            Fate::HandedOn => {}
            Fate::DeadLettered(Some(_)) | Fate::Expired(Some(_)) => self.ledger.moved_to_error += 1,
            Fate::DeadLettered(None) => self.ledger.discarded += 1,
            Fate::Expired(None) => self.ledger.expired += 1,
            Fate::RolledBack => self.ledger.rolled_back += 1,
            Fate::Lost(loss) => self.count_loss(member, loss),
        }
    }

    #[inline(never)]
    pub(super) fn count_loss(&mut self, member: MemberId, loss: Loss) {
        *self.ledger.lost.entry(loss).or_default() += 1;
        self.members[member].lost += 1;
    }

    /// Ends the waiting copies that `wanted` picks.
    pub(super) fn remove_waiting(
        &mut self,
        id: BacklogId,
        fate: Fate,
        wanted: impl FnMut(u64, &crate::jms::Message) -> bool,
    ) -> Vec<Entry> {
        let taken = self.backlogs[id].extract(wanted);
        for (entry, delayed) in &taken {
            self.remove(id, entry, if *delayed { CopyState::Pending } else { CopyState::Current }, fate);
        }
        self.schedule_release(id);
        taken.into_iter().map(|(entry, _)| entry).collect()
    }

    /// Moves a copy between the counters, and charges or frees its quota. True if thresholds watch the counters.
    #[inline]
    pub(super) fn recount(
        &mut self,
        id: MemberId,
        entry: &Entry,
        from: Option<CopyState>,
        to: Option<CopyState>,
    ) -> bool {
        let member = &mut self.members[id];
        let (pool, jms_server) = (&mut self.quotas[member.spec.quota], &mut self.jms_servers[member.spec.jms_server]);
        let is_watched = member.spec.settings.thresholds.is_some() || jms_server.has_thresholds;
        let is_pending = |copy_state: CopyState| copy_state != CopyState::Current;
        let (mut from, mut to) = (from.map(is_pending), to.map(is_pending));
        if member.spec.is_topic {
            (from, to) = member.count_topic_copy(entry.arrival, from, to);
        }
        if from == to {
            return is_watched;
        }
        let bytes = entry.message.size_bytes;
        let Statistics { current, pending, .. } = &mut member.statistics;
        if let Some(was_pending) = from {
            if was_pending { &mut *pending } else { &mut *current }.take(bytes);
        }
        if let Some(is_pending) = to {
            if is_pending { pending } else { current }.add(bytes);
        }
        if from.is_some() && to.is_some() {
            return is_watched;
        }
        if to.is_some() {
            self.load.bytes_held += entry.message.footprint_bytes();
            pool.used.add(bytes);
            jms_server.held.add(bytes);
            let (held, high) = (member.held(), &mut member.statistics.high);
            *high = Tally { messages: high.messages.max(held.messages), bytes: high.bytes.max(held.bytes) };
            member.peak = member.peak.max(held.messages);
            self.observer.held += 1;
            self.observer.peak = self.observer.peak.max(self.observer.held);
        } else {
            self.observer.held -= 1;
            self.load.bytes_held -= entry.message.footprint_bytes();
            pool.used.take(bytes);
            jms_server.held.take(bytes);
            if !pool.waiters.is_empty() {
                self.tasks.push_back(Task::AdmitWaiters(member.spec.quota));
            }
        }
        is_watched
    }

    pub(super) fn copy(&self, id: BacklogId, entry: &Entry) -> MessageCopy {
        let backlog = &self.backlogs[id];
        MessageCopy {
            member: backlog.member,
            backlog_key: backlog.backlog_key.clone(),
            arrival: entry.arrival,
            message: entry.message.clone(),
        }
    }

    #[inline]
    pub(super) fn is_stored(&self, id: BacklogId, entry: &Entry) -> bool {
        entry.message.is_persistent() && self.backlogs[id].stored
    }

    pub(super) fn store(&mut self, id: BacklogId, entry: &Entry, prepared: Option<&Rc<str>>) {
        self.copies_stored += u64::from(self.is_stored(id, entry));
        self.write(id, entry, |engine| StoreWrite::Add(engine.record_of(id, entry, prepared.cloned())));
    }

    #[inline]
    pub(super) fn write(&mut self, id: BacklogId, entry: &Entry, describe: impl FnOnce(&Self) -> StoreWrite) {
        if self.observer.interest.writes && self.is_stored(id, entry) {
            aside(|| {
                let write = describe(self);
                self.observer.writes.push(write);
            });
        }
    }

    pub(super) fn key_of(&self, id: BacklogId, arrival: u64) -> RecordKey {
        RecordKey { backlog_key: self.backlogs[id].backlog_key.clone(), arrival }
    }

    pub(super) fn record_of(&self, id: BacklogId, entry: &Entry, prepared: Option<Rc<str>>) -> Record {
        Record {
            key: self.key_of(id, entry.arrival),
            stored: Stored::Message { message: entry.message.clone(), prepared },
        }
    }
}
