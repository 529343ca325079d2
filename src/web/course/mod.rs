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

use yew::prelude::*;

pub(crate) use panel::LessonPanel;
pub(crate) use saved::{add_progress, progress_text};

use super::sandbox::use_controls;
use super::widgets::{Button, Glyph, Look};
use handle::Course;

/// A new number makes those who use the course render again.
#[derive(Clone, PartialEq)]
struct Context(Course, u64);

#[hook]
fn use_course() -> Course {
    use_context::<Context>().expect("a CourseProvider is above every panel").0
}

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub children: Html,
}

#[component]
pub(crate) fn CourseProvider(props: &Props) -> Html {
    let (sandbox, render) = (use_controls(), use_force_update());
    let course = Course::clone(&use_memo((), |()| Course::new(sandbox.clone(), render)));
    use_effect_with((), {
        let course = course.clone();
        move |()| course.follow_address()
    });
    use_effect_with(sandbox.lesson_key(), {
        let course = course.clone();
        move |key| course.follow_workspace(key.clone())
    });
    html! {
        <ContextProvider<Context> context={Context(course.clone(), course.version())}>
            {props.children.clone()}
            <overview::Overview />
            <glossary::GlossaryDialog />
        </ContextProvider<Context>>
    }
}

#[component]
pub(crate) fn LearnButton() -> Html {
    let onclick = use_course().on(Course::show_overview);
    html! { <Button label="Learn" title="Lessons and puzzles" icon={Glyph::Bulb} look={Look::Primary} {onclick} /> }
}
