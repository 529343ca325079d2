//! Restart, play, speed and the clock, for views that have no time bar.

use yew::prelude::*;

use crate::web::sandbox::{Speed, use_live};
use crate::web::timebar::clock_parts;
use crate::web::widgets::{Choice, Glyph, IconButton, Look, Select};

const FACTORS: [f64; 7] = [0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 100.0];
const MAX: &str = "max";

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub is_playing: bool,
    pub speed: Speed,
    pub onrestart: Callback<()>,
    pub onplay: Callback<bool>,
    pub onspeed: Callback<Speed>,
    /// The clock.
    pub children: Html,
}

#[component]
pub(crate) fn PlayControls(props: &Props) -> Html {
    let is_playing = props.is_playing;
    let (label, icon) = if is_playing { ("Pause", Glyph::Pause) } else { ("Play", Glyph::Play) };
    let speeds = FACTORS.iter().map(|factor| Choice::worded(factor.to_string(), format!("{factor}×")));
    let choices: Vec<_> = speeds.chain([Choice::worded(MAX, "Max")]).collect();
    let value = if let Speed::Times(factor) = props.speed { factor.to_string() } else { MAX.to_owned() };
    let onchange = props.onspeed.reform(|picked: String| picked.parse().map_or(Speed::Max, Speed::Times));
    html! {
        <div class="transport" role="group" aria-label="Time">
            <IconButton label="Restart" title="Restart from time 0" icon={Glyph::Reset} onclick={&props.onrestart} />
            <IconButton {label} {icon} look={Look::Primary} onclick={props.onplay.reform(move |()| !is_playing)} />
            <Select label="Speed" {choices} {value} {onchange} />
            {props.children.clone()}
        </div>
    }
}

#[component]
pub(crate) fn Clock() -> Html {
    let (whole, fraction) = clock_parts(use_live().now_ms());
    html! { <span class="clock number" role="timer" aria-label="Clock">{whole}<small>{fraction}</small></span> }
}
