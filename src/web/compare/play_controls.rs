//! Restart, play, speed and the clock, for views that have no time bar.

use yew::prelude::*;

use crate::sandbox::use_live;
use crate::widgets::{Glyph, IconButton, Look, speed_select};
use jms_sandbox_core::plural::clock_parts;
use jms_sandbox_web::player::Speed;

#[derive(PartialEq, Properties)]
pub(crate) struct PlayControlsProps {
    pub is_playing: bool,
    pub speed: Speed,
    pub onrestart: Callback<()>,
    pub onplay: Callback<bool>,
    pub onspeed: Callback<Speed>,
    /// Beside the play button.
    #[prop_or_default]
    pub more: Html,
    /// The clock.
    pub children: Html,
}

#[component]
pub(crate) fn PlayControls(props: &PlayControlsProps) -> Html {
    let is_playing = props.is_playing;
    let (label, icon) = if is_playing { ("Pause", Glyph::Pause) } else { ("Play", Glyph::Play) };
    html! {
        <div class="transport" role="group" aria-label="Time">
            <IconButton label="Restart" title="Restart from time 0" icon={Glyph::Reset} onclick={&props.onrestart} />
            <IconButton {label} {icon} look={Look::Primary} onclick={props.onplay.reform(move |()| !is_playing)} />
            {props.more.clone()}
            {speed_select(props.speed, &props.onspeed)}
            {props.children.clone()}
        </div>
    }
}

#[component]
pub(crate) fn Clock() -> Html {
    let (whole, fraction) = clock_parts(use_live().now_ms());
    html! { <span class="clock number" role="timer" aria-label="Clock">{whole}<small>{fraction}</small></span> }
}
