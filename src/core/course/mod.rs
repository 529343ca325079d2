//! Lessons, puzzles and courses: their formats, their making, and the checking of their goals. See `docs/teaching.md`.

mod audit;
#[cfg(test)]
mod class_tests;
mod draft;
#[cfg(test)]
mod draft_tests;
mod glossary;
mod judge;
mod outline;
mod progress;
mod read;
mod receipt;
mod recorder;
mod rehearsed;
mod resume;
mod rules;
mod shelf;
mod steps;
mod syllabus;
#[cfg(test)]
mod tests;
mod text;

use std::rc::Rc;

use serde_json::Value;

pub use draft::{DraftGoal, DraftPrediction, DraftTask, FigureChange, LessonDraft};
pub use glossary::Glossary;
pub use judge::Judge;
pub use outline::{
    COURSE_PREFIX, CourseEntry, CourseOutline, MAX_COURSE_BYTES, MAX_DESCRIPTION_CHARS, MAX_TITLE_CHARS, OWN_PREFIX,
    Packed,
};
pub use progress::{Attempt, Completion, CourseProgress};
pub use read::MAX_LESSON_BYTES;
pub use receipt::{MAX_NAME_CHARS, Receipt, Roll};
pub use recorder::Recorder;
pub use shelf::{Shelf, ShelvedCourse};
pub use syllabus::{ListedLesson, Syllabus};
pub use text::{Block, Markup, ResourceLink, Span};

use crate::document::TextPlace;
use crate::scenario::Scenario;
use rules::Rules;
use steps::LessonStep;

/// The newest format of lessons, of courses, of the syllabus and of the glossary that this version reads.
const FORMAT: u64 = 1;

#[derive(Debug)]
pub struct Lesson {
    pub title: String,
    pub explanation: Markup,
    pub prediction: Option<Prediction>,
    /// At least one, done in order.
    pub tasks: Vec<LessonTask>,
    /// Shown at the end.
    pub takeaway: Markup,
    pub scenario: Rc<Scenario>,
    /// The lesson opens paused, with everything up to this time done.
    start_at_ms: Option<u64>,
    rules: Rules,
    proofs: Vec<Proof>,
}

#[derive(Debug)]
pub struct Prediction {
    pub question: Markup,
    pub choices: Vec<Markup>,
    /// An index into `choices`.
    pub answer: usize,
    pub reason: Markup,
    /// How many tasks it takes to find out.
    pub reveal_after: usize,
}

#[derive(Debug)]
pub struct LessonTask {
    pub text: Markup,
    /// All must hold at one moment.
    pub goals: Vec<Goal>,
    pub hints: Vec<Markup>,
    pub solution: Markup,
    steps: Vec<LessonStep>,
    /// The goals must also be where a run from time 0 ends, with nobody touching it.
    lasting: bool,
    place: TextPlace,
}

#[derive(Debug)]
pub struct Goal {
    pub text: Markup,
    expect: Value,
    place: TextPlace,
}

/// An experiment that bears out something that the lesson says.
#[derive(Debug)]
struct Proof {
    name: String,
    steps: Vec<LessonStep>,
    expect: Value,
    place: TextPlace,
}

impl LessonTask {
    /// Whether there is nothing to do but watch.
    pub fn is_observation(&self) -> bool {
        self.steps.iter().all(LessonStep::is_play)
    }

    /// A rehearsal makes its own runs.
    pub fn needs_clock(&self) -> bool {
        !self.goals.iter().all(|goal| rehearsed::asks_rehearsal(&goal.expect))
    }
}
