//! Puts a JMS server or SAF agent on a migratable target, which by hand takes three edits with errors between them.

use serde_json::json;

use crate::domain::catalog::environment::{
    CANDIDATE_SERVERS, STORE, TARGET, TARGET_MIGRATION_POLICY, USER_PREFERRED_SERVER,
};
use crate::domain::{Kind, Model, Resource, ResourceKey};
use crate::scenario::Edit;

impl Model {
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
