//! The run loop: play, pause, step, speed and restart.

use gloo::render::{AnimationFrame, request_animation_frame};

use super::frames::Cause;
use super::pace::{Speed, WORK_MS, real_ms};
use super::{INTEREST, Question, Sandbox};
use crate::storage::Controls;
use crate::widgets::counted;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sim::history::History;

/// Engine steps between looks at the real clock.
const SLICE: u64 = 100;

#[derive(Default)]
pub(super) struct Clock {
    controls: Controls,
    /// Simulated time that is owed, below one millisecond.
    fraction_ms: f64,
    ticked_at_ms: f64,
    /// The scenario's `untilMs` still lies ahead, and will pause the run.
    stops_at_end: bool,
    next_tick: Option<AnimationFrame>,
}

impl Sandbox {
    pub fn is_playing(&self) -> bool {
        self.controls().playing
    }

    pub fn play(&self) {
        if !self.refuses_change() {
            self.set_controls(Controls { playing: true, ..self.controls() });
        }
    }

    pub fn pause(&self) {
        self.set_controls(Controls { playing: false, ..self.controls() });
    }

    /// Pauses, and runs the next thing on the agenda.
    pub fn step(&self) {
        if self.refuses_change() {
            return;
        }
        self.pause();
        let stepped = !self.can_go_on() || self.go_on(History::step);
        self.publish(Cause::Person);
        if !stepped {
            self.notify("Nothing is left to do: no client or script step is waiting for its turn.");
        }
    }

    /// In the past, the edit that mended a broken domain may lie ahead.
    fn can_go_on(&self) -> bool {
        self.0.live.borrow().can_run() || self.is_in_past()
    }

    pub fn speed(&self) -> Speed {
        self.controls().speed.map_or(Speed::Max, Speed::Times)
    }

    pub fn set_speed(&self, speed: Speed) {
        let speed = if let Speed::Times(factor) = speed { Some(factor) } else { None };
        self.set_controls(Controls { speed, ..self.controls() });
    }

    /// Begins again at time 0 with empty stores. If messages wait, it asks first.
    pub fn restart(&self) {
        if self.refuses_change() {
            return;
        }
        self.return_to_now();
        let ledger = self.0.live.borrow().engine().ledger();
        let held = ledger.waiting + ledger.in_flight + ledger.stranded;
        if held == 0 {
            return self.begin_again();
        }
        self.ask(Question {
            title: "Restart from the beginning?".into(),
            text: format!(
                "The clock goes back to 0 and the stores are emptied, which deletes {}.",
                counted(held, "message")
            ),
            details: Vec::new(),
            confirm: self.action("Restart", Self::begin_again),
        });
    }

    fn begin_again(&self) {
        self.replace_live(Simulation::new(self.scenario(), INTEREST));
        self.reset_clock(self.controls());
        self.rewrite_store();
        self.publish(Cause::Restart);
    }

    pub(super) fn controls(&self) -> Controls {
        self.0.clock.borrow().controls
    }

    fn set_controls(&self, controls: Controls) {
        if std::mem::replace(&mut self.0.clock.borrow_mut().controls, controls) != controls {
            self.0.controls_changed.emit(());
            self.publish(Cause::Person);
        }
    }

    /// For a new history.
    pub(super) fn reset_clock(&self, controls: Controls) {
        let mut clock = self.0.clock.borrow_mut();
        (clock.controls, clock.fraction_ms) = (controls, 0.0);
        clock.stops_at_end = self.0.live.borrow().now_ms() == 0;
    }

    pub(super) fn request_tick(&self) {
        let sandbox = self.clone();
        self.0.clock.borrow_mut().next_tick = Some(request_animation_frame(move |at_ms| sandbox.tick(at_ms)));
    }

    fn tick(&self, at_ms: f64) {
        let before_ms = std::mem::replace(&mut self.0.clock.borrow_mut().ticked_at_ms, at_ms);
        // A question names counts, which must still hold when it is answered.
        let is_held = self.0.switching.get() || self.is_asking() || !self.can_go_on();
        self.next_turn();
        self.set_out();
        self.follow_writer();
        if self.is_playing() && !is_held {
            self.run_for(at_ms - before_ms);
        }
        self.send_frame();
        self.render_live(false);
        self.request_tick();
    }

    fn run_for(&self, elapsed_ms: f64) {
        let (target_ms, is_end) = self.target(elapsed_ms);
        let deadline_ms = real_ms() + WORK_MS;
        let mut arrived = false;
        while !arrived && self.gather() && real_ms() < deadline_ms {
            arrived = self.go_on(|history, live| history.advance(live, target_ms, SLICE));
        }
        self.publish(Cause::Time);
        if arrived && is_end {
            self.0.clock.borrow_mut().stops_at_end = false;
            self.pause();
            self.notify("Paused at the scenario's end time. Press play to go on.");
        }
    }

    /// The simulated time to reach in this frame, and whether that is the scenario's end.
    fn target(&self, elapsed_ms: f64) -> (u64, bool) {
        let (live, mut clock) = (self.0.live.borrow(), self.0.clock.borrow_mut());
        let speed = clock.controls.speed.map_or(Speed::Max, Speed::Times);
        let owed_ms = clock.fraction_ms + speed.owed_ms(elapsed_ms, live.next_ms().is_none());
        clock.fraction_ms = owed_ms.fract();
        let (now_ms, target_ms) = (live.now_ms(), live.now_ms().saturating_add(owed_ms as u64));
        let Some(end_ms) = live.scenario().until_ms else { return (target_ms, false) };
        clock.stops_at_end = now_ms < end_ms || (now_ms == end_ms && clock.stops_at_end);
        if clock.stops_at_end && target_ms >= end_ms { (end_ms, true) } else { (target_ms, false) }
    }
}
