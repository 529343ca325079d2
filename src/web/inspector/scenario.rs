//! What the inspector shows with nothing selected: the scenario's own settings, and every finding.

use serde_json::Value;
use yew::prelude::*;

use super::findings::FindingList;
use super::form::{Fold, Form};
use super::summary::DomainSummary;
use super::why::Overview;
use crate::lead::KnobList;
use crate::sandbox::{use_model, use_sandbox};
use crate::widgets::{AttributeField, Choice, Field, Select, TextBox, use_id};
use jms_sandbox_core::domain::catalog::{LONG, MAX_TIME_MS};
use jms_sandbox_core::domain::{Attribute as A, ResourceKey};
use jms_sandbox_core::engine::{Dialect, Method, SecondConsumer};
use jms_sandbox_core::scenario::Scenario;

const SEED: A =
    A::number("seed", 0, LONG, "", "The same seed gives the same run. A new one counts from the next restart.");
const UNTIL: A = A::number(
    "untilMs",
    0,
    MAX_TIME_MS,
    "ms",
    "Where the run pauses here, and ends on the command line. Unset, it goes on.",
);

const WARM_UP: A =
    A::number("warmUpMs", 0, MAX_TIME_MS, "ms", "Latency and utilization leave out what is sent before this time.");

#[component]
pub(super) fn ScenarioForm() -> Html {
    let (sandbox, shown) = (use_sandbox(), use_model());
    let (name_id, description_id, dialect_id) = (use_id(), use_id(), use_id());
    let scenario = shown.scenario();
    let change = |apply: fn(&mut Scenario, Value)| {
        let sandbox = sandbox.clone();
        Callback::from(move |value: Value| {
            let mut scenario = Scenario::clone(sandbox.shown().scenario());
            apply(&mut scenario, value);
            sandbox.revise(scenario);
        })
    };
    let change_text = |apply| {
        let change = change(apply);
        move |text: String| {
            change.emit(text.trim().into());
            Ok(())
        }
    };
    fn text(value: Value) -> String {
        value.as_str().unwrap_or_default().to_owned()
    }
    let choose_dialect = change(|scenario, name| scenario.dialect = Dialect::named(&text(name)).unwrap_or_default());
    let in_force = shown.engine().dialect();
    html! {
        <>
            if scenario.imported.is_some() {
                <DomainSummary />
                <Fold title="Where messages go" open=false><Overview /></Fold>
            } else {
                <div class="padded"><p class="muted small">{"Select anything on the stage to watch it, ask why, change it or break it."}</p><Overview /></div>
            }
            if !shown.findings().is_empty() { <Fold title="Findings" open=true><FindingList /></Fold> }
            <Fold title="General" open={scenario.imported.is_none()}>
                <Field id={&name_id} label="Scenario Name">
                    <TextBox id={&name_id} value={scenario.name.clone()} oncommit={change_text(|scenario, name| scenario.name = text(name))} />
                </Field>
                <Field id={&description_id} label="Description">
                    <TextBox
                        id={&description_id}
                        value={scenario.description.clone()}
                        placeholder="A sentence above the stage: what to look at or try"
                        multiline=true
                        oncommit={change_text(|scenario, description| scenario.description = text(description))}
                    />
                </Field>
                <AttributeField attribute={&SEED} value={Value::from(scenario.seed)} brief=true onchange={change(|scenario, seed| scenario.seed = seed.as_u64().unwrap_or_default())} />
                <AttributeField attribute={&UNTIL} value={scenario.until_ms.map(Value::from)} brief=true onchange={change(|scenario, until| scenario.until_ms = until.as_u64())} />
                <AttributeField attribute={&WARM_UP} value={(scenario.warm_up_ms > 0).then(|| Value::from(scenario.warm_up_ms))} brief=true
                    onchange={change(|scenario, warm_up| scenario.warm_up_ms = warm_up.as_u64().unwrap_or_default())} />
            </Fold>
            <Fold title="Knobs" open=false set={scenario.controls.len()}><KnobList /></Fold>
            <Fold title="JMS dialect" open={scenario.dialect != Dialect::default()} set={usize::from(scenario.dialect != Dialect::default())}>
                <Field id={&dialect_id} label="Edition of JMS">
                    <Select
                        id={&dialect_id}
                        choices={Dialect::ALL.map(|dialect| Choice::worded(dialect.name(), dialect.label())).to_vec()}
                        value={scenario.dialect.name()}
                        onchange={choose_dialect.reform(Value::from)}
                    />
                </Field>
                if in_force != scenario.dialect { <p class="muted small">{format!("The script has since chosen {}.", in_force.label())}</p> }
                {dialect_table(in_force)}
            </Fold>
            <Form resource={ResourceKey::domain()} />
        </>
    }
}

/// Oldest first. Each method has a line of its own above its cells, for the names are long.
fn dialect_table(chosen: Dialect) -> Html {
    let editions = [
        (Dialect::Jms11, "1.1"),
        (Dialect::Draft, "Draft"),
        (Dialect::AltA, "Alt A"),
        (Dialect::AltB, "Alt B"),
        (Dialect::Final, "2.0"),
    ];
    let cell = |dialect: Dialect, method| {
        let (text, tone) = match dialect.second_consumer(method) {
            SecondConsumer::OwnCopy => ("copy", "neutral"),
            SecondConsumer::Joins => ("joins", "ok"),
            SecondConsumer::Refused => ("refused", "danger"),
            SecondConsumer::Absent => ("absent", "neutral"),
        };
        html! { <td class={classes!(tone, (dialect == chosen).then_some("chosen"))}>{text}</td> }
    };
    html! {
        <table class="dialects">
            <caption class="field-help">{"Whether a second consumer on a subscription gets its own copy, joins the first, or is refused."}{" "}<span class="rule">{"DIALECT"}</span></caption>
            <thead><tr>for (dialect, name) in editions { <th scope="col" class={(dialect == chosen).then_some("chosen")}>{name}</th> }</tr></thead>
            for method in Method::ALL {
                <tbody>
                    <tr><th scope="rowgroup" colspan="5" class="mono">{method.name()}</th></tr>
                    <tr>for (dialect, _) in editions { {cell(dialect, method)} }</tr>
                </tbody>
            }
        </table>
    }
}
