//! Play, pause, step, restart, the speed, the clock, and the chaos switch.

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::sandbox::{Sandbox, use_controls, use_live, use_model, use_sandbox};
use crate::widgets::{Glyph, IconButton, Look, Switch, speed_select, use_id};
use jms_sandbox_core::plural::clock_parts;
use jms_sandbox_core::scenario::Command;

/// Space already means something on these.
const KEEPS_SPACE: &str = "input, textarea, select, button, summary, dialog, [role=button], [role=menu]";

#[derive(PartialEq, Properties)]
pub(super) struct TransportProps {
    pub has_tools: bool,
    pub is_presenting: bool,
}

#[component]
pub(super) fn Transport(&TransportProps { has_tools, is_presenting }: &TransportProps) -> Html {
    let (sandbox, shown) = (use_controls(), use_model());
    use_effect_with(sandbox.clone(), |sandbox| {
        let (sandbox, options) = (sandbox.clone(), EventListenerOptions::enable_prevent_default());
        let listener = EventListener::new_with_options(&gloo::utils::window(), "keydown", options, move |event| {
            if event.dyn_ref().is_some_and(is_free_space) {
                event.prevent_default();
                toggle(&sandbox);
            }
        });
        move || drop(listener)
    });
    let call = |action: fn(&Sandbox)| {
        let sandbox = sandbox.clone();
        move |()| action(&sandbox)
    };
    let (label, icon) = if sandbox.is_playing() { ("Pause", Glyph::Pause) } else { ("Play", Glyph::Play) };
    let set_speed = {
        let sandbox = sandbox.clone();
        Callback::from(move |speed| sandbox.set_speed(speed))
    };
    html! {
        <div class="transport" role="group" aria-label="Time">
            <IconButton label="Restart" title="Restart from time 0" icon={Glyph::Reset} onclick={call(Sandbox::restart)} />
            if has_tools {
                <span class="mirrored"><IconButton label="Step back" title="Take back the last thing that happened" icon={Glyph::Step} onclick={call(Sandbox::step_back)} /></span>
            }
            <IconButton {label} title={format!("{label} (Space)")} {icon} look={Look::Primary} onclick={call(toggle)} />
            if has_tools {
                <IconButton label="Step" title="Step to the next thing that happens" icon={Glyph::Step} disabled={!(shown.can_run() || sandbox.is_in_past())} onclick={call(Sandbox::step)} />
            }
            if has_tools || is_presenting { {speed_select(sandbox.speed(), &set_speed)} }
            <Clock />
        </div>
    }
}

pub(super) fn toggle(sandbox: &Sandbox) {
    if sandbox.is_playing() { sandbox.pause() } else { sandbox.play() }
}

fn is_free_space(event: &KeyboardEvent) -> bool {
    let is_kept =
        event.target_dyn_into::<Element>().is_some_and(|target| matches!(target.closest(KEEPS_SPACE), Ok(Some(_))));
    event.key() == " "
        && !(is_kept || event.repeat() || event.default_prevented() || event.ctrl_key() || event.meta_key())
}

#[component]
fn Clock() -> Html {
    let shown = use_live();
    let (whole, fraction) = clock_parts(shown.now_ms());
    let title =
        if shown.can_run() { "Simulated time" } else { "Time stands still until the domain's errors are mended." };
    html! {
        <span class={classes!("clock", "number", (!shown.can_run()).then_some("held"))} role="timer" aria-label="Clock" {title}>
            {whole}<small>{fraction}</small>
        </span>
    }
}

#[component]
pub(super) fn ChaosSwitch() -> Html {
    let (sandbox, shown, id) = (use_sandbox(), use_live(), use_id());
    let onchange = move |on: bool| {
        if let Err(reason) = sandbox.apply(Command::Chaos { enabled: Some(on), every_ms: None, lasts_ms: None }) {
            sandbox.notify(reason);
        }
    };
    let help = "Injects seeded faults, such as crashes, and heals them again.";
    html! {
        <div class="chaos" title={help}>
            <Switch id={&id} on={shown.chaos_enabled()} {onchange} />
            <label for={&id}>{"Chaos"}</label>
            <span id={format!("{id}-help")} hidden=true>{help}</span>
        </div>
    }
}
