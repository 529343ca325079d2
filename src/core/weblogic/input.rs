//! The files of one import, as named bytes, held to their limits.

use serde::{Deserialize, Serialize};

use super::InputError;
use super::archive::{MAX_APPLICATION_BYTES, is_application_archive, is_library, is_zip};
use crate::document::MAX_FILE_BYTES;
use crate::document::text::{BuiltInDecoders, Decoders};
use crate::sort::OrderBy;

/// Of one zip, and of all files together once unpacked.
const MAX_TOTAL_BYTES: usize = 64 << 20;
const MAX_FILES: usize = 5000;

/// A domain keeps copies, logs and applications in these.
const SKIPPED_FOLDERS: &[&str] = &[
    "servers",
    "pending",
    "configArchive",
    "edit",
    "init-info",
    "autodeploy",
    "logs",
    "tmp",
    "node_modules",
    "site-packages",
    "__MACOSX",
];

#[derive(Serialize, Deserialize)]
pub(super) struct InputFile {
    /// With `/` between folders.
    pub path: String,
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// Someone named this very file. The others were found in a folder or an archive, and may be about anything.
    pub is_named: bool,
}

impl InputFile {
    pub fn name(&self) -> &str {
        base_name(&self.path)
    }

    /// As the Kubernetes operator orders models: model.9.yaml, model.10.yaml, then those without a number by name.
    pub fn rank(&self) -> (u64, String) {
        (model_number(self.name()), self.path.clone())
    }
}

pub(super) fn model_number(name: &str) -> u64 {
    name.split('.').find_map(|part| part.parse().ok()).unwrap_or(u64::MAX)
}

pub(super) fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub(super) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|known| known.eq_ignore_ascii_case(own)))
}

pub struct Input {
    pub(super) files: Vec<InputFile>,
    /// What the person chose, to name in an error.
    pub(super) sources: Vec<String>,
    pub(super) decoders: &'static dyn Decoders,
    bytes: usize,
    /// All that was inflated, also only to be searched.
    pub(super) inflated_bytes: u64,
}

impl Default for Input {
    fn default() -> Self {
        Self::new(&BuiltInDecoders)
    }
}

impl Input {
    /// Entries of a folder or an archive, wanted or not, beyond which nobody should search.
    pub const MAX_ENTRIES: usize = 100_000;
    /// Folders within a folder.
    pub const MAX_DEPTH: usize = 12;
    /// No file can be larger.
    pub const MAX_BYTES: usize = MAX_APPLICATION_BYTES;

    pub fn new(decoders: &'static dyn Decoders) -> Self {
        Self { files: Vec::new(), sources: Vec::new(), decoders, bytes: 0, inflated_bytes: 0 }
    }

    /// For another module of the page: all but the files' bytes as JSON, and those bytes.
    pub fn to_parts(&self) -> (String, Vec<&[u8]>) {
        let listing = serde_json::to_string(&(&self.files, &self.sources)).expect("it is plain data");
        (listing, self.files.iter().map(|file| &file.bytes[..]).collect())
    }

    /// Takes as many of `contents` as the listing has files.
    pub fn from_parts(
        listing: &str,
        contents: &mut dyn Iterator<Item = Vec<u8>>,
        decoders: &'static dyn Decoders,
    ) -> Self {
        let (mut files, sources): (Vec<InputFile>, _) = serde_json::from_str(listing).expect("to_parts wrote it");
        files.iter_mut().zip(contents).for_each(|(file, bytes)| file.bytes = bytes);
        Self { bytes: files.iter().map(|file| file.bytes.len()).sum(), files, sources, decoders, inflated_bytes: 0 }
    }

    /// What the person chose.
    pub fn name(&self) -> String {
        self.sources.join(", ")
    }

    /// An error about the files as a whole.
    pub(super) fn error(&self, cause: impl ToString) -> InputError {
        InputError::new(&self.name(), cause.to_string())
    }

    /// Whether to look into a folder of this name, within the chosen one.
    pub fn wants_folder(name: &str) -> bool {
        !name.starts_with('.') && !SKIPPED_FOLDERS.contains(&name)
    }

    /// Whether to read a file at this path within a chosen folder.
    pub fn wants_file(path: &str) -> bool {
        let mut parts = path.rsplit('/');
        let name = parts.next().unwrap_or_default();
        !name.starts_with('.')
            && (has_extension(name, &["xml", "yaml", "yml", "json", "properties", "py", "ini", "cfg", "csv"])
                || super::import::is_log_name(name)
                || (is_application_archive(name) && !is_library(path)))
            && parts.all(Self::wants_folder)
    }

    pub fn too_many_entries(path: &str) -> InputError {
        let cause = format!("it has more entries than the limit of {}; choose its config folder", Self::MAX_ENTRIES);
        InputError::new(path, cause)
    }

    /// Refuses by size alone, so that nobody need read a file that is too large.
    pub fn check_size(&self, path: &str, bytes: u64) -> Result<(), InputError> {
        let limit = match is_application_archive(path) {
            true => MAX_APPLICATION_BYTES,
            false if has_extension(path, &["zip"]) => MAX_TOTAL_BYTES,
            false => MAX_FILE_BYTES,
        };
        let cause = if bytes > limit as u64 {
            format!("it is larger than the limit of {} MiB", limit >> 20)
        } else if is_application_archive(path) {
            // Only its descriptors are kept.
            return Ok(());
        } else if self.bytes + bytes as usize > MAX_TOTAL_BYTES {
            format!("with it the files are larger than the limit of {} MiB in all", MAX_TOTAL_BYTES >> 20)
        } else if self.files.len() >= MAX_FILES {
            format!("with it there are more files than the limit of {MAX_FILES}; choose only the config folder")
        } else {
            return Ok(());
        };
        Err(InputError::new(path, cause))
    }

    /// Adds a file that the person named. A zip archive counts as a folder.
    pub fn add(&mut self, path: &str, bytes: Vec<u8>) -> Result<(), InputError> {
        self.sources.push(path.to_owned());
        if is_zip(&bytes) {
            self.check_size(path, bytes.len() as u64)?;
            self.unpack_named(path, &bytes)
        } else if is_application_archive(path) {
            Err(InputError::new(path, "it is not a zip archive, as a jar, a war or an ear is"))
        } else if bytes.starts_with(b"\x1f\x8b") {
            Err(InputError::new(path, "it is a gzip archive; unpack it, or pack it as a zip"))
        } else {
            self.push(path, bytes, true)
        }
    }

    /// Notes that the person named this folder, whose files follow through `add_found`.
    pub fn add_folder(&mut self, path: &str) {
        if self.sources.last().is_none_or(|last| last != path) {
            self.sources.push(path.to_owned());
        }
    }

    /// Merges named models in the order of found ones, not in the order in which they were added.
    pub fn merge_by_name(&mut self) {
        self.files.order_by_key(InputFile::rank);
    }

    pub fn add_found(&mut self, path: &str, bytes: Vec<u8>) -> Result<(), InputError> {
        if is_application_archive(path) {
            self.check_size(path, bytes.len() as u64)?;
            return self.unpack_found(&path.replace('\\', "/"), &bytes);
        }
        self.push(path, bytes, false)
    }

    fn push(&mut self, path: &str, bytes: Vec<u8>, is_named: bool) -> Result<(), InputError> {
        self.check_size(path, bytes.len() as u64)?;
        self.bytes += bytes.len();
        self.files.push(InputFile { path: path.replace('\\', "/"), bytes, is_named });
        Ok(())
    }
}
