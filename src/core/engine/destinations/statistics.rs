//! The counters of a member.

use crate::domain::MemberId;
use crate::engine::stores::BacklogKey;

/// Messages and their bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub messages: u64,
    pub bytes: u64,
}

impl Tally {
    pub(super) fn add(&mut self, bytes: u32) {
        self.messages += 1;
        self.bytes += u64::from(bytes);
    }

    pub(super) fn take(&mut self, bytes: u32) {
        self.messages -= 1;
        self.bytes -= u64::from(bytes);
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self { messages: self.messages + other.messages, bytes: self.bytes + other.bytes }
    }
}

/// The console's counters (STAT-1 to STAT-3). A topic message counts once, whatever its subscribers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub current: Tally,
    pub pending: Tally,
    /// Since the JMS server started, as are `received`, `consumers_high` and `consumers_total`.
    pub high: Tally,
    pub received: Tally,
    pub consumers: u64,
    pub consumers_high: u64,
    pub consumers_total: u64,
    /// Arrivals over the whole run, across restarts.
    pub received_in_run: u64,
    /// The most messages held at once, likewise (LAT-4).
    pub high_in_run: u64,
}

/// One place's part of the ledger.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Holding<'a> {
    pub member: MemberId,
    pub backlog_key: &'a BacklogKey,
    pub waiting: u64,
    pub in_flight: u64,
    pub stranded: u64,
}
