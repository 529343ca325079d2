//! A run's charts, or those of several runs on one clock: each as a picture or a table, and as a file.

mod drawing;
mod table;

use std::rc::Rc;

use yew::prelude::*;

pub(crate) use drawing::{Drawing, SaveMenu};
pub(crate) use table::left_out;

use super::sandbox::use_live;
use super::widgets::{Glyph, IconButton};
use jms_sandbox_core::domain::Kind;
use jms_sandbox_core::sim::series::{Chart, ChartedRun, ShareBy};

/// The drawer's panel.
#[component]
pub(crate) fn RunCharts() -> Html {
    charts(&[ChartedRun { name: "", simulation: &use_live() }], &use_state(ShareBy::default))
}

pub(crate) fn charts(runs: &[ChartedRun], share_by: &UseStateHandle<ShareBy>) -> Html {
    let (is_by_server, setter) = (**share_by == ShareBy::Server, share_by.setter());
    let onclick = move |()| setter.set(if is_by_server { ShareBy::Member } else { ShareBy::Server });
    let by_server = html! { <IconButton label="Share by server" icon={Glyph::Of(Kind::Server)} pressed={is_by_server} {onclick} /> };
    html! {
        <div class="charts">
            for chart in Chart::all(runs, **share_by) {
                <Figure tool={(chart.title == "Share").then(|| by_server.clone())} chart={Rc::new(chart)} />
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct FigureProps {
    chart: Rc<Chart>,
    tool: Option<Html>,
}

#[component]
fn Figure(FigureProps { chart, tool }: &FigureProps) -> Html {
    let as_table = use_state(|| false);
    let (title, is_table) = (chart.title, *as_table);
    let [shown, saved, listed] = [(); 3].map(|()| chart.clone());
    html! {
        <section class="chart" aria-label={title}>
            <div class="chart-head">
                <h2>{title}</h2>
                <span class="grow clip muted small" title={chart.subtitle}>{chart.subtitle}</span>
                {tool.clone()}
                <IconButton label={format!("{title} as a table")} icon={Glyph::Table} pressed={is_table} onclick={move |()| as_table.set(!is_table)} />
                <SaveMenu {title} stem={chart.file_stem()} draw={move |()| saved.draw_alone()} csv={move |()| listed.to_csv()} />
            </div>

                for note in &chart.notes { <p class={classes!("chart-note", "small", "number", note.is_warning.then_some("warn"))}>{&note.text}</p> }
            if chart.is_empty() {
                <p class="chart-empty muted small">{chart.while_empty}</p>
            } else if is_table {
                {table::table(chart)}
            } else {
                <Drawing label={format!("{title} figures")} summary={chart.summary()} draw={move |size| shown.draw(size)} />
            }
        </section>
    }
}
