//! The one-page report: a single HTML file that loads nothing and prints on one sheet of A4 or Letter.
//!
//! Every part has a most number of lines, so that no scenario can push it onto a second sheet.

mod assumptions;

use std::rc::Rc;

pub use assumptions::traffic;

use super::drawing::{SweepChart, escaped, picture};
use super::goals::Verdict;
use crate::engine::Interest;
use crate::plural::{duration, grouped};
use crate::scenario::Scenario;
use crate::scenario::link::{self, Hosts, LinkMode};
use crate::sim::series::{Chart, ChartedRun};
use crate::sim::{Report, RunError, Simulation};
use crate::sort::OrderBy;

const WIDTH: f64 = 700.0;
const HALF_WIDTH: f64 = 342.0;
const MOST_GOALS: usize = 6;
const MOST_ASSUMPTIONS: usize = 5;
pub(super) const DISCLAIMER: &str = "Traffic and work times are the author's assumptions, not measurements of WebLogic. \
    JMS Sandbox is an independent simulator, not Oracle's product.";

/// Runs a scenario to its end and reports on it. The link that replays it leads to the page at `site`.
pub fn one_page(scenario: Rc<Scenario>, site: &str) -> Result<String, RunError> {
    report_on(scenario, site, None)
}

/// With a sweep, the scenario is one of its rows, and the sweep gives the verdict and the first chart.
fn report_on(scenario: Rc<Scenario>, site: &str, sweep: Option<(SweepChart, usize)>) -> Result<String, RunError> {
    let mut run = Simulation::new(scenario.clone(), Interest::default()).charted();
    run.run_to_end(&mut |_| {})?;
    let report = run.report();
    let title = escaped(if scenario.name.is_empty() { "Untitled scenario" } else { &scenario.name });
    let warm_up = Some(scenario.warm_up_ms)
        .filter(|&ms| ms > 0)
        .map(|ms| format!(", after a warm-up of {}", duration(ms as f64)));
    let span = format!("{} of simulated time{}", duration(report.time_ms as f64), warm_up.unwrap_or_default());
    let subtitle = match sweep {
        Some((chart, row)) => format!(
            "{}. Shown in full: {}, seed {}, {span}.",
            chart.sweep.size_in_words(),
            chart.sweep.row_in_words(row).0,
            scenario.seed
        ),
        None => format!("{span}, seed {}.", scenario.seed),
    };
    let parts = [
        format!(r#"<header><h1>{title}</h1><p class="soft">{}</p></header>"#, escaped(&subtitle)),
        verdict(&scenario, &report, sweep.map(|(chart, _)| chart)),
        key_figures(&report),
        picture(&run, WIDTH).element("The producers, servers and consumers, with their load"),
        charts(&run, &report, sweep.map(|(chart, _)| chart)),
        format!(
            r#"<section class="assumptions"><div><h2>Assumptions</h2>{}</div><div><h2>What happens</h2>{}</div></section>"#,
            list(assumptions::clients(&scenario), MOST_ASSUMPTIONS, "There is no client."),
            list(assumptions::script(&scenario), MOST_ASSUMPTIONS, "No fault and no change."),
        ),
        format!(r#"<footer><p>{}</p><p class="soft">{DISCLAIMER}</p></footer>"#, replay(&scenario, site)),
    ];
    Ok(document(&title, "", &parts))
}

/// The title and the parts are HTML. `style` adds to the look that all reports share.
pub(super) fn document(title: &str, style: &str, parts: &[String]) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=740">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title} · JMS Sandbox</title>
<style>
{}{style}</style>
<main>
{}
</main>
</html>
"#,
        include_str!("page.css"),
        parts.join("\n")
    )
}

/// The same for a sweep's best row, with its first seed. None if no row has run.
pub fn one_page_of_sweep(chart: SweepChart, site: &str) -> Option<String> {
    let row = chart.results.best_row(chart.sweep, chart.path)?;
    report_on(Rc::new(chart.sweep.scenario_of(row, 0).ok()?), site, Some((chart, row))).ok()
}

pub(super) fn list(mut lines: Vec<String>, most: usize, while_empty: &str) -> String {
    if lines.len() > most {
        let more = lines.split_off(most - 1).len();
        lines.push(format!("And {more} more."));
    }
    lines.extend((lines.is_empty() && !while_empty.is_empty()).then(|| while_empty.to_owned()));
    format!(
        "<ul>{}</ul>",
        lines.iter().map(|line| format!(r#"<li title="{0}">{0}</li>"#, escaped(line))).collect::<String>()
    )
}

fn verdict(scenario: &Scenario, report: &Report, sweep: Option<SweepChart>) -> String {
    let verdict = Verdict::of(scenario.expect.as_ref(), report);
    let (sentence, is_met) = match sweep {
        Some(SweepChart { sweep, results, .. }) => {
            (results.verdict(sweep), verdict.is_met().map(|_| results.first_met(sweep).is_some()))
        }
        None => (verdict.sentence(), verdict.is_met()),
    };
    let latency = report.latency.end_to_end_ms;
    let sentence = sentence.unwrap_or_else(|| match latency.count {
        0 => "No goals are set, and no message finished.".to_owned(),
        _ => format!("No goals are set. 99% of the messages finished within {}.", duration(latency.p99 as f64)),
    });
    let mut outcomes = verdict.outcomes.clone();
    outcomes.order_by_key(|outcome| outcome.is_met);
    let goals = outcomes.iter().map(|outcome| {
        let actual = outcome.actual.as_ref().map(|actual| format!(": {actual}")).unwrap_or_default();
        format!("{} {}{actual}", if outcome.is_met { "✓" } else { "✗" }, outcome.goal.words())
    });
    let failed =
        report.failed_deployments.first().map(|failure| format!("{} failed to deploy, and is left out", failure.name));
    let caveats: Vec<_> =
        failed.into_iter().chain(verdict.unfinished.map(|it| format!("Not in the percentiles: {it}"))).collect();
    let caveats = if caveats.is_empty() {
        String::new()
    } else {
        format!(r#"<p class="line">{}.</p>"#, escaped(&caveats.join(". ")))
    };
    let class = is_met.map_or("", |is_met| if is_met { " met" } else { " missed" });
    format!(
        r#"<section class="verdict{class}"><h2>{}</h2>{}{caveats}</section>"#,
        escaped(&sentence),
        list(goals.collect(), MOST_GOALS, "")
    )
}

fn key_figures(Report { latency, ledger, .. }: &Report) -> String {
    let (all, waits) = (latency.end_to_end_ms, latency.wait_ms);
    let time = |ms: f64, count: u64| if count == 0 { "–".to_owned() } else { duration(ms) };
    let figures = [
        ("Sent", grouped(ledger["sent"])),
        ("Failed sends", grouped(ledger["failed"])),
        ("Lost", grouped(ledger["lost"])),
        ("Mean wait", time(waits.mean, waits.count)),
        ("Median", time(all.p50 as f64, all.count)),
        ("p95", time(all.p95 as f64, all.count)),
        ("p99", time(all.p99 as f64, all.count)),
        ("Longest", time(all.max as f64, all.count)),
    ];
    format!("<dl>{}</dl>", figures.map(|(name, value)| format!("<div><dt>{name}</dt><dd>{value}</dd></div>")).concat())
}

fn charts(run: &Simulation, report: &Report, sweep: Option<SweepChart>) -> String {
    let (runs, unfinished) = ([ChartedRun { name: "", simulation: run }], [report.latency.unfinished]);
    let figure = |class: &str, title: &str, subtitle: &str, svg: String| {
        format!(r#"<figure{class}><figcaption><b>{}</b> {subtitle}</figcaption>{svg}</figure>"#, escaped(title))
    };
    let draw = |chart: Chart, size: (f64, f64)| {
        let class = if size.0 == WIDTH { r#" class="wide""# } else { "" };
        figure(class, chart.title, chart.subtitle, chart.draw(size).element(&chart.summary()))
    };
    let (over_time, half) = (Chart::latency_over_time(&runs, &unfinished), (HALF_WIDTH, 108.0));
    let (backlog, utilization) = (draw(Chart::backlog(&runs), half), draw(Chart::utilization(&runs), half));
    let drawn = match sweep {
        Some(chart) => {
            let first =
                figure(r#" class="wide""#, &chart.title(), "", chart.draw((WIDTH, 180.0)).element(&chart.title()));
            [first, draw(over_time, (WIDTH, 104.0)), backlog, utilization].concat()
        }
        None => {
            let last =
                [Chart::distribution(&runs, &unfinished), Chart::throughput(&runs)].map(|chart| draw(chart, half));
            [draw(over_time, (WIDTH, 170.0)), backlog, utilization, last.concat()].concat()
        }
    };
    format!(r#"<section class="charts">{drawn}</section>"#)
}

/// The address that opens a scenario, as HTML. Host names are hidden in it, as in any share link. None if it is too large.
pub(super) fn link(scenario: &Scenario, site: &str) -> Option<String> {
    let alone = Scenario { compare: Vec::new(), ..scenario.clone() };
    let fragment = Hosts::of(&alone).hide(&alone).and_then(|hidden| link::encode(&hidden, LinkMode::Page)).ok()?;
    Some(escaped(site) + &fragment)
}

fn replay(scenario: &Scenario, site: &str) -> String {
    match link(scenario, site) {
        Some(address) => {
            format!(r#"<a href="{address}">Replay this run in JMS Sandbox</a>. The link holds the whole scenario."#)
        }
        None => "This scenario is too large for a link. To replay the run, open its file in JMS Sandbox.".to_owned(),
    }
}
