//! The comparison itself: its stages over their figures. On the page it fills the window, and the page's own run waits.

use std::rc::Rc;

use yew::prelude::*;

use super::figures::{Figures, Totals};
use super::sides::Sides;
use super::{Clock, CompareDialog, PlayControls, use_compare_opener};
use crate::files;
use crate::lead::{Knobs, Turned};
use crate::sandbox::{Sandbox, use_paused_page, use_sandbox};
use crate::selection::SelectionProvider;
use crate::share::ShareDialog;
use crate::stage::Stage;
use crate::widgets::{Button, Dialog, Glyph, Icon, IconButton};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::study::compare::{Comparison, LETTERS};
use jms_sandbox_web::player::Speed;
use jms_sandbox_web::workspace::workspace_name;

/// A longer name does not fit a legend, which then says only A or B.
const MOST_LEGEND_CHARS: usize = 14;

#[derive(PartialEq, Properties)]
pub(super) struct CompareViewProps {
    pub comparison: Rc<Comparison>,
    pub is_own: bool,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn CompareView(CompareViewProps { comparison, is_own, onclose }: &CompareViewProps) -> Html {
    let (page, open, is_sharing) = (use_sandbox(), use_compare_opener(), use_state(|| false));
    use_paused_page(onclose);
    let Comparison { scenario, sides, setting } = &**comparison;
    let title = match (setting, &sides[..]) {
        (_, [only]) => format!("One run: {}", only.name),
        (Some((_, attribute)), _) if *is_own => format!("Compare {}", attribute.label()),
        _ => workspace_name(&scenario.name).to_owned(),
    };
    let sharing = |is_on| {
        let is_sharing = is_sharing.setter();
        move |()| is_sharing.set(is_on)
    };
    let [edited, opened, saved] = [(); 3].map(|()| scenario.clone());
    let lesson = Some(scenario.description.clone())
        .filter(|text| !text.is_empty() && sides.len() > 1 && (!is_own || page.is_visiting()));
    html! {
        <>
            <Dialog {title} {onclose}>
                <SideBySide comparison={comparison.clone()} {lesson}>
                    if *is_own && sides.len() > 1 {
                        <Button label="Edit variants" title="Change or add variants, and keep them in this workspace" icon={Glyph::Edit}
                            onclick={move |()| open.set(Some(CompareDialog::Editor(edited.compare.clone())))} />
                    } else {
                        <Button label="Open as a workspace" icon={Glyph::Folder} onclick={move |()| page.create_workspace(Scenario::clone(&opened), true)} />
                    }
                    <IconButton label="Save as YAML" icon={Glyph::Download} onclick={move |()| files::download_scenario(&saved)} />
                    <IconButton label="Share this" title="Share a link, or embed in a page" icon={Glyph::Share} onclick={sharing(true)} />
                </SideBySide>
            </Dialog>
            if *is_sharing { <ShareDialog scenario={scenario.clone()} onclose={sharing(false)} /> }
        </>
    }
}

fn legend_names(comparison: &Comparison) -> Vec<String> {
    let names = || comparison.sides.iter().map(|side| &side.name);
    let is_short = names().all(|name| name.chars().count() <= MOST_LEGEND_CHARS);
    let is_word = names()
        .all(|name| name.starts_with(char::is_alphabetic) && names().filter(|other| *other == name).count() == 1);
    let in_legend = |(name, letter): (&String, &str)| match (is_short, is_word) {
        _ if comparison.sides.len() == 1 => String::new(),
        (true, true) => name.clone(),
        (true, false) => format!("{letter} ({name})"),
        (false, _) => letter.to_owned(),
    };
    names().zip(LETTERS).map(in_legend).collect()
}

#[derive(PartialEq, Properties)]
pub(crate) struct SideBySideProps {
    pub comparison: Rc<Comparison>,
    #[prop_or_default]
    pub lesson: Option<String>,
    /// At the end of the bar.
    pub children: Html,
}

#[component]
pub(crate) fn SideBySide(SideBySideProps { comparison, lesson, children }: &SideBySideProps) -> Html {
    let render = use_force_update();
    // How often it was restarted, and the controls that it began with.
    let round = use_state(|| (0_u32, true, Speed::Times(1.0)));
    let sides = use_memo(*round, |&(_, is_playing, speed)| {
        Sides::start(comparison, is_playing, speed, Callback::from(move |()| render.force_update()))
    });
    let (is_playing, speed, number, count) = (sides.is_playing.get(), sides.speed.get(), round.0, sides.all.len());
    let onrestart = move |()| round.set((number + 1, is_playing, speed));
    let [played, sped, ended] = [(); 3].map(|()| sides.clone());
    // Components hold on to the sandbox that they were made under, so a restart makes them anew.
    let under = |side: usize, children: Html| {
        html! { <ContextProvider<Sandbox> key={format!("{number}-{side}")} context={sides.all[side].clone()}>{children}</ContextProvider<Sandbox>> }
    };
    let side = |index: usize| {
        let (side, letter) = (&comparison.sides[index], LETTERS[index]);
        let only_label = comparison
            .setting
            .as_ref()
            .map(|(_, attribute)| attribute.label())
            .filter(|_| side.description.ends_with(&side.name));
        html! {
            <section class={format!("compare-side series-{index}")} aria-label={format!("Side {letter}")}>
                <div class="side-head">
                    <h3>
                        if count > 1 { <span class="side-letter">{letter}</span> }
                        <mark class="clip" title={side.name.clone()}>{&side.name}</mark>
                        <span class="grow clip muted small" title={side.description.clone()}>{only_label.as_ref().unwrap_or(&side.description)}</span>
                    </h3>
                    <Totals />
                </div>
                <SelectionProvider><Stage label={format!("Stage {letter}")} /></SelectionProvider>
            </section>
        }
    };
    let scenario = &comparison.scenario;
    let facts = format!("Seed {}.", scenario.seed);
    let shared =
        if count > 1 { " All meet the same traffic, and what you do on one stage is done on all." } else { "" };
    let more =
        html! { <IconButton label="Jump to the end" icon={Glyph::End} onclick={move |()| ended.jump_to_end()} /> };
    let told = sides.clone();
    let onturn = Callback::from(move |turn: Turned| told.say(Some(turn.caption).filter(|caption| !caption.is_empty())));
    let named: Vec<_> = sides.all.iter().cloned().zip(legend_names(comparison)).collect();
    html! {
        <div class="compare" style={format!("--sides:{count}")}>
            <div class="compare-bar">
                <PlayControls {is_playing} {speed} {onrestart} {more} onplay={move |on| played.set_playing(on)} onspeed={move |speed| sped.set_speed(speed)}>
                    {under(0, html! { <Clock /> })}
                </PlayControls>
                <div class="grow">
                    if let Some(lesson) = lesson { <p class="row"><Icon glyph={Glyph::Bulb} />{lesson}</p> }
                    <p class="compare-remark small" role="status">{sides.remark.borrow().clone()}</p>
                    <p class="muted small">{facts}{shared}</p>
                </div>
                <div class="stack tight">
                    <div class="row">{children.clone()}</div>
                    <>{for [under(0, html! { <Knobs {onturn} /> })]}</>
                </div>
            </div>
            <div class="compare-sides">{for (0..count).map(|index| under(index, side(index)))}</div>
            {under(count - 1, html! { <Figures sides={named} /> })}
        </div>
    }
}
