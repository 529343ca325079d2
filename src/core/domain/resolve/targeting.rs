//! Where the resources of a module go: default and advanced targeting (TGT-5, TGT-6, TGT-15).

use indexmap::IndexSet;

use super::{At, Resolver};
use crate::domain::catalog::module::{DEFAULT_TARGETING, SUBDEPLOYMENT, SUBDEPLOYMENT_TARGETS, TARGETS};
use crate::domain::{JmsServerId, Kind, Resource, ScopeId, ServerId};
use crate::rule::Rule;
use crate::sort::OrderBy;

#[derive(Default)]
pub(super) struct Targets {
    /// Named one by one or through their cluster.
    pub servers: IndexSet<ServerId>,
    /// The instances of the JMS servers and SAF agents that are named.
    pub services: IndexSet<JmsServerId>,
}

pub(super) fn is_default_targeted(resource: &Resource) -> bool {
    let values = &resource.attributes;
    values.get(&DEFAULT_TARGETING).and_then(|flag| flag.as_bool()).unwrap_or(values.text(&SUBDEPLOYMENT).is_none())
}

impl<'a> Resolver<'a> {
    pub(super) fn check_modules(&mut self) {
        for module in
            self.of_kind(Kind::Module).into_iter().filter(|module| module.attributes.names(&TARGETS).is_empty())
        {
            self.warn(
                At(module, &TARGETS, Rule::TGT_5),
                "It has no targets, so it is not deployed.",
                "Target it to a cluster or server.",
            );
        }
        for resource in self.resources.iter().copied().filter(|resource| is_default_targeted(resource)) {
            if let Some(name) = resource.attributes.text(&SUBDEPLOYMENT) {
                let message = format!("It has both default targeting and the subdeployment {name} (045110).");
                let way_out = "Turn default targeting off, or clear the subdeployment.";
                self.error(At(resource, &SUBDEPLOYMENT, Rule::TGT_15), message, way_out);
            }
        }
        for siblings in self.of_kind(Kind::Subdeployment).chunk_by(|one, next| one.key.module == next.key.module) {
            let allowed = self.module_targets(siblings[0]).servers;
            siblings.iter().for_each(|subdeployment| self.check_subdeployment(subdeployment, &allowed));
        }
    }

    fn check_subdeployment(&mut self, subdeployment: &Resource, allowed: &IndexSet<ServerId>) {
        for name in subdeployment.attributes.names(&SUBDEPLOYMENT_TARGETS) {
            let mut target = Targets::default();
            self.add_target(&mut target, subdeployment, name, true);
            let mut servers = target.servers.iter().copied().chain(target.services.iter().map(|&id| self.home(id)));
            if let Some(outside) = servers.find(|server| !allowed.contains(server)) {
                let cluster = &self.topology.scopes[self.topology.servers[outside].scope].name;
                let way_out =
                    format!("Add {cluster} to the module's targets, or take {name} out of the subdeployment.");
                let message = format!("Its target {name} lies outside the targets of its module.");
                self.error(At(subdeployment, &SUBDEPLOYMENT_TARGETS, Rule::TGT_5), message, way_out);
            }
        }
    }

    pub(super) fn home(&self, service: JmsServerId) -> ServerId {
        self.topology.placements[self.topology.jms_servers[service].placement].preferred
    }

    fn add_target(&self, targets: &mut Targets, from: &Resource, name: &str, services_allowed: bool) {
        let service =
            self.model.referent(&from.key, &[Kind::JmsServer, Kind::SafAgent], name).filter(|_| services_allowed);
        if let Some(service) = service {
            targets.services.extend(self.instances.get(&service.key).into_iter().flatten());
        } else if let Some(server) = self.topology.servers.find(name) {
            targets.servers.insert(server);
        } else if let Some(cluster) = self.topology.scopes.find(name) {
            targets.servers.extend(&self.topology.scopes[cluster].servers);
        }
    }

    fn module_targets(&self, resource: &Resource) -> Targets {
        let mut targets = Targets::default();
        let module =
            resource.key.module.as_deref().and_then(|name| self.model.referent(&resource.key, &[Kind::Module], name));
        for name in module.map(|module| module.attributes.names(&TARGETS)).unwrap_or_default() {
            self.add_target(&mut targets, resource, name, false);
        }
        targets
    }

    pub(super) fn subdeployment_of(&self, resource: &Resource) -> Option<&'a Resource> {
        self.model.referent(&resource.key, &[Kind::Subdeployment], resource.attributes.text(&SUBDEPLOYMENT)?)
    }

    pub(super) fn targets(&mut self, resource: &Resource) -> Targets {
        let named = resource.attributes.text(&SUBDEPLOYMENT);
        let at = At(resource, &SUBDEPLOYMENT, Rule::TGT_6);
        if is_default_targeted(resource) {
            return self.module_targets(resource);
        }
        if named.is_none() {
            let message = "It has neither default targeting nor a subdeployment, so it is not deployed.";
            self.warn(at, message, "Turn default targeting on, or choose a subdeployment.");
        }
        let mut targets = Targets::default();
        let subdeployment = self.subdeployment_of(resource);
        for name in subdeployment.map(|found| found.attributes.names(&SUBDEPLOYMENT_TARGETS)).unwrap_or_default() {
            self.add_target(&mut targets, resource, name, true);
        }
        targets
    }

    /// The instances of `kind` that the targets cover, in configuration order (TGT-8, LB-2).
    pub(super) fn covered(&self, targets: &Targets, kind: Kind) -> Vec<JmsServerId> {
        let instances = &self.topology.jms_servers;
        let on_servers = targets.servers.iter().filter_map(|server| self.instances_by_home.get(server)).flatten();
        let all = on_servers.filter(|&&id| !self.is_singleton(id)).chain(&targets.services);
        let mut covered: Vec<_> = all.copied().filter(|&id| instances[id].resource.kind == kind).collect();
        covered.order_by_key(|&id| instances.position(id));
        covered.dedup();
        covered
    }

    pub(super) fn is_singleton(&self, service: JmsServerId) -> bool {
        self.cluster_policy(service).is_some_and(|policy| policy.singleton)
    }

    pub(super) fn cluster_policy(&self, service: JmsServerId) -> Option<&crate::domain::ClusterPolicy> {
        match &self.topology.placements[self.topology.jms_servers[service].placement].mobility {
            crate::domain::Mobility::ClusterTargeted(policy) => Some(policy),
            _ => None,
        }
    }

    pub(super) fn scopes_of(&self, targets: &Targets) -> Vec<ScopeId> {
        let servers = targets.servers.iter().copied().chain(targets.services.iter().map(|&id| self.home(id)));
        servers.map(|server| self.topology.servers[server].scope).collect::<IndexSet<_>>().into_iter().collect()
    }
}
