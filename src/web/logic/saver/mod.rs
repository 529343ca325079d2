//! Keeps one workspace's store in step with its run: batches, one commit in flight, the writer's token and lock,
//! failures and retries. A frame may be shown only when it is stored, or when saving is off and the page says so.
//!
//! It does no I/O. It hands out each `Commit` and is told how that ended. `docs/storage.md` has its promises.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::mem::take;
use std::rc::Rc;

use jms_sandbox_core::domain::Model;
use jms_sandbox_core::engine::{Batch, StoreWrite};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;

use crate::frame::{Frame, FrameCause};
use crate::player::Controls;

/// The run waits for the store when this many changes are gathered, so that no commit holds up the page for long.
const MOST_CHANGES: usize = 500;
/// How often the clock is stored while nothing else happens.
const SAVE_CLOCK_EVERY_MS: f64 = 1000.0;

/// Why storage did not do as asked. Each reads as a sentence for the person at the page.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StorageError {
    #[error("The browser's storage is full.")]
    Full,
    #[error("The browser does not let this page use its storage ({0}).")]
    Blocked(String),
    #[error("The data in this browser was saved by a newer version of JMS Sandbox, and is left untouched.")]
    Newer,
    #[error("This workspace is open in another tab.")]
    Elsewhere,
    #[error("The workspace has been removed from the browser's storage.")]
    Removed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Saving {
    /// There is no workspace yet, or it is being given up.
    Opening,
    On,
    /// The run goes on in memory.
    Off(StorageError),
    /// What runs is a link's scenario or a trial, and no workspace.
    Visiting,
}

/// The browser's means of writing one workspace. Dropping it frees its lock too.
pub trait LockHolder {
    fn is_locked(&self) -> bool;
    fn unlock(&self);
}

/// Whose token the database holds for a workspace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenOwner {
    ThisTab,
    OtherTab,
    Nobody,
}

impl TokenOwner {
    fn check(self) -> Result<(), StorageError> {
        match self {
            Self::ThisTab => Ok(()),
            Self::OtherTab => Err(StorageError::Elsewhere),
            Self::Nobody => Err(StorageError::Removed),
        }
    }
}

/// One transaction: all of it is stored, or none.
pub struct Commit<W> {
    pub writer: Rc<W>,
    /// Its progress and the controls are always written.
    pub run: Rc<Simulation>,
    pub controls: Controls,
    pub records: Records,
    pub writes_scenario: bool,
    pub writes_token: bool,
}

pub enum Records {
    Changed(Batch),
    /// Everything that the run's stores hold replaces what is there.
    All,
}

impl<W> Commit<W> {
    /// A tab hears a moment late that its lock was taken, so the transaction must be aborted if this fails.
    pub fn check(&self, owner: TokenOwner) -> Result<(), StorageError> {
        if self.writes_token { Ok(()) } else { owner.check() }
    }
}

/// What the page found when it tried storage again.
pub enum Renewal<W> {
    /// The saver's writer has its lock and a connection.
    Reconnected(TokenOwner),
    /// The saver had no writer, and nothing is stored for its workspace.
    NewWriter(Rc<W>),
}

pub struct Saver<W> {
    saving: Saving,
    /// Kept through a failure, with its lock, for a retry.
    writer: Option<Rc<W>>,
    is_token_stored: bool,
    /// Another tab writes the workspace, and the run is only a copy of what that one stores.
    is_watching: bool,
    /// The scenario and the deployed model that the store has.
    stored_scenario: Option<(Rc<Scenario>, Option<Rc<Model>>)>,
    batch: Batch,
    /// The store does not match the run, so the next commit replaces all its records.
    rewrites: bool,
    in_flight: Option<Frame>,
    showable: VecDeque<Frame>,
    saved_at_ms: f64,
}

impl<W: LockHolder> Saver<W> {
    fn new(saving: Saving, writer: Option<Rc<W>>) -> Self {
        Self {
            saving,
            writer,
            is_token_stored: false,
            is_watching: false,
            stored_scenario: None,
            batch: Batch::default(),
            rewrites: false,
            in_flight: None,
            showable: VecDeque::new(),
            saved_at_ms: 0.0,
        }
    }

    /// Stores nothing.
    pub fn none() -> Self {
        Self::new(Saving::Opening, None)
    }

    pub(crate) fn visiting() -> Self {
        Self::new(Saving::Visiting, None)
    }

    /// For a run that the store knows nothing of. Without a writer it stays in memory.
    pub fn for_new(writer: Result<Rc<W>, StorageError>) -> Self {
        match writer {
            Ok(writer) => Self { rewrites: true, ..Self::new(Saving::On, Some(writer)) },
            Err(error) => Self::new(Saving::Off(error), None),
        }
    }

    /// For a run that is read from the store, after trying to put the writer's token there.
    pub fn for_stored(writer: Rc<W>, token: Result<(), StorageError>) -> Self {
        let is_token_stored = token.is_ok();
        Self { is_token_stored, ..Self::new(token.map_or_else(Saving::Off, |()| Saving::On), Some(writer)) }
    }

    pub fn saving(&self) -> &Saving {
        &self.saving
    }

    pub fn writer(&self) -> Option<&Rc<W>> {
        self.writer.as_ref()
    }

    pub fn is_on(&self) -> bool {
        self.saving == Saving::On
    }

    pub fn is_locked(&self) -> bool {
        self.writer.as_ref().is_some_and(|writer| writer.is_locked())
    }

    pub fn is_watching(&self) -> bool {
        self.is_watching
    }

    /// Whether the run holds work that may exist nowhere else.
    pub fn is_unsaved(&self) -> bool {
        matches!(self.saving, Saving::Off(_)) && !self.is_watching
    }

    pub(crate) fn is_elsewhere(&self) -> bool {
        self.saving == Saving::Off(StorageError::Elsewhere)
    }

    pub fn is_in_flight(&self) -> bool {
        self.in_flight.is_some()
    }

    // Batches and frames.

    /// Adds writes to the next batch. False when the store must catch up before the run goes on.
    pub(crate) fn gather(&mut self, writes: Vec<StoreWrite>) -> bool {
        if self.is_on() {
            self.batch.extend(writes);
        }
        self.batch.len() < MOST_CHANGES
    }

    /// Whether the run would soon have to wait.
    pub(crate) fn is_piling_up(&self) -> bool {
        self.batch.len() >= MOST_CHANGES / 2
    }

    /// Makes the next commit write the whole workspace.
    pub(crate) fn rewrite(&mut self) {
        (self.rewrites, self.batch) = (true, Batch::default());
    }

    /// Takes a frame of the present, whose writes have been gathered. No commit may be in flight.
    /// Without a commit, the frame can be shown at once.
    pub(crate) fn save(&mut self, frame: Frame, controls: Controls, real_ms: f64) -> Option<Commit<W>> {
        assert!(self.in_flight.is_none(), "one commit is in flight at a time");
        let only_time_passed =
            frame.cause == FrameCause::Time && frame.events.is_empty() && self.batch.is_empty() && !self.rewrites;
        let can_wait = only_time_passed && real_ms - self.saved_at_ms < SAVE_CLOCK_EVERY_MS;
        let Some(writer) = self.writer.clone().filter(|_| self.is_on() && !can_wait) else {
            self.showable.push_back(frame);
            return None;
        };
        let (run, batch, rewrites) = (frame.run.clone(), take(&mut self.batch), take(&mut self.rewrites));
        (self.in_flight, self.saved_at_ms) = (Some(frame), real_ms);
        // Should the commit fail, the next one writes everything.
        let before = self.stored_scenario.replace((run.scenario().clone(), run.deployed_model().cloned()));
        let is_same = before.is_some_and(|(scenario, deployed)| {
            Rc::ptr_eq(&scenario, run.scenario())
                && deployed.as_ref().map(Rc::as_ptr) == run.deployed_model().map(Rc::as_ptr)
        });
        Some(Commit {
            writer,
            run,
            controls,
            records: if rewrites { Records::All } else { Records::Changed(batch) },
            writes_scenario: rewrites || !is_same,
            writes_token: !self.is_token_stored,
        })
    }

    /// Lets a frame through that holds nothing new to store, such as one of the past.
    pub(crate) fn pass(&mut self, frame: Frame) {
        self.showable.push_back(frame);
    }

    /// The commit in flight has ended. Its frame is shown either way.
    pub(crate) fn committed(&mut self, outcome: Result<(), StorageError>) {
        self.showable.extend(self.in_flight.take());
        match outcome {
            Ok(()) => self.is_token_stored = true,
            // A commit that was under way as the database or the lock went knows less of the cause.
            Err(error) if !self.is_on() && error != StorageError::Elsewhere => {}
            Err(error) => self.stop(error),
        }
    }

    /// A form must see its edit at once. So the shown run, and the one on its way to the store, take the edit
    /// as the live one did, without any of the steps that are not stored yet.
    pub(crate) fn show_edit(&mut self, shown: &Simulation, scenario: &Rc<Scenario>) {
        let revised = |run: &Simulation| {
            let mut run = run.clone();
            run.revise(scenario.clone());
            Rc::new(run)
        };
        self.in_flight.iter_mut().for_each(|frame| frame.run = revised(&frame.run));
        self.pass(Frame { run: revised(shown), events: Vec::new(), cause: FrameCause::Person });
    }

    pub(crate) fn next_to_show(&mut self) -> Option<Frame> {
        self.showable.pop_front()
    }

    // Failures, other tabs and retries.

    fn stop(&mut self, error: StorageError) {
        if error == StorageError::Elsewhere {
            self.writer = None;
        }
        if self.saving != Saving::Opening {
            (self.saving, self.batch) = (Saving::Off(error), Batch::default());
        }
    }

    /// The connection has ended, as when the site's data is cleared. What is in memory may be all that is left.
    pub(crate) fn lose_database(&mut self, cause: StorageError) {
        if take(&mut self.is_watching) || self.is_on() {
            self.stop(cause);
        }
    }

    pub(crate) fn lose_lock(&mut self) {
        self.stop(StorageError::Elsewhere);
    }

    pub(crate) fn watch(&mut self) {
        self.is_watching = true;
    }

    /// Nothing more of the run is stored.
    pub(crate) fn abandon(&mut self) {
        (self.saving, self.batch) = (Saving::Opening, Batch::default());
    }

    /// Lets other tabs open the workspace while it waits in memory. The token tells whether one did.
    pub(crate) fn unlock(&self) {
        self.writer.iter().for_each(|writer| writer.unlock());
    }

    /// After waiting in memory. False if another tab has had the workspace since, so that the store knows better.
    pub fn resume(&mut self, owner: Result<TokenOwner, StorageError>) -> bool {
        // So that the next commit says when the workspace was last used.
        self.stored_scenario = None;
        if let Err(error) = owner.and_then(|owner| self.check(owner)) {
            self.stop(error);
        }
        !self.is_elsewhere()
    }

    /// After a failure. If it may, it goes on with a commit of the whole workspace.
    pub(crate) fn retry(&mut self, renewal: Result<Renewal<W>, StorageError>) {
        let outcome = renewal.and_then(|renewal| {
            match renewal {
                Renewal::NewWriter(writer) => (self.writer, self.is_token_stored) = (Some(writer), false),
                Renewal::Reconnected(TokenOwner::Nobody) if self.writer.is_some() => self.is_token_stored = false,
                Renewal::Reconnected(owner) => self.check(owner)?,
            }
            Ok(())
        });
        match outcome {
            Ok(()) => {
                self.saving = Saving::On;
                self.rewrite();
            }
            Err(error) => self.stop(error),
        }
    }

    fn check(&self, owner: TokenOwner) -> Result<(), StorageError> {
        match self.writer {
            // Its lock was taken while the page waited for the answer.
            None => Err(StorageError::Elsewhere),
            Some(_) if self.is_token_stored => owner.check(),
            Some(_) => Ok(()),
        }
    }
}
