//! A sweep's rows, filled in as its runs end, in any order.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Estimate, RunOutcome, Sweep};
use crate::plural::counted;
use crate::sim::series::csv_text;
use crate::sort::OrderBy;
use crate::study::figure::{self, OLDEST_UNFINISHED, P99, UNFINISHED};
use crate::study::goals::{Goal, achievement, unjudged_harms};
use crate::study::values::worded;

/// One combination of values, over all seeds (SWEEP-2).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Each `KIND/NAME/KEY` with its value.
    pub set: IndexMap<String, Value>,
    /// How many seeds met `expect`.
    pub met: u64,
    /// Each number of the report, by its dotted path.
    pub figures: IndexMap<String, Estimate>,
    /// Why it cannot run. It then has no figures (SWEEP-3).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// None until all its seeds are in.
    rows: Vec<Option<Row>>,
    /// The outcomes of those rows so far, each with its run's number.
    #[serde(skip)]
    waiting: IndexMap<usize, Vec<(u64, RunOutcome)>>,
    runs_done: u64,
}

impl Row {
    /// In the order of the seeds, so that the sums do not depend on which run ended first.
    fn of(sweep: &Sweep, index: usize, mut outcomes: Vec<(u64, RunOutcome)>) -> Self {
        outcomes.order_by_key(|&(number, _)| number);
        let set = sweep.settings(index).into_iter().map(|(vary, value)| (vary.label.clone(), value.clone())).collect();
        let (mut met, mut samples) = (0, IndexMap::<_, Vec<_>>::new());
        for (_, outcome) in outcomes {
            match outcome {
                RunOutcome::Refused(error) => {
                    return Self { set, met: 0, figures: IndexMap::new(), error: Some(error) };
                }
                RunOutcome::Ran { is_met, numbers } => {
                    met += u64::from(is_met);
                    numbers.into_iter().for_each(|(path, number)| samples.entry(path).or_default().push(number));
                }
            }
        }
        Self {
            set,
            met,
            figures: samples.into_iter().map(|(path, all)| (path, Estimate::of(&all))).collect(),
            error: None,
        }
    }

    /// None also for a percentile of no messages, which would pass for a fast one.
    pub fn figure(&self, path: &str) -> Option<Estimate> {
        let distribution = path
            .rsplit_once('.')
            .filter(|&(of, last)| last != "count" && self.figures.contains_key(&format!("{of}.p99")));
        let is_empty = distribution.is_some_and(|(of, _)| self.figures[&format!("{of}.count")].mean == 0.0);
        self.figures.get(path).copied().filter(|_| !is_empty)
    }

    /// Such as `1.2 s ± 80 ms`.
    pub fn figure_in_words(&self, path: &str) -> String {
        let Some(Estimate { mean, high, .. }) = self.figure(path) else { return "–".to_owned() };
        let margin = (high > mean).then(|| format!(" ± {}", figure::worded(path, high - mean)));
        figure::worded(path, mean) + &margin.unwrap_or_default()
    }
}

impl Results {
    pub fn new(sweep: &Sweep) -> Self {
        Self { rows: vec![None; sweep.row_count() as usize], waiting: IndexMap::new(), runs_done: 0 }
    }

    pub fn add(&mut self, sweep: &Sweep, number: u64, outcome: RunOutcome) {
        let index = (number / sweep.seeds) as usize;
        let outcomes = self.waiting.entry(index).or_default();
        outcomes.push((number, outcome));
        self.runs_done += 1;
        if outcomes.len() as u64 == sweep.seeds {
            self.rows[index] = self.waiting.swap_remove(&index).map(|outcomes| Row::of(sweep, index, outcomes));
        }
    }

    pub fn runs_done(&self) -> u64 {
        self.runs_done
    }

    pub fn rows(&self) -> &[Option<Row>] {
        &self.rows
    }

    /// The first row that meets `expect` on every seed. None also while an earlier one is not in.
    pub fn first_met(&self, sweep: &Sweep) -> Option<usize> {
        self.rows
            .iter()
            .map_while(Option::as_ref)
            .position(|row| row.met == sweep.seeds)
            .filter(|_| !sweep.goals().is_empty())
    }

    /// The row to show in full: the first that meets `expect`, or else the one that comes nearest.
    pub fn best_row(&self, sweep: &Sweep, path: &str) -> Option<usize> {
        let wants_more =
            sweep.goals().iter().any(|goal| goal.path() == path && matches!(goal.range(), [Some(_), None]));
        let score = |row: &Row| (row.met, row.figure(path).map(|it| if wants_more { it.mean } else { -it.mean }));
        let ran = self
            .rows
            .iter()
            .enumerate()
            .filter_map(|(index, row)| Some((index, score(row.as_ref().filter(|row| row.error.is_none())?))));
        self.first_met(sweep)
            .or(ran.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(index, _)| index))
    }

    /// SWEEP-4. None without an `expect`, and until it is certain.
    pub fn verdict(&self, sweep: &Sweep) -> Option<String> {
        let goals = Some(sweep.goals()).filter(|goals| !goals.is_empty())?;
        let seeds = if sweep.seeds == 1 {
            "on the one seed tried".to_owned()
        } else {
            format!("on all {}", counted(sweep.seeds, "seed"))
        };
        if let Some(row) = self.first_met(sweep) {
            let (subject, is_plural) = sweep.row_in_words(row);
            let harms = unjudged_harms(&goals, |path| Some(self.rows[row].as_ref()?.figure(path)?.mean));
            return Some(format!("{subject} {} {seeds}.{harms}", achievement(&goals, is_plural)));
        }
        (self.runs_done == sweep.run_count()).then(|| {
            format!(
                "No combination {} {seeds}.{}",
                achievement(&goals, false),
                self.obstacle(&goals).unwrap_or_default()
            )
        })
    }

    /// A sentence on the first goal that every row misses on average, where that says more than the verdict.
    fn obstacle(&self, goals: &[Goal]) -> Option<String> {
        let means = |path: String| self.rows.iter().flatten().filter_map(move |row| Some(row.figure(&path)?.mean));
        let goal = goals.iter().find(|goal| {
            let [least, most] = goal.range();
            let misses = |mean| least.is_some_and(|least| mean < least) || most.is_some_and(|most| mean > most);
            means(goal.path()).next().is_some() && means(goal.path()).all(misses)
        })?;
        let wait = goal.path().strip_prefix("latency.endToEndMs.").map(|figure| format!("latency.waitMs.{figure}"));
        let hardly_waits =
            wait.zip(goal.range()[1]).is_some_and(|(wait, most)| means(wait).any(|mean| mean <= most / 10.0));
        if hardly_waits {
            Some(" Even where messages hardly wait, their work takes too long.".to_owned())
        } else {
            (goals.len() > 1).then(|| format!(" All miss “{}”.", goal.words()))
        }
    }

    /// The figures that a short table shows: these, then the goals', and whatever is unfinished (LAT-2).
    pub fn columns(&self, sweep: &Sweep, first: &[&str]) -> Vec<String> {
        let goals: Vec<_> = sweep.goals().iter().filter_map(|goal| sweep.figure(&goal.path()).ok()).take(4).collect();
        let occurs =
            |path: &&str| self.rows.iter().flatten().any(|row| row.figure(path).is_some_and(|it| it.mean > 0.0));
        let usual = [P99, "latency.waitMs.mean"].into_iter().filter(|_| first.len() + goals.len() < 4);
        let troubles = ["ledger.failed", UNFINISHED, OLDEST_UNFINISHED].into_iter().filter(occurs);
        let all: IndexSet<_> = first.iter().chain(&goals).copied().chain(usual).chain(troubles).collect();
        all.into_iter().map(str::to_owned).collect()
    }

    /// RFC 4180. Each figure has three columns: its path for the mean, and that with ` low` and ` high`.
    pub fn to_csv(&self, sweep: &Sweep) -> String {
        let paths: IndexSet<_> = self.rows.iter().flatten().flat_map(|row| row.figures.keys()).collect();
        let figures = paths.iter().flat_map(|path| ["", " low", " high"].map(|end| format!("{path}{end}")));
        let heads =
            sweep.varies.iter().map(|vary| vary.label.clone()).chain(["met".into(), "error".into()]).chain(figures);
        let mut lines = vec![heads.map(|head| csv_text(&head)).collect::<Vec<_>>()];
        for row in self.rows.iter().flatten() {
            let value = |value: &Value| match value {
                Value::Number(_) | Value::Bool(_) => value.to_string(),
                Value::Array(_) | Value::Object(_) => csv_text(&value.to_string()),
                Value::Null | Value::String(_) => csv_text(&worded(value)),
            };
            let outcome = [row.met.to_string(), row.error.as_deref().map(csv_text).unwrap_or_default()];
            let numbers = paths.iter().flat_map(|&path| {
                row.figures
                    .get(path)
                    .map(|it| [it.mean, it.low, it.high].map(|number| ((number * 1e6).round() / 1e6).to_string()))
                    .unwrap_or_default()
            });
            lines.push(row.set.values().map(value).chain(outcome).chain(numbers).collect());
        }
        lines.into_iter().map(|cells| cells.join(",") + "\r\n").collect()
    }
}
