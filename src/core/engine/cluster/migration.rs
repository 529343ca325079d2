//! Where each placement should run: migratable targets, failover and failback (HA-3 to HA-9).

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Cluster, PlacementRuntime};
use crate::domain::{ClusterPolicy, Mobility, PlacementId, ServerId, Severity, TargetPolicy, Topology};
use crate::engine::clock::Timer;
use crate::engine::env::Env;
use crate::engine::stores::PlacementState;

/// Why a placement cannot be moved by hand.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MigrationError {
    #[error("It is targeted to server {0}, so it cannot move. Target it and its store to a migratable target (HA-3).")]
    Fixed(Rc<str>),
    #[error("A cluster-targeted JMS server moves by its store's migration policy, not by hand (HA-7).")]
    ClusterTargeted,
    #[error("{server} is not a candidate server of {target}; services migrate only inside their cluster (HA-3).")]
    NoCandidate { server: Rc<str>, target: Rc<str> },
    #[error("{0} is not running.")]
    NotRunning(Rc<str>),
}

impl Cluster {
    /// Makes a server the home of a migratable target. True if the target has yet to move there.
    pub fn set_home(&mut self, topology: &Topology, id: PlacementId, to: ServerId) -> Result<bool, MigrationError> {
        let (spec, server) = (&topology.placements[id], topology.servers[to].name.clone());
        match spec.mobility {
            Mobility::Fixed => Err(MigrationError::Fixed(spec.name.clone())),
            Mobility::ClusterTargeted(_) => Err(MigrationError::ClusterTargeted),
            Mobility::Migratable(_) if !spec.candidates.contains(&to) => {
                Err(MigrationError::NoCandidate { server, target: spec.name.clone() })
            }
            Mobility::Migratable(_) if !self.is_up(to) => Err(MigrationError::NotRunning(server)),
            Mobility::Migratable(_) => {
                let placement = &mut self.placements[id];
                placement.home = to;
                Ok(placement.host != to || !placement.runs())
            }
        }
    }

    pub fn placement_runs(&self, id: PlacementId) -> bool {
        self.placements[id].runs()
    }

    /// The placements that ran on a halted server stop. Gives them, for their JMS servers to be stopped.
    pub fn fail_placements_on(&mut self, topology: &Topology, server: ServerId, crash: bool) -> Vec<PlacementId> {
        let scope = topology.servers[server].scope;
        let (cluster_is_down, mut failed) = (!self.any_is_up(topology, scope), Vec::new());
        for &id in topology.placements.ids() {
            let placement = &mut self.placements[id];
            if placement.host == server && placement.runs() {
                placement.state = if crash { PlacementState::Crashed } else { PlacementState::Shutdown };
                failed.push(id);
            }
            if cluster_is_down && topology.scopes[scope].servers.contains(&placement.host) {
                placement.state = PlacementState::NotStarted;
            }
        }
        failed
    }

    /// Runs a placement, whose JMS servers are stopped, on a server. Gives the one where it was, if that is another.
    pub fn relocate(&mut self, id: PlacementId, to: ServerId) -> Option<ServerId> {
        let placement = &mut self.placements[id];
        placement.state = PlacementState::Running;
        Some(std::mem::replace(&mut placement.host, to)).filter(|&from| from != to)
    }

    pub fn note_migration(&mut self, env: &mut Env, service: &Rc<str>, from: ServerId, to: ServerId) {
        let [from, to] = [from, to].map(|server| &env.topology.servers[server].name);
        let text = format!("Migrates from {from} to {to}, with its store.");
        env.log(Severity::Info, service.clone(), text);
        self.last_change_ms = env.now_ms();
    }

    /// All moves that were due have been made. Sets the timer for the next, unless `also_ms` is sooner.
    pub fn schedule_moves(&mut self, env: &mut Env, also_ms: Option<u64>) {
        let planned = env.topology.placements.ids().iter().filter_map(|&id| self.next_move(env, id));
        let next_ms = planned.map(|(at_ms, _)| at_ms).chain(also_ms).min();
        env.clock.set(Timer::Placements, next_ms);
        self.moves += 1;
    }

    /// When and where a placement next starts, if things stay as they are.
    pub fn next_move(&self, env: &Env, id: PlacementId) -> Option<(u64, ServerId)> {
        let (spec, PlacementRuntime { home, state, .. }) = (&env.topology.placements[id], self.placements[id]);
        let may_leave = match &spec.mobility {
            Mobility::ClusterTargeted(policy) if policy.moves_on_crash => {
                return self.next_cluster_move(env, id, policy);
            }
            Mobility::Migratable(TargetPolicy::ExactlyOnce) => true,
            Mobility::Migratable(TargetPolicy::FailureRecovery) => state == PlacementState::Crashed,
            Mobility::Migratable(TargetPolicy::ShutdownRecovery) => state != PlacementState::NotStarted,
            Mobility::Migratable(TargetPolicy::Manual) | Mobility::ClusterTargeted(_) | Mobility::Fixed => false,
        };
        if state == PlacementState::Running {
            None
        } else if self.is_up(home) {
            Some((0, home))
        } else if may_leave {
            self.least_loaded(env, spec.candidates.iter().copied().filter(|&server| self.is_up(server)), |_| 0)
        } else {
            None
        }
    }

    fn next_cluster_move(&self, env: &Env, id: PlacementId, policy: &ClusterPolicy) -> Option<(u64, ServerId)> {
        let (topology, PlacementRuntime { host, home, state }) = (&env.topology, self.placements[id]);
        let after_boot = |server: ServerId, delay_ms: u64| {
            self.servers[server].started_ms.map_or(0, |started_ms| started_ms + delay_ms)
        };
        if state == PlacementState::Running {
            let delay_ms =
                policy.failback_delay_ms.filter(|_| host != home && self.is_up(home) && !policy.singleton)?;
            return Some((after_boot(home, delay_ms.max(policy.boot_delay_ms)), home));
        }
        let is_new = state == PlacementState::NotStarted;
        if self.is_up(home) && (!policy.singleton || is_new) {
            return Some((after_boot(home, policy.boot_delay_ms), home));
        }
        let may_leave = policy.moves_on_shutdown || state == PlacementState::Crashed || (policy.singleton && is_new);
        let stable_ms = self.booted_ms[topology.servers[home].scope]
            .filter(|_| !policy.singleton && is_new)
            .map_or(0, |at_ms| at_ms + policy.stability_delay_ms);
        let limit = policy.fail_over_limit.filter(|_| !policy.singleton);
        let failed_over = limit.map(|limit| (self.failed_over_counts(topology, policy), limit));
        let has_room = |server| {
            failed_over.as_ref().is_none_or(|(counts, limit)| counts.get(&server).copied().unwrap_or(0) < *limit)
        };
        let candidates = topology.placements[id].candidates.iter().copied();
        let hosts =
            candidates.filter(|&server| self.is_up(server) && (may_leave || server == host) && has_room(server));
        self.least_loaded(env, hosts, |server| after_boot(server, policy.boot_delay_ms).max(stable_ms))
    }

    /// How many instances of a store have failed over to each server.
    fn failed_over_counts(&self, topology: &Topology, policy: &ClusterPolicy) -> BTreeMap<ServerId, u64> {
        let of_this_store = topology.placements.iter().filter(
            |(_, other)| matches!(&other.mobility, Mobility::ClusterTargeted(other) if other.store == policy.store),
        );
        let instances = of_this_store.map(|(id, _)| self.placements[id]);
        count_each(instances.filter(|instance| instance.runs() && instance.host != instance.home).map(|away| away.host))
    }

    /// HA-7: of the servers that are ready soonest, the one with the fewest instances, then the least name.
    fn least_loaded(
        &self,
        env: &Env,
        servers: impl Iterator<Item = ServerId>,
        ready_ms: impl Fn(ServerId) -> u64,
    ) -> Option<(u64, ServerId)> {
        let topology = &env.topology;
        let mut ready = servers.map(|server| (ready_ms(server).max(env.now_ms()), server)).peekable();
        ready.peek()?;
        let running = topology.jms_servers.ids().iter().filter(|&&id| self.running[id]);
        let instances = count_each(running.map(|&id| self.host_of(topology, id)));
        ready.min_by_key(|&(at_ms, server)| (at_ms, instances.get(&server), &topology.servers[server].name))
    }
}

pub(super) fn count_each(servers: impl Iterator<Item = ServerId>) -> BTreeMap<ServerId, u64> {
    let mut counts = BTreeMap::new();
    servers.for_each(|server| *counts.entry(server).or_default() += 1);
    counts
}
