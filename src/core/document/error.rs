//! What is wrong with a file, and where.

use super::MAX_FILE_BYTES;

/// Both count from 1, columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct TextPlace {
    pub line: usize,
    pub column: usize,
}

impl TextPlace {
    pub const START: Self = Self { line: 1, column: 1 };

    pub fn error(self, message: impl Into<String>) -> ReadError {
        ReadError { line: self.line, column: self.column, message: message.into() }
    }
}

/// Where a text stands in the file that holds it.
#[derive(Clone, Copy, Debug)]
pub enum TextOrigin {
    /// Line for line, this far down and in.
    Shifted { lines: usize, columns: usize },
    /// In one scalar whose lines are escaped or folded, so all of it has that scalar's place.
    At(TextPlace),
}

impl TextOrigin {
    pub const WHOLE_FILE: Self = Self::Shifted { lines: 0, columns: 0 };

    pub fn place(self, inner: TextPlace) -> TextPlace {
        match self {
            Self::Shifted { lines, columns } => TextPlace { line: inner.line + lines, column: inner.column + columns },
            Self::At(place) => place,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct ReadError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

pub fn too_large() -> ReadError {
    TextPlace::START.error(format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))
}

/// A user's text, quoted and short enough for a message.
pub fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
