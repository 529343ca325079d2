//! Going back to an earlier scenario also brings back what the edits since then took out of the run.

use std::rc::{Rc, Weak};

use indexmap::IndexMap;
use serde_json::Value;

use super::client::{ClientFacts, ClientIdentity};
use crate::domain::{Attribute, ResourceKey};
use crate::engine::Removed;
use crate::scenario::Scenario;

/// What one edit took out of the run.
pub(super) struct Undo {
    pub removed: Removed,
    pub clients: IndexMap<ClientIdentity, ClientFacts>,
    /// The values that the script had set, and that the edit replaced.
    pub script_values: Vec<ScriptValue>,
}

pub(super) type ScriptValue = (ResourceKey, &'static Attribute, Value);

/// Each with the scenario that ran until that edit.
#[derive(Clone, Default)]
pub(super) struct UndoLog(Vec<(Weak<Scenario>, Rc<Undo>)>);

impl UndoLog {
    pub fn keep(&mut self, scenario: Weak<Scenario>, undo: Undo) {
        if !(undo.removed.is_empty() && undo.clients.is_empty() && undo.script_values.is_empty()) {
            self.0.push((scenario, Rc::new(undo)));
        }
    }

    /// What going back to this scenario restores.
    pub fn take(&mut self, scenario: &Rc<Scenario>) -> Option<Rc<Undo>> {
        let index = self.0.iter().position(|(kept, _)| std::ptr::eq(kept.as_ptr(), Rc::as_ptr(scenario)))?;
        Some(self.0.remove(index).1)
    }

    /// Once nobody holds a scenario, nobody can go back to it.
    pub fn forget_unreachable(&mut self) {
        self.0.retain(|(scenario, _)| scenario.strong_count() > 0);
    }
}
