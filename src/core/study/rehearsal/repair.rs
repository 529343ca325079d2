//! The search for the fewest changes of settings that remove some harms (REH-7).
//!
//! It takes turns with its caller. `propose` tries remedies against the few runs that showed the harms, and gives a
//! scenario. The caller rehearses that in full, on as many cores as it likes, and `confirm` takes the result. Any harm that
//! the proposal missed joins those runs for the next turn.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cause::{diagnose, value_in_words};
use super::headline::some_of;
use super::remedy::Remedy;
use super::unharmed::Unharmed;
use super::{Cell, Harm, Rehearsal, Row, Trial};
use crate::document::Node;
use crate::domain::{Model, ResourceKey};
use crate::plural::{counted, grouped, listed};
use crate::scenario::{Command, Edit, Scenario, file};
use crate::sort::OrderBy;

const MOST_TURNS: usize = 4;
/// In one turn: how many changed scenarios are tried, and against how many runs.
const MOST_CANDIDATES: usize = 400;
const MOST_TRIALS: usize = 32;
/// The best of this many remedies is taken, if any of them helps.
const REMEDIES_AT_ONCE: usize = 6;

/// What a repair is to remove. It never brings in a forbidden harm for that.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Aim {
    pub harms: Vec<Harm>,
    /// Producers that cannot send at all until the fault heals. A few sends may still be refused.
    pub outages: bool,
}

impl Aim {
    /// The forbidden harms if one happens, else outages, else the worst harm. None if there is no harm at all.
    pub fn of(rehearsal: &Rehearsal) -> Option<Self> {
        let happens = |harm: &Harm| rehearsal.rows.iter().any(|row| row.count(*harm) > 0);
        if rehearsal.has_forbidden_harm() {
            Some(Self { harms: rehearsal.forbid.iter().copied().filter(happens).collect(), outages: false })
        } else if rehearsal.rows.iter().any(|row| row.outage().is_some()) {
            Some(Self { harms: Vec::new(), outages: true })
        } else {
            Harm::ALL.into_iter().find(happens).map(|worst| Self { harms: vec![worst], outages: false })
        }
    }

    /// Such as `lost and stuck messages`.
    pub fn words(&self) -> String {
        let of_messages: Vec<_> =
            self.harms.iter().filter(|&&harm| harm != Harm::Refused).map(|harm| harm.name().to_owned()).collect();
        let messages = (!of_messages.is_empty()).then(|| format!("{} messages", listed(of_messages)));
        let sends = if self.harms.contains(&Harm::Refused) {
            Some("refused sends")
        } else {
            self.outages.then_some("outages in which every send fails")
        };
        listed(messages.into_iter().chain(sends.map(str::to_owned)).collect())
    }
}

/// One edit of a repair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RepairChange {
    /// As a script step without its time.
    pub step: Value,
    /// Such as `Set forwardDelay of distributed queue work from -1 to 10.`
    pub words: String,
    /// It is for an application's developer. The others are for the administrator, and can be exported to WebLogic.
    pub is_client: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub aim: Aim,
    /// Empty if no setting helps.
    pub changes: Vec<RepairChange>,
    /// The rehearsal with the changes.
    pub after: Option<Rehearsal>,
    /// What it was to remove and is still there, each as a sentence.
    pub remaining: Vec<String>,
    /// Likewise, what gets worse.
    pub costs: Vec<String>,
    /// The search reached its limit, so a better repair may exist.
    pub is_cut_short: bool,
}

/// It serializes, so each turn can be a worker's job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RepairSearch {
    before: Rehearsal,
    trials: Vec<Trial>,
    turns_left: usize,
    /// With its prices.
    proposed: (Vec<RepairChange>, Vec<String>),
    best: Repair,
}

/// In how many places a forbidden harm happens, and in how many another that is to go.
type Score = (usize, usize);

impl RepairChange {
    #[doc(hidden)]
    pub fn edit(&self) -> Edit {
        let command = Node::parse(&self.step.to_string()).and_then(|step| file::read::command(&step, &[]));
        command.ok().and_then(|command| command.as_edit().cloned()).expect("a command reads what it wrote")
    }

    fn of(edit: &Edit, model: &Model) -> Self {
        let step = Command::Edit(edit.clone()).to_value();
        let words = match edit {
            Edit::Set { attributes, .. } => {
                let key = model.set_by(edit).unwrap_or_else(ResourceKey::domain);
                let change = |(name, new): (&String, &Value)| {
                    let old = key
                        .kind
                        .attribute(name)
                        .and_then(|it| model.get(&key)?.attributes.get(it).cloned().or(it.default_value()));
                    let old = old.unwrap_or_default();
                    (old != *new).then(|| format!("{name} from {} to {}", value_in_words(&old), value_in_words(new)))
                };
                format!("On {key}, change {}.", listed(attributes.iter().filter_map(change).collect()))
            }
            Edit::Add { kind, name, attributes, .. } => {
                let values = attributes.iter().map(|(name, value)| format!("{name} {}", value_in_words(value)));
                format!("Add {} {name}, with {}.", kind.noun(), listed(values.collect()))
            }
            Edit::Remove { .. }
            | Edit::Rename { .. }
            | Edit::Duplicate { .. }
            | Edit::Undeploy { .. }
            | Edit::Deploy { .. }
            | Edit::AddCluster { .. } => Command::Edit(edit.clone()).summary(),
        };
        Self { step, words, is_client: edit.client().is_some() }
    }
}

impl Repair {
    pub fn edits(&self) -> Vec<Edit> {
        self.changes.iter().map(RepairChange::edit).collect()
    }

    /// The scenario that it was made for, with the changes.
    pub fn apply(&self, scenario: &Scenario) -> Option<Scenario> {
        changed(scenario, &mut self.edits().iter())
    }

    /// Whether a second rehearsal has shown that all it aimed at is gone.
    pub fn is_complete(&self) -> bool {
        self.after.is_some() && self.remaining.is_empty()
    }

    pub fn verdict(&self) -> String {
        let (aim, count) = (self.aim.words(), self.changes.len() as u64);
        let (changes, remove) = (counted(count, "change"), if count == 1 { "removes" } else { "remove" });
        let limit = if self.is_cut_short { " The search reached its limit." } else { "" };
        match &self.after {
            None if aim.is_empty() => "There is no harm to repair.".to_owned(),
            None if self.remaining.is_empty() => format!("There are no {aim} to remove."),
            None => format!("No setting that was tried removes the {aim}.{limit}"),
            Some(_) if self.is_complete() => format!("{changes} {remove} the {aim}, as a second rehearsal confirms."),
            Some(_) => {
                format!("{changes} {remove} some of the {aim}. No setting that was tried removes the rest.{limit}")
            }
        }
    }

    /// REH-8: adds `repair` to a rehearsal's JSON. One that removes only some of the harm is `partialRepair`.
    pub fn add_to(&self, report: &mut Value, scenario: &Scenario) {
        report["repairVerdict"] = self.verdict().into();
        report["repair"] = Value::Null;
        let Some((after, repaired)) = self.after.as_ref().zip(self.apply(scenario)) else { return };
        report[if self.is_complete() { "repair" } else { "partialRepair" }] = json!({
            "changes": self.changes.iter().map(|change| change.step.clone()).collect::<Value>(),
            "inWords": self.changes.iter().map(|change| &*change.words).collect::<Value>(),
            "costs": self.costs, "remaining": self.remaining,
            "after": after.to_value(&|_, _| None), "scenario": repaired.to_value(),
        });
    }
}

fn changed(scenario: &Scenario, edits: &mut dyn Iterator<Item = &Edit>) -> Option<Scenario> {
    let mut changed = scenario.clone();
    for edit in edits {
        changed.edit(edit).ok()?;
    }
    Some(changed)
}

impl RepairSearch {
    /// Without an aim it takes `Aim::of`.
    pub fn new(before: &Rehearsal, aim: Option<Aim>) -> Self {
        let aim = aim.or_else(|| Aim::of(before)).unwrap_or_default();
        let best = Repair {
            aim,
            changes: Vec::new(),
            after: None,
            remaining: Vec::new(),
            costs: Vec::new(),
            is_cut_short: false,
        };
        let mut search = Self {
            before: before.clone(),
            trials: Vec::new(),
            turns_left: MOST_TURNS,
            proposed: Default::default(),
            best,
        };
        search.best.remaining = search.remaining(before);
        if !search.learn(before) {
            search.turns_left = 0;
        }
        search
    }

    /// A domain that has none must not get one.
    fn minds_outages(&self) -> bool {
        self.best.aim.outages || self.before.rows.iter().all(|row| row.outage().is_none())
    }

    fn unwanted<'a>(&self, rehearsal: &'a Rehearsal) -> impl Iterator<Item = (&'a Row, &'a Cell)> {
        let (harms, outages) = (&self.best.aim.harms, self.minds_outages());
        let cells = rehearsal.rows.iter().flat_map(|row| row.cells.iter().map(move |cell| (row, cell)));
        cells.filter(move |(_, cell)| {
            harms.contains(&cell.harm)
                || self.before.forbid.contains(&cell.harm)
                || (outages && !cell.shut_out.is_empty())
        })
    }

    fn score(&self, rehearsal: &Rehearsal) -> Score {
        self.unwanted(rehearsal).fold((0, 0), |(forbidden, other), (_, cell)| match cell.harm {
            harm if self.before.forbid.contains(&harm) => (forbidden + cell.harmed.len(), other),
            harm if self.best.aim.harms.contains(&harm) => (forbidden, other + cell.harmed.len()),
            _ => (forbidden, other + cell.shut_out.len()),
        })
    }

    fn remaining(&self, rehearsal: &Rehearsal) -> Vec<String> {
        self.unwanted(rehearsal).map(|(row, cell)| row.sentence(cell)).collect()
    }

    /// Takes in the runs that show unwanted harm: one for each cause first. False if it has them all.
    fn learn(&mut self, rehearsal: &Rehearsal) -> bool {
        let (mut causes, mut ranked) = (Vec::new(), Vec::new());
        for (_, cell) in self.unwanted(rehearsal) {
            ranked.push((causes.iter().filter(|&&known| known == &cell.cause).count(), cell.trial.clone()));
            causes.push(&cell.cause);
        }
        ranked.order_by_key(|&(rank, _)| rank);
        let known = self.trials.len();
        for (_, trial) in ranked {
            if self.trials.len() < known + MOST_TRIALS && !self.trials.contains(&trial) {
                self.trials.push(trial);
            }
        }
        self.trials.len() > known
    }

    /// The next scenario to rehearse, with the options of the first rehearsal. None when the search is over.
    /// `listener` hears of each changed scenario that it has tried.
    pub fn propose(&mut self, scenario: &Scenario, listener: &mut dyn FnMut()) -> Option<Scenario> {
        self.turns_left = self.turns_left.checked_sub(1)?;
        let mut bench = Bench { search: self, scenario, listener, tried: 0, original: None };
        let (remedies, is_cut_short) = (bench.fewest(), bench.tried >= MOST_CANDIDATES);
        self.best.is_cut_short |= is_cut_short;
        let (mut repaired, mut changes) = (scenario.clone(), Vec::new());
        for edit in remedies.iter().flat_map(|remedy| &remedy.edits) {
            changes.push(RepairChange::of(edit, &repaired.model));
            repaired.edit(edit).ok()?;
        }
        if changes.is_empty() || changes == self.proposed.0 {
            self.turns_left = 0;
            return None;
        }
        let prices = remedies.iter().map(|remedy| remedy.price).filter(|price| !price.is_empty());
        self.proposed = (changes, prices.collect::<indexmap::IndexSet<_>>().into_iter().map(str::to_owned).collect());
        Some(repaired)
    }

    /// Takes the rehearsal of the last proposal.
    pub fn confirm(&mut self, after: Rehearsal) {
        if !self.learn(&after) {
            self.turns_left = 0;
        }
        if self.score(&after) < self.score(self.best.after.as_ref().unwrap_or(&self.before)) {
            let (changes, prices) = self.proposed.clone();
            self.best.costs = prices.into_iter().chain(costs(&self.before, &after)).collect();
            (self.best.changes, self.best.remaining) = (changes, self.remaining(&after));
            self.best.after = Some(after);
        }
    }

    /// The best that a rehearsal has confirmed.
    pub fn finish(self) -> Repair {
        self.best
    }
}

/// The harms that are new or greater. Counts compare only between outages of one length.
fn costs(before: &Rehearsal, after: &Rehearsal) -> Vec<String> {
    let cost = |harm: Harm| {
        let earlier = |row: &Row| before.rows.iter().find(|it| it.fault == row.fault).map(|it| it.count(harm));
        let is_worse = |row: &&Row| match earlier(row) {
            Some(0) => row.count(harm) > 0,
            Some(count) => row.count(harm) > count && before.outage_ms == after.outage_ms,
            None => false,
        };
        let worse: Vec<_> = after.rows.iter().filter(is_worse).collect();
        let worst = worse.iter().rev().max_by_key(|row| row.count(harm))?;
        let (faults, from) =
            (some_of(worse.iter().map(|row| row.fault.clone()).collect()), earlier(worst).unwrap_or(0));
        Some(format!(
            "More {}, up to {} where there were {}, with {faults}.",
            harm.name(),
            grouped(worst.count(harm)),
            grouped(from)
        ))
    };
    Harm::ALL.into_iter().filter_map(cost).collect()
}

/// Tries remedies against the search's runs.
struct Bench<'a> {
    search: &'a RepairSearch,
    scenario: &'a Scenario,
    listener: &'a mut dyn FnMut(),
    tried: usize,
    /// What fails to deploy in the scenario as it is, and its harms without any fault.
    original: Option<(Vec<ResourceKey>, [u64; 4])>,
}

struct Tried {
    score: Score,
    /// For what is left. Those that more harms ask for come first, and then the smaller.
    remedies: Vec<Remedy>,
}

impl Bench<'_> {
    /// None if the remedies break something, as they would by silencing a client.
    fn try_out(&mut self, remedies: &[Remedy]) -> Option<Tried> {
        if self.tried >= MOST_CANDIDATES {
            return None;
        }
        self.tried += 1;
        (self.listener)();
        let minds_outages = self.search.minds_outages();
        let RepairSearch { before, trials, best: Repair { aim, .. }, .. } = self.search;
        let unharmed = Unharmed::new(&changed(self.scenario, &mut remedies.iter().flat_map(|it| &it.edits))?).ok()?;
        let failures: Vec<_> = unharmed.topology().failures.keys().cloned().collect();
        if self.original.as_ref().is_some_and(|(known, _)| failures.iter().any(|key| !known.contains(key))) {
            return None;
        }
        let anyway = &unharmed.baseline(trials[0].begins_ms() + before.outage_ms).tally;
        let anyway = [Harm::Lost, Harm::Stuck, Harm::Refused, Harm::Reordered].map(|harm| anyway.count(harm));
        let (_, usual) = self.original.get_or_insert((failures, anyway));
        if anyway.iter().zip(usual).any(|(now, usual)| now > usual) {
            return None;
        }

        let (mut score, mut asked) = ((0, 0), Vec::<(Remedy, usize)>::new());
        for trial in trials {
            let outcome = unharmed.try_out(trial).outcome;
            for (place, &(_, evidence)) in &outcome.tally.0 {
                if before.forbid.contains(&place.harm) {
                    score.0 += 1;
                } else if aim.harms.contains(&place.harm) || (minds_outages && outcome.shuts_out(place)) {
                    score.1 += 1;
                } else {
                    continue;
                }
                for remedy in diagnose(&outcome.run, evidence).remedies {
                    match asked.iter_mut().find(|(known, _)| *known == remedy) {
                        Some((_, count)) => *count += 1,
                        None => asked.push((remedy, 1)),
                    }
                }
            }
        }
        asked.retain(|(remedy, _)| !remedies.contains(remedy));
        asked.order_by_key(|(remedy, count)| Reverse(count * 1000 / remedy.size()));
        Some(Tried { score, remedies: asked.into_iter().map(|(remedy, _)| remedy).collect() })
    }

    /// The remedy that removes the most for its size. Where none helps alone, one may with another that it calls for.
    fn step(&mut self, chosen: &[Remedy], now: &Tried) -> Option<(Vec<Remedy>, Tried)> {
        let weight = |score: Score| (score.0 * 1000 + score.1) as i64;
        let with = |chosen: &[Remedy], remedy: &Remedy| [chosen, std::slice::from_ref(remedy)].concat();
        let mut level = Vec::new();
        for group in now.remedies.chunks(REMEDIES_AT_ONCE) {
            let mut best = None;
            for remedy in group {
                let more = with(chosen, remedy);
                let Some(tried) = self.try_out(&more) else { continue };
                let (gain, is_all) =
                    ((weight(now.score) - weight(tried.score)) * 1000 / remedy.size() as i64, tried.score == (0, 0));
                if is_all && remedy.size() == 1 {
                    return Some((more, tried));
                } else if tried.score >= now.score {
                    level.push((more, tried));
                } else if best.as_ref().is_none_or(|&(most, _)| gain > most) {
                    best = Some((gain, (more, tried)));
                }
            }
            if let Some((_, found)) = best {
                return Some(found);
            }
        }
        for (first, tried) in level {
            for second in tried.remedies.iter().take(REMEDIES_AT_ONCE) {
                let both = with(&first, second);
                if let Some(tried) = self.try_out(&both).filter(|tried| tried.score < now.score) {
                    return Some((both, tried));
                }
            }
        }
        None
    }

    /// Adds remedies while one helps, and then takes out each that the others make needless.
    fn fewest(&mut self) -> Vec<Remedy> {
        let Some(mut now) = self.try_out(&[]) else { return Vec::new() };
        let mut chosen = Vec::new();
        while let Some(better) = self.step(&chosen, &now) {
            (chosen, now) = better;
        }
        for index in (0..chosen.len().saturating_sub(1)).rev() {
            let mut fewer = chosen.clone();
            fewer.remove(index);
            if self.try_out(&fewer).is_some_and(|tried| tried.score <= now.score) {
                chosen = fewer;
            }
        }
        chosen
    }
}
