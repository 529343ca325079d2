//! The frame of the page: top bar, domain tree, stage, inspector and time bar.

use std::rc::Rc;

use yew::prelude::*;

use super::advice::{AdviceButton, AdviceProvider};
use super::builder::{BuilderProvider, Invitation};
use super::compare::CompareProvider;
use super::course::{CourseProvider, LessonPanel};
use super::inspector::{ErrorBanner, Inspector};
use super::sandbox::{SandboxProvider, use_model};
use super::selection::{Selection, SelectionProvider, use_selection};
use super::share::LinkWatcher;
use super::stage::Stage;
use super::timebar::{DrawerProvider, Timebar};
use super::top_bar::TopBar;
use super::tree::Navigator;
use super::widgets::{Glyph, Icon};
use super::workspaces::SavingBanner;
use jms_sandbox_core::scenario::Scenario;

/// Below this width the side panels lie over the stage (see `shell.css`), so they start closed.
const NARROW_PX: i32 = 900;

#[derive(PartialEq, Properties)]
pub(crate) struct AppProps {
    /// A share link's scenario, to open in place of a workspace.
    #[prop_or_default]
    pub visit: Option<Rc<Scenario>>,
}

#[component]
pub(crate) fn App(props: &AppProps) -> Html {
    html! {
        <SandboxProvider visit={props.visit.clone()}>
            <SelectionProvider>
                <CompareProvider>
                    <BuilderProvider><AdviceProvider><CourseProvider><DrawerProvider><PageLayout /></DrawerProvider></CourseProvider></AdviceProvider></BuilderProvider>
                </CompareProvider>
            </SelectionProvider>
            <LinkWatcher />
        </SandboxProvider>
    }
}

#[component]
fn PageLayout() -> Html {
    let is_wide = || gloo::utils::document_element().client_width() > NARROW_PX;
    let (tree_open, inspector_open) = (use_state_eq(is_wide), use_state_eq(is_wide));
    let selection = use_selection();
    use_effect_with((*selection).clone(), {
        let inspector_open = inspector_open.clone();
        move |selection| {
            if *selection != Selection::None {
                inspector_open.set(true);
            }
        }
    });
    html! {
        <div class="app">
            <TopBar tree_open={tree_open.clone()} inspector_open={inspector_open.clone()} />
            <div class="desk">
                <LessonPanel tree_open={tree_open.clone()} inspector_open={inspector_open.clone()} />
                <div class="workbench">
                    if *tree_open { <nav class="side left" aria-label="Domain"><Navigator /><AdviceButton /></nav> }
                    <main class="centre">
                        <SavingBanner />
                        <Caption />
                        <ErrorBanner />
                        <div class="stage-slot">
                            <Stage />
                            <Invitation />
                        </div>
                    </main>
                    if *inspector_open { <aside class="side right" aria-label="Inspector"><Inspector /></aside> }
                </div>
            </div>
            <Timebar />
        </div>
    }
}

/// The scenario's sentence on what to look at or try.
#[component]
fn Caption() -> Html {
    let shown = use_model();
    let description = &shown.scenario().description;
    html! { if !description.is_empty() { <p class="caption"><Icon glyph={Glyph::Bulb} />{description}</p> } }
}
