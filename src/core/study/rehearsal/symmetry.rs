//! Which servers are equal, so that a large domain need try only one of them.
//!
//! Two are equal if they and their services are set alike, and the unharmed run has shown the same clients and
//! destinations in the same situations on both. They then suffer the same kinds of harm, though a count may differ by the
//! messages that load balancing dealt to one and not yet to the other.

use std::collections::BTreeMap;

use super::Fault;
use super::fault::store_named;
use super::moments::{Occasion, Subject, Survey};
use crate::domain::catalog::environment as env;
use crate::domain::{Kind, Model, ResourceKey, ServerId, Store, StoreSite, Topology};
use crate::sim::Simulation;

/// Up to this many, every server is tried for itself.
pub(super) const FEW_SERVERS: usize = 8;

/// For each server that need not be tried, the earlier one that it equals.
pub(super) struct EqualServers(BTreeMap<ServerId, ServerId>);

impl EqualServers {
    pub fn of(run: &Simulation, survey: &Survey) -> Self {
        let (topology, mut firsts, mut equals) = (run.topology(), BTreeMap::new(), BTreeMap::new());
        if topology.servers.ids().len() <= FEW_SERVERS {
            return Self(equals);
        }
        // A script can tell any two apart, in more ways than by their names.
        if !run.scenario().script.is_empty() {
            return Self(equals);
        }
        let mut descriptions = describe(run.model(), topology);
        for (id, server) in topology.servers.iter() {
            let habits = survey.habits(Subject::Server(id));
            // The first leads its cluster and hosts its singletons. A unit-of-order belongs on one member.
            let is_special = topology.scopes[server.scope].servers[0] == id
                || habits.1.iter().any(|occasion| matches!(occasion, Occasion::UnitWaits(_)));
            if !is_special {
                let first = *firsts.entry((server.scope, descriptions.remove(&id), habits)).or_insert(id);
                equals.extend((first != id).then_some((id, first)));
            }
        }
        Self(equals)
    }

    /// The store that has the same place among those of the equal server.
    fn equal_store(&self, name: &str, topology: &Topology) -> Option<String> {
        let home = |store: &Store| match store.site {
            StoreSite::DefaultOf(server) => server,
            StoreSite::Placed(placement) => topology.placements[placement].preferred,
        };
        let stores_of =
            |server| topology.used_stores().filter(move |(_, store)| home(store) == server).map(|(id, _)| id);
        let id = store_named(topology, name)?;
        let (server, store) = (home(&topology.stores[id]), &topology.stores[id]);
        let equal = stores_of(*self.0.get(&server)?).nth(stores_of(server).position(|other| other == id)?)?;
        let members = |store: &Store| {
            let members = store.jms_servers.iter().flat_map(|&id| &topology.jms_servers[id].members);
            members.map(|&id| &topology.members[id].resource).collect::<Vec<_>>()
        };
        (members(store) == members(&topology.stores[equal])).then(|| topology.store_name(equal).to_string())
    }

    /// The fault that stands for this one, if another does.
    pub fn stand_in(&self, fault: &Fault, topology: &Topology) -> Option<Fault> {
        let equal = |name: &str| Some(topology.servers[*self.0.get(&topology.servers.find(name)?)?].name.to_string());
        match fault {
            Fault::Crash(server) => equal(server).map(Fault::Crash),
            Fault::Shutdown(server) => equal(server).map(Fault::Shutdown),
            Fault::Partition(server) => equal(server).map(Fault::Partition),
            Fault::FailStore(store) => self.equal_store(store, topology).map(Fault::FailStore),
            Fault::FillStore(store) => self.equal_store(store, topology).map(Fault::FillStore),
            Fault::RollingRestart(_) | Fault::CutLink(..) | Fault::KillClient(_) | Fault::LoseConfirmation(_) => None,
        }
    }
}

/// Every server's part in the domain, without the names that are its own.
fn describe(model: &Model, topology: &Topology) -> BTreeMap<ServerId, String> {
    let own = [
        env::TARGET.name,
        env::STORE.name,
        env::DIRECTORY.name,
        env::PREFIX_NAME.name,
        env::USER_PREFERRED_SERVER.name,
    ];
    let settings = |key: &ResourceKey| -> String {
        let values = model.get(key).into_iter().flat_map(|resource| resource.attributes.iter());
        values.filter(|(name, _)| !own.contains(name)).map(|(name, value)| format!("{name}={value};")).collect()
    };
    let mut all: BTreeMap<_, _> =
        topology.servers.iter().map(|(id, server)| (id, settings(&server.resource))).collect();
    let mut add = |server: ServerId, text: &str| all.entry(server).or_default().extend([text, "\n"]);
    for (_, service) in topology.jms_servers.iter() {
        let placement = &topology.placements[service.placement];
        let store = service.store.as_ref().map(|name| settings(&ResourceKey::new(Kind::Store, name)));
        let target = settings(&ResourceKey::new(Kind::MigratableTarget, &placement.name));
        let policy = std::mem::discriminant(&placement.mobility);
        add(placement.preferred, &format!("{} {store:?} {policy:?} {target}", settings(&service.resource)));
        for &member in &service.members {
            add(placement.preferred, &topology.members[member].resource.runtime_name());
        }
    }
    for (_, placement) in topology.placements.iter() {
        if placement.candidates.len() < topology.scopes[topology.servers[placement.preferred].scope].servers.len() {
            let others = placement.candidates.iter().filter(|&&id| id != placement.preferred);
            others.for_each(|&id| add(id, &placement.name));
        }
    }
    for (_, scope) in topology.scopes.iter() {
        scope.path_service.iter().for_each(|it| add(topology.placements[it.placement].preferred, &it.name));
    }
    for (_, factory) in topology.factories.iter() {
        factory.servers.iter().for_each(|&id| add(id, &factory.name));
    }
    for bridge in topology.bridges.values() {
        bridge.sites.iter().for_each(|site| add(topology.placements[site.placement].preferred, &bridge.resource.name));
    }
    // A client that names a server.
    for client in Kind::CLIENTS.iter().flat_map(|&kind| model.of_kind(kind)) {
        use crate::domain::catalog::client::{MDB_TARGETS, SERVER};
        let named = [&SERVER, &MDB_TARGETS].into_iter().flat_map(|attribute| client.attributes.names(attribute));
        named.filter_map(|name| topology.servers.find(name)).for_each(|id| add(id, &client.key.name));
    }
    all
}
