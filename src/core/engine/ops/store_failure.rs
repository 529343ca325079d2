//! A store opens, fails, restarts in place or migrates, and at last fails its server (STO-1 to STO-10).

use crate::domain::{JmsServerId, Mobility, PlacementId, ServerId, Severity, StoreId, StoreSite};
use crate::engine::{Engine, EventKind, ServerFailure, StoreFault, StoreState};
use crate::plural::seconds;

impl Engine {
    /// The store's present server loses its disk or database. Another server would still reach it.
    pub fn fail_store(&mut self, id: StoreId) {
        let (host, now_ms) = (self.store_host(id), self.now_ms());
        self.env.stores.break_on(id, host);
        match self.env.topology.stores[id].reconnect.filter(|reconnect| reconnect.period_ms > 0) {
            _ if self.env.stores.state(id) != StoreState::Open => {}
            Some(reconnect) => {
                self.log_store(
                    id,
                    Severity::Warning,
                    "It has lost its database. Writes wait while it reconnects.".into(),
                );
                self.await_database(id, now_ms + reconnect.period_ms);
            }
            None => self.handle_failure(id),
        }
    }

    /// Others take all the free space, so that it cannot grow any more.
    pub fn fill_store(&mut self, id: StoreId) {
        let used_bytes = self.used_bytes(id);
        self.env.stores.fill(&self.env.topology, id, used_bytes);
        self.log_store(id, Severity::Warning, "Its disk has no free space left.".into());
    }

    /// Takes the cause away. The store notices at its next attempt, if it makes one.
    pub fn mend_store(&mut self, id: StoreId) {
        if self.env.stores.mend(&self.env.topology, id) {
            self.log_store(id, Severity::Info, "What was wrong with its disk or database is mended.".into());
        }
    }

    fn log_store(&mut self, id: StoreId, severity: Severity, text: String) {
        self.env.log(severity, self.env.topology.stores[id].name.clone(), text);
    }

    pub(super) fn set_store_state(&mut self, store: StoreId, state: StoreState) {
        let old = self.env.stores.state(store);
        self.env.stores.set_state(&mut self.env.clock, &self.env.topology, store, state);
        // The usual opening and closing show in the events of its services.
        let is_usual = |state| matches!(state, StoreState::Open | StoreState::Closed);
        if !(is_usual(old) && is_usual(state)) {
            self.env.emit(|| EventKind::StoreChanged { store, state });
            self.sessions.recheck_waiting_calls(&mut self.env.clock);
        }
    }

    pub(super) fn close_store(&mut self, id: StoreId) {
        self.set_store_state(id, StoreState::Closed);
    }

    pub(super) fn leave_stores_locked(&mut self, id: PlacementId) {
        let now_ms = self.now_ms();
        for &store in &self.env.topology.placements[id].stores {
            if self.env.stores.state(store).is_open() {
                self.env.stores.leave_locked(&self.env.topology, store, now_ms);
            }
        }
    }

    /// Tries each closed store whose place runs.
    pub(super) fn open_stores(&mut self) {
        for (id, spec) in self.env.topology.clone().stores.iter() {
            let is_due = match spec.site {
                StoreSite::DefaultOf(server) => self.cluster.is_alive(server),
                StoreSite::Placed(placement) => self.cluster.placement_runs(placement),
            };
            if is_due && self.env.stores.state(id) == StoreState::Closed {
                self.open_store(id);
            }
        }
    }

    /// Whether the JMS server may start. Its members then have just what is on this machine.
    pub(super) fn open_store_of(&mut self, id: JmsServerId) -> bool {
        let topology = self.env.topology.clone();
        let Some(store) = topology.jms_servers[id].store_instance else { return true };
        if self.env.stores.state(store) == StoreState::Closed {
            self.open_store(store);
        }
        if !self.env.stores.state(store).is_open() {
            return false;
        }
        for &member in &topology.jms_servers[id].members {
            if self.env.stores.has_several_disks(store) || self.destinations.has_left_behind(member) {
                let stores = self.env.stores.clone();
                self.destinations
                    .change_disk(&mut self.env, member, &|arrival| stores.left_on(store, arrival).is_none());
            }
        }
        true
    }

    /// A failure is dealt with in a step of its own, since it may move the placement that is being started.
    fn open_store(&mut self, id: StoreId) {
        let (topology, host) = (self.env.topology.clone(), self.store_host(id));
        self.env.stores.mount(
            &topology,
            id,
            self.cluster.machine_of(&topology, host),
            self.destinations.last_arrival(),
        );
        let opens = self.store_fault(id).is_none();
        self.set_store_state(id, if opens { StoreState::Open } else { StoreState::Failing });
        if let StoreSite::Placed(placement) = topology.stores[id].site
            && topology.placements[placement].stores.iter().all(|&store| self.env.stores.state(store).is_open())
        {
            self.cluster.end_search(placement);
        }
    }

    fn await_database(&mut self, id: StoreId, until_ms: u64) {
        let interval_ms = self.env.topology.stores[id].reconnect.map_or(0, |reconnect| reconnect.interval_ms);
        let next_ms = if interval_ms == 0 { until_ms } else { until_ms.min(self.now_ms() + interval_ms) };
        self.set_store_state(id, StoreState::Reconnecting { next_ms, until_ms });
    }

    /// Its timer has fired.
    pub(super) fn tend_store(&mut self, id: StoreId) {
        match self.env.stores.state(id) {
            _ if !self.env.topology.stores.contains(id) => self.close_store(id),
            StoreState::Reconnecting { .. } if self.store_fault(id).is_none() => {
                self.log_store(id, Severity::Info, "It has its database back.".into());
                self.set_store_state(id, StoreState::Open);
            }
            // It was mended in the instant in which it failed.
            StoreState::Failing if self.store_fault(id).is_none() => {
                self.open_store(id);
                self.place_services();
            }
            StoreState::Reconnecting { until_ms, .. } if self.now_ms() < until_ms => self.await_database(id, until_ms),
            StoreState::Reconnecting { .. } | StoreState::Failing => self.handle_failure(id),
            StoreState::Restarting { .. } => self.restart_in_place(id),
            StoreState::Closed | StoreState::Open | StoreState::Failed => {}
        }
    }

    /// STO-5, STO-7.
    fn restart_in_place(&mut self, id: StoreId) {
        let (topology, attempt) = (self.env.topology.clone(), self.env.stores.count_attempt(id));
        self.log_store(id, Severity::Info, format!("Restart in place, attempt {attempt}."));
        if let StoreSite::Placed(placement) = topology.stores[id].site
            && matches!(topology.placements[placement].mobility, Mobility::Migratable(_))
        {
            topology.placements[placement].jms_servers.iter().for_each(|&service| self.stop_jms_server(service));
        }
        self.open_store(id);
        self.place_services();
    }

    fn handle_failure(&mut self, id: StoreId) {
        let (topology, host) = (self.env.topology.clone(), self.store_host(id));
        let (spec, cause) = (&topology.stores[id], self.cause_of_failure(id, host));
        let restarts = spec.restarts.allows_more_than(self.env.stores.attempts(id));
        let at_ms = self.now_ms() + spec.restarts.interval_ms;
        let outlook =
            if restarts { format!(" The next restart in place is at {}.", seconds(at_ms)) } else { String::new() };
        let text = format!("The store has failed: {cause}.{outlook}");
        match self.store_fault(id) {
            Some(StoreFault::Full) => self.env.log_code(Severity::Error, spec.name.clone(), "BEA-280002", text),
            Some(StoreFault::Broken | StoreFault::Locked { .. }) | None => self.log_store(id, Severity::Error, text),
        }
        self.set_store_state(id, if restarts { StoreState::Restarting { at_ms } } else { StoreState::Failed });
        spec.jms_servers.iter().for_each(|&service| self.stop_jms_server(service));
        match spec.site {
            _ if restarts => {}
            StoreSite::Placed(placement) if self.cluster.leave_host(&self.env, placement, spec.rounds) => {
                self.stop_placement(placement);
            }
            StoreSite::Placed(_) | StoreSite::DefaultOf(_) => self.fail_server(host, ServerFailure::Store),
        }
        self.place_services();
    }

    fn cause_of_failure(&self, id: StoreId, host: ServerId) -> String {
        let is_jdbc = self.env.topology.stores[id].reconnect.is_some();
        let (host, medium) = (&self.env.topology.servers[host].name, if is_jdbc { "database" } else { "disk" });
        match self.store_fault(id) {
            Some(StoreFault::Full) => format!("its {medium} is full"),
            Some(StoreFault::Locked { .. }) => "a server that crashed still has its files locked".to_owned(),
            Some(StoreFault::Broken) | None => format!("{host} cannot write to its {medium}"),
        }
    }
}
