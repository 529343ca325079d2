//! Stand-ins for the clusters, servers and migratable targets that the files name and do not declare.

use indexmap::{IndexMap, IndexSet};

use super::{Demo, with};
use crate::domain::catalog::{environment as env, module};
use crate::domain::{Attributes, Kind, Resource, ResourceKey, Type};

/// The fewest that show load balancing.
const CLUSTER_SIZE: usize = 2;

impl Demo {
    pub(super) fn complete_environment(&mut self) {
        let dynamic = self.settle_dynamic_servers();
        let mut targeted = IndexSet::new();
        let services = [Kind::JmsServer, Kind::SafAgent, Kind::Store, Kind::PathService];
        let hosts: IndexSet<_> = self.all(Kind::JmsServer).iter().filter_map(target).map(str::to_owned).collect();
        // Modules come first, as their targets say which cluster an undeclared server is in.
        let kinds = [Kind::Server, Kind::Module].into_iter().chain(services).chain([Kind::MigratableTarget]);
        for kind in kinds.chain(Kind::CLIENTS.iter().copied()) {
            let homes = self.clusters_of_targets();
            for resource in self.all(kind) {
                for attribute in kind.attributes() {
                    let (Type::Reference(kinds) | Type::References(kinds)) = attribute.ty else { continue };
                    let names = resource.attributes.names(attribute).into_iter();
                    for name in names.filter(|_| kinds.contains(&Kind::Server) || kinds.contains(&Kind::Cluster)) {
                        targeted.insert(name.to_owned());
                        let is_declared = |&kind: &Kind| self.has(kind, name);
                        if dynamic.contains(name)
                            || [Kind::Cluster, Kind::Server, Kind::MigratableTarget].iter().any(is_declared)
                        {
                            continue;
                        }
                        let lowercase = name.to_lowercase();
                        let is_admin = lowercase.contains("admin");
                        let seems_cluster = lowercase.contains("cluster")
                            || (kind == Kind::Module && !is_admin && !hosts.contains(name));
                        let is_cluster =
                            self.target_kinds.get(name).map_or(seems_cluster, |&kind| kind == Kind::Cluster);
                        let (stand_in, values) = match name.strip_suffix(" (migratable)") {
                            Some(server) if kinds.contains(&Kind::MigratableTarget) => {
                                (Kind::MigratableTarget, with(&env::USER_PREFERRED_SERVER, server))
                            }
                            _ if kinds.contains(&Kind::Cluster) && (is_cluster || kind == Kind::Server) => {
                                (Kind::Cluster, Attributes::default())
                            }
                            _ if is_admin || kind == Kind::Module => (Kind::Server, Attributes::default()),
                            _ if kind == Kind::MigratableTarget => {
                                let cluster =
                                    homes.get(&*resource.key.name).cloned().unwrap_or_else(|| self.main_cluster());
                                (Kind::Server, with(&env::CLUSTER, cluster))
                            }
                            _ => (Kind::Server, with(&env::CLUSTER, homes.get(name).or(homes.get("")).cloned())),
                        };
                        self.model.put(ResourceKey::new(stand_in, name), values);
                    }
                }
            }
        }
        for cluster in self.all(Kind::Cluster).iter().filter(|cluster| targeted.contains(&*cluster.key.name)) {
            self.servers_of(&cluster.key.name);
        }
    }

    /// A model that turns migration on may rely on leasing that its domain has already.
    pub(super) fn assume_leasing(&mut self) {
        let stores =
            self.model.of_kind(Kind::Store).filter(|store| !store.attributes.is(&env::STORE_MIGRATION_POLICY, "Off"));
        let is_automatic = |target: &&Resource| !target.attributes.is(&env::TARGET_MIGRATION_POLICY, "manual");
        let targets = self.model.of_kind(Kind::MigratableTarget).filter(is_automatic).map(|target| &*target.key.name);
        let migrating: IndexSet<_> = stores.filter_map(target).chain(targets).map(|name| self.scope_of(name)).collect();
        for Resource { key, attributes } in self.all(Kind::Cluster) {
            if migrating.contains(&*key.name) && attributes.is(&env::MIGRATION_BASIS, "none") {
                self.set(&key, &env::MIGRATION_BASIS, "database");
                self.assumptions
                    .push(format!("Services migrate in {key}, so it has leasing that the files do not show."));
            }
        }
    }

    /// Gives the names of all dynamic servers.
    fn settle_dynamic_servers(&mut self) -> IndexSet<String> {
        let mut names = IndexSet::new();
        for mut cluster in self.all(Kind::Cluster) {
            let key = cluster.key.clone();
            if cluster.attributes.get(&env::DYNAMIC_CLUSTER_SIZE).is_some_and(|size| size.is_string()) {
                cluster.attributes.set(&env::DYNAMIC_CLUSTER_SIZE, CLUSTER_SIZE);
                self.assumptions
                    .push(format!("The size of {key} is a placeholder, so it gets {CLUSTER_SIZE} servers."));
            }
            let first = cluster.dynamic_servers().next();
            if let Some(taken) = first.filter(|first| names.contains(first)) {
                cluster.attributes.set(&env::SERVER_NAME_PREFIX, format!("{}-", key.name));
                self.assumptions
                    .push(format!("Two clusters have a server {taken}, so those of {key} are named after it."));
            }
            // Resolution refuses a domain long before it has this many.
            if names.len() < 10_000 {
                names.extend(cluster.dynamic_servers());
            }
            self.model.put(key, cluster.attributes);
        }
        names
    }

    /// For what a subdeployment reaches, the cluster of its module. Under "", that of the first module that has one.
    fn clusters_of_targets(&self) -> IndexMap<String, String> {
        let cluster_of = |module: &str| {
            let targets = self.model.get(&ResourceKey::new(Kind::Module, module))?.attributes.names(&module::TARGETS);
            targets.into_iter().find(|name| self.has(Kind::Cluster, name)).map(str::to_owned)
        };
        let first = self.model.of_kind(Kind::Module).find_map(|module| cluster_of(&module.key.name));
        let mut homes: IndexMap<_, _> = first.map(|cluster| (String::new(), cluster)).into_iter().collect();
        for Resource { key, attributes } in self.model.of_kind(Kind::Subdeployment) {
            let Some(cluster) = key.module.as_deref().and_then(cluster_of) else { continue };
            for name in attributes.names(&module::SUBDEPLOYMENT_TARGETS) {
                let service = self.model.referent(key, &[Kind::JmsServer, Kind::SafAgent], name);
                homes.insert(service.and_then(target).unwrap_or(name).to_owned(), cluster.clone());
            }
        }
        homes
    }

    /// The first cluster, or a stand-in.
    pub(super) fn main_cluster(&mut self) -> String {
        let first = self.model.of_kind(Kind::Cluster).next().map(|cluster| cluster.key.clone());
        let key =
            first.unwrap_or_else(|| self.add_named(Kind::Cluster, None, "stand-in-cluster", Attributes::default()));
        key.name.to_string()
    }

    /// The servers of a cluster, which gets stand-ins if it has none. Any other name is its own server.
    pub(super) fn servers_of(&mut self, scope: &str) -> Vec<String> {
        let Some(cluster) = self.model.get(&ResourceKey::new(Kind::Cluster, scope)) else {
            return vec![scope.to_owned()];
        };
        let configured =
            self.model.of_kind(Kind::Server).filter(|server| server.attributes.text(&env::CLUSTER) == Some(scope));
        let servers: Vec<_> =
            configured.map(|server| server.key.name.to_string()).chain(cluster.dynamic_servers()).collect();
        if !servers.is_empty() {
            return servers;
        }
        let stand_in =
            |_| self.add_named(Kind::Server, None, "stand-in-ms1", with(&env::CLUSTER, scope)).name.to_string();
        (0..CLUSTER_SIZE).map(stand_in).collect()
    }

    /// The server that a target starts on. Any other name stays.
    pub(super) fn server_behind<'a>(&'a self, target: &'a str) -> &'a str {
        let migratable = self.model.get(&ResourceKey::new(Kind::MigratableTarget, target));
        migratable.and_then(|found| found.attributes.text(&env::USER_PREFERRED_SERVER)).unwrap_or(target)
    }

    /// The cluster of a target, or the standalone server.
    pub(super) fn scope_of(&self, target: &str) -> String {
        let name = self.server_behind(target);
        let server = self.model.get(&ResourceKey::new(Kind::Server, name));
        server.and_then(|server| server.attributes.text(&env::CLUSTER)).unwrap_or(name).to_owned()
    }
}

pub(super) fn target(service: &Resource) -> Option<&str> {
    service.attributes.names(&env::TARGET).first().copied()
}
