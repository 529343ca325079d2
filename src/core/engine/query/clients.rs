//! Connections, sessions, producers and consumers, as applications and the stage see them.

use std::rc::Rc;

use crate::domain::{Address, FactoryId, JmsServerId, LinkId, MemberId, PlacementId, ServerId};
use crate::engine::sessions::{Connection, HeldMessage};
use crate::engine::{
    AppId, Attachment, ConnectionId, ConsumerId, ConsumerRequest, Engine, ProducerId, SendOptions, SessionId,
};
use crate::jms::JmsResult;

impl Engine {
    pub fn client_id(&self, id: ConnectionId) -> JmsResult<Option<Rc<str>>> {
        self.sessions.usable_connection(id).map(Connection::client_id)
    }

    /// The server that hosts the connection, while it is open.
    pub fn connection_host(&self, id: ConnectionId) -> Option<ServerId> {
        self.sessions.connection(id).map(Connection::server)
    }

    /// The server that a connection's client runs inside, if it is colocated.
    pub fn connection_jvm(&self, id: ConnectionId) -> Option<ServerId> {
        self.sessions.connection(id)?.jvm()
    }

    /// The link that a connection goes over, while it is open.
    pub fn connection_link(&self, id: ConnectionId) -> Option<LinkId> {
        self.sessions.connection(id)?.link()
    }

    /// Those that an application's connections go over.
    pub fn links_of(&self, app: AppId) -> Vec<LinkId> {
        self.sessions.connections_of(app).filter_map(|id| self.connection_link(id)).collect()
    }

    /// The server on which the bridges of a placement run, if they do.
    pub fn running_host(&self, id: PlacementId) -> Option<ServerId> {
        self.cluster.placement_runs(id).then(|| self.cluster.placement_host(id))
    }

    /// The factory that an application's lookup gave when it last connected.
    pub fn factory_of(&self, app: AppId) -> Option<FactoryId> {
        self.env.journal.latest_connection(app).map(|(factory, _)| factory)
    }

    /// The server that hosts or hosted that connection.
    pub fn latest_host_of(&self, app: AppId) -> Option<ServerId> {
        self.env.journal.latest_connection(app).map(|(_, server)| server)
    }

    /// How many messages an application has acknowledged or committed.
    pub fn acknowledged_by(&self, app: AppId) -> u64 {
        self.env.journal.acknowledged_by(app)
    }

    /// Whether calls on it can still succeed.
    pub fn session_is_open(&self, id: SessionId) -> bool {
        self.sessions.session(id).is_some()
    }

    /// Whether the session has delivered a message that could still come back.
    pub fn awaits_acknowledgement(&self, id: SessionId) -> bool {
        self.sessions.session(id).is_none_or(|session| !session.unacknowledged().is_empty())
    }

    /// Whether the session's listener gets another message as soon as it returns, and one that is not redelivered.
    pub fn has_new_message_at_hand(&self, id: SessionId) -> bool {
        let session = self.sessions.session(id).filter(|session| session.is_started());
        session.and_then(|session| session.pipeline().front()).is_some_and(|next| {
            let message = &next.entry.message;
            next.available_ms <= self.now_ms() && message.delivery_count == 0 && !message.has_expired(self.now_ms())
        })
    }

    pub fn acknowledges_by_itself(&self, id: SessionId) -> bool {
        self.sessions.session(id).is_some_and(|session| session.mode().acknowledges_by_itself())
    }

    /// The transactions that are in doubt.
    pub fn xa_recover(&self) -> Vec<Rc<str>> {
        self.sessions.prepared().map(|(xid, _)| xid.clone()).collect()
    }

    pub fn send_options(&self, id: ProducerId) -> JmsResult<&SendOptions> {
        Ok(self.sessions.open_producer(id)?.options())
    }

    /// The running servers that host the connections of an application's producers.
    pub fn producer_hosts(&self, app: AppId) -> impl Iterator<Item = ServerId> {
        let connections =
            self.sessions.producers_of(app).map(|producer| self.sessions.connection_of(producer.session()));
        connections.filter(|connection| !connection.has_outage()).map(Connection::server)
    }

    /// What a consumer was created with, and whether it has a listener.
    pub fn consumer_request(&self, id: ConsumerId) -> JmsResult<(&ConsumerRequest, bool)> {
        self.sessions.usable_consumer(id).map(|consumer| (&**consumer.request(), consumer.listens()))
    }

    /// The member that a consumer is attached to.
    pub fn consumer_member(&self, id: ConsumerId) -> Option<MemberId> {
        Some(self.destinations.backlog(self.sessions.consumer(id)?.backlog())?.member())
    }

    /// The member that a session's first consumer is attached to.
    pub fn member_read_by(&self, session: SessionId) -> Option<MemberId> {
        self.consumer_member(*self.sessions.session(session)?.consumers().first()?)
    }

    /// Their specs are in `topology().members`, unlisted.
    pub fn temporary_destinations(&self) -> Vec<(MemberId, AppId)> {
        self.sessions.temporaries().filter(|&(id, _)| self.destinations[id].exists()).collect()
    }

    /// They are not among the JMS server's configured members.
    pub(in crate::engine) fn temporaries_on(&self, jms_server: JmsServerId) -> Vec<MemberId> {
        let all = self.temporary_destinations().into_iter().map(|(id, _)| id);
        all.filter(|&id| self.destinations[id].spec().jms_server == jms_server).collect()
    }

    pub fn attachments(&self) -> Vec<Attachment> {
        let producers = self.sessions.producers().map(|producer| Attachment {
            flow_cap: producer.flow_cap(),
            ..self.attachment(producer.session(), producer.address(), producer.pin(&self.destinations))
        });
        let consumers = self.sessions.consumers().map(|(id, consumer)| {
            let (session, backlog) =
                (&self.sessions[consumer.session()], self.destinations.backlog(consumer.backlog()));
            let own = |held: &mut dyn ExactSizeIterator<Item = &HeldMessage>| match session.consumers() {
                [_] => held.len() as u64,
                _ => held.filter(|held| held.consumer == id).count() as u64,
            };
            Attachment {
                is_consumer: true,
                backlog_key: backlog.map(|backlog| backlog.key().clone()),
                pipeline: own(&mut session.pipeline().iter()),
                pipeline_limit: self.sessions.connection_of(consumer.session()).settings().messages_maximum
                    * u64::from(consumer.prefetches()),
                in_listener: session.is_in_listener(),
                unacknowledged: own(&mut session.unacknowledged().iter()),
                ..self.attachment(consumer.session(), Some(consumer.request().address), self.consumer_member(id))
            }
        });
        producers.chain(consumers).collect()
    }

    /// What producers and consumers have in common.
    fn attachment(&self, session: SessionId, address: Option<Address>, member: Option<MemberId>) -> Attachment {
        let connection = self.sessions.connection_of(session);
        Attachment {
            app: self.sessions[session].app(),
            instance: self.sessions[session].instance(),
            is_consumer: false,
            server: connection.server(),
            link: connection.link(),
            address,
            member,
            backlog_key: None,
            pipeline: 0,
            pipeline_limit: 0,
            in_listener: false,
            unacknowledged: 0,
            flow_cap: None,
            outdated: *connection.settings() != self.topology().factories[connection.factory()].settings,
        }
    }
}
