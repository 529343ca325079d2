//! A transacted session that stays in one transaction for too long is rolled back (TX-6).
//!
//! A commit leaves the session's timer alone, and the timer looks at what is open when it fires. That keeps timers
//! off the path of each transaction.

use super::timer::Timer;
use super::{Engine, ReturnCause, SessionId};
use crate::domain::Severity;

/// Nobody waits for a timeout of this length, which is the default's.
const LONG_TIMEOUT_MS: u64 = 3_600_000;

impl Engine {
    /// The session has sent or received. A transaction is timed from the first of those.
    #[inline(never)]
    pub(super) fn time_transaction(&mut self, id: SessionId) {
        let session = &mut self.sessions[id];
        if let (Some(timeout_ms), None) = (session.transaction_timeout_ms, session.transaction.due_ms) {
            session.transaction.due_ms = Some(self.now_ms + timeout_ms);
            if !std::mem::replace(&mut session.has_transaction_timer, true) {
                self.timers.set(Timer::Transaction(id), self.now_ms + timeout_ms);
            }
        }
    }

    pub(super) fn time_out_transaction(&mut self, id: SessionId) {
        let session = &mut self.sessions[id];
        let due_ms = session.transaction.due_ms;
        session.has_transaction_timer = due_ms > Some(self.now_ms);
        if session.has_transaction_timer {
            self.timers.set(Timer::Transaction(id), due_ms);
        } else if due_ms.is_some() {
            let (connection, seconds) =
                (&self.connections[session.connection], session.transaction_timeout_ms.unwrap_or(0) / 1000);
            let factory = &self.topology.factories[connection.factory].name;
            let text = format!("A transaction was rolled back after {seconds} s, the transactionTimeout of {factory}.");
            self.log(Severity::Warning, self.topology.servers[connection.server].name.clone(), text);
            self.undo_transaction(id, ReturnCause::TimedOut);
            let transaction = &mut self.sessions[id].transaction;
            (transaction.doomed, transaction.timed_out) = (true, true);
        }
    }

    /// Whether a timer is set that is worth running on for. A long transaction timeout fires only if time passes anyway.
    pub fn has_work_ahead(&self) -> bool {
        self.timers.has_other_than_transactions()
            || (self.timers.has_any()
                && self.sessions.values().any(|session| {
                    session.transaction.due_ms.is_some() && session.transaction_timeout_ms < Some(LONG_TIMEOUT_MS)
                }))
    }
}
