//! The course's files, fetched from the site when they are needed.

use gloo::net::http::Request;

use jms_sandbox_core::course::{Glossary, Lesson, ListedLesson, MAX_COURSE_BYTES, MAX_LESSON_BYTES, Syllabus};
use jms_sandbox_core::document::ReadError;
use jms_sandbox_core::scenario::link::LinkError;

/// Why a lesson, or the course, does not open.
#[derive(Debug, thiserror::Error)]
pub(super) enum CourseError {
    #[error("The course has no lesson “{0}”.")]
    NoLesson(String),
    #[error("{0}.yaml could not be loaded: {1}.")]
    Download(String, LessonFileError),
    #[error("{0} cannot be opened: {1}.")]
    OwnFile(String, LessonFileError),
    #[error("This tab no longer has your lesson file. Load it again.")]
    OwnFileGone,
    #[error("This browser no longer has that lesson. Open its course's link again.")]
    NotShelved,
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error(transparent)]
    Read(#[from] ReadError),
}

#[derive(Debug, thiserror::Error)]
pub(super) enum LessonFileError {
    #[error("the site did not answer")]
    NoAnswer,
    #[error("the site answered with status {0}")]
    Status(u16),
    #[error("the download broke off")]
    BrokeOff,
    #[error("a lesson is at most {} KiB, and a course {} MiB", MAX_LESSON_BYTES >> 10, MAX_COURSE_BYTES >> 20)]
    TooLarge,
    #[error(transparent)]
    Unread(#[from] gloo::file::FileReadError),
    #[error(transparent)]
    Read(#[from] ReadError),
}

pub(super) struct Library {
    pub syllabus: Syllabus,
    pub glossary: Glossary,
}

impl Library {
    pub async fn fetch() -> Result<Self, CourseError> {
        let syllabus = parsed("syllabus", Syllabus::parse, fetch("syllabus").await)?;
        Ok(Self { syllabus, glossary: parsed("glossary", Glossary::parse, fetch("glossary").await)? })
    }

    pub async fn lesson(&self, key: &str) -> Result<Lesson, CourseError> {
        self.label(key).ok_or_else(|| CourseError::NoLesson(key.to_owned()))?;
        parsed(key, Lesson::parse, fetch(key).await)
    }

    pub fn find(&self, key: &str) -> Option<(&str, &ListedLesson)> {
        self.syllabus.lessons().find(|(_, listed)| listed.key == key)
    }

    /// Such as `Puzzle 3`.
    pub fn label(&self, key: &str) -> Option<String> {
        let (noun, listed) = self.find(key)?;
        Some(format!("{noun} {}", listed.number))
    }

    pub fn after(&self, key: &str) -> Option<(&str, &ListedLesson)> {
        self.syllabus.lessons().skip_while(|(_, listed)| listed.key != key).nth(1)
    }
}

async fn fetch(name: &str) -> Result<String, LessonFileError> {
    let response = Request::get(&format!("static/lessons/{name}.yaml")).send().await;
    match response.map_err(|_| LessonFileError::NoAnswer)? {
        found if found.ok() => found.text().await.map_err(|_| LessonFileError::BrokeOff),
        refused => Err(LessonFileError::Status(refused.status())),
    }
}

fn parsed<T>(
    name: &str,
    parse: fn(&str) -> Result<T, ReadError>,
    text: Result<String, LessonFileError>,
) -> Result<T, CourseError> {
    let read = text.and_then(|text| Ok(parse(&text)?));
    read.map_err(|cause| CourseError::Download(name.to_owned(), cause))
}
