//! From the live run to the shown one: gather its output, commit one batch at a time, and then show the step.

use std::mem::take;
use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;

use super::pace::real_ms;
use super::turns::Job;
use super::{Sandbox, Update, rescue};
use crate::storage::Records;
use jms_sandbox_core::engine::{Batch, Event, EventKind};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;

/// A frame keeps this many events, and then only the rare kinds, up to the second limit.
const MOST_EVENTS: usize = 4000;
const MOST_EVENTS_WITH_RARE: usize = 4500;
/// The run waits for the store when this many changes are gathered, so that no commit holds up the page for long.
const MOST_CHANGES: usize = 500;
const RENDER_EVERY_MS: f64 = 125.0;
/// How often the clock is stored while nothing else happens.
const SAVE_CLOCK_EVERY_MS: f64 = 1000.0;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Cause {
    Time,
    /// Stored and rendered without delay.
    Person,
    Jump,
    Restart,
}

#[derive(Default)]
pub(super) struct Frames {
    events: Vec<Event>,
    batch: Batch,
    /// The store does not match the run, so the next commit replaces all its records.
    rewrite: bool,
    /// The strongest cause for showing what the live run has done since the last frame was taken.
    due: Option<Cause>,
    in_flight: Option<Frame>,
    saved_at_ms: f64,
    panels: Render,
    stage: Render,
}

#[derive(Default)]
struct Render {
    is_due: bool,
    last_ms: f64,
}

impl Render {
    /// True if it is to be done now.
    fn begin(&mut self, at_once: bool, has_turn: bool) -> bool {
        let begins = self.is_due && (at_once || (has_turn && real_ms() - self.last_ms >= RENDER_EVERY_MS));
        if begins {
            *self = Self { is_due: false, last_ms: real_ms() };
        }
        begins
    }
}

struct Frame {
    simulation: Rc<Simulation>,
    events: Vec<Event>,
    cause: Cause,
}

impl Sandbox {
    /// Takes the live run's events and writes. False when the store must catch up before it goes on.
    pub(super) fn gather(&self) -> bool {
        let (mut live, mut frames) = (self.0.live.borrow_mut(), self.0.frames.borrow_mut());
        for event in live.take_events() {
            self.0.travel.borrow_mut().hear(&event);
            if frames.events.len() < if is_rare(&event) { MOST_EVENTS_WITH_RARE } else { MOST_EVENTS } {
                frames.events.push(event);
            }
        }
        let writes = live.take_writes();
        if self.writer().is_some() && !self.is_in_past() {
            frames.batch.extend(writes);
        }
        frames.batch.len() < MOST_CHANGES
    }

    pub(super) fn publish(&self, cause: Cause) {
        self.gather();
        {
            let mut frames = self.0.frames.borrow_mut();
            if frames.due < Some(cause) {
                frames.due = Some(cause);
            }
        }
        self.send_frame();
    }

    /// Makes the next commit write the whole workspace.
    pub(super) fn rewrite_store(&self) {
        self.0.frames.borrow_mut().rewrite = true;
    }

    /// Makes the next commit turn the stores of a run that a fork abandons into those of the live one.
    pub(super) fn store_difference_from(&self, abandoned: &Simulation) {
        if self.writer().is_some() {
            self.0.frames.borrow_mut().batch.extend(self.0.live.borrow().engine().writes_since(abandoned.engine()));
        }
    }

    /// On reaching the present, whose frames must hold only what is new.
    pub(super) fn forget_replayed_events(&self) {
        self.0.frames.borrow_mut().events.clear();
    }

    /// Whether all that the live run has done is stored and shown.
    pub(super) fn is_stored(&self) -> bool {
        let frames = self.0.frames.borrow();
        frames.in_flight.is_none() && frames.due.is_none()
    }

    /// Puts a new run in the live one's place, and forgets what the old one had not shown yet.
    pub(super) fn replace_live(&self, mut simulation: Simulation) {
        self.0.travel.borrow_mut().begin_anew(&mut simulation);
        self.0.live.replace(simulation);
        let mut frames = self.0.frames.borrow_mut();
        *frames = Frames { in_flight: frames.in_flight.take(), ..Frames::default() };
    }

    /// Waits until all that the live run has done is stored and shown.
    pub(super) async fn settle(&self) {
        if self.0.frames.borrow().due.is_some() {
            self.publish(Cause::Person);
        }
        while self.0.frames.borrow().in_flight.is_some() {
            TimeoutFuture::new(2).await;
        }
    }

    /// A form must see its edit at once. So the shown run, and the one on its way to the store, take the edit
    /// as the live one did, without any of the steps that are not stored yet.
    pub(super) fn show_edit(&self, scenario: &Rc<Scenario>) {
        let revised = |simulation: &Simulation| {
            let mut simulation = simulation.clone();
            simulation.revise(scenario.clone());
            Rc::new(simulation)
        };
        if let Some(frame) = &mut self.0.frames.borrow_mut().in_flight {
            frame.simulation = revised(&frame.simulation);
        }
        self.show(Frame { simulation: revised(&self.shown()), events: Vec::new(), cause: Cause::Person });
    }

    /// Shows the live run as it stands. It must hold nothing that is not stored.
    pub(super) fn show_new_history(&self) {
        let simulation = Rc::new(self.0.live.borrow().clone());
        self.show(Frame { simulation, events: Vec::new(), cause: Cause::Restart });
    }

    pub(super) fn send_frame(&self) {
        let mut frames = self.0.frames.borrow_mut();
        let is_piling_up = frames.batch.len() >= MOST_CHANGES / 2 || frames.events.len() >= MOST_EVENTS / 2;
        let waits_for_turn = frames.due == Some(Cause::Time) && !is_piling_up && !self.has_turn(Job::Store);
        if frames.in_flight.is_some() || waits_for_turn {
            return;
        }
        let Some(cause) = frames.due.take() else { return };
        let simulation = Rc::new(self.0.live.borrow().clone());
        let frame = Frame { simulation: simulation.clone(), events: take(&mut frames.events), cause };
        let (batch, rewrite) = (take(&mut frames.batch), take(&mut frames.rewrite));
        let only_time_passed = cause == Cause::Time && frame.events.is_empty() && batch.is_empty() && !rewrite;
        let can_wait = only_time_passed && real_ms() - frames.saved_at_ms < SAVE_CLOCK_EVERY_MS;
        let Some(writer) = self.writer().filter(|_| !can_wait && !self.is_in_past()) else {
            drop(frames);
            return self.show(frame);
        };
        frames.in_flight = Some(frame);
        frames.saved_at_ms = real_ms();
        let records = if rewrite { Records::All } else { Records::Changed(batch) };
        let (sandbox, controls) = (self.clone(), self.controls());
        spawn_local(async move {
            if let Err(error) = writer.commit(&simulation, records, controls).await {
                sandbox.stop_saving(error);
            }
            let frame = sandbox.0.frames.borrow_mut().in_flight.take();
            sandbox.show(frame.expect("only its own commit takes the frame in flight"));
            sandbox.send_frame();
        });
    }

    fn show(&self, Frame { simulation, events, cause }: Frame) {
        let before = self.0.shown.replace(simulation.clone());
        let is_edited = !Rc::ptr_eq(before.scenario(), simulation.scenario())
            || !Rc::ptr_eq(before.topology(), simulation.topology())
            || before.deployed_model().map(Rc::as_ptr) != simulation.deployed_model().map(Rc::as_ptr);
        if !self.is_in_memory() {
            rescue::remember(simulation.scenario());
        }
        match cause {
            Cause::Restart => self.0.updates.emit(Update::NewHistory),
            Cause::Jump => self.0.updates.emit(Update::Jump),
            Cause::Time | Cause::Person => {}
        }
        if is_edited {
            self.0.model_changed.emit(());
        }
        self.0.updates.emit(Update::Frame(events.into()));
        {
            let mut frames = self.0.frames.borrow_mut();
            (frames.panels.is_due, frames.stage.is_due) = (true, true);
        }
        let at_once = cause != Cause::Time || is_edited;
        if at_once || !self.takes_turns() {
            self.render_live(at_once);
        }
    }

    /// Renders the panels and the stage, if they are behind and it is time.
    pub fn render_live(&self, at_once: bool) {
        if self.0.frames.borrow_mut().panels.begin(at_once, self.has_turn(Job::Panels)) {
            self.0.state_changed.emit(());
        }
        if self.0.frames.borrow_mut().stage.begin(at_once, self.has_turn(Job::Stage)) {
            self.0.stage_changed.emit(());
        }
    }

    /// Renders the stage though the run may not have moved: at once, or on its next turn.
    pub fn render_stage(&self) {
        if self.takes_turns() {
            self.0.frames.borrow_mut().stage = Render { is_due: true, last_ms: f64::MIN };
        } else {
            self.0.stage_changed.emit(());
        }
    }
}

fn is_rare(event: &Event) -> bool {
    use EventKind::*;
    matches!(event.kind, Log(_) | ServerChanged { .. } | JmsServerChanged { .. } | LinkChanged { .. })
}
