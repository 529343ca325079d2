//! Changes to the scenario, with undo and redo.

use std::rc::Rc;

use super::Sandbox;
use crate::scenario::{Command, Scenario};

#[derive(Default)]
pub(super) struct Edits {
    undo: Vec<Rc<Scenario>>,
    redo: Vec<Rc<Scenario>>,
}

impl Sandbox {
    /// Carries out edit commands as one undo step. On an error nothing changes.
    pub fn edit(&self, commands: &[Command]) -> Result<(), String> {
        let mut scenario = Scenario::clone(self.0.live.borrow().scenario());
        commands.iter().try_for_each(|command| scenario.model.edit(command))?;
        self.revise(scenario);
        Ok(())
    }

    /// Replaces the scenario as one undo step. If that would destroy messages, it asks first and returns at once.
    pub fn revise(&self, scenario: Scenario) {
        let before = self.install(Rc::new(scenario));
        self.0.edits.borrow_mut().undo.push(before);
        self.0.edits.borrow_mut().redo.clear();
        self.0.controls_changed.emit(());
    }

    pub fn undo(&self) {
        let Some(scenario) = self.0.edits.borrow_mut().undo.pop() else { return };
        let before = self.install(scenario);
        self.0.edits.borrow_mut().redo.push(before);
        self.0.controls_changed.emit(());
    }

    pub fn redo(&self) {
        let Some(scenario) = self.0.edits.borrow_mut().redo.pop() else { return };
        let before = self.install(scenario);
        self.0.edits.borrow_mut().undo.push(before);
        self.0.controls_changed.emit(());
    }

    pub fn can_undo(&self) -> bool {
        !self.0.edits.borrow().undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.0.edits.borrow().redo.is_empty()
    }

    fn install(&self, scenario: Rc<Scenario>) -> Rc<Scenario> {
        let before = self.0.live.borrow().scenario().clone();
        self.0.live.borrow_mut().revise(scenario);
        self.publish();
        before
    }
}
