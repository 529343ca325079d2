//! The command `jms-sandbox`.

mod check;
mod examples;
mod export;
mod import;
mod paths;
mod run;
mod selector;
mod source;
mod table;

use std::io::{self, Write};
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
    /// Run a scenario and print its report
    Run(run::Arguments),
    /// Print the scenario for WebLogic configuration files
    Import(import::Arguments),
    /// Write a scenario's domain as WebLogic configuration
    Export(export::Arguments),
    /// Print what is wrong with a domain, and advice on it
    Check(check::Arguments),
    /// List the built-in scenarios, or print one
    Examples(examples::Arguments),
    /// Test message selectors against messages
    Selector(selector::Arguments),
}

/// Runs the command line with the process's arguments.
fn main() -> ExitCode {
    match Arguments::parse().command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Import(arguments) => import::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Examples(arguments) => examples::run(&arguments),
        Command::Selector(arguments) => selector::run(&arguments),
    }
}

/// A reader that has seen enough, such as head, is no failure.
fn print(text: &str) -> ExitCode {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            tell(&format!("error: cannot write the result: {error}"));
            ExitCode::from(BAD_INPUT)
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Prints one line on standard error. If that is closed, there is nobody left to tell.
fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Keeps a file's text from steering the terminal.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}
