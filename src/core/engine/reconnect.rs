//! A connection loses its server (HA-2), and the factory's reconnect policy may restore it (HA-10).

use super::timer::Timer;
use super::{ConnectionId, Engine, Notice, Outcome, ProducerId, Reply, SendRequest, SessionId, Ticket};
use crate::domain::{ReconnectPolicy, ServerId};
use crate::jms::{Exception, JmsError, JmsResult, Message};
use crate::rule::Rule;

/// The sends that wait for a connection to be restored.
pub(super) type Outage = Vec<ParkedSend>;

#[derive(Clone)]
pub(super) struct ParkedSend {
    producer: ProducerId,
    callback_of: Option<SessionId>,
    request: SendRequest,
    ticket: Ticket,
    pub since_ms: u64,
    deadline_ms: u64,
    footprint_bytes: u64,
}

impl Engine {
    pub(super) fn lose_connections_on(&mut self, server: ServerId, crash: bool) {
        let name = &self.topology.servers[server].name;
        let error = Exception::Jms.because(
            Rule::HA_2,
            format!(
                "The connection to {name} was lost, because the server {}.",
                if crash { "crashed" } else { "shut down" }
            ),
        );
        let affected = self.connections.iter().filter(|(_, connection)| {
            connection.outage.is_none() && (connection.server == server || connection.jvm == Some(server))
        });
        for id in affected.map(|(id, _)| id).collect::<Vec<_>>() {
            let connection = &self.connections[id];
            let (app, policy) = (connection.app, connection.settings.reconnect_policy);
            self.notices.push_back(Notice::ConnectionLost { app, connection: id, error: error.clone() });
            // A client id marks a durable subscriber's connection, which only `all` restores.
            let restorable = policy == ReconnectPolicy::All
                || (policy == ReconnectPolicy::Producer && connection.client_id.is_none());
            if !restorable || connection.jvm.is_some() || connection.closing {
                self.end_connection(id, false, &error);
                continue;
            }
            for session in connection.sessions.clone() {
                let held = &self.sessions[session];
                let doomed = held.mode.is_transacted()
                    && (held.transaction.doomed
                        || !held.transaction.sends.is_empty()
                        || !held.unacknowledged.is_empty());
                self.abandon_work(session, &error);
                self.sessions[session].transaction.doomed = doomed;
                for consumer in self.sessions[session].consumers.clone() {
                    if policy == ReconnectPolicy::All {
                        self.detach(consumer);
                    } else {
                        self.end_consumer(consumer, Err(error.clone()));
                    }
                }
            }
            self.delete_temporaries_of(id);
            (self.connections[id].outage, self.has_had_outage) = (Some(Vec::new()), true);
        }
    }

    pub(super) fn restore_connections(&mut self) {
        let waiting = self.connections.iter().filter(|(_, connection)| connection.outage.is_some());
        for (id, factory, old) in
            waiting.map(|(id, connection)| (id, connection.factory, connection.server)).collect::<Vec<_>>()
        {
            let Ok(server) = self.pick_connection_host(factory, old, true) else { continue };
            let connection = &mut self.connections[id];
            connection.server = server;
            let (app, sessions, parked) =
                (connection.app, connection.sessions.clone(), connection.outage.take().unwrap_or_default());
            self.observer.latest_connections[app.0 as usize] = Some((factory, server));
            self.timers.set(Timer::ReconnectTimeout(id), None);
            self.notices.push_back(Notice::Reconnected { app, connection: id });
            self.producers
                .values_mut()
                .filter(|producer| sessions.contains(&producer.session))
                .for_each(|producer| producer.pinned = None);
            for session in sessions {
                for consumer in self.sessions[session].consumers.clone() {
                    match self.backlog_for(session, &self.consumers[consumer].request.clone()) {
                        Ok(backlog) => self.attach(consumer, backlog),
                        Err(cause) => {
                            let error = Exception::ConsumerClosed
                                .because(Rule::HA_10, format!("The consumer could not be restored. {}", cause.message));
                            self.notices.push_back(Notice::ConsumerClosed { app, consumer, error: error.clone() });
                            self.end_consumer(consumer, Err(error));
                        }
                    }
                }
            }
            for ParkedSend { producer, callback_of, request, ticket, footprint_bytes, .. } in parked {
                self.load.end_send(footprint_bytes);
                let result = match self.send_with_ticket(producer, request, Some(ticket)) {
                    Ok(Reply::Blocked(_)) => {
                        // The outbox has counted the callback anew.
                        callback_of.into_iter().for_each(|session| self.callback_fired(session));
                        continue;
                    }
                    Ok(Reply::Done(receipt)) => Ok(Outcome::Sent(receipt)),
                    Err(error) => Err(error),
                };
                self.notices.push_back(Notice::Completed { app, ticket, callback_of, result });
            }
        }
    }

    pub(super) fn park_send(
        &mut self,
        producer: ProducerId,
        request: SendRequest,
        ticket: Option<Ticket>,
    ) -> JmsResult<Ticket> {
        let size_bytes = request.content.size_bytes().try_into().unwrap_or(u32::MAX);
        let footprint_bytes =
            Message { size_bytes, content: request.content.clone(), ..Message::default() }.footprint_bytes();
        self.load.begin_send(footprint_bytes)?;
        let ticket = ticket.unwrap_or_else(|| self.next_ticket());
        let session_id = self.producers[producer].session;
        let session = &mut self.sessions[session_id];
        session.callbacks_due += u64::from(request.asynchronous);
        let (id, connection) = (session.connection, &mut self.connections[session.connection]);
        let deadline_ms = connection.settings.reconnect_blocking_ms.map_or(u64::MAX, |wait_ms| self.now_ms + wait_ms);
        let callback_of = request.asynchronous.then_some(session_id);
        connection.outage.get_or_insert_default().push(ParkedSend {
            producer,
            callback_of,
            request,
            ticket,
            since_ms: self.now_ms,
            deadline_ms,
            footprint_bytes,
        });
        self.schedule_reconnect_timeout(id);
        Ok(ticket)
    }

    pub(super) fn time_out_parked_sends(&mut self, id: ConnectionId) {
        let error =
            Exception::Jms.because(Rule::HA_10, "No server took the connection within reconnectBlockingMillis.");
        self.fail_parked_sends(id, &error, self.now_ms);
    }

    pub(super) fn fail_parked_sends(&mut self, id: ConnectionId, error: &JmsError, through_ms: u64) {
        let connection = &mut self.connections[id];
        let (app, Some(parked)) = (connection.app, &mut connection.outage) else { return };
        for ParkedSend { ticket, callback_of, footprint_bytes, .. } in
            parked.extract_if(.., |send| send.deadline_ms <= through_ms)
        {
            self.load.end_send(footprint_bytes);
            self.notices.push_back(Notice::Completed { app, ticket, callback_of, result: Err(error.clone()) });
        }
        self.schedule_reconnect_timeout(id);
    }

    fn schedule_reconnect_timeout(&mut self, id: ConnectionId) {
        let oldest = self.connections[id].outage.iter().flatten().next();
        self.timers
            .set(Timer::ReconnectTimeout(id), oldest.map(|send| send.deadline_ms).filter(|&at_ms| at_ms != u64::MAX));
    }
}
