//! Making a knob of an attribute, and naming and removing knobs.

use serde_json::Value;
use yew::prelude::*;

use crate::sandbox::{Sandbox, use_model, use_sandbox};
use crate::widgets::{Glyph, IconButton, TextBox, use_id};
use jms_sandbox_core::domain::{Attribute, ResourceKey};
use jms_sandbox_core::scenario::{Binding, Control, MAX_CONTROLS, MAX_LABEL_CHARS, Scenario};

fn change_knobs(sandbox: &Sandbox, change: impl FnOnce(&mut Vec<Control>)) {
    let mut scenario = Scenario::clone(sandbox.shown().scenario());
    change(&mut scenario.controls);
    sandbox.revise(scenario);
}

#[derive(PartialEq, Properties)]
pub(crate) struct PinProps {
    pub resource: ResourceKey,
    pub attribute: &'static Attribute,
    /// The one that is in effect.
    pub value: Value,
}

#[component]
pub(crate) fn PinButton(PinProps { resource, attribute, value }: &PinProps) -> Html {
    let (sandbox, shown) = (use_sandbox(), use_model());
    let is_its = |binding: &Binding| {
        binding.attribute == *attribute && binding.find(shown.model()).is_some_and(|it| it.key == *resource)
    };
    let controls = &shown.scenario().controls;
    let (place, is_full) = (
        controls.iter().position(|control| control.binding.as_ref().is_some_and(is_its)),
        controls.len() >= MAX_CONTROLS,
    );
    let (binding, value) = (Binding { resource: resource.clone(), attribute }, value.clone());
    let onclick = move |()| match place {
        Some(index) => change_knobs(&sandbox, |controls| drop(controls.remove(index))),
        None if is_full => sandbox.notify(format!("A scenario has at most {MAX_CONTROLS} knobs. Take one away first.")),
        None => change_knobs(&sandbox, |controls| controls.push(Control::pinned(binding.clone(), &value))),
    };
    let title = if place.is_some() { "Take its knob away" } else { "Pin it as a knob above the stage" };
    html! { <span class="pin"><IconButton label={format!("Pin {}", attribute.label())} {title} icon={Glyph::Pin} pressed={place.is_some()} {onclick} /></span> }
}

#[component]
pub(crate) fn KnobList() -> Html {
    let (sandbox, shown, id) = (use_sandbox(), use_model(), use_id());
    let row = |(index, control): (usize, &Control)| {
        let (renamed, removed, id) = (sandbox.clone(), sandbox.clone(), format!("{id}-{index}"));
        let oncommit = move |text: String| match text.trim() {
            label if (1..=MAX_LABEL_CHARS).contains(&label.chars().count()) => {
                change_knobs(&renamed, |controls| controls[index].label = label.to_owned());
                Ok(())
            }
            _ => Err(format!("A knob needs a label of 1 to {MAX_LABEL_CHARS} characters.")),
        };
        html! {
            <div class="row">
                <label class="visually-hidden" for={id.clone()}>{format!("Label of knob {}", index + 1)}</label>
                <div class="grow"><TextBox {id} value={control.label.clone()} {oncommit} /></div>
                <IconButton label={format!("Remove the knob {}", control.label)} icon={Glyph::Trash} onclick={move |()| change_knobs(&removed, |controls| drop(controls.remove(index)))} />
            </div>
        }
    };
    html! {
        <>
            <p class="muted small">{"The pin beside any attribute puts it above the stage, where links and embeds have it too."}</p>
            {for shown.scenario().controls.iter().enumerate().map(row)}
        </>
    }
}
