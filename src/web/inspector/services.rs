//! Live views of JMS servers, migratable targets and links.

use yew::prelude::*;

use super::monitor::{MonitorPanel, badge, block, fact, figures, listed};
use crate::builder;
use crate::widgets::{Button, Glyph, Look, Menu, MenuItem, Note, Tone, counted, rule_tag};
use jms_sandbox_core::domain::{JmsServerId, Kind, LinkId, MemberId, Mobility, PlacementId, ServerId};
use jms_sandbox_core::engine::{PagingStatistics, ServerState};
use jms_sandbox_core::rule::Rule;
use jms_sandbox_core::scenario::Command;
use jms_sandbox_web::numbers::bytes;

impl MonitorPanel<'_> {
    pub(super) fn jms_servers(&self, ids: &[JmsServerId]) -> Html {
        let &[id] = ids else { return block("JMS servers", listed(ids, |&id| self.jms_server_row(id))) };
        let (instance, view) = (&self.topology.jms_servers[id], self.engine.jms_server_view(id));
        let placement = &self.topology.placements[instance.placement];
        let (sandbox, key) = (self.sandbox.clone(), instance.resource.clone());
        let make_migratable = move |()| builder::make_migratable(&sandbox, &key);
        let store = instance.store.as_deref().unwrap_or("the server's default store");
        html! {
            <>
                <dl class="facts">
                    {fact("State", if view.running { badge("Running", Tone::Ok) } else { badge("Not running", Tone::Danger) })}
                    {fact(if view.running { "Runs on" } else { "Last ran on" }, self.server_link(view.host))}
                    if view.host != placement.preferred { {fact("Prefers", self.server_link(placement.preferred))} }
                    {fact("Store", if instance.store_enabled { store } else { "none" }.to_owned())}
                    if view.armed { {fact("Flow control", badge("Armed", Tone::Warn))} }
                </dl>
                if !view.running { {self.stranded(&instance.members)} }
                {self.migration(instance.placement, &instance.resource.name, view.host)}
                if placement.mobility == Mobility::Fixed && self.topology.scopes[instance.scope].is_cluster {
                    <div><Button label="Make it migratable" icon={Glyph::Of(Kind::MigratableTarget)} onclick={make_migratable} /></div>
                }
                if view.running { {self.pauses(view.paused, &[], Some(&instance.name))} }
                if let Some(store) = instance.store_instance { {block("Store", self.store(store))} }
                if view.running { {self.paging(id)} }
                {block("Destinations", listed(&instance.members, |&member| self.member_row(member)))}
                {self.quota(instance.quota, &Vec::from_iter(instance.members.iter().copied().filter(|&member| self.topology.members[member].quota == instance.quota)))}
            </>
        }
    }

    /// Nothing until it has paged (PAGE-7).
    fn paging(&self, id: JmsServerId) -> Html {
        let PagingStatistics { buffer_bytes, paged, pageable, paged_out, paged_in } = self.engine.paging_statistics(id);
        let counts = [("On disk", paged), ("Pageable", pageable), ("Paged out", paged_out), ("Paged in", paged_in)];
        html! {
            if paged_out.messages > 0 {
                {block("Paging", html! {
                    <>
                        {figures(&counts.map(|(name, tally)| (name, tally.messages)))}
                        <p class="muted small">{format!("Bodies beyond {} go to disk.", bytes(buffer_bytes))}{rule_tag(Rule::PAGE_1)}</p>
                    </>
                })}
            }
        }
    }

    pub(super) fn migratable_target(&self, id: PlacementId) -> Html {
        let placement = &self.topology.placements[id];
        let services: Vec<_> =
            self.topology.jms_servers.iter().filter(|(_, service)| service.placement == id).map(|(id, _)| id).collect();
        html! {
            <>
                <dl class="facts">{fact("Prefers", self.server_link(placement.preferred))}</dl>
                if let Some(&first) = services.first() { {self.migration(id, &placement.name, self.engine.jms_server_view(first).host)} }
                {block("JMS servers", listed(&services, |&service| self.jms_server_row(service)))}
            </>
        }
    }

    fn migration(&self, id: PlacementId, service: &str, host: ServerId) -> Html {
        let placement = &self.topology.placements[id];
        let item = |&server: &ServerId| {
            let name = &self.topology.servers[server].name;
            let disabled = self.engine.server_state(server) != ServerState::Running;
            let onclick = self.run([Command::Migrate { jms_server: service.into(), to: name.clone() }]);
            html! { <MenuItem label={name.clone()} icon={Glyph::Of(Kind::Server)} hint={disabled.then_some("not running")} {disabled} {onclick} /> }
        };
        let others: Vec<_> = placement.candidates.iter().filter(|&&server| server != host).collect();
        match placement.mobility {
            Mobility::Migratable(_) if others.is_empty() => {
                html! { <p class="muted small">{"It has no other candidate server."}{rule_tag(Rule::HA_3)}</p> }
            }
            Mobility::Migratable(_) => {
                html! { <div><Menu label="Migrate to" icon={Glyph::Move} look={Look::Plain}>{for others.into_iter().map(item)}</Menu></div> }
            }
            Mobility::ClusterTargeted(_) => {
                html! { <p class="muted small">{"Its store's migration policy decides when it moves."}{rule_tag(Rule::HA_7)}</p> }
            }
            Mobility::Fixed => {
                html! { <p class="muted small">{"It stays on this server. To move, it and its store need a migratable target."}{rule_tag(Rule::HA_3)}</p> }
            }
        }
    }

    pub(super) fn jms_server_row(&self, id: JmsServerId) -> Html {
        let view = self.engine.jms_server_view(id);
        html! {
            <div class="row">
                <span class="grow clip">{self.jms_server_link(id)}<span class="muted small">{" on "}{&*self.topology.servers[view.host].name}</span></span>
                if !view.running { {badge("Not running", Tone::Danger)} }
                <span class="muted small number">{counted(self.held(&self.topology.jms_servers[id].members), "message")}</span>
            </div>
        }
    }

    fn member_row(&self, id: MemberId) -> Html {
        html! { <div class="row"><span class="grow clip">{self.member_link(id)}</span><span class="muted small number">{counted(self.held(&[id]), "message")}</span></div> }
    }

    fn held(&self, members: &[MemberId]) -> u64 {
        members
            .iter()
            .map(|&id| self.engine.member_view(id).statistics)
            .map(|counts| counts.current.messages + counts.pending.messages)
            .sum()
    }

    /// For members that are not running.
    pub(super) fn stranded(&self, members: &[MemberId]) -> Html {
        let held = self.held(members);
        let (until, rule) = members.first().map(|&id| self.topology.stranded_until(id)).unwrap_or_default();
        html! {
            if held > 0 {
                <Note tone={Tone::Warn}>
                    <strong>{format!("{} stranded", counted(held, "message"))}</strong>
                    {format!(" in the store, until {until}.")}{rule_tag(rule)}
                </Note>
            }
        }
    }

    pub(super) fn far_link(&self, id: LinkId) -> Html {
        let (link, up) = (&self.topology.links[id], self.engine.link_is_up(id));
        let (name, module) = (&link.resource.name, &link.resource.module);
        let cut = |mid_forward| Command::CutLink { link: name.clone(), module: module.clone(), mid_forward };
        let uses_link = |&&member: &&MemberId| {
            self.topology.members[member].imported.as_ref().is_some_and(|imported| imported.link == id)
        };
        let members: Vec<_> = self.topology.members.ids().iter().filter(uses_link).copied().collect();
        let clients =
            self.client_names(self.engine.attachments().iter().filter(|it| it.link == Some(id)).map(|it| it.app));
        html! {
            <>
                <dl class="facts">
                    {fact("Link", if up { badge("Up", Tone::Ok) } else { badge("Cut", Tone::Danger) })}
                    {fact("Far end", link.remote.map_or("outside the domain", |scope| &self.topology.scopes[scope].name).to_owned())}
                </dl>
                <div class="row wrap">
                    if up {
                        {self.action("Cut", Glyph::Cut, cut(None))}
                        if link.resource.kind != Kind::ForeignServer { {self.action("Cut mid-forward", Glyph::Bolt, cut(Some(true)))} }
                    } else {
                        {self.action("Mend", Glyph::Reconnect, Command::MendLink { link: name.clone(), module: module.clone() })}
                    }
                </div>
                if link.resource.kind.reaches_out() {
                    {block("Over this link", if clients.is_empty() { html! { <p class="muted small">{"Nobody is connected."}</p> } } else { html! { <p>{clients}</p> } })}
                } else {
                    {block("Waiting to be forwarded", listed(&members, |&member| self.member_row(member)))}
                }
            </>
        }
    }
}
