//! A new engine is rebuilt from what outlived a power cut: the stores' records and the facts, and nothing else.

use std::rc::Rc;

use crate::domain::{JmsServerId, MemberId, Topology};
use crate::engine::destinations::{BacklogEntry, Subscription};
use crate::engine::sessions::{HeldMessage, StagedSend};
use crate::engine::{ConsumerId, Engine, Facts, Holder, Interest, Record, Stored};
use crate::jms::MessageId;
use crate::sort::OrderBy;

impl Engine {
    /// Deploys into a new engine and recovers the stores. Gives back the records that fit nowhere.
    pub fn recover_from(
        &mut self,
        topology: Rc<Topology>,
        now_ms: u64,
        facts: &Facts,
        mut records: Vec<Record>,
    ) -> Vec<Record> {
        let interest = self.interest();
        self.set_interest(Interest::default());
        self.env.clock.advance(now_ms);
        self.adopt(topology.clone());

        self.env.clock.recover(facts.last_serial);
        self.env.stores.recover(&mut self.env.clock, &topology, facts);
        self.network.recover(&topology, facts);
        self.cluster.recover(&mut self.env, facts);
        let last_stored = records.iter().map(|record| record.key.arrival).max().unwrap_or(0);
        self.destinations.recover(&topology, facts, last_stored);
        self.sessions.reserve_message_ids(MessageId(facts.last_message));
        topology.jms_servers.ids().iter().for_each(|&id| self.follow_host(id));

        records.order_by(|one, other| one.key.cmp(&other.key));
        records.retain(|record| self.recover_record(record).is_none());
        self.set_interest(interest);
        self.start_deployed();
        records
    }

    /// The members of a stopped JMS server last ran where it did.
    pub(super) fn follow_host(&mut self, id: JmsServerId) {
        let host = self.cluster.host_of(&self.env.topology, id);
        self.env.topology.jms_servers[id].members.iter().for_each(|&member| self.destinations.set_host(member, host));
    }

    fn recover_record(&mut self, record: &Record) -> Option<()> {
        let member = self.env.stores.recovering_member(&self.env.topology, record)?;
        let Stored::Message { message, prepared } = &record.stored else {
            let subscription = Subscription::recovered(record).filter(|_| self.destinations[member].spec().is_topic)?;
            self.destinations.add_subscription(&mut self.env, member, subscription);
            return Some(());
        };
        let holder = &record.key.backlog_key.holder;
        let entry = BacklogEntry { arrival: record.key.arrival, message: message.clone() };
        match prepared {
            None => self.restore_copy(member, holder, entry)?,
            Some(xid) if *holder == Holder::Staged => {
                let backlog = self.destinations.stage(&mut self.env, member, &entry, None);
                self.env.stores.add(self.destinations[backlog].copy_ref(&entry), Some(xid));
                self.sessions.recovered_work(xid).sends.push(StagedSend { backlog, entry, publisher: None });
            }
            Some(xid) => {
                let backlog = self.destinations.backlog_of(member, holder)?;
                self.destinations.recover_loan(&mut self.env, backlog, &entry);
                let held = HeldMessage { backlog, consumer: ConsumerId::default(), entry, available_ms: 0 };
                self.sessions.recovered_work(xid).receipts.push(held);
            }
        }
        self.sessions.reserve_message_ids(message.id);
        self.env.journal.count_recovered();
        Some(())
    }

    /// Puts a copy back where it waited. None if the member has no such place.
    pub(super) fn restore_copy(&mut self, member: MemberId, holder: &Holder, entry: BacklogEntry) -> Option<()> {
        if *holder == Holder::Staged {
            return self.destinations.add_part(&mut self.env, member, entry).map(drop);
        }
        let backlog = self.destinations.backlog_of(member, holder)?;
        let due_ms = self.destinations[backlog].due_ms(&entry.message);
        self.enqueue(backlog, &entry, due_ms);
        Some(())
    }
}
