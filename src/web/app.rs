//! The frame of the page: top bar, domain tree, stage, inspector and time bar.

use std::rc::Rc;

use yew::prelude::*;

use super::advice::{AdviceButton, AdviceProvider};
use super::builder::{BuilderProvider, Invitation};
use super::compare::CompareProvider;
use super::course::{CourseBanner, CourseProvider, LessonPanel};
use super::inspector::{ErrorBanner, Inspector};
use super::lead::LedStage;
use super::panels::{Panel, PanelsProvider, use_panels};
use super::rehearsal::{RehearsalProvider, WitnessPanel};
use super::sandbox::SandboxProvider;
use super::selection::SelectionProvider;
use super::share::LinkWatcher;
use super::timebar::{DrawerProvider, Timebar};
use super::top_bar::TopBar;
use super::tree::Navigator;
use super::workspaces::SavingBanner;
use jms_sandbox_core::scenario::Scenario;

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
                <PanelsProvider><CompareProvider>
                    <BuilderProvider><RehearsalProvider><AdviceProvider>
                        <CourseProvider><DrawerProvider><PageLayout /></DrawerProvider></CourseProvider>
                    </AdviceProvider></RehearsalProvider></BuilderProvider>
                </CompareProvider></PanelsProvider>
            </SelectionProvider>
            <LinkWatcher />
        </SandboxProvider>
    }
}

#[component]
fn PageLayout() -> Html {
    let panels = use_panels();
    html! {
        <div class={classes!("app", panels.is_open(Panel::Tools).then_some("with-tools"))}>
            <TopBar />
            <div class="desk">
                <LessonPanel />
                <WitnessPanel />
                <div class="workbench">
                    if panels.is_open(Panel::Tree) { <nav class="side left" aria-label="Domain"><Navigator /><AdviceButton /></nav> }
                    <main class="centre">
                        <CourseBanner><SavingBanner /></CourseBanner>
                        <ErrorBanner />
                        <LedStage><Invitation /></LedStage>
                    </main>
                    if panels.is_open(Panel::Inspector) { <aside class="side right" aria-label="Inspector"><Inspector /></aside> }
                </div>
            </div>
            <Timebar />
        </div>
    }
}
