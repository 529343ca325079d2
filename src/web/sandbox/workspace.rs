//! The open workspace: entering it, and listing, creating, copying and deleting workspaces.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;

use super::editing::Edits;
use super::eviction::Persistence;
use super::frames::Cause;
use super::lesson::is_lesson;
use super::visit::Visit;
use super::watching::Watching;
use super::{INTEREST, Sandbox, Saving, workspace_name};
use crate::files;
use crate::storage::{Claim, Controls, Database, Listing, StorageError, Writer, unique_id};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;

/// Where a tab remembers its workspace, so that each of several tabs reloads its own.
pub(super) const TAB_KEY: &str = "jms-sandbox.workspace";

#[derive(Default)]
pub(super) struct Workspaces {
    /// None until it is needed.
    pub database: Option<Result<Database, StorageError>>,
    /// A page that opened on a visit leaves storage alone until it is asked to keep or restore something.
    pub uses_storage: bool,
    pub persistence: Persistence,
    pub id: String,
    pub saving: Saving,
    pub writer: Option<Rc<Writer>>,
    pub visit: Option<Visit>,
    pub watching: Option<Watching>,
    /// The open one came from the store, and not from memory.
    pub is_recovered: bool,
    pub parked: Vec<Workspace>,
    /// The ids to go back to, the latest last.
    pub left: Vec<String>,
}

pub(super) struct Workspace {
    pub id: String,
    pub simulation: Simulation,
    pub controls: Controls,
    pub saving: Saving,
    pub writer: Option<Rc<Writer>>,
    pub edits: Edits,
    pub visit: Option<Visit>,
}

impl Workspace {
    /// Without a writer it runs in memory.
    pub fn new(
        id: String,
        simulation: Simulation,
        controls: Controls,
        writer: Result<Rc<Writer>, StorageError>,
    ) -> Self {
        let saving = writer.as_ref().map_or_else(|error| Saving::Off(error.clone()), |_| Saving::On);
        Self { id, simulation, controls, saving, writer: writer.ok(), edits: Edits::default(), visit: None }
    }
}

impl Sandbox {
    pub fn workspace_id(&self) -> String {
        self.0.workspaces.borrow().id.clone()
    }

    /// Whether the open workspace has been through a power cut as it opened.
    pub fn is_recovered(&self) -> bool {
        self.0.workspaces.borrow().is_recovered
    }

    /// For the menu. Unlike `listings`, it does not open a database that the page has left alone.
    pub async fn workspaces(&self) -> Vec<Listing> {
        let uses_storage = self.0.workspaces.borrow().uses_storage;
        if uses_storage { self.listings().await } else { self.with_those_in_memory(Vec::new()) }
    }

    /// Every workspace, stored or not: the open one, and then the most recently used.
    pub(super) async fn listings(&self) -> Vec<Listing> {
        self.with_those_in_memory(async { self.database().await?.list().await }.await.unwrap_or_default())
    }

    fn with_those_in_memory(&self, mut listings: Vec<Listing>) -> Vec<Listing> {
        let (workspaces, scenario) = (self.0.workspaces.borrow(), self.scenario());
        // Another tab may have renamed or deleted one that is saved.
        let parked = workspaces.parked.iter().filter(|parked| parked.saving != Saving::On);
        let parked = parked.map(|parked| (&parked.id, parked.simulation.scenario()));
        let open = matches!(workspaces.saving, Saving::On | Saving::Off(_)).then_some((&workspaces.id, &scenario));
        for (id, scenario) in parked.chain(open) {
            let stored = listings.iter().position(|listing| listing.id == *id).map(|index| listings.remove(index));
            let set_aside = stored.map_or(0, |listing| listing.set_aside);
            listings.insert(0, Listing { id: id.clone(), name: Ok(scenario.name.clone()), used_at: 0, set_aside });
        }
        listings.retain(|listing| !is_lesson(&listing.id));
        listings
    }

    /// Opens a scenario as a new workspace.
    pub fn create_workspace(&self, scenario: Scenario, playing: bool) {
        self.request_persistence();
        self.switch(async move |sandbox| sandbox.create(scenario, playing).await);
    }

    /// Goes on in a copy of the open workspace, messages and all.
    pub fn duplicate_workspace(&self) {
        self.switch(async |sandbox| {
            sandbox.adopt_copy(&format!("{} copy", workspace_name(&sandbox.scenario().name))).await;
        });
    }

    pub(super) async fn adopt_copy(&self, name: &str) {
        self.request_persistence();
        let name = self.unused_name(name).await;
        let mut simulation = self.0.live.borrow().clone();
        simulation.revise(Rc::new(Scenario { name, ..Scenario::clone(simulation.scenario()) }));
        self.adopt(simulation, self.controls()).await;
    }

    /// Deletes without asking. In place of the open one, the most recently used opens.
    pub fn delete_workspace(&self, id: String) {
        self.switch(async move |sandbox| {
            let is_open = id == sandbox.workspace_id();
            if let Err(error) = sandbox.delete_stored(&id).await {
                return sandbox.warn(format!("It was not deleted. {error}"), None);
            }
            sandbox.take_parked(&id);
            sandbox.forget_left(&id);
            if is_open {
                sandbox.abandon_workspace();
                sandbox.open_any(sandbox.home_id(), Scenario::default).await;
            }
        });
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
        spawn_local(async move {
            while sandbox.0.switching.replace(true) {
                gloo::timers::future::TimeoutFuture::new(10).await;
            }
            sandbox.return_to_now();
            sandbox.publish(Cause::Person);
            sandbox.settle().await;
            change(&sandbox).await;
            sandbox.0.switching.set(false);
            sandbox.0.controls_changed.emit(());
        });
    }

    pub(super) async fn create(&self, scenario: Scenario, playing: bool) {
        let name = self.unused_name(workspace_name(&scenario.name)).await;
        let simulation = Simulation::new(Rc::new(Scenario { name, ..scenario }), INTEREST);
        self.adopt(simulation, Controls { playing, ..Controls::default() }).await;
    }

    /// Makes a new workspace of a run.
    async fn adopt(&self, simulation: Simulation, controls: Controls) {
        let id = unique_id();
        let writer = self.new_writer(&id, Claim::IfFree).await;
        self.enter(Workspace::new(id, simulation, controls, writer)).await;
        self.rewrite_store();
        self.publish(Cause::Person);
    }

    /// Leaves the open workspace for this one.
    pub(super) async fn enter(&self, Workspace { id, simulation, controls, saving, writer, edits, visit }: Workspace) {
        self.settle().await;
        self.park();
        self.forget_left(&id);
        {
            let mut workspaces = self.0.workspaces.borrow_mut();
            (workspaces.id, workspaces.saving, workspaces.writer, workspaces.visit) = (id, saving, writer, visit);
            (workspaces.watching, workspaces.is_recovered) = (None, false);
        }
        self.remember_for_reload();
        self.replace_live(simulation);
        self.reset_clock(controls);
        self.0.edits.replace(edits);
        self.change_notices(|notices| {
            notices.question = None;
            notices.shown.clear();
        });
        self.show_new_history();
    }

    pub(super) fn remember_for_reload(&self) {
        if !self.is_visiting()
            && let Ok(Some(tab)) = gloo::utils::window().session_storage()
        {
            // Without it, a reload opens the most recently used workspace, which is nearly always the same.
            tab.set_item(TAB_KEY, &self.workspace_id()).ok();
        }
    }

    pub(super) async fn database(&self) -> Result<Database, StorageError> {
        if let Some(database) = self.0.workspaces.borrow().database.clone() {
            return database;
        }
        let sandbox = self.clone();
        let database = Database::open(move |cause| sandbox.lose_database(cause)).await;
        self.look_up_persistence();
        let mut workspaces = self.0.workspaces.borrow_mut();
        (workspaces.database, workspaces.uses_storage) = (Some(database.clone()), true);
        database
    }

    async fn delete_stored(&self, id: &str) -> Result<(), StorageError> {
        let Some(database) = self.database().await.ok().filter(|database| !database.is_newer()) else { return Ok(()) };
        let is_ours = {
            let workspaces = self.0.workspaces.borrow();
            (workspaces.id == id && workspaces.writer.is_some())
                || workspaces.parked.iter().any(|parked| parked.id == id && parked.is_locked())
        };
        let _lock = if is_ours { None } else { Some(self.new_writer(id, Claim::IfFree).await?) };
        database.delete(id).await
    }
}
