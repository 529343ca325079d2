//! A domain and its clients as plain data, which may be incomplete or wrong.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::rc::Rc;

use indexmap::IndexMap;

use super::catalog::environment::{DYNAMIC_CLUSTER_SIZE, SERVER_NAME_PREFIX, SERVER_NAME_STARTING_INDEX};
use super::{Attributes, Kind};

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

/// Resources in configuration order, which Round-Robin follows (LB-2). Cheap to clone, so undo keeps copies.
#[derive(Clone, Debug)]
pub struct Model {
    resources: IndexMap<ResourceKey, Rc<Resource>>,
    /// The identities that are not simply the resource's name. No file keeps them, so equality ignores them.
    identities: BTreeMap<ResourceKey, Rc<str>>,
}

impl Default for Model {
    fn default() -> Self {
        let mut model = Self { resources: IndexMap::new(), identities: BTreeMap::new() };
        model.put(ResourceKey::domain(), Attributes::default());
        model
    }
}

impl PartialEq for Model {
    /// Order counts among resources of one kind in one module, which is all that a file keeps.
    fn eq(&self, other: &Self) -> bool {
        fn grouped(model: &Model) -> Vec<&Resource> {
            let mut resources: Vec<_> = model.iter().collect();
            resources.sort_by_key(|resource| (resource.key.kind, resource.key.module.as_deref()));
            resources
        }
        self.resources.len() == other.resources.len() && grouped(self) == grouped(other)
    }
}

impl Model {
    pub fn get(&self, key: &ResourceKey) -> Option<&Resource> {
        self.resources.get(key).map(Rc::as_ref)
    }

    pub fn attributes_mut(&mut self, key: &ResourceKey) -> Option<&mut Attributes> {
        self.resources.get_mut(key).map(|resource| &mut Rc::make_mut(resource).attributes)
    }

    /// Adds a resource at the end, or replaces the one with this key where it stands.
    pub fn put(&mut self, key: ResourceKey, attributes: Attributes) {
        if !self.resources.contains_key(&key) {
            // Whatever gave up this name still has it as its identity.
            let mut identity = key.name.clone();
            while self.identities.values().any(|taken| *taken == identity) {
                identity = format!("{identity}\n").into();
            }
            if identity != key.name {
                self.identities.insert(key.clone(), identity);
            }
        }
        self.resources.insert(key.clone(), Rc::new(Resource { key, attributes }));
    }

    pub fn retain(&mut self, keep: impl Fn(&ResourceKey) -> bool) {
        self.resources.retain(|key, _| key.kind == Kind::Domain || keep(key));
        self.identities.retain(|key, _| self.resources.contains_key(key));
    }

    /// Changes the name, but not the identity or the position. A module takes its content along; references stay.
    pub fn change_name(&mut self, old: &ResourceKey, name: &str) {
        let renamed = |key: ResourceKey| match key {
            _ if key == *old => ResourceKey { name: name.into(), ..key },
            _ if old.holds(&key) => ResourceKey { module: Some(name.into()), ..key },
            _ => key,
        };
        self.identities.insert(old.clone(), self.identity(old));
        let identities =
            std::mem::take(&mut self.identities).into_iter().map(|(key, identity)| (renamed(key), identity));
        self.identities = identities.filter(|(key, identity)| key.name != *identity).collect();
        for (key, mut resource) in std::mem::take(&mut self.resources) {
            let key = renamed(key);
            if key != resource.key {
                Rc::make_mut(&mut resource).key = key.clone();
            }
            self.resources.insert(key, resource);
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
    pub(super) fn in_file_order(&self) -> Self {
        let mut sorted = self.resources.clone();
        sorted.sort_by_cached_key(|key, _| (key.kind.is_client(), self.module_position(key), key.kind));
        Self { resources: sorted, identities: self.identities.clone() }
    }

    /// Orders resources as their modules are deployed. None for a resource in no module.
    pub(super) fn module_position(&self, key: &ResourceKey) -> Option<usize> {
        self.resources.get_index_of(&key.module_key()?)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Resource> + Clone {
        self.resources.values().map(Rc::as_ref)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Resource> {
        self.iter().filter(move |resource| resource.key.kind == kind)
    }

    /// What `name` means when `from` refers to it: the first of `kinds` that has such a resource.
    pub fn referent(&self, from: &ResourceKey, kinds: &[Kind], name: &str) -> Option<&Resource> {
        kinds.iter().find_map(|&kind| self.get(&from.sibling(kind, name)))
    }
}
