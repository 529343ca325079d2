//! A domain and its clients as plain data, which may be incomplete or wrong.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::rc::Rc;

use rpds::RedBlackTreeMap;

use super::catalog::environment::{DYNAMIC_CLUSTER_SIZE, SERVER_NAME_PREFIX, SERVER_NAME_STARTING_INDEX};
use super::{Attributes, Kind};
use crate::sort::OrderBy;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceKey {
    pub kind: Kind,
    /// Set exactly for the kinds that live in a module.
    pub module: Option<Rc<str>>,
    pub name: Rc<str>,
}

impl ResourceKey {
    pub fn new(kind: Kind, name: &str) -> Self {
        Self { kind, module: None, name: name.into() }
    }

    pub fn in_module(kind: Kind, module: &str, name: &str) -> Self {
        Self { kind, module: Some(module.into()), name: name.into() }
    }

    /// The resource that holds the domain's own attributes. Every model has it.
    pub fn domain() -> Self {
        Self::new(Kind::Domain, "domain")
    }

    /// The module that it lives in, if any.
    pub fn module_key(&self) -> Option<Self> {
        Some(Self { kind: Kind::Module, module: None, name: self.module.clone()? })
    }

    /// `module!name`, by which the topology finds a resource of a module (TGT-12).
    pub fn runtime_name(&self) -> String {
        format!("{}!{}", self.module.as_deref().unwrap_or_default(), self.name)
    }

    /// `module#name`, by which an application refers to a resource of its own module (APP-3).
    pub fn resource_link(&self) -> String {
        format!("{}#{}", self.module.as_deref().unwrap_or_default(), self.name)
    }

    /// Whether this is the module that `other` lives in.
    pub fn holds(&self, other: &Self) -> bool {
        self.kind == Kind::Module && other.module.as_ref() == Some(&self.name)
    }

    /// The key that `name` has when this resource refers to it.
    pub fn sibling(&self, kind: Kind, name: &str) -> Self {
        Self { kind, module: self.module.clone().filter(|_| kind.in_module()), name: name.into() }
    }
}

impl fmt::Display for ResourceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Domain => f.write_str("the domain"),
            kind => write!(f, "{} {}", kind.noun(), self.name),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub key: ResourceKey,
    pub attributes: Attributes,
}

impl Resource {
    /// For a cluster: what the names of its dynamic servers start with.
    pub fn dynamic_server_prefix(&self) -> String {
        self.attributes.text(&SERVER_NAME_PREFIX).map_or_else(|| format!("{}-", self.key.name), str::to_owned)
    }

    /// For a cluster: the names of its dynamic servers.
    pub fn dynamic_servers(&self) -> impl Iterator<Item = String> {
        let (prefix, first) = (self.dynamic_server_prefix(), self.attributes.amount(&SERVER_NAME_STARTING_INDEX));
        (first..first + self.attributes.amount(&DYNAMIC_CLUSTER_SIZE)).map(move |number| format!("{prefix}{number}"))
    }
}

/// Resources in configuration order, which Round-Robin follows (LB-2).
///
/// Clones share what they have in common, so a clone and an edit of one resource cost little whatever the size.
#[derive(Clone, Debug)]
pub struct Model {
    /// By position. A removal leaves a gap.
    resources: RedBlackTreeMap<u64, Resource>,
    positions: RedBlackTreeMap<ResourceKey, u64>,
    /// The identities that are not simply the resource's name. No file keeps them, so equality ignores them.
    identities: BTreeMap<ResourceKey, Rc<str>>,
}

impl Default for Model {
    fn default() -> Self {
        let (resources, positions, identities) = Default::default();
        let mut model = Self { resources, positions, identities };
        model.put(ResourceKey::domain(), Attributes::default());
        model
    }
}

impl PartialEq for Model {
    /// Order counts among resources of one kind in one module, which is all that a file keeps.
    fn eq(&self, other: &Self) -> bool {
        fn grouped(model: &Model) -> Vec<&Resource> {
            let mut resources: Vec<_> = model.iter().collect();
            resources.order_by_key(|&resource| (resource.key.kind, resource.key.module.as_deref()));
            resources
        }
        if self.resources.ptr_eq(&other.resources) || self.len() != other.len() {
            return self.len() == other.len();
        }
        match self.iter().zip(other.iter()).find(|&(ours, theirs)| !std::ptr::eq(ours, theirs) && ours != theirs) {
            None => true,
            Some((ours, theirs)) => ours.key != theirs.key && grouped(self) == grouped(other),
        }
    }
}

impl Model {
    /// How many resources and clients it has.
    #[expect(clippy::len_without_is_empty, reason = "every model has the domain")]
    pub fn len(&self) -> usize {
        self.resources.size()
    }

    pub fn get(&self, key: &ResourceKey) -> Option<&Resource> {
        self.resources.get(self.positions.get(key)?)
    }

    pub fn attributes_mut(&mut self, key: &ResourceKey) -> Option<&mut Attributes> {
        Some(&mut self.resources.get_mut(self.positions.get(key)?)?.attributes)
    }

    /// Adds a resource at the end, or replaces the one with this key where it stands.
    pub fn put(&mut self, key: ResourceKey, attributes: Attributes) {
        let position = self.positions.get(&key).copied().unwrap_or_else(|| self.append(&key));
        self.resources.insert_mut(position, Resource { key, attributes });
    }

    /// Gives a new resource its identity and its position.
    fn append(&mut self, key: &ResourceKey) -> u64 {
        // Whatever gave up this name still has it as its identity.
        let mut identity = key.name.clone();
        while self.identities.values().any(|taken| *taken == identity) {
            identity = format!("{identity}\n").into();
        }
        if identity != key.name {
            self.identities.insert(key.clone(), identity);
        }
        let position = self.resources.last().map_or(0, |(last, _)| last + 1);
        self.positions.insert_mut(key.clone(), position);
        position
    }

    /// A module takes its content along; references stay.
    pub fn delete(&mut self, key: &ResourceKey) {
        for gone in self.with_content(key) {
            self.forget(&gone);
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&ResourceKey) -> bool) {
        for gone in self.positions.keys().filter(|key| !keep(key)).cloned().collect::<Vec<_>>() {
            self.forget(&gone);
        }
    }

    fn forget(&mut self, key: &ResourceKey) {
        if let Some(position) = self.positions.get(key).filter(|_| key.kind != Kind::Domain) {
            self.resources.remove_mut(position);
            self.positions.remove_mut(key);
            self.identities.remove(key);
        }
    }

    /// This key and, for a module, those of its resources.
    fn with_content(&self, key: &ResourceKey) -> Vec<ResourceKey> {
        let kinds = Kind::ALL.iter().filter(|_| key.kind == Kind::Module);
        let content = kinds.flat_map(|&kind| self.of_kind_in(kind, &key.name)).map(|resource| &resource.key);
        content.chain([key]).cloned().collect()
    }

    /// Changes the name, but not the identity or the position. A module takes its content along; references stay.
    pub fn change_name(&mut self, old: &ResourceKey, name: &str) {
        for key in self.with_content(old) {
            let (Some(&position), Some(resource)) = (self.positions.get(&key), self.get(&key)) else { continue };
            let (identity, mut resource) = (self.identity(&key), resource.clone());
            if key == *old {
                resource.key.name = name.into();
            } else {
                resource.key.module = Some(name.into());
            }
            self.forget(&key);
            self.forget(&resource.key);
            if identity != resource.key.name {
                self.identities.insert(resource.key.clone(), identity);
            }
            self.positions.insert_mut(resource.key.clone(), position);
            self.resources.insert_mut(position, resource);
        }
    }

    /// What tells a resource from the others of its kind and module, whatever it is called: as a rule, its first name.
    pub fn identity(&self, key: &ResourceKey) -> Rc<str> {
        self.identities.get(key).unwrap_or(&key.name).clone()
    }

    /// The key that this model's resource has in an earlier or later version of the model.
    pub fn counterpart(&self, key: &ResourceKey, other: &Self) -> Option<ResourceKey> {
        let module = match key.module_key() {
            Some(module) => Some(self.counterpart(&module, other)?.name),
            None => None,
        };
        let plain = ResourceKey { kind: key.kind, module, name: self.identity(key) };
        let is_same = |(found, identity): &(&ResourceKey, &Rc<str>)| {
            (found.kind, &found.module, *identity) == (plain.kind, &plain.module, &plain.name)
        };
        let renamed = other.identities.iter().find(is_same).map(|(found, _)| found.clone());
        renamed.or_else(|| (other.get(&plain).is_some() && other.identity(&plain) == plain.name).then_some(plain))
    }

    /// The resource of this key, or else the one that began with it.
    pub fn once_named(&self, key: &ResourceKey) -> Option<ResourceKey> {
        self.get(key).map(|_| key.clone()).or_else(|| Self::default().counterpart(key, self))
    }

    /// The resources that have another name in `other`, each with that name.
    pub fn renamed_in(&self, other: &Self) -> Vec<(ResourceKey, Rc<str>)> {
        let renamed_there = other.identities.keys().filter_map(|key| other.counterpart(key, self));
        let keys: BTreeSet<_> = self.identities.keys().cloned().chain(renamed_there).collect();
        let named = keys.into_iter().filter_map(|key| Some((self.counterpart(&key, other)?.name, key)));
        named.filter(|(name, key)| *name != key.name).map(|(name, key)| (key, name)).collect()
    }

    /// In the order of its file, so that equal models resolve alike however they were built.
    pub(super) fn in_file_order(&self) -> Vec<&Resource> {
        let mut sorted: Vec<_> = self.iter().collect();
        sorted.order_by_key(|Resource { key, .. }| (key.kind.is_client(), self.module_position(key), key.kind));
        sorted
    }

    /// Orders resources as their modules are deployed. None for a resource in no module.
    pub(super) fn module_position(&self, key: &ResourceKey) -> Option<u64> {
        self.positions.get(&key.module_key()?).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Resource> {
        self.resources.values()
    }

    /// It visits no resource of another kind.
    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Resource> + use<'_> {
        self.range(ResourceKey::new(kind, ""), |key| key.kind == kind).into_iter()
    }

    /// It visits no resource of another kind or module.
    pub fn of_kind_in(&self, kind: Kind, module: &str) -> impl Iterator<Item = &Resource> + use<'_> {
        let belongs = |key: &ResourceKey| key.kind == kind && key.module.as_deref() == Some(module);
        self.range(ResourceKey::in_module(kind, module, ""), belongs).into_iter()
    }

    /// The resources whose keys follow from `first` for as long as they belong, in configuration order.
    fn range(&self, first: ResourceKey, belongs: impl Fn(&ResourceKey) -> bool) -> Vec<&Resource> {
        let keys = self.positions.range(first..).take_while(|(key, _)| belongs(key));
        let mut positions: Vec<_> = keys.map(|(_, &position)| position).collect();
        positions.sort_unstable();
        positions.iter().map(|position| &self.resources[position]).collect()
    }

    /// What `name` means when `from` refers to it: the first of `kinds` that has such a resource.
    pub fn referent(&self, from: &ResourceKey, kinds: &[Kind], name: &str) -> Option<&Resource> {
        kinds.iter().find_map(|&kind| self.get(&from.sibling(kind, name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::catalog::module::JNDI_NAME;

    fn queue(module: &str, name: &str) -> ResourceKey {
        ResourceKey::in_module(Kind::Queue, module, name)
    }

    fn model(keys: impl IntoIterator<Item = ResourceKey>) -> Model {
        let mut model = Model::default();
        keys.into_iter().for_each(|key| model.put(key, Attributes::default()));
        model
    }

    fn names<'a>(resources: impl Iterator<Item = &'a Resource>) -> Vec<&'a str> {
        resources.map(|resource| &*resource.key.name).collect()
    }

    #[test]
    fn an_edit_of_a_clone_copies_only_the_resource_that_it_changes() {
        let before = model((0..1000).map(|n| queue("m", &format!("q{n}"))));
        let mut after = before.clone();
        after.attributes_mut(&queue("m", "q7")).unwrap().set(&JNDI_NAME, "seven");
        after.delete(&queue("m", "q8"));
        after.put(queue("m", "new"), Attributes::default());
        let is_shared = |resource: &Resource| before.get(&resource.key).is_some_and(|old| std::ptr::eq(old, resource));
        assert_eq!(names(after.iter().filter(|resource| !is_shared(resource))), ["q7", "new"]);
        assert_eq!((before.len(), before.get(&queue("m", "q7")).unwrap().attributes.text(&JNDI_NAME)), (1001, None));
    }

    #[test]
    fn lb_02_resources_keep_configuration_order_through_a_rename_and_a_removal() {
        let [one, other] = ["one", "other"].map(|name| ResourceKey::new(Kind::Module, name));
        let mut model = model([one.clone(), other.clone(), queue("one", "z"), queue("other", "m"), queue("one", "a")]);
        model.change_name(&one, "renamed");
        assert_eq!(names(model.of_kind(Kind::Queue)), ["z", "m", "a"]);
        assert_eq!(names(model.of_kind_in(Kind::Queue, "renamed")), ["z", "a"]);
        model.delete(&other);
        assert_eq!(names(model.iter()), ["domain", "renamed", "z", "a"]);
    }

    #[test]
    fn order_counts_for_equality_only_within_one_kind_and_module() {
        let (a, b, elsewhere) = (|| queue("m", "a"), || queue("m", "b"), || queue("n", "a"));
        assert_eq!(model([a(), b(), elsewhere()]), model([elsewhere(), a(), b()]));
        assert_ne!(model([a(), b()]), model([b(), a()]));
        assert_ne!(model([a(), b()]), model([a()]));
    }
}
