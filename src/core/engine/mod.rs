//! The broker: a discrete-event simulation that does no I/O and reads no real clock.
//!
//! Applications call JMS operations. What they must hear about later (a message for a listener, the end of a blocked
//! call, a lost connection) leaves by `poll`; time moves by `fire_timer` and `advance_clock`. A clone is a checkpoint.
//!
//! All state belongs to eight owners, and none of them knows `Engine`. Each uses only those before it here: `clock`,
//! `stores`, `journal`, `network`, `cluster`, `destinations`, `routing`, `sessions`. An owner changes only itself and,
//! through `Env`, the first three. What changes several of the others is in `ops`; `query` only reads.

mod by_id;
mod chunk_map;
mod clock;
mod cluster;
mod destinations;
mod dialect;
mod env;
#[cfg(test)]
mod fixture;
mod ids;
mod journal;
mod limits;
mod memory;
mod network;
mod ops;
mod query;
pub mod random;
mod routing;
mod sessions;
mod stores;
pub mod work;

pub(crate) use chunk_map::ChunkMap;
pub use cluster::{Context, HoldUp, MigrationError};
pub use destinations::{Holding, PagingStatistics, Pausable, Statistics, Tally};
pub use dialect::{Dialect, Method, SecondConsumer};
pub use ids::{AppId, ConnectionId, ConsumerId, ProducerId, SessionId};
pub use journal::{
    Asker, ConsumerEvent, ConsumerIdentity, ConsumerStep, Decision, Distribution, DropReason, Event, EventKind, Fate,
    Histogram, Interest, Latency, Layer, Ledger, LogLine, Loss, MessageCopy, Origin, Repeat, ReturnCause, SendLayers,
};
pub use network::DatabaseSide;
pub use ops::{Removed, Seed, SeededSubscription};
pub use query::{
    Attachment, BacklogView, ConnectionView, ConsumerView, Hindrance, JmsServerView, MemberView, MessageState,
    MessageView, PlannedStart, SessionView, StoreView, Unfinished,
};
pub use sessions::{
    Caller, ConnectRequest, ConsumerRequest, NoRoom, Notice, Outcome, ProducerOption, Receipt, Reply, SendOptions,
    SendRequest, SessionMode, Ticket, Wait,
};
pub use stores::{
    BacklogKey, Batch, Facts, Fence, Holder, Lease, NetworkSide, Record, RecordKey, Restart, ServerFailure,
    ServerHealth, ServerState, StopGoal, Stopping, StoreFault, StoreState, StoreWrite, Stored,
};

#[derive(Clone, Default)]
pub struct Engine {
    env: env::Env,
    network: network::Network,
    cluster: cluster::Cluster,
    destinations: destinations::Destinations,
    routing: routing::Routing,
    sessions: sessions::Sessions,
}

impl Engine {
    /// An engine with an empty domain; `deploy` gives it one.
    pub fn new(seed: u64, dialect: Dialect, interest: Interest) -> Self {
        let (env, routing) = (env::Env::new(interest), routing::Routing::new(seed));
        Self { env, routing, sessions: sessions::Sessions::new(dialect), ..Self::default() }
    }
}
