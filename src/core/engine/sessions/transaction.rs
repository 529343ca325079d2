//! Local transactions (TX-1 to TX-4), their timeout (TX-6), and two-phase ones (TX-5).
//!
//! A commit leaves the session's timer alone, and the timer looks at what is open when it fires. That keeps timers
//! off the path of each transaction.

use std::rc::Rc;

use super::{BlockingCall, Caller, HeldMessage, Session, SessionMode, Sessions};
use crate::domain::{DistributedId, MemberId, Severity};
use crate::engine::clock::{Clock, Timer};
use crate::engine::destinations::{BacklogEntry, Publisher};
use crate::engine::env::Env;
use crate::engine::ids::{AppId, BacklogId, SessionId};
use crate::engine::journal::ReturnCause;
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;

/// Nobody waits for a timeout of this length, which is the default's.
const LONG_TIMEOUT_MS: u64 = 3_600_000;

/// An uncommitted send. It counts as pending in its member's staging backlog.
#[derive(Clone)]
pub struct StagedSend {
    pub backlog: BacklogId,
    pub entry: BacklogEntry,
    pub publisher: Option<Publisher>,
}

/// What a transaction has sent and received.
#[derive(Clone, Default)]
pub struct TransactedWork {
    pub sends: Vec<StagedSend>,
    pub receipts: Vec<HeldMessage>,
}

impl TransactedWork {
    /// Sends first.
    pub fn copies(&self) -> impl Iterator<Item = (BacklogId, &BacklogEntry)> {
        let sends = self.sends.iter().map(|send| (send.backlog, &send.entry));
        sends.chain(self.receipts.iter().map(|held| (held.backlog, &held.entry)))
    }

    fn extract(
        sends: &mut Vec<StagedSend>,
        receipts: &mut Vec<HeldMessage>,
        wanted: impl Fn(BacklogId, &BacklogEntry) -> bool,
    ) -> Option<Self> {
        let work = Self {
            sends: sends.extract_if(.., |send| wanted(send.backlog, &send.entry)).collect(),
            receipts: receipts.extract_if(.., |held| wanted(held.backlog, &held.entry)).collect(),
        };
        (!work.sends.is_empty() || !work.receipts.is_empty()).then_some(work)
    }
}

/// Its receipts are the session's unacknowledged messages.
#[derive(Clone, Default)]
pub(super) struct Transaction {
    pub sends: Vec<StagedSend>,
    /// The member used for each distributed destination (LB-9).
    pub routes: Vec<(DistributedId, MemberId)>,
    /// Part of its work was lost with a server or to its timeout, so it can only roll back.
    doomed: Option<ReturnCause>,
    /// When it times out, once it has work (TX-6).
    due_ms: Option<u64>,
}

/// In the stores, and in doubt until its manager decides.
#[derive(Clone, Default)]
pub struct PreparedTransaction {
    pub app: Option<AppId>,
    pub work: TransactedWork,
    pub redelivery_delay_ms: u64,
}

impl Session {
    /// Ends the transaction, and gives its sends. The receipts stay unacknowledged.
    pub fn end_transaction(&mut self) -> Vec<StagedSend> {
        std::mem::take(&mut self.transaction).sends
    }

    /// Whether a commit would have to fail if the session lost its server now.
    pub fn has_transacted_work(&self) -> bool {
        let Transaction { doomed, sends, .. } = &self.transaction;
        self.mode.is_transacted() && (doomed.is_some() || !sends.is_empty() || !self.unacknowledged.is_empty())
    }

    /// The first cause stands.
    pub fn doom(&mut self, cause: ReturnCause) {
        self.transaction.doomed.get_or_insert(cause);
    }
}

impl Sessions {
    pub fn add_uncommitted(&mut self, clock: &mut Clock, id: SessionId, send: StagedSend) {
        self.sessions[id].transaction.sends.push(send);
        self.time_transaction(clock, id);
    }

    /// Whether the application may end the session's transaction with this call.
    pub fn check_local_transaction(&self, id: SessionId, call: BlockingCall, caller: Caller) -> JmsResult<()> {
        match self.usable_session(id)?.mode {
            SessionMode::Transacted => self.check_caller(call, caller),
            SessionMode::Xa => Err(Exception::TransactionInProgress
                .because(Rule::TX_5, "An XA session's transaction is ended by its transaction manager.")),
            SessionMode::Auto | SessionMode::Client | SessionMode::DupsOk => {
                Err(Exception::IllegalState.because(Rule::TX_3, "The session is not transacted."))
            }
        }
    }

    /// Why a commit must roll back instead, and what it throws.
    pub fn bar_to_commit(&self, id: SessionId) -> Option<(ReturnCause, JmsError)> {
        let cause = self.sessions.get(id).map_or(Some(ReturnCause::Lost), |session| session.transaction.doomed)?;
        let (rule, reason) = match cause == ReturnCause::TimedOut {
            true => (Rule::TX_6, "it outlasted the factory's transactionTimeout"),
            false => (Rule::TX_3, "a server that held part of its work stopped, or was cut off"),
        };
        let text = format!("The transaction was rolled back, because {reason}.");
        Some((cause, Exception::TransactionRolledBack.because(rule, text)))
    }

    /// Takes the copies that `wanted` picks from a session, whose transaction can then only roll back.
    pub fn give_up(
        &mut self,
        id: SessionId,
        wanted: impl Fn(BacklogId, &BacklogEntry) -> bool,
    ) -> Option<TransactedWork> {
        let session = &mut self.sessions[id];
        let work = TransactedWork::extract(&mut session.transaction.sends, &mut session.unacknowledged, wanted)?;
        if session.mode.is_transacted() {
            session.doom(ReturnCause::Lost);
        }
        Some(work)
    }

    /// The sessions that have sent or received something that is not settled yet.
    pub fn unsettled(&self) -> Vec<SessionId> {
        let is_settled = |session: &Session| session.unacknowledged.is_empty() && session.uncommitted().is_empty();
        self.sessions.iter().filter(|(_, session)| !is_settled(session)).map(|(id, _)| id).collect()
    }

    /// Takes the copies that `wanted` picks from every prepared transaction.
    pub fn give_up_prepared(&mut self, wanted: impl Fn(BacklogId, &BacklogEntry) -> bool) -> Vec<TransactedWork> {
        let all = self.prepared.values_mut().map(|prepared| &mut prepared.work);
        all.filter_map(|work| TransactedWork::extract(&mut work.sends, &mut work.receipts, &wanted)).collect()
    }

    /// The session has sent or received. A transaction is timed from the first of those.
    pub(super) fn time_transaction(&mut self, clock: &mut Clock, id: SessionId) {
        let session = &mut self.sessions[id];
        if let (Some(timeout_ms), None) = (session.transaction_timeout_ms, session.transaction.due_ms) {
            session.transaction.due_ms = Some(clock.now_ms() + timeout_ms);
            if !std::mem::replace(&mut session.has_transaction_timer, true) {
                clock.set_in(Timer::Transaction(id), timeout_ms);
            }
        }
    }

    /// The session's timer has fired. True if its open transaction has timed out.
    pub fn check_timeout(&mut self, env: &mut Env, id: SessionId) -> bool {
        let session = &mut self.sessions[id];
        let due_ms = session.transaction.due_ms;
        session.has_transaction_timer = due_ms > Some(env.now_ms());
        if session.has_transaction_timer || due_ms.is_none() {
            env.clock.set(Timer::Transaction(id), due_ms);
            return false;
        }
        let connection = &self.connections[session.connection];
        let seconds = session.transaction_timeout_ms.unwrap_or(0) / 1000;
        let factory = &env.topology.factories[connection.factory].name;
        let text = format!("A transaction was rolled back after {seconds} s, the transactionTimeout of {factory}.");
        env.log(Severity::Warning, env.topology.servers[connection.server].name.clone(), text);
        true
    }

    /// Whether an open transaction will time out soon enough to be worth running on for.
    pub fn awaits_timeout(&self) -> bool {
        self.all().any(|session| {
            session.transaction.due_ms.is_some() && session.transaction_timeout_ms < Some(LONG_TIMEOUT_MS)
        })
    }

    pub fn check_xa(&self, id: SessionId) -> JmsResult<()> {
        match self.usable_session(id)?.mode == SessionMode::Xa {
            true => Ok(()),
            false => Err(Exception::Xa.because(Rule::TX_5, "XAER_PROTO: this is not an XA session.")),
        }
    }

    pub fn check_xid_is_free(&self, xid: &str) -> JmsResult<()> {
        match self.prepared.contains_key(xid) {
            true => {
                Err(Exception::Xa.because(Rule::TX_5, format!("XAER_DUPID: transaction {xid} is already prepared.")))
            }
            false => Ok(()),
        }
    }

    /// The session's work so far passes to `xid`, and the session starts afresh.
    pub fn prepare(&mut self, id: SessionId, xid: Rc<str>) -> &TransactedWork {
        let session = &mut self.sessions[id];
        let work = TransactedWork { sends: session.end_transaction(), receipts: session.take_unacknowledged() };
        let (app, redelivery_delay_ms) = (Some(session.app), session.redelivery_delay_ms);
        &self.prepared.entry(xid).or_insert(PreparedTransaction { app, work, redelivery_delay_ms }).work
    }

    /// For what a store says a prepared transaction holds.
    pub fn recovered_work(&mut self, xid: &Rc<str>) -> &mut TransactedWork {
        &mut self.prepared.entry(xid.clone()).or_default().work
    }

    pub fn prepared(&self) -> impl Iterator<Item = (&Rc<str>, &PreparedTransaction)> {
        self.prepared.iter()
    }

    /// Takes a prepared transaction out for its second phase, if `check` passes the backlog of each of its copies.
    pub fn take_prepared(
        &mut self,
        xid: &str,
        check: impl Fn(BacklogId) -> JmsResult<()>,
    ) -> JmsResult<PreparedTransaction> {
        let fails = |text| Exception::Xa.because(Rule::TX_5, text);
        let unknown = || fails(format!("XAER_NOTA: no transaction {xid} is prepared."));
        let checked = self.prepared.get(xid).ok_or_else(unknown)?.work.copies().try_for_each(|(id, _)| check(id));
        checked.map_err(|error| fails(format!("XAER_RMFAIL: {}", error.message)))?;
        self.prepared.remove(xid).ok_or_else(unknown)
    }
}
