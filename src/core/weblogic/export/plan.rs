//! The steps from one domain to another, in an order in which nothing is named before it is there or after it is gone.

use indexmap::IndexSet;
use serde_json::Value;

use super::baseline::Domains;
use crate::domain::catalog::weblogic::{Bean, Home};
use crate::domain::catalog::{destination, module};
use crate::domain::{Attribute, Kind, Model, Resource, ResourceKey, Type};
use crate::sort::OrderBy;

/// One resource is added, changed or removed.
#[derive(Clone)]
pub(super) struct Transition {
    pub before: Option<Resource>,
    pub after: Option<Resource>,
}

impl Transition {
    fn new(before: Option<&Resource>, after: Option<&Resource>) -> Self {
        Self { before: before.cloned(), after: after.cloned() }
    }

    pub fn resource(&self) -> &Resource {
        self.after.as_ref().or(self.before.as_ref()).expect("a transition has one side at least")
    }

    pub fn key(&self) -> &ResourceKey {
        &self.resource().key
    }

    /// The value before and after.
    pub fn values(&self, attribute: &Attribute) -> [Option<&Value>; 2] {
        [&self.before, &self.after].map(|side| side.as_ref().and_then(|resource| resource.attributes.get(attribute)))
    }

    /// Whether a resource that stays gets another value.
    pub fn changes(&self, attribute: &Attribute) -> bool {
        let [old, new] = self.values(attribute);
        self.before.is_some() && self.after.is_some() && old != new
    }

    pub fn needs_restart(&self) -> bool {
        self.key().kind.attributes().any(|attribute| attribute.needs_restart && self.changes(attribute))
    }

    fn reversed(self) -> Self {
        Self { before: self.after, after: self.before }
    }
}

impl Domains {
    /// Each resource that an export has, once. Removals come first, and whatever holds a resource comes before it.
    pub fn contents(&self) -> Vec<Transition> {
        let nothing = Model::default();
        without_removed_contents(differences(if self.is_whole { &nothing } else { &self.before }, &self.now))
    }

    pub fn steps(&self) -> Vec<Transition> {
        let nothing = Model::default();
        without_removed_contents(steps(if self.is_whole { &nothing } else { &self.before }, &self.now))
    }

    pub fn undo_steps(&self) -> Vec<Transition> {
        without_removed_contents(steps(&self.before, &self.now).into_iter().rev().map(Transition::reversed).collect())
    }
}

/// The same bean in another model. A renamed resource has none, nor has one of another type or under another parent.
pub(super) fn counterpart<'a>(model: &'a Model, resource: &Resource) -> Option<&'a Resource> {
    let place = |resource: &Resource| {
        let bean = Bean::of(resource)?;
        let parent = if let Home::Parent(attribute) = bean.home { resource.attributes.get(attribute) } else { None };
        Some((bean.name, parent.cloned()))
    };
    model.get(&resource.key).filter(|other| place(other) == place(resource))
}

pub(super) fn differences(before: &Model, now: &Model) -> Vec<Transition> {
    let removed = before.iter().filter(|old| counterpart(now, old).is_none());
    let others = now.iter().map(|new| (counterpart(before, new), new)).filter(|&(old, new)| old != Some(new));
    let mut transitions: Vec<_> = removed.map(|old| Transition::new(Some(old), None)).collect();
    transitions.extend(others.map(|(old, new)| Transition::new(old, Some(new))));
    transitions.order_by_key(|transition| (transition.after.is_some(), rank(transition.key().kind)));
    transitions
}

fn steps(before: &Model, now: &Model) -> Vec<Transition> {
    let (gone, mut others): (Vec<_>, Vec<_>) =
        differences(before, now).into_iter().partition(|transition| transition.after.is_none());
    let taken: IndexSet<_> = others.iter().flat_map(newly_taken_names).collect();
    let gone_keys: IndexSet<_> = gone.iter().map(|transition| transition.key().clone()).collect();
    // Removing is adding, backwards.
    let additions: Vec<_> = gone.into_iter().map(Transition::reversed).collect();
    let frees_a_name = additions.iter().flat_map(newly_taken_names).any(|name| taken.contains(&name));
    let removals = in_working_order(additions, before).into_iter().rev().map(Transition::reversed);
    if !frees_a_name {
        return in_working_order(others, now).into_iter().chain(removals).collect();
    }

    // The old must go before the new can have its name, so whatever refers to it lets go first.
    others.retain(|transition| transition.before.is_none());
    let mut releases = Vec::new();
    for (old, new) in now.iter().filter_map(|new| Some((counterpart(before, new)?, new))) {
        let mut released = old.clone();
        // Members are mere names, and without any the destination would be of another type.
        for attribute in old.key.kind.attributes().filter(|attribute| !matches!(attribute.ty, Type::Weights(_))) {
            let names = referents(before, old, attribute).filter(|named| gone_keys.contains(*named));
            let names: Vec<_> = names.map(|named| &*named.name).collect();
            if !names.is_empty() {
                released.attributes.set(attribute, without(old, attribute, &names));
            }
        }
        releases.extend((released != *old).then(|| Transition::new(Some(old), Some(&released))));
        others.extend((released != *new).then(|| Transition::new(Some(&released), Some(new))));
    }
    releases.into_iter().chain(removals).chain(in_working_order(others, now)).collect()
}

/// The resource's own name, in its name space, and its JNDI names, in none.
fn newly_taken_names(transition: &Transition) -> Vec<(Option<Kind>, Option<String>, String)> {
    let key = transition.key();
    let own = (Some(key.kind.family()), key.module.as_deref().map(str::to_owned), key.name.to_string());
    let jndi_names = [&module::JNDI_NAME, &module::LOCAL_JNDI_NAME].into_iter().filter_map(|attribute| {
        let [old, new] = transition.values(attribute);
        Some((None, None, new.filter(|_| old != new)?.as_str()?.to_owned()))
    });
    jndi_names.chain(transition.before.is_none().then_some(own)).collect()
}

/// Additions and changes. What names a resource that comes later, as in a circle, is set at the end.
fn in_working_order(mut transitions: Vec<Transition>, model: &Model) -> Vec<Transition> {
    transitions.order_by_key(|transition| {
        let has = |attribute| transition.resource().attributes.has(attribute);
        (rank(transition.key().kind), has(&destination::QUEUE_MEMBERS), has(&destination::ERROR_DESTINATION))
    });
    let additions = transitions.iter().filter(|transition| transition.before.is_none());
    let mut missing: IndexSet<_> = additions.map(|transition| transition.key().clone()).collect();
    let (mut steps, mut last) = (Vec::new(), Vec::new());
    for transition in transitions {
        let mut first = transition.resource().clone();
        missing.swap_remove(&first.key);
        for attribute in first.key.kind.attributes() {
            if referents(model, transition.resource(), attribute).any(|named| missing.contains(named)) {
                first.attributes.set(attribute, Value::Null);
            }
        }
        if first == *transition.resource() {
            steps.push(transition);
        } else if transition.before.is_some() {
            last.push(transition);
        } else {
            steps.push(Transition::new(None, Some(&first)));
            last.push(Transition { before: Some(first), after: transition.after });
        }
    }
    steps.into_iter().chain(last).collect()
}

/// A module takes what is in it along.
fn without_removed_contents(mut steps: Vec<Transition>) -> Vec<Transition> {
    let removed: IndexSet<_> =
        steps.iter().filter(|step| step.after.is_none()).map(|step| step.key().clone()).collect();
    steps.retain(|step| !step.key().module_key().is_some_and(|module| removed.contains(&module)));
    steps
}

/// What others build on comes first. That is the order of the kinds, but for these.
fn rank(kind: Kind) -> (Kind, bool) {
    let brought_forward = [
        (Kind::BridgeDestination, Kind::PathService),
        (Kind::Quota, Kind::Subdeployment),
        (Kind::DestinationKey, Kind::Subdeployment),
        (Kind::Template, Kind::ConnectionFactory),
    ];
    let is_plain_or_distributed = (Kind::Queue..=Kind::DistributedTopic).contains(&kind);
    let after = brought_forward.iter().find(|(moved, _)| *moved == kind);
    after.map_or((if is_plain_or_distributed { Kind::Queue } else { kind }, false), |&(_, after)| (after, true))
}

/// What an attribute may name. None if it is no reference.
pub(super) fn kinds_of(attribute: &Attribute) -> &'static [Kind] {
    if let Type::Reference(kinds) | Type::References(kinds) | Type::Weights(kinds) = attribute.ty { kinds } else { &[] }
}

/// The resources of `model` that an attribute names.
pub(super) fn referents<'a>(
    model: &'a Model,
    from: &Resource,
    attribute: &Attribute,
) -> impl Iterator<Item = &'a ResourceKey> + use<'a> {
    let kinds = kinds_of(attribute);
    let names = if kinds.is_empty() { Vec::new() } else { from.attributes.names(attribute) };
    let found: Vec<_> = names.into_iter().filter_map(|name| model.referent(&from.key, kinds, name)).collect();
    found.into_iter().map(|resource| &resource.key)
}

/// A reference or a list of them without these names. None if nothing is left.
pub(super) fn without(resource: &Resource, attribute: &Attribute, names: &[&str]) -> Option<Value> {
    let mut kept = resource.attributes.names(attribute);
    kept.retain(|name| !names.contains(name));
    let value = resource.attributes.get(attribute).filter(|_| !kept.is_empty())?;
    Some(match value {
        Value::Object(weights) => kept.iter().map(|&name| (name, weights[name].clone())).collect(),
        Value::Array(_) => kept.into(),
        _ => kept.join(",").into(),
    })
}
