//! A chart as a table of plain figures.

use yew::prelude::*;

use crate::widgets::grouped;
use jms_sandbox_core::plural::{clock, duration, rounded};
use jms_sandbox_core::sim::series::{Axis, Chart};

/// More would slow the page down. The CSV has them all.
const MOST_ROWS: usize = 128;
const MOST_COLUMNS: usize = 18;

/// Over time, the newest row comes first.
pub(super) fn table(chart: &Chart) -> Html {
    let (head, labels): (_, Vec<_>) = match &chart.axis {
        Axis::TimesMs(times) => ("Time", times.iter().map(|&at_ms| clock(at_ms)).enumerate().rev().collect()),
        Axis::Names(head, names) => (*head, names.iter().cloned().enumerate().collect()),
        Axis::UpToMs(ends) => ("Up to", ends.iter().map(|&end_ms| duration(end_ms as f64)).enumerate().collect()),
    };
    let columns = &chart.columns[..chart.columns.len().min(MOST_COLUMNS)];
    html! {
        <div class="chart-scroll" role="group" aria-label={format!("{} figures", chart.title)} tabindex="0">
            <table class="table">
                <thead><tr>
                    <th scope="col">{head}</th>
                    for column in columns { <th scope="col" class="number">{&column.name}</th> }
                </tr></thead>
                <tbody>
                    for (row, label) in labels.iter().take(MOST_ROWS) {
                        <tr>
                            <th scope="row">{label}</th>
                            for column in columns { <td class="number">{column.values[*row].map_or_else(|| "–".to_owned(), rounded)}</td> }
                        </tr>
                    }
                </tbody>
            </table>
            {left_out(labels.len(), MOST_ROWS, "rows")}
            {left_out(chart.columns.len(), MOST_COLUMNS, "columns")}
        </div>
    }
}

pub(crate) fn left_out(count: usize, shown: usize, what: &str) -> Html {
    html! { if count > shown { <p class="muted small">{format!("The CSV has all {} {what}.", grouped(count as u64))}</p> } }
}
