//! The lesson beside the stage.

use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement, ResizeObserver, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use super::handle::{Course, OpenLesson};
use super::prose::{Prose, use_prose};
use super::task::PresentTask;
use super::use_course;
use crate::sandbox::use_controls;
use crate::selection::{Selection, use_selection};
use crate::widgets::{Button, Glyph, Icon, IconButton, Look, Note, Tone};
use jms_sandbox_core::course::{Attempt, Prediction};

/// From this width there is room for the domain tree beside a lesson, and from the second for the inspector.
const TREE_FITS_PX: i32 = 1700;
const INSPECTOR_FITS_PX: i32 = 1200;

#[derive(PartialEq, Properties)]
pub(crate) struct PanelProps {
    pub tree_open: UseStateHandle<bool>,
    pub inspector_open: UseStateHandle<bool>,
}

#[component]
pub(crate) fn LessonPanel(PanelProps { tree_open, inspector_open }: &PanelProps) -> Html {
    let (course, sandbox, selection) = (use_course(), use_controls(), use_selection());
    let state = course.state();
    let key = sandbox.lesson_key();
    let is_open = state.open.as_ref().is_some_and(|open| Some(&open.key) == key.as_ref());
    let panels = [(tree_open.clone(), TREE_FITS_PX), (inspector_open.clone(), INSPECTOR_FITS_PX)];
    // The panels come back as they were before the first lesson.
    use_effect_with(key.is_some(), {
        let panels = panels.clone();
        move |&is_learning| {
            let before = panels.map(|(open, _)| (*open, open));
            move || before.iter().filter(|_| is_learning).for_each(|(was, open)| open.set(*was))
        }
    });
    use_effect_with(is_open.then_some(state.starts), move |start| {
        if start.is_some() {
            let width = gloo::utils::document_element().client_width();
            panels.iter().filter(|(_, fits)| width < *fits).for_each(|(open, _)| open.set(false));
            selection.set(Selection::None);
        }
    });
    html! { <>{for is_open.then(|| html! { <Sheet key={state.starts} /> })}</> }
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
    let (lesson, label) = (&open.lesson, library.label(&open.key));
    let (count, is_finished) = (lesson.tasks.len(), done == lesson.tasks.len());
    let shows_tasks = has_predicted || lesson.prediction.is_none();

    let next = library.after(&open.key).map(|(noun, listed)| {
        let (key, look) = (listed.key.clone(), if is_finished { Look::Primary } else { Look::Quiet });
        let onclick = course.on(move |course| course.start(key.clone()));
        html! { <Button label={format!("Next {}", noun.to_lowercase())} title={listed.title.clone()} {look} {onclick} /> }
    });
    let fold = {
        let (is_folded, label) = (is_folded.clone(), if *is_folded { "Unfold the lesson" } else { "Fold the lesson" });
        html! { <span class="lesson-fold"><IconButton {label} icon={Glyph::ChevronDown} onclick={move |()| is_folded.set(!*is_folded)} /></span> }
    };
    let status = if is_finished { "finished".to_owned() } else { format!("step {} of {count}", done + 1) };
    html! {
        <section class={classes!("lesson", is_folded.then_some("folded"))} aria-label="Lesson">
            <div class="lesson-head">
                <div class="grow">
                    <p class="eyebrow" role="status">{format!("{} · {status}", label.as_deref().unwrap_or("Your lesson"))}</p>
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
