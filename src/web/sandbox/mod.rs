//! The page's one handle on the run.
//!
//! There are two simulations. The live one takes commands and advances. The shown one is a clone of it, taken when
//! its store writes were last handed to IndexedDB, and shown once they are committed. Components read only that one.

mod backup;
mod clock;
mod editing;
mod eviction;
mod frames;
mod hooks;
mod lesson;
mod memory;
mod naming;
mod notices;
mod opening;
mod overlay;
mod pace;
mod parking;
mod rescue;
mod saving;
mod signal;
mod travel;
mod turns;
mod visit;
mod watching;
mod workspace;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use yew::Callback;

pub(crate) use backup::is_backup;
pub(crate) use hooks::{SandboxProvider, use_controls, use_live, use_model, use_sandbox, use_staged};
pub(crate) use naming::{taken_by, workspace_name};
pub(crate) use notices::{Action, Question};
pub(crate) use pace::{Speed, WORK_MS, real_ms};
pub(crate) use parking::Parked;
pub(crate) use saving::Saving;
pub(crate) use signal::Subscription;

use jms_sandbox_core::engine::{Event, Interest};
use jms_sandbox_core::scenario::{Command, Scenario};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sim::history::Moment;
use signal::Signal;

pub(super) const INTEREST: Interest = Interest { log: true, events: true, decisions: true, writes: true };

/// What a subscriber hears. `Sandbox::shown` is already up to date when it does.
#[derive(Clone)]
pub(crate) enum Update {
    /// The events since the last frame, perhaps none. A very busy frame keeps only its first ones,
    /// so take counts from the engine's views and not from these.
    Frame(Rc<[Event]>),
    /// A restart, or another workspace: earlier events and ids mean nothing now.
    NewHistory,
    /// The run went to another moment of its history. Frames in the past repeat events that were heard before.
    Jump,
    /// A person acts in the past: what followed this moment is discarded.
    Fork(Moment),
}

/// Cheap to clone. Two handles are equal when they are the same sandbox.
#[derive(Clone)]
pub(crate) struct Sandbox(Rc<Shared>);

/// No borrow of these cells is held across a signal or an await, as listeners call back in.
struct Shared {
    live: RefCell<Simulation>,
    shown: RefCell<Rc<Simulation>>,
    travel: RefCell<travel::Travel>,
    clock: RefCell<clock::Clock>,
    frames: RefCell<frames::Frames>,
    edits: RefCell<editing::Edits>,
    notices: RefCell<notices::Notices>,
    workspaces: RefCell<workspace::Workspaces>,
    /// While another workspace is being opened, time stands still.
    switching: Cell<bool>,
    /// The place in the rota of heavy jobs.
    turn: Cell<usize>,
    /// Set for a sandbox in memory, whose commands it takes.
    owner: Option<Callback<Command>>,
    updates: Signal<Update>,
    model_changed: Signal<()>,
    state_changed: Signal<()>,
    stage_changed: Signal<()>,
    controls_changed: Signal<()>,
    notices_changed: Signal<()>,
}

impl PartialEq for Sandbox {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Sandbox {
    /// Opens the workspace that this tab had last, or else visits a scenario, and starts the run loop.
    fn start(visit: Option<Scenario>) -> Self {
        rescue::install();
        let sandbox = Self::new(Simulation::new(Rc::new(Scenario::default()), INTEREST), None);
        match visit {
            Some(scenario) => sandbox.visit(scenario),
            None => sandbox.open_first_workspace(),
        }
        sandbox.guard_unsaved_work();
        sandbox.request_tick();
        sandbox
    }

    fn new(live: Simulation, owner: Option<Callback<Command>>) -> Self {
        Self(Rc::new(Shared {
            shown: RefCell::new(Rc::new(live.clone())),
            // Only a run that `replace_live` puts in is followed by a history.
            travel: RefCell::new(travel::Travel::new(&mut live.clone())),
            live: RefCell::new(live),
            clock: RefCell::default(),
            frames: RefCell::default(),
            edits: RefCell::default(),
            notices: RefCell::default(),
            workspaces: RefCell::default(),
            switching: Cell::default(),
            turn: Cell::default(),
            owner,
            updates: Signal::default(),
            model_changed: Signal::default(),
            state_changed: Signal::default(),
            stage_changed: Signal::default(),
            controls_changed: Signal::default(),
            notices_changed: Signal::default(),
        }))
    }

    /// The state to draw. An edit is in it as soon as `edit` or `revise` returns, unless it had to ask first.
    pub fn shown(&self) -> Rc<Simulation> {
        self.0.shown.borrow().clone()
    }

    /// Calls back with each shown frame until the subscription is dropped.
    pub fn subscribe(&self, callback: impl Into<Callback<Update>>) -> Subscription {
        self.0.updates.listen(callback.into())
    }

    /// Does now what a script step would. For changes to the scenario, see `edit`.
    pub fn apply(&self, command: Command) -> Result<(), String> {
        if let Some(owner) = &self.0.owner {
            owner.emit(command);
            return Ok(());
        }
        self.may_change()?;
        if self.is_in_past() {
            // A command that is refused must not cost the future.
            self.0.live.borrow().clone().apply(&command).map_err(|error| error.to_string())?;
        }
        self.act(|live| live.apply(&command)).map_err(|error| error.to_string())
    }

    /// Lets a person's action change the live run, and shows the outcome as soon as it is stored.
    /// In the past, it forks the run.
    pub fn act<T>(&self, action: impl FnOnce(&mut Simulation) -> T) -> T {
        let outcome = self.change(action);
        self.publish(frames::Cause::Person);
        outcome
    }

    fn scenario(&self) -> Rc<Scenario> {
        self.0.live.borrow().scenario().clone()
    }
}
