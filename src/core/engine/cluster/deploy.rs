//! How servers and placements come through an edit, its undoing, and a power cut.

use std::rc::Rc;

use super::{Cluster, PlacementRuntime, ServerRuntime};
use crate::domain::{Kind, PlacementId, ServerId, Topology};
use crate::engine::clock::Timer;
use crate::engine::env::Env;
use crate::engine::stores::{Facts, PlacementFacts, PlacementState, ServerFacts, ServerHealth, ServerState};

/// The servers and placements that an edit took away, as it found them.
pub struct RemovedServices {
    servers: Vec<(ServerId, ServerRuntime)>,
    placements: Vec<(PlacementId, PlacementRuntime)>,
}

impl RemovedServices {
    pub fn is_empty(&self) -> bool {
        self.servers.is_empty() && self.placements.is_empty()
    }

    /// Those that a topology has, and can have where they were.
    pub fn placements_in(&self, topology: &Topology) -> impl Iterator<Item = (PlacementId, PlacementRuntime)> {
        self.placements.iter().copied().filter(|&(id, placement)| placement.fits(topology, id))
    }
}

impl PlacementRuntime {
    fn unstarted(topology: &Topology, id: PlacementId) -> Self {
        let home = topology.placements[id].preferred;
        Self { host: home, home, state: PlacementState::NotStarted }
    }

    fn fits(self, topology: &Topology, id: PlacementId) -> bool {
        let candidates = &topology.placements[id].candidates;
        topology.placements.contains(id) && candidates.contains(&self.host) && candidates.contains(&self.home)
    }
}

impl Cluster {
    /// Whether a placement may stay where it is through an edit.
    pub fn keeps_placement(&self, old: &Topology, next: &Topology, id: PlacementId) -> bool {
        next.placements[id].preferred == old.placements[id].preferred && self.placements[id].fits(next, id)
    }

    /// It starts afresh, on the server that `next` prefers.
    pub fn reset_placement(&mut self, next: &Topology, id: PlacementId) {
        self.placements[id] = PlacementRuntime::unstarted(next, id);
        self.searches.remove(&id);
    }

    /// A server that was halted only to change its cluster is up again at once.
    pub fn rejoin(&mut self, id: ServerId) {
        self.servers[id].state = ServerState::Running;
    }

    /// `env` has the new topology.
    pub fn adopt(&mut self, env: &Env, old: &Topology) {
        let next = &env.topology;
        self.servers.grow(next.servers.id_count(), |_| ServerRuntime::new(ServerState::Shutdown, None, Rc::default()));
        self.slowdowns.grow(next.servers.id_count(), |_| 1.0);
        self.leaders.retain(|&scope, &mut id| next.servers.contains(id) && next.servers[id].scope == scope);
        self.booted_ms.grow(next.scopes.id_count(), |_| None);
        self.running.grow(next.jms_servers.id_count(), |_| false);
        self.placements.grow(next.placements.id_count(), |id| PlacementRuntime::unstarted(next, id));
        for &id in next.placements.ids().iter().filter(|&&id| !old.placements.contains(id)) {
            self.reset_placement(next, id);
        }
        let is_new = |id| !old.servers.contains(id) || old.servers[id].is_removed;
        for (id, spec) in next.servers.iter().filter(|&(id, spec)| is_new(id) && !spec.is_removed) {
            // A new server counts as long up, unless it is a dynamic cluster growing (HA-9).
            let is_growth = spec.resource.kind == Kind::Cluster
                && old.scopes.contains(spec.scope)
                && !old.scopes[spec.scope].servers.is_empty();
            let started_ms = is_growth.then_some(env.now_ms());
            self.last_change_ms = started_ms.unwrap_or(self.last_change_ms);
            self.servers[id] = ServerRuntime::new(ServerState::Running, started_ms, spec.system_properties.clone());
        }
    }

    /// A policy property can have a module's name in it (LB-16).
    pub fn rename(&mut self, old: &Topology, next: &Topology) {
        for (id, spec) in next.servers.iter() {
            if self.servers[id].system_properties == old.servers[id].system_properties {
                self.servers[id].system_properties = spec.system_properties.clone();
            }
        }
    }

    pub fn removed_since(&self, before: &Self, old: &Topology, new: &Topology) -> RemovedServices {
        let servers = old.servers.ids().iter().filter(|&&id| !new.servers.contains(id));
        let is_reset = |id| !new.placements.contains(id) || self.placements[id].home != before.placements[id].home;
        let placements = old.placements.ids().iter().filter(|&&id| is_reset(id));
        RemovedServices {
            servers: servers.map(|&id| (id, before.servers[id].clone())).collect(),
            placements: placements.map(|&id| (id, before.placements[id])).collect(),
        }
    }

    pub fn restore_servers(&mut self, env: &mut Env, removed: &RemovedServices) {
        for (id, server) in &removed.servers {
            if env.topology.servers.contains(*id) {
                self.restore_server(env, *id, server.clone());
            }
        }
    }

    /// A boot that was under way begins again.
    fn restore_server(&mut self, env: &mut Env, id: ServerId, server: ServerRuntime) {
        let boots_ms = env.now_ms() + env.topology.servers[id].boot_ms;
        env.clock.set(Timer::Boot(id), (server.state == ServerState::Starting).then_some(boots_ms));
        self.servers[id] = server;
        self.follow_health(env, id);
    }

    pub fn restore_placement(&mut self, id: PlacementId, mut placement: PlacementRuntime) {
        if placement.runs() && !self.is_alive(placement.host) {
            placement.state = PlacementState::Crashed;
        }
        self.placements[id] = placement;
    }

    pub fn save(&self, topology: &Topology, facts: &mut Facts) {
        let name = |id| topology.servers[id].name.clone();
        for &id in topology.servers.ids() {
            let ServerRuntime { state, started_ms, ref health, machine, .. } = self.servers[id];
            let health = (*health != ServerHealth::default()).then(|| health.clone());
            let machine = machine.map(|id| topology.machines[id].name.clone());
            let slowdown = Some(self.slowdown(id)).filter(|&factor| factor != 1.0);
            facts.servers.insert(name(id), ServerFacts { state, started_ms, slowdown, health, machine });
        }
        for (&id, servers) in &self.lost_machines {
            facts.lost_machines.insert(topology.machines[id].name.clone(), servers.iter().copied().map(name).collect());
        }
        facts.leaders = self.leaders.iter().map(|(&id, &it)| (topology.scopes[id].name.clone(), name(it))).collect();
        for (id, scope) in topology.scopes.iter() {
            facts.clusters_booted_ms.extend(self.booted_ms[id].map(|at_ms| (scope.name.clone(), at_ms)));
        }
        for (id, spec) in topology.placements.iter() {
            let PlacementRuntime { host, home, state } = self.placements[id];
            facts.placements.insert(spec.name.clone(), PlacementFacts { host: name(host), home: name(home), state });
        }
    }

    pub fn recover(&mut self, env: &mut Env, facts: &Facts) {
        let topology = env.topology.clone();
        self.last_change_ms = env.now_ms();
        for (id, spec) in topology.servers.iter() {
            if let Some(&ServerFacts { state, started_ms, slowdown, ref health, ref machine }) =
                facts.servers.get(&spec.name)
            {
                self.slowdowns[id] = slowdown.unwrap_or(1.0);
                let (health, fresh) = (health.clone().unwrap_or_default(), self.servers[id].clone());
                let machine = machine.as_ref().and_then(|name| topology.machines.find(name));
                self.restore_server(env, id, ServerRuntime { state, started_ms, health, machine, ..fresh });
            }
        }
        for (name, servers) in &facts.lost_machines {
            let servers = servers.iter().filter_map(|name| topology.servers.find(name)).collect();
            self.lost_machines.extend(topology.machines.find(name).map(|id| (id, servers)));
        }
        for (id, scope) in topology.scopes.iter() {
            let leader = facts.leaders.get(&scope.name).and_then(|name| topology.servers.find(name));
            self.leaders.extend(leader.map(|leader| (id, leader)));
            self.booted_ms[id] = facts.clusters_booted_ms.get(&scope.name).copied();
        }
        for (id, spec) in topology.placements.iter() {
            let known = facts.placements.get(&spec.name).and_then(|PlacementFacts { host, home, state }| {
                let (host, home) = (topology.servers.find(host)?, topology.servers.find(home)?);
                Some(PlacementRuntime { host, home, state: *state })
            });
            let is_usable =
                |known: &PlacementRuntime| known.fits(&topology, id) && (!known.runs() || self.is_alive(known.host));
            if let Some(placement) = known.filter(is_usable) {
                self.placements[id] = placement;
            }
        }
    }
}
