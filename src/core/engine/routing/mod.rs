//! Load balancing: a chain of named filters over a distributed destination's members (LB-20, LB-21), and the choice
//! of a server for a connection (LB-7). It reads members and servers, and changes only its own positions.

mod balancer;
mod chain;
mod election;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use balancer::{Balanced, Balancer};
use chain::FilterChain;
use election::Elections;

use super::by_id::ById;
use super::cluster::Cluster;
use super::destinations::Destinations;
use super::env::Env;
use super::ids::AppId;
use super::journal::{Asker, Decision, DropReason, EventKind};
use super::network::Network;
use super::random::stable_hash;
use crate::domain::{Distributed, DistributedId, FactoryId, MemberId, Mobility, Operation, ServerId, Topology};
use crate::jms::{Exception, JmsError, JmsResult, Message, MessageId};
use crate::rule::Rule;

/// Who wants a member of which destination.
#[derive(Clone, Copy)]
pub struct Inquiry {
    pub destination: DistributedId,
    pub app: Option<AppId>,
    pub asker: Asker,
    /// The server that decides.
    pub server: ServerId,
    /// None for a consumer.
    pub message: Option<MessageId>,
}

/// What the filters read.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub cluster: &'a Cluster,
    pub network: &'a Network,
    pub members: &'a Destinations,
}

/// What decides where one send goes.
#[derive(Clone, Copy, Default)]
pub struct SendRoute<'a> {
    pub persistent: bool,
    pub affinity: bool,
    /// Set when the policy is Per-JVM, to the reason that names its source.
    pub per_jvm: Option<DropReason>,
    pub unit: Option<&'a Rc<str>>,
    pub pinned: Option<MemberId>,
    pub transaction_member: Option<MemberId>,
    pub transaction_server: Option<ServerId>,
}

#[derive(Clone, Default)]
pub struct Routing {
    seed: u64,
    balancers: ById<DistributedId, Balancer>,
    /// Where each factory's next remote connection goes (LB-7).
    rotations: ById<FactoryId, u64>,
    elections: Elections,
    /// Kept between decisions, so that none allocates.
    chain: FilterChain,
}

impl Routing {
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// After an edit or a rename.
    pub fn adopt(&mut self, topology: &Topology) {
        let distributed = &topology.distributed;
        self.balancers.grow(distributed.id_count(), |id| Balancer::new(self.seed, distributed.key(id)));
        self.rotations.grow(topology.factories.id_count(), |_| 0);
        self.elections.adopt(topology);
    }

    pub fn elections(&mut self) -> &mut Elections {
        &mut self.elections
    }

    pub fn is_per_jvm_candidate(&self, member: MemberId) -> bool {
        self.elections.candidacy(member).for_producers
    }

    /// LB-7. `is_reached` says whether the client can get to a server.
    pub fn connection_host(
        &mut self,
        topology: &Topology,
        cluster: &Cluster,
        factory: FactoryId,
        (near, stays): (ServerId, bool),
        after: Option<ServerId>,
        is_reached: &dyn Fn(ServerId) -> bool,
    ) -> JmsResult<ServerId> {
        let offers_it = |&server: &ServerId| {
            cluster.offers_factory(topology, server, factory) && cluster.takes_calls(server) && is_reached(server)
        };
        if stays && offers_it(&near) {
            return Ok(near);
        }
        let scope = &topology.scopes[topology.servers[near].scope];
        let hosts: Vec<_> = scope.servers.iter().copied().filter(offers_it).collect();
        if hosts.is_empty() {
            let text = format!("No running server of {} offers {}.", scope.name, topology.factories[factory].name);
            return Err(Exception::Jms.because(Rule::LB_7, text));
        }
        if let Some(last) = after.and_then(|after| scope.servers.iter().position(|&server| server == after)) {
            return Ok(scope.servers[last + 1..]
                .iter()
                .copied()
                .find(|server| hosts.contains(server))
                .unwrap_or(hosts[0]));
        }
        let turn = self.rotations[factory];
        self.rotations[factory] += 1;
        Ok(hosts[(turn % hosts.len() as u64) as usize])
    }

    /// `holds_unit` says whether a member has, or is about to get, a message of a unit.
    #[inline(always)]
    pub fn route_send(
        &mut self,
        env: &mut Env,
        around: Surroundings,
        inquiry: Inquiry,
        route: SendRoute,
        holds_unit: &dyn Fn(MemberId, &Rc<str>) -> bool,
    ) -> JmsResult<MemberId> {
        self.begin(env, inquiry);
        let chosen = match route.unit {
            None => self.balance_send(env, around, inquiry, route),
            Some(unit) => match unit_home(env, around, inquiry, unit, holds_unit) {
                Ok(Some(home)) => self.stay_with_unit(around.members, unit, home),
                // Per-JVM plays no part in where a unit begins (LB-14).
                Ok(None) => self.balance_send(env, around, inquiry, SendRoute { per_jvm: None, ..route }),
                Err(error) => Err(error),
            },
        };
        self.end(env, inquiry, chosen.as_ref().ok().copied());
        chosen
    }

    /// Steps 3 to 9 of LB-21.
    fn balance_send(
        &mut self,
        env: &Env,
        around @ Surroundings { members, .. }: Surroundings,
        inquiry: Inquiry,
        route: SendRoute,
    ) -> JmsResult<MemberId> {
        let (topology, destination) = (&env.topology, &env.topology.distributed[inquiry.destination]);
        let (chain, candidacy) = (&mut self.chain, |member| self.elections.candidacy(member));
        chain.require(DropReason::Stopped, |member| members[member].is_running());
        let any_running = !chain.is_empty();
        require_in_service(chain, env, around, inquiry)?;
        chain.require(DropReason::Paused, |member| !members[member].refuses_sends());
        if chain.is_empty() {
            return Err(no_member(destination, any_running));
        }
        // LB-15: only on a cluster-targeted destination does a pin end with the member's candidacy.
        let loses_pin = |member: MemberId| {
            let placement = &topology.placements[topology.jms_servers[members[member].spec().jms_server].placement];
            !candidacy(member).for_producers
                && matches!(placement.mobility, Mobility::ClusterTargeted(_))
                && chain.has(|other| candidacy(other).for_producers)
        };
        let pinned = route.pinned.filter(|&member| route.per_jvm.is_none() || !loses_pin(member));
        let pin = if destination.replicated { DropReason::PinnedPublisher } else { DropReason::Pinned };
        let settled = chain.stay_with(pin, pinned);
        if let Some(member) =
            settled.or_else(|| chain.stay_with(DropReason::OtherTransactionMember, route.transaction_member))
        {
            return Ok(member);
        }
        match route.per_jvm {
            Some(why @ DropReason::NotExactlyOnceCandidate) => chain.prefer(why, |member| candidacy(member).for_agents),
            Some(why) => chain.prefer(why, |member| candidacy(member).for_producers),
            None => {}
        }
        if let Some(server) = route.transaction_server {
            chain.prefer(DropReason::OtherTransactionServer, |member| members[member].host() == server);
        }
        if route.persistent {
            chain.prefer(DropReason::NoStore, |member| env.stores.has_store(member));
        }
        if !destination.is_topic {
            chain.prefer(DropReason::NoConsumers, |member| members[member].has_consumers());
        }
        if route.affinity {
            chain.prefer(DropReason::NotLocal, |member| members[member].host() == inquiry.server);
        }
        Ok(self.pick(destination, inquiry, Balanced::Producer))
    }

    fn stay_with_unit(&mut self, members: &Destinations, unit: &str, home: UnitHome) -> JmsResult<MemberId> {
        self.chain.stay_with(home.why, Some(home.member));
        self.chain.require(DropReason::Stopped, |member| members[member].is_running());
        if self.chain.is_empty() {
            let text = format!("Unit {unit} belongs on {}, which is not running.", members[home.member].spec().name);
            return Err(Exception::JmsOrder.because(home.rule, text));
        }
        Ok(home.member)
    }

    /// LB-4, LB-11, LB-20. A browser passes no affinity (LB-8), and does not care about consumers.
    pub fn route_consumer(
        &mut self,
        env: &mut Env,
        around @ Surroundings { members, .. }: Surroundings,
        inquiry: Inquiry,
        affinity: Option<bool>,
    ) -> JmsResult<MemberId> {
        self.begin(env, inquiry);
        let (chain, destination) = (&mut self.chain, &env.topology.distributed[inquiry.destination]);
        let is_local = |member: MemberId| members[member].host() == inquiry.server;
        chain.require(DropReason::Stopped, |member| members[member].is_running());
        let in_service = require_in_service(chain, env, around, inquiry);
        if let Some(affinity) = affinity {
            chain.prefer(DropReason::Paused, |member| !members[member].is_paused(Operation::Consumption));
            if destination.is_topic {
                chain.prefer(DropReason::SubscriberNotLocal, is_local);
            } else if affinity {
                chain.prefer(DropReason::NotLocal, is_local);
            }
            chain.prefer(DropReason::HasConsumers, |member| !members[member].has_consumers());
        }
        let chosen = match chain.is_empty() {
            true => in_service.and(Err(no_member(destination, false))),
            false => Ok(self.pick(destination, inquiry, Balanced::Consumer)),
        };
        self.end(env, inquiry, chosen.as_ref().ok().copied());
        chosen
    }

    /// LB-19: the next other member that has a consumer and room.
    pub fn route_forward(
        &mut self,
        env: &mut Env,
        Surroundings { cluster, network, members }: Surroundings,
        inquiry: Inquiry,
        message: &Message,
    ) -> Option<MemberId> {
        self.begin(env, inquiry);
        let chain = &mut self.chain;
        chain.require(DropReason::Stopped, |member| members[member].is_running());
        chain.require(DropReason::Suspended, |member| !cluster.state(members[member].host()).is_suspended());
        chain.require(DropReason::Unreachable, |member| network.joins(inquiry.server, members[member].host()));
        chain.require(DropReason::Paused, |member| !members[member].is_paused(Operation::Insertion));
        chain.require(DropReason::NoConsumers, |member| members[member].has_consumers());
        chain.require(DropReason::NoStore, |member| env.stores.has_store(member) || !message.is_persistent());
        chain.require(DropReason::Full, |member| members.has_room_for(&env.topology, member, message.size_bytes));
        if chain.is_empty() {
            return None;
        }
        let chosen = Some(self.pick(&env.topology.distributed[inquiry.destination], inquiry, Balanced::Producer));
        self.end(env, inquiry, chosen);
        chosen
    }

    /// Step 9, over what is left, which is not empty.
    fn pick(&mut self, destination: &Distributed, inquiry: Inquiry, what: Balanced) -> MemberId {
        let (balancer, candidates) = (&mut self.balancers[inquiry.destination], self.chain.candidates());
        let (why, chosen) = match destination.random {
            true => (DropReason::NotDrawn, balancer.draw(what, candidates)),
            false => (DropReason::NotItsTurn, balancer.next_in_turn(what, inquiry.server, candidates)),
        };
        self.chain.conclude(why, chosen)
    }

    #[inline(always)]
    fn begin(&mut self, env: &Env, inquiry: Inquiry) {
        self.chain.begin(&env.topology.distributed[inquiry.destination], env.journal.interest().decisions);
    }

    #[inline(always)]
    fn end(&mut self, env: &mut Env, inquiry: Inquiry, chosen: Option<MemberId>) {
        if let Some(dropped) = self.chain.take_dropped() {
            let Inquiry { destination, app, asker, server, message } = inquiry;
            let decision = Box::new(Decision { destination, asker, server, dropped, chosen });
            env.journal.record(env.clock.now_ms(), EventKind::Routed { app, message, decision });
        }
    }
}

/// Drops the members of suspended servers (STOP-3, STOP-6), and those that have long been out of reach (LEASE-9).
/// Fails if they were the last.
#[inline(always)]
fn require_in_service(chain: &mut FilterChain, env: &Env, around: Surroundings, inquiry: Inquiry) -> JmsResult<()> {
    let is_calm = !around.cluster.any_is_suspended() && !around.network.is_split();
    if is_calm || chain.is_empty() { Ok(()) } else { drop_out_of_service(chain, env, around, inquiry) }
}

fn drop_out_of_service(chain: &mut FilterChain, env: &Env, around: Surroundings, inquiry: Inquiry) -> JmsResult<()> {
    let (topology, Surroundings { cluster, network, members }) = (&env.topology, around);
    let name = &topology.distributed[inquiry.destination].resource.name;
    chain.require(DropReason::Suspended, |member| !cluster.state(members[member].host()).is_suspended());
    if chain.is_empty() {
        let text = format!("Every running member of {name} is on a server that is suspending, or in ADMIN.");
        return Err(Exception::Jms.because(Rule::STOP_3, text));
    }
    let server = &topology.servers[inquiry.server];
    let is_recent = |since_ms| env.now_ms() < since_ms + topology.scopes[server.scope].peer_timeout_ms;
    chain.require(DropReason::Unreachable, |it| {
        network.apart_since_ms(inquiry.server, members[it].host()).is_none_or(is_recent)
    });
    if chain.is_empty() {
        return Err(Exception::Jms.because(Rule::LEASE_9, format!("{} reaches no member of {name}.", server.name)));
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct UnitHome {
    member: MemberId,
    why: DropReason,
    rule: Rule,
}

/// UOO-6 to UOO-8. A path lasts until its unit drains, so the stored messages are the path service's record.
fn unit_home(
    env: &Env,
    Surroundings { cluster, network, .. }: Surroundings,
    Inquiry { destination: id, server, .. }: Inquiry,
    unit: &Rc<str>,
    holds_unit: &dyn Fn(MemberId, &Rc<str>) -> bool,
) -> JmsResult<Option<UnitHome>> {
    let topology = &env.topology;
    let (destination, members) = (&topology.distributed[id], &topology.distributed[id].members);
    let first = members.first().ok_or_else(|| no_member(destination, false))?;
    if !destination.path_service {
        let member = members[(stable_hash(unit) % members.len() as u64) as usize].member;
        return Ok(Some(UnitHome { member, why: DropReason::UnitHash, rule: Rule::UOO_7 }));
    }
    let scope = topology.jms_servers[topology.members[first.member].jms_server].scope;
    cluster.check_path_service(env, network, scope, server)?;
    let holder = members.iter().map(|weighted| weighted.member).find(|&member| holds_unit(member, unit));
    Ok(holder.map(|member| UnitHome { member, why: DropReason::UnitPath, rule: Rule::UOO_8 }))
}

fn no_member(destination: &Distributed, because_paused: bool) -> JmsError {
    let name = &destination.resource.name;
    if destination.members.is_empty() {
        Exception::Jms.because(Rule::TGT_8, format!("{name} has no members."))
    } else if because_paused {
        Exception::IllegalState.because(Rule::LB_11, format!("Every running member of {name} is paused."))
    } else {
        Exception::Jms.because(Rule::HA_1, format!("No member of {name} is running."))
    }
}
