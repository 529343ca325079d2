//! `jms-sandbox check`: prints what is wrong with a domain, and what will go wrong.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::{BAD_INPUT, paths, print, printable, tell};
use jms_sandbox_core::advice::Adviser;
use jms_sandbox_core::domain::{Finding, Severity};
use jms_sandbox_core::weblogic::Spot;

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

struct Row {
    code: &'static str,
    finding: Finding,
    spot: Option<Spot>,
    text: String,
}

pub(super) fn run(arguments: &Arguments) -> ExitCode {
    let import = match paths::read(&arguments.paths).and_then(|input| input.import()) {
        Ok(import) => import,
        Err(refusal) => {
            tell(&refusal.to_string());
            return ExitCode::from(BAD_INPUT);
        }
    };
    let simulation = import.completed();
    let gaps = import.gaps.iter().map(|gap| {
        let spot = gap.file.as_deref().map(|file| Spot { file: file.into(), place: gap.place });
        let text = format!("{} {}", gap.message, gap.kind.way_out());
        Row { code: gap.kind.code(), finding: gap.finding(), spot, text }
    });
    let advice = Adviser::of(&simulation).advice.into_iter().map(|advice| (advice.check.code, advice.finding));
    let about_domain = import.rule_findings(&simulation).into_iter().chain(advice);
    let row =
        |(code, finding): (_, Finding)| Row { code, spot: import.spot(&finding), text: finding.to_string(), finding };
    let mut rows: Vec<_> = gaps.chain(about_domain.map(row)).collect();
    rows.sort_by_key(|row| Reverse(row.finding.severity));

    let label = |severity: Severity| format!("{severity:?}").to_lowercase();
    let count = |severity| rows.iter().filter(|row| row.finding.severity == severity).count();
    let text = if arguments.json {
        let listed = rows.iter().map(|Row { code, finding, spot, .. }| {
            let key = &finding.resource;
            json!({
                "severity": label(finding.severity), "code": code, "rule": finding.rule,
                "kind": key.kind.key(), "module": key.module, "name": key.name, "attribute": finding.attribute,
                "message": finding.message, "wayOut": finding.way_out,
                "file": spot.as_ref().map(|spot| &spot.file), "line": spot.as_ref().and_then(|spot| Some(spot.place?.line)),
            })
        });
        format!("{:#}\n", listed.collect::<serde_json::Value>())
    } else {
        let lines = rows.iter().map(|Row { code, finding, spot, text }| {
            let spot = spot.as_ref().map(|spot| format!("{spot}: ")).unwrap_or_default();
            printable(&format!("{spot}{} [{code}]: {text}", label(finding.severity))) + "\n"
        });
        let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Info].map(count);
        lines.collect::<String>() + &format!("Errors: {errors}. Warnings: {warnings}. Info: {notes}.\n")
    };
    match print(&text) {
        ExitCode::SUCCESS if count(Severity::Error) > 0 => ExitCode::FAILURE,
        status => status,
    }
}
