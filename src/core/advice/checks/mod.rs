//! The checks, by subject. `docs/advice.md` lists them.

mod availability;
mod balancing;
mod bridges;
mod delivery;
mod error_destination;
mod migration;
mod resources;
mod spring;
mod topics;

use serde_json::Value;

pub(super) use self::availability::fails_over;
pub(super) use self::balancing::is_skewed;
use super::Check;
use crate::domain::Resource;
use crate::scenario::Edit;

/// Among those of one `Harm`, the graver stands earlier.
pub(super) const ALL: &[&Check] = &[
    &balancing::MEMBER_WITHOUT_CONSUMER,
    &balancing::AFFINITY_SKEW,
    &balancing::DEFAULT_FACTORY_SKEW,
    &balancing::LOAD_BALANCING_OFF,
    &balancing::UNINTENDED_MEMBERS,
    &topics::MDB_DUPLICATES,
    &topics::PARTITIONED_SUBSCRIBER,
    &topics::RESTRICTED_CLIENT_ID,
    &spring::ACKNOWLEDGED_BEFORE_WORK,
    &delivery::EXPIRES_UNSEEN,
    &delivery::NO_ERROR_DESTINATION,
    &delivery::UNREAD_ERROR_TOPIC,
    &delivery::PAUSED_AT_STARTUP,
    &availability::PERSISTENCE_OFF,
    &availability::CRASH_REFUSES_SENDS,
    &availability::STORE_CANNOT_MIGRATE,
    &availability::HASH_UNIT_OF_ORDER,
    &bridges::BRIDGE_MAY_LOSE,
    &bridges::BRIDGE_NOT_DURABLE,
    &bridges::BRIDGE_LEAVES_MEMBERS,
    &bridges::BRIDGE_DUPLICATES,
    &delivery::NO_REDELIVERY_LIMIT,
    &resources::NO_QUOTA,
    &spring::CONNECTION_PER_SEND,
    &resources::DEEP_PIPELINE,
    &availability::MANUAL_MIGRATION,
    &availability::FAILOVER_DOUBLES_LOAD,
    &delivery::NO_REDELIVERY_DELAY,
    &delivery::SILENT_EXPIRY,
];

/// A fix that sets attributes of the resource itself.
fn setting(resource: &Resource, attributes: Value) -> Option<Vec<Edit>> {
    Some(vec![Edit::set(&resource.key, attributes)])
}

/// `a, b and c`, with only the first few of a long list.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    match &names.into_iter().collect::<Vec<_>>()[..] {
        [] => String::new(),
        [only] => (*only).to_owned(),
        [first @ .., last] if first.len() < 4 => format!("{} and {last}", first.join(", ")),
        many => format!("{} and {} more", many[..3].join(", "), many.len() - 3),
    }
}
