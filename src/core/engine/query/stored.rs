//! What would outlive a power cut now.

use crate::engine::stores::{CopyRef, difference};
use crate::engine::{Engine, Facts, Record, StoreWrite};
use crate::sort::OrderBy;

impl Engine {
    pub fn facts(&self) -> Facts {
        let (last_message, last_serial) = (self.sessions.last_message(), self.env.clock.last_serial());
        let mut facts = Facts { last_message, last_serial, ..Facts::default() };
        self.env.stores.save(self.topology(), &mut facts);
        self.network.save(self.topology(), &mut facts);
        self.cluster.save(self.topology(), &mut facts);
        self.destinations.save(self.topology(), &mut facts);
        facts
    }

    /// Everything that the stores hold now, in key order.
    pub fn records(&self) -> Vec<Record> {
        let (members, stores) = (&self.destinations, &self.env.stores);
        let kept = members
            .kept_copies()
            .map(|(id, arrival, message)| (CopyRef { backlog: members[id].key(), arrival, message }, None));
        let held = self.sessions.all().flat_map(|session| session.pipeline().iter().chain(session.unacknowledged()));
        let held = held.map(|held| (members[held.backlog].copy_ref(&held.entry), None));
        let in_doubt = self.sessions.prepared().flat_map(|(xid, prepared)| {
            prepared.work.copies().map(move |(id, entry)| (members[id].copy_ref(entry), Some(xid)))
        });
        let messages = kept.chain(held).chain(in_doubt).filter_map(|(copy, xid)| stores.record_of(copy, xid));
        let mut records: Vec<_> = messages.chain(members.subscription_records(stores)).collect();
        records.order_by(|one, other| one.key.cmp(&other.key));
        records
    }

    /// The writes that turn the stores of `other` into this engine's.
    pub fn writes_since(&self, other: &Self) -> Vec<StoreWrite> {
        difference(other.records(), self.records())
    }

    /// How many copies a power cut would lose.
    pub fn volatile_copies(&self) -> u64 {
        self.destinations.copies_held() - self.env.stores.copies()
    }
}
