//! What the simulated clients and chaos will do next, and when.

use crate::engine::{AppId, EventQueue, SessionId};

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
    Receive,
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
            Self::Work(_, _, WorkTimer::Done(_) | WorkTimer::TransactionTimeout(_) | WorkTimer::Receive) => 3,
            Self::Start(_, Side::Producer) | Self::Retry(_, _, Side::Producer) => 4,
            Self::Work(_, _, WorkTimer::Send) => 5,
        }
    }

    pub fn opens_consumer(self) -> bool {
        self.phase() == OPENING_CONSUMERS
    }
}

#[derive(Clone, Default)]
pub(super) struct Agenda {
    /// Each after its phase and its sequence number, in one word.
    queue: EventQueue<(u64, Wake)>,
    scheduled: u64,
}

impl Agenda {
    pub fn push(&mut self, at_ms: u64, wake: Wake) {
        self.scheduled += 1;
        self.queue.push(at_ms, (wake.phase() << 60 | self.scheduled, wake));
    }

    pub fn next_ms(&self) -> Option<u64> {
        self.queue.next_ms()
    }

    pub fn pop(&mut self) -> Option<Wake> {
        self.queue.pop().map(|(_, (_, wake))| wake)
    }

    pub fn opens_consumer_at(&self, now_ms: u64) -> bool {
        self.queue.peek().is_some_and(|(at_ms, (_, wake))| at_ms == now_ms && wake.opens_consumer())
    }

    pub fn holds_only_retries(&self) -> bool {
        self.queue.events().all(|(_, wake)| matches!(wake, Wake::Retry(..)))
    }
}
