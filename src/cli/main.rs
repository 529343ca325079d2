//! The command `jms-sandbox`.

mod check;
mod compare;
mod diff;
mod examples;
mod export;
mod import;
mod rehearse;
mod run;
mod scenario_file;
mod selector;
mod sweep;
mod table;
mod threads;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use jms_sandbox::{FileError, Files};

/// The exit status for input that cannot be used.
const BAD_INPUT: u8 = 2;
const STDIN: &str = "<stdin>";

/// A JMS engine with WebLogic-style clustering. An independent simulator, not Oracle's product.
#[derive(Parser)]
#[command(name = "jms-sandbox", version)]
struct Arguments {
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Run a scenario and print its report
    Run(run::Arguments),
    /// Run a scenario with every combination of some settings' values
    Sweep(sweep::Arguments),
    /// Run the variants that a scenario lists under compare, and print their differences
    Compare(compare::Arguments),
    /// Try every failure on a scenario or a WebLogic domain, and print the harm that each does
    Rehearse(rehearse::Arguments),
    /// Print the scenario for a WebLogic domain's and its applications' files
    Import(import::Arguments),
    /// Write a scenario's domain as WebLogic configuration
    Export(export::Arguments),
    /// Print what is wrong with a domain, and advice on it
    Check(check::Arguments),
    /// Print how two environments differ
    Diff(diff::Arguments),
    /// List the built-in scenarios, or print one
    Examples(examples::Arguments),
    /// Test message selectors against messages
    Selector(selector::Arguments),
}

/// Why a command did nothing.
#[derive(Debug, thiserror::Error)]
enum BadInput {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{file}: error: cannot read it: {cause}")]
    Unreadable { file: String, cause: io::Error },
    #[error("{file}: error: it cannot be run")]
    Scenario { file: String, mistakes: Vec<jms_sandbox::ReadError> },
    #[error("error: {0}")]
    Sweep(#[from] jms_sandbox::SweepError),
    #[error("{}: error: this is the scenario or another input; give the output another name", .0.display())]
    WouldReplaceScenario(PathBuf),
    #[error("error: only one of the two can be standard input")]
    BothPiped,
    #[error("error: no combination could run, so there is no report")]
    NothingToReport,
    #[error("error: --whole is for wdt, wlst and xml; this format is about the changes")]
    WholeOfChanges,
    #[error("{}: error: it does not record an import; name the original files with --since", .0.display())]
    NoBaseline(PathBuf),
    #[error(transparent)]
    Export(jms_sandbox::ExportError),
    #[error("{}: error: it is already there; choose another folder, or add --force", .0.display())]
    AlreadyThere(PathBuf),
    #[error("{}: error: cannot write it: {cause}", .path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("error: cannot write the result: {0}")]
    Output(io::Error),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        CliCommand::Run(arguments) => run::run(&arguments),
        CliCommand::Sweep(arguments) => sweep::run(&arguments),
        CliCommand::Compare(arguments) => compare::run(&arguments),
        CliCommand::Rehearse(arguments) => rehearse::run(&arguments),
        CliCommand::Import(arguments) => import::run(&arguments),
        CliCommand::Export(arguments) => export::run(&arguments),
        CliCommand::Check(arguments) => check::run(&arguments),
        CliCommand::Diff(arguments) => diff::run(&arguments),
        CliCommand::Examples(arguments) => examples::run(&arguments),
        CliCommand::Selector(arguments) => Ok(selector::run(&arguments)),
    };
    outcome.unwrap_or_else(|problem| {
        if let BadInput::Scenario { file, mistakes } = &problem {
            run::tell_each(file, "error", mistakes);
        } else {
            tell(&problem.to_string());
        }
        ExitCode::from(BAD_INPUT)
    })
}

/// `-` is standard input.
fn read_files(paths: &[PathBuf]) -> Result<Files, FileError> {
    let mut files = Files::default();
    for path in paths {
        if path == Path::new("-") { files.add_reader(STDIN, io::stdin()) } else { files.add_path(path) }?;
    }
    Ok(files)
}

/// A reader that has seen enough, such as head, is no failure.
fn print(text: &str) -> Result<ExitCode, BadInput> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(BadInput::Output(error)),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// "1 message", "2 messages".
fn messages(count: u64) -> String {
    format!("{count} message{}", if count == 1 { "" } else { "s" })
}

/// Prints one line on standard error. If that is closed, there is nobody left to tell.
fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Keeps a file's text from steering the terminal.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}
