//! `jms-sandbox check`: prints what is wrong with a domain, and what will go wrong.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

use serde_json::json;

use super::{BAD_INPUT, paths, print, printable, tell};
use crate::advice::Adviser;
use crate::domain::Severity;
use crate::engine::Interest;
use crate::interop::Topic;
use crate::scenario::Simulation;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 without errors, 1 if the domain has one, 2 if the files cannot be read.")]
pub(super) struct Arguments {
    /// One scenario, or anything that import takes; - reads standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the findings as a JSON list
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> ExitCode {
    let import = match paths::read(&arguments.paths).and_then(|input| input.import()) {
        Ok(import) => import,
        Err(refusal) => {
            tell(&refusal.to_string());
            return ExitCode::from(BAD_INPUT);
        }
    };
    import.notes.iter().filter(|note| note.topic == Topic::Problem).for_each(|note| tell(&note.to_string()));
    let simulation = Simulation::new(Rc::new(import.scenario.clone()), Interest::default());
    let adviser = Adviser::of(&simulation);
    let broken_rules = simulation
        .findings()
        .iter()
        .map(|finding| (if finding.severity == Severity::Error { "invalid" } else { "doubtful" }, finding));
    let mut findings: Vec<_> =
        broken_rules.chain(adviser.advice.iter().map(|advice| (advice.check.code, &advice.finding))).collect();
    findings.sort_by_key(|(_, finding)| Reverse(finding.severity));

    let label = |severity: Severity| format!("{severity:?}").to_lowercase();
    let count = |severity| findings.iter().filter(|(_, finding)| finding.severity == severity).count();
    let text = if arguments.json {
        let listed = findings.iter().map(|&(code, finding)| {
            let (key, spot) = (&finding.resource, import.spot(finding));
            json!({
                "severity": label(finding.severity), "code": code, "rule": finding.rule,
                "kind": key.kind.key(), "module": key.module, "name": key.name, "attribute": finding.attribute,
                "message": finding.message, "wayOut": finding.way_out,
                "file": spot.as_ref().map(|spot| &spot.file), "line": spot.as_ref().and_then(|spot| Some(spot.place?.line)),
            })
        });
        format!("{:#}\n", listed.collect::<serde_json::Value>())
    } else {
        let lines = findings.iter().map(|&(code, finding)| {
            let spot = import.spot(finding).map(|spot| format!("{spot}: ")).unwrap_or_default();
            printable(&format!("{spot}{} [{code}]: {finding}", label(finding.severity))) + "\n"
        });
        let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Info].map(count);
        lines.collect::<String>() + &format!("Errors: {errors}. Warnings: {warnings}. Info: {notes}.\n")
    };
    match print(&text) {
        ExitCode::SUCCESS if count(Severity::Error) > 0 => ExitCode::FAILURE,
        status => status,
    }
}
