//! Visiting a scenario: a link's, or the trial behind a piece of advice. It runs in memory, and nothing is stored.

use std::rc::Rc;

use super::workspace::Workspace;
use super::{INTEREST, Sandbox, Saving, workspace_name};
use crate::storage::{Claim, Controls, unique_id};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;

const ID_PREFIX: &str = "visit:";

pub(super) fn is_visit(id: &str) -> bool {
    id.starts_with(ID_PREFIX)
}

pub(super) struct Visit {
    /// As it began.
    given: Rc<Scenario>,
    /// Set for a trial.
    original: Option<Original>,
}

/// The workspace whose domain a trial has copied, and its run at that moment.
#[derive(Clone)]
struct Original {
    id: String,
    run: Rc<Simulation>,
}

impl Visit {
    pub fn is_trial(&self) -> bool {
        self.original.is_some()
    }

    pub fn is_edited(&self, run: &Simulation) -> bool {
        self.given != *run.scenario()
    }
}

impl Sandbox {
    /// Plays a link's scenario.
    pub fn visit(&self, scenario: Scenario) {
        self.switch(async move |sandbox| {
            sandbox.abandon_untouched_visit();
            sandbox.enter_visit(scenario, true, None).await;
        });
    }

    /// Begins the visit again, whatever was done in it.
    pub fn visit_with(&self, scenario: Scenario, playing: bool) {
        self.switch(async move |sandbox| {
            if sandbox.is_visiting() {
                sandbox.abandon_workspace();
            }
            sandbox.enter_visit(scenario, playing, None).await;
        });
    }

    /// Plays a copy of the real domain, with clients of its own.
    pub fn show_trial(&self, scenario: Scenario) {
        self.switch(async move |sandbox| {
            let id = sandbox.original().map_or_else(|| sandbox.workspace_id(), |original| original.id);
            sandbox.enter_visit(scenario, true, Some(Original { id, run: sandbox.real_run() })).await;
        });
    }

    async fn enter_visit(&self, scenario: Scenario, playing: bool, original: Option<Original>) {
        let given = Rc::new(scenario);
        self.enter(Workspace {
            id: format!("{ID_PREFIX}{}", unique_id()),
            simulation: Simulation::new(given.clone(), INTEREST),
            controls: Controls { playing, ..Controls::default() },
            saving: Saving::Visiting,
            writer: None,
            edits: Default::default(),
            visit: Some(Visit { given, original }),
        })
        .await;
    }

    pub fn is_visiting(&self) -> bool {
        self.saving() == Saving::Visiting
    }

    pub fn is_trial(&self) -> bool {
        self.original().is_some()
    }

    fn original(&self) -> Option<Original> {
        self.0.workspaces.borrow().visit.as_ref()?.original.clone()
    }

    pub(super) fn is_edited_visit(&self) -> bool {
        let (history, live) = (self.history(), self.0.live.borrow());
        self.0.workspaces.borrow().visit.as_ref().is_some_and(|it| it.is_edited(history.present().unwrap_or(&live)))
    }

    /// The shown run or, in a trial, the one that it was copied from.
    pub fn real_run(&self) -> Rc<Simulation> {
        let Some(Original { id, run }) = self.original() else { return self.shown() };
        // A trial that was edited can be opened again after the real domain has changed.
        let workspaces = self.0.workspaces.borrow();
        let changed = |parked: &&Workspace| !Rc::ptr_eq(parked.simulation.topology(), run.topology());
        let parked = workspaces.parked.iter().find(|parked| parked.id == id).filter(changed);
        parked.map_or_else(|| run.clone(), |parked| Rc::new(parked.simulation.clone()))
    }

    /// Calls `action` with the real domain open: at once or, from a trial, after going back.
    pub fn in_real_domain(&self, action: impl FnOnce(&Self) + 'static) {
        let Some(Original { id, .. }) = self.original() else { return action(self) };
        self.switch(async move |sandbox| {
            // The second of two clicks finds it open.
            if id != sandbox.workspace_id() {
                let left = sandbox.workspace_id();
                if let Err(failure) = sandbox.open(&id, Claim::IfFree).await {
                    return sandbox.warn_of(&id, &failure);
                }
                sandbox.went_back_from(&left);
            }
            action(sandbox);
        });
    }

    /// Where going back leads: the workspace or lesson that was left last.
    pub(super) fn home_id(&self) -> Option<String> {
        self.last_left(|id| !is_visit(id))
    }

    /// False if the page opened on the visit.
    pub fn has_home(&self) -> bool {
        self.is_trial() || self.home_id().is_some()
    }

    /// Goes on in a new workspace, messages and all.
    pub fn keep_visit(&self) {
        self.switch(async |sandbox| {
            if sandbox.is_visiting() {
                let (id, name) = (sandbox.workspace_id(), workspace_name(&sandbox.scenario().name).to_owned());
                sandbox.adopt_copy(&name).await;
                sandbox.forget_left(&id);
                if let Some(visit) = sandbox.take_parked(&id) {
                    sandbox.0.edits.replace(visit.edits);
                }
            }
        });
    }

    pub fn leave_visit(&self) {
        self.switch(async |sandbox| {
            if sandbox.is_visiting() {
                let (left, home) = (sandbox.workspace_id(), sandbox.original().map(|original| original.id));
                sandbox.abandon_untouched_visit();
                sandbox.open_last(home.or_else(|| sandbox.home_id())).await;
                sandbox.went_back_from(&left);
            }
        });
    }

    /// Its link can bring back all there is to it.
    fn abandon_untouched_visit(&self) {
        if self.is_visiting() && !self.is_edited_visit() && self.0.live.borrow().steps_by_hand().is_empty() {
            self.abandon_workspace();
        }
    }

    fn went_back_from(&self, visit: &str) {
        self.forget_left(visit);
        if self.parked(visit).is_some() {
            self.notify(
                "What you left is not saved, but waits in the workspace menu until you close or reload this tab.",
            );
        }
    }
}
