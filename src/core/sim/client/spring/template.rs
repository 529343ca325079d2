//! The sends of a `JmsTemplate`, on a plain factory or on one that shares a connection (SPR-1, SPR-2, SPR-4, SPR-5).

use std::collections::BTreeMap;
use std::rc::Rc;

use super::calls::{JmsCall, Opened, close_session};
use crate::domain::catalog::{client, spring};
use crate::domain::spring::{AcknowledgeMode, SendWith};
use crate::engine::{
    Caller, ConnectionId, Engine, Outcome, ProducerId, ProducerOption, Receipt, Reply, SendRequest, SessionId, Ticket,
};
use crate::jms::{DeliveryMode, JmsResult};
use crate::sim::client::producer::own_options;
use crate::sim::client::state::ClientState;

/// JMS's, which are a template's too.
const DEFAULT_PRIORITY: i64 = 4;

/// What one send has opened so far.
#[derive(Clone, Default)]
struct Sending {
    own: Option<Opened>,
    /// With its connection.
    session: Option<(SessionId, ConnectionId)>,
    producer: Option<ProducerId>,
    /// Set while it commits.
    receipt: Option<Receipt>,
}

#[derive(Clone, Default)]
pub(in crate::sim::client) struct JmsTemplate {
    style: SendWith,
    mode: AcknowledgeMode,
    qos: Option<(DeliveryMode, i64, i64)>,
    options: Rc<[ProducerOption]>,
    threads: usize,
    cache_size: usize,

    shared: Option<Opened>,
    cached: Vec<SessionId>,
    /// By the call that each waits in. They outlast a close, until the broker has said how they ended.
    under_way: BTreeMap<Ticket, Sending>,
}

impl JmsTemplate {
    pub fn configure(&mut self, me: &mut ClientState) {
        let values = &me.attributes;
        self.style = SendWith::of(values);
        self.mode =
            if values.flag(&spring::SESSION_TRANSACTED) { AcknowledgeMode::Transacted } else { AcknowledgeMode::Auto };
        self.qos = values.flag(&spring::EXPLICIT_QOS).then(|| {
            let mode = DeliveryMode::named(values.text(&client::DELIVERY_MODE)).unwrap_or(DeliveryMode::Persistent);
            let priority = values.optional_number(&client::PRIORITY).unwrap_or(DEFAULT_PRIORITY);
            (mode, priority, values.number(&client::TIME_TO_LIVE))
        });
        self.options = own_options(values).filter(|_| self.style.is_spring()).collect();
        self.threads = values.amount(&spring::SENDER_THREADS) as usize;
        let is_caching = self.style == SendWith::CachingJmsTemplate;
        self.cache_size = if is_caching { values.amount(&spring::SESSION_CACHE_SIZE) as usize } else { 0 };
        me.use_spring(self.style.is_spring());
    }

    #[inline(always)]
    pub fn is_in_use(&self) -> bool {
        self.style.is_spring()
    }

    #[inline(always)]
    pub fn has_no_free_thread(&self) -> bool {
        self.under_way.len() >= self.threads
    }

    pub fn is_sending(&self) -> bool {
        !self.under_way.is_empty()
    }

    pub fn awaits(&self, ticket: Ticket) -> bool {
        self.under_way.contains_key(&ticket)
    }

    /// The one that the next send will use.
    pub fn connection(&self) -> Option<ConnectionId> {
        self.shared.map(|shared| shared.connection)
    }

    /// None while it waits.
    pub fn send(
        &mut self,
        me: &mut ClientState,
        engine: &mut Engine,
        request: SendRequest,
        unit: Option<ProducerOption>,
    ) -> Option<JmsResult<Receipt>> {
        let counts = &mut me.facts.spring;
        counts.most_threads = counts.most_threads.max(self.under_way.len() as u64 + 1);
        let mut sending = Sending::default();
        let reply = self.open_producer(&mut sending, me, engine).and_then(|producer| {
            self.options.iter().cloned().chain(unit).try_for_each(|it| engine.set_producer_option(producer, it))?;
            me.note_call(JmsCall::Send { has_qos: self.qos.is_some() });
            engine.send(producer, SendRequest { arguments: self.qos, ..request })
        });
        match reply {
            Ok(Reply::Done(receipt)) => self.commit(sending, me, engine, receipt),
            Ok(Reply::Blocked(ticket)) => self.wait(sending, ticket),
            Err(error) => self.end(sending, me, engine, Err(error)),
        }
    }

    /// The call of this ticket has ended. None if the send waits on, in its commit.
    pub fn resume(
        &mut self,
        me: &mut ClientState,
        engine: &mut Engine,
        ticket: Ticket,
        result: JmsResult<Outcome>,
    ) -> Option<JmsResult<Receipt>> {
        let mut sending = self.under_way.remove(&ticket)?;
        match result {
            Ok(Outcome::Sent(receipt)) => self.commit(sending, me, engine, receipt),
            Ok(Outcome::Done | Outcome::Received(_)) => {
                let receipt = sending.receipt.take()?;
                self.end(sending, me, engine, Ok(receipt))
            }
            Err(error) => self.end(sending, me, engine, Err(error)),
        }
    }

    fn open_producer(
        &mut self,
        sending: &mut Sending,
        me: &mut ClientState,
        engine: &mut Engine,
    ) -> JmsResult<ProducerId> {
        let opened = match self.shared {
            Some(shared) => shared,
            None => {
                let holder = if self.style == SendWith::JmsTemplate { &mut sending.own } else { &mut self.shared };
                *holder.insert(Opened::connect(me, engine)?)
            }
        };
        let session = self.cached.pop().map_or_else(|| opened.session(me, engine, self.mode), Ok)?;
        sending.session = Some((session, opened.connection));
        // SPR-5: on WebLogic no producer is cached.
        me.note_call(JmsCall::CreateProducer);
        Ok(*sending.producer.insert(engine.create_producer(session, Some(opened.address))?))
    }

    fn wait(&mut self, sending: Sending, ticket: Ticket) -> Option<JmsResult<Receipt>> {
        self.under_way.insert(ticket, sending);
        None
    }

    fn commit(
        &mut self,
        sending: Sending,
        me: &mut ClientState,
        engine: &mut Engine,
        receipt: Receipt,
    ) -> Option<JmsResult<Receipt>> {
        let Some((session, _)) = sending.session.filter(|_| self.mode == AcknowledgeMode::Transacted) else {
            return self.end(sending, me, engine, Ok(receipt));
        };
        me.note_call(JmsCall::Commit);
        match engine.commit(session, Caller::Application) {
            Ok(Reply::Blocked(ticket)) => self.wait(Sending { receipt: Some(receipt), ..sending }, ticket),
            result => self.end(sending, me, engine, result.map(|_| receipt)),
        }
    }

    /// Closes what is not to be kept.
    fn end(
        &mut self,
        Sending { own, session, producer, .. }: Sending,
        me: &mut ClientState,
        engine: &mut Engine,
        result: JmsResult<Receipt>,
    ) -> Option<JmsResult<Receipt>> {
        if let Some(producer) = producer {
            me.note_call(JmsCall::CloseProducer);
            let _ = engine.close_producer(producer, Caller::Application);
        }
        if let Some((session, connection)) = session {
            if self.cached.len() >= self.cache_size || self.connection() != Some(connection) {
                close_session(me, engine, session);
            } else {
                if result.is_err() && self.mode == AcknowledgeMode::Transacted {
                    me.note_call(JmsCall::Rollback);
                    let _ = engine.rollback(session, Caller::Application);
                }
                self.cached.push(session);
            }
        }
        own.into_iter().for_each(|own| own.close(me, engine));
        Some(result)
    }

    /// SPR-4: a caching factory lets go of the connection, and a single one keeps it, dead or not.
    pub fn lose(&mut self, engine: &mut Engine, connection: ConnectionId) {
        let is_replaced = |shared: &mut Opened| {
            shared.connection == connection
                && (self.style == SendWith::CachingJmsTemplate || shared.has_lost_its_jvm(engine))
        };
        if self.shared.take_if(is_replaced).is_some() {
            self.cached.clear();
            engine.abort_connection(connection);
        }
    }

    /// The sends that are under way fail.
    pub fn close(&mut self, me: &mut ClientState, engine: &mut Engine) {
        self.cached.clear();
        let own = self.under_way.values_mut().filter_map(|sending| sending.own.take());
        own.chain(self.shared.take()).for_each(|opened| opened.close(me, engine));
    }
}
