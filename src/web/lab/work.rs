//! How long the consumers' work takes, and how many of them there are.

use serde_json::{Value, json};
use yew::prelude::*;

use super::{nothing, part, set_all};
use crate::sandbox::{use_model, use_sandbox};
use crate::widgets::{AttributeField, Choice, Select};
use jms_sandbox_core::domain::catalog::client as attr;
use jms_sandbox_core::domain::{Attribute, Kind};
use jms_sandbox_core::plural::rounded;
use jms_sandbox_web::lab::settings::Owner;

#[component]
pub(super) fn WorkPart() -> Html {
    let (sandbox, shown, chosen) = (use_sandbox(), use_model(), use_state(String::new));
    let mut owners = Owner::all(shown.model());
    owners.retain(|owner| owner.kind().family() == Kind::Consumer);
    let Some(owner) = owners.iter().find(|owner| owner.path == *chosen).or(owners.first()) else {
        return part("Work", Html::default(), nothing("Add a consumer, and set its work here."));
    };
    let all: Vec<_> = owner.keys.iter().filter_map(|key| shown.model().get(key)).map(|it| &it.attributes).collect();
    let field = |attribute: &'static Attribute| {
        let is_mixed = all.iter().any(|values| values.get(attribute) != all[0].get(attribute));
        let (sandbox, keys) = (sandbox.clone(), owner.keys.clone());
        let onchange = move |value: Value| set_all(&sandbox, &keys, &json!({ attribute.name: value }));
        html! {
            <div key={format!("{}/{}", owner.path, attribute.name)} title={attribute.help}>
                <AttributeField {attribute} value={all[0].get(attribute).filter(|_| !is_mixed).cloned()} brief=true {onchange}
                    inherited={is_mixed.then(|| (Value::from("mixed"), AttrValue::default()))} />
            </div>
        }
    };
    let has_spread =
        all.iter().any(|values| ["Uniform", "LogNormal"].iter().any(|name| values.is(&attr::WORK_DISTRIBUTION, name)));
    let how_many = if owner.kind() == Kind::Mdb { &attr::MAX_THREADS } else { &attr::INSTANCES };
    let fields =
        [Some(&attr::WORK), Some(&attr::WORK_DISTRIBUTION), has_spread.then_some(&attr::WORK_SPREAD), Some(how_many)];
    let choices: Vec<_> = owners.iter().map(|it| Choice::worded(it.path.clone(), it.label.clone())).collect();
    let tools = html! { <Select label="Consumer" {choices} value={owner.path.clone()} onchange={move |path| chosen.set(path)} /> };
    let body = html! {
        <>
            <>{for fields.into_iter().flatten().map(field)}</>
            if let Some(rate) = owner.most_per_second(shown.model()) {
                <p class="muted small">{format!("With nothing slowed down, they can finish {} a second.", rounded(rate))}</p>
            }
        </>
    };
    part("Work", tools, body)
}
