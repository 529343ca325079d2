//! The bottom bar: time, the ledger, and a drawer with the log and the script.

mod ledger;
mod log;
mod script;
mod step_form;
mod timeline;
mod transport;

use yew::prelude::*;

use super::charts::RunCharts;
use super::hands_on::{HandsOnPanel, use_selected_client};
use super::widgets::{Button, Glyph, IconButton, Look, Tabs};
use ledger::LedgerLine;
use log::{Log, LogbookHandle, use_logbook};
use script::Script;
use timeline::Timeline;
pub(crate) use transport::clock_parts;
use transport::{ChaosSwitch, Transport};

/// One tab of the drawer. A new one needs only a line in `PANELS`.
struct Drawer {
    name: &'static str,
    view: fn(&LogbookHandle) -> Html,
}

const HANDS_ON: &str = "Hands-on";

const PANELS: &[Drawer] = &[
    Drawer { name: HANDS_ON, view: |_| html! { <HandsOnPanel /> } },
    Drawer { name: "Charts", view: |_| html! { <RunCharts /> } },
    Drawer { name: "Log", view: |logbook| html! { <Log logbook={logbook.clone()} /> } },
    Drawer { name: "Script", view: |_| html! { <Script /> } },
];

#[component]
pub(crate) fn Timebar() -> Html {
    // Here, so that it listens while the drawer is closed too.
    let logbook = use_logbook();
    let open = use_state_eq(|| None::<usize>);
    let show = {
        let open = open.setter();
        Callback::from(move |panel| open.set(panel))
    };
    let client = use_selected_client();
    use_effect_with(client, {
        let show = show.clone();
        move |client: &Option<_>| {
            if client.is_some() {
                show.emit(PANELS.iter().position(|panel| panel.name == HANDS_ON));
            }
        }
    });
    let toggle = |index: usize| {
        let next = (*open != Some(index)).then_some(index);
        show.reform(move |()| next)
    };
    html! {
        <footer class="timebar">
            if let Some(selected) = *open {
                <section class="drawer" aria-label="Drawer">
                    <div class="drawer-head">
                        <Tabs label="Drawer" tabs={PANELS.iter().map(|panel| panel.name.into()).collect::<Vec<AttrValue>>()} {selected} onselect={show.reform(Some)} />
                        <IconButton label="Close the drawer" icon={Glyph::ChevronDown} onclick={show.reform(|()| None)} />
                    </div>
                    <div class="drawer-panel" role="tabpanel" aria-label={PANELS[selected].name}>{(PANELS[selected].view)(&logbook)}</div>
                </section>
            }
            <Timeline />
            <div class="timebar-row">
                <Transport />
                <hr />
                <LedgerLine />
                <ChaosSwitch />
                <hr />
                for (index, panel) in PANELS.iter().enumerate() {
                    <Button
                        label={panel.name}
                        look={Look::Quiet}
                        pressed={*open == Some(index)}
                        onclick={toggle(index)}
                    />
                }
            </div>
        </footer>
    }
}
