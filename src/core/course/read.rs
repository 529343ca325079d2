//! Reads a lesson file.

use std::rc::Rc;

use serde_json::Value;

use super::{FORMAT, Goal, Lesson, LessonStep, LessonTask, Markup, Prediction, Proof, Rules};
use crate::document::{Node, ReadError, TextPlace};
use crate::domain::Attribute;
use crate::scenario::Scenario;
use crate::scenario::file::read::{check_format, time_ms, value};
use crate::scenario::file::{Fields, FileKind};

pub const MAX_LESSON_BYTES: usize = 256 << 10;

const LESSON: &[&str] =
    &["format", "title", "explanation", "prediction", "tasks", "takeaway", "rules", "proofs", "startAtMs", "scenario"];

impl<'a> Fields<'a> {
    /// The top of a file. Its format comes first, because a newer one may have keys that this version does not know.
    pub(super) fn of_file(root: &'a Node, what: &'a str, known: &[&'static str]) -> Result<Self, ReadError> {
        root.get("format").map_or(Ok(()), |node| check_format(node, FORMAT))?;
        Self::of(root, what, known)
    }

    fn text(&self, key: &str) -> Result<Markup, ReadError> {
        Markup::read(self.need(key)?, key)
    }

    fn optional_text(&self, key: &str) -> Result<Markup, ReadError> {
        self.get(key).map_or(Ok(Markup::EMPTY), |node| Markup::read(node, key))
    }

    fn expectation(&self) -> Result<Value, ReadError> {
        let node = self.need("expect")?;
        if node.entries("expect")?.is_empty() { Err(node.place.error("expect is empty")) } else { node.typed() }
    }
}

impl Lesson {
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        if text.len() > MAX_LESSON_BYTES {
            return Err(TextPlace::START.error(format!("a lesson is at most {} KiB", MAX_LESSON_BYTES >> 10)));
        }
        Node::parse(text).and_then(Self::read).map_err(|error| FileKind::Lesson.refusal(text, error))
    }

    pub(super) fn read(root: Node) -> Result<Self, ReadError> {
        let fields = Fields::of_file(&root, "a lesson", LESSON)?;
        let (title, tasks) = (fields.line("title")?, fields.list("tasks", 1, task)?);
        let (scenario, _) = Scenario::read(fields.need("scenario")?.clone())?;
        Ok(Self {
            explanation: fields.text("explanation")?,
            prediction: fields.get("prediction").map(|node| prediction(node, tasks.len())).transpose()?,
            takeaway: fields.optional_text("takeaway")?,
            start_at_ms: fields.get("startAtMs").map(|node| time_ms(node, "startAtMs")).transpose()?,
            rules: fields.get("rules").map_or(Ok(Rules::default()), |node| Rules::read(node, &scenario.model))?,
            proofs: fields.list("proofs", 0, proof)?,
            scenario: Rc::new(Scenario { name: title.clone(), ..scenario }),
            title,
            tasks,
        })
    }
}

fn prediction(node: &Node, tasks: usize) -> Result<Prediction, ReadError> {
    let fields = Fields::of(node, "a prediction", &["question", "choices", "answer", "reason", "revealAfter"])?;
    let choices = fields.list("choices", 2, |node| Markup::read(node, "a choice"))?;
    Ok(Prediction {
        question: fields.text("question")?,
        answer: ordinal(fields.need("answer")?, "answer", choices.len())? - 1,
        reason: fields.text("reason")?,
        reveal_after: fields.get("revealAfter").map_or(Ok(1), |node| ordinal(node, "revealAfter", tasks))?,
        choices,
    })
}

fn ordinal(node: &Node, key: &'static str, last: usize) -> Result<usize, ReadError> {
    let number = value(&Attribute::number(key, 1, last as i64, "", ""), node)?.as_u64();
    number.map(|number| number as usize).ok_or_else(|| node.place.error(format!("{key} must be a whole number")))
}

fn task(node: &Node) -> Result<LessonTask, ReadError> {
    let fields = Fields::of(node, "a task", &["text", "goals", "lasting", "hints", "solution", "steps"])?;
    Ok(LessonTask {
        text: fields.text("text")?,
        goals: fields.list("goals", 1, goal)?,
        lasting: fields.flag("lasting")?,
        hints: fields.list("hints", 0, |node| Markup::read(node, "a hint"))?,
        solution: fields.optional_text("solution")?,
        steps: fields.list("steps", 1, LessonStep::read)?,
        place: node.place,
    })
}

fn goal(node: &Node) -> Result<Goal, ReadError> {
    let fields = Fields::of(node, "a goal", &["text", "expect"])?;
    Ok(Goal { text: fields.text("text")?, expect: fields.expectation()?, place: node.place })
}

fn proof(node: &Node) -> Result<Proof, ReadError> {
    let fields = Fields::of(node, "a proof", &["of", "steps", "expect"])?;
    let steps = fields.list("steps", 1, LessonStep::read)?;
    Ok(Proof { name: fields.line("of")?, steps, expect: fields.expectation()?, place: node.place })
}
