//! What holds members: clusters, and JMS servers with their stores. Also what is configured but runs nowhere.

use std::rc::Rc;

use yew::prelude::*;

use super::parts::{Remark, STAND_IN, icon, label, label_before, name_label, on_click, on_key, plate, px, remark};
use super::{CardIdentity, CardProps, CardSource, Emphasis, StageAction};
use crate::selection::Selection;
use crate::stage::detail::Detail;
use crate::stage::layout::{CLUSTER_HEADER, Point, Rect, SERVICE_HEADER};
use crate::stage::text::{Face, Name, count};
use crate::widgets::Glyph;
use jms_sandbox_core::domain::{JmsServerId, Kind, Mobility, ResourceKey, ScopeId, ServerId};
use jms_sandbox_core::engine::{JmsServerView, ServerState};
use jms_sandbox_core::scenario::Command;

/// The kind in plain type, then the name. A long name is worth more than the word in front of it.
pub(super) fn heading(kind: Kind, noun: &str, name: &Name, face: Face, (x, y): (f64, f64), limit: f64) -> Html {
    let noun_width = Face::Fine.width(noun) + 5.0;
    let has_noun = noun == STAND_IN || x + 18.0 + noun_width + face.width(&name.text) <= limit;
    let name_x = x + 18.0 + if has_noun && !noun.is_empty() { noun_width } else { 0.0 };
    html! {
        <>
            { icon(kind, x, y - 11.0) }
            if name_x > x + 18.0 { { label(Face::Fine, "soft", (x + 18.0, y), f64::MAX, noun) } }
            { name_label(face, "title", (name_x, y), limit - name_x, name) }
        </>
    }
}

/// It ends at `right`, which it moves to where the next one ends.
pub(super) fn button(
    caption: &str,
    subject: &str,
    tone: &'static str,
    command: Command,
    right: &mut f64,
    act: &Callback<StageAction>,
) -> Html {
    let (width, action) = (Face::Strong.width(caption) + 14.0, StageAction::Apply(command));
    let place = Rect { x: *right - width, y: 4.0, width, height: 19.0 };
    *right -= width + 4.0;
    html! {
        <g class={classes!("stage-button", tone)} role="button" tabindex="0" aria-label={format!("{caption} {subject}")}
            onclick={on_click(act, action.clone())} onkeydown={on_key(act, action)}>
            { plate("", place) }
            { label(Face::Strong, "", (place.x + 7.0, 17.5), f64::MAX, caption) }
        </g>
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct ClusterCard {
    pub id: ScopeId,
    pub(super) identity: CardIdentity,
    name: Name,
    pub(super) state: String,
    can_restart: bool,
    /// The side of each server, while a partition has split it.
    pub sides: Vec<(ServerId, u32)>,
}

impl ClusterCard {
    pub fn read(source: &CardSource, id: ScopeId) -> Self {
        let scope = &source.topology.scopes[id];
        let running = scope.servers.iter().filter(|&&id| source.server_state(id) == Some(ServerState::Running));
        let is_deployed = source.deployed.scopes.contains(id) && !scope.servers.is_empty();
        let is_restarting = is_deployed && source.simulation.is_restarting(id);
        let engine = source.simulation.engine();
        let is_split = is_deployed && engine.is_partitioned(id);
        let sides = scope.servers.iter().filter(|_| is_split).map(|&id| (id, engine.network_side(id).number)).collect();
        let state = match scope.servers.iter().filter(|&&id| !source.topology.servers[id].is_removed).count() {
            0 => "no servers".to_owned(),
            servers if is_split => format!("split: {} of {servers} running", running.count()),
            servers if is_restarting => format!("restarting: {} of {servers} up", running.count()),
            servers => format!("{} of {servers} running", running.count()),
        };
        let identity = source.identity_of(&ResourceKey::new(Kind::Cluster, &scope.name), false);
        Self {
            id,
            identity,
            name: source.survey.others.name(scope.name.clone()),
            state,
            can_restart: is_deployed && !is_restarting,
            sides,
        }
    }
}

#[component]
pub(crate) fn Cluster(CardProps { card, rect, act, detail }: &CardProps<ClusterCard>) -> Html {
    let (is_full, sizes) = (*detail == Detail::Full, detail.sizes());
    let (left, right) = (if is_full { sizes.left_lanes + 8.0 } else { 10.0 }, rect.width - sizes.right_lanes - 4.0);
    // The name comes first.
    let has_state =
        left + 18.0 + Face::Name.width(&card.name.text) + Face::Fine.width(&card.state) + 10.0 <= right || is_full;
    let limit = right - if has_state { Face::Fine.width(&card.state) + 10.0 } else { 0.0 };
    let restart = Command::RollingRestart { cluster: card.name.text.clone(), down_ms: None, gap_ms: None, drain: None };
    html! {
        <g class={card.identity.classes("cluster")} style={rect.placement()} data-cluster={card.name.text.clone()}
            onclick={card.identity.on_click(act)}>
            { card.identity.frame_with_button(*rect, (right - if is_full { 110.0 } else { 0.0 }, CLUSTER_HEADER), &card.state, act) }
            { heading(Kind::Cluster, card.identity.noun("Cluster", *detail), &card.name, Face::Name, (left, 18.0), limit) }
            if has_state { { label_before(Face::Fine, "soft", (right, 18.0), &card.state) } }
            if card.can_restart && is_full { { button("Rolling restart", &card.name.text, "warn", restart, &mut (right + 4.0), act) } }
        </g>
    }
}

impl CardSource<'_> {
    pub(super) fn server_state(&self, id: ServerId) -> Option<ServerState> {
        self.deployed.servers.contains(id).then(|| self.simulation.engine().server_state(id))
    }

    pub fn service_view(&self, id: JmsServerId) -> Option<JmsServerView> {
        self.deployed.jms_servers.contains(id).then(|| self.simulation.engine().jms_server_view(id))
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct ServiceCard {
    pub id: JmsServerId,
    pub(super) identity: CardIdentity,
    name: Name,
    kind: Kind,
    host: Rc<str>,
    running: bool,
    store: String,
    store_emphasis: Emphasis,
    store_is_faulty: bool,
    /// None if it has too few members to collapse.
    collapsed: Option<bool>,
    pub footnote: Option<Remark>,
    /// In brief, the only JMS server of a server goes without saying.
    pub has_header: bool,
}

impl ServiceCard {
    pub fn read(source: &CardSource, id: JmsServerId, host: ServerId, is_empty: bool, collapsed: Option<bool>) -> Self {
        let CardSource { topology, .. } = source;
        let service = &topology.jms_servers[id];
        let placement = &topology.placements[service.placement];
        let store = service.store.as_ref().map(|name| ResourceKey::new(Kind::Store, name));
        let store_is_selected = store.as_ref().is_some_and(|store| source.has_selected(store));
        let on_target = matches!(placement.mobility, Mobility::Migratable(_))
            && source.has_selected(&ResourceKey::new(Kind::MigratableTarget, &placement.name));
        let view = source.service_view(id);
        let running = view.is_none_or(|view| view.running);
        let footnote = if service.has_failed {
            Some(remark("danger", "failed to deploy"))
        } else if host != placement.preferred {
            Some(remark("accent", format!("migrated from {}", topology.servers[placement.preferred].name)))
        } else if !running && source.server_state(host).is_some_and(ServerState::is_alive) {
            Some(remark("warn", "not running"))
        } else if let Some(paged @ 1..) =
            view.filter(|it| it.running).map(|_| source.simulation.engine().paged_messages(id))
        {
            Some(remark("soft", format!("{} paged to disk", count(paged))))
        } else {
            is_empty.then(|| remark("soft", "no destinations"))
        };
        let label = format!("{} {}", service.resource.kind.label(), service.name);
        Self {
            id,
            identity: source.identity(
                label,
                &service.resource,
                Selection::JmsServer(id),
                store_is_selected || on_target,
            ),
            name: source.survey.services.name(service.name.clone()),
            kind: service.resource.kind,
            host: topology.servers[host].name.clone(),
            running,
            store: match &service.store {
                _ if topology.servers[host].provider.is_some() => String::new(),
                _ if !service.store_enabled => "no store".to_owned(),
                Some(name) => name.to_string(),
                None => "default store".to_owned(),
            },
            store_emphasis: Emphasis::of(store_is_selected, false),
            store_is_faulty: store.is_some_and(|store| source.faults.contains_key(&store)),
            collapsed,
            footnote,
            has_header: true,
        }
    }

    /// Whether there is nothing to say of it, or to point at.
    pub fn is_plain(&self) -> bool {
        self.footnote.is_none()
            && self.kind == Kind::JmsServer
            && self.identity.fault.is_none()
            && self.identity.emphasis == Emphasis::None
    }

    pub(super) fn state_words(&self) -> String {
        let state = if self.running { "running" } else { "stopped" };
        let footnote = self.footnote.as_ref().map(|footnote| format!("; {}", footnote.text)).unwrap_or_default();
        let store = if self.store.is_empty() { String::new() } else { format!(", with {}", self.store) };
        format!("{state} on {}{store}{footnote}", self.host)
    }
}

#[component]
pub(crate) fn Service(CardProps { card, rect, act, detail }: &CardProps<ServiceCard>) -> Html {
    let noun = match card.kind {
        Kind::SafAgent => "SAF agent",
        kind if kind.reaches_out() => "",
        _ => "JMS server",
    };
    let noun = card.identity.noun(noun, *detail);
    let store = if *detail == Detail::Full { Face::Fine.fit(&card.store, 96.0) } else { String::new() };
    let store_x = rect.width - if card.collapsed.is_some() { 26.0 } else { 8.0 } - Face::Fine.width(&store);
    let heading = heading(
        card.kind,
        noun,
        &card.name,
        Face::Strong,
        (8.0, 15.0),
        store_x - if store.is_empty() { 0.0 } else { 22.0 },
    );
    let switch = card.collapsed.map(|collapsed| {
        let action = StageAction::Collapse(Some(card.id), !collapsed);
        html! {
            <g class="fold-switch" role="button" tabindex="0" aria-expanded={(!collapsed).to_string()}
                onclick={on_click(act, action.clone())} onkeydown={on_key(act, action)}>
                <title>{ format!("Destinations of {}", card.name.text) }</title>
                { plate("", Rect { x: rect.width - 24.0, y: 1.0, width: 20.0, height: 19.0 }) }
                { icon(if collapsed { Glyph::ChevronRight } else { Glyph::ChevronDown }, rect.width - 21.0, 4.0) }
            </g>
        }
    });
    let store_tone = match card.store_emphasis {
        _ if card.store_is_faulty => "danger",
        Emphasis::Selected => "accent",
        _ => "neutral",
    };
    html! {
        <g class={classes!(card.identity.classes("service"), (!card.running).then_some("stopped"), (!card.has_header).then_some("bare"))}
            style={rect.placement()} data-jms-server={card.name.text.clone()} data-host={card.host.clone()}
            data-running={card.running.to_string()} onclick={card.identity.on_click(act)}>
            if card.has_header {
                { card.identity.frame(*rect, SERVICE_HEADER, &card.state_words(), act) }
                <>{ switch }</>
                { heading }
            }
            if !store.is_empty() {
                <g class={classes!("store", store_tone)}>
                    { icon(Kind::Store, store_x - 17.0, 4.0) }
                    <text class={Face::Fine.class()} x={px(store_x)} y="15">{ store }</text>
                </g>
            }
            if let Some(Remark { tone, text }) = &card.footnote {
                { label(Face::Fine, tone, (26.0, rect.height - 8.0), rect.width - 34.0, text) }
            }
        </g>
    }
}

/// A resource that runs nowhere.
#[derive(Debug, PartialEq)]
pub(crate) struct StrayCard {
    pub(super) identity: CardIdentity,
    kind: Kind,
    name: Name,
    pub(super) reason: String,
}

impl StrayCard {
    pub fn read(source: &CardSource, resource: &ResourceKey, reason: &str) -> Self {
        Self {
            identity: source.identity_of(resource, false),
            kind: resource.kind,
            name: source.survey.others.name(resource.name.clone()),
            reason: reason.to_owned(),
        }
    }
}

#[component]
pub(crate) fn Stray(CardProps { card, rect, act, detail }: &CardProps<StrayCard>) -> Html {
    let StrayCard { kind, name, .. } = &**card;
    let (tone, why) = card.identity.fault.as_deref().map_or(("soft", &*card.reason), |fault| ("danger", fault));
    let room = rect.width - 18.0;
    let (first, second) = Face::Fine.wrap(why, room);
    html! {
        <g class={card.identity.classes("stray")} style={rect.placement()} data-stray={name.text.clone()}
            onclick={card.identity.on_click(act)}>
            { card.identity.frame(*rect, rect.height, why, act) }
            { heading(*kind, kind.label(), name, Face::Strong, (10.0, 16.0), rect.width - 8.0) }
            if *detail == Detail::Full {
                { label(Face::Fine, tone, (10.0, 31.0), room, first) }
                { label(Face::Fine, tone, (10.0, 45.0), room, second) }
            }
        </g>
    }
}

/// A jagged line from each first point to each second.
pub(crate) fn partition_view(pieces: &[[Point; 2]]) -> Html {
    const TOOTH: f64 = 7.0;
    let mut path = String::new();
    for &[from, to] in pieces {
        let teeth = (from.distance(to) / TOOTH).ceil().max(1.0);
        for tooth in 0..=teeth as u32 {
            let (at, swing) = (from.towards(to, f64::from(tooth) / teeth), if tooth % 2 == 0 { 2.0 } else { -2.0 });
            let (x, y) = if from.y == to.y { (at.x, at.y + swing) } else { (at.x + swing, at.y) };
            path += &format!("{}{} {}", if tooth == 0 { 'M' } else { 'L' }, px(x), px(y));
        }
    }
    html! { if !path.is_empty() { <path class="partition" d={path} /> } }
}
