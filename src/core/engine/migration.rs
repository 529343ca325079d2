//! Where each JMS server runs: migratable targets, failover and failback (HA-3 to HA-9).

use std::rc::Rc;

use super::Engine;
use super::timer::Timer;
use crate::domain::{ClusterPolicy, JmsServerId, Mobility, PlacementId, ScopeId, ServerId, Severity, TargetPolicy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Condition {
    Running,
    Crashed,
    Shutdown,
    /// It has not run since its cluster started.
    NotStarted,
}

#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// Where it runs, or last ran.
    pub host: ServerId,
    /// Its preferred server, which a migration by hand changes.
    pub home: ServerId,
    pub condition: Condition,
}

impl Engine {
    /// Moves a migratable target by hand.
    pub fn migrate(&mut self, id: PlacementId, to: ServerId) -> Result<(), String> {
        let (spec, server) = (&self.topology.placements[id], &self.topology.servers[to].name);
        match spec.mobility {
            Mobility::Migratable(_) => {}
            Mobility::Fixed => {
                return Err(format!(
                    "It is targeted to server {}, so it cannot move. Target it and its store to a migratable target (HA-3).",
                    spec.name
                ));
            }
            Mobility::ClusterTargeted(_) => {
                return Err("A cluster-targeted JMS server moves by its store's migration policy, not by hand (HA-7)."
                    .to_owned());
            }
        }
        if !spec.candidates.contains(&to) {
            return Err(format!(
                "{server} is not a candidate server of {}; services migrate only inside their cluster (HA-3).",
                spec.name
            ));
        }
        if !self.is_up(to) {
            return Err(format!("{server} is not running."));
        }
        self.placements[id].home = to;
        if self.placements[id].host != to || self.placements[id].condition != Condition::Running {
            self.move_placement(id, to);
            self.place_services();
        }
        Ok(())
    }

    pub(super) fn stop_services_on(&mut self, server: ServerId, crash: bool) {
        let topology = self.topology.clone();
        let in_cluster = &topology.scopes[topology.servers[server].scope].servers;
        let cluster_is_down = !in_cluster.iter().any(|&other| self.is_up(other));
        for &id in topology.placements.ids() {
            let Placement { host, condition, .. } = self.placements[id];
            if host == server && condition == Condition::Running {
                self.stop_placement(id, if crash { Condition::Crashed } else { Condition::Shutdown });
            }
            if cluster_is_down && in_cluster.contains(&host) {
                self.placements[id].condition = Condition::NotStarted;
            }
        }
    }

    fn jms_servers_on(&self, id: PlacementId) -> impl Iterator<Item = JmsServerId> {
        self.topology.jms_servers.iter().filter(move |(_, jms_server)| jms_server.placement == id).map(|(id, _)| id)
    }

    pub(super) fn stop_placement(&mut self, id: PlacementId, condition: Condition) {
        self.placements[id].condition = condition;
        self.jms_servers_on(id).collect::<Vec<_>>().into_iter().for_each(|jms_server| self.stop_jms_server(jms_server));
    }

    pub(super) fn move_placement(&mut self, id: PlacementId, to: ServerId) {
        let from = self.placements[id].host;
        self.stop_placement(id, Condition::Running);
        self.placements[id].host = to;
        let (topology, jms_servers) = (self.topology.clone(), self.jms_servers_on(id).collect::<Vec<_>>());
        let announce = |engine: &mut Self, name: &Rc<str>, has_failed: bool| {
            if from != to && !has_failed {
                let (from, to) = (&topology.servers[from].name, &topology.servers[to].name);
                engine.log(Severity::Info, name.clone(), format!("Migrates from {from} to {to}, with its store."));
                engine.last_upheaval_ms = engine.now_ms;
            }
        };
        if let Some(paths) =
            topology.scopes[topology.servers[to].scope].path_service.as_ref().filter(|it| it.placement == id)
        {
            announce(self, &paths.name, paths.has_failed);
        }
        for jms_server in jms_servers {
            announce(self, &topology.jms_servers[jms_server].name, topology.jms_servers[jms_server].has_failed);
            self.start_jms_server(jms_server);
        }
    }

    /// Why the path service of a cluster routes nothing now, if it has one (UOO-8).
    pub(super) fn path_service_outage(&self, scope: ScopeId) -> Option<String> {
        let service = self.topology.scopes[scope].path_service.as_ref()?;
        let Placement { host, condition, .. } = self.placements[service.placement];
        if service.has_failed {
            return Some(format!("The path service {} failed to deploy.", service.name));
        }
        (condition != Condition::Running)
            .then(|| format!("The path service on {} is down.", self.topology.servers[host].name))
    }

    /// Starts and moves whatever the policies now call for, and sets the timer for what they will call for later.
    pub(super) fn place_services(&mut self) {
        let (topology, mut next_ms) = (self.topology.clone(), None::<u64>);
        // Failbacks first, because they free room under a failover limit.
        for failing_back in [true, false] {
            for &id in topology.placements.ids() {
                match self
                    .next_move(id)
                    .filter(|_| failing_back == (self.placements[id].condition == Condition::Running))
                {
                    Some((at_ms, to)) if at_ms <= self.now_ms => self.move_placement(id, to),
                    Some((at_ms, _)) => next_ms = Some(next_ms.map_or(at_ms, |next_ms| next_ms.min(at_ms))),
                    None => {}
                }
            }
        }
        let rebalance_ms = self.rebalance();
        // A move can make a failback due later.
        let failbacks = topology
            .placements
            .ids()
            .iter()
            .filter_map(|&id| self.next_move(id))
            .map(|(at_ms, _)| at_ms.max(self.now_ms));
        self.timers.set(Timer::Placements, failbacks.chain(next_ms).chain(rebalance_ms).min());
        for (id, spec) in topology.jms_servers.iter() {
            if !self.jms_servers[id].running && self.placements[spec.placement].condition == Condition::Running {
                self.start_jms_server(id);
            }
        }
        self.moves += 1;
        self.elect_per_jvm_candidates();
        self.restore_connections();
    }

    /// When and where a placement next starts, if things stay as they are.
    fn next_move(&self, id: PlacementId) -> Option<(u64, ServerId)> {
        let (spec, Placement { home, condition, .. }) = (&self.topology.placements[id], self.placements[id]);
        let may_leave = match &spec.mobility {
            Mobility::ClusterTargeted(policy) if policy.moves_on_crash => return self.next_cluster_move(id, policy),
            Mobility::Migratable(TargetPolicy::ExactlyOnce) => true,
            Mobility::Migratable(TargetPolicy::FailureRecovery) => condition == Condition::Crashed,
            Mobility::Migratable(TargetPolicy::ShutdownRecovery) => condition != Condition::NotStarted,
            _ => false,
        };
        if condition == Condition::Running {
            return None;
        }
        let elsewhere = || {
            self.least_loaded(spec.candidates.iter().copied().filter(|&server| may_leave && self.is_up(server)), |_| 0)
        };
        if self.is_up(home) { Some((0, home)) } else { elsewhere() }
    }

    fn next_cluster_move(&self, id: PlacementId, policy: &ClusterPolicy) -> Option<(u64, ServerId)> {
        let (spec, Placement { host, home, condition }) = (&self.topology.placements[id], self.placements[id]);
        let after_boot = |server: ServerId, delay_ms: u64| {
            self.servers[server].started_ms.map_or(0, |started_ms| started_ms + delay_ms)
        };
        if condition == Condition::Running {
            let delay_ms =
                policy.failback_delay_ms.filter(|_| host != home && self.is_up(home) && !policy.singleton)?;
            return Some((after_boot(home, delay_ms.max(policy.boot_delay_ms)), home));
        }
        if self.is_up(home) && (!policy.singleton || condition == Condition::NotStarted) {
            return Some((after_boot(home, policy.boot_delay_ms), home));
        }
        let may_leave = policy.moves_on_shutdown
            || condition == Condition::Crashed
            || (policy.singleton && condition == Condition::NotStarted);
        let stable_ms = self.cluster_booted_ms[self.topology.servers[home].scope]
            .filter(|_| !policy.singleton && condition == Condition::NotStarted)
            .map_or(0, |at_ms| at_ms + policy.stability_delay_ms);
        let failed_over_to = |server: ServerId| {
            let of_this_store = self.topology.placements.iter().filter(
                |(_, other)| matches!(&other.mobility, Mobility::ClusterTargeted(other) if other.store == policy.store),
            );
            let placements = of_this_store.map(|(other, _)| self.placements[other]);
            placements
                .filter(|other| other.condition == Condition::Running && other.host == server && other.home != server)
                .count() as u64
        };
        let has_room =
            |server| policy.singleton || policy.fail_over_limit.is_none_or(|limit| failed_over_to(server) < limit);
        let hosts = spec
            .candidates
            .iter()
            .copied()
            .filter(|&server| self.is_up(server) && (may_leave || server == host) && has_room(server));
        self.least_loaded(hosts, |server| after_boot(server, policy.boot_delay_ms).max(stable_ms))
    }

    /// HA-7: of the servers that are ready soonest, the one with the fewest instances, then the least name.
    fn least_loaded(
        &self,
        servers: impl Iterator<Item = ServerId>,
        ready_ms: impl Fn(ServerId) -> u64,
    ) -> Option<(u64, ServerId)> {
        let instances = |server| {
            let running = self.topology.jms_servers.iter().filter(|&(id, _)| self.jms_servers[id].running);
            running.filter(|(_, jms_server)| self.placements[jms_server.placement].host == server).count()
        };
        let ready = servers.map(|server| (ready_ms(server).max(self.now_ms), server));
        ready.min_by_key(|&(at_ms, server)| (at_ms, instances(server), &self.topology.servers[server].name))
    }
}
