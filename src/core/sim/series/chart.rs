//! A chart as a plain table, for one run or for several on one clock.

use std::rc::Rc;

use super::{SeriesSample, ShareBy};
use crate::plural::{duration, rounded};
use crate::scenario::CommandKind;
use crate::sim::Simulation;

/// A chart of one run draws this many members or consumers, those with the highest figures.
pub(super) const MOST_LINES: usize = 5;

#[derive(Clone, Copy)]
pub struct ChartedRun<'a> {
    /// Empty for a run that is charted alone.
    pub name: &'a str,
    pub simulation: &'a Simulation,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    pub title: &'static str,
    pub subtitle: &'static str,
    /// What it says until it has something to show.
    pub while_empty: &'static str,
    /// Of the columns that are drawn.
    pub unit: Unit,
    pub axis: Axis,
    pub columns: Vec<Column>,
    pub notes: Vec<ChartNote>,
    pub marks: Rc<Vec<ChartMark>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Count,
    Percent,
    Ms,
}

/// What must be read with the figures.
#[derive(Clone, Debug, PartialEq)]
pub struct ChartNote {
    pub text: String,
    pub is_warning: bool,
}

/// A fault, a repair or an edit, by the script, by chaos or by hand.
#[derive(Clone, Debug, PartialEq)]
pub struct ChartMark {
    pub at_ms: u64,
    pub kind: CommandKind,
    pub text: Rc<str>,
}

/// What the rows are.
#[derive(Clone, Debug, PartialEq)]
pub enum Axis {
    TimesMs(Vec<u64>),
    Names(&'static str, Vec<String>),
    /// Ranges of durations, each by its upper end.
    UpToMs(Vec<u64>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub role: ColumnRole,
    /// The run's index or, in a chart of one run, the line's.
    pub colour: usize,
    /// One for each row.
    pub values: Rc<[Option<f64>]>,
    /// How it stands now, where the last row does not tell.
    pub present: Option<f64>,
    /// Over the whole run, where the legend gives that in place of the latest.
    pub overall: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnRole {
    Main,
    /// Drawn faintly, to measure the main one against.
    Reference,
    /// Only in the table.
    Detail,
}

impl Unit {
    pub fn worded(self, value: f64) -> String {
        match self {
            Self::Count => rounded(value),
            Self::Percent => format!("{}%", rounded((value * 10.0).round() / 10.0)),
            Self::Ms => duration(value),
        }
    }
}

impl Column {
    pub fn legend_value(&self) -> Option<f64> {
        self.overall.or(self.present).or(self.values.last().copied().flatten())
    }
}

impl ChartedRun<'_> {
    pub(super) fn column(&self, what: &str, role: ColumnRole, colour: usize, values: Rc<[Option<f64>]>) -> Column {
        Column { name: self.named(what), role, colour, values, present: None, overall: None }
    }

    pub(super) fn named(&self, what: &str) -> String {
        if self.name.is_empty() { what.to_owned() } else { format!("{}: {what}", self.name) }
    }

    pub(super) fn samples(&self) -> impl Iterator<Item = &SeriesSample> {
        self.simulation.series().samples.iter().map(|sample| &**sample)
    }

    /// The samples at the start and the end of each whole interval.
    pub(super) fn intervals(&self) -> impl Iterator<Item = (&SeriesSample, &SeriesSample)> {
        self.samples().zip(self.samples().skip(1))
    }
}

impl Chart {
    /// In the order that the page shows them.
    pub fn all(runs: &[ChartedRun], share_by: ShareBy) -> [Self; 7] {
        let unfinished: Vec<_> = runs.iter().map(|run| run.simulation.unfinished()).collect();
        [
            Self::latency_over_time(runs, &unfinished),
            Self::latency(runs, &unfinished),
            Self::backlog(runs),
            Self::share(runs, share_by),
            Self::utilization(runs),
            Self::distribution(runs, &unfinished),
            Self::throughput(runs),
        ]
    }

    /// `words` are the title, the subtitle, and what it says while it is empty.
    pub(super) fn new(
        [title, subtitle, while_empty]: [&'static str; 3],
        unit: Unit,
        axis: Axis,
        columns: Vec<Column>,
    ) -> Self {
        Self { title, subtitle, while_empty, unit, axis, columns, notes: Vec::new(), marks: Rc::default() }
    }

    /// With the first run's marks, and those that only others have.
    pub(super) fn marked(self, runs: &[ChartedRun]) -> Self {
        let mut marks = runs[0].simulation.series().marks.clone();
        for run in &runs[1..] {
            let own = run.simulation.series().marks.iter().filter(|mark| !marks.contains(mark));
            let own: Vec<_> = own.map(|mark| ChartMark { text: run.named(&mark.text).into(), ..*mark }).collect();
            Rc::make_mut(&mut marks).extend(own);
        }
        Self { marks, ..self }
    }

    pub fn is_empty(&self) -> bool {
        let has_values = |column: &Column| column.role == ColumnRole::Main && column.values.iter().any(Option::is_some);
        !self.columns.iter().any(has_values) || self.axis == Axis::TimesMs(vec![0])
    }

    /// The name of its files, without an extension.
    pub fn file_stem(&self) -> String {
        self.title.to_lowercase().replace(' ', "-")
    }
}

pub(super) fn interval_ends(runs: &[ChartedRun]) -> Axis {
    Axis::TimesMs(runs[0].intervals().map(|(_, end)| end.at_ms).collect())
}
