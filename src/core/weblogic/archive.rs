//! Zip archives. A plain one counts as a folder. Of a jar, a war or an ear, only what may be about JMS is kept.

use std::collections::BTreeSet;

use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive};

use super::input::{base_name, has_extension};
use super::{Input, InputError};
use crate::document::MAX_FILE_BYTES;

/// Of one jar, war or ear.
pub(super) const MAX_APPLICATION_BYTES: usize = 256 << 20;
const MAX_INFLATED_BYTES: u64 = 1 << 30;
/// Enough for a war in an ear in a zip, and one more.
const MAX_NESTING: usize = 4;

/// An XML file in an application is kept if it has one of these in it, and any other file if it has one of those.
const XML_MARKS: &[&str] = &["ejb-jar", "weblogic-application", "weblogic-jms", "deployment-plan", "springframework"];
const SETTINGS_MARKS: &[&str] = &["jms", "queue", "topic"];

pub(super) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

pub(super) fn is_application_archive(path: &str) -> bool {
    has_extension(path, &["jar", "war", "ear"])
}

/// No server looks for descriptors in these.
pub(super) fn is_library(path: &str) -> bool {
    has_extension(path, &["jar"]) && path.rsplit('/').nth(1) == Some("lib")
}

enum Trouble {
    /// It cannot be read, which matters only if someone has named it.
    Unreadable(InputError),
    OverLimit(InputError),
}

struct Archive<'a> {
    path: &'a str,
    zip: &'a ZipSliceArchive<&'a [u8]>,
    /// Entries may overlap, so that a small archive has the same bytes inflated again and again.
    unread_bytes: usize,
}

fn damaged(path: &str, error: rawzip::Error) -> Trouble {
    Trouble::Unreadable(InputError::new(path, format!("the zip archive is damaged: {error}")))
}

impl<'a> Archive<'a> {
    /// Each with its path.
    fn files(&self) -> Result<Vec<(String, ZipFileHeaderRecord<'a>)>, Trouble> {
        let (mut entries, mut files) = (self.zip.entries(), Vec::new());
        for _ in 0..=Input::MAX_ENTRIES {
            let Some(entry) = entries.next_entry().map_err(|error| damaged(self.path, error))? else {
                return Ok(files);
            };
            let path = String::from_utf8_lossy(entry.file_path().as_ref()).replace('\\', "/");
            files.extend((!entry.is_dir()).then(|| (path.trim_start_matches("./").to_owned(), entry)));
        }
        Err(Trouble::OverLimit(Input::too_many_entries(self.path)))
    }

    fn read(&mut self, path: &str, entry: &ZipFileHeaderRecord, input: &mut Input) -> Result<Vec<u8>, Trouble> {
        let unreadable = |cause| Trouble::Unreadable(InputError::new(path, cause));
        input.inflated_bytes += entry.uncompressed_size_hint();
        if input.inflated_bytes > MAX_INFLATED_BYTES {
            let cause =
                format!("with it the archives unpack to more than the limit of {} MiB", MAX_INFLATED_BYTES >> 20);
            return Err(Trouble::OverLimit(InputError::new(path, cause)));
        }
        let packed = self.zip.get_entry(entry.wayfinder()).map_err(|error| damaged(self.path, error))?.data();
        let overlaps = packed.len() > self.unread_bytes;
        self.unread_bytes = self.unread_bytes.saturating_sub(packed.len());
        let content = match entry.compression_method() {
            _ if entry.flags().is_encrypted() => return Err(unreadable("it is encrypted; unpack it first")),
            _ if overlaps => None,
            CompressionMethod::STORE => Some(packed.to_vec()),
            CompressionMethod::DEFLATE => {
                let limit = entry.uncompressed_size_hint() as usize + 1;
                miniz_oxide::inflate::decompress_to_vec_with_limit(packed, limit).ok()
            }
            _ => return Err(unreadable("it is packed by a method other than deflate; unpack it first")),
        };
        content
            .filter(|content| rawzip::crc32(content) == entry.crc32())
            .ok_or_else(|| unreadable("it is damaged in the zip archive"))
    }
}

impl Input {
    pub(super) fn unpack_named(&mut self, path: &str, bytes: &[u8]) -> Result<(), InputError> {
        self.unpack(path, bytes, 1, true).map_err(|(Trouble::Unreadable(error) | Trouble::OverLimit(error))| error)
    }

    /// A folder may hold broken archives about other things.
    pub(super) fn unpack_found(&mut self, path: &str, bytes: &[u8]) -> Result<(), InputError> {
        match (!is_library(path)).then(|| self.unpack(path, bytes, 1, false)) {
            Some(Err(Trouble::OverLimit(error))) => Err(error),
            Some(Ok(()) | Err(Trouble::Unreadable(_))) | None => Ok(()),
        }
    }

    fn unpack(&mut self, path: &str, bytes: &[u8], nesting: usize, is_named: bool) -> Result<(), Trouble> {
        if nesting > MAX_NESTING {
            let cause = format!("archives are nested deeper than the limit of {MAX_NESTING}");
            return Err(Trouble::OverLimit(InputError::new(path, cause)));
        }
        let zip = ZipArchive::from_slice(bytes).map_err(|error| damaged(path, error))?;
        let mut archive = Archive { path, zip: &zip, unread_bytes: bytes.len() };
        let files = archive.files()?;
        // A packed domain is a jar too.
        let is_domain = is_named && files.iter().any(|(inner, _)| inner == "config/config.xml");
        let is_application = is_application_archive(path) && !is_domain;
        // An ear that lists its modules may have libraries beside them.
        let mut modules = None;
        let lists_modules = |inner: &str| is_application && inner.eq_ignore_ascii_case("META-INF/application.xml");
        if let Some((_, entry)) = files.iter().find(|(inner, entry)| lists_modules(inner) && is_small(entry)) {
            let text = String::from_utf8_lossy(&archive.read(path, entry, self)?).into_owned();
            let names = text.split(['<', '>']).filter(|word| is_application_archive(word.trim()));
            modules = Some(names.map(|name| base_name(name.trim()).to_owned()).collect::<BTreeSet<_>>());
        }
        for (inner, entry) in files.iter().filter(|(inner, _)| Self::wants_file(inner) && !lists_modules(inner)) {
            let (path, is_nested) = (format!("{path}/{inner}"), is_application_archive(inner));
            let is_wanted = match is_nested {
                true => modules.as_ref().is_none_or(|listed| listed.is_empty() || listed.contains(base_name(inner))),
                false => !is_application || (is_small(entry) && may_be_about_jms(inner)),
            };
            if !is_wanted {
                continue;
            }
            if is_nested || !is_application {
                self.check_size(&path, entry.uncompressed_size_hint()).map_err(Trouble::OverLimit)?;
            }
            let content = archive.read(&path, entry, self)?;
            if is_nested {
                match self.unpack(&path, &content, nesting + 1, false) {
                    Err(Trouble::Unreadable(_)) if !(is_application && is_zip(&content)) => {}
                    outcome => outcome?,
                }
            } else if !is_application || is_about_jms(inner, &content) {
                self.add_found(&path, content).map_err(Trouble::OverLimit)?;
            }
        }
        Ok(())
    }
}

fn is_small(entry: &ZipFileHeaderRecord) -> bool {
    entry.uncompressed_size_hint() <= MAX_FILE_BYTES as u64
}

fn may_be_about_jms(path: &str) -> bool {
    has_extension(path, &["xml", "properties", "yaml", "yml"]) && !path.starts_with("META-INF/maven/")
}

fn is_about_jms(path: &str, content: &[u8]) -> bool {
    // Without its zeros, UTF-16 has the same marks.
    let letters = content.iter().filter(|&&byte| byte != 0).map(|&byte| char::from(byte.to_ascii_lowercase()));
    let (text, marks) =
        (letters.collect::<String>(), if has_extension(path, &["xml"]) { XML_MARKS } else { SETTINGS_MARKS });
    marks.iter().any(|mark| text.contains(mark))
}
