//! Seeded faults. Each is an ordinary command, healed later by its counterpart.

use std::rc::Rc;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Simulation;
use super::agenda::Wake;
use crate::domain::{Kind, LinkId, Operation, ServerId, Severity};
use crate::engine::AppId;
use crate::engine::random::{Stream, stream};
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
    pub pace: Option<Pace>,
    draws: Stream,
    next_fault_ms: Option<u64>,
    cures: Vec<(u64, Command)>,
}

impl Chaos {
    pub fn new(seed: u64) -> Self {
        Self { pace: None, draws: stream(seed, "chaos", ""), next_fault_ms: None, cures: Vec::new() }
    }

    pub fn will_start(&self, client: &str) -> bool {
        self.cures.iter().any(|(_, cure)| matches!(cure, Command::StartClient { client: cured } if **cured == *client))
    }

    pub fn follow(&mut self, renames: &Renames) {
        self.cures.iter_mut().for_each(|(_, cure)| renames.update(cure));
    }

    fn around(&mut self, mean_ms: u64) -> u64 {
        self.draws.random_range(mean_ms / 2..=mean_ms + mean_ms / 2).max(1)
    }

    fn pick<T>(&mut self, mut options: Vec<T>) -> Option<T> {
        (!options.is_empty()).then(|| options.swap_remove(self.draws.random_range(0..options.len() as u64) as usize))
    }
}

impl Simulation {
    pub fn chaos_enabled(&self) -> bool {
        self.chaos.pace.is_some()
    }

    /// None turns it off.
    pub(super) fn set_chaos(&mut self, pace: Option<Pace>) {
        self.chaos.pace = pace;
        self.schedule_fault();
        if !self.chaos_enabled() {
            self.cure(u64::MAX);
        }
    }

    /// The cures that were due are not saved, so whatever is down is healed.
    pub(super) fn resume_chaos(&mut self, pace: Option<Pace>) {
        self.chaos.pace = pace;
        let Some(pace) = pace else { return };
        self.schedule_fault();
        let (engine, topology) = (self.engine(), self.engine().topology());
        let servers = topology.servers.ids().iter().filter(|&&id| !engine.is_up(id)).map(|&id| self.start_command(id));
        let links = topology.links.ids().iter().filter(|&&id| !engine.link_is_up(id)).map(|&id| self.mend_command(id));
        for cure in servers.chain(links).collect::<Vec<_>>() {
            self.schedule_cure(pace, cure);
        }
    }

    pub(super) fn run_chaos(&mut self) {
        let now_ms = self.now_ms();
        self.cure(now_ms);
        let Some(pace) = self.chaos.pace.filter(|_| self.chaos.next_fault_ms == Some(now_ms)) else { return };
        let kinds = self.possible_faults();
        if let Some((fault, cure)) = self.chaos.pick(kinds).and_then(|faults| self.chaos.pick(faults)) {
            self.world.engine.log(Severity::Info, "chaos".into(), fault.summary());
            if self.execute(&fault).is_ok() {
                self.schedule_cure(pace, cure);
            }
        }
        self.schedule_fault();
    }

    fn schedule_fault(&mut self) {
        self.chaos.next_fault_ms =
            self.chaos.pace.map(|pace| self.world.engine.now_ms() + self.chaos.around(pace.every_ms));
        self.chaos.next_fault_ms.into_iter().for_each(|at_ms| self.world.agenda.push(at_ms, AppId(0), Wake::Chaos));
    }

    fn schedule_cure(&mut self, pace: Pace, cure: Command) {
        let at_ms = self.now_ms() + self.chaos.around(pace.lasts_ms);
        self.chaos.cures.push((at_ms, cure));
        self.world.agenda.push(at_ms, AppId(0), Wake::Chaos);
    }

    fn cure(&mut self, through_ms: u64) {
        for (_, cure) in self.chaos.cures.extract_if(.., |(at_ms, _)| *at_ms <= through_ms).collect::<Vec<_>>() {
            // It fails only if an edit has removed what was broken.
            let _ = self.execute(&cure);
        }
    }

    fn start_command(&self, id: ServerId) -> Command {
        Command::Start { server: self.engine().topology().servers[id].name.clone() }
    }

    fn mend_command(&self, id: LinkId) -> Command {
        let key = &self.engine().topology().links[id].resource;
        Command::MendLink { link: key.name.clone(), module: key.module.clone() }
    }

    /// Faults with their cures, by kind, so that many clients do not crowd out the crashes.
    fn possible_faults(&self) -> Vec<Vec<(Command, Command)>> {
        let (engine, topology) = (self.engine(), self.engine().topology());
        let stops = |stop: fn(Rc<str>) -> Command| {
            let running = topology.servers.iter().filter(|&(id, _)| engine.is_up(id));
            running.map(|(id, server)| (stop(server.name.clone()), self.start_command(id))).collect::<Vec<_>>()
        };
        let crashes = stops(|server| Command::Crash { server });
        let shutdowns = stops(|server| Command::Shutdown { server });
        let cuts = topology.links.iter().filter(|&(id, _)| engine.link_is_up(id)).map(|(id, link)| {
            let (link, module) = (link.resource.name.clone(), link.resource.module.clone());
            (Command::CutLink { link, module, mid_forward: Some(true) }, self.mend_command(id))
        });
        let kills =
            self.clients.iter().filter(|client| client.kind == Kind::Consumer && client.is_active()).map(|client| {
                let client = client.common.name.clone();
                (Command::KillClient { client: client.clone() }, Command::StartClient { client })
            });
        let operation = Operation::Consumption;
        let unpaused = topology.jms_servers.iter().filter(|&(id, _)| {
            let view = engine.jms_server_view(id);
            view.running && !view.paused[operation as usize]
        });
        let pauses = unpaused.map(|(_, jms_server)| {
            let jms_server = Some(jms_server.name.clone());
            let pause = Command::Pause { operation, destination: None, jms_server: jms_server.clone() };
            (pause, Command::Resume { operation, destination: None, jms_server })
        });
        let kinds = [crashes.clone(), crashes, shutdowns, cuts.collect(), kills.collect(), pauses.collect()];
        kinds.into_iter().filter(|faults| !faults.is_empty()).collect()
    }
}
