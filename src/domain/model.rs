//! A domain and its clients as plain data, which may be incomplete or wrong.

use std::fmt;
use std::rc::Rc;

use indexmap::IndexMap;

use super::catalog::environment::{DYNAMIC_CLUSTER_SIZE, SERVER_NAME_PREFIX};
use super::{Attributes, Kind};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ResourceKey {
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
pub(crate) struct Resource {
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
        let prefix = self.dynamic_server_prefix();
        (1..=self.attributes.amount(&DYNAMIC_CLUSTER_SIZE)).map(move |number| format!("{prefix}{number}"))
    }
}

/// Resources in configuration order, which Round-Robin follows (LB-2). Cheap to clone, so undo keeps copies.
#[derive(Clone, Debug)]
pub(crate) struct Model(IndexMap<ResourceKey, Rc<Resource>>);

impl Default for Model {
    fn default() -> Self {
        let mut model = Self(IndexMap::new());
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
        self.0.len() == other.0.len() && grouped(self) == grouped(other)
    }
}

impl Model {
    pub fn get(&self, key: &ResourceKey) -> Option<&Resource> {
        self.0.get(key).map(Rc::as_ref)
    }

    pub fn attributes_mut(&mut self, key: &ResourceKey) -> Option<&mut Attributes> {
        self.0.get_mut(key).map(|resource| &mut Rc::make_mut(resource).attributes)
    }

    /// Adds a resource at the end, or replaces the one with this key where it stands.
    pub fn put(&mut self, key: ResourceKey, attributes: Attributes) {
        self.0.insert(key.clone(), Rc::new(Resource { key, attributes }));
    }

    pub fn retain(&mut self, keep: impl Fn(&ResourceKey) -> bool) {
        self.0.retain(|key, _| key.kind == Kind::Domain || keep(key));
    }

    /// In the order of its file, so that equal models resolve alike however they were built.
    pub(super) fn in_file_order(&self) -> Self {
        let mut sorted = self.0.clone();
        sorted.sort_by_cached_key(|key, _| (key.kind.is_client(), self.module_position(key), key.kind));
        Self(sorted)
    }

    /// Orders resources as their modules are deployed. None for a resource in no module.
    pub(super) fn module_position(&self, key: &ResourceKey) -> Option<usize> {
        self.0.get_index_of(&ResourceKey { kind: Kind::Module, module: None, name: key.module.clone()? })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Resource> + Clone {
        self.0.values().map(Rc::as_ref)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Resource> {
        self.iter().filter(move |resource| resource.key.kind == kind)
    }

    /// What `name` means when `from` refers to it: the first of `kinds` that has such a resource.
    pub fn referent(&self, from: &ResourceKey, kinds: &[Kind], name: &str) -> Option<&Resource> {
        kinds.iter().find_map(|&kind| self.get(&from.sibling(kind, name)))
    }
}
