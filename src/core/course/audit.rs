//! Tries a lesson on the engine: its solutions, its proofs, and the names in its text.

use serde_json::Value;

use super::judge::{UNTOUCHED_MS, state};
use super::rehearsed::{REHEARSAL, asks_rehearsal, rehearse};
use super::steps::PLAY_BUDGET;
use super::{Glossary, Judge, Lesson, Markup, Proof, Span};
use crate::document::{ReadError, TextPlace, excerpt};
use crate::engine::Interest;
use crate::scenario::expect::unmet;
use crate::sim::Simulation;
use crate::sort::OrderBy;

impl Lesson {
    /// What its author should mend, in the file's order.
    pub fn audit(&self, glossary: &Glossary) -> Vec<ReadError> {
        let mut run = self.opening(Interest::default());
        let mut faults = Vec::from_iter(self.walk(&mut run).err());
        faults.extend(self.proofs.iter().filter_map(|proof| self.prove(proof).err()));
        for text in self.texts() {
            let fault = |span: &Span| match span {
                Span::Term { term, .. } if glossary.find(term).is_none() => {
                    Some(format!("the glossary has no term {}", excerpt(term)))
                }
                Span::Resource(link) if link.find(&self.scenario.model).or(link.find(run.model())).is_none() => {
                    Some(format!("the scenario has no {} {}", link.kind.noun(), excerpt(&link.name)))
                }
                _ => None,
            };
            faults.extend(text.spans().filter_map(fault).map(|message| text.place.error(message)));
        }
        faults.order_by_key(|fault| fault.line);
        faults
    }

    /// No task is done before its steps, or by waiting unless it is one to watch. Each is done after them.
    pub(super) fn walk(&self, run: &mut Simulation) -> Result<(), ReadError> {
        let mut judge = Judge::default();
        for (done, task) in self.tasks.iter().enumerate() {
            let mut waiting = run.clone();
            if !task.is_observation() {
                waiting.advance(run.now_ms() + UNTOUCHED_MS, PLAY_BUDGET);
            }
            if [&*run, &waiting].into_iter().any(|run| judge.assess(self, done, run).done > done) {
                return Err(task.place.error("this task is done without its steps"));
            }
            task.steps.iter().try_for_each(|next| next.make(run, Interest::default()))?;
            let assessment = judge.assess(self, done, run);
            if assessment.done == done {
                task.goals.iter().try_for_each(|goal| self.holds(&goal.expect, run, goal.place, "after the steps"))?;
                return Err(task
                    .place
                    .error(format!("the steps do not count. {}", assessment.objection.unwrap_or_default())));
            }
        }
        Ok(())
    }

    fn prove(&self, proof: &Proof) -> Result<(), ReadError> {
        let mut run = self.opening(Interest::default());
        proof.steps.iter().try_for_each(|next| next.make(&mut run, Interest::default()))?;
        self.holds(&proof.expect, &run, proof.place, &format!("in the proof of {}", proof.name))
    }

    fn texts(&self) -> Vec<&Markup> {
        let mut texts = vec![&self.explanation, &self.takeaway];
        for prediction in self.prediction.iter() {
            texts.extend(prediction.choices.iter().chain([&prediction.question, &prediction.reason]));
        }
        for task in &self.tasks {
            texts.extend(task.hints.iter().chain([&task.text, &task.solution]));
            texts.extend(task.goals.iter().map(|goal| &goal.text));
        }
        texts
    }

    fn holds(&self, expect: &Value, run: &Simulation, place: TextPlace, when: &str) -> Result<(), ReadError> {
        let mut state = state(run);
        if asks_rehearsal(expect) {
            state[REHEARSAL] = rehearse(self, run);
        }
        let Some(first) = unmet(expect, &state).into_iter().next() else { return Ok(()) };
        let cause = run.topology().errors().next().map(|error| format!(". The domain cannot run: {error}"));
        Err(place.error(format!("{when}, {first}{}", cause.unwrap_or_default())))
    }
}
