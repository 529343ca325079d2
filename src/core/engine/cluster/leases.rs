//! Who can renew a lease, when one ends, and how long the others then wait (LEASE-3 to LEASE-8).

use std::collections::BTreeMap;

use super::Cluster;
use crate::domain::{Leasing, ScopeId, ServerId, Severity, Topology};
use crate::engine::env::Env;
use crate::engine::network::Network;
use crate::engine::stores::{Fence, Lease, ServerState};
use crate::plural::seconds;

fn after_lease(ends_ms: u64, leasing: Leasing) -> Fence {
    Fence { lease_ends_ms: Some(ends_ms), until_ms: ends_ms + leasing.grace_ms }
}

impl Cluster {
    pub fn renews_lease(&self, id: ServerId) -> bool {
        self.is_alive(id) && self.servers[id].health.lease == Lease::Renewed
    }

    /// None unless the cluster has consensus leasing.
    pub fn leader(&self, scope: ScopeId) -> Option<ServerId> {
        self.leaders.get(&scope).copied()
    }

    /// A server renews its lease at each interval from its start.
    fn last_renewal_ms(&self, id: ServerId, leasing: Leasing, now_ms: u64) -> u64 {
        let running_ms = now_ms.saturating_sub(self.servers[id].started_ms.unwrap_or(0));
        now_ms - running_ms.checked_rem(leasing.interval_ms).unwrap_or(0)
    }

    /// A shutdown gives the lease up, and a crash leaves it to run out. True if it could not be renewed anyway.
    pub(super) fn let_lease_go(&mut self, env: &Env, id: ServerId, crash: bool) -> bool {
        if let Some(leasing) = env.topology.leasing_of(id).filter(|_| crash && self.is_alive(id)) {
            let is_noticed = leasing.detects_death && !self.has_lost_machine(&env.topology, id);
            let renewed_ms = self.last_renewal_ms(id, leasing, env.now_ms());
            self.servers[id].health.fence.get_or_insert(match is_noticed {
                true => Fence { lease_ends_ms: None, until_ms: renewed_ms + leasing.interval_ms },
                false => after_lease(renewed_ms + leasing.lease_ms, leasing),
            });
        }
        std::mem::take(&mut self.servers[id].health.lease) != Lease::Renewed
    }

    pub fn end_lease(&mut self, id: ServerId) {
        self.servers[id].health.lease = Lease::Ended;
    }

    /// After any change of the servers, the machines or the network.
    pub fn review_leases(&mut self, env: &mut Env, network: &Network) {
        let topology = env.topology.clone();
        for (id, scope) in topology.scopes.iter() {
            let majority = scope.leasing.filter(|it| it.is_consensus).map(|_| self.elect(&topology, network, id));
            if majority.is_none() {
                self.leaders.remove(&id);
            }
            for &server in &scope.servers {
                let side = network.side(server);
                let is_cut_off = majority.map_or(side.lacks_database, |majority| majority != Some(side.number));
                if self.is_alive(server) {
                    self.review_lease(env, server, scope.leasing.filter(|_| is_cut_off));
                }
            }
            self.wake_cluster_master(env, id);
        }
    }

    /// `cut_off` is set if it cannot renew.
    fn review_lease(&mut self, env: &mut Env, id: ServerId, cut_off: Option<Leasing>) {
        match (cut_off, self.servers[id].health.lease) {
            (None, Lease::Renewed) => return self.servers[id].health.fence = None,
            (None, Lease::Ending(_) | Lease::Ended) => {
                let health = &mut self.servers[id].health;
                (health.lease, health.fence) = (Lease::Renewed, None);
            }
            (Some(leasing), Lease::Renewed) => {
                let ends_ms = self.last_renewal_ms(id, leasing, env.now_ms()) + leasing.lease_ms;
                let health = &mut self.servers[id].health;
                health.lease = Lease::Ending(ends_ms);
                health.fence.get_or_insert(after_lease(ends_ms, leasing));
                let cause = if leasing.is_consensus { "is not with the majority" } else { "has no lease database" };
                let text = format!("It {cause}, and cannot renew its lease, which ends at {}.", seconds(ends_ms));
                env.log(Severity::Warning, env.topology.servers[id].name.clone(), text);
            }
            (Some(_), Lease::Ending(_) | Lease::Ended) => return,
        }
        self.follow_health(env, id);
    }

    /// Gives the side that goes on, if any does, and finds its leader. Node Manager votes for a server that is down,
    /// so only a lost machine has no vote.
    fn elect(&mut self, topology: &Topology, network: &Network, scope: ScopeId) -> Option<u32> {
        let servers = || topology.scopes[scope].servers.iter().copied().filter(|&id| !topology.servers[id].is_removed);
        let vote = |id| (!self.has_lost_machine(topology, id)).then(|| network.side(id).number);
        let mut votes = BTreeMap::<u32, usize>::new();
        servers().filter_map(vote).for_each(|side| *votes.entry(side).or_default() += 1);
        let (size, leader) = (servers().count(), self.leader(scope).or(servers().next()));
        let goes_on = |&(side, count): &(u32, usize)| {
            2 * count > size || (2 * count == size && leader.and_then(vote) == Some(side))
        };
        let (majority, _) = votes.into_iter().find(goes_on)?;
        let candidates = servers().filter(|&id| self.is_alive(id) && vote(id) == Some(majority));
        let seniority = |&id: &ServerId| {
            let server = &self.servers[id];
            (server.state == ServerState::Failed, server.started_ms, &topology.servers[id].name)
        };
        let elected = candidates.min_by_key(seniority);
        self.leaders.extend(elected.map(|leader| (scope, leader)));
        Some(majority)
    }
}
