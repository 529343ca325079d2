//! What a `Saver` needs of the browser: the database, writers and their locks, and the promise not to evict.

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen_futures::spawn_local;

use super::Sandbox;
use super::watching::Watching;
use crate::storage::{Database, DatabaseError, Lock, LockClaim, Writer, persistence};
use jms_sandbox_web::saver::{LockHolder, Renewal, Saving, StorageError, TokenOwner};
use jms_sandbox_web::workspace::WorkspaceEffect;

#[derive(Default)]
pub(super) struct BrowserStorage {
    /// None until it is needed.
    pub database: Option<Result<Database, DatabaseError>>,
    /// A page that opened on a visit leaves storage alone until it is asked to keep or restore something.
    pub is_used: bool,
    pub watching: Option<Watching>,
    is_persistence_requested: bool,
    is_persistence_granted: bool,
}

impl Sandbox {
    pub fn saving(&self) -> Saving {
        self.workspace().saver.saving().clone()
    }

    /// Has the browser ask before a reload or a closed tab takes edits that exist only in memory.
    pub(super) fn guard_unsaved_work(&self) {
        let (sandbox, options) = (self.clone(), EventListenerOptions::enable_prevent_default());
        let listener = EventListener::new_with_options(&gloo::utils::window(), "beforeunload", options, move |event| {
            if sandbox.0.workspaces.borrow().unsaved().next().is_some() {
                event.prevent_default();
            }
        });
        listener.forget();
    }

    /// After a failure: writes the whole workspace as it is now, and those that wait in memory unsaved.
    pub fn retry_saving(&self) {
        self.switch(async |sandbox| {
            // The connection may have been closed for good.
            sandbox.0.storage.borrow_mut().database = None;
            let failed = sandbox.0.workspaces.borrow().failed_ids();
            for id in failed {
                sandbox.retry_waiting(&id).await;
            }
            // Last, so that it is the most recently used.
            if sandbox.workspace().saver.is_unsaved() {
                let writer = sandbox.workspace().saver.writer().cloned();
                let renewal = sandbox.renew(&sandbox.workspace_id(), writer).await;
                sandbox.update(|workspaces| workspaces.open.retry(renewal));
                sandbox.remember_for_reload();
                sandbox.settle().await;
            }
            sandbox.notify(if sandbox.saving() == Saving::On { "Saved." } else { "It still cannot be saved." });
        });
    }

    async fn retry_waiting(&self, id: &str) {
        let Some(mut workspace) = self.update(|workspaces| workspaces.take_waiting(id)) else { return };
        let renewal = self.renew(id, workspace.saver.writer().cloned()).await;
        workspace.retry(renewal);
        while let Some(effect) = workspace.poll(self.conditions()) {
            if let WorkspaceEffect::Commit(commit) = effect {
                workspace.committed(Writer::commit(commit).await);
            }
        }
        self.update(|workspaces| workspaces.keep_waiting(workspace));
    }

    async fn renew(&self, id: &str, writer: Option<Rc<Writer>>) -> Result<Renewal<Writer>, StorageError> {
        match writer {
            Some(writer) => self.reconnect(id, &writer).await.map(Renewal::Reconnected),
            // What is there, another tab has written.
            None if self.database().await?.has(id).await? => Err(StorageError::Elsewhere),
            None => self.new_writer(id, LockClaim::IfFree).await.map(Renewal::NewWriter),
        }
    }

    pub(super) async fn reconnect(&self, id: &str, writer: &Writer) -> Result<TokenOwner, StorageError> {
        if !writer.is_locked() {
            writer.set_lock(self.lock(id, LockClaim::IfFree).await?);
        }
        Ok(writer.reconnect(self.database().await?).await?)
    }

    pub(super) async fn new_writer(&self, id: &str, claim: LockClaim) -> Result<Rc<Writer>, StorageError> {
        let database = self.database().await?;
        if database.is_newer() {
            return Err(StorageError::Newer);
        }
        Ok(Rc::new(Writer::new(database, id.to_owned(), self.lock(id, claim).await?)))
    }

    async fn lock(&self, id: &str, claim: LockClaim) -> Result<Lock, StorageError> {
        let (sandbox, taken) = (self.clone(), id.to_owned());
        let on_taken = move || {
            if sandbox.update(|workspaces| workspaces.lose_lock(&taken)) {
                sandbox.start_watching();
            }
        };
        Lock::acquire(id, claim, on_taken).await.ok_or(StorageError::Elsewhere)
    }

    pub(super) async fn database(&self) -> Result<Database, DatabaseError> {
        if let Some(database) = self.0.storage.borrow().database.clone() {
            return database;
        }
        let sandbox = self.clone();
        let database = Database::open(move |cause| sandbox.lose_database(&cause)).await;
        self.learn_persistence(false);
        let mut storage = self.0.storage.borrow_mut();
        (storage.database, storage.is_used) = (Some(database.clone()), true);
        database
    }

    fn lose_database(&self, cause: &StorageError) {
        {
            let mut storage = self.0.storage.borrow_mut();
            (storage.database, storage.watching) = (None, None);
        }
        self.update(|workspaces| workspaces.lose_database(cause));
    }

    /// A browser may delete a site's storage unless it has promised not to.
    pub fn may_be_evicted(&self) -> bool {
        !self.0.storage.borrow().is_persistence_granted
    }

    /// Once there is work to lose: Firefox would put a question to someone who only looks at the demo.
    pub fn request_persistence(&self) {
        if !std::mem::replace(&mut self.0.storage.borrow_mut().is_persistence_requested, true) {
            self.learn_persistence(true);
        }
    }

    fn learn_persistence(&self, requests: bool) {
        let sandbox = self.clone();
        spawn_local(async move {
            let is_granted = if requests { persistence::request().await } else { persistence::is_granted().await };
            sandbox.0.storage.borrow_mut().is_persistence_granted = is_granted;
            sandbox.0.controls_changed.emit(());
        });
    }
}
