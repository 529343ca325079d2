//! Machines, leases, the life cycle of servers, and the instances of stores.

use super::{At, Resolver, span_ms};
use crate::domain::catalog::{MAX_TIME_MS, environment as env, failure as attr};
use crate::domain::{
    Attribute, Attributes, AutoRestart, Kind, Leasing, LifeCycle, Machine, MachineId, Mobility, PlacementId, Reconnect,
    Resource, ResourceKey, Retries, ScopeId, ServerId, Store, StoreId, StoreSite,
};
use crate::rule::Rule;

/// The time between two heartbeats of a cluster's servers.
const HEARTBEAT_MS: u64 = 10_000;
/// Rounds that follow each other at once would never let the clock go on.
const LEAST_SLEEP_MS: u64 = 1000;

fn time_ms(values: &Attributes, attribute: &Attribute) -> u64 {
    span_ms(values, attribute).unwrap_or(0)
}

fn retries(values: &Attributes, most: &Attribute, interval: &Attribute) -> Retries {
    Retries { most: values.limit(most), interval_ms: time_ms(values, interval).max(LEAST_SLEEP_MS) }
}

/// `values` are a cluster's.
pub(super) fn leasing(values: &Attributes) -> Option<Leasing> {
    let (is_consensus, interval_ms) =
        (values.is(&env::MIGRATION_BASIS, "consensus"), time_ms(values, &attr::HEALTH_CHECK_INTERVAL));
    (!values.is(&env::MIGRATION_BASIS, "none")).then(|| Leasing {
        is_consensus,
        interval_ms,
        lease_ms: interval_ms.saturating_mul(values.amount(&attr::PERIODS_UNTIL_FENCING)).min(MAX_TIME_MS as u64),
        grace_ms: time_ms(values, &attr::FENCING_GRACE),
        detects_death: is_consensus || values.flag(&attr::DEATH_DETECTOR),
        rounds: retries(values, &attr::AUTO_MIGRATION_ATTEMPTS, &attr::AUTO_MIGRATION_SLEEP),
    })
}

pub(super) fn peer_timeout_ms(values: &Attributes) -> u64 {
    values.amount(&attr::IDLE_PERIODS) * HEARTBEAT_MS
}

impl<'a> Resolver<'a> {
    pub(super) fn machines(&mut self) {
        for Resource { key, .. } in self.of_kind(Kind::Machine) {
            let machine = Machine { name: key.name.clone(), is_named: true };
            self.topology.machines.put(&self.identity(key), &key.name, machine);
        }
    }

    fn machines_named(&mut self, values: &Attributes, attribute: &Attribute) -> Vec<MachineId> {
        let machines = &mut self.topology.machines;
        let named = |name: &str| Machine { name: name.into(), is_named: true };
        let ids = values
            .names(attribute)
            .into_iter()
            .map(|name| machines.find(name).unwrap_or_else(|| machines.put(name, name, named(name))));
        ids.collect()
    }

    /// `resource` is the server or, for a dynamic one, its cluster.
    pub(super) fn life_cycle(&mut self, identity: &str, name: &str, resource: &Resource, scope: ScopeId) -> LifeCycle {
        let (values, leasing) = (&resource.attributes, self.topology.scopes[scope].leasing);
        let machine = self.machines_named(values, &attr::MACHINE).first().copied().unwrap_or_else(|| {
            let name = format!("the machine of {name}");
            let own = Machine { name: name.as_str().into(), is_named: false };
            self.topology.machines.put(&format!("the machine of {identity}"), &name, own)
        });
        let mut candidate_machines = self.machines_named(values, &attr::CANDIDATE_MACHINES);
        let cluster = self.model.get(&ResourceKey::new(Kind::Cluster, &self.topology.scopes[scope].name));
        if let Some(cluster) = cluster.filter(|_| candidate_machines.is_empty()) {
            candidate_machines = self.machines_named(&cluster.attributes, &attr::CLUSTER_MACHINES);
        }
        let wants_to_migrate = values.flag(&attr::AUTO_MIGRATION);
        let at = At(resource, &attr::AUTO_MIGRATION, Rule::WSM_1);
        if wants_to_migrate && leasing.is_none() {
            let message = "Whole-server migration needs a cluster with leasing, so this server will not migrate.";
            self.warn(at, message, "Put it in a cluster whose migrationBasis is database or consensus.");
        } else if wants_to_migrate && candidate_machines.iter().all(|&other| other == machine) {
            let message = "It has no other candidate machine, so it can only restart where it is.";
            self.warn(at, message, "Add machines to the cluster's candidateMachinesForMigratableServers.");
        }
        let migration = leasing.filter(|_| wants_to_migrate);
        let is_restarted = values.flag(&attr::AUTO_RESTART) && (wants_to_migrate || values.flag(&attr::NODE_MANAGER));
        LifeCycle {
            graceful_timeout_ms: span_ms(values, &attr::GRACEFUL_TIMEOUT).filter(|&timeout_ms| timeout_ms > 0),
            failure_action: values.choice(&attr::FAILURE_ACTION),
            heap_bytes: values.limit(&attr::HEAP),
            machine,
            auto_restart: is_restarted.then(|| AutoRestart {
                delay_ms: match time_ms(values, &attr::RESTART_DELAY) {
                    0 => migration.map_or(0, |leasing| leasing.lease_ms),
                    delay_ms => delay_ms,
                },
                most: values.amount(&attr::RESTART_MAX),
                within_ms: time_ms(values, &attr::RESTART_INTERVAL),
            }),
            migrates_whole: migration.is_some(),
            candidate_machines,
        }
    }

    pub(super) fn add_default_store(&mut self, server: ServerId, Resource { key, attributes }: &Resource) -> StoreId {
        let servers = &self.topology.servers;
        let [name, identity] = [&servers[server].name, servers.identity(server)].map(|it| format!("_WLS_{it}"));
        let store = Store {
            name: name.as_str().into(),
            resource: key.clone(),
            site: StoreSite::DefaultOf(server),
            jms_servers: Vec::new(),
            capacity_bytes: attributes.limit(&attr::DEFAULT_STORE_CAPACITY),
            is_shared: attributes.flag(&attr::DEFAULT_STORE_SHARED),
            lock_hold_ms: 0,
            reconnect: None,
            restarts: Retries::NONE,
            rounds: Retries::NONE,
        };
        self.topology.stores.put(&identity, &name, store)
    }

    /// The instance that a service in this placement uses. Without a store it is the default one of its home.
    pub(super) fn store_instance(&mut self, store: Option<&Resource>, id: PlacementId) -> StoreId {
        let placement = &self.topology.placements[id];
        let Some(Resource { key, attributes: values }) = store else {
            return self.topology.servers[placement.preferred].default_store;
        };
        if let Some(&known) = placement.stores.iter().find(|&&known| self.topology.stores[known].resource == *key) {
            return known;
        }
        let unset = Attributes::default();
        let target = self.model.get(&ResourceKey::new(Kind::MigratableTarget, &placement.name));
        let target = target.filter(|_| matches!(placement.mobility, Mobility::Migratable(_))).map(|it| &it.attributes);
        let is_on = match target {
            Some(target) => target.flag(&attr::RESTART_ON_FAILURE),
            None if values.has(&attr::RESTART_IN_PLACE) => values.flag(&attr::RESTART_IN_PLACE),
            None => !values.is(&env::STORE_MIGRATION_POLICY, "Off"),
        };
        let restarts = retries(target.unwrap_or(values), &attr::RESTART_ATTEMPTS, &attr::SECONDS_BETWEEN_RESTARTS);
        let is_clustered = matches!(placement.mobility, Mobility::ClusterTargeted(_));
        let mut name = if is_clustered { placement.name.clone() } else { key.name.clone() };
        // A service that is not where its store is has failed to deploy, and must not replace the true instance.
        if self.topology.stores.find(&name).is_some()
            || (!is_clustered && values.names(&env::TARGET) != [&*placement.name])
        {
            name = format!("{name} on {}", placement.name).into();
        }
        let is_jdbc = values.is(&env::STORE_TYPE, "JDBC");
        let locks = !is_jdbc && values.flag(&attr::FILE_LOCKING);
        let store = Store {
            name: name.clone(),
            resource: key.clone(),
            site: StoreSite::Placed(id),
            jms_servers: Vec::new(),
            capacity_bytes: values.limit(&attr::CAPACITY),
            is_shared: is_jdbc || values.flag(&attr::SHARED_DISK),
            lock_hold_ms: if locks { time_ms(values, &attr::LOCK_HOLD) } else { 0 },
            reconnect: is_jdbc.then(|| Reconnect {
                period_ms: time_ms(values, &attr::RECONNECT_PERIOD),
                interval_ms: time_ms(values, &attr::RECONNECT_INTERVAL),
            }),
            restarts: if is_on { restarts } else { Retries::NONE },
            rounds: retries(target.unwrap_or(&unset), &attr::MIGRATION_ATTEMPTS, &attr::MIGRATION_SLEEP),
        };
        let identity = format!("{} on {}", self.identity(key), self.topology.placements.identity(id));
        let instance = self.topology.stores.put(&identity, &name, store);
        self.topology.placements[id].stores.push(instance);
        instance
    }
}
