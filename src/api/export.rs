//! From a scenario to WebLogic's files.

use jms_sandbox_core::weblogic;

use crate::{FileError, Files, Format, Scenario};

/// What [`export`] compares the scenario with. By default that is the import that it records, if any.
#[derive(Clone, Copy, Default)]
pub struct ExportOptions<'a> {
    /// The whole domain, even where there is a baseline.
    pub whole: bool,
    /// The files that the changes are for. [`Format::Xml`] edits them.
    pub since: Option<&'a Files>,
}

/// What to write.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// Each with its relative path. They are UTF-8, but an edited file keeps its encoding.
    pub files: Vec<(String, Vec<u8>)>,
    /// What is not in them, and what to mind when applying them.
    pub notes: Vec<String>,
}

/// Why nothing was exported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The format is about changes, and there is nothing to compare with.
    #[error("The scenario does not record an import; give the original files as since.")]
    NoBaseline,
    /// The files given as `since` cannot be read, or the changes do not fit them.
    #[error(transparent)]
    Since(FileError),
}

/// Writes the scenario's domain or, with a baseline, what has changed in it. An incomplete domain is written as it is.
pub fn export(scenario: &Scenario, format: Format, options: ExportOptions) -> Result<Export, ExportError> {
    let ExportOptions { whole, since } = options;
    if format.needs_baseline() && since.is_none() && scenario.data.imported.is_none() {
        return Err(ExportError::NoBaseline);
    }
    let options = weblogic::ExportOptions { whole, since: since.map(|files| &files.0) };
    let export = scenario.data.export_with(format, options).map_err(|it| ExportError::Since(FileError::of(it)))?;
    Ok(Export { files: export.files, notes: export.notes })
}
