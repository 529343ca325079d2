//! A send on its way: network and store time, waiting for quota (QUO-4 to QUO-6), and its confirmation (ASYNC).

use std::collections::VecDeque;

use super::arrival::Publisher;
use super::aside::aside;
use super::timer::{Task, Timer};
use super::{Engine, EventKind, Layer, Notice, Origin, Outcome, Receipt, Reply, SendLayers, SessionId, Tally, Ticket};
use crate::domain::{MemberId, QuotaId};
use crate::jms::{Exception, JmsError, JmsResult, Message};
use crate::rule::Rule;

#[derive(Clone, Default)]
pub(super) struct Pool {
    pub used: Tally,
    /// Sessions whose oldest send waits here, longest first.
    pub waiters: VecDeque<SessionId>,
}

#[derive(Clone)]
pub(super) struct OutgoingSend {
    pub member: MemberId,
    pub message: Message,
    pub compressed_bytes: Option<u32>,
    pub arrives_ms: u64,
    pub travel_ms: u64,
    pub timeout_ms: u64,
    pub layers: SendLayers,
    pub asynchronous: bool,
    pub ticket: Option<Ticket>,
    /// The pool that it waits on, and until when.
    pub waits: Option<(QuotaId, u64)>,
}

pub(super) fn lost_confirmation(rule: Rule) -> JmsError {
    Exception::Jms.because(rule, "The confirmation was lost, so the caller cannot know whether it worked.")
}

impl Engine {
    #[inline]
    pub(super) fn submit(
        &mut self,
        id: SessionId,
        send: OutgoingSend,
        ticket: Option<Ticket>,
    ) -> JmsResult<Reply<Receipt>> {
        let session = &self.sessions[id];
        let is_first = session.outbox.is_empty();
        if is_first && send.arrives_ms <= self.now_ms && !send.asynchronous && session.confirmations.is_empty() {
            if self.may_enter(id, &send) {
                return self.land(id, send).map(Reply::Done);
            }
            if send.timeout_ms == 0 {
                return Err(aside(move || self.quota_error(&{ send })));
            }
        }
        self.post(id, send, ticket).map(Reply::Blocked)
    }

    /// Puts a send that takes time behind the session's others.
    #[inline(never)]
    fn post(&mut self, id: SessionId, mut send: OutgoingSend, ticket: Option<Ticket>) -> JmsResult<Ticket> {
        self.load.begin_send(send.message.footprint_bytes())?;
        let ticket = ticket.unwrap_or_else(|| self.next_ticket());
        send.ticket = Some(ticket);
        let session = &mut self.sessions[id];
        let is_first = session.outbox.is_empty();
        session.callbacks_due += u64::from(send.asynchronous);
        session.outbox.push_back(send);
        if is_first {
            self.pump_outbox(id);
        }
        Ok(ticket)
    }

    #[inline]
    pub(super) fn has_quota_for(&self, member: MemberId, bytes: u32) -> bool {
        let quota = self.members[member].spec.quota;
        let (used, limits) = (self.quotas[quota].used, &self.topology.quotas[quota]);
        used.messages < limits.messages_maximum
            && used.bytes + u64::from(bytes) <= limits.bytes_maximum
            && limits.bytes_maximum > 0
            && self.has_capacity()
    }

    /// QUO-5.
    #[inline]
    fn may_enter(&self, session: SessionId, send: &OutgoingSend) -> bool {
        let quota = self.members[send.member].spec.quota;
        let waiters = &self.quotas[quota].waiters;
        let its_turn = waiters.is_empty() || waiters[0] == session || !self.topology.quotas[quota].fifo;
        its_turn && self.has_quota_for(send.member, send.message.size_bytes)
    }

    fn quota_error(&self, send: &OutgoingSend) -> JmsError {
        if !self.has_capacity() {
            return self.capacity_error();
        }
        let spec = &self.members[send.member].spec;
        let text = format!(
            "{} had no room within {} ms, under the limits of {}.",
            spec.name, send.timeout_ms, self.topology.quotas[spec.quota].resource
        );
        Exception::ResourceAllocation.because(Rule::QUO_4, text)
    }

    /// The member takes the message: at once or, in a transaction, out of sight.
    #[inline]
    fn land(&mut self, id: SessionId, send: OutgoingSend) -> JmsResult<Receipt> {
        let OutgoingSend { member, compressed_bytes, mut layers, .. } = send;
        let session = &self.sessions[id];
        let (app, in_transaction, connection_id) = (session.app, session.mode.is_transacted(), session.connection);
        let connection = &self.connections[connection_id];
        let publisher = Publisher { connection: connection_id, client_id: connection.client_id.clone() };
        let (via, confirmed) = (connection.server, in_transaction || !connection.loses_next_confirmation);
        if self.members[member].spec.settings.assembles_work {
            self.check_part(member, &send.message.content)?;
        }
        if !confirmed {
            self.connections[connection_id].loses_next_confirmation = false;
        }
        let (mode, had_unit) = (send.message.delivery_mode, send.message.content.unit_of_order.is_some());
        let entry = self.enter(member, send.message);
        let receipt = Receipt { message: entry.message.clone(), member, compressed_bytes };
        self.ledger.sent += 1;
        let message = &entry.message;
        self.emit(move |_| {
            if message.delivery_mode != mode {
                layers.delivery_mode = Layer::JmsServer;
            }
            if message.content.unit_of_order.is_some() != had_unit {
                layers.unit_of_order = Layer::Destination;
            }
            EventKind::Sent { app, via, member, message: message.clone(), in_transaction, compressed_bytes, layers }
        });
        if in_transaction {
            aside(move || {
                let staged = self.stage(member, entry, Some(publisher));
                self.sessions[id].transaction.sends.push(staged);
                self.time_transaction(id);
            });
        } else {
            self.arrive(member, entry, Origin::Send, Some(&publisher));
        }
        if confirmed { Ok(receipt) } else { Err(lost_confirmation(Rule::ASYNC_2)) }
    }

    /// Moves a session's sends along, strictly in order (ASYNC-3).
    pub(super) fn pump_outbox(&mut self, id: SessionId) {
        while let Some(send) = self.sessions.get(id).and_then(|session| session.outbox.front()) {
            if send.arrives_ms > self.now_ms {
                return self.timers.set(Timer::Outbox(id), send.arrives_ms);
            }
            let (member, quota) = (send.member, self.members[send.member].spec.quota);
            let verdict = match (self.check_takes_sends(member), send.waits) {
                (Err(error), _) => Err(error),
                (_, Some((pool, _))) if pool != quota => Err(Exception::ResourceAllocation
                    .because(Rule::QUO_6, "The destination's quota was replaced while the send waited.")),
                _ if self.may_enter(id, send) => Ok(()),
                (_, Some((_, deadline_ms))) if self.now_ms < deadline_ms => return,
                (_, None) if send.timeout_ms > 0 => return self.wait_for_quota(id, quota),
                _ => Err(self.quota_error(send)),
            };
            self.conclude_oldest(id, verdict);
        }
        self.timers.set(Timer::Outbox(id), None);
    }

    fn wait_for_quota(&mut self, id: SessionId, quota: QuotaId) {
        let session = &mut self.sessions[id];
        let (app, send) = (session.app, &mut session.outbox[0]);
        let deadline_ms = self.now_ms + send.timeout_ms;
        send.waits = Some((quota, deadline_ms));
        let (member, message, timeout_by) = (send.member, send.message.id, send.layers.send_timeout);
        self.quotas[quota].waiters.push_back(id);
        self.timers.set(Timer::Outbox(id), deadline_ms);
        self.emit(|_| EventKind::SendBlocked { app, member, message, timeout_by });
    }

    fn conclude_oldest(&mut self, id: SessionId, verdict: JmsResult<()>) {
        let Some(send) = self.sessions[id].outbox.pop_front() else { return };
        self.load.end_send(send.message.footprint_bytes());
        if let Some((quota, _)) = send.waits {
            self.quotas[quota].waiters.retain(|&other| other != id);
            self.tasks.push_back(Task::AdmitWaiters(quota));
        }
        let (app, member, due_ms) = (self.sessions[id].app, send.member, self.now_ms + send.travel_ms);
        let (ticket, callback_of) =
            (send.ticket.expect("a send in the outbox has a ticket"), send.asynchronous.then_some(id));
        let message = Some(send.message.id);
        let result = verdict.and_then(|()| self.land(id, send)).map(Outcome::Sent);
        if let Err(error) = &result {
            self.emit(|_| EventKind::SendFailed { app, member: Some(member), message, error: error.clone() });
        }
        self.sessions[id].confirmations.push_back((due_ms, Notice::Completed { app, ticket, callback_of, result }));
        self.release_confirmations(id);
    }

    pub(super) fn release_confirmations(&mut self, id: SessionId) {
        let Some(session) = self.sessions.get_mut(id) else { return };
        while session.confirmations.front().is_some_and(|&(due_ms, _)| due_ms <= self.now_ms) {
            self.notices.extend(session.confirmations.pop_front().map(|(_, notice)| notice));
        }
        self.timers.set(Timer::Confirmation(id), session.confirmations.front().map(|&(due_ms, _)| due_ms));
    }

    pub(super) fn admit_waiters(&mut self, quota: QuotaId) {
        for session in self.quotas[quota].waiters.clone() {
            self.pump_outbox(session);
            if self.topology.quotas[quota].fifo && self.quotas[quota].waiters.front() == Some(&session) {
                break;
            }
        }
    }

    /// Lets every waiting send see a stop, a pause or an edit.
    pub(super) fn recheck_waiting_sends(&mut self) {
        let waiters: Vec<_> = self.quotas.iter().flat_map(|(_, pool)| &pool.waiters).copied().collect();
        waiters.into_iter().for_each(|session| self.pump_outbox(session));
    }

    /// The session is gone. A send that had landed fails too, since its confirmation never arrives.
    pub(super) fn fail_outgoing(&mut self, id: SessionId, error: &JmsError) {
        while !self.sessions[id].outbox.is_empty() {
            self.conclude_oldest(id, Err(error.clone()));
        }
        for (_, mut notice) in std::mem::take(&mut self.sessions[id].confirmations) {
            if let Notice::Completed { result, .. } = &mut notice {
                *result = Err(error.clone());
            }
            self.notices.push_back(notice);
        }
        self.timers.set(Timer::Outbox(id), None);
        self.timers.set(Timer::Confirmation(id), None);
    }
}
