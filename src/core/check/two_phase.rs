//! `Invariant::TwoPhase` (TX-5). Only the stores tell what is prepared, so it covers a transaction's persistent work.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::copies::subject;
use super::store_image::written_key;
use super::{Checked, Copies, Observation, StoreImage, ViolationKind, require};
use crate::engine::{EventKind, Fate, ReturnCause, Stored};

/// The transactions that this step decides, and whether it commits them.
#[derive(Clone, Default)]
pub(super) struct XaDecisions(BTreeMap<Rc<str>, bool>);

impl XaDecisions {
    pub fn check(&mut self, event: &EventKind, copies: &Copies) -> Checked {
        let Some(copy) = subject(event) else { return Ok(()) };
        let Some(xid) = copies.find(copy).and_then(|tracked| tracked.xid.clone()) else { return Ok(()) };
        let commits = if let EventKind::Removed { fate, .. } = event {
            match fate {
                Fate::Acknowledged(_) | Fate::HandedOn => true,
                Fate::RolledBack | Fate::DeadLettered(_) | Fate::Expired(_) => false,
                // Whether it may be lost is another invariant's concern.
                Fate::Lost(_) => return Ok(()),
            }
        } else if let EventKind::Returned { cause: ReturnCause::Rollback, .. } = event {
            false
        } else {
            return Err(ViolationKind::LeftUndecided { copy: copy.into(), xid });
        };
        let decided = *self.0.entry(xid.clone()).or_insert(commits);
        require(decided == commits, || ViolationKind::SplitDecision { copy: copy.into(), xid })
    }

    /// Also notes in `copies` what the step has prepared.
    pub fn end_step(&mut self, copies: &mut Copies, store: &StoreImage, step: &Observation) -> Checked {
        let mut checked = Ok(());
        for xid in std::mem::take(&mut self.0).into_keys() {
            if let Some(left) = copies.iter().find(|tracked| tracked.xid.as_ref() == Some(&xid)) {
                checked = Err(ViolationKind::SplitDecision { copy: (&left.copy).into(), xid });
            }
        }
        for key in step.writes.iter().map(written_key) {
            let Some(tracked) = copies.get_mut(&key.backlog_key, key.arrival) else { continue };
            let stored =
                if let Some(Stored::Message { prepared, .. }) = store.get(key) { prepared.clone() } else { None };
            if let Some(xid) = tracked.xid.take().filter(|xid| stored.as_ref() != Some(xid)) {
                checked = Err(ViolationKind::LeftUndecided { copy: (&tracked.copy).into(), xid });
            }
            tracked.xid = stored;
        }
        checked
    }
}
