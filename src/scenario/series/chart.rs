//! The four charts as plain tables, for one run or for two on one clock.

use indexmap::{IndexMap, IndexSet};

use super::Sample;
use crate::scenario::Simulation;

/// The backlog chart of one run draws this many members, those with the highest peaks.
const MOST_MEMBER_LINES: usize = 5;
const PERCENTILES: [(u64, &str); 5] = [(50, "Median"), (90, "p90"), (95, "p95"), (99, "p99"), (100, "Longest")];

#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    /// Empty for a run that is charted alone.
    pub name: &'a str,
    pub simulation: &'a Simulation,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Chart {
    pub title: &'static str,
    /// Of the columns that are drawn.
    pub unit: &'static str,
    pub axis: Axis,
    pub columns: Vec<Column>,
}

/// What the rows are.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Axis {
    TimesMs(Vec<u64>),
    Names(&'static str, Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    pub name: String,
    pub role: Role,
    /// The run's index or, in a chart of one run, the line's.
    pub colour: usize,
    /// One for each row.
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Main,
    /// Drawn faintly, to measure the main one against.
    Reference,
    /// Only in the table.
    Detail,
}

impl Run<'_> {
    fn column(&self, what: &str, role: Role, colour: usize, values: Vec<Option<f64>>) -> Column {
        let name = if self.name.is_empty() { what.to_owned() } else { format!("{}: {what}", self.name) };
        Column { name, role, colour, values }
    }

    fn samples(&self) -> impl Iterator<Item = &Sample> {
        self.simulation.series.samples.iter().map(|sample| &**sample)
    }

    /// By member: what it received, and what its distributed destination did. Plain destinations count as one group.
    fn received(&self) -> IndexMap<&str, (u64, u64)> {
        let engine = self.simulation.engine();
        let topology = engine.topology();
        let received = |member| engine.member_view(member).statistics.received_in_run;
        let mut totals = std::collections::BTreeMap::<_, u64>::new();
        topology.members.iter().for_each(|(id, member)| *totals.entry(member.distributed).or_default() += received(id));
        let members =
            topology.members.iter().map(|(id, member)| (&*member.name, (received(id), totals[&member.distributed])));
        members.filter(|(_, (_, total))| *total > 0).collect()
    }
}

impl Chart {
    pub fn all(runs: &[Run]) -> [Self; 4] {
        [Self::share(runs), Self::backlog(runs), Self::throughput(runs), Self::latency(runs)]
    }

    fn share(runs: &[Run]) -> Self {
        let received: Vec<_> = runs.iter().map(Run::received).collect();
        let names: IndexSet<&str> = received.iter().flat_map(IndexMap::keys).copied().collect();
        let mut columns = Vec::new();
        for (index, (run, received)) in runs.iter().zip(&received).enumerate() {
            let values = |read: fn(f64, f64) -> f64| {
                names.iter().map(|name| received.get(name).map(|&(own, all)| read(own as f64, all as f64))).collect()
            };
            columns.push(run.column("share (%)", Role::Main, index, values(|own, all| own * 100.0 / all)));
            columns.push(run.column("received", Role::Detail, index, values(|own, _| own)));
        }
        let axis = Axis::Names("Member", names.into_iter().map(str::to_owned).collect());
        Self { title: "Share", unit: "%", axis, columns }
    }

    fn backlog(runs: &[Run]) -> Self {
        let (mut times, mut columns) = (Vec::new(), Vec::new());
        for (index, run) in runs.iter().enumerate() {
            let engine = run.simulation.engine();
            let now = Sample::of(engine, engine.now_ms());
            let samples: Vec<_> = run.samples().filter(|sample| sample.at_ms < now.at_ms).chain([&now]).collect();
            times = samples.iter().map(|sample| sample.at_ms).collect();
            let values =
                |read: &dyn Fn(&Sample) -> u64| samples.iter().map(|sample| Some(read(sample) as f64)).collect();
            let total = values(&|sample| sample.held.iter().map(|(_, count)| count).sum());
            columns.push(run.column("total", Role::Main, index, total));

            let mut peaks = std::collections::BTreeMap::<_, u64>::new();
            for &(member, count) in samples.iter().flat_map(|sample| &sample.held) {
                peaks.entry(member).and_modify(|peak| *peak = count.max(*peak)).or_insert(count);
            }
            let mut highest: Vec<_> = peaks.keys().copied().collect();
            highest.sort_by_key(|member| std::cmp::Reverse(peaks[member]));
            highest.truncate(if runs.len() == 1 && peaks.len() > 1 { MOST_MEMBER_LINES } else { 0 });
            let mut colour = index;
            for &member in peaks.keys() {
                let role = if highest.contains(&member) { Role::Reference } else { Role::Detail };
                colour += usize::from(role == Role::Reference);
                let name = &engine.topology().members[member].name;
                columns.push(run.column(name, role, colour, values(&|sample| sample.held_by(member))));
            }
        }
        Self { title: "Backlog", unit: "messages", axis: Axis::TimesMs(times), columns }
    }

    /// Each row is the mean over the interval that ends at its time.
    fn throughput(runs: &[Run]) -> Self {
        let (mut times, mut columns) = (Vec::new(), Vec::new());
        for (index, run) in runs.iter().enumerate() {
            let intervals = || run.samples().zip(run.samples().skip(1));
            times = intervals().map(|(_, end)| end.at_ms).collect();
            let rates = |count: fn(&Sample) -> u64| {
                let rate = |(start, end): (&Sample, &Sample)| {
                    (count(end) - count(start)) as f64 * 1000.0 / (end.at_ms - start.at_ms) as f64
                };
                intervals().map(rate).map(Some).collect()
            };
            let sent_colour = if runs.len() == 1 { 1 } else { index };
            columns.push(run.column("consumed", Role::Main, index, rates(|sample| sample.consumed)));
            columns.push(run.column("sent", Role::Reference, sent_colour, rates(|sample| sample.sent)));
        }
        Self { title: "Throughput", unit: "messages/s", axis: Axis::TimesMs(times), columns }
    }

    fn latency(runs: &[Run]) -> Self {
        let column = |(index, run): (usize, &Run)| {
            let percentile_ms = |percent| run.simulation.engine().latencies()?.percentile_ms(percent);
            let values = PERCENTILES.map(|(percent, _)| percentile_ms(percent).map(|time_ms| time_ms as f64));
            run.column("latency (ms)", Role::Main, index, values.to_vec())
        };
        let axis = Axis::Names("Percentile", PERCENTILES.map(|(_, name)| name.to_owned()).to_vec());
        Self { title: "Latency", unit: "ms", axis, columns: runs.iter().enumerate().map(column).collect() }
    }
}
