//! `jms-sandbox run`: runs a scenario, prints its report and checks its expectations.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::source::Source;
use super::{BAD_INPUT, print, printable, table, tell};
use jms_sandbox_core::domain::catalog::MAX_TIME_MS;
use jms_sandbox_core::explain::{Explanation, Line, MAX_JOURNEYS};
use jms_sandbox_core::jms::MessageId;
use jms_sandbox_core::plural::counted;
use jms_sandbox_core::sim::{BadInput, Outcome, Overrides, Simulation};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if the run meets its expectations, 1 if it does not or a deployment has failed, 2 for bad input."
)]
pub(super) struct Arguments {
    /// The scenario, in YAML or JSON; - reads standard input
    file: PathBuf,
    /// Print the report as JSON, and nothing else, on standard output
    #[arg(long)]
    json: bool,
    /// Add each message's journey, and why anything is unused, idle or waiting, with the settings that decided it
    #[arg(long)]
    explain: bool,
    /// Use this seed in place of the file's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// End at this simulated time in place of the file's untilMs
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u64).range(..=MAX_TIME_MS as u64))]
    until_ms: Option<u64>,
}

/// Says every few seconds how far a long run has got.
fn progress() -> impl FnMut(&Simulation) {
    let mut told = Instant::now();
    move |simulation| {
        if told.elapsed() >= Duration::from_secs(3) {
            told = Instant::now();
            let end = simulation.scenario().until_ms.map(|end_ms| format!(" of {end_ms}")).unwrap_or_default();
            tell(&format!(
                "progress: at {}{end} ms, {} sent",
                simulation.now_ms(),
                counted(simulation.engine().ledger().sent, "message")
            ));
        }
    }
}

pub(super) fn run(arguments: &Arguments) -> ExitCode {
    let source = match Source::read(&arguments.file) {
        Ok(source) => source,
        Err(problem) => {
            tell(&problem);
            return ExitCode::from(BAD_INPUT);
        }
    };
    let outcome = match Outcome::of(
        &source.text,
        Overrides { seed: arguments.seed, until_ms: arguments.until_ms },
        &mut progress(),
    ) {
        Ok(outcome) => outcome,
        Err(BadInput(errors)) => {
            source.tell("error", &errors);
            return ExitCode::from(BAD_INPUT);
        }
    };
    source.tell("error", &outcome.errors);
    source.tell("warning", &outcome.warnings);

    let explanation = arguments.explain.then(|| outcome.scenario.clone().explain(outcome.report.time_ms));
    if explanation.as_ref().is_some_and(|told| told.journeys.contains_key(&MessageId(MAX_JOURNEYS).to_string())) {
        tell(&format!("note: --explain follows the first {MAX_JOURNEYS} messages"));
    }
    let mut text = if arguments.json {
        let mut report = json!(outcome.report);
        if let (Value::Object(report), Value::Object(parts)) = (&mut report, json!(explanation)) {
            report.extend(parts);
        }
        format!("{report:#}")
    } else {
        table::report(&outcome.scenario.name, &outcome.report)
            + &explanation.as_ref().map(explained).unwrap_or_default()
    };
    if !arguments.json && outcome.unmet.as_ref().is_some_and(Vec::is_empty) {
        text += "\n\nAll expectations are met.";
    }
    if print(&(text + "\n")) != ExitCode::SUCCESS {
        return ExitCode::from(BAD_INPUT);
    }

    let unmet = outcome.unmet.unwrap_or_default();
    source.tell("unmet expectation", &unmet);
    if unmet.is_empty() && outcome.report.failed_deployments.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn explained(explanation: &Explanation) -> String {
    let parts = [
        (&explanation.journeys, "", ""),
        (&explanation.unused_destinations, "Why did ", " get nothing?"),
        (&explanation.idle_consumers, "Why is ", " idle?"),
        (&explanation.waiting_messages, "What is ", " waiting for?"),
    ];
    let sections = parts.into_iter().flat_map(|(part, before, after)| {
        part.iter().map(move |(name, lines)| {
            format!("\n\n{before}{}{after}{}", printable(name), lines.iter().map(line).collect::<String>())
        })
    });
    sections.collect()
}

fn line(line: &Line) -> String {
    let causes: Vec<_> =
        line.settings.iter().copied().chain(Some(line.rule.id()).filter(|rule| !rule.is_empty())).collect();
    let causes = if causes.is_empty() { String::new() } else { format!(" ({})", causes.join(", ")) };
    let time = line.at_ms.map(|at_ms| format!("{at_ms:>9} ms")).unwrap_or_default();
    format!("\n{time}  {}{causes}", printable(&line.text))
}
