//! The messages that share one container transaction (EJB-5).

use std::rc::Rc;

use crate::domain::catalog::client as attr;
use crate::domain::{Attributes, Severity};
use crate::engine::{Engine, SessionId};
use crate::jms::{Message, MessageId};
use crate::plural::counted;

/// Of one listener.
#[derive(Clone)]
pub(super) struct Batch {
    most: u64,
    /// Those whose work is done, and that wait for the commit.
    finished: u64,
    began_ms: u64,
}

impl Batch {
    pub fn new(attributes: &Attributes) -> Self {
        Self { most: attributes.amount(&attr::MAX_MESSAGES_IN_TRANSACTION), finished: 0, began_ms: 0 }
    }

    /// The work on a message begins. A transaction whose time is up already times out now.
    #[inline]
    pub fn add(&mut self, now_ms: u64, timeout_ms: Option<u64>) {
        let earliest_ms = now_ms.saturating_sub(timeout_ms.unwrap_or(0));
        self.began_ms = if self.finished == 0 { now_ms } else { self.began_ms.max(earliest_ms) };
    }

    pub fn began_ms(&self) -> u64 {
        self.began_ms
    }

    /// Whether the next message joins the transaction of the one that is just done. What has come back has a
    /// transaction to itself, so that one bad message does not fail its neighbours for ever.
    pub fn stays_open(&mut self, engine: &Engine, session: SessionId, done: &Message) -> bool {
        let has_room = self.finished + 1 < self.most && done.delivery_count == 1;
        let stays_open = has_room && engine.has_new_message_at_hand(session);
        self.finished = if stays_open { self.finished + 1 } else { 0 };
        stays_open
    }

    pub fn fail(&mut self, engine: &mut Engine, bean: &Rc<str>, failed: MessageId) {
        if let finished @ 1.. = std::mem::take(&mut self.finished) {
            let others = counted(finished, "finished message");
            let text = format!("The failure of {failed} also rolls back {others} of the same transaction (EJB-5).");
            engine.log(Severity::Warning, bean.clone(), text);
        }
    }
}
