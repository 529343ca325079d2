//! A chart as a table: of bars, or of plain figures.

use yew::prelude::*;

use super::{colour_class, figure, moment};
use crate::widgets::grouped;
use jms_sandbox_core::sim::series::{Axis, Chart, Column, ColumnRole};

/// More would slow the page down. The CSV has them all.
const MOST_ROWS: usize = 128;
const MOST_COLUMNS: usize = 18;

pub(super) fn bars(chart: &Chart, names: &[String]) -> Html {
    let drawn: Vec<_> = chart.columns.iter().filter(|column| column.role == ColumnRole::Main).collect();
    let highest = drawn.iter().flat_map(|column| column.values.iter().flatten()).copied().fold(1.0, f64::max);
    let has_value = |&(row, _): &(usize, &String)| drawn.iter().any(|column| column.values[row].is_some());
    let rows: Vec<_> = names.iter().enumerate().filter(has_value).collect();
    let full = if chart.unit == "%" { 100.0 } else { highest };
    let bar = |column: &Column, row: usize| {
        let value = column.values[row];
        html! {
            <div class={classes!("bar", colour_class(column.colour))} title={column.name.clone()}>
                <span class="visually-hidden">{&column.name}{" "}</span>
                <span class="bar-track"><span style={format!("width:{}%", value.unwrap_or_default() * 100.0 / full)} /></span>
                <span class="number">{value.map_or_else(|| "–".to_owned(), |value| format!("{} {}", figure(value), chart.unit))}</span>
            </div>
        }
    };
    html! {
        <>
            <table class="bars"><tbody>
                for &(row, name) in rows.iter().take(MOST_ROWS) {
                    <tr><th scope="row">{name}</th><td>for column in &drawn { {bar(column, row)} }</td></tr>
                }
            </tbody></table>
            if rows.len() > MOST_ROWS { {left_out(names.len(), MOST_ROWS, "rows")} }
        </>
    }
}

/// Over time, the newest row comes first.
pub(super) fn table(chart: &Chart) -> Html {
    let (head, labels): (_, Vec<_>) = match &chart.axis {
        Axis::TimesMs(times) => ("Time", times.iter().map(|&at_ms| moment(at_ms)).enumerate().rev().collect()),
        Axis::Names(head, names) => (*head, names.iter().cloned().enumerate().collect()),
    };
    let columns = &chart.columns[..chart.columns.len().min(MOST_COLUMNS)];
    html! {
        <>
            <table class="table">
                <thead><tr>
                    <th scope="col">{head}</th>
                    for column in columns { <th scope="col" class="number">{&column.name}</th> }
                </tr></thead>
                <tbody>
                    for (row, label) in labels.iter().take(MOST_ROWS) {
                        <tr>
                            <th scope="row">{label}</th>
                            for column in columns { <td class="number">{column.values[*row].map_or_else(|| "–".to_owned(), figure)}</td> }
                        </tr>
                    }
                </tbody>
            </table>
            {left_out(labels.len(), MOST_ROWS, "rows")}
            {left_out(chart.columns.len(), MOST_COLUMNS, "columns")}
        </>
    }
}

fn left_out(count: usize, shown: usize, what: &str) -> Html {
    html! { if count > shown { <p class="muted small">{format!("The CSV has all {} {what}.", grouped(count as u64))}</p> } }
}
