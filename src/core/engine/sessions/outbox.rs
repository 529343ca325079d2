//! A session's sends that take time, and their confirmations, strictly in order (ASYNC-3).

use std::rc::Rc;

use super::{Notice, Session, Sessions, Ticket, Waiter};
use crate::domain::{MemberId, QuotaId};
use crate::engine::clock::{Clock, Timer};
use crate::engine::ids::SessionId;
use crate::engine::journal::SendLayers;
use crate::engine::limits::{MAX_BYTES, MAX_SENDS_UNDER_WAY};
use crate::jms::{Exception, JmsError, JmsResult, Message};
use crate::rule::Rule;

#[derive(Clone)]
pub struct OutgoingSend {
    pub member: MemberId,
    pub message: Message,
    pub compressed_bytes: Option<u32>,
    pub layers: SendLayers,
    pub arrives_ms: u64,
    /// Its confirmation takes as long to come back.
    pub travel_ms: u64,
    pub timeout_ms: u64,
    /// The quota that it waits for, and until when.
    pub waits: Option<(QuotaId, u64)>,
}

#[derive(Clone)]
pub(super) struct QueuedSend {
    pub send: OutgoingSend,
    waiter: Waiter,
}

/// Sends that wait for the network, a store, a quota or a reconnection. Asynchronous ones can pile up.
#[derive(Clone, Default)]
pub(super) struct SendsUnderWay {
    count: u64,
    bytes: u64,
}

impl SendsUnderWay {
    pub fn end(&mut self, bytes: u64) {
        self.count -= 1;
        self.bytes -= bytes;
    }
}

impl Session {
    /// Whether a new send would overtake no other, nor another's confirmation.
    pub fn has_nothing_under_way(&self) -> bool {
        self.outbox.is_empty() && self.confirmations.is_empty()
    }

    /// The members that its sends are on the way to.
    pub fn sending_to(&self) -> impl Iterator<Item = MemberId> {
        self.outbox.iter().map(|queued| queued.send.member)
    }

    pub fn oldest_send(&self) -> Option<&OutgoingSend> {
        self.outbox.front().map(|queued| &queued.send)
    }

    /// Its oldest send begins to wait.
    pub fn wait_for_quota(&mut self, quota: QuotaId, deadline_ms: u64) {
        self.outbox[0].send.waits = Some((quota, deadline_ms));
    }
}

impl Sessions {
    /// Counts a send that cannot end now. One that has waited before keeps its ticket.
    pub(super) fn begin_wait(
        &mut self,
        clock: &mut Clock,
        id: SessionId,
        bytes: u64,
        (asynchronous, ticket): (bool, Option<Ticket>),
    ) -> JmsResult<Waiter> {
        let under_way = &mut self.under_way;
        if under_way.count >= MAX_SENDS_UNDER_WAY || under_way.bytes >= MAX_BYTES {
            let text = format!(
                "The simulator keeps at most {MAX_SENDS_UNDER_WAY} sends, of {MAX_BYTES} bytes in all, on their way."
            );
            return Err(Exception::ResourceAllocation.because(Rule::None, text));
        }
        under_way.count += 1;
        under_way.bytes += bytes;
        let session = &mut self.sessions[id];
        session.callbacks_due += u64::from(asynchronous);
        let ticket = ticket.unwrap_or_else(|| Ticket::new(clock));
        Ok(Waiter { app: session.app, instance: session.instance, ticket, callback_of: asynchronous.then_some(id) })
    }

    /// Puts a send behind the session's others.
    pub fn queue_send(
        &mut self,
        clock: &mut Clock,
        id: SessionId,
        send: OutgoingSend,
        asynchronous: bool,
        ticket: Option<Ticket>,
    ) -> JmsResult<Ticket> {
        let waiter = self.begin_wait(clock, id, send.message.footprint_bytes(), (asynchronous, ticket))?;
        self.sessions[id].outbox.push_back(QueuedSend { send, waiter });
        Ok(waiter.ticket)
    }

    pub fn take_oldest_send(&mut self, id: SessionId) -> Option<(OutgoingSend, Waiter)> {
        let QueuedSend { send, waiter } = self.sessions[id].outbox.pop_front()?;
        self.under_way.end(send.message.footprint_bytes());
        Some((send, waiter))
    }

    pub fn add_confirmation(&mut self, clock: &mut Clock, id: SessionId, travel_ms: u64, notice: Notice) {
        self.sessions[id].confirmations.push_back((clock.now_ms() + travel_ms, notice));
        self.release_confirmations(clock, id);
    }

    pub fn release_confirmations(&mut self, clock: &mut Clock, id: SessionId) {
        let Some(session) = self.sessions.get_mut(id) else { return };
        while session.confirmations.front().is_some_and(|&(due_ms, _)| due_ms <= clock.now_ms()) {
            self.notices.extend(session.confirmations.pop_front().map(|(_, notice)| notice));
        }
        clock.set(Timer::Confirmation(id), session.confirmations.front().map(|&(due_ms, _)| due_ms));
    }

    /// The session is gone, and its outbox empty. A send that had landed fails too, as its confirmation never arrives.
    pub fn fail_confirmations(&mut self, clock: &mut Clock, id: SessionId, error: &JmsError) {
        // A bridge acts on the lost connection all the same, but its counts must say what has crossed.
        let is_told = self.connection_of(id).of_bridge;
        for (_, mut notice) in std::mem::take(&mut self.sessions[id].confirmations) {
            if let (Notice::Completed { result, .. }, false) = (&mut notice, is_told) {
                *result = Err(error.clone());
            }
            self.notify(notice);
        }
        clock.set(Timer::Outbox(id), None);
        clock.set(Timer::Confirmation(id), None);
    }

    /// Whether a message of a unit-of-order is on its way to a member.
    pub fn is_sending_unit(&self, member: MemberId, unit: &Rc<str>) -> bool {
        let mut sends = self.sessions.values().flat_map(|session| &session.outbox).map(|queued| &queued.send);
        sends.any(|send| send.member == member && send.message.content.unit_of_order.as_ref() == Some(unit))
    }
}
