//! What an import has to say, and where in the files it applies.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::document::{ReadError, TextPlace};

/// A file, or a place in one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileLocation {
    pub file: Rc<str>,
    pub place: Option<TextPlace>,
}

impl FileLocation {
    pub(super) fn file(file: &str) -> Self {
        Self { file: file.into(), place: None }
    }

    pub(super) fn at(&self, place: TextPlace) -> Self {
        Self { file: self.file.clone(), place: Some(place) }
    }
}

impl fmt::Display for FileLocation {
    /// As editors link it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.place.map_or(Ok(()), |TextPlace { line, column }| write!(f, ":{line}:{column}"))
    }
}

/// In the order of the summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ImportNoteKind {
    Read,
    /// Something in the files is wrong or missing, and import went on without it.
    #[strum(serialize = "warning")]
    Problem,
    Assumed,
    #[strum(serialize = "not modelled")]
    NotModelled,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportNote {
    pub kind: ImportNoteKind,
    pub location: Option<FileLocation>,
    pub text: String,
}

impl fmt::Display for ImportNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.iter().try_for_each(|location| write!(f, "{location}: "))?;
        write!(f, "{}: {}", self.kind, self.text)
    }
}

/// Why nothing was imported or exported.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{location}: error: {cause}")]
pub struct InputError {
    pub location: FileLocation,
    pub cause: String,
}

impl InputError {
    pub fn new(file: &str, cause: impl Into<String>) -> Self {
        Self { location: FileLocation::file(file), cause: cause.into() }
    }

    pub(super) fn of(file: &str, ReadError { line, column, message }: ReadError) -> Self {
        Self { location: FileLocation::file(file).at(TextPlace { line, column }), cause: message }
    }
}

/// The first few of `names`, and how many more there are.
pub(super) fn listed<T: AsRef<str>>(names: &[T]) -> String {
    const MOST: usize = 12;
    let first = names.iter().take(MOST).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > MOST { format!("{first} and {} more", names.len() - MOST) } else { first }
}
