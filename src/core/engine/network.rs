//! Whether one place reaches another now, and how long that takes. It does not know what travels, or what runs where.

use super::by_id::ById;
use super::env::Env;
use super::journal::EventKind;
use super::stores::Facts;
use crate::domain::{Id, LinkId, ServerId, Severity, Topology};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    /// A client in a JVM of its own.
    RemoteClient,
    Server(ServerId),
    /// What lies beyond a SAF link.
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

#[derive(Clone, Default)]
pub struct Network {
    delay_ms: u64,
    /// Each with its latency.
    links: ById<LinkId, (LinkState, u64)>,
}

impl Network {
    pub fn adopt(&mut self, topology: &Topology) {
        self.delay_ms = topology.network_delay_ms;
        self.links.grow(topology.links.id_count(), |_| Default::default());
        for id in (0..topology.links.id_count()).map(LinkId::from_index) {
            self.links[id].1 = topology.links[id].latency_ms;
        }
    }

    #[inline]
    pub fn reach(&self, from: Endpoint, to: Endpoint) -> Reach {
        match (from, to) {
            (Endpoint::FarEnd(link), _) | (_, Endpoint::FarEnd(link)) => {
                Reach { is_open: self.link_is_up(link), delay_ms: self.links[link].1 }
            }
            (Endpoint::RemoteClient | Endpoint::Server(_), Endpoint::RemoteClient | Endpoint::Server(_)) => {
                Reach { is_open: true, delay_ms: if from == to { 0 } else { self.delay_ms } }
            }
        }
    }

    /// Whether clients and servers reach each other in no time, so that a message's way need not be worked out.
    pub fn is_instant(&self) -> bool {
        self.delay_ms == 0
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
    }

    pub fn recover(&mut self, topology: &Topology, facts: &Facts) {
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
