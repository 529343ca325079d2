//! Adding, renaming, duplicating and deleting resources: the dialogs, and the handle that opens them.

mod add;
mod invitation;

mod naming;

use serde_json::{Value, json};
use yew::prelude::*;

pub(crate) use invitation::Invitation;

use super::sandbox::{Sandbox, use_sandbox};
use super::widgets::{Glyph, MenuItem};
use jms_sandbox_core::domain::catalog::module;
use jms_sandbox_core::domain::{Attribute, Kind, ResourceKey};

use jms_sandbox_core::scenario::Edit;

/// What the add menus offer at once. The other kinds are one click further.
pub(crate) const ENVIRONMENT: &[Kind] = &[Kind::Cluster, Kind::Server];
pub(crate) const SERVICES: &[Kind] = &[Kind::Store, Kind::JmsServer, Kind::Module];
pub(crate) const MODULE_RESOURCES: &[Kind] = &[
    Kind::Subdeployment,
    Kind::ConnectionFactory,
    Kind::Queue,
    Kind::Topic,
    Kind::DistributedQueue,
    Kind::DistributedTopic,
];
pub(crate) const CLIENTS: &[Kind] = &[Kind::Producer, Kind::Consumer, Kind::Mdb];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Task {
    /// With the resource that the person started from, which shapes the suggestions.
    Add(Kind, Option<ResourceKey>),
    ChooseKind(Option<ResourceKey>),
    AddCluster,
    Rename(ResourceKey),
    Duplicate(ResourceKey),
    Delete(ResourceKey),
}

/// Starts a task.
#[derive(Clone, PartialEq)]
pub(crate) struct Builder(Callback<Task>);

impl Builder {
    pub fn start(&self, task: Task) {
        self.0.emit(task);
    }

    pub fn on(&self, task: Task) -> Callback<()> {
        self.0.reform(move |()| task.clone())
    }

    /// A menu item for each kind, worded as `prefix` and its name.
    pub fn add_items(&self, prefix: &str, kinds: &[Kind], from: Option<&ResourceKey>) -> Html {
        let label =
            |kind: Kind| if prefix.is_empty() { kind.label().to_owned() } else { format!("{prefix} {}", kind.noun()) };
        html! {
            for &kind in kinds {
                <MenuItem label={label(kind)} icon={Glyph::Of(kind)} onclick={self.on(Task::Add(kind, from.cloned()))} />
            }
        }
    }

    /// The items of a resource's own menu.
    pub fn items_for(&self, key: &ResourceKey) -> Html {
        let related = match key.kind {
            Kind::Cluster => &[Kind::Server, Kind::MigratableTarget],
            Kind::Server | Kind::MigratableTarget => &[Kind::JmsServer, Kind::Store],
            Kind::Module => MODULE_RESOURCES,
            Kind::SafImportedDestinations => &[Kind::SafQueue, Kind::SafTopic],
            Kind::SafQueue | Kind::SafTopic => &[Kind::Producer],
            kind if kind.is_destination() => CLIENTS,
            _ => &[],
        };
        html! {
            <>
                {self.add_items("Add", related, Some(key))}
                if key.kind == Kind::Module {
                    <MenuItem label="Add something else…" icon={Glyph::More} onclick={self.on(Task::ChooseKind(Some(key.clone())))} />
                }
                if !related.is_empty() { <hr /> }
                <MenuItem label="Rename…" icon={Glyph::Edit} shortcut="F2" onclick={self.on(Task::Rename(key.clone()))} />
                <MenuItem label="Duplicate…" icon={Glyph::Copy} onclick={self.on(Task::Duplicate(key.clone()))} />
                <MenuItem label="Delete" icon={Glyph::Trash} shortcut="Del" danger=true onclick={self.on(Task::Delete(key.clone()))} />
            </>
        }
    }
}

#[hook]
pub(crate) fn use_builder() -> Builder {
    use_context().expect("a BuilderProvider is above every panel")
}

#[derive(PartialEq, Properties)]
pub(crate) struct BuilderProviderProps {
    pub children: Html,
}

#[component]
pub(crate) fn BuilderProvider(props: &BuilderProviderProps) -> Html {
    let (sandbox, task) = (use_sandbox(), use_state(|| None));
    let start = use_callback(task.setter(), move |next: Task, task| match next {
        Task::Delete(key) => delete(&sandbox, &key),
        _ => task.set(Some(next)),
    });
    let onclose = use_callback(task.setter(), |(), task| task.set(None));
    let dialog = match (*task).clone() {
        Some(Task::Add(kind, from)) => html! { <add::AddDialog {kind} {from} {onclose} /> },
        Some(Task::ChooseKind(from)) => html! { <add::KindDialog {from} {onclose} /> },
        Some(Task::AddCluster) => html! { <add::ClusterDialog {onclose} /> },
        Some(Task::Rename(resource)) => html! { <naming::NewNameDialog renames=true {resource} {onclose} /> },
        Some(Task::Duplicate(resource)) => {
            html! { <naming::NewNameDialog renames=false {resource} {onclose} /> }
        }
        Some(Task::Delete(_)) | None => html! {},
    };
    html! { <ContextProvider<Builder> context={Builder(start)}>{props.children.clone()}{dialog}</ContextProvider<Builder>> }
}

/// No question is needed: undo brings it back, and the sandbox asks before it destroys messages.
fn delete(sandbox: &Sandbox, key: &ResourceKey) {
    match sandbox.edit(&[Edit::remove(key)]) {
        Err(reason) => sandbox.notify(reason),
        Ok(()) if sandbox.shown().model().get(key).is_none() => {
            sandbox.notify(format!("Deleted {key}. Undo brings it back."))
        }
        Ok(()) => {}
    }
}

pub(crate) fn make_migratable(sandbox: &Sandbox, service: &ResourceKey) {
    if let Some(Err(reason)) = sandbox.shown().model().make_migratable(service, None).map(|edits| sandbox.edit(&edits))
    {
        sandbox.notify(reason);
    }
}

/// Sets one attribute, as one undo step. Null unsets it.
pub(crate) fn set_attribute(sandbox: &Sandbox, key: &ResourceKey, attribute: &Attribute, value: Value) {
    let mut values = json!({ attribute.name: value });
    // TGT-15: choosing one kind of targeting gives up the other.
    if *attribute == module::DEFAULT_TARGETING && value == true {
        values[module::SUBDEPLOYMENT.name] = Value::Null;
    } else if *attribute == module::SUBDEPLOYMENT && value.is_string() {
        values[module::DEFAULT_TARGETING.name] = Value::Null;
    }
    if let Err(reason) = sandbox.edit(&[Edit::set(key, values)]) {
        sandbox.notify(reason);
    }
}
