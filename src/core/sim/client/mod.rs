//! Simulated applications. They use the same engine calls that a person makes by hand.
//!
//! A kind of client is a `Behaviour` and a `ClientType` in a file of its own, and a line in `client_type`.

mod batch;
mod bridge;
mod check;
mod consumer;
mod instances;
mod listener;
mod mdb;
mod message;
mod pace;
mod producer;
mod spring;
mod state;
mod work_time;

use std::rc::Rc;

use dyn_clone::DynClone;

pub use bridge::{BridgeCounts, BridgeReport, BridgeState, BridgeView, Forwarding};
pub(super) use check::check_client;
pub(super) use instances::{Client, ClientIdentity};
pub(super) use mdb::PoolLoad;
pub use mdb::{SuspendedBy, Suspension};
pub(super) use spring::polling_round_ms;
pub use spring::{JmsCall, SpringCounts, SpringView, spring_code};
pub(super) use state::{ClientFacts, RETRY_MS};

use self::check::ClientChecker;
use self::state::ClientState;
use super::agenda::WorkTimer;
use super::moves::Moved;
use super::runtime::Runtime;
use super::{ConsumerCounts, ProducerReport};
use crate::domain::catalog::{client as attr, foreign, spring as spring_attr};
use crate::domain::{Attribute, Attributes, ClientKind, Kind, Resource, ServerId, Topology};
use crate::engine::{AppId, ConnectionId, Engine, Notice};
use crate::jms::{JmsError, MessageId};

fn client_type(kind: ClientKind) -> &'static ClientType {
    match kind {
        ClientKind::Producer => &producer::TYPE,
        ClientKind::Consumer => &consumer::TYPE,
        ClientKind::Mdb => &mdb::TYPE,
        ClientKind::Bridge => &bridge::TYPE,
    }
}

/// What holds for all clients of one kind.
struct ClientType {
    /// The attribute that names its connection factory.
    factory: &'static Attribute,
    /// The servers run it: it follows their moves, and has no process of its own that chaos could kill.
    runs_in_servers: bool,
    new: fn(&ClientState, &mut Runtime) -> Box<dyn Behaviour>,
    /// Finds what is wrong with one, beyond its names and selectors.
    check: fn(&mut ClientChecker),
}

/// What the kinds of client do differently.
trait Behaviour: DynClone {
    /// Takes the present attributes, without touching the connection.
    fn configure(&mut self, me: &mut ClientState, runtime: &mut Runtime);
    /// Connects, if it is not connected, and gets to work.
    fn open(&mut self, me: &mut ClientState, runtime: &mut Runtime);
    /// With `orderly`, running listeners finish first.
    fn close(&mut self, me: &mut ClientState, runtime: &mut Runtime, orderly: bool);
    fn work(&mut self, me: &mut ClientState, runtime: &mut Runtime, timer: WorkTimer);
    fn hear(&mut self, me: &mut ClientState, runtime: &mut Runtime, notice: Notice);
    fn status(&self, me: &ClientState) -> ClientStatus;
    fn connection(&self) -> Option<ConnectionId>;

    /// False if a client with these attributes needs another behaviour.
    fn suits(&self, _attributes: &Attributes) -> bool {
        true
    }

    /// For one that runs in the servers, while it is active.
    fn follow_moves(&mut self, _me: &mut ClientState, _runtime: &mut Runtime, _moved: &Moved) {}

    /// For one that a container can suspend, by hand (SUSP-4).
    fn suspend(&mut self, _me: &mut ClientState, _runtime: &mut Runtime, _is_suspended: bool) {}

    fn suspension(&self, _engine: &Engine) -> Option<Suspension> {
        None
    }

    fn bridge(&self, _me: &ClientState, _engine: &Engine) -> Option<BridgeView> {
        None
    }

    /// For one whose state in the broker is named after things. `me` and `before` have the old names.
    fn follow_renames(&self, _me: &ClientState, _renamed: &Resource, _before: &Topology, _engine: &mut Engine) {}

    /// For one whose container sees to its durable subscriptions (EJB-7). It had the `former` attributes, and now has
    /// its present ones or, unless it `stays`, is undeployed or removed.
    fn leave_subscriptions(&self, _me: &ClientState, _runtime: &mut Runtime, _former: &Attributes, _stays: bool) {}

    /// For one that sends: makes these beside its schedule.
    fn send_extra(&mut self, _me: &mut ClientState, _runtime: &mut Runtime, _count: u64) {}

    /// How many of those it has yet to make.
    fn queued_sends(&self) -> u64 {
        0
    }

    fn lag(&self, _me: &ClientState, _now_ms: u64) -> Lag {
        Lag::default()
    }

    /// Those that it works inside now.
    fn work_servers(&self) -> Vec<ServerId> {
        Vec::new()
    }

    /// For one that has a single thread.
    fn is_working(&self) -> bool {
        false
    }

    /// For one that loops on `receive`: the messages in hand that are acknowledged already.
    fn acknowledged_in_hand(&self) -> Vec<MessageId> {
        Vec::new()
    }

    /// Sends that it has counted, and that closing now would undo.
    fn undoable_sends(&self) -> u64 {
        0
    }
}

dyn_clone::clone_trait_object!(Behaviour);

/// An edit of only these needs no new connection.
const LIVE: &[&Attribute] = &[
    &foreign::BRIDGE_TARGETS,
    &foreign::BATCH_SIZE,
    &foreign::BATCH_INTERVAL,
    &foreign::TRANSACTION_TIMEOUT,
    &foreign::IDLE_TIME,
    &foreign::RECONNECT_MINIMUM,
    &foreign::RECONNECT_INCREASE,
    &foreign::RECONNECT_MAXIMUM,
    &attr::COUNT,
    &attr::EVERY,
    &attr::PER_SECOND,
    &attr::REPEAT,
    &attr::ARRIVALS,
    &attr::BURST_SIZE,
    &attr::INSTANCES,
    &attr::BODY_TYPE,
    &attr::BODY,
    &attr::BODY_BYTES,
    &attr::PROPERTIES,
    &attr::CORRELATION_ID,
    &attr::JMS_TYPE,
    &attr::UNIT_OF_WORK_SIZE,
    &attr::WORK,
    &attr::WORK_DISTRIBUTION,
    &attr::WORK_SPREAD,
    &attr::FAIL_RATE,
    &attr::REPLY,
    &attr::RECONNECT,
    &attr::START,
    &attr::STOP,
    &attr::AUTO_START,
    &attr::TRANSACTION_TIMEOUT,
    &attr::SUSPEND_AFTER,
    &attr::INIT_SUSPEND,
    &attr::MAX_SUSPEND,
    &attr::POLLING_INTERVAL,
    &spring_attr::CONCURRENCY,
    &spring_attr::RECEIVE_TIMEOUT,
    &spring_attr::RECOVERY_INTERVAL,
    &attr::SUBSCRIPTION_DELETION,
    &attr::DESTINATION_TYPE,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientStatus {
    NotStarted,
    Running,
    /// It is connected, and its last send failed.
    Failing,
    /// A send waits: for quota, flow control, the store or a reconnection.
    Blocked,
    /// Nothing has failed: it connects as soon as the run goes on, as after a reload or an edit.
    Connecting,
    /// It has no connection, and tries again: each second or, a bean, at its polling interval.
    Retrying,
    /// Every pool of the bean is (SUSP-1).
    Suspended,
    /// It has no connection and has given up.
    Failed,
    Finished,
    Stopped,
    /// Its application is (APP-5).
    Undeployed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClientView {
    pub app: AppId,
    /// One of `Kind::CLIENTS`, or a messaging bridge.
    pub kind: Kind,
    pub name: Rc<str>,
    pub status: ClientStatus,
    pub produced: ProducerReport,
    pub consumed: ConsumerCounts,
    pub last_error: Option<JmsError>,
    /// What its own work is multiplied by, whatever its server's is (LOAD-9).
    pub slowdown: f64,
}

/// One copy of a producer or consumer (LOAD-7).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InstanceView {
    pub status: ClientStatus,
    pub is_working: bool,
    /// Sent by a producer, delivered to a consumer.
    pub messages: u64,
}

/// How far a producer is behind its pace (LOAD-5).
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lag {
    /// Sends that have fallen due and wait in it, and for how long the oldest has.
    pub queued: u64,
    pub oldest_ms: u64,
    /// Beyond what its facts already count.
    pub behind_ms: u64,
}
