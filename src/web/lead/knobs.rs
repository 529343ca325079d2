//! A scenario's knobs.

use serde_json::Value;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::sandbox::{Sandbox, use_live, use_sandbox};
use crate::widgets::{AttributeField, Button, Choice, Select, Switch, use_id};
use jms_sandbox_core::domain::Type;
use jms_sandbox_core::scenario::{Control, ControlForm, ControlOption};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::study::values::worded;

/// With more options than this, a choice is a list and not a row of buttons.
const MOST_SIDE_BY_SIDE: usize = 3;

/// A turn of a knob, and what it has to say.
#[derive(Clone, PartialEq)]
pub(crate) struct Turned {
    pub caption: String,
    control: Control,
    /// Where it went to, if the run shows that.
    to: Option<ControlOption>,
    /// Whether the run has been seen to follow. It is shown only once it is stored.
    is_seen: std::cell::Cell<bool>,
}

impl Turned {
    /// False once an undo, a seek or the script has taken the turn back.
    pub fn holds(&self, run: &Simulation) -> bool {
        let holds = self.to.as_ref().is_none_or(|to| match &self.control.binding {
            Some(binding) => binding.value(run.model()) == binding.or_default(Some(&to.value)),
            None => self.control.position(run).is_some_and(|index| self.control.options[index] == *to),
        });
        self.is_seen.set(self.is_seen.get() || holds);
        holds || !self.is_seen.get()
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct KnobsProps {
    pub onturn: Callback<Turned>,
}

#[component]
pub(crate) fn Knobs(KnobsProps { onturn }: &KnobsProps) -> Html {
    let shown = use_live();
    let controls = &shown.scenario().controls;
    let knob = |(index, control): (usize, &Control)| {
        let value = control.binding.as_ref().map(|binding| binding.value(shown.model())).unwrap_or_default();
        let key = format!("{index} {}", control.label);
        html! { <Knob {key} control={control.clone()} position={control.position(&shown)} {value} obstacle={control.obstacle(&shown)} {onturn} /> }
    };
    html! { if !controls.is_empty() { <div class="knobs" role="group" aria-label="Knobs">{for controls.iter().enumerate().map(knob)}</div> } }
}

#[derive(PartialEq, Properties)]
struct KnobProps {
    control: Control,
    position: Option<usize>,
    value: Value,
    obstacle: Option<String>,
    onturn: Callback<Turned>,
}

#[component]
fn Knob(KnobProps { control, position, value, obstacle, onturn }: &KnobProps) -> Html {
    let (sandbox, id, render) = (use_sandbox(), use_id(), use_force_update());
    // For options whose effect the run does not show, and for a slider under the finger.
    let (last, sliding) = (use_state_eq(|| None), use_state_eq(|| None::<f64>));
    let position = position.or(last.filter(|_| control.binding.is_none()));
    let turn = {
        let (control, onturn) = (control.clone(), onturn.clone());
        Callback::from(move |to: ControlOption| {
            turn(&sandbox, &control, to, &onturn);
            // A refused turn springs back.
            render.force_update();
        })
    };
    let choose = {
        let (options, last) = (control.options.clone(), last.setter());
        turn.reform(move |index: usize| {
            last.set(Some(index));
            options.get(index).cloned().unwrap_or_default()
        })
    };
    let set = turn.reform(|value| ControlOption { value, ..ControlOption::default() });
    let (label, attribute) = (control.label.clone(), control.binding.as_ref().map(|binding| binding.attribute));
    let words =
        |option: &ControlOption| if option.label.is_empty() { worded(&option.value) } else { option.label.clone() };
    let body = match control.form {
        ControlForm::Switch => html! {
            <><Switch id={&id} on={position == Some(1)} onchange={choose.reform(usize::from)} /><label for={&id}>{label}</label></>
        },
        ControlForm::Slider { min, max, step } => {
            let number = |event: &Event| event.target_unchecked_into::<HtmlInputElement>().value_as_number();
            let now = sliding.or(value.as_f64()).or_else(|| value.as_str()?.parse().ok());
            let unit = match attribute.map(|attribute| attribute.ty) {
                Some(Type::Rate) => " a second",
                Some(Type::Number { unit: "ms", .. } | Type::Durations | Type::Delay { .. }) => " ms",
                Some(Type::Number { unit: "s", .. }) => " s",
                _ => "",
            };
            let reading = now.map_or_else(|| worded(value), |now| format!("{now}{unit}"));
            let (moved, dropped) = (sliding.setter(), sliding.setter());
            let onchange = move |event: Event| {
                let typed = Value::from(number(&event).to_string());
                set.emit(attribute.and_then(|attribute| attribute.normalize(&typed).ok()).unwrap_or(typed));
                dropped.set(None);
            };
            html! {
                <>
                    <label for={&id}>{label}</label>
                    <input id={&id} type="range" min={min.to_string()} max={max.to_string()} step={step.to_string()} value={now.unwrap_or(min).to_string()}
                        aria-valuetext={reading.clone()} oninput={move |event: InputEvent| moved.set(Some(number(&event)))} {onchange} />
                    <span class="reading number" aria-hidden="true">{reading}</span>
                </>
            }
        }
        ControlForm::Choice if control.options.len() <= MOST_SIDE_BY_SIDE => html! {
            <>
                <span id={&id}>{label}</span>
                <span class="segments" role="radiogroup" aria-labelledby={&id}>
                    for (index, option) in control.options.iter().enumerate() {
                        <label><input type="radio" name={&id} checked={position == Some(index)} onchange={choose.reform(move |_| index)} />{words(option)}</label>
                    }
                </span>
            </>
        },
        ControlForm::Choice => {
            let options = control
                .options
                .iter()
                .enumerate()
                .map(|(index, option)| Choice::worded(index.to_string(), words(option)));
            let choices: Vec<_> =
                position.is_none().then(|| Choice::worded("", "Choose…")).into_iter().chain(options).collect();
            let onchange = move |picked: String| picked.parse().into_iter().for_each(|index| choose.emit(index));
            html! { <><label for={&id}>{label}</label><Select id={&id} {choices} value={position.map(|at| at.to_string()).unwrap_or_default()} {onchange} /></> }
        }
        ControlForm::Button => {
            let next = position.and_then(|index| (index + 1).checked_rem(control.options.len())).unwrap_or(0);
            let label = control
                .options
                .get(next)
                .map(|option| option.label.clone())
                .filter(|label| !label.is_empty())
                .unwrap_or(label);
            html! { <Button {label} onclick={choose.reform(move |()| next)} /> }
        }
        ControlForm::Field => html! {
            if let Some(binding) = &control.binding {
                <AttributeField attribute={binding.attribute} {label} owner={binding.resource.clone()} value={Some(value.clone()).filter(|value| !value.is_null())} brief=true onchange={set} />
            }
        },
    };
    html! { <fieldset class={classes!("knob", format!("is-{}", control.form.name()))} role="none" disabled={obstacle.is_some()} title={obstacle.clone()}>{body}</fieldset> }
}

fn turn(sandbox: &Sandbox, control: &Control, to: ControlOption, onturn: &Callback<Turned>) {
    let mut turn = control.turn(&sandbox.live(), &to);
    let caption = std::mem::take(&mut turn.caption);
    match sandbox.turn(turn) {
        Err(refusal) => sandbox.notify(refusal),
        Ok(()) if sandbox.is_asking() => {}
        Ok(()) => {
            let to = Some(to).filter(|_| control.binding.is_some() || !control.options.is_empty());
            onturn.emit(Turned { caption, control: control.clone(), to, is_seen: false.into() });
        }
    }
}
