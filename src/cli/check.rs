//! `jms-sandbox check`: prints what is wrong with a domain, and what will go wrong.

use std::path::PathBuf;
use std::process::ExitCode;

use jms_sandbox::{Severity, check};
use serde_json::json;

use super::{BadInput, print, printable, read_files};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 without errors, 1 if the domain has one or a descriptor is missing, 2 if the files cannot be read."
)]
pub(super) struct Arguments {
    /// One scenario, or anything that import takes; - reads standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the findings as a JSON list
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, BadInput> {
    let findings = check(&read_files(&arguments.paths)?)?;
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Info].map(count);
    print(&if arguments.json {
        format!("{:#}\n", json!(findings))
    } else {
        let lines: String = findings.iter().map(|finding| printable(&finding.to_string()) + "\n").collect();
        format!("{lines}Errors: {errors}. Warnings: {warnings}. Info: {notes}.\n")
    })?;
    Ok(if errors > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
