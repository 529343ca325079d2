//! The lessons that a trainer has made, and the courses that were made or opened in this browser. A stored format.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{CourseEntry, CourseOutline, Lesson, LessonDraft, Packed};
use crate::document::Node;
use crate::document::write::to_json;

const FORMAT: u64 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shelf {
    pub lessons: Vec<LessonDraft>,
    pub courses: Vec<ShelvedCourse>,
    /// The name on receipts.
    pub learner: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShelvedCourse {
    /// Made here, and not opened from a link or a file.
    pub is_own: bool,
    pub outline: Rc<CourseOutline>,
}

#[derive(Serialize, Deserialize)]
struct StoredShelf {
    format: u64,
    lessons: Vec<LessonDraft>,
    courses: Vec<StoredCourse>,
    learner: String,
}

#[derive(Serialize, Deserialize)]
struct StoredCourse {
    own: bool,
    course: Value,
}

impl Shelf {
    /// None if it is damaged or in a newer format.
    pub fn from_json(text: &str) -> Option<Self> {
        let StoredShelf { lessons, courses, learner, .. } =
            serde_json::from_str(text).ok().filter(|stored: &StoredShelf| stored.format == FORMAT)?;
        let course = |StoredCourse { own, course }| {
            let outline = CourseOutline::read(&Node::parse(&to_json(&course)).ok()?).ok()?;
            Some(ShelvedCourse { is_own: own, outline: outline.into() })
        };
        Some(Self { lessons, courses: courses.into_iter().map(course).collect::<Option<_>>()?, learner })
    }

    pub fn to_json(&self) -> String {
        let courses =
            self.courses.iter().map(|it| StoredCourse { own: it.is_own, course: it.outline.to_value() }).collect();
        let stored =
            StoredShelf { format: FORMAT, lessons: self.lessons.clone(), courses, learner: self.learner.clone() };
        serde_json::to_string(&stored).expect("a shelf is plain data")
    }

    /// In the place of `old`, if that is there. A trainer who opens their own link gets no second copy.
    pub fn put_course(&mut self, course: ShelvedCourse, old: Option<&CourseOutline>) {
        let place = |wanted: &CourseOutline| self.courses.iter().position(|it| *it.outline == *wanted);
        match (old.and_then(place), place(&course.outline)) {
            (Some(index), _) => self.courses[index] = course,
            (None, Some(index)) => self.courses[index].is_own |= course.is_own,
            (None, None) => self.courses.push(course),
        }
    }

    pub fn put_lesson(&mut self, draft: LessonDraft) {
        match self.lessons.iter_mut().find(|known| known.id == draft.id) {
            Some(known) => *known = draft,
            None => self.lessons.push(draft),
        }
    }

    /// The trainer's own courses get the new version of the lesson.
    pub fn finish_lesson(&mut self, mut draft: LessonDraft, lesson: &Rc<Packed<Lesson>>) {
        let old = draft.finished_as.replace(lesson.key.clone());
        for course in self.courses.iter_mut().filter(|course| course.is_own) {
            let entries = Rc::make_mut(&mut course.outline).entries.iter_mut();
            entries
                .filter(|entry| Some(entry.key()) == old)
                .for_each(|entry| *entry = CourseEntry::OwnLesson(lesson.clone()));
        }
        self.put_lesson(draft);
    }

    /// A lesson of one of its courses.
    pub fn lesson(&self, key: &str) -> Option<Rc<Packed<Lesson>>> {
        self.courses.iter().flat_map(|course| &course.outline.entries).find_map(|entry| match entry {
            CourseEntry::OwnLesson(lesson) if lesson.key == key => Some(lesson.clone()),
            _ => None,
        })
    }

    /// Adds what a backup has. A lesson that has changed since is kept in both versions.
    pub fn merge(&mut self, other: Self) {
        for mut draft in other.lessons {
            while self.lessons.iter().any(|known| known.id == draft.id && *known != draft) {
                draft.id.push('+');
            }
            self.put_lesson(draft);
        }
        other.courses.into_iter().for_each(|course| self.put_course(course, None));
        if self.learner.is_empty() {
            self.learner = other.learner;
        }
    }
}
