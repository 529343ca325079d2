//! What a fix cannot do by itself in a real domain.

use crate::domain::Attribute;
use crate::domain::catalog::{client, destination, environment};
use crate::scenario::Edit;

/// Each applies to a fix that sets one of its attributes.
const CAUTIONS: &[(&[&Attribute], &str)] = &[
    (
        &[&destination::REDELIVERY_LIMIT, &destination::ERROR_DESTINATION],
        "A new limit or error destination reaches only the messages that arrive later.",
    ),
    (
        &[&client::DURABILITY],
        "A topic keeps only what a subscription takes, so the fix adds a durable bean on the error topic. \
         No export holds it: deploy such a reader first.",
    ),
    (
        &[&environment::DIRECTORY],
        "The store's folder must be one that every server reaches: put yours in place of @@PROP:sharedFolder@@. \
         A store starts empty in a new folder, so drain the old one or move its files.",
    ),
    (
        &[&environment::LEASING_DATA_SOURCE],
        "Leasing needs a non-XA data source on the cluster, with WebLogic's lease table: \
         name it in place of @@PROP:leasingDataSource@@.",
    ),
];

/// To show where the fix is offered.
pub fn cautions(fix: &[Edit]) -> impl Iterator<Item = &'static str> {
    let sets = |attribute: &&Attribute| {
        fix.iter().any(|edit| {
            matches!(edit, Edit::Set { attributes, .. } | Edit::Add { attributes, .. } if attributes.contains_key(attribute.name))
        })
    };
    CAUTIONS.iter().filter(move |(attributes, _)| attributes.iter().any(sets)).map(|&(_, caution)| caution)
}
