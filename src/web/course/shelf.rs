//! The overview's part for one's own lessons and courses.

use std::rc::Rc;

use yew::prelude::*;

use super::handle::{Course, CourseDialog};
use super::use_course;
use crate::sandbox::Question;
use crate::widgets::{Button, Glyph, Icon, IconButton, Note, Tone, counted};
use jms_sandbox_core::course::{CourseOutline, LessonDraft, Shelf, ShelvedCourse};

#[component]
pub(super) fn ShelfSection() -> Html {
    let course = use_course();
    let state = course.state();
    let shelf = &state.class.shelf;
    let row = |glyph, name: &str, summary: String, open: Callback<()>, delete: Rc<dyn Fn(&mut Shelf)>| {
        let title = format!("Delete “{name}”?");
        let ask = course.on(move |course| {
            let (owner, delete) = (course.clone(), delete.clone());
            let text = "It is removed from this browser. Links and files that were handed out keep working.".into();
            let confirm = course.sandbox().action("Delete", move |_| owner.change_shelf(&*delete));
            course.sandbox().ask(Question { title: title.clone(), text, details: Vec::new(), confirm });
        });
        html! {
            <li>
                <button type="button" class="course-card" onclick={open.reform(drop)}>
                    <Icon {glyph} /><span class="grow"><strong>{name}</strong>{" "}<span class="muted small">{summary}</span></span>
                </button>
                <IconButton label={format!("Delete {name}")} icon={Glyph::Trash} onclick={ask} />
            </li>
        }
    };
    let courses = shelf.courses.iter().map(|ShelvedCourse { is_own, outline }| {
        let done = outline.entries.iter().filter(|entry| state.progress.completion(&entry.key()).is_some()).count();
        let summary =
            format!("{}: {done} of {} done", if *is_own { "Your course" } else { "A course" }, outline.entries.len());
        let (opened, gone) = (outline.clone(), outline.clone());
        let open = course.on(move |course| course.show_dialog(Some(CourseDialog::Course(opened.clone()))));
        row(
            Glyph::Book,
            &outline.title,
            summary,
            open,
            Rc::new(move |shelf| shelf.courses.retain(|it| it.outline != gone)),
        )
    });
    let lessons = shelf.lessons.iter().map(|draft: &LessonDraft| {
        let (opened, id) = (draft.clone(), draft.id.clone());
        let summary = format!("Your lesson, with {}", counted(draft.tasks.len() as u64, "step"));
        let open = course.on(move |course| course.edit_draft(opened.clone()));
        row(Glyph::Edit, draft.name(), summary, open, Rc::new(move |shelf| shelf.lessons.retain(|it| it.id != id)))
    });
    let blank = Rc::new(CourseOutline::default());
    html! {
        <section class="stack tight" aria-label="Your own">
            <div class="row wrap">
                <h3 class="eyebrow grow">{"Your own"}</h3>
                <Button label="Make a lesson" title="From the scenario that is open now" icon={Glyph::Plus} onclick={course.on(Course::make_lesson)} />
                <Button label="Make a course" icon={Glyph::Plus} onclick={course.on(move |course| course.show_dialog(Some(CourseDialog::Editor(blank.clone(), None))))} />
            </div>
            if let Some(trouble) = state.class.unshelved { <Note tone={Tone::Warn}>{trouble.to_string()}</Note> }
            if !(shelf.courses.is_empty() && shelf.lessons.is_empty()) { <ul class="shelf">{for courses.chain(lessons)}</ul> }
        </section>
    }
}
