//! Draining, suspending and the graceful shutdown (STOP-1 to STOP-7).

use crate::domain::{MemberId, Operation, ServerId, Severity};
use crate::engine::clock::Timer;
use crate::engine::{ConnectionId, Engine, Pausable, ServerState, StopGoal, Stopping};
use crate::jms::{Exception, JmsError};
use crate::plural::counted;
use crate::rule::Rule;

impl Engine {
    /// Lets work in progress finish. A server that is still starting has none.
    pub fn shut_down(&mut self, id: ServerId) {
        if self.cluster.is_alive(id) {
            self.begin_suspending(id, StopGoal::Shutdown)
        } else {
            self.stop_server(id, false)
        }
    }

    /// Takes a server to ADMIN, with `force` at once. One that is shutting down goes on with that.
    pub fn suspend_server(&mut self, id: ServerId, force: bool) {
        let is_leaving = self.cluster.stopping(id).is_some_and(|stopping| stopping.goal != StopGoal::Admin);
        if self.cluster.is_alive(id) && self.cluster.state(id) != ServerState::Admin && !is_leaving {
            if force { self.end_suspending(id, ServerState::Admin) } else { self.begin_suspending(id, StopGoal::Admin) }
        }
    }

    /// Ends ADMIN, and calls off a drain or a suspension.
    pub fn resume_server(&mut self, id: ServerId) {
        if self.cluster.state(id).is_suspended() || self.cluster.is_draining(id) {
            let has_failed = self.cluster.health(id).is_some_and(|health| health.failure.is_some());
            if self.cluster.is_draining(id) {
                self.pause_production_on(id, false);
            }
            self.end_suspending(id, if has_failed { ServerState::Failed } else { ServerState::Running });
        }
    }

    /// STOP-7. After `within_ms` it shuts down with whatever is left.
    pub fn drain_server(&mut self, id: ServerId, within_ms: u64) {
        if !self.cluster.takes_calls(id) {
            return self.shut_down(id);
        }
        let until_ms = Some(self.now_ms() + within_ms);
        self.cluster.set_stopping(
            &mut self.env,
            id,
            Some(Stopping { is_draining: true, goal: StopGoal::Shutdown, until_ms }),
        );
        let text = format!("The server drains. It holds {}.", counted(self.messages_on(id), "message"));
        self.env.log(Severity::Info, self.env.topology.servers[id].name.clone(), text);
        self.pause_production_on(id, true);
        self.place_services();
        self.go_on_stopping(id);
    }

    fn pause_production_on(&mut self, id: ServerId, paused: bool) {
        for jms_server in self.destinations.hosted_by(id).to_vec() {
            self.set_paused(Pausable::JmsServer(jms_server), Operation::Production, paused);
        }
    }

    fn begin_suspending(&mut self, id: ServerId, goal: StopGoal) {
        let (spec, now_ms) = (&self.env.topology.servers[id], self.now_ms());
        let (name, timeout_ms) = (spec.name.clone(), spec.life_cycle.graceful_timeout_ms);
        let under_way = self.cluster.stopping(id).filter(|stopping| !stopping.is_draining);
        let until_ms = under_way.and_then(|stopping| stopping.until_ms).or(timeout_ms.map(|wait_ms| now_ms + wait_ms));
        self.cluster.set_stopping(&mut self.env, id, Some(Stopping { is_draining: false, goal, until_ms }));
        if under_way.is_some() {
            return;
        }
        self.cluster.set_state(&mut self.env, id, ServerState::Suspending);
        let busy = self.sessions.await_work_on(&self.destinations, id) as u64;
        if busy == 0 {
            return self.go_on_stopping(id);
        }
        let text = format!("The server is suspending, and waits for the work of {}.", counted(busy, "session"));
        self.env.log(Severity::Info, name, text);
        self.hold_deliveries(id, true);
        self.place_services();
    }

    /// What no listener has seen goes back, unmarked (STOP-3).
    fn hold_deliveries(&mut self, id: ServerId, is_held: bool) {
        let members = self.members_on(id);
        members.iter().for_each(|&member| self.destinations.set_held(&mut self.env, member, is_held));
        for connection in self.sessions.connections_on(id) {
            self.sessions.set_held(connection, is_held);
            self.empty_or_fill_pipelines(connection, is_held);
        }
        let backlogs = members.iter().filter(|_| is_held).flat_map(|&member| self.destinations[member].backlogs());
        let consumers: Vec<_> = backlogs.flat_map(|&id| self.destinations[id].consumers()).copied().collect();
        consumers.into_iter().for_each(|consumer| self.unfetch_for(consumer));
    }

    fn members_on(&self, id: ServerId) -> Vec<MemberId> {
        let of_one = |&id: &_| [self.env.topology.jms_servers[id].members.clone(), self.temporaries_on(id)].concat();
        self.destinations.hosted_by(id).iter().flat_map(of_one).collect()
    }

    /// A container stops or restarts the deliveries to a pool, which keeps its consumers (SUSP-3).
    pub fn suspend_connection(&mut self, id: ConnectionId, is_suspended: bool) {
        if self.sessions.connection(id).is_some() {
            self.sessions.set_started(id, !is_suspended);
            self.empty_or_fill_pipelines(id, is_suspended);
        }
    }

    fn empty_or_fill_pipelines(&mut self, id: ConnectionId, empties: bool) {
        for session in self.sessions[id].sessions() {
            if empties { self.unfetch(session, |_| true) } else { self.wake_consumers_of(session) }
        }
    }

    fn has_nothing_to_wait_for(&mut self, id: ServerId) -> bool {
        if self.cluster.is_draining(id) {
            self.messages_on(id) == 0
        } else {
            self.sessions.has_finished_on(&self.destinations, id)
        }
    }

    /// The stop itself is a step of its own, so that beans hear of it as of any other.
    pub(super) fn watch_stopping_servers(&mut self) {
        for id in self.cluster.stopping_servers() {
            if self.has_nothing_to_wait_for(id) {
                self.env.clock.set_in(Timer::Stop(id), 0);
            }
        }
    }

    pub(super) fn go_on_stopping(&mut self, id: ServerId) {
        let Some(stopping @ Stopping { is_draining, goal, until_ms }) = self.cluster.stopping(id) else { return };
        if !self.has_nothing_to_wait_for(id) {
            if until_ms.is_none_or(|until_ms| self.now_ms() < until_ms) {
                return self.cluster.set_stopping(&mut self.env, id, Some(stopping));
            }
            let text = match is_draining {
                true => format!("The time to drain is over, with {} left.", counted(self.messages_on(id), "message")),
                false => "The gracefulShutdownTimeout is over, so the server waits no longer.".to_owned(),
            };
            self.env.log(Severity::Warning, self.env.topology.servers[id].name.clone(), text);
        }
        match goal {
            _ if is_draining => self.begin_suspending(id, goal),
            StopGoal::Admin => self.end_suspending(id, ServerState::Admin),
            StopGoal::Shutdown => self.stop_server(id, false),
            StopGoal::Restart => {
                self.stop_server(id, false);
                self.boot(id);
            }
        }
    }

    fn end_suspending(&mut self, id: ServerId, state: ServerState) {
        self.cluster.set_stopping(&mut self.env, id, None);
        if self.cluster.state(id) != state {
            self.cluster.set_state(&mut self.env, id, state);
        }
        self.hold_deliveries(id, false);
        self.place_services();
    }

    pub(super) fn suspending_error(&self, id: ServerId) -> JmsError {
        let text = format!("{} is suspending, and takes no new work.", self.env.topology.servers[id].name);
        Exception::Jms.because(Rule::STOP_2, text)
    }
}
