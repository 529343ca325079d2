//! How components reach the sandbox, and choose how often it makes them render.

use std::rc::Rc;

use yew::prelude::*;

use super::overlay::Overlay;
use super::{Sandbox, SandboxState, Signal, Update};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;

#[derive(PartialEq, Properties)]
pub(crate) struct SandboxProviderProps {
    /// Opens on a visit to this scenario, and leaves storage alone.
    #[prop_or_default]
    pub visit: Option<Rc<Scenario>>,
    pub children: Html,
}

/// Owns the sandbox, and draws its questions above the children.
#[component]
pub(crate) fn SandboxProvider(props: &SandboxProviderProps) -> Html {
    let sandbox = use_memo((), |()| Sandbox::start(props.visit.as_deref().cloned()));
    // The page waits for its first workspace, so that nothing is done to a run that is about to be replaced.
    let is_open = use_state_eq(|| false);
    use_memo((), |()| {
        let is_open = is_open.setter();
        sandbox.0.model_changed.listen(Callback::from(move |()| is_open.set(true)))
    });
    html! {
        <ContextProvider<Sandbox> context={(*sandbox).clone()}>
            if *is_open { {props.children.clone()} } else { <p class="opening muted">{"Opening your workspace…"}</p> }
            <Overlay />
        </ContextProvider<Sandbox>>
    }
}

/// The handle alone; it never causes a render.
#[hook]
pub(crate) fn use_sandbox() -> Sandbox {
    use_context().expect("a SandboxProvider is above every component")
}

/// The shown simulation. Renders again when its scenario, model or topology changes.
#[hook]
pub(crate) fn use_model() -> Rc<Simulation> {
    use_signal(|state| &state.model_changed).shown()
}

/// The shown simulation. Renders again about 8 times a second while it runs, and at once after a command, step or edit.
#[hook]
pub(crate) fn use_live() -> Rc<Simulation> {
    use_signal(|state| &state.state_changed).shown()
}

/// The handle. Renders again when playing, the speed, the workspace, its saving, or what can be undone changes.
#[hook]
pub(crate) fn use_controls() -> Sandbox {
    use_signal(|state| &state.controls_changed)
}

/// The page's run waits for as long as the component lives. `onleave` hears when another run takes its place, as when a
/// link is pasted, which must not open unseen.
#[hook]
pub(crate) fn use_paused_page(onleave: &Callback<()>) {
    let (page, onleave) = (use_sandbox(), onleave.clone());
    use_effect_with((), move |()| {
        let was_playing = page.is_playing();
        page.pause();
        let subscription = page.subscribe(move |update| {
            if matches!(update, Update::NewHistory) {
                onleave.emit(());
            }
        });
        move || {
            drop(subscription);
            if was_playing {
                page.play();
            }
        }
    });
}

#[hook]
pub(super) fn use_signal(signal: fn(&SandboxState) -> &Signal<()>) -> Sandbox {
    let sandbox = use_sandbox();
    let render = use_force_update();
    // Not an effect, which would miss a change between the first render and its commit.
    use_memo((), |()| signal(&sandbox.0).listen(Callback::from(move |()| render.force_update())));
    sandbox
}
