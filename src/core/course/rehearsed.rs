//! The figures of a rehearsal that a goal can ask for.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::Lesson;
use crate::scenario::Scenario;
use crate::sim::Simulation;
use crate::study::rehearsal::{Harm, Plan, RehearsalOptions, Row};

pub(super) const REHEARSAL: &str = "rehearsal";

/// Goals are judged on the page's own thread, which a larger rehearsal would hold up.
const MAX_JOBS: usize = 60;

pub(super) fn asks_rehearsal(expect: &Value) -> bool {
    expect.get(REHEARSAL).is_some()
}

/// How many faults do each harm. It has the lesson's script and settings, so that changing those is no way round.
pub(super) fn rehearse(lesson: &Lesson, run: &Simulation) -> Value {
    let (script, rehearsal) = (lesson.scenario.script.clone(), lesson.scenario.rehearsal.clone());
    let scenario = Scenario { script, rehearsal, ..Scenario::clone(run.scenario()) };
    let plan = Plan::new(Rc::new(scenario), RehearsalOptions::default());
    // A domain that takes no send suffers no harm, and must not pass for that.
    let Some(plan) = plan.ok().filter(|plan| plan.job_count() <= MAX_JOBS && plan.outline().has_traffic) else {
        return Value::Null;
    };
    let rehearsal = plan.run_all();
    let faults = |wanted: &dyn Fn(&Row) -> bool| Value::from(rehearsal.rows.iter().filter(|row| wanted(row)).count());
    let mut figures: Map<_, _> =
        Harm::ALL.into_iter().map(|harm| (harm.name().to_owned(), faults(&|row| row.count(harm) > 0))).collect();
    figures.insert("shutOut".to_owned(), faults(&|row| row.outage().is_some()));
    figures.insert("notSurvived".to_owned(), faults(&|row| rehearsal.failure(row).is_some()));
    figures.into()
}
