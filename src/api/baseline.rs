//! Findings that a team has accepted, so that only new ones fail its pipeline.

use std::collections::BTreeMap;

use jms_sandbox_core::document::text::decode;
use jms_sandbox_core::weblogic::Input;
use serde::{Deserialize, Serialize};

use super::event::severity_word;
use crate::{FileError, Finding, Location};

const FORMAT: u64 = 1;

/// Accepted findings, known by what they say of which resource, and not by their file or line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    format: u64,
    findings: Vec<AcceptedFinding>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct AcceptedFinding {
    code: String,
    severity: String,
    kind: String,
    module: Option<String>,
    name: String,
    attribute: Option<String>,
    message: String,
}

impl AcceptedFinding {
    pub fn of(finding: &Finding) -> Self {
        Self {
            code: finding.code.to_owned(),
            severity: severity_word(finding.severity).to_owned(),
            kind: finding.kind.to_owned(),
            module: finding.module.clone(),
            name: finding.name.clone(),
            attribute: finding.attribute.map(str::to_owned),
            message: without_places(&finding.message),
        }
    }
}

/// Some messages point at a second place, such as `first at conf/config.xml:12:3` or `on line 12`, or count places.
fn without_places(message: &str) -> String {
    let counted = message.strip_suffix(" times).").and_then(|start| start.rsplit_once(" ("));
    let message = counted.map_or_else(|| message.to_owned(), |(start, _)| format!("{start}."));
    let mut words = Vec::new();
    for word in message.split(' ') {
        let file = word.trim_end_matches(|letter: char| letter.is_ascii_digit() || ":.,;)".contains(letter));
        let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
        if Input::wants_file(name) || name.ends_with("<stdin>") {
            words.push(name);
        } else if !(file.is_empty() && words.last().is_some_and(|last: &&str| last.eq_ignore_ascii_case("line"))) {
            words.push(word);
        }
    }
    words.join(" ")
}

impl Baseline {
    /// Accepts all of these.
    pub fn of(findings: &[Finding]) -> Self {
        let mut findings: Vec<_> = findings.iter().map(AcceptedFinding::of).collect();
        findings.sort();
        Self { format: FORMAT, findings }
    }

    /// Reads what [`Self::to_json`] wrote. `name` is for the error.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, FileError> {
        let refusal = |line_and_column, cause: &str| FileError {
            location: Location { file: name.to_owned(), line_and_column },
            cause: cause.to_owned(),
        };
        let text = decode(bytes).map_err(|error| refusal(Some((error.line, error.column)), &error.message))?;
        // The parser's own message may quote the file.
        let baseline: Self = serde_json::from_str(&text).map_err(|error| {
            let place = Some((error.line(), error.column().max(1)));
            refusal(place, "this is not a baseline of findings; check --write-baseline writes one")
        })?;
        if baseline.format > FORMAT {
            return Err(refusal(None, "a newer version wrote this baseline; upgrade, or write it again"));
        }
        Ok(baseline)
    }

    /// Sorted, so that it changes only where the findings do.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("it is plain data") + "\n"
    }

    /// Takes the accepted ones out of `findings`, and gives them. Each entry accepts one.
    pub fn take_accepted(&self, findings: &mut Vec<Finding>) -> Vec<Finding> {
        let mut unused = BTreeMap::<_, usize>::new();
        self.findings.iter().for_each(|entry| *unused.entry(entry.clone()).or_default() += 1);
        let is_accepted = |finding: &mut Finding| {
            unused.get_mut(&AcceptedFinding::of(finding)).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
        };
        findings.extract_if(.., is_accepted).collect()
    }

    /// How many findings it accepts.
    pub fn count(&self) -> usize {
        self.findings.len()
    }
}
