//! Consumers: what they ask for, whether they have room, and their blocked receives.

use std::rc::Rc;

use super::{HeldMessage, Outcome, Session, SessionMode, Sessions, Ticket, Waiter, closed};
use crate::domain::{Address, Topology};
use crate::engine::clock::{Clock, Timer};
use crate::engine::destinations::Subscription;
use crate::engine::dialect::{Method, SecondConsumer};
use crate::engine::ids::{AppId, BacklogId, ConsumerId, SessionId};
use crate::jms::{BodyClass, Exception, JmsResult, Message, Selector};
use crate::rule::Rule;
use crate::sort::OrderBy;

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

/// Why a consumer is given nothing more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRoom {
    NotStarted,
    /// The server of its connection is suspending.
    Suspending,
    /// It has no listener, and is not in `receive`.
    NotAsking,
    PipelineFull,
}

#[derive(Clone)]
pub struct MessageConsumer {
    session: SessionId,
    request: Rc<ConsumerRequest>,
    /// The null key while its connection waits to be restored (HA-10).
    backlog: BacklogId,
    selector_index: Option<usize>,
    listens: bool,
    /// Messages are pushed to it ahead of time even without a listener (FLOW-5, FLOW-6).
    prefetches_for_receive: bool,
    receiving: Option<Ticket>,
    /// What its latest receive call wants the body as, if that is a `receiveBody`.
    body_class: Option<BodyClass>,
}

impl MessageConsumer {
    pub fn session(&self) -> SessionId {
        self.session
    }

    pub fn request(&self) -> &Rc<ConsumerRequest> {
        &self.request
    }

    pub fn backlog(&self) -> BacklogId {
        self.backlog
    }

    /// Among its backlog's.
    pub fn selector_index(&self) -> Option<usize> {
        self.selector_index
    }

    pub fn listens(&self) -> bool {
        self.listens
    }

    pub fn prefetches(&self) -> bool {
        self.listens || self.prefetches_for_receive
    }

    pub fn is_receiving(&self) -> bool {
        self.receiving.is_some()
    }

    /// MSG-15.
    pub fn can_receive(&self, message: &Message) -> bool {
        self.body_class.is_none_or(|class| message.content.body.check_receivable_as(class).is_ok())
    }

    pub fn attach(&mut self, backlog: BacklogId, selector_index: Option<usize>) {
        (self.backlog, self.selector_index) = (backlog, selector_index);
    }

    /// Gives what it was attached with.
    pub fn detach(&mut self) -> (BacklogId, Option<usize>) {
        (std::mem::take(&mut self.backlog), self.selector_index.take())
    }
}

/// SUB-11.
fn check_name(name: Option<&str>) -> JmsResult<()> {
    let allowed = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.' | '-' | '$');
    if name.is_some_and(|name| (1..=128).contains(&name.chars().count()) && name.chars().all(allowed)) {
        return Ok(());
    }
    let text = "A subscription needs a name of 1 to 128 letters, digits, underscores, dots and hyphens.";
    Err(Exception::Jms.because(Rule::SUB_11, text).lasting())
}

impl Sessions {
    /// It is attached to nothing yet.
    pub fn create_consumer(&mut self, topology: &Topology, session: SessionId, request: ConsumerRequest) -> ConsumerId {
        let settings = &self.connection_of(session).settings;
        let prefetches_for_receive =
            if topology.is_topic(request.address) { settings.prefetch_topics } else { settings.prefetch_queues };
        let id = self.consumers.insert(MessageConsumer {
            session,
            request: Rc::new(request),
            backlog: BacklogId::default(),
            selector_index: None,
            listens: false,
            prefetches_for_receive,
            receiving: None,
            body_class: None,
        });
        self.sessions[session].consumers.push(id);
        id
    }

    /// It has been detached.
    pub fn remove_consumer(&mut self, id: ConsumerId) {
        if let Some(consumer) = self.consumers.remove(id) {
            self.sessions[consumer.session].consumers.retain(|&other| other != id);
        }
    }

    pub fn consumer(&self, id: ConsumerId) -> Option<&MessageConsumer> {
        self.consumers.get(id)
    }

    pub fn consumers(&self) -> impl Iterator<Item = (ConsumerId, &MessageConsumer)> {
        self.consumers.iter()
    }

    pub fn consumers_of(&self, app: AppId) -> impl Iterator<Item = (ConsumerId, &MessageConsumer)> {
        let mut ids: Vec<_> = self.sessions_of_app(app).flat_map(|session| &session.consumers).copied().collect();
        ids.order_by(Ord::cmp);
        ids.into_iter().map(|id| (id, &self.consumers[id]))
    }

    #[inline(always)]
    pub fn usable_consumer(&self, id: ConsumerId) -> JmsResult<&MessageConsumer> {
        let consumer = self.consumers.get(id).ok_or_else(|| closed("consumer"))?;
        self.usable_session(consumer.session)?;
        Ok(consumer)
    }

    /// The subscription that a request means on this session, in this dialect.
    pub fn wanted_subscription(
        &self,
        topology: &Topology,
        session: SessionId,
        request: &ConsumerRequest,
        since: u64,
    ) -> JmsResult<Subscription> {
        let (method, connection) = (request.method, self.connection_of(session));
        let second = self.dialect.second_consumer(method);
        if second == SecondConsumer::Absent {
            let text = format!("{} has no {}.", self.dialect.label(), method.name());
            return Err(Exception::NoSuchMethod.because(Rule::DIALECT_5, text));
        }
        if method != Method::Consumer {
            check_name(request.name.as_deref())?;
        }
        if second == SecondConsumer::Refused && connection.client_id.is_none() {
            let text = format!("{} needs a connection with a client id.", method.name());
            return Err(Exception::IllegalState.because(Rule::SUB_4, text));
        }
        if method.is_durable() && matches!(request.address, Address::Distributed(_)) {
            let name = topology.name_of(request.address);
            let text = format!(
                "[JMSClientExceptions:055030] A durable subscription is made on one member of a distributed topic, not on {name} itself. Use a member's JNDI name, jmsServer@name."
            );
            return Err(Exception::Jms.because(Rule::DT_7, text).lasting());
        }
        Ok(Subscription {
            identity: connection.identity(request.name.clone().filter(|_| method != Method::Consumer)),
            durable: method.is_durable(),
            shared: second == SecondConsumer::Joins,
            sharable: connection.sharable,
            selector: request.selector.clone(),
            no_local: request.no_local && !matches!(method, Method::SharedConsumer | Method::SharedDurableConsumer),
            originals_only: request.originals_only,
            connection: Some(self.sessions[session].connection),
            since,
        })
    }

    pub fn set_listener(&mut self, id: ConsumerId, listens: bool) -> JmsResult<()> {
        if self.usable_consumer(id)?.is_receiving() {
            return Err(Exception::IllegalState.because(Rule::CON_7, "The consumer is in a receive call."));
        }
        self.consumers[id].listens = listens;
        Ok(())
    }

    #[inline(always)]
    pub fn lacks_room(&self, consumer: &MessageConsumer) -> Option<NoRoom> {
        let session = &self.sessions[consumer.session];
        let ahead = session.pipeline.len() as u64 + u64::from(session.in_listener);
        if !session.started {
            Some(if self.connections[session.connection].is_held { NoRoom::Suspending } else { NoRoom::NotStarted })
        } else if consumer.is_receiving() {
            None
        } else if !consumer.prefetches() {
            Some(NoRoom::NotAsking)
        } else {
            (ahead >= session.messages_maximum).then_some(NoRoom::PipelineFull)
        }
    }

    /// CON-7, FLOW-6.
    pub fn begin_receive(&mut self, id: ConsumerId, class: Option<BodyClass>) -> JmsResult<()> {
        let consumer = self.usable_consumer(id)?;
        let session = &self.sessions[consumer.session];
        let mut siblings = session.consumers.iter().map(|&other| &self.consumers[other]);
        if siblings.any(|other| other.listens || other.is_receiving()) {
            let text = "A session has one thread, and this one's is taken by a listener or another receive.";
            return Err(Exception::IllegalState.because(Rule::CON_7, text));
        }
        let is_xa = session.mode == SessionMode::Xa;
        if consumer.prefetches_for_receive && (is_xa || session.consumers.len() > 1) {
            let place = if is_xa { "in an XA transaction" } else { "with several consumers on one session" };
            let text = format!("The factory's synchronousPrefetchMode does not work {place}.");
            return Err(Exception::Jms.because(Rule::FLOW_6, text));
        }
        self.consumers[id].body_class = class;
        Ok(())
    }

    /// Takes a consumer's next message out of its session's pipeline.
    pub fn take_prefetched(&mut self, id: ConsumerId) -> Option<HeldMessage> {
        let session = self.sessions.get_mut(self.consumers[id].session).filter(|session| session.started)?;
        session.pipeline.remove(session.pipeline.iter().position(|held| held.consumer == id)?)
    }

    /// A receive has found nothing. None if it does not wait.
    pub fn block_receive(&mut self, clock: &mut Clock, id: ConsumerId, wait: Wait) -> Option<Ticket> {
        match wait {
            Wait::No => return None,
            Wait::Ms(timeout_ms) => clock.set_in(Timer::ReceiveTimeout(id), timeout_ms),
            Wait::Forever => {}
        }
        Some(*self.consumers[id].receiving.insert(Ticket::new(clock)))
    }

    /// Ends the consumer's blocked `receive`, if it has one.
    #[inline(always)]
    pub fn end_receive(&mut self, clock: &mut Clock, id: ConsumerId, result: JmsResult<Option<Message>>) {
        let consumer = &mut self.consumers[id];
        if let Some(ticket) = consumer.receiving.take() {
            let Session { app, instance, .. } = self.sessions[consumer.session];
            let waiter = Waiter { app, instance, ticket, callback_of: None };
            clock.set(Timer::ReceiveTimeout(id), None);
            self.notify(waiter.notice(result.map(Outcome::Received)));
        }
    }
}
