//! Each server's one member of a distributed destination, for the Per-JVM policies (LB-13, SAF-6).

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::{MemberId, Mobility, ServerId, Topology};
use crate::engine::by_id::ById;
use crate::engine::cluster::Cluster;
use crate::engine::destinations::Destinations;

#[derive(Clone, Copy, Default)]
pub struct Candidacy {
    pub for_producers: bool,
    /// For SAF, a server with only failed-over members offers one too.
    pub for_agents: bool,
}

#[derive(Clone, Default)]
pub struct Elections {
    candidacies: ById<MemberId, Candidacy>,
    /// Where a member has started or stopped since the last election. Elsewhere the result stands.
    changed: BTreeSet<ServerId>,
}

impl Elections {
    pub fn candidacy(&self, member: MemberId) -> Candidacy {
        self.candidacies.get(member).copied().unwrap_or_default()
    }

    /// After an edit or a rename, every server elects anew.
    pub fn adopt(&mut self, topology: &Topology) {
        self.candidacies.grow(topology.members.id_count(), |_| Candidacy::default());
        self.changed.extend(topology.servers.ids());
    }

    pub fn note_start(&mut self, host: ServerId) {
        self.changed.insert(host);
    }

    pub fn note_stop(&mut self, member: MemberId, host: ServerId) {
        if self.candidacies.get(member).is_some() {
            self.candidacies[member] = Candidacy::default();
        }
        self.changed.insert(host);
    }

    pub fn hold(&mut self, topology: &Topology, cluster: &Cluster, destinations: &Destinations) {
        let changed = std::mem::take(&mut self.changed);
        // For each destination and server the least entry wins: a member on its preferred server, then the least name.
        let (mut for_producers, mut for_agents) = (BTreeMap::new(), BTreeMap::new());
        for (id, jms_server) in topology.jms_servers.iter() {
            let (host, placement) = (cluster.host_of(topology, id), &topology.placements[jms_server.placement]);
            if !changed.contains(&host) {
                continue;
            }
            let cluster_targeted = matches!(placement.mobility, Mobility::ClusterTargeted(_));
            let at_home = cluster_targeted && host == placement.preferred;
            for &member in &jms_server.members {
                self.candidacies[member] = Candidacy::default();
                let runtime = &destinations[member];
                let Some(destination) = runtime.spec().distributed.filter(|_| runtime.is_running()) else { continue };
                let entry = (!at_home, topology.members.key(member), member);
                let elections = [Some(&mut for_agents), (at_home || !cluster_targeted).then_some(&mut for_producers)];
                for election in elections.into_iter().flatten() {
                    let leader = election.entry((destination, host)).or_insert(entry);
                    *leader = entry.min(*leader);
                }
            }
        }
        for_producers.into_values().for_each(|(.., leader)| self.candidacies[leader].for_producers = true);
        for_agents.into_values().for_each(|(.., leader)| self.candidacies[leader].for_agents = true);
    }
}
