//! The states of a server, from its start through draining and suspending to its end (STOP-1 to STOP-7, STO-9).

use super::{Cluster, ServerRuntime};
use crate::domain::{ScopeId, ServerId, Severity, Topology};
use crate::engine::clock::Timer;
use crate::engine::env::Env;
use crate::engine::journal::EventKind;
use crate::engine::stores::{Lease, Restart, ServerFailure, ServerHealth, ServerState, Stopping};

impl Cluster {
    pub fn state(&self, id: ServerId) -> ServerState {
        self.servers.get(id).map_or(ServerState::Shutdown, |server| server.state)
    }

    /// None for a server that has not been deployed.
    pub fn health(&self, id: ServerId) -> Option<&ServerHealth> {
        self.servers.get(id).map(|server| &server.health)
    }

    pub fn started_ms(&self, id: ServerId) -> Option<u64> {
        self.servers.get(id)?.started_ms
    }

    pub fn is_up(&self, id: ServerId) -> bool {
        self.servers[id].state == ServerState::Running
    }

    pub fn is_alive(&self, id: ServerId) -> bool {
        self.servers[id].state.is_alive()
    }

    /// A server that is starting is neither alive nor down.
    pub fn is_down(&self, id: ServerId) -> bool {
        matches!(self.servers[id].state, ServerState::Crashed | ServerState::Shutdown)
    }

    /// Whether it accepts new connections, sends and consumers.
    pub fn takes_calls(&self, id: ServerId) -> bool {
        self.is_alive(id) && self.servers[id].state != ServerState::Suspending
    }

    #[inline(always)]
    pub fn any_is_suspended(&self) -> bool {
        !self.suspended.is_empty()
    }

    #[inline(always)]
    pub fn any_is_stopping(&self) -> bool {
        !self.stopping.is_empty()
    }

    pub fn stopping_servers(&self) -> Vec<ServerId> {
        self.stopping.iter().copied().collect()
    }

    pub fn stopping(&self, id: ServerId) -> Option<Stopping> {
        self.servers[id].health.stopping
    }

    pub fn is_draining(&self, id: ServerId) -> bool {
        self.stopping(id).is_some_and(|stopping| stopping.is_draining)
    }

    pub(super) fn any_is_alive(&self, topology: &Topology, scope: ScopeId) -> bool {
        topology.scopes[scope].servers.iter().any(|&server| self.is_alive(server))
    }

    /// Its services go on counting as running until each is stopped.
    pub fn halt(&mut self, env: &mut Env, id: ServerId, crash: bool) {
        env.clock.set(Timer::Boot(id), None);
        env.clock.set(Timer::OutOfMemory(id), None);
        let was_cut_off = self.let_lease_go(env, id, crash);
        (self.servers[id].health.stopping, self.servers[id].health.restart) = (None, None);
        self.set_state(env, id, if crash { ServerState::Crashed } else { ServerState::Shutdown });
        if crash {
            self.plan_restart(env, id, was_cut_off);
        }
    }

    pub fn begin_boot(&mut self, env: &mut Env, id: ServerId) {
        (self.servers[id].health.failure, self.servers[id].health.restart) = (None, None);
        self.set_state(env, id, ServerState::Starting);
        env.clock.set_in(Timer::Boot(id), env.topology.servers[id].boot_ms);
    }

    pub fn finish_boot(&mut self, env: &mut Env, id: ServerId) {
        let (spec, now_ms) = (&env.topology.servers[id], Some(env.now_ms()));
        if !self.any_is_alive(&env.topology, spec.scope) {
            self.booted_ms[spec.scope] = now_ms;
        }
        let ServerRuntime { health, machine, .. } = self.servers[id].clone();
        let health = ServerHealth { failure: None, restart: None, ..health };
        let fresh = ServerRuntime::new(ServerState::Starting, now_ms, spec.system_properties.clone());
        self.servers[id] = ServerRuntime { health, machine, ..fresh };
        self.searches.values_mut().for_each(|search| search.readmit(id));
        self.set_state(env, id, ServerState::Running);
    }

    pub fn set_stopping(&mut self, env: &mut Env, id: ServerId, stopping: Option<Stopping>) {
        self.servers[id].health.stopping = stopping;
        self.follow_health(env, id);
    }

    pub fn note_failure(&mut self, id: ServerId, failure: ServerFailure) {
        self.servers[id].health.failure = Some(failure);
    }

    pub fn set_state(&mut self, env: &mut Env, id: ServerId, state: ServerState) {
        (self.servers[id].state, self.last_change_ms) = (state, env.now_ms());
        self.follow_health(env, id);
        env.emit(|| EventKind::ServerChanged { server: id, state });
        let (severity, text) = match state {
            ServerState::Running => (Severity::Info, "The server is running."),
            ServerState::Starting => (Severity::Info, "The server is starting."),
            ServerState::Shutdown => (Severity::Warning, "The server has shut down."),
            ServerState::Crashed => (Severity::Error, "The server has crashed."),
            ServerState::Admin => (Severity::Warning, "The server is in the ADMIN state."),
            ServerState::Failed => (Severity::Error, "The server is FAILED."),
            // It is worth a line only if there is work to wait for.
            ServerState::Suspending => return,
        };
        env.log(severity, env.topology.servers[id].name.clone(), text.to_owned());
    }

    /// Sets the timers and the lists that a server's state and health call for.
    pub(super) fn follow_health(&mut self, env: &mut Env, id: ServerId) {
        let ServerRuntime { state, health, .. } = &self.servers[id];
        for (set, belongs) in
            [(&mut self.suspended, state.is_suspended()), (&mut self.stopping, health.stopping.is_some())]
        {
            if belongs {
                set.insert(id)
            } else {
                set.remove(&id)
            };
        }
        env.clock.set(Timer::Stop(id), health.stopping.and_then(|stopping| stopping.until_ms));
        env.clock.set(Timer::Lease(id), if let Lease::Ending(at_ms) = health.lease { Some(at_ms) } else { None });
        env.clock.set(Timer::Restart(id), health.restart.and_then(Restart::at_ms));
    }
}
