//! Named workspaces, examples and scenario files.

mod backup;
mod examples;
mod open_file;
mod rename;
mod saving;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

pub(crate) use saving::SavingBanner;

use super::files;
use super::interop::{DiffDialog, ExportDialog};
use super::sandbox::{Question, Sandbox, use_controls, use_model};
use super::widgets::{Glyph, Menu, MenuItem, counted};
use backup::BackupItems;
pub(crate) use examples::ExamplesButton;
use examples::ExamplesDialog;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_web::saver::Saving;
use jms_sandbox_web::workspace::{InMemory, Listing, workspace_name};
use open_file::FileOpener;
use rename::RenameDialog;
use saving::SavingMark;

#[derive(Clone, Copy, PartialEq)]
enum WorkspaceDialog {
    Diff,
    Examples,
    Export,
    Rename,
}

/// For the top bar: the open workspace's name, with the menu behind it.
#[component]
pub(crate) fn Workspaces() -> Html {
    let (sandbox, shown, picker) = (use_controls(), use_model(), use_node_ref());
    let (listings, dialog) = (use_state_eq(Vec::new), use_state_eq(|| None));
    let (id, name) = (sandbox.workspace_id(), workspace_name(&shown.scenario().name).to_owned());
    let refresh = {
        let (sandbox, listings) = (sandbox.clone(), listings.setter());
        Callback::from(move |()| {
            let (sandbox, listings) = (sandbox.clone(), listings.clone());
            spawn_local(async move { listings.set(sandbox.workspaces().await) });
        })
    };
    use_effect_with((id.clone(), name.clone()), {
        let (sandbox, refresh) = (sandbox.clone(), refresh.clone());
        move |(_, name)| {
            gloo::utils::document().set_title(&format!("{name} · JMS Sandbox"));
            refresh.emit(());
            spawn_local(async move { sandbox.keep_name_unique().await });
        }
    });
    use_effect_with((sandbox.clone(), sandbox.can_undo() && sandbox.saving() == Saving::On), |(sandbox, is_edited)| {
        if *is_edited {
            sandbox.request_persistence();
        }
    });
    let show = |open: Option<WorkspaceDialog>| {
        let dialog = dialog.setter();
        Callback::from(move |()| dialog.set(open))
    };
    let call = |action: fn(&Sandbox)| {
        let sandbox = sandbox.clone();
        move |()| action(&sandbox)
    };
    let export = {
        let (sandbox, show) = (sandbox.clone(), show(Some(WorkspaceDialog::Export)));
        move |()| {
            let show = show.clone();
            sandbox.in_real_domain(move |_| show.emit(()));
        }
    };
    let pick_file = {
        let picker = picker.clone();
        move |()| picker.cast::<web_sys::HtmlElement>().iter().for_each(web_sys::HtmlElement::click)
    };
    let set_aside = listings.iter().find(|listing: &&Listing| listing.id == id).map_or(0, |listing| listing.set_aside);
    html! {
        // Another tab may have changed the list, so it is read again whenever the menu could open.
        <div class="workspaces" onfocusin={refresh.reform(drop)} onpointerenter={refresh.reform(drop)}>
            <Menu label="Workspace" caption={name} icon={Glyph::Folder}>
                <MenuItem label="New empty workspace" icon={Glyph::Plus} onclick={call(|sandbox| sandbox.create_workspace(Scenario::default(), true))} />
                <MenuItem label="New from an example…" icon={Glyph::Book} onclick={show(Some(WorkspaceDialog::Examples))} />
                <MenuItem label="Open a scenario file…" icon={Glyph::Upload} onclick={pick_file} />
                <hr />
                <MenuItem label="Save as YAML" icon={Glyph::Download} onclick={call(save)} />
                <MenuItem label="Export for WebLogic…" icon={Glyph::Download} onclick={export} />
                <MenuItem label="Compare two environments…" icon={Glyph::Compare} onclick={show(Some(WorkspaceDialog::Diff))} />
                <MenuItem label="Rename…" icon={Glyph::Edit} onclick={show(Some(WorkspaceDialog::Rename))} />
                if !sandbox.is_visiting() {
                    <MenuItem label="Duplicate" icon={Glyph::Copy} onclick={call(Sandbox::duplicate_workspace)} />
                }
                if set_aside > 0 {
                    <MenuItem
                        label="Download the data kept aside"
                        hint={format!("{} could not be used.", counted(set_aside.into(), "stored record"))}
                        icon={Glyph::Warning}
                        onclick={call(|sandbox| sandbox.download_stored(Some(sandbox.workspace_id())))}
                    />
                }
                if !sandbox.is_visiting() {
                    <MenuItem label="Delete…" icon={Glyph::Trash} danger=true onclick={call(ask_to_delete_open)} />
                }
                <hr />
                <BackupItems />
                if listings.iter().any(|listing| listing.id != id) {
                    <hr />
                    <p class="eyebrow">{"Switch to"}</p>
                    {for listings.iter().filter(|listing| listing.id != id).map(|listing| listed(&sandbox, listing))}
                }
            </Menu>
            <SavingMark />
            <FileOpener {picker} />
            if *dialog == Some(WorkspaceDialog::Diff) { <DiffDialog onclose={show(None)} /> }
            if *dialog == Some(WorkspaceDialog::Examples) { <ExamplesDialog onclose={show(None)} /> }
            if *dialog == Some(WorkspaceDialog::Export) { <ExportDialog onclose={show(None)} /> }
            if *dialog == Some(WorkspaceDialog::Rename) { <RenameDialog onclose={show(None)} /> }
        </div>
    }
}

fn listed(sandbox: &Sandbox, listing: &Listing) -> Html {
    let (sandbox, id) = (sandbox.clone(), listing.id.clone());
    let ask = {
        let (sandbox, id) = (sandbox.clone(), id.clone());
        move |()| ask_to_delete(&sandbox, id.clone(), "the unreadable workspace")
    };
    let hint = sandbox.held_in_memory(&id).map(|held| match held {
        InMemory::Visit => AttrValue::from("A visit, not saved"),
        InMemory::Unsaved => "Not saved".into(),
        InMemory::Unstored(count) => format!("Still open, with {}", counted(count, "unstored message")).into(),
    });
    let onclick = Callback::from(move |()| sandbox.open_workspace(id.clone()));
    match &listing.name {
        Ok(name) => {
            html! { <MenuItem label={workspace_name(name).to_owned()} {hint} icon={Glyph::Folder} {onclick} /> }
        }
        Err(cause) => html! {
            <>
                <MenuItem label="Unreadable workspace" hint={format!("Kept as it is: {cause}.")} icon={Glyph::Warning} {onclick} />
                <MenuItem label="Give it up…" icon={Glyph::Trash} danger=true onclick={ask} />
            </>
        },
    }
}

fn save(sandbox: &Sandbox) {
    files::download_scenario(sandbox.shown().scenario());
}

fn ask_to_delete_open(sandbox: &Sandbox) {
    ask_to_delete(sandbox, sandbox.workspace_id(), &format!("“{}”", workspace_name(&sandbox.shown().scenario().name)));
}

fn ask_to_delete(sandbox: &Sandbox, id: String, what: &str) {
    sandbox.ask(Question {
        title: format!("Delete {what}?"),
        text: "Its domain, clients, script and stored messages are removed from this browser. This cannot be undone."
            .into(),
        details: Vec::new(),
        confirm: sandbox.action("Delete workspace", move |sandbox| sandbox.delete_workspace(id.clone())),
    });
}
