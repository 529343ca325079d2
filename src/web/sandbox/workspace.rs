//! The open workspace: entering it, and listing, creating, copying and deleting workspaces.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;

use super::frames::Cause;
use super::lesson::is_lesson;
use super::visit::Home;
use super::watching::Watching;
use super::{INTEREST, Sandbox, Saving};
use crate::scenario::{Scenario, Simulation};
use crate::web::files;
use crate::web::storage::{Claim, Controls, Database, Listing, StorageError, Writer, unique_id};

/// Where a tab remembers its workspace, so that each of several tabs reloads its own.
pub(super) const TAB_KEY: &str = "jms-sandbox.workspace";

#[derive(Default)]
pub(super) struct Workspaces {
    /// None until it is first needed.
    pub database: Option<Result<Database, StorageError>>,
    pub id: String,
    pub saving: Saving,
    pub writer: Option<Rc<Writer>>,
    /// Workspaces that were left while they could not be saved. They last as long as the tab.
    /// During a visit, its home is here too.
    pub parked: Vec<Workspace>,
    pub home: Option<Home>,
    pub watching: Option<Watching>,
}

pub(super) struct Workspace {
    pub id: String,
    pub simulation: Simulation,
    pub controls: Controls,
    pub saving: Saving,
    pub writer: Option<Rc<Writer>>,
}

/// A workspace is called after its scenario, which may have no name.
pub(crate) fn workspace_name(name: &str) -> &str {
    if name.trim().is_empty() { "Untitled" } else { name }
}

impl Sandbox {
    pub fn workspace_id(&self) -> String {
        self.0.workspaces.borrow().id.clone()
    }

    /// Every workspace, stored or not: the open one, and then the most recently used.
    /// A page that opened on a visit leaves the database unopened, and lists none.
    pub async fn workspaces(&self) -> Vec<Listing> {
        if self.is_visiting() && !self.has_home() { Vec::new() } else { self.listings().await }
    }

    pub(super) async fn listings(&self) -> Vec<Listing> {
        let mut listings = match self.database().await {
            Ok(database) => database.list().await.unwrap_or_default(),
            Err(_) => Vec::new(),
        };
        let (workspaces, scenario) = (self.0.workspaces.borrow(), self.scenario());
        let parked = workspaces.parked.iter().map(|parked| (&parked.id, parked.simulation.scenario()));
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
        self.switch(async move |sandbox| sandbox.create(scenario, playing).await);
    }

    /// Goes on in a copy of the open workspace, messages and all.
    pub fn duplicate_workspace(&self) {
        self.switch(async |sandbox| {
            sandbox.adopt_copy(&format!("{} copy", workspace_name(&sandbox.scenario().name))).await;
        });
    }

    pub(super) async fn adopt_copy(&self, name: &str) {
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
            sandbox.0.workspaces.borrow_mut().parked.retain(|parked| parked.id != id);
            if is_open {
                sandbox.abandon_workspace();
                sandbox.open_any(None, Scenario::default).await;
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
        let (saving, writer) = match self.new_writer(&id, Claim::IfFree).await {
            Ok(writer) => (Saving::On, Some(writer)),
            Err(error) => (Saving::Off(error), None),
        };
        self.enter(Workspace { id, simulation, controls, saving, writer }).await;
        self.rewrite_store();
        self.publish(Cause::Person);
    }

    /// Leaves the open workspace for this one.
    pub(super) async fn enter(&self, Workspace { id, simulation, controls, saving, writer }: Workspace) {
        self.settle().await;
        let is_visit = saving == Saving::Visiting;
        if !is_visit && let Ok(Some(tab)) = gloo::utils::window().session_storage() {
            // Without it, a reload opens the most recently used workspace, which is nearly always the same.
            tab.set_item(TAB_KEY, &id).ok();
        }
        let is_away = is_visit || is_lesson(&id);
        self.park(is_away);
        let edits = if is_away { Default::default() } else { self.end_visit(&id) };
        {
            let mut workspaces = self.0.workspaces.borrow_mut();
            (workspaces.id, workspaces.saving, workspaces.writer) = (id, saving, writer);
            workspaces.watching = None;
        }
        self.replace_live(simulation);
        self.reset_clock(controls);
        self.0.edits.replace(edits);
        self.change_notices(|notices| {
            notices.question = None;
            notices.shown.clear();
        });
        self.show_new_history();
    }

    /// The open workspace is about to be left, and nothing of it need be kept in memory.
    pub(super) fn abandon_workspace(&self) {
        self.0.workspaces.borrow_mut().saving = Saving::Opening;
    }

    pub(super) async fn database(&self) -> Result<Database, StorageError> {
        if let Some(database) = self.0.workspaces.borrow().database.clone() {
            return database;
        }
        let database = Database::open().await;
        self.0.workspaces.borrow_mut().database = Some(database.clone());
        database
    }

    async fn delete_stored(&self, id: &str) -> Result<(), StorageError> {
        let Some(database) = self.database().await.ok().filter(|database| !database.is_newer()) else { return Ok(()) };
        let is_ours = {
            let workspaces = self.0.workspaces.borrow();
            (workspaces.id == id && workspaces.writer.is_some())
                || workspaces.parked.iter().any(|parked| parked.id == id)
        };
        let _lock = if is_ours { None } else { Some(self.new_writer(id, Claim::IfFree).await?) };
        database.delete(id).await
    }

    async fn unused_name(&self, wanted: &str) -> String {
        unused_among(&self.names().await, wanted)
    }

    pub(super) async fn names(&self) -> Vec<String> {
        self.listings().await.into_iter().filter_map(|listing| listing.name.ok()).collect()
    }
}

pub(super) fn unused_among(taken: &[String], wanted: &str) -> String {
    let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted} {number}")));
    names.find(|name| !taken.contains(name)).expect("there is no end to the names")
}
