//! One step of a lesson in the making: its text, its recorded solution, and the goal that is picked from what changed.

use web_sys::HtmlElement;
use yew::prelude::*;

use super::recording::Recording;
use super::{DraftText, on_press, on_text, use_kept_focus};
use crate::course::handle::Course;
use crate::course::use_course;
use crate::sandbox::use_live;
use crate::widgets::{Button, Choice, Glyph, IconButton, Look, Note, Select, Tone, typed};
use jms_sandbox_core::course::{DraftGoal, DraftTask, FigureChange, LessonDraft};
use jms_sandbox_core::study::figure::{heading, name, unit, worded};

/// Of the figures that changed, this many are offered at first, and at most this many.
const OFFERED: (usize, usize) = (6, 200);

#[derive(PartialEq, Properties)]
pub(super) struct TaskProps {
    pub index: usize,
    pub verdict: Option<String>,
    pub recording: Recording,
    pub can_record: bool,
    pub onrecord: Callback<()>,
}

#[component]
pub(super) fn TaskForm(&TaskProps { index, ref verdict, ref recording, can_record, ref onrecord }: &TaskProps) -> Html {
    let (course, shows_all, status) = (use_course(), use_state_eq(|| false), use_node_ref());
    let draft = course.state().class.draft.clone().unwrap_or_default();
    let mut solutions = draft.without_words();
    solutions.tasks.iter_mut().for_each(|task| task.goals.clear());
    let is_solved = draft.tasks.get(index).is_some_and(|task| !task.steps.is_empty());
    let changes = use_memo((solutions, index), |(draft, _)| {
        is_solved.then(|| draft.changes(index).ok()).flatten().unwrap_or_default()
    });
    let is_recording = recording.task() == Some(index);
    // The button that was pressed has gone.
    let was_recording = use_mut_ref(|| false);
    use_effect_with((is_recording, status.clone()), move |(is_recording, status)| {
        status.cast::<HtmlElement>().filter(|_| was_recording.replace(*is_recording) != *is_recording).map(|status| {
            status.scroll_into_view();
            status.focus()
        });
    });
    let goals = use_kept_focus(draft.tasks.get(index).map_or(0, |task| task.goals.len()));
    let Some(task) = draft.tasks.get(index) else { return Html::default() };

    // The list closes once the goal is sound.
    let onpick = {
        let goals = goals.clone();
        move |_| drop(goals.cast::<HtmlElement>().map(|goals| goals.focus()))
    };
    let most = if *shows_all { OFFERED.1 } else { OFFERED.0 };
    let offered = changes.iter().filter(|change| task.goals.iter().all(|goal| goal.figure != change.goal.figure));
    let has_more = offered.clone().count() > most && !*shows_all;
    html! {
        <div class={classes!("maker-part", is_recording.then_some("recording"))} role="group" aria-label={format!("Step {}", index + 1)}>
            <div class="row">
                <h3 class="grow">{format!("Step {}", index + 1)}</h3>
                if draft.tasks.len() > 1 {
                    <IconButton label={format!("Remove step {}", index + 1)} icon={Glyph::Trash} disabled={recording.task().is_some()}
                        onclick={on_press(&course, move |draft| drop(draft.tasks.remove(index)))} />
                }
            </div>
            <DraftText label="What the learner is to do" value={task.text.clone()} onchange={on_text(&course, move |draft, text| draft.tasks[index].text = text)} />
            <div class="stack tight maker-solution" ref={status} tabindex="-1">
                if is_recording {
                    <LiveSolution recording={recording.clone()} />
                } else {
                    {solution(task)}
                    <p><Button label={if is_solved { "Do the solution again" } else { "Do the solution" }} icon={Glyph::Play}
                        look={if is_solved { Look::Quiet } else { Look::Primary }} disabled={!can_record} onclick={onrecord} /></p>
                }
            </div>
            if is_solved && !is_recording {
                <div class="stack tight" role="group" aria-label="Goal" ref={goals} tabindex="-1">
                    <h4>{if task.goals.is_empty() { "Pick the goal from what changed" } else { "Goal" }}</h4>
                    <>{for task.goals.iter().enumerate().map(|(place, goal)| goal_row(&course, (index, place), goal))}</>
                    <div role="status">
                        if let Some(fault) = verdict.as_ref().filter(|_| !task.goals.is_empty() || changes.is_empty()) {
                            <Note tone={Tone::Warn}>{if task.goals.is_empty() { "No figure changed. Do the solution again, and let it play until its effect shows." } else { fault }}</Note>
                        } else if verdict.is_none() {
                            <Note tone={Tone::Ok}>{"Checked: the goal is unmet at the start, and met after the solution."}</Note>
                        }
                    </div>
                    <details open={verdict.is_some()}>
                        <summary>{"Figures that changed"}</summary>
                        <ul class="figure-changes" onclick={onpick}>{for offered.take(most).map(|change| change_row(&course, index, change))}</ul>
                        if has_more { <Button label="All figures" icon={Glyph::ChevronDown} look={Look::Quiet} onclick={move |()| shows_all.set(true)} /> }
                    </details>
                </div>
                <DraftText label="Hint" value={task.hint.clone()} placeholder="Optional" onchange={on_text(&course, move |draft, text| draft.tasks[index].hint = text)} />
            }
        </div>
    }
}

fn solution(task: &DraftTask) -> Html {
    html! { if !task.steps.is_empty() { <ol class="maker-steps" aria-label="Solution">for line in task.solution() { <li>{line}</li> }</ol> } }
}

#[derive(PartialEq, Properties)]
struct LiveProps {
    recording: Recording,
}

#[component]
fn LiveSolution(LiveProps { recording }: &LiveProps) -> Html {
    let _shown = use_live();
    let task = DraftTask { steps: recording.steps(), ..DraftTask::default() };
    let stop = |is_kept| {
        let recording = recording.clone();
        move |()| recording.stop(is_kept)
    };
    html! {
        <>
            <Note tone={Tone::Danger}><strong>{"Recording. "}</strong>{"Do on the stage what the learner should do, and press Play until its effect shows."}</Note>
            {solution(&task)}
            <div class="row">
                <Button label="That is the solution" icon={Glyph::Check} look={Look::Primary} disabled={task.steps.is_empty()} onclick={stop(true)} />
                <Button label="Cancel" look={Look::Quiet} onclick={stop(false)} />
            </div>
        </>
    }
}

fn change_row(
    course: &Course,
    index: usize,
    FigureChange { before, after, alone, goal, is_enough, partner }: &FigureChange,
) -> Html {
    let (picked, amount) =
        (Vec::from_iter([goal].into_iter().chain(partner).cloned()), |number: &f64| worded(&goal.figure, *number));
    let aside = match (is_enough, partner) {
        (true, _) if alone == before => String::new(),
        (true, _) => format!(", or {} with nothing done", amount(alone)),
        (false, Some(partner)) => format!(". It comes with a second goal. {}", partner.text()),
        (false, None) => ", which a learner also gets by doing nothing".to_owned(),
    };
    let pick = move |draft: &mut LessonDraft| {
        let goals = &mut draft.tasks[index].goals;
        goals.retain(|goal| picked.iter().all(|new| new.figure != goal.figure));
        goals.extend(picked.iter().cloned());
    };
    html! {
        <li>
            <button type="button" class="menu-item" onclick={on_press(course, pick).reform(drop)}>
                <span>{heading(&name(&goal.figure))}{" "}<small>{if before == after { amount(after) } else { format!("from {} to {}", amount(before), amount(after)) }}{aside}</small></span>
            </button>
        </li>
    }
}

fn goal_row(course: &Course, (index, place): (usize, usize), goal: &DraftGoal) -> Html {
    let (title, scale) = (heading(&name(&goal.figure)), unit(&goal.figure).1);
    let relations = vec![Choice::new("at least"), Choice::new("at most")];
    let set_bound = move |draft: &mut LessonDraft, text: String| {
        let typed = text.trim().parse().ok().filter(|bound: &f64| (0.0..1e15).contains(bound));
        typed.into_iter().for_each(|bound| draft.tasks[index].goals[place].bound = bound / scale);
    };
    html! {
        <div class="maker-goal">
            <span>{&title}</span>
            <Select label={format!("{title}: at least or at most")} choices={relations} value={if goal.at_least { "at least" } else { "at most" }}
                onchange={on_text(course, move |draft, relation| draft.tasks[index].goals[place].at_least = relation == "at least")} />
            <input class="input" type="number" min="0" aria-label={title.clone()} value={((goal.bound * scale * 1000.0).round() / 1000.0).to_string()}
                onchange={on_text(course, set_bound).reform(|event: Event| typed(&event))} />
            <span class="muted">{if scale > 1.0 { "%" } else if goal.figure.contains("Ms") { "ms" } else { "" }}</span>
            <IconButton label={format!("Remove the goal {title}")} icon={Glyph::Trash} onclick={on_press(course, move |draft| drop(draft.tasks[index].goals.remove(place)))} />
        </div>
    }
}
