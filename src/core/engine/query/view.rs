//! Read-only pictures of the engine's state, for the page and the report.

use std::rc::Rc;

use crate::domain::{Address, LinkId, MemberId, ServerId};
use crate::engine::ids::BacklogId;
use crate::engine::{AppId, BacklogKey, Statistics, Tally};
use crate::jms::Message;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JmsServerView {
    /// Where it runs, or last ran.
    pub host: ServerId,
    pub running: bool,
    /// By `Operation`.
    pub paused: [bool; 3],
    /// Over a threshold (FLOW-1).
    pub armed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MemberView {
    /// When false, what it holds is stranded (HA-1).
    pub running: bool,
    pub statistics: Statistics,
    /// By `Operation`; its own pauses and its JMS server's.
    pub paused: [bool; 3],
    pub armed: bool,
    /// What its quota pool holds; the limits are in the topology.
    pub quota_used: Tally,
    pub blocked_senders: Vec<AppId>,
    /// LB-13, whether or not any factory uses Per-JVM.
    pub per_jvm_candidate: bool,
    /// A topic's subscriptions and forwarders.
    pub backlogs: Vec<BacklogView>,
    /// When a SAF agent next acts, or when the forward delay runs out.
    pub next_forward_ms: Option<u64>,
    /// When its SAF agent, having failed, tries again.
    pub retry_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BacklogView {
    pub backlog_key: Rc<BacklogKey>,
    /// The subscription's name, where it has one.
    pub name: Option<Rc<str>>,
    pub client_id: Option<Rc<str>>,
    pub selector: Option<String>,
    pub shared: bool,
    pub forwards_to: Option<MemberId>,
    pub consumers: Vec<AppId>,
    /// Copies on the backlog, not counting those that sessions hold.
    pub waiting: u64,
    /// Of those, the ones that could be delivered now or after the head of their unit.
    pub current: u64,
    /// The others, and those that sessions hold.
    pub pending: u64,
    pub no_local: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageState {
    Visible,
    /// Behind the head of its unit-of-order.
    Ordered,
    /// By time-to-deliver, a redelivery delay, or an insertion pause.
    Delayed {
        until_ms: u64,
    },
    /// In a session's pipeline.
    Prefetched(AppId),
    /// Delivered and not acknowledged.
    Received {
        app: Option<AppId>,
        in_transaction: bool,
    },
    Uncommitted,
    /// A part of an unfinished unit-of-work.
    Incomplete,
    /// On the local disk of a machine where its store no longer runs (WSM-6). No counter has it.
    LeftBehind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MessageView<'a> {
    pub message: &'a Message,
    pub(super) backlog: BacklogId,
    pub backlog_key: &'a Rc<BacklogKey>,
    pub arrival: u64,
    pub state: MessageState,
    pub expired: bool,
    pub paused: bool,
}

impl MessageView<'_> {
    /// Whether it counts as pending rather than current (STAT-1).
    pub fn is_pending(&self) -> bool {
        !matches!(self.state, MessageState::Visible | MessageState::Ordered)
    }

    /// The console's state string, such as `receive transaction` (STAT-4).
    pub fn state_text(&self) -> String {
        let state = match self.state {
            MessageState::Visible if self.expired => return "expired".to_owned(),
            MessageState::Visible if self.paused => return "paused".to_owned(),
            MessageState::Visible => "visible",
            MessageState::Ordered => "ordered",
            MessageState::Delayed { .. } => "delayed",
            MessageState::Prefetched(_) | MessageState::Received { in_transaction: false, .. } => "receive",
            MessageState::Received { in_transaction: true, .. } => "receive transaction",
            MessageState::Uncommitted => "send transaction",
            MessageState::Incomplete => "send",
            MessageState::LeftBehind => "on another machine",
        };
        if self.expired { format!("{state} expired") } else { state.to_owned() }
    }
}

/// One producer or consumer of an application, as the stage draws it.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    pub app: AppId,
    pub instance: u32,
    pub is_consumer: bool,
    /// The server that hosts its connection.
    pub server: ServerId,
    /// What that connection goes over.
    pub link: Option<LinkId>,
    /// None for an anonymous producer before its first send.
    pub address: Option<Address>,
    /// A consumer's member, or the one that a producer is pinned to.
    pub member: Option<MemberId>,
    /// The queue or subscription that a consumer takes from.
    pub backlog_key: Option<Rc<BacklogKey>>,
    /// Prefetched and not yet seen, of at most `pipeline_limit` (FLOW-5).
    pub pipeline: u64,
    /// 0 for a consumer that is given nothing ahead of its `receive` (FLOW-6).
    pub pipeline_limit: u64,
    pub in_listener: bool,
    pub unacknowledged: u64,
    /// A producer's flow-control cap, in messages a second (FLOW-2).
    pub flow_cap: Option<f64>,
    /// The factory has been edited since this connection opened (LB-18).
    pub outdated: bool,
}

/// The messages that the broker still holds, and the sends that wait in a producer (LAT-2).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Unfinished {
    pub count: u64,
    /// How long ago the oldest was sent.
    pub oldest_ms: u64,
}
