//! A cluster is split and heals, calls across the split fail, and a server on the wrong side loses its lease (LEASE).

use crate::domain::{MemberId, ServerId, Severity};
use crate::engine::destinations::CopyState;
use crate::engine::ids::BacklogId;
use crate::engine::{DatabaseSide, Engine, Fate, ReturnCause, ServerFailure, ServerState, SessionId};
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;

impl Engine {
    /// `servers` are one or more of one cluster.
    pub fn partition(&mut self, servers: &[ServerId], database: DatabaseSide) {
        self.network.split(&mut self.env, servers, database);
        self.cut_calls();
        self.place_services();
    }

    pub fn heal(&mut self, servers: &[ServerId]) {
        servers.iter().for_each(|&server| self.network.heal(&mut self.env, server));
        self.place_services();
        let topology = self.env.topology.clone();
        topology.members.ids().iter().for_each(|&member| self.destinations.wake(&mut self.env, member));
    }

    /// Ends the connections, deliveries and transactions that span the split.
    fn cut_calls(&mut self) {
        for id in self.sessions.connection_ids() {
            let (jvm, server) = (self.sessions[id].jvm(), self.sessions[id].server());
            if let Some(jvm) = jvm.filter(|&jvm| !self.network.joins(jvm, server)) {
                let error = self.partition_error(jvm, server);
                self.sessions.report_loss(id, &error);
                self.end_connection(id, false, &error);
            } else {
                self.sessions[id].sessions().into_iter().for_each(|session| self.cut_session(session, server));
            }
        }
        self.recheck_waiting_sends();
    }

    fn cut_session(&mut self, id: SessionId, server: ServerId) {
        let host =
            |engine: &Self, id: BacklogId| Some(engine.destinations[engine.destinations.backlog(id)?.member()].host());
        let (members, network) = (&self.destinations, &self.network);
        let is_beyond = |id: BacklogId, _: &_| !network.joins(server, members[members[id].member()].host());
        if let Some(work) = self.sessions.give_up(id, is_beyond) {
            self.discard(&work.sends, CopyState::Uncommitted, Fate::RolledBack);
            let app = Some(self.sessions[id].app());
            work.receipts.into_iter().for_each(|held| self.put_back(held, app, ReturnCause::Lost, 0));
        }
        for consumer in self.sessions[id].consumers().to_vec() {
            if let Some(host) =
                host(self, self.sessions[consumer].backlog()).filter(|&it| !self.network.joins(server, it))
            {
                let text = format!("The consumer was closed. {}", self.partition_error(server, host).message);
                self.lose_consumer(consumer, Exception::ConsumerClosed.because(Rule::LEASE_9, text));
            }
        }
    }

    fn partition_error(&self, from: ServerId, to: ServerId) -> JmsError {
        let [from, to] = [from, to].map(|id| &self.env.topology.servers[id].name);
        Exception::Jms.because(Rule::LEASE_9, format!("A partition lies between {from} and {to}."))
    }

    /// Whether a call that is under way gets from a session's server to a member.
    #[inline(always)]
    pub(super) fn check_reach(&self, session: SessionId, member: MemberId) -> JmsResult<()> {
        if !self.network.is_split() {
            return Ok(());
        }
        let (from, to) = (self.sessions.connection_of(session).server(), self.destinations[member].host());
        if self.network.joins(from, to) { Ok(()) } else { Err(self.partition_error(from, to)) }
    }

    /// Whether a new one does. A suspending server takes only those that finish a received message (STOP-1, STOP-2).
    #[inline(always)]
    pub(super) fn check_new_call(&self, session: SessionId, member: MemberId) -> JmsResult<()> {
        self.check_reach(session, member)?;
        if self.cluster.any_is_suspended() { self.check_not_suspending(session, member) } else { Ok(()) }
    }

    fn check_not_suspending(&self, id: SessionId, member: MemberId) -> JmsResult<()> {
        let is_finishing = |server| {
            !self.sessions[id].unacknowledged().is_empty() && self.sessions.works_on(&self.destinations, id, server)
        };
        let refuses =
            |&server: &ServerId| self.cluster.state(server) == ServerState::Suspending && !is_finishing(server);
        let servers = [self.sessions.connection_of(id).server(), self.destinations[member].host()];
        servers.into_iter().find(refuses).map_or(Ok(()), |server| Err(self.suspending_error(server)))
    }

    /// LEASE-4, LEASE-6.
    pub(super) fn end_lease(&mut self, id: ServerId) {
        self.cluster.end_lease(id);
        let topology = self.env.topology.clone();
        let (spec, is_consensus) = (&topology.servers[id], topology.leasing_of(id).is_some_and(|it| it.is_consensus));
        let leased =
            if spec.life_cycle.migrates_whole { Vec::new() } else { self.cluster.fail_leased_on(&topology, id) };
        if is_consensus {
            let text = "It is not in the majority partition of its cluster, and has lost its lease.".to_owned();
            self.env.log_code(Severity::Error, spec.name.clone(), "BEA-310006", text);
        } else if spec.life_cycle.migrates_whole || !leased.is_empty() {
            self.env.log(Severity::Error, spec.name.clone(), "It could not renew its lease in time.".to_owned());
        } else {
            return;
        }
        if spec.life_cycle.migrates_whole {
            self.cluster.note_failure(id, ServerFailure::Lease);
            self.halt_server(id, true);
        } else {
            leased.into_iter().for_each(|placement| self.stop_placement(placement));
            self.fail_server(id, ServerFailure::Lease);
        }
        self.place_services();
    }
}
