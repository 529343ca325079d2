//! Says whether the workspace is being saved and, if not, why and what to do about it.

use yew::prelude::*;

use super::save;
use crate::sandbox::{Sandbox, use_controls};
use crate::storage::OtherTab;
use crate::widgets::{Badge, Button, Glyph, Icon, Tone};
use jms_sandbox_web::saver::{Saving, StorageError};

pub(super) const EVICTION: &str =
    "This browser may delete what is saved here when disk space runs short, or after days without use.";

#[component]
pub(super) fn SavingMark() -> Html {
    let sandbox = use_controls();
    match sandbox.saving() {
        Saving::Opening => Html::default(),
        Saving::On if sandbox.may_be_evicted() => html! {
            <span class="saved muted small" title={format!("{EVICTION} Make a backup from the workspace menu.")}>
                <Icon glyph={Glyph::Check} /><span>{"Saved"}<span class="saved-where">{" in this browser"}</span>{" · may be evicted"}</span>
            </span>
        },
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
        let (what, means) = if sandbox.is_trial() {
            ("This is a copy of your domain.", " Fix and Export go back to the real one.")
        } else {
            ("You are visiting.", " Your workspaces stay as they are.")
        };
        return html! {
            <div class="banner visiting" role="status">
                <Icon glyph={Glyph::Info} />
                <p class="grow"><strong>{what}</strong>{means}</p>
                {button("Keep as a workspace", Sandbox::keep_visit)}
                {button(if sandbox.home_id().is_some() { "Go back" } else { "Go to my workspaces" }, Sandbox::leave_visit)}
            </div>
        };
    }
    let Saving::Off(error) = sandbox.saving() else { return Html::default() };
    let in_memory = "The sandbox goes on in memory; what you do now is gone after a reload.";
    let two_tabs =
        || [button("Open a copy", Sandbox::duplicate_workspace), button("Take over", Sandbox::take_over_workspace)];
    let mut cause = error.to_string();
    let (consequence, actions) = match error {
        StorageError::Elsewhere => match sandbox.other_tab() {
            None => ("Nothing that you do here is saved.", two_tabs()),
            Some(OtherTab::Writes) => {
                ("You are watching what it stores, which leaves out non-persistent messages.", two_tabs())
            }
            Some(OtherTab::Closed) => {
                cause = "The other tab has closed this workspace.".into();
                ("Take over to go on from what it stored.", two_tabs())
            }
            Some(OtherTab::Deleted) => {
                cause = "The other tab has deleted this workspace.".into();
                let close = |sandbox: &Sandbox| sandbox.delete_workspace(sandbox.workspace_id());
                (
                    "Only what you see here is left.",
                    [button("Open a copy", Sandbox::duplicate_workspace), button("Close it", close)],
                )
            }
        },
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
            <p class="grow"><strong>{cause}</strong>{" "}{consequence}</p>
            {for actions}
        </div>
    }
}
