//! The JNDI tree of each cluster and standalone server (TGT-11, TGT-13).

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::{At, Resolver};
use crate::domain::catalog::foreign;
use crate::domain::{Attribute, Binding, Bound, JmsServerId, Mapping, Resource, ResourceKey, ScopeId, jndi_key};
use crate::rule::Rule;
use crate::sort::OrderBy;

/// A name that waits to be bound.
pub(super) struct NameClaim {
    scope: ScopeId,
    name: Rc<str>,
    object: Claimed,
    local: bool,
    application: Option<Rc<str>>,
    resource: Option<ResourceKey>,
    /// Where the name is set. None for a default factory.
    attribute: Option<Attribute>,
}

enum Claimed {
    Object(Bound),
    /// What it stands for is known only once all names are bound.
    Mapping(Mapping),
}

impl Resolver<'_> {
    pub(super) fn claim(
        &mut self,
        scope: ScopeId,
        name: &str,
        object: Bound,
        local: bool,
        owner: Option<(&Resource, &Attribute)>,
    ) {
        let resource = owner.map(|(resource, _)| resource.key.clone());
        let binding = Binding { name: name.trim().into(), object, local, application: None, resource };
        let binding = match owner {
            Some((resource, attribute)) => self.bound_by_application(binding, resource, attribute),
            None => Some(binding),
        };
        let Some(Binding { name, object, local, application, resource }) = binding else { return };
        let (object, attribute) = (Claimed::Object(object), owner.map(|(_, attribute)| *attribute));
        self.claims.push(NameClaim { scope, name, object, local, application, resource, attribute });
    }

    /// FGN-3.
    pub(super) fn claim_mapping(&mut self, scope: ScopeId, name: &str, mapping: Mapping) {
        let (resource, attribute) = (Some(mapping.resource.clone()), Some(foreign::LOCAL_NAME));
        let (name, object) = (name.trim().into(), Claimed::Mapping(mapping));
        self.claims.push(NameClaim { scope, name, object, local: false, application: None, resource, attribute });
    }

    /// Modules deploy in configuration order, and the first to claim a name keeps it (TGT-13).
    pub(super) fn bind_claims(&mut self) {
        let model = self.model;
        let mut claims = std::mem::take(&mut self.claims);
        // What fails for another reason takes no name from a later resource.
        let failing = self.find_failures();
        let fails = |key: &ResourceKey| failing.contains_key(key) || self.has_failed(key);
        claims.retain(|claim| !claim.resource.as_ref().is_some_and(fails));
        claims.order_by_key(|claim| claim.resource.as_ref().and_then(|key| model.module_position(key)));
        // The members of a distributed destination would each repeat its clash.
        let mut refused = IndexSet::new();
        for claim in claims {
            let (scope, key) = (&self.topology.scopes[claim.scope], jndi_key(&claim.name));
            let owner = (claim.scope, claim.resource.clone(), claim.attribute.map(|attribute| attribute.name));
            let bound = scope.jndi.get(&key).map_or(&[][..], Vec::as_slice);
            let object = if let Claimed::Object(object) = claim.object { Some(object) } else { None };
            let is_bound = |known: &Binding| Some(known.object) == object && (claim.local || !known.local);
            if refused.contains(&owner) || bound.iter().any(is_bound) {
                continue;
            }
            let is_apart = |known: &Binding| {
                claim.local && known.local && object.is_some_and(|object| !self.share_a_host(known.object, object))
            };
            let rival = bound.iter().find(|known| {
                known.resource != claim.resource && known.application == claim.application && !is_apart(known)
            });
            let rival = rival.map(|it| it.resource.as_ref()).or(scope.mappings.get(&key).map(|it| Some(&it.resource)));
            let resource = claim.resource.as_ref().and_then(|key| model.get(key));
            if let (Some(rival), Some(resource), Some(attribute)) = (rival, resource, claim.attribute) {
                let holder = rival.map_or("a default connection factory".to_owned(), ToString::to_string);
                let message = format!("The JNDI name {} is already taken in {} by {holder}.", claim.name, scope.name);
                self.error(At(resource, &attribute, Rule::TGT_13), message, "Give one of them another JNDI name.");
                refused.insert(owner);
                continue;
            }
            let NameClaim { scope, name, object, local, application, resource, .. } = claim;
            let scope = &mut self.topology.scopes[scope];
            match object {
                Claimed::Object(object) => {
                    scope.jndi.entry(key).or_default().push(Binding { name, object, local, application, resource })
                }
                Claimed::Mapping(mapping) => drop(scope.mappings.insert(key, mapping)),
            }
        }
    }

    pub(super) fn index_names(&mut self) {
        let mut first_scopes = IndexMap::new();
        for (id, scope) in self.topology.scopes.iter() {
            scope.jndi.keys().for_each(|name| _ = first_scopes.entry(name.clone()).or_insert(id));
        }
        self.topology.binding_scopes = Rc::new(first_scopes);
    }

    fn share_a_host(&self, one: Bound, other: Bound) -> bool {
        let topology = &self.topology;
        let home = |id: JmsServerId| topology.placements[topology.jms_servers[id].placement].preferred;
        let hosts = |object| -> BTreeSet<_> {
            match object {
                Bound::Factory(id) => {
                    let factory = &topology.factories[id];
                    factory.servers.iter().copied().chain(factory.jms_servers.iter().copied().map(home)).collect()
                }
                Bound::Destination(address) => {
                    topology.members_of(address).iter().map(|&id| home(topology.members[id].jms_server)).collect()
                }
            }
        };
        !hosts(one).is_disjoint(&hosts(other))
    }
}
