//! The small picture of a message. Piles, the legend and the canvas all draw it from the same outlines.

use yew::prelude::*;

use jms_sandbox_core::engine::{MessageState, MessageView};
use jms_sandbox_core::jms::Message;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    Plain,
    Delayed,
    Redelivered,
    Ordered,
    Expired,
}

/// A square is persistent and a disc is not; a hollow one is pending; a mark inside says what else is special.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Token {
    pub persistent: bool,
    pub pending: bool,
    pub mark: Mark,
}

impl Token {
    pub const WAITING: Self = Self { persistent: true, pending: false, mark: Mark::Plain };

    pub fn moving(message: &Message, redelivered: bool) -> Self {
        let mark = if redelivered {
            Mark::Redelivered
        } else if message.content.unit_of_order.is_some() {
            Mark::Ordered
        } else {
            Mark::Plain
        };
        Self { persistent: message.is_persistent(), pending: false, mark }
    }

    pub fn resting(view: &MessageView) -> Self {
        let first_delivery = u32::from(matches!(view.state, MessageState::Received { .. }));
        let moving = Self::moving(view.message, view.message.delivery_count > first_delivery);
        let mark = match view.state {
            _ if view.expired => Mark::Expired,
            MessageState::Delayed { .. } => Mark::Delayed,
            _ => moving.mark,
        };
        Self { pending: view.is_pending(), mark, ..moving }
    }

    /// Path data around (0, 0).
    pub fn outline(self) -> &'static str {
        if self.persistent { "M-5-5h10v10h-10z" } else { "M-5.4 0a5.4 5.4 0 1 0 10.8 0a5.4 5.4 0 1 0-10.8 0z" }
    }

    /// Half the width of its outline.
    pub fn radius(self) -> f64 {
        if self.persistent { 5.0 } else { 5.4 }
    }

    pub fn mark_outline(self) -> Option<&'static str> {
        match self.mark {
            Mark::Plain => None,
            Mark::Delayed => Some("M-.4-2.8V.4h2.8"),
            Mark::Redelivered => Some("M1.2-2.8L-1.6 0L1.2 2.8"),
            Mark::Ordered => Some("M-2.6-1.6h5.2M-2.6 1.6h5.2"),
            Mark::Expired => Some("M-2.3-2.3l4.6 4.6M2.3-2.3l-4.6 4.6"),
        }
    }

    /// Names its class and its colour, `--message-<tone>`.
    pub fn tone(self) -> &'static str {
        match self.mark {
            Mark::Plain | Mark::Ordered if self.persistent => "persistent",
            Mark::Plain | Mark::Ordered => "volatile",
            Mark::Delayed => "delayed",
            Mark::Redelivered => "redelivered",
            Mark::Expired => "expired",
        }
    }

    pub fn view(self) -> Html {
        html! {
            <g class={classes!("token", self.tone(), self.pending.then_some("pending"))}>
                <path class="token-body" d={self.outline()} />
                if let Some(mark) = self.mark_outline() {
                    <path class="token-mark" d={mark} />
                }
            </g>
        }
    }
}

#[component]
pub(crate) fn Legend() -> Html {
    let waiting = Token::WAITING;
    let entries = [
        (waiting, "persistent", "Kept in the store, so it outlives a crash"),
        (Token { persistent: false, ..waiting }, "non-persistent", "In memory only"),
        (Token { pending: true, ..waiting }, "pending", "In a pipeline, unacknowledged or uncommitted"),
        (Token { pending: true, mark: Mark::Delayed, ..waiting }, "delayed", "Hidden until its delivery time"),
        (Token { mark: Mark::Redelivered, ..waiting }, "redelivered", "Delivered before, and not acknowledged"),
        (Token { mark: Mark::Ordered, ..waiting }, "ordered", "Part of a unit-of-order"),
        (Token { mark: Mark::Expired, ..waiting }, "expired or lost", "Past its time-to-live, or gone"),
    ];
    html! {
        <ul class="stage-legend" aria-label="Legend of messages">
            for (token, name, meaning) in entries {
                <li title={meaning}>
                    <svg viewBox="-7 -7 14 14" aria-hidden="true">{ token.view() }</svg>
                    { name }
                </li>
            }
        </ul>
    }
}
