//! An entry of the syllabus or of a course, as a card with its picture.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::class::demo_of;
use super::library::Library;
use super::{address, use_course};
use crate::stage::Thumbnail;
use crate::widgets::{Glyph, Icon, counted};
use jms_sandbox_core::course::{Completion, CourseEntry};
use jms_sandbox_web::workspace::workspace_name;

/// Its title and a line about it. None if this site does not have it.
pub(super) fn described(entry: &CourseEntry, library: &Library) -> Option<(String, String)> {
    match entry {
        CourseEntry::Lesson(key) => library.find(key).map(|(_, listed)| (listed.title.clone(), listed.summary.clone())),
        CourseEntry::OwnLesson(own) => Some((
            own.content.title.clone(),
            format!("A lesson in {}.", counted(own.content.tasks.len() as u64, "step")),
        )),
        CourseEntry::Example(_) | CourseEntry::Scenario(_) => demo_of(entry).map(|demo| {
            let kind = if demo.compare.is_empty() { "A demo" } else { "A comparison" };
            (workspace_name(&demo.name).to_owned(), format!("{kind}. {}", demo.description))
        }),
    }
}

pub(super) fn title_of(entry: &CourseEntry, library: &Library) -> String {
    described(entry, library).map_or_else(|| entry.key(), |(title, _)| title)
}

#[derive(PartialEq, Properties)]
pub(super) struct PictureProps {
    pub entry: CourseEntry,
}

#[component]
pub(super) fn EntryPicture(PictureProps { entry }: &PictureProps) -> Html {
    let (library, scenario) = (use_course().state().library.clone(), use_state(|| None));
    use_effect_with((entry.clone(), scenario.setter()), move |(entry, scenario)| {
        scenario.set(demo_of(entry).or_else(|| entry.own_scenario().cloned()));
        if let (CourseEntry::Lesson(key), Some(library)) = (entry.clone(), library) {
            let scenario = scenario.clone();
            // Without its picture, a card still says that its lesson cannot be loaded once it is asked for.
            spawn_local(async move { scenario.set(library.lesson(&key).await.ok().map(|lesson| lesson.scenario)) });
        }
    });
    html! { <Thumbnail scenario={Option::<Rc<_>>::clone(&scenario)} /> }
}

#[derive(PartialEq, Properties)]
pub(super) struct CardProps {
    pub entry: CourseEntry,
    pub number: usize,
    pub is_running: bool,
    pub onopen: Callback<()>,
}

#[component]
pub(super) fn Card(CardProps { entry, number, is_running, onopen }: &CardProps) -> Html {
    let course = use_course();
    let state = course.state();
    let description = state.library.as_ref().and_then(|library| described(entry, library));
    let mark = match state.progress.completion(&entry.key()) {
        None => html! { <span class="mark">{number}</span> },
        Some(completion) => {
            let (class, words) =
                if completion == Completion::Solved { ("met", "Done") } else { ("shown", "Done with the solution") };
            html! { <span class={classes!("mark", class)} role="img" aria-label={words} title={words}><Icon glyph={Glyph::Check} /></span> }
        }
    };
    let is_missing = description.is_none();
    let (title, summary) = description.unwrap_or_else(|| (entry.key(), "This site does not have it.".into()));
    let content = html! {
        <>
            <span class="pictured"><EntryPicture entry={entry.clone()} />{mark}</span>
            <span class="grow"><strong>{title}</strong>{" "}<span class="muted small">{summary}</span></span>
        </>
    };
    let (current, onopen) = (is_running.then_some("true"), onopen.clone());
    match entry {
        // A link, so that a trainer can copy its address.
        CourseEntry::Lesson(key) if !is_missing => {
            let onclick = move |event: MouseEvent| {
                if !(event.ctrl_key() || event.meta_key() || event.shift_key()) {
                    event.prevent_default();
                    onopen.emit(());
                }
            };
            html! { <a class="course-card" href={address::of(key)} aria-current={current} {onclick}>{content}</a> }
        }
        _ => {
            html! { <button type="button" class="course-card" aria-current={current} disabled={is_missing} onclick={onopen.reform(drop)}>{content}</button> }
        }
    }
}
