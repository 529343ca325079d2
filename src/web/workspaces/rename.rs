//! The dialog that gives a workspace a new name.

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::sandbox::{use_model, use_sandbox};
use crate::widgets::{Dialog, Field, TextBox, confirm_buttons, use_id};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_web::workspace::taken_by;

#[derive(PartialEq, Properties)]
pub(super) struct RenameProps {
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn RenameDialog(RenameProps { onclose }: &RenameProps) -> Html {
    let (sandbox, shown, id) = (use_sandbox(), use_model(), use_id());
    let name = use_state(|| shown.scenario().name.clone());
    let taken = use_state(|| None);
    use_effect_with((sandbox.clone(), taken.setter()), |(sandbox, taken)| {
        let (sandbox, taken) = (sandbox.clone(), taken.clone());
        spawn_local(async move { taken.set(Some(sandbox.names(Some(&sandbox.workspace_id())).await)) });
    });
    // A name that was typed before the others are known would go unchecked.
    let Some(taken) = (*taken).clone() else { return Html::default() };
    let oncommit = {
        let name = name.setter();
        move |typed: String| {
            if typed.trim().is_empty() {
                return Err("A workspace needs a name.".to_owned());
            }
            if let Some(other) = taken_by(&taken, &typed) {
                return Err(format!("Another workspace is called “{other}”."));
            }
            name.set(typed.trim().to_owned());
            Ok(())
        }
    };
    let onsubmit = {
        // Read when it is needed: on a busy page, Enter can come before the render for the last key.
        let name = name.clone();
        onclose
            .reform(move |()| sandbox.revise(Scenario { name: (*name).clone(), ..Scenario::clone(shown.scenario()) }))
    };
    html! {
        <Dialog title="Rename the workspace" {onclose} {onsubmit} actions={confirm_buttons("Rename", onclose)}>
            <Field id={&id} label="Name"><TextBox id={&id} value={(*name).clone()} eager=true {oncommit} /></Field>
        </Dialog>
    }
}
