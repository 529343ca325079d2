//! What a power cut brought back, and what it cost.

use jms_sandbox_core::engine::{Record, Stored};

use crate::numbers::{amounts, counted};

pub struct RecordCounts {
    messages: u64,
    subscriptions: u64,
}

impl RecordCounts {
    pub fn of(records: &[Record]) -> Self {
        let messages = records.iter().filter(|record| matches!(record.stored, Stored::Message { .. })).count() as u64;
        Self { messages, subscriptions: records.len() as u64 - messages }
    }

    /// `unplaced` are those among them that fit no destination. None when there is nothing to say.
    pub fn summary(&self, unplaced: &[Record], lost: u64) -> Option<String> {
        let unplaced = Self::of(unplaced);
        let back = amounts([
            (self.messages - unplaced.messages, "persistent message"),
            (self.subscriptions - unplaced.subscriptions, "durable subscription"),
        ]);
        let back = (!back.is_empty()).then(|| format!("{back} came back from the store."));
        let verb = if lost == 1 { "was" } else { "were" };
        let lost = (lost > 0).then(|| {
            format!(
                "{} {verb} lost: no store holds what is non-persistent, uncommitted or for a non-durable subscription.",
                counted(lost, "unstored message")
            )
        });
        [back, lost].into_iter().flatten().reduce(|back, lost| format!("{back} {lost}"))
    }
}
