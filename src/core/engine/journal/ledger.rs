//! What became of every message.

use std::collections::BTreeMap;

use super::{Loss, Repeat};

/// Accounts for every message:
/// `sent + recovered + copies = waiting + in_flight + stranded + consumed + expired + discarded + rolled_back + assembled + lost`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ledger {
    pub sent: u64,
    /// Found in the stores when this history began, or seeded as a backlog (MON-6).
    pub recovered: u64,
    /// Made by topics for further subscriptions and members, and by repeated forwards.
    pub copies: u64,
    pub waiting: u64,
    /// Held by sessions and transactions.
    pub in_flight: u64,
    /// In the store of a JMS server that is not running.
    pub stranded: u64,
    pub consumed: u64,
    /// Expired and dropped; redirected ones go on waiting.
    pub expired: u64,
    /// Out of redeliveries with no error destination.
    pub discarded: u64,
    pub rolled_back: u64,
    /// Parts that a unit-of-work took in, beyond the one message that it became.
    pub assembled: u64,
    pub lost: BTreeMap<Loss, u64>,
    /// Moves to an error destination; those messages are counted where they are now.
    pub moved_to_error: u64,
    /// Deliveries and forwards after the first.
    pub repeated: BTreeMap<Repeat, u64>,
}

impl Ledger {
    pub fn lost_total(&self) -> u64 {
        self.lost.values().sum()
    }
}
