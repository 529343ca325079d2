//! The domain before and now, each with exactly the values that WebLogic's files would have.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::Value;

use super::Mismatch;
use super::notes::naming;
use super::plan::{Transition, counterpart, differences};
use super::stand_ins;
use crate::domain::catalog::weblogic::{BEANS, Bean, Field, Home};
use crate::domain::catalog::{destination, environment as env, module};
use crate::domain::{Applications, Attribute, Attributes, Kind, Model, Resource, ResourceKey, Topology};
use crate::scenario::Scenario;
use crate::weblogic::Import;

pub(super) struct Domains {
    /// Empty without a baseline.
    pub before: Model,
    /// A resource equals the one before unless WebLogic would behave differently.
    pub now: Model,
    pub has_baseline: bool,
    /// Everything is written, and nothing is deleted.
    pub is_whole: bool,
    /// What was left out on the way here.
    pub notes: Vec<String>,
    /// The settings that only the simulator has, and that were changed.
    pub simulated: BTreeSet<&'static str>,
    /// The resources with an error, and those that had one before.
    pub faulty: BTreeSet<ResourceKey>,
    pub faulty_before: BTreeSet<ResourceKey>,
}

impl Domains {
    pub fn between(before: &Model, now: &Model) -> Self {
        let orphans = now.iter().filter(|resource| is_orphan(now, resource)).map(|resource| &resource.key.name);
        let notes = naming("These belong to no group or foreign server, and are left out", orphans);
        let applications = Applications::of(now);
        let is_owned = |it: &Resource| it.key.kind == Kind::Application || applications.owner(&it.key).is_some();
        let owned = now.of_kind(Kind::Module).filter(|module| is_owned(module)).map(|module| &module.key.name);
        let text = "Application modules are left out; change them in their application's files or its deployment plan";
        let notes = notes.into_iter().chain(naming(text, owned));
        let simulated = now.iter().filter(|resource| !is_owned(resource)).flat_map(|resource| {
            let Resource { key, attributes } = resource;
            let is_lost = move |attribute: &&Attribute| {
                let old = before.get(key).and_then(|old| old.attributes.get(attribute));
                // No leasing is what WebLogic has where nothing is said.
                let is_implied =
                    attribute.name == env::MIGRATION_BASIS.name && !attributes.has(&env::LEASING_DATA_SOURCE);
                let is_set = attributes.get(attribute).is_some_and(|new| Some(new) != old);
                is_set && !is_carried(resource, attribute) && !is_implied
            };
            key.kind.attributes().filter(is_lost).map(|attribute| attribute.name)
        });
        let (simulated, before) = (simulated.collect(), explicit(before));
        let (notes, faulty, faulty_before) = (notes.collect(), BTreeSet::new(), BTreeSet::new());
        let now = settled(&before, &explicit(now));
        Self { before, now, has_baseline: true, is_whole: false, notes, simulated, faulty, faulty_before }
    }

    pub fn of(scenario: &Scenario) -> Self {
        let (own, notes) = stand_ins::left_out(scenario);
        let faulty = with_errors(&scenario.model);
        let Some(origin) = &scenario.imported else {
            return Self { has_baseline: false, faulty, ..Self::between(&Model::default(), &own) };
        };
        let mut domains = Self::between(&origin.declared, &own);
        domains.notes.extend(notes);
        let mut imported = origin.declared.clone();
        origin.assumed.iter().for_each(|Resource { key, attributes }| imported.put(key.clone(), attributes.clone()));
        Self { faulty, faulty_before: with_errors(&imported), ..domains }
    }

    /// What the undo script does.
    pub fn reversed(&self) -> Self {
        Self::between(&self.now, &self.before)
    }

    /// Makes `files` the baseline. Where the scenario has its own, only what changed in the sandbox is carried over,
    /// so that the export takes back nothing that changed in the files meanwhile.
    pub fn since(mut self, files: &Import) -> Result<Self, Mismatch> {
        let before = explicit(&stand_ins::left_out(&files.scenario).0);
        if !self.has_baseline {
            self.faulty_before = with_errors(&files.scenario.model);
            self.keep_machines_of(&before);
        } else if files.is_weblogic() {
            self.now = self.carry_over(&before, files)?;
        }
        Ok(Self { now: settled(&before, &self.now), before, has_baseline: true, ..self })
    }

    /// A scenario without machines says nothing about them, so it takes none away.
    fn keep_machines_of(&mut self, theirs: &Model) {
        if self.now.of_kind(Kind::Machine).next().is_some() {
            return;
        }
        for Resource { key, attributes } in theirs.iter() {
            if key.kind == Kind::Machine {
                self.now.put(key.clone(), attributes.clone());
            }
            for attribute in key.kind.attributes().filter(|it| super::plan::kinds_of(it) == [Kind::Machine]) {
                let kept = attributes.get(attribute).zip(self.now.attributes_mut(key));
                kept.into_iter().for_each(|(value, values)| values.set(attribute, value.clone()));
            }
        }
    }

    fn carry_over(&mut self, theirs: &Model, import: &Import) -> Result<Model, Mismatch> {
        let (mut merged, mut contested) = (theirs.clone(), Vec::new());
        let transitions = differences(&self.before, &self.now);
        let removals = transitions.iter().filter(|transition| transition.after.is_none());
        let removed: IndexSet<_> = removals.map(Transition::key).collect();
        merged
            .retain(|key| !removed.contains(key) && !key.module_key().is_some_and(|module| removed.contains(&module)));
        for transition in &transitions {
            self.check_its_file_is_given(transition.resource(), import)?;
            let Some(new) = &transition.after else { continue };
            let (key, old) = (&new.key, transition.before.as_ref());
            let Some(found) = counterpart(&merged, new).cloned() else {
                if old.is_some() {
                    return Err(Mismatch::Changed(key.clone()));
                } else if let Some(module) = key.module_key().filter(|module| merged.get(module).is_none()) {
                    return Err(Mismatch::AddedToAbsentModule { key: key.clone(), module });
                }
                merged.put(key.clone(), new.attributes.clone());
                continue;
            };
            let (none, mut values) = (Attributes::default(), found.attributes.clone());
            let old = old.map_or(&none, |old| &old.attributes);
            for attribute in key.kind.attributes().filter(|attribute| differs(old, new, attribute)) {
                if differs(old, &found, attribute) && differs(&found.attributes, new, attribute) {
                    contested.push(format!("{} of {}", attribute.label(), key.name));
                }
                values.set(attribute, new.attributes.get(attribute).cloned());
            }
            merged.put(key.clone(), values);
        }
        self.notes.extend(naming("These changed in your files too, and get the sandbox's value", contested));
        Ok(merged)
    }

    fn check_its_file_is_given(&self, resource: &Resource, Import { files, .. }: &Import) -> Result<(), Mismatch> {
        let key = &resource.key;
        let has_descriptor = |module: &ResourceKey| {
            let is_kept = self.before.get(module).is_some() && self.now.get(module).is_some();
            !is_kept || files.descriptors.contains_key(&module.name)
        };
        match key.module_key().filter(|_| key.kind != Kind::Subdeployment) {
            _ if files.has_models => Ok(()),
            Some(module) if !has_descriptor(&module) => Err(Mismatch::NoDescriptor { key: key.clone(), module }),
            None if files.config.is_none() => Err(Mismatch::NoConfig(key.clone())),
            Some(_) | None => Ok(()),
        }
    }

    /// Mends what the simulator lets pass, but WebLogic would refuse or misread.
    pub fn applicable(mut self, is_whole: bool) -> Self {
        let (mut doubly_targeted, mut unknown_ceilings) = (Vec::new(), Vec::new());
        for resource in self.now.clone().iter() {
            let (old, mut values) = (counterpart(&self.before, resource), resource.attributes.clone());
            if !is_whole && old == Some(resource) {
                continue;
            }
            // TGT-15
            if values.flag(&module::DEFAULT_TARGETING) && values.has(&module::SUBDEPLOYMENT) {
                values.set(&module::SUBDEPLOYMENT, Value::Null);
                doubly_targeted.push(resource.key.name.clone());
            }
            if resource.key.kind == Kind::Cluster {
                // A real cluster is never above its ceiling, so that baseline does not know it, and it may be higher.
                if is_above_ceiling(&values) && old.is_some_and(|old| is_above_ceiling(&old.attributes)) {
                    unknown_ceilings.push(resource.key.name.clone());
                } else if is_above_ceiling(&values) {
                    values = with_raised_ceiling(&values);
                }
                // A cluster that shrinks to nothing keeps its template.
                let template = old.and_then(|old| old.attributes.get(&env::SERVER_TEMPLATE));
                values.set(&env::SERVER_TEMPLATE, values.get(&env::SERVER_TEMPLATE).or(template).cloned());
            }
            self.now.put(resource.key.clone(), values);
        }
        // The undo script adds these again.
        for Resource { key, attributes } in self.before.clone().of_kind(Kind::Cluster) {
            if self.now.get(key).is_none() && is_above_ceiling(attributes) {
                self.before.put(key.clone(), with_raised_ceiling(attributes));
            }
        }
        self.notes.extend(naming(
            "WebLogic refuses default targeting together with a subdeployment (TGT-15), so these are written without their subdeployment",
            doubly_targeted,
        ));
        self.notes.extend(naming("Check that Max Dynamic Cluster Size allows the size of", unknown_ceilings));
        Self { is_whole, ..self }
    }
}

fn with_errors(model: &Model) -> BTreeSet<ResourceKey> {
    Topology::resolve(model).errors().map(|error| error.resource.clone()).collect()
}

fn is_above_ceiling(cluster: &Attributes) -> bool {
    let is_placeholder = cluster.get(&env::MAX_DYNAMIC_CLUSTER_SIZE).is_some_and(Value::is_string);
    !is_placeholder && cluster.amount(&env::DYNAMIC_CLUSTER_SIZE) > cluster.amount(&env::MAX_DYNAMIC_CLUSTER_SIZE)
}

fn with_raised_ceiling(cluster: &Attributes) -> Attributes {
    cluster.clone().with(&env::MAX_DYNAMIC_CLUSTER_SIZE, cluster.amount(&env::DYNAMIC_CLUSTER_SIZE))
}

/// The template that supplies this attribute where `resource` leaves it unset.
pub(in crate::weblogic) fn template_for<'a>(resource: &'a Resource, attribute: &Attribute) -> Option<&'a str> {
    resource.attributes.text(&destination::TEMPLATE).filter(|_| Kind::Template.attribute(attribute.name).is_some())
}

/// Saying the default is the same as saying nothing, except under a template.
fn differs(old: &Attributes, new: &Resource, attribute: &Attribute) -> bool {
    let default = attribute.default_value().filter(|_| template_for(new, attribute).is_none());
    old.get(attribute).or(default.as_ref()) != new.attributes.get(attribute).or(default.as_ref())
}

/// `now`, spelled as `before` wherever the two mean the same.
fn settled(before: &Model, now: &Model) -> Model {
    let mut settled = now.clone();
    for (old, new) in now.iter().filter_map(|new| Some((&counterpart(before, new)?.attributes, new))) {
        let mut values = old.clone();
        for attribute in new.key.kind.attributes().filter(|attribute| differs(old, new, attribute)) {
            values.set(attribute, new.attributes.get(attribute).cloned());
        }
        settled.put(new.key.clone(), values);
    }
    settled
}

fn explicit(model: &Model) -> Model {
    let (mut explicit, applications) = (Model::default(), Applications::of(model));
    // An application module is in its application's files, and written here it would become a system module (APP-1).
    let system = model.iter().filter(|resource| applications.owner(&resource.key).is_none());
    for resource in system.filter(|resource| Bean::of(resource).is_some() && !is_orphan(model, resource)) {
        let mut values = Attributes::default();
        resource.key.kind.attributes().for_each(|attribute| values.set(attribute, written(resource, attribute)));
        explicit.put(resource.key.clone(), values);
    }
    explicit
}

fn is_orphan(model: &Model, resource: &Resource) -> bool {
    let Some(Home::Parent(attribute)) = Bean::of(resource).map(|bean| bean.home) else { return false };
    super::plan::referents(model, resource, attribute).next().is_none()
}

/// Whether WebLogic's files have a place for this attribute of this resource.
pub(in crate::weblogic) fn is_carried(resource: &Resource, attribute: &Attribute) -> bool {
    let Some(bean) = Bean::of(resource) else { return false };
    let is = |other: &Attribute| attribute.name == other.name;
    if is(&env::MIGRATION_BASIS) {
        return !resource.attributes.is(&env::MIGRATION_BASIS, "none");
    }
    bean.has(attribute)
        || matches!(bean.home, Home::Parent(parent) if is(parent))
        || (bean.kind == Kind::Store && is(&env::STORE_TYPE))
        || (bean.kind == Kind::Cluster && template_fields().any(|field| is(field.attribute)))
}

/// The settings of a server that a cluster has for its dynamic servers. WebLogic has them on the server template.
pub(super) fn template_fields() -> impl Iterator<Item = &'static Field> {
    let fields = BEANS.iter().filter(|bean| bean.kind == Kind::Server).flat_map(|bean| &bean.fields);
    fields.filter(|field| Kind::Cluster.attribute(field.attribute.name).is_some())
}

/// The value to write, if any. Default targeting is said where a scenario implies it, as WebLogic implies the opposite.
pub(in crate::weblogic) fn written(resource: &Resource, attribute: &Attribute) -> Option<Value> {
    let values = &resource.attributes;
    let is_empty = |value: &&Value| {
        *value == ""
            || value.as_array().is_some_and(Vec::is_empty)
            || value.as_object().is_some_and(serde_json::Map::is_empty)
    };
    let value = match values.get(attribute).filter(|value| !is_empty(value)) {
        None if attribute.name == module::DEFAULT_TARGETING.name => {
            Some(values.text(&module::SUBDEPLOYMENT).is_none().into())
        }
        None if attribute.name == env::SERVER_TEMPLATE.name => {
            let is_dynamic = values.get(&env::DYNAMIC_CLUSTER_SIZE).is_some_and(|size| size != 0);
            (is_dynamic || template_fields().any(|field| written(resource, field.attribute).is_some()))
                .then(|| implied_template(&resource.key.name).into())
        }
        value => value.cloned(),
    };
    value.filter(|_| is_carried(resource, attribute))
}

pub(super) fn implied_template(cluster: &str) -> String {
    format!("{cluster}-template")
}
