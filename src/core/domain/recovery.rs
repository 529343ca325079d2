//! The part of a resolved domain that decides what follows a failure: stores, leases, machines and restarts.

use std::rc::Rc;

use super::{JmsServerId, MachineId, Mobility, PlacementId, ResourceKey, ServerId, StoreId, TargetPolicy, Topology};

/// One instance of a store that a service uses, or a server's default store.
#[derive(Clone, Debug)]
pub struct Store {
    /// `store`, `store@server`, `store-01` or, as WebLogic calls a default store, `_WLS_server`.
    pub name: Rc<str>,
    /// For a default store, its server or dynamic cluster.
    pub resource: ResourceKey,
    pub site: StoreSite,
    pub jms_servers: Vec<JmsServerId>,
    pub capacity_bytes: Option<u64>,
    /// Whether it has the same content on every machine (WSM-6).
    pub is_shared: bool,
    pub lock_hold_ms: u64,
    /// Set for a JDBC store (STO-4).
    pub reconnect: Option<Reconnect>,
    /// Attempts to restart it where it is (STO-5, STO-7).
    pub restarts: Retries,
    /// Further rounds over the candidates (STO-8).
    pub rounds: Retries,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreSite {
    DefaultOf(ServerId),
    Placed(PlacementId),
}

#[derive(Clone, Copy, Debug)]
pub struct Reconnect {
    pub period_ms: u64,
    pub interval_ms: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Retries {
    /// None never gives up.
    pub most: Option<u64>,
    pub interval_ms: u64,
}

impl Retries {
    pub const NONE: Self = Self { most: Some(0), interval_ms: 0 };

    pub fn allows_more_than(self, made: u64) -> bool {
        self.most.is_none_or(|most| made < most)
    }
}

/// A cluster's leases (LEASE-3).
#[derive(Clone, Copy, Debug)]
pub struct Leasing {
    pub is_consensus: bool,
    pub interval_ms: u64,
    /// From a renewal to the end of the lease.
    pub lease_ms: u64,
    pub grace_ms: u64,
    /// A dead process on a machine that answers is noticed within one interval.
    pub detects_death: bool,
    /// Further rounds over the candidate machines (WSM-3).
    pub rounds: Retries,
}

#[derive(Clone, Debug)]
pub struct Machine {
    pub name: Rc<str>,
    /// False for the one that a server has to itself because it names none.
    pub is_named: bool,
}

/// How a server stops, fails and comes back.
#[derive(Clone, Debug)]
pub struct LifeCycle {
    /// None waits for ever.
    pub graceful_timeout_ms: Option<u64>,
    pub failure_action: FailureAction,
    pub heap_bytes: Option<u64>,
    pub machine: MachineId,
    /// Set if Node Manager restarts it (WSM-4).
    pub auto_restart: Option<AutoRestart>,
    pub migrates_whole: bool,
    /// In order of preference.
    pub candidate_machines: Vec<MachineId>,
}

#[derive(Clone, Copy, Debug)]
pub struct AutoRestart {
    pub delay_ms: u64,
    pub most: u64,
    pub within_ms: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum FailureAction {
    #[default]
    NoAction,
    ForceShutdown,
    AdminState,
}

impl Mobility {
    /// Whether it moves by itself after a failure, and so runs only under a lease (LEASE-1).
    pub fn needs_lease(&self) -> bool {
        match self {
            Self::Fixed => false,
            Self::Migratable(policy) => *policy != TargetPolicy::Manual,
            Self::ClusterTargeted(policy) => policy.moves_on_crash,
        }
    }
}

impl Topology {
    pub fn leasing_of(&self, server: ServerId) -> Option<Leasing> {
        self.scopes[self.servers[server].scope].leasing
    }

    /// What a script calls a store instance: a default store goes by its server.
    pub fn store_name(&self, id: StoreId) -> &Rc<str> {
        match self.stores[id].site {
            StoreSite::DefaultOf(server) => &self.servers[server].name,
            StoreSite::Placed(_) => &self.stores[id].name,
        }
    }

    /// The stores that some service of the domain uses.
    pub fn used_stores(&self) -> impl Iterator<Item = (StoreId, &Store)> {
        self.stores.iter().filter(|&(id, store)| match store.site {
            StoreSite::DefaultOf(server) => {
                let paths = self.scopes[self.servers[server].scope].path_service.as_ref();
                let is_used = !store.jms_servers.is_empty() || paths.is_some_and(|paths| paths.store == id);
                is_used && self.servers[server].provider.is_none()
            }
            StoreSite::Placed(_) => true,
        })
    }

    /// A time within which the domain does what it can by itself about one failure: leases end, stores restart or
    /// migrate, servers are restarted, and members beyond a partition are dropped.
    pub fn failover_ms(&self) -> u64 {
        let fencing_ms = |server| self.leasing_of(server).map_or(0, |leasing| leasing.lease_ms + leasing.grace_ms);
        let servers = self.servers.iter().map(|(id, server)| {
            let (scope, life) = (&self.scopes[server.scope], &server.life_cycle);
            let is_fenced = life.migrates_whole || scope.leasing.is_some_and(|leasing| leasing.is_consensus);
            let restart_ms = life.auto_restart.map_or(0, |restart| restart.delay_ms);
            let timeout_ms = if scope.is_cluster { scope.peer_timeout_ms } else { 0 };
            (if is_fenced { fencing_ms(id) } else { 0 }).max(restart_ms).max(timeout_ms) + server.boot_ms
        });
        let leased = self.placements.iter().filter(|(_, placement)| placement.mobility.needs_lease());
        let stores = self.stores.iter().map(|(_, store)| {
            let restarts_ms = store.restarts.interval_ms.saturating_mul(store.restarts.most.unwrap_or(1));
            restarts_ms.saturating_add(store.lock_hold_ms + store.reconnect.map_or(0, |it| it.period_ms))
        });
        servers.chain(leased.map(|(_, placement)| fencing_ms(placement.preferred))).chain(stores).max().unwrap_or(0)
    }
}
