//! The virtual clock: timers for later instants, tasks for this one.

use std::collections::{BTreeMap, BTreeSet};

use super::{BacklogId, ConnectionId, ConsumerId, Engine, SessionId};
use crate::domain::{MemberId, QuotaId, ServerId};

/// Each is set at most once; setting it again moves it. Timers of one instant fire in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timer {
    Boot(ServerId),
    Placements,
    Release(BacklogId),
    ExpirationScan(MemberId),
    IncompleteWork(MemberId),
    /// Looks again at a backlog that could not hand its messages on.
    Retry(BacklogId),
    StoreAndForward(MemberId),
    Outbox(SessionId),
    Confirmation(SessionId),
    Pipeline(SessionId),
    ReceiveTimeout(ConsumerId),
    ReconnectTimeout(ConnectionId),
    WaitingCalls,
    /// Stays last.
    Transaction(SessionId),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    Dispatch(BacklogId),
    AdmitWaiters(QuotaId),
    WaitingCalls,
}

#[derive(Clone, Default)]
pub(super) struct Timers {
    by_time: BTreeSet<(u64, Timer)>,
    due: BTreeMap<Timer, u64>,
    next_ms: Option<u64>,
}

impl Timers {
    /// None cancels.
    pub fn set(&mut self, timer: Timer, at_ms: impl Into<Option<u64>>) {
        if let Some(old_ms) = self.due.remove(&timer) {
            self.by_time.remove(&(old_ms, timer));
        }
        if let Some(at_ms) = at_ms.into() {
            self.due.insert(timer, at_ms);
            self.by_time.insert((at_ms, timer));
        }
        self.next_ms = self.by_time.first().map(|&(at_ms, _)| at_ms);
    }

    pub fn due_ms(&self, timer: Timer) -> Option<u64> {
        self.due.get(&timer).copied()
    }

    pub fn has_any(&self) -> bool {
        self.next_ms.is_some()
    }

    pub fn has_other_than_transactions(&self) -> bool {
        self.due.keys().next().is_some_and(|timer| !matches!(timer, Timer::Transaction(_)))
    }
}

impl Engine {
    #[inline]
    pub fn next_timer_ms(&self) -> Option<u64> {
        self.timers.next_ms
    }

    /// Moves the clock to an instant that no timer precedes.
    #[inline]
    pub fn advance_clock(&mut self, to_ms: u64) {
        self.now_ms = self.now_ms.max(to_ms);
    }

    /// Moves the clock to the next timer and fires it.
    pub fn fire_timer(&mut self) {
        let Some(&(at_ms, timer)) = self.timers.by_time.first() else { return };
        self.timers.set(timer, None);
        self.advance_clock(at_ms);
        match timer {
            Timer::Boot(server) => self.finish_boot(server),
            Timer::Placements => self.place_services(),
            Timer::Release(backlog) => self.release_due(backlog),
            Timer::ExpirationScan(member) => self.scan_for_expired(member),
            Timer::IncompleteWork(member) => self.expire_incomplete_work(member),
            Timer::Retry(backlog) => self.mark_dirty(backlog),
            Timer::StoreAndForward(member) => self.finish_forward(member),
            Timer::Outbox(session) => self.pump_outbox(session),
            Timer::Confirmation(session) => self.release_confirmations(session),
            Timer::Pipeline(session) => self.wake_listener(session),
            Timer::ReceiveTimeout(consumer) => self.end_receive(consumer, Ok(None)),
            Timer::ReconnectTimeout(connection) => self.time_out_parked_sends(connection),
            Timer::WaitingCalls => self.resume_waiting_calls(),
            Timer::Transaction(session) => self.time_out_transaction(session),
        }
    }

    pub(super) fn run_task(&mut self, task: Task) {
        match task {
            Task::Dispatch(backlog) => self.dispatch(backlog),
            Task::AdmitWaiters(quota) => self.admit_waiters(quota),
            Task::WaitingCalls => self.resume_waiting_calls(),
        }
    }
}
