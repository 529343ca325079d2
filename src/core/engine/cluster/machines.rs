//! Machines, Node Manager's restarts and whole-server migration (WSM-1 to WSM-5).

use super::{Cluster, MigrationError};
use crate::domain::{MachineId, ScopeId, ServerId, Severity, Topology};
use crate::engine::env::Env;
use crate::engine::network::Network;
use crate::engine::stores::{Restart, ServerState};
use crate::plural::seconds;

/// A server that crashes as it starts must not hold up the clock.
const LEAST_LIFE_MS: u64 = 1000;

impl Cluster {
    /// Where it runs, or last ran.
    pub fn machine_of(&self, topology: &Topology, id: ServerId) -> MachineId {
        let moved = self.servers.get(id).and_then(|server| server.machine);
        moved.filter(|&machine| topology.machines.contains(machine)).unwrap_or(topology.servers[id].life_cycle.machine)
    }

    pub fn has_lost_machine(&self, topology: &Topology, id: ServerId) -> bool {
        !self.lost_machines.is_empty() && self.lost_machines.contains_key(&self.machine_of(topology, id))
    }

    /// Gives the servers on it, for those that run to crash.
    pub fn lose_machine_of(&mut self, env: &mut Env, id: ServerId) -> Vec<ServerId> {
        let (topology, machine) = (env.topology.clone(), self.machine_of(&env.topology, id));
        let servers = topology.servers.ids().iter().copied();
        let servers: Vec<_> = servers.filter(|&server| self.machine_of(&topology, server) == machine).collect();
        if self.lost_machines.insert(machine, servers.clone()).is_none() {
            env.log(Severity::Error, topology.servers[id].name.clone(), "Its machine is lost.".to_owned());
        }
        for &server in &servers {
            if matches!(self.servers[server].health.restart, Some(Restart::NodeManager { .. })) {
                self.plan_restart(env, server, false);
            }
        }
        servers
    }

    /// The server's own, and any that was lost under it. True if there was one.
    pub fn mend_machines_of(&mut self, topology: &Topology, id: ServerId) -> bool {
        let (own, count) = (self.machine_of(topology, id), self.lost_machines.len());
        self.lost_machines.retain(|&machine, servers| machine != own && !servers.contains(&id));
        self.lost_machines.len() < count
    }

    fn has_restarts_left(&mut self, env: &Env, id: ServerId) -> bool {
        let restarted_ms = &mut self.servers[id].health.restarted_ms;
        env.topology.servers[id].life_cycle.auto_restart.is_none_or(|restart| {
            restarted_ms.retain(|&at_ms| at_ms + restart.within_ms > env.now_ms());
            (restarted_ms.len() as u64) < restart.most
        })
    }

    /// After a crash. One that migrates as a whole, and could not renew its lease, is left to the cluster master.
    pub(super) fn plan_restart(&mut self, env: &mut Env, id: ServerId, was_cut_off: bool) {
        let (topology, now_ms) = (env.topology.clone(), env.now_ms());
        let life = &topology.servers[id].life_cycle;
        let stays = !(self.has_lost_machine(&topology, id) || (was_cut_off && life.migrates_whole));
        let by_node_manager = life.auto_restart.filter(|_| stays && self.has_restarts_left(env, id));
        let server = &mut self.servers[id];
        let earliest_ms = if server.started_ms == Some(now_ms) { now_ms + LEAST_LIFE_MS } else { now_ms };
        server.health.restart = match by_node_manager {
            Some(restart) => Some(Restart::NodeManager { at_ms: earliest_ms.max(now_ms + restart.delay_ms) }),
            None => life.migrates_whole.then(|| Restart::ClusterMaster {
                at_ms: Some(earliest_ms.max(server.health.fence.map_or(0, |fence| fence.until_ms))),
                rounds: 0,
            }),
        };
        if stays && life.auto_restart.is_some() && by_node_manager.is_none() {
            let text = "Node Manager has restarted it restartMax times, and gives up.".to_owned();
            env.log(Severity::Error, topology.servers[id].name.clone(), text);
        }
        self.follow_health(env, id);
    }

    /// WSM-2: of the servers that hold a lease, the earliest to start.
    fn master(&self, topology: &Topology, scope: ScopeId) -> Option<ServerId> {
        let able = topology.scopes[scope].servers.iter().copied().filter(|&id| self.renews_lease(id));
        able.min_by_key(|&id| self.servers[id].started_ms)
    }

    /// The servers that wait for a cluster master get their turn once there is one.
    pub(super) fn wake_cluster_master(&mut self, env: &mut Env, scope: ScopeId) {
        let topology = env.topology.clone();
        for &id in &topology.scopes[scope].servers {
            if let Some(Restart::ClusterMaster { at_ms: None, rounds }) = self.servers[id].health.restart
                && self.master(&topology, scope).is_some()
            {
                self.servers[id].health.restart = Some(Restart::ClusterMaster { at_ms: Some(env.now_ms()), rounds });
                self.follow_health(env, id);
            }
        }
    }

    /// A restart is due. If it happens, gives a server on whose side of the network it will be.
    pub fn try_restart(&mut self, env: &mut Env, network: &Network, id: ServerId) -> Option<ServerId> {
        let (topology, restart) = (env.topology.clone(), self.servers[id].health.restart.take()?);
        let spec = &topology.servers[id];
        if self.state(id) != ServerState::Crashed || !topology.servers.contains(id) || spec.is_removed {
            return None;
        }
        let Restart::ClusterMaster { rounds, .. } = restart else {
            self.servers[id].health.restarted_ms.push(env.now_ms());
            env.log(Severity::Info, spec.name.clone(), "Node Manager restarts it.".to_owned());
            return Some(id);
        };
        let (leasing, own) = (topology.leasing_of(id)?, self.machine_of(&topology, id));
        let Some(master) = self.master(&topology, spec.scope) else {
            self.servers[id].health.restart = Some(Restart::ClusterMaster { at_ms: None, rounds });
            return None;
        };
        let may_stay = self.has_restarts_left(env, id);
        let is_beyond = |machine, other| self.machine_of(&topology, other) == machine && !network.joins(master, other);
        let answers = |&machine: &MachineId| {
            !self.lost_machines.contains_key(&machine)
                && !topology.scopes[spec.scope].servers.iter().any(|&other| is_beyond(machine, other))
        };
        let others = spec.life_cycle.candidate_machines.iter().copied().filter(|&machine| machine != own);
        if let Some(machine) = may_stay.then_some(own).into_iter().chain(others).find(answers) {
            let [master_name, name] = [&topology.servers[master].name, &topology.machines[machine].name];
            env.log(
                Severity::Info,
                spec.name.clone(),
                format!("The cluster master {master_name} starts it on {name}."),
            );
            if machine == own {
                self.servers[id].health.restarted_ms.push(env.now_ms());
            } else {
                self.set_machine(id, machine);
            }
            return Some(master);
        }
        let at_ms = leasing.rounds.allows_more_than(rounds).then(|| env.now_ms() + leasing.rounds.interval_ms);
        let next = at_ms.map_or("gives up".to_owned(), |at_ms| format!("tries again at {}", seconds(at_ms)));
        env.log(Severity::Error, spec.name.clone(), format!("No machine can start it. The cluster master {next}."));
        self.servers[id].health.restart = at_ms.map(|_| Restart::ClusterMaster { at_ms, rounds: rounds + 1 });
        self.follow_health(env, id);
        None
    }

    /// Whether a person may move the server there (WSM-5).
    pub fn check_machine(&self, topology: &Topology, id: ServerId, to: MachineId) -> Result<(), MigrationError> {
        let (spec, machine) = (&topology.servers[id], topology.machines[to].name.clone());
        if to != spec.life_cycle.machine && !spec.life_cycle.candidate_machines.contains(&to) {
            Err(MigrationError::NoCandidateMachine { machine, server: spec.name.clone() })
        } else if self.lost_machines.contains_key(&to) {
            Err(MigrationError::NotRunning(machine))
        } else {
            Ok(())
        }
    }

    /// Each machine's Node Manager counts its own restarts.
    pub fn set_machine(&mut self, id: ServerId, machine: MachineId) {
        self.servers[id].machine = Some(machine);
        self.servers[id].health.restarted_ms.clear();
    }
}
