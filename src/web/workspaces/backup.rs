//! The workspace menu's entries for a backup.

use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::saving::EVICTION;
use crate::sandbox::{Sandbox, use_controls};
use crate::widgets::{Glyph, MenuItem};

#[component]
pub(super) fn BackupItems() -> Html {
    let sandbox = use_controls();
    let call = |action: fn(&Sandbox)| {
        let sandbox = sandbox.clone();
        move |()| action(&sandbox)
    };
    html! {
        <>
            <MenuItem label="Back up all workspaces" hint={sandbox.may_be_evicted().then_some(AttrValue::Static(EVICTION))} icon={Glyph::Download} onclick={call(Sandbox::back_up)} />
            <MenuItem label="Restore a backup…" icon={Glyph::Upload} onclick={call(pick_backup)} />
        </>
    }
}

/// The menu closes while the picker is open, so the input is no part of it.
fn pick_backup(sandbox: &Sandbox) {
    let input: HtmlInputElement =
        gloo::utils::document().create_element("input").expect("it is a tag name").unchecked_into();
    input.set_type("file");
    input.set_accept(".json");
    let (sandbox, picker) = (sandbox.clone(), input.clone());
    let on_change = EventListener::once(&input, "change", move |_| {
        if let Some(file) = picker.files().and_then(|files| files.get(0)) {
            spawn_local(async move { sandbox.restore(&file.into()).await });
        }
    });
    on_change.forget();
    input.click();
}
