//! The course: its overview, the lesson beside the stage, and the glossary.

mod address;
mod glossary;
mod handle;
mod library;
mod overview;
mod panel;
mod prose;
mod saved;
mod task;

use gloo::events::EventListener;
use gloo::file::File;
use gloo::file::futures::read_as_bytes;
use yew::prelude::*;

pub(crate) use panel::LessonPanel;
pub(crate) use saved::{add_progress, progress_text};
pub(crate) use task::use_task_calls;

use super::sandbox::use_controls;
use super::widgets::{Button, Glyph, Look};
use handle::Course;
use jms_sandbox_core::course::MAX_LESSON_BYTES;
use jms_sandbox_core::document::text::decode;
use jms_sandbox_core::scenario::file::FileKind;

/// A new number makes those who use the course render again.
#[derive(Clone, PartialEq)]
struct CourseContext(Course, u64);

#[hook]
fn use_course() -> Course {
    use_context::<CourseContext>().expect("a CourseProvider is above every panel").0
}

/// Whether a file claims to be a lesson.
pub(crate) async fn is_lesson_file(file: &File) -> bool {
    let is_lesson = |bytes: Vec<u8>| decode(&bytes).is_ok_and(|text| FileKind::of(&text) == FileKind::Lesson);
    file.size() <= MAX_LESSON_BYTES as u64 && read_as_bytes(file).await.is_ok_and(is_lesson)
}

/// Opens a lesson file, or shows in the overview why it cannot.
#[hook]
pub(crate) fn use_lesson_opener() -> Callback<File> {
    let course = use_course();
    use_callback(course, |file, course: &Course| course.start_file(file))
}

#[derive(PartialEq, Properties)]
pub(crate) struct CourseProviderProps {
    pub children: Html,
}

#[component]
pub(crate) fn CourseProvider(props: &CourseProviderProps) -> Html {
    let (sandbox, render) = (use_controls(), use_force_update());
    let course = Course::clone(&use_memo((), |()| Course::new(sandbox.clone(), render)));
    use_effect_with((), {
        let course = course.clone();
        move |()| {
            course.follow_address();
            let listener = EventListener::new(&gloo::utils::window(), "storage", move |_| course.follow_other_tab());
            move || drop(listener)
        }
    });
    use_effect_with((sandbox.lesson_key(), sandbox.is_watching(), sandbox.is_recovered()), {
        let course = course.clone();
        move |(key, ..)| course.follow_workspace(key.clone())
    });
    html! {
        <ContextProvider<CourseContext> context={CourseContext(course.clone(), course.version())}>
            {props.children.clone()}
            <overview::Overview />
            <glossary::GlossaryDialog />
        </ContextProvider<CourseContext>>
    }
}

#[component]
pub(crate) fn LearnButton() -> Html {
    let onclick = use_course().on(Course::show_overview);
    html! { <Button label="Learn" title="Lessons and puzzles" icon={Glyph::Bulb} look={Look::Primary} {onclick} /> }
}
