//! Consumers and browsers: attaching to a backlog, listening, receiving, closing.

use crate::domain::{Address, MemberId};
use crate::engine::ids::BacklogId;
use crate::engine::routing::{Inquiry, Surroundings};
use crate::engine::sessions::{BlockingCall, HeldMessage};
use crate::engine::{
    Asker, ConsumerEvent, ConsumerId, ConsumerIdentity, ConsumerRequest, ConsumerStep, Engine, EventKind, Method,
    Notice, Reply, ReturnCause, SessionId, SessionMode, Wait,
};
use crate::jms::{BodyClass, Exception, JmsError, JmsResult, Message, Selector};
use crate::rule::Rule;

impl Engine {
    pub fn create_consumer(&mut self, session: SessionId, request: ConsumerRequest) -> JmsResult<ConsumerId> {
        self.sessions.usable_session(session)?;
        let backlog = self.backlog_for(session, &request)?;
        let id = self.sessions.create_consumer(&self.env.topology, session, request);
        self.attach(id, backlog);
        Ok(id)
    }

    pub(super) fn backlog_for(&mut self, session: SessionId, request: &ConsumerRequest) -> JmsResult<BacklogId> {
        let (topology, address, method) = (&self.env.topology, request.address, request.method);
        self.check_destination(session, address)?;
        if topology.is_topic(address) {
            let wanted =
                self.sessions.wanted_subscription(topology, session, request, self.destinations.last_arrival())?;
            let member = self.member_to_read(session, address, false)?;
            return self.destinations.subscribe(&mut self.env, member, wanted, self.sessions.dialect(), method);
        }
        if method != Method::Consumer {
            let text = format!("{} is a queue; {} needs a topic.", topology.name_of(address), method.name());
            return Err(Exception::InvalidDestination.because(Rule::SUB_1, text).lasting());
        }
        let member = self.member_to_read(session, address, false)?;
        Ok(self.destinations[member].queue())
    }

    /// Balances a consumer or browser, once (LB-4), and checks that it may read there.
    fn member_to_read(&mut self, session: SessionId, address: Address, browsing: bool) -> JmsResult<MemberId> {
        if self.is_imported(address) {
            let name = self.env.topology.name_of(address);
            let text = format!("{name} is an imported destination, which can only be sent to.");
            return Err(Exception::Jms.because(Rule::SAF_2, text).lasting());
        }
        let (reader, connection, session) = (session, self.sessions.connection_of(session), &self.sessions[session]);
        let id = match address {
            Address::Member(id) => id,
            Address::Distributed(destination) => {
                let (app, asker) = (Some(session.app()), Asker::Connection(connection.factory()));
                let inquiry = Inquiry { destination, app, asker, server: connection.server(), message: None };
                let affinity = (!browsing).then_some(connection.settings().server_affinity);
                let around =
                    Surroundings { cluster: &self.cluster, network: &self.network, members: &self.destinations };
                self.routing.route_consumer(&mut self.env, around, inquiry, affinity)?
            }
        };
        self.destinations.check_running(&self.env.topology, id)?;
        self.check_new_call(reader, id)?;
        if self.destinations[id].creator().is_some_and(|creator| creator != session.connection()) {
            let text = "Only the connection that created a temporary destination may consume from it.";
            return Err(Exception::InvalidDestination.because(Rule::QUE_4, text));
        }
        Ok(id)
    }

    pub(super) fn attach(&mut self, id: ConsumerId, backlog: BacklogId) {
        let selector = self.sessions[id].request().selector.as_ref();
        let index = self.destinations.attach(&mut self.env, backlog, id, selector);
        self.sessions[id].attach(backlog, index);
        if self.env.journal.interest().events {
            let selector = self.sessions[id].request().selector.as_ref().map(|selector| selector.text().to_owned());
            self.tell_of_consumer(id, ConsumerStep::Created { selector });
        }
    }

    /// For the life-cycle log, to which a dead server writes nothing (LIFE-2).
    #[inline(never)]
    pub(super) fn tell_of_consumer(&mut self, id: ConsumerId, step: ConsumerStep) {
        let Some(consumer) = self.sessions.consumer(id) else { return };
        let Some(backlog) = self.destinations.backlog(consumer.backlog()) else { return };
        let (member, session) = (&self.destinations[backlog.member()], consumer.session());
        if member.spec().settings.message_log_fields.is_some() && self.cluster.state(member.host()).is_alive() {
            let (app, connection) = (self.sessions[session].app(), self.sessions[session].connection());
            let consumer =
                Some(ConsumerIdentity { app, via: self.sessions[connection].server(), connection, session, id });
            let event = ConsumerEvent { member: backlog.member(), backlog_key: backlog.key().clone(), step, consumer };
            self.env.emit(|| EventKind::Consumer(Box::new(event)));
        }
    }

    pub(super) fn detach(&mut self, id: ConsumerId) {
        self.unfetch_for(id);
        self.tell_of_consumer(id, ConsumerStep::Destroyed);
        let (backlog, index) = self.sessions[id].detach();
        self.destinations.detach(&mut self.env, backlog, id, index);
    }

    pub(super) fn unfetch_for(&mut self, id: ConsumerId) {
        self.unfetch(self.sessions[id].session(), |held| held.consumer == id);
    }

    /// SUB-10. `topic` is WebLogic's two-argument form, which an unrestricted client id needs (DT-10).
    pub fn unsubscribe(&mut self, session: SessionId, name: &str, topic: Option<Address>) -> JmsResult<()> {
        let connection = &self.sessions[self.sessions.usable_session(session)?.connection()];
        let scope = self.env.topology.servers[connection.server()].scope;
        self.destinations.unsubscribe(&mut self.env, &connection.identity(Some(name.into())), scope, topic)
    }

    /// `setMessageListener`, with a listener or with null.
    pub fn set_listener(&mut self, id: ConsumerId, listens: bool) -> JmsResult<()> {
        self.sessions.set_listener(id, listens)?;
        if !self.sessions[id].prefetches() {
            self.unfetch_for(id);
        }
        self.wake_consumers_of(self.sessions[id].session());
        self.settle();
        Ok(())
    }

    pub fn receive(&mut self, id: ConsumerId, wait: Wait) -> JmsResult<Reply<Option<Message>>> {
        self.receive_as(id, wait, None)
    }

    /// With a class it is `receiveBody`. The caller is shown a message that does not fit the class, and throws.
    pub fn receive_as(
        &mut self,
        id: ConsumerId,
        wait: Wait,
        class: Option<BodyClass>,
    ) -> JmsResult<Reply<Option<Message>>> {
        self.sessions.begin_receive(id, class)?;
        self.settle();
        let (session, backlog) = (self.sessions[id].session(), self.sessions[id].backlog());
        if !self.sessions[session].pipeline().is_empty()
            && let Some(message) = self.receive_prefetched(id)
        {
            return Ok(Reply::Done(Some(message)));
        }
        if self.sessions[session].is_started()
            && let Some(entry) = self.take_for(id)
        {
            let held = HeldMessage { backlog, consumer: id, entry, available_ms: 0 };
            return Ok(Reply::Done(Some(self.deliver_to_receive(held))));
        }
        Ok(self.sessions.block_receive(&mut self.env.clock, id, wait).map_or(Reply::Done(None), Reply::Blocked))
    }

    /// Ends a blocked `receive` with null, for a caller that keeps the timeout itself.
    pub fn time_out_receive(&mut self, id: ConsumerId) {
        if self.sessions.consumer(id).is_some() {
            self.sessions.end_receive(&mut self.env.clock, id, Ok(None));
        }
    }

    pub(super) fn receive_prefetched(&mut self, id: ConsumerId) -> Option<Message> {
        loop {
            let held = self.sessions.take_prefetched(id)?;
            self.destinations.mark_dirty(&mut self.env.clock, held.backlog);
            if !held.entry.message.has_expired(self.now_ms()) {
                return Some(self.deliver_to_receive(held));
            }
            self.expire_held(held);
        }
    }

    pub(super) fn deliver_to_receive(&mut self, mut held: HeldMessage) -> Message {
        let (consumer, session) = (held.consumer, self.sessions[held.consumer].session());
        // MSG-15: as if the call had not been made, so the message stays first and is not counted as delivered.
        if !self.sessions[consumer].can_receive(&held.entry.message) && self.acknowledges_by_itself(session) {
            let message = held.entry.message.clone();
            self.put_back(held, Some(self.sessions[session].app()), ReturnCause::Unseen, 0);
            self.unfetch_for(consumer);
            return message;
        }
        // What is acknowledged at once need not pass through the session.
        if self.sessions[session].mode() == SessionMode::Auto && self.sessions[session].unacknowledged().is_empty() {
            self.note_delivery(session, &mut held);
            self.destinations.acknowledge(&mut self.env, held.backlog, &held.entry, self.sessions[session].app());
            return held.entry.message;
        }
        let message = self.deliver(session, held);
        self.acknowledge_automatically(session);
        message
    }

    /// Delivered messages stay pending in the session (ACK-7); unseen ones go back.
    pub fn close_consumer(&mut self, id: ConsumerId) {
        if self.sessions.consumer(id).is_some() {
            self.end_consumer(id, Ok(None));
        }
    }

    /// `close` on another thread while the consumer's listener is at work (CON-6).
    pub fn close_consumer_after_listener(&mut self, id: ConsumerId) -> JmsResult<Reply<()>> {
        let Some(consumer) = self.sessions.consumer(id) else { return Ok(Reply::Done(())) };
        self.call_when_ready(BlockingCall::CloseConsumer(id, consumer.session()), 0)
    }

    /// The broker closes a consumer, and tells its session's exception listener (HA-2).
    pub(super) fn lose_consumer(&mut self, consumer: ConsumerId, error: JmsError) {
        let session = &self.sessions[self.sessions[consumer].session()];
        let (app, instance) = (session.app(), session.instance());
        self.sessions.notify(Notice::ConsumerClosed { app, instance, consumer, error: error.clone() });
        self.end_consumer(consumer, Err(error));
    }

    pub(super) fn end_consumer(&mut self, id: ConsumerId, blocked_receive: JmsResult<Option<Message>>) {
        self.sessions.end_receive(&mut self.env.clock, id, blocked_receive);
        self.detach(id);
        self.sessions.remove_consumer(id);
    }

    /// QUE-3.
    pub fn browse(
        &mut self,
        session: SessionId,
        address: Address,
        selector: Option<&Selector>,
    ) -> JmsResult<(MemberId, Vec<Message>)> {
        self.sessions.usable_session(session)?;
        self.check_destination(session, address)?;
        if self.env.topology.is_topic(address) {
            return Err(Exception::InvalidDestination.because(Rule::QUE_3, "Only a queue can be browsed."));
        }
        let member = self.member_to_read(session, address, true)?;
        let mut messages = self.destinations[self.destinations[member].queue()].snapshot();
        messages.retain(|message| {
            !message.has_expired(self.now_ms()) && selector.is_none_or(|selector| selector.matches(message))
        });
        Ok((member, messages))
    }
}
