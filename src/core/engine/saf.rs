//! Store-and-forward: an agent empties an imported destination over a link that may fail (SAF-1 to SAF-8).

use super::balance::SendRoute;
use super::member::CopyState;
use super::timer::Timer;
use super::{Asker, Context, DropReason, Engine, EventKind, Fate, LogLine, Loss, Origin, Repeat, work};
use crate::domain::{Address, ExpirationPolicy, Imported, LinkId, MemberId, Qos, Severity};
use crate::jms::{Exception, JmsResult, Message};
use crate::rule::Rule;

const POLICY_PROPERTY: &str = "weblogic.jms.saf.ExactlyOnceLoadBalancingPolicy";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum LinkState {
    #[default]
    Up,
    /// Up until the next forward, in the middle of which it fails.
    Failing,
    Cut,
}

/// While its timer is set, the agent is either in a forward or waiting to retry.
#[derive(Clone, Copy, Default)]
pub(super) struct Forwarding {
    /// The newest arrival in the forward that is under way.
    in_flight_through: Option<u64>,
    last_wait_ms: Option<u64>,
}

impl Imported {
    fn qos_for(&self, message: &Message) -> Qos {
        if message.is_persistent() { self.persistent_qos } else { self.non_persistent_qos }
    }
}

impl Engine {
    pub fn link_is_up(&self, link: LinkId) -> bool {
        self.links.get(link) != Some(&LinkState::Cut)
    }

    pub fn cut_link(&mut self, link: LinkId, mid_next_forward: bool) {
        if mid_next_forward && self.link_is_up(link) {
            self.links[link] = LinkState::Failing;
        } else {
            self.set_link(link, LinkState::Cut);
        }
    }

    /// Agents notice at their next retry.
    pub fn mend_link(&mut self, link: LinkId) {
        self.set_link(link, LinkState::Up);
    }

    fn set_link(&mut self, link: LinkId, state: LinkState) {
        let (was_up, up) = (self.link_is_up(link), state != LinkState::Cut);
        self.links[link] = state;
        if was_up == up {
            return;
        }
        self.emit(|_| EventKind::LinkChanged { link, up });
        let (severity, text) =
            if up { (Severity::Info, "The link is mended.") } else { (Severity::Warning, "The link is cut.") };
        self.log(severity, self.topology.links[link].resource.name.clone(), text.to_owned());
        let using = |spec: &crate::domain::Member| spec.imported.as_ref().is_some_and(|imported| imported.link == link);
        let interrupted = self
            .members
            .iter()
            .filter(|(_, member)| using(&member.spec) && member.forwarding.in_flight_through.is_some());
        for id in interrupted.map(|(id, _)| id).collect::<Vec<_>>() {
            self.carry(id, true);
        }
    }

    pub(super) fn retry_ms(&self, id: MemberId) -> Option<u64> {
        let is_waiting = self.members[id].forwarding.in_flight_through.is_none();
        self.timers.due_ms(Timer::StoreAndForward(id)).filter(|_| is_waiting)
    }

    fn imported(&self, id: MemberId) -> &Imported {
        self.members[id].spec.imported.as_ref().expect("only imported destinations forward")
    }

    pub(super) fn begin_forward(&mut self, id: MemberId) {
        let backlog = self.members[id].backlogs[0];
        while self.members[id].delivers() && self.timers.due_ms(Timer::StoreAndForward(id)).is_none() {
            if self.backlogs[backlog].ready_count() == 0 {
                return;
            }
            let imported = self.imported(id);
            let (link, latency_ms) = (imported.link, self.topology.links[imported.link].latency_ms);
            // SAF-8.
            let window = match self.remote_address(id) {
                Ok(Address::Member(_)) => imported.window.try_into().unwrap_or(usize::MAX),
                Ok(Address::Distributed(_)) => 1,
                Err(error) => return self.back_off(id, &error.message),
            };
            let Some((through, _)) = self.backlogs[backlog].ready().take(window).last() else { return };
            self.members[id].forwarding.in_flight_through = Some(through);
            match self.links[link] {
                LinkState::Failing => self.set_link(link, LinkState::Cut),
                _ if latency_ms > 0 => self.timers.set(Timer::StoreAndForward(id), self.now_ms + latency_ms),
                _ => self.carry(id, false),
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
        let Some(through) = self.members[id].forwarding.in_flight_through.take() else { return };
        let (backlog, spec) = (self.members[id].backlogs[0], self.members[id].spec.clone());
        let mut passed = None;
        while let Some((place, entry)) =
            self.backlogs[backlog].ready_after(passed.as_ref()).filter(|(_, entry)| entry.arrival <= through)
        {
            passed = Some(place.clone());
            if entry.message.has_expired(self.now_ms)
                && spec.settings.expiration_policy != ExpirationPolicy::AlwaysForward
            {
                self.backlogs[backlog].take(&place);
                self.expire(backlog, entry, CopyState::Current);
                continue;
            }
            match (interrupted, self.imported(id).qos_for(&entry.message)) {
                (true, Qos::ExactlyOnce) => {}
                (true, Qos::AtMostOnce) => {
                    self.backlogs[backlog].take(&place);
                    self.remove(backlog, &entry, CopyState::Current, Fate::Lost(Loss::AtMostOnce));
                }
                (true, Qos::AtLeastOnce) => {
                    if let Ok((to, message)) = self.remote_member(id, &entry.message) {
                        self.ledger.copies += 1;
                        self.count_repeat(backlog, entry.arrival, None);
                        self.members[id].repeats_due.insert((backlog, entry.arrival), Repeat::AtLeastOnce);
                        self.hand_on(to, message, Origin::StoreAndForward(id));
                    }
                }
                (false, _) => match self.remote_member(id, &entry.message) {
                    Ok((to, message)) => {
                        self.count_repeat(backlog, entry.arrival, None);
                        self.backlogs[backlog].take(&place);
                        self.remove(backlog, &entry, CopyState::Current, Fate::HandedOn);
                        self.hand_on(to, message, Origin::StoreAndForward(id));
                        self.members[id].forwarding.last_wait_ms = None;
                    }
                    Err(error) => return self.back_off(id, &error.message),
                },
            }
        }
        if interrupted {
            self.back_off(id, "The link failed in the middle of a forward.");
        }
    }

    /// SAF-4.
    fn back_off(&mut self, id: MemberId, reason: &str) {
        let imported = self.imported(id);
        let grown =
            self.members[id].forwarding.last_wait_ms.map(|last_ms| (last_ms as f64 * imported.retry_multiplier) as u64);
        let wait_ms = grown.map_or(imported.retry_base_ms, |wait_ms| wait_ms.min(imported.retry_maximum_ms));
        self.members[id].forwarding.last_wait_ms = Some(wait_ms);
        self.timers.set(Timer::StoreAndForward(id), self.now_ms + wait_ms);
        self.log(
            Severity::Warning,
            self.members[id].spec.name.clone(),
            format!("Cannot forward. {reason} Next attempt in {wait_ms} ms."),
        );
    }

    pub(super) fn remote_address(&self, id: MemberId) -> JmsResult<Address> {
        let link = self.imported(id).link;
        if !self.link_is_up(link) {
            return Err(Exception::Communication.because(Rule::SAF_1, "The link is cut."));
        }
        self.look_up_remote(id)
    }

    fn look_up_remote(&self, id: MemberId) -> JmsResult<Address> {
        let imported = self.imported(id);
        if self.topology.links[imported.link].resource.kind != crate::domain::Kind::SafRemoteContext {
            let text =
                format!("Unable to resolve null/{}: its group has no remote context.", imported.remote_jndi_name);
            return Err(Exception::NameNotFound.because(Rule::SAF_1, text));
        }
        let outside = || Exception::Communication.because(Rule::SAF_1, "The far end is outside the simulated domain.");
        let scope = self.topology.links[imported.link].remote.ok_or_else(outside)?;
        let address = self.lookup_destination(Context::Cluster(scope), &imported.remote_jndi_name)?;
        if self.topology.members_of(address).iter().any(|&member| self.members[member].spec.imported.is_some()) {
            return Err(
                Exception::InvalidDestination.because(Rule::SAF_1, "The remote destination is itself an imported one.")
            );
        }
        Ok(address)
    }

    /// The remote member that takes a message, and the message as it will be there.
    fn remote_member(&mut self, id: MemberId, message: &Message) -> JmsResult<(MemberId, Message)> {
        let to = match self.look_up_remote(id)? {
            Address::Member(member) => member,
            Address::Distributed(destination) => {
                let exactly_once = self.imported(id).qos_for(message) == Qos::ExactlyOnce;
                let route = SendRoute {
                    app: None,
                    asker: Asker::Member(id),
                    message: message.id,
                    server: self.members[id].host,
                    persistent: message.is_persistent(),
                    affinity: false,
                    per_jvm: (self.forwards_per_jvm(id) && exactly_once).then_some(DropReason::NotExactlyOnceCandidate),
                    unit: message.content.unit_of_order.as_ref().or(work::unit_name(&message.content)),
                    pinned: None,
                    transaction_member: None,
                    transaction_server: None,
                };
                self.route_send(destination, &route)?
            }
        };
        let message = self.with_overrides(to, message.clone());
        self.check_takes_sends(to)?;
        self.check_accepts(&self.members[to], &message)?;
        if !self.has_quota_for(to, message.size_bytes) {
            return Err(
                Exception::ResourceAllocation.because(Rule::QUO_1, format!("{} is full.", self.members[to].spec.name))
            );
        }
        Ok((to, message))
    }

    /// SAF-6, SAF-7.
    fn forwards_per_jvm(&mut self, id: MemberId) -> bool {
        let (server, resource) = (self.members[id].host, self.members[id].spec.resource.clone());
        let module = resource.module.unwrap_or_default();
        let Some((property, per_jvm)) = self.policy_property(server, POLICY_PROPERTY, &module) else {
            return self.imported(id).per_jvm;
        };
        if self.servers[server].announced.insert(self.topology.members.key(id).clone()) {
            let value = if per_jvm { "Per-JVM" } else { "Per-Member" };
            let text = format!(
                "The system property {property} overrides the exactly-once load balancing policy of {module}!{} with {value}.",
                resource.name
            );
            self.log_line(LogLine {
                severity: Severity::Info,
                source: self.topology.servers[server].name.clone(),
                code: Some("BEA-281034"),
                text,
            });
        }
        per_jvm
    }
}
