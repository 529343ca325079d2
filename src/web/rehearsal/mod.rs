//! Failure rehearsal: the matrix and the repair in a dialog, and a harm's witness beside the stage.

mod dialog;
mod handle;
mod matrix;
mod repair;
mod settings;
mod witness;

use yew::html::ChildrenProps;
use yew::prelude::*;

pub(crate) use witness::WitnessPanel;

use crate::interop::ExportDialog;
use crate::sandbox::{use_controls, use_model};
use crate::widgets::{Button, Glyph, Tone};
use handle::{Rehearsing, State, View};
use jms_sandbox_core::study::rehearsal::Rehearsal;

/// Draws the rehearsal above its children. The rehearsal goes on while it is closed, and ends with its workspace.
#[component]
pub(crate) fn RehearsalProvider(props: &ChildrenProps) -> Html {
    let (sandbox, _shown, render, version) = (use_controls(), use_model(), use_force_update(), use_mut_ref(|| 0));
    let state = use_memo((), |()| {
        let version = version.clone();
        let changed = move |()| {
            *version.borrow_mut() += 1;
            render.force_update();
        };
        State::new(sandbox, changed.into())
    });
    if state.follow() {
        *version.borrow_mut() += 1;
    }
    let (view, rehearsing) = (state.view.get(), Rehearsing(state, *version.borrow()));
    let onclose = rehearsing.on(|it| it.show(View::Closed));
    html! {
        <ContextProvider<Rehearsing> context={rehearsing}>
            {props.children.clone()}
            if matches!(view, View::Matrix | View::Repair) { <dialog::RehearsalDialog /> }
            if view == View::Export { <ExportDialog {onclose} /> }
        </ContextProvider<Rehearsing>>
    }
}

#[hook]
pub(crate) fn use_rehearsing() -> Rehearsing {
    use_context().expect("a RehearsalProvider is above every panel")
}

/// For the top bar.
#[component]
pub(crate) fn RehearseButton() -> Html {
    let onclick = use_rehearsing().on(Rehearsing::open);
    html! { <Button label="Rehearse" title="Try every failure: what happens if any one thing dies?" icon={Glyph::Bolt} {onclick} /> }
}

fn tone_of(results: &Rehearsal) -> Tone {
    match results.survived() == results.rows.len() {
        _ if !results.has_traffic => Tone::Warn,
        true if !results.harm_anyway.is_empty() => Tone::Warn,
        true if results.is_complete() => Tone::Ok,
        true => Tone::Neutral,
        false => Tone::Danger,
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct RehearsalSummaryProps {
    /// Hears that the rehearsal opens.
    #[prop_or_default]
    pub onopen: Callback<()>,
}

/// The headline while it holds, or else an invitation.
#[component]
pub(crate) fn RehearsalSummary(RehearsalSummaryProps { onopen }: &RehearsalSummaryProps) -> Html {
    let (rehearsing, onopen) = (use_rehearsing(), onopen.clone());
    let rehearser = rehearsing.rehearser();
    let results =
        rehearser.as_ref().filter(|it| !it.is_stale()).and_then(|it| it.results()).filter(|it| it.is_complete());
    let (tone, text, label) = match results {
        Some(results) => (tone_of(results), results.headline(), "Show the rehearsal"),
        None => (Tone::Accent, "What happens if any one thing dies?".to_owned(), "Try every failure"),
    };
    let is_due = results.is_none() && rehearser.as_ref().is_some_and(|it| !it.is_rehearsing());
    let onclick = rehearsing.on(move |it| {
        onopen.emit(());
        if is_due { it.open_then(Rehearsing::rehearse) } else { it.open() }
    });
    html! {
        <div class={classes!("rehearsal-summary", tone.class())}>
            <p class="grow">{text}</p>
            <Button {label} icon={Glyph::Bolt} {onclick} />
        </div>
    }
}
