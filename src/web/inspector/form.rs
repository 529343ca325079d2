//! A resource's attributes, in the catalog's sections.

use serde_json::Value;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use super::application::ownership_note;
use super::clients::OutdatedConnections;
use super::why::{Spotlit, Why};
use crate::builder::set_attribute;
use crate::compare::CompareMenu;
use crate::interop::RestJson;
use crate::lead::PinButton;
use crate::sandbox::{use_model, use_sandbox};
use crate::selection::{Selection, use_spotlight};
use crate::timebar::{LOAD_LAB, use_open_panel};
use crate::widgets::{AttributeField, Badge, Button, Glyph, Icon, Tone};
use jms_sandbox_core::domain::catalog::weblogic::Bean;
use jms_sandbox_core::domain::catalog::{client, destination, environment, factory, failure, module, saf, spring};
use jms_sandbox_core::domain::spring::ReceiveWith;
use jms_sandbox_core::domain::{
    Attribute, Bound, Kind, MemberId, Model, Resource, ResourceKey, Section, Topology, jndi_key,
};

/// Sections start open until this many fields are in view.
const FIELDS_IN_VIEW: usize = 4;
/// Once one of these is changed, the form shows under it where sends go.
const BALANCING: [&Attribute; 3] =
    [&factory::LOAD_BALANCING_ENABLED, &factory::SERVER_AFFINITY_ENABLED, &factory::PRODUCER_POLICY];

#[derive(PartialEq, Properties)]
pub(super) struct FormProps {
    pub resource: ResourceKey,
}

#[component]
pub(super) fn Form(FormProps { resource: key }: &FormProps) -> Html {
    let (sandbox, shown) = (use_sandbox(), use_model());
    let drawer = use_open_panel().setter();
    let draw_traffic = Callback::from(move |()| drawer.set(Some(LOAD_LAB)));
    let (last_changed, spotlight) = (use_state(|| None), use_spotlight());
    let spot_on =
        |attribute: &Attribute| spotlight.as_ref().filter(|spot| spot.resource == *key && spot.field == attribute);
    use_effect_with((), |()| scroll_to_first_finding());
    let Some(resource) = shown.model().get(key) else { return html! {} };
    let findings_on = |attribute: &Attribute| {
        let here = shown
            .findings()
            .iter()
            .filter(|finding| finding.resource == *key && finding.attribute == Some(attribute.name));
        here.cloned().collect::<Vec<_>>()
    };
    let members = members_behind(shown.topology(), resource);
    // The offer to reconnect stands under the field that made it necessary.
    let reconnect = |under: Option<&str>| {
        html! { if key.kind == Kind::ConnectionFactory && *last_changed == under {
            <OutdatedConnections factory={key.clone()} />
            if under.is_some_and(|name| BALANCING.iter().any(|attribute| attribute.name == name)) {
                <Why selection={Selection::Resource(key.clone())} />
            }
        } }
    };
    let field = |attribute: &'static Attribute, delay_is_said: bool| {
        let (sandbox, owner, last_changed) = (sandbox.clone(), key.clone(), last_changed.setter());
        let onchange = move |value: Value| {
            last_changed.set(Some(attribute.name));
            set_attribute(&sandbox, &owner, attribute, value);
        };
        let resource_key = key.clone();
        let beside = Callback::from(move |value: Value| {
            html! {
                <><PinButton resource={resource_key.clone()} {attribute} value={value.clone()} /><CompareMenu resource={resource_key.clone()} {attribute} {value} /></>
            }
        });
        let field = html! {
            <AttributeField
                {attribute}
                value={resource.attributes.get(attribute).cloned()}
                owner={key.clone()}
                inherited={inherited(shown.model(), resource, attribute)}
                findings={findings_on(attribute)}
                members={members.clone()}
                {delay_is_said}
                {beside}
                {onchange}
            />
        };
        html! {
            <>
                if let Some(spot) = spot_on(attribute) { <Spotlit spot={spot.clone()}>{field}</Spotlit> } else { {field} }
                {reconnect(Some(attribute.name))}
                if *attribute == client::PER_SECOND {
                    <p><Button label="Draw the traffic" icon={Glyph::Gauge} onclick={draw_traffic.clone()} /></p>
                }
            </>
        }
    };
    let mut fields_above = 0;
    let sections = key.kind.sections().iter().map(|Section { title, attributes, .. }| {
        let needs_attention =
            attributes.iter().any(|attribute| !findings_on(attribute).is_empty() || spot_on(attribute).is_some());
        let open = fields_above < FIELDS_IN_VIEW || needs_attention;
        fields_above += attributes.len();
        let set = attributes.iter().filter(|attribute| resource.attributes.has(attribute)).count();
        let timing = attributes[0].timing();
        let delay = timing.filter(|_| attributes.iter().all(|attribute| attribute.timing() == timing));
        let is_springs = [spring::TEMPLATE, spring::CONTAINER].iter().any(|section| section.title == *title);
        html! {
            <Fold title={*title} {open} {set}>
                {for attributes.iter().map(|attribute| field(attribute, delay.is_some()))}
                if let Some(delay) = delay { <p class="row muted small"><Icon glyph={Glyph::Clock} />{delay}</p> }
                {for is_springs.then(|| super::spring::code_view(&resource.attributes)).flatten()}
            </Fold>
        }
    });
    html! {
        <>
            if key.kind != Kind::Domain { <div class="padded"><p class="muted small">{key.kind.help()}</p>{ownership_note(shown.topology(), key)}{reconnect(None)}</div> }
            {for sections}
            if Bean::of(resource).is_some() { <Fold title="REST JSON" open=false><RestJson resource={key.clone()} /></Fold> }
        </>
    }
}

fn scroll_to_first_finding() {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    if let Ok(Some(field)) = gloo::utils::document().query_selector(".fold .field:has(> .note)") {
        field.scroll_into_view_with_scroll_into_view_options(&options);
    }
}

/// What an unset attribute comes to, where that is not the catalog's default.
fn inherited(model: &Model, resource: &Resource, attribute: &Attribute) -> Option<(Value, AttrValue)> {
    if *attribute == module::DEFAULT_TARGETING {
        return Some((resource.attributes.text(&module::SUBDEPLOYMENT).is_none().into(), "".into()));
    }
    if *attribute == failure::RESTART_IN_PLACE {
        return Some(((!resource.attributes.is(&environment::STORE_MIGRATION_POLICY, "Off")).into(), "".into()));
    }
    let style = ReceiveWith::of(&resource.attributes);
    if *attribute == client::ACKNOWLEDGE_MODE && style == ReceiveWith::SpringBootContainer {
        return Some(("Transacted".into(), "Spring Boot".into()));
    }
    if *attribute == spring::RECEIVE_TIMEOUT && style == ReceiveWith::JmsTemplate {
        return Some((0.into(), "JmsTemplate".into()));
    }
    let named = |by, kind| model.referent(&resource.key, &[kind], resource.attributes.text(by)?);
    let source = named(&destination::TEMPLATE, Kind::Template)
        .or_else(|| named(&saf::IMPORTED_DESTINATIONS, Kind::SafImportedDestinations))?;
    Some((source.attributes.get(attribute)?.clone(), source.key.to_string().into()))
}

/// The members of a client's destination, for trying its selectors.
fn members_behind(topology: &Topology, resource: &Resource) -> Vec<MemberId> {
    let Some(name) = resource.attributes.text(&client::DESTINATION) else { return Vec::new() };
    let binding = topology.scope_binding(name).and_then(|scope| topology.scopes[scope].jndi[&jndi_key(name)].first());
    match binding.map(|binding| binding.object) {
        Some(Bound::Destination(address)) => topology.members_of(address),
        _ => Vec::new(),
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct FoldProps {
    pub title: AttrValue,
    /// Whenever this turns true, it opens. Only the person closes it.
    pub open: bool,
    /// How many of its values are set.
    #[prop_or_default]
    pub set: usize,
    pub children: Html,
}

/// A section that folds away.
#[component]
pub(super) fn Fold(props: &FoldProps) -> Html {
    let open = use_state_eq(|| props.open);
    use_effect_with(props.open, {
        let open = open.clone();
        move |&wanted| open.set(wanted || *open)
    });
    let is_open = *open;
    html! {
        <section class="fold">
            <h3>
                <button type="button" aria-label={&props.title} aria-expanded={is_open.to_string()} onclick={move |_| open.set(!is_open)}>
                    <span class="chevron"><Icon glyph={Glyph::ChevronRight} /></span>
                    <span class="grow">{&props.title}</span>
                    if props.set > 0 && !is_open { <Badge tone={Tone::Accent}>{format!("{} set", props.set)}</Badge> }
                </button>
            </h3>
            if is_open { <div class="fields">{props.children.clone()}</div> }
        </section>
    }
}
