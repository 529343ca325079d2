//! `Invariant::Atomic` (TX-2), for the applications that have one transaction at a time.

use std::collections::BTreeMap;

use super::{Checked, Copies, CopyName, Observation, ViolationKind, require};
use crate::engine::{AppId, EventKind, Fate, MessageCopy, ReturnCause};

#[derive(Clone)]
struct TransactedCopy {
    name: CopyName,
    app: AppId,
    /// Whether the rest of its transaction was committed, once any of that has ended.
    must_commit: Option<bool>,
}

#[derive(Clone, Default)]
pub(super) struct OpenTransactions {
    /// By the copy's number.
    work: BTreeMap<u64, TransactedCopy>,
    /// The sender of the uncommitted message that is placed next.
    sender: Option<AppId>,
}

impl OpenTransactions {
    pub fn check(&mut self, event: &EventKind, copies: &Copies, step: &Observation) -> Checked {
        if let EventKind::Sent { app, in_transaction: true, .. } = *event {
            self.sender = step.session_use(app).has_one_transaction.then_some(app);
        } else if let EventKind::Placed(copy) = event
            && let Some(app) = self.sender.take()
        {
            self.join(copy, app, copies);
        } else if let EventKind::Delivered { ref copy, app, .. } = *event
            && step.session_use(app).receives_in_transaction
        {
            self.join(copy, app, copies);
        } else if let EventKind::Removed { copy, fate } = event {
            return self.end(copy, matches!(fate, Fate::Acknowledged(_) | Fate::HandedOn), copies);
        } else if let EventKind::Returned { copy, cause, .. } = event
            && *cause != ReturnCause::Unseen
        {
            return self.end(copy, false, copies);
        }
        Ok(())
    }

    fn join(&mut self, copy: &MessageCopy, app: AppId, copies: &Copies) {
        self.work.insert(copies.number_of(copy), TransactedCopy { name: copy.into(), app, must_commit: None });
    }

    fn end(&mut self, copy: &MessageCopy, is_committed: bool, copies: &Copies) -> Checked {
        let Some(ended) = self.work.remove(&copies.number_of(copy)) else { return Ok(()) };
        require(ended.must_commit != Some(!is_committed), || ViolationKind::SplitTransaction(copy.into()))?;
        let rest = self.work.values_mut().filter(|other| other.app == ended.app);
        rest.for_each(|other| other.must_commit = Some(is_committed));
        Ok(())
    }

    /// A commit takes one step. A rollback may take several, as when one server stops.
    pub fn end_step(&mut self) -> Checked {
        let left_out = self.work.values().find(|it| it.must_commit == Some(true)).map(|it| it.name.clone());
        self.work.retain(|_, it| it.must_commit != Some(true));
        left_out.map_or(Ok(()), |name| Err(ViolationKind::SplitTransaction(name)))
    }
}
