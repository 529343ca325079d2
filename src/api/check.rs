//! What is wrong with a domain, and what will go wrong.

use std::cmp::Reverse;
use std::fmt;

use jms_sandbox_core::advice::Adviser;
use jms_sandbox_core::domain;
use serde::{Serialize, Serializer};

use super::event::severity_word;
use crate::{FileError, Files, Location, Rule, Severity};

/// An error, a warning or a piece of advice. It displays and serializes as `jms-sandbox check` prints it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// After an error, the resource fails to deploy or the domain does not run.
    pub severity: Severity,
    /// Names the check that found it.
    pub code: &'static str,
    /// The rule that is broken.
    pub rule: Rule,
    /// The resource's kind, as a scenario spells it.
    pub kind: &'static str,
    /// The resource's module.
    pub module: Option<String>,
    /// The resource's name.
    pub name: String,
    /// The attribute at fault.
    pub attribute: Option<&'static str>,
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub way_out: String,
    /// None for what no file has.
    pub location: Option<Location>,
    pub(super) sentences: String,
}

/// Everything that the files' domain breaks or risks, errors first.
pub fn check(files: &Files) -> Result<Vec<Finding>, FileError> {
    let import = files.0.import().map_err(FileError::of)?;
    let simulation = import.completed();
    let gaps = import.gaps.iter().map(|gap| {
        let line_and_column = gap.place.map(|place| (place.line, place.column));
        let location = gap.file.clone().map(|file| Location { file, line_and_column });
        let sentences = format!("{} {}", gap.message, gap.kind.way_out());
        Finding { sentences, ..Finding::of(gap.kind.code(), gap.finding(), location) }
    });
    let advice = Adviser::of(&simulation).advice.into_iter().map(|advice| (advice.check.code, advice.finding));
    let about_domain = import.rule_findings(&simulation).into_iter().chain(advice).map(|(code, finding)| {
        let location = import.location(&finding).as_ref().map(Location::of);
        Finding::of(code, finding, location)
    });
    let mut findings: Vec<_> = gaps.chain(about_domain).collect();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    Ok(findings)
}

impl Finding {
    fn of(code: &'static str, finding: domain::Finding, location: Option<Location>) -> Self {
        let sentences = finding.to_string();
        let domain::Finding { severity, rule, resource, attribute, message, way_out } = finding;
        let (kind, name) = (resource.kind.key(), resource.name.to_string());
        let module = resource.module.as_deref().map(str::to_owned);
        Self { severity, code, rule, kind, module, name, attribute, message, way_out, location, sentences }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.iter().try_for_each(|location| write!(f, "{location}: "))?;
        write!(f, "{} [{}]: {}", severity_word(self.severity), self.code, self.sentences)
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let location = self.location.as_ref();
        let fields = serde_json::json!({
            "severity": severity_word(self.severity), "code": self.code, "rule": self.rule,
            "kind": self.kind, "module": self.module, "name": self.name, "attribute": self.attribute,
            "message": self.message, "wayOut": self.way_out,
            "file": location.map(|at| &at.file), "line": location.and_then(|at| Some(at.line_and_column?.0)),
        });
        fields.serialize(serializer)
    }
}
