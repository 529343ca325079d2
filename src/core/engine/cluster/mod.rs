//! Which servers run, and where each service is. It does not know what a JMS server holds, or who is connected.

mod deploy;
mod leases;
mod life_cycle;
mod machines;
mod migration;
mod policy;
mod rebalance;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use deploy::RemovedServices;
pub use migration::{HoldUp, MigrationError};
pub use policy::{BalancingPolicy, PolicyOverride};

use super::by_id::ById;
use super::env::Env;
use super::journal::EventKind;
use super::network::Network;
use super::stores::{PlacementState, ServerHealth, ServerState};
use crate::domain::{FactoryId, JmsServerId, MachineId, PlacementId, ScopeId, ServerId, Severity, Topology};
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
    health: ServerHealth,
    /// Set once it has migrated as a whole.
    machine: Option<MachineId>,
}

impl ServerRuntime {
    fn new(state: ServerState, started_ms: Option<u64>, system_properties: Rc<BTreeMap<String, String>>) -> Self {
        Self {
            state,
            started_ms,
            system_properties,
            announced: BTreeSet::new(),
            health: ServerHealth::default(),
            machine: None,
        }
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
    /// Those that are suspending or in ADMIN, and those that drain or suspend.
    suspended: BTreeSet<ServerId>,
    stopping: BTreeSet<ServerId>,
    /// Under consensus leasing (LEASE-5).
    leaders: BTreeMap<ScopeId, ServerId>,
    /// Each with the servers that were on it.
    lost_machines: BTreeMap<MachineId, Vec<ServerId>>,
    placements: ById<PlacementId, PlacementRuntime>,
    searches: BTreeMap<PlacementId, migration::HostSearch>,
    running: ById<JmsServerId, bool>,
    /// What each server's work is multiplied by. A restart does not change it (LOAD-9).
    slowdowns: ById<ServerId, f64>,
    /// When a server last started or stopped, or a service moved (HA-11).
    last_change_ms: u64,
    moves: u64,
}

impl Cluster {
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
        let first = |test: fn(&Self, ServerId) -> bool| servers.iter().copied().find(|&server| test(self, server));
        // One that suspends still answers the lookups of its work in progress.
        let running = first(Self::takes_calls).or_else(|| first(Self::is_alive));
        running.ok_or_else(|| Exception::Communication.because(Rule::HA_2, format!("{name} is not running.")))
    }

    pub fn offers_factory(&self, topology: &Topology, server: ServerId, id: FactoryId) -> bool {
        let factory = &topology.factories[id];
        let hosts = |&jms_server| self.running[jms_server] && self.host_of(topology, jms_server) == server;
        topology.factories.contains(id)
            && self.is_alive(server)
            && (factory.servers.contains(&server) || factory.jms_servers.iter().any(hosts))
    }

    /// Fails while the cluster's path service, if it has one, routes nothing for this server (UOO-8).
    pub fn check_path_service(&self, env: &Env, network: &Network, scope: ScopeId, from: ServerId) -> JmsResult<()> {
        let topology = &env.topology;
        let text = match &topology.scopes[scope].path_service {
            Some(service) if service.has_failed => format!("The path service {} failed to deploy.", service.name),
            Some(service) if !network.joins(from, self.placements[service.placement].host) => {
                format!("The path service {} is beyond a partition.", service.name)
            }
            Some(service)
                if !self.placements[service.placement].runs() || !env.stores.state(service.store).is_open() =>
            {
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
