//! A session, and the messages that it holds: prefetched in its pipeline, or delivered and not yet acknowledged.

use std::collections::VecDeque;
use std::rc::Rc;

use super::outbox::QueuedSend;
use super::transaction::Transaction;
use super::{Notice, Sessions, StagedSend, checked_span, closed, generated_unit_name};
use crate::domain::SYSTEM_UNIT;
use crate::engine::clock::{Clock, Timer};
use crate::engine::destinations::{BacklogEntry, Claimant, Destinations};
use crate::engine::env::Env;
use crate::engine::ids::{AppId, BacklogId, ConnectionId, ConsumerId, ProducerId, SessionId};
use crate::engine::journal::Layer;
use crate::jms::{Exception, JmsResult, MessageId};
use crate::rule::Rule;

/// ACK-3.
const LAZY_BATCH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionMode {
    Auto,
    Client,
    DupsOk,
    Transacted,
    /// Its transactions belong to an outside manager (TX-5).
    Xa,
}

impl SessionMode {
    pub fn is_transacted(self) -> bool {
        matches!(self, Self::Transacted | Self::Xa)
    }

    pub(in crate::engine) fn acknowledges_by_itself(self) -> bool {
        matches!(self, Self::Auto | Self::DupsOk)
    }
}

/// A copy that a backlog has lent out.
#[derive(Clone)]
pub struct HeldMessage {
    pub backlog: BacklogId,
    pub consumer: ConsumerId,
    pub entry: BacklogEntry,
    /// When it has crossed the network.
    pub available_ms: u64,
}

impl HeldMessage {
    pub fn is_in_unit(&self) -> bool {
        self.entry.message.content.unit_of_order.is_some()
    }
}

#[derive(Clone)]
pub struct Session {
    pub(super) app: AppId,
    pub(super) instance: u32,
    pub(super) connection: ConnectionId,
    pub(super) mode: SessionMode,
    claimant: Claimant,
    pub(super) started: bool,
    pub(super) closing: bool,
    /// It belongs to a message-driven bean (FLOW-7).
    of_bean: bool,
    pub(super) messages_maximum: u64,
    pub(super) redelivery_delay_ms: u64,
    redelivery_delay_by: Layer,
    /// The factory's default, which if generated is one name for each session (UOO-2).
    pub(super) unit_of_order: Option<Rc<str>>,
    pub(super) consumers: Vec<ConsumerId>,
    /// In the order of their ids.
    pub(super) producers: Vec<ProducerId>,

    pub(super) pipeline: VecDeque<HeldMessage>,
    pub(super) unacknowledged: Vec<HeldMessage>,
    /// It is among those whose listener is due for a turn.
    runnable: bool,
    pub(super) in_listener: bool,
    /// The arrival number of the message that the listener is working on.
    in_hand: Option<u64>,

    pub(super) transaction: Transaction,
    /// None unless its transactions are its own, and not a container's or an XA manager's (TX-6).
    pub(super) transaction_timeout_ms: Option<u64>,
    pub(super) has_transaction_timer: bool,
    /// Sends on their way or waiting for quota, and then their confirmations on the way back; both in send order.
    pub(super) outbox: VecDeque<QueuedSend>,
    pub(super) confirmations: VecDeque<(u64, Notice)>,
    pub(super) callbacks_due: u64,
}

impl Session {
    pub fn instance(&self) -> u32 {
        self.instance
    }

    pub fn app(&self) -> AppId {
        self.app
    }

    pub fn connection(&self) -> ConnectionId {
        self.connection
    }

    pub fn mode(&self) -> SessionMode {
        self.mode
    }

    pub fn claimant(&self) -> Claimant {
        self.claimant
    }

    pub fn is_started(&self) -> bool {
        self.started
    }

    pub fn is_in_listener(&self) -> bool {
        self.in_listener
    }

    pub fn redelivery_delay_ms(&self) -> u64 {
        self.redelivery_delay_ms
    }

    pub fn redelivery_delay_by(&self) -> Layer {
        self.redelivery_delay_by
    }

    pub fn consumers(&self) -> &[ConsumerId] {
        &self.consumers
    }

    pub fn pipeline(&self) -> &VecDeque<HeldMessage> {
        &self.pipeline
    }

    pub fn unacknowledged(&self) -> &[HeldMessage] {
        &self.unacknowledged
    }

    pub fn uncommitted(&self) -> &[StagedSend] {
        &self.transaction.sends
    }

    /// The consumer at this place in its list has had a message, so the next one goes first.
    pub fn end_turn(&mut self, place: usize) {
        if self.consumers.len() > 1 {
            self.consumers.rotate_left(place + 1);
        }
    }

    /// Whether it acknowledges now, with no call from the application (ACK-1, ACK-3).
    pub fn acknowledges_now(&self) -> bool {
        self.mode == SessionMode::Auto || (self.mode == SessionMode::DupsOk && self.unacknowledged.len() >= LAZY_BATCH)
    }

    /// How many messages it has delivered up to and with this one.
    pub fn delivered_through(&self, message: MessageId) -> usize {
        self.unacknowledged.iter().position(|held| held.entry.message.id == message).map_or(0, |place| place + 1)
    }

    /// Its oldest delivered messages have been acknowledged.
    #[inline]
    pub fn forget(&mut self, count: usize) {
        if count == self.unacknowledged.len() {
            self.unacknowledged.clear();
        } else {
            self.unacknowledged.drain(..count);
        }
    }

    pub fn take_unacknowledged(&mut self) -> Vec<HeldMessage> {
        std::mem::take(&mut self.unacknowledged)
    }

    /// The message that its listener is working on, unless that has been acknowledged or given back.
    pub fn take_in_hand(&mut self) -> Vec<HeldMessage> {
        self.unacknowledged.pop_if(|held| Some(held.entry.arrival) == self.in_hand).into_iter().collect()
    }

    /// Takes unseen messages out of the pipeline.
    pub fn unfetch(&mut self, wanted: impl Fn(&HeldMessage) -> bool) -> VecDeque<HeldMessage> {
        if !self.pipeline.iter().any(&wanted) {
            return VecDeque::new();
        }
        let unfetched;
        (unfetched, self.pipeline) = std::mem::take(&mut self.pipeline).into_iter().partition(wanted);
        unfetched
    }

    /// Takes the newest message out of a full pipeline, so that a redelivery has room.
    pub fn make_room(&mut self) -> Option<HeldMessage> {
        (self.pipeline.len() as u64 >= self.messages_maximum).then(|| self.pipeline.pop_back()).flatten()
    }

    pub fn end_listener(&mut self) {
        (self.in_listener, self.in_hand) = (false, None);
    }

    /// A redelivered message keeps its place, ahead of those that were fetched after it (QUE-2).
    fn insert_in_place(&mut self, members: &Destinations, held: HeldMessage) {
        let (pipeline, unit) = (&mut self.pipeline, &held.entry.message.content.unit_of_order);
        let in_its_unit = |other: &HeldMessage| other.entry.message.content.unit_of_order == *unit;
        let earliest = unit.as_ref().and_then(|_| pipeline.iter().rposition(in_its_unit)).map_or(0, |last| last + 1);
        let is_later = |&slot: &usize| members[held.backlog].sorts_before(&held.entry, &pipeline[slot].entry);
        let slot = (earliest..pipeline.len()).find(is_later).unwrap_or(pipeline.len());
        pipeline.insert(slot, held);
    }

    /// True if its listener has become due for a turn.
    fn wakes(&mut self) -> bool {
        let wakes = !self.runnable && !self.in_listener && !self.pipeline.is_empty();
        self.runnable |= wakes;
        wakes
    }
}

impl Sessions {
    pub fn create_session(&mut self, env: &mut Env, id: ConnectionId, mode: SessionMode) -> JmsResult<SessionId> {
        let connection = self.usable_connection(id)?;
        let (app, instance) = (connection.app, connection.instance);
        let (started, settings) = (connection.started && !connection.is_held, connection.settings.clone());
        let of_bean = connection.of_bean;
        if connection.closing {
            return Err(closed("connection"));
        }
        if mode == SessionMode::Xa && !settings.xa {
            return Err(Exception::Jms.because(Rule::TX_5, "This connection factory does not have XA enabled."));
        }
        let unit_of_order = match settings.unit_of_order.as_deref() {
            _ if env.topology.servers[connection.server].old_release => None,
            Some(SYSTEM_UNIT) => Some(generated_unit_name(&mut env.clock)),
            _ => settings.unit_of_order.clone(),
        };
        let session = self.sessions.insert(Session {
            app,
            instance,
            connection: id,
            mode,
            claimant: env.clock.next_serial(),
            started,
            closing: false,
            of_bean,
            messages_maximum: settings.messages_maximum,
            redelivery_delay_ms: settings.redelivery_delay_ms,
            redelivery_delay_by: Layer::Factory,
            unit_of_order,
            consumers: Vec::new(),
            producers: Vec::new(),
            pipeline: VecDeque::new(),
            unacknowledged: Vec::new(),
            runnable: false,
            in_listener: false,
            in_hand: None,
            transaction: Transaction::default(),
            transaction_timeout_ms: (mode == SessionMode::Transacted && !of_bean)
                .then_some(settings.transaction_timeout_ms),
            has_transaction_timer: false,
            outbox: VecDeque::new(),
            confirmations: VecDeque::new(),
            callbacks_due: 0,
        });
        let connection = &mut self.connections[id];
        connection.used = true;
        connection.sessions.push(session);
        Ok(session)
    }

    /// RED-1.
    pub fn set_redelivery_delay(&mut self, id: SessionId, delay_ms: i64) -> JmsResult<()> {
        self.usable_session(id)?;
        self.sessions[id].redelivery_delay_ms = checked_span("redelivery delay", delay_ms)?;
        self.sessions[id].redelivery_delay_by = Layer::Client;
        Ok(())
    }

    pub fn session(&self, id: SessionId) -> Option<&Session> {
        self.sessions.get(id)
    }

    pub fn all(&self) -> impl Iterator<Item = &Session> {
        self.sessions.values()
    }

    #[inline(always)]
    pub fn usable_session(&self, id: SessionId) -> JmsResult<&Session> {
        let session = self.sessions.get(id).ok_or_else(|| closed("session"))?;
        self.usable_connection(session.connection)?;
        Ok(session)
    }

    pub fn begin_closing_session(&mut self, id: SessionId) {
        let session = &mut self.sessions[id];
        (session.closing, session.started) = (true, false);
    }

    /// It has no consumers and no messages any more. Its producers go with it.
    pub fn remove_session(&mut self, clock: &mut Clock, id: SessionId) {
        if let Some(session) = self.sessions.remove(id) {
            session.producers.iter().for_each(|&producer| drop(self.producers.remove(producer)));
            self.connections[session.connection].sessions.retain(|&other| other != id);
        }
        clock.set(Timer::Pipeline(id), None);
        clock.set(Timer::Transaction(id), None);
        self.recheck_waiting_calls(clock);
    }

    /// Puts a lent message in the pipeline (FLOW-5).
    #[inline]
    pub fn prefetch(&mut self, members: &Destinations, id: SessionId, held: HeldMessage) {
        let session = &mut self.sessions[id];
        // FLOW-7: a bean's pipeline goes first.
        if held.entry.message.delivery_count > 0 && !session.of_bean {
            session.insert_in_place(members, held);
        } else {
            session.pipeline.push_back(held);
        }
        if session.wakes() {
            self.runnable.push_back(id);
        }
    }

    #[inline]
    pub fn wake_listener(&mut self, id: SessionId) {
        if self.sessions.get_mut(id).is_some_and(Session::wakes) {
            self.runnable.push_back(id);
        }
    }

    pub fn next_runnable(&mut self) -> Option<SessionId> {
        self.runnable.pop_front()
    }

    /// Takes the next message for a listener out of the pipeline. Unless it has expired, the listener begins.
    #[inline]
    pub fn begin_listener(&mut self, clock: &mut Clock, id: SessionId) -> Option<HeldMessage> {
        let session = self.sessions.get_mut(id)?;
        session.runnable = false;
        if session.in_listener || !session.started {
            return None;
        }
        let mut next = 0;
        while !self.consumers[session.pipeline.get(next)?.consumer].listens() {
            next += 1;
        }
        let HeldMessage { entry, available_ms, .. } = &session.pipeline[next];
        if *available_ms > clock.now_ms() {
            clock.set(Timer::Pipeline(id), Some(*available_ms));
            return None;
        }
        if !entry.message.has_expired(clock.now_ms()) {
            (session.in_listener, session.in_hand) = (true, Some(entry.arrival));
        }
        if next == 0 { session.pipeline.pop_front() } else { session.pipeline.remove(next) }
    }

    /// The application has seen the message, which stays with the session until it is acknowledged.
    #[inline]
    pub fn add_delivered(&mut self, clock: &mut Clock, id: SessionId, held: HeldMessage) {
        let session = &mut self.sessions[id];
        session.unacknowledged.push(held);
        if session.transaction_timeout_ms.is_some() {
            self.time_transaction(clock, id);
        }
    }
}
