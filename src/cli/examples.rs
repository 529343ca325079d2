//! `jms-sandbox examples`: lists the built-in scenarios, or prints one.

use std::process::ExitCode;

use clap::builder::PossibleValuesParser;

use jms_sandbox::EXAMPLES;

#[derive(clap::Args)]
#[command(after_help = "To run one: jms-sandbox examples quota | jms-sandbox run -")]
pub(super) struct Arguments {
    /// The example to print
    #[arg(value_parser = PossibleValuesParser::new(EXAMPLES.iter().map(|example| example.key)), ignore_case = true)]
    name: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, super::BadInput> {
    let text: String = match &arguments.name {
        Some(name) => EXAMPLES
            .iter()
            .filter(|example| example.key.eq_ignore_ascii_case(name))
            .map(|example| example.text)
            .collect(),
        None => EXAMPLES
            .iter()
            .map(|example| format!("{:26}{}: {}\n", example.key, example.subject, example.scenario().name))
            .collect(),
    };
    super::print(&text)
}
