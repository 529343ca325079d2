//! Connections: where they live, their client id, and starting and stopping them.

use std::rc::Rc;

use super::index::ConnectionGroup;
use super::reconnect::ParkedSend;
use super::{Sessions, closed};
use crate::domain::{FactoryId, FactorySettings, LinkId, MemberId, ServerId, Topology};
use crate::engine::clock::Clock;
use crate::engine::cluster::{Context, PolicyOverride};
use crate::engine::destinations::{Publisher, SubscriptionIdentity, SubscriptionName};
use crate::engine::env::Env;
use crate::engine::ids::{AppId, ConnectionId, SessionId};
use crate::engine::network::Endpoint;
use crate::jms::{Exception, JmsResult};
use crate::rule::Rule;

#[derive(Clone, Debug)]
pub struct ConnectRequest {
    pub app: AppId,
    /// Which copy of the application connects, from 0 (LOAD-7). Its notices say so too.
    pub instance: u32,
    pub context: Context,
    pub factory: FactoryId,
    /// The client runs in the JVM of the context's server.
    pub colocated: bool,
    pub user: Option<Rc<str>>,
    /// A message-driven bean forces Sharable and Unrestricted (true), or Exclusive and Restricted (MDB-4).
    pub forced_sharing: Option<bool>,
}

#[derive(Clone)]
pub struct Connection {
    pub(super) app: AppId,
    pub(super) instance: u32,
    pub(super) server: ServerId,
    /// The server whose JVM the client runs in, if any.
    pub(super) jvm: Option<ServerId>,
    /// What lies between the client and `server` (FGN-5, BRG-1).
    pub(super) link: Option<LinkId>,
    pub(super) of_bridge: bool,
    pub(super) factory: FactoryId,
    pub(super) settings: Rc<FactorySettings>,
    pub(super) policy_override: Option<PolicyOverride>,
    pub(super) unrestricted: bool,
    pub(super) sharable: bool,
    pub(super) of_bean: bool,
    pub(super) user: Option<Rc<str>>,
    pub(super) client_id: Option<Rc<str>>,
    /// Once used, it can no longer be given a client id (CON-1).
    pub(super) used: bool,
    pub(super) started: bool,
    pub(super) closing: bool,
    /// Its server is suspending, so it is given nothing more (STOP-2).
    pub(super) is_held: bool,
    loses_next_confirmation: bool,
    /// While it waits to be restored: the sends that wait with it (HA-10).
    pub(super) outage: Option<Vec<ParkedSend>>,
    pub(super) sessions: Vec<SessionId>,
    pub(super) temporaries: Vec<MemberId>,
}

impl Connection {
    /// The server that its client runs inside, if it is colocated.
    pub fn jvm(&self) -> Option<ServerId> {
        self.jvm
    }

    pub fn server(&self) -> ServerId {
        self.server
    }

    pub fn client(&self) -> Endpoint {
        self.link.map(Endpoint::FarEnd).or(self.jvm.map(Endpoint::Server)).unwrap_or(Endpoint::RemoteClient)
    }

    pub fn link(&self) -> Option<LinkId> {
        self.link
    }

    pub fn factory(&self) -> FactoryId {
        self.factory
    }

    /// The factory as it was when the connection opened (PROD-2, LB-18).
    pub fn settings(&self) -> &FactorySettings {
        &self.settings
    }

    /// LB-16.
    pub fn policy_override(&self) -> Option<&PolicyOverride> {
        self.policy_override.as_ref()
    }

    pub fn client_id(&self) -> Option<Rc<str>> {
        self.client_id.clone()
    }

    pub fn has_outage(&self) -> bool {
        self.outage.is_some()
    }

    pub fn sessions(&self) -> Vec<SessionId> {
        self.sessions.clone()
    }

    /// What a subscription of this name is known by (SUB-6, DT-8).
    pub fn identity(&self, name: Option<Rc<str>>) -> SubscriptionIdentity {
        let unrestricted = self.unrestricted && self.client_id.is_some();
        SubscriptionIdentity { name, client_id: self.client_id.clone(), unrestricted }
    }
}

impl Sessions {
    /// `answering` is the server of the request's context, and `server` hosts the connection.
    pub fn connect(
        &mut self,
        env: &mut Env,
        request: ConnectRequest,
        (answering, server): (ServerId, ServerId),
        policy_override: Option<PolicyOverride>,
    ) -> JmsResult<ConnectionId> {
        let ConnectRequest { app, instance, factory, colocated, user, forced_sharing, .. } = request;
        let settings = &env.topology.factories[factory].settings;
        let connection = Connection {
            app,
            instance,
            server,
            jvm: colocated.then_some(answering),
            link: None,
            of_bridge: false,
            factory,
            settings: Rc::new(settings.clone()),
            policy_override,
            unrestricted: forced_sharing.unwrap_or(settings.unrestricted),
            sharable: forced_sharing.unwrap_or(settings.sharable),
            of_bean: forced_sharing.is_some(),
            user,
            client_id: settings.client_id.clone().filter(|_| forced_sharing.is_none()),
            used: false,
            started: false,
            closing: false,
            is_held: false,
            loses_next_confirmation: false,
            outage: None,
            sessions: Vec::new(),
            temporaries: Vec::new(),
        };
        if let Some(client_id) = &connection.client_id {
            self.check_client_id_is_free(&env.topology, &connection, client_id)?;
        }
        env.journal.note_connection(app, factory, server);
        let id = self.connections.insert(connection);
        self.index.add(id, &self.connections[id]);
        Ok(id)
    }

    /// For a connection that has just opened.
    pub fn lead_over(&mut self, id: ConnectionId, link: Option<LinkId>, of_bridge: bool) {
        let connection = &mut self.connections[id];
        (connection.link, connection.of_bridge) = (link, of_bridge);
    }

    pub fn connection(&self, id: ConnectionId) -> Option<&Connection> {
        self.connections.get(id)
    }

    pub fn connections_of(&self, app: AppId) -> impl Iterator<Item = ConnectionId> {
        self.index.get(ConnectionGroup::OfApp(app))
    }

    pub fn connection_ids(&self) -> Vec<ConnectionId> {
        self.connections.keys().collect()
    }

    pub fn connection_of(&self, session: SessionId) -> &Connection {
        &self.connections[self.sessions[session].connection]
    }

    pub fn usable_connection(&self, id: ConnectionId) -> JmsResult<&Connection> {
        let connection = self.connections.get(id).ok_or_else(|| closed("connection"))?;
        if connection.has_outage() {
            let text = "The connection has lost its server and is waiting for another.";
            return Err(Exception::Jms.because(Rule::HA_10, text));
        }
        Ok(connection)
    }

    pub fn publisher(&self, session: SessionId) -> Publisher {
        Publisher { connection: self.sessions[session].connection, client_id: self.connection_of(session).client_id() }
    }

    pub fn set_client_id(&mut self, topology: &Topology, id: ConnectionId, client_id: &str) -> JmsResult<()> {
        let connection = self.usable_connection(id)?;
        if let Some(present) = &connection.client_id {
            let text = format!("The connection already has the client id {present}.");
            return Err(Exception::IllegalState.because(Rule::CON_1, text).lasting());
        }
        if connection.used {
            let text = "setClientID must be the first thing done with a connection.";
            return Err(Exception::IllegalState.because(Rule::CON_1, text).lasting());
        }
        if client_id.is_empty() {
            return Err(Exception::InvalidClientId.because(Rule::CON_2, "A client id cannot be empty."));
        }
        self.check_client_id_is_free(topology, connection, client_id)?;
        self.regroup(id, |connection| connection.client_id = Some(client_id.into()));
        Ok(())
    }

    /// CON-2, DT-8.
    fn check_client_id_is_free(&self, topology: &Topology, claimant: &Connection, client_id: &str) -> JmsResult<()> {
        let scope = |connection: &Connection| topology.servers[connection.server].scope;
        let mut holders = self.index.get(ConnectionGroup::Holding(client_id.into()));
        if !claimant.unrestricted && holders.any(|other| scope(&self.connections[other]) == scope(claimant)) {
            let text = format!("Client id {client_id} is in use by another connection.");
            return Err(Exception::InvalidClientId.because(Rule::CON_2, text));
        }
        Ok(())
    }

    /// An application's connections follow its subscriptions to their new client id.
    pub fn rename_client_ids(&mut self, app: AppId, changes: &[&(SubscriptionName, SubscriptionName)]) {
        for id in self.index.get(ConnectionGroup::OfApp(app)).collect::<Vec<_>>() {
            if let Some((_, (client_id, _))) =
                changes.iter().find(|((old, _), _)| *old == self.connections[id].client_id)
            {
                self.regroup(id, |connection| connection.client_id.clone_from(client_id));
            }
        }
    }

    /// What is closing stays stopped.
    pub fn set_started(&mut self, id: ConnectionId, started: bool) {
        let connection = &mut self.connections[id];
        (connection.used, connection.started) = (true, started && !connection.closing);
        let is_held = connection.is_held;
        self.set_held(id, is_held);
    }

    pub fn set_held(&mut self, id: ConnectionId, is_held: bool) {
        let connection = &mut self.connections[id];
        connection.is_held = is_held;
        for &session in &connection.sessions {
            self.sessions[session].started = connection.started && !is_held && !self.sessions[session].closing;
        }
    }

    pub fn begin_closing_connection(&mut self, id: ConnectionId) {
        self.connections[id].closing = true;
    }

    /// Its sessions have ended.
    pub fn remove_connection(&mut self, clock: &mut Clock, id: ConnectionId) {
        if let Some(connection) = self.connections.remove(id) {
            self.index.remove(id, &connection);
        }
        self.recheck_waiting_calls(clock);
    }

    pub fn lose_next_confirmation(&mut self, id: ConnectionId) -> JmsResult<()> {
        self.usable_connection(id)?;
        self.connections[id].loses_next_confirmation = true;
        Ok(())
    }

    /// A send or a commit has succeeded. Fails, under `rule`, if its confirmation is the one to be lost.
    #[inline]
    pub fn confirm(&mut self, session: SessionId, rule: Rule) -> JmsResult<()> {
        let connection = &mut self.connections[self.sessions[session].connection];
        if std::mem::take(&mut connection.loses_next_confirmation) {
            let text = "The confirmation was lost, so the caller cannot know whether it worked.";
            return Err(Exception::Jms.because(rule, text));
        }
        Ok(())
    }

    pub fn add_temporary(&mut self, id: ConnectionId, member: MemberId) {
        self.regroup(id, |connection| connection.temporaries.push(member));
    }

    pub fn take_temporaries(&mut self, id: ConnectionId) -> Vec<MemberId> {
        self.regroup(id, |connection| std::mem::take(&mut connection.temporaries))
    }

    /// With those that have been deleted.
    pub fn temporaries(&self) -> impl Iterator<Item = (MemberId, AppId)> {
        let creators = self.index.get(ConnectionGroup::WithTemporaries).map(|id| &self.connections[id]);
        creators.flat_map(|connection| connection.temporaries.iter().map(|&id| (id, connection.app)))
    }
}
