//! The bottom bar: time, the ledger, and a drawer with the log and the script.

mod caption_form;
mod ledger;
mod log;
mod script;
mod step_form;
mod timeline;
mod transport;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::charts::RunCharts;
use super::hands_on::{HandsOnPanel, use_selected_client};
use super::lab::LabPanel;
use super::panels::{Panel, use_panels};
use super::widgets::{Button, Glyph, IconButton, Look, Tabs};
use ledger::LedgerLine;
use log::{Log, LogbookHandle, use_logbook};
use script::Script;
pub(crate) use step_form::StepForm;
use timeline::Timeline;
use transport::{ChaosSwitch, Transport};

/// One tab of the drawer. A new one needs only a line in `PANELS`.
struct Drawer {
    name: &'static str,
    view: fn(&LogbookHandle) -> Html,
}

pub(crate) const HANDS_ON: &str = "Hands-on";
/// Its button is in the top bar.
pub(crate) const LOAD_LAB: &str = "Load lab";

const PANELS: &[Drawer] = &[
    Drawer { name: HANDS_ON, view: |_| html! { <HandsOnPanel /> } },
    Drawer { name: LOAD_LAB, view: |_| html! { <LabPanel /> } },
    Drawer { name: "Charts", view: |_| html! { <RunCharts /> } },
    Drawer { name: "Log", view: |logbook| html! { <Log logbook={logbook.clone()} /> } },
    Drawer { name: "Script", view: |_| html! { <Script /> } },
];

/// The name of the panel that the drawer shows.
pub(crate) type OpenPanel = UseStateHandle<Option<&'static str>>;

#[hook]
pub(crate) fn use_open_panel() -> OpenPanel {
    use_context().expect("a DrawerProvider is above every panel")
}

#[component]
pub(crate) fn DrawerProvider(props: &yew::html::ChildrenProps) -> Html {
    let open = use_state_eq(|| None);
    html! { <ContextProvider<OpenPanel> context={open}>{props.children.clone()}</ContextProvider<OpenPanel>> }
}

#[component]
pub(crate) fn Timebar() -> Html {
    // Here, so that it listens while the drawer is closed too.
    let logbook = use_logbook();
    let (open, tall) = (use_open_panel(), use_state(|| false));
    let show = {
        let open = open.setter();
        Callback::from(move |panel| open.set(panel))
    };
    let client = use_selected_client();
    use_effect_with(client, {
        let show = show.clone();
        move |client: &Option<_>| {
            if client.is_some() {
                show.emit(Some(HANDS_ON));
            }
        }
    });
    let toggle = |name| {
        let next = (*open != Some(name)).then_some(name);
        show.reform(move |()| next)
    };
    let (is_tall, panels) = (*tall, use_panels());
    let (has_tools, row) = (panels.is_open(Panel::Tools), use_node_ref());
    // The button goes, so the focus moves on to what has come in its place.
    let was_asked = use_mut_ref(|| false);
    let show_tools = {
        let was_asked = was_asked.clone();
        panels.toggle(Panel::Tools).reform(move |()| _ = was_asked.replace(true))
    };
    use_effect_with((has_tools, row.clone()), move |(_, row)| {
        let first = row
            .cast::<Element>()
            .filter(|_| was_asked.take())
            .and_then(|row| row.query_selector(".timebar-tools button").ok()?);
        first.map(|button| button.unchecked_into::<HtmlElement>().focus());
    });
    html! {
        <footer class="timebar">
            if let Some(selected) = PANELS.iter().position(|panel| Some(panel.name) == *open) {
                <section class={classes!("drawer", is_tall.then_some("tall"))} aria-label="Drawer">
                    <div class="drawer-head">
                        <Tabs label="Drawer" tabs={PANELS.iter().map(|panel| panel.name.into()).collect::<Vec<AttrValue>>()} {selected}
                            onselect={show.reform(|index: usize| Some(PANELS[index].name))} />
                        <IconButton label="Enlarge the drawer" icon={Glyph::Fit} pressed={is_tall} onclick={move |()| tall.set(!is_tall)} />
                        <IconButton label="Close the drawer" icon={Glyph::ChevronDown} onclick={show.reform(|()| None)} />
                    </div>
                    <div class="drawer-panel" role="tabpanel" aria-label={PANELS[selected].name}>{(PANELS[selected].view)(&logbook)}</div>
                </section>
            }
            if has_tools { <Timeline /> }
            <div class="timebar-row" ref={row}>
                <Transport {has_tools} is_presenting={panels.is_presenting()} />
                <hr />
                <LedgerLine />
                if has_tools {
                    <div class="timebar-tools">
                        <ChaosSwitch />
                        <hr />
                        for panel in PANELS.iter().filter(|panel| panel.name != LOAD_LAB) {
                            <Button label={panel.name} look={Look::Quiet} pressed={*open == Some(panel.name)} onclick={toggle(panel.name)} />
                        }
                    </div>
                } else if !panels.is_presenting() {
                    <Button label="All tools" title="The timeline, charts, the log, the script and more" icon={Glyph::More} look={Look::Quiet} onclick={show_tools} />
                }
            </div>
        </footer>
    }
}
