//! What the engine tells an observer. The stage, the log and the checkers all read these.

use std::rc::Rc;

use super::Decision;
use crate::domain::{JmsServerId, LinkId, MemberId, ServerId, Severity, StoreId};
use crate::engine::ids::{AppId, ConnectionId, ConsumerId, SessionId};
use crate::engine::stores::StoreState;
use crate::engine::stores::{BacklogKey, ServerState};
use crate::jms::{JmsError, Message, MessageId};
use crate::rule::Rule;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub at_ms: u64,
    pub kind: EventKind,
}

/// One copy of a message in one place. Each is `Placed` once and, at its end, `Removed` once.
#[derive(Clone, Debug, PartialEq)]
pub struct MessageCopy {
    pub member: MemberId,
    pub backlog_key: Rc<BacklogKey>,
    /// Numbers the message's arrival at the member; with `backlog_key` it identifies the copy.
    pub arrival: u64,
    pub message: Message,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EventKind {
    /// Load balancing chose a member for a message or, with no message, for a new consumer.
    Routed {
        app: Option<AppId>,
        message: Option<MessageId>,
        decision: Box<Decision>,
    },
    /// A member accepted a send. In a transaction it has not arrived yet.
    Sent {
        app: AppId,
        via: ServerId,
        member: MemberId,
        message: Message,
        in_transaction: bool,
        compressed_bytes: Option<u32>,
        layers: SendLayers,
    },
    /// A send waits for quota.
    SendBlocked {
        app: AppId,
        member: MemberId,
        message: MessageId,
        timeout_by: Layer,
    },
    SendFailed {
        app: AppId,
        member: Option<MemberId>,
        /// None if it failed before the message was numbered.
        message: Option<MessageId>,
        error: JmsError,
    },
    /// The member counts the message as received; its copies are `Placed` next.
    Arrived {
        member: MemberId,
        message: Message,
        origin: Origin,
    },
    /// A backlog is put in place (MON-6). Its new messages have consecutive ids, and are `Placed` next.
    Seeded {
        member: MemberId,
        first: MessageId,
        count: u64,
    },
    Placed(MessageCopy),
    /// It arrived on a topic, and no subscription took it (SUB-1).
    Unclaimed {
        member: MemberId,
        message: MessageId,
    },
    /// Pushed into a session's pipeline, unseen so far (FLOW-5).
    Prefetched {
        copy: MessageCopy,
        app: AppId,
    },
    Delivered {
        copy: MessageCopy,
        app: AppId,
        via: ServerId,
    },
    /// Back on its backlog. `app` is None after a prepared transaction.
    Returned {
        copy: MessageCopy,
        app: Option<AppId>,
        cause: ReturnCause,
        delay_ms: u64,
        /// None without a delay, and where the session that gave one is gone.
        delay_by: Option<Layer>,
    },
    Removed {
        copy: MessageCopy,
        fate: Fate,
    },
    /// A bridge has sent a message on, as `copy`. Without one, it has acknowledged the message and lost it (BRG-2).
    Bridged {
        app: AppId,
        from: MemberId,
        message: MessageId,
        copy: Option<(MemberId, MessageId)>,
    },
    ServerChanged {
        server: ServerId,
        state: ServerState,
    },
    /// Started or stopped; a migration is a stop and then a start on another host.
    JmsServerChanged {
        jms_server: JmsServerId,
        host: ServerId,
        running: bool,
    },
    LinkChanged {
        link: LinkId,
        up: bool,
    },
    StoreChanged {
        store: StoreId,
        state: StoreState,
    },
    /// Servers of one cluster reach each other while they are on the same side.
    SideChanged {
        server: ServerId,
        side: u32,
    },
    /// Only on a member whose messages are logged (LIFE-1).
    Consumer(Box<ConsumerEvent>),
    Log(LogLine),
}

/// What the life-cycle log must know of consumers, beyond their application (LIFE-5).
#[derive(Clone, Debug, PartialEq)]
pub struct ConsumerEvent {
    pub member: MemberId,
    pub backlog_key: Rc<BacklogKey>,
    pub step: ConsumerStep,
    /// None when a durable subscription is unsubscribed.
    pub consumer: Option<ConsumerIdentity>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConsumerStep {
    Created {
        selector: Option<String>,
    },
    /// The copy with this arrival number was delivered to it.
    Given(u64),
    Destroyed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConsumerIdentity {
    pub app: AppId,
    pub via: ServerId,
    pub connection: ConnectionId,
    pub session: SessionId,
    pub id: ConsumerId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    pub severity: Severity,
    /// The server, JMS server or client that speaks.
    pub source: Rc<str>,
    /// WebLogic's message number, where it is known.
    pub code: Option<&'static str>,
    pub text: String,
}

/// Where a value came from that can be given in several places (PROD-3).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layer {
    #[default]
    Factory,
    /// A setter, or an argument of the call.
    Client,
    Destination,
    /// One without a store makes messages non-persistent (TGT-4).
    JmsServer,
}

/// The layer that decided each value of a send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SendLayers {
    pub delivery_mode: Layer,
    pub time_to_live: Layer,
    pub time_to_deliver: Layer,
    pub send_timeout: Layer,
    pub unit_of_order: Layer,
    pub compression: Layer,
}

/// How a message came to a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Send,
    Commit,
    /// The parts of a unit-of-work, joined (UOW-2).
    Assembly,
    Replica(MemberId),
    ErrorMove(MemberId),
    ForwardDelay(MemberId),
    StoreAndForward(MemberId),
    /// By an administrator.
    Move(MemberId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReturnCause {
    Rollback,
    Recover,
    /// Rolled back by the factory's transaction timeout (TX-6).
    TimedOut,
    ListenerThrew,
    /// Its session closed, or its connection or server was lost.
    Lost,
    /// It left a pipeline without having been delivered.
    Unseen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Acknowledged(Option<AppId>),
    /// It goes on as a new arrival: a commit, an assembly, a forward or an administrator's move.
    HandedOn,
    /// Out of redeliveries (RED-5). Without an error destination it is gone.
    DeadLettered(Option<MemberId>),
    /// With a member, it was redirected there (EXP-2).
    Expired(Option<MemberId>),
    RolledBack,
    Lost(Loss),
}

/// Why losing a message was allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    NotPersistent,
    NoSubscriber,
    SubscriptionEnded,
    SubscriptionFull,
    ReplicaUnreachable,
    AtMostOnce,
    TemporaryDestinationEnded,
    Deleted,
    RemovedByEdit,
    /// No copy ends so: the bridge has acknowledged it.
    InBridge,
}

impl Loss {
    /// The reason in words, and the rule that allows it.
    pub fn reason(self) -> (&'static str, Rule) {
        match self {
            Self::NotPersistent => ("non-persistent when its server stopped", Rule::HA_1),
            Self::NoSubscriber => ("published while no subscription matched", Rule::SUB_1),
            Self::SubscriptionEnded => ("its subscription ended", Rule::SUB_2),
            Self::SubscriptionFull => ("dropped from a full subscription for a newer message", Rule::QUO_9),
            Self::ReplicaUnreachable => ("a non-persistent copy for a member that was down", Rule::DT_5),
            Self::AtMostOnce => ("At-Most-Once, and the link failed mid-forward", Rule::SAF_3),
            Self::TemporaryDestinationEnded => ("its temporary destination ended", Rule::QUE_5),
            Self::InBridge => ("an Atmost-once bridge took it, and could not send it on", Rule::BRG_2),
            Self::Deleted => ("deleted by an administrator", Rule::None),
            Self::RemovedByEdit => ("an edit removed its destination or store", Rule::None),
        }
    }
}

/// Why a message was seen more than once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repeat {
    Returned(ReturnCause),
    AtLeastOnce,
    /// It came with its delivery count, from a store or from another member.
    Earlier,
}

impl Repeat {
    /// The reason in words, and the rule that allows it.
    pub fn reason(self) -> (&'static str, Rule) {
        match self {
            Self::Returned(ReturnCause::Rollback) => ("rolled back", Rule::TX_2),
            Self::Returned(ReturnCause::TimedOut) => ("its transaction timed out", Rule::TX_6),
            Self::Returned(ReturnCause::Recover) => ("recovered", Rule::ACK_4),
            Self::Returned(ReturnCause::ListenerThrew) => ("its listener threw", Rule::ACK_5),
            Self::Returned(ReturnCause::Lost | ReturnCause::Unseen) => {
                ("unacknowledged when its session ended", Rule::ACK_7)
            }
            Self::Earlier => ("first delivered before a reload, or from another member", Rule::MSG_10),
            Self::AtLeastOnce => ("At-Least-Once, and the link failed mid-forward", Rule::SAF_3),
        }
    }
}
