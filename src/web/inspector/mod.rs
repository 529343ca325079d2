//! The right panel: the settings and the live state of whatever is selected.

mod application;
mod bridge;
mod browser;
mod clients;
mod destinations;
mod findings;
mod form;
mod journey;
mod message;
mod monitor;
mod scenario;
mod servers;
mod services;
mod spring;
mod stores;
mod summary;
mod why;

use yew::prelude::*;

pub(crate) use findings::ErrorBanner;
pub(crate) use why::{MessageLink, RecentMessages};

use super::advice::{advice_notes, use_adviser, use_advising};
use super::builder::use_builder;
use super::panels::{Panel, use_panels};
use super::sandbox::use_model;
use super::selection::{Selection, use_selection, use_spotlight};
use super::widgets::{Glyph, Icon, IconButton, Menu, Tabs, finding_note};
use jms_sandbox_core::domain::{Kind, Severity};
use jms_sandbox_web::subject::{self, InspectorSubject, Live};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Monitoring,
    Configuration,
    Messages,
}

impl Tab {
    fn label(self) -> AttrValue {
        ["Monitoring", "Configuration", "Messages"][self as usize].into()
    }
}

#[component]
pub(crate) fn Inspector() -> Html {
    let (shown, selection, builder) = (use_model(), use_selection(), use_builder());
    let (adviser, advising, panels) = (use_adviser(), use_advising(), use_panels());
    let chosen = use_state_eq(|| Tab::Monitoring);
    let subject = InspectorSubject::of(&selection, &shown);
    let key = subject.as_ref().and_then(|subject| subject.key.clone());
    let findings: Vec<_> = shown.findings().iter().filter(|finding| Some(&finding.resource) == key.as_ref()).collect();
    // Another scenario begins with the explanations.
    use_effect_with((shown.scenario().name.clone(), chosen.setter()), |(_, chosen)| chosen.set(Tab::Monitoring));
    // What is wrong is mended in the form.
    use_effect_with(((*selection).clone(), findings.iter().any(|finding| finding.severity == Severity::Error)), {
        let chosen = chosen.setter();
        move |&(_, has_errors)| {
            if has_errors {
                chosen.set(Tab::Configuration);
            }
        }
    });
    let spotlight = use_spotlight();
    use_effect_with((*spotlight).clone(), {
        let chosen = chosen.clone();
        move |spot| {
            // Leaving the setting leads back to the page that had the explanation.
            let before = *chosen;
            let is_lit = spot.is_some();
            if is_lit {
                chosen.set(Tab::Configuration);
            }
            move || {
                if is_lit {
                    chosen.set(before);
                }
            }
        }
    });
    let close = {
        let selection = selection.setter();
        html! { <IconButton label="Back to the scenario" icon={Glyph::Close} onclick={move |()| selection.set(Selection::None)} /> }
    };

    if let Some(id) = selection.message() {
        let message = if let Selection::Message(message, _) = &*selection { Some(message.clone()) } else { None };
        let caption = message.as_ref().map_or("Message", |message| message.content.body.kind_name());
        return html! {
            <>
                {heading(Glyph::Message, caption, &id.to_string(), close)}
                <div key={id.0} class="inspector-body padded"><message::MessageDetails {id} {message} /><why::FindMessage /></div>
            </>
        };
    }
    let Some(subject) = subject else {
        let hide = html! { <IconButton label="Close the inspector" icon={Glyph::Close} onclick={panels.toggle(Panel::Inspector)} /> };
        return html! {
            <>
                {heading(Kind::Domain.into(), "Scenario", &shown.scenario().name, hide)}
                <div class="inspector-body"><scenario::ScenarioForm /></div>
            </>
        };
    };

    let members = if let Some(Live::Destination(members)) = &subject.live { members.clone() } else { Vec::new() };
    let offered = [
        (Tab::Monitoring, subject.live.is_some()),
        (Tab::Configuration, key.is_some()),
        (Tab::Messages, !members.is_empty()),
    ];
    let tabs: Vec<_> = offered.into_iter().filter_map(|(tab, offered)| offered.then_some(tab)).collect();
    let selected = tabs.iter().position(|tab| *tab == *chosen).unwrap_or(0);
    let tab = tabs.get(selected).copied();
    let body = match (tab, &key) {
        (Some(Tab::Configuration), Some(key)) => {
            let advice = advice_notes(&advising, &adviser, key);
            html! {
                <>
                    if !advice.is_empty() { <form::Fold title={format!("Advice ({})", advice.len())} open=false>{for advice}</form::Fold> }
                    <form::Form resource={key.clone()} />
                </>
            }
        }
        (Some(Tab::Messages), _) => html! { <browser::Browser {members} /> },
        _ => html! { <monitor::Monitor selection={(*selection).clone()} /> },
    };
    let actions = html! {
        <>
            if let Some(key) = key.as_ref().filter(|_| subject.is_whole) {
                <Menu label="Actions" icon={Glyph::More} icon_only=true>{builder.items_for(key)}</Menu>
            }
            {close}
        </>
    };
    let loose = findings.iter().filter(|finding| tab != Some(Tab::Configuration) || finding.attribute.is_none());
    let labels: Vec<_> = tabs.iter().map(|tab| tab.label()).collect();
    html! {
        <>
            {heading(subject.kind.into(), &subject.caption, &subject.name, actions)}
            if tabs.len() > 1 { <Tabs label="Inspector pages" tabs={labels} {selected} onselect={move |index: usize| chosen.set(tabs[index])} /> }
            <div key={format!("{} {} {selected}", subject.caption, subject.name)} class="inspector-body" role="tabpanel" aria-label={tab.map(Tab::label)}>
                <div class="loose-findings">{for loose.map(|finding| finding_note(finding))}</div>
                {body}
            </div>
        </>
    }
}

fn heading(glyph: Glyph, caption: &str, name: &str, actions: Html) -> Html {
    html! {
        <div class="inspector-head">
            <span class="emblem"><Icon {glyph} /></span>
            <div class="grow">
                <p class="muted small clip" title={caption.to_owned()}>{caption}</p>
                <h2 class="clip" title={name.to_owned()}>{if name.is_empty() { "Untitled" } else { name }}</h2>
            </div>
            {actions}
        </div>
    }
}
