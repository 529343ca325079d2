//! Setting a comparison up: from one attribute.

use std::rc::Rc;

use serde_json::Value;
use yew::prelude::*;

use super::{CompareDialog, use_compare_opener};
use crate::sandbox::{Sandbox, use_model, use_sandbox};
use crate::widgets::{
    AttributeField, Dialog, Glyph, Menu, MenuItem, Note, Tone, confirm_buttons, destination_choices, factory_choices,
    resource_choices,
};
use jms_sandbox_core::domain::{Attribute, ResourceKey, Type};
use jms_sandbox_core::study::compare::Comparison;
use jms_sandbox_core::study::values::{alternatives, worded};

/// The menu offers this many resources. The dialog has them all.
const MOST_NAMES: usize = 8;

#[derive(Clone, PartialEq, Properties)]
pub(crate) struct ComparedSetting {
    pub resource: ResourceKey,
    pub attribute: &'static Attribute,
    /// What the attribute comes to now, whether it is set or not.
    pub value: Value,
}

impl ComparedSetting {
    fn against(&self, other: Value, sandbox: &Sandbox) -> Result<Option<CompareDialog>, String> {
        let comparison = Comparison::of_values(
            sandbox.shown().scenario(),
            &self.resource,
            self.attribute,
            &[self.value.clone(), other],
        )
        .map_err(|error| error.to_string())?;
        Ok(Some(CompareDialog::View { comparison: Rc::new(comparison), is_own: true }))
    }
}

/// Stands beside an attribute's label.
#[component]
pub(crate) fn CompareMenu(setting: &ComparedSetting) -> Html {
    html! {
        <span class="compare-menu">
            <Menu label={format!("Compare {}", setting.attribute.label())} icon={Glyph::Compare} icon_only=true>
                <OtherValues ..setting.clone() />
            </Menu>
        </span>
    }
}

#[component]
fn OtherValues(setting: &ComparedSetting) -> Html {
    let (sandbox, shown, open) = (use_sandbox(), use_model(), use_compare_opener());
    let ComparedSetting { resource, attribute, value } = setting;
    let names = match attribute.ty {
        Type::Reference(kinds) => resource_choices(&shown, kinds, Some(resource)),
        Type::FactoryName => factory_choices(shown.topology()),
        Type::DestinationName => destination_choices(shown.topology()),
        _ => Vec::new(),
    };
    let names = names.iter().map(|name| Value::from(&*name.value)).filter(|name| name != value).take(MOST_NAMES);
    let mut others = alternatives(attribute, value);
    others.extend(names.filter(|name| !others.contains(name)).collect::<Vec<_>>());
    let item = |other: Value| {
        let (setting, sandbox, open, label) = (setting.clone(), sandbox.clone(), open.clone(), worded(&other));
        let onclick = move |()| match setting.against(other.clone(), &sandbox) {
            Ok(view) => open.set(view),
            Err(reason) => sandbox.notify(reason),
        };
        html! { <MenuItem {label} {onclick} /> }
    };
    let ask = {
        let (setting, open) = (setting.clone(), open.clone());
        move |()| open.set(Some(CompareDialog::Question(setting.clone())))
    };
    html! {
        <>
            <p class="compare-lead muted small">{"Run "}<strong>{worded(value)}</strong>{" side by side with"}</p>
            {for others.into_iter().map(item)}
            if !matches!(attribute.ty, Type::Flag | Type::Choice(_)) { <MenuItem label="Another value…" onclick={ask} /> }
        </>
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct ValueDialogProps {
    pub setting: ComparedSetting,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn ValueDialog(ValueDialogProps { setting, onclose }: &ValueDialogProps) -> Html {
    let (sandbox, open, refusal) = (use_sandbox(), use_compare_opener(), use_state_eq(|| None));
    // Enter commits the field and submits before the next render, so the value is no state.
    let (other, render) = (use_mut_ref(|| setting.value.clone()), use_force_update());
    let onchange = {
        let (other, refusal) = (other.clone(), refusal.setter());
        move |value| {
            refusal.set(None);
            other.replace(value);
            render.force_update();
        }
    };
    let onsubmit = {
        let (setting, other, refusal) = (setting.clone(), other.clone(), refusal.setter());
        move |()| {
            let other = Some(other.borrow().clone()).filter(|other| *other != setting.value);
            let other = other.ok_or_else(|| "Both sides would be the same. Give another value.".to_owned());
            match other.and_then(|other| setting.against(other, &sandbox)) {
                Ok(view) => open.set(view),
                Err(reason) => refusal.set(Some(reason)),
            }
        }
    };
    // A refusal is about the value that was submitted, and not about what is typed next.
    let oninput = {
        let refusal = refusal.setter();
        move |_| refusal.set(None)
    };
    let ComparedSetting { resource, attribute, value } = setting;
    let other = Some(other.borrow().clone()).filter(|other| !other.is_null());
    html! {
        <Dialog title={format!("Compare {}", attribute.label())} {onclose} {onsubmit} actions={confirm_buttons("Compare", onclose)}>
            <p>{"Side A runs with "}<strong>{worded(value)}</strong>{", and side B with:"}</p>
            <div {oninput}><AttributeField attribute={*attribute} value={other} owner={resource.clone()} brief=true {onchange} /></div>
            if let Some(reason) = &*refusal { <div role="alert"><Note tone={Tone::Danger}>{reason}</Note></div> }
        </Dialog>
    }
}
