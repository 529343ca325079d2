//! Names: the field that checks one as it is typed, and the dialog that renames or duplicates.

use yew::prelude::*;

use crate::sandbox::{use_model, use_sandbox};
use crate::selection::{Selection, use_selection};
use crate::widgets::{Dialog, Field, Note, TextBox, Tone, confirm_buttons, use_id};
use jms_sandbox_core::domain::ResourceKey;
use jms_sandbox_core::scenario::Edit;

#[derive(PartialEq, Properties)]
pub(super) struct NameProps {
    /// With the name as it stands.
    pub resource: ResourceKey,
    /// A name that is taken, but by the resource itself.
    #[prop_or_default]
    pub own: Option<AttrValue>,
    /// Hears only names that are allowed.
    pub onchange: Callback<String>,
}

#[component]
pub(super) fn NameField(props: &NameProps) -> Html {
    let (id, shown) = (use_id(), use_model());
    let (key, own, onchange) = (props.resource.clone(), props.own.clone(), props.onchange.clone());
    let oncommit = move |name: String| {
        if own.as_deref() != Some(name.trim()) {
            shown.model().check_name(key.kind, key.module.as_deref(), &name).map_err(|error| error.to_string())?;
        }
        onchange.emit(name.trim().to_owned());
        Ok(())
    };
    html! { <Field id={&id} label="Name"><TextBox id={&id} value={props.resource.name.clone()} eager=true {oncommit} /></Field> }
}

#[derive(PartialEq, Properties)]
pub(super) struct NewNameProps {
    /// Otherwise it duplicates.
    pub renames: bool,
    pub resource: ResourceKey,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn NewNameDialog(NewNameProps { renames, resource, onclose }: &NewNameProps) -> Html {
    let (sandbox, shown, selection, renames) = (use_sandbox(), use_model(), use_selection(), *renames);
    let free = || shown.model().free_name(resource.kind, resource.module.as_deref(), &resource.name);
    let name = use_state(|| if renames { resource.name.to_string() } else { free() });
    let refusal = use_state(|| None);
    let named = resource.sibling(resource.kind, &name);
    let onsubmit = {
        let edit = if renames { Edit::rename(resource, &name) } else { Edit::duplicate(resource, &name) };
        let (named, onclose, refusal) = (named.clone(), onclose.clone(), refusal.setter());
        move |()| match sandbox.edit(std::slice::from_ref(&edit)) {
            Ok(()) => {
                selection.set(Selection::Resource(named.clone()));
                onclose.emit(());
            }
            Err(reason) => refusal.set(Some(reason.to_string())),
        }
    };
    let action = if renames { "Rename" } else { "Duplicate" };
    html! {
        <Dialog title={format!("{action} {resource}")} {onclose} {onsubmit} actions={confirm_buttons(action, onclose)}>
            <NameField resource={named} own={renames.then(|| AttrValue::from(resource.name.clone()))} onchange={move |typed| name.set(typed)} />
            <p class="muted small">{if renames { "Everything that refers to it follows." } else { "The copy gets the same settings, and JNDI names of its own." }}</p>
            if let Some(reason) = &*refusal { <Note tone={Tone::Danger}>{reason}</Note> }
        </Dialog>
    }
}
