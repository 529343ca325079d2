//! A lesson's workspace. It is stored, so that a reload is a real power cut, but it is never listed.
//! As during a visit, the workspace that the learner came from waits in memory.

use super::frames::Cause;
use super::workspace::Workspace;
use super::{Sandbox, Saving};
use crate::scenario::{EXAMPLES, Simulation};
use crate::web::storage::{Claim, Controls};

const ID_PREFIX: &str = "lesson:";

pub(super) fn is_lesson(id: &str) -> bool {
    id.starts_with(ID_PREFIX)
}

impl Sandbox {
    pub fn lesson_key(&self) -> Option<String> {
        self.workspace_id().strip_prefix(ID_PREFIX).map(str::to_owned)
    }

    /// Replaces whatever the lesson's workspace held. `then` is called before anything renders the new run.
    pub fn run_lesson(&self, key: &str, mut simulation: Simulation, playing: bool, then: impl FnOnce() + 'static) {
        let id = format!("{ID_PREFIX}{key}");
        simulation.take_events();
        simulation.take_writes();
        self.switch(async move |sandbox| {
            // Taking over its own lock would stop this tab's saving.
            let held = sandbox.writer().filter(|_| sandbox.workspace_id() == id);
            if sandbox.lesson_key().is_some() {
                sandbox.abandon_workspace();
            } else {
                sandbox.remember_home();
            }
            sandbox.0.workspaces.borrow_mut().parked.retain(|parked| !is_lesson(&parked.id));
            let writer = match held {
                Some(writer) => Ok(writer),
                None => sandbox.new_writer(&id, Claim::TakeOver).await,
            };
            let (saving, writer) =
                writer.map_or_else(|error| (Saving::Off(error), None), |writer| (Saving::On, Some(writer)));
            let controls = Controls { playing, ..Controls::default() };
            sandbox.enter(Workspace { id, simulation, controls, saving, writer }).await;
            then();
            sandbox.rewrite_store();
            sandbox.publish(Cause::Person);
        });
    }

    pub fn leave_lesson(&self) {
        self.switch(async |sandbox| {
            if sandbox.lesson_key().is_some() {
                sandbox.abandon_workspace();
                sandbox.open_any(sandbox.home_id().filter(|id| !is_lesson(id)), || EXAMPLES[0].scenario()).await;
            }
        });
    }
}
