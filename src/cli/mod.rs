//! The command `jms-sandbox`.

mod selector;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The exit status for input that cannot be used.
const BAD_INPUT: u8 = 2;

/// A JMS engine with WebLogic-style clustering. An independent simulator, not Oracle's product.
#[derive(Parser)]
#[command(name = "jms-sandbox", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Test message selectors against messages
    Selector(selector::Arguments),
}

/// Runs the command line with the process's arguments.
pub fn main() -> ExitCode {
    match Arguments::parse().command {
        Command::Selector(arguments) => selector::run(&arguments),
    }
}
