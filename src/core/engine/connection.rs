//! Connections: where they live, their client id, and starting, stopping and closing them.

use std::rc::Rc;

use super::call::Call;
use super::reconnect::Outage;
use super::session::closed;
use super::{AppId, Caller, ConnectionId, Context, Engine, Reply, SessionId};
use crate::domain::{FactoryId, FactorySettings, MemberId, ServerId};
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;

const POLICY_PROPERTY: &str = "weblogic.jms.ProducerLoadBalancingPolicy";

#[derive(Clone, Debug)]
pub struct ConnectRequest {
    pub app: AppId,
    pub context: Context,
    pub factory: FactoryId,
    /// The client runs in the JVM of the context's server.
    pub colocated: bool,
    pub user: Option<Rc<str>>,
    /// A message-driven bean forces Sharable and Unrestricted (true), or Exclusive and Restricted (MDB-4).
    pub forced_sharing: Option<bool>,
}

#[derive(Clone)]
pub(super) struct Connection {
    pub app: AppId,
    pub server: ServerId,
    /// The server whose JVM the client runs in, if any.
    pub jvm: Option<ServerId>,
    pub factory: FactoryId,
    /// The factory as it was when the connection opened (PROD-2, LB-18).
    pub settings: Rc<FactorySettings>,
    /// The system property that sets the producer policy, and whether to Per-JVM (LB-16).
    pub policy_override: Option<(Rc<str>, bool)>,
    pub unrestricted: bool,
    pub sharable: bool,
    pub of_bean: bool,
    pub user: Option<Rc<str>>,
    pub client_id: Option<Rc<str>>,
    /// Once used, it can no longer be given a client id (CON-1).
    pub used: bool,
    pub started: bool,
    pub closing: bool,
    pub loses_next_confirmation: bool,
    pub outage: Option<Outage>,
    pub sessions: Vec<SessionId>,
    pub temporaries: Vec<MemberId>,
}

impl Engine {
    pub fn connect(&mut self, request: ConnectRequest) -> JmsResult<ConnectionId> {
        let ConnectRequest { app, context, factory, colocated, user, forced_sharing } = request;
        let answering = self.answering_server(context)?;
        let server =
            self.pick_connection_host(factory, answering, matches!(context, Context::Server(_)) || colocated)?;
        let spec = &self.topology.factories[factory];
        let module = spec.resource.as_ref().and_then(|resource| resource.module.as_deref());
        let connection = Connection {
            app,
            server,
            jvm: colocated.then_some(answering),
            factory,
            settings: Rc::new(spec.settings.clone()),
            policy_override: module.and_then(|module| self.policy_property(server, POLICY_PROPERTY, module)),
            unrestricted: forced_sharing.unwrap_or(spec.settings.unrestricted),
            sharable: forced_sharing.unwrap_or(spec.settings.sharable),
            of_bean: forced_sharing.is_some(),
            user,
            client_id: spec.settings.client_id.clone().filter(|_| forced_sharing.is_none()),
            used: false,
            started: false,
            closing: false,
            loses_next_confirmation: false,
            outage: None,
            sessions: Vec::new(),
            temporaries: Vec::new(),
        };
        if let Some(client_id) = &connection.client_id {
            self.check_client_id_is_free(&connection, client_id)?;
        }
        self.acknowledged.resize(self.acknowledged.len().max(app.0 as usize + 1), 0);
        self.observer.latest_connections.resize(self.acknowledged.len(), None);
        self.observer.latest_connections[app.0 as usize] = Some((factory, server));
        Ok(self.connections.insert(connection))
    }

    /// LB-7.
    pub(super) fn pick_connection_host(
        &mut self,
        factory: FactoryId,
        near: ServerId,
        stays: bool,
    ) -> JmsResult<ServerId> {
        if stays && self.offers_factory(near, factory) {
            return Ok(near);
        }
        let scope = &self.topology.scopes[self.topology.servers[near].scope];
        let hosts: Vec<_> =
            scope.servers.iter().copied().filter(|&server| self.offers_factory(server, factory)).collect();
        if hosts.is_empty() {
            let text = format!("No running server of {} offers {}.", scope.name, self.topology.factories[factory].name);
            return Err(Exception::Jms.because(Rule::LB_7, text));
        }
        let turn = self.rotations[factory];
        self.rotations[factory] += 1;
        Ok(hosts[(turn % hosts.len() as u64) as usize])
    }

    /// LB-16, SAF-7: the property for the module beats the general one.
    pub(super) fn policy_property(&self, server: ServerId, property: &str, module: &str) -> Option<(Rc<str>, bool)> {
        let properties = &self.servers[server].system_properties;
        let (name, value) =
            properties.get_key_value(&format!("{property}.{module}")).or_else(|| properties.get_key_value(property))?;
        Some((name.as_str().into(), value == "Per-JVM"))
    }

    pub fn set_client_id(&mut self, id: ConnectionId, client_id: &str) -> JmsResult<()> {
        let connection = self.usable_connection(id)?;
        if let Some(present) = &connection.client_id {
            return Err(Exception::IllegalState
                .because(Rule::CON_1, format!("The connection already has the client id {present}.")));
        }
        if connection.used {
            return Err(Exception::IllegalState
                .because(Rule::CON_1, "setClientID must be the first thing done with a connection."));
        }
        if client_id.is_empty() {
            return Err(Exception::InvalidClientId.because(Rule::CON_2, "A client id cannot be empty."));
        }
        self.check_client_id_is_free(connection, client_id)?;
        self.connections[id].client_id = Some(client_id.into());
        Ok(())
    }

    /// CON-2, DT-8.
    fn check_client_id_is_free(&self, claimant: &Connection, client_id: &str) -> JmsResult<()> {
        let scope = |connection: &Connection| self.topology.servers[connection.server].scope;
        let holds_it = |other: &Connection| {
            !other.unrestricted && other.client_id.as_deref() == Some(client_id) && scope(other) == scope(claimant)
        };
        if !claimant.unrestricted && self.connections.values().any(holds_it) {
            return Err(Exception::InvalidClientId
                .because(Rule::CON_2, format!("Client id {client_id} is in use by another connection.")));
        }
        Ok(())
    }

    pub fn client_id(&self, id: ConnectionId) -> JmsResult<Option<Rc<str>>> {
        Ok(self.usable_connection(id)?.client_id.clone())
    }

    /// The server that hosts the connection, while it is open.
    pub fn connection_host(&self, id: ConnectionId) -> Option<ServerId> {
        self.connections.get(id).map(|connection| connection.server)
    }

    pub fn start_connection(&mut self, id: ConnectionId) -> JmsResult<()> {
        self.usable_connection(id)?;
        self.set_started(id, true);
        self.settle();
        Ok(())
    }

    /// CON-4.
    pub fn stop_connection(&mut self, id: ConnectionId, caller: Caller) -> JmsResult<Reply<()>> {
        let app = self.usable_connection(id)?.app;
        self.check_caller(Call::Stop(id), caller)?;
        self.set_started(id, false);
        self.call_when_ready(app, Call::Stop(id), 0)
    }

    /// CON-5.
    pub fn close_connection(&mut self, id: ConnectionId, caller: Caller) -> JmsResult<Reply<()>> {
        let Some(app) = self.connections.get(id).map(|connection| connection.app) else { return Ok(Reply::Done(())) };
        self.check_caller(Call::CloseConnection(id), caller)?;
        self.connections[id].closing = true;
        self.set_started(id, false);
        self.call_when_ready(app, Call::CloseConnection(id), 0)
    }

    /// The client's process died: nothing is waited for, and nothing more is acknowledged.
    pub fn abort_connection(&mut self, id: ConnectionId) {
        self.end_connection(id, false, &closed("connection"));
    }

    /// The connection's next send or commit will succeed, but be reported as failed (ASYNC-2, TX-4).
    pub fn lose_next_confirmation(&mut self, id: ConnectionId) -> JmsResult<()> {
        self.usable_connection(id)?;
        self.connections[id].loses_next_confirmation = true;
        Ok(())
    }

    fn set_started(&mut self, id: ConnectionId, started: bool) {
        let connection = &mut self.connections[id];
        connection.used = true;
        connection.started = started && !connection.closing;
        let started = connection.started;
        for session in connection.sessions.clone() {
            self.sessions[session].started = started && !self.sessions[session].closing;
            self.wake_consumers_of(session);
        }
    }

    pub(super) fn end_connection(&mut self, id: ConnectionId, orderly: bool, error: &JmsError) {
        let Some(connection) = self.connections.get(id) else { return };
        for session in connection.sessions.clone() {
            self.end_session(session, orderly, error);
        }
        self.fail_parked_sends(id, error, u64::MAX);
        self.delete_temporaries_of(id);
        self.connections.remove(id);
        self.recheck_waiting_calls();
    }

    pub(super) fn usable_connection(&self, id: ConnectionId) -> JmsResult<&Connection> {
        match self.connections.get(id) {
            Some(connection) if connection.outage.is_some() => {
                Err(Exception::Jms
                    .because(Rule::HA_10, "The connection has lost its server and is waiting for another."))
            }
            Some(connection) => Ok(connection),
            None => Err(closed("connection")),
        }
    }

    /// The time between a client and a member, by way of the connection's server.
    #[inline]
    pub(super) fn travel_ms(&self, id: ConnectionId, member: MemberId) -> u64 {
        let connection = &self.connections[id];
        let hops = u64::from(connection.jvm != Some(connection.server))
            + u64::from(connection.server != self.members[member].host);
        hops * self.topology.network_delay_ms
    }
}
