//! Whether a store takes a write, and how long that takes (STO-2 to STO-4).

use crate::domain::{MemberId, StoreId};
use crate::engine::{Engine, SessionId, StoreState};
use crate::jms::{Exception, JmsResult, Message};
use crate::rule::Rule;

impl Engine {
    /// How long a send or a commit waits for a message's write on a member. For a lost database it is only the start.
    #[inline]
    pub(super) fn write_ms(&self, member: MemberId, message: &Message) -> u64 {
        match self.env.stores.write_ms(&self.env.topology, member, message) {
            0 => self.database_due_ms(member, message).is_some().into(),
            write_ms => (write_ms as f64 * self.slowdown(self.destinations[member].host())).round() as u64,
        }
    }

    /// The store that a message is written to, unless no store can refuse or hold up a write.
    #[inline(always)]
    fn guarded_store(&self, member: MemberId, message: &Message) -> Option<StoreId> {
        let is_written = self.env.stores.may_refuse_writes()
            && message.is_persistent()
            && self.env.stores.has_store(member)
            && self.destinations.stores_messages(member);
        is_written.then(|| self.env.topology.jms_servers[self.destinations[member].spec().jms_server].store_instance)?
    }

    /// When a write that waits for a JDBC store's database is next tried.
    #[inline(always)]
    pub(super) fn database_due_ms(&self, member: MemberId, message: &Message) -> Option<u64> {
        let state = self.env.stores.state(self.guarded_store(member, message)?);
        if let StoreState::Reconnecting { next_ms, .. } = state { Some(next_ms) } else { None }
    }

    pub(super) fn commit_awaits_database(&self, id: SessionId) -> bool {
        let Some(session) = self.sessions.session(id).filter(|_| self.env.stores.may_refuse_writes()) else {
            return false;
        };
        let sends = session.uncommitted().iter().map(|send| (send.backlog, &send.entry));
        let mut copies = sends.chain(session.unacknowledged().iter().map(|held| (held.backlog, &held.entry)));
        copies.any(|(id, entry)| self.database_due_ms(self.destinations[id].member(), &entry.message).is_some())
    }

    /// Before a message comes to a member. A write that does not fit fails the store.
    #[inline(always)]
    pub(super) fn check_write(&mut self, member: MemberId, message: &Message) -> JmsResult<()> {
        self.guarded_store(member, message).map_or(Ok(()), |store| self.grow_store(store, message.size_bytes.max(1)))
    }

    /// Before a commit or a prepare. Its sends already count towards their stores.
    #[inline(always)]
    pub(super) fn check_transaction_writes(&mut self, id: SessionId) -> JmsResult<()> {
        if !self.env.stores.may_refuse_writes() {
            return Ok(());
        }
        let sends = self.sessions[id].uncommitted().iter();
        let stores =
            sends.filter_map(|send| self.guarded_store(self.destinations[send.backlog].member(), &send.entry.message));
        stores.collect::<std::collections::BTreeSet<_>>().into_iter().try_for_each(|store| self.grow_store(store, 0))
    }

    fn grow_store(&mut self, id: StoreId, more_bytes: u32) -> JmsResult<()> {
        let (topology, bytes) = (self.env.topology.clone(), self.used_bytes(id) + u64::from(more_bytes));
        let (rule, trouble) = match self.env.stores.state(id) {
            StoreState::Open if self.env.stores.grows_to(&topology, id, bytes) => return Ok(()),
            StoreState::Open => {
                self.set_store_state(id, StoreState::Failing);
                (Rule::STO_2, "is full")
            }
            StoreState::Reconnecting { .. } => (Rule::STO_4, "has lost its database"),
            StoreState::Closed | StoreState::Failing | StoreState::Restarting { .. } | StoreState::Failed => {
                (Rule::STO_3, "has failed")
            }
        };
        Err(Exception::Jms.because(rule, format!("The store {} {trouble}.", topology.stores[id].name)))
    }
}
