//! `Invariant::AcknowledgedIsFinal`.

use std::collections::BTreeSet;

use super::copies::subject;
use super::{Checked, ViolationKind, require};
use crate::engine::{EventKind, Fate, Holder};

/// By arrival number and holder, so without the member's name, which may change.
#[derive(Clone, Default)]
pub(super) struct AcknowledgedCopies(BTreeSet<(u64, Holder)>);

impl AcknowledgedCopies {
    pub fn check(&mut self, event: &EventKind) -> Checked {
        let Some(copy) = subject(event) else { return Ok(()) };
        let key = (copy.arrival, copy.backlog_key.holder.clone());
        require(!self.0.contains(&key), || ViolationKind::BackAfterAcknowledgement(copy.into()))?;
        if let EventKind::Removed { fate: Fate::Acknowledged(_), .. } = event {
            self.0.insert(key);
        }
        Ok(())
    }

    pub fn count(&self) -> u64 {
        self.0.len() as u64
    }
}
