//! Many runs of one scenario, with some of its settings varied.

use std::num::NonZero;

use jms_sandbox_core::study::drawing::SweepChart;
use jms_sandbox_core::study::one_page::one_page_of_sweep;
use jms_sandbox_core::study::sweep::{self, Results};
use jms_sandbox_core::study::{figure, values};
use serde::Serialize;

use super::threads::spread;
use crate::{Row, Scenario, SweepError};

/// Every combination of some settings' values, each with the same seeds. Nothing has run yet.
#[derive(Clone, Debug)]
pub struct Sweep {
    plan: sweep::Sweep,
    vary: Vec<String>,
    /// The dotted paths that were asked for.
    figures: Vec<String>,
}

/// A sweep that has run. It serializes as `jms-sandbox sweep --json` prints it.
#[derive(Clone, Debug)]
pub struct SweepResults {
    sweep: Sweep,
    results: Results,
}

impl Sweep {
    /// How many seeds each combination gets unless told otherwise.
    pub const DEFAULT_SEEDS: u64 = sweep::DEFAULT_SEEDS;
    /// A larger sweep is refused.
    pub const MAX_RUNS: u64 = sweep::MAX_RUNS;

    /// Each of `vary` is `KIND/NAME/KEY=V1,V2,...`. The seeds are counted up from the scenario's.
    pub fn new(scenario: &Scenario, vary: &[impl AsRef<str>], seeds: u64) -> Result<Self, SweepError> {
        let vary: Vec<_> = vary.iter().map(|text| text.as_ref().to_owned()).collect();
        Ok(Self { plan: sweep::Sweep::new(scenario.data.clone(), &vary, seeds)?, vary, figures: Vec::new() })
    }

    /// Puts a number of the report, such as `latency.waitMs.mean`, in the table. The first is also the chart's.
    pub fn show_figure(&mut self, path: &str) -> Result<(), SweepError> {
        self.figures.push(self.plan.figure(path)?.to_owned());
        Ok(())
    }

    /// Its combinations times its seeds.
    pub fn run_count(&self) -> u64 {
        self.plan.run_count()
    }

    /// Such as `40 runs: 8 combinations with 5 seeds each`.
    pub fn size_in_words(&self) -> String {
        self.plan.size_in_words()
    }

    /// Makes the runs on the calling thread, and tells `listener` how many are done after each.
    pub fn run(self, listener: &mut dyn FnMut(u64)) -> SweepResults {
        let mut results = Results::new(&self.plan);
        for number in 0..self.run_count() {
            results.add(&self.plan, number, self.plan.run(number));
            listener(results.runs_done());
        }
        SweepResults { sweep: self, results }
    }

    /// As [`Self::run`], on this many threads of its own. The results are the same.
    pub fn run_in_parallel(self, threads: NonZero<usize>, listener: &mut dyn FnMut(u64)) -> SweepResults {
        let (vary, seeds, mut results) = (&self.vary, self.plan.seeds, Results::new(&self.plan));
        let plan = |own| sweep::Sweep::new(own, vary, seeds).expect("the same sweep was accepted");
        spread(&self.plan.scenario, (threads, self.run_count()), plan, sweep::Sweep::run, |number, outcome| {
            results.add(&self.plan, number, outcome);
            listener(results.runs_done());
        });
        SweepResults { sweep: self, results }
    }
}

impl SweepResults {
    /// In the order of the values, the last setting changing fastest.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.results.rows().iter().flatten()
    }

    /// Names the first row that meets `expect` on every seed, or says that none does. None without an `expect`.
    pub fn verdict(&self) -> Option<String> {
        self.results.verdict(&self.sweep.plan)
    }

    /// A heading, and then a line for each row: its values, how many seeds met `expect`, and the main figures in words.
    /// A row that cannot run has its values and then its error.
    pub fn table(&self) -> Vec<Vec<String>> {
        let (plan, asked) = (&self.sweep.plan, Vec::from_iter(self.sweep.figures.iter().map(String::as_str)));
        let (paths, has_goals) = (self.results.columns(plan, &asked), plan.scenario.expect.is_some());
        let heading = plan.varies.iter().map(|vary| vary.label.clone()).chain(has_goals.then(|| "met".to_owned()));
        let line = |row: &Row| {
            let met = has_goals.then(|| format!("{} of {}", row.met, plan.seeds));
            let outcome = met.into_iter().chain(paths.iter().map(|path| row.figure_in_words(path))).collect();
            row.set.values().map(values::worded).chain(row.error.clone().map_or(outcome, |error| vec![error])).collect()
        };
        [heading.chain(paths.iter().map(|path| figure::name(path))).collect()]
            .into_iter()
            .chain(self.rows().map(line))
            .collect()
    }

    /// Every figure of every row.
    pub fn to_csv(&self) -> String {
        self.results.to_csv(&self.sweep.plan)
    }

    /// The one-page report, whose replay link leads to the page at `site`. None if no row could run.
    pub fn to_html(&self, site: &str) -> Option<String> {
        let Sweep { plan, figures, .. } = &self.sweep;
        let path = figures.first().map_or(plan.main_figure(), String::as_str);
        one_page_of_sweep(SweepChart { sweep: plan, results: &self.results, path }, site)
    }
}

impl Serialize for SweepResults {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Plain<'a> {
            rows: Vec<&'a Row>,
            #[serde(skip_serializing_if = "Option::is_none")]
            verdict: Option<String>,
        }
        Plain { rows: self.rows().collect(), verdict: self.verdict() }.serialize(serializer)
    }
}
