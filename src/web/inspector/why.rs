//! Answers to "why?" for whatever is selected, the way from a reason to its setting, and ways to pick a message.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use super::monitor::block;
use super::subject::{InspectorSubject, Live};
use crate::sandbox::{use_live, use_model, use_sandbox};
use crate::selection::{Selection, Spot, use_selection, use_spotlight};
use crate::widgets::{Button, Glyph, Icon, Note, Tone, grouped, rule_tag, typed};
use jms_sandbox_core::domain::{Kind, ResourceKey};
use jms_sandbox_core::explain::{
    Answer, Explainer, Reason, RecentList, Setting, why_behind, why_server, why_stopped, why_stores,
};
use jms_sandbox_core::jms::MessageId;

#[derive(PartialEq, Properties)]
pub(super) struct WhyProps {
    pub selection: Selection,
}

/// With nothing selected, it tells of every send.
#[component]
pub(super) fn Why(props: &WhyProps) -> Html {
    let (shown, sandbox) = (use_live(), use_sandbox());
    let recent = sandbox.recent();
    let mut explainer = Explainer::new(&shown, &recent);
    let Some(InspectorSubject { live, key, name, kind, .. }) = InspectorSubject::of(&props.selection, &shown) else {
        return explainer.why_shared(&|_, _| true).map(|answer| answer_box(&answer)).unwrap_or_default();
    };
    let client = shown.clients().into_iter().find(|client| client.name == name && client.kind == kind);
    let is_it = |other: Option<&ResourceKey>| other == key.as_ref();
    let answer = match (live, &client) {
        (Some(Live::Destination(members)), _) if members.len() == 1 => Some(explainer.why_member(members[0])),
        (Some(Live::Destination(members)), _) => explainer.why_members(&members),
        (Some(Live::Server(id)), _) => why_server(&shown, id),
        (Some(Live::JmsServers(ids)), _) => why_stopped(&shown, &ids),
        (Some(Live::Stores(ids)), _) => why_stores(&shown, &ids),
        (_, Some(client)) if kind == Kind::Producer => explainer.why_shared(&|_, app| app == Some(client.app)),
        (_, Some(client)) => Some(explainer.why_idle(client)),
        _ if kind == Kind::ConnectionFactory => {
            explainer.why_shared(&|_, app| app.is_some_and(|app| is_it(shown.factory_key(app))))
        }
        _ => None,
    };
    html! {
        <>
            {client.as_ref().and_then(|client| why_behind(&shown, client)).as_ref().map(answer_box)}
            {answer.as_ref().map(answer_box)}
            if let Some(client) = client { <RecentMessages ids={Vec::from_iter(recent.messages(RecentList::Client(client.app)))} /> }
        </>
    }
}

pub(super) fn answer_box(answer: &Answer) -> Html {
    html! {
        <div class={classes!("why", if answer.is_hindered { "warn" } else { "neutral" })} role="group" aria-label="Why">
            <h3><Icon glyph={Glyph::Bulb} />{answer.question}</h3>
            {for answer.reasons.iter().map(reason_line)}
        </div>
    }
}

pub(super) fn reason_line(reason: &Reason) -> Html {
    html! { <p>{&reason.text}{causes(reason)}</p> }
}

/// Its rule, and a way to each of its settings.
pub(super) fn causes(reason: &Reason) -> Html {
    html! {
        <>
            {rule_tag(reason.rule)}
            for setting in &reason.settings { {" "}<SettingLink setting={setting.clone()} /> }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct SettingProps {
    setting: Setting,
}

#[component]
fn SettingLink(SettingProps { setting }: &SettingProps) -> Html {
    let (selection, spotlight, label) = (use_selection(), use_spotlight(), setting.attribute.label());
    // A journey has the names of its time.
    let shown = use_model();
    let field =
        setting.field.as_ref().and_then(|(resource, field)| Some((shown.model().once_named(resource)?, *field)));
    let Some((resource, field)) = field else { return html! { <span class="setting">{label}</span> } };
    let title = if field == setting.attribute {
        format!("Go to this setting of {resource}")
    } else {
        format!("A default factory cannot be changed. Choose another for {resource}")
    };
    let onclick = move |_| {
        let visit = spotlight.as_ref().map_or(0, |spot| spot.visit + 1);
        spotlight.set(Some(Spot { resource: resource.clone(), field, from: (*selection).clone(), visit }));
        selection.set(Selection::Resource(resource.clone()));
    };
    html! { <button type="button" class="setting" {title} {onclick}>{label}<Icon glyph={Glyph::ChevronRight} /></button> }
}

#[derive(PartialEq, Properties)]
pub(super) struct SpotlitProps {
    pub spot: Spot,
    pub children: Html,
}

/// Around the field that an explanation led to: it comes into view and takes the focus.
#[component]
pub(super) fn Spotlit(SpotlitProps { spot, children }: &SpotlitProps) -> Html {
    let (frame, selection) = (use_node_ref(), use_selection());
    use_effect_with((spot.visit, frame.clone()), |(_, frame)| {
        let Some(frame) = frame.cast::<Element>() else { return };
        if let Ok(Some(control)) = frame.query_selector("input, select, textarea") {
            control.unchecked_into::<HtmlElement>().focus().ok();
        }
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Center);
        frame.scroll_into_view_with_scroll_into_view_options(&options);
    });
    let from = spot.from.clone();
    html! {
        <div ref={frame} class="spotlit">
            {children.clone()}
            if from != *selection {
                <button type="button" class="link small" onclick={move |_| selection.set(from.clone())}>{"Back to the explanation"}</button>
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct LinkProps {
    pub id: MessageId,
}

#[component]
pub(crate) fn MessageLink(&LinkProps { id }: &LinkProps) -> Html {
    let selection = use_selection().setter();
    html! {
        <button type="button" class="link" title="Follow this message" onclick={move |_| selection.set(Selection::Numbered(id))}>
            {id.to_string()}
        </button>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct RecentProps {
    pub ids: Vec<MessageId>,
    #[prop_or("Recent messages")]
    pub title: &'static str,
}

/// The list holds still under the pointer and the focus, or a busy one could not be clicked.
#[component]
pub(crate) fn RecentMessages(props: &RecentProps) -> Html {
    let (list, listed) = (use_node_ref(), use_mut_ref(Vec::new));
    if !list.cast::<Element>().is_some_and(|list| list.matches(":hover, :focus-within") == Ok(true)) {
        listed.replace(props.ids.clone());
    }
    let ids = listed.borrow();
    let links = html! { <div ref={list} class="row wrap small number">for &id in &*ids { <MessageLink {id} /> }</div> };
    html! { if !ids.is_empty() { {block(props.title, links)} } }
}

/// What the inspector offers while nothing is selected.
#[component]
pub(super) fn Overview() -> Html {
    let (_shown, sandbox) = (use_live(), use_sandbox());
    let ids = Vec::from_iter(sandbox.recent().messages(RecentList::Sent));
    html! {
        <>
            <Why selection={Selection::None} />
            if !ids.is_empty() || sandbox.shown().engine().messages_numbered() > 0 {
                <div class="stack tight"><RecentMessages {ids} title="Follow a message" /><FindMessage /></div>
            }
        </>
    }
}

#[component]
pub(super) fn FindMessage() -> Html {
    let (sandbox, selection, text, mistake) =
        (use_sandbox(), use_selection(), use_state(String::new), use_state(|| None::<String>));
    let onsubmit = {
        let (text, mistake) = (text.clone(), mistake.setter());
        move |event: SubmitEvent| {
            event.prevent_default();
            let last = sandbox.shown().engine().messages_numbered();
            let number = text.to_uppercase().replace([' ', ',', '#', ':'], "").trim_start_matches("ID").parse();
            let found = number.ok().filter(|number| (1..=last).contains(number));
            found.into_iter().for_each(|number| selection.set(Selection::Numbered(MessageId(number))));
            mistake.set(found.is_none().then(|| match last {
                0 => "No message has been sent by this time.".to_owned(),
                _ => format!("Messages so far are numbered from 1 to {}.", grouped(last)),
            }));
        }
    };
    let value = (*text).clone();
    html! {
        <form class="send-now" {onsubmit}>
            <input class="input" aria-label="Message number" placeholder="Any message, by number" {value} oninput={move |event: InputEvent| text.set(typed(&event))} />
            <Button label="Follow" submit=true />
            if let Some(mistake) = &*mistake { <div role="alert"><Note tone={Tone::Danger}>{mistake}</Note></div> }
        </form>
    }
}
