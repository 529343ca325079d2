//! A whole run, with whatever is wrong in it located in the scenario's text.

use std::rc::Rc;

use super::simulation::Watch;
use super::{Report, Simulation};
use crate::document::ReadError;
use crate::domain::{Finding, Severity};
use crate::engine::Interest;
use crate::scenario::{Scenario, SourceMap, expect};
use crate::sim::RunError;
use crate::sort::OrderBy;

#[derive(Clone, Debug)]
pub struct FinishedRun {
    pub scenario: Rc<Scenario>,
    pub report: Report,
    /// The errors that failed a deployment at the start.
    pub errors: Vec<ReadError>,
    /// What is doubtful in the domain, though it ran.
    pub warnings: Vec<ReadError>,
    /// None if the file expects nothing.
    pub unmet: Option<Vec<ReadError>>,
}

/// Why a scenario cannot be read or run: one mistake or more, in the file's order.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .mistakes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
pub struct ScenarioError {
    pub mistakes: Vec<ReadError>,
}

impl From<ReadError> for ScenarioError {
    fn from(mistake: ReadError) -> Self {
        Self { mistakes: vec![mistake] }
    }
}

#[cfg(test)]
pub(crate) fn run_text(text: &str) -> Result<FinishedRun, ScenarioError> {
    let (scenario, source) = Scenario::parse_mapped(text)?;
    FinishedRun::of(Rc::new(scenario), &source, &mut |_| {})
}

impl FinishedRun {
    pub fn warnings_ahead(scenario: Rc<Scenario>, source: &SourceMap) -> Vec<ReadError> {
        located(Simulation::new(scenario, Interest::default()).findings(), Severity::Warning, source)
    }

    pub fn refusal_ahead(scenario: Rc<Scenario>, source: &SourceMap) -> Option<ScenarioError> {
        Simulation::new(scenario, Interest::default()).check().err().map(|refusal| refused(refusal, source))
    }

    pub fn of(scenario: Rc<Scenario>, source: &SourceMap, watch: Watch) -> Result<Self, ScenarioError> {
        let mut simulation = Simulation::new(scenario.clone(), Interest::default());
        let [errors, warnings] =
            [Severity::Error, Severity::Warning].map(|it| located(simulation.findings(), it, source));
        simulation.run_to_end(watch).map_err(|refusal| refused(refusal, source))?;
        let report = simulation.report();
        let unmet = scenario.expect.as_ref().map(|expected| {
            let report = serde_json::to_value(&report).expect("a report is plain data");
            let locate = |unmet: expect::Unmet| {
                let path = std::iter::once("expect").chain(unmet.path.iter().map(String::as_str));
                source.path(path).error(unmet.to_string())
            };
            expect::unmet(expected, &report).into_iter().map(locate).collect()
        });
        Ok(Self { scenario, report, errors, warnings, unmet })
    }
}

pub(super) fn refused(refusal: RunError, source: &SourceMap) -> ScenarioError {
    let mistakes = match refusal {
        RunError::Domain(findings) => located(&findings, Severity::Error, source),
        RunError::Script { step, error } => vec![source.step(step).error(error.to_string())],
        RunError::Endless => vec![source.path(["untilMs"]).error(refusal.to_string())],
    };
    ScenarioError { mistakes }
}

/// In the file's order.
fn located(findings: &[Finding], severity: Severity, source: &SourceMap) -> Vec<ReadError> {
    let chosen = findings.iter().filter(|finding| finding.severity == severity);
    let mut errors: Vec<_> = chosen.map(|finding| source.finding(finding).error(finding.to_string())).collect();
    errors.order_by_key(|error| (error.line, error.column));
    errors
}
