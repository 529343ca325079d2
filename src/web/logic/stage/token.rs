//! The small picture of a message. Piles, the legend and the canvas all draw it from the same outlines.

use jms_sandbox_core::engine::{MessageState, MessageView};
use jms_sandbox_core::jms::Message;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TokenMark {
    Plain,
    Delayed,
    Redelivered,
    Ordered,
    Expired,
}

/// A square is persistent and a disc is not; a hollow one is pending; a mark inside says what else is special.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MessageToken {
    pub persistent: bool,
    pub pending: bool,
    pub mark: TokenMark,
}

impl MessageToken {
    pub const WAITING: Self = Self { persistent: true, pending: false, mark: TokenMark::Plain };

    pub fn moving(message: &Message, redelivered: bool) -> Self {
        let mark = if redelivered {
            TokenMark::Redelivered
        } else if message.content.unit_of_order.is_some() {
            TokenMark::Ordered
        } else {
            TokenMark::Plain
        };
        Self { persistent: message.is_persistent(), pending: false, mark }
    }

    pub fn resting(view: &MessageView) -> Self {
        let first_delivery = u32::from(matches!(view.state, MessageState::Received { .. }));
        let moving = Self::moving(view.message, view.message.delivery_count > first_delivery);
        let mark = match view.state {
            _ if view.expired => TokenMark::Expired,
            MessageState::Delayed { .. } => TokenMark::Delayed,
            _ => moving.mark,
        };
        Self { pending: view.is_pending(), mark, ..moving }
    }

    /// Path data around (0, 0).
    pub fn outline(self) -> &'static str {
        if self.persistent { "M-5-5h10v10h-10z" } else { "M-5.4 0a5.4 5.4 0 1 0 10.8 0a5.4 5.4 0 1 0-10.8 0z" }
    }

    pub fn mark_outline(self) -> Option<&'static str> {
        match self.mark {
            TokenMark::Plain => None,
            TokenMark::Delayed => Some("M-.4-2.8V.4h2.8"),
            TokenMark::Redelivered => Some("M1.2-2.8L-1.6 0L1.2 2.8"),
            TokenMark::Ordered => Some("M-2.6-1.6h5.2M-2.6 1.6h5.2"),
            TokenMark::Expired => Some("M-2.3-2.3l4.6 4.6M2.3-2.3l-4.6 4.6"),
        }
    }

    /// Names its class and its colour, `--message-<tone>`.
    pub fn tone(self) -> &'static str {
        match self.mark {
            TokenMark::Plain | TokenMark::Ordered if self.persistent => "persistent",
            TokenMark::Plain | TokenMark::Ordered => "volatile",
            TokenMark::Delayed => "delayed",
            TokenMark::Redelivered => "redelivered",
            TokenMark::Expired => "expired",
        }
    }
}
