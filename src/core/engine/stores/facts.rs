//! What outlives a power cut beside the records. These are stored formats, by name throughout.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

/// Each owner fills in its part, and recovers from it. What is missing takes its usual value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Facts {
    pub(in crate::engine) last_message: u64,
    pub(in crate::engine) last_arrival: u64,
    pub(in crate::engine) last_serial: u64,
    pub(in crate::engine) servers: BTreeMap<Rc<str>, ServerFacts>,
    pub(in crate::engine) clusters_booted_ms: BTreeMap<Rc<str>, u64>,
    pub(in crate::engine) placements: BTreeMap<Rc<str>, PlacementFacts>,
    pub(in crate::engine) cut_links: Vec<Rc<str>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::engine) partitioned: BTreeMap<Rc<str>, NetworkSide>,
    /// Each with the servers that were on it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::engine) lost_machines: BTreeMap<Rc<str>, Vec<Rc<str>>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::engine) leaders: BTreeMap<Rc<str>, Rc<str>>,
    /// Those that have anything to remember.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::engine) stores: BTreeMap<Rc<str>, StoreHealth<Rc<str>, Rc<str>>>,
    pub(in crate::engine) received: BTreeMap<Rc<str>, u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::engine) high: BTreeMap<Rc<str>, u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::engine) earlier_policies: BTreeMap<Rc<str>, Vec<EarlierPolicy<Rc<str>>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServerState {
    Running,
    Starting,
    Shutdown,
    Crashed,
    /// It waits for work in progress, and takes no new work (STOP-2).
    Suspending,
    /// JMS runs, but its beans do not, and load balancing passes it over (STOP-6).
    Admin,
    /// It has lost a store or its lease. Its other services go on (STO-9).
    Failed,
}

impl ServerState {
    /// As reports and events spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Starting => "starting",
            Self::Shutdown => "shutdown",
            Self::Crashed => "crashed",
            Self::Suspending => "suspending",
            Self::Admin => "admin",
            Self::Failed => "failed",
        }
    }

    /// Whether its JVM has started and not ended.
    pub fn is_alive(self) -> bool {
        !matches!(self, Self::Starting | Self::Shutdown | Self::Crashed)
    }

    /// Whether its beans are suspended, and its members out of load balancing.
    pub fn is_suspended(self) -> bool {
        matches!(self, Self::Suspending | Self::Admin)
    }
}

/// What is wrong with a server, and what is under way about it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerHealth {
    /// It lasts until the next start.
    pub failure: Option<ServerFailure>,
    pub stopping: Option<Stopping>,
    pub lease: Lease,
    pub fence: Option<Fence>,
    pub restart: Option<Restart>,
    /// When Node Manager has lately restarted it.
    pub restarted_ms: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServerFailure {
    Store,
    Lease,
    Memory,
}

/// A drain or a suspension that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stopping {
    pub is_draining: bool,
    pub goal: StopGoal,
    /// When it stops waiting.
    pub until_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StopGoal {
    Admin,
    Shutdown,
    /// It was told to start while it was still stopping.
    Restart,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lease {
    #[default]
    Renewed,
    /// It cannot be renewed, and ends then.
    Ending(u64),
    Ended,
}

/// How long the others must take it that a silent server still runs its services (LEASE-3).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fence {
    /// None where its death is noticed, and nobody waits for the lease.
    pub lease_ends_ms: Option<u64>,
    pub until_ms: u64,
}

/// Who will start a crashed server, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum Restart {
    NodeManager {
        at_ms: u64,
    },
    /// Without a time it waits for a server that can be cluster master (WSM-2).
    ClusterMaster {
        at_ms: Option<u64>,
        rounds: u64,
    },
}

impl Restart {
    pub fn at_ms(self) -> Option<u64> {
        match self {
            Self::NodeManager { at_ms } => Some(at_ms),
            Self::ClusterMaster { at_ms, .. } => at_ms,
        }
    }
}

/// Where a server stands in its cluster's network (LEASE-9). The default is the main side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkSide {
    /// Servers of one number reach each other.
    pub number: u32,
    pub since_ms: u64,
    pub lacks_database: bool,
}

/// What is wrong with a store, and what is under way about it. `S` names a server, and `M` a machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoreHealth<S, M> {
    pub state: StoreState,
    /// The server that has lost the disk or the database.
    pub broken_on: Option<S>,
    /// Others have filled the disk, and left it this much.
    pub filled_bytes: Option<u64>,
    /// What it would have held after the write that failed it.
    pub needed_bytes: Option<u64>,
    pub locked_until_ms: u64,
    /// Restarts in place since it last failed on this server.
    pub attempts: u64,
    /// On a local disk: the machine that has the arrivals after each number (WSM-6).
    pub machines: Vec<(u64, M)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum StoreState {
    #[default]
    Closed,
    Open,
    /// A JDBC store without its database. Writes wait (STO-4).
    Reconnecting {
        next_ms: u64,
        until_ms: u64,
    },
    /// Its services stop in this instant.
    Failing,
    Restarting {
        at_ms: u64,
    },
    /// Nothing more is tried until its server restarts.
    Failed,
}

impl StoreState {
    /// As reports spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Closed => "closed",
            Self::Open => "open",
            Self::Reconnecting { .. } => "reconnecting",
            Self::Restarting { .. } => "restarting",
            Self::Failing | Self::Failed => "failed",
        }
    }

    /// Whether its services may run.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Open | Self::Reconnecting { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerFacts {
    pub state: ServerState,
    pub started_ms: Option<u64>,
    /// Set while it is slowed down (LOAD-9).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slowdown: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub health: Option<ServerHealth>,
    /// Set once it has migrated as a whole (WSM-1).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<Rc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlacementState {
    Running,
    Crashed,
    Shutdown,
    /// It has not run since its cluster started.
    NotStarted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlacementFacts {
    pub host: Rc<str>,
    pub home: Rc<str>,
    #[serde(rename = "condition")]
    pub state: PlacementState,
}

/// What held for a member's arrivals up to a number (RED-9). `M` names a member.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EarlierPolicy<M> {
    pub through_arrival: u64,
    pub redelivery_limit: Option<u64>,
    pub error_member: Option<M>,
}

impl<M> EarlierPolicy<M> {
    pub fn renamed<N>(&self, rename: impl FnOnce(&M) -> Option<N>) -> EarlierPolicy<N> {
        let &Self { through_arrival, redelivery_limit, .. } = self;
        EarlierPolicy { through_arrival, redelivery_limit, error_member: self.error_member.as_ref().and_then(rename) }
    }
}
