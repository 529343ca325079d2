//! Calls that may block, and the notices by which an application hears of anything later.

use super::{Receipt, Session, Sessions};
use crate::engine::clock::{Clock, FollowUp, Timer};
use crate::engine::ids::{AppId, ConnectionId, ConsumerId, ProducerId, SessionId};
use crate::jms::{Exception, JmsError, JmsResult, Message};
use crate::rule::Rule;

/// Pairs a blocked call with its `Notice::Completed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

impl Ticket {
    pub(super) fn new(clock: &mut Clock) -> Self {
        Self(clock.next_serial())
    }
}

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
    Message { app: AppId, instance: u32, session: SessionId, consumer: ConsumerId, message: Message },
    /// A blocked call ends or, with `callback_of`, a CompletionListener is called.
    Completed { app: AppId, instance: u32, ticket: Ticket, callback_of: Option<SessionId>, result: JmsResult<Outcome> },
    /// The connection's exception listener (HA-2).
    ConnectionLost { app: AppId, instance: u32, connection: ConnectionId, error: JmsError },
    /// The session's exception listener (HA-2).
    ConsumerClosed { app: AppId, instance: u32, consumer: ConsumerId, error: JmsError },
    /// The factory's reconnect policy has restored the connection (HA-10).
    Reconnected { app: AppId, instance: u32, connection: ConnectionId },
}

impl Notice {
    /// The application that it is for, and which instance of that.
    pub fn addressee(&self) -> (AppId, u32) {
        let (Self::Message { app, instance, .. }
        | Self::Completed { app, instance, .. }
        | Self::ConnectionLost { app, instance, .. }
        | Self::ConsumerClosed { app, instance, .. }
        | Self::Reconnected { app, instance, .. }) = self;
        (*app, *instance)
    }
}

/// The thread that makes a call. One that would wait for itself is refused (CON-6, ASYNC-4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    Application,
    Listener(SessionId),
    Callback(SessionId),
}

/// Who hears of the end of a blocked call or an asynchronous send.
#[derive(Clone, Copy)]
pub struct Waiter {
    pub app: AppId,
    pub instance: u32,
    pub ticket: Ticket,
    pub callback_of: Option<SessionId>,
}

impl Waiter {
    pub fn notice(self, result: JmsResult<Outcome>) -> Notice {
        let Self { app, instance, ticket, callback_of } = self;
        Notice::Completed { app, instance, ticket, callback_of, result }
    }
}

/// A call that waits for listeners, callbacks or a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockingCall {
    Stop(ConnectionId),
    CloseConnection(ConnectionId),
    CloseSession(SessionId),
    CloseProducer(ProducerId, SessionId),
    CloseConsumer(ConsumerId, SessionId),
    Commit(SessionId),
    Rollback(SessionId),
}

#[derive(Clone, Copy)]
pub struct WaitingCall {
    pub call: BlockingCall,
    pub waiter: Waiter,
    not_before_ms: u64,
}

impl BlockingCall {
    fn waits_for_listeners(self) -> bool {
        matches!(self, Self::Stop(_) | Self::CloseConnection(_) | Self::CloseSession(_) | Self::CloseConsumer(..))
    }

    fn waits_for_callbacks(self) -> bool {
        !matches!(self, Self::Stop(_) | Self::CloseConsumer(..))
    }
}

impl Sessions {
    fn sessions_of<'a>(&'a self, call: &'a BlockingCall) -> &'a [SessionId] {
        match call {
            BlockingCall::Stop(id) | BlockingCall::CloseConnection(id) => {
                self.connections.get(*id).map_or(&[], |connection| &connection.sessions)
            }
            BlockingCall::CloseSession(id)
            | BlockingCall::CloseProducer(_, id)
            | BlockingCall::CloseConsumer(_, id)
            | BlockingCall::Commit(id)
            | BlockingCall::Rollback(id) => std::slice::from_ref(id),
        }
    }

    pub fn check_caller(&self, call: BlockingCall, caller: Caller) -> JmsResult<()> {
        let own = |session| self.sessions_of(&call).contains(&session);
        match caller {
            Caller::Listener(session) if call.waits_for_listeners() && own(session) => Err(Exception::IllegalState
                .because(Rule::CON_6, "A listener cannot stop or close its own session or connection.")),
            Caller::Callback(session) if call.waits_for_callbacks() && own(session) => Err(Exception::IllegalState
                .because(Rule::ASYNC_4, "A completion listener cannot close, commit or roll back what it sent with.")),
            _ => Ok(()),
        }
    }

    fn must_wait(&self, call: BlockingCall) -> bool {
        self.sessions_of(&call).iter().filter_map(|&id| self.sessions.get(id)).any(|session| {
            (call.waits_for_listeners() && session.in_listener)
                || (call.waits_for_callbacks() && session.callbacks_due > 0)
        })
    }

    /// Puts a call off until its listeners and callbacks are through and `takes_ms` have passed. None if that is now.
    pub fn put_off(&mut self, clock: &mut Clock, call: BlockingCall, takes_ms: u64) -> Option<Ticket> {
        if takes_ms == 0 && !self.must_wait(call) {
            return None;
        }
        let Session { app, instance, .. } = self.sessions[self.sessions_of(&call)[0]];
        let waiter = Waiter { app, instance, ticket: Ticket::new(clock), callback_of: None };
        self.waiting_calls.push(WaitingCall { call, waiter, not_before_ms: clock.now_ms() + takes_ms });
        self.recheck_waiting_calls(clock);
        Some(waiter.ticket)
    }

    pub fn recheck_waiting_calls(&self, clock: &mut Clock) {
        if !self.waiting_calls.is_empty() {
            clock.follow_up(FollowUp::WaitingCalls);
        }
    }

    /// The caller makes each call, unless it `goes_on_waiting`, and then calls `schedule_waiting_calls`.
    pub fn take_waiting_calls(&mut self) -> Vec<WaitingCall> {
        std::mem::take(&mut self.waiting_calls)
    }

    pub fn goes_on_waiting(&mut self, waiting: WaitingCall, now_ms: u64, awaits_store: bool) -> bool {
        let waits = awaits_store || waiting.not_before_ms > now_ms || self.must_wait(waiting.call);
        if waits {
            self.waiting_calls.push(waiting);
        }
        waits
    }

    pub fn schedule_waiting_calls(&self, clock: &mut Clock) {
        let times = self.waiting_calls.iter().map(|waiting| waiting.not_before_ms);
        clock.set(Timer::WaitingCalls, times.filter(|&at_ms| at_ms > clock.now_ms()).min());
    }

    pub fn notify(&mut self, notice: Notice) {
        self.notices.push_back(notice);
    }

    #[inline]
    pub fn next_notice(&mut self, clock: &mut Clock) -> Option<Notice> {
        let notice = self.notices.pop_front()?;
        if let Notice::Completed { callback_of: Some(session), .. } = notice {
            self.end_callback(clock, session);
        }
        Some(notice)
    }

    pub fn end_callback(&mut self, clock: &mut Clock, id: SessionId) {
        if let Some(session) = self.sessions.get_mut(id) {
            session.callbacks_due -= 1;
        }
        self.recheck_waiting_calls(clock);
    }
}
