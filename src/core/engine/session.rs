//! Sessions, and the messages that they hold.

use std::collections::VecDeque;
use std::rc::Rc;

use super::backlog::{Entry, Lane};
use super::call::Call;
use super::outbox::OutgoingSend;
use super::timer::Timer;
use super::transaction::Transaction;
use super::{AppId, BacklogId, Caller, ConnectionId, ConsumerId, Engine, Layer, Notice, Reply, ReturnCause, SessionId};
use crate::domain::SYSTEM_UNIT;
use crate::domain::catalog::MAX_TIME_MS;
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionMode {
    Auto,
    Client,
    DupsOk,
    Transacted,
    /// Its transactions belong to an outside manager (TX-5).
    Xa,
}

impl SessionMode {
    #[inline]
    pub fn is_transacted(self) -> bool {
        matches!(self, Self::Transacted | Self::Xa)
    }
}

/// A copy that a backlog has lent out.
#[derive(Clone)]
pub(super) struct Held {
    pub backlog: BacklogId,
    pub consumer: ConsumerId,
    pub entry: Entry,
    /// When it has crossed the network.
    pub available_ms: u64,
}

#[derive(Clone)]
pub(super) struct Session {
    pub app: AppId,
    pub connection: ConnectionId,
    pub mode: SessionMode,
    pub lane: Lane,
    pub started: bool,
    pub closing: bool,
    /// It belongs to a message-driven bean (FLOW-7).
    pub of_bean: bool,
    pub messages_maximum: u64,
    pub redelivery_delay_ms: u64,
    pub redelivery_delay_by: Layer,
    /// The factory's default, which if generated is one name for each session (UOO-2).
    pub unit_of_order: Option<Rc<str>>,
    pub consumers: Vec<ConsumerId>,

    pub pipeline: VecDeque<Held>,
    pub unacknowledged: Vec<Held>,
    pub runnable: bool,
    pub in_listener: bool,
    /// The arrival number of the message that the listener is working on.
    pub in_hand: Option<u64>,

    pub transaction: Transaction,
    /// None unless its transactions are its own, and not a container's or an XA manager's (TX-6).
    pub transaction_timeout_ms: Option<u64>,
    pub has_transaction_timer: bool,
    /// Sends on their way or waiting for quota, and then their confirmations on the way back; both in send order.
    pub outbox: VecDeque<OutgoingSend>,
    pub confirmations: VecDeque<(u64, Notice)>,
    pub callbacks_due: u64,
}

pub(super) fn closed(what: &str) -> JmsError {
    Exception::IllegalState.because(Rule::CON_5, format!("The {what} is closed."))
}

pub(super) fn checked_span(what: &str, ms: i64) -> JmsResult<u64> {
    u64::try_from(ms.min(MAX_TIME_MS))
        .map_err(|_| Exception::Jms.because(Rule::MSG_3, format!("The {what} cannot be negative.")))
}

impl Engine {
    pub fn create_session(&mut self, id: ConnectionId, mode: SessionMode) -> JmsResult<SessionId> {
        let connection = self.usable_connection(id)?;
        let (app, started, settings) = (connection.app, connection.started, connection.settings.clone());
        let of_bean = connection.of_bean;
        if connection.closing {
            return Err(closed("connection"));
        }
        if mode == SessionMode::Xa && !settings.xa {
            return Err(Exception::Jms.because(Rule::TX_5, "This connection factory does not have XA enabled."));
        }
        let unit_of_order = match settings.unit_of_order.as_deref() {
            _ if self.topology.servers[connection.server].old_release => None,
            Some(SYSTEM_UNIT) => Some(self.generate_unit_name()),
            _ => settings.unit_of_order.clone(),
        };
        let lane = self.next_serial();
        let session = self.sessions.insert(Session {
            app,
            connection: id,
            mode,
            lane,
            started,
            closing: false,
            of_bean,
            messages_maximum: settings.messages_maximum,
            redelivery_delay_ms: settings.redelivery_delay_ms,
            redelivery_delay_by: Layer::Factory,
            unit_of_order,
            consumers: Vec::new(),
            pipeline: VecDeque::new(),
            unacknowledged: Vec::new(),
            runnable: false,
            in_listener: false,
            in_hand: None,
            transaction: Transaction::default(),
            transaction_timeout_ms: (mode == SessionMode::Transacted && !of_bean)
                .then_some(settings.transaction_timeout_ms),
            has_transaction_timer: false,
            outbox: VecDeque::new(),
            confirmations: VecDeque::new(),
            callbacks_due: 0,
        });
        let connection = &mut self.connections[id];
        connection.used = true;
        connection.sessions.push(session);
        Ok(session)
    }

    pub(super) fn generate_unit_name(&mut self) -> Rc<str> {
        format!("UOO-{}", self.next_serial()).into()
    }

    /// RED-1.
    pub fn set_redelivery_delay(&mut self, id: SessionId, delay_ms: i64) -> JmsResult<()> {
        self.usable_session(id)?;
        self.sessions[id].redelivery_delay_ms = checked_span("redelivery delay", delay_ms)?;
        self.sessions[id].redelivery_delay_by = Layer::Client;
        Ok(())
    }

    pub fn close_session(&mut self, id: SessionId, caller: Caller) -> JmsResult<Reply<()>> {
        let Some(app) = self.sessions.get(id).map(|session| session.app) else { return Ok(Reply::Done(())) };
        self.check_caller(Call::CloseSession(id), caller)?;
        let session = &mut self.sessions[id];
        (session.closing, session.started) = (true, false);
        self.call_when_ready(app, Call::CloseSession(id), 0)
    }

    /// Whether calls on it can still succeed.
    pub fn session_is_open(&self, id: SessionId) -> bool {
        self.sessions.contains_key(id)
    }

    /// ACK-7, TX-4.
    pub(super) fn end_session(&mut self, id: SessionId, orderly: bool, error: &JmsError) {
        let Some(session) = self.sessions.get(id) else { return };
        if orderly && session.mode == SessionMode::DupsOk {
            self.acknowledge_all(id);
        }
        self.abandon_work(id, error);
        for consumer in self.sessions[id].consumers.clone() {
            self.end_consumer(consumer, if orderly { Ok(None) } else { Err(error.clone()) });
        }
        self.producers.retain(|_, producer| producer.session != id);
        if let Some(session) = self.sessions.remove(id) {
            self.connections[session.connection].sessions.retain(|&other| other != id);
        }
        self.timers.set(Timer::Pipeline(id), None);
        self.timers.set(Timer::Transaction(id), None);
        self.recheck_waiting_calls();
    }

    /// Fails the session's sends, rolls back, and returns whatever it holds.
    pub(super) fn abandon_work(&mut self, id: SessionId, error: &JmsError) {
        self.fail_outgoing(id, error);
        self.unfetch(id, |_| true);
        self.undo_transaction(id, ReturnCause::Lost);
    }

    /// Lets the session's consumers take whatever they now can.
    pub(super) fn wake_consumers_of(&mut self, id: SessionId) {
        for index in 0..self.sessions[id].consumers.len() {
            let consumer = self.sessions[id].consumers[index];
            self.mark_dirty(self.consumers[consumer].backlog);
            if self.consumers[consumer].receiving.is_some()
                && let Some(message) = self.receive_prefetched(consumer)
            {
                self.end_receive(consumer, Ok(Some(message)));
            }
        }
        self.wake_listener(id);
    }

    #[inline]
    pub(super) fn usable_session(&self, id: SessionId) -> JmsResult<&Session> {
        let session = self.sessions.get(id).ok_or_else(|| closed("session"))?;
        self.usable_connection(session.connection)?;
        Ok(session)
    }
}
