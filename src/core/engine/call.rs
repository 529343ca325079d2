//! Calls that may block, and the notices by which an application hears of anything later.

use super::session::closed;
use super::timer::{Task, Timer};
use super::{AppId, ConnectionId, ConsumerId, Engine, ProducerId, Receipt, SessionId};
use crate::jms::{Exception, JmsError, JmsResult, Message};
use crate::rule::Rule;

/// Pairs a blocked call with its `Notice::Completed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(u64);

#[derive(Clone, Debug, PartialEq)]
pub enum Reply<T> {
    Done(T),
    /// For an asynchronous send: the call has returned, and the callback follows.
    Blocked(Ticket),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Done,
    Sent(Receipt),
    Received(Option<Message>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// `onMessage` begins. The session is busy until `end_listener`.
    Message { app: AppId, session: SessionId, consumer: ConsumerId, message: Message },
    /// A blocked call ends or, with `callback_of`, a CompletionListener is called.
    Completed { app: AppId, ticket: Ticket, callback_of: Option<SessionId>, result: JmsResult<Outcome> },
    /// The connection's exception listener (HA-2).
    ConnectionLost { app: AppId, connection: ConnectionId, error: JmsError },
    /// The session's exception listener (HA-2).
    ConsumerClosed { app: AppId, consumer: ConsumerId, error: JmsError },
    /// The factory's reconnect policy has restored the connection (HA-10).
    Reconnected { app: AppId, connection: ConnectionId },
}

impl Notice {
    pub fn app(&self) -> AppId {
        let (Self::Message { app, .. }
        | Self::Completed { app, .. }
        | Self::ConnectionLost { app, .. }
        | Self::ConsumerClosed { app, .. }
        | Self::Reconnected { app, .. }) = self;
        *app
    }
}

/// The thread that makes a call. One that would wait for itself is refused (CON-6, ASYNC-4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    Application,
    Listener(SessionId),
    Callback(SessionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Call {
    Stop(ConnectionId),
    CloseConnection(ConnectionId),
    CloseSession(SessionId),
    CloseProducer(ProducerId, SessionId),
    CloseConsumer(ConsumerId, SessionId),
    Commit(SessionId),
    Rollback(SessionId),
}

#[derive(Clone)]
pub(super) struct WaitingCall {
    app: AppId,
    ticket: Ticket,
    call: Call,
    not_before_ms: u64,
}

impl Call {
    fn waits_for_listeners(self) -> bool {
        matches!(self, Self::Stop(_) | Self::CloseConnection(_) | Self::CloseSession(_) | Self::CloseConsumer(..))
    }

    fn waits_for_callbacks(self) -> bool {
        !matches!(self, Self::Stop(_) | Self::CloseConsumer(..))
    }
}

impl Engine {
    pub(super) fn next_ticket(&mut self) -> Ticket {
        Ticket(self.next_serial())
    }

    fn sessions_of<'a>(&'a self, call: &'a Call) -> &'a [SessionId] {
        match call {
            Call::Stop(id) | Call::CloseConnection(id) => {
                self.connections.get(*id).map_or(&[], |connection| &connection.sessions)
            }
            Call::CloseSession(id)
            | Call::CloseProducer(_, id)
            | Call::CloseConsumer(_, id)
            | Call::Commit(id)
            | Call::Rollback(id) => std::slice::from_ref(id),
        }
    }

    pub(super) fn check_caller(&self, call: Call, caller: Caller) -> JmsResult<()> {
        let own = |session| self.sessions_of(&call).contains(&session);
        match caller {
            Caller::Listener(session) if call.waits_for_listeners() && own(session) => Err(Exception::IllegalState
                .because(Rule::CON_6, "A listener cannot stop or close its own session or connection.")),
            Caller::Callback(session) if call.waits_for_callbacks() && own(session) => Err(Exception::IllegalState
                .because(Rule::ASYNC_4, "A completion listener cannot close, commit or roll back what it sent with.")),
            _ => Ok(()),
        }
    }

    fn must_wait(&self, call: Call) -> bool {
        self.sessions_of(&call).iter().filter_map(|&id| self.sessions.get(id)).any(|session| {
            (call.waits_for_listeners() && session.in_listener)
                || (call.waits_for_callbacks() && session.callbacks_due > 0)
        })
    }

    /// Makes the call now, or once its listeners and callbacks are through and `takes_ms` have passed.
    pub(super) fn call_when_ready(&mut self, app: AppId, call: Call, takes_ms: u64) -> JmsResult<Reply<()>> {
        if takes_ms == 0 && !self.must_wait(call) {
            return self.make_call(call).map(Reply::Done);
        }
        let ticket = self.next_ticket();
        self.waiting_calls.push(WaitingCall { app, ticket, call, not_before_ms: self.now_ms + takes_ms });
        self.recheck_waiting_calls();
        Ok(Reply::Blocked(ticket))
    }

    fn make_call(&mut self, call: Call) -> JmsResult<()> {
        match call {
            Call::Stop(_) => {}
            Call::CloseConnection(id) => self.end_connection(id, true, &closed("connection")),
            Call::CloseSession(id) => self.end_session(id, true, &closed("session")),
            Call::CloseProducer(id, _) => drop(self.producers.remove(id)),
            Call::CloseConsumer(id, _) => self.close_consumer(id),
            Call::Commit(id) => return self.finish_commit(id),
            Call::Rollback(id) => self.undo_transaction(id, super::ReturnCause::Rollback),
        }
        Ok(())
    }

    #[inline]
    pub(super) fn recheck_waiting_calls(&mut self) {
        if !self.waiting_calls.is_empty() {
            self.tasks.push_back(Task::WaitingCalls);
        }
    }

    pub(super) fn resume_waiting_calls(&mut self) {
        for waiting in std::mem::take(&mut self.waiting_calls) {
            if waiting.not_before_ms > self.now_ms || self.must_wait(waiting.call) {
                self.waiting_calls.push(waiting);
            } else {
                let result = self.make_call(waiting.call).map(|()| Outcome::Done);
                self.notices.push_back(Notice::Completed {
                    app: waiting.app,
                    ticket: waiting.ticket,
                    callback_of: None,
                    result,
                });
            }
        }
        let next_ms =
            self.waiting_calls.iter().map(|waiting| waiting.not_before_ms).filter(|&at_ms| at_ms > self.now_ms).min();
        self.timers.set(Timer::WaitingCalls, next_ms);
    }

    pub(super) fn callback_fired(&mut self, id: SessionId) {
        if let Some(session) = self.sessions.get_mut(id) {
            session.callbacks_due -= 1;
        }
        self.recheck_waiting_calls();
    }
}
