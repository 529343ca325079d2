//! A backlog: its first messages one by one, and the rest as a bar on a scale that all piles share.

use yew::prelude::*;

use super::StageAction;
use super::parts::{label, label_before, on_click, on_key, plate, px};
use crate::selection::Selection;
use crate::stage::layout::Rect;
use crate::stage::text::{Face, count};
use crate::stage::token::{MessageToken, token_view};
use jms_sandbox_core::domain::MemberId;
use jms_sandbox_core::engine::{MessageState, MessageView};
use jms_sandbox_core::jms::Message;

const PITCH: f64 = 14.0;

#[derive(Clone, Debug, PartialEq)]
struct PileItem {
    message: Message,
    token: MessageToken,
    state: String,
    /// Its dot has not got here yet.
    due: bool,
    selected: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Pile {
    items: Vec<PileItem>,
    slots: usize,
    pub rest: u64,
    /// The bar's: that of the message next to it.
    tone: &'static str,
    /// The `rest` that fills the bar.
    pub scale: u64,
}

pub(super) fn is_held(view: &MessageView) -> bool {
    matches!(view.state, MessageState::Prefetched(_) | MessageState::Received { .. })
}

impl Pile {
    /// `first` are some of the `total` messages. Those that sessions hold leave most slots to the waiting ones.
    pub fn new(source: &super::CardSource, member: MemberId, first: &[&MessageView], total: u64, slots: usize) -> Self {
        let (held, others): (Vec<_>, Vec<_>) = first.iter().copied().partition(|view| is_held(view));
        let held_slots = (slots / 3).max(slots.saturating_sub(others.len()));
        let item = |view: &MessageView| PileItem {
            message: view.message.clone(),
            token: MessageToken::resting(view),
            state: view.state_text(),
            due: source.traffic.is_due(view.message.id, member),
            selected: source.selection.message() == Some(view.message.id),
        };
        let items: Vec<_> = held.into_iter().take(held_slots).chain(others).take(slots).map(item).collect();
        let token =
            items.last().map(|item| item.token).or_else(|| first.first().map(|view| MessageToken::resting(view)));
        let tone = token.unwrap_or(MessageToken::WAITING).tone();
        Self { rest: total.saturating_sub(items.len() as u64), tone, items, slots, scale: 1 }
    }

    pub fn tokens(&self) -> impl Iterator<Item = MessageToken> {
        self.items.iter().map(|item| item.token)
    }

    /// The head of the pile is at the right, where consumers take from it.
    pub fn view(&self, tray: Rect, member: MemberId, tabbable: bool, act: &Callback<StageAction>) -> Html {
        let middle = tray.centre().y;
        let items = self.items.iter().enumerate().map(|(index, item)| {
            let action = StageAction::Select(Selection::Message(item.message.clone(), Some(member)));
            let mode = if item.token.persistent { "persistent" } else { "non-persistent" };
            let name = format!("Message {}, {mode}, {}", item.message.id, item.state);
            html! {
                <g class={classes!("item", item.due.then_some("due"), item.selected.then_some("selected"))}
                    transform={format!("translate({} {})", px(tray.right() - 10.0 - index as f64 * PITCH), px(middle))}
                    role="button" tabindex={if tabbable { "0" } else { "-1" }} data-message={item.message.id.to_string()}
                    onclick={on_click(act, action.clone())} onkeydown={on_key(act, action)}>
                    <title>{ name }</title>
                    <rect x="-7" y="-8" width="14" height="16" />
                    { token_view(item.token) }
                </g>
            }
        });
        html! {
            <>
                { plate("tray", tray) }
                { for items }
                if self.rest > 0 { { self.bar(tray) } }
            </>
        }
    }

    fn bar(&self, tray: Rect) -> Html {
        let right = tray.right() - 4.0 - self.items.len() as f64 * PITCH;
        let room = tray.width - 7.0 - self.slots as f64 * PITCH;
        let text = format!("{}{}", if self.items.is_empty() { "" } else { "+" }, count(self.rest));
        let text_width = Face::Strong.width(&text);
        let width = (room * self.rest as f64 / self.scale as f64).max(2.0);
        let fits_beside = text_width + 4.0 <= right - width - tray.x;
        let width = if fits_beside { width } else { width.max(text_width + 6.0) };
        let height = (tray.height - 6.0).max(12.0);
        let bar = Rect { x: right - width, y: tray.centre().y - height / 2.0, width, height };
        let baseline = tray.centre().y + 4.0;
        html! {
            <g class={classes!("rest", self.tone)}>
                { plate("", bar) }
                if text_width + 6.0 <= width {
                    { label(Face::Strong, "inside", (bar.x + 3.0, baseline), f64::MAX, &text) }
                } else {
                    { label_before(Face::Strong, "beside", (bar.x - 3.0, baseline), &text) }
                }
            </g>
        }
    }
}

/// 100, 200, 500, 1000 and so on: bars keep their meaning until the longest outgrows its tray.
pub(super) fn scale_for(longest: u64) -> u64 {
    let mut steps = (2..19).flat_map(|power| [1, 2, 5].map(|step| step * 10_u64.pow(power)));
    steps.find(|&step| step >= longest).unwrap_or(u64::MAX)
}
