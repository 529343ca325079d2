//! A rename changes the keys of copies, and no event tells of it. The configuration and the writes do.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Copies, Observation, StoreImage};
use crate::domain::Topology;
use crate::engine::{BacklogKey, Holder, Record, StoreWrite, Stored};

/// A bean's new name leaves the topology as it is, but takes its subscriptions' records out and puts them back.
pub(super) fn may_rename_subscription(writes: &[StoreWrite]) -> bool {
    writes.iter().any(|write| matches!(write, StoreWrite::Remove(key) if key.arrival == 0))
}

/// `store` has not had the step's writes yet.
pub(super) fn follow(copies: &mut Copies, store: &StoreImage, before: &Topology, step: &Observation) {
    let (old, new) = (&before.members, &step.topology.members);
    let new_name = |name: &Rc<str>| old.find(name).map_or(name, |member| new.key(member)).clone();
    let subscriptions = renamed_subscriptions(store, &step.writes, new_name);
    for tracked in copies.iter_mut() {
        let key = &tracked.copy.backlog_key;
        let holder = if let Holder::Forwarder { to } = &key.holder {
            Holder::Forwarder { to: new_name(to) }
        } else {
            subscriptions.get(key).unwrap_or(&key.holder).clone()
        };
        tracked.copy.backlog_key = Rc::new(BacklogKey { destination: new.key(tracked.copy.member).clone(), holder });
    }
}

/// A bean's subscriptions are named after it. The record of one that is renamed is removed, and added again unchanged.
fn renamed_subscriptions(
    store: &StoreImage,
    writes: &[StoreWrite],
    new_name: impl Fn(&Rc<str>) -> Rc<str>,
) -> BTreeMap<Rc<BacklogKey>, Holder> {
    let (mut removed, mut added) = (Vec::new(), Vec::<&Record>::new());
    for write in writes {
        match write {
            StoreWrite::Add(record @ Record { stored: Stored::Subscription { .. }, .. }) => added.push(record),
            StoreWrite::Remove(key) if key.arrival == 0 => {
                added.retain(|record| record.key != *key);
                removed.extend(store.get(key).map(|stored| (&key.backlog_key, stored)));
            }
            StoreWrite::Add(_) | StoreWrite::Update(_) | StoreWrite::Remove(_) => {}
        }
    }
    let mut take = |old: &BacklogKey, stored: &Stored, same_holder: bool| {
        let position = added.iter().position(|Record { key, stored: new }| {
            let BacklogKey { destination, holder } = &*key.backlog_key;
            new == stored && *destination == new_name(&old.destination) && (*holder == old.holder) == same_holder
        });
        position.map(|position| added.remove(position).key.backlog_key.holder.clone())
    };
    // These only moved with their member.
    removed.retain(|(old, stored)| take(old, stored, true).is_none());
    removed.into_iter().filter_map(|(old, stored)| Some((old.clone(), take(old, stored, false)?))).collect()
}
