//! Every combination of some settings' values, each with the same seeds (SWEEP-1 to SWEEP-4).
//!
//! Runs are numbered, and each depends on nothing but its number, so any thread or worker can make any of them.

mod results;
mod statistics;
#[cfg(test)]
mod tests;
mod vary;

use std::rc::Rc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use results::{Results, Row};
pub use statistics::Estimate;
pub use vary::{EVERY, Vary};

use super::figure;
use super::goals::Goal;
use crate::document::excerpt;
use crate::domain::{ResourceKey, nearest};
use crate::engine::Interest;
use crate::plural::{grouped, plural};
use crate::scenario::{Edit, Scenario, expect};
use crate::sim::Simulation;

pub const DEFAULT_SEEDS: u64 = 5;
pub const MAX_RUNS: u64 = 10_000;
/// In all rows together. The report of a large domain has tens of thousands.
pub const MAX_FIGURES: u64 = 5_000_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    pub scenario: Rc<Scenario>,
    pub varies: Vec<Vary>,
    pub seeds: u64,
    /// Those of the scenario as it is.
    figures: Vec<String>,
    /// What fails to deploy in it. That is no fault of a row.
    failures: Vec<ResourceKey>,
}

/// Why a sweep makes no run at all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SweepError {
    /// The setting or its values are wrong.
    #[error("cannot vary {}: {problem}", excerpt(text))]
    Vary { text: String, problem: String },
    #[error("a sweep needs 1 seed or more")]
    NoSeeds,
    #[error("this sweep would make {} runs, and the limit is {}; use fewer values or seeds", grouped(*.0), grouped(MAX_RUNS))]
    TooManyRuns(u64),
    #[error("this sweep would give {} figures, and the limit is {}; use fewer values", grouped(*.0), grouped(MAX_FIGURES))]
    TooManyFigures(u64),
    #[error("the report has no number {}; the nearest is {nearest}", excerpt(path))]
    UnknownFigure { path: String, nearest: String },
}

/// What one run gives. It holds nothing shared, so it can cross to another thread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunOutcome {
    Ran { is_met: bool, numbers: Vec<(String, f64)> },
    Refused(String),
}

impl Sweep {
    pub fn new(scenario: Rc<Scenario>, varies: &[impl AsRef<str>], seeds: u64) -> Result<Self, SweepError> {
        let mut sweep = Self { scenario, varies: Vec::new(), seeds, figures: Vec::new(), failures: Vec::new() };
        for text in varies.iter().map(AsRef::as_ref) {
            let refuse = |problem: String| SweepError::Vary { text: text.to_owned(), problem };
            let vary = Vary::parse(text, &sweep.scenario.model).map_err(refuse)?;
            let overlaps = |other: &&Vary| {
                other.attribute == vary.attribute && other.subjects.iter().any(|it| vary.subjects.contains(it))
            };
            if let Some(other) = sweep.varies.iter().find(overlaps) {
                return Err(refuse(format!("{} is varied already", other.label)));
            }
            sweep.varies.push(vary);
        }
        match sweep.run_count() {
            0 => return Err(SweepError::NoSeeds),
            runs if runs > MAX_RUNS => return Err(SweepError::TooManyRuns(runs)),
            _ => {}
        }
        let run = Simulation::new(sweep.scenario.clone(), Interest::default());
        sweep.failures = run.topology().failures.keys().cloned().collect();
        sweep.figures = figure::numbers(&json!(run.report())).into_iter().map(|(path, _)| path).collect();
        match sweep.row_count() * sweep.figures.len() as u64 {
            figures if figures > MAX_FIGURES => Err(SweepError::TooManyFigures(figures)),
            _ => Ok(sweep),
        }
    }

    pub fn row_count(&self) -> u64 {
        self.varies.iter().fold(1, |rows, vary| rows.saturating_mul(vary.values.len() as u64))
    }

    pub fn run_count(&self) -> u64 {
        self.row_count().saturating_mul(self.seeds)
    }

    /// Such as `40 runs: 8 combinations with 5 seeds each`.
    pub fn size_in_words(&self) -> String {
        let [runs, rows, seeds] = [(self.run_count(), "run"), (self.row_count(), "combination"), (self.seeds, "seed")]
            .map(|(count, noun)| format!("{} {}", grouped(count), plural(count, noun)));
        format!("{runs}: {rows} with {seeds} each")
    }

    pub fn goals(&self) -> Vec<Goal> {
        Goal::all(self.scenario.expect.as_ref())
    }

    /// The dotted paths that its rows can be expected to have.
    pub fn figures(&self) -> &[String] {
        &self.figures
    }

    /// In any letter case. Gives it as the report spells it.
    pub fn figure(&self, path: &str) -> Result<&str, SweepError> {
        let known = || self.figures.iter().map(String::as_str);
        let unknown = || SweepError::UnknownFigure {
            path: path.to_owned(),
            nearest: nearest(path, known()).unwrap_or_default().to_owned(),
        };
        known().find(|it| *it == path).or(known().find(|it| it.eq_ignore_ascii_case(path.trim()))).ok_or_else(unknown)
    }

    /// What to chart unless somebody chooses: the first that a goal sets a bound for, or else p99.
    pub fn main_figure(&self) -> &str {
        let bounded = self.goals().into_iter().filter(|goal| matches!(goal.range(), [None, _] | [_, None]));
        bounded.into_iter().find_map(|goal| self.figure(&goal.path()).ok()).unwrap_or(figure::P99)
    }

    /// Each setting's value in a row. The last changes fastest.
    pub fn settings(&self, mut row: usize) -> Vec<(&Vary, &Value)> {
        let mut settings = Vec::new();
        for vary in self.varies.iter().rev() {
            settings.push((vary, &vary.values[row % vary.values.len()]));
            row /= vary.values.len();
        }
        settings.reverse();
        settings
    }

    /// Such as `5 instances`, and whether that is a plural.
    pub fn row_in_words(&self, row: usize) -> (String, bool) {
        let is_shared = |vary: &Vary| self.varies.iter().filter(|other| other.attribute == vary.attribute).count() > 1;
        let subjects: Vec<_> =
            self.settings(row).into_iter().map(|(vary, value)| vary.as_subject(value, is_shared(vary))).collect();
        let is_plural = subjects.len() > 1 || subjects.iter().any(|&(_, is_plural)| is_plural);
        (crate::plural::listed(subjects.into_iter().map(|(words, _)| words).collect()), is_plural)
    }

    /// The scenario of a row, with the seed of this number, counted from 0.
    pub fn scenario_of(&self, row: usize, seed: u64) -> Result<Scenario, String> {
        // One edit for each resource, so that two settings which exclude each other are both there to be refused.
        let mut changes = IndexMap::<_, Map<_, _>>::new();
        for (vary, value) in self.settings(row) {
            vary.subjects.iter().for_each(|key| {
                drop(changes.entry(key).or_default().insert(vary.attribute.name.into(), value.clone()))
            });
        }
        let mut scenario = Scenario {
            seed: self.scenario.seed.wrapping_add(seed),
            compare: Vec::new(),
            ..Scenario::clone(&self.scenario)
        };
        for (key, attributes) in changes {
            scenario.edit(&Edit::set(key, attributes.into())).map_err(|error| error.to_string())?;
        }
        Ok(scenario)
    }

    /// Makes the run with this number, from 0 to below `run_count`.
    pub fn run(&self, number: u64) -> RunOutcome {
        let ran = self.scenario_of((number / self.seeds) as usize, number % self.seeds).and_then(|scenario| {
            let mut run = Simulation::new(Rc::new(scenario), Interest::default());
            // Without what it broke, a row would meet goals such as "no lost messages".
            if let Some((key, failure)) = run.topology().failures.iter().find(|(key, _)| !self.failures.contains(key)) {
                return Err(format!("{key} fails to deploy. {}", failure.reason));
            }
            run.run_to_end(&mut |_| {}).map_err(|error| error.to_string())?;
            let report = json!(run.report());
            let is_met =
                run.scenario().expect.as_ref().is_none_or(|expected| expect::unmet(expected, &report).is_empty());
            Ok(RunOutcome::Ran { is_met, numbers: figure::numbers(&report) })
        });
        ran.unwrap_or_else(RunOutcome::Refused)
    }
}
