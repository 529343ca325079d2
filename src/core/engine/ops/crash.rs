//! Servers crash, fail, are forced down and start, and their JMS servers and members with them (HA-1, HA-2).

use crate::domain::{FailureAction, JmsServerId, MemberId, Operation, ServerId, Severity};
use crate::engine::clock::Timer;
use crate::engine::destinations::{BacklogEntry, CopyState};
use crate::engine::ids::BacklogId;
use crate::engine::{Engine, Fate, Loss, Pausable, ReturnCause, ServerFailure, ServerState, StopGoal, Stopping};
use crate::jms::Exception;
use crate::plural::counted;
use crate::rule::Rule;
use crate::sort::OrderBy;

impl Engine {
    /// A server that is already down stays as it is.
    pub fn stop_server(&mut self, id: ServerId, crash: bool) {
        if !self.cluster.is_down(id) {
            self.halt_server(id, crash);
            self.place_services();
        }
    }

    /// Every server on its machine crashes, and no Node Manager answers for them.
    pub fn lose_machine_of(&mut self, id: ServerId) {
        for server in self.cluster.lose_machine_of(&mut self.env, id) {
            if !self.cluster.is_down(server) {
                self.halt_server(server, true);
            }
        }
        self.place_services();
    }

    pub(super) fn halt_server(&mut self, id: ServerId, crash: bool) {
        self.cluster.halt(&mut self.env, id, crash);
        for placement in self.cluster.fail_placements_on(&self.env.topology, id, crash) {
            if crash {
                self.leave_stores_locked(placement);
            }
            self.stop_placement(placement);
        }
        self.close_store(self.env.topology.servers[id].default_store);
        self.lose_connections_on(id, crash);
    }

    /// Brings a server to RUNNING from wherever it is, with its machine. One that its cluster no longer has stays down.
    pub fn start_server(&mut self, id: ServerId) {
        if self.env.topology.servers[id].is_removed {
            return;
        }
        if self.cluster.mend_machines_of(&self.env.topology, id) {
            self.place_services();
        }
        match self.cluster.stopping(id) {
            Some(stopping) if stopping.goal != StopGoal::Admin => {
                self.cluster.set_stopping(&mut self.env, id, Some(Stopping { goal: StopGoal::Restart, ..stopping }));
            }
            _ if self.cluster.is_down(id) => self.boot(id),
            _ if self.cluster.health(id).is_some_and(|health| health.failure.is_some()) => {
                self.stop_server(id, false);
                self.boot(id);
            }
            _ => self.resume_server(id),
        }
    }

    pub(super) fn boot(&mut self, id: ServerId) {
        if self.env.topology.servers[id].boot_ms == 0 {
            self.finish_boot(id)
        } else {
            self.cluster.begin_boot(&mut self.env, id)
        }
    }

    /// Node Manager or the cluster master brings a crashed server back (WSM-2, WSM-4).
    pub(super) fn restart_server(&mut self, id: ServerId) {
        if let Some(neighbour) = self.cluster.try_restart(&mut self.env, &self.network, id) {
            self.network.set_side(&mut self.env, id, self.network.side(neighbour));
            self.boot(id);
        }
    }

    /// STO-9. The caller then places the services.
    pub(super) fn fail_server(&mut self, id: ServerId, failure: ServerFailure) {
        self.cluster.note_failure(id, failure);
        if self.cluster.is_up(id) {
            self.cluster.set_state(&mut self.env, id, ServerState::Failed);
        }
        match self.env.topology.servers[id].life_cycle.failure_action {
            FailureAction::ForceShutdown => {
                // To a migration policy this is a failure, unlike a shutdown by hand (STOP-5).
                for placement in self.cluster.fail_leased_on(&self.env.topology, id) {
                    self.stop_placement(placement);
                }
                self.halt_server(id, false);
            }
            FailureAction::AdminState if self.cluster.state(id) == ServerState::Failed => {
                self.cluster.set_state(&mut self.env, id, ServerState::Admin);
            }
            FailureAction::AdminState | FailureAction::NoAction => {}
        }
    }

    /// PAGE-5. The crash waits until the call that caused it is over.
    #[inline(always)]
    pub(super) fn check_heap(&mut self, host: ServerId) {
        if self.env.topology.limits_heaps
            && let Some(heap_bytes) = self.env.topology.servers[host].life_cycle.heap_bytes
            && self.destinations.memory_bytes(host) > heap_bytes
        {
            self.env.clock.set_in(Timer::OutOfMemory(host), 0);
        }
    }

    pub(super) fn run_out_of_memory(&mut self, id: ServerId) {
        let server = &self.env.topology.servers[id];
        let heap = counted(server.life_cycle.heap_bytes.unwrap_or(0), "byte");
        let text = format!("java.lang.OutOfMemoryError: its messages take more than the heap of {heap}.");
        self.env.log(Severity::Error, server.name.clone(), text);
        self.cluster.note_failure(id, ServerFailure::Memory);
        self.stop_server(id, true);
    }

    pub(super) fn finish_boot(&mut self, id: ServerId) {
        self.cluster.finish_boot(&mut self.env, id);
        self.place_services();
    }

    /// For a forecast of what clients will do once nothing keeps them away.
    pub fn boot_all(&mut self) {
        let down: Vec<_> =
            self.env.topology.servers.ids().iter().copied().filter(|&id| !self.cluster.is_alive(id)).collect();
        down.into_iter().for_each(|id| self.finish_boot(id));
    }

    /// Every JMS server restarts where it is, and every connection ends, as when the page is reloaded.
    pub fn cut_power(&mut self) {
        self.sessions.connection_ids().into_iter().for_each(|id| self.abort_connection(id));
        self.env.topology.clone().jms_servers.ids().iter().for_each(|&id| self.stop_jms_server(id));
        self.place_services();
    }

    pub(super) fn start_jms_server(&mut self, id: JmsServerId) {
        if !self.env.topology.jms_servers[id].has_failed && self.open_store_of(id) {
            let host = self.cluster.host_of(&self.env.topology, id);
            self.cluster.set_running(&mut self.env, id, true);
            self.destinations.start_jms_server(&mut self.env, id, host);
            self.routing.elections().note_start(host);
            if self.cluster.is_draining(host) {
                self.set_paused(Pausable::JmsServer(id), Operation::Production, true);
            }
            self.check_heap(host);
        }
    }

    pub(super) fn stop_jms_server(&mut self, id: JmsServerId) {
        if !self.cluster.is_running(id) {
            return;
        }
        let (topology, lost_before) = (self.env.topology.clone(), self.messages_lost());
        self.cluster.set_running(&mut self.env, id, false);
        self.destinations.stop_jms_server(id, self.cluster.host_of(&topology, id));
        self.temporaries_on(id).into_iter().for_each(|member| self.destroy_member(member, Loss::NotPersistent));
        self.stop_members(&topology.jms_servers[id].members);
        let (lost, stranded) = (self.messages_lost() - lost_before, self.destinations.messages_on(id));
        if lost + stranded > 0 {
            let text = format!("Stopped. Messages stranded in its store: {stranded}. Lost: {lost}.");
            self.env.log(Severity::Warning, topology.jms_servers[id].name.clone(), text);
        }
        self.recheck_waiting_sends();
    }

    pub(super) fn stop_members(&mut self, members: &[MemberId]) {
        // First every session lets go, because a return can move a message to an error destination among these.
        self.evict_sessions(members, None);
        for &id in members {
            self.destinations.stop(&mut self.env, id);
            self.routing.elections().note_stop(id, self.destinations[id].host());
        }
    }

    /// Ends a member for good, with all that it holds.
    pub(super) fn destroy_member(&mut self, id: MemberId, loss: Loss) {
        if self.destinations[id].exists() {
            self.evict_sessions(&[id], Some(loss));
            self.destinations.destroy(&mut self.env, id, loss);
            self.routing.elections().note_stop(id, self.destinations[id].host());
            self.recheck_waiting_sends();
        }
    }

    /// Takes these members' messages out of all sessions and transactions, and closes their consumers.
    /// With `destroyed`, persistent messages are lost too.
    fn evict_sessions(&mut self, members: &[MemberId], destroyed: Option<Loss>) {
        if members.iter().any(|&id| self.destinations[id].may_be_in_sessions()) {
            self.recall_messages(members, destroyed);
        }
        let backlogs =
            members.iter().flat_map(|&id| self.destinations[id].backlogs()).map(|&id| &self.destinations[id]);
        let consumers = backlogs.flat_map(|backlog| backlog.consumers().iter().map(|&id| (id, backlog.member())));
        for (consumer, member) in consumers.collect::<Vec<_>>() {
            if self.cluster.is_alive(self.sessions.connection_of(self.sessions[consumer].session()).server()) {
                let cause = match destroyed {
                    Some(_) => "no longer exists",
                    None if self.destinations[member].spec().has_failed => "is no longer deployed",
                    None => "stopped with its JMS server",
                };
                let text =
                    format!("The consumer was closed, because {} {cause}.", self.destinations[member].spec().name);
                self.lose_consumer(consumer, Exception::ConsumerClosed.because(Rule::HA_2, text));
            } else {
                // Its connection is about to hear of the loss.
                self.detach(consumer);
            }
        }
    }

    fn recall_messages(&mut self, members: &[MemberId], destroyed: Option<Loss>) {
        let mut stopping = members.to_vec();
        stopping.order_by(Ord::cmp);
        let (loss, stops) =
            (Fate::Lost(destroyed.unwrap_or(Loss::NotPersistent)), |id| stopping.binary_search(&id).is_ok());
        for id in self.sessions.unsettled() {
            let Some(work) = self.sessions.give_up(id, |backlog, _| stops(self.destinations[backlog].member())) else {
                continue;
            };
            self.discard(&work.sends, CopyState::Uncommitted, Fate::RolledBack);
            for held in work.receipts {
                if destroyed.is_none() && self.env.stores.keeps(self.destinations[held.backlog].copy_ref(&held.entry)) {
                    self.put_back(held, Some(self.sessions[id].app()), ReturnCause::Lost, 0);
                } else {
                    self.destinations.finish(&mut self.env, held.backlog, &held.entry, loss);
                }
            }
        }
        let is_lost = |id: BacklogId, entry: &BacklogEntry| {
            let backlog = &self.destinations[id];
            stops(backlog.member()) && (destroyed.is_some() || !self.env.stores.keeps(backlog.copy_ref(entry)))
        };
        for work in self.sessions.give_up_prepared(is_lost) {
            work.receipts
                .iter()
                .for_each(|held| self.destinations.finish(&mut self.env, held.backlog, &held.entry, loss));
            self.discard(&work.sends, CopyState::Pending, loss);
        }
    }
}
