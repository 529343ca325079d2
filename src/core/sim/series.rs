//! A run's counters over time. They are part of the simulation, so a checkpoint has exactly its own past.

mod chart;
mod csv;
mod flow;
mod load;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::rc::Rc;

pub use chart::{Axis, Chart, ChartMark, ChartNote, ChartedRun, Column, ColumnRole, Unit};
pub use csv::csv_text;
pub use flow::ShareBy;

use super::runtime::Runtime;
use super::workload::Usage;
use crate::domain::MemberId;
use crate::engine::{Engine, Histogram};
use crate::scenario::CommandKind;

const FIRST_INTERVAL_MS: u64 = 1000;
/// Beyond this, the intervals are joined in pairs, which loses no count and no peak.
const MOST_INTERVALS: usize = 120;
/// Beyond this, the oldest are dropped.
const MOST_MARKS: usize = 200;
const PERCENTILES: [u64; 3] = [50, 95, 99];

/// The counters before anything happened at `at_ms`.
#[derive(Clone, Default)]
struct SeriesSample {
    at_ms: u64,
    sent: u64,
    consumed: u64,
    /// The most messages, current and pending, held at once since the sample before: by all members together.
    peak: u64,
    /// And by each that held any, by id.
    member_peaks: Vec<(MemberId, u64)>,
    /// End to end, of what was acknowledged since the sample before, and its `PERCENTILES`.
    latency: Histogram,
    percentiles_ms: Option<[u64; 3]>,
    /// By `AppId`.
    usages: Vec<Usage>,
}

#[derive(Clone)]
pub(super) struct Series {
    samples: Rc<Vec<Rc<SeriesSample>>>,
    marks: Rc<Vec<ChartMark>>,
    interval_ms: u64,
    next_ms: u64,
}

impl SeriesSample {
    fn of(engine: &Engine, at_ms: u64) -> Self {
        let ((peak, member_peaks), ledger) = (engine.peaks(), engine.ledger());
        Self {
            at_ms,
            sent: ledger.sent,
            consumed: ledger.consumed,
            peak,
            member_peaks: member_peaks.collect(),
            ..Self::default()
        }
    }

    /// As one interval with the one before it.
    fn joined_with(&self, earlier: &Self) -> Self {
        let mut member_peaks = [&self.member_peaks[..], &earlier.member_peaks].concat();
        member_peaks.sort_unstable_by_key(|&(member, peak)| (member, Reverse(peak)));
        member_peaks.dedup_by_key(|&mut (member, _)| member);
        let mut latency = self.latency.clone();
        latency.add(&earlier.latency);
        Self { peak: self.peak.max(earlier.peak), member_peaks, ..self.clone() }.with_latency(latency)
    }

    fn with_latency(self, latency: Histogram) -> Self {
        Self { percentiles_ms: latency.percentiles_ms(PERCENTILES), latency, ..self }
    }

    fn peak_of(&self, member: MemberId) -> u64 {
        let found = self.member_peaks.binary_search_by_key(&member, |&(member, _)| member);
        found.map_or(0, |index| self.member_peaks[index].1)
    }
}

impl Series {
    pub fn new(is_wanted: bool) -> Self {
        Self {
            samples: Rc::default(),
            marks: Rc::default(),
            interval_ms: FIRST_INTERVAL_MS,
            next_ms: if is_wanted { 0 } else { u64::MAX },
        }
    }

    pub fn mark(&mut self, at_ms: u64, kind: CommandKind, text: impl FnOnce() -> String) {
        if self.next_ms != u64::MAX {
            let marks = Rc::make_mut(&mut self.marks);
            marks.drain(..marks.len().saturating_sub(MOST_MARKS - 1));
            marks.push(ChartMark { at_ms, kind, text: text().chars().take(80).collect::<String>().into() });
        }
    }

    /// Call it before the clock moves.
    #[inline(always)]
    pub fn reach(&mut self, to_ms: u64, runtime: &mut Runtime) {
        if to_ms >= self.next_ms && self.next_ms != u64::MAX {
            self.sample_until(to_ms, runtime);
        }
    }

    fn sample_until(&mut self, to_ms: u64, Runtime { engine, workloads, .. }: &mut Runtime) {
        let samples = Rc::make_mut(&mut self.samples);
        if samples.is_empty() {
            // What was sent by hand before the clock first moved belongs to the first interval.
            samples.push(Rc::new(SeriesSample { sent: 0, consumed: 0, ..SeriesSample::of(engine, engine.now_ms()) }));
            engine.begin_intervals();
        }
        loop {
            self.next_ms = samples[samples.len() - 1].at_ms.saturating_add(self.interval_ms);
            if self.next_ms > to_ms || self.next_ms == u64::MAX {
                return;
            }
            let sample =
                SeriesSample { usages: workloads.each_usage(self.next_ms), ..SeriesSample::of(engine, self.next_ms) };
            samples.push(Rc::new(sample.with_latency(engine.next_interval())));
            if samples.len() > MOST_INTERVALS {
                let joined = samples[1..].chunks_exact(2).map(|pair| Rc::new(pair[1].joined_with(&pair[0])));
                *samples = samples[..1].iter().cloned().chain(joined).collect();
                self.interval_ms *= 2;
            }
        }
    }
}
