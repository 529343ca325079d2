//! Which errors fail a deployment, and what fails with it (TGT-16).

use std::collections::VecDeque;

use indexmap::IndexMap;

use super::{At, Resolver};
use crate::domain::catalog::environment::TARGET;
use crate::domain::catalog::foreign;
use crate::domain::catalog::module::{JNDI_NAME, LOCAL_JNDI_NAME};
use crate::domain::{Failure, Kind, ResourceKey, Type, jndi_key};
use crate::rule::Rule;

/// The others are what deployments run on, or the clients, so the run cannot do without them.
fn can_fail(kind: Kind) -> bool {
    !kind.is_client()
        && !matches!(
            kind,
            Kind::Domain | Kind::Machine | Kind::Cluster | Kind::Server | Kind::Application | Kind::Module
        )
}

impl Resolver<'_> {
    pub(super) fn has_failed(&self, key: &ResourceKey) -> bool {
        self.topology.failures.contains_key(key)
    }

    /// The resources that have an error so far, then those that depend on them.
    pub(super) fn find_failures(&self) -> IndexMap<ResourceKey, Failure> {
        let errors = self.topology.errors().filter(|error| can_fail(error.resource.kind));
        let mut pending: VecDeque<_> =
            errors.map(|error| (&error.resource, error.rule, error.message.clone())).collect();
        let dependants = if pending.is_empty() { IndexMap::new() } else { self.dependants() };
        let mut failures = IndexMap::new();
        while let Some((key, rule, reason)) = pending.pop_front() {
            if !failures.contains_key(key) {
                failures.insert(key.clone(), Failure { rule, reason, jndi_names: self.jndi_names(key) });
                let reason = format!("It needs {key}, which failed.");
                pending.extend(dependants.get(key).into_iter().flatten().map(|&other| (other, rule, reason.clone())));
            }
        }
        failures
    }

    /// For each resource, those that name it and cannot do without it.
    fn dependants(&self) -> IndexMap<&ResourceKey, Vec<&ResourceKey>> {
        let mut dependants = IndexMap::<_, Vec<_>>::new();
        // A subdeployment goes on with its other targets, as a weighted destination does with its other members.
        let depends = |kind: Kind| can_fail(kind) && !kind.reaches_out() && kind != Kind::Subdeployment;
        for resource in self.resources(depends) {
            for attribute in resource.key.kind.attributes() {
                let (Type::Reference(kinds) | Type::References(kinds)) = attribute.ty else { continue };
                let names = resource.attributes.names(attribute).into_iter();
                for needed in names.filter_map(|name| self.model.referent(&resource.key, kinds, name)) {
                    dependants.entry(&needed.key).or_default().push(&resource.key);
                }
            }
        }
        dependants
    }

    fn jndi_names(&self, key: &ResourceKey) -> Vec<String> {
        let Some(resource) = self.model.get(key) else { return Vec::new() };
        if matches!(key.kind, Kind::SafQueue | Kind::SafTopic) {
            return self.imported_jndi_name(resource).iter().map(|name| jndi_key(name)).collect();
        }
        [&JNDI_NAME, &LOCAL_JNDI_NAME, &foreign::LOCAL_NAME]
            .into_iter()
            .filter_map(|name| resource.attributes.text(name))
            .map(jndi_key)
            .collect()
    }

    /// A failed JMS server keeps its messages only where it is. An edit that would also take it from them has to wait.
    pub(super) fn refuse_losing_edits(&mut self) {
        let (model, previous) = (self.model, self.previous);
        for (id, member) in previous.members.iter() {
            let host = &previous.jms_servers[member.jms_server];
            let is_deleted = || {
                model.get(&member.resource).is_none()
                    || !self.topology.servers.contains(previous.placements[host.placement].preferred)
            };
            if self.has_failed(&host.resource)
                && !self.refused.contains(&host.resource)
                && !previous.keeps_member(&self.topology, id)
                && !is_deleted()
                && (self.contents.has_content)(id)
                && let Some(service) = model.get(&host.resource)
            {
                let message = format!("It would fail to deploy, and leave behind what {} holds.", member.name);
                self.refuse(At(service, &TARGET, Rule::TGT_16), message, "Finish the edit, or undo it.");
            }
        }
    }
}
