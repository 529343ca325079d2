//! Members hand messages to each other: topic replication (DT-1) and the queue forward delay (LB-19).

use crate::domain::MemberId;
use crate::engine::ids::BacklogId;
use crate::engine::routing::{Inquiry, Surroundings};
use crate::engine::{Asker, Engine, Fate, Origin};
use crate::jms::Message;

impl Engine {
    pub(super) fn forward_replicas(&mut self, id: BacklogId, from: MemberId, to: MemberId) {
        if !self.network.joins(self.destinations[from].host(), self.destinations[to].host()) {
            return;
        }
        while self.store_takes_replica(id, from, to)
            && let Some((entry, publisher)) = self.destinations.next_replica(&mut self.env, id, to)
        {
            let replica = self.destinations.admit(&self.env, to, entry.message);
            self.arrive(to, &replica, Origin::Replica(from), publisher.as_ref());
        }
    }

    fn store_takes_replica(&mut self, id: BacklogId, from: MemberId, to: MemberId) -> bool {
        let both_run = || self.member_is_running(from) && self.member_is_running(to);
        let next = (self.env.stores.may_refuse_writes() && both_run()).then(|| self.destinations[id].ready_after(None));
        let takes = next.flatten().is_none_or(|(_, entry)| self.check_write(to, &entry.message).is_ok());
        if !takes {
            self.destinations.retry_later(&mut self.env.clock, id);
        }
        takes
    }

    /// The member that takes a message from one without consumers.
    fn forward_target(&mut self, inquiry: Inquiry, message: &Message) -> Option<MemberId> {
        let around = Surroundings { cluster: &self.cluster, network: &self.network, members: &self.destinations };
        let to = self.routing.route_forward(&mut self.env, around, inquiry, message)?;
        self.check_write(to, message).ok().map(|()| to)
    }

    pub(super) fn forward_if_idle(&mut self, id: MemberId) {
        let Some(destination) = self.destinations.check_forward_delay(&mut self.env, id) else { return };
        let (backlog, server) = (self.destinations[id].queue(), self.destinations[id].host());
        let resets = self.env.topology.distributed[destination].reset_delivery_count;
        let mut passed = None;
        while let Some((position, entry)) = self.destinations[backlog].ready_after(passed.as_ref()) {
            let message = entry.message;
            let inquiry =
                Inquiry { destination, app: None, asker: Asker::Member(id), server, message: Some(message.id) };
            if message.has_expired(self.now_ms()) {
                let moved = self.destinations.expire_ready(&mut self.env, backlog, &position);
                self.move_to_error(moved);
            } else if message.content.unit_of_order.is_some() {
                // A unit stays on its member (UOO-6).
                passed = Some(position);
            } else if let Some(to) = self.forward_target(inquiry, &message) {
                self.destinations.remove_ready(&mut self.env, backlog, &position, Fate::HandedOn);
                let delivery_count = if resets { 0 } else { message.delivery_count };
                self.hand_on(to, Message { delivery_count, ..message }, Origin::ForwardDelay(id));
            } else {
                return self.destinations.retry_later(&mut self.env.clock, backlog);
            }
        }
        self.destinations.restart_forward_delay(id);
    }
}
