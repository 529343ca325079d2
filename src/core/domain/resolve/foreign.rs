//! Foreign servers give local names to what is bound elsewhere (FGN-1 to FGN-5).

use super::far_ends::FarEnds;
use super::{At, Resolver};
use crate::domain::catalog::foreign as attr;
use crate::domain::{Binding, Bound, Factory, FarEnd, Kind, MOST_MAPPINGS, Mapping, Resource, ScopeId, jndi_key};
use crate::rule::Rule;

impl Resolver<'_> {
    pub(super) fn foreign_servers(&mut self, far_ends: &FarEnds) {
        for resource in self.resources(|kind| matches!(kind, Kind::ForeignDestination | Kind::ForeignFactory)) {
            let Resource { key, attributes } = resource;
            let server = attributes.text(&attr::FOREIGN_SERVER);
            let Some(server) = server.and_then(|name| self.model.referent(key, &[Kind::ForeignServer], name)) else {
                continue;
            };
            let names = attributes.text(&attr::LOCAL_NAME).zip(attributes.text(&attr::REMOTE_NAME).map(str::trim));
            let Some(((local_name, remote_name), &far_end)) = names.zip(far_ends.get(&server.key)) else { continue };
            if key.kind == Kind::ForeignFactory {
                self.provide_factory(far_end, remote_name, resource);
            } else {
                self.provide_destination(far_end, remote_name, resource);
            }
            if self.has_failed(&server.key) {
                continue;
            }
            let targets = self.targets(server);
            for scope in self.scopes_of(&targets) {
                let mapping = Mapping { resource: key.clone(), far_end, remote_name: remote_name.into() };
                self.claim_mapping(scope, local_name, mapping);
            }
        }
    }

    /// Once all other names are bound. A mapping that leads to nothing still deploys (FGN-4).
    pub(super) fn bind_mappings(&mut self) {
        let scopes = self.topology.scopes.iter();
        let all =
            scopes.flat_map(|(id, scope)| scope.mappings.iter().map(move |(key, it)| (id, key.clone(), it.clone())));
        for (scope, key, mapping) in all.collect::<Vec<_>>() {
            let Some(resource) = self.model.get(&mapping.resource) else { continue };
            let wants_factory = resource.key.kind == Kind::ForeignFactory;
            let found = self.follow(scope, &mapping);
            let Some((object, far_end)) = found.filter(|(it, _)| matches!(it, Bound::Factory(_)) == wants_factory)
            else {
                let place = &self.topology.scopes[mapping.far_end.map_or(scope, |it| it.scope)].name;
                let what = if wants_factory { "connection factory" } else { "destination" };
                let message = format!(
                    "{place} has no {what} with the JNDI name {}, so each lookup will fail.",
                    mapping.remote_name
                );
                self.warn(At(resource, &attr::REMOTE_NAME, Rule::FGN_4), message, "Add one, or change the name.");
                continue;
            };
            let object = match (object, far_end) {
                (Bound::Factory(id), Some(_)) => {
                    let factory = Factory { far_end, ..self.topology.factories[id].clone() };
                    let [identity, name] =
                        [self.identity(&resource.key), resource.key.runtime_name()].map(|it| format!("foreign {it}"));
                    Bound::Factory(self.topology.factories.put(&identity, &name, factory))
                }
                (Bound::Factory(_), None) | (Bound::Destination(_), _) => object,
            };
            let name = resource.attributes.text(&attr::LOCAL_NAME).unwrap_or_default().trim().into();
            let binding = Binding { name, object, local: false, application: None, resource: Some(mapping.resource) };
            self.topology.scopes[scope].jndi.insert(key, vec![binding]);
        }
    }

    /// What is bound at the end of a chain of mappings, and the last far end on the way there.
    fn follow<'m>(&'m self, mut scope: ScopeId, mut mapping: &'m Mapping) -> Option<(Bound, Option<FarEnd>)> {
        let mut last = None;
        for _ in 0..MOST_MAPPINGS {
            last = mapping.far_end.or(last);
            scope = mapping.far_end.map_or(scope, |far_end| far_end.scope);
            match self.topology.scopes[scope].mappings.get(&jndi_key(&mapping.remote_name)) {
                Some(next) => mapping = next,
                None => return Some((self.topology.bound_in(scope, &mapping.remote_name)?, last)),
            }
        }
        None
    }
}
