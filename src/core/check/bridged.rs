//! `Invariant::BridgeQuality` (BRG-2). A copy has a new id, so it counts what a bridge sends and what it acknowledges.

use std::collections::BTreeMap;

use super::{Checked, Observation, ViolationKind, require};
use crate::domain::BridgeQuality;
use crate::engine::{AppId, EventKind, Fate, Holder};

#[derive(Clone, Copy, Default)]
struct Balance {
    /// Sends that no acknowledgement has followed, and acknowledgements that no send has.
    sends: u64,
    acknowledgements: u64,
    /// In this step: the sends that committed, less the receipts that did.
    committed: i64,
}

#[derive(Clone, Default)]
pub(super) struct BridgeBalances {
    balances: BTreeMap<AppId, Balance>,
    /// The bridge whose uncommitted send is placed next.
    sender: Option<AppId>,
    /// By arrival.
    uncommitted: BTreeMap<u64, AppId>,
}

impl BridgeBalances {
    pub fn check(&mut self, event: &EventKind, step: &Observation) -> Checked {
        if let EventKind::Sent { app, in_transaction, .. } = *event {
            let Some(&(ref name, quality)) = step.bridges.get(&app) else { return Ok(()) };
            self.sender = in_transaction.then_some(app);
            let balance = self.balances.entry(app).or_default();
            let is_acknowledged = balance.acknowledgements > 0;
            (balance.sends, balance.acknowledgements) = (balance.sends + 1, balance.acknowledgements.saturating_sub(1));
            let holds = is_acknowledged || quality != Some(BridgeQuality::AtMostOnce);
            return require(holds, || ViolationKind::BridgeMayRepeat(name.clone()));
        } else if let EventKind::Placed(copy) = event {
            self.uncommitted.extend(self.sender.take().map(|app| (copy.arrival, app)));
        } else if let EventKind::Removed { copy, fate } = event {
            let is_staged = copy.backlog_key.holder == Holder::Staged;
            if let Some(app) = self.uncommitted.remove(&copy.arrival).filter(|_| is_staged && *fate == Fate::HandedOn) {
                self.balances.entry(app).or_default().committed += 1;
            } else if let Fate::Acknowledged(Some(app)) = *fate
                && let Some(&(ref name, quality)) = step.bridges.get(&app)
            {
                let balance = self.balances.entry(app).or_default();
                let is_sent = balance.sends > 0;
                (balance.sends, balance.acknowledgements) =
                    (balance.sends.saturating_sub(1), balance.acknowledgements + 1);
                balance.committed -= 1;
                let holds = is_sent || matches!(quality, Some(BridgeQuality::AtMostOnce) | None);
                return require(holds, || ViolationKind::BridgeMayLose(name.clone()));
            }
        }
        Ok(())
    }

    pub fn end_step(&mut self, step: &Observation) -> Checked {
        let mut checked = Ok(());
        for (app, balance) in &mut self.balances {
            match (std::mem::take(&mut balance.committed), step.bridges.get(app)) {
                (1.., Some((name, Some(BridgeQuality::ExactlyOnce)))) => {
                    checked = Err(ViolationKind::BridgeMayRepeat(name.clone()));
                }
                (..=-1, Some((name, Some(BridgeQuality::ExactlyOnce)))) => {
                    checked = Err(ViolationKind::BridgeMayLose(name.clone()));
                }
                _ => {}
            }
        }
        checked
    }
}
