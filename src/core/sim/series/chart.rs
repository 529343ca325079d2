//! The four charts as plain tables, for one run or for two on one clock.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::SeriesSample;
use crate::domain::MemberId;
use crate::plural::seconds;
use crate::sim::Simulation;
use crate::sort::OrderBy;

/// The backlog chart of one run draws this many members, those with the highest peaks.
const MOST_MEMBER_LINES: usize = 5;
const OLDEST_UNFINISHED: &str = "Oldest unfinished";
const PERCENTILES: [(u64, &str); 5] = [(50, "Median"), (90, "p90"), (95, "p95"), (99, "p99"), (100, "Longest")];

#[derive(Clone, Copy)]
pub struct ChartedRun<'a> {
    /// Empty for a run that is charted alone.
    pub name: &'a str,
    pub simulation: &'a Simulation,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    pub title: &'static str,
    /// Of the columns that are drawn.
    pub unit: &'static str,
    pub axis: Axis,
    pub columns: Vec<Column>,
    pub notes: Vec<ChartNote>,
}

/// What must be read with the figures.
#[derive(Clone, Debug, PartialEq)]
pub struct ChartNote {
    pub text: String,
    pub is_warning: bool,
}

/// What the rows are.
#[derive(Clone, Debug, PartialEq)]
pub enum Axis {
    TimesMs(Vec<u64>),
    Names(&'static str, Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub role: ColumnRole,
    /// The run's index or, in a chart of one run, the line's.
    pub colour: usize,
    /// One for each row.
    pub values: Rc<[Option<f64>]>,
    /// How it stands now, where the last row does not tell.
    pub present: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnRole {
    Main,
    /// Drawn faintly, to measure the main one against.
    Reference,
    /// Only in the table.
    Detail,
}

impl ChartedRun<'_> {
    fn column(&self, what: &str, role: ColumnRole, colour: usize, values: Rc<[Option<f64>]>) -> Column {
        Column { name: self.named(what), role, colour, values, present: None }
    }

    fn named(&self, what: &str) -> String {
        if self.name.is_empty() { what.to_owned() } else { format!("{}: {what}", self.name) }
    }

    fn samples(&self) -> impl Iterator<Item = &SeriesSample> {
        self.simulation.series().samples.iter().map(|sample| &**sample)
    }

    /// By member: what it received, and what its distributed destination did. Plain destinations count as one group.
    fn received(&self) -> IndexMap<&str, (u64, u64)> {
        let engine = self.simulation.engine();
        let topology = engine.topology();
        let received = |member| engine.member_statistics(member).received_in_run;
        let mut totals = BTreeMap::<_, u64>::new();
        topology.members.iter().for_each(|(id, member)| *totals.entry(member.distributed).or_default() += received(id));
        let members =
            topology.members.iter().map(|(id, member)| (&*member.name, (received(id), totals[&member.distributed])));
        let (used, unused): (Vec<_>, Vec<_>) = members.partition(|(_, (_, total))| *total > 0);
        used.into_iter().chain(unused).collect()
    }
}

impl Chart {
    pub fn all(runs: &[ChartedRun]) -> [Self; 4] {
        [Self::share(runs), Self::backlog(runs), Self::throughput(runs), Self::latency(runs)]
    }

    fn share(runs: &[ChartedRun]) -> Self {
        let received: Vec<_> = runs.iter().map(ChartedRun::received).collect();
        let names: IndexSet<&str> = received.iter().flat_map(IndexMap::keys).copied().collect();
        let mut columns = Vec::new();
        for (index, (run, received)) in runs.iter().zip(&received).enumerate() {
            let values = |read: fn(f64, f64) -> Option<f64>| {
                names
                    .iter()
                    .map(|name| received.get(name).and_then(|&(own, all)| read(own as f64, all as f64)))
                    .collect()
            };
            columns.push(run.column(
                "share (%)",
                ColumnRole::Main,
                index,
                values(|own, all| (all > 0.0).then(|| own * 100.0 / all)),
            ));
            columns.push(run.column("received", ColumnRole::Detail, index, values(|own, _| Some(own))));
        }
        let axis = Axis::Names("Member", names.into_iter().map(str::to_owned).collect());
        Self { title: "Share", unit: "%", axis, columns, notes: Vec::new() }
    }

    /// Each row is the most that was held in the interval that ends at its time (LAT-4).
    fn backlog(runs: &[ChartedRun]) -> Self {
        let (mut times, mut columns, mut empty_columns) = (Vec::new(), Vec::new(), Vec::new());
        for (index, run) in runs.iter().enumerate() {
            let engine = run.simulation.engine();
            let mut now = SeriesSample::of(engine, engine.now_ms());
            if let Some(last) = run.samples().last().filter(|last| last.at_ms == now.at_ms) {
                now = now.joined_with(last);
            }
            let samples: Vec<_> = run.samples().filter(|sample| sample.at_ms < now.at_ms).chain([&now]).collect();
            times = samples.iter().map(|sample| sample.at_ms).collect();
            let values =
                |read: &dyn Fn(&SeriesSample) -> u64| samples.iter().map(|sample| Some(read(sample) as f64)).collect();
            let total = run.column("total", ColumnRole::Main, index, values(&|sample| sample.peak));
            columns.push(Column { present: Some(engine.messages_held() as f64), ..total });

            let mut peaks = BTreeMap::<_, u64>::new();
            for &(member, count) in samples.iter().flat_map(|sample| &sample.member_peaks) {
                peaks.entry(member).and_modify(|peak| *peak = count.max(*peak)).or_insert(count);
            }
            let mut highest: Vec<_> = peaks.keys().copied().collect();
            highest.order_by_key(|member| std::cmp::Reverse(peaks[member]));
            highest.truncate(if runs.len() == 1 && peaks.len() > 1 { MOST_MEMBER_LINES } else { 0 });
            let (mut colour, members) = (index, &engine.topology().members);
            for &member in peaks.keys() {
                let role = if highest.contains(&member) { ColumnRole::Reference } else { ColumnRole::Detail };
                colour += usize::from(role == ColumnRole::Reference);
                let column = run.column(&members[member].name, role, colour, values(&|sample| sample.peak_of(member)));
                let statistics = engine.member_statistics(member);
                let held = statistics.current.messages + statistics.pending.messages;
                columns.push(Column { present: Some(held as f64), ..column });
            }
            let (zeros, is_empty): (Rc<_>, _) = (values(&|_| 0), |member: &&MemberId| !peaks.contains_key(member));
            let empty = members.ids().iter().filter(is_empty);
            empty_columns
                .extend(empty.map(|&id| run.column(&members[id].name, ColumnRole::Detail, index, zeros.clone())));
        }
        // They come last, as the page shows only the first columns.
        columns.append(&mut empty_columns);
        Self { title: "Backlog", unit: "messages", axis: Axis::TimesMs(times), columns, notes: Vec::new() }
    }

    /// Each row is the mean over the interval that ends at its time.
    fn throughput(runs: &[ChartedRun]) -> Self {
        let (mut times, mut columns) = (Vec::new(), Vec::new());
        for (index, run) in runs.iter().enumerate() {
            let intervals = || run.samples().zip(run.samples().skip(1));
            times = intervals().map(|(_, end)| end.at_ms).collect();
            let rates = |count: fn(&SeriesSample) -> u64| {
                let rate = |(start, end): (&SeriesSample, &SeriesSample)| {
                    (count(end) - count(start)) as f64 * 1000.0 / (end.at_ms - start.at_ms) as f64
                };
                intervals().map(rate).map(Some).collect()
            };
            let sent_colour = if runs.len() == 1 { 1 } else { index };
            columns.push(run.column("consumed", ColumnRole::Main, index, rates(|sample| sample.consumed)));
            columns.push(run.column("sent", ColumnRole::Reference, sent_colour, rates(|sample| sample.sent)));
        }
        Self { title: "Throughput", unit: "messages/s", axis: Axis::TimesMs(times), columns, notes: Vec::new() }
    }

    /// The percentiles know only what has finished, so what has not stands beside them (LAT-2).
    fn latency(runs: &[ChartedRun]) -> Self {
        let unfinished: Vec<_> = runs.iter().map(|run| run.simulation.unfinished()).collect();
        let has_unfinished = unfinished.iter().any(|unfinished| unfinished.count > 0);
        let (mut columns, mut counts, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (run, unfinished)) in runs.iter().zip(unfinished).enumerate() {
            let percentile_ms = |percent| run.simulation.engine().latencies()?.percentile_ms(percent);
            let oldest_ms = (unfinished.count > 0).then_some(unfinished.oldest_ms);
            let values = |percentiles: [Option<u64>; 5], last: Option<u64>| {
                let all = percentiles.into_iter().chain(has_unfinished.then_some(last));
                all.map(|value| value.map(|value| value as f64)).collect()
            };
            let percentiles = PERCENTILES.map(|(percent, _)| percentile_ms(percent));
            columns.push(run.column("latency (ms)", ColumnRole::Main, index, values(percentiles, oldest_ms)));
            let count = values([None; 5], Some(unfinished.count));
            counts.extend(has_unfinished.then(|| run.column("unfinished", ColumnRole::Detail, index, count)));
            notes.extend(oldest_ms.map(|oldest_ms| ChartNote {
                text: run.named(&format!("{} unfinished, the oldest for {}", unfinished.count, seconds(oldest_ms))),
                is_warning: oldest_ms > percentile_ms(100).unwrap_or(0),
            }));
        }
        columns.append(&mut counts);
        let rows = PERCENTILES.map(|(_, name)| name).into_iter().chain(has_unfinished.then_some(OLDEST_UNFINISHED));
        let axis = Axis::Names("Percentile", rows.map(str::to_owned).collect());
        Self { title: "Latency", unit: "ms", axis, columns, notes }
    }
}
