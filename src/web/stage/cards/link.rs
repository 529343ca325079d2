//! A link to a far end: whole or cut, and when its SAF agents try again.

use std::rc::Rc;

use yew::prelude::*;

use super::parts::{Remark, icon, label, remark};
use super::{CardIdentity, CardProps, CardSource, MemberCard};
use crate::stage::text::{Face, seconds_until};
use crate::widgets::Glyph;
use jms_sandbox_core::domain::{Kind, LinkId};

#[derive(Debug, PartialEq)]
pub(crate) struct LinkCard {
    pub id: LinkId,
    pub is_up: bool,
    pub(super) identity: CardIdentity,
    kind: Kind,
    name: Rc<str>,
    pub(super) state: Remark,
}

impl LinkCard {
    pub fn read(source: &CardSource, id: LinkId, members: &[Rc<MemberCard>]) -> Self {
        let CardSource { topology, simulation, .. } = source;
        let link = &topology.links[id];
        let is_up = !source.deployed.links.contains(id) || simulation.engine().link_is_up(id);
        let retry = members.iter().filter(|member| member.link == Some(id)).filter_map(|member| member.retry_ms).min();
        let retry = retry.map(|at_ms| format!(" · retry in {}", seconds_until(at_ms, simulation.now_ms())));
        let is_down = |&server| !simulation.engine().server_state(server).is_alive();
        let far_end = link.remote.filter(|&scope| source.deployed.scopes.contains(scope));
        let is_far_end_down = far_end.is_some_and(|scope| source.deployed.scopes[scope].servers.iter().all(is_down));
        let state = match (link.remote.map(|remote| &topology.scopes[remote].name), retry) {
            (_, retry) if !is_up => remark("danger", format!("link cut{}", retry.unwrap_or_default())),
            (None, retry) => remark("warn", format!("leaves the domain{}", retry.unwrap_or_default())),
            (Some(remote), Some(retry)) => remark("warn", format!("to {remote}{retry}")),
            (Some(remote), None) if is_far_end_down => remark("warn", format!("{remote} is down")),
            (Some(remote), None) => remark("ok", format!("link to {remote} is whole")),
        };
        Self {
            id,
            is_up,
            identity: source.identity_of(&link.resource, false),
            kind: link.resource.kind,
            name: link.resource.name.clone(),
            state,
        }
    }
}

#[component]
pub(crate) fn Link(CardProps { card, rect, act, .. }: &CardProps<LinkCard>) -> Html {
    let glyph = if card.is_up { Glyph::Of(card.kind) } else { Glyph::Cut };
    html! {
        <g class={classes!(card.identity.classes("saf-link"), (!card.is_up).then_some("cut"))} style={rect.placement()}
            data-link={card.name.clone()} data-up={card.is_up.to_string()} onclick={card.identity.on_click(act)}>
            { card.identity.frame(*rect, rect.height, &card.state.text, act) }
            <g class={card.state.tone}>{ icon(glyph, 14.0, 11.0) }</g>
            { label(Face::Strong, "title", (36.0, 15.0), rect.width - 50.0, &card.name) }
            { label(Face::Fine, card.state.tone, (36.0, 29.0), rect.width - 50.0, &card.state.text) }
        </g>
    }
}
