//! Which of a scenario's captions is up, and stepping through them. For a presenter the run waits before each.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::panels::Panels;
use crate::presenter::is_free;
use crate::sandbox::{Sandbox, use_sandbox};
use crate::widgets::{Glyph, IconButton};
use jms_sandbox_web::captions::CaptionCursor;

/// The index of the caption that is up, and the buttons. The component must render as the run goes on.
#[hook]
pub(super) fn use_captions() -> (Option<usize>, Html) {
    let (sandbox, cursor, render) = (use_sandbox(), use_mut_ref(CaptionCursor::default), use_force_update());
    let is_presenting = use_context::<Panels>().is_some_and(|panels| panels.is_presenting());
    let shown = sandbox.shown();
    let captions = &shown.scenario().captions;
    let index = cursor.borrow_mut().follow(captions, shown.now_ms(), sandbox.is_playing());
    let step = use_callback(is_presenting, {
        let sandbox = sandbox.clone();
        move |is_forward, &is_presenting| {
            step(&sandbox, &cursor, is_forward, is_presenting);
            render.force_update();
        }
    });
    use_effect_with(
        (CaptionCursor::hold_ms(captions, index).filter(|_| is_presenting), sandbox),
        |(hold_ms, sandbox)| sandbox.hold_at(*hold_ms),
    );
    use_effect_with((is_presenting && !captions.is_empty(), step.clone()), |(has_keys, step)| {
        // Before the stage, which would pan.
        let (options, step) =
            (EventListenerOptions { phase: EventListenerPhase::Capture, passive: false }, step.clone());
        let listener = has_keys.then(|| {
            EventListener::new_with_options(&gloo::utils::document(), "keydown", options, move |event| {
                if let Some(is_forward) = event.dyn_ref().and_then(direction) {
                    event.prevent_default();
                    event.stop_propagation();
                    step.emit(is_forward);
                }
            })
        });
        move || drop(listener)
    });
    let number = index.map_or(0, |index| index + 1);
    let buttons = html! {
        if !captions.is_empty() {
            <div class="caption-steps" role="group" aria-label="Captions">
                <IconButton label="Previous caption" icon={Glyph::ChevronLeft} onclick={step.reform(|()| false)} />
                <span class="muted small number">{format!("{number} of {}", captions.len())}</span>
                <IconButton label="Next caption" icon={Glyph::ChevronRight} onclick={step.reform(|()| true)} />
            </div>
        }
    };
    (index, buttons)
}

fn step(sandbox: &Sandbox, cursor: &Rc<RefCell<CaptionCursor>>, is_forward: bool, is_presenting: bool) {
    let scenario = sandbox.shown().scenario().clone();
    let Some(index) = cursor.borrow_mut().step(&scenario.captions, is_forward) else { return };
    sandbox.play_from(scenario.captions[index].at_ms);
    sandbox.hold_at(CaptionCursor::hold_ms(&scenario.captions, Some(index)).filter(|_| is_presenting));
}

/// A clicker sends Page Up and Page Down, which work even on a knob that has the focus.
fn direction(event: &KeyboardEvent) -> Option<bool> {
    let has_arrows =
        |target: Element| matches!(target.closest("[type=range], [type=radio], select, [role=tab]"), Ok(Some(_)));
    let is_on_knob = event.target_dyn_into().is_some_and(has_arrows);
    match event.key().as_str() {
        _ if !is_free(event) => None,
        "PageDown" => Some(true),
        "PageUp" => Some(false),
        "ArrowRight" if !is_on_knob => Some(true),
        "ArrowLeft" if !is_on_knob => Some(false),
        _ => None,
    }
}
