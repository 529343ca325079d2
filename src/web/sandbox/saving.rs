//! Whether the open workspace is being saved, its writer and lock, and keeping work that could not be saved.

use std::rc::Rc;

use super::Sandbox;
use super::frames::Cause;
use super::workspace::Workspace;
use crate::web::storage::{Claim, Lock, StorageError, Writer};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Saving {
    /// No workspace is open yet.
    #[default]
    Opening,
    On,
    /// The run goes on in memory.
    Off(StorageError),
    /// What runs is no workspace: see `Sandbox::visit`.
    Visiting,
}

impl Workspace {
    /// Whether a parked workspace holds work that exists nowhere else.
    pub fn is_unsaved(&self) -> bool {
        matches!(self.saving, Saving::Off(_))
    }
}

impl Sandbox {
    pub fn saving(&self) -> Saving {
        self.0.workspaces.borrow().saving.clone()
    }

    /// Whether the run holds work that may exist nowhere else.
    pub(super) fn is_unsaved(&self) -> bool {
        matches!(self.saving(), Saving::Off(_)) && !self.is_watching()
    }

    /// After a failure: writes the whole workspace as it is now.
    pub fn retry_saving(&self) {
        self.switch(async |sandbox| {
            // The connection may have been closed for good.
            sandbox.0.workspaces.borrow_mut().database = None;
            let saving = match sandbox.reconnected_writer().await {
                Ok(()) => Saving::On,
                Err(error) => Saving::Off(error),
            };
            sandbox.0.workspaces.borrow_mut().saving = saving;
            sandbox.rewrite_store();
            sandbox.publish(Cause::Person);
            sandbox.settle().await;
            sandbox.notify(if sandbox.saving() == Saving::On { "Saved." } else { "It still cannot be saved." });
        });
    }

    async fn reconnected_writer(&self) -> Result<(), StorageError> {
        let writer = self.0.workspaces.borrow().writer.clone();
        match writer {
            Some(writer) => writer.reconnect(self.database().await?),
            None => {
                let writer = self.new_writer(&self.workspace_id(), Claim::IfFree).await?;
                self.0.workspaces.borrow_mut().writer = Some(writer);
            }
        }
        Ok(())
    }

    pub(super) fn writer(&self) -> Option<Rc<Writer>> {
        let workspaces = self.0.workspaces.borrow();
        workspaces.writer.clone().filter(|_| workspaces.saving == Saving::On)
    }

    pub(super) fn stop_saving(&self, error: StorageError) {
        self.0.workspaces.borrow_mut().saving = Saving::Off(error.clone());
        if error == StorageError::Elsewhere {
            self.0.workspaces.borrow_mut().writer = None;
            self.pause();
        }
        self.0.controls_changed.emit(());
    }

    pub(super) fn park(&self, for_visit: bool) {
        let is_unsaved = self.is_unsaved();
        let mut workspaces = self.0.workspaces.borrow_mut();
        if is_unsaved || (for_visit && workspaces.saving == Saving::On) {
            let (id, saving, writer) = (workspaces.id.clone(), workspaces.saving.clone(), workspaces.writer.take());
            let simulation = self.0.live.borrow().clone();
            workspaces.parked.push(Workspace { id, simulation, controls: self.controls(), saving, writer });
        }
    }

    pub(super) async fn new_writer(&self, id: &str, claim: Claim) -> Result<Rc<Writer>, StorageError> {
        let database = self.database().await?;
        if database.is_newer() {
            return Err(StorageError::Newer);
        }
        let (sandbox, taken) = (self.clone(), id.to_owned());
        let on_taken = move || {
            if sandbox.workspace_id() == taken {
                // Watching would replace the run, so work that could not be saved stays, to be copied.
                let is_all_saved = !sandbox.is_unsaved();
                sandbox.stop_saving(StorageError::Elsewhere);
                if is_all_saved {
                    sandbox.start_watching();
                }
            }
            let parked = &mut sandbox.0.workspaces.borrow_mut().parked;
            parked.retain(|parked| parked.id != taken || parked.is_unsaved());
            for parked in parked.iter_mut().filter(|parked| parked.id == taken) {
                (parked.saving, parked.writer) = (Saving::Off(StorageError::Elsewhere), None);
            }
        };
        let lock = Lock::acquire(id, claim, on_taken).await.ok_or(StorageError::Elsewhere)?;
        Ok(Rc::new(Writer::new(database, id.to_owned(), lock)))
    }
}
