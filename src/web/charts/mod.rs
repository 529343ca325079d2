//! Share, backlog, throughput and latency: each as a picture or a table, and as CSV.

mod lines;
mod tables;

use std::rc::Rc;

use yew::prelude::*;

use super::files;
use super::sandbox::use_live;
use super::widgets::{Glyph, IconButton, grouped};
use jms_sandbox_core::sim::series::{Axis, Chart, ChartedRun, ColumnRole};

/// In the order of `Chart::all`: what each shows, and what it says until it has something to show.
const WORDS: [(&str, &str); 4] = [
    ("of its destination, whole run", "No message has arrived yet."),
    ("most messages held", "The clock has not moved yet."),
    ("messages a second", "It shows after the first second."),
    ("from send to acknowledgement", "No message has been acknowledged yet."),
];

/// The drawer's panel.
#[component]
pub(crate) fn RunCharts() -> Html {
    charts(&[ChartedRun { name: "", simulation: &use_live() }])
}

pub(crate) fn charts(runs: &[ChartedRun]) -> Html {
    html! {
        <div class="charts">
            for (chart, words) in Chart::all(runs).into_iter().zip(WORDS) { <Figure chart={Rc::new(chart)} {words} /> }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct FigureProps {
    chart: Rc<Chart>,
    words: (&'static str, &'static str),
}

#[component]
fn Figure(FigureProps { chart, words: (subtitle, while_empty) }: &FigureProps) -> Html {
    let as_table = use_state(|| false);
    let (title, is_table) = (chart.title, *as_table);
    let download = {
        let chart = chart.clone();
        move |()| files::download(&format!("{}.csv", title.to_lowercase()), &chart.to_csv())
    };
    let has_values =
        chart.columns.iter().any(|column| column.role == ColumnRole::Main && column.values.iter().any(Option::is_some));
    let body = match &chart.axis {
        Axis::TimesMs(times) if has_values && !is_table && *times != [0] => lines::lines(chart, times),
        Axis::Names(_, names) if has_values && !is_table => scrolling(title, tables::bars(chart, names)),
        _ if has_values && is_table => scrolling(title, tables::table(chart)),
        _ => html! { <p class="chart-empty muted small">{*while_empty}</p> },
    };
    html! {
        <section class="chart" aria-label={title}>
            <div class="chart-head">
                <h2>{title}</h2>
                <span class="grow clip muted small" title={*subtitle}>{*subtitle}</span>
                <IconButton label={format!("{title} as a table")} icon={Glyph::Table} pressed={is_table} onclick={move |()| as_table.set(!is_table)} />
                <IconButton label={format!("Download {title} as CSV")} icon={Glyph::Download} onclick={download} />
            </div>
            for note in &chart.notes { <p class={classes!("chart-note", "small", "number", note.is_warning.then_some("warn"))}>{&note.text}</p> }
            {body}
        </section>
    }
}

fn scrolling(title: &str, content: Html) -> Html {
    html! { <div class="chart-scroll" role="group" aria-label={format!("{title} figures")} tabindex="0">{content}</div> }
}

fn colour_class(colour: usize) -> String {
    format!("series-{colour}")
}

/// With one decimal place where that still says something.
fn figure(value: f64) -> String {
    let tenths = (value * 10.0).round() as u64;
    if tenths >= 1000 || tenths.is_multiple_of(10) {
        grouped(value.round() as u64)
    } else {
        format!("{}.{}", tenths / 10, tenths % 10)
    }
}

/// As the clock shows it, with milliseconds only if there are any.
fn moment(ms: u64) -> String {
    let (whole, fraction) = super::timebar::clock_parts(ms);
    if ms.is_multiple_of(1000) { whole } else { whole + &fraction }
}
