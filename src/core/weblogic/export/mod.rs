//! From a scenario to WebLogic's files. With a baseline they hold only what has changed.
//!
//! `baseline` gives the domain before and now, `plan` the steps between them, and `beans` each step in WebLogic's
//! terms. Every format spells those same steps. An incomplete or wrong domain is written as it is.

pub(super) mod baseline;
mod beans;
pub(super) mod changes;
mod notes;
mod plan;
mod stand_ins;
mod wdt;
mod wlst;
pub(super) mod xml;

use std::io::Write;
use std::rc::Rc;

use self::baseline::Domains;
use super::{Input, InputError};
use crate::domain::ResourceKey;
use crate::scenario::Scenario;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum ExportFormat {
    /// A model for WebLogic Deploy Tooling
    Wdt,
    /// The files given as --since, edited; without them, descriptors and the part of config.xml that deploys them
    Xml,
    /// A script for online WLST
    Wlst,
    /// The WLST script that takes the changes back
    Undo,
    /// What has changed since import, as a list for people
    Changes,
}

impl ExportFormat {
    pub fn needs_baseline(self) -> bool {
        matches!(self, Self::Undo | Self::Changes)
    }
}

#[derive(Clone, Copy, Default)]
pub struct ExportOptions<'a> {
    /// The whole domain, even where there is a baseline.
    pub whole: bool,
    /// The files that the changes are for.
    pub since: Option<&'a Input>,
}

/// The user's own files come back as bytes, since they keep their encoding.
#[derive(Debug, PartialEq)]
pub struct Export<Content = String> {
    /// Each with its relative path.
    pub files: Vec<(String, Content)>,
    /// What is not in them, and what to mind when applying them.
    pub notes: Vec<String>,
}

/// Why the changes do not fit the files that they are for.
#[derive(Debug, thiserror::Error)]
enum Mismatch {
    #[error("{0} was changed in the sandbox, but is not in these files")]
    Changed(ResourceKey),
    #[error("{key} was added to {module}, which is not in these files")]
    AddedToAbsentModule { key: ResourceKey, module: ResourceKey },
    #[error(
        "{key} belongs in the descriptor of {module}, which is not among these files; give config.xml with its jms folder"
    )]
    NoDescriptor { key: ResourceKey, module: ResourceKey },
    #[error("{key} belongs in the descriptor of JMS module {module}, which is not among these files")]
    NoDescriptorToEdit { key: ResourceKey, module: Rc<str> },
    #[error("{0} belongs in config.xml, which is not among these files")]
    NoConfig(ResourceKey),
    #[error("{key} is not in {path}")]
    NotInFile { key: ResourceKey, path: String },
    #[error("only a config.xml and module descriptors can be edited; for a WDT model, export a model")]
    NotXml,
}

impl Scenario {
    /// As with the default options.
    pub fn export(&self, format: ExportFormat) -> Export {
        write(Domains::of(self), format, false)
    }

    /// Refuses only files given as `since` that cannot be read, or that the changes do not fit.
    pub fn export_with(&self, format: ExportFormat, options: ExportOptions) -> Result<Export<Vec<u8>>, InputError> {
        let mut domains = Domains::of(self);
        if let Some(input) = options.since {
            let import = input.import_configuration()?;
            domains = domains.since(&import).map_err(|mismatch| input.error(mismatch))?;
            if format == ExportFormat::Xml && !options.whole {
                return xml::edit(domains.applicable(false), input, &import);
            }
        }
        let Export { files, notes } = write(domains, format, options.whole);
        Ok(Export { files: files.into_iter().map(|(path, text)| (path, text.into_bytes())).collect(), notes })
    }
}

fn write(domains: Domains, format: ExportFormat, is_whole_asked: bool) -> Export {
    let is_whole = !format.needs_baseline() && (is_whole_asked || !domains.has_baseline || format == ExportFormat::Xml);
    let domains = domains.applicable(is_whole);
    let file = |name: &str, text| (name.to_owned(), text);
    let undo = || file(wlst::UNDO_FILE, wlst::undo(&domains));
    let files = match format {
        ExportFormat::Wdt => vec![file("model.yaml", wdt::write(&domains))],
        ExportFormat::Xml => xml::write(&domains, domains.has_baseline && !is_whole_asked),
        ExportFormat::Wlst if is_whole => vec![file(wlst::FILE, wlst::write(&domains))],
        ExportFormat::Wlst => vec![file(wlst::FILE, wlst::write(&domains)), undo()],
        ExportFormat::Undo => vec![undo()],
        ExportFormat::Changes => vec![file("changes.txt", changes::write(&domains))],
    };
    Export { files, notes: notes::of(&domains, format) }
}

impl<Content: AsRef<[u8]>> Export<Content> {
    pub fn zipped(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut write = || {
            let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
            for (path, content) in &self.files {
                let (mut entry, config) = archive.new_file(path.as_str()).start()?;
                let mut writer = config.wrap(&mut entry);
                writer.write_all(content.as_ref())?;
                let (_, descriptor) = writer.finish()?;
                entry.finish(descriptor)?;
            }
            archive.finish().map(drop)
        };
        write().expect("memory takes any archive");
        bytes
    }
}
