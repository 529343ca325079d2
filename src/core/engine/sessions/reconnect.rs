//! A connection loses its server (HA-2), and the factory's reconnect policy may restore it (HA-10).

use super::index::ConnectionGroup;
use super::{Notice, SendRequest, Sessions, Ticket, Waiter};
use crate::domain::{ReconnectPolicy, ServerId};
use crate::engine::clock::{Clock, Timer};
use crate::engine::env::Env;
use crate::engine::ids::{ConnectionId, ProducerId};
use crate::jms::{JmsError, JmsResult, Message};

/// A send that waits for its connection to be restored.
#[derive(Clone)]
pub struct ParkedSend {
    pub producer: ProducerId,
    pub request: SendRequest,
    pub waiter: Waiter,
    pub(super) since_ms: u64,
    deadline_ms: Option<u64>,
    footprint_bytes: u64,
}

impl Sessions {
    /// The connections that a server takes with it.
    pub fn connections_on(&self, server: ServerId) -> Vec<ConnectionId> {
        self.index.get(ConnectionGroup::DependingOn(server)).collect()
    }

    /// Tells the application. Gives what of the connection can be restored.
    pub fn report_loss(&mut self, id: ConnectionId, error: &JmsError) -> ReconnectPolicy {
        let connection = &self.connections[id];
        self.notices.push_back(Notice::ConnectionLost {
            app: connection.app,
            instance: connection.instance,
            connection: id,
            error: error.clone(),
        });
        let policy = connection.settings.reconnect_policy;
        // A client id marks a durable subscriber's connection, which only `all` restores.
        let is_excluded = policy == ReconnectPolicy::Producer && connection.client_id.is_some();
        if is_excluded || connection.jvm.is_some() || connection.closing { ReconnectPolicy::None } else { policy }
    }

    pub fn begin_outage(&mut self, id: ConnectionId) {
        self.regroup(id, |connection| connection.outage = Some(Vec::new()));
        self.set_held(id, false);
    }

    pub fn connections_in_outage(&self) -> Vec<ConnectionId> {
        self.index.get(ConnectionGroup::InOutage).collect()
    }

    /// Its producers are balanced anew. Gives the sends that waited, to be made again.
    pub fn end_outage(&mut self, env: &mut Env, id: ConnectionId, server: ServerId) -> Vec<ParkedSend> {
        let parked = self.regroup(id, |connection| {
            connection.server = server;
            connection.outage.take().unwrap_or_default()
        });
        let connection = &self.connections[id];
        env.journal.note_connection(connection.app, connection.factory, server);
        env.clock.set(Timer::ReconnectTimeout(id), None);
        self.notices.push_back(Notice::Reconnected {
            app: connection.app,
            instance: connection.instance,
            connection: id,
        });
        for &producer in connection.sessions.iter().flat_map(|&session| &self.sessions[session].producers) {
            self.producers[producer].pinned = None;
        }
        parked.iter().for_each(|send| self.under_way.end(send.footprint_bytes));
        parked
    }

    pub fn park_send(
        &mut self,
        clock: &mut Clock,
        producer: ProducerId,
        request: SendRequest,
        ticket: Option<Ticket>,
    ) -> JmsResult<Ticket> {
        let size_bytes = request.content.size_bytes().try_into().unwrap_or(u32::MAX);
        let footprint_bytes =
            Message { size_bytes, content: request.content.clone(), ..Message::default() }.footprint_bytes();
        let session = self.producers[producer].session;
        let waiter = self.begin_wait(clock, session, footprint_bytes, (request.asynchronous, ticket))?;
        let (id, since_ms) = (self.sessions[session].connection, clock.now_ms());
        let connection = &mut self.connections[id];
        let deadline_ms = connection.settings.reconnect_blocking_ms.map(|wait_ms| since_ms + wait_ms);
        let send = ParkedSend { producer, request, waiter, since_ms, deadline_ms, footprint_bytes };
        connection.outage.get_or_insert_default().push(send);
        self.schedule_reconnect_timeout(clock, id);
        Ok(waiter.ticket)
    }

    /// Fails them all, or only the `overdue` ones.
    pub fn fail_parked_sends(&mut self, clock: &mut Clock, id: ConnectionId, error: &JmsError, overdue: bool) {
        let Some(parked) = &mut self.connections[id].outage else { return };
        let is_overdue = |send: &ParkedSend| send.deadline_ms.is_some_and(|at_ms| at_ms <= clock.now_ms());
        for send in parked.extract_if(.., |send| !overdue || is_overdue(send)) {
            self.under_way.end(send.footprint_bytes);
            self.notices.push_back(send.waiter.notice(Err(error.clone())));
        }
        self.schedule_reconnect_timeout(clock, id);
    }

    fn schedule_reconnect_timeout(&self, clock: &mut Clock, id: ConnectionId) {
        let oldest = self.connections[id].outage.iter().flatten().next();
        clock.set(Timer::ReconnectTimeout(id), oldest.and_then(|send| send.deadline_ms));
    }
}
