//! Puts a JMS server or SAF agent on a migratable target, which by hand takes three edits with errors between them.

use serde_json::json;

use crate::domain::catalog::environment::{
    CANDIDATE_SERVERS, DIRECTORY, LEASING_DATA_SOURCE, MIGRATION_BASIS, STORE, STORE_TYPE, TARGET,
    TARGET_MIGRATION_POLICY, USER_PREFERRED_SERVER,
};
use crate::domain::{Kind, Model, Resource, ResourceKey, is_placeholder};
use crate::scenario::Edit;

// Only the owner knows these. As placeholders, no export passes them off as real.
const OWN_DATA_SOURCE: &str = "@@PROP:leasingDataSource@@";
const SHARED_FOLDER: &str = "@@PROP:sharedFolder@@";

impl Model {
    /// HA-7: automatic migration needs leasing, and database leasing a data source. None if the cluster has them.
    pub fn set_up_leasing(&self, cluster: &str) -> Option<Edit> {
        let Resource { key, attributes } = self.get(&ResourceKey::new(Kind::Cluster, cluster))?;
        let source = attributes.text(&LEASING_DATA_SOURCE);
        let is_set_up = attributes.is(&MIGRATION_BASIS, "consensus")
            || (attributes.is(&MIGRATION_BASIS, "database") && source.is_some());
        let values = json!({ "migrationBasis": "database", "dataSourceForAutomaticMigration": source.unwrap_or(OWN_DATA_SOURCE) });
        (!is_set_up).then(|| Edit::set(key, values))
    }

    /// A relative folder lies in the domain's folder on one machine, where no other server finds it. The store may be new.
    pub fn share_folder(&self, store: &ResourceKey) -> Option<Edit> {
        let is_reachable = self.get(store).is_some_and(|Resource { attributes, .. }| {
            let is_absolute = |folder: &str| {
                folder.starts_with(['/', '\\']) || folder.get(1..2) == Some(":") || is_placeholder(folder)
            };
            attributes.is(&STORE_TYPE, "JDBC") || attributes.text(&DIRECTORY).is_some_and(is_absolute)
        });
        (!is_reachable).then(|| Edit::set(store, json!({ "directory": format!("{SHARED_FOLDER}/{}", store.name) })))
    }

    /// TGT-3: it needs a named store with the same target, so whatever shares that store moves too.
    pub fn make_migratable(&self, service: &ResourceKey, policy: Option<&str>) -> Option<Vec<Edit>> {
        let free = |kind, stem| ResourceKey::new(kind, &self.free_name(kind, None, stem));
        let values = &self.get(service)?.attributes;
        let server = values.text(&TARGET)?;
        // WebLogic has made one for each clustered server.
        let existing = self.of_kind(Kind::MigratableTarget).find(|Resource { attributes, .. }| {
            attributes.text(&USER_PREFERRED_SERVER) == Some(server) && attributes.names(&CANDIDATE_SERVERS) != [server]
        });
        let target = existing.map_or_else(|| free(Kind::MigratableTarget, "migratable1"), |found| found.key.clone());
        let mut commands = Vec::new();
        if existing.is_none() {
            commands.push(Edit::add(&target, json!({ "userPreferredServer": server, "migrationPolicy": policy })));
        } else if policy.is_some() && existing?.attributes.is(&TARGET_MIGRATION_POLICY, "manual") {
            commands.push(Edit::set(&target, json!({ "migrationPolicy": policy })));
        }
        if let Some(store) = values.text(&STORE) {
            let sharers =
                self.iter().filter(|other| other.attributes.text(&STORE) == Some(store)).map(|other| other.key.clone());
            let moved = sharers.chain([ResourceKey::new(Kind::Store, store)]);
            commands.extend(moved.map(|key| Edit::set(&key, json!({ "target": target.name }))));
        } else {
            let store = free(Kind::Store, "store1");
            commands.extend([
                Edit::add(&store, json!({ "target": target.name })),
                Edit::set(service, json!({ "store": store.name, "target": target.name })),
            ]);
        }
        Some(commands)
    }
}
