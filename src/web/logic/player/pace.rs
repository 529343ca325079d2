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

/// At 1×, the way from one of a story's moments to the next takes at least and at most this long.
const SHORTEST_LEG_MS: u64 = 1200;
const LONGEST_LEG_MS: u64 = 4000;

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

/// The moments of a story, in order. Time passes faster through its long waits, and slower where much happens at once.
#[derive(Clone, Default)]
pub struct Moments {
    times_ms: Vec<u64>,
    /// Real time. A fault may strike at time 0, and the stage is to be seen before it.
    waited_ms: f64,
}

impl Moments {
    pub fn new(times_ms: Vec<u64>) -> Self {
        Self { times_ms, waited_ms: 0.0 }
    }

    /// Lets real time pass. True while a story that begins at time 0 has yet to begin.
    pub fn waits(&mut self, elapsed_ms: f64) -> bool {
        self.waited_ms += elapsed_ms.clamp(0.0, LONGEST_FRAME_MS);
        self.times_ms.first() == Some(&0) && self.waited_ms <= SHORTEST_LEG_MS as f64
    }

    /// How many times faster time passes now, and until when. None outside the story.
    pub fn leg(&self, now_ms: u64) -> Option<(f64, u64)> {
        let next = self.times_ms.partition_point(|&at_ms| at_ms <= now_ms);
        let (from_ms, to_ms) = (self.times_ms[next.checked_sub(1)?], *self.times_ms.get(next)?);
        let length_ms = to_ms - from_ms;
        Some((length_ms as f64 / length_ms.clamp(SHORTEST_LEG_MS, LONGEST_LEG_MS) as f64, to_ms))
    }
}
