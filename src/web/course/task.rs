//! The task at hand: its goals as they stand, its hints, and its solution.

use yew::prelude::*;

use super::panel::scroll_to;
use super::prose::use_prose;
use super::use_course;
use crate::sandbox::{use_controls, use_live};
use crate::widgets::{Button, Glyph, Icon, Note, Tone};
use jms_sandbox_core::course::{Judge, LessonTask};
use jms_sandbox_core::domain::Attributes;

/// The hands-on calls that the open lesson's present task takes.
#[hook]
pub(crate) fn use_task_calls() -> Vec<Attributes> {
    let (course, sandbox) = (use_course(), use_controls());
    let state = course.state();
    let open = state.open.as_ref().filter(|open| Some(&open.key) == sandbox.lesson_key().as_ref());
    open.and_then(|open| open.lesson.tasks.get(state.attempt.done)).map(LessonTask::calls).unwrap_or_default()
}

#[derive(PartialEq, Properties)]
pub(super) struct PresentTaskProps {
    /// Its words could give the prediction away. Its goals are checked all the same.
    pub hidden: bool,
}

#[component]
pub(super) fn PresentTask(props: &PresentTaskProps) -> Html {
    let (course, sandbox, shown, prose) = (use_course(), use_controls(), use_live(), use_prose());
    let (judge, state) = (use_mut_ref(Judge::default), course.state());
    let (done, hints) = (state.attempt.done, state.attempt.hints);
    let open = state.open.as_ref().filter(|open| Some(&open.key) == sandbox.lesson_key().as_ref());
    let assessment = open.map(|open| judge.borrow_mut().assess(&open.lesson, done, &shown));
    use_effect_with(assessment.as_ref().map(|assessment| assessment.done), {
        let course = course.clone();
        move |done| done.iter().for_each(|&done| course.reach(done))
    });
    let objects = assessment.as_ref().is_some_and(|assessment| assessment.objection.is_some());
    use_effect_with((objects, hints), |_| scroll_to(".present [aria-live] > :last-child"));
    let task = open.and_then(|open| open.lesson.tasks.get(done)).filter(|_| !props.hidden);
    let (Some(task), Some(assessment)) = (task, assessment) else { return html! {} };

    let goals = task.goals.iter().zip(&assessment.goals).map(|(goal, tick)| {
        html! {
            <li>
                <span class={classes!("mark", tick.is_met.then_some("met"))} role="img" aria-label={if tick.is_met { "Met" } else { "Not met" }}>
                    if tick.is_met { <Icon glyph={Glyph::Check} /> }
                </span>
                <span class="prose grow">{prose.line(&goal.text)}</span>
                if let Some(figure) = &tick.figure { <span class="muted small number">{"now "}{figure}</span> }
            </li>
        }
    });
    let more = course.on(|course| course.change_attempt(|attempt| attempt.hints += 1));
    let (label, onclick) = match task.hints.len() {
        all if hints < all => (if hints == 0 { "Show a hint" } else { "Show another hint" }, more),
        all if hints == all => ("Show the solution", more),
        _ => ("Apply the solution", course.on(move |course| course.apply_solution(done))),
    };
    html! {
        <div class="lesson-step present">
            <span class="mark">{done + 1}</span>
            <div class="stack grow">
                {prose.blocks(&task.text)}
                <ul class="lesson-goals" aria-label="Goals">{for goals}</ul>
                if !sandbox.is_playing() && task.needs_clock() { <p class="row muted small"><Icon glyph={Glyph::Pause} />{"The clock is paused."}</p> }
                <div class="stack tight" aria-live="polite">
                    for hint in task.hints.iter().take(hints) {
                        <div class="lesson-hint"><Icon glyph={Glyph::Bulb} />{prose.blocks(hint)}</div>
                    }
                    if hints > task.hints.len() {
                        <div class="lesson-hint solution">
                            <Icon glyph={Glyph::Check} />
                            <div class="stack tight">
                                {prose.blocks(&task.solution)}
                                <p class="muted small">{"Applying it replaces what you have changed in this lesson."}</p>
                            </div>
                        </div>
                    }
                    if let Some(objection) = assessment.objection { <Note tone={Tone::Warn}>{objection}</Note> }
                </div>
                if !task.is_observation() || !task.hints.is_empty() { <div><Button {label} {onclick} /></div> }
            </div>
        </div>
    }
}
