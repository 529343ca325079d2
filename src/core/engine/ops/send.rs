//! A send: choosing a member, the time on the way, waiting for quota (QUO-4 to QUO-6), and its confirmation (ASYNC).

use std::rc::Rc;

use crate::domain::{Address, DistributedId, MemberId, QuotaId};
use crate::engine::clock::Timer;
use crate::engine::destinations::Destinations;
use crate::engine::network::Endpoint;
use crate::engine::routing::Surroundings;
use crate::engine::sessions::{OutgoingSend, Session, Sessions, StagedSend};
use crate::engine::{
    Engine, EventKind, Layer, Origin, Outcome, ProducerId, Receipt, Reply, SendLayers, SendRequest, SessionId, Ticket,
};
use crate::jms::{ClientMessage, Content, DeliveryMode, Exception, JmsError, JmsResult, Message, MessageId};
use crate::rule::Rule;

/// Whether a member has, or is about to get, a message of a unit (UOO-8).
pub(super) fn holds_unit(members: &Destinations, sessions: &Sessions, id: MemberId, unit: &Rc<str>) -> bool {
    let member = &members[id];
    let is_in_unit = |send: &StagedSend| {
        send.backlog == member.staging() && send.entry.message.content.unit_of_order.as_ref() == Some(unit)
    };
    // Only on an imported destination does an uncommitted message have no place in the backlog.
    let may_be_uncommitted = member.spec().imported.is_some() && member.statistics().pending.messages > 0;
    members.holds_unit(id, unit)
        || sessions.is_sending_unit(id, unit)
        || (may_be_uncommitted && sessions.all().flat_map(Session::uncommitted).any(is_in_unit))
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
            let text = "A message cannot be forwarded asynchronously.";
            return Err(Exception::UnsupportedOperation.because(Rule::PROD_8, text));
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
        self.send(id, SendRequest::forward(to, original, extra)).map_err(|mut error| {
            if error.exception == Exception::InvalidDestination {
                (error.exception, error.rule) = (Exception::InvalidDestinationRuntime, Rule::PROD_7);
            } else if error.exception == Exception::Jms {
                error.exception = Exception::JmsRuntime;
            }
            error
        })
    }

    /// A send that was parked during an outage comes with the ticket that its caller already waits on.
    pub(super) fn send_with_ticket(
        &mut self,
        id: ProducerId,
        request: SendRequest,
        ticket: Option<Ticket>,
    ) -> JmsResult<Reply<Receipt>> {
        let (session, has_outage) = self.sessions.sender(id)?;
        if has_outage {
            return self.sessions.park_send(&mut self.env.clock, id, request, ticket).map(Reply::Blocked);
        }
        let (mut member, before, forwarded) = (None, self.sessions.last_message(), request.forwarded);
        let reply = self.try_send((id, session), request, ticket, &mut member);
        if let Err(error) = &reply {
            let numbered = Some(self.sessions.last_message()).filter(|&last| last > before).map(MessageId);
            let (app, message) = (self.sessions[session].app(), forwarded.map(|(id, _)| id).or(numbered));
            self.env.emit(|| EventKind::SendFailed { app, member, message, error: error.clone() });
        }
        reply
    }

    /// Notes the member in `chosen` as soon as there is one.
    #[inline(always)]
    fn try_send(
        &mut self,
        (id, session): (ProducerId, SessionId),
        request: SendRequest,
        ticket: Option<Ticket>,
        chosen: &mut Option<MemberId>,
    ) -> JmsResult<Reply<Receipt>> {
        let (has_arguments, is_forward) = (request.arguments.is_some(), request.forwarded.is_some());
        let (asynchronous, now_ms) = (request.asynchronous, self.now_ms());
        let address = self.sessions[id].aim(request.to)?;
        self.destinations.check_address(&self.env.topology, address)?;
        let headers = self.sessions.check_headers(id, &request)?;
        let mut message = self.sessions.compose(id, request, headers, now_ms);
        let member = *chosen.insert(match address {
            Address::Member(member) => member,
            Address::Distributed(destination) => self.balance_producer(id, destination, &message)?,
        });
        let (topology, target) = (&*self.env.topology, &self.destinations[member]);
        self.destinations.check_takes_sends(topology, member)?;
        self.check_new_call(session, member)?;
        target.override_headers(&mut message, now_ms);
        let compressed_bytes = self.sessions.seal(topology, id, &mut message, target, is_forward)?;
        self.destinations.check_accepts(&self.env, member, &message)?;

        let is_throttled = self.destinations.is_armed(member) || self.sessions[id].is_throttled();
        let throttle_ms =
            if is_throttled { self.sessions.throttle_ms(&self.destinations, id, member, now_ms) } else { 0 };
        let travel_ms = if self.network.is_instant() { 0 } else { self.travel_ms(session, member) };
        let sender = &self.sessions[session];
        // In a transaction it is the commit that waits for the store.
        let write_ms = if sender.mode().is_transacted() { 0 } else { self.write_ms(member, &message) };
        let arrives_ms = now_ms + throttle_ms + travel_ms + write_ms;
        let layers = || target.override_layers(self.sessions[id].layers(has_arguments));

        let is_immediate = arrives_ms == now_ms && !asynchronous && sender.has_nothing_under_way();
        if is_immediate && self.destinations.may_enter(topology, member, session, message.size_bytes) {
            let layers = if self.env.journal.interest().events { layers() } else { SendLayers::default() };
            return self.land(session, Receipt { message, member, compressed_bytes }, layers).map(Reply::Done);
        }
        let timeout_ms = self.sessions[id].options().send_timeout_ms;
        if is_immediate && timeout_ms == 0 {
            return Err(self.destinations.quota_error(topology, member, 0));
        }
        let layers = layers();
        let send =
            OutgoingSend { member, message, compressed_bytes, layers, arrives_ms, travel_ms, timeout_ms, waits: None };
        self.queue_send(session, send, asynchronous, ticket).map(Reply::Blocked)
    }

    fn balance_producer(
        &mut self,
        id: ProducerId,
        destination: DistributedId,
        message: &Message,
    ) -> JmsResult<MemberId> {
        let (members, spec) = (&self.destinations, &self.env.topology.distributed[destination]);
        let first = spec.members.first().map(|weighted| &members[weighted.member]);
        let mode = first.map_or(message.delivery_mode, |member| member.delivery_mode_for(message));
        let replicated = spec.replicated;
        let (inquiry, route) =
            self.sessions.route_of(members, id, destination, message, mode == DeliveryMode::Persistent);
        let holds_unit = |member, unit: &_| holds_unit(members, &self.sessions, member, unit);
        let around = Surroundings { cluster: &self.cluster, network: &self.network, members };
        let member = self.routing.route_send(&mut self.env, around, inquiry, route, &holds_unit)?;
        if route.unit.is_none() {
            self.sessions.note_route(id, destination, (member, members[member].stops()), replicated);
        }
        Ok(member)
    }

    /// The time between a client and a member, by way of the connection's server.
    pub(super) fn travel_ms(&self, session: SessionId, member: MemberId) -> u64 {
        let connection = self.sessions.connection_of(session);
        let [via, host] = [connection.server(), self.destinations[member].host()].map(Endpoint::Server);
        self.network.reach(connection.client(), via).delay_ms + self.network.reach(via, host).delay_ms
    }

    /// The member takes the message: at once or, in a transaction, out of sight.
    #[inline(always)]
    fn land(&mut self, id: SessionId, sent: Receipt, mut layers: SendLayers) -> JmsResult<Receipt> {
        let Receipt { message, member, compressed_bytes } = sent;
        let in_transaction = self.sessions[id].mode().is_transacted();
        if !in_transaction {
            self.check_write(member, &message)?;
        }
        let target = &self.destinations[member];
        if target.spec().settings.assembles_work {
            target.check_part(&message.content)?;
        }
        let publisher = target.spec().is_topic.then(|| self.sessions.publisher(id));
        let (mode, had_unit) = (message.delivery_mode, message.content.unit_of_order.is_some());
        let entry = self.destinations.admit(&self.env, member, message);
        let message = &entry.message;
        self.env.journal.count_sent();
        self.env.emit(|| {
            if message.delivery_mode != mode {
                layers.delivery_mode = Layer::JmsServer;
            }
            if message.content.unit_of_order.is_some() != had_unit {
                layers.unit_of_order = Layer::Destination;
            }
            let (app, via) = (self.sessions[id].app(), self.sessions.connection_of(id).server());
            EventKind::Sent { app, via, member, message: message.clone(), in_transaction, compressed_bytes, layers }
        });
        if in_transaction {
            let backlog = self.destinations.stage(&mut self.env, member, &entry, publisher.as_ref());
            let send = StagedSend { backlog, entry: entry.clone(), publisher };
            self.sessions.add_uncommitted(&mut self.env.clock, id, send);
            self.check_heap(self.destinations[member].host());
        } else {
            self.arrive(member, &entry, Origin::Send, publisher.as_ref());
            self.sessions.confirm(id, Rule::ASYNC_2)?;
        }
        Ok(Receipt { message: entry.message, member, compressed_bytes })
    }

    fn queue_send(
        &mut self,
        id: SessionId,
        send: OutgoingSend,
        asynchronous: bool,
        ticket: Option<Ticket>,
    ) -> JmsResult<Ticket> {
        let is_first = self.sessions[id].oldest_send().is_none();
        let ticket = self.sessions.queue_send(&mut self.env.clock, id, send, asynchronous, ticket)?;
        if is_first {
            self.pump_outbox(id);
        }
        Ok(ticket)
    }

    /// Moves a session's sends along, strictly in order (ASYNC-3).
    pub(super) fn pump_outbox(&mut self, id: SessionId) {
        while let Some(send) = self.sessions.session(id).and_then(Session::oldest_send) {
            if send.arrives_ms > self.now_ms() {
                return self.env.clock.set(Timer::Outbox(id), Some(send.arrives_ms));
            }
            let (topology, member) = (&self.env.topology, send.member);
            if let Some(at_ms) = self.database_due_ms(member, &send.message)
                && !self.sessions[id].mode().is_transacted()
            {
                return self.env.clock.set(Timer::Outbox(id), Some(at_ms));
            }
            let quota = self.destinations[member].spec().quota;
            let verdict = match (
                self.destinations.check_takes_sends(topology, member).and(self.check_reach(id, member)),
                send.waits,
            ) {
                (Err(error), _) => Err(error),
                (_, Some((awaited, _))) if awaited != quota => Err(Exception::ResourceAllocation
                    .because(Rule::QUO_6, "The destination's quota was replaced while the send waited.")),
                _ if self.destinations.may_enter(topology, member, id, send.message.size_bytes) => Ok(()),
                (_, Some((_, deadline_ms))) if self.now_ms() < deadline_ms => return,
                (_, None) if send.timeout_ms > 0 => {
                    let (app, message, timeout_by) =
                        (self.sessions[id].app(), send.message.id, send.layers.send_timeout);
                    let deadline_ms = self.now_ms() + send.timeout_ms;
                    self.sessions[id].wait_for_quota(quota, deadline_ms);
                    self.destinations.begin_wait(quota, id);
                    self.env.clock.set(Timer::Outbox(id), Some(deadline_ms));
                    return self.env.emit(|| EventKind::SendBlocked { app, member, message, timeout_by });
                }
                _ => Err(self.destinations.quota_error(topology, member, send.timeout_ms)),
            };
            self.conclude_oldest(id, verdict);
        }
        self.env.clock.set(Timer::Outbox(id), None);
    }

    fn conclude_oldest(&mut self, id: SessionId, verdict: JmsResult<()>) {
        let Some((send, waiter)) = self.sessions.take_oldest_send(id) else { return };
        let OutgoingSend { member, message, compressed_bytes, layers, travel_ms, waits, .. } = send;
        if let Some((quota, _)) = waits {
            self.destinations.end_wait(&mut self.env.clock, quota, id);
        }
        let message_id = message.id;
        let result = verdict.and_then(|()| self.land(id, Receipt { message, member, compressed_bytes }, layers));
        if let Err(error) = &result {
            let (app, member, message) = (waiter.app, Some(member), Some(message_id));
            self.env.emit(|| EventKind::SendFailed { app, member, message, error: error.clone() });
        }
        self.sessions.add_confirmation(&mut self.env.clock, id, travel_ms, waiter.notice(result.map(Outcome::Sent)));
    }

    pub(super) fn admit_waiters(&mut self, quota: QuotaId) {
        for session in self.destinations.waiters(quota).clone() {
            self.pump_outbox(session);
            if self.env.topology.quotas[quota].fifo && self.destinations.waiters(quota).front() == Some(&session) {
                break;
            }
        }
    }

    /// Lets every waiting send see a stop, a pause or an edit.
    pub(super) fn recheck_waiting_sends(&mut self) {
        self.destinations.all_waiters().into_iter().for_each(|session| self.pump_outbox(session));
    }

    /// The session is gone.
    pub(super) fn fail_outgoing(&mut self, id: SessionId, error: &JmsError) {
        while self.sessions[id].oldest_send().is_some() {
            self.conclude_oldest(id, Err(error.clone()));
        }
        self.sessions.fail_confirmations(&mut self.env.clock, id, error);
    }
}
