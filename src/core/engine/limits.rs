//! The simulator's own limits, so that a runaway scenario cannot exhaust a tab's memory. WebLogic has none of them.

use super::Engine;
use crate::domain::{MemberId, Severity};
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;

const MAX_COPIES: u64 = 5_000_000;
/// By `footprint_bytes`, which leaves filler out.
const MAX_BYTES: u64 = 1_000_000_000;
const MAX_SENDS_UNDER_WAY: u64 = 1_000_000;

#[derive(Clone, Default)]
pub(super) struct Load {
    /// A topic message counts once on each member, as it does for a quota.
    pub bytes_held: u64,
    /// Sends that wait for the network, a store, a quota or a reconnection. Asynchronous ones can pile up.
    sends_under_way: u64,
    bytes_under_way: u64,
    has_cut_error_moves: bool,
}

impl Load {
    pub fn begin_send(&mut self, bytes: u64) -> JmsResult<()> {
        if self.sends_under_way >= MAX_SENDS_UNDER_WAY || self.bytes_under_way >= MAX_BYTES {
            let text = format!(
                "The simulator keeps at most {MAX_SENDS_UNDER_WAY} sends, of {MAX_BYTES} bytes in all, on their way."
            );
            return Err(Exception::ResourceAllocation.because(Rule::None, text));
        }
        self.sends_under_way += 1;
        self.bytes_under_way += bytes;
        Ok(())
    }

    pub fn end_send(&mut self, bytes: u64) {
        self.sends_under_way -= 1;
        self.bytes_under_way -= bytes;
    }
}

impl Engine {
    #[inline]
    pub(super) fn has_capacity(&self) -> bool {
        self.copies_held < MAX_COPIES && self.load.bytes_held < MAX_BYTES
    }

    pub(super) fn capacity_error(&self) -> JmsError {
        let text = if self.copies_held >= MAX_COPIES {
            format!("The simulator holds at most {MAX_COPIES} messages.")
        } else {
            format!(
                "The simulator holds at most {MAX_BYTES} bytes of messages. The filler of bodyBytes does not count."
            )
        };
        Exception::ResourceAllocation.because(Rule::None, text)
    }

    /// Error moves skip every quota (RED-7), so topics that are each other's error destination multiply a message
    /// without any send. Only that takes the broker a fifth past its limits, and there the moves to topics end.
    pub(super) fn takes_error_move(&mut self, to: MemberId) -> bool {
        let is_overrun = self.copies_held >= MAX_COPIES / 5 * 6 || self.load.bytes_held >= MAX_BYTES / 5 * 6;
        let takes = !(is_overrun && self.members[to].spec.is_topic);
        if !takes && !std::mem::replace(&mut self.load.has_cut_error_moves, true) {
            let text =
                format!("{} Beyond that, messages for this error topic are dropped.", self.capacity_error().message);
            self.log(Severity::Error, self.members[to].spec.name.clone(), text);
        }
        takes
    }
}
