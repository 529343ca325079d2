//! A course's page, and the banner that leads on from one of its demos.

use std::rc::Rc;

use yew::html::ChildrenProps;
use yew::prelude::*;

use super::card::Card;
use super::handle::{Course, CourseDialog};
use super::receipts::{MyReceipt, WhoFinished};
use super::use_course;
use crate::sandbox::use_controls;
use crate::share::CourseShare;
use crate::widgets::{Button, Dialog, Glyph, Icon, Look, Note, Tone};
use jms_sandbox_core::course::{CourseEntry, CourseOutline};

#[derive(Clone, Copy, PartialEq)]
enum Errand {
    Share,
    Receipt,
    Roll,
}

#[derive(PartialEq, Properties)]
pub(super) struct OutlineProps {
    pub outline: Rc<CourseOutline>,
}

#[component]
pub(super) fn CoursePage(OutlineProps { outline }: &OutlineProps) -> Html {
    let (course, errand) = (use_course(), use_state_eq(|| None));
    let (state, running) =
        (course.state(), course.place().filter(|(followed, _)| followed == outline).map(|(_, index)| index));
    let go = |to: Option<Errand>| {
        let errand = errand.setter();
        Callback::from(move |()| errand.set(to))
    };
    let open = |index: usize| {
        let outline = outline.clone();
        course.on(move |course| course.open_entry(&outline, index))
    };
    let is_done = |entry: &&CourseEntry| state.progress.completion(&entry.key()).is_some();
    let (done, all) = (outline.entries.iter().filter(is_done).count(), outline.entries.len());
    let next = outline.entries.iter().position(|entry| !is_done(&entry));
    let is_own = state.class.shelf.courses.iter().any(|it| it.is_own && it.outline == *outline);
    let editor = CourseDialog::Editor(outline.clone(), is_own.then(|| outline.clone()));
    let look = |is_due: bool| if is_due { Look::Primary } else { Look::Quiet };
    let actions = html! {
        <>
            if let Some(index) = next { <Button label={if done == 0 { "Begin" } else { "Go on" }} look={if is_own { Look::Plain } else { Look::Primary }} onclick={open(index)} /> }
            <Button label="My receipt…" icon={Glyph::Check} look={look(next.is_none() && !is_own)} onclick={go(Some(Errand::Receipt))} />
            <span class="grow" />
            <Button label="All lessons" look={Look::Quiet} onclick={course.on(Course::show_overview)} />
            <Button label={if is_own { "Edit" } else { "Edit a copy" }} icon={Glyph::Edit} look={Look::Quiet} onclick={course.on(move |course| course.show_dialog(Some(editor.clone())))} />
            <Button label="Who finished…" icon={Glyph::Table} look={Look::Quiet} onclick={go(Some(Errand::Roll))} />
            <Button label="Hand it out…" icon={Glyph::Share} look={look(is_own)} onclick={go(Some(Errand::Share))} />
        </>
    };
    html! {
        <>
            <Dialog title={outline.title.clone()} wide=true onclose={course.on(|course| course.show_dialog(None))} {actions}>
                <div class="course-progress">
                    <p class="grow course-description">{&outline.description}</p>
                    <label class="row number"><progress value={done.to_string()} max={all.to_string()} />{format!("{done} of {all} done")}</label>
                </div>
                if let Some(trouble) = state.class.unshelved { <Note tone={Tone::Warn}>{trouble.to_string()}</Note> }
                <div class="course-cards">
                    for (index, entry) in outline.entries.iter().enumerate() {
                        <Card entry={entry.clone()} number={index + 1} is_running={running == Some(index)} onopen={open(index)} />
                    }
                </div>
            </Dialog>
            if *errand == Some(Errand::Share) { <CourseShare {outline} onclose={go(None)} /> }
            if *errand == Some(Errand::Receipt) { <MyReceipt {outline} onclose={go(None)} /> }
            if *errand == Some(Errand::Roll) { <WhoFinished {outline} onclose={go(None)} /> }
        </>
    }
}

/// In place of its children, while a demo of a course is on the stage.
#[component]
pub(crate) fn CourseBanner(props: &ChildrenProps) -> Html {
    let (course, sandbox) = (use_course(), use_controls());
    let Some((outline, index)) = course.place().filter(|_| sandbox.is_visiting()) else {
        return props.children.clone();
    };
    let (page, count, followed) = (CourseDialog::Course(outline.clone()), outline.entries.len(), outline.clone());
    html! {
        <div class="banner visiting" role="status">
            <Icon glyph={Glyph::Book} />
            <p class="grow"><strong>{&outline.title}</strong>{format!(" · {} of {count}", index + 1)}</p>
            <Button label="Leave" look={Look::Quiet} onclick={move |()| sandbox.leave_visit()} />
            if index + 1 < count { <Button label="The course" onclick={course.on(move |course| course.show_dialog(Some(page.clone())))} /> }
            <Button label={if index + 1 < count { "Next" } else { "Finish" }} look={Look::Primary} onclick={course.on(move |course| course.go_on_from(&followed, index))} />
        </div>
    }
}
