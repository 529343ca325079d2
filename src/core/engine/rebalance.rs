//! Evening out the instances of a cluster-targeted store (HA-11).

use std::collections::BTreeMap;

use super::Engine;
use super::migration::Condition;
use crate::domain::{ClusterPolicy, Mobility, PlacementId, ServerId};

/// Two of WebLogic's check periods.
const QUIET_MS: u64 = 20_000;

impl Engine {
    /// Makes the moves that are due, and says when the next will be.
    pub(super) fn rebalance(&mut self) -> Option<u64> {
        let topology = self.topology.clone();
        let mut stores = BTreeMap::<&str, (&ClusterPolicy, Vec<PlacementId>)>::new();
        for (id, spec) in topology.placements.iter() {
            if let Mobility::ClusterTargeted(policy @ ClusterPolicy { rebalances: true, .. }) = &spec.mobility
                && self.placements[id].condition == Condition::Running
            {
                stores.entry(&policy.store).or_insert((policy, Vec::new())).1.push(id);
            }
        }
        let (quiet_ms, mut next_ms) = (self.last_upheaval_ms + QUIET_MS, None::<u64>);
        for (policy, instances) in stores.into_values() {
            let candidates = &topology.placements[instances[0]].candidates;
            let servers: Vec<_> = candidates.iter().copied().filter(|&server| self.is_up(server)).collect();
            if self.evening_move(&instances, &servers).is_none() {
                continue;
            }
            let booted =
                servers.iter().filter_map(|&server| Some(self.servers[server].started_ms? + policy.boot_delay_ms));
            let stable_ms = self.cluster_booted_ms[topology.servers[candidates[0]].scope]
                .filter(|_| servers.len() < candidates.len())
                .map(|at_ms| at_ms + policy.stability_delay_ms);
            let idle_ms = booted.chain(stable_ms).fold(quiet_ms, u64::max);
            if idle_ms > self.now_ms {
                next_ms = Some(next_ms.map_or(idle_ms, |next_ms| next_ms.min(idle_ms)));
                continue;
            }
            for &id in &instances {
                let (host, home) = (self.placements[id].host, self.placements[id].home);
                if host != home && self.is_up(home) {
                    self.move_placement(id, home);
                }
            }
            while let Some((id, to)) = self.evening_move(&instances, &servers) {
                self.move_placement(id, to);
            }
        }
        next_ms
    }

    /// While one server has two instances more than another: its highest failed-over one, and the emptiest server.
    fn evening_move(&self, instances: &[PlacementId], servers: &[ServerId]) -> Option<(PlacementId, ServerId)> {
        let on = |server: ServerId| instances.iter().copied().filter(move |&id| self.placements[id].host == server);
        let loads = || servers.iter().map(|&server| (on(server).count(), &self.topology.servers[server].name, server));
        let ((most, _, from), (fewest, _, to)) = (loads().max()?, loads().min()?);
        let failed_over = on(from).filter(|&id| most > fewest + 1 && self.placements[id].home != from);
        Some((failed_over.max_by_key(|&id| &self.topology.placements[id].name)?, to))
    }
}
