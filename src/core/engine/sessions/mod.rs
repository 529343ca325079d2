//! Connections, sessions, producers, consumers and transactions: all that clients hold, and what they have yet to hear.
//!
//! It borrows messages from backlogs, but changes none: `ops` carries each message there and back.

mod call;
mod connection;
mod consumer;
mod index;
mod message;
mod outbox;
mod producer;
mod reconnect;
mod session;
mod suspension;
#[cfg(test)]
mod tests;
mod throttle;
mod transaction;

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use slotmap::SlotMap;

pub use call::{BlockingCall, Caller, Notice, Outcome, Reply, Ticket, Waiter};
pub use connection::{ConnectRequest, Connection};
pub use consumer::{ConsumerRequest, MessageConsumer, NoRoom, Wait};
pub use message::{Receipt, SendRequest};
pub use outbox::OutgoingSend;
pub use producer::{MessageProducer, ProducerOption, SendOptions};
pub use session::{HeldMessage, Session, SessionMode};
pub use transaction::{PreparedTransaction, StagedSend};

use super::clock::Clock;
use super::destinations::BacklogEntry;
use super::dialect::Dialect;
use super::ids::{BacklogId, ConnectionId, ConsumerId, ProducerId, SessionId};
use super::memory::MemoryEstimate;
use crate::domain::ServerId;
use crate::domain::catalog::MAX_TIME_MS;
use crate::jms::{Exception, JmsError, JmsResult, Message};
use crate::rule::Rule;

#[derive(Clone, Default)]
pub struct Sessions {
    dialect: Dialect,
    connections: SlotMap<ConnectionId, Connection>,
    index: index::ConnectionIndex,
    sessions: SlotMap<SessionId, Session>,
    producers: SlotMap<ProducerId, MessageProducer>,
    consumers: SlotMap<ConsumerId, MessageConsumer>,
    /// By XID.
    prepared: BTreeMap<Rc<str>, PreparedTransaction>,
    waiting_calls: Vec<call::WaitingCall>,
    notices: VecDeque<Notice>,
    /// The sessions whose listener is due for a turn.
    runnable: VecDeque<SessionId>,
    /// Those whose work a suspending server may still be waiting for.
    awaited: BTreeMap<ServerId, Vec<SessionId>>,
    under_way: outbox::SendsUnderWay,
    last_message: u64,
}

macro_rules! indexed_by {
    ($($id:ty: $table:ident of $value:ty),*) => {$(
        impl Index<$id> for Sessions {
            type Output = $value;

            fn index(&self, id: $id) -> &$value {
                &self.$table[id]
            }
        }

        impl IndexMut<$id> for Sessions {
            fn index_mut(&mut self, id: $id) -> &mut $value {
                &mut self.$table[id]
            }
        }
    )*};
}

indexed_by!(
    ConnectionId: connections of Connection,
    SessionId: sessions of Session,
    ProducerId: producers of MessageProducer,
    ConsumerId: consumers of MessageConsumer
);

impl Sessions {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn set_dialect(&mut self, dialect: Dialect) {
        self.dialect = dialect;
    }

    /// Whether an application has something to hear in this instant.
    pub fn has_news(&self) -> bool {
        !(self.notices.is_empty() && self.runnable.is_empty())
    }

    /// Every copy that a session holds, outside prepared transactions: received ones, then uncommitted sends.
    fn copies_of(session: &Session) -> impl Iterator<Item = (BacklogId, &BacklogEntry)> {
        let received = session.pipeline.iter().chain(&session.unacknowledged).map(|held| (held.backlog, &held.entry));
        received.chain(session.uncommitted().iter().map(|send| (send.backlog, &send.entry)))
    }

    /// When each message that clients hold or have on its way fell due.
    pub fn due_times_ms(&self) -> impl Iterator<Item = u64> {
        let prepared = self.prepared.values().flat_map(|prepared| prepared.work.copies());
        let held = self.sessions.values().flat_map(Self::copies_of).chain(prepared).map(|(_, entry)| &entry.message);
        let queued = self.sessions.values().flat_map(|session| &session.outbox).map(|queued| &queued.send.message);
        let parked = self.connections.values().flat_map(|connection| connection.outage.iter().flatten());
        held.chain(queued)
            .map(Message::fell_due_ms)
            .chain(parked.map(|send| send.request.due_ms.unwrap_or(send.since_ms)))
    }

    pub fn weigh(&self, estimate: &mut MemoryEstimate) {
        estimate
            .add_bytes(self.connections.len() * size_of::<Connection>() + self.sessions.len() * size_of::<Session>());
        for session in self.sessions.values() {
            Self::copies_of(session)
                .for_each(|(_, entry)| estimate.add_message(&entry.message, size_of::<HeldMessage>()));
            session.outbox.iter().for_each(|queued| estimate.add_message(&queued.send.message, size_of_val(queued)));
        }
    }
}

pub fn closed(what: &str) -> JmsError {
    Exception::IllegalState.because(Rule::CON_5, format!("The {what} is closed."))
}

fn checked_span(what: &str, ms: i64) -> JmsResult<u64> {
    u64::try_from(ms.min(MAX_TIME_MS))
        .map_err(|_| Exception::Jms.because(Rule::MSG_3, format!("The {what} cannot be negative.")))
}

fn generated_unit_name(clock: &mut Clock) -> Rc<str> {
    format!("UOO-{}", clock.next_serial()).into()
}
