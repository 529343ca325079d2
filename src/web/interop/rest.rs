//! A resource as WebLogic's REST API has it, in a box that also takes a pasted bean.

use serde_json::Value;
use yew::prelude::*;

use super::copy::CopyButton;
use crate::sandbox::{use_model, use_sandbox};
use crate::widgets::{Button, Field, Look, Note, Tone, typed, use_id};
use jms_sandbox_core::domain::ResourceKey;
use jms_sandbox_core::scenario::Edit;
use jms_sandbox_core::weblogic::rest;

#[derive(PartialEq, Properties)]
pub(crate) struct RestProps {
    pub resource: ResourceKey,
}

#[component]
pub(crate) fn RestJson(RestProps { resource: key }: &RestProps) -> Html {
    let (sandbox, shown, id) = (use_sandbox(), use_model(), use_id());
    let (draft, outcome) = (use_state(|| None::<String>), use_state(|| None::<Result<String, String>>));
    let Some(resource) = shown.model().get(key) else { return html! {} };
    let json = rest::show(shown.model(), resource).map(|json| format!("{json:#}")).unwrap_or_default();
    let oninput = {
        let (draft, outcome) = (draft.setter(), outcome.setter());
        move |event: InputEvent| {
            draft.set(Some(typed(&event)));
            outcome.set(None);
        }
    };
    let apply = {
        let (draft, outcome, shown, resource) = (draft.clone(), outcome.setter(), shown.clone(), resource.clone());
        move |()| {
            let applied = rest::paste(shown.model(), &resource, draft.as_deref().unwrap_or_default())
                .map_err(|error| error.to_string())
                .and_then(|paste| {
                    let changes = paste.changes.iter().map(|(attribute, value)| (attribute.name, value.clone()));
                    sandbox
                        .edit(&[Edit::set(&resource.key, changes.collect::<Value>())])
                        .map_err(|error| error.to_string())?;
                    draft.set(None);
                    Ok(report(&paste))
                });
            outcome.set(Some(applied));
        }
    };
    let revert = {
        let (draft, outcome) = (draft.setter(), outcome.setter());
        move |()| {
            draft.set(None);
            outcome.set(None);
        }
    };
    let invalid = matches!(*outcome, Some(Err(_))).to_string();
    let help = html! { {"Paste a bean, a child bean or only a few attributes in its place. What you leave out stays as it is."} };
    html! {
        <>
            <Field id={&id} label="Bean as JSON" {help}>
                <textarea id={&id} class="input mono rest-json" spellcheck="false" wrap="off" aria-invalid={invalid} aria-describedby={format!("{id}-help")}
                    value={(*draft).clone().unwrap_or_else(|| json.clone())} {oninput} />
            </Field>
            <div class="row wrap">
                <Button label="Apply" look={Look::Primary} disabled={draft.is_none()} onclick={apply} />
                if draft.is_some() { <Button label="Revert" onclick={revert} /> } else { <CopyButton text={json} /> }
            </div>
            <div role="status">
                if let Some(Ok(report)) = &*outcome { <Note tone={Tone::Ok}>{report}</Note> }
                if let Some(Err(cause)) = &*outcome { <Note tone={Tone::Danger}>{"Nothing is changed. "}{cause}</Note> }
            </div>
        </>
    }
}

fn report(rest::Paste { changes, notes }: &rest::Paste) -> String {
    let labels: Vec<_> = changes.iter().map(|(attribute, _)| attribute.label()).collect();
    let changed = if labels.is_empty() {
        "It has these values already.".to_owned()
    } else {
        format!("Changed {}.", labels.join(", "))
    };
    let ignored: Vec<_> = notes.iter().map(|note| &*note.text).collect();
    if ignored.is_empty() { changed } else { format!("{changed} Not modelled: {}", ignored.join(" ")) }
}
