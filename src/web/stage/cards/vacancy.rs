//! A free place on the stage, where a click adds what belongs there.

use yew::prelude::*;

use super::StageAction;
use super::parts::{icon, label, on_click, on_key, plate};
use crate::builder::Task;
use crate::stage::layout::{Rect, Vacancy};
use crate::stage::text::Face;
use crate::widgets::Glyph;
use jms_sandbox_core::domain::{Kind, ResourceKey, Topology};

pub(crate) fn vacancy_view(vacancy: Vacancy, rect: Rect, topology: &Topology, act: &Callback<StageAction>) -> Html {
    let (kind, host) = match vacancy {
        Vacancy::Server(cluster) => {
            (Kind::Server, cluster.map(|id| ResourceKey::new(Kind::Cluster, &topology.scopes[id].name)))
        }
        Vacancy::JmsServer(id) => (Kind::JmsServer, Some(topology.servers[id].resource.clone())),
        Vacancy::Queue(id) => (Kind::Queue, Some(topology.jms_servers[id].resource.clone())),
        Vacancy::Topic(id) => (Kind::Topic, Some(topology.jms_servers[id].resource.clone())),
        Vacancy::Client(kind) => (kind, None),
    };
    if host.as_ref().is_some_and(|host| host.kind == Kind::SafAgent) {
        return Html::default();
    }
    let name =
        format!("Add a {}{}", kind.noun(), host.as_ref().map(|host| format!(" to {}", host.name)).unwrap_or_default());
    let action = StageAction::Build(Task::Add(kind, host));
    let has_icon = Face::Strong.width(kind.label()) + 26.0 <= rect.width;
    let x = rect.centre().x - (Face::Strong.width(kind.label()) + if has_icon { 17.0 } else { 0.0 }) / 2.0;
    html! {
        <g class="vacancy accent" role="button" tabindex="0" aria-label={name} onclick={on_click(act, action.clone())} onkeydown={on_key(act, action)}>
            { plate("", rect) }
            if has_icon { { icon(Glyph::Plus, x, rect.y + 5.0) } }
            { label(Face::Strong, "", (if has_icon { x + 17.0 } else { x }, rect.y + 16.0), f64::MAX, kind.label()) }
        </g>
    }
}
