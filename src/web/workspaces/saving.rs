//! Says whether the workspace is being saved and, if not, why and what to do about it.

use yew::prelude::*;

use super::save;
use crate::web::sandbox::{Sandbox, Saving, use_controls};
use crate::web::storage::StorageError;
use crate::web::widgets::{Badge, Button, Glyph, Icon, Tone};

#[component]
pub(super) fn SavingMark() -> Html {
    let sandbox = use_controls();
    match sandbox.saving() {
        Saving::Opening => Html::default(),
        Saving::On => {
            html! { <span class="saved muted small"><Icon glyph={Glyph::Check} />{"Saved in this browser"}</span> }
        }
        Saving::Visiting => html! { <Badge>{"Not saved"}</Badge> },
        Saving::Off(_) if sandbox.is_watching() => html! { <Badge>{"Watching"}</Badge> },
        Saving::Off(_) => html! { <Badge tone={Tone::Warn}>{"Not saved"}</Badge> },
    }
}

/// Above the stage for as long as the workspace is not being saved.
#[component]
pub(crate) fn SavingBanner() -> Html {
    let sandbox = use_controls();
    let button = |label: &'static str, action: fn(&Sandbox)| {
        let sandbox = sandbox.clone();
        html! { <Button {label} onclick={move |()| action(&sandbox)} /> }
    };
    if sandbox.is_visiting() {
        return html! {
            <div class="banner visiting" role="status">
                <Icon glyph={Glyph::Info} />
                <p class="grow"><strong>{"You are visiting."}</strong>{" Your workspaces stay as they are."}</p>
                {button("Keep as a workspace", Sandbox::keep_visit)}
                {button(if sandbox.has_home() { "Go back" } else { "Go to my workspaces" }, Sandbox::leave_visit)}
            </div>
        };
    }
    let Saving::Off(error) = sandbox.saving() else { return Html::default() };
    let in_memory = "The sandbox goes on in memory; what you do now is gone after a reload.";
    let (consequence, actions) = match error {
        StorageError::Elsewhere => (
            if sandbox.is_watching() {
                "You are watching what it stores, which leaves out non-persistent messages."
            } else {
                "Nothing that you do here is saved."
            },
            [button("Open a copy", Sandbox::duplicate_workspace), button("Take over", Sandbox::take_over_workspace)],
        ),
        StorageError::Newer => (
            in_memory,
            [button("Download the data", |sandbox| sandbox.download_stored(None)), button("Save as YAML", save)],
        ),
        StorageError::Full | StorageError::Removed | StorageError::Blocked(_) => {
            (in_memory, [button("Try again", Sandbox::retry_saving), button("Save as YAML", save)])
        }
    };
    html! {
        <div class="banner unsaved" role="alert">
            <Icon glyph={Glyph::Warning} />
            <p class="grow"><strong>{error.to_string()}</strong>{" "}{consequence}</p>
            {for actions}
        </div>
    }
}
