//! A store that knows only the writes, as the page's database does.

use std::collections::BTreeMap;

use super::{ViolationKind, require};
use crate::engine::{Record, RecordKey, StoreWrite, Stored};

#[derive(Clone, Default)]
pub struct StoreImage(BTreeMap<RecordKey, Stored>);

impl StoreImage {
    /// An add must find its key free, and any other write must find it taken.
    pub fn apply(&mut self, write: &StoreWrite) -> Result<(), ViolationKind> {
        let fits = match write.clone() {
            StoreWrite::Add(Record { key, stored }) => self.0.insert(key, stored).is_none(),
            StoreWrite::Update(Record { key, stored }) => self.0.insert(key, stored).is_some(),
            StoreWrite::Remove(key) => self.0.remove(&key).is_some(),
        };
        require(fits, || ViolationKind::UnfitWrite(written_key(write).clone()))
    }

    pub fn get(&self, key: &RecordKey) -> Option<&Stored> {
        self.0.get(key)
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &RecordKey> {
        self.0.keys()
    }

    /// In key order.
    pub fn records(&self) -> Vec<Record> {
        self.0.iter().map(|(key, stored)| Record { key: key.clone(), stored: stored.clone() }).collect()
    }
}

pub(super) fn written_key(write: &StoreWrite) -> &RecordKey {
    let (StoreWrite::Add(Record { key, .. }) | StoreWrite::Update(Record { key, .. }) | StoreWrite::Remove(key)) =
        write;
    key
}
