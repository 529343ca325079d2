//! What a scenario has already, where answers or logs now tell the truth: its clients, and what an earlier import added.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::CLIENT_PREFIX;
use super::seen::{Destination, Seen};
use crate::domain::catalog::client;
use crate::domain::{Address, Attribute, Bound, Kind, MemberId, Model, Resource, ResourceKey, Topology};
use crate::engine::{AppId, Interest};
use crate::scenario::command::argument::CLIENT;
use crate::scenario::{Command, Edit, Scenario, Step};
use crate::sim::Simulation;

/// For all consumers to attach, and no more: a client may loop.
const MOST_STEPS: u64 = 1_000_000;
/// Without one client, load balancing may put another in its place.
const MOST_ROUNDS: usize = 8;

/// The members that a client's destination has.
pub(super) fn members_used_by(client: &Resource, topology: &Topology) -> Vec<MemberId> {
    address_named_by(client, &client::DESTINATION, topology).map_or(Vec::new(), |address| topology.members_of(address))
}

pub(super) fn address_named_by(client: &Resource, attribute: &Attribute, topology: &Topology) -> Option<Address> {
    let name = client.attributes.text(attribute)?;
    let named = client.attributes.text(&client::SERVER).and_then(|server| topology.scope_named(server));
    match topology.bound_in(named.or(topology.scope_binding(name))?, name)? {
        Bound::Destination(address) => Some(address),
        Bound::Factory(_) => None,
    }
}

/// The members that the runtime names stand for, and the names that stand for none.
pub(super) fn find<'a>(seen: &'a Seen, topology: &Topology) -> (IndexMap<MemberId, &'a Destination>, Vec<&'a str>) {
    let deployed = || topology.members.iter().filter(|(_, member)| !member.has_failed);
    let short = deployed().map(|(id, member)| (member.name.clone(), id));
    let ids: IndexMap<_, _> = short.chain(deployed().map(|(id, _)| (topology.runtime_name(id), id))).collect();
    let (mut found, mut unknown) = (IndexMap::new(), Vec::new());
    for (name, destination) in &seen.destinations {
        match ids.get(&**name) {
            Some(&id) => drop(found.insert(id, destination)),
            None => unknown.push(&**name),
        }
    }
    (found, unknown)
}

/// Takes out the samples, and the clients and first steps that new figures replace. So no backlog is doubled.
pub(super) fn forget_replaced(scenario: &mut Scenario, topology: &Topology, seen: &Seen) {
    let (found, _) = find(seen, topology);
    let shows = |client: &Resource| {
        let is_sample = scenario.is_sample(&client.key);
        let mut destinations = members_used_by(client, topology).into_iter().filter_map(|id| found.get(&id));
        destinations.any(|it| match client.key.kind.family() == Kind::Producer {
            true => is_sample || it.sends_ms.is_some() || it.counters.rates().is_some(),
            false => it.counters.consumers().is_some() || !it.subscriptions.is_empty(),
        })
    };
    let clients = scenario.model.iter().filter(|resource| resource.key.kind.is_client() && shows(resource));
    let (made_up, own): (Vec<_>, Vec<_>) = clients
        .map(|client| client.key.clone())
        .partition(|key| scenario.is_sample(key) || key.name.starts_with(CLIENT_PREFIX));
    let [gone, own] = [&made_up, &own].map(|keys| keys.iter().map(|key| &*key.name).collect::<BTreeSet<_>>());

    let answered = found.iter().filter(|(_, it)| {
        !it.counters.readings.is_empty() || it.subscriptions.values().any(|it| !it.counters.readings.is_empty())
    });
    let answered: Vec<_> = answered.map(|(&id, _)| &topology.members[id]).collect();
    let members: BTreeSet<_> = answered.iter().map(|member| &member.name).collect();
    let links: BTreeSet<_> =
        answered.iter().filter_map(|it| Some(&topology.links[it.imported.as_ref()?.link].resource.name)).collect();
    let is_answered =
        |service: &str| seen.services.get(service).is_some_and(|it| it.counters.latest().paused != [None; 3]);
    let is_replaced = |Step { at_ms, command }: &Step| {
        if let Command::Backlog { destination, .. } = command {
            *at_ms <= 1 && members.contains(destination)
        } else if let Command::Pause { destination, jms_server, .. } | Command::Resume { destination, jms_server, .. } =
            command
        {
            *at_ms == 0
                && (destination.as_ref().is_some_and(|it| members.contains(it))
                    || jms_server.as_deref().is_some_and(is_answered))
        } else if let Command::CutLink { link, .. } = command {
            *at_ms == 0 && links.contains(link)
        } else if let Command::StopClient { client } = command {
            gone.contains(&**client) || (*at_ms == 0 && own.contains(&**client))
        } else {
            let edited = command.as_edit().and_then(Edit::client).map(|key| key.name);
            edited.as_deref().or(command.arguments().text(&CLIENT)).is_some_and(|name| gone.contains(name))
        }
    };
    scenario.script.retain(|step| !is_replaced(step));
    for key in &made_up {
        // It fails only for a client that is not there.
        let _ = scenario.edit(&Edit::remove(key));
    }
}

/// The domain at time 0 with its consumers attached, but for those that would listen where the real domain has none.
pub(super) struct Probe {
    pub run: Simulation,
    pub stopped: IndexSet<Rc<str>>,
}

impl Probe {
    /// None if the domain cannot run.
    pub fn of(mut model: Model, seen: &Seen) -> Option<Self> {
        model.retain(|key| !key.kind.is_client() || key.kind.family() != Kind::Producer);
        let mut probe = Self { run: started(&model), stopped: IndexSet::new() };
        if !probe.run.can_run() {
            let wrong: BTreeSet<_> = probe.run.topology().errors().map(|error| &error.resource).collect();
            model.retain(|key| !key.kind.is_client() || !wrong.contains(key));
            probe.run = Some(started(&model)).filter(Simulation::can_run)?;
        }
        for _ in 0..MOST_ROUNDS {
            let absent = probe.absent(seen);
            if absent.is_empty() {
                break;
            }
            model.retain(|key| !absent.contains(key));
            probe.stopped.extend(absent.into_iter().map(|key| key.name));
            probe.run = started(&model);
        }
        Some(probe)
    }

    pub fn topology(&self) -> &Topology {
        self.run.engine().topology()
    }

    fn absent(&self, seen: &Seen) -> IndexSet<ResourceKey> {
        let mut absent = IndexSet::new();
        for (id, destination) in find(seen, self.topology()).0 {
            if destination.counters.consumers() == Some(0) {
                absent.extend(self.consumers_of(id));
            }
            for ((client_id, name), _) in
                destination.subscriptions.iter().filter(|(_, it)| it.counters.consumers() == Some(0))
            {
                absent.extend(self.subscribers_of(id, client_id.as_deref(), name));
            }
        }
        absent.retain(|key| key.kind.is_client());
        absent
    }

    /// Each once for every consumer that it has there. The next likewise.
    pub fn consumers_of(&self, id: MemberId) -> Vec<ResourceKey> {
        self.keys(self.run.engine().each_consumer_of(id))
    }

    pub fn subscribers_of(&self, id: MemberId, client_id: Option<&str>, name: &str) -> Vec<ResourceKey> {
        let backlogs = self.run.engine().member_view(id).backlogs.into_iter();
        let meant = backlogs.filter(|it| it.name.as_deref() == Some(name) && it.client_id.as_deref() == client_id);
        self.keys(meant.flat_map(|backlog| backlog.consumers))
    }

    fn keys(&self, apps: impl Iterator<Item = AppId>) -> Vec<ResourceKey> {
        apps.filter_map(|app| self.run.client_key(app)).collect()
    }
}

fn started(model: &Model) -> Simulation {
    let mut run =
        Simulation::new(Rc::new(Scenario { model: model.clone(), ..Scenario::default() }), Interest::default());
    run.advance(0, MOST_STEPS);
    run
}
