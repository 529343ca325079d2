//! The charts of where messages go: share, backlog and throughput.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::chart::{MOST_LINES, interval_ends};
use super::{Axis, Chart, ChartedRun, Column, ColumnRole, SeriesSample, Unit};
use crate::domain::MemberId;
use crate::sort::OrderBy;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShareBy {
    #[default]
    Member,
    Server,
}

impl ChartedRun<'_> {
    /// By server: what arrived on it, and on all of them.
    fn arrived(&self) -> IndexMap<&str, (u64, u64)> {
        let engine = self.simulation.engine();
        let each = || engine.topology().servers.iter().map(|(id, server)| (&*server.name, engine.arrivals_on(id)));
        let all = each().map(|(_, own)| own).sum();
        each().map(|(name, own)| (name, (own, all))).collect()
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
    pub fn share(runs: &[ChartedRun], by: ShareBy) -> Self {
        let (head, subtitle, received): (_, _, Vec<_>) = match by {
            ShareBy::Member => {
                ("Member", "of its destination, whole run", runs.iter().map(ChartedRun::received).collect())
            }
            ShareBy::Server => ("Server", "of all arrivals", runs.iter().map(ChartedRun::arrived).collect()),
        };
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
        let axis = Axis::Names(head, names.into_iter().map(str::to_owned).collect());
        Self::new(["Share", subtitle, "No message has arrived yet."], Unit::Percent, axis, columns)
    }

    /// Each row is the most that was held in the interval that ends at its time (LAT-4).
    pub fn backlog(runs: &[ChartedRun]) -> Self {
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
            highest.truncate(if runs.len() == 1 && peaks.len() > 1 { MOST_LINES } else { 0 });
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
        let words = ["Backlog", "most messages held", "The clock has not moved yet."];
        Self::new(words, Unit::Count, Axis::TimesMs(times), columns).marked(runs)
    }

    /// Each row is the mean over the interval that ends at its time.
    pub fn throughput(runs: &[ChartedRun]) -> Self {
        let mut columns = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            let rates = |count: fn(&SeriesSample) -> u64| {
                let rate = |(start, end): (&SeriesSample, &SeriesSample)| {
                    (count(end) - count(start)) as f64 * 1000.0 / (end.at_ms - start.at_ms) as f64
                };
                run.intervals().map(rate).map(Some).collect()
            };
            let sent_colour = if runs.len() == 1 { 1 } else { index };
            columns.push(run.column("consumed", ColumnRole::Main, index, rates(|sample| sample.consumed)));
            columns.push(run.column("sent", ColumnRole::Reference, sent_colour, rates(|sample| sample.sent)));
        }
        let words = ["Throughput", "messages a second", "It shows after the first second."];
        Self::new(words, Unit::Count, interval_ends(runs), columns).marked(runs)
    }
}
