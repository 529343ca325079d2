//! Play, pause, step and speed.

use super::{INTEREST, Sandbox, Update};
use crate::scenario::Simulation;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Speed {
    /// Simulated time for each unit of real time.
    Times(f64),
    Max,
}

impl Default for Speed {
    fn default() -> Self {
        Self::Times(1.0)
    }
}

impl Sandbox {
    pub fn is_playing(&self) -> bool {
        self.0.playing.get()
    }

    pub fn play(&self) {
        self.0.playing.set(true);
        self.0.controls_changed.emit(());
    }

    pub fn pause(&self) {
        self.0.playing.set(false);
        self.0.controls_changed.emit(());
    }

    /// Pauses, and runs the next thing on the agenda.
    pub fn step(&self) {
        self.pause();
        self.0.live.borrow_mut().step();
        self.publish();
    }

    pub fn speed(&self) -> Speed {
        self.0.speed.get()
    }

    pub fn set_speed(&self, speed: Speed) {
        self.0.speed.set(speed);
        self.0.controls_changed.emit(());
    }

    /// Begins again at time 0 with empty stores. If messages wait, it asks first.
    pub fn restart(&self) {
        self.0.live.replace_with(|live| Simulation::new(live.scenario().clone(), INTEREST));
        self.publish();
        self.0.updates.emit(Update::NewHistory);
    }
}
