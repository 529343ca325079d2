//! Whether each store opens and takes writes: a lost disk or database, a full one, and a lock (STO-2 to STO-10).

use std::collections::BTreeSet;

use super::{Facts, StoreHealth, StoreState, Stores};
use crate::domain::{MachineId, ServerId, StoreId, Topology};
use crate::engine::by_id::ById;
use crate::engine::clock::{Clock, Timer};

type Health = StoreHealth<ServerId, MachineId>;

/// What keeps a store from opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreFault {
    /// Its server has lost the disk or the database.
    Broken,
    Full,
    Locked {
        until_ms: u64,
    },
}

#[derive(Clone, Default)]
pub(super) struct StoreHealths {
    all: ById<StoreId, Health>,
    /// Those that may refuse or hold up a write. While there are none, no write is looked at.
    guarded: BTreeSet<StoreId>,
}

impl<S, M> StoreHealth<S, M> {
    fn sound(state: StoreState) -> Self {
        let (broken_on, filled_bytes, needed_bytes, machines) = Default::default();
        Self { state, broken_on, filled_bytes, needed_bytes, locked_until_ms: 0, attempts: 0, machines }
    }

    fn renamed<T, N>(&self, server: impl Fn(&S) -> Option<T>, machine: impl Fn(&M) -> Option<N>) -> StoreHealth<T, N> {
        let &Self { state, filled_bytes, needed_bytes, locked_until_ms, attempts, .. } = self;
        let machines = self.machines.iter().filter_map(|(after, name)| Some((*after, machine(name)?))).collect();
        let broken_on = self.broken_on.as_ref().and_then(server);
        StoreHealth { state, broken_on, filled_bytes, needed_bytes, locked_until_ms, attempts, machines }
    }
}

impl Stores {
    pub fn adopt(&mut self, topology: &Topology) {
        self.health.all.grow(topology.stores.id_count(), |_| Health::sound(StoreState::Closed));
        self.health.guarded.clear();
        topology.stores.ids().iter().for_each(|&id| self.guard(topology, id));
    }

    fn guard(&mut self, topology: &Topology, id: StoreId) {
        let is_troubled = matches!(self.state(id), StoreState::Reconnecting { .. } | StoreState::Failing);
        if is_troubled || self.limit_bytes(topology, id).is_some() {
            self.health.guarded.insert(id);
        } else {
            self.health.guarded.remove(&id);
        }
    }

    #[inline(always)]
    pub fn may_refuse_writes(&self) -> bool {
        !self.health.guarded.is_empty()
    }

    pub fn state(&self, id: StoreId) -> StoreState {
        self.health.all.get(id).map_or(StoreState::Closed, |health| health.state)
    }

    /// Sets its timer too.
    pub fn set_state(&mut self, clock: &mut Clock, topology: &Topology, id: StoreId, state: StoreState) {
        let health = &mut self.health.all[id];
        health.state = state;
        let due_ms = match state {
            StoreState::Closed | StoreState::Open => {
                health.attempts = 0;
                None
            }
            StoreState::Failed => None,
            StoreState::Failing => Some(0),
            StoreState::Reconnecting { next_ms: at_ms, .. } | StoreState::Restarting { at_ms } => Some(at_ms),
        };
        clock.set(Timer::Store(id), due_ms);
        self.guard(topology, id);
    }

    pub fn attempts(&self, id: StoreId) -> u64 {
        self.health.all.get(id).map_or(0, |health| health.attempts)
    }

    /// Gives the attempt's number.
    pub fn count_attempt(&mut self, id: StoreId) -> u64 {
        self.health.all[id].attempts += 1;
        self.attempts(id)
    }

    /// The most that it can hold now.
    pub fn limit_bytes(&self, topology: &Topology, id: StoreId) -> Option<u64> {
        topology.stores[id].capacity_bytes.into_iter().chain(self.health.all.get(id)?.filled_bytes).min()
    }

    /// Whether others have filled its disk.
    pub fn is_filled(&self, id: StoreId) -> bool {
        self.health.all.get(id).is_some_and(|health| health.filled_bytes.is_some())
    }

    /// The server that has lost its disk or database.
    pub fn broken_on(&self, id: StoreId) -> Option<ServerId> {
        self.health.all.get(id)?.broken_on
    }

    pub fn fault(&self, topology: &Topology, id: StoreId, host: ServerId, now_ms: u64) -> Option<StoreFault> {
        let health = self.health.all.get(id)?;
        if health.broken_on == Some(host) {
            Some(StoreFault::Broken)
        } else if self.limit_bytes(topology, id).is_some_and(|limit| health.needed_bytes > Some(limit)) {
            Some(StoreFault::Full)
        } else {
            (health.locked_until_ms > now_ms).then_some(StoreFault::Locked { until_ms: health.locked_until_ms })
        }
    }

    /// Whether it can grow to this size. If not, it is full until it is mended or made larger.
    pub fn grows_to(&mut self, topology: &Topology, id: StoreId, bytes: u64) -> bool {
        let fits = self.limit_bytes(topology, id).is_none_or(|limit| bytes <= limit);
        self.health.all[id].needed_bytes = (!fits).then_some(bytes);
        fits
    }

    pub fn break_on(&mut self, id: StoreId, host: ServerId) {
        self.health.all[id].broken_on = Some(host);
    }

    pub fn fill(&mut self, topology: &Topology, id: StoreId, used_bytes: u64) {
        self.health.all[id].filled_bytes = Some(used_bytes);
        self.guard(topology, id);
    }

    /// True if anything was wrong.
    pub fn mend(&mut self, topology: &Topology, id: StoreId) -> bool {
        let Health { broken_on, filled_bytes, needed_bytes, .. } = &mut self.health.all[id];
        let causes = [broken_on.take().is_some(), filled_bytes.take().is_some(), needed_bytes.take().is_some()];
        self.guard(topology, id);
        causes.contains(&true)
    }

    /// Its server has crashed with the files open (STO-10).
    pub fn leave_locked(&mut self, topology: &Topology, id: StoreId, now_ms: u64) {
        if let hold_ms @ 1.. = topology.stores[id].lock_hold_ms {
            self.health.all[id].locked_until_ms = now_ms + hold_ms;
        }
    }

    /// It is about to open on this machine. A local disk there is another disk (WSM-6).
    pub fn mount(&mut self, topology: &Topology, id: StoreId, machine: MachineId, last_arrival: u64) {
        let health = &mut self.health.all[id];
        match health.machines.last() {
            _ if topology.stores[id].is_shared => health.machines.clear(),
            None => health.machines.push((0, machine)),
            Some(&(_, last)) if last == machine => {}
            Some(_) => {
                health.machines.push((last_arrival, machine));
                (health.filled_bytes, health.needed_bytes) = (None, None);
            }
        }
    }

    pub fn has_several_disks(&self, id: StoreId) -> bool {
        self.health.all[id].machines.len() > 1
    }

    /// The machine whose local disk has an arrival, unless the store last opened there.
    pub fn left_on(&self, id: StoreId, arrival: u64) -> Option<MachineId> {
        let machines = &self.health.all[id].machines;
        let &(_, machine) = machines[..machines.partition_point(|&(after, _)| after < arrival)].last()?;
        (machine != machines.last()?.1).then_some(machine)
    }

    pub fn save(&self, topology: &Topology, facts: &mut Facts) {
        let is_usual = |health: &Health| [StoreState::Open, StoreState::Closed].map(Health::sound).contains(health);
        for (id, spec) in topology.stores.iter().filter(|&(id, _)| !is_usual(&self.health.all[id])) {
            let server = |&id: &ServerId| Some(topology.servers[id].name.clone());
            let named = self.health.all[id].renamed(server, |&id| Some(topology.machines[id].name.clone()));
            facts.stores.insert(spec.name.clone(), named);
        }
    }

    pub fn recover(&mut self, clock: &mut Clock, topology: &Topology, facts: &Facts) {
        for (name, saved) in &facts.stores {
            let Some(id) = topology.stores.find(name) else { continue };
            self.health.all[id] = saved.renamed(|it| topology.servers.find(it), |it| topology.machines.find(it));
            self.set_state(clock, topology, id, saved.state);
        }
    }
}
