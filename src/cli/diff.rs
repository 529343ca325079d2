//! `jms-sandbox diff`: prints how two environments differ.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jms_sandbox::{DiffOptions, diff};
use serde_json::json;

use super::{BadInput, print, printable, read_files, tell};

#[derive(clap::Args)]
#[command(after_help = "Example: jms-sandbox diff test/config prod/config --rename test=prod --ignore '*URL'

Exit status: 0 if they are the same, 1 if they differ, 2 for bad input.")]
pub(super) struct Arguments {
    /// A file, a folder or an archive that import takes, or a scenario; - reads standard input
    a: PathBuf,
    /// The other environment, in any of these forms
    b: PathBuf,
    /// Leave out what has this kind, name, setting or path; * stands for any text. May be repeated
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Count one text as the other in names and values, such as test=prod. May be repeated
    #[arg(long, value_name = "TEXT=TEXT", value_parser = DiffOptions::parse_rename)]
    rename: Vec<(String, String)>,
    /// Print the differences as JSON, with their files and lines
    #[arg(long)]
    json: bool,
}

pub(super) fn run(Arguments { a, b, ignore, rename, json }: &Arguments) -> Result<ExitCode, BadInput> {
    if a == Path::new("-") && a == b {
        return Err(BadInput::BothPiped);
    }
    let [a, b] = [a, b].map(|path| read_files(std::slice::from_ref(path)));
    let diff = diff(&a?, &b?, &DiffOptions { ignore: ignore.clone(), rename: rename.clone() })?;
    diff.notes.iter().for_each(|note| tell(&format!("note: {note}")));
    print(&if *json {
        format!("{:#}\n", json!(diff))
    } else {
        let lines: String = diff.differences.iter().map(|entry| printable(&entry.to_string()) + "\n").collect();
        format!("{lines}{}\n", diff.summary())
    })?;
    Ok(if diff.differences.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
