//! A chart over time. The plot stretches to its room, and its labels are HTML, so they keep their size.

use yew::prelude::*;

use super::{colour_class, figure, moment};
use jms_sandbox_core::sim::series::{Chart, Column, ColumnRole};

/// The plot's width and height in its own units.
const SIDE: f64 = 1000.0;

pub(super) fn lines(chart: &Chart, times: &[u64]) -> Html {
    let drawn: Vec<_> = chart.columns.iter().filter(|column| column.role != ColumnRole::Detail).collect();
    let peak = |column: &Column| column.values.iter().flatten().copied().fold(0.0, f64::max);
    let latest =
        |column: &Column| figure(column.present.or(column.values.last().copied().flatten()).unwrap_or_default());
    let top = round_top(drawn.iter().map(|column| peak(column)).fold(0.0, f64::max));
    let (first_ms, last_ms) = (times[0], times[times.len() - 1]);
    let path = |column: &Column| {
        let points = times.iter().zip(&*column.values).filter_map(|(at_ms, value)| {
            let x = (at_ms - first_ms) as f64 / (last_ms - first_ms).max(1) as f64;
            Some(format!("{} {}", (x * SIDE) as u32, ((1.0 - (*value)? / top) * SIDE) as u32))
        });
        // A single figure is a level line.
        let present = column.present.map(|value| format!("V{}", ((1.0 - value / top) * SIDE) as u32));
        format!("M{}H{SIDE}{}", points.collect::<Vec<_>>().join("L"), present.unwrap_or_default())
    };
    let class = |column: &Column| {
        classes!(colour_class(column.colour), (column.role == ColumnRole::Reference).then_some("reference"))
    };
    let summary = drawn
        .iter()
        .map(|column| format!(" {}: latest {}, highest {}.", column.name, latest(column), figure(peak(column))));
    let summary =
        format!("{} in {} until {}.{}", chart.title, chart.unit, moment(last_ms), summary.collect::<String>());
    html! {
        <>
            <div class="plot number" role="img" aria-label={summary}>
                <div class="plot-y">for part in [1.0, 0.5, 0.0] { <span>{figure(top * part)}</span> }</div>
                <svg viewBox={format!("0 0 {SIDE} {SIDE}")} preserveAspectRatio="none">
                    <path class="grid" d={format!("M0 0H{SIDE}M0 {}H{SIDE}M0 {SIDE}H{SIDE}", SIDE / 2.0)} />
                    for column in &drawn { <path class={class(column)} d={path(column)} /> }
                </svg>
                <div class="plot-x">for at_ms in [first_ms, last_ms] { <span>{moment(if at_ms < 1000 { at_ms } else { at_ms - at_ms % 1000 })}</span> }</div>
            </div>
            <ul class="chart-legend">
                for column in &drawn {
                    <li class={class(column)} title={column.name.clone()}><span class="clip">{&column.name}</span><strong class="number">{latest(column)}</strong></li>
                }
            </ul>
        </>
    }
}

/// The least round number above the peak whose half is round too.
fn round_top(peak: f64) -> f64 {
    let magnitudes = std::iter::successors(Some(1.0), |magnitude| Some(magnitude * 10.0));
    let mut tops = magnitudes.flat_map(|magnitude| [2.0, 4.0, 6.0, 10.0].map(|step| step * magnitude));
    tops.find(|&top| top > peak).expect("there is no end to the numbers")
}
