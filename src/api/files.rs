//! The files that `import`, `check` and `export` read.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use jms_sandbox_core::scenario::file::FileKind;
use jms_sandbox_core::weblogic::{FileLocation, Input, InputError};

/// Any mix of a domain's `config.xml`, module descriptors, WDT models, Kubernetes manifests, WLST scripts, applications,
/// Spring's files and runtime data, or one scenario.
/// Later models are merged over earlier ones. Too many or too large files are refused as they are added.
#[derive(Default)]
pub struct Files(pub(crate) Input);

/// A file, or a place in one. It displays as `file:line:column`, which editors turn into a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// Its path, as it was given.
    pub file: String,
    /// Both count from 1.
    pub line_and_column: Option<(usize, usize)>,
}

/// Why a file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{location}: error: {cause}")]
#[non_exhaustive]
pub struct FileError {
    /// Where.
    pub location: Location,
    /// What is wrong there.
    pub cause: String,
}

/// What a text seems to be, such as "a WDT model", for telling someone who gave the wrong file.
pub fn file_kind(text: &str) -> &'static str {
    FileKind::of(text).noun()
}

impl Files {
    /// Adds a file by its content. A zip archive counts as a folder.
    pub fn add(&mut self, name: &str, content: Vec<u8>) -> Result<(), FileError> {
        self.0.add(name, content).map_err(FileError::of)
    }

    /// Adds a file from a stream.
    pub fn add_reader(&mut self, name: &str, reader: impl Read) -> Result<(), FileError> {
        self.add(name, bytes(name, Ok(reader)).map_err(FileError::of)?)
    }

    /// Adds a file, a zip archive, or what a folder has of a domain.
    pub fn add_path(&mut self, path: &Path) -> Result<(), FileError> {
        let name = path.display().to_string();
        if path.is_dir() {
            self.0.add_folder(&name);
            folder(&mut self.0, path, 0, &mut 0).map_err(FileError::of)
        } else {
            self.add(&name, file(&self.0, path).map_err(FileError::of)?)
        }
    }
}

/// For the page, whose input has the browser's decoders.
#[doc(hidden)]
impl From<Input> for Files {
    fn from(input: Input) -> Self {
        Self(input)
    }
}

impl Location {
    pub(crate) fn of(location: &FileLocation) -> Self {
        Self {
            file: location.file.to_string(),
            line_and_column: location.place.map(|place| (place.line, place.column)),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line_and_column.map_or(Ok(()), |(line, column)| write!(f, ":{line}:{column}"))
    }
}

impl FileError {
    pub(crate) fn of(error: InputError) -> Self {
        Self { location: Location::of(&error.location), cause: error.cause }
    }
}

fn folder(input: &mut Input, path: &Path, depth: usize, seen: &mut usize) -> Result<(), InputError> {
    let name = path.display().to_string();
    let entries = match fs::read_dir(path) {
        // A domain keeps its keys in folders that only its own user may open.
        Err(error) if depth > 0 && error.kind() == io::ErrorKind::PermissionDenied && !path.ends_with("config") => {
            return Ok(());
        }
        entries => entries.map_err(|error| unreadable(&name, &error))?,
    };
    for entry in entries {
        let entry = entry.map_err(|error| unreadable(&name, &error))?;
        *seen += 1;
        if *seen > Input::MAX_ENTRIES {
            return Err(Input::too_many_entries(&name));
        }
        let (inner, own_name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        // A link to a folder is not followed, as it may lead in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if depth < Input::MAX_DEPTH && Input::wants_folder(&own_name) {
                folder(input, &inner, depth + 1, seen)?;
            }
        } else if Input::wants_file(&own_name) && inner.is_file() {
            let content = file(input, &inner)?;
            input.add_found(&inner.display().to_string(), content)?;
        }
    }
    Ok(())
}

fn file(input: &Input, path: &Path) -> Result<Vec<u8>, InputError> {
    let name = path.display().to_string();
    input.check_size(&name, path.metadata().map_or(0, |metadata| metadata.len()))?;
    bytes(&name, File::open(path))
}

/// One byte more than the limit is enough to refuse.
fn bytes(name: &str, source: io::Result<impl Read>) -> Result<Vec<u8>, InputError> {
    let mut bytes = Vec::new();
    let read = source.and_then(|source| source.take(Input::MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| unreadable(name, &error))?;
    Ok(bytes)
}

fn unreadable(name: &str, error: &io::Error) -> InputError {
    InputError::new(name, format!("cannot read it: {error}"))
}
