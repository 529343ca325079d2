//! A workspace that is left waits in memory for as long as the tab lives, so coming back to it is no power cut.

use super::visit::Visit;
use super::workspace::Workspace;
use super::{Sandbox, Saving};
use crate::storage::StorageError;

/// What a parked workspace holds that a reload would lose.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Parked {
    Visit,
    Unsaved,
    Unstored(u64),
}

impl Workspace {
    /// Whether it holds edits that exist nowhere else.
    pub fn is_unsaved(&self) -> bool {
        matches!(self.saving, Saving::Off(_)) || self.visit.as_ref().is_some_and(|it| it.is_edited(&self.simulation))
    }

    pub fn is_locked(&self) -> bool {
        self.writer.as_ref().is_some_and(|writer| writer.is_locked())
    }

    /// Whether the store can bring back all its messages and clients. Then no other tab need be kept out.
    fn is_all_stored(&self) -> bool {
        let run = &self.simulation;
        self.saving == Saving::On && run.engine().volatile_copies() == 0 && run.hands_on().next().is_none()
    }
}

impl Sandbox {
    pub fn parked(&self, id: &str) -> Option<Parked> {
        let workspaces = self.0.workspaces.borrow();
        let parked = workspaces.parked.iter().find(|parked| parked.id == id)?;
        match (&parked.saving, parked.simulation.engine().volatile_copies()) {
            (Saving::Visiting, _) => Some(Parked::Visit),
            (Saving::Off(_), _) => Some(Parked::Unsaved),
            (Saving::On | Saving::Opening, count) => (count > 0).then_some(Parked::Unstored(count)),
        }
    }

    /// The open workspace is about to be left, and nothing of it need be kept in memory.
    pub(super) fn abandon_workspace(&self) {
        self.0.workspaces.borrow_mut().saving = Saving::Opening;
    }

    /// Puts the open workspace aside, as another is entered.
    pub(super) fn park(&self) {
        let (saving, is_watching) = (self.saving(), self.is_watching());
        let edits = self.0.edits.take();
        let mut workspaces = self.0.workspaces.borrow_mut();
        let (id, writer, visit) = (workspaces.id.clone(), workspaces.writer.take(), workspaces.visit.take());
        if saving == Saving::Opening {
            return;
        }
        if !visit.as_ref().is_some_and(Visit::is_trial) {
            workspaces.left.retain(|left| *left != id);
            workspaces.left.push(id.clone());
        }
        let (simulation, controls) = (self.0.live.borrow().clone(), self.controls());
        let is_spent = visit.as_ref().is_some_and(|visit| visit.is_trial() && !visit.is_edited(&simulation));
        drop(workspaces);
        if !is_watching && !is_spent {
            self.keep_parked(Workspace { id, simulation, controls, saving, writer, edits, visit });
        }
    }

    pub(super) fn keep_parked(&self, parked: Workspace) {
        if parked.is_all_stored() {
            parked.writer.iter().for_each(|writer| writer.set_lock(None));
        }
        self.0.workspaces.borrow_mut().parked.push(parked);
    }

    pub(super) fn take_parked(&self, id: &str) -> Option<Workspace> {
        self.0.workspaces.borrow_mut().parked.extract_if(.., |parked| parked.id == id).next()
    }

    /// None if it is not parked, or if another tab has had it since, so that the store knows better.
    pub(super) async fn unpark(&self, id: &str) -> Option<Workspace> {
        let mut parked = self.take_parked(id)?;
        if let Some(writer) = parked.writer.as_ref().filter(|_| parked.saving == Saving::On) {
            match self.reconnect(id, writer).await {
                Ok(()) => {}
                Err(StorageError::Elsewhere) => return None,
                Err(error) => parked.saving = Saving::Off(error),
            }
        }
        Some(parked)
    }

    /// Another tab has taken the lock.
    pub(super) fn give_up_parked(&self, id: &str) {
        if let Some(parked) = self.take_parked(id).filter(Workspace::is_unsaved) {
            self.keep_parked(Workspace { saving: Saving::Off(StorageError::Elsewhere), writer: None, ..parked });
        }
    }

    /// The workspace that was left last among those that fit.
    pub(super) fn last_left(&self, fits: impl Fn(&str) -> bool) -> Option<String> {
        self.0.workspaces.borrow().left.iter().rfind(|id| fits(id)).cloned()
    }

    /// Going back must not lead to the workspace that it came from.
    pub(super) fn forget_left(&self, id: &str) {
        self.0.workspaces.borrow_mut().left.retain(|left| left != id);
    }
}
