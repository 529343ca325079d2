//! What must hold in every run, whatever its domain and its faults.
//!
//! The checks read a run's events and store writes, and its configuration. They share no state with the engine.

mod acknowledged;
mod arrival;
mod atomic;
mod bridged;
mod copies;
mod exactly_once;
mod never_lost;
mod observation;
mod on_time;
mod one_place;
mod quota;
mod renames;
mod runs_once;
mod store_image;
mod stored;
#[cfg(test)]
mod tests;
mod two_phase;
mod unit_of_order;
mod violation;

use std::rc::Rc;

pub use copies::{Copies, CopyLocation, TrackedCopy};
pub use observation::{Observation, SessionUse};
pub use store_image::StoreImage;
pub use violation::{CopyName, Invariant, Violation, ViolationKind};

use crate::domain::Topology;

type Checked = Result<(), ViolationKind>;

fn require(holds: bool, otherwise: impl FnOnce() -> ViolationKind) -> Checked {
    if holds { Ok(()) } else { Err(otherwise()) }
}

/// Follows one run from its start. A clone can follow a clone of the run.
#[derive(Clone, Default)]
pub struct Checker {
    topology: Rc<Topology>,
    copies: Copies,
    store: StoreImage,
    acknowledged: acknowledged::AcknowledgedCopies,
    arrivals: arrival::DueArrivals,
    forwarded: exactly_once::ForwardedMessages,
    losses: never_lost::LossRules,
    transactions: atomic::OpenTransactions,
    decisions: two_phase::XaDecisions,
    hosts: runs_once::ServiceHosts,
    bridges: bridged::BridgeBalances,
}

impl Checker {
    /// Takes the run's next step, and gives what it violates.
    pub fn observe(&mut self, step: &Observation) -> Vec<Violation> {
        let is_redeployed =
            !Rc::ptr_eq(&self.topology, &step.topology) || renames::may_rename_subscription(&step.writes);
        if is_redeployed {
            renames::follow(&mut self.copies, &self.store, &self.topology, step);
            self.topology = step.topology.clone();
        }
        let mut found = Vec::new();
        for event in &step.events {
            let (kind, copies) = (&event.kind, &self.copies);
            let checks = [
                self.acknowledged.check(kind),
                one_place::check(kind, copies),
                on_time::check(event),
                self.losses.check(event, &self.store, step),
                self.forwarded.check(kind, &step.topology),
                unit_of_order::check(kind, copies, step),
                quota::check(kind, copies, &step.topology),
                self.transactions.check(kind, copies, step),
                self.decisions.check(kind, copies),
                self.hosts.check(event, step),
                self.bridges.check(kind, step),
            ];
            found.extend(checks.into_iter().filter_map(Result::err));
            self.arrivals.note(kind, step);
            self.copies.apply(kind);
        }
        found.extend(step.writes.iter().filter_map(|write| self.store.apply(write).err()));
        let checks = [
            self.arrivals.end_step(&step.topology),
            self.transactions.end_step(),
            self.bridges.end_step(step),
            self.decisions.end_step(&mut self.copies, &self.store, step),
            if is_redeployed {
                stored::check_all(&self.copies, &self.store)
            } else {
                stored::check(&self.copies, &self.store, step)
            },
        ];
        found.extend(checks.into_iter().filter_map(Result::err));
        found.into_iter().map(|kind| Violation { at_ms: step.at_ms, kind }).collect()
    }

    pub fn copies(&self) -> &Copies {
        &self.copies
    }

    pub fn store(&self) -> &StoreImage {
        &self.store
    }

    /// How many copies consumers have acknowledged.
    pub fn acknowledged(&self) -> u64 {
        self.acknowledged.count()
    }
}
