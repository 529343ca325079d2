//! Visiting a scenario: it runs in memory in the open workspace's place, until it is kept or left.

use std::rc::Rc;

use super::editing::Edits;
use super::workspace::Workspace;
use super::{INTEREST, Sandbox, Saving, workspace_name};
use crate::scenario::{Scenario, Simulation};
use crate::web::storage::Controls;

/// The workspace that a visit began from. It is parked, so going back is no power cut.
pub(super) struct Home {
    id: String,
    edits: Edits,
}

impl Sandbox {
    /// Plays a scenario without storing anything. A visit during a visit takes its place.
    pub fn visit(&self, scenario: Scenario) {
        self.visit_with(scenario, true);
    }

    pub fn visit_with(&self, scenario: Scenario, playing: bool) {
        self.switch(async move |sandbox| {
            sandbox.remember_home();
            let simulation = Simulation::new(Rc::new(scenario), INTEREST);
            let controls = Controls { playing, ..Controls::default() };
            let saving = Saving::Visiting;
            sandbox.enter(Workspace { id: String::new(), simulation, controls, saving, writer: None }).await;
        });
    }

    pub(super) fn remember_home(&self) {
        if matches!(self.saving(), Saving::On | Saving::Off(_)) {
            let home = Home { id: self.workspace_id(), edits: self.0.edits.take() };
            self.0.workspaces.borrow_mut().home = Some(home);
        }
    }

    pub(super) fn home_id(&self) -> Option<String> {
        self.0.workspaces.borrow().home.as_ref().map(|home| home.id.clone())
    }

    pub fn is_visiting(&self) -> bool {
        self.saving() == Saving::Visiting
    }

    /// False if the page opened on the visit.
    pub fn has_home(&self) -> bool {
        self.0.workspaces.borrow().home.is_some()
    }

    /// Goes on in a new workspace, messages and all.
    pub fn keep_visit(&self) {
        self.switch(async |sandbox| {
            if sandbox.is_visiting() {
                sandbox.adopt_copy(workspace_name(&sandbox.scenario().name)).await;
            }
        });
    }

    pub fn leave_visit(&self) {
        self.switch(async |sandbox| {
            if sandbox.is_visiting() {
                sandbox.open_last(sandbox.home_id()).await;
            }
        });
    }

    /// On entering a workspace. Gives its undo steps, if the visit began there.
    pub(super) fn end_visit(&self, entered: &str) -> Edits {
        let mut workspaces = self.0.workspaces.borrow_mut();
        workspaces.parked.retain(|parked| parked.is_unsaved());
        workspaces.home.take().filter(|home| home.id == entered).map(|home| home.edits).unwrap_or_default()
    }
}
