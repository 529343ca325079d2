//! Store-and-forward: an agent empties an imported destination over a link that may fail (SAF-1 to SAF-8).

use super::send::holds_unit;
use crate::domain::{Address, ExpirationPolicy, Imported, LinkId, MemberId, Qos};
use crate::engine::clock::Timer;
use crate::engine::cluster::BalancingPolicy;
use crate::engine::routing::{Inquiry, SendRoute, Surroundings};
use crate::engine::{Asker, DropReason, Engine, Fate, Loss, Origin, Repeat, work};
use crate::jms::{Exception, JmsResult, Message};
use crate::rule::Rule;

fn qos_for(imported: &Imported, message: &Message) -> Qos {
    if message.is_persistent() { imported.persistent_qos } else { imported.non_persistent_qos }
}

impl Engine {
    pub(super) fn interrupt_forwards(&mut self, link: LinkId) {
        let forwarding = self.destinations.members().filter(|(_, member)| member.is_in_forward());
        let interrupted = forwarding.filter(|(_, member)| member.imported().link == link).map(|(id, _)| id);
        interrupted.collect::<Vec<_>>().into_iter().for_each(|id| self.carry(id, true));
    }

    pub(super) fn begin_forward(&mut self, id: MemberId) {
        while let member = &self.destinations[id]
            && member.delivers()
            && self.env.clock.due_ms(Timer::StoreAndForward(id)).is_none()
            && self.destinations[member.queue()].ready_count() > 0
        {
            let (link, latency_ms) = (member.imported().link, self.reach_of_agent(id).delay_ms);
            // SAF-8.
            let window = match self.remote_address(id) {
                Ok(Address::Member(_)) => member.imported().window.try_into().unwrap_or(usize::MAX),
                Ok(Address::Distributed(_)) => 1,
                Err(error) => return self.destinations.back_off(&mut self.env, id, &error.message),
            };
            self.destinations.begin_forward(id, window);
            if self.network.fails_in_next_forward(link) {
                self.set_link(link, false);
            } else if latency_ms > 0 {
                self.env.clock.set_in(Timer::StoreAndForward(id), latency_ms);
            } else {
                self.carry(id, false);
            }
        }
    }

    pub(super) fn finish_forward(&mut self, id: MemberId) {
        self.carry(id, false);
        self.begin_forward(id);
    }

    /// Ends the forward that is under way. When the link fails in it, the quality of service decides (SAF-3):
    /// At-Most-Once has already let the message go; At-Least-Once got it across but never hears so;
    /// Exactly-Once sends it again later, and the receiver's history drops any repeat.
    fn carry(&mut self, id: MemberId, interrupted: bool) {
        let Some(through) = self.destinations.end_forward(id) else { return };
        let (member, mut passed) = (&self.destinations[id], None);
        let backlog = member.queue();
        let expires = member.spec().settings.expiration_policy != ExpirationPolicy::AlwaysForward;
        while let Some((position, entry)) = self.destinations[backlog].ready_after(passed.as_ref())
            && entry.arrival <= through
        {
            let position = &*passed.insert(position);
            match (interrupted, qos_for(self.destinations[id].imported(), &entry.message)) {
                _ if expires && entry.message.has_expired(self.now_ms()) => {
                    let moved = self.destinations.expire_ready(&mut self.env, backlog, position);
                    self.move_to_error(moved);
                }
                (true, Qos::ExactlyOnce) => {}
                (true, Qos::AtMostOnce) => {
                    self.destinations.remove_ready(&mut self.env, backlog, position, Fate::Lost(Loss::AtMostOnce));
                }
                (true, Qos::AtLeastOnce) => {
                    if let Ok((to, message)) = self.remote_member(id, entry.message) {
                        self.env.journal.count_copies(1);
                        self.destinations.count_repeat(&mut self.env, backlog, entry.arrival, None);
                        self.destinations.expect_repeat(backlog, entry.arrival, Repeat::AtLeastOnce);
                        self.hand_on(to, message, Origin::StoreAndForward(id));
                    }
                }
                (false, _) => match self.remote_member(id, entry.message) {
                    Ok((to, message)) => {
                        self.destinations.count_repeat(&mut self.env, backlog, entry.arrival, None);
                        self.destinations.remove_ready(&mut self.env, backlog, position, Fate::HandedOn);
                        self.hand_on(to, message, Origin::StoreAndForward(id));
                        self.destinations.reset_back_off(id);
                    }
                    Err(error) => return self.destinations.back_off(&mut self.env, id, &error.message),
                },
            }
        }
        if interrupted {
            self.destinations.back_off(&mut self.env, id, "The link failed in the middle of a forward.");
        }
    }

    /// The remote member that takes a message, and the message as it will be there.
    fn remote_member(&mut self, id: MemberId, mut message: Message) -> JmsResult<(MemberId, Message)> {
        let to = match self.look_up_remote(id)? {
            Address::Member(member) => member,
            Address::Distributed(destination) => {
                let per_jvm = self.forwards_per_jvm(id);
                let (members, server) = (&self.destinations, self.destinations[id].host());
                let exactly_once = qos_for(members[id].imported(), &message) == Qos::ExactlyOnce;
                let inquiry =
                    Inquiry { destination, app: None, asker: Asker::Member(id), server, message: Some(message.id) };
                let route = SendRoute {
                    persistent: message.is_persistent(),
                    per_jvm: (per_jvm && exactly_once).then_some(DropReason::NotExactlyOnceCandidate),
                    unit: message.content.unit_of_order.as_ref().or(work::unit_name(&message.content)),
                    ..SendRoute::default()
                };
                let holds_unit = |member, unit: &_| holds_unit(members, &self.sessions, member, unit);
                let around = Surroundings { cluster: &self.cluster, network: &self.network, members };
                self.routing.route_send(&mut self.env, around, inquiry, route, &holds_unit)?
            }
        };
        let (members, topology) = (&self.destinations, &self.env.topology);
        members[to].override_headers(&mut message, self.now_ms());
        members.check_takes_sends(topology, to)?;
        if !self.cluster.takes_calls(members[to].host()) {
            return Err(self.suspending_error(members[to].host()));
        }
        members.check_accepts(&self.env, to, &message)?;
        if !members.has_room_for(topology, to, message.size_bytes) {
            let text = format!("{} is full.", members[to].spec().name);
            return Err(Exception::ResourceAllocation.because(Rule::QUO_1, text));
        }
        self.check_write(to, &message)?;
        Ok((to, message))
    }

    /// SAF-6, SAF-7.
    fn forwards_per_jvm(&mut self, id: MemberId) -> bool {
        let (member, resource) = (&self.destinations[id], &self.destinations[id].spec().resource);
        let module = resource.module.as_deref().unwrap_or_default();
        let Some(found) = self.cluster.policy_override(member.host(), BalancingPolicy::ExactlyOnce, module) else {
            return member.imported().per_jvm;
        };
        let key = self.env.topology.members.key(id).clone();
        self.cluster.announce(&mut self.env, member.host(), &found, key, &format!("{module}!{}", resource.name));
        found.per_jvm
    }
}
