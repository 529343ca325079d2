//! Evening out the instances of a cluster-targeted store (HA-11).

use std::collections::BTreeMap;

use super::Cluster;
use super::migration::count_each;
use crate::domain::{ClusterPolicy, Mobility, PlacementId, ServerId, Topology};

/// Two of WebLogic's check periods.
const QUIET_MS: u64 = 20_000;

/// A store with too many of its running instances on one server.
pub struct UnevenStore {
    pub instances: Vec<PlacementId>,
    servers: Vec<ServerId>,
    /// When the cluster will have been idle for long enough.
    pub due_ms: u64,
}

impl Cluster {
    pub fn uneven_stores(&self, topology: &Topology) -> Vec<UnevenStore> {
        let mut stores = BTreeMap::<&str, (&ClusterPolicy, Vec<PlacementId>)>::new();
        for (id, spec) in topology.placements.iter() {
            if let Mobility::ClusterTargeted(policy @ ClusterPolicy { rebalances: true, .. }) = &spec.mobility
                && self.placements[id].runs()
                && self.renews_lease(self.placements[id].host)
            {
                stores.entry(&policy.store).or_insert((policy, Vec::new())).1.push(id);
            }
        }
        let stores = stores.into_values().map(|(policy, instances)| {
            let candidates = &topology.placements[instances[0]].candidates;
            let servers: Vec<_> = candidates.iter().copied().filter(|&server| self.takes_services(server)).collect();
            let booted =
                servers.iter().filter_map(|&server| Some(self.servers[server].started_ms? + policy.boot_delay_ms));
            let stable_ms = self.booted_ms[topology.servers[candidates[0]].scope]
                .filter(|_| servers.len() < candidates.len())
                .map(|at_ms| at_ms + policy.stability_delay_ms);
            let due_ms = booted.chain(stable_ms).fold(self.last_change_ms + QUIET_MS, u64::max);
            UnevenStore { instances, servers, due_ms }
        });
        stores.filter(|store| self.evening_move(topology, store).is_some()).collect()
    }

    /// The home of an instance that could go back there.
    pub fn way_home(&self, id: PlacementId) -> Option<ServerId> {
        let placement = self.placements[id];
        (placement.host != placement.home && self.may_host(id, placement.home)).then_some(placement.home)
    }

    /// While one server has two instances more than another: its highest failed-over one, and the emptiest server.
    pub fn evening_move(&self, topology: &Topology, store: &UnevenStore) -> Option<(PlacementId, ServerId)> {
        let counts = count_each(store.instances.iter().map(|&id| self.placements[id].host));
        let load = |&id: &ServerId| (counts.get(&id).copied().unwrap_or(0), &topology.servers[id].name, id);
        let loads = || store.servers.iter().map(load);
        let ((most, _, from), (fewest, _, to)) = (loads().max()?, loads().min()?);
        let failed_over =
            store.instances.iter().copied().filter(|&id| {
                most > fewest + 1 && self.placements[id].host == from && self.placements[id].home != from
            });
        Some((failed_over.max_by_key(|&id| &topology.placements[id].name)?, to))
    }
}
