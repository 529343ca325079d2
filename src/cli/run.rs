//! `jms-sandbox run`: runs a scenario, prints its report and checks its expectations.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use jms_sandbox::{Explanation, Line, Progress, ReadError, Run};
use serde_json::{Value, json};

use super::scenario_file::{HtmlFile, ScenarioFile};
use super::{BadInput, messages, print, printable, table, tell};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if the run meets its expectations, 1 if it does not or a deployment has failed, 2 for bad input."
)]
pub(super) struct Arguments {
    #[command(flatten)]
    scenario: ScenarioFile,
    /// Print the report as JSON, and nothing else, on standard output
    #[arg(long)]
    json: bool,
    /// Add each message's journey, and why anything is unused, idle or waiting, with the settings that decided it
    #[arg(long)]
    explain: bool,
    /// Also write the state at the end, as WebLogic's REST API gives its runtime beans
    #[arg(long, value_name = "FILE")]
    runtime_json: Option<PathBuf>,
    /// Also write the life-cycle logs of destinations with messageLoggingEnabled, laid out as in a domain's folder
    #[arg(long, value_name = "FOLDER")]
    message_logs: Option<PathBuf>,
    /// Replace logs that are already in that folder
    #[arg(long, requires = "message_logs")]
    force: bool,
    #[command(flatten)]
    html: HtmlFile,
}

/// Says every few seconds how far a long run has got.
fn progress(until_ms: Option<u64>) -> impl FnMut(Progress) {
    let mut told = Instant::now();
    move |progress| {
        if told.elapsed() >= Duration::from_secs(3) {
            told = Instant::now();
            let end = until_ms.map(|end_ms| format!(" of {end_ms}")).unwrap_or_default();
            tell(&format!("progress: at {}{end} ms, {} sent", progress.time_ms, messages(progress.sent)));
        }
    }
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, BadInput> {
    arguments.html.check(&arguments.scenario)?;
    arguments.runtime_json.iter().try_for_each(|path| arguments.scenario.check_output(path))?;
    let (file, scenario) = (arguments.scenario.name(), arguments.scenario.read()?);
    let run = scenario.run_with_progress(&mut progress(scenario.until_ms()));
    let run = run.map_err(|error| arguments.scenario.refused(error))?;
    tell_each(&file, "error", &run.errors);
    tell_each(&file, "warning", &run.warnings);

    let explanation = arguments.explain.then(|| run.explain());
    if explanation.as_ref().is_some_and(|told| told.journeys.len() as u64 >= Run::MAX_JOURNEYS) {
        tell(&format!("note: --explain follows the first {} messages", Run::MAX_JOURNEYS));
    }
    let mut text = if arguments.json {
        let mut report = json!(run.report);
        if let (Value::Object(report), Value::Object(parts)) = (&mut report, json!(explanation)) {
            report.extend(parts);
        }
        format!("{report:#}")
    } else {
        table::report(scenario.name(), &run.report) + &explanation.as_ref().map(explained).unwrap_or_default()
    };
    if !arguments.json && run.unmet.as_ref().is_some_and(Vec::is_empty) {
        text += "\n\nAll expectations are met.";
    }
    print(&(text + "\n"))?;
    tell_each(&file, "unmet expectation", run.unmet.as_deref().unwrap_or_default());
    arguments.html.write(|site| Some(run.to_html(site)))?;
    if let Some(path) = &arguments.runtime_json {
        fs::write(path, run.runtime_json()).map_err(|cause| BadInput::Unwritable { path: path.clone(), cause })?;
    }
    arguments.message_logs.iter().try_for_each(|folder| write_logs(&run, folder, arguments.force))?;
    Ok(if run.has_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The folder may be a real domain's, whose logs have the same paths.
fn write_logs(run: &Run, folder: &Path, replaces: bool) -> Result<(), BadInput> {
    let logs: Vec<_> = run.message_logs().into_iter().map(|log| (folder.join(&log.path), log)).collect();
    if let Some((path, _)) = logs.iter().find(|(path, _)| !replaces && path.symlink_metadata().is_ok()) {
        return Err(BadInput::AlreadyThere(path.clone()));
    } else if logs.is_empty() {
        tell("note: nothing was logged; set messageLoggingEnabled on a destination or its template");
    }
    for (path, log) in logs {
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, &log.text));
        written.map_err(|cause| BadInput::Unwritable { path: path.clone(), cause })?;
        let cut = (log.left_out > 0).then(|| format!(", without its first {} records", log.left_out));
        tell(&format!("wrote {}{}", path.display(), cut.unwrap_or_default()));
    }
    Ok(())
}

/// Prints each as `file:line:column: label: message`, which editors turn into links.
pub(super) fn tell_each(file: &str, label: &str, notes: &[ReadError]) {
    for ReadError { line, column, message } in notes {
        tell(&format!("{file}:{line}:{column}: {label}: {message}"));
    }
}

fn explained(explanation: &Explanation) -> String {
    let parts = [
        (&explanation.journeys, "", ""),
        (&explanation.backlogs, "Why do messages wait on ", "?"),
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
