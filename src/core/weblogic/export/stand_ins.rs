//! Keeps what import made up out of an export, even once it has been edited or referred to.
//!
//! No stand-in is created or changed. One whose name comes from the files may be named, as the real domain has it.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::Value;

use super::notes::naming;
use super::plan::{kinds_of, referents, without};
use crate::domain::catalog::module::{DEFAULT_TARGETING, JNDI_NAME, SUBDEPLOYMENT};
use crate::domain::{Kind, Model, Resource, ResourceKey};
use crate::scenario::Scenario;

/// The owner's domain, and notes on what is not in it.
pub(super) fn left_out(scenario: &Scenario) -> (Model, Vec<String>) {
    let mut own = scenario.own_domain();
    let Some(origin) = &scenario.imported else { return (own, Vec::new()) };
    let (model, declared) = (&scenario.model, &origin.declared);
    // A module that was renamed has taken its stand-ins along.
    let is_homeless = |key: &&ResourceKey| key.module_key().is_some_and(|module| model.get(&module).is_none());
    let moved = origin.assumed.iter().map(|resource| &resource.key).filter(is_homeless);
    let moved: IndexSet<_> = moved.filter(|key| scenario.is_stand_in(key)).map(|key| (key.kind, &key.name)).collect();
    let is_stand_in = |key: &&ResourceKey| {
        scenario.is_stand_in(key) || (declared.get(key).is_none() && moved.contains(&(key.kind, &key.name)))
    };
    let stand_ins = model.iter().map(|resource| &resource.key).filter(is_stand_in);
    let stand_ins: BTreeSet<_> = stand_ins.cloned().collect();
    let named_by = |resource: &Resource, model: &Model| -> Vec<ResourceKey> {
        let attributes = resource.key.kind.attributes();
        attributes.flat_map(|attribute| referents(model, resource, attribute)).cloned().collect()
    };
    let real: IndexSet<_> = declared.iter().flat_map(|resource| named_by(resource, &origin.assumed)).collect();
    let real_and_moved: IndexSet<_> = real.iter().filter(is_homeless).map(|key| (key.kind, &key.name)).collect();
    let is_real = |key: &ResourceKey| real.contains(key) || real_and_moved.contains(&(key.kind, &key.name));
    let mut made_up: BTreeSet<_> = stand_ins.iter().filter(|key| !is_real(key)).cloned().collect();

    // What was added on top of them has no place in the real domain either. A module and its descriptor have one.
    loop {
        let rests_on_one = |resource: &&Resource| {
            let is_placed_by_name = resource.key.kind < Kind::Module || resource.key.kind == Kind::Subdeployment;
            resource.key.module_key().is_some_and(|module| made_up.contains(&module))
                || (is_placed_by_name && named_by(resource, model).iter().any(|key| made_up.contains(key)))
        };
        let is_added = |Resource { key, .. }: &&Resource| {
            declared.get(key).is_none() && !stand_ins.contains(key) && !made_up.contains(key)
        };
        let more: Vec<_> = own.iter().filter(is_added).filter(rests_on_one).map(|found| found.key.clone()).collect();
        if more.is_empty() {
            break;
        }
        made_up.extend(more);
    }
    let is_out = |key: &ResourceKey| stand_ins.contains(key) || made_up.contains(key);
    let mut lost: Vec<_> =
        own.iter().filter(|resource| is_out(&resource.key)).map(|resource| resource.key.to_string()).collect();
    own.retain(|key| !is_out(key));
    // What one of them was to replace must stay.
    let replacing: IndexSet<_> = made_up.difference(&stand_ins).map(|key| (key.kind, &key.module)).collect();
    for Resource { key, attributes } in
        declared.iter().filter(|old| replacing.contains(&(old.key.kind, &old.key.module)))
    {
        if own.get(key).is_none() && key.module_key().is_none_or(|module| own.get(&module).is_some()) {
            own.put(key.clone(), attributes.clone());
            lost.push(format!("the removal of {key}"));
        }
    }

    // A fix or a duplicate names its destination after another, whose JNDI name import may have made up.
    let has_declared_jndi_name = |resource: &Resource| {
        declared
            .get(&resource.key)
            .is_some_and(|old| old.attributes.get(&JNDI_NAME) == resource.attributes.get(&JNDI_NAME))
    };
    let made_up_names = origin.assumed.iter().filter(|assumed| !has_declared_jndi_name(assumed));
    let made_up_names: Vec<_> = made_up_names.filter_map(jndi_stem).collect();
    let derives_from_a_made_up_name = |name: &str| made_up_names.iter().any(|stem| name.starts_with(stem));

    for resource in own.clone().iter() {
        let (key, mut values) = (&resource.key, resource.attributes.clone());
        for attribute in key.kind.attributes().filter(|attribute| !kinds_of(attribute).is_empty()) {
            let names = referents(model, resource, attribute).filter(|named| made_up.contains(named));
            let names: Vec<_> = names.map(|named| &*named.name).collect();
            if names.is_empty() {
                continue;
            }
            let original = |attribute| declared.get(key).and_then(|old| old.attributes.get(attribute)).cloned();
            values.set(attribute, without(resource, attribute, &names).or_else(|| original(attribute)));
            if attribute.name == SUBDEPLOYMENT.name {
                values.set(&DEFAULT_TARGETING, original(&DEFAULT_TARGETING).unwrap_or(Value::Bool(false)));
            }
            lost.push(format!("{} of {key}", attribute.label()));
        }
        if !has_declared_jndi_name(resource) && jndi_stem(resource).is_some_and(derives_from_a_made_up_name) {
            values.set(&JNDI_NAME, Value::Null);
            lost.push(format!("{} of {key}", JNDI_NAME.label()));
        }
        own.put(key.clone(), values);
    }
    let notes = [
        naming("Stand-ins are left out", stand_ins.iter().map(|key| &key.name)),
        naming("These edits rest on stand-ins and are left out; import the whole domain to export them", lost),
    ];
    (own, notes.into_iter().flatten().collect())
}

/// Without the number that tells it from its duplicates.
fn jndi_stem(resource: &Resource) -> Option<&str> {
    Some(resource.attributes.text(&JNDI_NAME)?.trim_end_matches(|letter: char| letter.is_ascii_digit()))
}
