//! The course's files, fetched from the site when they are needed.

use gloo::net::http::Request;

use jms_sandbox_core::course::{Glossary, Lesson, Listed, Syllabus};
use jms_sandbox_core::document::ReadError;

pub(super) struct Library {
    pub syllabus: Syllabus,
    pub glossary: Glossary,
}

impl Library {
    pub async fn fetch() -> Result<Self, String> {
        let syllabus = parsed("syllabus", Syllabus::parse, fetch("syllabus").await)?;
        Ok(Self { syllabus, glossary: parsed("glossary", Glossary::parse, fetch("glossary").await)? })
    }

    pub async fn lesson(&self, key: &str) -> Result<Lesson, String> {
        self.label(key).ok_or_else(|| format!("The course has no lesson “{key}”."))?;
        parsed(key, Lesson::parse, fetch(key).await)
    }

    /// Such as `Puzzle 3`.
    pub fn label(&self, key: &str) -> Option<String> {
        let (noun, listed) = self.syllabus.lessons().find(|(_, listed)| listed.key == key)?;
        Some(format!("{noun} {}", listed.number))
    }

    pub fn after(&self, key: &str) -> Option<(&str, &Listed)> {
        self.syllabus.lessons().skip_while(|(_, listed)| listed.key != key).nth(1)
    }
}

async fn fetch(name: &str) -> Result<String, String> {
    let response = Request::get(&format!("static/lessons/{name}.yaml")).send().await;
    match response.map_err(|_| "the site did not answer")? {
        found if found.ok() => found.text().await.map_err(|_| "the download broke off".to_owned()),
        refused => Err(format!("the site answered with status {}", refused.status())),
    }
}

fn parsed<T>(name: &str, parse: fn(&str) -> Result<T, ReadError>, text: Result<String, String>) -> Result<T, String> {
    let read = text.and_then(|text| parse(&text).map_err(|error| error.to_string()));
    read.map_err(|cause| format!("{name}.yaml could not be loaded: {cause}."))
}
