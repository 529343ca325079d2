//! What a comparison measures: each side's totals, the table of differences, and the charts.

use yew::prelude::*;

use crate::charts::charts;
use crate::sandbox::{Sandbox, use_live};
use crate::widgets::grouped;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sim::ledger::Figure;
use jms_sandbox_core::sim::series::{ChartedRun, ShareBy};
use jms_sandbox_core::study::differences::differences;

#[component]
pub(super) fn Totals() -> Html {
    let shown = use_live();
    let figures = shown.figures();
    let held = [Figure::Waiting, Figure::InFlight, Figure::Stranded].map(|figure| figures.count(figure)).iter().sum();
    let total = |count: u64, label: &str, is_bad: bool| {
        html! { <span class={(is_bad && count > 0).then_some("danger")}><strong>{grouped(count)}</strong>{" "}{label}{" "}</span> }
    };
    html! {
        <span class="compare-totals small number">
            {total(figures.count(Figure::Sent), "sent", false)}
            {total(figures.count(Figure::Failed), "failed", true)}
            {total(held, "held", false)}
            {total(figures.count(Figure::Consumed), "consumed", false)}
            for (figure, label) in [(Figure::Expired, "expired"), (Figure::Discarded, "discarded")] {
                if figures.count(figure) > 0 { {total(figures.count(figure), label, true)} }
            }
            {total(figures.count(Figure::Lost), "lost", true)}
        </span>
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct FiguresProps {
    /// Each with its name in legends.
    pub sides: Vec<(Sandbox, String)>,
}

/// It renders with the last side, which is always shown last.
#[component]
pub(super) fn Figures(FiguresProps { sides }: &FiguresProps) -> Html {
    let (_last, share_by) = (use_live(), use_state(ShareBy::default));
    let shown: Vec<_> = sides.iter().map(|(side, _)| side.shown()).collect();
    let runs: Vec<_> =
        sides.iter().zip(&shown).map(|((_, name), simulation)| ChartedRun { name, simulation }).collect();
    html! { <div class="compare-charts">{table(&runs)}{charts(&runs, &share_by)}</div> }
}

fn table(runs: &[ChartedRun]) -> Html {
    let rows = differences(&runs.iter().map(|run| run.simulation).collect::<Vec<&Simulation>>());
    let title = if runs.len() > 1 { "Differences" } else { "Figures" };
    html! {
        <section class="differences" aria-label={title} tabindex="0">
            <table class="table">
                <thead><tr>
                    <th scope="col"><h2>{title}</h2></th>
                    for (side, run) in runs.iter().enumerate() {
                        <th scope="col" class={format!("number series-{side}")}>{if run.name.is_empty() { "This run" } else { run.name }}</th>
                    }
                </tr></thead>
                <tbody>
                    for row in &rows {
                        <tr>
                            <th scope="row">{&row.name}</th>
                            for cell in &row.cells {
                                <td class={classes!("number", cell.is_best.then_some("best"))}>
                                    if !cell.change.is_empty() { <small>{&cell.change}</small>{" "} }
                                    <span>{&cell.value}</span>
                                </td>
                            }
                        </tr>
                    }
                </tbody>
            </table>
        </section>
    }
}
