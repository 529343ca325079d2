//! For tests: a page whose clock and database are models.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use jms_sandbox_core::engine::{Event, EventKind, Record, RecordKey, Stored};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;

use crate::fixture::{edit, scenario};
use crate::format::{StoredRun, StoredWorkspace};
use crate::player::{Announcement, INTEREST, Player, Proposal, Speed};
use crate::saver::{Commit, LockHolder, Records, Renewal, Saver, StorageError, TokenOwner};
use crate::workspace::{Conditions, Workspace, WorkspaceEffect, Workspaces};

pub struct ModelWriter(Cell<bool>);

impl ModelWriter {
    pub fn locked() -> Rc<Self> {
        Rc::new(Self(true.into()))
    }
}

impl LockHolder for ModelWriter {
    fn is_locked(&self) -> bool {
        self.0.get()
    }

    fn unlock(&self) {
        self.0.set(false);
    }
}

/// What is stored for one workspace.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelDatabase {
    pub workspace: Option<String>,
    pub run: Option<String>,
    pub records: BTreeMap<RecordKey, Stored>,
    pub owner: TokenOwner,
}

impl ModelDatabase {
    pub const EMPTY: Self = Self { workspace: None, run: None, records: BTreeMap::new(), owner: TokenOwner::Nobody };

    /// What a store that is in step with this run holds.
    pub fn records_of(run: &Simulation) -> BTreeMap<RecordKey, Stored> {
        run.engine().records().into_iter().map(|record| (record.key, record.stored)).collect()
    }

    pub fn commit(&mut self, commit: &Commit<ModelWriter>) -> Result<(), StorageError> {
        commit.check(self.owner)?;
        if commit.writes_token {
            self.owner = TokenOwner::ThisTab;
        }
        if commit.writes_scenario {
            self.workspace = serde_json::to_string(&StoredWorkspace::of(&commit.run, 0)).ok();
        }
        self.run =
            serde_json::to_string(&StoredRun { progress: commit.run.progress(), controls: commit.controls }).ok();
        match &commit.records {
            Records::All => self.records = Self::records_of(&commit.run),
            Records::Changed(batch) => {
                for (key, stored) in batch.changes() {
                    match stored {
                        Some(stored) => self.records.insert(key.clone(), stored.clone()),
                        None => self.records.remove(key),
                    };
                }
            }
        }
        Ok(())
    }

    pub fn records(&self) -> Vec<Record> {
        self.records.iter().map(|(key, stored)| Record { key: key.clone(), stored: stored.clone() }).collect()
    }

    /// The run that a reload brings back. Every record must find its place.
    pub fn reload(&self) -> Simulation {
        let workspace = StoredWorkspace::parse(self.workspace.as_ref().unwrap()).unwrap();
        let StoredRun { progress, .. } = serde_json::from_str(self.run.as_ref().unwrap()).unwrap();
        let (scenario, deployed) = (Rc::new(workspace.scenario().unwrap()), workspace.deployed().unwrap());
        let (run, unplaced) = Simulation::resume(scenario, deployed, &progress, self.records(), INTEREST);
        assert_eq!(unplaced, []);
        run
    }
}

/// Does what the browser's shell does, but a commit ends only when the test says so.
pub struct ModelPage {
    pub workspaces: Workspaces<ModelWriter>,
    /// The open workspace's.
    pub database: ModelDatabase,
    pub in_flight: Option<Commit<ModelWriter>>,
    pub commits: u32,
    /// After a fork or the way back, it still does until the next commit has ended.
    pub shows_past: bool,
    pub real_ms: f64,
    pub is_held: bool,
    pub is_turn_to_store: bool,
    pub notices: Vec<String>,
    pub events: Vec<Event>,
}

pub fn new_workspace(id: &str, scenario: Scenario) -> Workspace<ModelWriter> {
    let player = Player::of(Rc::new(Scenario { name: id.into(), ..scenario }), false);
    let mut workspace = Workspace::new(id.into(), player, Saver::for_new(Ok(ModelWriter::locked())));
    workspace.player.publish(crate::frame::FrameCause::Person);
    workspace
}

impl ModelPage {
    /// On the new workspace `first`, paused and stored.
    pub fn open(rest: &str) -> Self {
        Self::of(scenario(rest))
    }

    pub fn of(scenario: Scenario) -> Self {
        let mut page = Self {
            workspaces: Workspaces::new(new_workspace("first", scenario)),
            database: ModelDatabase::EMPTY,
            in_flight: None,
            commits: 0,
            shows_past: false,
            real_ms: 0.0,
            is_held: false,
            is_turn_to_store: true,
            notices: Vec::new(),
            events: Vec::new(),
        };
        page.settle();
        page
    }

    /// Paused at the scenario's end.
    pub fn played(rest: &str) -> Self {
        let mut page = Self::open(rest);
        page.play_to_end();
        page
    }

    pub fn play_to_end(&mut self) {
        self.player().set_speed(Speed::Max);
        self.player().set_playing(true);
        while self.player().controls().playing {
            self.tick(16.0);
            self.settle();
        }
    }

    pub fn workspace(&mut self) -> &mut Workspace<ModelWriter> {
        &mut self.workspaces.open
    }

    pub fn player(&mut self) -> &mut Player {
        &mut self.workspaces.open.player
    }

    pub fn shown(&self) -> &Simulation {
        self.workspaces.open.shown()
    }

    /// Sent, waiting and consumed, as they are shown.
    pub fn ledger(&self) -> [u64; 3] {
        let ledger = self.shown().engine().ledger();
        [ledger.sent, ledger.waiting, ledger.consumed]
    }

    pub fn sends_heard(&self) -> usize {
        self.events.iter().filter(|event| matches!(event.kind, EventKind::Sent { .. })).count()
    }

    pub fn was_told(&self, words: &str) -> bool {
        self.notices.iter().any(|notice| notice.contains(words))
    }

    /// One frame of the screen, in which the engine has all the time it wants.
    pub fn tick(&mut self, elapsed_ms: f64) {
        self.real_ms += elapsed_ms;
        self.workspace().play_for(elapsed_ms, &|| 0.0);
        self.poll();
    }

    pub fn poll(&mut self) {
        let Self { real_ms, is_held, is_turn_to_store, .. } = *self;
        while let Some(effect) = self.workspace().poll(Conditions { real_ms, is_held, is_turn_to_store }) {
            match effect {
                WorkspaceEffect::Announce(Announcement::Notice(text)) => self.notices.push(text),
                WorkspaceEffect::Announce(Announcement::Controls | Announcement::Edit | Announcement::Fork(_)) => {}
                WorkspaceEffect::Commit(commit) => {
                    assert!(self.in_flight.replace(commit).is_none(), "two commits are in flight");
                    self.commits += 1;
                }
                WorkspaceEffect::Show { events, .. } => {
                    self.events.extend(events);
                    self.shows_past = self.player().is_in_past();
                }
            }
        }
    }

    /// Ends the commit in flight: with this error and nothing written, or else as the database decides.
    pub fn end_commit(&mut self, error: Option<StorageError>) {
        let commit = self.in_flight.take().expect("a commit is in flight");
        let outcome = error.map_or_else(|| self.database.commit(&commit), Err);
        self.workspace().committed(outcome);
        self.poll();
    }

    pub fn settle(&mut self) {
        self.poll();
        while self.in_flight.is_some() {
            self.end_commit(None);
        }
    }

    pub fn seek(&mut self, at_ms: u64) {
        self.player().seek(at_ms);
        self.settle();
    }

    pub fn proposal(&mut self, step: &str) -> Proposal {
        self.player().propose_edit(&[edit(step)]).unwrap().unwrap()
    }

    pub fn carry_out(&mut self, proposal: &Proposal) {
        self.workspace().carry_out(proposal);
        self.settle();
    }

    pub fn edit(&mut self, step: &str) {
        let proposal = self.proposal(step);
        self.carry_out(&proposal);
    }

    pub fn undo(&mut self) {
        let proposal = self.player().propose_undo().unwrap();
        self.carry_out(&proposal);
    }

    /// Presses Try again.
    pub fn retry(&mut self) {
        let owner = self.database.owner;
        self.workspace().retry(Ok(Renewal::Reconnected(owner)));
        self.poll();
    }

    /// Enters another workspace, and gives what is stored for the one that is left.
    pub fn enter(&mut self, workspace: Workspace<ModelWriter>, database: ModelDatabase) -> ModelDatabase {
        self.workspaces.enter(workspace);
        let left = std::mem::replace(&mut self.database, database);
        self.settle();
        left
    }
}
