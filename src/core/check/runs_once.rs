//! `Invariant::RunsOnce`.

use std::collections::BTreeMap;

use super::{Checked, Observation, ViolationKind, require};
use crate::domain::{JmsServerId, Leasing, ServerId};
use crate::engine::{Event, EventKind, ServerState};

#[derive(Clone, Copy)]
enum Whereabouts {
    Running(ServerId),
    /// With the time.
    Stopped(ServerId, u64),
}

#[derive(Clone, Default)]
pub(super) struct ServiceHosts {
    services: BTreeMap<JmsServerId, Whereabouts>,
    sides: BTreeMap<ServerId, u32>,
    /// When each server last changed its state, and to what.
    states: BTreeMap<ServerId, (u64, ServerState)>,
    /// When a store last failed.
    store_changed_ms: Option<u64>,
    /// Whether a lease may have begun to run out before its server crashed.
    has_been_split: bool,
}

/// The least time from a crash until the others can know that its services have stopped (LEASE-3).
fn least_wait_ms(leasing: Leasing) -> u64 {
    if leasing.detects_death { 0 } else { leasing.lease_ms - leasing.interval_ms + leasing.grace_ms }
}

impl ServiceHosts {
    pub fn check(&mut self, &Event { at_ms, ref kind }: &Event, step: &Observation) -> Checked {
        match *kind {
            EventKind::ServerChanged { server, state } => drop(self.states.insert(server, (at_ms, state))),
            EventKind::StoreChanged { .. } => self.store_changed_ms = Some(at_ms),
            EventKind::SideChanged { server, side } => {
                self.sides.insert(server, side);
                self.has_been_split = true;
            }
            EventKind::JmsServerChanged { jms_server, host, running: false } => {
                self.services.insert(jms_server, Whereabouts::Stopped(host, at_ms));
            }
            EventKind::JmsServerChanged { jms_server, host, running: true } => {
                let before = self.services.insert(jms_server, Whereabouts::Running(host));
                let second = before.and_then(|before| self.other_host(before, host, at_ms, step));
                let name = |id: ServerId| step.topology.servers[id].name.clone();
                return require(second.is_none(), || ViolationKind::RunsTwice {
                    service: step.topology.jms_servers[jms_server].name.clone(),
                    on: name(host),
                    other: name(second.unwrap_or(host)),
                });
            }
            _ => {}
        }
        Ok(())
    }

    /// The server that runs the service too, for all that `host` can know.
    fn other_host(&self, before: Whereabouts, host: ServerId, at_ms: u64, step: &Observation) -> Option<ServerId> {
        let (old, stopped_ms) = match before {
            Whereabouts::Running(old) => return Some(old),
            Whereabouts::Stopped(old, _) if old == host || step.is_administered || step.is_migrated => return None,
            Whereabouts::Stopped(old, stopped_ms) => (old, stopped_ms),
        };
        let state = self.states.get(&old).copied();
        // Nobody can stop a service beyond a partition: its server or its store has to.
        let is_apart = self.sides.get(&old).unwrap_or(&0) != self.sides.get(&host).unwrap_or(&0);
        // One that has left RUNNING before shows no change when its lease ends.
        let stopped_itself = state
            .is_some_and(|(changed_ms, to)| changed_ms >= stopped_ms || to != ServerState::Running)
            || self.store_changed_ms >= Some(stopped_ms);
        let has_crashed = state == Some((stopped_ms, ServerState::Crashed)) && !self.has_been_split;
        let wait_ms = step.topology.leasing_of(old).filter(|_| has_crashed).map_or(0, least_wait_ms);
        ((is_apart && stopped_ms == at_ms && !stopped_itself) || at_ms < stopped_ms + wait_ms).then_some(old)
    }
}
