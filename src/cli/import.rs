//! `jms-sandbox import`: prints the scenario for WebLogic files.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{BAD_INPUT, paths, print, tell};
use jms_sandbox_core::document::{MAX_FILE_BYTES, too_large};
use jms_sandbox_core::domain::{Severity, Topology};
use jms_sandbox_core::scenario::file::escape_unprintable;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if the files could be read, even if the domain is incomplete; 2 for bad input.")]
pub(super) struct Arguments {
    /// config.xml, module descriptors, WDT models and .properties files, or folders or zip archives of them; - reads
    /// standard input. Later models are merged over earlier ones
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Add stand-ins for what the files do not declare, and sample traffic, so that the scenario runs
    #[arg(long)]
    demo: bool,
}

pub(super) fn run(arguments: &Arguments) -> ExitCode {
    let mut import = match paths::read(&arguments.paths).and_then(|input| input.import()) {
        Ok(import) => import,
        Err(refusal) => {
            tell(&refusal.to_string());
            return ExitCode::from(BAD_INPUT);
        }
    };
    if arguments.demo {
        import.add_demo();
    }
    import.notes.iter().for_each(|note| tell(&note.to_string()));
    let topology = Topology::resolve(&import.scenario.model);
    for finding in &topology.findings {
        let spot = import.spot(finding).map(|spot| format!("{spot}: ")).unwrap_or_default();
        let label = match finding.severity {
            Severity::Error if topology.failures.contains_key(&finding.resource) => "fails to deploy",
            Severity::Error => "stops a run",
            Severity::Warning | Severity::Info => "warning",
        };
        tell(&format!("{spot}{label}: {finding}"));
    }
    let json = escape_unprintable(&format!("{:#}\n", import.scenario.to_value()));
    let json = if json.len() > MAX_FILE_BYTES { import.scenario.to_json() + "\n" } else { json };
    if json.len() > MAX_FILE_BYTES {
        tell(&format!("warning: this scenario cannot be read back: {}", too_large().message));
    }
    print(&json)
}
