//! Teaching: the overview, the lesson beside the stage, the glossary, and a trainer's own lessons and courses.

mod address;
mod card;
mod class;
mod course_editor;
mod course_page;
mod glossary;
mod handle;
mod library;
mod maker;
mod overview;
mod panel;
mod prose;
mod receipts;
mod saved;
mod shelf;
mod task;

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::file::File;
use gloo::file::futures::read_as_bytes;
use yew::prelude::*;

pub(crate) use course_page::CourseBanner;
pub(crate) use panel::LessonPanel;
pub(crate) use saved::{add_progress, add_shelf, progress_text, shelf_text};
pub(crate) use task::use_task_calls;

use super::sandbox::use_controls;
use super::widgets::{Button, Glyph, Look};
use handle::{Course, CourseDialog};
use jms_sandbox_core::course::{CourseOutline, MAX_COURSE_BYTES};
use jms_sandbox_core::document::text::decode;
use jms_sandbox_core::scenario::file::FileKind;

/// A new number makes those who use the course render again.
#[derive(Clone, PartialEq)]
struct CourseContext(Course, u64);

#[hook]
fn use_course() -> Course {
    use_context::<CourseContext>().expect("a CourseProvider is above every panel").0
}

/// Whether a file claims to be a lesson or a course. One that is somewhat too large is still told as such.
pub(crate) async fn is_lesson_file(file: &File) -> bool {
    let is_lesson = |bytes: Vec<u8>| {
        decode(&bytes).is_ok_and(|text| matches!(FileKind::of(&text), FileKind::Lesson | FileKind::Course))
    };
    file.size() <= 2 * MAX_COURSE_BYTES as u64 && read_as_bytes(file).await.is_ok_and(is_lesson)
}

/// Opens a lesson file, or shows in the overview why it cannot.
#[hook]
pub(crate) fn use_lesson_opener() -> Callback<File> {
    let course = use_course();
    use_callback(course, |file, course: &Course| course.start_file(file))
}

/// The lesson that is open, as it is handed on.
#[derive(Clone, PartialEq)]
pub(crate) enum SharedLesson {
    /// Its address, after the site's.
    BuiltIn(String),
    Own(Rc<CourseOutline>),
}

#[hook]
pub(crate) fn use_shared_lesson() -> impl Fn() -> Result<Option<SharedLesson>, String> {
    let course = use_course();
    move || {
        let (key, open, draft) =
            (course.sandbox().lesson_key(), course.state().open.clone(), course.state().class.draft.clone());
        let own = |lesson| SharedLesson::Own(CourseOutline::of_lesson(lesson).into());
        match draft.filter(|_| key.as_deref() == Some(maker::DRAFT_KEY)) {
            Some(draft) => course.finish_draft(draft).map(|lesson| Some(own(lesson))),
            None => Ok(open
                .filter(|open| Some(&open.key) == key.as_ref())
                .map(|open| open.own.clone().map_or_else(|| SharedLesson::BuiltIn(address::of(&open.key)), own))),
        }
    }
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
            let listen = |name, hear: fn(&Course)| {
                let course = course.clone();
                EventListener::new(&gloo::utils::window(), name, move |_| hear(&course))
            };
            let listeners = [listen("storage", Course::follow_other_tab), listen("hashchange", Course::follow_link)];
            move || drop(listeners)
        }
    });
    use_effect_with((sandbox.lesson_key(), sandbox.is_watching(), sandbox.is_recovered()), {
        let course = course.clone();
        move |(key, ..)| course.follow_workspace(key.clone())
    });
    let dialog = match course.state().dialog.clone().filter(|_| course.state().library.is_some()) {
        Some(CourseDialog::Course(outline)) => html! { <course_page::CoursePage {outline} /> },
        Some(CourseDialog::Editor(outline, old)) => html! { <course_editor::CourseEditor {outline} {old} /> },
        Some(CourseDialog::Overview) | None => Html::default(),
    };
    html! {
        <ContextProvider<CourseContext> context={CourseContext(course.clone(), course.version())}>
            {props.children.clone()}
            <overview::Overview />
            {dialog}
            <glossary::GlossaryDialog />
        </ContextProvider<CourseContext>>
    }
}

#[component]
pub(crate) fn LearnButton() -> Html {
    let onclick = use_course().on(|course| match course.place() {
        Some((outline, _)) => course.show_dialog(Some(CourseDialog::Course(outline))),
        None => course.show_overview(),
    });
    html! { <Button label="Learn" title="Lessons and puzzles" icon={Glyph::Bulb} look={Look::Primary} {onclick} /> }
}
