//! A tab's workspaces. One is open. One that is left waits in memory for as long as the tab lives, so coming back
//! to it is no power cut.

use std::iter::once;
use std::rc::Rc;

use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;

use super::{Workspace, is_lesson, is_visit};
use crate::format::Unreadable;
use crate::frame::{Frame, FrameCause};
use crate::player::Announcement;
use crate::saver::{LockHolder, Saving, StorageError};

/// A line of the workspace menu.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    pub id: String,
    pub name: Result<String, Unreadable>,
    pub used_at: u64,
    /// How many values were set aside as unusable.
    pub set_aside: u32,
}

/// What a waiting workspace holds that a reload would lose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InMemory {
    Visit,
    Unsaved,
    Unstored(u64),
}

pub struct Workspaces<W> {
    pub open: Workspace<W>,
    waiting: Vec<Workspace<W>>,
    /// The ids to go back to, the latest last.
    left: Vec<String>,
}

impl<W: LockHolder> Workspaces<W> {
    pub fn new(open: Workspace<W>) -> Self {
        Self { open, waiting: Vec::new(), left: Vec::new() }
    }

    /// Leaves the open workspace, which must be settled, and shows this one as it stands.
    pub fn enter(&mut self, mut next: Workspace<W>) {
        next.player.succeed(&self.open.player);
        next.saver.pass(Frame { run: next.shown.clone(), events: Vec::new(), cause: FrameCause::NewHistory });
        let mut left = std::mem::replace(&mut self.open, next);
        let is_trial = left.original_id().is_some();
        if *left.saver.saving() != Saving::Opening {
            if !is_trial {
                self.forget_left(&left.id);
                self.left.push(left.id.clone());
            }
            if !left.saver.is_watching() && (!is_trial || left.is_edited_visit()) {
                // Its history would take much memory.
                left.player.replace_run(left.player.present().clone());
                (left.shown, left.is_recovered) = (Rc::new(left.player.live().clone()), false);
                self.keep_waiting(left);
            }
        }
        self.left.retain(|id| *id != self.open.id);
    }

    pub fn keep_waiting(&mut self, workspace: Workspace<W>) {
        let run = workspace.player.live();
        // The store can bring back all its messages and clients, so no other tab need be kept out.
        if workspace.saver.is_on() && run.engine().volatile_copies() == 0 && run.hands_on().next().is_none() {
            workspace.saver.unlock();
        }
        self.waiting.push(workspace);
    }

    pub fn take_waiting(&mut self, id: &str) -> Option<Workspace<W>> {
        let index = self.waiting.iter().position(|workspace| workspace.id == id)?;
        Some(self.waiting.remove(index))
    }

    fn find_waiting(&self, id: &str) -> Option<&Workspace<W>> {
        self.waiting.iter().find(|workspace| workspace.id == id)
    }

    fn all(&self) -> impl Iterator<Item = &Workspace<W>> {
        self.waiting.iter().chain(once(&self.open))
    }

    pub fn in_memory(&self, id: &str) -> Option<InMemory> {
        let workspace = self.find_waiting(id)?;
        match (workspace.saver.saving(), workspace.shown.engine().volatile_copies()) {
            (Saving::Visiting, _) => Some(InMemory::Visit),
            (Saving::Off(_), _) => Some(InMemory::Unsaved),
            (Saving::On | Saving::Opening, count) => (count > 0).then_some(InMemory::Unstored(count)),
        }
    }

    /// Those whose work exists nowhere else, each with whether another tab has stored something else under its id.
    pub fn unsaved(&self) -> impl Iterator<Item = (&Workspace<W>, bool)> {
        self.all().filter(|workspace| workspace.is_unsaved()).map(|it| (it, it.saver.is_elsewhere()))
    }

    /// The waiting ones that a retry may save.
    pub fn failed_ids(&self) -> Vec<String> {
        let failed = self.waiting.iter().filter(|it| it.saver.is_unsaved() && !it.saver.is_elsewhere());
        failed.map(|workspace| workspace.id.clone()).collect()
    }

    pub fn holds_lock(&self, id: &str) -> bool {
        self.all().any(|workspace| workspace.id == id && workspace.saver.is_locked())
    }

    /// Another tab has taken the lock. True if the open workspace should watch it from now on.
    /// Watching would replace the run, so work that could not be saved stays, to be copied.
    pub fn lose_lock(&mut self, id: &str) -> bool {
        if let Some(mut workspace) = self.take_waiting(id).filter(Workspace::is_unsaved) {
            workspace.saver.lose_lock();
            self.waiting.push(workspace);
        }
        if self.open.id != id {
            return false;
        }
        let is_all_saved = !self.open.saver.is_unsaved();
        self.open.saver.lose_lock();
        self.open.after_failure();
        is_all_saved
    }

    pub fn lose_database(&mut self, cause: &StorageError) {
        for workspace in self.waiting.iter_mut().chain(once(&mut self.open)) {
            workspace.saver.lose_database(cause.clone());
        }
        self.open.player.announce(Announcement::Controls);
    }

    /// The stored workspaces and those in memory: the open one, and then the most recently used.
    pub fn listings(&self, mut listings: Vec<Listing>) -> Vec<Listing> {
        // Another tab may have renamed or deleted one that is saved.
        let waiting = self.waiting.iter().filter(|workspace| !workspace.saver.is_on());
        let open = matches!(self.open.saver.saving(), Saving::On | Saving::Off(_)).then_some(&self.open);
        for Workspace { id, player, .. } in waiting.chain(open) {
            let stored = listings.iter().position(|listing| listing.id == *id).map(|index| listings.remove(index));
            let (name, set_aside) = (player.live().scenario().name.clone(), stored.map_or(0, |it| it.set_aside));
            listings.insert(0, Listing { id: id.clone(), name: Ok(name), used_at: 0, set_aside });
        }
        listings.retain(|listing| !is_lesson(&listing.id));
        listings
    }

    /// A visit to a copy of the real domain, with clients of its own.
    pub fn trial(&self, unique: &str, scenario: Scenario) -> Workspace<W> {
        let id = self.open.original_id().unwrap_or(&self.open.id).to_owned();
        let mut trial = Workspace::visit(unique, scenario, true);
        trial.visit.as_mut().expect("it is a visit").original = Some((id, self.real_run().clone()));
        trial
    }

    /// The shown run or, in a trial, the one that it was copied from.
    pub fn real_run(&self) -> &Rc<Simulation> {
        let Some((id, run)) = self.open.visit.as_ref().and_then(|visit| visit.original.as_ref()) else {
            return &self.open.shown;
        };
        // A trial that was edited can be opened again after the real domain has changed.
        let real = self.find_waiting(id).map(|workspace| &workspace.shown);
        real.filter(|real| real.model_version() != run.model_version()).unwrap_or(run)
    }

    /// Where going back from a visit leads: the workspace or lesson that was left last.
    pub fn home_id(&self) -> Option<String> {
        self.left.iter().rfind(|id| !is_visit(id)).cloned()
    }

    /// Where leaving a lesson leads.
    pub fn id_before_lessons(&self) -> Option<String> {
        self.left.iter().rfind(|id| !is_lesson(id)).cloned()
    }

    /// It has been deleted. If it is the open one, another must be entered next.
    pub fn forget(&mut self, id: &str) {
        self.take_waiting(id);
        self.forget_left(id);
        if self.open.id == id {
            self.open.abandon();
        }
    }

    /// The open workspace is a copy of this visit, and takes over its undo steps.
    pub fn take_the_place_of(&mut self, visit: &str) {
        if let Some(visit) = self.take_waiting(visit) {
            self.open.player.inherit_undo_steps(visit.player);
        }
        self.forget_left(visit);
    }

    /// Going back must not lead to the workspace that it came from.
    pub fn forget_left(&mut self, id: &str) {
        self.left.retain(|left| left != id);
    }
}
