//! A lesson's workspace. It is stored, so that a reload is a real power cut, but it is never listed.

use super::Sandbox;
use super::opening::demo;
use crate::storage::LockClaim;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_web::player::{Controls, Player};
use jms_sandbox_web::saver::{Saver, Saving, StorageError};
use jms_sandbox_web::workspace::{LESSON_PREFIX, Workspace};

impl Sandbox {
    pub fn lesson_key(&self) -> Option<String> {
        self.workspace().id().strip_prefix(LESSON_PREFIX).map(str::to_owned)
    }

    /// Goes on with the lesson's workspace, or watches it if another tab has it. Calls `otherwise` if there is none.
    pub fn resume_lesson(&self, key: &str, otherwise: impl FnOnce() + 'static) {
        let id = format!("{LESSON_PREFIX}{key}");
        self.switch(async move |sandbox| {
            if id != sandbox.workspace_id() && sandbox.open(&id, LockClaim::IfFree).await.is_err() {
                otherwise();
            }
        });
    }

    /// Replaces whatever the lesson's workspace held, unless another tab has it: then this one watches.
    /// `then` is called before anything renders the new run.
    pub fn run_lesson(&self, key: &str, mut run: Simulation, playing: bool, then: impl FnOnce() + 'static) {
        let id = format!("{LESSON_PREFIX}{key}");
        run.take_events();
        run.take_writes();
        self.switch(async move |sandbox| {
            let is_open = sandbox.workspace_id() == id;
            if is_open && sandbox.refuses_change() {
                return;
            }
            let held = sandbox.update(|workspaces| {
                workspaces.take_waiting(&id);
                if is_open { workspaces.open.hand_over_saver() } else { None }
            });
            let saver = match held {
                Some(saver) => saver,
                None => Saver::for_new(sandbox.new_writer(&id, LockClaim::IfFree).await),
            };
            let is_elsewhere = !is_open && *saver.saving() == Saving::Off(StorageError::Elsewhere);
            if is_elsewhere && sandbox.open(&id, LockClaim::IfFree).await.is_ok() {
                return;
            }
            sandbox.enter(Workspace::new(id, Player::new(run, Controls::new(playing)), saver)).await;
            then();
            sandbox.publish();
        });
    }

    pub fn leave_lesson(&self) {
        self.switch(async |sandbox| {
            if sandbox.lesson_key().is_some() {
                let (left, before) = (sandbox.workspace_id(), sandbox.0.workspaces.borrow().id_before_lessons());
                sandbox.open_any(before, demo).await;
                sandbox.update(|workspaces| workspaces.forget_left(&left));
            }
        });
    }
}
