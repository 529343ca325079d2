//! The variants under a scenario's `compare`, each run to its end.

use jms_sandbox_core::sim::FinishedRun;
use jms_sandbox_core::study::compare::{self, ComparisonError};
use jms_sandbox_core::study::differences::differences;
use serde::Serialize;

use crate::{Difference, Report, Scenario, ScenarioError};

/// It serializes as `jms-sandbox compare --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// In the file's order.
    pub variants: Vec<VariantRun>,
    /// The main figures in words, each against the first variant's.
    #[serde(skip)]
    pub differences: Vec<Difference>,
}

/// One side of a comparison.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct VariantRun {
    /// Its own, or one made from its changes.
    pub name: String,
    /// At its end.
    pub report: Report,
}

impl Scenario {
    /// Runs each variant on the same traffic. It is refused if there are none, or one cannot run.
    pub fn compare(&self) -> Result<Comparison, ScenarioError> {
        let source = self.source()?;
        let located = |error: ComparisonError| {
            let path = match error {
                ComparisonError::Count => Vec::new(),
                ComparisonError::Change { variant, change, .. } => {
                    vec![variant.to_string(), "changes".into(), change.to_string()]
                }
                ComparisonError::Step { variant, .. } | ComparisonError::CannotRun { variant, .. } => {
                    vec![variant.to_string()]
                }
            };
            source.path(["compare"].into_iter().chain(path.iter().map(String::as_str))).error(error.to_string())
        };
        // A mistake in the scenario itself is shown at its own place, unless the variants mend it.
        let comparison = compare::Comparison::of(self.data.clone()).map_err(|error| {
            let own = matches!(error, ComparisonError::CannotRun { .. })
                .then(|| FinishedRun::refusal_ahead(self.data.clone(), &source));
            own.flatten().unwrap_or_else(|| located(error).into())
        })?;
        let runs = comparison.run_to_end().map_err(located)?;
        let variants = comparison
            .sides
            .into_iter()
            .zip(&runs)
            .map(|(side, run)| VariantRun { name: side.name, report: run.report() });
        Ok(Comparison { variants: variants.collect(), differences: differences(&Vec::from_iter(&runs)) })
    }
}
