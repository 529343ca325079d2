//! Local transactions (TX-1 to TX-4) and two-phase ones (TX-5).

use std::rc::Rc;

use super::arrival::Publisher;
use super::backlog::Entry;
use super::call::Call;
use super::member::CopyState;
use super::outbox::lost_confirmation;
use super::session::Held;
use super::{AppId, Caller, Engine, Fate, Origin, Reply, ReturnCause, SessionId, SessionMode, StoreWrite};
use crate::domain::{DistributedId, MemberId};
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;

/// An uncommitted send. It counts as pending on its member.
#[derive(Clone)]
pub(super) struct Staged {
    pub member: MemberId,
    pub entry: Entry,
    pub publisher: Option<Publisher>,
}

/// Its receipts are the session's unacknowledged messages.
#[derive(Clone, Default)]
pub(super) struct Transaction {
    pub sends: Vec<Staged>,
    /// The member used for each distributed destination (LB-9).
    pub routes: Vec<(DistributedId, MemberId)>,
    /// Part of its work was lost with a server or to its timeout, so it can only roll back.
    pub doomed: bool,
    pub timed_out: bool,
    /// When it times out, once it has work (TX-6).
    pub due_ms: Option<u64>,
}

/// In the stores, and in doubt until its manager decides.
#[derive(Clone, Default)]
pub(super) struct Prepared {
    pub app: Option<AppId>,
    pub sends: Vec<Staged>,
    pub receipts: Vec<Held>,
    redelivery_delay_ms: u64,
}

fn rolled_back() -> JmsError {
    Exception::TransactionRolledBack
        .because(Rule::TX_3, "The transaction was rolled back, because a server that held part of its work stopped.")
}

impl Engine {
    pub fn commit(&mut self, id: SessionId, caller: Caller) -> JmsResult<Reply<()>> {
        let app = self.local_transaction(id, Call::Commit(id), caller)?;
        let session = &self.sessions[id];
        let sends = session.transaction.sends.iter().map(|staged| (staged.member, &staged.entry));
        let receipts = session.unacknowledged.iter().map(|held| (self.backlogs[held.backlog].member, &held.entry));
        let write_ms = sends
            .chain(receipts)
            .filter(|(_, entry)| entry.message.is_persistent())
            .map(|(member, _)| self.store_write_ms(member))
            .max();
        self.call_when_ready(app, Call::Commit(id), write_ms.unwrap_or(0))
    }

    pub fn rollback(&mut self, id: SessionId, caller: Caller) -> JmsResult<Reply<()>> {
        let app = self.local_transaction(id, Call::Rollback(id), caller)?;
        self.call_when_ready(app, Call::Rollback(id), 0)
    }

    fn local_transaction(&self, id: SessionId, call: Call, caller: Caller) -> JmsResult<AppId> {
        let session = self.usable_session(id)?;
        match session.mode {
            SessionMode::Transacted => self.check_caller(call, caller).map(|()| session.app),
            SessionMode::Xa => Err(Exception::TransactionInProgress
                .because(Rule::TX_5, "An XA session's transaction is ended by its transaction manager.")),
            _ => Err(Exception::IllegalState.because(Rule::TX_3, "The session is not transacted.")),
        }
    }

    pub(super) fn finish_commit(&mut self, id: SessionId) -> JmsResult<()> {
        if self.sessions.get(id).is_none_or(|session| session.transaction.doomed) {
            let timed_out = self.sessions.get(id).is_some_and(|session| session.transaction.timed_out);
            self.undo_transaction(id, if timed_out { ReturnCause::TimedOut } else { ReturnCause::Lost });
            let text = "The transaction was rolled back, because it outlasted the factory's transactionTimeout.";
            return Err(if timed_out {
                Exception::TransactionRolledBack.because(Rule::TX_6, text)
            } else {
                rolled_back()
            });
        }
        self.acknowledge_all(id);
        let Transaction { sends, .. } = std::mem::take(&mut self.sessions[id].transaction);
        sends.into_iter().for_each(|staged| self.release(staged, CopyState::Uncommitted));
        let connection = &mut self.connections[self.sessions[id].connection];
        if std::mem::take(&mut connection.loses_next_confirmation) {
            Err(lost_confirmation(Rule::TX_4))
        } else {
            Ok(())
        }
    }

    /// Discards the sends and returns the receipts; outside a transaction, just the latter.
    pub(super) fn undo_transaction(&mut self, id: SessionId, cause: ReturnCause) {
        let Some(session) = self.sessions.get_mut(id) else { return };
        let (transaction, receipts) =
            (std::mem::take(&mut session.transaction), std::mem::take(&mut session.unacknowledged));
        transaction.sends.iter().for_each(|staged| self.unstage(staged, CopyState::Uncommitted, Fate::RolledBack));
        self.give_back(id, receipts, cause);
    }

    /// An uncommitted message already holds its place in its unit-of-order (UOO-5) or unit-of-work.
    pub(super) fn stage(&mut self, member: MemberId, entry: Entry, publisher: Option<Publisher>) -> Staged {
        self.place(self.members[member].staging, &entry, CopyState::Uncommitted);
        self.claim_part(member, &entry.message.content, true);
        for &id in &self.members[member].backlogs {
            let backlog = &mut self.backlogs[id];
            if backlog.unit_of(&entry.message).is_some()
                && backlog
                    .subscription()
                    .is_none_or(|subscription| subscription.takes(&entry, false, publisher.as_ref()))
            {
                backlog.reserve(&entry);
            }
        }
        self.backlogs[self.members[member].staging].lent += 1;
        Staged { member, entry, publisher }
    }

    pub(super) fn unstage(&mut self, Staged { member, entry, .. }: &Staged, copy_state: CopyState, fate: Fate) {
        self.claim_part(*member, &entry.message.content, false);
        if entry.message.content.unit_of_order.is_some() {
            for id in self.members[*member].backlogs.clone() {
                self.backlogs[id].unreserve(entry);
                self.mark_dirty(id);
            }
        }
        let staging = self.members[*member].staging;
        self.backlogs[staging].lent -= 1;
        self.remove(staging, entry, copy_state, fate);
    }

    fn release(&mut self, staged: Staged, copy_state: CopyState) {
        self.unstage(&staged, copy_state, Fate::HandedOn);
        self.arrive(staged.member, staged.entry, Origin::Commit, staged.publisher.as_ref());
        self.check_thresholds(staged.member);
    }

    /// Phase one: the session's work so far goes to the stores under `xid`, and the session starts afresh.
    pub fn xa_prepare(&mut self, id: SessionId, xid: &str) -> JmsResult<()> {
        let session = self.xa_session(id)?;
        if self.prepared.contains_key(xid) {
            return Err(
                Exception::Xa.because(Rule::TX_5, format!("XAER_DUPID: transaction {xid} is already prepared."))
            );
        }
        if session.transaction.doomed {
            self.undo_transaction(id, ReturnCause::Lost);
            return Err(Exception::Xa.because(Rule::TX_5, format!("XA_RBROLLBACK: {}", rolled_back().message)));
        }
        // The units that it holds stay with the transaction, not with the session (UOO-3).
        self.unfetch(id, |held| held.entry.message.content.unit_of_order.is_some());
        let (xid, lane): (Rc<str>, _) = (xid.into(), self.next_serial());
        let session = &mut self.sessions[id];
        let prepared = Prepared {
            app: Some(session.app),
            redelivery_delay_ms: session.redelivery_delay_ms,
            sends: std::mem::take(&mut session.transaction).sends,
            receipts: std::mem::take(&mut session.unacknowledged),
        };
        for Staged { member, entry, .. } in &prepared.sends {
            self.store(self.members[*member].staging, entry, Some(&xid));
        }
        for Held { backlog, entry, .. } in &prepared.receipts {
            self.backlogs[*backlog].lend_to(&entry.message, lane, false);
            self.write(*backlog, entry, |engine| {
                StoreWrite::Update(engine.record_of(*backlog, entry, Some(xid.clone())))
            });
        }
        self.prepared.insert(xid, prepared);
        Ok(())
    }

    /// The manager rolls back work that it has not prepared.
    pub fn xa_abandon(&mut self, id: SessionId) -> JmsResult<()> {
        self.xa_session(id)?;
        self.undo_transaction(id, ReturnCause::Rollback);
        Ok(())
    }

    /// Phase two. It needs every JMS server that took part.
    pub fn xa_decide(&mut self, xid: &str, commit: bool) -> JmsResult<()> {
        let unknown = || Exception::Xa.because(Rule::TX_5, format!("XAER_NOTA: no transaction {xid} is prepared."));
        let Prepared { sends, receipts, .. } = self.prepared.get(xid).ok_or_else(unknown)?;
        let members = sends
            .iter()
            .map(|staged| staged.member)
            .chain(receipts.iter().map(|held| self.backlogs[held.backlog].member));
        for member in members {
            self.check_running(member)
                .map_err(|error| Exception::Xa.because(Rule::TX_5, format!("XAER_RMFAIL: {}", error.message)))?;
        }
        let Prepared { app, sends, receipts, redelivery_delay_ms } = self.prepared.remove(xid).ok_or_else(unknown)?;
        if let Some(app) = app.filter(|_| commit) {
            self.acknowledged[app.0 as usize] += receipts.len() as u64;
        }
        for held in receipts {
            if commit {
                self.finish(&held, Fate::Acknowledged(app));
            } else {
                self.write(held.backlog, &held.entry, |engine| {
                    StoreWrite::Update(engine.record_of(held.backlog, &held.entry, None))
                });
                self.put_back(held, app, ReturnCause::Rollback, redelivery_delay_ms);
            }
        }
        for staged in sends {
            if commit {
                self.release(staged, CopyState::Pending);
            } else {
                self.unstage(&staged, CopyState::Pending, Fate::RolledBack);
            }
        }
        Ok(())
    }

    /// The transactions that are in doubt.
    pub fn xa_recover(&self) -> Vec<Rc<str>> {
        self.prepared.keys().cloned().collect()
    }

    fn xa_session(&self, id: SessionId) -> JmsResult<&super::session::Session> {
        let session = Some(self.usable_session(id)?).filter(|session| session.mode == SessionMode::Xa);
        session.ok_or_else(|| Exception::Xa.because(Rule::TX_5, "XAER_PROTO: this is not an XA session."))
    }
}
