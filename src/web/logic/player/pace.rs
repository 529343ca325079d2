//! How real time becomes simulated time, for every view that plays.

use serde::{Deserialize, Serialize};

/// Real time that the engine may use in one frame. What does not fit is left for the next.
pub const WORK_MS: f64 = 8.0;
pub const PAUSED_AT_END: &str = "Paused at the scenario's end time. Press play to go on.";
/// A longer gap between frames, as in a hidden tab, is not made up for.
const LONGEST_FRAME_MS: f64 = 250.0;
/// At `Max`: simulated time in one frame at most, and the speed while nothing is on the agenda.
const MAX_LEAP_MS: f64 = 60_000.0;
const MAX_IDLE_SPEED: f64 = 100.0;

/// Part of the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    pub playing: bool,
    pub speed: Speed,
}

impl Controls {
    pub fn new(playing: bool) -> Self {
        Self { playing, speed: Speed::Times(1.0) }
    }
}

/// Stored as a number, or as null for `Max`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Option<f64>", into = "Option<f64>")]
pub enum Speed {
    /// Simulated time for each unit of real time.
    Times(f64),
    Max,
}

impl From<Option<f64>> for Speed {
    fn from(factor: Option<f64>) -> Self {
        factor.map_or(Self::Max, Self::Times)
    }
}

impl From<Speed> for Option<f64> {
    fn from(speed: Speed) -> Self {
        if let Speed::Times(factor) = speed { Some(factor) } else { None }
    }
}

/// The simulated time that is owed below one millisecond, carried from frame to frame.
#[derive(Clone, Copy, Default)]
pub struct Pacer(f64);

impl Pacer {
    /// The simulated time that a frame owes, `elapsed_ms` after the one before.
    pub fn owed_ms(&mut self, speed: Speed, elapsed_ms: f64, is_idle: bool) -> u64 {
        let elapsed_ms = elapsed_ms.clamp(0.0, LONGEST_FRAME_MS);
        let owed_ms = self.0
            + match speed {
                Speed::Times(factor) => elapsed_ms * factor,
                Speed::Max if is_idle => elapsed_ms * MAX_IDLE_SPEED,
                Speed::Max => MAX_LEAP_MS,
            };
        self.0 = owed_ms.fract();
        owed_ms as u64
    }
}
