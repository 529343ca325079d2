//! Runs the binary in the tests' own folder, with a scenario on standard input.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::common::Run;

pub fn cli(line: &str, input: &str) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jms-sandbox"));
    command.args(line.split_whitespace()).current_dir(env!("CARGO_TARGET_TMPDIR"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It may refuse its arguments and end before it reads.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    Run::of(child)
}
