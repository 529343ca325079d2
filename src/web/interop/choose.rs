//! The dialog in which files are picked or text is pasted, and which says why they were refused.

use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::reading::ImportItem;
use crate::widgets::{Button, Dialog, Field, Glyph, Icon, Look, Note, Switch, Tone, typed, use_id};
use jms_sandbox_core::weblogic::InputError;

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
    let (files, folder, text) = (use_node_ref(), use_node_ref(), use_state(String::new));
    let (text_id, demo_id) = (use_id(), use_id());
    let pick = |picker: &NodeRef| {
        let picker = picker.clone();
        move |()| picker.cast::<HtmlElement>().iter().for_each(HtmlElement::click)
    };
    let onchange = Callback::from({
        let onsources = props.onsources.clone();
        move |event: Event| {
            let picker: HtmlInputElement = event.target_unchecked_into();
            let sources = ImportItem::picked(&picker);
            // Or picking the same file again, once it is mended, would be no change.
            picker.set_value("");
            if !sources.is_empty() {
                onsources.emit(sources);
            }
        }
    });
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
    let demo_help = "Makes up the servers and the like that the files do not declare, and adds a few clients, so that the domain moves at once. Export leaves them out.";
    html! {
        <Dialog title="Import WebLogic configuration" onclose={&props.onclose} {onsubmit} {actions}>
            if let Some(InputError { location, cause }) = &props.refusal {
                <div role="alert">
                    <Note tone={Tone::Danger}>
                        <p><strong>{super::summary::place(location)}</strong>{format!(": {cause}.")}</p>
                        <p>{"Nothing was imported. Your workspace is as it was."}</p>
                    </Note>
                </div>
            }
            <div class={classes!("import-target", props.is_dragging.then_some("ready"))}>
                <Icon glyph={Glyph::Upload} />
                <p role="status"><strong>{if props.is_reading { "Reading…" } else { "Drop files, a folder or a zip anywhere on the page" }}</strong></p>
                <p class="muted small">
                    {"A domain's "}<code>{"config.xml"}</code>{" with its "}<code>{"jms/*-jms.xml"}</code>
                    {", a module descriptor on its own, or WDT models with their "}<code>{".properties"}</code>{"."}
                </p>
                <div class="row wrap">
                    <Button label="Choose files…" onclick={pick(&files)} />
                    <Button label="Choose a folder…" icon={Glyph::Folder} onclick={pick(&folder)} />
                </div>
            </div>
            <Field id={&text_id} label="Or paste XML, YAML or JSON">
                <textarea id={&text_id} class="input mono import-text" spellcheck="false" autocomplete="off" value={(*text).clone()} {oninput} />
            </Field>
            <Field id={&demo_id} label="Add stand-ins and sample traffic" inline=true help={html! { {demo_help} }}>
                <Switch id={&demo_id} on={props.with_demo} onchange={&props.ondemo} />
            </Field>
            <p class="muted small">{"It opens as a new workspace. Nothing leaves this browser, and passwords are never kept."}</p>
            <input ref={files} type="file" multiple=true hidden=true aria-label="Configuration files" onchange={&onchange} />
            <input ref={folder} type="file" webkitdirectory=true hidden=true aria-label="Configuration folder" {onchange} />
        </Dialog>
    }
}
