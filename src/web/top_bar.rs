//! The bar across the top: the doors, the workspace menu, undo and redo, sharing, presenting and the theme.

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::course::LearnButton;
use super::interop::Importer;
use super::lab::LabButton;
use super::panels::{Panel, use_panels};
use super::presenter::PresenterSwitch;
use super::rehearsal::RehearseButton;
use super::sandbox::{Sandbox, use_controls};
use super::share::ShareButton;
use super::theme::ThemeSwitch;
use super::widgets::{Button, Dialog, Glyph, IconButton};
use super::workspaces::{ExamplesButton, Workspaces};

#[component]
pub(crate) fn TopBar() -> Html {
    let panels = use_panels();
    let (has_tools, has_inspector) = (panels.is_open(Panel::Tools), panels.is_open(Panel::Inspector));
    html! {
        <header class="top-bar">
            <h1 class="brand"><img src="static/icon.svg" alt="" /><span>{"JMS Sandbox"}</span></h1>
            <div class="doors">
                <LearnButton />
                <Button label="Build" title="The domain tree: add and change servers, destinations and clients" icon={Glyph::Blocks}
                    pressed={panels.is_open(Panel::Tree)} onclick={panels.toggle(Panel::Tree)} />
                <Importer />
                <RehearseButton />
                <ExamplesButton />
                if has_tools { <span class="wide-only"><LabButton /></span> }
            </div>
            <hr />
            <Workspaces />
            <span class="grow" />
            <UndoRedo {has_tools} />
            <ShareButton />
            if has_tools {
                <IconButton label={if has_inspector { "Hide the inspector" } else { "Show the inspector" }} icon={Glyph::PanelRight} onclick={panels.toggle(Panel::Inspector)} />
            }
            <PresenterSwitch />
            <ThemeSwitch />
            <About />
        </header>
    }
}

#[derive(PartialEq, Properties)]
struct UndoProps {
    /// Without them, the buttons wait until there is something to undo.
    has_tools: bool,
}

#[component]
fn UndoRedo(&UndoProps { has_tools }: &UndoProps) -> Html {
    let sandbox = use_controls();
    use_effect_with(sandbox.clone(), |sandbox| {
        let (sandbox, options) = (sandbox.clone(), EventListenerOptions::enable_prevent_default());
        let listener = EventListener::new_with_options(&gloo::utils::document(), "keydown", options, move |event| {
            if let Some(event) = event.dyn_ref() {
                undo_by_key(&sandbox, event);
            }
        });
        move || drop(listener)
    });
    let call = |action: fn(&Sandbox)| {
        let sandbox = sandbox.clone();
        move |()| action(&sandbox)
    };
    html! {
        if has_tools || sandbox.can_undo() || sandbox.can_redo() {
            <IconButton label="Undo" title="Undo (Ctrl+Z)" icon={Glyph::Undo} disabled={!sandbox.can_undo()} onclick={call(Sandbox::undo)} />
            <IconButton label="Redo" title="Redo (Ctrl+Shift+Z)" icon={Glyph::Redo} disabled={!sandbox.can_redo()} onclick={call(Sandbox::redo)} />
        }
    }
}

fn undo_by_key(sandbox: &Sandbox, event: &KeyboardEvent) {
    // A text field keeps its own undo, and a dialog must not have the domain change under it.
    let keeps_keys = |target: Element| {
        matches!(
            target.closest("input:not([type=checkbox], [type=radio], [type=range]), textarea, dialog"),
            Ok(Some(_))
        )
    };
    if !(event.ctrl_key() || event.meta_key()) || event.target_dyn_into::<Element>().is_some_and(keeps_keys) {
        return;
    }
    match (event.key().to_lowercase().as_str(), event.shift_key()) {
        ("z", false) => sandbox.undo(),
        ("z", true) | ("y", false) => sandbox.redo(),
        _ => return,
    }
    event.prevent_default();
}

#[component]
fn About() -> Html {
    let open = use_state(|| false);
    let show = |shown: bool| {
        let open = open.clone();
        move |()| open.set(shown)
    };
    html! {
        <>
            <IconButton label="About" icon={Glyph::Info} onclick={show(true)} />
            if *open {
                <Dialog title="About JMS Sandbox" onclose={show(false)}>
                    <p>{"A JMS broker with WebLogic-style clustering that runs in this tab. Build a domain, watch its \
                        messages move, break it, and ask of any message why it went where it did."}</p>
                    <p>{"Your workspaces and their persistent messages stay in this browser. The page sends nothing anywhere."}</p>
                    <p><strong>{"This is an independent simulator, not Oracle's product."}</strong>
                        {" It is not affiliated with or endorsed by Oracle and holds none of its code. \
                        Oracle, Java and WebLogic are trademarks of Oracle or its affiliates."}</p>
                    <p class="muted small">{concat!("Version ", env!("CARGO_PKG_VERSION"), " · ", env!("CARGO_PKG_LICENSE"))}</p>
                </Dialog>
            }
        </>
    }
}
