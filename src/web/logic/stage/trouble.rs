//! The lines at the foot of a server's box: what it waits for, and how full its heap and its disks are.

use std::collections::BTreeMap;

use crate::numbers::{bytes, count, seconds_until};
use jms_sandbox_core::domain::{ServerId, StoreId, StoreSite};
use jms_sandbox_core::engine::{Engine, HoldUp, Lease, ServerFailure, ServerState, StoreFault, StoreState};

/// More would crowd out the members. The worst come first.
const MOST_STORES: usize = 3;
/// From this share on, a gauge is a warning.
const NEARLY_FULL: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Danger,
    Warning,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Wait,
    Network,
    Machine,
    Heap,
    Store,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ServerNote {
    pub topic: Topic,
    pub urgency: Urgency,
    /// Short enough for the smallest box.
    pub text: String,
    /// Stands in front where there is room.
    pub subject: Option<String>,
    /// How much of its bar is filled, in hundredths: what is used, or what is left of a wait.
    pub percent: Option<u8>,
}

impl ServerNote {
    fn new(topic: Topic, urgency: Urgency, text: impl Into<String>) -> Self {
        Self { topic, urgency, text: text.into(), subject: None, percent: None }
    }

    fn filled(self, part: u64, whole: u64) -> Self {
        let share = if whole == 0 { 1.0 } else { part.min(whole) as f64 / whole as f64 };
        Self { percent: Some((100.0 * share) as u8), ..self }
    }

    fn gauge(topic: Topic, noun: &str, used: u64, limit: u64) -> Self {
        let urgency = if used as f64 >= NEARLY_FULL * limit as f64 { Urgency::Warning } else { Urgency::None };
        let note = Self::new(topic, urgency, "").filled(used, limit);
        Self { text: format!("{noun} {}% of {}", note.percent.unwrap_or(0), bytes(limit)), ..note }
    }

    pub fn in_full(&self) -> String {
        self.subject.as_ref().map_or_else(|| self.text.clone(), |subject| format!("{subject}: {}", self.text))
    }
}

/// Only of the servers that have any.
pub fn server_notes(engine: &Engine) -> BTreeMap<ServerId, Vec<ServerNote>> {
    let (topology, mut notes) = (engine.topology(), BTreeMap::<_, Vec<_>>::new());
    let mut next_starts = BTreeMap::new();
    for &id in topology.jms_servers.ids() {
        if let Some(start) = engine.planned_start(id) {
            let soonest = next_starts.entry(engine.jms_server_view(id).host).or_insert(start);
            *soonest = if start.at_ms < soonest.at_ms { start } else { *soonest };
        }
    }
    for (id, spec) in topology.servers.iter() {
        let start = next_starts.get(&id).map(|start| (start.at_ms, start.hold_up));
        let heap = spec.life_cycle.heap_bytes.filter(|_| engine.server_state(id).is_alive());
        let heap = heap.map(|limit| ServerNote::gauge(Topic::Heap, "heap", engine.memory_bytes(id), limit));
        let all = [cause(engine, id), wait(engine, id, start), heap];
        all.into_iter().flatten().for_each(|note| notes.entry(id).or_default().push(note));
    }
    let mut of_stores = BTreeMap::<_, Vec<_>>::new();
    for &id in topology.stores.ids() {
        store_note(engine, id).into_iter().for_each(|(host, note)| of_stores.entry(host).or_default().push(note));
    }
    for (host, stores) in of_stores {
        let urgencies = [Urgency::Danger, Urgency::Warning, Urgency::None].into_iter();
        let worst = urgencies.flat_map(|urgency| stores.iter().filter(move |note| note.urgency == urgency));
        notes.entry(host).or_default().extend(worst.take(MOST_STORES).cloned());
    }
    notes
}

fn cause(engine: &Engine, id: ServerId) -> Option<ServerNote> {
    let (topology, health, side) = (engine.topology(), engine.server_health(id), engine.network_side(id));
    let machine = engine.machine_of(id);
    let (topic, urgency, text) = match health.failure {
        _ if engine.has_lost_machine(id) => (Topic::Machine, Urgency::Danger, "machine lost".to_owned()),
        Some(ServerFailure::Memory) => (Topic::Heap, Urgency::Danger, "out of memory".to_owned()),
        Some(ServerFailure::Lease) => (Topic::Network, Urgency::Danger, "lost its lease".to_owned()),
        _ if side.number != 0 => (Topic::Network, Urgency::Danger, "cut off".to_owned()),
        _ if side.lacks_database => (Topic::Network, Urgency::Danger, "no lease database".to_owned()),
        _ if machine != topology.servers[id].life_cycle.machine => {
            (Topic::Machine, Urgency::None, format!("moved to {}", topology.machines[machine].name))
        }
        Some(ServerFailure::Store) | None => return None,
    };
    Some(ServerNote::new(topic, urgency, text))
}

/// `start` is when the first of its stopped services starts again.
fn wait(engine: &Engine, id: ServerId, start: Option<(u64, HoldUp)>) -> Option<ServerNote> {
    let (health, now_ms, leasing) = (engine.server_health(id), engine.now_ms(), engine.topology().leasing_of(id));
    let note = |text: String| ServerNote::new(Topic::Wait, Urgency::Warning, text);
    let until = |what: &str, at_ms: u64| note(format!("{what} in {}", seconds_until(at_ms, now_ms)));
    // One bar runs down through the lease and the grace period.
    let fenced = |what, at_ms, last_ms: u64| {
        until(what, at_ms).filled(last_ms.saturating_sub(now_ms), leasing.map_or(0, |it| it.lease_ms + it.grace_ms))
    };
    let fence = health.fence.filter(|fence| fence.until_ms > now_ms);
    let restart_ms = health.restart.and_then(|restart| restart.at_ms());
    Some(match (health.stopping, health.lease, start) {
        (Some(stopping), ..) if stopping.is_draining => {
            note(format!("{} left to drain", count(engine.messages_on(id))))
        }
        (Some(_), ..) => note("finishing its work".to_owned()),
        (_, Lease::Ending(at_ms), _) if engine.server_state(id) != ServerState::Failed => {
            fenced("lease ends", at_ms, fence.map_or(at_ms, |fence| fence.until_ms))
        }
        (.., Some((at_ms, HoldUp::Lease))) if restart_ms.is_none_or(|restart_ms| at_ms < restart_ms) => {
            match fence.and_then(|fence| fence.lease_ends_ms) {
                Some(ends_ms) if ends_ms > now_ms => fenced("lease ends", ends_ms, at_ms),
                Some(_) => fenced("failover", at_ms, at_ms),
                None => until("failover", at_ms),
            }
        }
        _ if restart_ms.is_some() => until("restart", restart_ms?),
        (.., Some((at_ms, HoldUp::Round))) => until("next round", at_ms),
        (.., Some((at_ms, HoldUp::Boot | HoldUp::Lease))) => until("JMS starts", at_ms),
        (.., None) => return None,
    })
}

fn store_note(engine: &Engine, id: StoreId) -> Option<(ServerId, ServerNote)> {
    let (spec, view) = (&engine.topology().stores[id], engine.store_view(id));
    let medium = if spec.reconnect.is_some() { "database" } else { "disk" };
    let cause = match view.fault {
        Some(StoreFault::Full) => "full",
        Some(StoreFault::Locked { .. }) => "locked",
        Some(StoreFault::Broken) => "lost",
        None => "mended",
    };
    let danger = |text: String| ServerNote::new(Topic::Store, Urgency::Danger, text);
    let mut note = match view.state {
        StoreState::Reconnecting { .. } => ServerNote::new(Topic::Store, Urgency::Warning, "reconnecting"),
        StoreState::Restarting { at_ms } => {
            danger(format!("{cause}, retry in {}", seconds_until(at_ms, engine.now_ms())))
        }
        StoreState::Failed if view.fault.is_none() => danger("needs a restart".to_owned()),
        StoreState::Failing | StoreState::Failed => danger(format!("{medium} {cause}")),
        StoreState::Closed if view.needs_mending() && view.fault.is_some() => danger(format!("{medium} {cause}")),
        StoreState::Open | StoreState::Closed if view.is_filled => {
            ServerNote::new(Topic::Store, Urgency::Warning, "no free space").filled(1, 1)
        }
        StoreState::Open | StoreState::Closed => {
            ServerNote::gauge(Topic::Store, medium, view.used_bytes, view.limit_bytes?)
        }
    };
    if view.fault == Some(StoreFault::Full) {
        note.percent = Some(100);
    }
    let subject = if let StoreSite::DefaultOf(_) = spec.site { "default store" } else { &spec.name };
    Some((view.host, ServerNote { subject: Some(subject.to_owned()), ..note }))
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::player::INTEREST;
    use jms_sandbox_core::scenario::Scenario;
    use jms_sandbox_core::sim::Simulation;

    /// The notes of ms1 at each of these times. Four messages of 100 bytes wait on it.
    fn notes(store: &str, step: &str, times_ms: &[u64]) -> Vec<Vec<String>> {
        let text = format!(
            "domain:
               clusters: [{{name: c}}]
               servers: [{{name: ms1, cluster: c}}, {{name: ms2, cluster: c}}]
               stores: [{{name: s, target: c, migrationPolicy: On-Failure, {store}}}]
               jmsServers: [{{name: jms, target: c, store: s}}]
               modules: [{{name: m, targets: [c], distributedQueues: [{{name: q, jndiName: q}}]}}]
             clients: {{producers: [{{name: p, server: ms1, destination: q, count: 4, everyMs: 0, bodyBytes: 100}}]}}
             script: [{{atMs: 1000, do: {step}}}]"
        );
        let text = text.replace("\n             ", "\n");
        let mut run = Simulation::new(Rc::new(Scenario::parse(&text).unwrap()), INTEREST);
        let at = |&at_ms: &u64| {
            run.advance(at_ms, u64::MAX);
            let own = server_notes(run.engine()).remove(&run.topology().servers.ids()[0]).unwrap_or_default();
            own.iter().map(ServerNote::in_full).collect()
        };
        times_ms.iter().map(at).collect()
    }

    #[test]
    fn lease_03_a_crashed_server_counts_down_its_lease_and_then_the_grace_period() {
        assert_eq!(
            notes("", "crash, server: ms1", &[0, 20_000, 70_000, 90_000]),
            [&[][..], &["lease ends in 40 s"], &["failover in 20 s"], &[]]
        );
    }

    #[test]
    fn sto_05_a_store_shows_how_full_it_is_and_when_it_next_restarts() {
        assert_eq!(
            notes("capacityBytes: 1000", "failStore, store: s@ms1", &[0, 11_000]),
            [["s@ms1: disk 40% of 1000 B"], ["s@ms1: lost, retry in 20 s"]]
        );
    }

    #[test]
    fn stop_07_a_draining_server_counts_what_is_left() {
        assert_eq!(notes("", "drain, server: ms1", &[2000]), [["4 left to drain"]]);
    }
}
