//! The edits that let a service migrate in a real domain: its policy, but also leasing and a store that can be reached.

use serde_json::json;

use crate::advice::review::Review;
use crate::domain::catalog::environment as env;
use crate::domain::{Kind, MemberId, Resource, ResourceKey, is_placeholder};
use crate::scenario::Edit;

// Only the owner knows these. As placeholders, no export passes them off as real.
const LEASING_DATA_SOURCE: &str = "@@PROP:leasingDataSource@@";
const SHARED_FOLDER: &str = "@@PROP:sharedFolder@@";

pub(super) fn cluster(review: &Review, member: MemberId) -> Option<&Resource> {
    review.model().get(&ResourceKey::new(Kind::Cluster, &review.scope(member).name))
}

/// HA-7: automatic migration needs leasing, and database leasing a data source.
pub(super) fn leasing(review: &Review, member: MemberId) -> Option<Edit> {
    let Resource { key, attributes } = cluster(review, member)?;
    let source = attributes.text(&env::LEASING_DATA_SOURCE);
    let is_set_up = attributes.is(&env::MIGRATION_BASIS, "consensus")
        || (attributes.is(&env::MIGRATION_BASIS, "database") && source.is_some());
    let values = json!({ "migrationBasis": "database", "dataSourceForAutomaticMigration": source.unwrap_or(LEASING_DATA_SOURCE) });
    (!is_set_up).then(|| Edit::set(key, values))
}

/// A relative folder lies in the domain's folder on one machine, where no other server finds it. The store may be new.
pub(super) fn shared_folder(review: &Review, store: &ResourceKey) -> Option<Edit> {
    let is_reachable = review.model().get(store).is_some_and(|Resource { attributes, .. }| {
        let is_absolute =
            |folder: &str| folder.starts_with(['/', '\\']) || folder.get(1..2) == Some(":") || is_placeholder(folder);
        attributes.is(&env::STORE_TYPE, "JDBC") || attributes.text(&env::DIRECTORY).is_some_and(is_absolute)
    });
    (!is_reachable).then(|| Edit::set(store, json!({ "directory": format!("{SHARED_FOLDER}/{}", store.name) })))
}

pub(super) fn new_key(review: &Review, kind: Kind, stem: &str) -> ResourceKey {
    ResourceKey::new(kind, &review.model().free_name(kind, None, stem))
}
