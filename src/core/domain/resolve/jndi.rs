//! The JNDI tree of each cluster and standalone server (TGT-11, TGT-13).

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::{At, Resolver};
use crate::domain::{Attribute, Binding, Bound, JmsServerId, Resource, ResourceKey, ScopeId, jndi_key};
use crate::rule::Rule;
use crate::sort::OrderBy;

/// A name that waits to be bound.
pub(super) struct NameClaim {
    scope: ScopeId,
    binding: Binding,
    /// Where the name is set. None for a default factory.
    attribute: Option<Attribute>,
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
        let attribute = owner.map(|(_, attribute)| *attribute);
        self.claims.extend(binding.map(|binding| NameClaim { scope, binding, attribute }));
    }

    /// Modules deploy in configuration order, and the first to claim a name keeps it (TGT-13).
    pub(super) fn bind_claims(&mut self) {
        let model = self.model;
        let mut claims = std::mem::take(&mut self.claims);
        // What fails for another reason takes no name from a later resource.
        let failing = self.find_failures();
        let fails = |key: &ResourceKey| failing.contains_key(key) || self.has_failed(key);
        claims.retain(|claim| !claim.binding.resource.as_ref().is_some_and(fails));
        claims.order_by_key(|claim| claim.binding.resource.as_ref().and_then(|key| model.module_position(key)));
        // The members of a distributed destination would each repeat its clash.
        let mut refused = IndexSet::new();
        for NameClaim { scope, binding, attribute } in claims {
            let owner = (scope, binding.resource.clone(), attribute.map(|attribute| attribute.name));
            let key = jndi_key(&binding.name);
            let bound = self.topology.scopes[scope].jndi.get(&key).map_or(&[][..], Vec::as_slice);
            let is_bound = |known: &Binding| known.object == binding.object && (binding.local || !known.local);
            if refused.contains(&owner) || bound.iter().any(is_bound) {
                continue;
            }
            let rival = bound.iter().find(|known| {
                known.resource != binding.resource
                    && known.application == binding.application
                    && (!binding.local || !known.local || self.share_a_host(known.object, binding.object))
            });
            let resource = binding.resource.as_ref().and_then(|key| model.get(key));
            if let (Some(rival), Some(resource), Some(attribute)) = (rival, resource, attribute) {
                let holder =
                    rival.resource.as_ref().map_or("a default connection factory".to_owned(), ToString::to_string);
                let place = &self.topology.scopes[scope].name;
                let message = format!("The JNDI name {} is already taken in {place} by {holder}.", binding.name);
                self.error(At(resource, &attribute, Rule::TGT_13), message, "Give one of them another JNDI name.");
                refused.insert(owner);
            } else {
                self.topology.scopes[scope].jndi.entry(key).or_default().push(binding);
            }
        }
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
