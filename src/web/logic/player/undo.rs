//! The scenarios that undo and redo lead to.

use std::collections::VecDeque;
use std::rc::Rc;

use jms_sandbox_core::scenario::Scenario;

const MOST_STEPS: usize = 200;

#[derive(Clone, Copy)]
pub(super) enum EditKind {
    New,
    Undo,
    Redo,
}

#[derive(Clone)]
pub(super) struct UndoStep {
    pub scenario: Rc<Scenario>,
    /// The edit changed how the run begins, so taking it back restarts the run too.
    pub restarts: bool,
}

#[derive(Default)]
pub(super) struct UndoSteps {
    undo: VecDeque<UndoStep>,
    redo: Vec<UndoStep>,
}

impl UndoSteps {
    pub fn next_undo(&self) -> Option<&UndoStep> {
        self.undo.back()
    }

    pub fn next_redo(&self) -> Option<&UndoStep> {
        self.redo.last()
    }

    /// `before` is the scenario that the edit replaces.
    pub fn record(&mut self, before: Rc<Scenario>, restarts: bool, kind: EditKind) {
        let before = UndoStep { scenario: before, restarts };
        match kind {
            EditKind::New => self.redo.clear(),
            EditKind::Redo => drop(self.redo.pop()),
            EditKind::Undo => {
                self.undo.pop_back();
                return self.redo.push(before);
            }
        }
        self.undo.push_back(before);
        if self.undo.len() > MOST_STEPS {
            self.undo.pop_front();
        }
    }
}
