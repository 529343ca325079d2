//! The pieces that every box is drawn from.

use yew::prelude::*;

use super::{CardIdentity, Emphasis, StageAction};
use crate::stage::detail::Detail;
use crate::stage::layout::Rect;
use crate::stage::text::{Face, Name, count};
use crate::widgets::Glyph;

pub(super) const STAND_IN: &str = "Stand-in";

pub(crate) fn px(length: f64) -> String {
    (length.round() as i32).to_string()
}

/// The tones of `base.css`.
pub(super) type ToneClass = &'static str;

/// A few words, in a colour that says how they matter.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Remark {
    pub tone: ToneClass,
    pub text: String,
}

pub(super) fn remark(tone: ToneClass, text: impl Into<String>) -> Remark {
    Remark { tone, text: text.into() }
}

/// Starts at `x`, and is shortened to `room`.
pub(super) fn label(face: Face, tone: &'static str, (x, y): (f64, f64), room: f64, text: &str) -> Html {
    html! { <text class={classes!(face.class(), tone)} x={px(x)} y={px(y)}>{ face.fit(text, room) }</text> }
}

/// The same for a name, which is set smaller before it is shortened.
pub(super) fn name_label(face: Face, tone: &'static str, (x, y): (f64, f64), room: f64, name: &Name) -> Html {
    let face = if face.width(&name.text) <= room { face } else { Face::Strong };
    html! { <text class={classes!(face.class(), "name", tone)} x={px(x)} y={px(y)}>{ face.fit_name(name, room) }</text> }
}

/// Ends at `x`.
pub(super) fn label_before(face: Face, tone: &'static str, (x, y): (f64, f64), text: &str) -> Html {
    html! { <text class={classes!(face.class(), tone, "ends")} x={px(x)} y={px(y)}>{ text }</text> }
}

/// 14 units wide, from its top left corner.
pub(crate) fn icon(glyph: impl Into<Glyph>, x: f64, y: f64) -> Html {
    html! { <path class="stage-icon" d={glyph.into().path()} transform={format!("translate({} {})scale(.875)", px(x), px(y))} /> }
}

pub(super) fn plate(class: impl Into<Classes>, Rect { x, y, width, height }: Rect) -> Html {
    html! { <rect class={class.into()} x={px(x)} y={px(y)} width={px(width)} height={px(height)} /> }
}

pub(super) fn on_click(act: &Callback<StageAction>, action: StageAction) -> Callback<MouseEvent> {
    act.reform(move |event: MouseEvent| {
        event.stop_propagation();
        action.clone()
    })
}

/// Enter and Space, as on a button.
pub(super) fn on_key(act: &Callback<StageAction>, action: StageAction) -> Callback<KeyboardEvent> {
    let act = act.clone();
    Callback::from(move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") {
            event.prevent_default();
            event.stop_propagation();
            act.emit(action.clone());
        }
    })
}

impl CardIdentity {
    pub(super) fn classes(&self, kind: &'static str) -> Classes {
        let emphasis = match self.emphasis {
            Emphasis::None => None,
            Emphasis::Related => Some("related"),
            Emphasis::Selected => Some("selected"),
        };
        classes!("node", kind, emphasis, self.fault.is_some().then_some("faulty"))
    }

    /// The word in front of its name.
    pub(super) fn noun(&self, usual: &'static str, detail: Detail) -> &'static str {
        match detail {
            Detail::Full if self.is_stand_in => STAND_IN,
            _ if self.is_stand_in => "",
            _ => usual,
        }
    }

    pub(super) fn on_click(&self, act: &Callback<StageAction>) -> Callback<MouseEvent> {
        on_click(act, StageAction::Select(self.selection.clone()))
    }

    /// The box, and its button over the top `reach` units. `state` is the button's tooltip and description.
    pub(super) fn frame(&self, rect: Rect, reach: f64, state: &str, act: &Callback<StageAction>) -> Html {
        self.frame_with_button(rect, (rect.width, reach), state, act)
    }

    /// The same, for a box that has other buttons beside its own.
    pub(super) fn frame_with_button(
        &self,
        rect: Rect,
        (width, reach): (f64, f64),
        state: &str,
        act: &Callback<StageAction>,
    ) -> Html {
        let origin = if self.is_stand_in { ", a stand-in that the imported files do not declare" } else { "" };
        let tooltip = format!("{}{origin}\n{}", self.label, self.fault.as_deref().unwrap_or(state));
        html! {
            <>
                <rect class="box" width={px(rect.width)} height={px(rect.height)} />
                <rect
                    class="handle" width={px(width)} height={px(reach)}
                    role="button" tabindex="0" aria-label={self.label.clone()}
                    aria-pressed={if self.emphasis == Emphasis::Selected { "true" } else { "false" }}
                    onkeydown={on_key(act, StageAction::Select(self.selection.clone()))}
                >
                    <title>{ tooltip }</title>
                </rect>
                if self.fault.is_some() {
                    <g class="fault" transform={format!("translate({} 0)", px(rect.width))}><circle r="7" /><path d="M0-3.5v3.7M0 3.2v.1" /></g>
                }
            </>
        }
    }
}

pub(super) const RESTART_LINE: f64 = 13.0;

/// Follows the console's "received" where that has begun again (STAT-2), and so differs from the Share chart's.
pub(super) fn since_restart(received: u64, received_in_run: u64) -> Option<String> {
    (received_in_run > received).then(|| format!("since it restarted; {} in the whole run", count(received_in_run)))
}
