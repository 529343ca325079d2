//! A producer's traffic: its curve, the presets, and the fields that stretch it.

use serde_json::json;
use yew::prelude::*;

use super::curve::CurveEditor;
use super::paste::PasteDialog;
use super::{nothing, part, set_all};
use crate::sandbox::{use_model, use_sandbox};
use crate::selection::{Selection, use_selection};
use crate::widgets::{Button, Choice, Glyph, Look, Select, Switch, TextBox, use_id};
use jms_sandbox_core::domain::catalog::client as attr;
use jms_sandbox_core::domain::{Kind, MAX_PER_SECOND};
use jms_sandbox_core::plural::{duration, grouped};
use jms_sandbox_web::lab::traffic::{Preset, Traffic};
use jms_sandbox_web::lab::typed::{duration_ms, number};

#[component]
pub(super) fn TrafficPart() -> Html {
    let (sandbox, shown, selection) = (use_sandbox(), use_model(), use_selection());
    let (chosen, is_pasting, ids) =
        (use_state_eq(String::new), use_state(|| false), [use_id(), use_id(), use_id(), use_id()]);
    use_effect_with(((*selection).clone(), chosen.setter()), |(selection, chosen)| match selection {
        Selection::Resource(key) if key.kind == Kind::Producer => chosen.set(key.name.to_string()),
        _ => {}
    });
    let producers: Vec<_> = shown.model().of_kind(Kind::Producer).collect();
    let Some(producer) = producers.iter().find(|it| *it.key.name == **chosen).or(producers.first()) else {
        return part("Traffic", Html::default(), nothing("Add a producer, and draw its traffic here."));
    };
    let (values, keys) = (&producer.attributes, [producer.key.clone()]);
    let traffic = Traffic::of(values);
    let set = Callback::from(move |values| set_all(&sandbox, &keys, &values));
    let draw = set.reform(|traffic: Traffic| traffic.attributes());
    let pasting = |is_on| {
        let is_pasting = is_pasting.setter();
        move |()| is_pasting.set(is_on)
    };
    let choices: Vec<_> = producers.iter().map(|it| Choice::new(&it.key.name)).collect();
    let preset = |(preset, label, title): (Preset, &'static str, &'static str)| {
        let (traffic, count) = (traffic.like(preset), values.limit(&attr::COUNT));
        // With its count kept, the producer would be done before the shape showed.
        let onclick = set.reform(move |()| {
            let mut values = traffic.attributes();
            count.inspect(|_| values[attr::COUNT.name] = json!(null));
            values
        });
        html! { <Button {label} {title} look={Look::Quiet} {onclick} /> }
    };
    let tools = html! {
        <>
            <Select label="Producer" {choices} value={producer.key.name.clone()} onchange={move |name| chosen.set(name)} />
            <span class="presets">
                {for Preset::ALL.map(preset)}
                <Button label="Paste" title="Times and counts from a monitoring tool or a spreadsheet" icon={Glyph::Table} look={Look::Quiet} onclick={pasting(true)} />
            </span>
        </>
    };
    let [(peaked, to_peak), (stretched, to_length), (repeated, to_repeat)] =
        [(); 3].map(|()| (traffic.clone(), draw.clone()));
    let set_peak = move |text: String| {
        let peak = number(&text).filter(|&peak| peak > 0.0 && peak <= MAX_PER_SECOND);
        peak.map(|peak| to_peak.emit(peaked.with_peak(peak)))
            .ok_or_else(|| format!("Give a rate above 0, and up to {}.", grouped(MAX_PER_SECOND as u64)))
    };
    let set_length = move |text: String| match duration_ms(&text)? {
        0..100 => Err("Give 100 ms or more.".to_owned()),
        length_ms => {
            to_length.emit(stretched.with_length(length_ms));
            Ok(())
        }
    };
    let (is_curve, instances) = (traffic.points.len() > 1, values.amount(&attr::INSTANCES));
    let facts = [
        (instances > 1).then(|| format!("for each of {instances} instances")),
        values.limit(&attr::COUNT).map(|count| format!("until {} are sent", grouped(count))),
        values.limit(&attr::STOP).map(|stop_ms| format!("until it stops at {}", duration(stop_ms as f64))),
    ];
    let caption =
        ["Messages a second".to_owned()].into_iter().chain(facts.into_iter().flatten()).collect::<Vec<_>>().join(", ");
    let body = html! {
        <>
            <CurveEditor traffic={traffic.clone()} {caption} onchange={&draw} />
            <div class="curve-fields">
                <span><label for={&ids[0]}>{if is_curve { "Peak" } else { "Rate" }}</label><TextBox id={&ids[0]} value={traffic.peak().to_string()} unit="per s" oncommit={set_peak} /></span>
                if is_curve {
                    <span><label for={&ids[1]}>{"Length"}</label><TextBox id={&ids[1]} value={duration(traffic.length_ms() as f64)} oncommit={set_length} /></span>
                    <span><Switch id={&ids[2]} on={traffic.repeat_ms.is_some()} onchange={move |on| to_repeat.emit(repeated.repeating(on))} /><label for={&ids[2]}>{"Repeat"}</label></span>
                }
                <span title="Poisson arrivals: the same rate, in the clumps and gaps that independent customers make">
                    <Switch id={&ids[3]} on={values.is(&attr::ARRIVALS, "Poisson")} onchange={set.reform(|on: bool| json!({ attr::ARRIVALS.name: on.then_some("Poisson") }))} />
                    <label for={&ids[3]}>{"Random"}<span class="visually-hidden">{" arrivals"}</span></label>
                </span>
            </div>
            if *is_pasting { <PasteDialog onuse={draw} onclose={pasting(false)} /> }
        </>
    };
    part("Traffic", tools, body)
}
