//! The scenario's `expect` as goals that can be edited, each shown as met or not.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::part;
use crate::sandbox::{real_ms, use_live, use_model, use_sandbox};
use crate::widgets::{
    Badge, Choice, Dialog, Field, Glyph, Icon, IconButton, Note, Select, TextBox, Tone, confirm_buttons, use_id,
};
use jms_sandbox_core::plural::clock;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::study::figure::{self, COMMON};
use jms_sandbox_core::study::goals::{Goal, Outcome, Verdict};
use jms_sandbox_web::lab::typed::bound;

/// A verdict looks at every message that is held. It gets one part in this many of the tab's time.
const PARTS_OF_TIME: f64 = 20.0;
const MOST_SHOWN: usize = 40;

#[derive(Default)]
struct Judged {
    run: Option<Rc<Simulation>>,
    verdict: Rc<Verdict>,
    next_at_ms: f64,
    catch_up: Option<Timeout>,
}

#[hook]
fn use_verdict() -> Rc<Verdict> {
    let (shown, judged, render) = (use_live(), use_mut_ref(Judged::default), use_force_update());
    let (judged, began_ms) = (&mut *judged.borrow_mut(), real_ms());
    let expect = shown.scenario().expect.as_ref();
    match &judged.run {
        Some(run) if Rc::ptr_eq(run, &shown) => {}
        Some(run) if began_ms < judged.next_at_ms && run.scenario().expect.as_ref() == expect => {
            judged.catch_up =
                Some(Timeout::new((judged.next_at_ms - began_ms).ceil() as u32, move || render.force_update()));
        }
        _ => {
            judged.verdict = Rc::new(Verdict::of(expect, &shown.report()));
            (judged.run, judged.next_at_ms) = (Some(shown.clone()), began_ms + (real_ms() - began_ms) * PARTS_OF_TIME);
        }
    }
    judged.verdict.clone()
}

#[component]
pub(super) fn GoalsPart() -> Html {
    // Which goal the dialog is about. None is a new one.
    let (sandbox, verdict, editing) = (use_sandbox(), use_verdict(), use_state(|| None::<Option<Goal>>));
    let replace = use_callback(sandbox.clone(), |(old, new): (Option<Goal>, Option<Goal>), sandbox| {
        let scenario = Scenario::clone(sandbox.shown().scenario());
        let mut goals = Goal::all(scenario.expect.as_ref());
        let place = goals.iter().position(|goal| Some(goal) == old.as_ref());
        goals.splice(place.map_or(goals.len()..goals.len(), |place| place..place + 1), new);
        sandbox.revise(Scenario { expect: Goal::expect(&goals), ..scenario });
    });
    let onclose = use_callback(editing.setter(), |(), editing| editing.set(None));
    let edit = |goal: Option<Goal>| {
        let editing = editing.setter();
        move |()| editing.set(Some(goal.clone()))
    };
    let line = |Outcome { goal, is_met, actual }: &Outcome| {
        let (words, removed) = (figure::heading(&goal.words()), goal.clone());
        html! {
            <li class={if *is_met { "ok" } else { "danger" }}>
                <Icon glyph={if *is_met { Glyph::Check } else { Glyph::Close }} />
                <span class="grow clip" title={words.clone()}>{&words}<span class="visually-hidden">{if *is_met { ": met" } else { ": not met" }}</span></span>
                <strong class="number">{actual.as_deref().unwrap_or("–")}</strong>
                <IconButton label={format!("Edit {words}")} icon={Glyph::Edit} disabled={goal.range() == [None; 2]} onclick={edit(Some(goal.clone()))} />
                <IconButton label={format!("Remove {words}")} icon={Glyph::Trash} onclick={replace.reform(move |()| (Some(removed.clone()), None))} />
            </li>
        }
    };
    let tools = html! {
        <>
            <span class="grow" role="status">
                if let Some(is_met) = verdict.is_met() { <Badge tone={if is_met { Tone::Ok } else { Tone::Danger }}>{verdict.tally()}</Badge> }
            </span>
            <IconButton label="Add a goal" icon={Glyph::Plus} onclick={edit(None)} />
        </>
    };
    let body = html! {
        <>
            <ul class="goals">{for verdict.outcomes.iter().take(MOST_SHOWN).map(line)}</ul>
            <p class="muted small">
                if verdict.outcomes.is_empty() {
                    {"Add a goal, such as “p99 under 2 s”, to get a verdict."}
                } else if let Some(at_ms) = sandbox.shown().resumed_ms() {
                    <strong>{format!("The ledger and the latencies began afresh with the reload at {}.", clock(at_ms / 1000 * 1000))}</strong>
                } else {
                    {"Judged on the whole run so far."}
                }
                if verdict.is_met() == Some(true) { {&verdict.harms} }
                if let Some(unfinished) = &verdict.unfinished { <span class="number">{format!(" {unfinished}.")}</span> }
            </p>
            if let Some(goal) = &*editing { <GoalDialog goal={goal.clone()} {replace} {onclose} /> }
        </>
    };
    part("Goals", tools, body)
}

/// The usual ones first, and then every other number of the report.
pub(super) fn figure_choices<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<Choice> {
    let choice = |path: &str, group| Choice::worded(path.to_owned(), figure::heading(&figure::name(path))).under(group);
    let others = paths.filter(|path| !COMMON.contains(path)).map(|path| {
        let groups = [("destinations.", "Destinations"), ("producers.", "Producers"), ("consumers.", "Consumers")];
        choice(path, groups.into_iter().find(|(start, _)| path.starts_with(start)).map_or("Others", |(_, group)| group))
    });
    COMMON.iter().map(|path| choice(path, "Usual")).chain(others).collect()
}

#[derive(PartialEq, Properties)]
struct GoalDialogProps {
    goal: Option<Goal>,
    replace: Callback<(Option<Goal>, Option<Goal>)>,
    onclose: Callback<()>,
}

#[component]
fn GoalDialog(GoalDialogProps { goal, replace, onclose }: &GoalDialogProps) -> Html {
    let (shown, ids) = (use_model(), [use_id(), use_id(), use_id()]);
    let numbers = use_memo((), |()| figure::numbers(&serde_json::json!(shown.report())));
    let taken: Vec<_> = Goal::all(shown.scenario().expect.as_ref()).iter().map(Goal::path).collect();
    let free = [figure::P99, "ledger.failed"]
        .into_iter()
        .chain(COMMON.iter().copied())
        .find(|path| !taken.iter().any(|it| it == path));
    let path = use_state(|| goal.as_ref().map_or_else(|| free.unwrap_or(figure::P99).to_owned(), Goal::path));
    let [least, most] = goal.as_ref().map_or([None; 2], Goal::range);
    let (is_upper, refusal) = (use_state(|| most.is_some() || least.is_none()), use_state(|| None));
    let usual = |path: &str| {
        figure::worded(path, if path.starts_with("latency.") && path != figure::UNFINISHED { 2000.0 } else { 0.0 })
    };
    let text = use_state(|| most.or(least).map_or_else(|| usual(&path), |number| figure::worded(&path, number)));
    let onsubmit = {
        let (old, path, is_upper, text) = (goal.clone(), (*path).clone(), *is_upper, (*text).clone());
        let (replace, onclose, refusal) = (replace.clone(), onclose.clone(), refusal.setter());
        move |()| match bound(&path, &text) {
            Ok(number) => {
                replace.emit((old.clone(), Some(Goal::bounded(&path, is_upper, number))));
                onclose.emit(());
            }
            Err(reason) => refusal.set(Some(reason)),
        }
    };
    let pick = {
        let (path, text) = (path.clone(), text.setter());
        move |picked: String| {
            if figure::unit(&picked) != figure::unit(&path) {
                text.set(usual(&picked));
            }
            path.set(picked);
        }
    };
    let (turn, write, forget) = (is_upper.setter(), text.setter(), refusal.setter());
    let oncommit = move |typed: String| {
        write.set(typed);
        forget.set(None);
        Ok(())
    };
    html! {
        <Dialog title={if goal.is_some() { "Edit the goal" } else { "Add a goal" }} {onclose} {onsubmit} actions={confirm_buttons("Save", onclose)}>
            <Field id={&ids[0]} label="Figure" inline=true help={Html::from("p99 is the time within which 99 of 100 messages are done, from send to acknowledgement.")}>
                <Select id={&ids[0]} choices={figure_choices(numbers.iter().map(|(path, _)| path.as_str()))} value={(*path).clone()} onchange={pick} />
            </Field>
            <Field id={&ids[1]} label="Must be" inline=true>
                <Select id={&ids[1]} choices={["at most", "at least"].map(Choice::new).to_vec()} value={if *is_upper { "at most" } else { "at least" }}
                    onchange={move |word| turn.set(word == "at most")} />
            </Field>
            <Field id={&ids[2]} label="Limit" inline=true><TextBox id={&ids[2]} value={(*text).clone()} eager=true {oncommit} /></Field>
            if let Some(reason) = &*refusal { <div role="alert"><Note tone={Tone::Danger}>{reason}</Note></div> }
        </Dialog>
    }
}
