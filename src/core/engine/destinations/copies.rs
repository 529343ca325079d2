//! The life of a copy: it arrives, waits or is held back, is lent to a session, and ends.

use std::rc::Rc;

use super::backlog::SortPosition;
use super::member::CopyCounts;
use super::{Backlog, BacklogEntry, BacklogKind, Claimant, CopyState, Destinations, ErrorMove, Publisher, Statistics};
use crate::domain::{MemberId, Operation};
use crate::engine::chunk_map::ChunkMap;
use crate::engine::clock::{FollowUp, Timer};
use crate::engine::env::Env;
use crate::engine::ids::{AppId, BacklogId, ConsumerId};
use crate::engine::journal::{EventKind, Fate, Loss, MessageCopy, Origin, Repeat};
use crate::engine::stores::CopyRef;
use crate::jms::{DeliveryMode, Message};

impl Backlog {
    /// For an event.
    pub fn describe(&self, entry: &BacklogEntry) -> MessageCopy {
        let (backlog_key, message) = (self.key.clone(), entry.message.clone());
        MessageCopy { member: self.member(), backlog_key, arrival: entry.arrival, message }
    }

    /// For the stores.
    pub fn copy_ref<'a>(&'a self, entry: &'a BacklogEntry) -> CopyRef<'a> {
        CopyRef { backlog: &self.key, arrival: entry.arrival, message: &entry.message }
    }
}

/// A topic message counts once: as current while any copy is, else as pending (QUO-1). Takes a copy's move between
/// the counters, where true is pending, and gives the message's.
fn count_topic_copy(
    counts: &mut ChunkMap<u64, CopyCounts>,
    arrival: u64,
    from: Option<bool>,
    to: Option<bool>,
) -> (Option<bool>, Option<bool>) {
    let is_pending = |copies: CopyCounts| (copies.current + copies.pending > 0).then_some(copies.current == 0);
    let moved = |CopyCounts { current, pending }| CopyCounts {
        current: current + u32::from(to == Some(false)) - u32::from(from == Some(false)),
        pending: pending + u32::from(to == Some(true)) - u32::from(from == Some(true)),
    };
    let Some(copies) = counts.get_mut(&arrival) else {
        counts.insert(arrival, moved(CopyCounts::default()));
        return (None, to);
    };
    let before = is_pending(*copies);
    *copies = moved(*copies);
    let after = is_pending(*copies);
    if after.is_none() {
        counts.remove(&arrival);
    }
    (before, after)
}

impl Destinations {
    pub fn last_arrival(&self) -> u64 {
        self.last_arrival
    }

    /// Numbers a message for a member, and gives it what that member adds to every message.
    #[inline(always)]
    pub fn admit(&mut self, env: &Env, id: MemberId, mut message: Message) -> BacklogEntry {
        if !env.stores.has_store(id) {
            message.delivery_mode = DeliveryMode::NonPersistent;
        }
        let member = &mut self.members[id];
        if member.spec.settings.default_unit_of_order && message.content.unit_of_order.is_none() {
            let unit: Rc<str> = format!("UOO-{}", member.spec.resource.name).into();
            let user = message.content.user_id.clone();
            member.stamp.apply(&mut message.content, Some(&unit), user.as_ref());
        }
        self.last_arrival += 1;
        BacklogEntry { arrival: self.last_arrival, message }
    }

    /// The member counts a message as received. Its copies are added next.
    #[inline(always)]
    pub fn count_arrival(&mut self, env: &mut Env, id: MemberId, message: &Message, origin: Origin) {
        env.emit(|| EventKind::Arrived { member: id, message: message.clone(), origin });
        if origin != Origin::Assembly {
            let statistics = &mut self.members[id].statistics;
            statistics.received.add(message.size_bytes);
            statistics.received_in_run += 1;
            env.journal.count_arrival_on(self.members[id].host);
        }
    }

    /// Adds a copy to a backlog, unless it can go straight to the next consumer in turn that `takes` it. Then it is
    /// lent, and given back with that consumer.
    #[inline(always)]
    #[must_use]
    pub fn add(
        &mut self,
        env: &mut Env,
        id: BacklogId,
        entry: BacklogEntry,
        due_ms: u64,
        takes: impl Fn(ConsumerId, &Backlog, &Message) -> bool,
    ) -> Option<(ConsumerId, BacklogEntry)> {
        let (backlog, now_ms) = (&mut self.backlogs[id], env.now_ms());
        let member = &self.members[backlog.member()];
        if due_ms > now_ms || member.is_paused(Operation::Insertion) {
            self.place(env, id, &entry, CopyState::Pending);
            self.page_out_if_over(env, id, &entry);
            self.hold_back(env, id, entry, due_ms);
            return None;
        }
        let bypass = backlog.can_bypass(&entry.message) && member.delivers() && !entry.message.has_expired(now_ms);
        if bypass
            && let Some(consumer) = backlog.take_turn(|consumer, backlog| takes(consumer, backlog, &entry.message))
        {
            backlog.lent += 1;
            self.place_inline(env, id, &entry, CopyState::Pending);
            return Some((consumer, entry));
        }
        self.place(env, id, &entry, CopyState::Current);
        let to_page = self.is_over_buffer(id).then(|| entry.clone());
        self.backlogs[id].insert(entry);
        to_page.into_iter().for_each(|newest| self.page_out_furthest(env, id, &newest));
        if !bypass {
            self.mark_dirty(&mut env.clock, id);
        }
        None
    }

    /// Hides a pending copy until it is due and insertion is not paused (MSG-11, RED-1, PAUSE-2).
    pub(super) fn hold_back(&mut self, env: &mut Env, id: BacklogId, entry: BacklogEntry, due_ms: u64) {
        let (backlog, due_ms) = (&mut self.backlogs[id], due_ms.max(env.now_ms()));
        let is_soonest = backlog.next_due_ms().is_none_or(|next_ms| due_ms < next_ms);
        backlog.delay(due_ms, entry);
        if is_soonest {
            self.schedule_release(env, id);
        }
    }

    pub(super) fn schedule_release(&self, env: &mut Env, id: BacklogId) {
        let backlog = self.backlogs.get(id).filter(|backlog| self.members[backlog.member()].inserts());
        env.clock.set(Timer::Release(id), backlog.and_then(Backlog::next_due_ms));
    }

    pub fn release_due(&mut self, env: &mut Env, id: BacklogId) {
        let Some(backlog) = self.backlogs.get(id) else { return };
        if self.members[backlog.member()].inserts() {
            while let Some(entry) = self.backlogs[id].pop_due(env.now_ms()) {
                self.make_current(env, id, entry);
            }
        }
        self.wake_backlog(env, id);
    }

    /// Sets a backlog's timer, and has it dealt out.
    pub fn wake_backlog(&mut self, env: &mut Env, id: BacklogId) {
        self.schedule_release(env, id);
        self.mark_dirty(&mut env.clock, id);
    }

    /// A pending copy takes its place among the waiting ones.
    pub(super) fn make_current(&mut self, env: &mut Env, id: BacklogId, entry: BacklogEntry) {
        self.recount(env, self.backlogs[id].member(), &entry, Some(CopyState::Pending), Some(CopyState::Current));
        self.backlogs[id].insert(entry);
    }

    /// Lends the next message for a selector index and a claimant. On the way it ends those that have expired (EXP-4)
    /// or were out of redeliveries at a reload (RED-8), and stops at one that must first reach its error destination.
    #[inline(always)]
    pub fn lend_next(
        &mut self,
        env: &mut Env,
        id: BacklogId,
        index: Option<usize>,
        claimant: Claimant,
    ) -> Result<Option<BacklogEntry>, ErrorMove> {
        while let Some(backlog) = self.backlogs.get_mut(id)
            && let (member, now_ms) = (backlog.member(), env.now_ms())
            && let Some(position) = backlog.next_for(index, claimant).filter(|_| self.members[member].delivers())
        {
            let moved =
                if self.members[member].earliest_expiration_ms <= now_ms && backlog.is_expired(&position, now_ms) {
                    self.expire_ready(env, id, &position)
                } else if self.totals.paged > 0 && !self.page_in(env, id, position.arrival()) {
                    break;
                } else {
                    let entry = self.backlogs[id].lend(&position, claimant);
                    self.recount(env, member, &entry, Some(CopyState::Current), Some(CopyState::Pending));
                    if entry.message.delivery_count == 0 || !self.is_out_of_redeliveries(member, &entry) {
                        return Ok(Some(entry));
                    }
                    self.dead_letter(env, id, entry)
                };
            moved.map_or(Ok(()), Err)?;
        }
        Ok(None)
    }

    /// An application is about to see a lent copy.
    #[inline(always)]
    pub fn count_delivery(&mut self, env: &mut Env, id: BacklogId, app: AppId, entry: &mut BacklogEntry) {
        if entry.message.delivery_count > 0 {
            self.count_repeat(env, id, entry.arrival, Some(Repeat::Earlier));
        } else {
            let (member, now_ms) = (self.backlogs[id].member(), env.now_ms());
            env.journal.count_first_delivery(app, member, entry.message.fell_due_ms(), now_ms);
        }
        entry.message.delivery_count = entry.message.delivery_count.saturating_add(1);
        if entry.message.is_persistent() {
            env.stores.update(self.backlogs[id].copy_ref(entry), None);
        }
    }

    /// Ends a lent copy.
    #[inline]
    pub fn finish(&mut self, env: &mut Env, id: BacklogId, entry: &BacklogEntry, fate: Fate) {
        self.backlogs[id].end_loan(&entry.message);
        self.remove(env, id, entry, CopyState::Pending, fate);
    }

    /// The same for the usual fate, without the tests for the others.
    pub fn acknowledge(&mut self, env: &mut Env, id: BacklogId, entry: &BacklogEntry, app: AppId) {
        self.backlogs[id].end_loan(&entry.message);
        self.remove_inline(env, id, entry, CopyState::Pending, Fate::Acknowledged(Some(app)));
    }

    pub fn remove_ready(&mut self, env: &mut Env, id: BacklogId, position: &SortPosition, fate: Fate) {
        let entry = self.backlogs[id].take(position);
        self.remove(env, id, &entry, CopyState::Current, fate);
    }

    /// Ends the waiting copies that `wanted` picks. Gives their number.
    pub(super) fn remove_waiting(
        &mut self,
        env: &mut Env,
        id: BacklogId,
        fate: Fate,
        wanted: impl FnMut(u64, &Message) -> bool,
    ) -> usize {
        let taken = self.backlogs[id].extract(wanted);
        taken.iter().for_each(|(entry, state)| self.remove(env, id, entry, *state, fate));
        self.schedule_release(env, id);
        taken.len()
    }

    /// Counts an uncommitted send, which already holds its place in its unit-of-order (UOO-5) or unit-of-work.
    /// Gives the backlog in which it counts.
    pub fn stage(&mut self, env: &mut Env, id: MemberId, entry: &BacklogEntry, by: Option<&Publisher>) -> BacklogId {
        let staging = self.members[id].staging;
        self.place(env, staging, entry, CopyState::Uncommitted);
        self.backlogs[staging].lent += 1;
        self.claim_part(env, id, &entry.message.content);
        if entry.message.content.unit_of_order.is_some() {
            for &backlog in &self.members[id].backlogs {
                let backlog = &mut self.backlogs[backlog];
                if backlog.subscription().is_none_or(|subscription| subscription.takes(entry, false, by)) {
                    backlog.reserve(entry);
                }
            }
        }
        staging
    }

    pub fn unstage(&mut self, env: &mut Env, staging: BacklogId, entry: &BacklogEntry, state: CopyState, fate: Fate) {
        let id = self.backlogs[staging].member();
        self.unclaim_part(id, &entry.message.content);
        if entry.message.content.unit_of_order.is_some() {
            for backlog in self.members[id].backlogs.clone() {
                self.backlogs[backlog].unreserve(entry);
                self.mark_dirty(&mut env.clock, backlog);
            }
        }
        self.backlogs[staging].lent -= 1;
        self.remove(env, staging, entry, state, fate);
    }

    /// A prepared transaction takes over a lent copy, and with it the copy's unit-of-order (UOO-3).
    pub fn pass_loan(&mut self, id: BacklogId, entry: &BacklogEntry, claimant: Claimant) {
        self.backlogs[id].lend_to(&entry.message, claimant, false);
    }

    /// Adds a copy that a store says a prepared transaction holds.
    pub fn recover_loan(&mut self, env: &mut Env, id: BacklogId, entry: &BacklogEntry) {
        self.place(env, id, entry, CopyState::Pending);
        self.backlogs[id].lend_to(&entry.message, env.clock.next_serial(), true);
    }

    /// A copy begins. The caller keeps the entry somewhere that matches `state`.
    pub(super) fn place(&mut self, env: &mut Env, id: BacklogId, entry: &BacklogEntry, state: CopyState) {
        self.place_inline(env, id, entry, state);
    }

    /// For the way that most messages take, where `state` is known.
    #[inline(always)]
    fn place_inline(&mut self, env: &mut Env, id: BacklogId, entry: &BacklogEntry, state: CopyState) {
        let backlog = &mut self.backlogs[id];
        backlog.copies += 1;
        self.totals.copies += 1;
        if state != CopyState::Uncommitted {
            env.stores.add(backlog.copy_ref(entry), None);
        }
        let member = backlog.member();
        self.recount(env, member, entry, None, Some(state));
        self.check_thresholds(env, member);
        self.note_expiration(env, member, entry.message.expiration_ms);
        env.emit(|| EventKind::Placed(self.backlogs[id].describe(entry)));
    }

    /// A copy ends. The caller has taken the entry from where it was kept.
    pub(super) fn remove(&mut self, env: &mut Env, id: BacklogId, entry: &BacklogEntry, state: CopyState, fate: Fate) {
        self.remove_inline(env, id, entry, state, fate);
    }

    #[inline(always)]
    fn remove_inline(&mut self, env: &mut Env, id: BacklogId, entry: &BacklogEntry, state: CopyState, fate: Fate) {
        let backlog = &mut self.backlogs[id];
        env.emit(|| EventKind::Removed { copy: backlog.describe(entry), fate });
        if state != CopyState::Uncommitted {
            env.stores.remove(backlog.copy_ref(entry));
        }
        backlog.copies -= 1;
        self.totals.copies -= 1;
        let member = backlog.member();
        // A commit or an assembly puts the message straight back, and checks the thresholds then.
        let stays = matches!((fate, &backlog.kind), (Fate::HandedOn, BacklogKind::Staging));
        if backlog.ended && backlog.copies == 0 {
            self.backlogs.remove(id);
        } else if entry.message.content.unit_of_order.is_some() {
            self.mark_dirty(&mut env.clock, id);
        }
        let runtime = &mut self.members[member];
        runtime.lost += u64::from(matches!(fate, Fate::Lost(_)));
        if !runtime.repeats_due.is_empty() {
            runtime.repeats_due.remove(&(id, entry.arrival));
        }
        self.recount(env, member, entry, Some(state), None);
        if !stays {
            self.check_thresholds(env, member);
        }
        env.journal.count_fate(fate, member, entry.message.fell_due_ms(), env.clock.now_ms());
    }

    /// A topic has made this many copies of a message.
    pub fn count_fan_out(&mut self, env: &mut Env, id: MemberId, message: &Message, copies: u64, is_replica: bool) {
        if copies > 0 {
            return env.journal.count_copies(copies - 1);
        }
        // A replica that nobody here was waiting for is no loss, if another member has subscribers.
        let is_spare =
            is_replica && self.members[id].spec.distributed.is_some_and(|id| self.subscription_counts[id] > 0);
        if !(is_spare && env.journal.uncount_copy()) {
            env.emit(|| EventKind::Unclaimed { member: id, message: message.id });
            env.journal.count_loss(Loss::NoSubscriber);
            self.members[id].lost += 1;
        }
    }

    /// Moves a copy between the counters, and charges or frees its quota.
    #[inline(always)]
    pub(super) fn recount(
        &mut self,
        env: &mut Env,
        id: MemberId,
        entry: &BacklogEntry,
        from: Option<CopyState>,
        to: Option<CopyState>,
    ) {
        let (member, is_pending) = (&mut self.members[id], |state| state != CopyState::Current);
        let (mut from, mut to) = (from.map(is_pending), to.map(is_pending));
        if member.spec.is_topic {
            (from, to) = count_topic_copy(&mut member.topic_copies, entry.arrival, from, to);
            if from == to {
                return;
            }
        }
        let bytes = entry.message.size_bytes;
        let Statistics { current, pending, high, high_in_run, .. } = &mut member.statistics;
        if let Some(was_pending) = from {
            if was_pending { &mut *pending } else { &mut *current }.take(bytes);
        }
        if let Some(is_pending) = to {
            if is_pending { &mut *pending } else { &mut *current }.add(bytes);
        }
        if from.is_some() && to.is_some() {
            return;
        }
        let (quota, jms_server) = (&mut self.quotas[member.spec.quota], &mut self.jms_servers[member.spec.jms_server]);
        let totals = &mut self.totals;
        let persistent_bytes = if entry.message.is_persistent() { bytes.max(1).into() } else { 0 };
        if to.is_some() {
            member.persistent_bytes += persistent_bytes;
            quota.used.add(bytes);
            jms_server.held.add(bytes);
            totals.bytes += entry.message.footprint_bytes();
            totals.messages += 1;
            totals.peak = totals.peak.max(totals.messages);
            let held = current.plus(*pending);
            (high.messages, high.bytes) = (high.messages.max(held.messages), high.bytes.max(held.bytes));
            *high_in_run = held.messages.max(*high_in_run);
            member.peak = member.peak.max(held.messages);
        } else {
            member.persistent_bytes -= persistent_bytes;
            if totals.paged > 0 {
                totals.paged -= u64::from(jms_server.paging.forget(entry.arrival).is_some());
            }
            quota.used.take(bytes);
            jms_server.held.take(bytes);
            totals.bytes -= entry.message.footprint_bytes();
            totals.messages -= 1;
            if !quota.waiters.is_empty() {
                env.clock.follow_up(FollowUp::AdmitWaiters(member.spec.quota));
            }
        }
    }
}
