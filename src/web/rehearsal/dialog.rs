//! The rehearsal's dialog: its headline over the matrix, or the repair.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::handle::{Rehearsing, View};
use super::matrix::{Matrix, cell_key};
use super::settings::Settings;
use super::{repair, tone_of, use_rehearsing};
use crate::files;
use crate::sandbox::use_paused_page;
use crate::share::site;
use crate::widgets::{Button, Dialog, Glyph, Icon, Look, Note, Tone, counted, grouped};
use jms_sandbox_core::study::figure::heading;
use jms_sandbox_core::study::rehearsal::Rehearsal;
use jms_sandbox_web::rehearsal::Rehearser;

#[component]
pub(super) fn RehearsalDialog() -> Html {
    let (rehearsing, body, has_settings) = (use_rehearsing(), use_node_ref(), use_state_eq(|| false));
    let onclose = rehearsing.on(|it| it.show(View::Closed));
    use_paused_page(&onclose);
    let (is_repair, rehearser) = (rehearsing.0.view.get() == View::Repair, rehearsing.rehearser());
    let is_busy = rehearser.as_ref().is_some_and(|it| it.is_rehearsing() || it.is_seeking_repair());
    let played = rehearsing.0.played.get();
    // Back from a witness, its cell has the focus.
    use_effect_with((is_repair, body.clone()), move |(_, body)| {
        let cell = played.and_then(|cell| focus(body, &format!("[data-cell='{}']", cell_key(cell))));
        cell.or_else(|| focus(body, ".verdict h3"));
    });
    // Cancel goes away with the work, and the focus would be lost with it.
    use_effect_with((is_busy, body.clone()), |(_, body)| {
        if gloo::utils::document().active_element().is_none_or(|focused| focused.tag_name() == "BODY") {
            focus(body, ".verdict h3");
        }
    });
    let Some(rehearser) = rehearser.as_ref() else { return Html::default() };
    let toggle = {
        let has_settings = has_settings.clone();
        move |()| has_settings.set(!*has_settings)
    };
    let can_repair = !rehearser.aims().is_empty();
    let is_due = rehearser.is_stale() || rehearser.results().is_none_or(|results| !results.is_complete());
    let fails = rehearser.results().is_some_and(|results| tone_of(results) == Tone::Danger);
    let actions = html! {
        <>
            if is_repair {
                <Button label="Back" icon={Glyph::ChevronLeft} look={Look::Quiet} single=true onclick={rehearsing.on(|it| it.show(View::Matrix))} />
            } else {
                <Button label="Settings" look={Look::Quiet} icon={Glyph::Edit} pressed={*has_settings} single=true onclick={toggle} />
            }
            <Button label="Save the report" title="One page to print or pass on" look={Look::Quiet} icon={Glyph::Download}
                disabled={rehearser.results().is_none() || is_busy} onclick={rehearsing.on(save_report)} />
            <span class="grow" />
            if is_repair {
                {repair::apply_button(&rehearsing, rehearser)}
            } else {
                <Button label="Rehearse again" look={(is_due && !is_busy).then_some(Look::Primary)} disabled={rehearser.is_rehearsing()} onclick={rehearsing.on(Rehearsing::rehearse)} />
                <Button label="Repair…" title="Find the fewest changes of settings that remove the harm" icon={Glyph::Check} single=true
                    look={(can_repair && fails && rehearser.applied_repair().is_none()).then_some(Look::Primary)} disabled={!can_repair} onclick={rehearsing.on(Rehearsing::show_repair)} />
            }
        </>
    };
    html! {
        <Dialog title={if is_repair { "Repair" } else { "Rehearsal" }} wide=true {onclose} {actions}>
            <div ref={body} class="rehearsal stack">
                if let Some(reason) = &*rehearsing.0.trouble.borrow() { <div role="alert"><Note tone={Tone::Danger}>{reason}</Note></div> }
                if is_repair {
                    {repair::view(&rehearsing, rehearser)}
                } else {
                    if *has_settings { <Settings /> }
                    {results_view(&rehearsing, rehearser)}
                }
            </div>
        </Dialog>
    }
}

fn focus(within: &NodeRef, selector: &str) -> Option<()> {
    within.cast::<Element>()?.query_selector(selector).ok()??.unchecked_into::<HtmlElement>().focus().ok()
}

fn save_report(rehearsing: &Rehearsing) {
    if let Some(rehearser) = &*rehearsing.rehearser()
        && let Some(results) = rehearser.results()
    {
        let page = results.to_html(rehearser.scenario(), rehearser.repair(), &site());
        files::download(&format!("{}-rehearsal.html", files::stem(rehearser.scenario())), &page);
    }
}

/// The one sentence at the top. A screen reader says it when the work is done, not at each step.
pub(super) fn verdict(tone: Tone, is_busy: bool, text: &str, below: Html, beside: Html) -> Html {
    let (first, rest) = text.find(". ").map_or((text, ""), |end| text.split_at(end + 1));
    html! {
        <section class={classes!("verdict", tone.class())} aria-label="Verdict">
            <Icon glyph={if is_busy { Glyph::Clock } else { tone.glyph() }} />
            <div class="grow">
                <div role="status" aria-busy={is_busy.to_string()}><h3 tabindex="-1">{first}<span>{rest}</span></h3></div>
                {below}
            </div>
            {beside}
        </section>
    }
}

/// Without a rehearsal, it does not know how far it is.
pub(super) fn progress(rehearsing: &Rehearsing, so_far: Option<&Rehearsal>, doing: &'static str) -> Html {
    let counts = so_far.map(|it| (it.rows.len() as u64, it.fault_count as u64));
    let words = counts
        .map_or(doing.to_owned(), |(done, all)| format!("{} of {} tried", grouped(done), counted(all, "failure")));
    html! {
        <div class="rehearsal-progress">
            <progress aria-label="Progress" value={counts.map(|it| it.0.to_string())} max={counts.map(|it| it.1.to_string())} />
            <span class="muted small number">{words}</span>
            <Button label="Cancel" onclick={rehearsing.on(Rehearsing::cancel)} />
        </div>
    }
}

fn results_view(rehearsing: &Rehearsing, rehearser: &Rehearser) -> Html {
    let (results, is_busy, is_stale) = (rehearser.results(), rehearser.is_rehearsing(), rehearser.is_stale());
    let shown = results.filter(|results| !results.rows.is_empty() || results.is_complete());
    let worst = shown.and_then(|results| {
        let row = results.rows.first()?;
        Some((row, results.failure(row).or(row.cells.first())?))
    });
    let (tone, headline) = match (shown, rehearser.failure()) {
        (Some(results), _) => (if is_stale { Tone::Neutral } else { tone_of(results) }, results.headline()),
        (None, Some(_)) => (Tone::Warn, "This scenario cannot be rehearsed.".to_owned()),
        (None, None) if is_busy => (Tone::Neutral, "What happens if any one thing dies?".to_owned()),
        (None, None) => (Tone::Neutral, "It was cancelled before any failure was tried.".to_owned()),
    };
    let below = html! {
        <>
            if let Some((_, cell)) = worst.filter(|(_, cell)| cell.harmed.len() > 1) { <p>{cell.names()}{"."}</p> }
            if let Some(reason) = rehearser.failure().filter(|_| !rehearser.is_seeking_repair()) { <p role="alert">{heading(reason.trim_end_matches('.'))}{"."}</p> }
            if let Some(results) = shown.filter(|results| !results.is_complete() && !is_busy) {
                <p><strong>{format!("It stopped early: {} not tried.", counted((results.fault_count - results.rows.len()) as u64, "failure"))}</strong></p>
            }
            if is_busy { {progress(rehearsing, results, "Running it unharmed first")} }
        </>
    };
    let watch = worst.filter(|_| !is_busy).map(|(row, cell)| {
        let id = (row.number, cell.harm);
        html! { <Button label="Watch it happen" icon={Glyph::Play} onclick={rehearsing.on(move |it| it.play(id))} /> }
    });
    let applied = rehearser.applied_repair().filter(|_| !is_stale);
    html! {
        <>
            if is_stale {
                <Note tone={Tone::Warn}><strong>{"Out of date."}</strong>{" The scenario has changed since this rehearsal. Rehearse again to see what holds now."}</Note>
            }
            if let Some(repair) = applied {
                <div class="rehearsal-summary ok">
                    <p class="grow"><strong>{"Repaired, as one undo step. "}</strong>{repair.verdict()}</p>
                    if repair.changes.iter().any(|change| !change.is_client) {
                        <Button label="Export for WebLogic…" icon={Glyph::Download} look={Look::Primary} onclick={rehearsing.on(|it| it.show(View::Export))} />
                    }
                </div>
            }
            {verdict(tone, is_busy, &headline, below, watch.unwrap_or_default())}
            if let Some(results) = shown {
                if results.has_traffic { <Matrix /> }
                <section class="rehearsal-scope" aria-label="What was tried">
                    <h3 class="eyebrow">{"What was tried"}</h3>
                    <ul class="muted small">for sentence in results.scope() { <li>{sentence}</li> }</ul>
                </section>
            }
        </>
    }
}
