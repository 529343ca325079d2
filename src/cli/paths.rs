//! Files, folders and zip archives named on the command line, as the input of an import.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jms_sandbox_core::weblogic::{Input, Refusal};

/// `-` is standard input.
pub(super) fn read(paths: &[PathBuf]) -> Result<Input, Refusal> {
    let mut input = Input::default();
    for path in paths {
        let name = path.display().to_string();
        if name == "-" {
            input.add("<stdin>", bytes("<stdin>", Ok(io::stdin()))?)?;
        } else if path.is_dir() {
            input.add_folder(&name);
            folder(&mut input, path, 0, &mut 0)?;
        } else {
            let content = file(&input, path)?;
            input.add(&name, content)?;
        }
    }
    Ok(input)
}

fn folder(input: &mut Input, path: &Path, depth: usize, seen: &mut usize) -> Result<(), Refusal> {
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

fn file(input: &Input, path: &Path) -> Result<Vec<u8>, Refusal> {
    let name = path.display().to_string();
    input.check_size(&name, path.metadata().map_or(0, |metadata| metadata.len()))?;
    bytes(&name, File::open(path))
}

/// One byte more than the limit is enough to refuse.
fn bytes(name: &str, source: io::Result<impl Read>) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    let read = source.and_then(|source| source.take(Input::MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| unreadable(name, &error))?;
    Ok(bytes)
}

fn unreadable(name: &str, error: &io::Error) -> Refusal {
    Refusal::new(name, format!("cannot read it: {error}"))
}
