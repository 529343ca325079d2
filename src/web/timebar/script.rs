//! The script: its steps in the order of time, which have run, and adding and deleting them.

use serde_json::Value;
use yew::prelude::*;

use super::step_form::{StepForm, verb_label, with_step};
use crate::sandbox::{Sandbox, use_live, use_sandbox};
use crate::widgets::{Badge, Button, Glyph, IconButton, Tone, counted};
use jms_sandbox_core::plural::clock_parts;
use jms_sandbox_core::scenario::{Scenario, Step};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sort::OrderBy;

/// A longer script is shown around the present.
const MOST_SHOWN: usize = 200;

#[component]
pub(super) fn Script() -> Html {
    let (sandbox, shown, is_adding) = (use_sandbox(), use_live(), use_state_eq(|| false));
    let order = use_memo(shown.scenario().clone(), |scenario| {
        let mut order: Vec<_> = (0..scenario.script.len()).collect();
        order.order_by_key(|&index| scenario.script[index].at_ms);
        order
    });
    let script = &shown.scenario().script;
    let present = order.partition_point(|&index| script[index].at_ms < shown.now_ms());
    let first = present.saturating_sub(MOST_SHOWN / 2).min(order.len().saturating_sub(MOST_SHOWN));
    let adding = |on: bool| {
        let is_adding = is_adding.setter();
        move |()| is_adding.set(on)
    };
    let page = sandbox.clone();
    let onadd = move |step: Step| {
        let has_passed = step.at_ms < page.shown().now_ms();
        page.revise(with_step(page.shown().scenario(), step));
        if has_passed {
            page.notify("That time has passed, so the step runs only after a restart.");
        }
    };
    html! {
        <>
            <div class="drawer-tools">
                if script.len() > MOST_SHOWN {
                    <span class="muted">{format!("The {MOST_SHOWN} nearest of {}", counted(script.len() as u64, "step"))}</span>
                }
                <Button label="Add a step" icon={Glyph::Plus} onclick={adding(true)} />
            </div>
            if script.is_empty() {
                <p class="drawer-empty">{"A script acts at set times, the same way in every run: crash a server at 5 s, start it at 10 s."}</p>
            } else {
                <div class="drawer-scroll">
                    <ol class="script">{for order[first..].iter().take(MOST_SHOWN).map(|&index| row(&sandbox, &shown, index))}</ol>
                </div>
            }
            if *is_adding { <StepForm title="Add a script step" after_ms={shown.now_ms()} {onadd} onclose={adding(false)} /> }
        </>
    }
}

fn row(sandbox: &Sandbox, shown: &Simulation, index: usize) -> Html {
    let Step { at_ms, command } = &shown.scenario().script[index];
    let ((whole, fraction), label) = (clock_parts(*at_ms), verb_label(command.verb()));
    let arguments = command.arguments();
    let delete = {
        let (sandbox, scenario) = (sandbox.clone(), shown.scenario().clone());
        move |()| {
            let mut scenario = Scenario::clone(&scenario);
            scenario.script.remove(index);
            sandbox.revise(scenario);
        }
    };
    html! {
        <li>
            <span class="muted number">{&whole}{&fraction}</span>
            <span>if shown.has_run(index) { <Badge tone={Tone::Ok}>{"Done"}</Badge> } else { <Badge>{"To come"}</Badge> }</span>
            <strong>{&label}</strong>
            <span class="arguments">
                for (name, value) in arguments.iter() { <span><span class="muted">{name}{" "}</span>{plain(value)}{" "}</span> }
            </span>
            <IconButton label={format!("Delete the step {label} at {whole}{fraction}")} title="Delete this step" icon={Glyph::Trash} onclick={delete} />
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
