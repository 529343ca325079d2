//! What is wrong with a server or a store, and what will happen about it.

use indexmap::IndexSet;

use crate::domain::{JmsServerId, MachineId, MemberId, ScopeId, ServerId, StoreId, StoreSite};
use crate::engine::{AppId, Engine, HoldUp, NetworkSide, PagingStatistics, ServerHealth, StoreFault, StoreState};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StoreView {
    pub state: StoreState,
    /// Where it is, or last was.
    pub host: ServerId,
    /// What would keep it from opening there now.
    pub fault: Option<StoreFault>,
    /// The server that has lost its disk or database, which may be one that it has left.
    pub broken_on: Option<ServerId>,
    /// Others have filled its disk.
    pub is_filled: bool,
    pub used_bytes: u64,
    pub limit_bytes: Option<u64>,
    /// Restarts in place since it failed on this server.
    pub attempts: u64,
}

impl StoreView {
    /// Whether `mendStore` would change anything.
    pub fn needs_mending(&self) -> bool {
        self.broken_on.is_some() || self.is_filled || self.fault == Some(StoreFault::Full)
    }
}

/// When and where a stopped JMS server starts, if things stay as they are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlannedStart {
    pub at_ms: u64,
    pub on: ServerId,
    pub hold_up: HoldUp,
}

impl Engine {
    pub fn server_health(&self, id: ServerId) -> ServerHealth {
        self.cluster.health(id).cloned().unwrap_or_default()
    }

    /// When it last started. None if that was before the run.
    pub fn started_ms(&self, id: ServerId) -> Option<u64> {
        self.cluster.started_ms(id)
    }

    /// Where it runs, or last ran.
    pub fn machine_of(&self, id: ServerId) -> MachineId {
        self.cluster.machine_of(self.topology(), id)
    }

    pub fn has_lost_machine(&self, id: ServerId) -> bool {
        self.cluster.has_lost_machine(self.topology(), id)
    }

    pub fn network_side(&self, id: ServerId) -> NetworkSide {
        self.network.side(id)
    }

    /// Whether a partition has split this cluster, or cut it off from its lease database.
    pub fn is_partitioned(&self, scope: ScopeId) -> bool {
        let is_apart = |&id: &ServerId| self.network.side(id) != NetworkSide::default();
        self.network.is_split() && self.topology().scopes[scope].servers.iter().any(is_apart)
    }

    /// None unless the cluster has consensus leasing.
    pub fn leader(&self, scope: ScopeId) -> Option<ServerId> {
        self.cluster.leader(scope)
    }

    /// What its messages take of its heap (PAGE-4).
    pub fn memory_bytes(&self, id: ServerId) -> u64 {
        self.destinations.memory_bytes(id)
    }

    /// Current and pending messages on the JMS servers and SAF agents that run there.
    pub fn messages_on(&self, id: ServerId) -> u64 {
        self.destinations.hosted_by(id).iter().map(|&id| self.destinations.messages_on(id)).sum()
    }

    /// The applications whose work a suspending server waits for, each once.
    pub fn awaited_by(&self, id: ServerId) -> IndexSet<AppId> {
        self.sessions.awaited_by(&self.destinations, id).map(|session| session.app()).collect()
    }

    pub fn paging_statistics(&self, id: JmsServerId) -> PagingStatistics {
        self.destinations.paging_statistics(&self.env, id)
    }

    /// How many of its messages have their body on disk only.
    pub fn paged_messages(&self, id: JmsServerId) -> u64 {
        self.destinations.paged_messages(id)
    }

    pub fn planned_start(&self, id: JmsServerId) -> Option<PlannedStart> {
        let placement =
            Some(self.topology().jms_servers[id].placement).filter(|&id| !self.cluster.placement_runs(id))?;
        let (at_ms, on, hold_up) = self.cluster.planned_move(&self.env, &self.network, placement)?;
        Some(PlannedStart { at_ms, on, hold_up })
    }

    /// The machine whose local disk has an arrival that its member cannot get at (WSM-6).
    pub fn machine_with(&self, id: MemberId, arrival: u64) -> Option<MachineId> {
        self.env
            .stores
            .left_on(self.topology().jms_servers[self.topology().members[id].jms_server].store_instance?, arrival)
    }

    pub fn store_view(&self, id: StoreId) -> StoreView {
        let stores = &self.env.stores;
        StoreView {
            state: stores.state(id),
            host: self.store_host(id),
            fault: self.store_fault(id),
            broken_on: stores.broken_on(id),
            is_filled: stores.is_filled(id),
            used_bytes: self.used_bytes(id),
            limit_bytes: stores.limit_bytes(self.topology(), id),
            attempts: stores.attempts(id),
        }
    }

    pub(in crate::engine) fn store_host(&self, id: StoreId) -> ServerId {
        match self.topology().stores[id].site {
            StoreSite::DefaultOf(server) => server,
            StoreSite::Placed(placement) => self.cluster.placement_host(placement),
        }
    }

    pub(in crate::engine) fn store_fault(&self, id: StoreId) -> Option<StoreFault> {
        self.env.stores.fault(self.topology(), id, self.store_host(id), self.now_ms())
    }

    pub(in crate::engine) fn used_bytes(&self, id: StoreId) -> u64 {
        let topology = self.topology();
        topology.stores[id].jms_servers.iter().map(|&id| self.destinations.stored_bytes(topology, id)).sum()
    }
}
