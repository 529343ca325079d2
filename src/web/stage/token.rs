//! Draws a message's small picture, and the legend of them.

use std::collections::BTreeSet;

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

/// A look, its name and its meaning.
pub(crate) type LegendEntry = (MessageToken, &'static str, &'static str);

/// The entries for these looks, and no others.
pub(crate) fn legend_of(seen: &BTreeSet<MessageToken>) -> Vec<LegendEntry> {
    let waiting = MessageToken::WAITING;
    let marked = |mark| MessageToken { mark, pending: mark == TokenMark::Delayed, ..waiting };
    let entries = [
        (waiting, "persistent message", "Kept in the store, so it outlives a crash"),
        (MessageToken { persistent: false, ..waiting }, "non-persistent", "In memory only"),
        (MessageToken { pending: true, ..waiting }, "pending", "In a pipeline, unacknowledged or uncommitted"),
        (marked(TokenMark::Delayed), "delayed", "Hidden until its delivery time"),
        (marked(TokenMark::Redelivered), "redelivered", "Delivered before, and not acknowledged"),
        (marked(TokenMark::Ordered), "ordered", "Part of a unit-of-order"),
        (marked(TokenMark::Expired), "expired or lost", "Past its time-to-live, or gone"),
    ];
    let explains = |entry: MessageToken, token: &MessageToken| match entry.mark {
        TokenMark::Plain if entry.pending => token.pending,
        TokenMark::Plain => token.persistent == entry.persistent,
        mark => token.mark == mark,
    };
    entries.into_iter().filter(|&(entry, ..)| seen.iter().any(|token| explains(entry, token))).collect()
}

pub(crate) fn legend_view(entries: &[LegendEntry]) -> Html {
    html! {
        <ul class="stage-legend" aria-label="Legend of messages">
            for &(token, name, meaning) in entries {
                <li title={meaning}>
                    <svg viewBox="-7 -7 14 14" aria-hidden="true">{ token_view(token) }</svg>
                    { name }
                </li>
            }
        </ul>
    }
}
