//! What reaches beyond a cluster, resolved: far ends, the names that foreign servers map, and messaging bridges.

use std::rc::Rc;

use super::{Address, Bound, LinkId, PlacementId, ResourceKey, ScopeId, ServerId, Topology, jndi_key};

/// A chain of mappings that is longer than this leads in a circle.
pub const MOST_MAPPINGS: usize = 8;

/// Where the URL of a foreign server or a bridge destination leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FarEnd {
    pub link: LinkId,
    pub scope: ScopeId,
    /// None if it names the whole cluster.
    pub server: Option<ServerId>,
}

/// A server that is no part of the domain. It has the queues, topics and factories that the domain asks of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    /// Another vendor's (FGN-7).
    Plain,
    /// A WebLogic domain that the scenario does not have.
    StandIn,
}

/// A foreign destination or connection factory (FGN-1).
#[derive(Clone, Debug)]
pub struct Mapping {
    pub resource: ResourceKey,
    /// None for an alias inside the cluster (FGN-2).
    pub far_end: Option<FarEnd>,
    pub remote_name: Rc<str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
pub enum BridgeQuality {
    #[default]
    #[strum(serialize = "Exactly-once")]
    ExactlyOnce,
    #[strum(serialize = "Duplicate-okay")]
    DuplicateOkay,
    #[strum(serialize = "Atmost-once")]
    AtMostOnce,
}

impl BridgeQuality {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug)]
pub struct Bridge {
    pub resource: ResourceKey,
    pub sites: Vec<BridgeSite>,
    pub source: BridgeEnd,
    pub target: BridgeEnd,
    pub quality: BridgeQuality,
    pub may_degrade: bool,
    pub is_started: bool,
    pub is_async: bool,
    pub is_durable: bool,
    pub preserves_headers: bool,
    pub batch_size: u64,
    /// None waits for a full batch.
    pub batch_interval_ms: Option<u64>,
    pub transaction_timeout_ms: u64,
    pub idle_ms: u64,
    pub reconnect_minimum_ms: u64,
    pub reconnect_increase_ms: u64,
    pub reconnect_maximum_ms: u64,
}

/// Where one instance of a bridge runs (BRG-14).
#[derive(Clone, Debug)]
pub struct BridgeSite {
    pub name: Rc<str>,
    pub placement: PlacementId,
}

#[derive(Clone, Debug)]
pub struct BridgeEnd {
    pub resource: ResourceKey,
    pub lookup: EndLookup,
}

/// All that a bridge connects to an end with.
#[derive(Clone, Debug, PartialEq)]
pub struct EndLookup {
    /// None is the bridge's own server.
    pub far_end: Option<FarEnd>,
    pub factory_name: Rc<str>,
    pub destination_name: Rc<str>,
    pub has_xa_adapter: bool,
}

impl Topology {
    /// None for a distributed destination without members.
    pub fn scope_of(&self, address: Address) -> Option<ScopeId> {
        let member = match address {
            Address::Member(id) => id,
            Address::Distributed(id) => self.distributed[id].members.first()?.member,
        };
        Some(self.jms_servers[self.members[member].jms_server].scope)
    }

    pub fn provider_of(&self, address: Address) -> Option<Provider> {
        self.servers[*self.scopes[self.scope_of(address)?].servers.first()?].provider
    }

    /// What a JNDI name stands for in a scope, whether or not that is running.
    pub fn bound_in(&self, scope: ScopeId, name: &str) -> Option<Bound> {
        Some(self.scopes[scope].jndi.get(&jndi_key(name))?.first()?.object)
    }

    /// The links of foreign servers and bridges, each with a scope that it leaves.
    pub fn links_out(&self) -> impl Iterator<Item = (ScopeId, LinkId)> {
        let mapped = self.scopes.iter().flat_map(|(id, scope)| scope.mappings.values().map(move |it| (id, it.far_end)));
        let sited = self.bridges.values().filter_map(|bridge| Some((bridge, self.home_of(bridge.sites.first()?))));
        let bridged = sited.flat_map(|(it, home)| [&it.source, &it.target].map(|end| (home, end.lookup.far_end)));
        mapped.chain(bridged).filter_map(|(scope, far_end)| Some((scope, far_end?.link)))
    }

    fn home_of(&self, site: &BridgeSite) -> ScopeId {
        self.servers[self.placements[site.placement].preferred].scope
    }

    /// The scope in which one instance of a bridge looks an end's names up.
    pub fn scope_of_end(&self, end: &BridgeEnd, site: &BridgeSite) -> ScopeId {
        end.lookup.far_end.map_or_else(|| self.home_of(site), |far_end| far_end.scope)
    }

    /// The destination at one of a bridge's ends, as its first instance finds it.
    pub fn address_of_end(&self, bridge: &Bridge, end: &BridgeEnd) -> Option<Address> {
        match self.bound_in(self.scope_of_end(end, bridge.sites.first()?), &end.lookup.destination_name)? {
            Bound::Destination(address) => Some(address),
            Bound::Factory(_) => None,
        }
    }
}

impl BridgeEnd {
    /// What keeps this end from Exactly-once (BRG-3), as a clause. `is_xa` is said of its factory.
    pub fn bar_to_exactly_once(&self, is_xa: bool) -> Option<String> {
        let (name, lookup) = (&self.resource.name, &self.lookup);
        if !lookup.has_xa_adapter {
            Some(format!("{name} does not use the XA adapter"))
        } else {
            (!is_xa).then(|| format!("the factory of {name}, {}, does not have XA enabled", lookup.factory_name))
        }
    }
}
