//! The JMS calls that Spring makes to open and close things, and the record of all its calls.

use std::collections::VecDeque;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::domain::spring::AcknowledgeMode;
use crate::domain::{Address, LinkId, ServerId};
use crate::engine::{Caller, ConnectionId, Context, Engine, SessionId};
use crate::jms::JmsResult;
use crate::sim::client::consumer::session_mode;
use crate::sim::client::state::ClientState;

const KEPT_CALLS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JmsCall {
    CreateConnection,
    Start,
    CreateSession(AcknowledgeMode),
    CreateProducer,
    CreateConsumer,
    Send {
        has_qos: bool,
    },
    Receive {
        timeout_ms: Option<u64>,
    },
    /// No call of JMS: the application gets the message.
    Work,
    Acknowledge,
    Commit,
    Rollback,
    Recover,
    CloseProducer,
    CloseConsumer,
    CloseSession,
    CloseConnection,
}

impl fmt::Display for JmsCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CreateConnection => "createConnection",
            Self::Start => "start",
            Self::CreateSession(AcknowledgeMode::Auto) => "createSession(Auto)",
            Self::CreateSession(AcknowledgeMode::Client) => "createSession(Client)",
            Self::CreateSession(AcknowledgeMode::DupsOk) => "createSession(Dups-Ok)",
            Self::CreateSession(AcknowledgeMode::Transacted) => "createSession(Transacted)",
            Self::CreateProducer => "createProducer",
            Self::CreateConsumer => "createConsumer",
            Self::Send { has_qos: false } => "send",
            Self::Send { has_qos: true } => "send(qos)",
            Self::Receive { timeout_ms: None } => "receive()",
            Self::Receive { timeout_ms: Some(ms) } => return write!(f, "receive({ms})"),
            Self::Work => "work",
            Self::Acknowledge => "acknowledge",
            Self::Commit => "commit",
            Self::Rollback => "rollback",
            Self::Recover => "recover",
            Self::CloseProducer => "closeProducer",
            Self::CloseConsumer => "closeConsumer",
            Self::CloseSession => "closeSession",
            Self::CloseConnection => "closeConnection",
        })
    }
}

/// Part of the report, and a stored format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SpringCounts {
    /// How many it has opened.
    pub connections: u64,
    pub sessions: u64,
    pub empty_polls: u64,
    /// The most that polled, or were in a send, at once. Of several instances, the sum.
    pub most_threads: u64,
}

impl SpringCounts {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(in crate::sim::client) fn add(&mut self, instance: Self) {
        self.connections += instance.connections;
        self.sessions += instance.sessions;
        self.empty_polls += instance.empty_polls;
        self.most_threads += instance.most_threads;
    }
}

/// What one instance has done lately.
#[derive(Clone, Default)]
pub(in crate::sim::client) struct SpringActivity {
    pub calls: VecDeque<JmsCall>,
    pub threads: u64,
    pub servers: Vec<ServerId>,
    pub latest: Option<(Address, ServerId, u64)>,
    pub link: Option<LinkId>,
    /// For the next connection, as it has none now.
    pub loses_confirmation: bool,
}

impl SpringActivity {
    pub fn note(&mut self, call: JmsCall) {
        if self.calls.len() == KEPT_CALLS {
            self.calls.pop_front();
        }
        self.calls.push_back(call);
    }
}

/// A connection, with the destination that was looked up for it (SPR-13).
#[derive(Clone, Copy)]
pub(in crate::sim::client) struct Opened {
    pub connection: ConnectionId,
    pub context: Context,
    pub address: Address,
    /// The server that the client runs inside.
    pub jvm: Option<ServerId>,
}

impl Opened {
    pub fn connect(me: &mut ClientState, engine: &mut Engine) -> JmsResult<Self> {
        me.note_call(JmsCall::CreateConnection);
        let opened = me.connect(engine, |engine, context, connection| {
            let address = engine.lookup_destination_in(me.application(), context, me.destination_name())?;
            Ok(Self { connection, context, address, jvm: engine.connection_jvm(connection) })
        })?;
        me.facts.spring.connections += 1;
        if let Some((activity, server)) = me.spring.as_mut().zip(engine.connection_host(opened.connection)) {
            activity.latest = Some((opened.address, server, engine.now_ms()));
            activity.link = engine.connection_link(opened.connection);
            if !activity.servers.contains(&server) {
                activity.servers.push(server);
            }
            if std::mem::take(&mut activity.loses_confirmation) {
                engine.lose_next_confirmation(opened.connection)?;
            }
        }
        Ok(opened)
    }

    pub fn start(self, me: &mut ClientState, engine: &mut Engine) -> JmsResult<()> {
        me.note_call(JmsCall::Start);
        engine.start_connection(self.connection)
    }

    pub fn session(self, me: &mut ClientState, engine: &mut Engine, mode: AcknowledgeMode) -> JmsResult<SessionId> {
        me.note_call(JmsCall::CreateSession(mode));
        engine.create_session(self.connection, session_mode(mode)).inspect(|_| me.facts.spring.sessions += 1)
    }

    /// With neither listeners nor callbacks, no close waits or fails.
    pub fn close(self, me: &mut ClientState, engine: &mut Engine) {
        me.note_call(JmsCall::CloseConnection);
        let _ = engine.close_connection(self.connection, Caller::Application);
    }

    pub fn has_lost_its_jvm(self, engine: &Engine) -> bool {
        self.jvm.is_some_and(|server| !engine.server_state(server).is_alive())
    }
}

pub(super) fn close_session(me: &mut ClientState, engine: &mut Engine, session: SessionId) {
    me.note_call(JmsCall::CloseSession);
    let _ = engine.close_session(session, Caller::Application);
}
