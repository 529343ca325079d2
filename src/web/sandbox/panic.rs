//! After a panic: a plain panel with the scenario to download. It needs no further Rust code to work.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::{body, document, window};
use js_sys::WebAssembly::RuntimeError;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, ErrorEvent, HtmlDialogElement};

use super::opening::FRESH_QUERY;
use crate::files;
use jms_sandbox_core::scenario::Scenario;

thread_local! {
    static SCENARIO: RefCell<Option<Rc<Scenario>>> = const { RefCell::new(None) };
}

pub(super) fn remember(scenario: &Rc<Scenario>) {
    SCENARIO.set(Some(scenario.clone()));
}

pub(super) fn install() {
    std::panic::set_hook(Box::new(|panic| {
        gloo::console::error!(panic.to_string());
        show(&panic.to_string()).ok();
    }));
    // Running out of memory traps without a panic.
    let on_error = EventListener::new(&window(), "error", |event| {
        if let Some(event) =
            event.dyn_ref::<ErrorEvent>().filter(|event| event.error().is_instance_of::<RuntimeError>())
        {
            show(&event.message()).ok();
        }
    });
    on_error.forget();
}

fn show(cause: &str) -> Result<(), JsValue> {
    if document().query_selector(".rescue")?.is_some() {
        return Ok(());
    }
    let panel = add(&body(), "dialog", "rescue", "")?;
    panel.set_attribute("aria-label", "JMS Sandbox has stopped")?;
    add(&panel, "h2", "", "JMS Sandbox has stopped")?;
    add(
        &panel,
        "p",
        "",
        "This is a fault in the sandbox, not in your domain. What was stored comes back when you reload.",
    )?;
    add(&panel, "pre", "", cause)?;
    let actions = add(&panel, "div", "rescue-actions", "")?;
    add(&actions, "a", "button", "Start in a new workspace")?.set_attribute("href", FRESH_QUERY)?;
    // A link to the present address would only jump to its fragment.
    let reload = if window().location().hash()?.is_empty() { "Reload" } else { "Open my workspaces" };
    add(&actions, "a", "button", reload)?.set_attribute("href", &window().location().pathname()?)?;
    panel.unchecked_ref::<HtmlDialogElement>().show_modal()?;
    // Last, so that the panel is there even if writing the scenario is what fails.
    if let Some(scenario) = SCENARIO.take() {
        let link = files::link(&files::scenario_file_name(&scenario), &scenario.to_yaml())?;
        link.set_class_name("button primary");
        link.set_text_content(Some("Download the scenario"));
        actions.append_child(&link)?;
    }
    Ok(())
}

fn add(parent: &Element, tag: &str, class: &str, text: &str) -> Result<Element, JsValue> {
    let element = document().create_element(tag)?;
    element.set_class_name(class);
    element.set_text_content(Some(text));
    parent.append_child(&element)?;
    Ok(element)
}
