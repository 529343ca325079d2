//! Seeded faults. Each is an ordinary command, healed later by its counterpart.

use std::rc::Rc;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::agenda::Wake;
use super::clients::Clients;
use super::runtime::Runtime;
use crate::domain::{JmsServerId, LinkId, Operation, ServerId, StoreId, Topology};
use crate::engine::random::{Stream, stream};
use crate::engine::{Engine, NetworkSide, StoreState};
use crate::scenario::Command;
use crate::scenario::edit::Renames;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pace {
    pub every_ms: u64,
    pub lasts_ms: u64,
}

#[derive(Clone)]
pub(super) struct Chaos {
    /// None while it is off.
    pace: Option<Pace>,
    draws: Stream,
    next_fault_ms: Option<u64>,
    cures: Vec<(u64, Command)>,
}

#[derive(Clone)]
enum Fault {
    Crash(ServerId),
    Shutdown(ServerId),
    ForcedShutdown(ServerId),
    Drain(ServerId),
    Partition(ServerId),
    FailStore(StoreId),
    FillStore(StoreId),
    Cut(LinkId),
    Kill(Rc<str>),
    Pause(JmsServerId),
}

impl Fault {
    /// Those that can happen now, by kind, so that many clients do not crowd out the crashes.
    fn possible(engine: &Engine, clients: &Clients) -> Vec<Vec<Self>> {
        let topology = engine.topology();
        let running = || topology.servers.ids().iter().copied().filter(|&id| engine.is_up(id));
        let links = topology.links.ids().iter().copied().filter(|&id| engine.link_is_up(id));
        let consumers = clients.simulated().filter(|client| client.is_running_consumer());
        let unpaused = topology.jms_servers.ids().iter().copied().filter(|&id| {
            let view = engine.jms_server_view(id);
            view.running && !view.paused[Operation::Consumption as usize]
        });
        let is_with_others = |&id: &ServerId| {
            topology.scopes[topology.servers[id].scope].servers.len() > 1
                && engine.network_side(id) == NetworkSide::default()
        };
        let sound = topology.used_stores().map(|(id, _)| id).filter(|&id| {
            let view = engine.store_view(id);
            view.state == StoreState::Open && !view.needs_mending()
        });
        let mut kinds: Vec<Vec<_>> = vec![
            running().map(Self::Crash).collect(),
            running().map(Self::Crash).collect(),
            running().flat_map(|id| [Self::Shutdown(id), Self::ForcedShutdown(id), Self::Drain(id)]).collect(),
            running().filter(is_with_others).map(Self::Partition).collect(),
            sound.flat_map(|id| [Self::FailStore(id), Self::FillStore(id)]).collect(),
            links.map(Self::Cut).collect(),
            consumers.map(|client| Self::Kill(client.name().clone())).collect(),
            unpaused.map(Self::Pause).collect(),
        ];
        kinds.retain(|faults| !faults.is_empty());
        kinds
    }

    /// The fault and its cure.
    fn commands(self, topology: &Topology, lasts_ms: u64) -> (Command, Command) {
        let (server, store) = (|id: ServerId| topology.servers[id].name.clone(), |id| topology.store_name(id).clone());
        let start = |id| Command::Start { server: server(id) };
        match self {
            Self::Crash(id) => (Command::crash(server(id)), start(id)),
            Self::Shutdown(id) => (Command::shutdown(server(id)), start(id)),
            Self::ForcedShutdown(id) => (Command::Shutdown { server: server(id), force: Some(true) }, start(id)),
            Self::Drain(id) => (Command::Drain { server: server(id), within_ms: Some(lasts_ms / 2) }, start(id)),
            Self::Partition(id) => (Command::partition(server(id)), Command::Heal { server: server(id) }),
            Self::FailStore(id) => (Command::FailStore { store: store(id) }, Command::MendStore { store: store(id) }),
            Self::FillStore(id) => (Command::FillStore { store: store(id) }, Command::MendStore { store: store(id) }),
            Self::Cut(id) => {
                let key = &topology.links[id].resource;
                let (link, module) = (key.name.clone(), key.module.clone());
                let cut = Command::CutLink { link: link.clone(), module: module.clone(), mid_forward: Some(true) };
                (cut, Command::MendLink { link, module })
            }
            Self::Kill(client) => (Command::KillClient { client: client.clone() }, Command::StartClient { client }),
            Self::Pause(id) => {
                let (operation, jms_server) = (Operation::Consumption, Some(topology.jms_servers[id].name.clone()));
                let pause = Command::Pause { operation, destination: None, jms_server: jms_server.clone() };
                (pause, Command::Resume { operation, destination: None, jms_server })
            }
        }
    }
}

impl Chaos {
    pub fn new(seed: u64) -> Self {
        Self { pace: None, draws: stream(seed, "chaos", ""), next_fault_ms: None, cures: Vec::new() }
    }

    pub fn pace(&self) -> Option<Pace> {
        self.pace
    }

    pub fn will_start(&self, client: &str) -> bool {
        self.cures.iter().any(|(_, cure)| matches!(cure, Command::StartClient { client: cured } if **cured == *client))
    }

    pub fn follow(&mut self, renames: &Renames) {
        self.cures.iter_mut().for_each(|(_, cure)| renames.update(cure));
    }

    /// None turns it off.
    pub fn set_pace(&mut self, pace: Option<Pace>, runtime: &mut Runtime) {
        self.pace = pace;
        self.schedule_fault(runtime);
    }

    /// After a reload. The cures that were due are not saved, so whatever is down is healed.
    pub fn resume(&mut self, pace: Option<Pace>, runtime: &mut Runtime) {
        self.set_pace(pace, runtime);
        let (engine, topology) = (&runtime.engine, runtime.engine.topology());
        let all = || topology.servers.ids().iter().copied();
        let is_out = |&id: &ServerId| !engine.is_up(id) || engine.server_health(id).stopping.is_some();
        let apart = all().filter(|&id| engine.network_side(id) != NetworkSide::default()).map(Fault::Partition);
        let stores = topology.stores.ids().iter().copied().filter(|&id| engine.store_view(id).needs_mending());
        let servers = all().filter(is_out).map(Fault::Crash).chain(apart).chain(stores.map(Fault::FailStore));
        let links = topology.links.ids().iter().filter(|&&id| !engine.link_is_up(id)).map(|&id| Fault::Cut(id));
        let cures: Vec<_> = servers.chain(links).map(|fault| fault.commands(topology, 0).1).collect();
        cures.into_iter().for_each(|cure| self.schedule_cure(cure, runtime));
    }

    pub fn take_cures(&mut self, through_ms: u64) -> Vec<Command> {
        self.cures.extract_if(.., |(at_ms, _)| *at_ms <= through_ms).map(|(_, cure)| cure).collect()
    }

    pub fn is_fault_due(&self, now_ms: u64) -> bool {
        self.next_fault_ms == Some(now_ms)
    }

    /// A fault and its cure, unless nothing is left to break.
    pub fn draw_fault(&mut self, engine: &Engine, clients: &Clients) -> Option<(Command, Command)> {
        let faults = self.pick(Fault::possible(engine, clients))?;
        Some(self.pick(faults)?.commands(engine.topology(), self.pace?.lasts_ms))
    }

    pub fn schedule_fault(&mut self, runtime: &mut Runtime) {
        self.next_fault_ms = self.pace.map(|pace| self.wake_in(pace.every_ms, runtime));
    }

    pub fn schedule_cure(&mut self, cure: Command, runtime: &mut Runtime) {
        if let Some(pace) = self.pace {
            let at_ms = self.wake_in(pace.lasts_ms, runtime);
            self.cures.push((at_ms, cure));
        }
    }

    fn wake_in(&mut self, mean_ms: u64, runtime: &mut Runtime) -> u64 {
        let at_ms = runtime.engine.now_ms() + self.draws.random_range(mean_ms / 2..=mean_ms + mean_ms / 2).max(1);
        runtime.agenda.push(at_ms, Wake::Chaos);
        at_ms
    }

    fn pick<T>(&mut self, mut options: Vec<T>) -> Option<T> {
        (!options.is_empty()).then(|| options.swap_remove(self.draws.random_range(0..options.len() as u64) as usize))
    }
}
