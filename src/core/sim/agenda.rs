//! What the simulated clients and chaos will do next, and when.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::engine::{AppId, ConnectionId, SessionId};

/// The part of the report that lists a client. Within one instant, consumers go before producers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Side {
    Consumer,
    Producer,
}

/// Wake-ups are never cancelled: a client ignores one that it no longer expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wake {
    Chaos,
    Stop(AppId),
    Start(AppId, Side),
    /// These two are for one instance.
    Retry(AppId, u32, Side),
    Work(AppId, u32, WorkTimer),
}

/// A wake-up that only one kind of client knows what to do with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum WorkTimer {
    Done(SessionId),
    TransactionTimeout(SessionId),
    /// A pool's suspension ends.
    Resume(ConnectionId),
    Receive,
    /// These two are for one thread of a Spring container. The second also ends its wait after a failure.
    Poll(u32),
    PollTimeout(u32),
    Send,
}

const OPENING_CONSUMERS: u64 = 2;

impl Wake {
    /// The order within one instant. Equals go in the order they were scheduled.
    fn phase(self) -> u64 {
        match self {
            Self::Chaos => 0,
            Self::Stop(_) => 1,
            Self::Start(_, Side::Consumer) | Self::Retry(_, _, Side::Consumer) => OPENING_CONSUMERS,
            Self::Work(
                _,
                _,
                WorkTimer::Done(_)
                | WorkTimer::TransactionTimeout(_)
                | WorkTimer::Resume(_)
                | WorkTimer::Receive
                | WorkTimer::Poll(_)
                | WorkTimer::PollTimeout(_),
            ) => 3,
            Self::Start(_, Side::Producer) | Self::Retry(_, _, Side::Producer) => 4,
            Self::Work(_, _, WorkTimer::Send) => 5,
        }
    }

    pub fn opens_consumer(self) -> bool {
        self.phase() == OPENING_CONSUMERS
    }
}

#[derive(Clone, Copy)]
struct Entry {
    at_ms: u64,
    /// Its phase and its sequence number, in one word.
    order: u64,
    wake: Wake,
}

/// The earliest is the greatest. Comparing one number takes no branch, which shows when times are random.
impl Ord for Entry {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |entry: &Self| u128::from(entry.at_ms) << 64 | u128::from(entry.order);
        key(other).cmp(&key(self))
    }
}

impl PartialOrd for Entry {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.order == other.order
    }
}

impl Eq for Entry {}

#[derive(Clone, Default)]
pub(super) struct Agenda {
    entries: BinaryHeap<Entry>,
    scheduled: u64,
    /// Whether the first entry is being carried out. Most schedule another, which takes its place at half the cost.
    is_first_taken: bool,
}

impl Agenda {
    #[inline(always)]
    pub fn push(&mut self, at_ms: u64, wake: Wake) {
        self.scheduled += 1;
        let entry = Entry { at_ms, order: wake.phase() << 60 | self.scheduled, wake };
        if std::mem::take(&mut self.is_first_taken) {
            *self.entries.peek_mut().expect("it was only taken") = entry;
        } else {
            self.entries.push(entry);
        }
    }

    pub fn next_ms(&self) -> Option<u64> {
        self.entries.peek().map(|entry| entry.at_ms)
    }

    pub fn last_ms(&self) -> Option<u64> {
        self.entries.iter().map(|entry| entry.at_ms).max()
    }

    /// Until `finish`, only `push` may be called.
    pub fn take(&mut self) -> Option<Wake> {
        self.is_first_taken = !self.entries.is_empty();
        self.entries.peek().map(|entry| entry.wake)
    }

    pub fn finish(&mut self) {
        if std::mem::take(&mut self.is_first_taken) {
            self.entries.pop();
        }
    }

    pub fn opens_consumer_at(&self, now_ms: u64) -> bool {
        self.entries.peek().is_some_and(|entry| entry.at_ms == now_ms && entry.wake.opens_consumer())
    }

    /// A poll that finds nothing counts as one.
    pub fn holds_only_retries(&self) -> bool {
        self.entries
            .iter()
            .all(|entry| matches!(entry.wake, Wake::Retry(..) | Wake::Work(_, _, WorkTimer::PollTimeout(_))))
    }
}
