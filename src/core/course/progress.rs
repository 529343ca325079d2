//! How far a learner has come. Both records are stored formats.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Lesson;

const FORMAT: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Completion {
    /// Finished with an applied solution.
    Shown,
    Solved,
}

/// By lesson key. Entries that this version does not know are kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CourseProgress(Map<String, Value>);

impl CourseProgress {
    /// None if it is damaged or in a newer format.
    pub fn from_json(text: &str) -> Option<Self> {
        let stored: Value = serde_json::from_str(text).ok()?;
        stored["lessons"].as_object().filter(|_| stored["format"] == FORMAT).cloned().map(Self)
    }

    pub fn to_json(&self) -> String {
        json!({ "format": FORMAT, "lessons": self.0 }).to_string()
    }

    pub fn completion(&self, key: &str) -> Option<Completion> {
        self.0.get(key).map(|word| if word == "solved" { Completion::Solved } else { Completion::Shown })
    }

    /// The better completion stays.
    pub fn record(&mut self, key: &str, completion: Completion) {
        if self.completion(key) < Some(completion) {
            self.0.insert(key.to_owned(), if completion == Completion::Solved { "solved" } else { "shown" }.into());
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for key in other.0.keys() {
            other.completion(key).into_iter().for_each(|completion| self.record(key, completion));
        }
    }
}

/// Where a learner stands in one lesson.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    format: u64,
    lesson: String,
    pub choice: Option<usize>,
    pub skipped_prediction: bool,
    /// How many tasks.
    pub done: usize,
    /// For the present task. One more than it has means that its solution is shown.
    pub hints: usize,
    pub applied_solution: bool,
}

impl Attempt {
    pub fn at(key: &str) -> Self {
        Self { format: FORMAT, lesson: key.to_owned(), ..Self::default() }
    }

    pub fn from_json(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(|attempt: &Self| attempt.format == FORMAT)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an attempt is plain data")
    }

    /// The lesson's file may have changed since.
    pub fn fits(&self, key: &str, lesson: &Lesson) -> bool {
        self.lesson == key && self.done <= lesson.tasks.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = r#"{"format":1,"lessons":{"selectors":"solved","quotas":"shown"}}"#;

    #[test]
    fn format_1_reads_and_the_better_completion_stays() {
        let mut progress = CourseProgress::from_json(FORMAT_1).unwrap();
        progress.record("selectors", Completion::Shown);
        assert_eq!(progress.to_json(), FORMAT_1);
        assert_eq!((progress.completion("quotas"), progress.completion("other")), (Some(Completion::Shown), None));
        progress.record("quotas", Completion::Solved);
        assert_eq!(progress.completion("quotas"), Some(Completion::Solved));
    }

    #[test]
    fn an_attempt_in_format_1_reads() {
        let text = r#"{"format":1,"lesson":"quotas","choice":1,"skippedPrediction":false,"done":1,"hints":2,"appliedSolution":false}"#;
        assert_eq!(
            Attempt::from_json(text),
            Some(Attempt { choice: Some(1), done: 1, hints: 2, ..Attempt::at("quotas") })
        );
        assert_eq!(Attempt::from_json(&text.replace(r#"t":1"#, r#"t":2"#)), None);
    }

    #[test]
    fn damaged_or_newer_progress_is_not_read() {
        for text in ["", "[]", r#"{"format":1}"#, r#"{"format":2,"lessons":{}}"#] {
            assert_eq!(CourseProgress::from_json(text), None, "{text}");
        }
    }
}
