//! The send and forward calls: choosing a member, and making the message that it will get.

use std::rc::Rc;

use super::aside::aside;
use super::balance::SendRoute;
use super::member::Member;
use super::outbox::OutgoingSend;
use super::producer::{Producer, checked_priority};
use super::session::{checked_span, closed};
use super::{Asker, ConnectionId, DropReason, Engine, EventKind, Layer, ProducerId, Reply, Ticket, work};
use crate::domain::catalog::environment::LEAST_MAX_MESSAGE_SIZE;
use crate::domain::{Address, DistributedId, MemberId};
use crate::jms::{
    ClientMessage, Content, DeliveryMode, Exception, JmsError, JmsResult, Message, MessageId, USER_ID_PROPERTY,
};
use crate::plural::counted;
use crate::rule::Rule;

#[derive(Clone, Debug, Default)]
pub struct SendRequest {
    /// For an anonymous producer.
    pub to: Option<Address>,
    pub content: Rc<Content>,
    /// Delivery mode, priority and time-to-live, in place of the producer's (MSG-3).
    pub arguments: Option<(DeliveryMode, i64, i64)>,
    /// With a CompletionListener.
    pub asynchronous: bool,
    /// The id and timestamp that a forward keeps; set by `forward`.
    pub forwarded: Option<(MessageId, u64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Receipt {
    /// With the headers that the send gave it (MSG-2).
    pub message: Message,
    pub member: MemberId,
    /// The size of the body on the wire, if it was compressed (PROD-9).
    pub compressed_bytes: Option<u32>,
}

/// Sets the provider's fields of a content. It remembers the last result, so that equal messages go on sharing one.
#[derive(Clone, Default)]
pub(super) struct Stamp(Option<(Rc<Content>, Rc<Content>)>);

impl Stamp {
    #[inline]
    pub fn apply(&mut self, content: Rc<Content>, unit: Option<&Rc<str>>, user: Option<&Rc<str>>) -> Rc<Content> {
        // PROD-10: a JMSXUserID that the application set is ignored.
        let has_them = |content: &Content| {
            content.unit_of_order.as_ref() == unit
                && content.user_id.as_ref() == user
                && content.properties.get(USER_ID_PROPERTY).is_none()
        };
        if has_them(&content) {
            return content;
        }
        aside(|| match &self.0 {
            Some((plain, stamped)) if Rc::ptr_eq(plain, &content) && has_them(stamped) => stamped.clone(),
            _ => {
                let mut stamped =
                    Content { unit_of_order: unit.cloned(), user_id: user.cloned(), ..Content::clone(&content) };
                stamped.properties.remove(USER_ID_PROPERTY);
                let stamped = Rc::new(stamped);
                self.0 = Some((content, stamped.clone()));
                stamped
            }
        })
    }
}

impl Producer {
    /// The destination of this send. An anonymous producer that switches is balanced anew (LB-6).
    #[inline]
    fn aim(&mut self, to: Option<Address>) -> JmsResult<Address> {
        let address = match (self.anonymous, to, self.address) {
            (false, None, Some(address)) => address,
            (true, Some(address), _) => address,
            (true, None, _) => {
                return Err(Exception::InvalidDestination
                    .because(Rule::LB_6, "A producer without a destination needs one on each send."));
            }
            (false, ..) => {
                return Err(Exception::UnsupportedOperation
                    .because(Rule::LB_6, "A producer that was created for a destination cannot name one on a send."));
            }
        };
        if self.address != Some(address) {
            (self.address, self.pinned) = (Some(address), None);
        }
        Ok(address)
    }
}

impl Engine {
    #[inline]
    pub fn send(&mut self, id: ProducerId, request: SendRequest) -> JmsResult<Reply<Receipt>> {
        self.send_with_ticket(id, request, None)
    }

    /// PROD-5 to PROD-8. `extra` holds the properties and headers that were set on the forwarding producer.
    pub fn forward(
        &mut self,
        id: ProducerId,
        to: Option<Address>,
        message: Option<&ClientMessage>,
        extra: &Content,
        asynchronous: bool,
    ) -> JmsResult<Reply<Receipt>> {
        if asynchronous {
            return Err(
                Exception::UnsupportedOperation.because(Rule::PROD_8, "A message cannot be forwarded asynchronously.")
            );
        }
        let message = message
            .ok_or_else(|| Exception::MessageFormatRuntime.because(Rule::PROD_7, "There is no message to forward."))?;
        let original = message.unchanged_original().ok_or_else(|| {
            Exception::JmsRuntime
                .because(Rule::PROD_6, "Only a message that was received, and not changed since, can be forwarded.")
        })?;
        self.forward_unchanged(id, to, original, extra)
    }

    /// The same, for a caller that has only the message as it was delivered.
    pub fn forward_unchanged(
        &mut self,
        id: ProducerId,
        to: Option<Address>,
        original: &Message,
        extra: &Content,
    ) -> JmsResult<Reply<Receipt>> {
        let mut content = original.content.clone();
        if *extra != Content::default() {
            let merged = Rc::make_mut(&mut content);
            extra.properties.iter().for_each(|(name, value)| merged.properties.set(name.clone(), value.clone()));
            for (header, set) in [
                (&mut merged.correlation_id, &extra.correlation_id),
                (&mut merged.reply_to, &extra.reply_to),
                (&mut merged.jms_type, &extra.jms_type),
            ] {
                *header = set.clone().or(header.take());
            }
        }
        let request = SendRequest {
            to,
            content,
            forwarded: Some((original.id, original.timestamp_ms)),
            ..SendRequest::default()
        };
        self.send(id, request).map_err(|error| match error.exception {
            Exception::InvalidDestination => {
                JmsError { exception: Exception::InvalidDestinationRuntime, rule: Rule::PROD_7, ..error }
            }
            Exception::Jms => JmsError { exception: Exception::JmsRuntime, ..error },
            _ => error,
        })
    }

    /// A send that was parked during an outage comes with the ticket that its caller already waits on.
    #[inline(never)]
    pub(super) fn send_with_ticket(
        &mut self,
        id: ProducerId,
        request: SendRequest,
        ticket: Option<Ticket>,
    ) -> JmsResult<Reply<Receipt>> {
        let session = self.producers.get(id).ok_or_else(|| closed("producer"))?.session;
        if self.has_had_outage && self.connections[self.sessions[session].connection].outage.is_some() {
            return self.park_send(id, request, ticket).map(Reply::Blocked);
        }
        let (mut member, numbered, forwarded) = (None, self.last_message, request.forwarded.map(|(id, _)| id));
        let error = match self.prepare_send(id, request, &mut member) {
            Ok(send) => match self.submit(session, send, ticket) {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            },
            Err(error) => error,
        };
        let app = self.sessions[session].app;
        let message = forwarded.or((self.last_message > numbered).then_some(MessageId(self.last_message)));
        let failure = &error;
        self.emit(move |_| EventKind::SendFailed { app, member, message, error: failure.clone() });
        Err(error)
    }

    #[inline]
    fn prepare_send(
        &mut self,
        id: ProducerId,
        request: SendRequest,
        chosen: &mut Option<MemberId>,
    ) -> JmsResult<OutgoingSend> {
        let producer = &mut self.producers[id];
        let (address, options) = (producer.aim(request.to)?, &producer.options);
        let (defaults, is_ordered) =
            ((options.delivery_mode, options.priority, options.time_to_live_ms), options.unit_of_order.is_some());
        let mut layers = producer.layers;
        self.check_address(address)?;
        let (delivery_mode, priority, time_to_live_ms) = match request.arguments {
            Some((mode, priority, time_to_live)) => {
                (layers.delivery_mode, layers.time_to_live) = (Layer::Client, Layer::Client);
                (mode, checked_priority(priority)?, checked_span("time-to-live", time_to_live)?)
            }
            None => defaults,
        };
        let unit_of_work = work::unit_name(&request.content);
        if unit_of_work.is_some() && is_ordered {
            return Err(
                Exception::Jms.because(Rule::UOW_5, "A message cannot be in both a unit-of-order and a unit-of-work.")
            );
        }
        let (message_id, timestamp_ms) = request.forwarded.unwrap_or_else(|| {
            self.last_message += 1;
            (MessageId(self.last_message), self.now_ms)
        });
        let member = match address {
            Address::Member(member) => member,
            Address::Distributed(destination) => {
                self.balance_producer(id, destination, message_id, delivery_mode, unit_of_work)?
            }
        };
        *chosen = Some(member);
        self.check_takes_sends(member)?;

        let (producer, target) = (&mut self.producers[id], &self.members[member]);
        let (options, settings) = (&producer.options, &target.spec.settings);
        let is_armed = target.alarm.is_armed() || self.jms_servers[target.spec.jms_server].alarm.is_armed();
        let session = &self.sessions[producer.session];
        let (connection_id, in_transaction) = (session.connection, session.mode.is_transacted());
        let connection = &self.connections[connection_id];
        // PROD-10; a forward keeps the first sender.
        let user = match settings.attach_sender.unwrap_or(connection.settings.attach_user_id) {
            _ if request.forwarded.is_some() => request.content.user_id.clone(),
            true => Some(connection.user.clone().unwrap_or_else(|| "<anonymous>".into())),
            false => None,
        };
        let content = producer.stamp.apply(request.content, options.unit_of_order.as_ref(), user.as_ref());
        let time_to_live_ms = layers.time_to_live.overriding(settings.time_to_live_ms, time_to_live_ms);
        let delay_ms = layers.time_to_deliver.overriding(settings.time_to_deliver_ms, options.time_to_deliver_ms);
        let message = Message {
            id: message_id,
            timestamp_ms,
            expiration_ms: if time_to_live_ms == 0 { 0 } else { self.now_ms + time_to_live_ms },
            delivery_time_ms: self.now_ms + delay_ms,
            priority: settings.priority.unwrap_or(priority),
            delivery_mode: layers.delivery_mode.overriding(settings.delivery_mode, delivery_mode),
            redelivery_limit: options.redelivery_limit,
            delivery_count: 0,
            size_bytes: content.size_bytes().try_into().unwrap_or(u32::MAX),
            content,
        };
        let timeout_ms = options.send_timeout_ms;
        let may_compress =
            options.compression_threshold == 0 || u64::from(message.size_bytes) > options.compression_threshold;
        let may_throttle = is_armed || !producer.throttles.is_empty();
        let compressed_bytes = if may_compress { self.compress(id, &message.content) } else { None };
        if i64::from(message.size_bytes) > LEAST_MAX_MESSAGE_SIZE {
            self.check_protocol_limit(connection_id, &message, compressed_bytes)?;
        }
        self.check_accepts(&self.members[member], &message)?;

        let travel_ms = if self.topology.network_delay_ms > 0 { self.travel_ms(connection_id, member) } else { 0 };
        let write_ms = if message.is_persistent() && !in_transaction { self.store_write_ms(member) } else { 0 };
        let throttle_ms = if may_throttle {
            self.throttle_ms(id, member, self.connections[connection_id].settings.flow_control)
        } else {
            0
        };
        Ok(OutgoingSend {
            member,
            compressed_bytes,
            message,
            arrives_ms: self.now_ms + throttle_ms + travel_ms + write_ms,
            travel_ms,
            timeout_ms,
            layers,
            asynchronous: request.asynchronous,
            ticket: None,
            waits: None,
        })
    }

    #[inline(never)]
    fn balance_producer(
        &mut self,
        id: ProducerId,
        destination: DistributedId,
        message: MessageId,
        mode: DeliveryMode,
        unit_of_work: Option<&Rc<str>>,
    ) -> JmsResult<MemberId> {
        let producer = &self.producers[id];
        let (session_id, unit_of_order) = (producer.session, producer.options.unit_of_order.clone());
        let session = &self.sessions[session_id];
        let connection = &self.connections[session.connection];
        let spec = &self.topology.distributed[destination];
        let overridden = spec.members.first().and_then(|it| self.members[it.member].spec.settings.delivery_mode);
        let routes = &session.transaction.routes;
        let route = SendRoute {
            app: Some(session.app),
            asker: Asker::Connection(connection.factory),
            message,
            server: connection.server,
            persistent: overridden.unwrap_or(mode) == DeliveryMode::Persistent,
            affinity: connection.settings.server_affinity,
            per_jvm: match &connection.policy_override {
                Some((_, per_jvm)) => per_jvm.then_some(DropReason::NotPerJvmCandidateByProperty),
                None => connection.settings.per_jvm.then_some(DropReason::NotPerJvmCandidate),
            },
            unit: unit_of_order.as_ref().or(unit_of_work),
            pinned: self.pin_of(producer),
            transaction_member: routes.iter().find(|&&(other, _)| other == destination).map(|&(_, member)| member),
            transaction_server: routes.first().map(|&(_, member)| self.members[member].host),
        };
        let (pins, in_transaction) =
            (spec.replicated || !connection.settings.load_balancing, session.mode.is_transacted());
        let member = self.route_send(destination, &route)?;
        if route.unit.is_none() {
            self.producers[id].pinned = pins.then_some((member, self.members[member].epoch));
            if in_transaction && route.transaction_member != Some(member) {
                let routes = &mut self.sessions[session_id].transaction.routes;
                routes.retain(|&(other, _)| other != destination);
                routes.push((destination, member));
            }
        }
        Ok(member)
    }

    pub(super) fn check_running(&self, id: MemberId) -> JmsResult<()> {
        let member = &self.members[id];
        if member.running {
            return Ok(());
        }
        self.check_address(Address::Member(id))?;
        let jms_server = &self.topology.jms_servers[member.spec.jms_server].name;
        Err(Exception::Jms
            .because(Rule::HA_1, format!("{} is unavailable, because {jms_server} is not running.", member.spec.name)))
    }

    /// PAUSE-1, PAUSE-2.
    #[inline]
    pub(super) fn check_takes_sends(&self, id: MemberId) -> JmsResult<()> {
        let member = &self.members[id];
        if member.running && !member.refuses_sends() {
            return Ok(());
        }
        Err(aside(|| {
            let (rule, what) =
                if member.pauses[0] { (Rule::PAUSE_1, "Production") } else { (Rule::PAUSE_2, "Insertion") };
            let paused = || Exception::IllegalState.because(rule, format!("{what} is paused on {}.", member.spec.name));
            self.check_running(id).err().unwrap_or_else(paused)
        }))
    }

    /// QUO-8. What counts is what crosses the network.
    #[inline(never)]
    fn check_protocol_limit(
        &self,
        id: ConnectionId,
        message: &Message,
        compressed_bytes: Option<u32>,
    ) -> JmsResult<()> {
        let connection = &self.connections[id];
        let server = &self.topology.servers[connection.server];
        let size = u64::from(message.size_bytes);
        let size = compressed_bytes
            .map_or(size, |bytes| size.saturating_sub(message.content.body.size_bytes() as u64) + u64::from(bytes));
        if connection.jvm.is_some() || size <= server.max_message_size {
            return Ok(());
        }
        let text = format!(
            "weblogic.socket.MaxMessageSizeExceededException: {size} bytes are more than the maxMessageSize of {}, which is {}.",
            server.name, server.max_message_size
        );
        Err(Exception::Jms.because(Rule::QUO_8, text))
    }

    /// TGT-4, QUO-7.
    #[inline]
    pub(super) fn check_accepts(&self, member: &Member, message: &Message) -> JmsResult<()> {
        if !member.has_store && message.is_persistent() && member.temporary.is_none() {
            let jms_server = &self.topology.jms_servers[member.spec.jms_server];
            if !jms_server.allows_downgrade {
                return Err(aside(|| {
                    let text = format!("{} has no store, so it refuses persistent messages.", jms_server.name);
                    Exception::Jms.because(Rule::TGT_4, text)
                }));
            }
        }
        let (size, limit) = (message.size_bytes, member.spec.settings.maximum_message_size);
        if u64::from(size) > limit {
            return Err(aside(move || {
                let text = format!(
                    "A message of {} is larger than the {limit} that {} accepts.",
                    counted(size.into(), "byte"),
                    member.spec.name
                );
                Exception::ResourceAllocation.because(Rule::QUO_7, text)
            }));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn store_write_ms(&self, id: MemberId) -> u64 {
        let member = &self.members[id];
        if member.has_store { self.topology.jms_servers[member.spec.jms_server].store_write_ms } else { 0 }
    }

    /// A destination's overrides, for a message that the broker moves there.
    pub(super) fn with_overrides(&self, id: MemberId, message: Message) -> Message {
        let settings = &self.members[id].spec.settings;
        Message {
            priority: settings.priority.unwrap_or(message.priority),
            delivery_mode: settings.delivery_mode.unwrap_or(message.delivery_mode),
            expiration_ms: settings
                .time_to_live_ms
                .map_or(message.expiration_ms, |ms| if ms == 0 { 0 } else { self.now_ms + ms }),
            delivery_time_ms: settings.time_to_deliver_ms.map_or(message.delivery_time_ms, |ms| self.now_ms + ms),
            ..message
        }
    }

    /// PROD-9.
    #[inline(never)]
    fn compress(&mut self, id: ProducerId, content: &Rc<Content>) -> Option<u32> {
        let producer = &mut self.producers[id];
        let threshold = producer.options.compression_threshold;
        if threshold > 0 && content.body.size_bytes() as u64 <= threshold {
            return None;
        }
        let connection = &self.connections[self.sessions[producer.session].connection];
        if connection.jvm == Some(connection.server) || self.topology.servers[connection.server].old_release {
            return None;
        }
        let known = producer
            .compressed
            .take()
            .filter(|(last, _)| Rc::ptr_eq(last, content) || last.body.deflates_like(&content.body));
        let bytes = known.map_or_else(|| content.body.deflated_size() as u32, |(_, bytes)| bytes);
        producer.compressed = Some((content.clone(), bytes));
        Some(bytes)
    }
}
