//! Share links: making them, and opening them as a page or in an iframe. `scenario::link` has the format.

mod copyable;
mod course;
mod dialog;
mod embed;

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::window;
use wasm_bindgen::JsValue;
use yew::prelude::*;

pub(crate) use copyable::Copyable;
pub(crate) use course::CourseShare;
pub(crate) use dialog::{ShareButton, ShareDialog};

use super::app::App;
use super::sandbox::use_controls;
use super::widgets::{Button, Dialog, Look, Note, Tone};
use embed::Embed;
use jms_sandbox_core::scenario::link::{self, LinkError, LinkMode};

const REFUSED: &str = "This link cannot be opened";

pub(crate) fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// The page's address, without query or fragment.
pub(crate) fn site() -> String {
    let address = window().location().href().unwrap_or_default();
    address.split(['?', '#']).next().unwrap_or_default().to_owned()
}

fn on_new_fragment(hear: impl Fn() + 'static) -> EventListener {
    EventListener::new(&window(), "hashchange", move |_| hear())
}

/// The root of the page: the address decides what it is.
#[component]
pub(crate) fn Entrance() -> Html {
    let link = LinkMode::of(&fragment()).map(|mode| (mode, link::decode(&fragment()).map(Rc::new)));
    // The full page has `LinkWatcher`. The others have nothing to lose by starting again.
    let is_full_page = matches!(link, None | Some((LinkMode::Page, Ok(_))));
    use_memo((), |()| (!is_full_page).then(|| on_new_fragment(|| drop(window().location().reload()))));
    match link {
        None => html! { <App /> },
        Some((LinkMode::Page, Ok(visit))) => html! { <App {visit} /> },
        Some((LinkMode::Embed, Ok(scenario))) => html! { <Embed {scenario} /> },
        Some((mode, Err(error))) => html! {
            <main class="refused-link stack">
                <h1>{REFUSED}</h1>
                <Note tone={Tone::Danger}>{error.to_string()}</Note>
                <p><a class="button primary" href={site()} target={(mode == LinkMode::Embed).then_some("_blank")}>{"Open JMS Sandbox"}</a></p>
            </main>
        },
    }
}

/// Visits a link that is pasted into an open tab, and takes the link out of the address when its visit ends.
#[component]
pub(crate) fn LinkWatcher() -> Html {
    let (sandbox, refusal) = (use_controls(), use_state_eq(|| None::<LinkError>));
    let shows_link = use_mut_ref(|| LinkMode::of(&fragment()).is_some());
    use_effect_with(sandbox.is_visiting(), {
        let shows_link = shows_link.clone();
        move |is_visiting| {
            if !is_visiting && shows_link.replace(false) {
                forget_fragment();
            }
        }
    });
    let refuse = refusal.setter();
    use_memo((), |()| {
        on_new_fragment(move || match LinkMode::of(&fragment()).map(|_| link::decode(&fragment())) {
            Some(Ok(scenario)) => {
                shows_link.replace(true);
                refuse.set(None);
                sandbox.visit(scenario);
            }
            Some(Err(error)) => {
                forget_fragment();
                refuse.set(Some(error));
            }
            // The browser's back button.
            None if shows_link.replace(false) => sandbox.leave_visit(),
            None => {}
        })
    });
    let Some(error) = (*refusal).clone() else { return Html::default() };
    let onclose = Callback::from(move |()| refusal.set(None));
    html! {
        <Dialog title={REFUSED} onclose={&onclose} onsubmit={&onclose} actions={html! { <Button label="OK" look={Look::Primary} submit=true /> }}>
            <Note tone={Tone::Danger}>{error.to_string()}</Note>
            <p class="muted">{"What you had open is as it was."}</p>
        </Dialog>
    }
}

pub(crate) fn forget_fragment() {
    if let Ok(history) = window().history() {
        history.replace_state_with_url(&JsValue::NULL, "", Some(&site())).ok();
    }
}
