//! Picking one setting of one resource, or of all of a kind.

use yew::prelude::*;

use crate::sandbox::use_model;
use crate::widgets::{Choice, Select};
use jms_sandbox_core::domain::{Attribute, Model};
use jms_sandbox_web::lab::settings::Owner;

#[derive(Clone, PartialEq)]
pub(crate) struct PickedSetting {
    pub owner: Owner,
    pub attribute: &'static Attribute,
}

impl PickedSetting {
    pub fn first(model: &Model) -> Option<Self> {
        Owner::all(model).into_iter().next().map(Self::of)
    }

    pub fn of(owner: Owner) -> Self {
        Self { attribute: owner.settings()[0], owner }
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct SettingPickerProps {
    pub picked: PickedSetting,
    pub onpick: Callback<PickedSetting>,
}

#[component]
pub(crate) fn SettingPicker(SettingPickerProps { picked, onpick }: &SettingPickerProps) -> Html {
    let shown = use_model();
    let owners = use_memo(shown.model_version(), |_| Owner::all(shown.model()));
    let names: Vec<_> =
        owners.iter().map(|it| Choice::worded(it.path.clone(), it.label.clone()).under(it.kind().label())).collect();
    let settings: Vec<_> = picked.owner.settings().iter().map(|it| Choice::worded(it.name, it.label())).collect();
    let (before, owner) = (picked.clone(), picked.owner.clone());
    let pick_owner = onpick.reform(move |path: String| {
        let owner = owners.iter().find(|owner| owner.path == path).unwrap_or(&before.owner).clone();
        if owner.kind() == before.owner.kind() { PickedSetting { owner, ..before } } else { PickedSetting::of(owner) }
    });
    let pick_setting = onpick.reform(move |name: String| PickedSetting {
        attribute: owner.kind().attribute(&name).expect("it was offered"),
        owner: owner.clone(),
    });
    html! {
        <div class="setting-picker">
            <Select label="Resource" choices={names} value={picked.owner.path.clone()} onchange={pick_owner} />
            <Select label="Setting" choices={settings} value={picked.attribute.name} onchange={pick_setting} />
        </div>
    }
}
