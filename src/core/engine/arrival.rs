//! A message reaches a member: it joins a queue, or is copied to a topic's subscriptions and the other members.

use std::rc::Rc;

use super::aside::aside;
use super::backlog::{Entry, Role};
use super::member::CopyState;
use super::timer::Timer;
use super::{BacklogId, ConnectionId, Engine, EventKind, Fate, Loss, Origin};
use crate::domain::{MemberId, Operation};
use crate::jms::{DeliveryMode, Message};

/// Who published a message, for noLocal (SUB-9).
#[derive(Clone, Debug)]
pub(super) struct Publisher {
    pub connection: ConnectionId,
    pub client_id: Option<Rc<str>>,
}

impl Engine {
    /// Numbers a message for a member, and gives it what that member adds to every message.
    #[inline]
    pub(super) fn enter(&mut self, id: MemberId, mut message: Message) -> Entry {
        let member = &mut self.members[id];
        if !member.has_store {
            message.delivery_mode = DeliveryMode::NonPersistent;
        }
        if member.spec.settings.default_unit_of_order && message.content.unit_of_order.is_none() {
            let content = message.content;
            message.content = aside(|| {
                let unit: Rc<str> = format!("UOO-{}", member.spec.resource.name).into();
                let user = content.user_id.clone();
                member.stamp.apply(content, Some(&unit), user.as_ref())
            });
        }
        self.last_arrival += 1;
        Entry { arrival: self.last_arrival, message }
    }

    /// An arrival from elsewhere in the broker.
    pub(super) fn hand_on(&mut self, id: MemberId, message: Message, origin: Origin) {
        let entry = self.enter(id, message);
        self.arrive(id, entry, origin, None);
    }

    #[inline]
    pub(super) fn arrive(&mut self, id: MemberId, entry: Entry, origin: Origin, publisher: Option<&Publisher>) {
        self.emit(|_| EventKind::Arrived { member: id, message: entry.message.clone(), origin });
        let member = &mut self.members[id];
        if origin != Origin::Assembly {
            member.statistics.received.add(entry.message.size_bytes);
            member.statistics.received_in_run += 1;
        }
        let may_be_part = (member.spec.settings.assembles_work || !member.work.is_empty())
            && matches!(origin, Origin::Send | Origin::Commit | Origin::StoreAndForward(_));
        if !may_be_part {
            return self.distribute(id, entry, origin, publisher);
        }
        aside(move || self.hold_if_part(id, entry).map(|entry| self.distribute(id, entry, origin, publisher)));
    }

    #[inline]
    fn distribute(&mut self, id: MemberId, entry: Entry, origin: Origin, publisher: Option<&Publisher>) {
        let member = &self.members[id];
        if member.spec.is_topic {
            self.fan_out(id, &entry, origin, publisher);
        } else {
            let due_ms = if member.spec.imported.is_some() { 0 } else { entry.message.delivery_time_ms };
            self.enqueue(member.backlogs[0], entry, due_ms);
        }
    }

    #[inline(never)]
    fn fan_out(&mut self, id: MemberId, entry: &Entry, origin: Origin, publisher: Option<&Publisher>) {
        let is_replica = matches!(origin, Origin::Replica(_));
        let mut copies = 0;
        for index in 0..self.members[id].backlogs.len() {
            let backlog = self.members[id].backlogs[index];
            match &self.backlogs[backlog].role {
                Role::Subscription(subscription) if subscription.takes(entry, is_replica, publisher) => {
                    if let Some(limit) = self.members[id].spec.settings.subscription_limit {
                        self.make_room_in(backlog, limit);
                    }
                    self.enqueue(backlog, entry.clone(), entry.message.delivery_time_ms);
                }
                &Role::Forwarder(to) if !is_replica => self.replicate(backlog, to, entry, publisher),
                _ => continue,
            }
            copies += 1;
        }
        if copies > 0 {
            self.ledger.copies += copies - 1;
        } else if is_replica && self.ledger.copies > 0 && self.any_peer_has_subscriptions(id) {
            // A spare replica, which nobody was waiting for: no loss.
            self.ledger.copies -= 1;
        } else {
            self.emit(|_| EventKind::Unclaimed { member: id, message: entry.message.id });
            self.count_loss(id, Loss::NoSubscriber);
        }
    }

    /// QUO-9. What a consumer holds is never dropped, so the new message may still exceed the limit.
    #[inline(never)]
    fn make_room_in(&mut self, id: BacklogId, limit: u64) {
        while self.backlogs[id].copies >= limit
            && let Some((place, _)) = self.backlogs[id].ready_after(None)
        {
            let entry = self.backlogs[id].take(&place);
            self.remove(id, &entry, CopyState::Current, Fate::Lost(Loss::SubscriptionFull));
        }
    }

    fn any_peer_has_subscriptions(&self, id: MemberId) -> bool {
        let members =
            self.members[id].spec.distributed.iter().flat_map(|&family| &self.topology.distributed[family].members);
        let mut backlogs = members.flat_map(|it| &self.members[it.member].backlogs);
        backlogs.any(|&backlog| self.backlogs[backlog].subscription().is_some())
    }

    /// Places a new copy: in a consumer's hands if one is ready, else in the backlog.
    #[inline(never)]
    pub(super) fn enqueue(&mut self, id: BacklogId, entry: Entry, due_ms: u64) {
        let backlog = &self.backlogs[id];
        let member = &self.members[backlog.member];
        if due_ms > self.now_ms || member.is_paused(Operation::Insertion) {
            return aside(move || {
                self.place(id, &entry, CopyState::Pending);
                self.hold_back(id, entry, due_ms);
            });
        }
        let bypass = backlog.can_bypass(&entry.message) && member.delivers() && !entry.message.has_expired(self.now_ms);
        if let Some(consumer) = bypass.then(|| self.next_taker(id, &entry.message)).flatten() {
            self.place(id, &entry, CopyState::Pending);
            self.backlogs[id].lent += 1;
            return self.push(consumer, id, entry);
        }
        self.place(id, &entry, CopyState::Current);
        self.backlogs[id].insert(entry);
        if !bypass {
            self.mark_dirty(id);
        }
    }

    /// Hides a pending copy until it is due and insertion is not paused (MSG-11, RED-1, PAUSE-2).
    pub(super) fn hold_back(&mut self, id: BacklogId, entry: Entry, due_ms: u64) {
        let due_ms = due_ms.max(self.now_ms);
        let backlog = &mut self.backlogs[id];
        let is_soonest = backlog.next_due_ms().is_none_or(|next_ms| due_ms < next_ms);
        backlog.delay(due_ms, entry);
        if is_soonest {
            self.schedule_release(id);
        }
    }

    pub(super) fn schedule_release(&mut self, id: BacklogId) {
        let due_ms = self.backlogs.get(id).and_then(|backlog| {
            let member = &self.members[backlog.member];
            backlog.next_due_ms().filter(|_| member.running && !member.is_paused(Operation::Insertion))
        });
        self.timers.set(Timer::Release(id), due_ms.map(|due_ms| due_ms.max(self.now_ms)));
    }

    pub(super) fn release_due(&mut self, id: BacklogId) {
        let Some(member) = self.backlogs.get(id).map(|backlog| backlog.member) else { return };
        if self.members[member].running && !self.members[member].is_paused(Operation::Insertion) {
            while let Some(entry) = self.backlogs[id].pop_due(self.now_ms) {
                self.recount(member, &entry, Some(CopyState::Pending), Some(CopyState::Current));
                self.backlogs[id].insert(entry);
            }
        }
        self.schedule_release(id);
        self.mark_dirty(id);
    }
}
