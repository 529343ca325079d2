//! Presenter mode: large type, and the side panels out of the way until something is selected.

use gloo::events::EventListener;
use gloo::utils::{document, document_element};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::widgets::{Glyph, IconButton};

#[derive(PartialEq, Properties)]
pub(crate) struct PresenterSwitchProps {
    /// Whether each is open. They come back as they were.
    pub panels: [UseStateHandle<bool>; 2],
}

#[component]
pub(crate) fn PresenterSwitch(PresenterSwitchProps { panels }: &PresenterSwitchProps) -> Html {
    let presenting = use_state_eq(|| false);
    use_effect_with(*presenting, {
        let (panels, presenting) = (panels.clone(), presenting.setter());
        move |&is_on| {
            document_element().toggle_attribute_with_force("data-presenting", is_on).ok();
            let were_open = panels.each_ref().map(|open| **open);
            let entered = is_on.then(|| {
                panels.iter().for_each(|open| open.set(false));
                EventListener::new(&document(), "keydown", move |event| {
                    if event.dyn_ref().is_some_and(is_free_escape) {
                        presenting.set(false);
                    }
                })
            });
            move || {
                if entered.is_some() {
                    panels.iter().zip(were_open).for_each(|(open, was)| open.set(was));
                }
            }
        }
    });
    let title = if *presenting { "Leave presenter mode (Escape)" } else { "Presenter mode: large type" };
    html! { <IconButton label="Presenter mode" {title} icon={Glyph::Present} pressed={*presenting} onclick={move |()| presenting.set(!*presenting)} /> }
}

/// A dialog, a menu and a text field have their own use for the key.
fn is_free_escape(event: &KeyboardEvent) -> bool {
    let keeps_it =
        |target: Element| matches!(target.closest("dialog, [role=menu], input.input, textarea"), Ok(Some(_)));
    event.key() == "Escape" && !event.default_prevented() && !event.target_dyn_into().is_some_and(keeps_it)
}
