//! The dialog that adds or changes a caption.

use serde_json::Value;
use yew::prelude::*;

use super::step_form::AT;
use crate::sandbox::use_model;
use crate::widgets::{AttributeField, Choice, Dialog, Field, Note, Select, TextBox, Tone, confirm_buttons, use_id};
use jms_sandbox_core::domain::Kind;
use jms_sandbox_core::scenario::{Caption, MAX_CAPTION_CHARS};

#[derive(PartialEq, Properties)]
pub(super) struct CaptionFormProps {
    pub caption: Caption,
    pub is_new: bool,
    pub onsave: Callback<Caption>,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn CaptionForm(CaptionFormProps { caption, is_new, onsave, onclose }: &CaptionFormProps) -> Html {
    let (shown, text_id, focus_id, render) = (use_model(), use_id(), use_id(), use_force_update());
    // Enter commits a field and submits before the next render, so the caption is no state.
    let (caption, is_refused) = (use_mut_ref(|| caption.clone()), use_state_eq(|| false));
    let change = |apply: fn(&mut Caption, Value)| {
        let (caption, render) = (caption.clone(), render.clone());
        Callback::from(move |value| {
            apply(&mut caption.borrow_mut(), value);
            render.force_update();
        })
    };
    let set_text = change(|caption, text| caption.text = text.as_str().unwrap_or_default().trim().to_owned());
    let oncommit = move |text: String| match text.trim().chars().count() {
        ..=MAX_CAPTION_CHARS => {
            set_text.emit(text.into());
            Ok(())
        }
        _ => Err(format!("A caption has at most {MAX_CAPTION_CHARS} characters.")),
    };
    let set_focus = change(|caption, picked| {
        let parts = picked.as_str().and_then(|picked| picked.split_once(' '));
        caption.focus = parts.and_then(|(kind, name)| Some((Kind::from_key(kind)?, name.to_owned())));
    });
    let onsubmit = {
        let (caption, is_refused, onsave, onclose) =
            (caption.clone(), is_refused.setter(), onsave.clone(), onclose.clone());
        move |()| match caption.borrow().clone() {
            caption if caption.text.is_empty() => is_refused.set(true),
            caption => {
                onsave.emit(caption);
                onclose.emit(());
            }
        }
    };
    let has_box = |kind: &&Kind| {
        kind.is_destination()
            || kind.client().is_some()
            || matches!(kind, Kind::Cluster | Kind::Server | Kind::JmsServer | Kind::SafAgent | Kind::SafRemoteContext)
    };
    let resources = Kind::ALL.iter().filter(has_box).flat_map(|&kind| shown.model().of_kind(kind));
    let subjects = resources.map(|it| {
        Choice::worded(format!("{} {}", it.key.kind.key(), it.key.name), it.key.name.clone()).under(it.key.kind.label())
    });
    let choices: Vec<_> = [Choice::worded("", "The whole stage")].into_iter().chain(subjects).collect();
    let Caption { at_ms, text, focus } = caption.borrow().clone();
    html! {
        <Dialog title={if *is_new { "Add a caption" } else { "Change the caption" }} {onclose} {onsubmit} actions={confirm_buttons(if *is_new { "Add" } else { "Save" }, onclose)}>
            <Field id={&text_id} label="Text"><TextBox id={&text_id} value={text} multiline=true eager=true {oncommit} /></Field>
            <AttributeField attribute={&AT} value={Value::from(at_ms)} brief=true onchange={change(|caption, at_ms| caption.at_ms = at_ms.as_u64().unwrap_or(0))} />
            <Field id={&focus_id} label="It speaks of" inline=true help={Html::from("The stage points at this while the caption is up.")}>
                <Select id={&focus_id} {choices} value={focus.map(|(kind, name)| format!("{} {name}", kind.key())).unwrap_or_default()} onchange={set_focus.reform(Value::from)} />
            </Field>
            if *is_refused { <div role="alert"><Note tone={Tone::Danger}>{"The caption needs a text."}</Note></div> }
        </Dialog>
    }
}
