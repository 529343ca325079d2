//! Text in, report or located errors out: what `jms-sandbox run` and `window.jmsSandbox.run` share.

use std::fmt;
use std::rc::Rc;

use super::simulation::Watch;
use super::{Report, Simulation};
use crate::document::ReadError;
use crate::domain::{Finding, Severity};
use crate::engine::Interest;
use crate::scenario::{Refusal, Scenario, SourceMap, expect};

/// Values that replace the file's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub seed: Option<u64>,
    pub until_ms: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub scenario: Rc<Scenario>,
    pub report: Report,
    /// The errors that failed a deployment at the start.
    pub errors: Vec<ReadError>,
    /// What is doubtful in the domain, though it ran.
    pub warnings: Vec<ReadError>,
    /// None if the file expects nothing.
    pub unmet: Option<Vec<ReadError>>,
}

/// Why the text did not run: one error or more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadInput(pub Vec<ReadError>);

impl fmt::Display for BadInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

pub fn run_text(text: &str, overrides: Overrides) -> Result<Outcome, BadInput> {
    Outcome::of(text, overrides, &mut |_| {})
}

impl Outcome {
    pub fn of(text: &str, overrides: Overrides, watch: Watch) -> Result<Self, BadInput> {
        let (mut scenario, source) = Scenario::parse_mapped(text).map_err(|error| BadInput(vec![error]))?;
        scenario.seed = overrides.seed.unwrap_or(scenario.seed);
        scenario.until_ms = overrides.until_ms.or(scenario.until_ms);
        let scenario = Rc::new(scenario);
        let report = scenario.run_watched(watch).map_err(|refusal| bad_input(refusal, &source))?;
        let unmet = scenario.expect.as_ref().map(|expected| {
            let report = serde_json::to_value(&report).expect("a report is plain data");
            let locate = |unmet: expect::Unmet| {
                let path = std::iter::once("expect").chain(unmet.path.iter().map(String::as_str));
                source.path(path).error(unmet.to_string())
            };
            expect::unmet(expected, &report).into_iter().map(locate).collect()
        });
        let start = Simulation::new(scenario.clone(), Interest::default());
        let [errors, warnings] = [Severity::Error, Severity::Warning].map(|it| located(start.findings(), it, &source));
        Ok(Self { scenario, report, errors, warnings, unmet })
    }
}

impl Simulation {
    /// At time 0. It refuses what `run_text` would, but for a scenario that has no end.
    pub fn from_text(text: &str, interest: Interest) -> Result<Self, BadInput> {
        let (scenario, source) = Scenario::parse_mapped(text).map_err(|error| BadInput(vec![error]))?;
        let simulation = Self::new(Rc::new(scenario), interest);
        if !simulation.can_run() {
            return Err(BadInput(located(simulation.findings(), Severity::Error, &source)));
        }
        simulation.check_script().map_err(|refusal| bad_input(refusal, &source))?;
        Ok(simulation)
    }
}

fn bad_input(refusal: Refusal, source: &SourceMap) -> BadInput {
    BadInput(match refusal {
        Refusal::Domain(findings) => located(&findings, Severity::Error, source),
        Refusal::Script { step, message } => vec![source.step(step).error(message)],
        Refusal::Endless(message) => vec![source.path(["untilMs"]).error(message)],
    })
}

/// In the file's order.
fn located(findings: &[Finding], severity: Severity, source: &SourceMap) -> Vec<ReadError> {
    let chosen = findings.iter().filter(|finding| finding.severity == severity);
    let mut errors: Vec<_> = chosen.map(|finding| source.finding(finding).error(finding.to_string())).collect();
    errors.sort_by_key(|error| (error.line, error.column));
    errors
}
