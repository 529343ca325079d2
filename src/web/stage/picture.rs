//! One reading of the simulation: every card, and the outline that the layout needs.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::cards::{
    CardSource, ClientCard, ClusterCard, Emphasis, FoldCard, LinkCard, MemberCard, ServerCard, ServiceCard, StrayCard,
    grouped_clients,
};
use super::detail::Detail;
use super::layout::{BlockOutline, ClientKey, MemberOutline, Outline, ServiceOutline};
use super::lens::{Folding, Lens, members_of, selected_destination};
use crate::selection::Selection;
use jms_sandbox_core::domain::{JmsServerId, Kind, MemberId, ResourceKey, ServerId};
use jms_sandbox_core::sort::OrderBy;
use jms_sandbox_web::connection::looks_up;
use jms_sandbox_web::stage::trouble::server_notes;

/// Past these, nothing could be read anyway, and the page would crawl. The tree still lists everything.
const MAX_MEMBERS: usize = 400;
const MAX_MEMBERS_EACH: usize = 24;
const MAX_CLIENTS: usize = 400;
/// A longer name would like a wider box.
const LONG_NAME: usize = 13;
/// In a large domain, the members that clients use are drawn if there are no more than this.
const FEW_IN_USE: usize = 32;

#[derive(Default)]
pub(crate) struct Picture {
    pub clusters: Vec<Rc<ClusterCard>>,
    pub servers: Vec<Rc<ServerCard>>,
    /// These and the members are in configuration order wherever they run, so that a migration glides.
    pub services: Vec<Rc<ServiceCard>>,
    pub members: Vec<Rc<MemberCard>>,
    pub folds: Vec<Rc<FoldCard>>,
    pub links: Vec<Rc<LinkCard>>,
    pub clients: Vec<Rc<ClientCard>>,
    /// What does not run, under its headings.
    pub strays: Vec<(String, Vec<Rc<StrayCard>>)>,
    pub hidden_clients: usize,
    pub outline: Outline,
}

impl Picture {
    pub fn read(source: &CardSource, lens: &Lens, before: &Self, detail: Detail) -> Self {
        let (mut picture, topology) = (Self::default(), source.topology);
        let focus = lens.members_in_focus(topology);
        (picture.outline.detail, picture.outline.has_vacancies) =
            (detail, lens.shows_vacancies && detail != Detail::Overview);
        picture.read_clients(source, lens, before, focus.as_ref());
        let mut hosted = match detail {
            Detail::Overview => picture.read_sums(source, focus.as_ref()),
            Detail::Brief | Detail::Full => picture.read_services(source, lens, focus.as_ref()),
        };
        picture.outline.clients = picture.clients.iter().map(|card| card.outline(detail)).collect();
        let names = picture
            .members
            .iter()
            .map(|card| &card.label.text)
            .chain(picture.clients.iter().map(|card| &card.name.text));
        let mut names = names.chain(topology.servers.iter().map(|(_, server)| &server.name));
        picture.outline.has_long_names =
            names.any(|name| name.len() > LONG_NAME + if detail == Detail::Full { 3 } else { 0 });
        let entered: BTreeSet<_> = picture.clients.iter().flat_map(|card| &card.ties).map(|tie| tie.server).collect();
        let crossed: BTreeSet<_> =
            picture.clients.iter().flat_map(|card| &card.ties).filter_map(|tie| tie.link).collect();
        let is_used = |link| {
            focus.is_none() || crossed.contains(&link) || picture.members.iter().any(|member| member.link == Some(link))
        };
        let mut unplaced: Vec<_> = topology.links.ids().iter().copied().filter(|&link| is_used(link)).collect();
        picture.links = unplaced.iter().map(|&id| LinkCard::read(source, id, &picture.members).into()).collect();
        let mut notes = server_notes(source.simulation.engine());
        picture.outline.notes = notes.iter().map(|(&id, notes)| (id, notes.len())).collect();
        let blocks = &mut picture.outline.blocks;
        // Those that store and forward come first, so that messages run down the stage.
        let scope_of = |member: &Rc<MemberCard>| topology.jms_servers[source.member(member.id).jms_server].scope;
        let mut exports: BTreeSet<_> =
            picture.members.iter().filter_map(|member| Some((scope_of(member), member.link?))).collect();
        exports.extend(topology.links_out());
        let mut scopes: Vec<_> = topology.scopes.iter().collect();
        scopes.order_by_key(|&(id, _)| !exports.iter().any(|&(scope, _)| scope == id));
        for (id, scope) in scopes {
            let is_drawn =
                |server: &ServerId| focus.is_none() || hosted.contains_key(server) || entered.contains(server);
            let servers: Vec<_> = scope.servers.iter().copied().filter(is_drawn).collect();
            if servers.is_empty() && focus.is_some() {
                continue;
            }
            if scope.is_cluster {
                picture.clusters.push(ClusterCard::read(source, id).into());
            }
            let extends = |block: &BlockOutline| !scope.is_cluster && block.cluster.is_none() && block.links.is_empty();
            let mut block = blocks
                .pop_if(|block| extends(block))
                .unwrap_or_else(|| BlockOutline { cluster: scope.is_cluster.then_some(id), ..BlockOutline::default() });
            for server in servers {
                let services = hosted.remove(&server).unwrap_or_default();
                let lack = if detail == Detail::Overview { "no destinations" } else { "hosts no JMS server" };
                let is_empty = services.is_empty() && focus.is_none() && !picture.outline.has_vacancies;
                picture.servers.push(
                    ServerCard::read(
                        source,
                        server,
                        is_empty.then_some(lack),
                        notes.remove(&server).unwrap_or_default(),
                    )
                    .into(),
                );
                block.servers.push((server, services));
            }
            block.links.extend(unplaced.extract_if(.., |link| exports.contains(&(id, *link))));
            blocks.push(block);
        }
        if !unplaced.is_empty() {
            blocks.push(BlockOutline { links: unplaced, ..BlockOutline::default() });
        }
        picture.read_strays(source, lens.focus.as_ref());
        picture
    }

    fn read_clients(&mut self, source: &CardSource, lens: &Lens, before: &Self, focus: Option<&BTreeSet<MemberId>>) {
        let attachments = source.simulation.attachments();
        let mut by_app = BTreeMap::<_, Vec<_>>::new();
        attachments.iter().for_each(|attachment| by_app.entry(attachment.app).or_default().push(attachment));
        let before: BTreeMap<_, _> = before.clients.iter().map(|card| (card.key, &**card)).collect();
        let clients = source.simulation.clients();
        let mut cards_of = BTreeMap::<_, usize>::new();
        clients.iter().for_each(|client| *cards_of.entry(client.app).or_default() += 1);
        let cards = clients.iter().map(|client| {
            let mut own = by_app.get(&client.app).cloned().unwrap_or_default();
            // An application that stands on both sides sends from the left and receives on the right.
            if cards_of[&client.app] > 1 {
                own.retain(|attachment| attachment.is_consumer != (client.kind == Kind::Producer));
            }
            ClientCard::read(
                source,
                client,
                &own,
                before.get(&ClientKey { app: client.app, kind: client.kind }).copied(),
                lens.is_stack_open(client.app),
            )
        });
        let is_kept_out = |card: &ClientCard| {
            let keys = card.identity.selection.resource(source.topology).zip(lens.focus.as_ref());
            card.members().next().is_none()
                && keys.is_some_and(|(user, destination)| looks_up(source.simulation, user, destination))
        };
        let mut cards = cards
            .filter(|card| focus.is_none_or(|focus| card.members().any(|id| focus.contains(&id)) || is_kept_out(card)));
        let mut drawn: Vec<_> = cards.by_ref().take(MAX_CLIENTS).collect();
        self.hidden_clients = if focus.is_some() { cards.count() } else { clients.len() - drawn.len() };
        if self.outline.detail == Detail::Overview {
            (drawn, self.outline.groups) = grouped_clients(source, drawn);
        }
        self.clients = drawn.into_iter().map(Rc::new).collect();
    }

    /// One box for each server, which is a member's own if there is no other.
    fn read_sums(
        &mut self,
        source: &CardSource,
        focus: Option<&BTreeSet<MemberId>>,
    ) -> BTreeMap<ServerId, Vec<ServiceOutline>> {
        let mut by_host = BTreeMap::<_, Vec<_>>::new();
        for (id, members) in members_by_service(source, focus).filter(|(_, members)| !members.is_empty()) {
            by_host.entry(host_of(source, id)).or_default().extend(members);
        }
        let mut hosted = BTreeMap::new();
        for (host, members) in by_host {
            let (id, place) = (
                source.member(members[0]).jms_server,
                (source.topology.servers[host].name.clone(), Selection::Server(host)),
            );
            let outline = if let [only] = members[..] {
                self.members.push(MemberCard::read(source, only, false, Detail::Overview).into());
                self.members.last().map(|card| card.outline())
            } else {
                self.fold(source, place, members, false)
            };
            hosted.insert(
                host,
                vec![ServiceOutline { id, members: Vec::from_iter(outline), has_header: false, has_footnote: false }],
            );
        }
        hosted
    }

    fn fold(
        &mut self,
        source: &CardSource,
        place: (Rc<str>, Selection),
        members: Vec<MemberId>,
        are_more: bool,
    ) -> Option<MemberOutline> {
        let fold = FoldCard::read(source, place, &members, are_more)?;
        let outline = fold.outline(self.outline.detail);
        self.outline.folds.push(members);
        self.folds.push(fold.into());
        Some(outline)
    }

    fn read_services(
        &mut self,
        source: &CardSource,
        lens: &Lens,
        focus: Option<&BTreeSet<MemberId>>,
    ) -> BTreeMap<ServerId, Vec<ServiceOutline>> {
        let (topology, detail) = (source.topology, self.outline.detail);
        let mut neighbours = BTreeMap::<_, usize>::new();
        topology.jms_servers.ids().iter().for_each(|&id| *neighbours.entry(host_of(source, id)).or_default() += 1);
        let is_selected = |card: &&Rc<ClientCard>| card.is_connected && card.identity.emphasis == Emphasis::Selected;
        let tied: BTreeSet<_> = self.clients.iter().filter(is_selected).flat_map(|card| card.members()).collect();
        let in_use: BTreeSet<_> = self.clients.iter().flat_map(|card| card.members()).collect();
        let selected = selected_destination(source.selection, topology).map(|key| members_of(key, topology));
        let selected = selected.unwrap_or_default();
        let open = topology.jms_servers.ids().iter().filter(|&&id| lens.folding(id, topology) == Folding::Open);
        let quota = (MAX_MEMBERS / open.count().max(1)).clamp(1, MAX_MEMBERS_EACH);
        let (mut hosted, mut cards) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (id, members) in
            members_by_service(source, focus).filter(|(_, members)| focus.is_none() || !members.is_empty())
        {
            let (service, host, folding) = (&topology.jms_servers[id], host_of(source, id), lens.folding(id, topology));
            let collapsed = (focus.is_none() && service.members.len() > 1).then_some(folding != Folding::Open);
            let mut card = ServiceCard::read(source, id, host, members.is_empty(), collapsed);
            let is_worth_naming = detail == Detail::Full || neighbours[&host] > 1 || !card.is_plain();
            // A provider has no JMS servers.
            card.has_header =
                folding != Folding::Open || (is_worth_naming && topology.servers[host].provider.is_none());

            // What is selected is always drawn. What clients use comes next, and then the order of configuration.
            let used = members.iter().filter(|id| in_use.contains(id)).count();
            let (mut for_used, mut for_others) = match folding {
                Folding::Open => (quota, quota.saturating_sub(used)),
                Folding::Automatic if in_use.len() <= FEW_IN_USE => (used, 0),
                _ => (0, 0),
            };
            let (drawn, folded): (Vec<_>, Vec<_>) = members.into_iter().partition(|id| {
                let room = if in_use.contains(id) { &mut for_used } else { &mut for_others };
                std::mem::replace(room, room.saturating_sub(1)) > 0 || selected.contains(id)
            });
            let first = cards.len();
            cards.extend(drawn.iter().map(|id| MemberCard::read(source, *id, tied.contains(id), detail)));
            let mut members: Vec<_> = cards[first..].iter().map(MemberCard::outline).collect();
            members.extend(self.fold(
                source,
                (service.name.clone(), Selection::JmsServer(id)),
                folded,
                !drawn.is_empty(),
            ));
            let (has_header, has_footnote) = (card.has_header, card.footnote.is_some());
            hosted.entry(host).or_default().push(ServiceOutline { id, members, has_header, has_footnote });
            self.services.push(card.into());
        }
        MemberCard::share_scale(&mut cards);
        self.members = cards.into_iter().map(Rc::new).collect();
        hosted
    }

    fn read_strays(&mut self, source: &CardSource, focus: Option<&ResourceKey>) {
        let (survey, most) = (source.survey, if self.outline.detail == Detail::Full { 12 } else { 4 });
        let has_card = |key: &ResourceKey| {
            key.kind.client().is_some()
                && self.clients.iter().any(|card| card.identity.selection.resource(source.topology) == Some(key))
        };
        let undeployed = survey.strays.iter().filter(|key| !has_card(key)).map(|key| (key, "It is deployed nowhere."));
        let (failed, undeployed) = undeployed.partition(|(key, _)| source.topology.failures.contains_key(*key));
        let groups: [(_, Vec<_>); 2] = [("Failed to deploy", failed), ("Not deployed", undeployed)];
        for (heading, mut group) in groups {
            group.retain(|&(key, _)| focus.is_none_or(|focus| focus == key));
            let mut heading = heading.to_owned();
            if group.len() > most {
                heading += &format!(": {most} of {}", group.len());
                // The selected one takes the last place.
                let selected = group.iter().position(|(key, _)| source.has_selected(key)).unwrap_or(0);
                group.swap(most - 1, selected.max(most - 1));
            }
            let cards = group.iter().take(most).map(|(key, reason)| StrayCard::read(source, key, reason).into());
            self.strays.extend((!group.is_empty()).then(|| (heading, cards.collect())));
        }
        self.outline.strays = self.strays.iter().map(|(_, cards)| cards.len()).collect();
    }
}

/// With the temporary destinations.
fn members_by_service<'a>(
    source: &'a CardSource,
    focus: Option<&'a BTreeSet<MemberId>>,
) -> impl Iterator<Item = (JmsServerId, Vec<MemberId>)> {
    let mut temporary = BTreeMap::<JmsServerId, Vec<MemberId>>::new();
    for (id, _) in source.simulation.engine().temporary_destinations() {
        temporary.entry(source.deployed.members[id].jms_server).or_default().push(id);
    }
    source.topology.jms_servers.iter().map(move |(id, service)| {
        let all = service.members.iter().copied().chain(temporary.remove(&id).unwrap_or_default());
        (id, all.filter(|id| focus.is_none_or(|focus| focus.contains(id))).collect())
    })
}

/// While an edit waits for its errors to be mended, the engine's host may be one that the edit removed.
fn host_of(source: &CardSource, service: JmsServerId) -> ServerId {
    let topology = source.topology;
    let host = source.service_view(service).map(|view| view.host).filter(|&host| topology.servers.contains(host));
    host.unwrap_or(topology.placements[topology.jms_servers[service].placement].preferred)
}
