//! A lesson's workspace. It is stored, so that a reload is a real power cut, but it is never listed.

use super::Sandbox;
use super::frames::Cause;
use super::workspace::Workspace;
use crate::storage::{Claim, Controls, StorageError};
use jms_sandbox::EXAMPLES;
use jms_sandbox_core::sim::Simulation;

const ID_PREFIX: &str = "lesson:";

pub(super) fn is_lesson(id: &str) -> bool {
    id.starts_with(ID_PREFIX)
}

impl Sandbox {
    pub fn lesson_key(&self) -> Option<String> {
        self.workspace_id().strip_prefix(ID_PREFIX).map(str::to_owned)
    }

    /// Goes on with the lesson's workspace, or watches it if another tab has it. Calls `otherwise` if there is none.
    pub fn resume_lesson(&self, key: &str, otherwise: impl FnOnce() + 'static) {
        let id = format!("{ID_PREFIX}{key}");
        self.switch(async move |sandbox| {
            if id != sandbox.workspace_id() && sandbox.open(&id, Claim::IfFree).await.is_err() {
                otherwise();
            }
        });
    }

    /// Replaces whatever the lesson's workspace held, unless another tab has it: then this one watches.
    /// `then` is called before anything renders the new run.
    pub fn run_lesson(&self, key: &str, mut simulation: Simulation, playing: bool, then: impl FnOnce() + 'static) {
        let id = format!("{ID_PREFIX}{key}");
        simulation.take_events();
        simulation.take_writes();
        self.switch(async move |sandbox| {
            let is_open = sandbox.workspace_id() == id;
            if is_open && sandbox.refuses_change() {
                return;
            }
            let held = sandbox.writer().filter(|_| is_open);
            if is_open {
                sandbox.abandon_workspace();
                sandbox.0.workspaces.borrow_mut().writer = None;
            }
            sandbox.take_parked(&id);
            let writer = match held {
                Some(writer) => Ok(writer),
                None => sandbox.new_writer(&id, Claim::IfFree).await,
            };
            let is_elsewhere = !is_open && matches!(writer, Err(StorageError::Elsewhere));
            if is_elsewhere && sandbox.open(&id, Claim::IfFree).await.is_ok() {
                return;
            }
            let controls = Controls { playing, ..Controls::default() };
            sandbox.enter(Workspace::new(id, simulation, controls, writer)).await;
            then();
            sandbox.rewrite_store();
            sandbox.publish(Cause::Person);
        });
    }

    pub fn leave_lesson(&self) {
        self.switch(async |sandbox| {
            if sandbox.lesson_key().is_some() {
                let left = sandbox.workspace_id();
                sandbox.open_any(sandbox.last_left(|id| !is_lesson(id)), || EXAMPLES[0].scenario()).await;
                sandbox.forget_left(&left);
            }
        });
    }
}
