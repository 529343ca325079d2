//! A producer's rate as a curve that can be dragged, stretched and started from a preset.

use jms_sandbox_core::domain::catalog::client as attr;
use jms_sandbox_core::domain::{Attributes, MAX_PER_SECOND, RateCurve, RatePoint};
use serde_json::{Value, json};

/// Of a preset, and of the picture of a steady rate.
const USUAL_LENGTH_MS: u64 = 120_000;
/// A preset's peak is this many times its quiet rate.
const PEAK: f64 = 10.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Traffic {
    /// One or more, in the order of time.
    pub points: Vec<RatePoint>,
    pub repeat_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    Steady,
    Ramp,
    Spike,
    WorkingDay,
}

impl Preset {
    /// Each with its name and what it gives.
    pub const ALL: [(Self, &str, &str); 4] = [
        (Self::Steady, "Steady", "The quiet rate, all the time"),
        (Self::Ramp, "Ramp", "Up to ten times the rate, over two minutes"),
        (Self::Spike, "Spike", "Ten times the rate for half a minute, every two minutes"),
        (Self::WorkingDay, "Working day", "Two busy times and a lunch break. An hour takes ten seconds"),
    ];

    /// Seconds, and times the quiet rate.
    fn shape(self) -> &'static [(u64, f64)] {
        match self {
            Self::Steady => &[(0, 1.0)],
            Self::Ramp => &[(0, 1.0), (120, PEAK)],
            Self::Spike => &[(0, 1.0), (20, 1.0), (25, PEAK), (55, PEAK), (60, 1.0), (120, 1.0)],
            Self::WorkingDay => &[
                (0, 1.0),
                (60, 1.0),
                (90, 8.0),
                (110, PEAK),
                (130, 6.0),
                (150, 9.0),
                (180, 4.0),
                (210, 2.0),
                (240, 1.0),
            ],
        }
    }
}

/// To four digits, so that a file stays readable.
pub(super) fn tidy(per_second: f64) -> f64 {
    format!("{:.3e}", per_second.clamp(0.0, MAX_PER_SECOND)).parse().unwrap_or(0.0)
}

impl Traffic {
    /// A producer that pauses between sends shows as the rate that it aims at.
    pub fn of(producer: &Attributes) -> Self {
        let mut points = producer.get(&attr::PER_SECOND).map(RatePoint::all).unwrap_or_default();
        if points.is_empty() {
            let per_second =
                producer.amount(&attr::BURST_SIZE) as f64 * 1000.0 / producer.amount(&attr::EVERY).max(1) as f64;
            points.push(RatePoint { at_ms: 0, per_second: tidy(per_second) });
        }
        Self { repeat_ms: producer.limit(&attr::REPEAT).filter(|_| points.len() > 1), points }
    }

    /// For a `set` of the producer.
    pub fn attributes(&self) -> Value {
        let rate = match self.points[..] {
            [only] if only.per_second > 0.0 => attr::PER_SECOND.normalize(&only.per_second.into()).unwrap_or_default(),
            _ => RatePoint::stored(&self.points),
        };
        json!({ attr::PER_SECOND.name: rate, attr::REPEAT.name: self.repeat_ms.filter(|_| self.points.len() > 1) })
    }

    pub fn curve(&self) -> RateCurve {
        RateCurve::new(&self.points, self.repeat_ms)
    }

    pub fn peak(&self) -> f64 {
        self.points.iter().map(|point| point.per_second).fold(0.0, f64::max)
    }

    /// How much time its picture shows.
    pub fn length_ms(&self) -> u64 {
        let last_ms = self.points[self.points.len() - 1].at_ms;
        self.repeat_ms.map_or(if last_ms == 0 { USUAL_LENGTH_MS } else { last_ms }, |repeat_ms| repeat_ms.max(last_ms))
    }

    /// Where a time of the run lies in that picture. None once it has left it.
    pub fn place_ms(&self, now_ms: u64) -> Option<u64> {
        self.repeat_ms.map(|repeat_ms| now_ms % repeat_ms).or((now_ms <= self.length_ms()).then_some(now_ms))
    }

    /// It repeats, so that it shows whenever in a run it is chosen.
    pub fn like(&self, preset: Preset) -> Self {
        let is_level = self.points.iter().all(|point| point.per_second == self.peak());
        let quiet = Some(self.peak() / if is_level { 1.0 } else { PEAK }).filter(|&rate| rate > 0.0).unwrap_or(1.0);
        let point =
            |&(seconds, times): &(u64, f64)| RatePoint { at_ms: seconds * 1000, per_second: tidy(quiet * times) };
        let points: Vec<_> = preset.shape().iter().map(point).collect();
        Self { repeat_ms: points.last().map(|last| last.at_ms).filter(|&end_ms| end_ms > 0), points }
    }

    /// The same shape, as high as this.
    pub fn with_peak(&self, peak: f64) -> Self {
        let share = |point: &RatePoint| if self.peak() > 0.0 { point.per_second / self.peak() } else { 1.0 };
        let points = self.points.iter().map(|point| RatePoint { per_second: tidy(share(point) * peak), ..*point });
        Self { points: points.collect(), ..*self }
    }

    /// The same shape, as long as this.
    pub fn with_length(&self, length_ms: u64) -> Self {
        let stretched = |at_ms: u64| (at_ms as f64 * length_ms as f64 / self.length_ms() as f64).round() as u64;
        let points = self.points.iter().map(|point| RatePoint { at_ms: stretched(point.at_ms), ..*point });
        Self { points: points.collect(), repeat_ms: self.repeat_ms.map(|_| length_ms) }
    }

    pub fn repeating(&self, repeats: bool) -> Self {
        Self { repeat_ms: repeats.then(|| self.length_ms()), ..self.clone() }
    }

    /// A point cannot pass its neighbours. Without a point at the end, the picture would shrink under the pointer.
    pub fn with_point_at(&self, index: usize, at_ms: u64, per_second: f64) -> Self {
        let (mut moved, is_end) = (self.clone(), index + 1 == self.points.len() && self.repeat_ms.is_none());
        let latest_ms = self.points.get(index + 1).map_or(self.length_ms(), |next| next.at_ms);
        let earliest_ms = index.checked_sub(1).map_or(0, |before| self.points[before].at_ms);
        let at_ms = if is_end { self.points[index].at_ms } else { at_ms.clamp(earliest_ms, latest_ms) };
        moved.points[index] = RatePoint { at_ms, per_second: tidy(per_second) };
        moved
    }

    /// With the new point's index.
    pub fn with_new_point(&self, at_ms: u64, per_second: f64) -> (Self, usize) {
        let mut added = self.clone();
        if let [only @ RatePoint { at_ms: 0, .. }] = self.points[..] {
            added.points.push(RatePoint { at_ms: USUAL_LENGTH_MS, ..only });
            added.repeat_ms = Some(USUAL_LENGTH_MS);
        }
        let at_ms = at_ms.min(self.length_ms());
        let index = added.points.partition_point(|point| point.at_ms <= at_ms);
        added.points.insert(index, RatePoint { at_ms, per_second: tidy(per_second) });
        (added, index)
    }

    /// A new point on the line, halfway to the next or, from the last, to the one before.
    pub fn with_point_beside(&self, index: usize) -> (Self, usize) {
        let other = self.points.get(index + 1).or(self.points.get(index.wrapping_sub(1)));
        let at_ms = self.points[index].at_ms.midpoint(other.map_or(self.length_ms(), |other| other.at_ms));
        self.with_new_point(at_ms, self.curve().per_second_at(at_ms))
    }

    /// The last one stays.
    pub fn without_point(&self, index: usize) -> Self {
        let mut rest = self.clone();
        if rest.points.len() > 1 {
            rest.points.remove(index);
        }
        rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_a_second() -> Traffic {
        Traffic::of(&Attributes::default().with(&attr::EVERY, 500))
    }

    #[test]
    fn every_preset_peaks_at_ten_times_the_rate_whichever_came_before() {
        let mut traffic = two_a_second();
        for (preset, ..) in Preset::ALL.into_iter().rev() {
            traffic = traffic.like(preset);
            let quiet = traffic.points.iter().map(|point| point.per_second).fold(f64::MAX, f64::min);
            assert_eq!((quiet, traffic.peak()), (2.0, if preset == Preset::Steady { 2.0 } else { 20.0 }));
        }
        assert_eq!(traffic.attributes(), json!({ "perSecond": 2, "repeatMs": null }));
    }

    #[test]
    fn a_point_stays_between_its_neighbours_and_above_zero() {
        let spike = two_a_second().like(Preset::Spike);
        assert_eq!(spike.with_point_at(2, 90_000, -3.0).points[2], RatePoint { at_ms: 55_000, per_second: 0.0 });
        assert_eq!(
            spike.with_point_at(5, 999_000, 1e9).points[5],
            RatePoint { at_ms: 120_000, per_second: MAX_PER_SECOND }
        );
    }

    #[test]
    fn a_point_can_be_added_on_the_line_and_taken_away_again() {
        let ramp = two_a_second().like(Preset::Ramp);
        let (added, index) = ramp.with_point_beside(0);
        assert_eq!(
            (added.points[index], added.without_point(index)),
            (RatePoint { at_ms: 60_000, per_second: 11.0 }, ramp)
        );
        assert_eq!(two_a_second().with_point_beside(0).0.points.len(), 3);
        assert_eq!(two_a_second().without_point(0), two_a_second());
    }

    #[test]
    fn stretching_keeps_the_shape() {
        let day = two_a_second().like(Preset::WorkingDay).with_length(86_400_000).with_peak(500.0);
        assert_eq!(
            (day.points[3], day.repeat_ms),
            (RatePoint { at_ms: 11 * 3_600_000, per_second: 500.0 }, Some(86_400_000))
        );
    }
}
