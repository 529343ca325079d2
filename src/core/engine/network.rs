//! Whether one place reaches another now, and how long that takes. It does not know what travels, or what runs where.

use std::collections::BTreeMap;

use super::by_id::ById;
use super::env::Env;
use super::journal::EventKind;
use super::stores::{Facts, NetworkSide};
use crate::domain::{Id, LinkId, ScopeId, ServerId, Severity, Topology};
use crate::plural::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    /// A client in a JVM of its own.
    RemoteClient,
    Server(ServerId),
    /// What lies beyond a link.
    FarEnd(LinkId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    pub is_open: bool,
    pub delay_ms: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum LinkState {
    #[default]
    Up,
    /// Up until the next forward, in the middle of which it fails.
    Failing,
    Cut,
}

/// Who still reaches the lease database after a split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum DatabaseSide {
    #[default]
    Others,
    These,
    Both,
}

#[derive(Clone, Default)]
pub struct Network {
    delay_ms: u64,
    /// A partition splits one cluster, and leaves its links to everything else alone.
    scopes: ById<ServerId, ScopeId>,
    /// The servers that are not on the main side, with the lease database.
    sides: BTreeMap<ServerId, NetworkSide>,
    /// Each with its latency.
    links: ById<LinkId, (LinkState, u64)>,
    /// Whether any hop of a connection takes time.
    has_delays: bool,
}

impl Network {
    pub fn adopt(&mut self, topology: &Topology) {
        self.delay_ms = topology.network_delay_ms;
        let stays = |id, scope| topology.servers.contains(id) && topology.servers[id].scope == scope;
        self.sides.retain(|&id, _| stays(id, self.scopes[id]));
        self.scopes = ById::default();
        self.scopes.grow(topology.servers.id_count(), |id| topology.servers[id].scope);
        self.links.grow(topology.links.id_count(), |_| Default::default());
        for id in (0..topology.links.id_count()).map(LinkId::from_index) {
            self.links[id].1 = topology.links[id].latency_ms;
        }
        let mut links = topology.links.iter().filter(|(_, link)| link.resource.kind.reaches_out());
        self.has_delays = self.delay_ms > 0 || links.any(|(_, link)| link.latency_ms > 0);
    }

    #[inline]
    pub fn reach(&self, from: Endpoint, to: Endpoint) -> Reach {
        match (from, to) {
            (Endpoint::FarEnd(link), _) | (_, Endpoint::FarEnd(link)) => {
                Reach { is_open: self.link_is_up(link), delay_ms: self.links[link].1 }
            }
            (Endpoint::Server(one), Endpoint::Server(other)) => {
                Reach { is_open: self.joins(one, other), delay_ms: if one == other { 0 } else { self.delay_ms } }
            }
            (Endpoint::RemoteClient, _) | (_, Endpoint::RemoteClient) => {
                Reach { is_open: true, delay_ms: if from == to { 0 } else { self.delay_ms } }
            }
        }
    }

    /// Whether any cluster is partitioned.
    #[inline(always)]
    pub fn is_split(&self) -> bool {
        !self.sides.is_empty()
    }

    pub fn side(&self, server: ServerId) -> NetworkSide {
        self.sides.get(&server).copied().unwrap_or_default()
    }

    #[inline]
    pub fn joins(&self, one: ServerId, other: ServerId) -> bool {
        !self.is_split() || self.apart_since_ms(one, other).is_none()
    }

    /// None if they reach each other.
    pub fn apart_since_ms(&self, one: ServerId, other: ServerId) -> Option<u64> {
        let (near, far) = (self.side(one), self.side(other));
        (near.number != far.number && self.scopes[one] == self.scopes[other]).then(|| near.since_ms.max(far.since_ms))
    }

    /// Puts some servers of one cluster on a side of their own (LEASE-9).
    pub fn split(&mut self, env: &mut Env, servers: &[ServerId], database: DatabaseSide) {
        let (topology, since_ms) = (env.topology.clone(), env.now_ms());
        let scope = &topology.scopes[self.scopes[servers[0]]];
        let number = 1 + self.sides.values().map(|side| side.number).max().unwrap_or(0);
        for &id in &scope.servers {
            if servers.contains(&id) {
                let since_ms = self.sides.get(&id).filter(|side| side.number > 0).map_or(since_ms, |old| old.since_ms);
                let lacks_database = database == DatabaseSide::Others;
                self.set_side(env, id, NetworkSide { number, since_ms, lacks_database });
            } else if database == DatabaseSide::These {
                self.set_side(env, id, NetworkSide { lacks_database: true, ..self.side(id) });
            }
        }
        let names = listed(servers.iter().map(|&id| topology.servers[id].name.to_string()).collect());
        let text = if servers.len() == scope.servers.len() {
            "All its servers are cut off from the lease database.".to_owned()
        } else {
            format!("A partition cuts {names} off from the other servers.")
        };
        env.log(Severity::Warning, scope.name.clone(), text);
    }

    /// A server's side joins the main one. For a server on the main side, every side of its cluster does.
    pub fn heal(&mut self, env: &mut Env, server: ServerId) {
        let (topology, number) = (env.topology.clone(), self.side(server).number);
        let scope = &topology.scopes[self.scopes[server]];
        let is_last = scope.servers.iter().all(|&id| [0, number].contains(&self.side(id).number));
        let joins = |(_, side): &(&ServerId, &NetworkSide)| number == 0 || is_last || side.number == number;
        let joining = self.sides.iter().filter(|(id, _)| scope.servers.contains(id)).filter(joins);
        let joining: Vec<_> = joining.map(|(&id, _)| id).collect();
        joining.iter().for_each(|&id| self.set_side(env, id, NetworkSide::default()));
        if !joining.is_empty() {
            env.log(Severity::Info, scope.name.clone(), "The partition has healed.".to_owned());
        }
    }

    pub fn set_side(&mut self, env: &mut Env, server: ServerId, side: NetworkSide) {
        if self.side(server).number != side.number {
            env.emit(|| EventKind::SideChanged { server, side: side.number });
        }
        if side == NetworkSide::default() {
            self.sides.remove(&server)
        } else {
            self.sides.insert(server, side)
        };
    }

    /// Whether clients and servers reach each other in no time, so that a message's way need not be worked out.
    pub fn is_instant(&self) -> bool {
        !self.has_delays
    }

    pub fn link_is_up(&self, link: LinkId) -> bool {
        self.links.get(link).is_none_or(|&(state, _)| state != LinkState::Cut)
    }

    /// Cuts or mends a link. True if that changed anything.
    pub fn set_link(&mut self, env: &mut Env, link: LinkId, up: bool) -> bool {
        let changes = self.link_is_up(link) != up;
        self.links[link].0 = if up { LinkState::Up } else { LinkState::Cut };
        if changes {
            env.emit(|| EventKind::LinkChanged { link, up });
            let (severity, text) =
                if up { (Severity::Info, "The link is mended.") } else { (Severity::Warning, "The link is cut.") };
            env.log(severity, env.topology.links[link].resource.name.clone(), text.to_owned());
        }
        changes
    }

    /// A link that is already cut stays so.
    pub fn fail_in_next_forward(&mut self, link: LinkId) {
        if self.link_is_up(link) {
            self.links[link].0 = LinkState::Failing;
        }
    }

    pub fn fails_in_next_forward(&self, link: LinkId) -> bool {
        self.links[link].0 == LinkState::Failing
    }

    pub fn save(&self, topology: &Topology, facts: &mut Facts) {
        let cut = topology.links.ids().iter().filter(|&&id| !self.link_is_up(id));
        facts.cut_links = cut.map(|&id| topology.links.key(id).clone()).collect();
        facts.partitioned = self.sides.iter().map(|(&id, &side)| (topology.servers[id].name.clone(), side)).collect();
    }

    pub fn recover(&mut self, topology: &Topology, facts: &Facts) {
        let found = |(name, &side): (&std::rc::Rc<str>, _)| Some((topology.servers.find(name)?, side));
        self.sides = facts.partitioned.iter().filter_map(found).collect();
        for id in facts.cut_links.iter().filter_map(|name| topology.links.find(name)) {
            self.links[id].0 = LinkState::Cut;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::domain::{Kind, Link, ResourceKey};

    /// With a delay of 3 ms, and one link that takes 20 ms.
    fn network() -> (Network, Env, LinkId) {
        let mut topology = Topology::default();
        topology.network_delay_ms = 3;
        let resource = ResourceKey::in_module(Kind::SafRemoteContext, "m", "far");
        let link = topology.links.put_unlisted("m!far", Link { resource, remote: None, latency_ms: 20 });
        let mut network = Network::default();
        network.adopt(&topology);
        (network, Env { topology: Rc::new(topology), ..Env::default() }, link)
    }

    #[test]
    fn only_a_hop_between_two_jvms_takes_time() {
        let ((network, ..), [one, other]) = (network(), [0, 1].map(|id| Endpoint::Server(ServerId::from_index(id))));
        assert_eq!([one, other, Endpoint::RemoteClient].map(|from| network.reach(from, one).delay_ms), [0, 3, 3]);
    }

    #[test]
    fn saf_01_a_far_end_is_out_of_reach_only_while_its_link_is_cut() {
        let (mut network, mut env, link) = network();
        let reach =
            |network: &Network| network.reach(Endpoint::Server(ServerId::from_index(0)), Endpoint::FarEnd(link));
        network.fail_in_next_forward(link);
        assert_eq!(reach(&network), Reach { is_open: true, delay_ms: 20 });
        assert_eq!([false, false].map(|up| network.set_link(&mut env, link, up)), [true, false]);
        assert!(!reach(&network).is_open);
        network.set_link(&mut env, link, true);
        assert!(reach(&network).is_open && !network.fails_in_next_forward(link));
    }
}
