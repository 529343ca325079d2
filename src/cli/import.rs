//! `jms-sandbox import`: prints the scenario for WebLogic files.

use std::path::PathBuf;
use std::process::ExitCode;

use jms_sandbox::{ImportOptions, Scenario, import};

use super::{BadInput, print, read_files, tell};

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if the files could be read, even if the domain is incomplete; 2 for bad input.")]
pub(super) struct Arguments {
    /// config.xml, module descriptors, WDT models, Kubernetes manifests, WLST scripts, applications, Spring's files,
    /// runtime JSON and message logs, or folders or archives of them; - reads standard input. Later models are merged
    /// over earlier ones
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Add stand-ins for what the files do not declare, and sample clients where they have none, so that the scenario runs
    #[arg(long)]
    demo: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, BadInput> {
    let import = import(&read_files(&arguments.paths)?, ImportOptions { demo: arguments.demo })?;
    import.notes.iter().chain(&import.findings).for_each(|note| tell(&note.to_string()));
    let json = import.scenario.to_json();
    if json.len() > Scenario::MAX_BYTES {
        let limit = Scenario::MAX_BYTES >> 20;
        tell(&format!("warning: this scenario cannot be read back: the file is larger than the limit of {limit} MiB"));
    }
    print(&json)
}
