//! The comparison itself: two stages over their charts. It fills the window, and the page's own run waits meanwhile.

use std::rc::Rc;

use yew::prelude::*;

use super::pair::{Pair, SIDES};
use super::{Clock, PlayControls};
use crate::charts::charts;
use crate::sandbox::{Sandbox, Update, use_live, use_sandbox};
use crate::selection::SelectionProvider;
use crate::stage::Stage;
use crate::widgets::{Dialog, Glyph, Icon, grouped};
use jms_sandbox_core::sim::compare::{Comparison, worded};
use jms_sandbox_core::sim::ledger::Figure;
use jms_sandbox_core::sim::series::ChartedRun;
use jms_sandbox_web::player::Speed;
use jms_sandbox_web::workspace::workspace_name;

/// A longer value does not fit a legend, which then says only A or B.
const MOST_LEGEND_CHARS: usize = 14;

#[derive(PartialEq, Properties)]
pub(super) struct CompareViewProps {
    pub comparison: Rc<Comparison>,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn CompareView(CompareViewProps { comparison, onclose }: &CompareViewProps) -> Html {
    let page = use_sandbox();
    use_effect_with((page, onclose.clone()), |(page, onclose)| {
        let (page, was_playing, onclose) = (page.clone(), page.is_playing(), onclose.clone());
        page.pause();
        // A link that is pasted meanwhile must not open unseen.
        let subscription = page.subscribe(move |update| {
            if matches!(update, Update::NewHistory) {
                onclose.emit(());
            }
        });
        move || {
            drop(subscription);
            if was_playing {
                page.play();
            }
        }
    });
    let render = use_force_update();
    // How often it was restarted, and the controls that it began with.
    let round = use_state(|| (0_u32, true, Speed::Times(1.0)));
    let pair = use_memo(*round, |&(_, is_playing, speed)| {
        Pair::start(comparison, is_playing, speed, Callback::from(move |()| render.force_update()))
    });
    let (is_playing, speed, number) = (pair.is_playing.get(), pair.speed.get(), round.0);
    let onrestart = move |()| round.set((number + 1, is_playing, speed));
    let (played, sped) = (pair.clone(), pair.clone());

    let Comparison { resource, attribute, variants, lesson } = &**comparison;
    let (scenario, values) = (&variants[0].scenario, variants.each_ref().map(|variant| worded(&variant.value)));
    let is_short = values.iter().all(|value| value.chars().count() <= MOST_LEGEND_CHARS);
    let is_word = values.iter().all(|value| value.starts_with(char::is_alphabetic));
    let names = [0, 1].map(|side| match (is_short, is_word) {
        (true, true) => values[side].clone(),
        (true, false) => format!("{} ({})", SIDES[side], values[side]),
        (false, _) => SIDES[side].to_owned(),
    });
    // Components hold on to the sandbox that they were made under, so a restart makes them anew.
    let under = |side: usize, children: Html| {
        html! { <ContextProvider<Sandbox> key={format!("{number}-{side}")} context={pair.sides[side].clone()}>{children}</ContextProvider<Sandbox>> }
    };
    let side = |side: usize| {
        html! {
            <section class={format!("compare-side series-{side}")} aria-label={format!("Side {}", SIDES[side])}>
                <h3>
                    <span class="side-letter">{SIDES[side]}</span>
                    <span class="clip muted">{attribute.label()}</span>
                    <mark class="clip" title={values[side].clone()}>{&values[side]}</mark>
                    <Totals />
                </h3>
                <SelectionProvider><Stage label={format!("Stage {}", SIDES[side])} /></SelectionProvider>
            </section>
        }
    };
    let facts = format!(
        "“{}”, on one clock with seed {}. Only this setting of the {} “{}” differs.",
        workspace_name(&scenario.name),
        scenario.seed,
        resource.kind.noun(),
        resource.name
    );
    html! {
        <Dialog title={format!("Compare {}", attribute.label())} {onclose}>
            <div class="compare">
                <div class="compare-bar">
                    <PlayControls {is_playing} {speed} {onrestart} onplay={move |on| played.set_playing(on)} onspeed={move |speed| sped.set_speed(speed)}>
                        {under(0, html! { <Clock /> })}
                    </PlayControls>
                    <div class="grow">
                        if !lesson.is_empty() { <p class="row"><Icon glyph={Glyph::Bulb} />{*lesson}</p> }
                        <p class="muted small">{facts}{" What you do on one stage is done on both."}</p>
                    </div>
                    <p class="compare-remark small" role="status">{pair.remark.borrow().clone()}</p>
                </div>
                <div class="compare-sides">{for [0, 1].map(|index| under(index, side(index)))}</div>
                <div class="compare-charts">{under(1, html! { <PairCharts first={pair.sides[0].clone()} {names} /> })}</div>
            </div>
        </Dialog>
    }
}

#[component]
fn Totals() -> Html {
    let shown = use_live();
    let figures = shown.figures();
    let held = [Figure::Waiting, Figure::InFlight, Figure::Stranded].map(|figure| figures.count(figure)).iter().sum();
    let total = |count: u64, label: &str, is_bad: bool| {
        html! { <span class={(is_bad && count > 0).then_some("danger")}><strong>{grouped(count)}</strong>{" "}{label}{" "}</span> }
    };
    html! {
        <span class="compare-totals small number">
            {total(figures.count(Figure::Sent), "sent", false)}
            {total(figures.count(Figure::Failed), "failed", true)}
            {total(held, "held", false)}
            {total(figures.count(Figure::Consumed), "consumed", false)}
            for (figure, label) in [(Figure::Expired, "expired"), (Figure::Discarded, "discarded")] {
                if figures.count(figure) > 0 { {total(figures.count(figure), label, true)} }
            }
            {total(figures.count(Figure::Lost), "lost", true)}
        </span>
    }
}

#[derive(PartialEq, Properties)]
struct ChartsProps {
    first: Sandbox,
    names: [String; 2],
}

/// It renders with the second side, which is always shown last.
#[component]
fn PairCharts(ChartsProps { first, names }: &ChartsProps) -> Html {
    let (first, second) = (first.shown(), use_live());
    charts(&[ChartedRun { name: &names[0], simulation: &first }, ChartedRun { name: &names[1], simulation: &second }])
}
