//! The load lab: traffic, work, faults and goals in the drawer, and the way on to comparisons, sweeps and the report.

mod curve;
mod faults;
mod goals;
mod paste;
mod report;
mod setting;
mod study;
mod sweep;
mod traffic;
mod work;
pub(crate) mod worker;

use yew::prelude::*;

pub(crate) use setting::{PickedSetting, SettingPicker};
pub(crate) use study::use_study;

use crate::compare::{CompareDialog, use_compare_opener};
use crate::sandbox::{Sandbox, use_model};
use crate::timebar::{LOAD_LAB, use_open_panel};
use crate::widgets::{Button, Glyph, Look};
use jms_sandbox_core::domain::ResourceKey;
use jms_sandbox_core::scenario::Edit;

#[component]
pub(crate) fn LabButton() -> Html {
    let open = use_open_panel();
    let is_open = *open == Some(LOAD_LAB);
    html! {
        <span class="lab-button">
            <Button label={LOAD_LAB} title="Traffic, slow servers, goals, sweeps and the report" icon={Glyph::Gauge} look={Look::Quiet}
                pressed={is_open} onclick={move |()| open.set((!is_open).then_some(LOAD_LAB))} />
        </span>
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Sweep,
    Report,
}

#[component]
pub(crate) fn LabPanel() -> Html {
    let (shown, compare, tool) = (use_model(), use_compare_opener(), use_state(|| None));
    let show = |next| {
        let tool = tool.setter();
        move |()| tool.set(next)
    };
    let (variants, disabled) =
        (shown.scenario().compare.clone(), !shown.can_run() || PickedSetting::first(shown.model()).is_none());
    html! {
        <>
            <div class="drawer-tools lab-tools">
                <Button label="Compare" title="Run two to four variants side by side" icon={Glyph::Compare} {disabled}
                    onclick={move |()| compare.set(Some(CompareDialog::Editor(variants.clone())))} />
                <Button label="Sweep" title="Try many values of a setting, and find the first that meets the goals" icon={Glyph::Curve} {disabled} onclick={show(Some(Tool::Sweep))} />
                <Button label="Report" title="One page to print or pass on" icon={Glyph::Page} {disabled} onclick={show(Some(Tool::Report))} />
            </div>
            <div class="lab"><traffic::TrafficPart /><work::WorkPart /><faults::FaultsPart /><goals::GoalsPart /></div>
            if *tool == Some(Tool::Sweep) { <sweep::SweepDialog onclose={show(None)} /> }
            if *tool == Some(Tool::Report) { <report::ReportDialog onclose={show(None)} /> }
        </>
    }
}

/// One column of the lab. `tools` stand beside its title.
fn part(title: &'static str, tools: Html, body: Html) -> Html {
    html! {
        <section class={format!("lab-part lab-{}", title.to_lowercase())} aria-label={title}>
            <div class="lab-head"><h2>{title}</h2>{tools}</div>
            {body}
        </section>
    }
}

fn nothing(text: &'static str) -> Html {
    html! { <p class="chart-empty muted small">{text}</p> }
}

/// As one undo step.
fn set_all(sandbox: &Sandbox, keys: &[ResourceKey], values: &serde_json::Value) {
    let edits: Vec<_> = keys.iter().map(|key| Edit::set(key, values.clone())).collect();
    sandbox.edit(&edits).unwrap_or_else(|reason| sandbox.notify(reason));
}
