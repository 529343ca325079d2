//! Entering, listing, naming, creating, copying and deleting workspaces.

use std::pin::Pin;
use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;

use super::Sandbox;
use crate::files;
use crate::storage::{LockClaim, Writer, unique_id};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_web::player::Player;
use jms_sandbox_web::saver::{Saver, Saving, StorageError};
use jms_sandbox_web::workspace::{
    InMemory, Listing, Workspace, is_lesson, is_visit, taken_by, unused_among, workspace_name,
};

/// Where a tab remembers its workspace, so that each of several tabs reloads its own.
pub(super) const TAB_KEY: &str = "jms-sandbox.workspace";

impl Sandbox {
    pub fn workspace_id(&self) -> String {
        self.workspace().id().to_owned()
    }

    /// Whether the open workspace has been through a power cut as it opened.
    pub fn is_recovered(&self) -> bool {
        self.workspace().is_recovered()
    }

    pub fn held_in_memory(&self, id: &str) -> Option<InMemory> {
        self.0.workspaces.borrow().in_memory(id)
    }

    /// For the menu. Unlike `listings`, it does not open a database that the page has left alone.
    pub async fn workspaces(&self) -> Vec<Listing> {
        let is_used = self.0.storage.borrow().is_used;
        if is_used { self.listings().await } else { self.0.workspaces.borrow().listings(Vec::new()) }
    }

    pub(super) async fn listings(&self) -> Vec<Listing> {
        let stored = async { self.database().await?.list().await }.await.unwrap_or_default();
        self.0.workspaces.borrow().listings(stored)
    }

    /// Of all workspaces, but for the one with this id.
    pub async fn names(&self, but: Option<&str>) -> Vec<String> {
        if !self.0.storage.borrow().is_used && but.is_some() {
            return Vec::new();
        }
        let listings = self.listings().await.into_iter();
        let others = listings.filter(|listing| Some(&*listing.id) != but && !is_visit(&listing.id));
        others.filter_map(|listing| listing.name.ok()).collect()
    }

    pub(super) fn scenario_name(&self) -> String {
        workspace_name(&self.player().live().scenario().name).to_owned()
    }

    /// A name also changes in the inspector and by undo. If it is taken then, it gets a number.
    pub async fn keep_name_unique(&self) {
        let id = self.workspace_id();
        let (taken, wanted) = (self.names(Some(&id)).await, self.scenario_name());
        let is_listed = matches!(self.saving(), Saving::On | Saving::Off(_)) && !is_lesson(&id);
        let may_change = is_listed && id == self.workspace_id() && !self.is_watching() && !self.is_in_past();
        if let Some(other) = taken_by(&taken, &wanted).filter(|_| may_change) {
            let name = unused_among(&taken, &wanted);
            self.notify(format!("Another workspace is called “{other}”, so this one is “{name}”."));
            self.act(|live| live.revise(Rc::new(Scenario { name, ..Scenario::clone(live.scenario()) })));
        }
    }

    /// Opens a scenario as a new workspace.
    pub fn create_workspace(&self, scenario: Scenario, playing: bool) {
        self.request_persistence();
        self.switch(async move |sandbox| sandbox.create(scenario, playing).await);
    }

    pub(super) async fn create(&self, scenario: Scenario, playing: bool) {
        let name = unused_among(&self.names(None).await, workspace_name(&scenario.name));
        self.enter_new(Player::of(Rc::new(Scenario { name, ..scenario }), playing)).await;
    }

    /// Goes on in a copy of the open workspace, messages and all.
    pub fn duplicate_workspace(&self) {
        self.switch(async |sandbox| sandbox.enter_copy(&format!("{} copy", sandbox.scenario_name())).await);
    }

    pub(super) async fn enter_copy(&self, name: &str) {
        self.request_persistence();
        let name = unused_among(&self.names(None).await, name);
        let (mut run, controls) = (self.player().live().clone(), self.player().controls());
        run.revise(Rc::new(Scenario { name, ..Scenario::clone(run.scenario()) }));
        self.enter_new(Player::new(run, controls)).await;
    }

    async fn enter_new(&self, player: Player) {
        let id = unique_id();
        let saver = Saver::for_new(self.new_writer(&id, LockClaim::IfFree).await);
        self.enter(Workspace::new(id, player, saver)).await;
        self.publish();
    }

    /// Deletes without asking. In place of the open one, the most recently used opens.
    pub fn delete_workspace(&self, id: String) {
        self.switch(async move |sandbox| {
            if let Err(error) = sandbox.delete_stored(&id).await {
                return sandbox.warn(format!("It was not deleted. {error}"), None);
            }
            sandbox.update(|workspaces| workspaces.forget(&id));
            if id == sandbox.workspace_id() {
                let home = sandbox.0.workspaces.borrow().home_id();
                sandbox.open_any(home, Scenario::default).await;
            }
        });
    }

    async fn delete_stored(&self, id: &str) -> Result<(), StorageError> {
        let Some(database) = self.database().await.ok().filter(|database| !database.is_newer()) else { return Ok(()) };
        let is_ours = self.0.workspaces.borrow().holds_lock(id);
        let _lock = if is_ours { None } else { Some(self.new_writer(id, LockClaim::IfFree).await?) };
        Ok(database.delete(id).await?)
    }

    /// Offers what is stored for one workspace, or for all, exactly as it is.
    pub fn download_stored(&self, id: Option<String>) {
        let sandbox = self.clone();
        spawn_local(async move {
            match async { sandbox.database().await?.export(id.as_deref()).await }.await {
                Ok(dump) => files::download_blob("jms-sandbox-stored-data.json", dump.to_blob().as_ref()),
                Err(error) => sandbox.warn(error.to_string(), None),
            }
        });
    }

    /// Runs one change of workspace at a time, with the clock stopped and the last batch stored.
    pub(super) fn switch(&self, change: impl AsyncFnOnce(&Self) + 'static) {
        let sandbox = self.clone();
        self.switch_boxed(Box::pin(async move { change(&sandbox).await }));
    }

    fn switch_boxed(&self, change: Pin<Box<dyn Future<Output = ()>>>) {
        let sandbox = self.clone();
        spawn_local(async move {
            while sandbox.0.is_switching.replace(true) {
                TimeoutFuture::new(10).await;
            }
            sandbox.return_to_now();
            sandbox.publish();
            sandbox.settle().await;
            change.await;
            sandbox.0.is_switching.set(false);
            sandbox.0.controls_changed.emit(());
        });
    }

    /// Within a `switch`: waits until all that the live run has done is stored and shown.
    pub(super) async fn settle(&self) {
        while !self.workspace().is_settled() {
            TimeoutFuture::new(2).await;
        }
    }

    /// Leaves the open workspace for this one.
    pub(super) async fn enter(&self, workspace: Workspace<Writer>) {
        self.settle().await;
        self.0.storage.borrow_mut().watching = None;
        self.clear_notices();
        self.update(|workspaces| workspaces.enter(workspace));
        self.remember_for_reload();
    }

    pub(super) fn remember_for_reload(&self) {
        if !self.is_visiting()
            && let Ok(Some(tab)) = gloo::utils::window().session_storage()
        {
            // Without it, a reload opens the most recently used workspace, which is nearly always the same.
            tab.set_item(TAB_KEY, &self.workspace_id()).ok();
        }
    }
}
