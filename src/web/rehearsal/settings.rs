//! What a rehearsal tries and forbids. A change rehearses again.

use yew::prelude::*;

use super::use_rehearsing;
use crate::sandbox::use_model;
use crate::widgets::{Checklist, Choice, Field, Switch, TextBox, use_id};
use jms_sandbox_core::plural::duration;
use jms_sandbox_core::study::figure::heading;
use jms_sandbox_core::study::rehearsal::{Harm, RehearsalOptions};
use jms_sandbox_web::lab::typed::duration_ms;

#[component]
pub(super) fn Settings() -> Html {
    let (rehearsing, shown, [outage_id, forbid_id, pairs_id]) =
        (use_rehearsing(), use_model(), [use_id(), use_id(), use_id()]);
    let section = use_node_ref();
    use_effect_with(section.clone(), |section| {
        section.cast::<web_sys::HtmlElement>().map_or((), |it| drop(it.focus()))
    });
    let settings = &shown.scenario().rehearsal;
    let [timed, forbidding, paired] = [(); 3].map(|()| rehearsing.clone());
    let oncommit = move |text: String| {
        let outage_ms = Some(text.trim()).filter(|text| !text.is_empty()).map(duration_ms).transpose()?;
        timed.change_settings(|settings| settings.outage_ms = outage_ms.map(|ms| ms.max(1)));
        Ok(())
    };
    let forbid = move |names: Vec<String>| {
        let harms = Harm::ALL.into_iter().filter(|harm| names.iter().any(|name| name == harm.name()));
        forbidding.change_settings(|settings| settings.forbid = Some(harms.collect()));
    };
    let pair = move |pairs| {
        paired.0.options.set(RehearsalOptions { pairs });
        paired.rehearse();
    };
    let value = settings.outage_ms.map(|ms| duration(ms as f64)).unwrap_or_default();
    let choices = Harm::ALL.map(|harm| Choice::worded(harm.name(), heading(harm.name()))).to_vec();
    let picked: Vec<_> = settings.forbidden().iter().map(|harm| harm.name().to_owned()).collect();
    html! {
        <section ref={section} tabindex="-1" class="rehearsal-settings stack" aria-label="Settings">
            <Field id={&outage_id} label="Outage" help={html! { {"How long each fault lasts. Unset, it outlasts the domain's own failover."} }}>
                <TextBox id={&outage_id} {value} placeholder="such as 5 min" {oncommit} />
            </Field>
            <Field id={&pairs_id} label="Two failures at once" inline=true help={html! { {"Also tries every two that overlap, which takes much longer."} }}>
                <Switch id={&pairs_id} on={rehearsing.0.options.get().pairs} onchange={pair} />
            </Field>
            <Field id={&forbid_id} label="Forbidden harms">
                <Checklist id={&forbid_id} {choices} {picked} onchange={forbid} />
            </Field>
            <dl class="small">for harm in Harm::ALL { <dt>{heading(harm.name())}</dt><dd class="muted">{harm.help()}</dd> }</dl>
        </section>
    }
}
