//! Beside the stage while a witness plays: the harm, its cause, and what happens when.

use std::cell::RefCell;
use std::rc::Rc;

use web_sys::{Element, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use super::handle::Rehearsing;
use super::use_rehearsing;
use crate::files;
use crate::panels::use_panels;
use crate::sandbox::{use_controls, use_live, use_sandbox};
use crate::selection::{Selection, use_selection};
use crate::widgets::{Button, Glyph, IconButton, Look};
use jms_sandbox_core::plural::clock;
use jms_sandbox_core::scenario::{Caption, Scenario};
use jms_sandbox_core::study::rehearsal::{Cell, DecidingSetting, Harm, Row};
use jms_sandbox_web::rehearsal::story::{BeatKind, Line, Story};

/// From this width there is room for the domain tree and the inspector beside a witness.
const PANELS_FIT_PX: i32 = 1900;

pub(super) struct ShownWitness {
    pub story: Story,
    /// Of the visit that plays it.
    pub visit_id: RefCell<String>,
    scenario: Scenario,
    row: Row,
    harm: Harm,
    is_failure: bool,
}

impl PartialEq for ShownWitness {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl ShownWitness {
    pub fn new(row: &Row, harm: Harm, is_failure: bool, scenario: Scenario) -> Self {
        Self { story: Story::of(&scenario), visit_id: RefCell::default(), scenario, row: row.clone(), harm, is_failure }
    }

    fn cell(&self) -> &Cell {
        self.row.cell(self.harm).expect("a witness is of a harm that happened")
    }

    /// With a caption that has the stage show the harmed destination. The cause stands in the panel.
    pub fn staged(&self) -> Scenario {
        let place = self.cell().harmed.first().map(|harmed| harmed.key());
        let on = place.as_ref().map(|key| format!(" on {}", key.name)).unwrap_or_default();
        let text = format!("The smallest run that shows it{on}. Your workspace stays as it is.");
        let caption = Caption { at_ms: 0, text, focus: place.map(|key| (key.kind, key.name.to_string())) };
        Scenario { description: String::new(), captions: vec![caption], ..self.scenario.clone() }
    }
}

#[component]
pub(crate) fn WitnessPanel() -> Html {
    let (rehearsing, sandbox, panels, selection) = (use_rehearsing(), use_controls(), use_panels(), use_selection());
    let id = sandbox.workspace_id();
    let witness = rehearsing.0.witness.borrow().clone().filter(|witness| *witness.visit_id.borrow() == id);
    use_effect_with(witness.is_some(), move |&is_open| {
        if is_open {
            panels.make_room(Some([PANELS_FIT_PX; 2]));
            selection.set(Selection::None);
        }
        move || {
            // A lesson has made its own room by now.
            if is_open && sandbox.lesson_key().is_none() {
                panels.make_room(None);
            }
        }
    });
    html! { if let Some(witness) = witness { <Sheet key={id} {witness} /> } }
}

#[derive(PartialEq, Properties)]
struct WitnessProps {
    witness: Rc<ShownWitness>,
}

#[component]
fn Sheet(WitnessProps { witness }: &WitnessProps) -> Html {
    let (rehearsing, heading) = (use_rehearsing(), use_node_ref());
    use_effect_with(heading.clone(), |heading| drop(heading.cast::<HtmlElement>().map(|heading| heading.focus())));
    let (row, cell, saved, replayed) = (&witness.row, witness.cell(), witness.clone(), witness.clone());
    let can_repair = rehearsing.rehearser().as_ref().is_some_and(|it| !it.aims().is_empty());
    html! {
        <section class={classes!("lesson", "witness", if witness.is_failure { "danger" } else { "warn" })} aria-label="Witness">
            <div class="lesson-head">
                <Button label="Back to the rehearsal" icon={Glyph::ChevronLeft} look={Look::Quiet} onclick={rehearsing.on(Rehearsing::open)} />
                <span class="grow" />
                <IconButton label="Save the witness" title="Save this run as a scenario file" icon={Glyph::Download} onclick={move |()| files::download_scenario(&saved.scenario)} />
                <IconButton label="Leave the witness" title="Back to your workspace" icon={Glyph::Close} onclick={rehearsing.on(|it| it.0.sandbox.leave_visit())} />
            </div>
            <div class="lesson-body" tabindex="0" role="group" aria-label="Cause and course">
                <div class="witness-harm">
                    <h2 ref={heading} tabindex="-1">{row.sentence(cell)}</h2>
                    if cell.harmed.len() > 1 { <p class="small">{cell.names()}{"."}</p> }
                    if let Some(fault) = &row.same_as { <p class="small">{format!("Its servers are equal, so {fault} was tried in its place.")}</p> }
                </div>
                <div>
                    <h3 class="eyebrow">{"Why"}</h3>
                    <p>{cell.cause.reason()}if !cell.cause.rule.is_empty() { {" "}<span class="rule">{&cell.cause.rule}</span> }</p>
                </div>
                <div class="witness-course"><h3 class="eyebrow">{"What happens"}</h3><Beats {witness} /></div>
                if !cell.cause.settings.is_empty() {
                    <div>
                        <h3 class="eyebrow">{"The settings that decide"}</h3>
                        <ul class="deciding small">{for cell.cause.settings.iter().map(setting)}</ul>
                    </div>
                }
            </div>
            <div class="lesson-foot">
                <Button label="Play it again" icon={Glyph::Reset} onclick={rehearsing.on(move |it| it.stage(&replayed))} />
                <span class="grow" />
                if can_repair { <Button label="Repair…" icon={Glyph::Check} look={Look::Primary} onclick={rehearsing.on(|it| it.open_then(Rehearsing::show_repair))} /> }
            </div>
        </section>
    }
}

fn setting(setting: &DecidingSetting) -> Html {
    let key = setting.key();
    let label = key.kind.attribute(&setting.attribute).map_or_else(|| setting.attribute.clone(), |it| it.label());
    html! { <li><span class="muted">{format!("{} {}", key.kind.label(), key.name)}</span>{" "}{label}{": "}<strong>{setting.value_in_words()}</strong></li> }
}

/// It renders as the run goes on.
#[component]
fn Beats(WitnessProps { witness }: &WitnessProps) -> Html {
    let (sandbox, list, present) = (use_sandbox(), use_node_ref(), witness.story.beat_at(use_live().now_ms()));
    use_effect_with((present, list.clone()), |(_, list)| {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        // Under the stage there is no room for both, and the cause stays in view.
        let is_beside = !crate::panels::is_narrow();
        let beat =
            list.cast::<Element>().filter(|_| is_beside).and_then(|list| list.query_selector("[aria-current]").ok()?);
        beat.inspect(|beat| beat.scroll_into_view_with_scroll_into_view_options(&options));
    });
    let beat = |index: usize| {
        let (beat, sandbox) = (&witness.story.beats[index], sandbox.clone());
        let at_ms = beat.at_ms;
        let tone = match beat.kind {
            BeatKind::Ordinary => "neutral",
            BeatKind::Trouble => "warn",
            BeatKind::Recovery => "ok",
            BeatKind::Fault => "danger",
        };
        html! {
            <li class={classes!(tone, (Some(index) > present).then_some("ahead"))} aria-current={(Some(index) == present).then_some("step")}>
                <button type="button" class="link number" aria-label={format!("Play from {}", clock(at_ms))} onclick={move |_| sandbox.play_from(at_ms)}>{clock(at_ms)}</button>
                <div>
                    for Line { source, text } in &beat.lines {
                        <p>if source.is_empty() { <strong>{text}</strong> } else { <span class="muted">{source}{": "}</span>{text} }</p>
                    }
                </div>
            </li>
        }
    };
    html! { <ol ref={list} class="beats small">{for (0..witness.story.beats.len()).map(beat)}</ol> }
}
