//! A lesson in the making. It is a stored format, and becomes a lesson file only when it is sound.

use std::rc::Rc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::judge::{UNTOUCHED_MS, state};
use super::steps::{LessonStep, PLAY_BUDGET};
use super::{FORMAT, Lesson, Packed};
use crate::document::write::to_json;
use crate::document::{Node, ReadError};
use crate::domain::Kind;
use crate::engine::Interest;
use crate::scenario::expect::unmet;
use crate::scenario::file::MAX_ITEMS;
use crate::scenario::{Command, Edit, Scenario};
use crate::sim::Simulation;
use crate::sort::OrderBy;
use crate::study::figure::{heading, keys, name, numbers, unit, worded};

/// How often a run that is left alone is held against a goal, over twice the time that the solution takes.
const LOOKS: u64 = 40;
/// Each is tried with every other.
const MOST_PARTNERS: usize = 200;
const RESTART_HINT: &str = "Figures count from the start of the run. If one moves too slowly, or has gone past its goal, press **Restart**: your settings stay.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LessonDraft {
    pub id: String,
    pub title: String,
    pub explanation: String,
    pub prediction: Option<DraftPrediction>,
    pub tasks: Vec<DraftTask>,
    pub takeaway: String,
    /// In its stored form.
    scenario: Value,
    /// The key of the lesson that it last became, under which courses hold it.
    pub finished_as: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DraftPrediction {
    pub question: String,
    pub choices: Vec<String>,
    /// An index into `choices`.
    pub answer: usize,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DraftTask {
    pub text: String,
    pub hint: String,
    /// As a lesson file has them.
    pub steps: Vec<Value>,
    pub goals: Vec<DraftGoal>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DraftGoal {
    /// A number of the report, by its dotted path.
    pub figure: String,
    pub at_least: bool,
    pub bound: f64,
}

/// A figure that a solution has changed.
#[derive(Clone, Debug, PartialEq)]
pub struct FigureChange {
    pub before: f64,
    pub after: f64,
    /// Where it would be by then with nothing done.
    pub alone: f64,
    /// The one that the figure suggests.
    pub goal: DraftGoal,
    /// Whether that goal is enough, as waiting never meets it.
    pub is_enough: bool,
    /// If it is not, another with which it is.
    pub partner: Option<DraftGoal>,
}

impl DraftGoal {
    pub fn text(&self) -> String {
        let relation = match self.at_least {
            true => "at least ",
            false if self.bound == 0.0 => "",
            false => "at most ",
        };
        format!("{}: {relation}{}", heading(&name(&self.figure)), worded(&self.figure, self.bound))
    }

    fn expect(&self) -> Value {
        let bound = if self.bound.fract() == 0.0 { json!(self.bound as u64) } else { json!(self.bound) };
        let range = json!({ if self.at_least { "atLeast" } else { "atMost" }: bound });
        keys(&self.figure).into_iter().rev().fold(range, |inner, key| json!({ key: inner }))
    }

    fn is_met(&self, state: &Value) -> bool {
        unmet(&self.expect(), state).is_empty()
    }
}

impl DraftTask {
    fn read_steps(&self) -> Result<Vec<LessonStep>, ReadError> {
        self.steps.iter().map(|step| LessonStep::read(&Node::parse(&to_json(step))?)).collect()
    }

    /// One line for each step.
    pub fn solution(&self) -> Vec<String> {
        self.read_steps().unwrap_or_default().iter().map(LessonStep::words).collect()
    }

    fn is_observation(&self) -> bool {
        self.read_steps().is_ok_and(|steps| steps.iter().all(LessonStep::is_play))
    }

    fn length_ms(&self) -> u64 {
        self.steps.iter().filter_map(|step| step["forMs"].as_u64()).sum()
    }
}

/// One task as the engine runs it.
struct TaskTrial {
    before: Value,
    after: Value,
    /// A run that is left alone, at several times. Empty for a task that is only to watch.
    waiting: Vec<Value>,
}

impl LessonDraft {
    pub fn new(id: String, scenario: &Scenario) -> Self {
        let mut draft = Self { id, tasks: vec![DraftTask::default()], ..Self::default() };
        draft.set_scenario(scenario);
        draft
    }

    /// What a scenario expects of its own run says nothing about a learner's.
    pub fn set_scenario(&mut self, scenario: &Scenario) {
        self.scenario = Scenario { name: String::new(), expect: None, ..scenario.clone() }.to_value();
    }

    pub fn name(&self) -> &str {
        Some(self.title.trim()).filter(|title| !title.is_empty()).unwrap_or("New lesson")
    }

    /// All that `verdicts` and `changes` depend on, so that typing does not have them worked out again.
    pub fn without_words(&self) -> Self {
        let task = |task: &DraftTask| DraftTask {
            steps: task.steps.clone(),
            goals: task.goals.clone(),
            ..DraftTask::default()
        };
        Self { scenario: self.scenario.clone(), tasks: self.tasks.iter().map(task).collect(), ..Self::default() }
    }

    fn scenario(&self) -> Result<Scenario, String> {
        let scenario = Scenario::parse_stored(&to_json(&self.scenario)).map_err(|error| error.message)?;
        Ok(Scenario { name: self.name().to_owned(), ..scenario })
    }

    /// The run as a learner finds it who has done the tasks before this one.
    pub fn run_before(&self, task: usize, interest: Interest) -> Result<Simulation, String> {
        let mut run = Simulation::new(Rc::new(self.scenario()?), interest);
        self.tasks.iter().take(task).try_for_each(|task| solve(task, &mut run, interest))?;
        Ok(run)
    }

    fn try_task(task: &DraftTask, run: &mut Simulation) -> Result<TaskTrial, String> {
        let (before, mut alone, from_ms) = (state(run), run.clone(), run.now_ms());
        solve(task, run, Interest::default())?;
        let times = (1..=LOOKS).map(|look| task.length_ms() * 2 * look / LOOKS).chain([UNTOUCHED_MS]);
        let look = |after_ms| {
            alone.advance(from_ms + after_ms, PLAY_BUDGET / if after_ms == UNTOUCHED_MS { 1 } else { LOOKS / 2 });
            state(&alone)
        };
        let waiting = if task.is_observation() { Vec::new() } else { times.map(look).collect() };
        Ok(TaskTrial { before, after: state(run), waiting })
    }

    /// Those that make a goal by themselves come first, and then those that do with a partner.
    pub fn changes(&self, task: usize) -> Result<Vec<FigureChange>, String> {
        let TaskTrial { before, after, waiting } =
            Self::try_task(&self.tasks[task], &mut self.run_before(task, Interest::default())?)?;
        let at = |state: &Value, path: &str| {
            keys(path).into_iter().fold(state, |part, key| &part[key]).as_f64().unwrap_or(0.0)
        };
        let halfway = waiting.get(LOOKS as usize / 2 - 1).unwrap_or(&before);
        let change = |(figure, end): (String, f64)| {
            let (start, alone) = (at(&before, &figure), at(halfway, &figure));
            let at_least = end > if end == alone { start } else { alone };
            // Halfway there, so that a learner need not do it at the very same moment. What has gone to 0 stays there.
            let nearest = if at_least { start.max(alone) } else { start.min(alone) };
            let middle = if end == 0.0 || (nearest < end) != at_least { end } else { (nearest + end) / 2.0 };
            let scale = unit(&figure).1;
            let bound = if at_least {
                (middle * scale).ceil().min((end * scale).floor())
            } else {
                (middle * scale).floor().max((end * scale).ceil())
            };
            let goal = DraftGoal { figure, at_least, bound: bound / scale };
            let is_enough = std::iter::once(&before).chain(&waiting).all(|state| !goal.is_met(state));
            ((end != start || end != alone) && goal.is_met(&after)).then_some(FigureChange {
                before: start,
                after: end,
                alone,
                goal,
                is_enough,
                partner: None,
            })
        };
        let mut changes: Vec<_> =
            numbers(&after).into_iter().filter(|(path, _)| is_telling(path)).filter_map(change).collect();
        // Waiting may meet each of two goals, and never both at once.
        let states = || std::iter::once(&before).chain(&waiting);
        let met_at = |goal: &DraftGoal| states().fold(0_u64, |bits, state| bits << 1 | u64::from(goal.is_met(state)));
        let telling = changes.iter().filter(|it| !it.is_enough && it.after != it.alone).take(MOST_PARTNERS);
        let partners: Vec<_> = telling.map(|it| (it.goal.clone(), met_at(&it.goal))).collect();
        for change in &mut changes {
            let own = partners.iter().find(|(goal, _)| *goal == change.goal);
            let partner = own.and_then(|(_, own)| partners.iter().find(|(_, other)| own & other == 0));
            change.partner = partner.map(|(goal, _)| goal.clone());
        }
        // A level can still be reached by a learner who acts late, and a count may not.
        let is_level = |figure: &str| figure == "runningServers" || figure.ends_with(".share");
        changes.order_by_key(|FigureChange { goal, is_enough, partner, .. }| {
            (!is_enough, partner.is_none(), !is_level(&goal.figure), goal.figure.contains("latency"))
        });
        Ok(changes)
    }

    /// For each task, why a learner could not do it as it is meant. Without a reason, its goal is unmet at the start,
    /// unmet by waiting, and met by the solution.
    pub fn verdicts(&self) -> Vec<Option<String>> {
        let mut run = self.run_before(0, Interest::default());
        let verdict = |task: &DraftTask| {
            if task.steps.is_empty() {
                return Some("Do the solution on the stage.".to_owned());
            }
            let trial = match run.as_mut().map_err(|error| error.clone()).and_then(|run| Self::try_task(task, run)) {
                Ok(trial) => trial,
                Err(error) => return Some(format!("The solution no longer runs: {error}. Do it again.")),
            };
            let is_met = |state: &Value| task.goals.iter().all(|goal| goal.is_met(state));
            let fault = match () {
                () if task.steps.len() > MAX_ITEMS => {
                    &format!("A solution has at most {MAX_ITEMS} steps. Do it again in fewer.")
                }
                () if task.goals.is_empty() => "Pick a goal.",
                () if is_met(&trial.before) => "The goal is already met at the start. Change it, or add another.",
                () if !is_met(&trial.after) => "The solution does not meet the goal.",
                () if trial.waiting.iter().any(is_met) => {
                    "A learner who only waits meets the goal too. Change it, or add another."
                }
                () => return None,
            };
            Some(fault.to_owned())
        };
        self.tasks.iter().map(verdict).collect()
    }

    /// The lesson, or the first thing that it lacks.
    pub fn finish(&self) -> Result<Rc<Packed<Lesson>>, String> {
        if self.title.trim().is_empty() {
            return Err("The lesson needs a title.".into());
        }
        if let Some(DraftPrediction { question, choices, .. }) = &self.prediction
            && (question.trim().is_empty() || choices.iter().any(|choice| choice.trim().is_empty()))
        {
            return Err("The prediction needs its question, and words for each answer.".into());
        }
        for (number, (task, verdict)) in (1..).zip(self.tasks.iter().zip(self.verdicts())) {
            if let Some(fault) =
                task.text.trim().is_empty().then(|| "Say what the learner is to do.".to_owned()).or(verdict)
            {
                return Err(format!("Step {number}: {fault}"));
            }
        }
        let lesson = Packed::parse(&to_json(&self.to_lesson()?)).map_err(|error| heading(&error.message) + ".")?;
        lesson
            .content
            .walk(&mut lesson.content.opening(Interest::default()))
            .map_err(|error| heading(&error.message))?;
        Ok(lesson)
    }

    fn to_lesson(&self) -> Result<Value, String> {
        let task = |task: &DraftTask| {
            // A name may hold what would be a mark.
            let plain = |text: String| text.replace("{{", "{ {").replace("[[", "[ [");
            let goals: Value =
                task.goals.iter().map(|goal| json!({ "text": plain(goal.text()), "expect": goal.expect() })).collect();
            let remembers = |goal: &DraftGoal| {
                goal.figure.ends_with(".share") || !(goal.at_least || goal.figure == "runningServers")
            };
            let may_be_late = task.goals.iter().any(remembers);
            let hints = Some(task.hint.trim()).filter(|hint| !hint.is_empty());
            let hints = Vec::from_iter(hints.into_iter().chain(may_be_late.then_some(RESTART_HINT)));
            let solution = plain(task.solution().iter().map(|line| format!("- {line}\n")).collect());
            json!({ "text": task.text, "goals": goals, "hints": hints, "solution": solution, "steps": task.steps })
        };
        let prediction = self.prediction.as_ref().map(|DraftPrediction { question, choices, answer, reason }| {
            json!({ "question": question, "choices": choices, "answer": answer + 1, "reason": reason })
        });
        let mut lesson = json!({
            "format": FORMAT, "title": self.title.trim(), "explanation": self.explanation, "prediction": prediction,
            "tasks": self.tasks.iter().map(task).collect::<Value>(), "takeaway": self.takeaway, "rules": self.rules()?,
            "scenario": self.scenario,
        });
        lesson.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
        Ok(lesson)
    }

    /// The learner may do whatever the solutions do, and turn the knobs.
    fn rules(&self) -> Result<Value, String> {
        let (first, last) = (self.scenario()?, self.run_before(self.tasks.len(), Interest::default())?);
        let (mut may_change, mut may_add, mut may_delete) = (Map::new(), IndexSet::new(), false);
        let steps: Vec<_> = self.tasks.iter().flat_map(|task| task.read_steps().unwrap_or_default()).collect();
        let knobs = first
            .controls
            .iter()
            .flat_map(|knob| knob.steps.iter().chain(knob.options.iter().flat_map(|it| &it.steps)));
        let mut changed: Vec<_> =
            first.controls.iter().filter_map(|knob| Some(knob.binding.as_ref()?.resource.clone())).collect();
        for command in steps.iter().filter_map(LessonStep::command).chain(knobs) {
            changed.extend(command.as_edit().and_then(Edit::client));
            may_delete |= matches!(command, Command::DeleteMessages { .. } | Command::DeleteSubscription { .. });
            may_add.extend(command.as_call().into_iter().flat_map(|_| [Kind::Producer.key(), Kind::Consumer.key()]));
        }
        for key in changed.iter().filter(|key| key.kind.is_client() && first.model.get(key).is_some()) {
            may_change.insert(format!("{} {}", key.kind.key(), key.name), "all".into());
        }
        let added = last
            .model()
            .iter()
            .map(|resource| &resource.key)
            .chain(&changed)
            .filter(|key| first.model.get(key).is_none());
        may_add.extend(added.filter(|key| key.kind.is_client()).map(|key| key.kind.key()));
        Ok(json!({ "mayChange": may_change, "mayAdd": Vec::from_iter(may_add), "mayDeleteMessages": may_delete }))
    }
}

fn solve(task: &DraftTask, run: &mut Simulation, interest: Interest) -> Result<(), String> {
    task.read_steps()
        .and_then(|steps| steps.iter().try_for_each(|step| step.make(run, interest)))
        .map_err(|error| error.message)
}

/// The others repeat these, or say little to a learner.
fn is_telling(path: &str) -> bool {
    match keys(path)[..] {
        ["ledger", "copies" | "inFlight"] | [_, _, "bodyBytes" | "wireBytes" | "delivered" | "pending"] => false,
        ["runningServers"] | ["ledger", _] | ["latency", "endToEndMs", "p50" | "p99" | "max"] => true,
        [section, _, _] => section != "latency",
        _ => false,
    }
}
