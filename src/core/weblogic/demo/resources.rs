//! Stand-ins for the services and module resources that the files name and do not declare.

use std::collections::{BTreeMap, BTreeSet};

use super::environment::target;
use super::{Demo, with};
use crate::domain::catalog::{environment as env, module};
use crate::domain::{Attributes, Kind, Resource, ResourceKey, Type};

/// More would only crowd the stage.
const MOST_STAND_IN_HOSTS: usize = 4;

impl Demo {
    pub(super) fn complete_modules(&mut self) {
        let mut contents = BTreeMap::<_, Vec<_>>::new();
        self.model.iter().for_each(|held| contents.entry(held.key.module.clone()).or_default().push(held.clone()));
        let has_targets = |module: &Resource| module.attributes.has(&module::TARGETS);
        let is_any_deployed = self.model.of_kind(Kind::Module).any(has_targets);
        let has_jms_servers = self.model.of_kind(Kind::JmsServer).next().is_some();
        for module in self.all(Kind::Module) {
            let Some(content) = contents.get(&Some(module.key.name.clone())) else { continue };
            let has_subdeployments = content.iter().any(|resource| resource.key.kind == Kind::Subdeployment);
            // Otherwise it is a real module that is not deployed.
            if !has_targets(&module) && (!is_any_deployed || !has_subdeployments) {
                self.deploy(&module.key, content);
            }
            self.complete_subdeployments(&module.key, content);
            if !has_jms_servers && content.iter().any(|resource| resource.key.kind.is_destination()) {
                self.hosts(&module.key, Kind::JmsServer);
            }
        }
        // A stand-in may itself need one, as an error destination needs its subdeployment.
        for _ in 0..2 {
            self.model.clone().iter().for_each(|resource| self.complete_references(resource));
        }
    }

    /// Gives targets to a module that has none, and to the resources in it that have none.
    pub(super) fn deploy(&mut self, module: &ResourceKey, content: &[Resource]) {
        let aimed_at = content.iter().flat_map(|held| held.attributes.names(&module::SUBDEPLOYMENT_TARGETS));
        let own = aimed_at.filter_map(|name| self.model.referent(module, &[Kind::JmsServer, Kind::SafAgent], name));
        let mut scopes: Vec<_> =
            own.filter_map(target).map(|name| self.scope_of(name)).collect::<BTreeSet<_>>().into_iter().collect();
        if scopes.is_empty() {
            let first = self.model.of_kind(Kind::JmsServer).find_map(target).map(|name| self.scope_of(name));
            scopes.push(first.unwrap_or_else(|| self.main_cluster()));
        }
        scopes.iter().for_each(|scope| drop(self.servers_of(scope)));
        if !content.is_empty() {
            self.assumptions
                .push(format!("The files do not say where {module} goes, so it goes to {}.", scopes.join(" and ")));
        }
        self.set(module, &module::TARGETS, scopes);
        let is_untargeted = |Resource { attributes, .. }: &&Resource| {
            attributes.get(&module::DEFAULT_TARGETING) == Some(&false.into()) && !attributes.has(&module::SUBDEPLOYMENT)
        };
        let mut untargeted = Vec::new();
        for Resource { key, .. } in content.iter().filter(is_untargeted) {
            if is_plain(key.kind) {
                self.set(key, &module::SUBDEPLOYMENT, "stand-in-subdeployment");
            } else {
                self.set(key, &module::DEFAULT_TARGETING, true);
            }
            untargeted.push(&key.name);
        }
        if !untargeted.is_empty() {
            let names = crate::weblogic::note::listed(&untargeted);
            self.assumptions.push(format!("Resources without targeting go where their module goes: {names}."));
        }
    }

    fn complete_subdeployments(&mut self, module: &ResourceKey, content: &[Resource]) {
        let mut users = BTreeMap::<String, BTreeSet<Kind>>::new();
        for Resource { key, attributes } in content.iter().filter_map(|held| self.model.get(&held.key)) {
            if let Some(name) = attributes.text(&module::SUBDEPLOYMENT) {
                users.entry(name.to_owned()).or_default().insert(key.kind);
            }
        }
        let service_for = |kinds: Option<&BTreeSet<Kind>>| {
            let is_imported = kinds.is_some_and(|kinds| kinds.contains(&Kind::SafImportedDestinations));
            if is_imported { Kind::SafAgent } else { Kind::JmsServer }
        };
        let mut added = 0;
        for Resource { key, attributes } in content.iter().filter(|held| held.key.kind == Kind::Subdeployment) {
            let known = [Kind::JmsServer, Kind::SafAgent, Kind::Server, Kind::Cluster];
            for name in attributes.names(&module::SUBDEPLOYMENT_TARGETS) {
                if self.model.referent(key, &known, name).is_none() {
                    let servers = self.servers_of_module(module);
                    let server = servers.iter().cycle().nth(added % servers.len().max(1)).cloned();
                    self.model
                        .put(ResourceKey::new(service_for(users.get(&*key.name)), name), with(&env::TARGET, server));
                    added += 1;
                }
            }
        }
        let mut hosts = BTreeMap::new();
        for (name, kinds) in &users {
            let key = ResourceKey::in_module(Kind::Subdeployment, &module.name, name);
            if self.model.get(&key).is_none() {
                let service = service_for(Some(kinds));
                let hosts: &Vec<_> = hosts.entry(service).or_insert_with(|| self.hosts(module, service));
                let count = if kinds.iter().copied().any(is_plain) { 1 } else { hosts.len() };
                self.model.put(key, with(&module::SUBDEPLOYMENT_TARGETS, &hosts[..count.min(hosts.len())]));
            }
        }
    }

    /// The servers of its first target.
    fn servers_of_module(&mut self, module: &ResourceKey) -> Vec<String> {
        let targets = self.model.get(module).map(|module| module.attributes.names(&module::TARGETS));
        let first = targets.and_then(|targets| targets.first().map(|&name| name.to_owned()));
        first.map(|scope| self.servers_of(&scope)).unwrap_or_default()
    }

    /// One JMS server or SAF agent on each of the module's servers that has any. If none has, they get stand-ins.
    pub(super) fn hosts(&mut self, module: &ResourceKey, kind: Kind) -> Vec<String> {
        let servers = self.servers_of_module(module);
        let mut by_server = BTreeMap::new();
        for service in self.model.of_kind(kind) {
            by_server.entry(self.server_behind(target(service).unwrap_or_default())).or_insert(&service.key.name);
        }
        let found: Vec<_> =
            servers.iter().filter_map(|server| by_server.get(&**server)).map(ToString::to_string).collect();
        if !found.is_empty() {
            return found;
        }
        let stand_in = |server: &String| {
            let stem = if kind == Kind::SafAgent { "stand-in-agent1" } else { "stand-in-jms1" };
            let store = self.add_named(Kind::Store, None, "stand-in-store1", with(&env::TARGET, &**server));
            self.add_named(kind, None, stem, with(&env::TARGET, &**server).with(&env::STORE, &*store.name))
                .name
                .to_string()
        };
        servers.iter().take(MOST_STAND_IN_HOSTS).map(stand_in).collect()
    }

    /// Stores, templates, quotas, keys, error destinations and the like, each deployed as its user is.
    fn complete_references(&mut self, Resource { key, attributes }: &Resource) {
        for attribute in key.kind.attributes().filter(|attribute| !key.kind.reaches_out() && attributes.has(attribute))
        {
            let (Type::Reference(kinds) | Type::References(kinds) | Type::Weights(kinds)) = attribute.ty else {
                continue;
            };
            let kind = if kinds.contains(&key.kind) { key.kind } else { kinds[0] };
            if kind != Kind::Store && !kind.in_module() {
                continue;
            }
            for name in attributes.names(attribute) {
                if self.model.referent(key, kinds, name).is_some() {
                    continue;
                }
                let mut values = Attributes::default();
                for shared in [&env::TARGET, &module::SUBDEPLOYMENT, &module::DEFAULT_TARGETING] {
                    values.set(shared, kind.attribute(shared.name).and(attributes.get(shared)).cloned());
                }
                if kind.is_destination() {
                    values.set(&module::JNDI_NAME, kind.attribute("jndiName").map(|_| format!("stand-in/{name}")));
                }
                if kind == Kind::Subdeployment {
                    let module = ResourceKey::new(Kind::Module, key.module.as_deref().unwrap_or_default());
                    values.set(
                        &module::SUBDEPLOYMENT_TARGETS,
                        self.hosts(&module, Kind::JmsServer).into_iter().take(1).collect::<Vec<_>>(),
                    );
                } else if is_plain(kind) && !values.has(&module::SUBDEPLOYMENT) {
                    values.set(&module::SUBDEPLOYMENT, "stand-in-subdeployment");
                }
                self.model.put(key.sibling(kind, name), values);
            }
        }
    }
}

fn is_plain(kind: Kind) -> bool {
    matches!(kind, Kind::Queue | Kind::Topic)
}
