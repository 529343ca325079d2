//! Whether the open workspace is being saved, its writer and lock, and keeping work that could not be saved.

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};

use super::Sandbox;
use super::frames::Cause;
use super::workspace::Workspace;
use crate::storage::{Claim, Lock, Records, StorageError, Writer};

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

impl Sandbox {
    pub fn saving(&self) -> Saving {
        self.0.workspaces.borrow().saving.clone()
    }

    /// Whether the run holds work that may exist nowhere else.
    pub(super) fn is_unsaved(&self) -> bool {
        matches!(self.saving(), Saving::Off(_)) && !self.is_watching()
    }

    /// Has the browser ask before a reload or a closed tab takes edits that exist only in memory.
    pub(super) fn guard_unsaved_work(&self) {
        let (sandbox, options) = (self.clone(), EventListenerOptions::enable_prevent_default());
        let listener = EventListener::new_with_options(&gloo::utils::window(), "beforeunload", options, move |event| {
            let is_any_parked = sandbox.0.workspaces.borrow().parked.iter().any(Workspace::is_unsaved);
            if is_any_parked || sandbox.is_unsaved() || sandbox.is_edited_visit() {
                event.prevent_default();
            }
        });
        listener.forget();
    }

    /// After a failure: writes the whole workspace as it is now, and those that wait in memory unsaved.
    pub fn retry_saving(&self) {
        self.switch(async |sandbox| {
            // The connection may have been closed for good.
            sandbox.0.workspaces.borrow_mut().database = None;
            let mut writer = sandbox.0.workspaces.borrow().writer.clone();
            let outcome = sandbox.renew_writer(&sandbox.workspace_id(), &mut writer).await;
            {
                let mut workspaces = sandbox.0.workspaces.borrow_mut();
                (workspaces.saving, workspaces.writer) = (outcome.map_or_else(Saving::Off, |()| Saving::On), writer);
            }
            sandbox.remember_for_reload();
            sandbox.save_parked().await;
            sandbox.rewrite_store();
            sandbox.publish(Cause::Person);
            sandbox.settle().await;
            sandbox.notify(if sandbox.saving() == Saving::On { "Saved." } else { "It still cannot be saved." });
        });
    }

    async fn save_parked(&self) {
        let has_failed =
            |parked: &mut Workspace| matches!(&parked.saving, Saving::Off(error) if *error != StorageError::Elsewhere);
        let failed: Vec<_> = self.0.workspaces.borrow_mut().parked.extract_if(.., has_failed).collect();
        for mut parked in failed {
            let mut outcome = self.renew_writer(&parked.id, &mut parked.writer).await;
            if let (Ok(()), Some(writer)) = (&outcome, &parked.writer) {
                outcome = writer.commit(&parked.simulation, Records::All, parked.controls).await;
            }
            parked.saving = outcome.map_or_else(Saving::Off, |()| Saving::On);
            self.keep_parked(parked);
        }
    }

    /// Readies a writer for a commit of all records.
    async fn renew_writer(&self, id: &str, writer: &mut Option<Rc<Writer>>) -> Result<(), StorageError> {
        let outcome = match writer.clone() {
            Some(old) => self.reconnect(id, &old).await,
            // What is there, another tab has written.
            None if self.database().await?.has(id).await? => Err(StorageError::Elsewhere),
            None => self.new_writer(id, Claim::IfFree).await.map(|new| *writer = Some(new)),
        };
        match outcome {
            Err(StorageError::Removed) => Ok(()),
            Err(StorageError::Elsewhere) => {
                *writer = None;
                outcome
            }
            Ok(()) | Err(StorageError::Full | StorageError::Blocked(_) | StorageError::Newer) => outcome,
        }
    }

    pub(super) async fn reconnect(&self, id: &str, writer: &Writer) -> Result<(), StorageError> {
        if !writer.is_locked() {
            writer.set_lock(Some(self.lock(id, Claim::IfFree).await?));
        }
        writer.reconnect(self.database().await?).await
    }

    /// What this tab has in memory may now be all that is left.
    pub(super) fn lose_database(&self, cause: StorageError) {
        let is_writing = self.saving() == Saving::On || self.is_watching();
        {
            let mut workspaces = self.0.workspaces.borrow_mut();
            (workspaces.database, workspaces.watching) = (None, None);
            for parked in workspaces.parked.iter_mut().filter(|parked| parked.saving == Saving::On) {
                parked.saving = Saving::Off(cause.clone());
            }
        }
        if is_writing {
            self.stop_saving(cause);
        }
    }

    pub(super) fn writer(&self) -> Option<Rc<Writer>> {
        let workspaces = self.0.workspaces.borrow();
        workspaces.writer.clone().filter(|_| workspaces.saving == Saving::On)
    }

    pub(super) fn stop_saving(&self, error: StorageError) {
        // A commit that was under way as the database went knows less of the cause.
        if self.saving() == Saving::Off(StorageError::Removed) && error != StorageError::Elsewhere {
            return;
        }
        self.0.workspaces.borrow_mut().saving = Saving::Off(error.clone());
        if error == StorageError::Elsewhere {
            self.0.workspaces.borrow_mut().writer = None;
            self.pause();
        }
        self.0.controls_changed.emit(());
    }

    pub(super) async fn new_writer(&self, id: &str, claim: Claim) -> Result<Rc<Writer>, StorageError> {
        let database = self.database().await?;
        if database.is_newer() {
            return Err(StorageError::Newer);
        }
        let lock = self.lock(id, claim).await?;
        Ok(Rc::new(Writer::new(database, id.to_owned(), lock)))
    }

    async fn lock(&self, id: &str, claim: Claim) -> Result<Lock, StorageError> {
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
            sandbox.give_up_parked(&taken);
        };
        Lock::acquire(id, claim, on_taken).await.ok_or(StorageError::Elsewhere)
    }
}
