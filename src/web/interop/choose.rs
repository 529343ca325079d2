//! The dialog in which files are picked or text is pasted, and which says why they were refused.

use yew::prelude::*;

use super::pickers::Pickers;
use super::reading::ImportItem;
use crate::widgets::{Button, Dialog, Field, Glyph, Icon, Look, Note, Switch, Tone, typed, use_id};
use jms_sandbox_core::weblogic::InputError;

const KINDS: [(&str, &str); 3] = [
    ("Domain", "config.xml with its jms folder, WDT models, Kubernetes manifests, WLST scripts"),
    ("Applications", "Bean descriptors, jar, war or ear, deployment plans, Spring XML, Spring Boot properties"),
    ("Runtime", "REST JSON of a running server, message life-cycle logs"),
];

#[derive(PartialEq, Properties)]
pub(super) struct ChooseProps {
    pub refusal: Option<InputError>,
    pub with_demo: bool,
    pub is_dragging: bool,
    pub is_reading: bool,
    pub ondemo: Callback<bool>,
    pub onsources: Callback<Vec<ImportItem>>,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn ChooseDialog(props: &ChooseProps) -> Html {
    let (text, text_id, demo_id) = (use_state(String::new), use_id(), use_id());
    let oninput = {
        let text = text.setter();
        move |event: InputEvent| text.set(typed(&event))
    };
    let onsubmit = {
        let text = (*text).clone();
        props.onsources.reform(move |()| vec![ImportItem::Pasted(text.clone())])
    };
    let actions = html! {
        <>
            <Button label="Cancel" onclick={&props.onclose} />
            <Button label="Import the text" look={Look::Primary} submit=true disabled={text.trim().is_empty()} />
        </>
    };
    let demo_help = "Makes up the servers and the like that the files do not declare, and adds clients where yours are missing, so that the domain moves at once. Export leaves them out.";
    html! {
        <Dialog title="Import WebLogic configuration" onclose={&props.onclose} {onsubmit} {actions}>
            if let Some(error) = &props.refusal {
                <div role="alert">
                    <Note tone={Tone::Danger}>
                        {super::summary::refusal(error)}
                        <p>{"Nothing was imported. Your workspace is as it was."}</p>
                    </Note>
                </div>
            }
            <div class={classes!("import-target", props.is_dragging.then_some("ready"))}>
                <Icon glyph={Glyph::Upload} />
                <p role="status"><strong>{if props.is_reading { "Reading…" } else { "Drop files, folders or archives anywhere" }}</strong></p>
                <Pickers label="Configuration" onsources={&props.onsources} />
            </div>
            <dl class="import-kinds" aria-label="Any mix of these">
                for (what, kinds) in KINDS { <dt>{what}</dt><dd>{kinds}</dd> }
            </dl>
            <Field id={&text_id} label="Or paste XML, YAML or JSON">
                <textarea id={&text_id} class="input mono import-text" placeholder="A WLST script or a log works too" spellcheck="false" autocomplete="off" value={(*text).clone()} {oninput} />
            </Field>
            <Field id={&demo_id} label="Add stand-ins and sample traffic" inline=true help={html! { {demo_help} }}>
                <Switch id={&demo_id} on={props.with_demo} onchange={&props.ondemo} />
            </Field>
            <p class="muted small">{"It opens as a new workspace; runtime figures can also fill in this one. Nothing leaves this browser, and passwords are never kept."}</p>
        </Dialog>
    }
}
