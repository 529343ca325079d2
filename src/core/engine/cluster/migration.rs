//! Where each placement should run: migratable targets, failover and failback (HA-3 to HA-9).

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Cluster, PlacementRuntime};
use crate::domain::{ClusterPolicy, Mobility, PlacementId, Retries, ServerId, Severity, TargetPolicy, Topology};
use crate::engine::clock::Timer;
use crate::engine::env::Env;
use crate::engine::network::Network;
use crate::engine::stores::PlacementState;

/// Why a placement or a server cannot be moved by hand.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MigrationError {
    #[error("It is targeted to server {0}, so it cannot move. Target it and its store to a migratable target (HA-3).")]
    Fixed(Rc<str>),
    #[error("A cluster-targeted JMS server moves by its store's migration policy, not by hand (HA-7).")]
    ClusterTargeted,
    #[error("{server} is not a candidate server of {target}; services migrate only inside their cluster (HA-3).")]
    NoCandidate { server: Rc<str>, target: Rc<str> },
    #[error("{0} is not running.")]
    NotRunning(Rc<str>),
    #[error(
        "{0} may still run it, beyond a partition. It can move once that has healed or the lease has ended (LEASE-9)."
    )]
    Unreachable(Rc<str>),
    #[error("{0} cannot renew its lease, so it takes no service (LEASE-1).")]
    NoLease(Rc<str>),
    #[error("{machine} is not a candidate machine of {server} (WSM-3).")]
    NoCandidateMachine { machine: Rc<str>, server: Rc<str> },
}

/// What puts a move off the longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoldUp {
    /// The delays of HA-8 and HA-9.
    Boot,
    Lease,
    /// The pause between two rounds over the candidates (STO-8).
    Round,
}

/// A placement whose store has failed goes from one candidate to the next (STO-8).
#[derive(Clone, Default)]
pub(super) struct HostSearch {
    /// Those where it has failed. It does not fail back to one until that has restarted.
    tried: Vec<ServerId>,
    rounds: u64,
    not_before_ms: u64,
    outcome: Option<Outcome>,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Found,
    GaveUp,
}

impl HostSearch {
    /// Once it has given up, the restart of any server where it failed lets it begin anew.
    pub fn readmit(&mut self, server: ServerId) {
        let begins_anew = self.outcome == Some(Outcome::GaveUp) && self.tried.contains(&server);
        self.tried.retain(|&other| other != server && !begins_anew);
    }
}

impl Cluster {
    /// Makes a server the home of a migratable target. True if the target has yet to move there.
    pub fn set_home(
        &mut self,
        topology: &Topology,
        network: &Network,
        id: PlacementId,
        to: ServerId,
    ) -> Result<bool, MigrationError> {
        let PlacementRuntime { host, .. } = self.placements[id];
        let (spec, server) = (&topology.placements[id], topology.servers[to].name.clone());
        match spec.mobility {
            Mobility::Fixed => Err(MigrationError::Fixed(spec.name.clone())),
            Mobility::ClusterTargeted(_) => Err(MigrationError::ClusterTargeted),
            Mobility::Migratable(_) if !spec.candidates.contains(&to) => {
                Err(MigrationError::NoCandidate { server, target: spec.name.clone() })
            }
            Mobility::Migratable(_) if !self.is_up(to) => Err(MigrationError::NotRunning(server)),
            Mobility::Migratable(_) if spec.mobility.needs_lease() && !self.renews_lease(to) => {
                Err(MigrationError::NoLease(server))
            }
            Mobility::Migratable(_) if self.placement_runs(id) && !network.joins(host, to) => {
                Err(MigrationError::Unreachable(topology.servers[host].name.clone()))
            }
            Mobility::Migratable(_) => {
                self.searches.remove(&id);
                let placement = &mut self.placements[id];
                placement.home = to;
                Ok(placement.host != to || !placement.runs())
            }
        }
    }

    pub fn placement_runs(&self, id: PlacementId) -> bool {
        self.placements[id].runs()
    }

    /// Where it runs, or last ran.
    pub fn placement_host(&self, id: PlacementId) -> ServerId {
        self.placements[id].host
    }

    /// Whether a service that needs a lease may start there.
    pub(super) fn takes_services(&self, server: ServerId) -> bool {
        self.is_up(server) && self.renews_lease(server) && self.stopping(server).is_none()
    }

    pub(super) fn may_host(&self, id: PlacementId, server: ServerId) -> bool {
        self.takes_services(server) && self.searches.get(&id).is_none_or(|search| !search.tried.contains(&server))
    }

    /// A server has lost its lease. Gives the placements that needed it, for their JMS servers to be stopped.
    pub fn fail_leased_on(&mut self, topology: &Topology, server: ServerId) -> Vec<PlacementId> {
        let leased = topology.placements.iter().filter(|(_, spec)| spec.mobility.needs_lease()).map(|(id, _)| id);
        let failed: Vec<_> =
            leased.filter(|&id| self.placement_runs(id) && self.placement_host(id) == server).collect();
        failed.iter().for_each(|&id| self.placements[id].state = PlacementState::Crashed);
        self.forget_searches(&failed);
        failed
    }

    /// A store cannot restart where it is. True if its placement leaves, now or after a pause; it is then to be stopped.
    pub fn leave_host(&mut self, env: &Env, id: PlacementId, rounds: Retries) -> bool {
        let (spec, host) = (&env.topology.placements[id], self.placement_host(id));
        if !spec.mobility.needs_lease() {
            return false;
        }
        let mut search = self.searches.remove(&id).filter(|search| search.outcome.is_none()).unwrap_or_default();
        search.tried.push(host);
        self.searches.insert(id, search.clone());
        let state = std::mem::replace(&mut self.placements[id].state, PlacementState::Crashed);
        if self.wanted_move(env, id).is_some() {
            return true;
        }
        let goes_on = rounds.allows_more_than(search.rounds);
        if goes_on {
            let not_before_ms = env.now_ms() + rounds.interval_ms;
            search = HostSearch { rounds: search.rounds + 1, not_before_ms, ..HostSearch::default() };
        } else {
            (search.outcome, self.placements[id].state) = (Some(Outcome::GaveUp), state);
        }
        self.searches.insert(id, search);
        goes_on
    }

    /// Its stores are open again.
    pub fn end_search(&mut self, id: PlacementId) {
        if let Some(search) = self.searches.get_mut(&id) {
            search.tried.retain(|&server| server == self.placements[id].home);
            search.outcome = Some(Outcome::Found);
        }
    }

    /// The placements that ran on a halted server stop. Gives them, for their JMS servers to be stopped.
    pub fn fail_placements_on(&mut self, topology: &Topology, server: ServerId, crash: bool) -> Vec<PlacementId> {
        let scope = topology.servers[server].scope;
        let (cluster_is_down, mut failed) = (!self.any_is_alive(topology, scope), Vec::new());
        for &id in topology.placements.ids() {
            let placement = &mut self.placements[id];
            if placement.host == server && placement.runs() {
                placement.state = if crash { PlacementState::Crashed } else { PlacementState::Shutdown };
                failed.push(id);
            }
            if cluster_is_down && topology.scopes[scope].servers.contains(&placement.host) {
                placement.state = PlacementState::NotStarted;
            }
        }
        self.forget_searches(&failed);
        failed
    }

    /// What stops with its server may start anywhere again. One that has given up would fail each server in turn.
    fn forget_searches(&mut self, stopped: &[PlacementId]) {
        self.searches.retain(|id, search| search.outcome == Some(Outcome::GaveUp) || !stopped.contains(id));
    }

    /// Runs a placement, whose JMS servers are stopped, on a server. Gives the one where it was, if that is another.
    pub fn relocate(&mut self, id: PlacementId, to: ServerId) -> Option<ServerId> {
        let placement = &mut self.placements[id];
        placement.state = PlacementState::Running;
        Some(std::mem::replace(&mut placement.host, to)).filter(|&from| from != to)
    }

    pub fn note_migration(&mut self, env: &mut Env, service: &Rc<str>, from: ServerId, to: ServerId) {
        let [from, to] = [from, to].map(|server| &env.topology.servers[server].name);
        let text = format!("Migrates from {from} to {to}, with its store.");
        env.log(Severity::Info, service.clone(), text);
        self.last_change_ms = env.now_ms();
    }

    /// All moves that were due have been made. Sets the timer for the next, unless `also_ms` is sooner.
    pub fn schedule_moves(&mut self, env: &mut Env, network: &Network, also_ms: Option<u64>) {
        let planned = env.topology.placements.ids().iter().filter_map(|&id| self.next_move(env, network, id));
        let next_ms = planned.map(|(at_ms, _)| at_ms).chain(also_ms).min();
        env.clock.set(Timer::Placements, next_ms);
        self.moves += 1;
    }

    /// When and where a placement next starts, if things stay as they are.
    pub fn next_move(&self, env: &Env, network: &Network, id: PlacementId) -> Option<(u64, ServerId)> {
        self.planned_move(env, network, id).map(|(at_ms, to, _)| (at_ms, to))
    }

    /// The same, with what it waits for.
    pub fn planned_move(&self, env: &Env, network: &Network, id: PlacementId) -> Option<(u64, ServerId, HoldUp)> {
        let (ready_ms, to) = self.wanted_move(env, id)?;
        let placement = self.placements[id];
        if placement.runs() && !(self.renews_lease(placement.host) && network.joins(placement.host, to)) {
            return None;
        }
        let needs_lease = to != placement.host && env.topology.placements[id].mobility.needs_lease();
        let fenced_ms = self.servers[placement.host].health.fence.filter(|_| needs_lease).map_or(0, |it| it.until_ms);
        let paused_ms = self.searches.get(&id).map_or(0, |search| search.not_before_ms);
        let waits = [(ready_ms, HoldUp::Boot), (paused_ms, HoldUp::Round), (fenced_ms, HoldUp::Lease)];
        waits.into_iter().max_by_key(|&(at_ms, _)| at_ms).map(|(at_ms, hold_up)| (at_ms, to, hold_up))
    }

    /// What its policy asks for.
    fn wanted_move(&self, env: &Env, id: PlacementId) -> Option<(u64, ServerId)> {
        let (spec, PlacementRuntime { home, state, .. }) = (&env.topology.placements[id], self.placements[id]);
        let may_leave = match &spec.mobility {
            Mobility::ClusterTargeted(policy) if policy.moves_on_crash => {
                return self.next_cluster_move(env, id, policy);
            }
            Mobility::Migratable(TargetPolicy::ExactlyOnce) => true,
            Mobility::Migratable(TargetPolicy::FailureRecovery) => state == PlacementState::Crashed,
            Mobility::Migratable(TargetPolicy::ShutdownRecovery) => state != PlacementState::NotStarted,
            Mobility::Migratable(TargetPolicy::Manual) | Mobility::ClusterTargeted(_) | Mobility::Fixed => false,
        };
        let starts_at_home = if spec.mobility.needs_lease() { self.may_host(id, home) } else { self.takes_calls(home) };
        if state == PlacementState::Running {
            None
        } else if starts_at_home {
            Some((0, home))
        } else if may_leave {
            self.least_loaded(env, spec.candidates.iter().copied().filter(|&server| self.may_host(id, server)), |_| 0)
        } else {
            None
        }
    }

    fn next_cluster_move(&self, env: &Env, id: PlacementId, policy: &ClusterPolicy) -> Option<(u64, ServerId)> {
        let (topology, PlacementRuntime { host, home, state }) = (&env.topology, self.placements[id]);
        let after_boot = |server: ServerId, delay_ms: u64| {
            self.servers[server].started_ms.map_or(0, |started_ms| started_ms + delay_ms)
        };
        if state == PlacementState::Running {
            let delay_ms =
                policy.failback_delay_ms.filter(|_| host != home && self.may_host(id, home) && !policy.singleton)?;
            return Some((after_boot(home, delay_ms.max(policy.boot_delay_ms)), home));
        }
        let is_new = state == PlacementState::NotStarted;
        if self.may_host(id, home) && (!policy.singleton || is_new) {
            return Some((after_boot(home, policy.boot_delay_ms), home));
        }
        let may_leave = policy.moves_on_shutdown || state == PlacementState::Crashed || (policy.singleton && is_new);
        let stable_ms = self.booted_ms[topology.servers[home].scope]
            .filter(|_| !policy.singleton && is_new)
            .map_or(0, |at_ms| at_ms + policy.stability_delay_ms);
        let limit = policy.fail_over_limit.filter(|_| !policy.singleton);
        let failed_over = limit.map(|limit| (self.failed_over_counts(topology, policy), limit));
        let has_room = |server| {
            failed_over.as_ref().is_none_or(|(counts, limit)| counts.get(&server).copied().unwrap_or(0) < *limit)
        };
        let candidates = topology.placements[id].candidates.iter().copied();
        let hosts =
            candidates.filter(|&server| self.may_host(id, server) && (may_leave || server == host) && has_room(server));
        self.least_loaded(env, hosts, |server| after_boot(server, policy.boot_delay_ms).max(stable_ms))
    }

    /// How many instances of a store have failed over to each server.
    fn failed_over_counts(&self, topology: &Topology, policy: &ClusterPolicy) -> BTreeMap<ServerId, u64> {
        let of_this_store = topology.placements.iter().filter(
            |(_, other)| matches!(&other.mobility, Mobility::ClusterTargeted(other) if other.store == policy.store),
        );
        let instances = of_this_store.map(|(id, _)| self.placements[id]);
        count_each(instances.filter(|instance| instance.runs() && instance.host != instance.home).map(|away| away.host))
    }

    /// HA-7: of the servers that are ready soonest, the one with the fewest instances, then the least name.
    fn least_loaded(
        &self,
        env: &Env,
        servers: impl Iterator<Item = ServerId>,
        ready_ms: impl Fn(ServerId) -> u64,
    ) -> Option<(u64, ServerId)> {
        let topology = &env.topology;
        let mut ready = servers.map(|server| (ready_ms(server).max(env.now_ms()), server)).peekable();
        ready.peek()?;
        let running = topology.jms_servers.ids().iter().filter(|&&id| self.running[id]);
        let instances = count_each(running.map(|&id| self.host_of(topology, id)));
        ready.min_by_key(|&(at_ms, server)| (at_ms, instances.get(&server), &topology.servers[server].name))
    }
}

pub(super) fn count_each(servers: impl Iterator<Item = ServerId>) -> BTreeMap<ServerId, u64> {
    let mut counts = BTreeMap::new();
    servers.for_each(|server| *counts.entry(server).or_default() += 1);
    counts
}
