//! A rehearsal's rows, worst first. They are plain data, and merge in any order (REH-9).

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Cause, Fault, Harm, Trial, Witness};
use crate::domain::{Kind, ResourceKey};
use crate::plural::{clock, counted, duration};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rehearsal {
    /// The scenario's.
    pub name: String,
    pub outage_ms: u64,
    /// The moments come from this much of the unharmed run.
    pub watched_ms: u64,
    pub has_traffic: bool,
    pub forbid: Vec<Harm>,
    /// The forbidden harms of the unharmed run, which no row counts, each such as `60 stuck`.
    pub harm_anyway: Vec<String>,
    /// It passes only if it has traffic, no harm anyway, and no producer is shut out either.
    pub is_strict: bool,
    /// How many rows it has when it is complete.
    pub fault_count: usize,
    /// What was left out, and what the rows do not show. Each is a sentence.
    pub notes: Vec<String>,
    /// Worst first.
    pub rows: Vec<Row>,
}

/// A fault, or a pair, with the worst of each harm over its moments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Its place in the plan, which ranking does not change.
    pub number: usize,
    /// Such as `crash ms1`, or `crash ms1 + crash ms2`.
    pub fault: String,
    /// What follows "If", such as `ms1 dies`.
    pub clause: String,
    /// 0 for a client that does nothing, and with `same_as`.
    pub runs: u64,
    /// The fault of an equal server that was tried in its place. The cells are that fault's.
    pub same_as: Option<String>,
    /// Only the harms above 0, worst first.
    pub cells: Vec<Cell>,
    /// From the healing until the backlog is back to the unharmed run's. None if it never is.
    pub recovery_ms: Option<u64>,
    /// A run reached the limit of events before it had drained, so harm may be missing.
    pub is_cut_short: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub harm: Harm,
    pub count: u64,
    /// Where, the worst first. The cause and the witness are about the first.
    pub harmed: Vec<Harmed>,
    /// For `refused`: the producers that got no send through in the last third of the outage.
    pub shut_out: Vec<String>,
    pub cause: Cause,
    /// The run that showed it.
    pub trial: Trial,
    /// Such as `at the peak of the backlog`.
    pub moment: String,
}

/// A destination or, where none is known, a client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Harmed {
    /// As a scenario spells it.
    pub kind: String,
    /// The module that it is in.
    pub module: Option<String>,
    /// Its name.
    pub name: String,
    /// How many messages or sends.
    pub count: u64,
    /// It took no send from anybody in the last third of the outage.
    pub refuses_every_send: bool,
}

pub(super) fn resource_key(kind: &str, module: &Option<String>, name: &str) -> ResourceKey {
    let kind = Kind::from_key(kind).unwrap_or(Kind::Domain);
    ResourceKey { kind, module: module.as_deref().map(Into::into), name: name.into() }
}

impl Harmed {
    pub(super) fn new(key: &ResourceKey, count: u64, refuses_every_send: bool) -> Self {
        let (kind, module) = (key.kind.key().to_owned(), key.module.as_deref().map(str::to_owned));
        Self { kind, module, name: key.name.to_string(), count, refuses_every_send }
    }

    #[doc(hidden)]
    pub fn key(&self) -> ResourceKey {
        resource_key(&self.kind, &self.module, &self.name)
    }
}

impl Cell {
    /// Such as `at 0:10.201, at the peak of the backlog`.
    pub fn when(&self) -> String {
        format!("at {}, {}", clock(self.trial.begins_ms()), self.moment)
    }
}

impl Row {
    pub(super) fn new(number: usize, faults: &[Fault]) -> Self {
        Self {
            number,
            fault: faults.iter().map(Fault::to_string).collect::<Vec<_>>().join(" + "),
            clause: faults.iter().map(Fault::clause).collect::<Vec<_>>().join(" and "),
            runs: 0,
            same_as: None,
            cells: Vec::new(),
            recovery_ms: Some(0),
            is_cut_short: false,
        }
    }

    /// Keeps the greater count, and the run that shuts more producers out.
    pub(super) fn take(&mut self, cell: Option<Cell>) {
        let Some(cell) = cell else { return };
        match self.cells.iter_mut().find(|known| known.harm == cell.harm) {
            Some(known) => {
                let count = known.count.max(cell.count);
                if (cell.shut_out.len(), cell.count) > (known.shut_out.len(), known.count) {
                    *known = cell;
                }
                known.count = count;
            }
            None => self.cells.insert(self.cells.partition_point(|known| known.harm < cell.harm), cell),
        }
    }

    pub fn cell(&self, harm: Harm) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.harm == harm)
    }

    pub fn count(&self, harm: Harm) -> u64 {
        self.cell(harm).map_or(0, |cell| cell.count)
    }

    /// The cell of `refused`, if a producer could not send at all.
    pub fn outage(&self) -> Option<&Cell> {
        self.cell(Harm::Refused).filter(|cell| !cell.shut_out.is_empty())
    }
}

impl Rehearsal {
    /// What a job gave.
    pub fn add(&mut self, rows: Vec<Row>) {
        for row in rows {
            let rank = self.rank(&row);
            let place = self.rows.partition_point(|known| self.rank(known) < rank);
            if self.rows.get(place).is_none_or(|known| known.number != row.number) {
                self.rows.insert(place, row);
            }
        }
    }

    /// Forbidden harms, then producers that are shut out, then the other harms. Among the same kinds of harm a single fault
    /// comes before a pair, and the plan's order decides: a count says more about the traffic than about the fault.
    fn rank(&self, row: &Row) -> impl Ord + use<> {
        let forbidden = Harm::ALL.map(|harm| self.forbid.contains(&harm) && row.count(harm) > 0);
        let (shut_out, others) =
            (row.outage().map_or(0, |cell| cell.shut_out.len()), Harm::ALL.map(|harm| row.count(harm) > 0));
        let is_pair = row.cells.first().is_some_and(|cell| cell.trial.0.len() > 1);
        let fails = forbidden.contains(&true) || shut_out > 0;
        (Reverse((fails, fails && !is_pair, forbidden, shut_out, if fails { [false; 6] } else { others })), row.number)
    }

    pub fn is_complete(&self) -> bool {
        self.rows.len() == self.fault_count
    }

    /// With the unharmed one.
    pub fn runs(&self) -> u64 {
        1 + self.rows.iter().map(|row| row.runs).sum::<u64>()
    }

    pub fn forbidden_cells<'a>(&self, row: &'a Row) -> impl Iterator<Item = &'a Cell> {
        row.cells.iter().filter(|cell| self.forbid.contains(&cell.harm))
    }

    /// Why the domain does not survive this fault: a forbidden harm, or a producer that cannot send at all.
    pub fn failure<'a>(&self, row: &'a Row) -> Option<&'a Cell> {
        self.forbidden_cells(row).next().or(row.outage())
    }

    /// Whether it is a forbidden harm, or shuts a producer out.
    pub fn is_failure(&self, cell: &Cell) -> bool {
        self.forbid.contains(&cell.harm) || !cell.shut_out.is_empty()
    }

    /// One cell for each cause that the domain does not survive, and then one for each kind of cause of the other harms.
    pub fn findings(&self) -> Vec<(&Row, &Cell)> {
        let cells = || self.rows.iter().flat_map(|row| row.cells.iter().map(move |cell| (row, cell)));
        let failing = cells().filter(|(_, cell)| self.is_failure(cell));
        let others = Harm::ALL.into_iter().flat_map(|harm| cells().filter(move |(_, cell)| cell.harm == harm));
        let mut found = Vec::<(&Row, &Cell)>::new();
        for (row, cell) in failing.chain(others) {
            let is_alike = |known: &Cause| match self.is_failure(cell) {
                true => known.text == cell.cause.text,
                false => {
                    let attributes = [known, &cell.cause].map(|cause| cause.settings.first().map(|it| &it.attribute));
                    known.rule == cell.cause.rule && attributes[0] == attributes[1]
                }
            };
            if !found.iter().any(|(_, known)| known.harm == cell.harm && is_alike(&known.cause)) {
                found.push((row, cell));
            }
        }
        found
    }

    pub fn survived(&self) -> usize {
        self.rows.iter().filter(|row| self.failure(row).is_none()).count()
    }

    /// REH-6.
    pub fn has_forbidden_harm(&self) -> bool {
        self.rows.iter().any(|row| self.forbidden_cells(row).next().is_some())
    }

    /// The cells that fail a pipeline.
    pub fn failing_cells<'a>(&self, row: &'a Row) -> impl Iterator<Item = &'a Cell> {
        row.cells
            .iter()
            .filter(|cell| if self.is_strict { self.is_failure(cell) } else { self.forbid.contains(&cell.harm) })
    }

    /// Why the unharmed run fails a strict rehearsal.
    pub fn failure_without_fault(&self) -> Option<String> {
        let harms = (!self.harm_anyway.is_empty()).then(|| self.harm_anyway.join(", "));
        let harms = harms.map(|harms| format!("Even without a failure there is harm: {harms}."));
        harms.or_else(|| (!self.has_traffic).then(|| "No message is sent.".to_owned())).filter(|_| self.is_strict)
    }

    /// REH-6.
    pub fn has_passed(&self) -> bool {
        self.failure_without_fault().is_none() && self.rows.iter().all(|row| self.failing_cells(row).next().is_none())
    }

    /// What was tried and what was left out, in sentences (REH-9).
    pub fn scope(&self) -> Vec<String> {
        let (faults, runs) = (counted(self.rows.len() as u64, "fault"), counted(self.runs(), "run"));
        let (outage, watched) = (duration(self.outage_ms as f64), duration(self.watched_ms as f64));
        let tried = format!(
            "Tried {faults} in {runs}, with outages of {outage}, at moments within {watched} of the unharmed run."
        );
        let rows = |wanted: fn(&Row) -> bool| {
            let faults: Vec<_> = self.rows.iter().filter(|row| wanted(row)).map(|row| row.fault.clone()).collect();
            (!faults.is_empty()).then(|| super::headline::some_of(faults))
        };
        let open = (!self.is_complete())
            .then(|| format!("Not tried yet: {}.", counted((self.fault_count - self.rows.len()) as u64, "fault")));
        let idle = rows(|row| row.runs == 0 && row.same_as.is_none())
            .map(|faults| format!("Not tried, as the client does nothing: {faults}."));
        let cut = rows(|row| row.is_cut_short)
            .map(|faults| format!("Cut short at the limit of events, so harm may be missing: {faults}."));
        let last = "No harm found in a simulator is no proof about a real domain.".to_owned();
        [tried].into_iter().chain(open).chain(self.notes.iter().cloned()).chain(idle).chain(cut).chain([last]).collect()
    }

    /// REH-8. `witness` gives that of a row's cell, if it is to be in it.
    pub fn to_value(&self, witness: &dyn Fn(&Row, &Cell) -> Option<Witness>) -> Value {
        let row = |row: &Row| {
            let harms = [Harm::Lost, Harm::Repeated, Harm::Refused, Harm::Stranded, Harm::Stuck, Harm::Reordered];
            let harms: Map<_, _> =
                harms.into_iter().map(|harm| (harm.name().to_owned(), row.count(harm).into())).collect();
            let (mut causes, mut witnesses) = (Map::new(), Map::new());
            for cell in &row.cells {
                let cause = json!({
                    "text": cell.cause.text, "rule": cell.cause.rule, "settings": cell.cause.settings,
                    "atMs": cell.trial.begins_ms(), "moment": cell.moment, "harmed": cell.harmed, "shutOut": cell.shut_out,
                });
                causes.insert(cell.harm.name().to_owned(), cause);
                witnesses.extend(witness(row, cell).map(|it| (cell.harm.name().to_owned(), it.scenario)));
            }
            json!({
                "fault": row.fault, "harms": harms, "recoveryMs": row.recovery_ms, "survives": self.failure(row).is_none(),
                "runs": row.runs, "sameAs": row.same_as, "causes": causes, "witnesses": witnesses,
            })
        };
        json!({
            "headline": self.headline(), "runs": self.runs(), "outageMs": self.outage_ms, "forbid": self.forbid,
            "passed": self.has_passed(), "scope": self.scope(), "faults": self.rows.iter().map(row).collect::<Value>(),
        })
    }
}
