//! Crashes each server as a rehearsal does, and sees which JMS servers have not come back when the failover time is over.
//!
//! Advice follows every edit, so these runs have no modules and no clients: neither decides where a JMS server runs.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::domain::{JmsServerId, Kind, Mobility, ResourceKey, ServerId, Topology};
use crate::engine::Interest;
use crate::scenario::{Command, Scenario};
use crate::sim::Simulation;

/// Servers with instances of the same JMS servers, such as dynamic ones, count as one.
const MOST_CRASHES: usize = 200;
const MOST_STEPS: u64 = 100_000;

#[derive(Default)]
pub(super) struct Crashes {
    /// The JMS servers that a run left down, and those that it saw move to another server.
    stay_down: BTreeSet<ResourceKey>,
    fail_over: BTreeSet<ResourceKey>,
}

impl Crashes {
    /// A server that is alone has nowhere to fail over to, which needs no advice.
    pub fn of(scenario: &Scenario, topology: &Topology) -> Self {
        let mut hosted = IndexMap::<ServerId, Vec<&ResourceKey>>::new();
        for (_, service) in topology.jms_servers.iter() {
            if !service.members.is_empty() && topology.scopes[service.scope].servers.len() > 1 {
                hosted.entry(topology.placements[service.placement].preferred).or_default().push(&service.resource);
            }
        }
        let mut crashes = Self::default();
        if hosted.is_empty() {
            return crashes;
        }
        let mut bare = scenario.clone();
        bare.model.retain(|key| key.module.is_none() && key.kind != Kind::Module && key.kind.client().is_none());
        let mut booted = Simulation::new(Rc::new(bare), Interest::default());
        let (deployed, wait_ms) = (booted.topology().clone(), wait_ms(topology));
        booted.advance(wait_ms, MOST_STEPS);

        let mut running = IndexMap::<&str, Vec<JmsServerId>>::new();
        for &id in deployed.jms_servers.ids().iter().filter(|_| booted.can_run()) {
            let view = booted.engine().jms_server_view(id);
            running.entry(&deployed.servers[view.host].name).or_default().extend(view.running.then_some(id));
        }
        let mut tried = BTreeSet::new();
        for (&server, _) in hosted.iter().filter(|(_, services)| tried.insert(*services)).take(MOST_CRASHES) {
            let (name, mut run) = (&topology.servers[server].name, booted.clone());
            if run.apply(&Command::crash(name.clone())).is_ok() && run.advance(wait_ms.saturating_mul(2), MOST_STEPS) {
                for &id in running.get(&**name).into_iter().flatten() {
                    let (view, key) = (run.engine().jms_server_view(id), &deployed.jms_servers[id].resource);
                    if !view.running {
                        crashes.stay_down.insert(key.clone());
                    } else if deployed.servers[view.host].name != *name {
                        crashes.fail_over.insert(key.clone());
                    }
                }
            }
        }
        crashes
    }

    pub fn leaves_down(&self, jms_server: &ResourceKey) -> bool {
        self.stay_down.contains(jms_server)
    }

    pub fn fails_over(&self, jms_server: &ResourceKey) -> bool {
        self.fail_over.contains(jms_server)
    }
}

/// Long enough for all services to start, and again for them to fail over.
fn wait_ms(topology: &Topology) -> u64 {
    let delays = topology.placements.iter().map(|(_, placement)| match &placement.mobility {
        Mobility::ClusterTargeted(policy) => policy.boot_delay_ms.saturating_add(policy.stability_delay_ms),
        Mobility::Fixed | Mobility::Migratable(_) => 0,
    });
    topology.failover_ms().saturating_add(delays.max().unwrap_or(0))
}
