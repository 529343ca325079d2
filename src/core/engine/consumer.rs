//! Consumers and browsers: attaching to a backlog, listening, receiving, closing.

use std::rc::Rc;

use super::call::Call;
use super::session::{Held, closed};
use super::timer::Timer;
use super::{
    BacklogId, ConsumerId, Engine, Method, Notice, Outcome, Reply, ReturnCause, SessionId, SessionMode, Ticket,
};
use crate::domain::{Address, MemberId};
use crate::jms::{BodyClass, Exception, JmsResult, Message, Selector};
use crate::rule::Rule;

#[derive(Clone, Debug)]
pub struct ConsumerRequest {
    pub address: Address,
    pub method: Method,
    /// The subscription's, for every method but `Method::Consumer`.
    pub name: Option<Rc<str>>,
    pub selector: Option<Selector>,
    pub no_local: bool,
    /// Skips the copies that other members of a replicated topic forward here (MDB-7).
    pub originals_only: bool,
}

impl ConsumerRequest {
    pub fn of(address: Address) -> Self {
        Self { address, method: Method::Consumer, name: None, selector: None, no_local: false, originals_only: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    No,
    Ms(u64),
    Forever,
}

#[derive(Clone)]
pub(super) struct Consumer {
    pub session: SessionId,
    pub request: Rc<ConsumerRequest>,
    /// The null key while its connection waits to be restored (HA-10).
    pub backlog: BacklogId,
    /// A queue consumer's selector index.
    pub index: Option<usize>,
    pub listens: bool,
    /// Messages are pushed to it ahead of time (FLOW-5, FLOW-6).
    pub prefetches: bool,
    prefetches_for_receive: bool,
    pub receiving: Option<Ticket>,
    /// What its latest receive call wants the body as, if that is a `receiveBody`.
    body_class: Option<BodyClass>,
}

impl Engine {
    pub fn create_consumer(&mut self, session: SessionId, request: ConsumerRequest) -> JmsResult<ConsumerId> {
        let settings = &self.connections[self.usable_session(session)?.connection].settings;
        let prefetches =
            if self.topology.is_topic(request.address) { settings.prefetch_topics } else { settings.prefetch_queues };
        let backlog = self.backlog_for(session, &request)?;
        let request = Rc::new(request);
        let id = self.consumers.insert(Consumer {
            session,
            request,
            backlog,
            index: None,
            listens: false,
            prefetches,
            prefetches_for_receive: prefetches,
            receiving: None,
            body_class: None,
        });
        self.sessions[session].consumers.push(id);
        self.attach(id, backlog);
        Ok(id)
    }

    pub(super) fn backlog_for(&mut self, session: SessionId, request: &ConsumerRequest) -> JmsResult<BacklogId> {
        self.check_address(request.address)?;
        if self.topology.is_topic(request.address) {
            return self.subscribe(session, request);
        }
        if request.method != Method::Consumer {
            let text = format!(
                "{} is a queue; {} needs a topic.",
                self.topology.name_of(request.address),
                request.method.name()
            );
            return Err(Exception::InvalidDestination.because(Rule::SUB_1, text));
        }
        let member = self.member_to_read(session, request.address, false)?;
        Ok(self.members[member].backlogs[0])
    }

    /// Balances a consumer or browser, once (LB-4), and checks that it may read there.
    pub(super) fn member_to_read(
        &mut self,
        session: SessionId,
        address: Address,
        browsing: bool,
    ) -> JmsResult<MemberId> {
        let connection_id = self.sessions[session].connection;
        let connection = &self.connections[connection_id];
        let (app, server, affinity) = (connection.app, connection.server, connection.settings.server_affinity);
        if self.topology.members_of(address).iter().any(|&id| self.members[id].spec.imported.is_some()) {
            let text =
                format!("{} is an imported destination, which can only be sent to.", self.topology.name_of(address));
            return Err(Exception::Jms.because(Rule::SAF_2, text));
        }
        let id = match address {
            Address::Member(id) => id,
            Address::Distributed(id) => {
                self.route_consumer(id, app, connection.factory, server, (!browsing).then_some(affinity))?
            }
        };
        self.check_running(id)?;
        if self.members[id].temporary.is_some_and(|creator| creator != connection_id) {
            return Err(Exception::InvalidDestination.because(
                Rule::QUE_4,
                "Only the connection that created a temporary destination may consume from it.",
            ));
        }
        Ok(id)
    }

    pub(super) fn attach(&mut self, id: ConsumerId, backlog_id: BacklogId) {
        let (consumer, backlog) = (&mut self.consumers[id], &mut self.backlogs[backlog_id]);
        consumer.backlog = backlog_id;
        // A subscription applies its selector when it takes a message in.
        let selector = consumer.request.selector.as_ref().filter(|_| backlog.subscription().is_none());
        consumer.index = selector.map(|selector| backlog.open_index(selector));
        backlog.consumers.push(id);
        let member = backlog.member;
        let statistics = &mut self.members[member].statistics;
        statistics.consumers += 1;
        statistics.consumers_total += 1;
        statistics.consumers_high = statistics.consumers_high.max(statistics.consumers);
        self.mark_dirty(backlog_id);
        self.wake_peers(member);
    }

    pub(super) fn detach(&mut self, id: ConsumerId) {
        self.unfetch(self.consumers[id].session, |held| held.consumer == id);
        let consumer = &mut self.consumers[id];
        let backlog_id = std::mem::take(&mut consumer.backlog);
        let Some(backlog) = self.backlogs.get_mut(backlog_id) else { return };
        consumer.index.take().into_iter().for_each(|slot| backlog.close_index(slot));
        if let Some(position) = backlog.consumers.iter().position(|&other| other == id) {
            backlog.consumers.remove(position);
            backlog.turn -= usize::from(position < backlog.turn);
        }
        self.members[backlog.member].statistics.consumers -= 1;
        if backlog.consumers.is_empty() && backlog.subscription().is_some_and(|subscription| !subscription.durable) {
            self.end_backlog(backlog_id, super::Loss::SubscriptionEnded);
        } else {
            self.mark_dirty(backlog_id);
        }
    }

    /// `setMessageListener`, with a listener or with null.
    pub fn set_listener(&mut self, id: ConsumerId, listens: bool) -> JmsResult<()> {
        let session = self.usable_consumer(id)?.session;
        let consumer = &mut self.consumers[id];
        if consumer.receiving.is_some() {
            return Err(Exception::IllegalState.because(Rule::CON_7, "The consumer is in a receive call."));
        }
        (consumer.listens, consumer.prefetches) = (listens, listens || consumer.prefetches_for_receive);
        if !consumer.prefetches {
            self.unfetch(session, |held| held.consumer == id);
        }
        self.wake_consumers_of(session);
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
        let session = self.usable_consumer(id)?.session;
        let mut siblings = self.sessions[session].consumers.iter().map(|&other| &self.consumers[other]);
        if siblings.any(|other| other.listens || other.receiving.is_some()) {
            return Err(Exception::IllegalState.because(
                Rule::CON_7,
                "A session has one thread, and this one's is taken by a listener or another receive.",
            ));
        }
        self.check_may_prefetch(id)?;
        self.consumers[id].body_class = class;
        self.settle();
        let message = self.receive_prefetched(id).or_else(|| {
            let entry = self.sessions[session].started.then(|| self.take_for(id)).flatten()?;
            let held = Held { backlog: self.consumers[id].backlog, consumer: id, entry, available_ms: 0 };
            Some(self.deliver_to_receive(session, held))
        });
        if message.is_some() || wait == Wait::No {
            return Ok(Reply::Done(message));
        }
        let ticket = self.next_ticket();
        self.consumers[id].receiving = Some(ticket);
        if let Wait::Ms(timeout_ms) = wait {
            self.timers.set(Timer::ReceiveTimeout(id), self.now_ms.saturating_add(timeout_ms));
        }
        Ok(Reply::Blocked(ticket))
    }

    /// FLOW-6.
    fn check_may_prefetch(&self, id: ConsumerId) -> JmsResult<()> {
        let consumer = &self.consumers[id];
        let session = &self.sessions[consumer.session];
        let is_xa = session.mode == SessionMode::Xa;
        if !consumer.prefetches_for_receive || (!is_xa && session.consumers.len() == 1) {
            return Ok(());
        }
        let place = if is_xa { "in an XA transaction" } else { "with several consumers on one session" };
        Err(Exception::Jms
            .because(Rule::FLOW_6, format!("The factory's synchronousPrefetchMode does not work {place}.")))
    }

    pub(super) fn receive_prefetched(&mut self, id: ConsumerId) -> Option<Message> {
        let session_id = self.consumers[id].session;
        loop {
            let session = self.sessions.get_mut(session_id).filter(|session| session.started)?;
            let held = session.pipeline.remove(session.pipeline.iter().position(|held| held.consumer == id)?)?;
            self.mark_dirty(held.backlog);
            if !held.entry.message.has_expired(self.now_ms) {
                return Some(self.deliver_to_receive(session_id, held));
            }
            self.expire_held(held);
        }
    }

    pub(super) fn deliver_to_receive(&mut self, session: SessionId, held: Held) -> Message {
        let (consumer, body) = (held.consumer, &held.entry.message.content.body);
        let misfits = self.consumers[consumer].body_class.is_some_and(|class| body.check_receivable_as(class).is_err());
        // MSG-15: as if the call had not been made, so the message stays first and is not counted as delivered.
        if misfits && self.acknowledges_by_itself(session) {
            let message = held.entry.message.clone();
            self.put_back(held, Some(self.sessions[session].app), ReturnCause::Unseen, 0);
            self.unfetch(session, |held| held.consumer == consumer);
            return message;
        }
        let message = self.deliver(session, held);
        self.acknowledge_automatically(session);
        message
    }

    pub fn acknowledges_by_itself(&self, id: SessionId) -> bool {
        self.sessions.get(id).is_some_and(|session| matches!(session.mode, SessionMode::Auto | SessionMode::DupsOk))
    }

    /// What a consumer was created with, and whether it has a listener.
    pub fn consumer_request(&self, id: ConsumerId) -> JmsResult<(&ConsumerRequest, bool)> {
        self.usable_consumer(id).map(|consumer| (&*consumer.request, consumer.listens))
    }

    /// Ends the consumer's blocked `receive`, if it has one.
    pub(super) fn end_receive(&mut self, id: ConsumerId, result: JmsResult<Option<Message>>) {
        let consumer = &mut self.consumers[id];
        if let Some(ticket) = consumer.receiving.take() {
            let app = self.sessions[consumer.session].app;
            self.timers.set(Timer::ReceiveTimeout(id), None);
            self.notices.push_back(Notice::Completed {
                app,
                ticket,
                callback_of: None,
                result: result.map(Outcome::Received),
            });
        }
    }

    /// Delivered messages stay pending in the session (ACK-7); unseen ones go back.
    pub fn close_consumer(&mut self, id: ConsumerId) {
        if self.consumers.contains_key(id) {
            self.end_consumer(id, Ok(None));
        }
    }

    /// `close` on another thread while the consumer's listener is at work (CON-6).
    pub fn close_consumer_after_listener(&mut self, id: ConsumerId) -> JmsResult<Reply<()>> {
        let Some(session) = self.consumers.get(id).map(|consumer| consumer.session) else { return Ok(Reply::Done(())) };
        self.call_when_ready(self.sessions[session].app, Call::CloseConsumer(id, session), 0)
    }

    pub(super) fn end_consumer(&mut self, id: ConsumerId, blocked_receive: JmsResult<Option<Message>>) {
        self.end_receive(id, blocked_receive);
        self.detach(id);
        if let Some(consumer) = self.consumers.remove(id) {
            self.sessions[consumer.session].consumers.retain(|&other| other != id);
        }
    }

    /// The member that a consumer is attached to.
    pub fn consumer_member(&self, id: ConsumerId) -> Option<MemberId> {
        Some(self.backlogs.get(self.consumers.get(id)?.backlog)?.member)
    }

    /// The member that a session's first consumer is attached to.
    pub fn member_read_by(&self, session: SessionId) -> Option<MemberId> {
        self.consumer_member(*self.sessions.get(session)?.consumers.first()?)
    }

    /// QUE-3.
    pub fn browse(
        &mut self,
        session: SessionId,
        address: Address,
        selector: Option<&Selector>,
    ) -> JmsResult<(MemberId, Vec<Message>)> {
        self.usable_session(session)?;
        self.check_address(address)?;
        if self.topology.is_topic(address) {
            return Err(Exception::InvalidDestination.because(Rule::QUE_3, "Only a queue can be browsed."));
        }
        let member = self.member_to_read(session, address, true)?;
        let mut messages = self.backlogs[self.members[member].backlogs[0]].snapshot();
        messages.retain(|message| {
            !message.has_expired(self.now_ms) && selector.is_none_or(|selector| selector.matches(message))
        });
        Ok((member, messages))
    }

    fn usable_consumer(&self, id: ConsumerId) -> JmsResult<&Consumer> {
        let consumer = self.consumers.get(id).ok_or_else(|| closed("consumer"))?;
        self.usable_session(consumer.session)?;
        Ok(consumer)
    }
}
