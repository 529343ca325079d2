//! Asks the engine where the known clients end up, so that no advice says what a run would contradict.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::Value;

use super::trial::plain;
use crate::domain::catalog::client;
use crate::domain::{Kind, MemberId, Resource, Topology};
use crate::engine::{DropReason, EventKind, Interest};
use crate::scenario::Scenario;
use crate::sim::Simulation;

/// Leaves a second send time to follow a slow first one.
const LAST_MS: u64 = 60_000;
const STEPS_PER_CLIENT: u64 = 200;

#[derive(Default)]
pub(super) struct Probe {
    /// Members that have a consumer when all consumers are connected.
    pub read: BTreeSet<MemberId>,
    /// Producers whose sends server affinity keeps from a member.
    pub kept_local: BTreeSet<Rc<str>>,
    pub pinned: BTreeSet<Rc<str>>,
}

impl Probe {
    /// Connects all consumers, and then lets each producer send twice.
    pub fn of(scenario: &Scenario, topology: &Topology) -> Self {
        let is_own = |user: &&Resource| user.key.kind.is_client() && !scenario.is_sample(&user.key);
        let clients: Vec<_> = scenario.model.iter().filter(is_own).collect();
        let mut probe = Self::default();
        if clients.is_empty() {
            return probe;
        }
        let mut quiet = scenario.clone();
        quiet.model.retain(|key| !scenario.is_sample(key));
        for user in &clients {
            let values = if user.key.kind == Kind::Producer {
                let sends = plain(user, 1).with(&client::COUNT, 2).with(&client::EVERY, 0);
                sends.with(&client::BODY_BYTES, Value::Null)
            } else {
                plain(user, 0)
            };
            quiet.model.put(user.key.clone(), values);
        }
        let mut simulation = Simulation::new(Rc::new(quiet), Interest { decisions: true, ..Interest::default() });
        simulation.advance(0, u64::MAX);
        let engine = simulation.engine();
        let members = &engine.topology().members;
        let read = members.ids().iter().filter(|&&id| engine.member_statistics(id).consumers > 0);
        probe.read = read.filter_map(|&id| topology.members.find(members.key(id))).collect();

        simulation.advance(LAST_MS, STEPS_PER_CLIENT * clients.len() as u64);
        for event in simulation.take_events() {
            let EventKind::Routed { app: Some(app), message, decision } = event.kind else { continue };
            if message.is_none() {
                // SPR-7: a container that keeps no consumer comes by one member after the other.
                let visited = decision.chosen.filter(|_| simulation.spring_client(app).is_some());
                let members = &simulation.engine().topology().members;
                probe.read.extend(visited.and_then(|id| topology.members.find(members.key(id))));
                continue;
            }
            let name =
                |reason| decision.dropped.iter().any(|&(_, why)| why == reason).then(|| simulation.client_name(app));
            probe.kept_local.extend(name(DropReason::NotLocal));
            probe.pinned.extend(name(DropReason::Pinned));
        }
        probe
    }
}
