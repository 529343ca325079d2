//! Which pools a bean should have, and how large.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use crate::domain::catalog::{application, client as attr};
use crate::domain::{
    Address, Attributes, Bound, Distributed, DistributedId, Factory, MemberId, ScopeId, ServerId, Topology, jndi_key,
};
use crate::engine::{Context, Engine};
use crate::jms::{Exception, JmsResult};
use crate::rule::Rule;
use crate::sim::client::check::bound_in;

/// The default work manager's share for one pool (MDB-3).
const DEFAULT_THREADS: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DistributionMode {
    Compatibility,
    PerApplication,
    PerServer,
}

/// A pool that should exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PoolTarget {
    pub server: ServerId,
    pub context: Context,
    pub address: Address,
    /// It listens on several members of a replicated topic, so it must skip their copies of each other (MDB-7).
    pub originals_only: bool,
}

impl Hash for PoolTarget {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let member = if let Address::Member(member) = self.address { Some(member) } else { None };
        (self.server, member).hash(hasher);
    }
}

/// What one running server should have now.
pub(super) struct ServerPools {
    pub pools: Vec<PoolTarget>,
    /// Whether something that starts on another server can change that.
    pub watches_others: bool,
}

/// The most pools and listeners that beans can have open at once.
#[derive(Clone, Copy, Default)]
pub(crate) struct PoolLoad {
    pub pools: u64,
    pub listeners: u64,
}

pub(super) fn distribution_mode(attributes: &Attributes) -> DistributionMode {
    match attributes.text(&attr::DISTRIBUTION_MODE) {
        Some("One-Copy-Per-Application") => DistributionMode::PerApplication,
        Some("One-Copy-Per-Server") => DistributionMode::PerServer,
        _ => DistributionMode::Compatibility,
    }
}

pub(super) fn servers(topology: &Topology, attributes: &Attributes) -> Vec<ServerId> {
    let targets = attributes.names(&attr::MDB_TARGETS);
    let is_target = |name: &str| targets.contains(&name);
    topology
        .servers
        .iter()
        .filter(|(_, server)| is_target(&server.name) || is_target(&topology.scopes[server.scope].name))
        .map(|(id, _)| id)
        .collect()
}

/// The scope in which a server's beans look their names up: the one that they name, or else its own. A bean without an
/// application, and so without a descriptor, is taken to have the provider URL of a cluster that alone has its destination.
fn lookup_scope(topology: &Topology, attributes: &Attributes, server: ServerId) -> ScopeId {
    if let Some(remote) = attributes.text(&attr::REMOTE).and_then(|name| topology.scope_named(name)) {
        return remote;
    }
    let (own, name) = (topology.servers[server].scope, attributes.text(&attr::DESTINATION).unwrap_or_default());
    let is_own = attributes.has(&application::OF_CLIENT) || topology.scopes[own].jndi.contains_key(&jndi_key(name));
    if is_own { own } else { topology.scope_binding(name).unwrap_or(own) }
}

/// A name in the bean's own cluster may be a foreign server's for a destination elsewhere (FGN-5).
fn is_at_home(topology: &Topology, address: Address, own: ScopeId) -> bool {
    topology.scope_of(address).is_none_or(|scope| scope == own)
}

/// The factory that a bean finds from a server, whether or not that is running.
pub(super) fn factory<'a>(topology: &'a Topology, attributes: &Attributes, server: ServerId) -> Option<&'a Factory> {
    match bound_in(topology, lookup_scope(topology, attributes, server), attributes.text(&attr::MDB_FACTORY))? {
        Bound::Factory(id) => Some(&topology.factories[id]),
        Bound::Destination(_) => None,
    }
}

/// The same for its destination.
pub(super) fn destination(topology: &Topology, attributes: &Attributes, server: ServerId) -> Option<Address> {
    let bound = bound_in(topology, lookup_scope(topology, attributes, server), attributes.text(&attr::DESTINATION))?;
    if let Bound::Destination(address) = bound { Some(address) } else { None }
}

/// Nothing answers at a provider URL that leads to no cluster or server of the domain.
pub(super) fn check_provider(attributes: &Attributes) -> JmsResult<()> {
    if attributes.text(&attr::PROVIDER_URL).is_some() && attributes.text(&attr::REMOTE).is_none() {
        let text = "Its provider URL is outside the simulated domain, so it does not connect.";
        return Err(Exception::Communication.because(Rule::EJB_1, text).lasting());
    }
    Ok(())
}

pub(super) fn is_durable(attributes: &Attributes) -> bool {
    attributes.is(&attr::DURABILITY, "Durable")
}

/// Where one server's pools go on a distributed destination.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PoolPlacement {
    EachLocalMember,
    EachMember,
    OneLocalMember,
    /// A durable subscription must find its member again, so this choice ignores which are running.
    OneFixedMember,
    /// One pool, placed as any consumer is.
    Balanced,
}

/// MDB-2, MDB-5 to MDB-7.
fn pool_placement(destination: &Distributed, attributes: &Attributes, is_own: bool) -> JmsResult<PoolPlacement> {
    let local_only = is_own && attributes.is(&attr::DESTINATION_CONNECTION, "LocalOnly");
    let each = if local_only { PoolPlacement::EachLocalMember } else { PoolPlacement::EachMember };
    let (durable, replicated) = (is_durable(attributes), destination.replicated);
    Ok(match distribution_mode(attributes) {
        _ if !destination.is_topic => each,
        DistributionMode::PerApplication => each,
        DistributionMode::Compatibility if !replicated => {
            return Err(Exception::Jms
                .because(Rule::MDB_5, "Compatibility mode does not support a partitioned distributed topic."));
        }
        DistributionMode::Compatibility if is_own && durable => PoolPlacement::OneLocalMember,
        DistributionMode::Compatibility => PoolPlacement::Balanced,
        DistributionMode::PerServer if replicated && local_only => PoolPlacement::OneLocalMember,
        DistributionMode::PerServer if replicated && !is_own && durable => PoolPlacement::OneFixedMember,
        DistributionMode::PerServer if replicated && !is_own => PoolPlacement::Balanced,
        DistributionMode::PerServer => PoolPlacement::EachMember,
    })
}

/// MDB-3. An exclusive subscription admits one consumer.
pub(super) fn pool_size(attributes: &Attributes, is_topic: bool) -> u64 {
    if is_topic && distribution_mode(attributes) == DistributionMode::Compatibility {
        return 1;
    }
    attributes.limit(&attr::MAX_THREADS).unwrap_or(DEFAULT_THREADS).min(attributes.amount(&attr::MAX_BEANS))
}

impl PoolLoad {
    pub(super) fn of(topology: &Topology, attributes: &Attributes) -> Self {
        let mut servers_in = BTreeMap::<_, (ServerId, u64)>::new();
        for server in servers(topology, attributes) {
            servers_in.entry(topology.servers[server].scope).or_insert((server, 0)).1 += 1;
        }
        let (mut pools, mut listeners) = (0, 0);
        for (own, (first, servers)) in servers_in {
            let scope = lookup_scope(topology, attributes, first);
            let Some(Bound::Destination(address)) = bound_in(topology, scope, attributes.text(&attr::DESTINATION))
            else {
                continue;
            };
            let members = topology.members_of(address).len() as u64;
            let here = match address {
                Address::Member(_) => servers,
                Address::Distributed(id) => match pool_placement(
                    &topology.distributed[id],
                    attributes,
                    scope == own && is_at_home(topology, address, own),
                ) {
                    Ok(PoolPlacement::EachLocalMember) => members,
                    Ok(PoolPlacement::EachMember) => servers * members,
                    Ok(PoolPlacement::OneLocalMember | PoolPlacement::OneFixedMember | PoolPlacement::Balanced) => {
                        servers
                    }
                    Err(_) => 0,
                },
            };
            pools += here;
            listeners += here * pool_size(attributes, topology.is_topic(address));
        }
        Self { pools, listeners }
    }

    pub fn without(self, part: Self) -> Self {
        Self { pools: self.pools - part.pools, listeners: self.listeners - part.listeners }
    }
}

/// The running members on each of some servers. One pass over a destination finds them for all of those servers.
pub(super) struct LocalMembers<'a> {
    is_wanted: &'a dyn Fn(ServerId) -> bool,
    found: BTreeMap<DistributedId, BTreeMap<ServerId, Vec<MemberId>>>,
}

impl<'a> LocalMembers<'a> {
    pub fn new(is_wanted: &'a dyn Fn(ServerId) -> bool) -> Self {
        Self { is_wanted, found: BTreeMap::new() }
    }

    fn on(&mut self, engine: &Engine, id: DistributedId, server: ServerId) -> Vec<MemberId> {
        let (topology, is_wanted) = (engine.topology(), self.is_wanted);
        let by_host = self.found.entry(id).or_insert_with(|| {
            let mut by_host = BTreeMap::<ServerId, Vec<MemberId>>::new();
            for member in topology.distributed[id].members.iter().map(|weighted| weighted.member) {
                let host = engine.jms_server_view(topology.members[member].jms_server).host;
                if is_wanted(host) && engine.member_is_running(member) {
                    by_host.entry(host).or_default().push(member);
                }
            }
            by_host
        });
        by_host.get(&server).cloned().unwrap_or_default()
    }
}

impl ServerPools {
    /// `position` is the place of the server among those of the bean.
    pub fn of(
        engine: &Engine,
        attributes: &Attributes,
        server: ServerId,
        position: usize,
        local: &mut LocalMembers,
    ) -> JmsResult<Self> {
        check_provider(attributes)?;
        let topology = engine.topology();
        let scope = lookup_scope(topology, attributes, server);
        let is_own = scope == topology.servers[server].scope;
        let context = if is_own { Context::Server(server) } else { Context::Cluster(scope) };
        let target = |address, originals_only| PoolTarget { server, context, address, originals_only };
        let name = attributes.text(&attr::DESTINATION).unwrap_or_default();
        let address = engine.lookup_destination_in(attributes.text(&application::OF_CLIENT), context, name)?;
        let is_own = is_own && is_at_home(topology, address, scope);
        let Address::Distributed(id) = address else {
            return Ok(Self { pools: vec![target(address, false)], watches_others: !is_own });
        };

        let destination = &topology.distributed[id];
        let home = |member: MemberId| {
            topology.placements[topology.jms_servers[topology.members[member].jms_server].placement].preferred
        };
        let members = destination.members.iter().map(|it| it.member);
        let running = members.clone().filter(|&member| engine.member_is_running(member));
        let one_of_several = |member| target(Address::Member(member), destination.replicated);
        let one =
            |member: Option<MemberId>| Vec::from_iter(member.map(|member| target(Address::Member(member), false)));
        let placement = pool_placement(destination, attributes, is_own)?;
        let pools = match placement {
            PoolPlacement::EachLocalMember => local.on(engine, id, server).into_iter().map(one_of_several).collect(),
            PoolPlacement::EachMember => running.map(one_of_several).collect(),
            PoolPlacement::OneLocalMember => {
                one(local.on(engine, id, server).into_iter().min_by_key(|&member| home(member) != server))
            }
            PoolPlacement::OneFixedMember => one(members.cycle().nth(position)),
            PoolPlacement::Balanced => vec![target(address, false)],
        };
        Ok(Self { pools, watches_others: !is_own || placement == PoolPlacement::EachMember })
    }
}
