//! From WebLogic's files to a scenario.

use std::fmt;

use jms_sandbox_core::domain::Topology;
use jms_sandbox_core::weblogic::ImportNoteKind;

use crate::{FileError, Files, Location, Scenario, Severity};

/// What [`import`] adds to the files' own content.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImportOptions {
    /// Stand-ins for what the files do not declare, and sample traffic, so that the scenario runs.
    pub demo: bool,
}

/// What the files hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// It may be incomplete or wrong; [`crate::check`] says how.
    pub scenario: Scenario,
    /// About the files, in the order of their kinds.
    pub notes: Vec<Note>,
    /// About the domain that they declare.
    pub findings: Vec<Note>,
}

/// A line that `jms-sandbox import` prints on standard error, which is how it displays.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// How much it matters.
    pub kind: NoteKind,
    /// None for what no file has.
    pub location: Option<Location>,
    /// One or more sentences.
    pub text: String,
}

/// What a [`Note`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum NoteKind {
    /// A file was read.
    #[strum(to_string = "read")]
    Read,
    /// Something is wrong, doubtful or missing, and the import went on.
    #[strum(to_string = "warning")]
    Warning,
    /// A stand-in was made up.
    #[strum(to_string = "assumed")]
    Assumed,
    /// The simulator does not have it.
    #[strum(to_string = "not modelled")]
    NotModelled,
    /// A run leaves this resource out.
    #[strum(to_string = "fails to deploy")]
    FailsToDeploy,
    /// The scenario does not run until this is mended.
    #[strum(to_string = "stops a run")]
    StopsRun,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.iter().try_for_each(|location| write!(f, "{location}: "))?;
        write!(f, "{}: {}", self.kind, self.text)
    }
}

/// Reads the files as a scenario. Only what cannot be parsed is refused; all else is imported and noted.
pub fn import(files: &Files, options: ImportOptions) -> Result<Import, FileError> {
    let mut import = files.0.import().map_err(FileError::of)?;
    if options.demo {
        import.add_demo();
        import.keep_baseline();
    }
    let notes = import.notes.iter().map(|note| {
        let kind = match note.kind {
            ImportNoteKind::Read => NoteKind::Read,
            ImportNoteKind::Problem => NoteKind::Warning,
            ImportNoteKind::Assumed => NoteKind::Assumed,
            ImportNoteKind::NotModelled => NoteKind::NotModelled,
        };
        Note { kind, location: note.location.as_ref().map(Location::of), text: note.text.clone() }
    });
    let notes = notes.collect();
    let topology = Topology::resolve(&import.scenario.model);
    let findings = topology.findings.iter().map(|finding| {
        let kind = match finding.severity {
            Severity::Error if topology.failures.contains_key(&finding.resource) => NoteKind::FailsToDeploy,
            Severity::Error => NoteKind::StopsRun,
            Severity::Warning | Severity::Info => NoteKind::Warning,
        };
        Note { kind, location: import.location(finding).as_ref().map(Location::of), text: finding.to_string() }
    });
    let findings = findings.collect();
    Ok(Import { scenario: Scenario::imported(import.scenario), notes, findings })
}
