//! A logged series of sends as a producer's rate curve, and measured rates as its consumers' work.

use serde_json::Value;

use super::seen::Counters;
use crate::domain::catalog::MAX_TIME_MS;
use crate::domain::{MAX_PER_SECOND, Operation, RatePoint};

/// For consumers of which nothing is known, as for sample ones.
pub(super) const ASSUMED_WORK_MS: f64 = 300.0;
/// For consumers that took nothing while messages waited.
const STUCK_WORK_MS: f64 = 3_600_000.0;

/// Steps whose areas are the sends in each span, with the shortest span that `most_points` allow. Gives that span too.
pub(super) fn curve(sends_ms: &[u64], most_points: usize) -> (Vec<RatePoint>, u64) {
    let mut span_ms = 1;
    loop {
        let mut points = vec![RatePoint { at_ms: 0, per_second: 0.0 }];
        for sends in sends_ms.chunk_by(|one, next| one / span_ms == next / span_ms) {
            let (at_ms, per_second) = (sends[0] / span_ms * span_ms, sends.len() as f64 * 1000.0 / span_ms as f64);
            // The last span's fall to 0 is taken back if this one follows it at once.
            let follows = points.pop_if(|fall| fall.at_ms == at_ms).is_some();
            if !follows {
                points.push(RatePoint { at_ms, per_second: 0.0 });
            }
            if points.pop_if(|end| follows && end.per_second == per_second).is_none() {
                points.push(RatePoint { at_ms, per_second });
            }
            points.extend([per_second, 0.0].map(|per_second| RatePoint { at_ms: at_ms + span_ms, per_second }));
        }
        if points.len() <= most_points && points.iter().all(|point| point.per_second <= MAX_PER_SECOND) {
            return (points, span_ms);
        }
        span_ms *= 10;
    }
}

/// An evenly spread share of them.
pub(super) fn thinned(sends_ms: &[u64], share: f64) -> Vec<u64> {
    let kept = (sends_ms.len() as f64 * share).round() as u64;
    (0..kept).map(|turn| sends_ms[(turn * sends_ms.len() as u64 / kept) as usize]).collect()
}

/// With three digits.
pub(super) fn steady(per_second: f64) -> Value {
    let rounded: f64 = format!("{:.2e}", per_second.min(MAX_PER_SECOND)).parse().unwrap_or(per_second);
    if rounded.fract() == 0.0 { (rounded as u64).into() } else { rounded.into() }
}

/// How long one of so many consumers takes for a message.
#[derive(Clone, Copy)]
pub(super) enum Work {
    Measured(f64),
    /// They keep up, or nothing is known.
    Assumed(f64),
}

impl Work {
    pub fn of(counters: &Counters, consumers: u64) -> Self {
        let rates =
            counters.rates().filter(|_| counters.latest().paused[Operation::Consumption as usize] != Some(true));
        let flat_out_ms = rates.map(|rates| consumers as f64 * 1000.0 / rates.leaving).unwrap_or(f64::INFINITY);
        match counters.logged.and_then(|logged| logged.work_ms) {
            _ if rates.is_some_and(|rates| rates.is_flat_out) => Self::Measured(flat_out_ms.min(STUCK_WORK_MS)),
            Some(work_ms) => Self::Measured(work_ms.min(MAX_TIME_MS as f64)),
            None => Self::Assumed(ASSUMED_WORK_MS.min(flat_out_ms / 2.0)),
        }
    }

    /// As `workMs`. Short work keeps its tenths, as ten times that are taken in turn.
    pub fn stored(self) -> Value {
        let (Self::Measured(work_ms) | Self::Assumed(work_ms)) = self;
        match (self, (work_ms * 10.0).round() as u64) {
            (Self::Measured(_), tenths @ ..200) if tenths % 10 != 0 => {
                (0..10).map(|turn| (tenths + turn) / 10).collect()
            }
            (Self::Measured(_), _) => (work_ms.round() as u64).into(),
            (Self::Assumed(_), _) => (work_ms as u64).into(),
        }
    }
}
