//! Load balancing: a chain of named filters over a distributed destination's members (LB-20, LB-21).

use std::collections::BTreeMap;
use std::rc::Rc;

use rand::RngExt;

use super::member::Member;
use super::random::{Stream, stable_hash, stream};
use super::{AppId, Asker, Decision, DropReason, Engine, EventKind};
use crate::domain::{DistributedId, FactoryId, Id, MemberId, Mobility, Operation, ServerId};
use crate::jms::{Exception, JmsError, JmsResult, MessageId};
use crate::rule::Rule;

/// A place in the weighted cycle: round r gives a turn to each member whose weight is above r (LB-3).
#[derive(Clone, Copy, Default)]
struct Position {
    round: u32,
    index: u32,
}

/// Producers and consumers have their own positions and their own draws (LB-2).
#[derive(Clone, Copy)]
enum Side {
    Producer,
    Consumer,
}

#[derive(Clone)]
pub(super) struct Balancer {
    /// By server, then by side.
    positions: Vec<[Position; 2]>,
    draws: [Stream; 2],
}

impl Balancer {
    pub fn new(seed: u64, name: &str) -> Self {
        Self { positions: Vec::new(), draws: [stream(seed, "sends to", name), stream(seed, "consumers of", name)] }
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    member: MemberId,
    index: u32,
    weight: u32,
}

/// The members still in the running and, when someone is watching, those that were dropped.
#[derive(Clone, Default)]
pub(super) struct Routing {
    candidates: Vec<Candidate>,
    dropped: Option<Vec<(MemberId, DropReason)>>,
}

impl Routing {
    #[inline]
    fn require(&mut self, why: DropReason, keep: impl Fn(MemberId) -> bool) {
        let dropped = &mut self.dropped;
        self.candidates.retain(|candidate| {
            let kept = keep(candidate.member);
            if let Some(dropped) = dropped.as_mut().filter(|_| !kept) {
                dropped.push((candidate.member, why));
            }
            kept
        });
    }

    /// A preference yields when no candidate meets it.
    #[inline]
    fn prefer(&mut self, why: DropReason, keep: impl Fn(MemberId) -> bool) {
        if self.has(&keep) {
            self.require(why, keep);
        }
    }

    #[inline]
    fn has(&self, test: impl Fn(MemberId) -> bool) -> bool {
        self.candidates.iter().any(|candidate| test(candidate.member))
    }

    /// Settles on `member`, if it is still a candidate.
    fn stay_with(&mut self, why: DropReason, member: Option<MemberId>) -> Option<MemberId> {
        let member = member.filter(|&member| self.has(|other| other == member))?;
        self.require(why, |other| other == member);
        Some(member)
    }
}

/// What decides where one send goes.
pub(super) struct SendRoute<'a> {
    pub app: Option<AppId>,
    pub asker: Asker,
    pub message: MessageId,
    pub server: ServerId,
    pub persistent: bool,
    pub affinity: bool,
    /// Set when the policy is Per-JVM, to the reason that names its source.
    pub per_jvm: Option<DropReason>,
    pub unit: Option<&'a Rc<str>>,
    pub pinned: Option<MemberId>,
    pub transaction_member: Option<MemberId>,
    pub transaction_server: Option<ServerId>,
}

impl Engine {
    pub(super) fn route_send(&mut self, id: DistributedId, route: &SendRoute) -> JmsResult<MemberId> {
        let mut routing = self.begin_routing(id);
        let chosen = match route.unit {
            Some(unit) => self.route_unit(id, route, unit, &mut routing),
            None => self.balance_send(id, route, &mut routing),
        };
        self.end_routing(id, route.server, (route.app, route.asker), Some(route.message), routing, chosen)
    }

    /// Steps 3 to 9 of LB-21.
    fn balance_send(&mut self, id: DistributedId, route: &SendRoute, routing: &mut Routing) -> JmsResult<MemberId> {
        let (members, destination) = (&self.members, &self.topology.distributed[id]);
        routing.require(DropReason::Stopped, |member| members[member].running);
        let any_running = !routing.candidates.is_empty();
        routing.require(DropReason::Paused, |member| !members[member].refuses_sends());
        if routing.candidates.is_empty() {
            return Err(self.no_member(id, any_running));
        }
        let pin = if destination.replicated { DropReason::PinnedPublisher } else { DropReason::Pinned };
        let pinned =
            route.pinned.filter(|&member| route.per_jvm.is_none() || !self.loses_pin_to_per_jvm(member, routing));
        if let Some(member) = routing
            .stay_with(pin, pinned)
            .or_else(|| routing.stay_with(DropReason::OtherTransactionMember, route.transaction_member))
        {
            return Ok(member);
        }
        match route.per_jvm {
            Some(why @ DropReason::NotExactlyOnceCandidate) => {
                routing.prefer(why, |member| members[member].exactly_once_candidate)
            }
            Some(why) => routing.prefer(why, |member| members[member].per_jvm_candidate),
            None => {}
        }
        if let Some(server) = route.transaction_server {
            routing.prefer(DropReason::OtherTransactionServer, |member| members[member].host == server);
        }
        if route.persistent {
            routing.prefer(DropReason::NoStore, |member| members[member].has_store);
        }
        if !destination.is_topic {
            routing.prefer(DropReason::NoConsumers, |member| members[member].statistics.consumers > 0);
        }
        if route.affinity {
            routing.prefer(DropReason::NotLocal, |member| members[member].host == route.server);
        }
        Ok(self.pick(id, route.server, Side::Producer, routing))
    }

    /// LB-15: only on a cluster-targeted destination does a pin end with the member's candidacy.
    fn loses_pin_to_per_jvm(&self, member: MemberId, routing: &Routing) -> bool {
        !self.members[member].per_jvm_candidate
            && matches!(self.mobility_of(&self.members[member]), Mobility::ClusterTargeted(_))
            && routing.has(|other| self.members[other].per_jvm_candidate)
    }

    /// UOO-6 to UOO-8; Per-JVM plays no part (LB-14).
    fn route_unit(
        &mut self,
        id: DistributedId,
        route: &SendRoute,
        unit: &Rc<str>,
        routing: &mut Routing,
    ) -> JmsResult<MemberId> {
        let destination = &self.topology.distributed[id];
        let Some(first) = destination.members.first() else { return Err(self.no_member(id, false)) };
        let (home, why, rule) = if destination.path_service {
            let scope = self.topology.jms_servers[self.members[first.member].spec.jms_server].scope;
            if let Some(text) = self.path_service_outage(scope) {
                return Err(Exception::JmsOrder.because(Rule::UOO_8, text));
            }
            match destination.members.iter().find(|it| self.holds_unit(it.member, unit)) {
                Some(it) => (it.member, DropReason::UnitPath, Rule::UOO_8),
                None => return self.balance_send(id, &SendRoute { per_jvm: None, ..*route }, routing),
            }
        } else {
            let index = stable_hash(unit) % destination.members.len() as u64;
            (destination.members[index as usize].member, DropReason::UnitHash, Rule::UOO_7)
        };
        routing.stay_with(why, Some(home));
        routing.require(DropReason::Stopped, |member| self.members[member].running);
        if routing.candidates.is_empty() {
            let text = format!("Unit {unit} belongs on {}, which is not running.", self.members[home].spec.name);
            return Err(Exception::JmsOrder.because(rule, text));
        }
        Ok(home)
    }

    /// A path lasts until its unit drains, so the stored messages are the path service's record.
    fn holds_unit(&self, id: MemberId, unit: &Rc<str>) -> bool {
        let member = &self.members[id];
        let is_in_unit = |message: &crate::jms::Message| message.content.unit_of_order.as_ref() == Some(unit);
        let mut uncommitted = self.sessions.values().flat_map(|session| &session.transaction.sends);
        member.work.contains_key(unit)
            || member.backlogs.iter().any(|&backlog| self.backlogs[backlog].has_unit(unit))
            || self
                .sessions
                .values()
                .flat_map(|session| &session.outbox)
                .any(|send| send.member == id && is_in_unit(&send.message))
            // Elsewhere an uncommitted message has its place in the backlog.
            || (member.spec.imported.is_some()
                && self.backlogs[member.staging].copies > 0
                && uncommitted.any(|staged| staged.member == id && is_in_unit(&staged.entry.message)))
    }

    /// LB-4, LB-11, LB-20. A browser passes no affinity (LB-8), and does not care about consumers.
    pub(super) fn route_consumer(
        &mut self,
        id: DistributedId,
        app: AppId,
        factory: FactoryId,
        server: ServerId,
        affinity: Option<bool>,
    ) -> JmsResult<MemberId> {
        let mut routing = self.begin_routing(id);
        let members = &self.members;
        routing.require(DropReason::Stopped, |member| members[member].running);
        if let Some(affinity) = affinity {
            routing.prefer(DropReason::Paused, |member| !members[member].is_paused(Operation::Consumption));
            if self.topology.distributed[id].is_topic {
                routing.prefer(DropReason::SubscriberNotLocal, |member| members[member].host == server);
            } else if affinity {
                routing.prefer(DropReason::NotLocal, |member| members[member].host == server);
            }
            routing.prefer(DropReason::HasConsumers, |member| members[member].statistics.consumers == 0);
        }
        let chosen = if routing.candidates.is_empty() {
            Err(self.no_member(id, false))
        } else {
            Ok(self.pick(id, server, Side::Consumer, &mut routing))
        };
        self.end_routing(id, server, (Some(app), Asker::Connection(factory)), None, routing, chosen)
    }

    /// LB-19: the next other member that has a consumer and room.
    pub(super) fn route_forward(
        &mut self,
        id: DistributedId,
        from: MemberId,
        message: &crate::jms::Message,
    ) -> Option<MemberId> {
        let mut routing = self.begin_routing(id);
        let (members, server) = (&self.members, self.members[from].host);
        routing.require(DropReason::Stopped, |member| members[member].running);
        routing.require(DropReason::Paused, |member| !members[member].is_paused(Operation::Insertion));
        routing.require(DropReason::NoConsumers, |member| members[member].statistics.consumers > 0);
        routing.require(DropReason::NoStore, |member| members[member].has_store || !message.is_persistent());
        routing.require(DropReason::Full, |member| self.has_quota_for(member, message.size_bytes));
        if routing.candidates.is_empty() {
            self.routing = routing;
            return None;
        }
        let chosen = Ok(self.pick(id, server, Side::Producer, &mut routing));
        self.end_routing(id, server, (None, Asker::Member(from)), Some(message.id), routing, chosen).ok()
    }

    fn no_member(&self, id: DistributedId, because_paused: bool) -> JmsError {
        let destination = &self.topology.distributed[id];
        let name = &destination.resource.name;
        match destination.members.len() {
            0 => Exception::Jms.because(Rule::TGT_8, format!("{name} has no members.")),
            _ if because_paused => {
                Exception::IllegalState.because(Rule::LB_11, format!("Every running member of {name} is paused."))
            }
            _ => Exception::Jms.because(Rule::HA_1, format!("No member of {name} is running.")),
        }
    }

    /// Step 9: Round-Robin or Random over what is left, which is not empty.
    fn pick(&mut self, id: DistributedId, server: ServerId, side: Side, routing: &mut Routing) -> MemberId {
        let (balancer, candidates) = (&mut self.balancers[id], &routing.candidates);
        let (chosen, why) = if self.topology.distributed[id].random {
            let total: u64 = candidates.iter().map(|candidate| u64::from(candidate.weight)).sum();
            let mut draw = balancer.draws[side as usize].random_range(0..total);
            let drawn = candidates
                .iter()
                .find(|candidate| draw.checked_sub(candidate.weight.into()).map(|rest| draw = rest).is_none());
            (*drawn.expect("the draw is below the total"), DropReason::NotDrawn)
        } else {
            if balancer.positions.len() <= server.index() {
                balancer.positions.resize(server.index() + 1, Default::default());
            }
            let position = &mut balancer.positions[server.index()][side as usize];
            let turn = |round: u32, index: u32| {
                candidates
                    .iter()
                    .find(|candidate| candidate.index >= index && candidate.weight > round)
                    .map(|&candidate| (round, candidate))
            };
            let (round, next) = turn(position.round, position.index)
                .or_else(|| turn(position.round + 1, 0))
                .unwrap_or((0, candidates[0]));
            *position = Position { round, index: next.index + 1 };
            (next, DropReason::NotItsTurn)
        };
        if routing.dropped.is_some() {
            routing.stay_with(why, Some(chosen.member));
        }
        chosen.member
    }

    #[inline]
    fn begin_routing(&mut self, id: DistributedId) -> Routing {
        let mut routing = std::mem::take(&mut self.routing);
        routing.dropped = self.observer.interest.decisions.then(Vec::new);
        routing.candidates.clear();
        let members = self.topology.distributed[id].members.iter().zip(0..);
        routing.candidates.extend(members.map(|(it, index)| Candidate { member: it.member, index, weight: it.weight }));
        routing
    }

    #[inline]
    fn end_routing(
        &mut self,
        destination: DistributedId,
        server: ServerId,
        (app, asker): (Option<AppId>, Asker),
        message: Option<MessageId>,
        mut routing: Routing,
        chosen: JmsResult<MemberId>,
    ) -> JmsResult<MemberId> {
        if let Some(dropped) = routing.dropped.take() {
            let decision =
                Box::new(Decision { destination, asker, server, dropped, chosen: chosen.as_ref().ok().copied() });
            self.record(EventKind::Routed { app, message, decision });
        }
        self.routing = routing;
        chosen
    }

    fn mobility_of(&self, member: &Member) -> &Mobility {
        &self.topology.placements[self.topology.jms_servers[member.spec.jms_server].placement].mobility
    }

    /// LB-13 and SAF-6, worked out whenever a member starts, stops or moves.
    pub(super) fn elect_per_jvm_candidates(&mut self) {
        let topology = self.topology.clone();
        for (_, destination) in topology.distributed.iter() {
            // For each server, the least standing wins: a member on its preferred server, then the least name.
            let (mut for_producers, mut for_agents) = (BTreeMap::new(), BTreeMap::new());
            for it in destination.members.iter().filter(|it| self.members[it.member].running) {
                let member = &self.members[it.member];
                let placement = &topology.placements[topology.jms_servers[member.spec.jms_server].placement];
                let cluster_targeted = matches!(placement.mobility, Mobility::ClusterTargeted(_));
                let at_home = cluster_targeted && member.host == placement.preferred;
                let copy_state = (!at_home, topology.members.key(it.member), it.member);
                let elections = [Some(&mut for_agents), (at_home || !cluster_targeted).then_some(&mut for_producers)];
                for election in elections.into_iter().flatten() {
                    let leader = election.entry(member.host).or_insert(copy_state);
                    *leader = copy_state.min(*leader);
                }
            }
            for it in &destination.members {
                let member = &mut self.members[it.member];
                [member.per_jvm_candidate, member.exactly_once_candidate] = [&for_producers, &for_agents]
                    .map(|election| election.get(&member.host).is_some_and(|&(.., leader)| leader == it.member));
            }
        }
    }
}
