//! A workspace in memory: a `Player`, its `Saver`, and the run that is shown.
//!
//! The player's run takes commands and advances. The shown one is a clone of it, taken when its writes were last
//! handed to the store, and shown once they are committed. Components draw only that one.

mod naming;
mod recovery;
mod tab;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use jms_sandbox_core::engine::Event;
use jms_sandbox_core::scenario::{EditError, Scenario};
use jms_sandbox_core::sim::{CommandError, Simulation};

use crate::frame::{Frame, FrameCause};
use crate::player::{Announcement, Changed, Player, Proposal};
use crate::saver::{Commit, LockHolder, Renewal, Saver, Saving, StorageError};
pub use naming::{restored_name, restored_summary, taken_by, unused_among, workspace_name};
pub use recovery::RecordCounts;
pub use tab::{InMemory, Listing, Workspaces};

/// A lesson's workspace is stored, so that a reload is a real power cut, but it is never listed.
pub const LESSON_PREFIX: &str = "lesson:";
const VISIT_PREFIX: &str = "visit:";

pub fn is_lesson(id: &str) -> bool {
    id.starts_with(LESSON_PREFIX)
}

pub fn is_visit(id: &str) -> bool {
    id.starts_with(VISIT_PREFIX)
}

/// What the page must do next.
pub enum WorkspaceEffect<W> {
    Announce(Announcement),
    /// Answer with `Workspace::committed`.
    Commit(Commit<W>),
    /// `Workspace::shown` is another. A very busy frame keeps only its first events.
    Show {
        events: Vec<Event>,
        cause: FrameCause,
        is_edited: bool,
    },
}

/// The state of the page, as far as a workspace must wait for it.
#[derive(Clone, Copy)]
pub struct Conditions {
    pub real_ms: f64,
    /// A question is open, whose counts must still hold when it is answered, or another workspace is being opened.
    pub is_held: bool,
    /// False leaves the commit of mere playing to a later frame.
    pub is_turn_to_store: bool,
}

/// Why a command or an edit changed nothing.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ChangeError {
    #[error("This tab only watches. Take over or open a copy to change anything.")]
    OnlyWatches,
    #[error(transparent)]
    Command(#[from] CommandError),
    #[error(transparent)]
    Edit(#[from] EditError),
}

/// A link's scenario, or the trial behind a piece of advice. Nothing of it is stored.
struct Visit {
    /// As it began.
    given: Rc<Scenario>,
    /// For a trial: the id of the workspace whose domain it has copied, and its run at that moment.
    original: Option<(String, Rc<Simulation>)>,
}

pub struct Workspace<W> {
    id: String,
    pub player: Player,
    pub saver: Saver<W>,
    shown: Rc<Simulation>,
    visit: Option<Visit>,
    is_recovered: bool,
}

impl<W: LockHolder> Workspace<W> {
    pub fn new(id: String, player: Player, saver: Saver<W>) -> Self {
        Self { id, shown: Rc::new(player.live().clone()), player, saver, visit: None, is_recovered: false }
    }

    /// One whose run came from the store, as after a power cut.
    pub fn recovered(id: String, player: Player, saver: Saver<W>) -> Self {
        Self { is_recovered: true, ..Self::new(id, player, saver) }
    }

    pub fn visit(unique: &str, scenario: Scenario, playing: bool) -> Self {
        let given = Rc::new(scenario);
        let workspace =
            Self::new(format!("{VISIT_PREFIX}{unique}"), Player::of(given.clone(), playing), Saver::visiting());
        Self { visit: Some(Visit { given, original: None }), ..workspace }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The state to draw.
    pub fn shown(&self) -> &Rc<Simulation> {
        &self.shown
    }

    pub fn is_recovered(&self) -> bool {
        self.is_recovered
    }

    pub fn is_visit(&self) -> bool {
        *self.saver.saving() == Saving::Visiting
    }

    /// For a trial: the workspace whose domain it has copied.
    pub fn original_id(&self) -> Option<&str> {
        Some(&self.visit.as_ref()?.original.as_ref()?.0)
    }

    fn is_edited_visit(&self) -> bool {
        self.visit.as_ref().is_some_and(|visit| visit.given != *self.player.present().scenario())
    }

    /// Whether it holds work that exists nowhere else.
    fn is_unsaved(&self) -> bool {
        self.saver.is_unsaved() || self.is_edited_visit()
    }

    /// Whether all that the run has done has been through the saver.
    pub fn is_settled(&self) -> bool {
        !self.saver.is_in_flight() && self.player.due().is_none()
    }

    pub fn may_change(&self) -> Result<(), ChangeError> {
        if self.saver.is_watching() { Err(ChangeError::OnlyWatches) } else { Ok(()) }
    }

    /// Plays for one frame of the screen. When the store falls behind, simulated time waits for it.
    pub fn play_for(&mut self, elapsed_ms: f64, real_ms: &dyn Fn() -> f64) {
        self.player.play_for(elapsed_ms, real_ms, &mut |writes| self.saver.gather(writes));
    }

    /// Does it without asking: see `Player::warning`.
    pub fn carry_out(&mut self, proposal: &Proposal) {
        match self.player.carry_out(proposal) {
            Changed::Run => {}
            Changed::Scenario => self.saver.show_edit(&self.shown, self.player.live().scenario()),
            Changed::Everything => self.saver.rewrite(),
        }
    }

    /// Call it after every change, until it gives None.
    pub fn poll(&mut self, conditions: Conditions) -> Option<WorkspaceEffect<W>> {
        self.saver.gather(self.player.take_writes());
        loop {
            if let Some(announcement) = self.player.poll() {
                return Some(WorkspaceEffect::Announce(announcement));
            }
            if let Some(frame) = self.saver.next_to_show() {
                return Some(self.show(frame));
            }
            if self.is_settled() && !conditions.is_held {
                self.player.make_seeks();
            }
            let is_urgent = conditions.is_turn_to_store || self.saver.is_piling_up() || self.player.is_piling_up();
            if self.saver.is_in_flight() || (self.player.due() == Some(FrameCause::Time) && !is_urgent) {
                return None;
            }
            let frame = self.player.take_frame()?;
            if self.player.is_in_past() {
                self.saver.pass(frame);
            } else if let Some(commit) = self.saver.save(frame, self.player.controls(), conditions.real_ms) {
                return Some(WorkspaceEffect::Commit(commit));
            }
        }
    }

    fn show(&mut self, Frame { run, events, cause }: Frame) -> WorkspaceEffect<W> {
        let is_edited = cause == FrameCause::NewHistory
            || !Rc::ptr_eq(self.shown.scenario(), run.scenario())
            || self.shown.model_version() != run.model_version();
        self.shown = run;
        WorkspaceEffect::Show { events, cause, is_edited }
    }

    pub fn committed(&mut self, outcome: Result<(), StorageError>) {
        let has_failed = outcome.is_err();
        self.saver.committed(outcome);
        if has_failed {
            self.after_failure();
        }
    }

    fn after_failure(&mut self) {
        if self.saver.is_elsewhere() {
            self.player.set_playing(false);
        }
        self.player.announce(Announcement::Controls);
    }

    /// After a failure: if storage works again, the next commit writes the whole workspace as it is now.
    pub fn retry(&mut self, renewal: Result<Renewal<W>, StorageError>) {
        self.player.return_to_now();
        self.saver.retry(renewal);
        self.player.publish(FrameCause::Person);
    }

    /// From now on it only follows what another tab stores.
    pub fn watch(&mut self) {
        self.saver.watch();
        self.player.forget_undo_steps();
        self.player.announce(Announcement::Controls);
    }

    /// While it watches: shows the run as it would come back from the store.
    pub fn follow(&mut self, mut run: Simulation, cause: FrameCause) {
        // They tell of a recovery that did not happen.
        run.take_events();
        self.player.replace_run(run);
        self.player.publish(cause);
    }

    /// It is about to be left, and nothing of it need be kept in memory.
    pub fn abandon(&mut self) {
        self.saver.abandon();
    }

    /// Abandons a visit if its link can bring back all there is to it.
    pub fn abandon_untouched_visit(&mut self) {
        if self.is_visit() && !self.is_edited_visit() && self.player.live().steps_by_hand().is_empty() {
            self.abandon();
        }
    }

    /// Abandons it, and gives its saver for another run under the same id, unless that has failed. It must be settled.
    pub fn hand_over_saver(&mut self) -> Option<Saver<W>> {
        let mut saver = std::mem::replace(&mut self.saver, Saver::none());
        saver.rewrite();
        saver.is_on().then_some(saver)
    }
}
