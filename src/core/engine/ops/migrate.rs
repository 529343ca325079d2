//! Moving JMS servers to where the cluster wants them (HA-3 to HA-9, HA-11).

use crate::domain::{MachineId, PlacementId, ServerId};
use crate::engine::{Engine, MigrationError};

impl Engine {
    /// Moves a migratable target by hand.
    pub fn migrate(&mut self, id: PlacementId, to: ServerId) -> Result<(), MigrationError> {
        if self.cluster.set_home(&self.env.topology, &self.network, id, to)? {
            self.move_placement(id, to);
            self.place_services();
        }
        Ok(())
    }

    /// Stops a server, and starts it on another machine (WSM-5).
    pub fn migrate_server(&mut self, id: ServerId, to: MachineId) -> Result<(), MigrationError> {
        self.cluster.check_machine(&self.env.topology, id, to)?;
        self.stop_server(id, false);
        self.cluster.set_machine(id, to);
        self.boot(id);
        Ok(())
    }

    pub(super) fn stop_placement(&mut self, id: PlacementId) {
        let topology = self.env.topology.clone();
        topology.placements[id].jms_servers.iter().for_each(|&id| self.stop_jms_server(id));
        topology.placements[id].stores.iter().for_each(|&id| self.close_store(id));
    }

    fn move_placement(&mut self, id: PlacementId, to: ServerId) {
        self.stop_placement(id);
        let (topology, from) = (self.env.topology.clone(), self.cluster.relocate(id, to));
        let paths = topology.scopes[topology.servers[to].scope].path_service.as_ref();
        if let (Some(from), Some(paths)) = (from, paths.filter(|paths| paths.placement == id && !paths.has_failed)) {
            self.cluster.note_migration(&mut self.env, &paths.name, from, to);
        }
        for &jms_server in &topology.placements[id].jms_servers {
            let spec = &topology.jms_servers[jms_server];
            if let Some(from) = from.filter(|_| !spec.has_failed) {
                self.cluster.note_migration(&mut self.env, &spec.name, from, to);
            }
            self.start_jms_server(jms_server);
        }
    }

    /// Starts and moves whatever the policies now call for, and sets the timer for what they will call for later.
    pub(super) fn place_services(&mut self) {
        let (topology, mut later_ms) = (self.env.topology.clone(), Vec::new());
        self.cluster.review_leases(&mut self.env, &self.network);
        // Failbacks first, because they free room under a failover limit.
        for failing_back in [true, false] {
            for &id in topology.placements.ids() {
                let is_next = self.cluster.placement_runs(id) == failing_back;
                match is_next.then(|| self.cluster.next_move(&self.env, &self.network, id)).flatten() {
                    Some((at_ms, to)) if at_ms <= self.now_ms() => self.move_placement(id, to),
                    Some((at_ms, _)) => later_ms.push(at_ms),
                    None => {}
                }
            }
        }
        for store in self.cluster.uneven_stores(&topology) {
            let is_whole = |&id: &ServerId| self.network.side(id).number == 0;
            if self.network.is_split() && !topology.placements[store.instances[0]].candidates.iter().all(is_whole) {
                continue;
            }
            if store.due_ms > self.now_ms() {
                later_ms.push(store.due_ms);
                continue;
            }
            for &id in &store.instances {
                self.cluster.way_home(id).into_iter().for_each(|home| self.move_placement(id, home));
            }
            while let Some((id, to)) = self.cluster.evening_move(&topology, &store) {
                self.move_placement(id, to);
            }
        }
        self.cluster.schedule_moves(&mut self.env, &self.network, later_ms.into_iter().min());
        self.open_stores();
        for &id in topology.jms_servers.ids() {
            if self.cluster.is_due_to_start(&topology, id) {
                self.start_jms_server(id);
            }
        }
        self.routing.elections().hold(&topology, &self.cluster, &self.destinations);
        self.restore_connections();
    }
}
