//! A repair: its changes, what they cost, and the matrix before and after.

use yew::prelude::*;

use super::dialog::{progress, verdict};
use super::handle::Rehearsing;
use super::matrix::Matrix;
use crate::advice::apply_fix;
use crate::widgets::{Badge, Button, Choice, Glyph, Look, Select, Tone};
use jms_sandbox_core::advice::cautions;
use jms_sandbox_core::study::rehearsal::Repair;
use jms_sandbox_web::rehearsal::Rehearser;

/// Of the harms that are left. The matrix has them all.
const MOST_REMAINING: usize = 4;

pub(super) fn apply_button(rehearsing: &Rehearsing, rehearser: &Rehearser) -> Html {
    let edits = rehearser.repair().map(Repair::edits).unwrap_or_default();
    let disabled = edits.is_empty() || rehearser.is_stale();
    // The rehearser sees the repaired scenario, and the matrix takes the repair's place.
    let onclick = rehearsing.on(move |it| {
        let sandbox = &it.0.sandbox;
        let before = sandbox.live().scenario().clone();
        let outcome = apply_fix(sandbox, &edits, edits.len() as u64);
        // A notice would lie behind the dialog.
        if *sandbox.live().scenario() == before && !sandbox.is_asking() {
            it.complain(outcome);
        }
    });
    html! { <Button label="Apply the repair" title="As one undo step" icon={Glyph::Check} look={Look::Primary} single=true {disabled} {onclick} /> }
}

pub(super) fn view(rehearsing: &Rehearsing, rehearser: &Rehearser) -> Html {
    let (repair, is_busy, aim) = (rehearser.repair(), rehearser.is_seeking_repair(), rehearsing.0.aim.borrow());
    let (tone, text) = match repair {
        Some(repair) => (if repair.is_complete() { Tone::Ok } else { Tone::Warn }, repair.verdict()),
        None if is_busy => (Tone::Neutral, format!("Looking for the fewest changes that remove the {}.", aim.words())),
        None => (Tone::Warn, rehearser.failure().unwrap_or("The search was cancelled.").to_owned()),
    };
    let headlines = rehearser.results().zip(repair.and_then(|repair| repair.after.as_ref()));
    let below = html! {
        <>
            if is_busy { {progress(rehearsing, rehearser.confirmation(), "Trying changes of settings")} }
            if let Some((before, after)) = headlines {
                <dl><dt>{"Before"}</dt><dd>{before.headline()}</dd><dt>{"After"}</dt><dd>{after.headline()}</dd></dl>
            }
        </>
    };
    let again = {
        let aim = aim.clone();
        let onclick = rehearsing.on(move |it| it.seek_repair(aim.clone()));
        html! { if repair.is_none() && !is_busy { <Button label="Search again" {onclick} /> } }
    };
    html! {
        <>
            {aim_picker(rehearsing, rehearser)}
            {verdict(tone, is_busy, &text, below, again)}
            if let Some(repair) = repair { {details(repair)} }
            if headlines.is_some() { <Matrix with_repair=true /> }
        </>
    }
}

fn aim_picker(rehearsing: &Rehearsing, rehearser: &Rehearser) -> Html {
    let (aims, this) = (rehearser.aims(), rehearsing.clone());
    let choices: Vec<_> = aims.iter().map(|aim| Choice::new(aim.words())).collect();
    let onchange = move |words: String| {
        aims.iter().filter(|aim| aim.words() == words).for_each(|aim| this.seek_repair(aim.clone()))
    };
    html! {
        if choices.len() > 1 {
            <label class="row repair-aim">{"Remove"}<Select label="Remove" {choices} value={rehearsing.0.aim.borrow().words()} {onchange} /></label>
        }
    }
}

fn details(repair: &Repair) -> Html {
    let (edits, left) = (repair.edits(), repair.remaining.len().saturating_sub(MOST_REMAINING));
    let list = |title: &'static str, lines: Vec<String>| {
        html! { if !lines.is_empty() { <section aria-label={title}><h3 class="eyebrow">{title}</h3><ul>for line in lines { <li>{line}</li> }</ul></section> } }
    };
    let free = (!edits.is_empty() && repair.costs.is_empty()).then(|| "No harm gets worse.".to_owned());
    let more = (left > 0).then(|| format!("And {left} more."));
    html! {
        <div class="repair-details">
            if !edits.is_empty() {
                <section aria-label="Changes">
                    <h3 class="eyebrow">{"Changes"}</h3>
                    <ol>
                        for change in &repair.changes {
                            <li>{&change.words}if change.is_client { {" "}<Badge>{"in the application"}</Badge> }</li>
                        }
                    </ol>
                </section>
            }
            <div class="stack">
                {list("What it costs", repair.costs.iter().cloned().chain(free).collect())}
                {list("What is left", repair.remaining.iter().take(MOST_REMAINING).cloned().chain(more).collect())}
                {list("Left to you in WebLogic", cautions(&edits).map(str::to_owned).collect())}
            </div>
        </div>
    }
}
