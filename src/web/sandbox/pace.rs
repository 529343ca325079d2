//! How real time becomes simulated time, for every view that plays.

/// Real time that the engine may use in one frame. What does not fit is left for the next.
pub(crate) const WORK_MS: f64 = 8.0;
/// A longer gap between frames, as in a hidden tab, is not made up for.
const LONGEST_FRAME_MS: f64 = 250.0;
/// At `Max`: simulated time in one frame at most, and the speed while nothing is on the agenda.
const MAX_LEAP_MS: f64 = 60_000.0;
const MAX_IDLE_SPEED: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Speed {
    /// Simulated time for each unit of real time.
    Times(f64),
    Max,
}

impl Speed {
    /// The simulated time that a frame owes, `elapsed_ms` after the one before.
    pub fn owed_ms(self, elapsed_ms: f64, is_idle: bool) -> f64 {
        let elapsed_ms = elapsed_ms.clamp(0.0, LONGEST_FRAME_MS);
        match self {
            Self::Times(factor) => elapsed_ms * factor,
            Self::Max if is_idle => elapsed_ms * MAX_IDLE_SPEED,
            Self::Max => MAX_LEAP_MS,
        }
    }
}

pub(crate) fn real_ms() -> f64 {
    gloo::utils::window().performance().expect("a window has a performance clock").now()
}
