//! The broker: a discrete-event simulation that does no I/O and reads no real clock.
//!
//! Applications call JMS operations. What they must hear about later (a message for a listener, the end of a blocked
//! call, a lost connection) leaves by `poll`; time moves by `fire_timer` and `advance_clock`. A clone is a checkpoint.

mod acknowledge;
mod admin;
mod arrival;
mod aside;
mod backlog;
mod balance;
mod batch;
mod by_id;
mod call;
mod chunk_map;
mod clock;
mod connection;
mod consumer;
mod decision;
mod dialect;
mod dispatch;
mod event;
mod expiry;
mod failure_policy;
mod flow;
mod forward;
mod hindrance;
mod inspect;
mod jndi;
mod latency;
mod limits;
mod member;
mod migration;
mod observer;
mod outbox;
mod producer;
pub mod random;
mod rebalance;
mod reconfigure;
mod reconnect;
mod record;
mod rename;
mod saf;
mod send;
mod server;
mod session;
mod sort;
mod store;
mod subscription;
mod temporary;
mod timer;
mod transaction;
mod transaction_timeout;
mod undo;
mod view;
mod weight;
pub mod work;

pub use batch::Batch;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use slotmap::SlotMap;

pub use admin::Pausable;
pub use call::{Caller, Notice, Outcome, Reply, Ticket};
pub use clock::EventQueue;
pub use connection::ConnectRequest;
pub use consumer::{ConsumerRequest, Wait};
pub use decision::{Asker, Decision, DropReason};
pub use dialect::{Dialect, Method, SecondConsumer};
pub use event::*;
pub use hindrance::{Hindrance, NoRoom};
pub use jndi::Context;
pub use observer::Interest;
pub use producer::{ProducerOption, SendOptions};
pub use record::*;
pub use send::{Receipt, SendRequest};
pub use session::SessionMode;
pub use store::Facts;
pub use undo::Removed;
pub use view::*;

use crate::domain::{
    DistributedId, FactoryId, JmsServerId, LinkId, MemberId, PlacementId, QuotaId, ScopeId, ServerId, Topology,
};
use by_id::ById;
use timer::{Task, Timers};

/// Tags connections with the application that opened them. The caller chooses the numbers, counting from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AppId(pub u32);

slotmap::new_key_type! {
    pub struct ConnectionId;
    pub struct SessionId;
    pub struct ProducerId;
    pub struct ConsumerId;
    struct BacklogId;
}

#[derive(Clone, Default)]
pub struct Engine {
    topology: Rc<Topology>,
    seed: u64,
    dialect: Dialect,
    now_ms: u64,
    /// The last numbers given out.
    last_message: u64,
    last_arrival: u64,
    last_serial: u64,
    moves: u64,

    servers: ById<ServerId, server::Server>,
    /// When each cluster's first server came back after all were down (HA-9).
    cluster_booted_ms: ById<ScopeId, Option<u64>>,
    /// When a server last started or stopped, or a service moved (HA-11).
    last_upheaval_ms: u64,
    placements: ById<PlacementId, migration::Placement>,
    jms_servers: ById<JmsServerId, server::JmsServer>,
    members: ById<MemberId, member::Member>,
    balancers: ById<DistributedId, balance::Balancer>,
    quotas: ById<QuotaId, outbox::Pool>,
    links: ById<LinkId, saf::LinkState>,
    /// Where each factory's next remote connection goes (LB-7).
    rotations: ById<FactoryId, u64>,

    backlogs: SlotMap<BacklogId, backlog::Backlog>,
    connections: SlotMap<ConnectionId, connection::Connection>,
    sessions: SlotMap<SessionId, session::Session>,
    producers: SlotMap<ProducerId, producer::Producer>,
    consumers: SlotMap<ConsumerId, consumer::Consumer>,
    /// The subscriptions that a second consumer can ask for.
    named_subscriptions: Vec<BacklogId>,
    prepared: BTreeMap<Rc<str>, transaction::Prepared>,

    timers: Timers,
    /// Follow-up work of this instant. Putting it off keeps calls from re-entering each other.
    tasks: VecDeque<Task>,
    notices: VecDeque<Notice>,
    runnable: VecDeque<SessionId>,
    waiting_calls: Vec<call::WaitingCall>,
    routing: balance::Routing,
    /// Until then, a send need not ask its connection.
    has_had_outage: bool,

    copies_held: u64,
    copies_stored: u64,
    load: limits::Load,
    ledger: Ledger,
    acknowledged: Vec<u64>,
    observer: observer::Observer,
}

impl Engine {
    /// An engine with an empty domain; `deploy` gives it one.
    pub fn new(seed: u64, dialect: Dialect, interest: Interest) -> Self {
        Self { seed, dialect, observer: observer::Observer::new(interest), ..Self::default() }
    }

    /// The deployed domain. Events and views use its ids.
    pub fn topology(&self) -> &Rc<Topology> {
        &self.topology
    }

    pub fn now_ms(&self) -> u64 {
        self.now_ms
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn set_dialect(&mut self, dialect: Dialect) {
        self.dialect = dialect;
    }

    /// The next thing that an application must hear of in this instant. Call it until it gives None.
    #[inline]
    pub fn poll(&mut self) -> Option<Notice> {
        loop {
            self.settle();
            if let Some(notice) = self.notices.pop_front() {
                if let Notice::Completed { callback_of: Some(session), .. } = notice {
                    self.callback_fired(session);
                }
                return Some(notice);
            }
            let session = self.runnable.pop_front()?;
            if let Some(notice) = self.begin_listener(session) {
                return Some(notice);
            }
        }
    }

    /// Whether `poll` has anything to do.
    #[inline]
    pub fn is_busy(&self) -> bool {
        !(self.tasks.is_empty() && self.notices.is_empty() && self.runnable.is_empty())
    }

    /// Rises whenever a server or JMS server may have started, stopped or moved.
    #[inline]
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// How many message ids have been given out.
    pub fn messages_numbered(&self) -> u64 {
        self.last_message
    }

    #[inline]
    fn settle(&mut self) {
        while let Some(task) = self.tasks.pop_front() {
            self.run_task(task);
        }
    }

    /// A number that nothing else has: for tickets, lanes and generated names.
    fn next_serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }
}
