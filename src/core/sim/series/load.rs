//! The charts of what load does: latency and utilization.

use super::chart::{MOST_LINES, interval_ends};
use super::{Axis, Chart, ChartNote, ChartedRun, Column, ColumnRole, PERCENTILES, SeriesSample, Unit};
use crate::engine::{AppId, Histogram, Unfinished};
use crate::plural::{duration, grouped};
use crate::sim::workload::Usage;
use crate::sort::OrderBy;

const ROWS: [(u64, &str); 5] = [(50, "Median"), (90, "p90"), (95, "p95"), (99, "p99"), (100, "Longest")];
const NONE_FINISHED: &str = "No message has been acknowledged yet.";
/// The ranges of the distribution within each power of ten, in tenths. They are about equally wide on a log scale.
const RANGE_ENDS: [u64; 6] = [10, 15, 20, 30, 50, 70];

impl ChartedRun<'_> {
    fn end_to_end(&self) -> Histogram {
        self.simulation.engine().latencies().total().end_to_end
    }

    fn utilization(&self, what: &str, role: ColumnRole, colour: usize, apps: &[AppId]) -> Column {
        let sum = |usage: &dyn Fn(AppId) -> Usage| apps.iter().fold(Usage::default(), |sum, &app| sum.plus(usage(app)));
        let at = |sample: &SeriesSample| sum(&|app| sample.usages.get(app.0 as usize).copied().unwrap_or_default());
        let percent = |usage: Usage| usage.utilization().map(|share| share * 100.0);
        let values = self.intervals().map(|(start, end)| percent(at(end).since(at(start)))).collect();
        let overall = percent(sum(&|app| self.simulation.workloads().usage(app, self.simulation.now_ms())));
        Column { overall, ..self.column(what, role, colour, values) }
    }
}

impl Chart {
    /// Percentiles know only what has finished, so what has not stands beside them (LAT-2).
    fn noting(self, runs: &[ChartedRun], unfinished: &[Unfinished]) -> Self {
        let each = runs.iter().zip(unfinished).filter(|(_, it)| it.count > 0).map(|(run, it)| {
            let (count, oldest) = (grouped(it.count), duration(it.oldest_ms as f64));
            if runs.len() == 1 {
                format!("{count} unfinished, the oldest for {oldest}")
            } else {
                format!("{} {count} ({oldest})", run.name)
            }
        });
        let each = Some(each.collect::<Vec<_>>().join(", ")).filter(|each| !each.is_empty());
        let text = each.map(|each| if runs.len() == 1 { each } else { format!("Unfinished (oldest): {each}") });
        let is_warning =
            runs.iter().zip(unfinished).any(|(run, it)| it.oldest_ms > run.end_to_end().distribution().max);
        Self { notes: Vec::from_iter(text.map(|text| ChartNote { text, is_warning })), ..self }
    }

    /// Each row is about what was acknowledged in the interval that ends at its time.
    pub fn latency_over_time(runs: &[ChartedRun], unfinished: &[Unfinished]) -> Self {
        let mut columns = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            let overall = run.end_to_end().percentiles_ms(PERCENTILES);
            for (place, percent) in PERCENTILES.into_iter().enumerate().rev() {
                let (role, colour) = match (runs.len(), PERCENTILES.len() - 1 - place) {
                    (1, from_last) => (ColumnRole::Main, from_last),
                    (_, 0) => (ColumnRole::Main, index),
                    _ => (ColumnRole::Detail, index),
                };
                let pick = |percentiles: Option<[u64; 3]>| percentiles.map(|all| all[place] as f64);
                let values = run.intervals().map(|(_, end)| pick(end.percentiles_ms)).collect();
                columns.push(Column {
                    overall: pick(overall),
                    ..run.column(&format!("p{percent}"), role, colour, values)
                });
            }
        }
        let words = ["Latency over time", "legend: the whole run", NONE_FINISHED];
        Self::new(words, Unit::Ms, interval_ends(runs), columns).marked(runs).noting(runs, unfinished)
    }

    pub fn latency(runs: &[ChartedRun], unfinished: &[Unfinished]) -> Self {
        let has_unfinished = unfinished.iter().any(|unfinished| unfinished.count > 0);
        let (mut columns, mut counts) = (Vec::new(), Vec::new());
        for (index, (run, unfinished)) in runs.iter().zip(unfinished).enumerate() {
            let values = |percentiles: Option<[u64; 5]>, last: Option<u64>| {
                let all = percentiles.map_or([None; 5], |all| all.map(Some)).into_iter();
                all.chain(has_unfinished.then_some(last)).map(|value| value.map(|value| value as f64)).collect()
            };
            let percentiles = run.end_to_end().percentiles_ms(ROWS.map(|(percent, _)| percent));
            let oldest_ms = (unfinished.count > 0).then_some(unfinished.oldest_ms);
            columns.push(run.column("latency (ms)", ColumnRole::Main, index, values(percentiles, oldest_ms)));
            let count = values(None, Some(unfinished.count));
            counts.extend(has_unfinished.then(|| run.column("unfinished", ColumnRole::Detail, index, count)));
        }
        columns.append(&mut counts);
        let rows = ROWS.map(|(_, name)| name).into_iter().chain(has_unfinished.then_some("Oldest unfinished"));
        let axis = Axis::Names("Percentile", rows.map(str::to_owned).collect());
        Self::new(["Latency", "from send to acknowledgement", NONE_FINISHED], Unit::Ms, axis, columns)
            .noting(runs, unfinished)
    }

    /// From the shortest range in use to the longest.
    pub fn distribution(runs: &[ChartedRun], unfinished: &[Unfinished]) -> Self {
        let buckets: Vec<_> = runs.iter().map(|run| run.end_to_end().buckets()).collect();
        let used = || buckets.iter().flatten().map(|&(duration_ms, _)| duration_ms);
        let mut ends: Vec<_> = (0..14).flat_map(|power| RANGE_ENDS.map(|end| end * 10_u64.pow(power) / 10)).collect();
        ends.dedup();
        let place = |duration_ms| ends.partition_point(|&end_ms| end_ms < duration_ms);
        let shown = used().min().zip(used().max()).map_or(0..0, |(least, most)| place(least)..place(most) + 1);
        let columns = runs.iter().zip(&buckets).enumerate().map(|(index, (run, buckets))| {
            let (mut counts, all) = (vec![0; ends.len()], buckets.iter().map(|&(_, count)| count).sum::<u64>());
            buckets.iter().for_each(|&(duration_ms, count)| counts[place(duration_ms)] += count);
            let shares =
                counts[shown.clone()].iter().map(|&count| (all > 0).then(|| count as f64 * 100.0 / all as f64));
            run.column("share (%)", ColumnRole::Main, index, shares.collect())
        });
        let words = ["Distribution", "of latency, end to end", NONE_FINISHED];
        Self::new(words, Unit::Percent, Axis::UpToMs(ends[shown.clone()].to_vec()), columns.collect())
            .noting(runs, unfinished)
    }

    /// For one run, the busiest consumers; for several, each run's together.
    pub fn utilization(runs: &[ChartedRun]) -> Self {
        let mut columns = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            let mut clients = run.simulation.clients();
            clients.retain(|client| run.simulation.utilization(client.app).is_some());
            clients.dedup_by_key(|client| client.app);
            let apps: Vec<_> = clients.iter().map(|client| client.app).collect();
            columns.extend((runs.len() > 1).then(|| run.utilization("all consumers", ColumnRole::Main, index, &apps)));
            let mut busiest = apps.clone();
            busiest.order_by_key(|&app| std::cmp::Reverse(run.simulation.utilization(app).map(f64::to_bits)));
            busiest.truncate(if runs.len() == 1 { MOST_LINES } else { 0 });
            let mut colour = 0;
            for client in &clients {
                let role = if busiest.contains(&client.app) { ColumnRole::Main } else { ColumnRole::Detail };
                columns.push(run.utilization(&client.name, role, colour, &[client.app]));
                colour += usize::from(role == ColumnRole::Main);
            }
        }
        let words = ["Utilization", "time at work; legend: the whole run", "No consumer has run for a second yet."];
        Self::new(words, Unit::Percent, interval_ends(runs), columns).marked(runs)
    }
}
