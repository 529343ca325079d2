//! When a producer's sends fall due (LOAD-1 to LOAD-4), and those that wait in it (LOAD-5).

use std::rc::Rc;

use rand::RngExt;
use rand_distr::Exp1;

use super::check::ClientChecker;
use crate::domain::catalog::{MAX_TIME_MS, client as attr};
use crate::domain::{Attributes, RateCurve, RatePoint, Severity};
use crate::engine::ChunkMap;
use crate::engine::random::Stream;
use crate::rule::Rule;

/// More sends than this in one instant would keep the clock still for minutes.
const MAX_SENDS_AT_ONCE: u64 = 100_000_000;

/// None for a producer that only pauses between its sends.
pub(super) fn rate_curve(attributes: &Attributes) -> Option<Rc<RateCurve>> {
    let mut points = attributes.get(&attr::PER_SECOND).map(RatePoint::all).unwrap_or_default();
    if let (true, every_ms @ 1..) = (points.is_empty() && is_poisson(attributes), attributes.amount(&attr::EVERY)) {
        let per_second = attributes.amount(&attr::BURST_SIZE) as f64 * 1000.0 / every_ms as f64;
        points.push(RatePoint { at_ms: 0, per_second });
    }
    (!points.is_empty()).then(|| Rc::new(RateCurve::new(&points, attributes.limit(&attr::REPEAT))))
}

fn is_poisson(attributes: &Attributes) -> bool {
    attributes.is(&attr::ARRIVALS, "Poisson")
}

#[derive(Clone)]
pub(super) struct Pace {
    curve: Option<Rc<RateCurve>>,
    every_ms: u64,
    is_poisson: bool,
    burst_size: u64,
    draws: Stream,
    /// The next arrival's place on the curve, in messages: where it began, and how far it has come since. They are kept
    /// apart so that a late start costs no precision. None until it begins.
    place: Option<(f64, f64)>,
    /// None if the curve has no more.
    next_ms: Option<u64>,
}

impl Pace {
    pub fn new(draws: Stream) -> Self {
        Self { curve: None, every_ms: 0, is_poisson: false, burst_size: 1, draws, place: None, next_ms: Some(0) }
    }

    pub fn configure(&mut self, attributes: &Attributes, curve: &Option<Rc<RateCurve>>, now_ms: u64) {
        let old = std::mem::replace(&mut self.curve, curve.clone());
        (self.every_ms, self.burst_size) = (attributes.amount(&attr::EVERY), attributes.amount(&attr::BURST_SIZE));
        self.is_poisson = is_poisson(attributes);
        match (old, curve, self.place) {
            (None, None, _) => self.next_ms = self.next_ms.min(Some(now_ms + self.every_ms)),
            (Some(old), Some(new), _) if old == *new => {}
            // What was left of the gap is covered at the new rate.
            (Some(old), Some(new), Some((began, come))) => self
                .move_to((new.messages_before(now_ms), (began + come - old.messages_before(now_ms)).max(0.0)), now_ms),
            _ => (self.place, self.next_ms) = (None, Some(0)),
        }
    }

    /// Whether sends fall due while it is blocked.
    pub fn is_open_loop(&self) -> bool {
        self.curve.is_some()
    }

    /// Whether a blocked send puts it behind for good.
    pub fn is_pausing(&self) -> bool {
        self.curve.is_none() && self.every_ms > 0
    }

    /// It may lie in the past.
    pub fn next_ms(&self) -> Option<u64> {
        self.next_ms
    }

    /// Until it next starts, nothing falls due.
    pub fn stop(&mut self) {
        if self.place.take().is_some() {
            self.next_ms = Some(0);
        }
    }

    /// The size of the next burst, if that is due.
    #[inline(always)]
    pub fn take_due(&mut self, now_ms: u64) -> Option<u64> {
        if self.next_ms? > now_ms {
            return None;
        }
        let Some(curve) = &self.curve else {
            self.next_ms = Some(now_ms + self.every_ms);
            return Some(self.burst_size);
        };
        let Some((began, come)) = self.place else {
            let place = (curve.messages_before(now_ms), if self.is_poisson { self.gap() } else { 0.0 });
            self.move_to(place, now_ms);
            return self.take_due(now_ms);
        };
        let place = (began, come + self.gap());
        self.move_to(place, now_ms);
        Some(self.burst_size)
    }

    /// In messages. Drawn so, the same numbers make the arrivals at any rate.
    fn gap(&mut self) -> f64 {
        self.burst_size as f64 * if self.is_poisson { self.draws.sample(Exp1) } else { 1.0 }
    }

    fn move_to(&mut self, place: (f64, f64), now_ms: u64) {
        let exact_ms = self.curve.as_ref().and_then(|curve| curve.time_of_ms(place.0 + place.1));
        // A whole millisecond must not fall into the one before through a rounding error.
        let on_clock = |exact_ms: f64| ((exact_ms * (1.0 + 1e-15) + 1e-6) as i64 as u64).max(now_ms);
        (self.place, self.next_ms) = (Some(place), exact_ms.filter(|&at_ms| at_ms <= MAX_TIME_MS as f64).map(on_clock));
    }
}

/// The sends that have fallen due and are not made yet, oldest first.
#[derive(Clone, Default)]
pub(super) struct DueSends {
    count: u64,
    /// A time, and how many fell due then. A producer that keeps up needs no more than this.
    oldest: (u64, u64),
    later: ChunkMap<u64, u64>,
}

impl DueSends {
    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn oldest_ms(&self) -> Option<u64> {
        (self.count > 0).then_some(self.oldest.0)
    }

    #[inline]
    pub fn push(&mut self, due_ms: u64, count: u64) {
        if self.count == 0 || self.oldest.0 == due_ms {
            self.oldest = (due_ms, self.oldest.1 + count);
        } else {
            self.later.insert(due_ms, self.later.get(&due_ms).unwrap_or(&0) + count);
        }
        self.count += count;
    }

    /// When the oldest fell due.
    #[inline]
    pub fn pop(&mut self) -> Option<u64> {
        let due_ms = self.oldest_ms()?;
        (self.count, self.oldest.1) = (self.count - 1, self.oldest.1 - 1);
        if self.oldest.1 == 0 && self.count > 0 {
            self.oldest = *self.later.first()?;
            self.later.remove(&self.oldest.0);
        }
        Some(due_ms)
    }
}

pub(super) fn check(checker: &mut ClientChecker) {
    let values = checker.attributes;
    let points = values.get(&attr::PER_SECOND).map(RatePoint::all).unwrap_or_default();
    let in_all = values.limit(&attr::COUNT).map(|count| count * values.amount(&attr::INSTANCES));
    if values.has(&attr::PER_SECOND) && values.has(&attr::EVERY) {
        let message = "Its pace is everyMs or perSecond, never both.";
        checker.report(Severity::Error, &attr::PER_SECOND, Rule::LOAD_1, message, "Remove one of them.");
    } else if values.amount(&attr::EVERY) == 0 && in_all.is_none_or(|count| count > MAX_SENDS_AT_ONCE) {
        let message = format!(
            "With everyMs 0 it sends everything in one instant, which needs a count of at most {MAX_SENDS_AT_ONCE}."
        );
        checker.report(Severity::Error, &attr::EVERY, Rule::None, message, "Set a count, or a time between sends.");
    }
    if let Some((repeat_ms, last)) =
        values.limit(&attr::REPEAT).zip(points.last()).filter(|(ms, last)| *ms < last.at_ms)
    {
        let message = format!("Its repeatMs is {repeat_ms}, but its perSecond has a point at {} ms.", last.at_ms);
        checker.report(Severity::Error, &attr::REPEAT, Rule::LOAD_3, message, "Repeat after the last point.");
    }
}
