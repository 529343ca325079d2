//! `Invariant::Stored`.

use super::copies::{key_of, subject};
use super::store_image::written_key;
use super::{Checked, Copies, Observation, StoreImage, ViolationKind, require};
use crate::engine::{BacklogKey, Holder, RecordKey, Stored};

/// Only what the step moved or wrote can have come to differ.
pub(super) fn check(copies: &Copies, store: &StoreImage, step: &Observation) -> Checked {
    let moved = step.events.iter().filter_map(|event| subject(&event.kind)).map(key_of);
    let written = step.writes.iter().map(|write| written_key(write).clone());
    moved.chain(written).filter(|key| key.arrival != 0).try_for_each(|key| check_key(key, copies, store))
}

/// For a step that may have changed any key.
pub(super) fn check_all(copies: &Copies, store: &StoreImage) -> Checked {
    let keys = copies.iter().map(|tracked| tracked.key()).chain(store.keys().cloned());
    keys.filter(|key| key.arrival != 0).try_for_each(|key| check_key(key, copies, store))
}

fn check_key(key: RecordKey, copies: &Copies, store: &StoreImage) -> Checked {
    let Some(tracked) = copies.get(&key.backlog_key, key.arrival) else {
        return require(store.get(&key).is_none(), || ViolationKind::StillStored(key));
    };
    let (copy, holder) = (&tracked.copy, &key.backlog_key.holder);
    let is_volatile =
        !copy.message.is_persistent() || matches!(holder, Holder::NonDurable { .. }) || is_temporary(&key.backlog_key);
    let agrees = match store.get(&key) {
        Some(Stored::Message { message, .. }) => !is_volatile && *message == copy.message,
        Some(Stored::Subscription { .. }) => false,
        // A staged copy may be uncommitted.
        None => is_volatile || *holder == Holder::Staged,
    };
    require(agrees, || ViolationKind::WronglyStored(copy.into()))
}

pub(super) fn is_temporary(backlog: &BacklogKey) -> bool {
    backlog.destination.starts_with("temporary:")
}
