//! What a trainer keeps and hands out, and a learner's way through a course.

use std::rc::Rc;

use super::handle::{Course, CourseDialog};
use super::library::CourseError;
use super::saved::{self, TabItem, Unshelved};
use crate::share::{forget_fragment, fragment};
use jms_sandbox::EXAMPLES;
use jms_sandbox_core::course::{
    COURSE_PREFIX, Completion, CourseEntry, CourseOutline, Lesson, LessonDraft, Packed, Shelf, ShelvedCourse,
};
use jms_sandbox_core::scenario::Scenario;

#[derive(Default)]
pub(super) struct ClassState {
    pub shelf: Shelf,
    pub unshelved: Option<Unshelved>,
    /// The course that was last followed, and the index of its entry.
    place: Option<(Rc<CourseOutline>, usize)>,
    /// The lesson that is being made.
    pub draft: Option<LessonDraft>,
}

/// What a demo or a comparison runs. None for a lesson, and for an example that this version lacks.
pub(super) fn demo_of(entry: &CourseEntry) -> Option<Rc<Scenario>> {
    match entry {
        CourseEntry::Example(key) => EXAMPLES.iter().find(|example| example.key == key).map(|it| it.scenario().into()),
        CourseEntry::Scenario(scenario) => Some(scenario.content.clone()),
        CourseEntry::Lesson(_) | CourseEntry::OwnLesson(_) => None,
    }
}

impl Course {
    /// Reads first, as another tab may have changed it.
    pub fn change_shelf(&self, change: impl FnOnce(&mut Shelf)) {
        self.change(|state| {
            let (stored, class) = (saved::shelf(), &mut state.class);
            // While writes fail, this tab knows more than the store.
            if let (Ok(stored), None) = (&stored, class.unshelved) {
                class.shelf = stored.clone();
            }
            change(&mut class.shelf);
            let keep = |stored| if stored == class.shelf { Ok(()) } else { saved::keep_shelf(&class.shelf) };
            class.unshelved = stored.and_then(keep).err();
        });
    }

    pub fn shelved_lesson(&self, key: &str) -> Option<Rc<Packed<Lesson>>> {
        self.change_shelf(|_| {});
        let shelf = &self.state().class.shelf;
        let made = || shelf.lessons.iter().find(|draft| draft.finished_as.as_deref() == Some(key))?.finish().ok();
        shelf.lesson(key).or_else(made)
    }

    pub fn show_dialog(&self, dialog: Option<CourseDialog>) {
        self.change_progress(|_| {});
        self.change(|state| (state.dialog, state.failure) = (dialog, None));
        self.load(async |course| course.library().await.map(drop));
    }

    /// Opens the course in the page's address, if there is one.
    pub fn follow_link(&self) {
        let link = fragment();
        if link.starts_with(COURSE_PREFIX) {
            self.load(async move |course| {
                let outcome = async { course.receive(CourseOutline::from_link(&link)?).await }.await;
                // It is on the shelf now, so a reload goes on where the learner is.
                if course.state().class.unshelved.is_none() {
                    forget_fragment();
                }
                course.library().await?;
                outcome
            });
        }
    }

    pub async fn receive(&self, outline: CourseOutline) -> Result<(), CourseError> {
        let outline = Rc::new(outline);
        self.change_shelf(|shelf| shelf.put_course(ShelvedCourse { is_own: false, outline: outline.clone() }, None));
        self.library().await?;
        match outline.entries[..] {
            [CourseEntry::OwnLesson(_)] => self.open_entry(&outline, 0),
            _ => self.show_dialog(Some(CourseDialog::Course(outline))),
        }
        Ok(())
    }

    pub fn open_entry(&self, outline: &Rc<CourseOutline>, index: usize) {
        let entry = &outline.entries[index];
        TabItem::Place.set(&format!("{} {index}", outline.id()));
        self.change(|state| (state.class.place, state.dialog) = (Some((outline.clone(), index)), None));
        if let Some(scenario) = demo_of(entry) {
            self.change_progress(|progress| progress.record(&entry.key(), Completion::Solved));
            self.sandbox().visit(Scenario::clone(&scenario));
        } else if self.sandbox().lesson_key() != Some(entry.key()) {
            self.start(entry.key());
        }
    }

    /// After a reload.
    pub fn take_up_place(&self) {
        let Some((id, index)) = TabItem::Place.get().and_then(|text| {
            let (id, index) = text.split_once(' ')?;
            Some((id.parse::<u32>().ok()?, index.parse::<usize>().ok()?))
        }) else {
            return;
        };
        self.change_shelf(|_| {});
        self.change(|state| {
            let mut outlines = state.class.shelf.courses.iter().map(|it| it.outline.clone());
            state.class.place =
                outlines.find(|it| it.id() == id && index < it.entries.len()).map(|outline| (outline, index));
        });
    }

    /// The course whose entry is on the stage, and that entry's index.
    pub fn place(&self) -> Option<(Rc<CourseOutline>, usize)> {
        let (sandbox, (outline, index)) = (self.sandbox(), self.state().class.place.clone()?);
        let entry = &outline.entries[index];
        let is_shown = match entry.is_lesson() {
            true => sandbox.lesson_key() == Some(entry.key()),
            false => {
                sandbox.is_visiting() && demo_of(entry).is_some_and(|demo| demo.name == sandbox.shown().scenario().name)
            }
        };
        is_shown.then_some((outline, index))
    }

    /// To the entry after this one, or from the last to the course's page.
    pub fn go_on_from(&self, outline: &Rc<CourseOutline>, index: usize) {
        if index + 1 < outline.entries.len() {
            self.open_entry(outline, index + 1);
        } else {
            self.show_dialog(Some(CourseDialog::Course(outline.clone())));
        }
    }
}
