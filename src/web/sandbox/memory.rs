//! A sandbox beside the page's own, as each side of a comparison is. It has no storage and no clock, and its last
//! handle takes all of it away. Components see it under a `ContextProvider<Sandbox>` that is keyed to it.

use std::rc::Rc;

use yew::Callback;

use super::frames::Cause;
use super::{INTEREST, Sandbox};
use jms_sandbox_core::scenario::{Command, Scenario};
use jms_sandbox_core::sim::Simulation;

impl Sandbox {
    /// What components `apply` goes to `owner`, which may carry it out with `act`.
    pub fn in_memory(scenario: Rc<Scenario>, owner: Callback<Command>) -> Self {
        Self::new(Simulation::new(scenario, INTEREST), Some(owner))
    }

    /// For an outside clock: advances the run, without showing anything yet.
    pub fn drive<T>(&self, advance: impl FnOnce(&mut Simulation) -> T) -> T {
        let outcome = advance(&mut self.0.live.borrow_mut());
        self.gather();
        outcome
    }

    /// For an outside clock: shows the run as far as it has been driven.
    pub fn show_driven(&self) {
        self.publish(Cause::Time);
    }

    pub(super) fn is_in_memory(&self) -> bool {
        self.0.owner.is_some()
    }
}
