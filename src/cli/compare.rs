//! `jms-sandbox compare`: runs a scenario's variants and prints their differences.

use std::process::ExitCode;

use jms_sandbox::{Difference, DifferenceCell};

use super::scenario_file::ScenarioFile;
use super::{BadInput, print, table};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    scenario: ScenarioFile,
    /// Print each variant's report as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, BadInput> {
    let comparison =
        arguments.scenario.read_and_warn()?.compare().map_err(|error| arguments.scenario.refused(error))?;
    if arguments.json {
        return print(&(serde_json::to_string_pretty(&comparison).expect("it is plain data") + "\n"));
    }
    let cell =
        |DifferenceCell { value, change, .. }| if change.is_empty() { value } else { format!("{value} ({change})") };
    let line = |Difference { name, cells }| [name].into_iter().chain(cells.into_iter().map(cell)).collect();
    let heading =
        [String::new()].into_iter().chain(comparison.variants.into_iter().map(|variant| variant.name)).collect();
    print(&(table::aligned([heading].into_iter().chain(comparison.differences.into_iter().map(line)).collect()) + "\n"))
}
