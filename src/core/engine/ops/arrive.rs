//! A message reaches a member: it joins a queue, or is copied to a topic's subscriptions and the other members.

use crate::domain::MemberId;
use crate::engine::destinations::{BacklogEntry, BacklogKind, Publisher};
use crate::engine::ids::BacklogId;
use crate::engine::network::Endpoint;
use crate::engine::{Engine, Origin};
use crate::jms::Message;

impl Engine {
    /// An arrival from elsewhere in the broker.
    pub(super) fn hand_on(&mut self, id: MemberId, message: Message, origin: Origin) {
        let entry = self.destinations.admit(&self.env, id, message);
        self.arrive(id, &entry, origin, None);
    }

    #[inline(always)]
    pub(super) fn arrive(&mut self, id: MemberId, entry: &BacklogEntry, origin: Origin, publisher: Option<&Publisher>) {
        self.destinations.count_arrival(&mut self.env, id, &entry.message, origin);
        let member = &self.destinations[id];
        let is_from_sender = matches!(origin, Origin::Send | Origin::Commit | Origin::StoreAndForward(_));
        if is_from_sender && member.awaits(&entry.message.content) {
            self.add_part(id, entry.clone());
        } else if member.spec().is_topic {
            self.fan_out(id, entry, matches!(origin, Origin::Replica(_)), publisher);
        } else {
            let due_ms = if member.spec().imported.is_some() { 0 } else { entry.message.delivery_time_ms };
            self.enqueue(member.queue(), entry, due_ms);
        }
        self.check_heap(self.destinations[id].host());
    }

    fn add_part(&mut self, id: MemberId, entry: BacklogEntry) {
        let unit = self.destinations.add_part(&mut self.env, id, entry);
        if let Some(whole) = unit.and_then(|name| self.destinations.assemble(&mut self.env, id, &name)) {
            self.hand_on(id, whole, Origin::Assembly);
            self.destinations.check_thresholds(&mut self.env, id);
        }
    }

    fn fan_out(&mut self, id: MemberId, entry: &BacklogEntry, is_replica: bool, publisher: Option<&Publisher>) {
        let (mut copies, limit) = (0, self.destinations[id].spec().settings.subscription_limit);
        for place in 0..self.destinations[id].recipients(is_replica).len() {
            let backlog = self.destinations[id].recipients(is_replica)[place];
            match self.destinations[backlog].kind() {
                BacklogKind::Subscription(subscription) if subscription.takes(entry, is_replica, publisher) => {
                    if let Some(limit) = limit {
                        self.destinations.make_room_in(&mut self.env, backlog, limit);
                    }
                    self.enqueue(backlog, entry, entry.message.delivery_time_ms);
                }
                &BacklogKind::Forwarder(to) => {
                    if self.destinations.keeps_replica(&mut self.env, (backlog, to), entry, publisher) {
                        let [from, to] = [id, to].map(|member| Endpoint::Server(self.destinations[member].host()));
                        self.enqueue(backlog, entry, self.now_ms() + self.network.reach(from, to).delay_ms);
                    }
                }
                BacklogKind::Subscription(_) | BacklogKind::Queue | BacklogKind::Imported | BacklogKind::Staging => {
                    continue;
                }
            }
            copies += 1;
        }
        self.destinations.count_fan_out(&mut self.env, id, &entry.message, copies, is_replica);
    }

    /// Places a new copy: in a consumer's hands if one is ready, else in the backlog.
    pub(super) fn enqueue(&mut self, id: BacklogId, entry: &BacklogEntry, due_ms: u64) {
        let lent = self.destinations.add(&mut self.env, id, entry.clone(), due_ms, |consumer, backlog, message| {
            let consumer = &self.sessions[consumer];
            self.sessions.lacks_room(consumer).is_none() && backlog.index_accepts(consumer.selector_index(), message)
        });
        if let Some((consumer, entry)) = lent {
            self.push(consumer, entry);
        }
    }
}
