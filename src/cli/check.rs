//! `jms-sandbox check`: prints what is wrong with a domain, and what will go wrong.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jms_sandbox::{Baseline, Finding, Severity, check, sarif};
use serde_json::json;

use super::scenario_file::{check_output, read_to_limit};
use super::{BadInput, STDIN, print, printable, read_files, tell};

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Info,
    Never,
}

impl FailOn {
    fn least_severity(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Info => Some(Severity::Info),
            Self::Never => None,
        }
    }
}

#[derive(clap::Args)]
#[command(
    after_help = "Example: jms-sandbox check config --fail-on warning --baseline jms-baseline.json --sarif jms.sarif

Exit status: 0 if it passes, 1 if a finding is as severe as --fail-on and not in the baseline, 2 if the files cannot be read."
)]
pub(super) struct Arguments {
    /// One scenario, or anything that import takes; - reads standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the findings as a JSON list
    #[arg(long)]
    json: bool,
    /// The least severity that fails the check
    #[arg(long, value_name = "SEVERITY", default_value = "error", ignore_case = true)]
    fail_on: FailOn,
    /// Leave out the findings that this file accepts
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept all of today's findings, and write them to this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Also write the findings as SARIF 2.1.0
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, BadInput> {
    let inputs: Vec<_> = arguments.paths.iter().chain(&arguments.baseline).cloned().collect();
    arguments.sarif.iter().chain(&arguments.write_baseline).try_for_each(|path| check_output(path, &inputs))?;
    let mut baseline = arguments.baseline.as_deref().map(read_baseline).transpose()?;
    let mut findings = check(&read_files(&arguments.paths)?)?;
    if let Some(path) = &arguments.write_baseline {
        write(path, &baseline.insert(Baseline::of(&findings)).to_json())?;
        tell(&format!("wrote {}", path.display()));
    }
    let accepted = baseline.as_ref().map(|baseline| baseline.take_accepted(&mut findings)).unwrap_or_default();
    if let Some(gone) = baseline.as_ref().map(|baseline| baseline.count() - accepted.len()).filter(|&gone| gone > 0) {
        tell(&format!("note: no longer found: {gone} of the baseline's findings. --write-baseline drops them."));
    }
    if let Some(path) = &arguments.sarif {
        write(path, &sarif(&findings, &accepted, &main_file(&arguments.paths, findings.iter().chain(&accepted))))?;
    }

    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Info].map(count);
    print(&if arguments.json {
        format!("{:#}\n", json!(findings))
    } else {
        let lines: String = findings.iter().map(|finding| printable(&finding.to_string()) + "\n").collect();
        let accepted = baseline.map(|_| format!(" Accepted: {}.", accepted.len())).unwrap_or_default();
        format!("{lines}Errors: {errors}. Warnings: {warnings}. Info: {notes}.{accepted}\n")
    })?;
    let least = arguments.fail_on.least_severity();
    let fails = findings.iter().any(|finding| least.is_some_and(|least| finding.severity >= least));
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn read_baseline(path: &Path) -> Result<Baseline, BadInput> {
    let file = path.display().to_string();
    match File::open(path).and_then(read_to_limit) {
        Ok(bytes) => Ok(Baseline::from_bytes(&file, &bytes)?),
        Err(cause) => Err(BadInput::Unreadable { file, cause }),
    }
}

fn write(path: &Path, text: &str) -> Result<(), BadInput> {
    fs::write(path, text).map_err(|cause| BadInput::Unwritable { path: path.to_owned(), cause })
}

/// For the findings that have no place of their own. What was named may be a folder.
fn main_file<'a>(paths: &[PathBuf], mut findings: impl Iterator<Item = &'a Finding>) -> String {
    let named = || if paths[0] == Path::new("-") { STDIN.to_owned() } else { paths[0].display().to_string() };
    findings.find_map(|finding| Some(finding.location.as_ref()?.file.clone())).unwrap_or_else(named)
}
