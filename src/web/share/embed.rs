//! The page within another's iframe: the stage, its caption, its knobs and the play controls. It stores nothing.

use std::rc::Rc;

use yew::prelude::*;

use super::{fragment, site};
use crate::compare::{Clock, PlayControls, SideBySide};
use crate::lead::LedStage;
use crate::sandbox::{SandboxProvider, use_controls, use_model};
use crate::selection::SelectionProvider;
use crate::widgets::{Glyph, Icon};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::scenario::link::LinkMode;
use jms_sandbox_core::study::compare::Comparison;
use jms_sandbox_web::workspace::workspace_name;

#[derive(PartialEq, Properties)]
pub(super) struct EmbedProps {
    pub scenario: Rc<Scenario>,
}

#[component]
pub(super) fn Embed(EmbedProps { scenario }: &EmbedProps) -> Html {
    let name = workspace_name(&scenario.name);
    use_effect_with(name.to_owned(), |name| gloo::utils::document().set_title(&format!("{name} · JMS Sandbox")));
    let comparison = use_memo((), |()| Comparison::of(scenario.clone()).ok().map(Rc::new));
    let title = html! { <h1 class="clip">{name}</h1> };
    html! {
        if let Some(comparison) = &*comparison {
            <main class="embed">{title}<SideBySide comparison={comparison.clone()} lesson={Some(scenario.description.clone()).filter(|text| !text.is_empty())}>{way_out()}</SideBySide></main>
        } else {
            <SandboxProvider visit={scenario.clone()}>
                <SelectionProvider><main class="embed">{title}<OneRun scenario={scenario.clone()} /></main></SelectionProvider>
            </SandboxProvider>
        }
    }
}

fn way_out() -> Html {
    let href = site() + &fragment().replacen(LinkMode::Embed.prefix(), LinkMode::Page.prefix(), 1);
    html! { <a {href} target="_blank">{"Open in JMS Sandbox"}</a> }
}

#[component]
fn OneRun(EmbedProps { scenario }: &EmbedProps) -> Html {
    let (sandbox, shown) = (use_controls(), use_model());
    let (restarted, played, sped) = (sandbox.clone(), sandbox.clone(), sandbox.clone());
    let first = scenario.clone();
    html! {
        <>
            if let Some(error) = shown.obstacle().or(shown.topology().errors().next()) {
                <p class="banner" role="alert">
                    <Icon glyph={Glyph::Error} />
                    {format!("{} {error}", if shown.can_run() { "A deployment failed." } else { "This domain cannot run." })}
                </p>
            }
            <LedStage><></></LedStage>
            <div class="embed-bar">
                <PlayControls
                    is_playing={sandbox.is_playing()}
                    speed={sandbox.speed()}
                    onrestart={move |()| restarted.visit_with(Scenario::clone(&first), restarted.is_playing())}
                    onplay={move |on| if on { played.play() } else { played.pause() }}
                    onspeed={move |speed| sped.set_speed(speed)}
                >
                    <Clock />
                </PlayControls>
                {way_out()}
            </div>
        </>
    }
}
