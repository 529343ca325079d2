//! One reading of the simulation: every card, and the outline that the layout needs.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::cards::{
    ClientCard, ClusterCard, Emphasis, LinkCard, MemberCard, ServerCard, ServiceCard, Source, StrayCard,
};
use super::layout::{BlockOutline, Outline, ServiceOutline};
use crate::domain::{JmsServerId, Kind, MemberId, ResourceKey, ServerId, Topology};

/// Past these, nothing could be read anyway, and the page would crawl. The tree still lists everything.
const MAX_MEMBERS: usize = 400;
const MAX_CLIENTS: usize = 400;
const MAX_STRAYS: usize = 12;

#[derive(Default)]
pub(crate) struct Picture {
    pub clusters: Vec<Rc<ClusterCard>>,
    pub servers: Vec<Rc<ServerCard>>,
    /// These and the members are in configuration order wherever they run, so that a migration glides.
    pub services: Vec<Rc<ServiceCard>>,
    pub members: Vec<Rc<MemberCard>>,
    pub links: Vec<Rc<LinkCard>>,
    pub clients: Vec<Rc<ClientCard>>,
    pub strays: Vec<Rc<StrayCard>>,
    pub hidden_clients: usize,
    pub outline: Outline,
}

impl Picture {
    pub fn read(source: &Source, before: &Self, detailed: bool) -> Self {
        let mut picture = Self::default();
        picture.read_clients(source, before);
        let mut hosted = picture.read_services(source, detailed);
        let topology = source.topology;
        picture.links =
            topology.links.ids().iter().map(|&id| LinkCard::read(source, id, &picture.members).into()).collect();
        let mut unplaced: Vec<_> = topology.links.ids().to_vec();
        let blocks = &mut picture.outline.blocks;
        // Those that store and forward come first, so that messages run down the stage.
        let scope_of = |member: &Rc<MemberCard>| topology.jms_servers[source.member(member.id).jms_server].scope;
        let exports: BTreeSet<_> =
            picture.members.iter().filter_map(|member| Some((scope_of(member), member.link?))).collect();
        let mut scopes: Vec<_> = topology.scopes.iter().collect();
        scopes.sort_by_key(|&(id, _)| !exports.iter().any(|&(scope, _)| scope == id));
        for (id, scope) in scopes {
            if scope.is_cluster {
                picture.clusters.push(ClusterCard::read(source, id).into());
            }
            let extends = |block: &BlockOutline| !scope.is_cluster && block.cluster.is_none() && block.links.is_empty();
            let mut block = blocks
                .pop_if(|block| extends(block))
                .unwrap_or_else(|| BlockOutline { cluster: scope.is_cluster.then_some(id), ..BlockOutline::default() });
            for &server in &scope.servers {
                let services = hosted.remove(&server).unwrap_or_default();
                picture.servers.push(ServerCard::read(source, server, services.is_empty()).into());
                block.servers.push((server, services));
            }
            block.links.extend(unplaced.extract_if(.., |link| exports.contains(&(id, *link))));
            blocks.push(block);
        }
        if !unplaced.is_empty() {
            blocks.push(BlockOutline { links: unplaced, ..BlockOutline::default() });
        }
        picture.read_strays(source);
        picture
    }

    fn read_clients(&mut self, source: &Source, before: &Self) {
        let attachments = source.simulation.engine().attachments();
        let mut by_app = BTreeMap::<_, Vec<_>>::new();
        attachments.iter().for_each(|attachment| by_app.entry(attachment.app).or_default().push(attachment));
        let before: BTreeMap<_, _> = before.clients.iter().map(|card| (card.key, &**card)).collect();
        let clients = source.simulation.clients();
        self.hidden_clients = clients.len().saturating_sub(MAX_CLIENTS);
        for client in clients.iter().take(MAX_CLIENTS) {
            let mut own = by_app.get(&client.app).cloned().unwrap_or_default();
            // An application that stands on both sides sends from the left and receives on the right.
            if clients.iter().any(|other| other.app == client.app && other.kind != client.kind) {
                own.retain(|attachment| attachment.is_consumer != (client.kind == Kind::Producer));
            }
            let key = super::layout::ClientKey { app: client.app, kind: client.kind };
            self.clients.push(ClientCard::read(source, client, &own, before.get(&key).copied()).into());
        }
        self.outline.clients = self.clients.iter().map(|card| card.outline()).collect();
    }

    fn read_services(&mut self, source: &Source, detailed: bool) -> BTreeMap<ServerId, Vec<ServiceOutline>> {
        let topology = source.topology;
        let mut temporary = BTreeMap::<JmsServerId, Vec<MemberId>>::new();
        for (id, _) in source.simulation.engine().temporary_destinations() {
            temporary.entry(source.deployed.members[id].jms_server).or_default().push(id);
        }
        let selected =
            self.clients.iter().filter(|card| card.is_connected && card.identity.emphasis == Emphasis::Selected);
        let tied: BTreeSet<_> = selected.flat_map(|card| &card.ties).flat_map(|tie| &tie.members).collect();
        let shows_per_jvm = uses_per_jvm(topology);
        let quota = (MAX_MEMBERS / topology.jms_servers.ids().len().max(1)).clamp(1, 24);
        let (mut hosted, mut cards) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (id, service) in topology.jms_servers.iter() {
            // While an edit waits for its errors to be mended, the engine's host may be one that the edit removed.
            let host = source.service_view(id).map(|view| view.host).filter(|&host| topology.servers.contains(host));
            let host = host.unwrap_or(topology.placements[service.placement].preferred);
            let temporary = temporary.remove(&id).unwrap_or_default();
            let hidden = (service.members.len() + temporary.len()).saturating_sub(quota);
            let card = ServiceCard::read(source, id, host, hidden, temporary.is_empty());
            let first = cards.len();
            let members = service.members.iter().chain(&temporary).take(quota);
            cards.extend(members.map(|id| MemberCard::read(source, *id, shows_per_jvm, tied.contains(id), detailed)));
            let members = cards[first..].iter().map(MemberCard::outline).collect();
            hosted.entry(host).or_default().push(ServiceOutline { id, members, has_footnote: card.footnote.is_some() });
            self.services.push(card.into());
        }
        MemberCard::share_scale(&mut cards);
        self.members = cards.into_iter().map(Rc::new).collect();
        hosted
    }

    fn read_strays(&mut self, source: &Source) {
        let topology = source.topology;
        let members = topology.members.iter().map(|(_, member)| &member.resource);
        let families = topology.distributed.iter().filter(|(_, family)| !family.members.is_empty());
        let services = topology.jms_servers.iter().map(|(_, service)| &service.resource);
        let drawn: BTreeSet<_> = members.chain(services).chain(families.map(|(_, family)| &family.resource)).collect();
        let is_stray = |key: &&ResourceKey| match key.kind {
            Kind::Cluster | Kind::Server | Kind::SafRemoteContext => false,
            Kind::JmsServer | Kind::SafAgent => !drawn.contains(key),
            kind if kind.is_destination() => !drawn.contains(key),
            _ if !source.faults.contains_key(key) => false,
            _ => !self.clients.iter().any(|card| card.identity.selection.resource(topology) == Some(key)),
        };
        let keys = source.simulation.model().iter().map(|resource| &resource.key).filter(is_stray);
        self.strays = keys.take(MAX_STRAYS).map(|key| StrayCard::read(source, key).into()).collect();
        self.outline.strays = self.strays.len();
    }
}

fn uses_per_jvm(topology: &Topology) -> bool {
    topology.factories.iter().any(|(_, factory)| factory.settings.per_jvm)
        || topology.members.iter().any(|(_, member)| member.imported.as_ref().is_some_and(|imported| imported.per_jvm))
        || topology.servers.iter().any(|(_, server)| server.system_properties.values().any(|value| value == "Per-JVM"))
}
