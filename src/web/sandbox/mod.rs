//! The page's one handle on its workspaces. It decides little: it gives `Player` and `Saver` the real time, carries
//! out what they ask for, and tells the components.

mod backup;
mod hooks;
mod lesson;
mod notices;
mod opening;
mod overlay;
mod panic;
mod playing;
mod saving;
mod signal;
mod visit;
mod watching;
mod workspaces;

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use gloo::render::{AnimationFrame, request_animation_frame};
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

pub(crate) use backup::is_backup;
pub(crate) use hooks::{SandboxProvider, use_controls, use_live, use_model, use_paused_page, use_sandbox};
pub(crate) use notices::Question;
pub(crate) use overlay::Notices;
pub(crate) use signal::SignalGuard;

use crate::storage::Writer;
use jms_sandbox_core::engine::Event;
use jms_sandbox_core::scenario::{Command, Scenario};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sim::history::Moment;
use jms_sandbox_web::frame::FrameCause;
use jms_sandbox_web::player::{Announcement, Player};
use jms_sandbox_web::saver::Saver;
use jms_sandbox_web::schedule::RenderSchedule;
use jms_sandbox_web::workspace::{Conditions, Workspace, WorkspaceEffect, Workspaces};
use signal::Signal;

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
pub(crate) struct Sandbox(Rc<SandboxState>);

/// No borrow of these cells is held across a signal or an await, as listeners call back in.
struct SandboxState {
    workspaces: RefCell<Workspaces<Writer>>,
    storage: RefCell<saving::BrowserStorage>,
    notices: RefCell<notices::Notices>,
    schedule: RefCell<RenderSchedule>,
    /// While another workspace is being opened, time stands still.
    is_switching: Cell<bool>,
    next_tick: Cell<Option<AnimationFrame>>,
    /// Set for a sandbox in memory, whose commands it takes.
    owner: Option<Callback<Command>>,
    updates: Signal<Update>,
    model_changed: Signal<()>,
    state_changed: Signal<()>,
    controls_changed: Signal<()>,
    notices_changed: Signal<()>,
}

impl PartialEq for Sandbox {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

pub(crate) fn real_ms() -> f64 {
    gloo::utils::window().performance().expect("a window has a performance clock").now()
}

impl Sandbox {
    /// Opens the workspace that this tab had last, or else visits a scenario, and starts the run loop.
    fn start(visit: Option<Scenario>) -> Self {
        panic::install();
        let sandbox = Self::new(Player::of(Rc::default(), false), None);
        match visit {
            Some(scenario) => sandbox.visit(scenario),
            None => sandbox.open_first_workspace(),
        }
        sandbox.guard_unsaved_work();
        sandbox.request_tick(0.0);
        sandbox
    }

    /// A sandbox beside the page's own, as each side of a comparison is. It has no storage and no clock, and its last
    /// handle takes all of it away. What components `apply` goes to `owner`, which may carry it out with `act`.
    pub fn in_memory(scenario: Rc<Scenario>, owner: Callback<Command>) -> Self {
        Self::new(Player::driven(scenario), Some(owner))
    }

    fn new(player: Player, owner: Option<Callback<Command>>) -> Self {
        Self(Rc::new(SandboxState {
            workspaces: RefCell::new(Workspaces::new(Workspace::new(String::new(), player, Saver::none()))),
            storage: RefCell::default(),
            notices: RefCell::default(),
            schedule: RefCell::default(),
            is_switching: Cell::default(),
            next_tick: Cell::default(),
            owner,
            updates: Signal::default(),
            model_changed: Signal::default(),
            state_changed: Signal::default(),
            controls_changed: Signal::default(),
            notices_changed: Signal::default(),
        }))
    }

    /// Whether it is such a sandbox in memory.
    pub fn is_driven(&self) -> bool {
        self.0.owner.is_some()
    }

    /// The state to draw. An edit is in it as soon as `edit` or `revise` returns, unless it had to ask first.
    pub fn shown(&self) -> Rc<Simulation> {
        self.workspace().shown().clone()
    }

    /// Calls back with each shown frame until the guard is dropped.
    pub fn subscribe(&self, callback: impl Into<Callback<Update>>) -> SignalGuard {
        self.0.updates.listen(callback.into())
    }

    /// The open one.
    fn workspace(&self) -> Ref<'_, Workspace<Writer>> {
        Ref::map(self.0.workspaces.borrow(), |workspaces| &workspaces.open)
    }

    /// Changes the workspaces, and does what follows from that. `change` must not call the sandbox.
    fn update<T>(&self, change: impl FnOnce(&mut Workspaces<Writer>) -> T) -> T {
        let outcome = change(&mut self.0.workspaces.borrow_mut());
        self.carry_out_effects();
        outcome
    }

    fn conditions(&self) -> Conditions {
        Conditions {
            real_ms: real_ms(),
            is_held: self.0.is_switching.get() || self.is_asking(),
            is_turn_to_store: self.0.schedule.borrow().is_turn_to_store(),
        }
    }

    fn carry_out_effects(&self) {
        loop {
            let Some(effect) = self.0.workspaces.borrow_mut().open.poll(self.conditions()) else { return };
            match effect {
                WorkspaceEffect::Announce(Announcement::Controls) => self.0.controls_changed.emit(()),
                WorkspaceEffect::Announce(Announcement::Edit) => self.dismiss_passing_notices(),
                WorkspaceEffect::Announce(Announcement::Fork(moment)) => self.0.updates.emit(Update::Fork(moment)),
                WorkspaceEffect::Announce(Announcement::Notice(text)) => self.notify(text),
                WorkspaceEffect::Show { events, cause, is_edited } => self.show(events, cause, is_edited),
                WorkspaceEffect::Commit(commit) => {
                    let sandbox = self.clone();
                    // No other workspace is entered while a commit is in flight.
                    spawn_local(async move {
                        let outcome = Writer::commit(commit).await;
                        sandbox.update(|workspaces| workspaces.open.committed(outcome));
                    });
                }
            }
        }
    }

    fn show(&self, events: Vec<Event>, cause: FrameCause, is_edited: bool) {
        if self.0.owner.is_none() {
            panic::remember(self.shown().scenario());
        }
        match cause {
            FrameCause::NewHistory => self.0.updates.emit(Update::NewHistory),
            FrameCause::Jump => self.0.updates.emit(Update::Jump),
            FrameCause::Time | FrameCause::Person => {}
        }
        if is_edited {
            self.0.model_changed.emit(());
        }
        self.0.updates.emit(Update::Frame(events.into()));
        self.0.schedule.borrow_mut().fall_behind();
        self.render_live(cause != FrameCause::Time || is_edited);
    }

    /// Renders the panels and the stage, if they are behind and it is time.
    pub fn render_live(&self, at_once: bool) {
        if self.0.schedule.borrow_mut().begin(at_once, real_ms()) {
            self.0.state_changed.emit(());
        }
    }

    fn request_tick(&self, before_ms: f64) {
        let sandbox = self.clone();
        self.0.next_tick.set(Some(request_animation_frame(move |at_ms| {
            sandbox.tick(at_ms - before_ms);
            sandbox.request_tick(at_ms);
        })));
    }

    fn tick(&self, elapsed_ms: f64) {
        self.0.schedule.borrow_mut().next_turn(&self.shown(), self.is_playing());
        self.follow_writer();
        let is_held = self.conditions().is_held;
        self.update(|workspaces| {
            if !is_held {
                workspaces.open.play_for(elapsed_ms, &real_ms);
            }
        });
        self.render_live(false);
    }
}
