//! Visiting a scenario: a link's, or the trial behind a piece of advice or a rehearsal's harm. It runs in memory, and nothing is stored.

use std::rc::Rc;

use yew::Callback;

use super::Sandbox;
use crate::storage::{LockClaim, unique_id};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_web::player::Moments;
use jms_sandbox_web::rehearsal::story::Story;
use jms_sandbox_web::workspace::Workspace;

impl Sandbox {
    /// Plays a link's scenario.
    pub fn visit(&self, scenario: Scenario) {
        self.switch(async move |sandbox| {
            sandbox.update(|workspaces| workspaces.open.abandon_untouched_visit());
            sandbox.enter(Workspace::visit(&unique_id(), scenario, true)).await;
        });
    }

    /// Begins the visit again, whatever was done in it.
    pub fn visit_with(&self, scenario: Scenario, playing: bool) {
        self.switch(async move |sandbox| {
            if sandbox.is_visiting() {
                sandbox.update(|workspaces| workspaces.open.abandon());
            }
            sandbox.enter(Workspace::visit(&unique_id(), scenario, playing)).await;
        });
    }

    /// Plays a copy of the real domain, with clients of its own.
    pub fn show_trial(&self, scenario: Scenario) {
        self.switch(async move |sandbox| {
            let trial = sandbox.0.workspaces.borrow().trial(&unique_id(), scenario);
            sandbox.enter(trial).await;
        });
    }

    /// Plays a rehearsal's witness as a trial, at the pace of its story. `then` hears the id of that visit.
    pub fn show_witness(&self, witness: Scenario, story: &Story, then: Callback<String>) {
        let (moments, start_ms) = (Moments::new(story.moments()), story.start_ms);
        self.switch(async move |sandbox| {
            let mut trial = sandbox.0.workspaces.borrow().trial(&unique_id(), witness);
            trial.player.pace_by(moments);
            trial.player.play_from(start_ms);
            sandbox.enter(trial).await;
            then.emit(sandbox.workspace_id());
        });
    }

    pub fn is_visiting(&self) -> bool {
        self.workspace().is_visit()
    }

    pub fn is_trial(&self) -> bool {
        self.original_id().is_some()
    }

    fn original_id(&self) -> Option<String> {
        self.workspace().original_id().map(str::to_owned)
    }

    /// The open workspace's or, in a trial, that of the one that it was copied from.
    pub fn real_id(&self) -> String {
        self.original_id().unwrap_or_else(|| self.workspace_id())
    }

    /// The shown run or, in a trial, the one that it was copied from.
    pub fn real_run(&self) -> Rc<Simulation> {
        self.0.workspaces.borrow().real_run().clone()
    }

    /// Calls `action` with the real domain open: at once or, from a trial, after going back.
    pub fn in_real_domain(&self, action: impl FnOnce(&Self) + 'static) {
        let Some(id) = self.original_id() else { return action(self) };
        self.switch(async move |sandbox| {
            let left = sandbox.workspace_id();
            // The second of two clicks finds it open.
            if id != left {
                if let Err(error) = sandbox.open(&id, LockClaim::IfFree).await {
                    return sandbox.warn_of(&id, &error);
                }
                sandbox.went_back_from(&left);
            }
            action(sandbox);
        });
    }

    /// The same, after any workspace that is being opened, and with all edits shown.
    pub fn once_in_real_domain(&self, action: impl FnOnce(&Self) + 'static) {
        self.switch(async |sandbox| sandbox.in_real_domain(action));
    }

    /// Where going back leads. None if the page opened on the visit.
    pub fn home_id(&self) -> Option<String> {
        self.original_id().or_else(|| self.0.workspaces.borrow().home_id())
    }

    /// Goes on in a new workspace, messages and all.
    pub fn keep_visit(&self) {
        self.switch(async |sandbox| {
            if sandbox.is_visiting() {
                let id = sandbox.workspace_id();
                sandbox.enter_copy(&sandbox.scenario_name()).await;
                sandbox.update(|workspaces| workspaces.take_the_place_of(&id));
            }
        });
    }

    pub fn leave_visit(&self) {
        self.switch(async |sandbox| {
            if sandbox.is_visiting() {
                let left = sandbox.workspace_id();
                sandbox.update(|workspaces| workspaces.open.abandon_untouched_visit());
                sandbox.open_last(sandbox.home_id()).await;
                sandbox.went_back_from(&left);
            }
        });
    }

    fn went_back_from(&self, visit: &str) {
        self.update(|workspaces| workspaces.forget_left(visit));
        if self.held_in_memory(visit).is_some() {
            self.notify(
                "What you left is not saved, but waits in the workspace menu until you close or reload this tab.",
            );
        }
    }
}
