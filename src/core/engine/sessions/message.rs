//! The producer's side of a send: making the message, describing its route, and putting it on the wire.

use std::rc::Rc;

use super::producer::checked_priority;
use super::{Sessions, checked_span, closed};
use crate::domain::catalog::environment::LEAST_MAX_MESSAGE_SIZE;
use crate::domain::{Address, DistributedId, MemberId, Topology};
use crate::engine::destinations::{Destinations, MemberRuntime, expiration_ms};
use crate::engine::ids::{ProducerId, SessionId};
use crate::engine::journal::{Asker, DropReason};
use crate::engine::routing::{Inquiry, SendRoute};
use crate::engine::work;
use crate::jms::{Content, DeliveryMode, Exception, JmsResult, Message, MessageId};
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
    /// When the application wanted to send it, if that may have been earlier (LOAD-5).
    pub due_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Receipt {
    /// With the headers that the send gave it (MSG-2).
    pub message: Message,
    pub member: MemberId,
    /// The size of the body on the wire, if it was compressed (PROD-9).
    pub compressed_bytes: Option<u32>,
}

impl SendRequest {
    /// PROD-5. `extra` holds the properties and headers that were set on the forwarding producer.
    pub(in crate::engine) fn forward(to: Option<Address>, original: &Message, extra: &Content) -> Self {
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
        let (forwarded, due_ms) = (Some((original.id, original.timestamp_ms)), Some(original.fell_due_ms()));
        Self { to, content, forwarded, due_ms, ..Self::default() }
    }
}

impl Sessions {
    /// How many message ids have been given out.
    pub fn last_message(&self) -> u64 {
        self.last_message
    }

    /// No later message gets this id, or an earlier one.
    pub fn reserve_message_ids(&mut self, through: MessageId) {
        self.last_message = self.last_message.max(through.0);
    }

    /// An open producer's session, and whether its connection waits to be restored (HA-10).
    #[inline(always)]
    pub fn sender(&self, id: ProducerId) -> JmsResult<(SessionId, bool)> {
        let session = self.producers.get(id).ok_or_else(|| closed("producer"))?.session;
        Ok((session, self.connections[self.sessions[session].connection].has_outage()))
    }

    /// The delivery mode, priority and time-to-live of a send, unless it is refused.
    #[inline(always)]
    pub fn check_headers(&self, id: ProducerId, request: &SendRequest) -> JmsResult<(DeliveryMode, u8, u64)> {
        let options = &self.producers[id].options;
        let headers = match request.arguments {
            Some((mode, priority, time_to_live)) => {
                (mode, checked_priority(priority)?, checked_span("time-to-live", time_to_live)?)
            }
            None => (options.delivery_mode, options.priority, options.time_to_live_ms),
        };
        if options.unit_of_order.is_some() && work::unit_name(&request.content).is_some() {
            let text = "A message cannot be in both a unit-of-order and a unit-of-work.";
            return Err(Exception::Jms.because(Rule::UOW_5, text));
        }
        Ok(headers)
    }

    /// Numbers a message, which has yet to be stamped. It cannot fail, since moving a message out of a `Result` is slow.
    #[inline(always)]
    pub fn compose(
        &mut self,
        id: ProducerId,
        request: SendRequest,
        headers: (DeliveryMode, u8, u64),
        now_ms: u64,
    ) -> Message {
        let (options, (delivery_mode, priority, time_to_live_ms)) = (&self.producers[id].options, headers);
        let (id, timestamp_ms) = request.forwarded.unwrap_or_else(|| {
            self.last_message += 1;
            (MessageId(self.last_message), now_ms)
        });
        Message {
            id,
            timestamp_ms,
            expiration_ms: expiration_ms(now_ms, time_to_live_ms),
            delivery_time_ms: now_ms + options.time_to_deliver_ms,
            priority,
            delivery_mode,
            redelivery_limit: options.redelivery_limit,
            delivery_count: 0,
            size_bytes: 0,
            late_ms: request.due_ms.map_or(0, |due_ms| (timestamp_ms - due_ms).try_into().unwrap_or(u32::MAX)),
            content: request.content,
        }
    }

    /// What load balancing needs to know of a producer, its connection and its transaction.
    #[inline]
    pub fn route_of<'a>(
        &'a self,
        members: &Destinations,
        id: ProducerId,
        destination: DistributedId,
        message: &'a Message,
        persistent: bool,
    ) -> (Inquiry, SendRoute<'a>) {
        let producer = &self.producers[id];
        let session = &self.sessions[producer.session];
        let (connection, routes) = (&self.connections[session.connection], &session.transaction.routes);
        let (app, asker) = (Some(session.app), Asker::Connection(connection.factory));
        let route = SendRoute {
            persistent,
            affinity: connection.settings.server_affinity,
            per_jvm: match &connection.policy_override {
                Some(found) => found.per_jvm.then_some(DropReason::NotPerJvmCandidateByProperty),
                None => connection.settings.per_jvm.then_some(DropReason::NotPerJvmCandidate),
            },
            unit: producer.options.unit_of_order.as_ref().or_else(|| work::unit_name(&message.content)),
            pinned: producer.pin(members),
            transaction_member: routes.iter().find(|&&(other, _)| other == destination).map(|&(_, member)| member),
            transaction_server: routes.first().map(|&(_, member)| members[member].host()),
        };
        (Inquiry { destination, app, asker, server: connection.server, message: Some(message.id) }, route)
    }

    /// A send outside any unit has been balanced. That may pin its producer (LB-5, DT-3) and its transaction (LB-9).
    pub fn note_route(&mut self, id: ProducerId, destination: DistributedId, pin: (MemberId, u32), replicated: bool) {
        let producer = &mut self.producers[id];
        let session = &mut self.sessions[producer.session];
        producer.pinned = (replicated || !self.connections[session.connection].settings.load_balancing).then_some(pin);
        let routes = &mut session.transaction.routes;
        if session.mode.is_transacted() && !routes.contains(&(destination, pin.0)) {
            routes.retain(|&(other, _)| other != destination);
            routes.push((destination, pin.0));
        }
    }

    /// Sets the provider's fields and the size. Gives the size of the body on the wire, if it is compressed (PROD-9).
    #[inline]
    pub fn seal(
        &mut self,
        topology: &Topology,
        id: ProducerId,
        message: &mut Message,
        target: &MemberRuntime,
        is_forward: bool,
    ) -> JmsResult<Option<u32>> {
        let producer = &mut self.producers[id];
        let connection = &self.connections[self.sessions[producer.session].connection];
        // PROD-10; a forward keeps the first sender.
        let user = match target.spec().settings.attach_sender.unwrap_or(connection.settings.attach_user_id) {
            _ if is_forward => message.content.user_id.clone(),
            true => Some(connection.user.clone().unwrap_or_else(|| "<anonymous>".into())),
            false => None,
        };
        producer.stamp.apply(&mut message.content, producer.options.unit_of_order.as_ref(), user.as_ref());
        message.size_bytes = message.content.size_bytes().try_into().unwrap_or(u32::MAX);

        let (size, threshold) = (u64::from(message.size_bytes), producer.options.compression_threshold);
        if threshold > 0 && size <= threshold && i64::from(message.size_bytes) <= LEAST_MAX_MESSAGE_SIZE {
            return Ok(None);
        }
        let (server, content) = (&topology.servers[connection.server], &message.content);
        let body_size = content.body.size_bytes() as u64;
        let compresses = (threshold == 0 || size.min(body_size) > threshold)
            && connection.jvm != Some(connection.server)
            && !server.old_release;
        let compressed = compresses.then(|| {
            let is_alike = |last: &Rc<Content>| Rc::ptr_eq(last, content) || last.body.deflates_like(&content.body);
            let known = producer.compressed.take().filter(|(last, _)| is_alike(last));
            let bytes = known.map_or_else(|| content.body.deflated_size() as u32, |(_, bytes)| bytes);
            producer.compressed.insert((content.clone(), bytes)).1
        });
        // QUO-8. What counts is what crosses the network.
        let sent = compressed.map_or(size, |bytes| size.saturating_sub(body_size) + u64::from(bytes));
        let is_large = i64::from(message.size_bytes) > LEAST_MAX_MESSAGE_SIZE;
        if is_large && connection.jvm.is_none() && sent > server.max_message_size {
            let text = format!(
                "weblogic.socket.MaxMessageSizeExceededException: {sent} bytes are more than the maxMessageSize of {}, which is {}.",
                server.name, server.max_message_size
            );
            return Err(Exception::Jms.because(Rule::QUO_8, text));
        }
        Ok(compressed)
    }

    /// How long flow control holds a send back.
    pub fn throttle_ms(&mut self, members: &Destinations, id: ProducerId, to: MemberId, now_ms: u64) -> u64 {
        let Some(control) = self.connection_of(self.producers[id].session).settings.flow_control else { return 0 };
        self.producers[id].throttles.wait_ms(control, to, members.is_armed(to), members.alarm_changed_ms(to), now_ms)
    }
}
