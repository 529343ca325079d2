//! While a crowded scenario plays, the page's heavy jobs take turns, one to a frame, so that no frame is late.

use super::Sandbox;

/// More clients and members than this are a crowd.
const CROWD: usize = 100;
const ROTA: [Job; 8] =
    [Job::Store, Job::Stage, Job::Panels, Job::Stage, Job::Store, Job::Stage, Job::Stage, Job::Stage];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Job {
    /// A commit holds every client's progress, however little else has changed.
    Store,
    Stage,
    /// Every user of `use_live`.
    Panels,
}

impl Sandbox {
    pub(super) fn next_turn(&self) {
        self.0.turn.set((self.0.turn.get() + 1) % ROTA.len());
    }

    pub(super) fn takes_turns(&self) -> bool {
        let shown = self.shown();
        self.is_playing() && shown.client_count() + shown.engine().topology().members.ids().len() > CROWD
    }

    pub(super) fn has_turn(&self, job: Job) -> bool {
        !self.takes_turns() || ROTA[self.0.turn.get()] == job
    }
}
