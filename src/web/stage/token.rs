//! Draws a message's small picture, and the legend of them.

use yew::prelude::*;

pub(crate) use jms_sandbox_web::stage::token::{MessageToken, TokenMark};

pub(crate) fn token_view(token: MessageToken) -> Html {
    html! {
        <g class={classes!("token", token.tone(), token.pending.then_some("pending"))}>
            <path class="token-body" d={token.outline()} />
            if let Some(mark) = token.mark_outline() {
                <path class="token-mark" d={mark} />
            }
        </g>
    }
}

#[component]
pub(crate) fn Legend() -> Html {
    let waiting = MessageToken::WAITING;
    let entries = [
        (waiting, "persistent", "Kept in the store, so it outlives a crash"),
        (MessageToken { persistent: false, ..waiting }, "non-persistent", "In memory only"),
        (MessageToken { pending: true, ..waiting }, "pending", "In a pipeline, unacknowledged or uncommitted"),
        (
            MessageToken { pending: true, mark: TokenMark::Delayed, ..waiting },
            "delayed",
            "Hidden until its delivery time",
        ),
        (
            MessageToken { mark: TokenMark::Redelivered, ..waiting },
            "redelivered",
            "Delivered before, and not acknowledged",
        ),
        (MessageToken { mark: TokenMark::Ordered, ..waiting }, "ordered", "Part of a unit-of-order"),
        (MessageToken { mark: TokenMark::Expired, ..waiting }, "expired or lost", "Past its time-to-live, or gone"),
    ];
    html! {
        <ul class="stage-legend" aria-label="Legend of messages">
            for (token, name, meaning) in entries {
                <li title={meaning}>
                    <svg viewBox="-7 -7 14 14" aria-hidden="true">{ token_view(token) }</svg>
                    { name }
                </li>
            }
        </ul>
    }
}
