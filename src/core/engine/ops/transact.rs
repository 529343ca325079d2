//! Commit and rollback (TX-1 to TX-4, TX-6), in one phase or two (TX-5).

use std::rc::Rc;

use crate::engine::destinations::CopyState;
use crate::engine::ids::BacklogId;
use crate::engine::sessions::{BlockingCall, HeldMessage, PreparedTransaction, StagedSend};
use crate::engine::{Caller, Engine, Fate, Origin, Reply, ReturnCause, SessionId};
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;

impl Engine {
    pub fn commit(&mut self, id: SessionId, caller: Caller) -> JmsResult<Reply<()>> {
        self.sessions.check_local_transaction(id, BlockingCall::Commit(id), caller)?;
        self.call_when_ready(BlockingCall::Commit(id), self.commit_ms(id))
    }

    /// How long a commit of the session's work waits for the stores.
    #[inline]
    pub fn commit_ms(&self, id: SessionId) -> u64 {
        let Some(session) = self.sessions.session(id) else { return 0 };
        let sends = session.uncommitted().iter().map(|send| (send.backlog, &send.entry));
        let copies = sends.chain(session.unacknowledged().iter().map(|held| (held.backlog, &held.entry)));
        let writes = copies.map(|(backlog, entry)| self.write_ms(self.destinations[backlog].member(), &entry.message));
        writes.max().unwrap_or(0)
    }

    pub fn rollback(&mut self, id: SessionId, caller: Caller) -> JmsResult<Reply<()>> {
        self.sessions.check_local_transaction(id, BlockingCall::Rollback(id), caller)?;
        self.call_when_ready(BlockingCall::Rollback(id), 0)
    }

    pub(super) fn finish_commit(&mut self, id: SessionId) -> JmsResult<()> {
        if let Some((cause, error)) = self.bar_to_commit(id) {
            self.undo_transaction(id, cause);
            return Err(error);
        }
        self.complete_commit(id);
        self.sessions.confirm(id, Rule::TX_4)
    }

    #[inline]
    pub(super) fn complete_commit(&mut self, id: SessionId) {
        self.acknowledge_all(id);
        self.sessions[id].end_transaction().into_iter().for_each(|send| self.release(send, CopyState::Uncommitted));
    }

    #[inline]
    pub(super) fn bar_to_commit(&mut self, id: SessionId) -> Option<(ReturnCause, JmsError)> {
        let doomed = self.sessions.bar_to_commit(id);
        doomed.or_else(|| Some((ReturnCause::Rollback, self.check_transaction_writes(id).err()?)))
    }

    /// Discards the sends and returns the receipts; outside a transaction, just the latter.
    pub(super) fn undo_transaction(&mut self, id: SessionId, cause: ReturnCause) {
        if self.session_is_open(id) {
            let (sends, receipts) = (self.sessions[id].end_transaction(), self.sessions[id].take_unacknowledged());
            self.discard(&sends, CopyState::Uncommitted, Fate::RolledBack);
            self.give_back(id, receipts, cause);
        }
    }

    pub(super) fn time_out_transaction(&mut self, id: SessionId) {
        if self.sessions.check_timeout(&mut self.env, id) {
            self.undo_transaction(id, ReturnCause::TimedOut);
            self.sessions[id].doom(ReturnCause::TimedOut);
        }
    }

    pub(super) fn discard(&mut self, sends: &[StagedSend], state: CopyState, fate: Fate) {
        sends.iter().for_each(|send| self.destinations.unstage(&mut self.env, send.backlog, &send.entry, state, fate));
    }

    fn release(&mut self, StagedSend { backlog, entry, publisher }: StagedSend, state: CopyState) {
        let member = self.destinations[backlog].member();
        self.destinations.unstage(&mut self.env, backlog, &entry, state, Fate::HandedOn);
        self.arrive(member, &entry, Origin::Commit, publisher.as_ref());
        self.destinations.check_thresholds(&mut self.env, member);
    }

    /// Phase one: the session's work so far goes to the stores under `xid`, and the session starts afresh.
    pub fn xa_prepare(&mut self, id: SessionId, xid: &str) -> JmsResult<()> {
        self.sessions.check_xa(id)?;
        self.sessions.check_xid_is_free(xid)?;
        if let Some((cause, error)) = self.bar_to_commit(id) {
            self.undo_transaction(id, cause);
            return Err(Exception::Xa.because(Rule::TX_5, format!("XA_RBROLLBACK: {}", error.message)));
        }
        // The units that it holds stay with the transaction, not with the session (UOO-3).
        self.unfetch(id, HeldMessage::is_in_unit);
        let (xid, claimant): (Rc<str>, _) = (xid.into(), self.env.clock.next_serial());
        let work = self.sessions.prepare(id, xid.clone());
        for StagedSend { backlog, entry, .. } in &work.sends {
            self.env.stores.add(self.destinations[*backlog].copy_ref(entry), Some(&xid));
        }
        for HeldMessage { backlog, entry, .. } in &work.receipts {
            self.destinations.pass_loan(*backlog, entry, claimant);
            self.env.stores.update(self.destinations[*backlog].copy_ref(entry), Some(&xid));
        }
        Ok(())
    }

    /// The manager rolls back work that it has not prepared.
    pub fn xa_abandon(&mut self, id: SessionId) -> JmsResult<()> {
        self.sessions.check_xa(id)?;
        self.undo_transaction(id, ReturnCause::Rollback);
        Ok(())
    }

    /// Phase two. It needs every JMS server that took part.
    pub fn xa_decide(&mut self, xid: &str, commit: bool) -> JmsResult<()> {
        let members = &self.destinations;
        let is_running = |id: BacklogId| members.check_running(&self.env.topology, members[id].member());
        let PreparedTransaction { app, work, redelivery_delay_ms } = self.sessions.take_prepared(xid, is_running)?;
        if commit {
            for held in work.receipts {
                self.destinations.finish(&mut self.env, held.backlog, &held.entry, Fate::Acknowledged(app));
            }
            work.sends.into_iter().for_each(|send| self.release(send, CopyState::Pending));
        } else {
            for held in work.receipts {
                self.env.stores.update(self.destinations[held.backlog].copy_ref(&held.entry), None);
                self.put_back(held, app, ReturnCause::Rollback, redelivery_delay_ms);
            }
            self.discard(&work.sends, CopyState::Pending, Fate::RolledBack);
        }
        Ok(())
    }
}
