//! The timeline: a slider over the run's history, its marks, and the way back from the past.

use web_sys::HtmlElement;
use yew::prelude::*;

use super::transport::toggle;
use crate::sandbox::{Sandbox, use_controls, use_live};
use crate::widgets::{Button, Glyph, Icon, Look, typed};
use jms_sandbox_core::plural::clock_parts;
use jms_sandbox_core::scenario::CommandKind;
use jms_sandbox_core::sim::history::Mark;

/// Marks that fall on one of this many places are drawn as one.
const PLACES: u64 = 120;
/// Its tooltip lists this many of them.
const MOST_LISTED: usize = 6;
const KEYS: &str = "Drag to look at the past. Arrow keys move by a second, with Shift by a tenth; Page Up and Page Down go to the marks.";

fn clock(ms: u64) -> String {
    let (whole, fraction) = clock_parts(ms);
    whole + &fraction
}

#[component]
pub(super) fn Timeline() -> Html {
    let (sandbox, shown, slider) = (use_controls(), use_live(), use_node_ref());
    let history = sandbox.history();
    let (now_ms, is_past) = (shown.now_ms(), history.present().is_some());
    let (start_ms, end_ms) = (history.start_ms().min(now_ms), history.present().unwrap_or(&shown).now_ms());
    let span_ms = end_ms.saturating_sub(start_ms).max(1);
    let fraction = |at_ms: u64| at_ms.saturating_sub(start_ms) as f64 / span_ms as f64;

    let marks: Vec<_> = history.marks().iter().filter(|mark| (start_ms..=end_ms).contains(&mark.at_ms)).collect();
    let place = |mark: &Mark| (mark.at_ms - start_ms) * PLACES / span_ms;
    let mark = |group: &[&Mark]| {
        let chief = group.iter().rev().max_by_key(|mark| mark.kind).expect("a group has a mark");
        let mut lines: Vec<_> =
            group.iter().take(MOST_LISTED).map(|mark| format!("{} {}", clock(mark.at_ms), mark.text)).collect();
        lines.extend((group.len() > MOST_LISTED).then(|| format!("and {} more", group.len() - MOST_LISTED)));
        let (sandbox, at_ms) = (sandbox.clone(), chief.at_ms);
        let kind = match chief.kind {
            CommandKind::Fault => "fault",
            CommandKind::Edit => "edit",
            CommandKind::Repair => "repair",
            CommandKind::Action => "action",
        };
        html! {
            <button type="button" tabindex="-1" class={classes!("mark", kind)} style={format!("--at:{:.4}", fraction(at_ms))}
                title={lines.join("\n")} onclick={move |_| sandbox.seek(at_ms)} />
        }
    };
    let here: Vec<_> = marks.iter().filter(|mark| mark.at_ms == now_ms).map(|mark| &*mark.text).take(3).collect();
    let spoken = [if is_past { clock(now_ms) } else { "now".to_owned() }, here.join(", ")].join(" ");

    let oninput = {
        let sandbox = sandbox.clone();
        move |event: InputEvent| typed(&event).parse::<f64>().into_iter().for_each(|at_ms| sandbox.seek(at_ms as u64))
    };
    let onkeydown = {
        let sandbox = sandbox.clone();
        move |event: KeyboardEvent| press(&sandbox, &event)
    };
    let back = {
        let (sandbox, slider) = (sandbox.clone(), slider.clone());
        move |()| {
            sandbox.return_to_now();
            // The button goes away, and the focus would be lost with it.
            slider.cast::<HtmlElement>().map(|slider| slider.focus());
        }
    };
    html! {
        <div class={classes!("timeline", is_past.then_some("past"))} role="group" aria-label="History">
            <span class="muted number">{clock_parts(start_ms).0}</span>
            <div class="track" style={format!("--at:{:.4}", if is_past { fraction(now_ms) } else { 1.0 })}>
                <input ref={slider} type="range" aria-label="Timeline" aria-valuetext={spoken.trim().to_owned()} title={KEYS}
                    min={start_ms.to_string()} max={(start_ms + span_ms).to_string()}
                    value={if is_past { now_ms } else { start_ms + span_ms }.to_string()} {oninput} {onkeydown} />
                {for marks.chunk_by(|one, next| place(one) == place(next)).map(mark)}
            </div>
            <span class="muted number">{if is_past { clock_parts(end_ms).0 } else { "now".to_owned() }}</span>
            <div class="past-sign" role="status">
                if is_past {
                    <Icon glyph={Glyph::Clock} />
                    <span><strong>{"You are looking at the past."}</strong>{" Acting or editing here discards what followed."}</span>
                    <Button label="Back to now" look={Look::Primary} onclick={back} />
                }
            </div>
        </div>
    }
}

/// The slider's own keys would move by a millisecond.
fn press(sandbox: &Sandbox, event: &KeyboardEvent) {
    let (now_ms, by_ms) = (sandbox.shown().now_ms(), if event.shift_key() { 100 } else { 1000 });
    let marked: Vec<_> = sandbox.history().marks().iter().map(|mark| mark.at_ms).collect();
    match event.key().as_str() {
        _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
        "ArrowLeft" | "ArrowDown" => sandbox.seek(now_ms.saturating_sub(by_ms)),
        "ArrowRight" | "ArrowUp" => sandbox.seek(now_ms + by_ms),
        "PageUp" => sandbox.seek(marked.into_iter().rfind(|&at_ms| at_ms < now_ms).unwrap_or(0)),
        "PageDown" => sandbox.seek(marked.into_iter().find(|&at_ms| at_ms > now_ms).unwrap_or(u64::MAX)),
        "Home" => sandbox.seek(0),
        "End" => sandbox.return_to_now(),
        " " => toggle(sandbox),
        _ => return,
    }
    event.prevent_default();
}
