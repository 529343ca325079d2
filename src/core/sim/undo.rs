//! Going back to an earlier scenario also brings back what the edits since then took out of the run.

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use super::Simulation;
use super::client::ClientFacts;
use crate::domain::Kind;
use crate::engine::Removed;
use crate::scenario::Scenario;

/// What one edit took out of the run.
pub(super) struct Undo {
    /// The scenario that ran until then. Once nobody holds it, nobody can go back to it.
    scenario: Weak<Scenario>,
    pub removed: Removed,
    /// By kind and identity.
    pub clients: BTreeMap<(Kind, Rc<str>), ClientFacts>,
}

impl Simulation {
    /// Deploys a person's edit, which gave the run its present scenario.
    pub(super) fn redeploy_undoably(&mut self) {
        let is_for = |undo: &Rc<Undo>| std::ptr::eq(undo.scenario.as_ptr(), Rc::as_ptr(&self.scenario));
        let undone = self.undos.iter().position(is_for).map(|index| self.undos.remove(index));
        let present = self.clients.iter().filter(|client| client.present);
        let gone = present.filter(|client| self.deployed.counterpart(&client.key(), &self.model).is_none());
        let facts = gone.map(|client| {
            let revived = self.chaos.will_start(&client.common.name);
            ((client.kind, client.identity.clone()), client.facts_after_reload(self.engine(), revived))
        });
        let clients: BTreeMap<_, _> = facts.collect();
        let before = self.world.engine.begin_edit();
        self.redeploy_restoring(undone.as_deref());
        let removed = self.world.engine.end_edit(before);
        self.undos.retain(|undo| undo.scenario.strong_count() > 0);
        if self.can_run() && !(removed.is_empty() && clients.is_empty()) {
            self.undos.push(Rc::new(Undo { scenario: self.last_runnable.clone(), removed, clients }));
        }
    }
}
