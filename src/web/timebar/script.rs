//! The script and the captions in the order of time: which have come, and adding, changing and deleting them.

use serde_json::Value;
use yew::prelude::*;

use super::caption_form::CaptionForm;
use super::step_form::{StepForm, verb_label, with_step};
use crate::sandbox::{Sandbox, use_live, use_sandbox};
use crate::widgets::{Badge, Button, Glyph, IconButton, Tone, counted};
use jms_sandbox_core::plural::clock_parts;
use jms_sandbox_core::scenario::{Caption, MAX_CAPTIONS, Scenario, Step};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sort::OrderBy;

/// A longer script is shown around the present.
const MOST_SHOWN: usize = 200;

/// By its index in the scenario.
#[derive(Clone, Copy, PartialEq)]
enum Line {
    Step(usize),
    Caption(usize),
}

#[component]
pub(super) fn Script() -> Html {
    // An index past the end is a new one.
    let (sandbox, shown, edited) = (use_sandbox(), use_live(), use_state_eq(|| None));
    let order = use_memo(shown.scenario().clone(), |scenario| {
        let steps = scenario.script.iter().enumerate().map(|(index, step)| (step.at_ms, Line::Step(index)));
        let mut order: Vec<_> = steps
            .chain(scenario.captions.iter().enumerate().map(|(index, it)| (it.at_ms, Line::Caption(index))))
            .collect();
        order.order_by_key(|&(at_ms, _)| at_ms);
        order
    });
    let Scenario { script, captions, .. } = &**shown.scenario();
    let present = order.partition_point(|&(at_ms, _)| at_ms < shown.now_ms());
    let first = present.saturating_sub(MOST_SHOWN / 2).min(order.len().saturating_sub(MOST_SHOWN));
    let edit = |line: Option<Line>| {
        let edited = edited.setter();
        Callback::from(move |()| edited.set(line))
    };
    let page = sandbox.clone();
    let form = match *edited {
        Some(Line::Step(index)) => {
            let (step, title) = (
                script.get(index).cloned(),
                if index < script.len() { "Change the step" } else { "Add a script step" },
            );
            html! { <StepForm {title} {step} after_ms={shown.now_ms()} onadd={move |step| put_step(&page, index, step)} onclose={edit(None)} /> }
        }
        Some(Line::Caption(index)) => {
            let caption = captions.get(index).cloned().unwrap_or(Caption {
                at_ms: shown.now_ms(),
                text: String::new(),
                focus: None,
            });
            html! { <CaptionForm {caption} is_new={index >= captions.len()} onsave={move |caption| put_caption(&page, index, caption)} onclose={edit(None)} /> }
        }
        None => Html::default(),
    };
    html! {
        <>
            <div class="drawer-tools">
                if order.len() > MOST_SHOWN {
                    <span class="muted">{format!("The {MOST_SHOWN} nearest of {}", counted(order.len() as u64, "step"))}</span>
                }
                <Button label="Add a caption" icon={Glyph::Bulb} disabled={captions.len() >= MAX_CAPTIONS} onclick={edit(Some(Line::Caption(captions.len())))} />
                <Button label="Add a step" icon={Glyph::Plus} onclick={edit(Some(Line::Step(script.len())))} />
            </div>
            if order.is_empty() {
                <p class="drawer-empty">{"A script acts at set times, the same way in every run: crash a server at 5 s, start it at 10 s. A caption says what happens then."}</p>
            } else {
                <div class="drawer-scroll">
                    <ol class="script">{for order[first..].iter().take(MOST_SHOWN).map(|&(at_ms, line)| row(&sandbox, &shown, at_ms, line, edit(Some(line))))}</ol>
                </div>
            }
            {form}
        </>
    }
}

/// In the place of the step with this index, if there is one.
fn put_step(sandbox: &Sandbox, index: usize, step: Step) {
    let (mut scenario, has_passed) =
        (Scenario::clone(sandbox.shown().scenario()), step.at_ms < sandbox.shown().now_ms());
    match scenario.script.get_mut(index) {
        // It keeps its turn among the steps of its instant.
        Some(old) if old.at_ms == step.at_ms => *old = step,
        Some(_) => {
            scenario.script.remove(index);
            scenario = with_step(&scenario, step);
        }
        None => scenario = with_step(&scenario, step),
    }
    sandbox.revise(scenario);
    if has_passed {
        sandbox.notify("That time has passed, so the step runs only after a restart.");
    }
}

fn put_caption(sandbox: &Sandbox, index: usize, caption: Caption) {
    let mut scenario = Scenario::clone(sandbox.shown().scenario());
    match scenario.captions.get_mut(index) {
        Some(old) => *old = caption,
        None => scenario.captions.push(caption),
    }
    scenario.captions.order_by_key(|caption| caption.at_ms);
    sandbox.revise(scenario);
}

fn row(sandbox: &Sandbox, shown: &Simulation, at_ms: u64, line: Line, onedit: Callback<()>) -> Html {
    let ((whole, fraction), scenario) = (clock_parts(at_ms), shown.scenario().clone());
    let (label, what, has_come, details) = match line {
        Line::Step(index) => {
            let (command, label) = (&scenario.script[index].command, verb_label(scenario.script[index].command.verb()));
            let arguments = command.arguments();
            let details = html! { for (name, value) in arguments.iter() { <span><span class="muted">{name}{" "}</span>{plain(value)}{" "}</span> } };
            (label.clone(), format!("the step {label}"), shown.has_run(index), details)
        }
        Line::Caption(index) => (
            "Caption".to_owned(),
            "the caption".to_owned(),
            at_ms <= shown.now_ms(),
            Html::from(&scenario.captions[index].text),
        ),
    };
    let sandbox = sandbox.clone();
    let delete = move |()| {
        let mut scenario = Scenario::clone(&scenario);
        match line {
            Line::Step(index) => drop(scenario.script.remove(index)),
            Line::Caption(index) => drop(scenario.captions.remove(index)),
        }
        sandbox.revise(scenario);
    };
    html! {
        <li>
            <span class="muted number">{&whole}{&fraction}</span>
            <span>if has_come { <Badge tone={Tone::Ok}>{"Done"}</Badge> } else { <Badge>{"To come"}</Badge> }</span>
            <strong>{&label}</strong>
            <span class="arguments">{details}</span>
            <IconButton label={format!("Change {what} at {whole}{fraction}")} title="Change it" icon={Glyph::Edit} onclick={onedit} />
            <IconButton label={format!("Delete {what} at {whole}{fraction}")} title="Delete it" icon={Glyph::Trash} onclick={delete} />
        </li>
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Object(entries) => {
            entries.iter().map(|(name, value)| format!("{name} = {}", plain(value))).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}
