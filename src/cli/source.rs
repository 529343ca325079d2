//! A text file named on the command line, and messages that point into it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::tell;
use jms_sandbox_core::document::ReadError;
use jms_sandbox_core::document::text::decode;
use jms_sandbox_core::document::{MAX_FILE_BYTES, too_large};

pub(super) struct Source {
    name: String,
    pub text: String,
}

impl Source {
    /// `-` is standard input. The error is ready to print.
    pub fn read(path: &Path) -> Result<Self, String> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let bytes = if is_stdin { read_to_limit(io::stdin()) } else { File::open(path).and_then(read_to_limit) };
        let bytes = bytes.map_err(|error| format!("{name}: error: cannot read it: {error}"))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(located(&name, "error", &too_large()));
        }
        let text = decode(&bytes).map_err(|error| located(&name, "error", &error))?;
        Ok(Self { name, text })
    }

    /// Prints each as `file:line:column: label: message`, which editors turn into links.
    pub fn tell(&self, label: &str, notes: &[ReadError]) {
        notes.iter().for_each(|note| tell(&located(&self.name, label, note)));
    }
}

/// One byte more than the limit is enough to refuse.
fn read_to_limit(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn located(name: &str, label: &str, ReadError { line, column, message }: &ReadError) -> String {
    format!("{name}:{line}:{column}: {label}: {message}")
}
