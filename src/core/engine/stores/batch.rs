//! Store writes gathered for one transaction, reduced to their net effect on each key.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::{RecordKey, StoreWrite, Stored};

#[derive(Debug, Default)]
pub struct Batch(BTreeMap<RecordKey, NetChange>);

#[derive(Debug)]
struct NetChange {
    /// Whether the store had the key before this batch.
    was_stored: bool,
    stored: Option<Stored>,
}

impl Batch {
    pub fn push(&mut self, write: StoreWrite) {
        let (key, was_stored, stored) = match write {
            StoreWrite::Add(record) => (record.key, false, Some(record.stored)),
            StoreWrite::Update(record) => (record.key, true, Some(record.stored)),
            StoreWrite::Remove(key) => (key, true, None),
        };
        match self.0.entry(key) {
            Entry::Vacant(entry) => drop(entry.insert(NetChange { was_stored, stored })),
            // Added and removed within the batch: the store need never hear of it.
            Entry::Occupied(entry) if stored.is_none() && !entry.get().was_stored => drop(entry.remove()),
            Entry::Occupied(mut entry) => entry.get_mut().stored = stored,
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the store lacks this key until the batch is written.
    pub fn adds(&self, key: &RecordKey) -> bool {
        self.0.get(key).is_some_and(|change| !change.was_stored)
    }

    /// What each key must hold afterwards; None is nothing.
    pub fn changes(&self) -> impl Iterator<Item = (&RecordKey, Option<&Stored>)> {
        self.0.iter().map(|(key, change)| (key, change.stored.as_ref()))
    }
}

impl Extend<StoreWrite> for Batch {
    fn extend<I: IntoIterator<Item = StoreWrite>>(&mut self, writes: I) {
        writes.into_iter().for_each(|write| self.push(write));
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::StoreWrite::{Add, Remove, Update};
    use super::*;
    use crate::engine::stores::{BacklogKey, Holder, Record};
    use crate::jms::Message;

    fn key(arrival: u64) -> RecordKey {
        RecordKey { backlog_key: Rc::new(BacklogKey { destination: "m!q".into(), holder: Holder::Queue }), arrival }
    }

    fn record(arrival: u64, delivery_count: u32) -> Record {
        let message = Message { delivery_count, ..Message::default() };
        Record { key: key(arrival), stored: Stored::Message { message, prepared: None } }
    }

    fn net(writes: impl IntoIterator<Item = StoreWrite>) -> Vec<(u64, Option<Stored>)> {
        let mut batch = Batch::default();
        batch.extend(writes);
        batch.changes().map(|(key, stored)| (key.arrival, stored.cloned())).collect()
    }

    #[test]
    fn an_add_and_its_remove_cancel() {
        assert_eq!(net([Add(record(1, 0)), Update(record(1, 1)), Remove(key(1))]), []);
    }

    #[test]
    fn only_the_last_value_of_a_key_is_written() {
        assert_eq!(net([Add(record(1, 0)), Update(record(1, 1))]), [(1, Some(record(1, 1).stored))]);
    }

    #[test]
    fn a_key_from_an_earlier_batch_is_still_removed() {
        assert_eq!(net([Update(record(1, 1)), Remove(key(1))]), [(1, None)]);
        assert_eq!(net([Remove(key(0)), Add(record(0, 0)), Remove(key(0))]), [(0, None)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn batches_leave_the_store_as_single_writes_would(
            batches in prop::collection::vec(prop::collection::vec((0..4u64, any::<bool>(), 0..9u32), 0..12), 1..6),
        ) {
            let (mut one_by_one, mut batched) = (BTreeMap::new(), BTreeMap::new());
            for draws in batches {
                let writes = draws.into_iter().map(|(arrival, removes, count)| {
                    if removes && one_by_one.remove(&arrival).is_some() {
                        return Remove(key(arrival));
                    }
                    let record = record(arrival, count);
                    if one_by_one.insert(arrival, record.stored.clone()).is_some() { Update(record) } else { Add(record) }
                });
                for (arrival, stored) in net(writes) {
                    match stored {
                        Some(stored) => batched.insert(arrival, stored),
                        None => batched.remove(&arrival),
                    };
                }
                prop_assert_eq!(&batched, &one_by_one);
            }
        }
    }
}
