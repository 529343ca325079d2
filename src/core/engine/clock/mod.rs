//! What happens next: timers for later instants, and follow-ups for this one. It does not know what they do.

mod queue;

use std::collections::{BTreeMap, VecDeque};

use queue::EventQueue;

use super::ids::{BacklogId, ConnectionId, ConsumerId, SessionId};
use crate::domain::{MemberId, QuotaId, ServerId, StoreId};

/// Each is set at most once; setting it again moves it. Timers of one instant fire in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timer {
    Boot(ServerId),
    /// Before `Placements`, so that a server has let go of a service when another takes it.
    Lease(ServerId),
    Store(StoreId),
    OutOfMemory(ServerId),
    /// A drain or a suspension may end.
    Stop(ServerId),
    Restart(ServerId),
    Placements,
    Release(BacklogId),
    PageIn(BacklogId),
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

/// Work of this instant. Putting it off keeps calls from re-entering each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FollowUp {
    Dispatch(BacklogId),
    AdmitWaiters(QuotaId),
    WaitingCalls,
}

#[derive(Clone, Default)]
pub struct Clock {
    now_ms: u64,
    due: BTreeMap<Timer, u64>,
    /// A timer that was moved or cancelled leaves a stale entry here, but never as the first.
    queue: EventQueue<Timer>,
    follow_ups: VecDeque<FollowUp>,
    last_serial: u64,
}

impl Clock {
    pub fn now_ms(&self) -> u64 {
        self.now_ms
    }

    /// Time never runs backwards.
    pub fn advance(&mut self, to_ms: u64) {
        self.now_ms = self.now_ms.max(to_ms);
    }

    /// None cancels. A time in the past is now.
    pub fn set(&mut self, timer: Timer, at_ms: Option<u64>) {
        let at_ms = at_ms.map(|at_ms| at_ms.max(self.now_ms));
        let old_ms = match at_ms {
            Some(at_ms) => self.due.insert(timer, at_ms),
            None => self.due.remove(&timer),
        };
        if old_ms != at_ms {
            at_ms.into_iter().for_each(|at_ms| self.queue.push(at_ms, timer));
            self.drop_stale();
        }
    }

    pub fn set_in(&mut self, timer: Timer, delay_ms: u64) {
        self.set(timer, Some(self.now_ms.saturating_add(delay_ms)));
    }

    fn drop_stale(&mut self) {
        if self.queue.events().len() > 2 * self.due.len() + 8 {
            self.queue = self.due.iter().map(|(&timer, &at_ms)| (at_ms, timer)).collect();
        }
        while self.queue.peek().is_some_and(|(at_ms, &timer)| self.due_ms(timer) != Some(at_ms)) {
            self.queue.pop();
        }
    }

    pub fn due_ms(&self, timer: Timer) -> Option<u64> {
        self.due.get(&timer).copied()
    }

    pub fn next_ms(&self) -> Option<u64> {
        self.queue.next_ms()
    }

    /// Moves to the next timer, and takes it.
    pub fn next_timer(&mut self) -> Option<Timer> {
        let (at_ms, timer) = self.queue.pop()?;
        self.due.remove(&timer);
        self.drop_stale();
        self.advance(at_ms);
        Some(timer)
    }

    pub fn has_other_than_transactions(&self) -> bool {
        self.due.keys().next().is_some_and(|timer| !matches!(timer, Timer::Transaction(_)))
    }

    pub fn follow_up(&mut self, follow_up: FollowUp) {
        self.follow_ups.push_back(follow_up);
    }

    pub fn has_follow_ups(&self) -> bool {
        !self.follow_ups.is_empty()
    }

    pub fn next_follow_up(&mut self) -> Option<FollowUp> {
        self.follow_ups.pop_front()
    }

    /// A number that nothing else has: for tickets, claimants and generated names.
    pub fn next_serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }

    pub fn last_serial(&self) -> u64 {
        self.last_serial
    }

    pub fn recover(&mut self, last_serial: u64) {
        self.last_serial = last_serial;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Id;

    fn fired(clock: &mut Clock) -> Vec<(u64, Timer)> {
        std::iter::from_fn(|| clock.next_timer().map(|timer| (clock.now_ms(), timer))).collect()
    }

    #[test]
    fn timers_of_one_instant_fire_in_the_order_of_their_kinds() {
        let (mut clock, boot) = (Clock::default(), Timer::Boot(ServerId::from_index(0)));
        [Timer::WaitingCalls, boot, Timer::Placements].into_iter().for_each(|timer| clock.set_in(timer, 5));
        assert_eq!(fired(&mut clock), [(5, boot), (5, Timer::Placements), (5, Timer::WaitingCalls)]);
    }

    #[test]
    fn a_timer_fires_once_at_the_time_that_was_set_last() {
        let mut clock = Clock::default();
        clock.set(Timer::WaitingCalls, Some(1));
        [Some(7), Some(3), None, Some(7)].into_iter().for_each(|at_ms| clock.set(Timer::Placements, at_ms));
        clock.set(Timer::WaitingCalls, None);
        assert_eq!(clock.next_ms(), Some(7));
        assert_eq!(fired(&mut clock), [(7, Timer::Placements)]);
    }

    #[test]
    fn moving_a_timer_often_does_not_grow_the_queue() {
        let mut clock = Clock::default();
        clock.set(Timer::WaitingCalls, Some(1));
        (2..1000).for_each(|at_ms| clock.set(Timer::Placements, Some(at_ms)));
        assert!(clock.queue.events().len() < 20);
        assert_eq!(fired(&mut clock), [(1, Timer::WaitingCalls), (999, Timer::Placements)]);
    }
}
