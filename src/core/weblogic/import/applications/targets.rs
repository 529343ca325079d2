//! Where an application's parts run: where its deployment says, or else where the rest of the domain suggests.

use std::collections::{BTreeMap, BTreeSet};

use super::Application;
use super::deployments::Targeted;
use crate::domain::catalog::{environment as env, module};
use crate::domain::{Kind, Model, Resource, ResourceKey, jndi_key};
use crate::weblogic::ImportNoteKind;
use crate::weblogic::import::Reader;

pub(super) struct Placer {
    /// The cluster or server of the first JMS server, or else the first that the domain has.
    pub usual: Option<String>,
    /// The clusters and servers, if the files have all of them.
    known: Option<BTreeSet<String>>,
    /// The JMS servers and SAF agents, each with its cluster or standalone server.
    services: Vec<(ResourceKey, String)>,
    /// By `jndi_key`, the targets of the module that has that name.
    homes: BTreeMap<String, Vec<String>>,
}

/// The cluster of a target, or the standalone server.
fn scope_of(model: &Model, target: &str) -> String {
    let text = |kind, name: &str, attribute| model.get(&ResourceKey::new(kind, name))?.attributes.text(attribute);
    let server = text(Kind::MigratableTarget, target, &env::USER_PREFERRED_SERVER);
    let server = server.or(target.strip_suffix(" (migratable)")).unwrap_or(target);
    text(Kind::Server, server, &env::CLUSTER).unwrap_or(server).to_owned()
}

impl Placer {
    pub fn new(reader: &Reader) -> Self {
        let model = &reader.model;
        let hosted =
            |it: &Resource| Some((it.key.clone(), scope_of(model, it.attributes.names(&env::TARGET).first()?)));
        let services: Vec<_> =
            model.of_kind(Kind::JmsServer).chain(model.of_kind(Kind::SafAgent)).filter_map(hosted).collect();
        let declared = || {
            let all =
                model.of_kind(Kind::Cluster).chain(model.of_kind(Kind::Server).filter(|it| it.key.module.is_none()));
            all.map(|it| it.key.name.to_string())
        };
        // Resolution refuses a domain long before it has this many.
        let dynamic = model.of_kind(Kind::Cluster).flat_map(Resource::dynamic_servers).take(10_000);
        Self {
            usual: services.first().map(|(_, scope)| scope.clone()).or_else(|| declared().next()),
            known: reader.has_whole_domain.then(|| declared().chain(dynamic).collect()),
            services,
            homes: BTreeMap::new(),
        }
    }

    /// The targets that a deployment gives one of its modules. Empty if it gives none.
    pub fn deployed(&self, application: &Application, part: Option<&Targeted>, reader: &mut Reader) -> Vec<String> {
        let Some(deployment) = &application.deployment else { return Vec::new() };
        let targets = &part.filter(|part| !part.targets.is_empty()).unwrap_or(&deployment.own).targets;
        let is_known = |name: &&String| self.known.as_ref().is_none_or(|known| known.contains(*name));
        if let Some(other) = targets.iter().find(|name| !is_known(name)) {
            let text = format!(
                "The target {other} of application {} is no cluster or server, so it is left out.",
                application.name()
            );
            reader.note(ImportNoteKind::Problem, Some(deployment.location.clone()), text);
        }
        targets.iter().filter(is_known).cloned().collect()
    }

    /// The services of one kind within a cluster or server.
    pub fn services_in(&self, kind: Kind, scope: &str) -> impl Iterator<Item = &str> {
        self.services.iter().filter(move |(key, own)| key.kind == kind && own == scope).map(|(key, _)| &*key.name)
    }

    pub fn index_destinations(&mut self, model: &Model) {
        for Resource { key, attributes } in model.iter() {
            let Some(home) = key.module_key().and_then(|home| model.get(&home)) else { continue };
            let mut targets = home.attributes.names(&module::TARGETS);
            // A module is often on the administration server as well, where nobody deploys beans.
            let is_cluster = |name: &&str| model.get(&ResourceKey::new(Kind::Cluster, name)).is_some();
            if targets.iter().any(is_cluster) {
                targets.retain(is_cluster);
            }
            let link = key.kind.is_destination().then(|| key.resource_link());
            let names = [&module::JNDI_NAME, &module::LOCAL_JNDI_NAME].map(|name| attributes.text(name));
            for name in names.into_iter().chain([link.as_deref()]).flatten().filter(|_| !targets.is_empty()) {
                self.homes.entry(jndi_key(name)).or_insert_with(|| targets.iter().map(|&it| it.to_owned()).collect());
            }
        }
    }

    pub fn home_of(&self, destination: &str) -> Option<&Vec<String>> {
        self.homes.get(&jndi_key(destination))
    }
}
