//! Putting a course together. It is saved however the dialog is left, so nothing is lost.

use std::rc::Rc;

use yew::prelude::*;

use super::card::{EntryPicture, title_of};
use super::handle::{Course, CourseDialog};
use super::use_course;
use crate::widgets::{Button, Choice, Dialog, Field, Glyph, IconButton, Look, Note, Select, TextBox, Tone, use_id};
use jms_sandbox::EXAMPLES;
use jms_sandbox_core::course::{CourseEntry, CourseOutline, MAX_DESCRIPTION_CHARS, MAX_TITLE_CHARS, ShelvedCourse};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::scenario::file::MAX_ITEMS;
use jms_sandbox_web::workspace::workspace_name;

const UNTITLED: &str = "My course";

#[derive(PartialEq, Properties)]
pub(super) struct EditorProps {
    pub outline: Rc<CourseOutline>,
    /// The course that it replaces.
    pub old: Option<Rc<CourseOutline>>,
}

#[component]
pub(super) fn CourseEditor(EditorProps { outline, old }: &EditorProps) -> Html {
    let (course, picked, refusal) = (use_course(), use_state_eq(String::new), use_state_eq(|| None::<String>));
    let (title_id, description_id, add_id) = (use_id(), use_id(), use_id());
    let choices = use_memo(course.state().library.is_some(), |_| choices(&course));
    let Some(library) = course.state().library.clone() else { return Html::default() };
    let text = |most: usize, set: fn(&mut CourseOutline, String)| {
        let course = course.clone();
        move |text: String| {
            (text.chars().count() <= most)
                .then(|| change(&course, |outline| set(outline, text)))
                .ok_or_else(|| format!("It has at most {most} characters."))
        }
    };
    let add = {
        let (picked, refusal) = (picked.clone(), refusal.setter());
        course.on(move |course| {
            refusal
                .set(entry(course, &picked).map(|entry| change(course, |outline| outline.entries.push(entry))).err());
            picked.set(String::new());
        })
    };
    let count = outline.entries.len();
    let row = |(index, entry): (usize, &CourseEntry)| {
        let (title, swap) = (title_of(entry, &library), |with: usize| {
            course.on(move |course| change(course, |outline| outline.entries.swap(index, with)))
        });
        let twins = outline.entries[..index].iter().filter(|other| *other == entry).count();
        html! {
            <li key={format!("{} {twins}", entry.key())}>
                <span class="mark">{index + 1}</span>
                <EntryPicture entry={entry.clone()} />
                <strong class="grow">{&title}</strong>
                <IconButton label={format!("Move {title} up")} icon={Glyph::ChevronUp} onclick={swap(index.saturating_sub(1))} />
                <IconButton label={format!("Move {title} down")} icon={Glyph::ChevronDown} onclick={swap((index + 1).min(count - 1))} />
                <IconButton label={format!("Remove {title}")} icon={Glyph::Trash} onclick={course.on(move |course| change(course, |outline| drop(outline.entries.remove(index))))} />
            </li>
        }
    };
    let (save, choose) = (course.on(save), picked.setter());
    html! {
        <Dialog title={if old.is_some() { "Edit the course" } else { "Make a course" }} onclose={&save} onsubmit={&save}
            actions={html! { <Button label="Done" look={Look::Primary} submit=true disabled={count == 0} /> }}>
            <div class="course-fields stack">
                <Field id={&title_id} label="Title">
                    <TextBox id={&title_id} value={outline.title.clone()} placeholder={UNTITLED} eager=true oncommit={text(MAX_TITLE_CHARS, |outline, text| outline.title = text)} />
                </Field>
                <Field id={&description_id} label="A few words for the learners">
                    <TextBox id={&description_id} value={outline.description.clone()} multiline=true eager=true oncommit={text(MAX_DESCRIPTION_CHARS, |outline, text| outline.description = text)} />
                </Field>
            </div>
            <ol class="course-entries" aria-label="Entries">{for outline.entries.iter().enumerate().map(row)}</ol>
            <div class="row">
                <Select id={&add_id} label="Lesson, demo or comparison to add" choices={(*choices).clone()} value={(*picked).clone()} onchange={move |value| choose.set(value)} />
                <Button label="Add" icon={Glyph::Plus} disabled={count >= MAX_ITEMS} onclick={add} />
            </div>
            if let Some(reason) = &*refusal { <div role="alert"><Note tone={Tone::Danger}>{reason}</Note></div> }
        </Dialog>
    }
}

fn change(course: &Course, change: impl FnOnce(&mut CourseOutline)) {
    course.change(|state| {
        if let Some(CourseDialog::Editor(outline, _)) = &mut state.dialog {
            change(Rc::make_mut(outline));
        }
    });
}

/// A course without entries is none, and leaves the one before as it was.
fn save(course: &Course) {
    let Some(CourseDialog::Editor(outline, old)) = course.state().dialog.clone() else { return };
    if outline.entries.is_empty() {
        return course.show_overview();
    }
    let title = Some(outline.title.trim()).filter(|title| !title.is_empty()).unwrap_or(UNTITLED).to_owned();
    let outline = Rc::new(CourseOutline {
        title,
        description: outline.description.trim().to_owned(),
        entries: outline.entries.clone(),
    });
    course.change_shelf(|shelf| {
        shelf.put_course(ShelvedCourse { is_own: true, outline: outline.clone() }, old.as_deref())
    });
    course.show_dialog(Some(CourseDialog::Course(outline)));
}

fn choices(course: &Course) -> Vec<Choice> {
    let (state, shown) = (course.state(), course.sandbox().shown());
    let own = state
        .class
        .shelf
        .lessons
        .iter()
        .map(|draft| Choice::worded(format!("draft {}", draft.id), draft.name().to_owned()));
    let open = Choice::worded("open", format!("The open scenario: {}", workspace_name(&shown.scenario().name)));
    let own = own.chain([open]).map(|choice| choice.under("Your own"));
    let lessons = state.library.iter().flat_map(|library| library.syllabus.lessons());
    let lessons = lessons.map(|(_, listed)| {
        Choice::worded(format!("lesson {}", listed.key), listed.title.clone()).under("Lessons and puzzles")
    });
    let examples = EXAMPLES.iter().map(|example| {
        let scenario = example.scenario();
        Choice::worded(format!("example {}", example.key), scenario.name).under(if scenario.compare.is_empty() {
            "Demos"
        } else {
            "Comparisons"
        })
    });
    [Choice::worded("", "Choose a lesson, a demo or a comparison…")]
        .into_iter()
        .chain(own)
        .chain(lessons)
        .chain(examples)
        .collect()
}

fn entry(course: &Course, picked: &str) -> Result<CourseEntry, String> {
    match picked.split_once(' ') {
        Some(("lesson", key)) => Ok(CourseEntry::Lesson(key.to_owned())),
        Some(("example", key)) => Ok(CourseEntry::Example(key.to_owned())),
        Some((_, id)) => {
            let draft = course
                .state()
                .class
                .shelf
                .lessons
                .iter()
                .find(|draft| draft.id == id)
                .cloned()
                .ok_or("That lesson has been deleted.")?;
            course
                .finish_draft(draft)
                .map(CourseEntry::OwnLesson)
                .map_err(|fault| format!("That lesson is not finished. {fault}"))
        }
        None if picked.is_empty() => Err("Choose what to add first.".into()),
        None => Ok(CourseEntry::of_scenario(Scenario::clone(course.sandbox().shown().scenario()))),
    }
}
