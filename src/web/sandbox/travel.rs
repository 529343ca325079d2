//! Time travel. In the past, the live run is a replay and nothing is stored; acting there makes it the present.

use std::cell::Ref;

use super::frames::Cause;
use super::pace::real_ms;
use super::{Sandbox, Update};
use crate::widgets::seconds;
use jms_sandbox_core::engine::Event;
use jms_sandbox_core::explain::Recent;
use jms_sandbox_core::explain::journey::Trace;
use jms_sandbox_core::jms::MessageId;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sim::history::History;

/// In the past, what is recent is found by replaying at least this many steps.
const RECALLED_STEPS: u64 = 2000;
/// Real time for following a journey, between two renders.
const TRACE_MS: f64 = 20.0;

#[derive(Clone, Copy)]
enum Trip {
    To(u64),
    StepBack,
}

pub(super) struct Travel {
    pub history: History,
    /// The present's.
    recent: Recent,
    /// The past's, once it has been asked for.
    recalled: Option<Recent>,
    /// The run leaves the present only when all of that is stored, so trips may have to wait.
    waiting: Vec<Trip>,
    /// Counts the jumps.
    leg: u64,
}

impl Travel {
    pub fn new(run: &mut Simulation) -> Self {
        Self { history: History::new(run), recent: Recent::default(), recalled: None, waiting: Vec::new(), leg: 0 }
    }

    pub fn begin_anew(&mut self, run: &mut Simulation) {
        *self = Self { leg: self.leg + 1, ..Self::new(run) };
    }

    pub fn hear(&mut self, event: &Event) {
        let recent = if self.history.present().is_some() { self.recalled.as_mut() } else { Some(&mut self.recent) };
        recent.into_iter().for_each(|recent| recent.hear(event));
    }
}

impl Sandbox {
    pub fn history(&self) -> Ref<'_, History> {
        Ref::map(self.0.travel.borrow(), |travel| &travel.history)
    }

    pub fn is_in_past(&self) -> bool {
        self.history().present().is_some()
    }

    /// Pauses, and shows the run as it was at this time. The present's time, or a later one, is the way back.
    pub fn seek(&self, at_ms: u64) {
        self.0.travel.borrow_mut().waiting.clear();
        self.request(Trip::To(at_ms));
    }

    /// Pauses, and takes back the last step or action.
    pub fn step_back(&self) {
        self.request(Trip::StepBack);
    }

    pub fn return_to_now(&self) {
        self.0.travel.borrow_mut().waiting.clear();
        if self.is_in_past() {
            self.jump(History::return_to_present);
        }
    }

    fn request(&self, trip: Trip) {
        self.pause();
        self.0.travel.borrow_mut().waiting.push(trip);
        self.set_out();
    }

    /// Makes the trips that wait, if it can.
    pub(super) fn set_out(&self) {
        if !self.is_stored() || self.0.switching.get() || self.is_asking() {
            return;
        }
        let trips = std::mem::take(&mut self.0.travel.borrow_mut().waiting);
        if trips.is_empty() {
            return;
        }
        self.jump(|history, live| {
            for trip in trips {
                match trip {
                    Trip::To(at_ms) => history.seek(live, at_ms),
                    Trip::StepBack => _ = history.step_back(live),
                }
            }
        });
    }

    fn jump(&self, go: impl FnOnce(&mut History, &mut Simulation)) {
        {
            let travel = &mut *self.0.travel.borrow_mut();
            go(&mut travel.history, &mut self.0.live.borrow_mut());
            (travel.recalled, travel.leg) = (None, travel.leg + 1);
        }
        self.publish(Cause::Jump);
        self.0.controls_changed.emit(());
    }

    /// Moves the run forward through its history, which from the past may reach the present.
    pub(super) fn go_on<T>(&self, go: impl FnOnce(&mut History, &mut Simulation) -> T) -> T {
        let was_in_past = self.is_in_past();
        let outcome = go(&mut self.0.travel.borrow_mut().history, &mut self.0.live.borrow_mut());
        if was_in_past && !self.is_in_past() {
            self.forget_replayed_events();
            self.0.controls_changed.emit(());
        }
        outcome
    }

    /// The one place where a person changes the run. The caller publishes the change.
    pub(super) fn change<T>(&self, action: impl FnOnce(&mut Simulation) -> T) -> T {
        if self.is_in_memory() {
            return action(&mut self.0.live.borrow_mut());
        }
        self.fork();
        self.0.travel.borrow_mut().history.act(&mut self.0.live.borrow_mut(), action)
    }

    /// Makes the past the present. The next commit has the difference in the stores.
    pub(super) fn fork(&self) {
        if !self.is_in_past() {
            return;
        }
        let recent = self.recent().clone();
        let (abandoned, now) = {
            let (travel, live) = (&mut *self.0.travel.borrow_mut(), &mut *self.0.live.borrow_mut());
            (travel.recent, travel.recalled) = (recent, None);
            (travel.history.fork(live).expect("the run is in the past"), live.moment())
        };
        self.store_difference_from(&abandoned);
        let mut text = format!(
            "The run goes on from here. The {} that followed are discarded.",
            seconds(abandoned.now_ms() - now.at_ms)
        );
        if **abandoned.scenario() != *self.scenario() {
            self.0.edits.borrow_mut().keep_for_undo(abandoned.scenario().clone());
            text += " Undo can bring back the edits made in them.";
        }
        self.0.updates.emit(Update::Fork(now));
        self.0.controls_changed.emit(());
        self.notify(text);
    }

    /// The latest decisions and messages, at the time that is shown.
    pub fn recent(&self) -> Ref<'_, Recent> {
        if self.is_in_past() && self.0.travel.borrow().recalled.is_none() {
            let mut recalled = Recent::default();
            self.history().recall(&self.0.live.borrow(), RECALLED_STEPS, |event| recalled.hear(event));
            self.0.travel.borrow_mut().recalled = Some(recalled);
        }
        Ref::map(self.0.travel.borrow(), |travel| match (travel.history.present(), &travel.recalled) {
            (Some(_), Some(recalled)) => recalled,
            _ => &travel.recent,
        })
    }

    /// Changes whenever a `Trace` must begin again.
    pub fn leg(&self) -> u64 {
        self.0.travel.borrow().leg
    }

    pub fn trace(&self, id: MessageId) -> Trace {
        Trace::new(&self.history(), id)
    }

    /// Works on a trace for a short while. True when it has caught up.
    pub fn pursue(&self, trace: &mut Trace) -> bool {
        let (history, live, deadline_ms) = (self.history(), self.0.live.borrow(), real_ms() + TRACE_MS);
        while !trace.pursue(&history, &live) {
            if real_ms() > deadline_ms {
                return false;
            }
        }
        true
    }
}
