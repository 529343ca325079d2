//! One reading of the simulation: every card, and the outline that the layout needs.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::cards::{
    CardSource, ClientCard, ClusterCard, Emphasis, FoldCard, LinkCard, MemberCard, ServerCard, ServiceCard, StrayCard,
};
use super::layout::{BlockOutline, ClientKey, Outline, ServiceOutline};
use super::lens::{Folding, Lens, members_of, selected_destination};
use super::survey::StageSurvey;
use jms_sandbox_core::domain::{JmsServerId, Kind, MemberId, ResourceKey, ServerId};
use jms_sandbox_core::sort::OrderBy;

/// Past these, nothing could be read anyway, and the page would crawl. The tree still lists everything.
const MAX_MEMBERS: usize = 400;
const MAX_MEMBERS_EACH: usize = 24;
const MAX_CLIENTS: usize = 400;
const MAX_STRAYS: usize = 12;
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
    pub fn read(source: &CardSource, survey: &StageSurvey, lens: &Lens, before: &Self, detailed: bool) -> Self {
        let (mut picture, topology) = (Self::default(), source.topology);
        let focus = lens.members_in_focus(topology);
        picture.read_clients(source, lens, before, focus.as_ref());
        let mut hosted = picture.read_services(source, survey, lens, focus.as_ref(), detailed);
        picture.outline.clients = picture.clients.iter().map(|card| card.outline()).collect();
        let entered: BTreeSet<_> = picture.clients.iter().flat_map(|card| &card.ties).map(|tie| tie.server).collect();
        let is_used = |link| focus.is_none() || picture.members.iter().any(|member| member.link == Some(link));
        let mut unplaced: Vec<_> = topology.links.ids().iter().copied().filter(|&link| is_used(link)).collect();
        picture.links = unplaced.iter().map(|&id| LinkCard::read(source, id, &picture.members).into()).collect();
        let blocks = &mut picture.outline.blocks;
        // Those that store and forward come first, so that messages run down the stage.
        let scope_of = |member: &Rc<MemberCard>| topology.jms_servers[source.member(member.id).jms_server].scope;
        let exports: BTreeSet<_> =
            picture.members.iter().filter_map(|member| Some((scope_of(member), member.link?))).collect();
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
                picture.servers.push(ServerCard::read(source, server, services.is_empty() && focus.is_none()).into());
                block.servers.push((server, services));
            }
            block.links.extend(unplaced.extract_if(.., |link| exports.contains(&(id, *link))));
            blocks.push(block);
        }
        if !unplaced.is_empty() {
            blocks.push(BlockOutline { links: unplaced, ..BlockOutline::default() });
        }
        picture.read_strays(source, survey, lens.focus.as_ref());
        picture
    }

    fn read_clients(&mut self, source: &CardSource, lens: &Lens, before: &Self, focus: Option<&BTreeSet<MemberId>>) {
        let attachments = source.simulation.engine().attachments();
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
        let mut cards = cards.filter(|card| focus.is_none_or(|focus| card.members().any(|id| focus.contains(&id))));
        self.clients = cards.by_ref().take(MAX_CLIENTS).map(Rc::new).collect();
        self.hidden_clients = if focus.is_some() { cards.count() } else { clients.len() - self.clients.len() };
    }

    fn read_services(
        &mut self,
        source: &CardSource,
        survey: &StageSurvey,
        lens: &Lens,
        focus: Option<&BTreeSet<MemberId>>,
        detailed: bool,
    ) -> BTreeMap<ServerId, Vec<ServiceOutline>> {
        let topology = source.topology;
        let mut temporary = BTreeMap::<JmsServerId, Vec<MemberId>>::new();
        for (id, _) in source.simulation.engine().temporary_destinations() {
            temporary.entry(source.deployed.members[id].jms_server).or_default().push(id);
        }
        let is_selected = |card: &&Rc<ClientCard>| card.is_connected && card.identity.emphasis == Emphasis::Selected;
        let tied: BTreeSet<_> = self.clients.iter().filter(is_selected).flat_map(|card| card.members()).collect();
        let in_use: BTreeSet<_> = self.clients.iter().flat_map(|card| card.members()).collect();
        let selected = selected_destination(source.selection, topology).map(|key| members_of(key, topology));
        let selected = selected.unwrap_or_default();
        let open = topology.jms_servers.ids().iter().filter(|&&id| lens.folding(id, topology) == Folding::Open);
        let quota = (MAX_MEMBERS / open.count().max(1)).clamp(1, MAX_MEMBERS_EACH);
        let (mut hosted, mut cards) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (id, service) in topology.jms_servers.iter() {
            let mut members = [&service.members[..], &temporary.remove(&id).unwrap_or_default()].concat();
            members.retain(|id| focus.is_none_or(|focus| focus.contains(id)));
            if members.is_empty() && focus.is_some() {
                continue;
            }
            // While an edit waits for its errors to be mended, the engine's host may be one that the edit removed.
            let host = source.service_view(id).map(|view| view.host).filter(|&host| topology.servers.contains(host));
            let host = host.unwrap_or(topology.placements[service.placement].preferred);
            let folding = lens.folding(id, topology);
            let collapsed = (focus.is_none() && service.members.len() > 1).then_some(folding != Folding::Open);
            let card = ServiceCard::read(source, id, host, members.is_empty(), collapsed);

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
            cards.extend(
                drawn.iter().map(|id| MemberCard::read(source, *id, survey.uses_per_jvm, tied.contains(id), detailed)),
            );
            let mut members: Vec<_> = cards[first..].iter().map(MemberCard::outline).collect();
            if let Some(fold) = FoldCard::read(source, id, &folded, !drawn.is_empty()) {
                members.push(fold.outline());
                self.outline.folds.push(folded);
                self.folds.push(fold.into());
            }
            hosted.entry(host).or_default().push(ServiceOutline { id, members, has_footnote: card.footnote.is_some() });
            self.services.push(card.into());
        }
        MemberCard::share_scale(&mut cards);
        self.members = cards.into_iter().map(Rc::new).collect();
        hosted
    }

    fn read_strays(&mut self, source: &CardSource, survey: &StageSurvey, focus: Option<&ResourceKey>) {
        let has_card = |key: &ResourceKey| {
            key.kind.is_client()
                && self.clients.iter().any(|card| card.identity.selection.resource(source.topology) == Some(key))
        };
        let undeployed = survey.strays.iter().filter(|key| !has_card(key)).map(|key| (key, "It is deployed nowhere."));
        let (failed, undeployed) = undeployed.partition(|(key, _)| source.topology.failures.contains_key(*key));
        let foreign = survey.foreign.iter().map(|(key, words)| (key, words.as_str()));
        let groups: [(_, Vec<_>); 3] =
            [("Failed to deploy", failed), ("Not deployed", undeployed), ("Not simulated", foreign.collect())];
        for (heading, mut group) in groups {
            group.retain(|&(key, _)| focus.is_none_or(|focus| focus == key));
            let mut heading = heading.to_owned();
            if group.len() > MAX_STRAYS {
                heading += &format!(": {MAX_STRAYS} of {}", group.len());
                // The selected one takes the last place.
                let selected = group.iter().position(|(key, _)| source.has_selected(key)).unwrap_or(0);
                group.swap(MAX_STRAYS - 1, selected.max(MAX_STRAYS - 1));
            }
            let cards = group.iter().take(MAX_STRAYS).map(|(key, reason)| StrayCard::read(source, key, reason).into());
            self.strays.extend((!group.is_empty()).then(|| (heading, cards.collect())));
        }
        self.outline.strays = self.strays.iter().map(|(_, cards)| cards.len()).collect();
    }
}
