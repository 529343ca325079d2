//! What is wrong or doubtful in a domain.

use std::fmt;

use super::ResourceKey;
use crate::rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub enum Severity {
    Info,
    Warning,
    /// In a finding: the resource fails to deploy, or the domain does not run.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    /// The rule that is broken.
    pub rule: Rule,
    pub resource: ResourceKey,
    /// The field to show it beside.
    pub attribute: Option<&'static str>,
    /// A sentence that says what is wrong.
    pub message: String,
    /// A sentence that says what to do.
    pub way_out: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} {}", self.resource, self.message, self.way_out)?;
        f.write_str(&self.rule.citation())
    }
}
