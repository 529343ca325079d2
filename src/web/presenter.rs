//! Presenter mode: large type, and all but the stage, its knobs and its captions out of the way.

use gloo::events::EventListener;
use gloo::utils::{document, document_element};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::panels::use_panels;
use crate::widgets::{Glyph, IconButton};

#[component]
pub(crate) fn PresenterSwitch() -> Html {
    let panels = use_panels();
    let is_on = panels.is_presenting();
    use_effect_with(is_on, {
        let panels = panels.clone();
        move |&is_on| {
            document_element().toggle_attribute_with_force("data-presenting", is_on).ok();
            let listener = is_on.then(|| {
                EventListener::new(&document(), "keydown", move |event| {
                    if event.dyn_ref().is_some_and(|key: &KeyboardEvent| key.key() == "Escape" && is_free(key)) {
                        panels.present(false);
                    }
                })
            });
            move || drop(listener)
        }
    });
    let title = if is_on {
        "Leave presenter mode (Escape)"
    } else {
        "Presenter mode: large type, and arrow keys for the captions"
    };
    html! { <IconButton label="Presenter mode" {title} icon={Glyph::Present} pressed={is_on} onclick={move |()| panels.present(!is_on)} /> }
}

/// A dialog, a menu and a text field have their own use for a key.
pub(crate) fn is_free(event: &KeyboardEvent) -> bool {
    let keeps_it =
        |target: Element| matches!(target.closest("dialog, [role=menu], input.input, textarea"), Ok(Some(_)));
    let is_chord = event.ctrl_key() || event.meta_key() || event.alt_key();
    !(event.default_prevented() || is_chord || event.target_dyn_into().is_some_and(keeps_it))
}
