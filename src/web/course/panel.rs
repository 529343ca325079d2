//! The lesson beside the stage.

use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement, ResizeObserver, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use super::handle::{Course, OpenLesson};
use super::maker::{DRAFT_KEY, Maker};
use super::prose::{Prose, use_prose};
use super::task::PresentTask;
use super::use_course;
use crate::panels::use_panels;
use crate::sandbox::use_controls;
use crate::selection::{Selection, use_selection};
use crate::widgets::{Button, Glyph, Icon, IconButton, Look, Note, Tone};
use jms_sandbox_core::course::{Attempt, Prediction};

/// From this width there is room for the domain tree beside a lesson, and from the second for the inspector.
const TREE_FITS_PX: i32 = 1700;
const INSPECTOR_FITS_PX: i32 = 1200;

#[component]
pub(crate) fn LessonPanel() -> Html {
    let (course, sandbox, selection, panels) = (use_course(), use_controls(), use_selection(), use_panels());
    let (state, key) = (course.state(), sandbox.lesson_key());
    let is_open = state.open.as_ref().is_some_and(|open| Some(&open.key) == key.as_ref());
    let is_making = key.as_deref() == Some(DRAFT_KEY) && state.class.draft.is_some();
    use_effect_with((is_open || is_making).then_some(state.starts), move |start| {
        panels.make_room(start.map(|_| [TREE_FITS_PX, INSPECTOR_FITS_PX]));
        start.iter().for_each(|_| selection.set(Selection::None));
    });
    let panel = if is_making {
        Some(html! { <Maker key={state.starts} /> })
    } else {
        is_open.then(|| html! { <Sheet key={state.starts} /> })
    };
    html! { <>{for panel}</> }
}

#[component]
fn Sheet() -> Html {
    let (course, sandbox, prose) = (use_course(), use_controls(), use_prose());
    let (heading, body, is_folded) = (use_node_ref(), use_node_ref(), use_state_eq(|| false));
    let state = course.state();
    let (attempt, done) = (&state.attempt, state.attempt.done);
    let has_predicted = attempt.choice.is_some() || attempt.skipped_prediction || done > 0;
    use_effect_with(heading.clone(), |heading| drop(heading.cast::<HtmlElement>().map(|heading| heading.focus())));
    use_effect_with((has_predicted, done, attempt.hints), {
        let body = body.clone();
        move |&(has_predicted, ..)| {
            let kept = body.cast().filter(|_| has_predicted).map(keep_present_in_view);
            move || kept.into_iter().for_each(|(observer, _scroll)| observer.disconnect())
        }
    });
    let (Some(open), Some(library)) = (&state.open, &state.library) else { return html! {} };
    let place = course.place();
    let in_course = place.as_ref().filter(|(outline, _)| outline.entries.len() > 1);
    let label = in_course
        .map(|(outline, index)| format!("{} of {}", index + 1, outline.entries.len()))
        .or_else(|| library.label(&open.key));
    let lesson = &open.lesson;
    let (count, is_finished) = (lesson.tasks.len(), done == lesson.tasks.len());
    let shows_tasks = has_predicted || lesson.prediction.is_none();

    let next = library.after(&open.key).map(|(noun, listed)| {
        let (key, look) = (listed.key.clone(), if is_finished { Look::Primary } else { Look::Quiet });
        let onclick = course.on(move |course| course.start(key.clone()));
        html! { <Button label={format!("Next {}", noun.to_lowercase())} title={listed.title.clone()} {look} {onclick} /> }
    });
    let next = place
        .clone()
        .map(|(outline, index)| {
            let (label, look) = (
                if index + 1 < outline.entries.len() { "Next" } else { "Finish" },
                if is_finished { Look::Primary } else { Look::Quiet },
            );
            html! { <Button {label} {look} onclick={course.on(move |course| course.go_on_from(&outline, index))} /> }
        })
        .or(next);
    let own = state.class.shelf.lessons.iter().find(|draft| draft.finished_as.as_ref() == Some(&open.key)).cloned();
    let edit = own.map(|draft| html! { <Button label="Edit" icon={Glyph::Edit} look={Look::Quiet} onclick={course.on(move |course| course.edit_draft(draft.clone()))} /> });
    let fold = {
        let (is_folded, label) = (is_folded.clone(), if *is_folded { "Unfold the lesson" } else { "Fold the lesson" });
        html! { <span class="lesson-fold"><IconButton {label} icon={Glyph::ChevronDown} onclick={move |()| is_folded.set(!*is_folded)} /></span> }
    };
    let status = if is_finished { "finished".to_owned() } else { format!("step {} of {count}", done + 1) };
    html! {
        <section class={classes!("lesson", is_folded.then_some("folded"))} aria-label="Lesson">
            <div class="lesson-head">
                <div class="grow">
                    <p class="eyebrow" role="status">{format!("{} · {status}", label.as_deref().unwrap_or("Lesson"))}</p>
                    <h2 ref={heading} tabindex="-1">{&lesson.title}</h2>
                </div>
                {fold}
                <IconButton label="Leave the lesson" title="Back to your workspace" icon={Glyph::Close} onclick={move |()| sandbox.leave_lesson()} />
            </div>
            <div ref={body} class="lesson-body" tabindex="0" role="group" aria-label="Lesson text">
                {faults(open)}
                {prose.blocks(&lesson.explanation)}
                {lesson.prediction.as_ref().map(|prediction| question(prediction, attempt, shows_tasks, &course, &prose))}
                for (index, task) in lesson.tasks.iter().enumerate().take(done) {
                    <div class="lesson-step done">
                        <span class="mark met" role="img" aria-label="Done"><Icon glyph={Glyph::Check} /></span>
                        {prose.blocks(&task.text)}
                    </div>
                    {lesson.prediction.as_ref().filter(|prediction| prediction.reveal_after == index + 1).map(|prediction| answer(prediction, attempt, &prose))}
                }
                if is_finished {
                    <div class="lesson-end present">
                        <h3>{if attempt.applied_solution { "Done, with the solution" } else { "Well done" }}</h3>
                        {prose.blocks(&lesson.takeaway)}
                        if let Some(unsaved) = state.unsaved { <p class="muted small">{unsaved.to_string()}</p> }
                    </div>
                } else {
                    <PresentTask hidden={!shows_tasks} />
                }
            </div>
            <div class="lesson-foot">
                <Button label="Start over" icon={Glyph::Reset} look={Look::Quiet} onclick={course.on(Course::start_over)} />
                {edit.unwrap_or_default()}
                <span class="grow" />
                {next.unwrap_or_else(|| html! { <Button label="All lessons" onclick={course.on(Course::show_overview)} /> })}
            </div>
        </section>
    }
}

/// Now, and whenever the panel changes its size, as when the drawer opens.
fn keep_present_in_view(body: Element) -> (ResizeObserver, Closure<dyn Fn()>) {
    let scroll = Closure::<dyn Fn()>::new(|| {
        // Then the answer to the prediction, if that has just appeared above it.
        [".lesson .present", ".lesson-answer:has(+ .present:not(:has(.lesson-hint)))"].into_iter().for_each(scroll_to)
    });
    let observer = ResizeObserver::new(scroll.as_ref().unchecked_ref()).expect("the callback is a function");
    observer.observe(&body);
    (observer, scroll)
}

pub(super) fn scroll_to(selector: &str) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    if let Ok(Some(part)) = gloo::utils::document().query_selector(selector) {
        part.scroll_into_view_with_scroll_into_view_options(&options);
    }
}

fn faults(open: &OpenLesson) -> Html {
    html! {
        if !open.faults.is_empty() {
            <Note tone={Tone::Warn}>
                <strong>{"For the author of this file"}</strong>
                for fault in &open.faults { <p>{fault.to_string()}</p> }
            </Note>
        }
    }
}

fn question(prediction: &Prediction, attempt: &Attempt, is_past: bool, course: &Course, prose: &Prose) -> Html {
    let choose = |index| course.on(move |course| course.change_attempt(|attempt| attempt.choice = Some(index)));
    let skip = course.on(|course| course.change_attempt(|attempt| attempt.skipped_prediction = true));
    html! {
        <div class="lesson-question" role="radiogroup" aria-labelledby="lesson-question">
            <h3 class="eyebrow">{"Predict"}</h3>
            <p id="lesson-question" class="prose">{prose.line(&prediction.question)}</p>
            for (index, choice) in prediction.choices.iter().enumerate() {
                <label class="lesson-choice">
                    <input
                        type="radio"
                        name="prediction"
                        checked={attempt.choice == Some(index)}
                        disabled={attempt.done >= prediction.reveal_after}
                        onchange={choose(index).reform(drop)}
                    />
                    <span class="prose">{prose.line(choice)}</span>
                </label>
            }
            if !is_past { <button type="button" class="link small" onclick={skip.reform(drop)}>{"Skip the prediction"}</button> }
        </div>
    }
}

fn answer(prediction: &Prediction, attempt: &Attempt, prose: &Prose) -> Html {
    let (tone, verdict) = match attempt.choice {
        Some(choice) if choice == prediction.answer => (Tone::Ok, "You predicted it"),
        Some(_) => (Tone::Warn, "Not what you predicted"),
        None => (Tone::Accent, "The answer"),
    };
    html! {
        <div class={classes!("lesson-answer", tone.class())}>
            <h3>{verdict}</h3>
            <p class="prose"><strong>{prose.line(&prediction.choices[prediction.answer])}</strong></p>
            {prose.blocks(&prediction.reason)}
        </div>
    }
}
