//! Which servers run, and where each service is. It does not know what a JMS server holds, or who is connected.

mod deploy;
mod migration;
mod policy;
mod rebalance;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use deploy::RemovedServices;
pub use migration::MigrationError;
pub use policy::{BalancingPolicy, PolicyOverride};

use super::by_id::ById;
use super::clock::Timer;
use super::env::Env;
use super::journal::EventKind;
use super::stores::{PlacementState, ServerState};
use crate::domain::{FactoryId, JmsServerId, PlacementId, ScopeId, ServerId, Severity, Topology};
use crate::jms::{Exception, JmsResult};
use crate::rule::Rule;

/// What a client's provider URL names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Server(ServerId),
    Cluster(ScopeId),
}

#[derive(Clone)]
struct ServerRuntime {
    state: ServerState,
    /// None when it has been up since before the run began.
    started_ms: Option<u64>,
    /// As they were when its JVM started.
    system_properties: Rc<BTreeMap<String, String>>,
    /// The resources whose policy override it has logged (LB-17, SAF-7).
    announced: BTreeSet<Rc<str>>,
}

impl ServerRuntime {
    fn new(state: ServerState, started_ms: Option<u64>, system_properties: Rc<BTreeMap<String, String>>) -> Self {
        Self { state, started_ms, system_properties, announced: BTreeSet::new() }
    }
}

#[derive(Clone, Copy)]
pub struct PlacementRuntime {
    /// Where it runs, or last ran.
    host: ServerId,
    /// Its preferred server, which a migration by hand changes.
    home: ServerId,
    state: PlacementState,
}

impl PlacementRuntime {
    fn runs(self) -> bool {
        self.state == PlacementState::Running
    }
}

#[derive(Clone, Default)]
pub struct Cluster {
    servers: ById<ServerId, ServerRuntime>,
    /// When each cluster's first server came back after all were down (HA-9).
    booted_ms: ById<ScopeId, Option<u64>>,
    placements: ById<PlacementId, PlacementRuntime>,
    running: ById<JmsServerId, bool>,
    /// What each server's work is multiplied by. A restart does not change it (LOAD-9).
    slowdowns: ById<ServerId, f64>,
    /// When a server last started or stopped, or a service moved (HA-11).
    last_change_ms: u64,
    moves: u64,
}

impl Cluster {
    pub fn state(&self, id: ServerId) -> ServerState {
        self.servers.get(id).map_or(ServerState::Shutdown, |server| server.state)
    }

    pub fn is_up(&self, id: ServerId) -> bool {
        self.servers[id].state == ServerState::Running
    }

    /// A server that is starting is neither up nor down.
    pub fn is_down(&self, id: ServerId) -> bool {
        matches!(self.servers[id].state, ServerState::Crashed | ServerState::Shutdown)
    }

    fn any_is_up(&self, topology: &Topology, scope: ScopeId) -> bool {
        topology.scopes[scope].servers.iter().any(|&server| self.is_up(server))
    }

    /// Its services go on counting as running until each is stopped.
    pub fn halt(&mut self, env: &mut Env, id: ServerId, crash: bool) {
        env.clock.set(Timer::Boot(id), None);
        self.set_state(env, id, if crash { ServerState::Crashed } else { ServerState::Shutdown });
    }

    pub fn begin_boot(&mut self, env: &mut Env, id: ServerId) {
        self.set_state(env, id, ServerState::Starting);
        env.clock.set_in(Timer::Boot(id), env.topology.servers[id].boot_ms);
    }

    pub fn finish_boot(&mut self, env: &mut Env, id: ServerId) {
        let (spec, now_ms) = (&env.topology.servers[id], Some(env.now_ms()));
        if !self.any_is_up(&env.topology, spec.scope) {
            self.booted_ms[spec.scope] = now_ms;
        }
        self.servers[id] = ServerRuntime::new(ServerState::Starting, now_ms, spec.system_properties.clone());
        self.set_state(env, id, ServerState::Running);
    }

    fn set_state(&mut self, env: &mut Env, id: ServerId, state: ServerState) {
        (self.servers[id].state, self.last_change_ms) = (state, env.now_ms());
        env.emit(|| EventKind::ServerChanged { server: id, state });
        let (severity, text) = match state {
            ServerState::Running => (Severity::Info, "The server is running."),
            ServerState::Starting => (Severity::Info, "The server is starting."),
            ServerState::Shutdown => (Severity::Warning, "The server has shut down."),
            ServerState::Crashed => (Severity::Error, "The server has crashed."),
        };
        env.log(severity, env.topology.servers[id].name.clone(), text.to_owned());
    }

    pub fn slowdown(&self, id: ServerId) -> f64 {
        self.slowdowns.get(id).copied().unwrap_or(1.0)
    }

    pub fn slow_down(&mut self, env: &mut Env, id: ServerId, factor: f64) {
        self.slowdowns[id] = factor;
        let (severity, text) = if factor == 1.0 {
            (Severity::Info, "The server works at its usual speed.".to_owned())
        } else {
            (
                Severity::Warning,
                format!("Its beans, colocated clients and store writes now take {factor} times as long."),
            )
        };
        env.log(severity, env.topology.servers[id].name.clone(), text);
    }

    pub fn is_running(&self, id: JmsServerId) -> bool {
        self.running[id]
    }

    /// Where a JMS server runs, or last ran.
    pub fn host_of(&self, topology: &Topology, id: JmsServerId) -> ServerId {
        self.placements[topology.jms_servers[id].placement].host
    }

    /// Whether it is stopped though its placement runs, as after a power cut or an edit.
    pub fn is_due_to_start(&self, topology: &Topology, id: JmsServerId) -> bool {
        !self.running[id] && self.placements[topology.jms_servers[id].placement].runs()
    }

    /// Starts or stops a JMS server where its placement is.
    pub fn set_running(&mut self, env: &mut Env, id: JmsServerId, running: bool) {
        self.running[id] = running;
        let host = self.host_of(&env.topology, id);
        env.emit(|| EventKind::JmsServerChanged { jms_server: id, host, running });
    }

    /// Rises whenever a server or JMS server may have started, stopped or moved.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// The running server that answers for a context.
    pub fn answering_server(&self, topology: &Topology, context: Context) -> JmsResult<ServerId> {
        let (servers, name) = match &context {
            Context::Server(server) => (std::slice::from_ref(server), &topology.servers[*server].name),
            Context::Cluster(scope) => (&topology.scopes[*scope].servers[..], &topology.scopes[*scope].name),
        };
        let running = servers.iter().copied().find(|&server| self.is_up(server));
        running.ok_or_else(|| Exception::Communication.because(Rule::HA_2, format!("{name} is not running.")))
    }

    pub fn offers_factory(&self, topology: &Topology, server: ServerId, id: FactoryId) -> bool {
        let factory = &topology.factories[id];
        let hosts = |&jms_server| self.running[jms_server] && self.host_of(topology, jms_server) == server;
        topology.factories.contains(id)
            && self.is_up(server)
            && (factory.servers.contains(&server) || factory.jms_servers.iter().any(hosts))
    }

    /// Fails while the cluster's path service, if it has one, routes nothing (UOO-8).
    pub fn check_path_service(&self, topology: &Topology, scope: ScopeId) -> JmsResult<()> {
        let text = match &topology.scopes[scope].path_service {
            Some(service) if service.has_failed => format!("The path service {} failed to deploy.", service.name),
            Some(service) if !self.placements[service.placement].runs() => {
                format!(
                    "The path service on {} is down.",
                    topology.servers[self.placements[service.placement].host].name
                )
            }
            _ => return Ok(()),
        };
        Err(Exception::JmsOrder.because(Rule::UOO_8, text))
    }
}
