//! Members hand messages to each other: topic replication (DT-1, DT-5) and the queue forward delay (LB-19).

use super::arrival::Publisher;
use super::backlog::{Entry, Role};
use super::member::CopyState;
use super::timer::Timer;
use super::{BacklogId, DropReason, Engine, Fate, Holder, Loss, Origin};
use crate::domain::{MemberId, Operation};
use crate::jms::Message;

/// How soon a member tries again when its peers have no room.
const RETRY_MS: u64 = 1000;

impl Engine {
    /// Gives each member of a replicated topic a forwarder to every other, and ends those that lead nowhere.
    pub(super) fn connect_forwarders(&mut self, id: MemberId) {
        let family = self.members[id].spec.distributed.map(|family| &self.topology.distributed[family]);
        let members = family.filter(|family| family.replicated).into_iter().flat_map(|family| &family.members);
        let mut missing: Vec<_> = members.map(|it| it.member).filter(|&other| other != id).collect();
        for backlog in self.members[id].backlogs.clone() {
            if let Role::Forwarder(to) = self.backlogs[backlog].role {
                match missing.iter().position(|&other| other == to) {
                    Some(position) => drop(missing.remove(position)),
                    None => self.end_backlog(backlog, Loss::RemovedByEdit),
                }
            }
        }
        for to in missing {
            self.add_backlog(id, Holder::Forwarder { to: self.topology.members.key(to).clone() }, Role::Forwarder(to));
        }
    }

    pub(super) fn replicate(
        &mut self,
        forwarder: BacklogId,
        to: MemberId,
        entry: &Entry,
        publisher: Option<&Publisher>,
    ) {
        let (from, target) = (self.backlogs[forwarder].member, &self.members[to]);
        if !target.running && !entry.message.is_persistent() {
            self.place(forwarder, entry, CopyState::Current);
            return self.remove(forwarder, entry, CopyState::Current, Fate::Lost(Loss::ReplicaUnreachable));
        }
        let minds_publisher =
            |&id: &BacklogId| self.backlogs[id].subscription().is_some_and(|subscription| subscription.no_local);
        let travel_ms = if target.host == self.members[from].host { 0 } else { self.topology.network_delay_ms };
        if let Some(publisher) = publisher.filter(|_| target.backlogs.iter().any(minds_publisher)) {
            self.backlogs[forwarder].publishers.insert(entry.arrival, publisher.clone());
        }
        self.enqueue(forwarder, entry.clone(), self.now_ms + travel_ms);
    }

    pub(super) fn forward_replicas(&mut self, id: BacklogId, to: MemberId) {
        let from = self.backlogs[id].member;
        while let Some((place, entry)) = self.backlogs[id].ready_after(None) {
            match self.obstacle_to_replica(to, entry.message.size_bytes) {
                None if self.members[from].running => {}
                Some(DropReason::Full) if self.members[from].running => {
                    return self.timers.set(Timer::Retry(id), self.now_ms + RETRY_MS);
                }
                _ => return,
            }
            let backlog = &mut self.backlogs[id];
            backlog.take(&place);
            let publisher = backlog.publishers.remove(&entry.arrival);
            self.remove(id, &entry, CopyState::Current, Fate::HandedOn);
            let replica = self.enter(to, entry.message);
            self.arrive(to, replica, Origin::Replica(from), publisher.as_ref());
        }
    }

    pub(super) fn obstacle_to_replica(&self, to: MemberId, bytes: u32) -> Option<DropReason> {
        match &self.members[to] {
            member if !member.running => Some(DropReason::Stopped),
            member if member.is_paused(Operation::Insertion) => Some(DropReason::Paused),
            _ => (!self.has_quota_for(to, bytes)).then_some(DropReason::Full),
        }
    }

    /// Lets the members that forward to this one look again.
    pub(super) fn wake_peers(&mut self, id: MemberId) {
        let Some(family) = self.members[id].spec.distributed else { return };
        let topology = self.topology.clone();
        let family = &topology.distributed[family];
        if family.replicated || family.forward_delay_ms.is_some() {
            for it in &family.members {
                self.members[it.member].backlogs.clone().into_iter().for_each(|backlog| self.mark_dirty(backlog));
            }
        }
    }

    #[inline]
    pub(super) fn forward_if_idle(&mut self, id: MemberId) {
        let member = &mut self.members[id];
        let Some(family) = member.spec.distributed else { return };
        let (backlog, destination) = (member.backlogs[0], &self.topology.distributed[family]);
        let is_idle = member.delivers() && member.statistics.consumers == 0 && self.backlogs[backlog].ready_count() > 0;
        let Some(delay_ms) = destination.forward_delay_ms.filter(|_| is_idle) else {
            if member.idle_since_ms.take().is_some() {
                self.timers.set(Timer::Retry(backlog), None);
            }
            return;
        };
        let due_ms = *member.idle_since_ms.get_or_insert(self.now_ms) + delay_ms;
        if self.now_ms < due_ms {
            return self.timers.set(Timer::Retry(backlog), due_ms);
        }
        let resets = destination.reset_delivery_count;
        if destination.members.iter().all(|it| self.members[it.member].statistics.consumers == 0) {
            return;
        }
        let mut passed = None;
        while let Some((place, entry)) = self.backlogs[backlog].ready_after(passed.as_ref()) {
            if entry.message.has_expired(self.now_ms) {
                self.backlogs[backlog].take(&place);
                self.expire(backlog, entry, CopyState::Current);
            } else if entry.message.content.unit_of_order.is_some() {
                // A unit stays on its member (UOO-6).
                passed = Some(place);
            } else if let Some(to) = self.route_forward(family, id, &entry.message) {
                self.backlogs[backlog].take(&place);
                self.remove(backlog, &entry, CopyState::Current, Fate::HandedOn);
                let delivery_count = if resets { 0 } else { entry.message.delivery_count };
                self.hand_on(to, Message { delivery_count, ..entry.message }, Origin::ForwardDelay(id));
            } else {
                return self.timers.set(Timer::Retry(backlog), self.now_ms + RETRY_MS);
            }
        }
        self.members[id].idle_since_ms = None;
    }
}
