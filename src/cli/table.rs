//! A report as aligned text.

use comfy_table::{CellAlignment, Table, presets};
use jms_sandbox::{Distribution, PartLatency, Report, duration};
use serde::Serialize;
use serde_json::Value;

use super::{messages, printable};

/// Figures that are shown even where they are 0 throughout. The others would only be noise then.
const CORE_FIGURES: [&str; 6] = ["received", "current", "pending", "delivered", "acknowledged", "failed"];

pub(super) fn report(name: &str, report: &Report) -> String {
    let title = if name.is_empty() { "Scenario" } else { name };
    let errors = report.errors.iter().map(|error| {
        let rule = error.rule.citation();
        let repeats = if error.count > 1 { format!(", {} times", error.count) } else { String::new() };
        format!("{} at {} ms{repeats}: {}: {}{rule}", error.client, error.first_ms, error.exception, error.message)
    });
    let failures = report.failed_deployments.iter().map(|failure| {
        let rule = failure.rule.citation();
        let module = failure.module.as_ref().map(|module| format!("{module}!")).unwrap_or_default();
        format!("{} {module}{}: {}{rule}", failure.kind, failure.name, failure.message)
    });
    let calls = report.transcripts.iter().flat_map(|(client, entries)| {
        entries.iter().map(move |entry| {
            let outcome = entry.exception.unwrap_or(&entry.result);
            format!(
                "{client} at {} ms: {}{}{outcome}",
                entry.at_ms,
                entry.java,
                if outcome.is_empty() { "" } else { " // " }
            )
        })
    });
    let ledger = report.ledger.iter().filter(|&(_, &count)| count > 0);
    let ledger = ledger.map(|(&name, &count)| vec![words(name).into(), count.into()]);
    let (count, oldest_ms) = (report.latency.unfinished.count, report.latency.unfinished.oldest_ms);
    let sections = [
        Some(format!("{}, at {} ms", printable(title), report.time_ms)),
        lines("Failed deployments", failures),
        figures("Destination", &report.destinations),
        figures("Producer", &report.producers),
        figures("Consumer", &report.consumers),
        figures("Bridge", &report.bridges),
        table(vec!["Ledger".to_owned(), "messages".to_owned()], ledger.collect()),
        latency(report),
        (count > 0).then(|| format!("Unfinished: {}, the oldest for {oldest_ms} ms", messages(count))),
        lines("Hands-on calls", calls),
        lines("Errors", errors),
        lines("Log", report.log.iter().cloned()),
    ];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

/// A row for each name, and a column for each field of the report.
fn figures(heading: &str, section: &impl Serialize) -> Option<String> {
    let section = serde_json::to_value(section).ok()?;
    let entries = section.as_object()?;
    let says_something = |value: &Value| !value.is_object() && value.as_f64() != Some(0.0);
    let is_shown = |field: &&String| {
        CORE_FIGURES.contains(&field.as_str()) || entries.values().any(|entry| says_something(&entry[field]))
    };
    let fields: Vec<_> = entries.values().next()?.as_object()?.keys().filter(is_shown).collect();
    let row = |(name, entry): (&String, &Value)| {
        [name.as_str().into()].into_iter().chain(fields.iter().map(|&field| entry[field].clone())).collect()
    };
    let header = [heading.to_owned()].into_iter().chain(fields.iter().map(|field| words(field)));
    table(header.collect(), entries.iter().map(row).collect())
}

/// For the whole run and, where there are several, for each consumer.
fn latency(report: &Report) -> Option<String> {
    let whole = PartLatency { wait_ms: report.latency.wait_ms, end_to_end_ms: report.latency.end_to_end_ms };
    let consumers = report.consumers.iter().filter(|_| report.consumers.len() > 1);
    let parts =
        [(String::new(), whole)].into_iter().chain(consumers.map(|(name, it)| (format!("{name}: "), it.latency)));
    let line = |(name, Distribution { count, mean, p50, p95, p99, max }): (String, _)| {
        [name, count.to_string()]
            .into_iter()
            .chain([mean, p50 as f64, p95 as f64, p99 as f64, max as f64].map(duration))
            .collect()
    };
    let named =
        parts.flat_map(|(of, it)| [(format!("{of}wait"), it.wait_ms), (format!("{of}end to end"), it.end_to_end_ms)]);
    let heading = ["Latency", "count", "mean", "p50", "p95", "p99", "max"].map(str::to_owned).to_vec();
    let lines: Vec<_> = [heading].into_iter().chain(named.filter(|(_, it)| it.count > 0).map(line)).collect();
    (lines.len() > 1).then(|| aligned(lines))
}

/// The first line is the heading. All columns but the first are set to the right.
pub(super) fn aligned(lines: Vec<Vec<String>>) -> String {
    let mut table = Table::new();
    table.add_rows(lines.iter().map(|line| line.iter().map(|cell| printable(cell))));
    laid_out(table, (0..).map(|column| column > 0))
}

/// Without borders. `to_the_right` says of each column whether it is set there.
fn laid_out(mut table: Table, to_the_right: impl Iterator<Item = bool>) -> String {
    table.load_style(presets::NOTHING);
    for (column, is_right) in table.column_iter_mut().zip(to_the_right) {
        column.set_padding((0, 2));
        column.set_cell_alignment(if is_right { CellAlignment::Right } else { CellAlignment::Left });
    }
    table.trim_fmt()
}

fn table(header: Vec<String>, rows: Vec<Vec<Value>>) -> Option<String> {
    let cell = |value: &Value| match value {
        Value::String(text) => printable(text),
        Value::Bool(flag) => if *flag { "yes" } else { "no" }.to_owned(),
        Value::Number(share) if share.is_f64() => format!("{:.3}", share.as_f64().unwrap_or_default()),
        other => other.to_string(),
    };
    let mut table = Table::new();
    table.set_header(header).add_rows(rows.iter().map(|row| row.iter().map(cell)));
    Some(laid_out(table, rows.first()?.iter().map(Value::is_number)))
}

pub(super) fn lines(heading: &str, lines: impl Iterator<Item = String>) -> Option<String> {
    let body: String = lines.map(|line| format!("\n  {}", printable(&line))).collect();
    (!body.is_empty()).then(|| format!("{heading}{body}"))
}

/// `mostAtOnce` is "most at once".
fn words(camel_case: &str) -> String {
    let spaced = camel_case.chars().flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain([letter]));
    spaced.collect::<String>().to_lowercase()
}
