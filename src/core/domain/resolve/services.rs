//! Servers and clusters, and the instances of the JMS servers and SAF agents that run on them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{At, Resolver, recovery, settings, span_ms};
use crate::domain::catalog::{destination, environment as env, failure};
use crate::domain::{
    Attributes, ClusterPolicy, Id, JmsServer, Kind, Mobility, Placement, PlacementId, Quota, Resource, Scope, ScopeId,
    Server, ServerId, StoreId, TargetPolicy,
};
use crate::rule::Rule;

/// The system properties that override a Per-Member or Per-JVM attribute, and their rules.
const POLICY_PROPERTIES: [(&str, Rule); 2] = [
    ("weblogic.jms.ProducerLoadBalancingPolicy", Rule::LB_16),
    ("weblogic.jms.saf.ExactlyOnceLoadBalancingPolicy", Rule::SAF_7),
];

/// Dynamic clusters multiply what a short file asks for, so these are bounded where they are made.
const MAX_SERVERS: usize = 2000;
const MAX_INSTANCES: usize = 10_000;

/// Where one instance of a service runs, and what that adds to its name and to its identity.
pub(super) struct Site {
    pub placement: PlacementId,
    pub suffix: String,
    identity_suffix: String,
}

/// `values` are those of a store, or of a bridge.
pub(super) fn cluster_policy(store: Rc<str>, values: &Attributes) -> ClusterPolicy {
    ClusterPolicy {
        store,
        singleton: values.is(&env::DISTRIBUTION_POLICY, "Singleton"),
        moves_on_crash: !values.is(&env::STORE_MIGRATION_POLICY, "Off"),
        moves_on_shutdown: values.is(&env::STORE_MIGRATION_POLICY, "Always"),
        failback_delay_ms: span_ms(values, &env::FAILBACK_DELAY).map_or(Some(0), |delay| (delay > 0).then_some(delay)),
        boot_delay_ms: span_ms(values, &env::INITIAL_BOOT_DELAY).unwrap_or(0),
        stability_delay_ms: span_ms(values, &env::STABILITY_DELAY).unwrap_or(0),
        fail_over_limit: values.limit(&env::FAIL_OVER_LIMIT),
        rebalances: values.flag(&env::REBALANCE_ENABLED) && !values.is(&env::STORE_MIGRATION_POLICY, "Off"),
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn servers(&mut self) {
        self.machines();
        for cluster in self.of_kind(Kind::Cluster) {
            self.add_scope(cluster);
        }
        for server in self.of_kind(Kind::Server) {
            let cluster = server.attributes.text(&env::CLUSTER).and_then(|name| self.topology.scopes.find(name));
            let cluster = cluster.filter(|&id| self.topology.scopes[id].is_cluster);
            let scope = cluster.unwrap_or_else(|| self.add_scope(server));
            self.add_server(&server.key.name, server, scope, false);
        }
        for cluster in self.of_kind(Kind::Cluster) {
            let Some(scope) = self.topology.scopes.find(&cluster.key.name) else { continue };
            let size = cluster.attributes.amount(&env::DYNAMIC_CLUSTER_SIZE) as usize;
            if size > 0 && self.topology.servers.ids().len() + size > MAX_SERVERS {
                let message = format!("With its dynamic servers the domain has more than {MAX_SERVERS} servers.");
                self.error(
                    At(cluster, &env::DYNAMIC_CLUSTER_SIZE, Rule::None),
                    message,
                    "Simulate a part of the domain.",
                );
                continue;
            }
            for name in cluster.dynamic_servers() {
                if self.topology.servers.find(&name).is_some() {
                    let message = format!("Its dynamic server {name} has the name of another server.");
                    self.error(At(cluster, &env::SERVER_NAME_PREFIX, Rule::None), message, "Choose another prefix.");
                } else {
                    self.add_server(&name, cluster, scope, false);
                }
            }
            let removed = self.removed_servers(cluster, scope);
            removed.iter().for_each(|name| self.add_server(name, cluster, scope, true));
            if !removed.is_empty() {
                let message = format!("It no longer has {}, whose stores were not empty.", removed.join(", "));
                let way_out = "Raise the size again to reach what is stranded. Once a store is empty, the next edit removes its server.";
                self.warn(At(cluster, &env::DYNAMIC_CLUSTER_SIZE, Rule::HA_12), message, way_out);
            }
            self.check_policy_properties_agree(scope);
        }
        let limits_heaps = self.topology.servers.iter().any(|(_, server)| server.life_cycle.heap_bytes.is_some());
        self.topology.limits_heaps = limits_heaps;
    }

    fn add_scope(&mut self, resource: &Resource) -> ScopeId {
        self.put_scope(&self.identity(&resource.key), &resource.key.name, resource)
    }

    pub(super) fn put_scope(
        &mut self,
        identity: &str,
        name: &Rc<str>,
        Resource { key, attributes }: &Resource,
    ) -> ScopeId {
        let is_cluster = key.kind == Kind::Cluster;
        let scope = Scope {
            name: name.clone(),
            is_cluster,
            servers: Vec::new(),
            jndi: BTreeMap::new(),
            mappings: BTreeMap::new(),
            path_service: None,
            leasing: recovery::leasing(attributes).filter(|_| is_cluster),
            peer_timeout_ms: recovery::peer_timeout_ms(attributes),
        };
        self.topology.scopes.put(identity, name, scope)
    }

    fn add_server(&mut self, name: &str, resource: &Resource, scope: ScopeId, is_removed: bool) {
        let identity = if resource.key.kind == Kind::Cluster { name.to_owned() } else { self.identity(&resource.key) };
        let id = self.put_server(&identity, name, resource, scope);
        self.topology.servers[id].is_removed = is_removed;
    }

    pub(super) fn put_server(&mut self, identity: &str, name: &str, resource: &Resource, scope: ScopeId) -> ServerId {
        let values = &resource.attributes;
        let mut system_properties = BTreeMap::new();
        for (property, value) in values.entries(&env::SYSTEM_PROPERTIES) {
            let property = property.trim().trim_start_matches("-D");
            let mut value = value.as_str().unwrap_or_default().to_owned();
            if let Some(&(_, rule)) = POLICY_PROPERTIES.iter().find(|(prefix, _)| property.starts_with(prefix)) {
                let Ok(policy) = crate::domain::catalog::factory::PRODUCER_POLICY.normalize(&value.as_str().into())
                else {
                    let message = format!("{property} is {value}, which is no policy.");
                    self.error(At(resource, &env::SYSTEM_PROPERTIES, rule), message, "Use Per-Member or Per-JVM.");
                    continue;
                };
                value = policy.as_str().unwrap_or_default().to_owned();
            }
            system_properties.insert(property.to_owned(), value);
        }
        let server = Server {
            name: name.into(),
            resource: resource.key.clone(),
            scope,
            provider: None,
            is_removed: false,
            default_factories: values.flag(&env::DEFAULT_FACTORIES_ENABLED),
            max_message_size: values.amount(&env::MAX_MESSAGE_SIZE),
            system_properties: Rc::new(system_properties),
            old_release: values.flag(&env::OLD_RELEASE),
            boot_ms: values.amount(&env::BOOT_TIME),
            default_store_write_ms: values.amount(&env::DEFAULT_STORE_WRITE_TIME),
            // The store needs the server's id first.
            default_store: StoreId::from_index(0),
            life_cycle: self.life_cycle(identity, name, resource, scope),
        };
        let id = self.topology.servers.put(identity, name, server);
        self.topology.servers[id].default_store = self.add_default_store(id, resource);
        self.topology.scopes[scope].servers.push(id);
        id
    }

    fn check_policy_properties_agree(&mut self, scope: ScopeId) {
        for (prefix, rule) in POLICY_PROPERTIES {
            let servers = &self.topology.servers;
            let overrides =
                |id: ServerId| servers[id].system_properties.iter().filter(move |(name, _)| name.starts_with(prefix));
            let ids = &self.topology.scopes[scope].servers;
            let Some(&odd) = ids.iter().find(|&&id| !overrides(id).eq(overrides(ids[0]))) else { continue };
            let Some(resource) = self.model.get(&servers[odd].resource) else { continue };
            let message = format!(
                "{prefix} differs between {} and {}, so each acts on its own value.",
                servers[ids[0]].name, servers[odd].name
            );
            self.warn(
                At(resource, &env::SYSTEM_PROPERTIES, rule),
                message,
                "Set it alike on every server of the cluster.",
            );
        }
    }

    pub(super) fn services(&mut self) {
        self.of_kind(Kind::MigratableTarget).into_iter().for_each(|target| self.migratable_target(target));
        self.of_kind(Kind::Store).into_iter().for_each(|store| self.check_store(store));
        for kind in [Kind::JmsServer, Kind::SafAgent] {
            self.of_kind(kind).into_iter().for_each(|service| self.service(service));
        }
        self.of_kind(Kind::PathService).into_iter().for_each(|service| self.path_service(service));
        for (id, instance) in self.topology.jms_servers.iter() {
            let placement = &mut self.topology.placements[instance.placement];
            placement.jms_servers.push(id);
            instance.store_instance.into_iter().for_each(|store| self.topology.stores[store].jms_servers.push(id));
            self.instances_by_home.entry(placement.preferred).or_default().push(id);
        }
    }

    fn single_target(&mut self, resource: &'a Resource) -> Option<&'a str> {
        let at = At(resource, &env::TARGET, Rule::TGT_1);
        match resource.attributes.names(&env::TARGET)[..] {
            [target] => return Some(target),
            [] => self.warn(at, "It has no target, so it runs nowhere.", "Choose a target."),
            ref several => self.error(
                at,
                format!("It is targeted to {}, but runs on exactly one server.", several.join(" and ")),
                format!(
                    "Keep one target, and add a {} for each of the others or target their cluster.",
                    resource.key.kind.noun()
                ),
            ),
        }
        None
    }

    pub(super) fn has_leasing(&self, scope: ScopeId) -> bool {
        self.topology.scopes[scope].leasing.is_some()
    }

    fn migratable_target(&mut self, target: &Resource) {
        let values = &target.attributes;
        let Some(preferred) =
            values.text(&env::USER_PREFERRED_SERVER).and_then(|name| self.topology.servers.find(name))
        else {
            return;
        };
        let scope = self.topology.servers[preferred].scope;
        let Scope { is_cluster, servers: in_cluster, name: cluster, .. } = self.topology.scopes[scope].clone();
        let mut candidates: Vec<_> =
            values.names(&env::CANDIDATE_SERVERS).iter().filter_map(|name| self.topology.servers.find(name)).collect();
        let policy: TargetPolicy = values.choice(&env::TARGET_MIGRATION_POLICY);
        if !is_cluster {
            let message =
                format!("Its preferred server {cluster} is in no cluster, and services migrate only inside one.");
            self.error(At(target, &env::USER_PREFERRED_SERVER, Rule::HA_3), message, "Put the server in a cluster.");
        } else if let Some(&outsider) = candidates.iter().find(|&&id| self.topology.servers[id].scope != scope) {
            let message =
                format!("Its candidate {} is outside cluster {cluster}.", self.topology.servers[outsider].name);
            self.error(At(target, &env::CANDIDATE_SERVERS, Rule::HA_3), message, "Name servers of one cluster only.");
        } else if policy != TargetPolicy::Manual && !self.has_leasing(scope) {
            self.missing_leasing(At(target, &env::TARGET_MIGRATION_POLICY, Rule::HA_7), &cluster);
        }
        if candidates.is_empty() {
            candidates = in_cluster;
        } else if !candidates.contains(&preferred) {
            candidates.insert(0, preferred);
        }
        let name = target.key.name.clone();
        let placement = Placement::new(name, preferred, candidates, Mobility::Migratable(policy));
        self.topology.placements.put(&self.identity(&target.key), &target.key.name, placement);
    }

    pub(super) fn missing_leasing(&mut self, at: At, cluster: &str) {
        let message = format!("Automatic migration needs leasing, and cluster {cluster} has none.");
        self.error(
            at,
            message,
            "Set the cluster's migrationBasis to consensus, or to database with a dataSourceForAutomaticMigration.",
        );
    }

    pub(super) fn cluster_named(&self, name: &str) -> Option<ScopeId> {
        self.topology.scopes.find(name).filter(|&id| self.topology.scopes[id].is_cluster)
    }

    fn check_store(&mut self, store: &'a Resource) {
        let Some(target) = self.single_target(store) else { return };
        let Some(cluster) = self.cluster_named(target) else { return };
        let migrates = !store.attributes.is(&env::STORE_MIGRATION_POLICY, "Off");
        if migrates && !self.has_leasing(cluster) {
            self.missing_leasing(At(store, &env::STORE_MIGRATION_POLICY, Rule::HA_7), target);
        } else if !migrates && store.attributes.is(&env::DISTRIBUTION_POLICY, "Singleton") {
            let at = At(store, &env::STORE_MIGRATION_POLICY, Rule::HA_5);
            self.error(at, "A Singleton store cannot have migration Off.", "Choose On-Failure or Always.");
        }
    }

    fn service(&mut self, service: &'a Resource) {
        let (identity, sites) = (self.identity(&service.key), self.sites(service));
        let is_singleton = |site: &Site| matches!(&self.topology.placements[site.placement].mobility, Mobility::ClusterTargeted(policy) if policy.singleton);
        if service.key.kind == Kind::SafAgent && sites.first().is_some_and(is_singleton) {
            self.error(
                At(service, &env::STORE, Rule::SAF_1),
                "A cluster-targeted SAF agent needs a Distributed store.",
                "Set the store's distributionPolicy to Distributed.",
            );
        }
        for Site { placement, suffix, identity_suffix } in sites {
            let (identity, name) = (format!("{identity}{identity_suffix}"), format!("{}{suffix}", service.key.name));
            self.add_instance(&identity, &name, service, self.store_of(service), placement);
        }
    }

    pub(super) fn store_of(&self, service: &Resource) -> Option<&'a Resource> {
        self.model.referent(&service.key, &[Kind::Store], service.attributes.text(&env::STORE)?)
    }

    /// Where the instances of a JMS server, SAF agent or path service run (TGT-1 to TGT-3).
    pub(super) fn sites(&mut self, service: &'a Resource) -> Vec<Site> {
        let Some(target) = self.single_target(service) else { return Vec::new() };
        let (store, at_store) = (self.store_of(service), At(service, &env::STORE, Rule::TGT_3));
        if let Some(store) = store.filter(|store| store.attributes.names(&env::TARGET) != [target]) {
            let message = format!("It runs on {target}, but its store {} does not.", store.key.name);
            self.error(at_store, message, format!("Target the store to {target}, or choose another store."));
        }
        let placement = if let Some(server) = self.topology.servers.find(target) {
            self.fixed_placement(server)
        } else if let Some(cluster) = self.cluster_named(target) {
            return self.cluster_sites(service, store, cluster);
        } else if let Some(placement) = self.topology.placements.find(target) {
            if service.attributes.text(&env::STORE).is_none() {
                let way_out = format!("Add a store targeted to {target}, and name it here.");
                self.error(at_store, "It is on a migratable target, but a default store cannot migrate.", way_out);
            }
            placement
        } else {
            return Vec::new();
        };
        vec![Site { placement, suffix: String::new(), identity_suffix: String::new() }]
    }

    /// HA-5: a cluster-targeted service takes its policies from its store.
    fn cluster_sites(&mut self, service: &Resource, store: Option<&Resource>, cluster: ScopeId) -> Vec<Site> {
        let unset = Attributes::default();
        let values = store.map_or(&unset, |store| &store.attributes);
        let policy =
            cluster_policy(store.map_or_else(|| "default store".into(), |store| store.key.name.clone()), values);
        let count = if policy.singleton { 1 } else { self.topology.scopes[cluster].servers.len() };
        if self.topology.jms_servers.ids().len() + count > MAX_INSTANCES {
            let message = format!("With it the domain has more than {MAX_INSTANCES} JMS server instances.");
            self.refuse(At(service, &env::TARGET, Rule::None), message, "Simulate a part of the domain.");
            return Vec::new();
        }
        // A service that is not where its store is must not move the instances of those that are.
        let is_astray =
            store.is_some_and(|store| store.attributes.names(&env::TARGET) != service.attributes.names(&env::TARGET));
        let apart = if is_astray { format!(" in {}", self.topology.scopes.identity(cluster)) } else { String::new() };
        let identity = store.map_or_else(|| policy.store.to_string(), |store| self.identity(&store.key));
        self.sites_by(&policy, cluster, &identity, &apart)
    }

    /// `apart` ends the name and the identity of each placement.
    pub(super) fn sites_by(
        &mut self,
        policy: &ClusterPolicy,
        cluster: ScopeId,
        identity: &str,
        apart: &str,
    ) -> Vec<Site> {
        let (candidates, mut sites) = (self.topology.scopes[cluster].servers.clone(), Vec::new());
        for &preferred in candidates.iter().take(if policy.singleton { 1 } else { usize::MAX }) {
            let servers = &self.topology.servers;
            let [suffix, identity_suffix] = [&servers[preferred].name, servers.identity(preferred)]
                .map(|server| if policy.singleton { "-01".to_owned() } else { format!("@{server}") });
            let name: Rc<str> = format!("{}{suffix}{apart}", policy.store).into();
            let mobility = Mobility::ClusterTargeted(policy.clone());
            let placement = Placement::new(name, preferred, candidates.clone(), mobility);
            let placement = self.add_placement(&format!("{identity}{identity_suffix}{apart}"), placement);
            sites.push(Site { placement, suffix, identity_suffix });
        }
        sites
    }

    pub(super) fn fixed_placement(&mut self, server: ServerId) -> PlacementId {
        let (name, placements) = (self.topology.servers[server].name.clone(), &self.topology.placements);
        let known = placements.find(&name).filter(|&id| placements[id].mobility == Mobility::Fixed);
        let fixed = Placement::new(name, server, vec![server], Mobility::Fixed);
        known.unwrap_or_else(|| self.add_placement(&self.topology.servers.identity(server).clone(), fixed))
    }

    /// Services share a placement, and with it the stores that it has so far.
    fn add_placement(&mut self, identity: &str, mut placement: Placement) -> PlacementId {
        let placements = &mut self.topology.placements;
        if let Some(known) = placements.find(&placement.name) {
            placement.stores = std::mem::take(&mut placements[known].stores);
        }
        placements.put(identity, &placement.name.clone(), placement)
    }

    pub(super) fn add_instance(
        &mut self,
        identity: &str,
        name: &str,
        service: &Resource,
        store: Option<&Resource>,
        placement: PlacementId,
    ) {
        let namesake = self.topology.jms_servers.find(name).map(|id| &self.topology.jms_servers[id].resource);
        if let Some(other) = namesake.filter(|other| other.name != service.key.name) {
            let message = format!("It would run as {name}, and so does {other}.");
            return self.error(At(service, &env::TARGET, Rule::HA_5), message, "Rename one of them.");
        }
        let values = &service.attributes;
        let home = &self.topology.servers[self.topology.placements[placement].preferred];
        let (scope, default_write_ms) = (home.scope, home.default_store_write_ms);
        let pool = Quota {
            resource: service.key.clone(),
            messages_maximum: values.limit(&env::MESSAGES_MAXIMUM).unwrap_or(u64::MAX),
            bytes_maximum: values.limit(&env::BYTES_MAXIMUM).unwrap_or(u64::MAX),
            fifo: values.is(&env::BLOCKING_SEND_POLICY, "FIFO"),
        };
        let limits = [(&env::MESSAGES_LOW, &env::MESSAGES_HIGH), (&env::BYTES_LOW, &env::BYTES_HIGH)];
        self.check_thresholds(service, values, limits);
        for ((_, high), maximum) in limits.into_iter().zip([pool.messages_maximum, pool.bytes_maximum]) {
            if values.limit(high).is_some_and(|high| high > maximum && high < i64::MAX as u64) {
                let message = format!("{} is above the quota, so it is never reached.", high.name);
                self.error(At(service, high, Rule::FLOW_1), message, "Lower the threshold or raise the quota.");
            }
        }
        let instance = JmsServer {
            name: name.into(),
            resource: service.key.clone(),
            scope,
            placement,
            has_failed: self.has_failed(&service.key),
            store: store.map(|store| store.key.name.clone()),
            store_identity: store.map(|store| self.model.identity(&store.key)),
            store_instance: values.flag(&env::STORE_ENABLED).then(|| self.store_instance(store, placement)),
            buffer_bytes: values.limit(&failure::MESSAGE_BUFFER),
            page_in_ms: values.amount(&failure::PAGE_IN_TIME),
            store_write_ms: store.map_or(default_write_ms, |store| store.attributes.amount(&env::WRITE_TIME)),
            store_enabled: values.flag(&env::STORE_ENABLED),
            allows_downgrade: values.flag(&env::ALLOWS_DOWNGRADE),
            expiration_scan_ms: span_ms(values, &env::EXPIRATION_SCAN_INTERVAL).unwrap_or(0),
            maximum_message_size: values.amount(&destination::MAXIMUM_MESSAGE_SIZE),
            thresholds: settings::thresholds(values, limits),
            paused_at_startup: [&env::PRODUCTION_PAUSED, &env::INSERTION_PAUSED, &env::CONSUMPTION_PAUSED]
                .map(|attribute| values.text(attribute).and_then(|choice| choice.parse().ok())),
            quota: self.topology.quotas.put(identity, name, pool),
            members: Vec::new(),
        };
        let id = self.topology.jms_servers.put(identity, name, instance);
        self.instances.entry(service.key.clone()).or_default().push(id);
    }
}
