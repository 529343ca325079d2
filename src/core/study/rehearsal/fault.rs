//! The faults that a domain allows (REH-2), and the steps that bring each about and heal it.

use std::fmt;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::domain::catalog::client;
use crate::domain::spring::AcknowledgeMode;
use crate::domain::{Kind, Resource, StoreId, Topology};
use crate::scenario::command::argument::default;
use crate::scenario::{Command, Step};
use crate::sim::Simulation;

/// A lost confirmation is over with the call that it hits.
const CONFIRMATION_MS: u64 = 1000;

/// It displays as the report names it, such as `crash ms1`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    Crash(String),
    Shutdown(String),
    RollingRestart(String),
    /// One instance of a store, or a server for its default store.
    FailStore(String),
    FillStore(String),
    Partition(String),
    /// With its module, if another link has the same name.
    CutLink(String, Option<String>),
    KillClient(String),
    LoseConfirmation(String),
}

/// One run of a rehearsal: a fault or two, each with the time at which it strikes. In the order of time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial(pub Vec<(Fault, u64)>);

impl Trial {
    pub fn begins_ms(&self) -> u64 {
        self.0[0].1
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let module = if let Self::CutLink(_, Some(module)) = self { format!("{module}!") } else { String::new() };
        write!(f, "{} {module}{}", self.command(0).verb().name(), self.subject())
    }
}

impl Fault {
    /// Servers first, clients last.
    pub(super) fn all(run: &Simulation) -> Vec<Self> {
        let (topology, model) = (run.topology(), run.model());
        let servers = || topology.servers.iter().map(|(_, server)| server.name.to_string());
        // Seen from the domain, a provider is only there or not.
        let own = topology.servers.iter().filter(|(_, it)| it.provider.is_none()).map(|(_, it)| it.name.to_string());
        let mut faults: Vec<_> = servers().map(Self::Crash).chain(own.map(Self::Shutdown)).collect();
        let clusters = topology.scopes.iter().filter(|(_, scope)| scope.is_cluster && !scope.servers.is_empty());
        faults.extend(clusters.map(|(_, cluster)| Self::RollingRestart(cluster.name.to_string())));
        let stores = || topology.used_stores().map(|(id, _)| topology.store_name(id).to_string());
        faults.extend(stores().map(Self::FailStore).chain(stores().map(Self::FillStore)));
        let clustered = topology.servers.iter().filter(|(_, server)| topology.scopes[server.scope].servers.len() > 1);
        faults.extend(clustered.map(|(_, server)| Self::Partition(server.name.to_string())));
        for (_, link) in topology.links.iter() {
            let key = &link.resource;
            let is_shared = topology.links.iter().filter(|(_, other)| other.resource.name == key.name).count() > 1;
            let module = key.module.as_deref().filter(|_| is_shared).map(str::to_owned);
            faults.push(Self::CutLink(key.name.to_string(), module));
        }
        // A producer and a consumer may share a name, and then a command means both.
        let clients = |wanted: fn(&Resource) -> bool| {
            let all = Kind::CLIENTS.iter().flat_map(|&kind| model.of_kind(kind));
            all.filter(|client| wanted(client)).map(|client| client.key.name.to_string()).collect::<IndexSet<_>>()
        };
        // A bean has no process of its own: it dies with its server.
        faults.extend(clients(|client| client.key.kind != Kind::Mdb).into_iter().map(Self::KillClient));
        faults.extend(clients(awaits_confirmations).into_iter().map(Self::LoseConfirmation));
        faults
    }

    /// The name of what it strikes.
    pub fn subject(&self) -> &str {
        match self {
            Self::Crash(name)
            | Self::Shutdown(name)
            | Self::RollingRestart(name)
            | Self::FailStore(name)
            | Self::FillStore(name)
            | Self::Partition(name)
            | Self::CutLink(name, _)
            | Self::KillClient(name)
            | Self::LoseConfirmation(name) => name,
        }
    }

    /// What follows "If", such as `ms1 dies`.
    pub fn clause(&self) -> String {
        match self {
            Self::Crash(server) => format!("{server} dies"),
            Self::Shutdown(server) => format!("{server} is shut down"),
            Self::RollingRestart(cluster) => format!("the servers of {cluster} restart in turn"),
            Self::FailStore(store) => format!("the disk under {store} fails"),
            Self::FillStore(store) => format!("the disk under {store} fills"),
            Self::Partition(server) => format!("{server} is cut off from its cluster"),
            Self::CutLink(link, _) => format!("the link {link} is cut"),
            Self::KillClient(client) => format!("the client {client} dies"),
            Self::LoseConfirmation(client) => format!("{client} misses a confirmation"),
        }
    }

    pub fn strikes_client(&self) -> bool {
        match self {
            Self::KillClient(_) | Self::LoseConfirmation(_) => true,
            Self::Crash(_)
            | Self::Shutdown(_)
            | Self::RollingRestart(_)
            | Self::FailStore(_)
            | Self::FillStore(_)
            | Self::Partition(_)
            | Self::CutLink(..) => false,
        }
    }

    /// Two faults of one thing are no more than the first.
    pub(super) fn can_overlap(&self, other: &Self) -> bool {
        self.subject() != other.subject() || self.strikes_client() != other.strikes_client()
    }

    fn command(&self, outage_ms: u64) -> Command {
        let name = self.subject().into();
        match self {
            Self::Crash(_) => Command::crash(name),
            Self::Shutdown(_) => Command::shutdown(name),
            Self::RollingRestart(_) => {
                Command::RollingRestart { cluster: name, down_ms: Some(down_ms(outage_ms)), gap_ms: None, drain: None }
            }
            Self::FailStore(_) => Command::FailStore { store: name },
            Self::FillStore(_) => Command::FillStore { store: name },
            Self::Partition(_) => Command::partition(name),
            // The link then fails where it does the most harm: inside the next forward, however short that is.
            Self::CutLink(_, module) => {
                Command::CutLink { link: name, module: module.as_deref().map(Into::into), mid_forward: Some(true) }
            }
            Self::KillClient(_) => Command::KillClient { client: name },
            Self::LoseConfirmation(_) => Command::LoseConfirmation { client: name },
        }
    }

    /// Beside these, the course starts every server that the fault has brought down.
    fn cure(&self) -> Option<Command> {
        let name = self.subject().into();
        match self {
            Self::Crash(_) | Self::Shutdown(_) => Some(Command::Start { server: name }),
            Self::CutLink(_, module) => {
                Some(Command::MendLink { link: name, module: module.as_deref().map(Into::into) })
            }
            Self::FailStore(_) | Self::FillStore(_) => Some(Command::MendStore { store: name }),
            Self::Partition(_) => Some(Command::Heal { server: name }),
            Self::KillClient(_) => Some(Command::StartClient { client: name }),
            Self::RollingRestart(_) | Self::LoseConfirmation(_) => None,
        }
    }

    pub(super) fn length_ms(&self, topology: &Topology, outage_ms: u64) -> u64 {
        match self {
            Self::RollingRestart(cluster) => restart_turns_ms(topology, cluster, outage_ms).last().unwrap_or(outage_ms),
            Self::LoseConfirmation(_) => outage_ms.min(CONFIRMATION_MS),
            Self::Crash(_)
            | Self::Shutdown(_)
            | Self::FailStore(_)
            | Self::FillStore(_)
            | Self::Partition(_)
            | Self::CutLink(..)
            | Self::KillClient(_) => outage_ms,
        }
    }

    /// When something is down, counted from the fault's start: once, or in a rolling restart once for each server.
    pub(super) fn down_times_ms(&self, topology: &Topology, outage_ms: u64) -> Vec<(u64, u64)> {
        let Self::RollingRestart(cluster) = self else { return vec![(0, self.length_ms(topology, outage_ms))] };
        let ends: Vec<_> = restart_turns_ms(topology, cluster, outage_ms).collect();
        [0].iter().chain(&ends).take(ends.len()).map(|&from_ms| (from_ms, from_ms + down_ms(outage_ms))).collect()
    }

    /// The step that strikes, and the one that heals.
    pub(super) fn steps(&self, at_ms: u64, heals_ms: u64, outage_ms: u64) -> impl Iterator<Item = Step> {
        let cure = self.cure().map(|command| Step { at_ms: heals_ms, command });
        [Step { at_ms, command: self.command(outage_ms) }].into_iter().chain(cure)
    }
}

pub(super) fn store_named(topology: &Topology, name: &str) -> Option<StoreId> {
    topology.stores.find(name).or_else(|| Some(topology.servers[topology.servers.find(name)?].default_store))
}

fn down_ms(outage_ms: u64) -> u64 {
    outage_ms.min(default::DOWN_MS)
}

/// How long after the start of a rolling restart each server's turn is over.
pub(super) fn restart_turns_ms(topology: &Topology, cluster: &str, outage_ms: u64) -> impl Iterator<Item = u64> {
    let servers = topology.scopes.find(cluster).into_iter().flat_map(|id| &topology.scopes[id].servers);
    servers.scan(0, move |so_far_ms, &id| {
        *so_far_ms += down_ms(outage_ms) + topology.servers[id].boot_ms + default::GAP_MS;
        Some(*so_far_ms)
    })
}

/// Whether it sends or commits.
fn awaits_confirmations(Resource { key, attributes }: &Resource) -> bool {
    key.kind == Kind::Producer
        || AcknowledgeMode::of(attributes) == AcknowledgeMode::Transacted
        || attributes.flag(&client::CONTAINER_TRANSACTION)
        || attributes.flag(&client::REPLY)
        || attributes.has(&client::FORWARD_TO)
}
