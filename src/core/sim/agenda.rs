//! What the simulated clients will do next, and when.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::engine::{AppId, SessionId};

/// Wake-ups are never cancelled: a client ignores one that it no longer expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wake {
    Chaos,
    StartConsumer,
    RetryConsumer,
    WorkDone(SessionId),
    TransactionTimeout(SessionId),
    StartProducer,
    RetryProducer,
    Send,
    Stop,
}

impl Wake {
    /// Within one instant consumers go before producers; equals go in the order they were scheduled.
    fn phase(self) -> u64 {
        match self {
            Self::Chaos => 0,
            Self::Stop => 1,
            Self::StartConsumer | Self::RetryConsumer => 2,
            Self::WorkDone(_) | Self::TransactionTimeout(_) => 3,
            Self::StartProducer | Self::RetryProducer => 4,
            Self::Send => 5,
        }
    }

    pub fn opens_consumer(self) -> bool {
        matches!(self, Self::StartConsumer | Self::RetryConsumer)
    }
}

#[derive(Clone, Default)]
pub(super) struct Agenda {
    /// By time, then by phase and sequence number in one word.
    heap: BinaryHeap<Reverse<(u64, u64, AppId, Wake)>>,
    scheduled: u64,
}

impl Agenda {
    #[inline]
    pub fn push(&mut self, at_ms: u64, app: AppId, wake: Wake) {
        self.scheduled += 1;
        self.heap.push(Reverse((at_ms, wake.phase() << 60 | self.scheduled, app, wake)));
    }

    #[inline]
    pub fn next_ms(&self) -> Option<u64> {
        self.heap.peek().map(|Reverse((at_ms, ..))| *at_ms)
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(AppId, Wake)> {
        self.heap.pop().map(|Reverse((.., app, wake))| (app, wake))
    }

    pub fn opens_consumer_at(&self, now_ms: u64) -> bool {
        self.heap.peek().is_some_and(|Reverse((at_ms, .., wake))| *at_ms == now_ms && wake.opens_consumer())
    }

    pub fn holds_only_retries(&self) -> bool {
        self.heap.iter().all(|Reverse((.., wake))| matches!(wake, Wake::RetryConsumer | Wake::RetryProducer))
    }
}
