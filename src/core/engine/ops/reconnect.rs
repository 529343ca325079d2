//! A connection loses its server (HA-2), and the factory's reconnect policy may restore it (HA-10).

use crate::domain::{ReconnectPolicy, ServerId};
use crate::engine::{ConnectionId, Engine, Outcome, Reply, ReturnCause};
use crate::jms::Exception;
use crate::rule::Rule;

impl Engine {
    pub(super) fn lose_connections_on(&mut self, server: ServerId, crash: bool) {
        let (name, fate) = (&self.env.topology.servers[server].name, if crash { "crashed" } else { "shut down" });
        let text = format!("The connection to {name} was lost, because the server {fate}.");
        let error = Exception::Jms.because(Rule::HA_2, text);
        for id in self.sessions.connections_on(server) {
            let policy = self.sessions.report_loss(id, &error);
            if policy == ReconnectPolicy::None {
                self.end_connection(id, false, &error);
                continue;
            }
            for session in self.sessions[id].sessions() {
                let loses_work = self.sessions[session].has_transacted_work();
                self.abandon_work(session, &error);
                if loses_work {
                    self.sessions[session].doom(ReturnCause::Lost);
                }
                for consumer in self.sessions[session].consumers().to_vec() {
                    if policy == ReconnectPolicy::All {
                        self.detach(consumer);
                    } else {
                        self.end_consumer(consumer, Err(error.clone()));
                    }
                }
            }
            self.delete_temporaries_of(id);
            self.sessions.begin_outage(id);
        }
    }

    pub(super) fn restore_connections(&mut self) {
        for id in self.sessions.connections_in_outage() {
            let (factory, old) = (self.sessions[id].factory(), self.sessions[id].server());
            let host =
                self.routing.connection_host(&self.env.topology, &self.cluster, factory, (old, true), None, &|_| true);
            if let Ok(server) = host {
                self.restore_connection(id, server);
            }
        }
    }

    fn restore_connection(&mut self, id: ConnectionId, server: ServerId) {
        let parked = self.sessions.end_outage(&mut self.env, id, server);
        for session in self.sessions[id].sessions() {
            for consumer in self.sessions[session].consumers().to_vec() {
                match self.backlog_for(session, &self.sessions[consumer].request().clone()) {
                    Ok(backlog) => self.attach(consumer, backlog),
                    Err(cause) => {
                        let text = format!("The consumer could not be restored. {}", cause.message);
                        self.lose_consumer(consumer, Exception::ConsumerClosed.because(Rule::HA_10, text));
                    }
                }
            }
        }
        for send in parked {
            match self.send_with_ticket(send.producer, send.request, Some(send.waiter.ticket)) {
                // The outbox has counted the callback anew.
                Ok(Reply::Blocked(_)) => {
                    if let Some(session) = send.waiter.callback_of {
                        self.sessions.end_callback(&mut self.env.clock, session);
                    }
                }
                Ok(Reply::Done(receipt)) => self.sessions.notify(send.waiter.notice(Ok(Outcome::Sent(receipt)))),
                Err(error) => self.sessions.notify(send.waiter.notice(Err(error))),
            }
        }
    }

    pub(super) fn time_out_parked_sends(&mut self, id: ConnectionId) {
        let error =
            Exception::Jms.because(Rule::HA_10, "No server took the connection within reconnectBlockingMillis.");
        self.sessions.fail_parked_sends(&mut self.env.clock, id, &error, true);
    }
}
