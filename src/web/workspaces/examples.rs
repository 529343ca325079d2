//! The gallery of built-in examples.

use std::rc::Rc;

use yew::prelude::*;

use crate::compare::{CompareDialog, use_compare_opener};
use crate::panels::{Panel, use_panels};
use crate::sandbox::use_sandbox;
use crate::stage::Thumbnail;
use crate::timebar::{HANDS_ON, use_open_panel};
use crate::widgets::{Button, Dialog, Glyph, Look};
use jms_sandbox::EXAMPLES;
use jms_sandbox_core::scenario::{Example, Scenario};
use jms_sandbox_core::study::compare::Comparison;

#[component]
pub(crate) fn ExamplesButton() -> Html {
    let is_open = use_state_eq(|| false);
    let show = |shown| {
        let is_open = is_open.setter();
        move |()| is_open.set(shown)
    };
    html! {
        <>
            <Button label="Examples" icon={Glyph::Book} look={Look::Quiet} onclick={show(true)} />
            if *is_open { <ExamplesDialog onclose={show(false)} /> }
        </>
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct ExamplesDialogProps {
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn ExamplesDialog(ExamplesDialogProps { onclose }: &ExamplesDialogProps) -> Html {
    let (sandbox, compare, panels) = (use_sandbox(), use_compare_opener(), use_panels());
    let drawer = use_open_panel().setter();
    let card = |example: &Example| {
        let (sandbox, compare, panels, scenario) =
            (sandbox.clone(), compare.clone(), panels.clone(), Rc::new(example.scenario()));
        let Scenario { name, description, .. } = &*scenario;
        let (opened, drawer) = (scenario.clone(), drawer.clone());
        let onclick = onclose.reform(move |_| {
            panels.choose(Panel::Tools, true);
            // Without clients of its own, nothing happens until a person makes the calls.
            if !opened.model.iter().any(|resource| resource.key.kind.is_client()) {
                drawer.set(Some(HANDS_ON));
            }
            match Comparison::of(opened.clone()) {
                Ok(comparison) => {
                    compare.set(Some(CompareDialog::View { comparison: comparison.into(), is_own: false }))
                }
                Err(_) => sandbox.create_workspace(Scenario::clone(&opened), true),
            }
        });
        html! {
            <button type="button" class="example" aria-label={name.clone()} aria-description={description.clone()} {onclick}>
                <Thumbnail scenario={scenario.clone()} />
                <span class="grow"><strong>{name}</strong>{" "}<span class="muted small">{description}</span></span>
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
