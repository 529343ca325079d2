//! The dialogs behind the workspace menu: the examples, and a new name.

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::compare::{CompareDialog, use_compare_opener};
use crate::sandbox::{use_model, use_sandbox};
use crate::widgets::{Dialog, Field, TextBox, confirm_buttons, use_id};
use jms_sandbox::EXAMPLES;
use jms_sandbox_core::scenario::{Example, Scenario};
use jms_sandbox_core::study::compare::Comparison;
use jms_sandbox_web::workspace::taken_by;

#[derive(PartialEq, Properties)]
pub(super) struct ExamplesDialogProps {
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn ExamplesDialog(ExamplesDialogProps { onclose }: &ExamplesDialogProps) -> Html {
    let (sandbox, compare) = (use_sandbox(), use_compare_opener());
    let card = |example: &'static Example| {
        let (sandbox, Scenario { name, description, .. }) = (sandbox.clone(), example.scenario());
        let compare = compare.clone();
        let onclick = onclose.reform(move |_| match Comparison::of(example.scenario().into()) {
            Ok(comparison) => compare.set(Some(CompareDialog::View { comparison: comparison.into(), is_own: false })),
            Err(_) => sandbox.create_workspace(example.scenario(), true),
        });
        html! {
            <button type="button" class="example" aria-label={name.clone()} aria-description={description.clone()} {onclick}>
                <strong>{name}</strong><span class="muted small">{description}</span>
            </button>
        }
    };
    html! {
        <Dialog title="Examples" wide=true {onclose}>
            <p class="muted">{"A comparison opens above your workspace, and any other example as a new one. The one you are in is kept."}</p>

            for group in EXAMPLES.chunk_by(|one, next| one.subject == next.subject) {
                <h3 class="eyebrow">{group[0].subject}</h3>
                <div class="examples">{for group.iter().map(card)}</div>
            }
        </Dialog>
    }
}

#[component]
pub(super) fn RenameDialog(ExamplesDialogProps { onclose }: &ExamplesDialogProps) -> Html {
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
