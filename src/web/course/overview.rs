//! All lessons and puzzles, with the learner's progress.

use gloo::file::File;
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::card::Card;
use super::handle::{Course, CourseDialog, Lookup};
use super::shelf::ShelfSection;
use super::use_course;
use crate::sandbox::{Question, use_sandbox};
use crate::widgets::{Button, Dialog, Glyph, Look, Note, Tone};
use jms_sandbox_core::course::{CourseEntry, ListedLesson, Syllabus};

#[component]
pub(super) fn Overview() -> Html {
    let (course, sandbox, picker) = (use_course(), use_sandbox(), use_node_ref());
    let state = course.state();
    if state.dialog != Some(CourseDialog::Overview) || (state.library.is_none() && state.failure.is_none()) {
        return html! {};
    }
    let onclose = course.on(|course| course.change(|state| state.dialog = None));
    let failure = html! {
        if let Some(failure) = &state.failure { <div class="course-failure" role="alert"><Note tone={Tone::Danger}>{failure}</Note></div> }
    };
    let Some(library) = &state.library else {
        let actions = html! { <Button label="Try again" onclick={course.on(Course::show_overview)} /> };
        return html! { <Dialog title="Learn JMS" {onclose} {actions}>{failure}</Dialog> };
    };
    let (syllabus, running) = (&library.syllabus, sandbox.lesson_key());
    let running = running.filter(|key| state.open.as_ref().is_some_and(|open| open.key == *key));
    // The lesson that is running goes on as it is.
    let open = |listed: &ListedLesson| match listed.key.clone() {
        key if Some(&key) == running.as_ref() => onclose.clone(),
        key => course.on(move |course| course.start(key.clone())),
    };
    let is_done = |listed: &ListedLesson| state.progress.completion(&listed.key).is_some();
    let (done, all) = (syllabus.lessons().filter(|(_, listed)| is_done(listed)).count(), syllabus.lessons().count());
    let next = syllabus.lessons().find(|(_, listed)| !is_done(listed));

    let pick_file = {
        let picker = picker.clone();
        move |()| picker.cast::<HtmlElement>().iter().for_each(HtmlElement::click)
    };
    let onchange = {
        let course = course.clone();
        move |event: Event| {
            let input: HtmlInputElement = event.target_unchecked_into();
            input
                .files()
                .and_then(|files| files.get(0))
                .into_iter()
                .for_each(|file| course.start_file(File::from(file)));
            // Or picking the same file again, once it is mended, would be no change.
            input.set_value("");
        }
    };
    let ask_to_reset = course.on(move |course| {
        let course = course.clone();
        sandbox.ask(Question {
            title: "Reset your progress?".into(),
            text: "Every lesson and puzzle is marked as not done, and begins anew when you next open it. Your workspaces stay as they are.".into(),
            details: Vec::new(),
            confirm: sandbox.action("Reset", move |_| course.reset_progress()),
        });
    });
    let actions = html! {
        <>
            if let Some((noun, listed)) = next {
                <Button label={format!("{} with {} {}", if done == 0 { "Begin" } else { "Go on" }, noun.to_lowercase(), listed.number)} look={Look::Primary} onclick={open(listed)} />
            }
            <span class="grow" />
            <Button label="Glossary" icon={Glyph::Book} look={Look::Quiet} onclick={course.on(|course| course.change(|state| state.lookup = Some(Lookup::All)))} />
            <Button label="Load a lesson or course file…" icon={Glyph::Upload} look={Look::Quiet} onclick={pick_file} />
            <Button label="Reset progress…" look={Look::Quiet} onclick={ask_to_reset} />
            <input ref={picker} type="file" accept=".yaml,.yml,.json" hidden=true aria-label="Lesson file" {onchange} />
        </>
    };
    html! {
        <Dialog title="Learn JMS" wide=true onclose={&onclose} {actions}>
            {failure}
            <div class="course-progress">
                <p class="muted grow">{"Predict, try it on the stage, and have your work checked. Each takes a few minutes, and leaves your workspaces alone."}</p>
                <label class="row number"><progress value={done.to_string()} max={all.to_string()} />{format!("{done} of {all} done")}</label>
            </div>
            if let Some(unsaved) = state.unsaved { <Note tone={Tone::Warn}>{unsaved.to_string()}</Note> }
            <ShelfSection />
            {parts(syllabus, |listed| html! {
                <Card entry={CourseEntry::Lesson(listed.key.clone())} number={listed.number} is_running={Some(&listed.key) == running.as_ref()} onopen={open(listed)} />
            })}
        </Dialog>
    }
}

fn parts(syllabus: &Syllabus, card: impl Fn(&ListedLesson) -> Html) -> Html {
    html! {
        for part in &syllabus.parts {
            <section class="stack tight">
                <h3 class="eyebrow">{&part.title}</h3>
                <div class="course-cards">{for part.lessons.iter().map(&card)}</div>
            </section>
        }
    }
}
