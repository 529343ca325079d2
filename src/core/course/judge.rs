//! Checks goals by the state that a run is in, so that any route there passes.

use std::rc::Rc;

use serde_json::Value;

use super::rehearsed::{REHEARSAL, asks_rehearsal, rehearse};
use super::steps::PLAY_BUDGET;
use super::{Goal, Lesson};
use crate::domain::Kind;
use crate::engine::{Interest, ServerState};
use crate::scenario::Scenario;
use crate::scenario::expect::unmet;
use crate::sim::Simulation;
use crate::study::figure::worded;

/// How long an untouched run goes on before a lasting task's goals are checked on it.
pub(super) const UNTOUCHED_MS: u64 = 600_000;

const NOT_LASTING: &str = "The counts are right for now, but a run from the start, with nobody stepping in, would \
    not end this way. Fix it in the configuration, and press Restart.";

#[derive(Clone, Debug, PartialEq)]
pub struct GoalStatus {
    pub is_met: bool,
    /// The present value with its unit, for a goal about a single number.
    pub figure: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    /// How many tasks are done.
    pub done: usize,
    /// For the goals of the task after those.
    pub goals: Vec<GoalStatus>,
    /// Why the run does not count, whatever the goals say.
    pub objection: Option<String>,
}

#[derive(Default)]
pub struct Judge {
    /// The last scenario that was run untouched, and the state that it ended in.
    untouched: Option<(Rc<Scenario>, Value)>,
    /// The last one that was rehearsed, and its figures.
    rehearsed: Option<(Rc<Scenario>, Value)>,
}

impl Judge {
    /// `done` tasks were done before, and stay done.
    pub fn assess(&mut self, lesson: &Lesson, mut done: usize, run: &Simulation) -> Assessment {
        let mut state = state(run);
        if lesson.tasks.iter().skip(done).flat_map(|task| &task.goals).any(|goal| asks_rehearsal(&goal.expect)) {
            self.rehearsed.take_if(|(scenario, _)| !Rc::ptr_eq(scenario, run.scenario()));
            let (_, figures) = self.rehearsed.get_or_insert_with(|| (run.scenario().clone(), rehearse(lesson, run)));
            state[REHEARSAL] = figures.clone();
        }
        let mut objection = lesson.rules.objection(&lesson.scenario, run);
        while objection.is_none() && done < lesson.tasks.len() {
            // Someone who fixes a fault without watching it first need not break it again.
            let skips =
                lesson.tasks[done].is_observation() && lesson.tasks.get(done + 1).is_some_and(|next| next.lasting);
            let Some(met) = (done..=done + usize::from(skips)).find(|&task| all_met(&lesson.tasks[task].goals, &state))
            else {
                break;
            };
            if lesson.tasks[met].lasting && !all_met(&lesson.tasks[met].goals, self.untouched(lesson, run)) {
                objection = (met == done).then(|| NOT_LASTING.to_owned());
                break;
            }
            done = met + 1;
        }
        let goals = lesson.tasks.get(done).into_iter().flat_map(|task| &task.goals);
        let status = |goal: &Goal| GoalStatus {
            is_met: unmet(&goal.expect, &state).is_empty(),
            figure: figure(&goal.expect, &state, ""),
        };
        Assessment {
            done,
            goals: goals.map(status).collect(),
            objection: objection.filter(|_| done < lesson.tasks.len()),
        }
    }

    /// With the lesson's script, so that steps added to it are no way round.
    fn untouched(&mut self, lesson: &Lesson, run: &Simulation) -> &Value {
        self.untouched.take_if(|(scenario, _)| !Rc::ptr_eq(scenario, run.scenario()));
        let (_, state) = self.untouched.get_or_insert_with(|| {
            let scenario = Scenario { script: lesson.scenario.script.clone(), ..Scenario::clone(run.scenario()) };
            let mut trial = Simulation::new(Rc::new(scenario), Interest::default());
            trial.advance(UNTOUCHED_MS, PLAY_BUDGET);
            let mut state = state(&trial);
            state[REHEARSAL] = self.rehearsed.as_ref().map(|(_, figures)| figures.clone()).into();
            (run.scenario().clone(), state)
        });
        state
    }
}

fn all_met(goals: &[Goal], state: &Value) -> bool {
    goals.iter().all(|goal| unmet(&goal.expect, state).is_empty())
}

/// What `expect` is held against: the report, and a little about the scenario and the cluster.
pub(super) fn state(run: &Simulation) -> Value {
    let mut state = serde_json::to_value(run.report()).expect("a report is plain data");
    state["dialect"] = run.engine().dialect().name().into();
    state["resources"] = Kind::ALL.iter().map(|&kind| (kind.list_key(), run.model().of_kind(kind).count())).collect();
    state["brokenRules"] = run.topology().errors().map(|error| error.rule.id()).collect();
    let (engine, topology) = (run.engine(), run.topology());
    let is_running = |server: &&_| engine.server_state(**server) == ServerState::Running;
    state["runningServers"] = topology.servers.ids().iter().filter(is_running).count().into();
    for (_, family) in topology.distributed.iter() {
        let received = |member| engine.member_statistics(member).received_in_run;
        let members = || family.members.iter().map(|weighted| weighted.member);
        let all: u64 = members().map(received).sum();
        // The first message alone would give one member everything.
        for member in members().filter(|_| all >= 2 * family.members.len() as u64) {
            state["destinations"][&*topology.members[member].name]["share"] =
                (received(member) as f64 / all as f64).into();
        }
    }
    state
}

/// `above` is the path to `state`, with a dot at its end.
fn figure(expect: &Value, state: &Value, above: &str) -> Option<String> {
    let (key, part) = expect.as_object().filter(|parts| parts.len() == 1)?.iter().next()?;
    let value = state.get(key)?;
    let is_empty_distribution = state.get("p99").is_some() && state["count"] == 0;
    match key.as_str() {
        _ if value.is_object() => figure(part, value, &format!("{above}{key}.")),
        // The clock shows it better.
        "timeMs" => None,
        // A 0 for want of any message would read as fast.
        key if is_empty_distribution && key != "count" => None,
        key => Some(worded(&format!("{above}{key}"), value.as_f64()?)),
    }
}
