//! What is on disk: which members have a store, what goes into it, how long a write takes, and what recovery finds.
//!
//! It keeps no second copy of the records. A stored message stays where the broker holds it, a crash leaves exactly
//! what `keeps` picks, and every change leaves as a `StoreWrite` for whoever has a real disk.

mod batch;
mod facts;
mod health;
mod record;

use std::rc::Rc;

pub use batch::Batch;
pub use facts::*;
pub use health::StoreFault;
pub use record::{BacklogKey, Holder, Record, RecordKey, StoreWrite, Stored};

use super::by_id::ById;
use crate::domain::{Id, JmsServerId, MemberId, Topology};
use crate::jms::Message;

/// One copy of a message, as a store sees it.
#[derive(Clone, Copy)]
pub struct CopyRef<'a> {
    pub backlog: &'a Rc<BacklogKey>,
    pub arrival: u64,
    pub message: &'a Message,
}

impl CopyRef<'_> {
    fn key(self) -> RecordKey {
        RecordKey { backlog_key: self.backlog.clone(), arrival: self.arrival }
    }

    fn record(self, prepared: Option<&Rc<str>>) -> Record {
        let stored = Stored::Message { message: self.message.clone(), prepared: prepared.cloned() };
        Record { key: self.key(), stored }
    }
}

#[derive(Clone, Default)]
pub struct Stores {
    /// The JMS server whose store each member uses.
    used_by: ById<MemberId, Option<JmsServerId>>,
    health: health::StoreHealths,
    copies: u64,
    reports_writes: bool,
    writes: Vec<StoreWrite>,
}

impl Stores {
    /// Gives a new member its JMS server's store, if that has one. A temporary destination is never given one.
    pub fn open(&mut self, topology: &Topology, member: MemberId) {
        let jms_server = topology.members[member].jms_server;
        self.used_by.grow(member.index() + 1, |_| None);
        self.used_by[member] = topology.jms_servers[jms_server].store_enabled.then_some(jms_server);
    }

    fn used_by(&self, member: MemberId) -> Option<JmsServerId> {
        *self.used_by.get(member)?
    }

    pub fn has_store(&self, member: MemberId) -> bool {
        self.used_by(member).is_some()
    }

    /// Whether a copy goes to disk. A member without a store has made its messages non-persistent (TGT-4).
    pub fn keeps(&self, copy: CopyRef) -> bool {
        copy.message.is_persistent() && !matches!(copy.backlog.holder, Holder::NonDurable { .. })
    }

    /// How long a send or a commit waits for this message's write.
    #[inline]
    pub fn write_ms(&self, topology: &Topology, member: MemberId, message: &Message) -> u64 {
        let store = message.is_persistent().then(|| self.used_by(member)).flatten();
        store.map_or(0, |jms_server| topology.jms_servers[jms_server].store_write_ms)
    }

    /// How many copies are on disk.
    pub fn copies(&self) -> u64 {
        self.copies
    }

    /// `prepared` names the XA transaction that holds the copy (TX-5).
    #[inline]
    pub fn add(&mut self, copy: CopyRef, prepared: Option<&Rc<str>>) {
        if self.keeps(copy) {
            self.copies += 1;
            self.write(|| StoreWrite::Add(copy.record(prepared)));
        }
    }

    #[inline]
    pub fn update(&mut self, copy: CopyRef, prepared: Option<&Rc<str>>) {
        if self.keeps(copy) {
            self.write(|| StoreWrite::Update(copy.record(prepared)));
        }
    }

    #[inline]
    pub fn remove(&mut self, copy: CopyRef) {
        if self.keeps(copy) {
            self.copies -= 1;
            self.write(|| StoreWrite::Remove(copy.key()));
        }
    }

    /// None unless the copy is on disk.
    pub fn record_of(&self, copy: CopyRef, prepared: Option<&Rc<str>>) -> Option<Record> {
        self.keeps(copy).then(|| copy.record(prepared))
    }

    /// None unless the subscription is durable and its member has a store.
    pub fn subscription_key(&self, member: MemberId, backlog: &Rc<BacklogKey>) -> Option<RecordKey> {
        (matches!(backlog.holder, Holder::Durable { .. }) && self.has_store(member))
            .then(|| RecordKey { backlog_key: backlog.clone(), arrival: 0 })
    }

    pub fn add_subscription(&mut self, member: MemberId, backlog: &Rc<BacklogKey>, stored: Stored) {
        if let Some(key) = self.subscription_key(member, backlog) {
            self.write(|| StoreWrite::Add(Record { key, stored }));
        }
    }

    pub fn remove_subscription(&mut self, member: MemberId, backlog: &Rc<BacklogKey>) {
        if let Some(key) = self.subscription_key(member, backlog) {
            self.write(|| StoreWrite::Remove(key));
        }
    }

    /// The same records have new keys.
    pub fn refile(&mut self, old: Vec<Record>, new: Vec<Record>) {
        difference(old, new).into_iter().for_each(|write| self.write(|| write));
    }

    /// The member that recovers a record, if there is one with a store.
    pub fn recovering_member(&self, topology: &Topology, record: &Record) -> Option<MemberId> {
        let belongs = match &record.stored {
            Stored::Message { message, .. } => message.is_persistent(),
            Stored::Subscription { .. } => true,
        };
        topology.members.find(&record.key.backlog_key.destination).filter(|&id| belongs && self.has_store(id))
    }

    #[inline]
    fn write(&mut self, describe: impl FnOnce() -> StoreWrite) {
        if self.reports_writes {
            self.writes.push(describe());
        }
    }

    pub fn report_writes(&mut self, reports: bool) {
        self.reports_writes = reports;
    }

    pub fn take_writes(&mut self) -> Vec<StoreWrite> {
        std::mem::take(&mut self.writes)
    }
}

/// The writes that turn one set of records into another. Both are in key order.
pub fn difference(old: Vec<Record>, new: Vec<Record>) -> Vec<StoreWrite> {
    let (mut old, mut writes) = (old.into_iter().peekable(), Vec::new());
    for record in new {
        while let Some(gone) = old.next_if(|old| old.key < record.key) {
            writes.push(StoreWrite::Remove(gone.key));
        }
        match old.next_if(|old| old.key == record.key) {
            Some(kept) if kept == record => {}
            Some(_) => writes.push(StoreWrite::Update(record)),
            None => writes.push(StoreWrite::Add(record)),
        }
    }
    writes.extend(old.map(|gone| StoreWrite::Remove(gone.key)));
    writes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::fixture::{env, member, message};
    use crate::jms::DeliveryMode::{NonPersistent, Persistent};

    fn backlog(holder: Holder) -> Rc<BacklogKey> {
        Rc::new(BacklogKey { destination: "m!q".into(), holder })
    }

    #[test]
    fn ha_01_only_persistent_copies_outside_non_durable_subscriptions_are_written() {
        let mut stores = env("").stores;
        let (queue, subscription) = (backlog(Holder::Queue), backlog(Holder::NonDurable { number: 1 }));
        let kept = CopyRef { backlog: &queue, arrival: 1, message: &message(Persistent) };
        stores.add(kept, None);
        stores.add(CopyRef { message: &message(NonPersistent), ..kept }, None);
        stores.add(CopyRef { backlog: &subscription, ..kept }, None);
        assert_eq!((stores.copies(), stores.take_writes()), (1, vec![StoreWrite::Add(kept.record(None))]));
        stores.remove(kept);
        assert_eq!((stores.copies(), stores.take_writes()), (0, vec![StoreWrite::Remove(kept.key())]));
    }

    #[test]
    fn a_record_is_recovered_only_by_a_member_that_has_a_store() {
        let mut env = env("");
        let queue = member(&env, "q");
        let record =
            CopyRef { backlog: &backlog(Holder::Queue), arrival: 1, message: &message(Persistent) }.record(None);
        assert_eq!(env.stores.recovering_member(&env.topology, &record), None);
        env.stores.open(&env.topology, queue);
        assert_eq!(env.stores.recovering_member(&env.topology, &record), Some(queue));
    }

    #[test]
    fn a_difference_leaves_out_what_stayed_the_same() {
        let record = |arrival, delivery_count| {
            let message = &Message { delivery_count, ..message(Persistent) };
            CopyRef { backlog: &backlog(Holder::Queue), arrival, message }.record(None)
        };
        assert_eq!(
            difference(vec![record(1, 0), record(2, 0), record(3, 0)], vec![record(2, 0), record(3, 1), record(4, 0)]),
            [StoreWrite::Remove(record(1, 0).key), StoreWrite::Update(record(3, 1)), StoreWrite::Add(record(4, 0))]
        );
    }
}
