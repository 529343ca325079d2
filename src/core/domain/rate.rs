//! A producer's rate over time (LOAD-1, LOAD-3): how it is written, and how many messages it adds up to.

use serde_json::{Value, json};

use super::Attribute;
use super::attribute::{ValueError, describe, scalar_text};
use super::catalog::MAX_TIME_MS;

pub const MAX_PER_SECOND: f64 = 1_000_000.0;
/// A week of minutes, drawn as steps.
pub const MAX_RATE_POINTS: usize = 25_000;

const AT: Attribute = Attribute::number("atMs", 0, MAX_TIME_MS, "ms", "");
const PER_SECOND: &str = "perSecond";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RatePoint {
    pub at_ms: u64,
    pub per_second: f64,
}

/// Why a list is no rate curve. Points are numbered from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CurveError {
    #[error("perSecond must have from 1 to {MAX_RATE_POINTS} points, not {0}")]
    Length(usize),
    #[error("point {point} of perSecond {problem}")]
    Point { point: usize, problem: String },
}

impl RatePoint {
    /// The points of an attribute's stored value. A plain number is one point.
    pub fn all(stored: &Value) -> Vec<Self> {
        let read =
            |point: &Value| Some(Self { at_ms: point[AT.name].as_u64()?, per_second: point[PER_SECOND].as_f64()? });
        let steady = stored.as_f64().map(|per_second| Self { at_ms: 0, per_second });
        stored.as_array().into_iter().flatten().filter_map(read).chain(steady).collect()
    }

    pub fn stored(points: &[Self]) -> Value {
        points
            .iter()
            .map(|point| json!({ AT.name: point.at_ms, PER_SECOND: stored_number(point.per_second) }))
            .collect()
    }

    fn read(written: &Value, earliest_ms: u64) -> Result<Self, String> {
        let shape = || format!("must be like {{atMs: 0, perSecond: 50}}, not {}", describe(written));
        let entries = written.as_object().ok_or_else(shape)?;
        let is = |key: &str, name: &str| key.trim().eq_ignore_ascii_case(name);
        if let Some(stray) = entries.keys().find(|key| !is(key, AT.name) && !is(key, PER_SECOND)) {
            return Err(format!(
                "has the unknown key {}; a point has atMs and perSecond",
                describe(&stray.as_str().into())
            ));
        }
        let get =
            |name| entries.iter().find(|(key, _)| is(key, name)).map(|(_, value)| value).ok_or(format!("needs {name}"));
        let (at, rate) = (get(AT.name)?, get(PER_SECOND)?);
        let at_ms = AT.normalize(at).ok().and_then(|at| at.as_u64());
        let at_ms = at_ms.ok_or_else(|| format!("needs a whole number, 0 or more, as atMs, not {}", describe(at)))?;
        if at_ms < earliest_ms {
            return Err(format!(
                "is at {at_ms} ms, before the one at {earliest_ms} ms; list them in the order of time"
            ));
        }
        let wrong = || format!("needs a rate from 0 to {MAX_PER_SECOND}, not {}", describe(rate));
        Ok(Self { at_ms, per_second: per_second(rate).ok_or_else(wrong)? })
    }
}

fn per_second(written: &Value) -> Option<f64> {
    scalar_text(written)?.trim().replace('_', "").parse().ok().filter(|rate| (0.0..=MAX_PER_SECOND).contains(rate))
}

/// 50, not 50.0.
fn stored_number(number: f64) -> Value {
    if number.fract() == 0.0 { (number as u64).into() } else { number.into() }
}

pub(super) fn stored_form(written: &Value) -> Result<Value, ValueError> {
    let Value::Array(items) = written else {
        let wanted = format!("a number above 0 and up to {MAX_PER_SECOND}, or a list of points");
        let wrong = ValueError::Wrong { name: PER_SECOND, wanted, given: describe(written) };
        return per_second(written).filter(|&rate| rate > 0.0).map(stored_number).ok_or(wrong);
    };
    if !(1..=MAX_RATE_POINTS).contains(&items.len()) {
        return Err(CurveError::Length(items.len()).into());
    }
    let mut points = Vec::<RatePoint>::new();
    for (index, item) in items.iter().enumerate() {
        let read = RatePoint::read(item, points.last().map_or(0, |last| last.at_ms));
        points.push(read.map_err(|problem| CurveError::Point { point: index + 1, problem })?);
    }
    Ok(RatePoint::stored(&points))
}

/// Linear between its points, and level before the first and after the last.
#[derive(Clone, Debug, PartialEq)]
pub struct RateCurve {
    /// From time 0 and, if it repeats, to the end of a round. Each with the messages before it.
    points: Vec<(RatePoint, f64)>,
    repeat_ms: Option<u64>,
}

impl RateCurve {
    /// `given` is in the order of time, and ends by `repeat_ms`.
    pub fn new(given: &[RatePoint], repeat_ms: Option<u64>) -> Self {
        let level =
            |point: Option<&RatePoint>, at_ms| RatePoint { at_ms, per_second: point.map_or(0.0, |it| it.per_second) };
        let repeat_ms = repeat_ms.filter(|_| given.len() > 1);
        let mut points = vec![(level(given.first(), 0), 0.0)];
        for point in given.iter().copied().chain(repeat_ms.map(|end_ms| level(given.last(), end_ms))) {
            let (before, messages) = points[points.len() - 1];
            let span_ms = point.at_ms.saturating_sub(before.at_ms) as f64;
            points.push((point, messages + (before.per_second + point.per_second) * span_ms / 2000.0));
        }
        Self { points, repeat_ms }
    }

    fn messages_a_round(&self) -> f64 {
        self.points[self.points.len() - 1].1
    }

    /// A point, the messages before it, and by how much the rate changes each millisecond after it.
    fn stretch(&self, index: usize) -> (RatePoint, f64, f64) {
        let (point, messages) = self.points[index];
        let next = self.points.get(index + 1).map(|&(next, _)| next).filter(|next| next.at_ms > point.at_ms);
        let slope = next.map_or(0.0, |next| (next.per_second - point.per_second) / (next.at_ms - point.at_ms) as f64);
        (point, messages, slope)
    }

    /// The whole rounds before a time, its stretch, and the time since that began.
    fn locate(&self, at_ms: u64) -> (f64, (RatePoint, f64, f64), f64) {
        let (rounds, at_ms) = self.repeat_ms.map_or((0, at_ms), |round_ms| (at_ms / round_ms, at_ms % round_ms));
        let stretch = self.stretch(self.points.partition_point(|(point, _)| point.at_ms <= at_ms) - 1);
        (rounds as f64, stretch, (at_ms - stretch.0.at_ms) as f64)
    }

    pub fn per_second_at(&self, at_ms: u64) -> f64 {
        let (_, (point, _, slope), since_ms) = self.locate(at_ms);
        point.per_second + slope * since_ms
    }

    /// The area under it from time 0.
    pub fn messages_before(&self, at_ms: u64) -> f64 {
        let (rounds, (point, messages, slope), since_ms) = self.locate(at_ms);
        rounds * self.messages_a_round() + messages + (point.per_second + slope * since_ms / 2.0) * since_ms / 1000.0
    }

    /// When the area begins to exceed this many messages. None if it never does.
    pub fn time_of_ms(&self, mut messages: f64) -> Option<f64> {
        // A steady rate is one point, after the one at time 0.
        if let [(RatePoint { per_second, .. }, _), (RatePoint { at_ms: 0, .. }, _)] = self.points[..] {
            return (per_second > 0.0).then(|| messages * 1000.0 / per_second);
        }
        let mut begins_ms = 0.0;
        if let Some(round_ms) = self.repeat_ms {
            let each = Some(self.messages_a_round()).filter(|&each| each > 0.0)?;
            // A hair's breadth below a whole round is the next one's first message, which may come after a pause.
            let rounds = (messages / each + 1e-12).floor();
            (begins_ms, messages) = (rounds * round_ms as f64, (messages - rounds * each).max(0.0));
        }
        let index = self.points.partition_point(|&(_, before)| before <= messages + 1e-9) - 1;
        let (RatePoint { at_ms, per_second }, before, slope) = self.stretch(index);
        let area = (messages - before).max(0.0) * 1000.0;
        let since_ms = match slope {
            0.0 if per_second == 0.0 => self.repeat_ms.map(|_| 0.0)?,
            0.0 => area / per_second,
            _ if area == 0.0 => 0.0,
            _ => 2.0 * area / (per_second + (per_second * per_second + 2.0 * slope * area).max(0.0).sqrt()),
        };
        Some(begins_ms + at_ms as f64 + since_ms)
    }
}
