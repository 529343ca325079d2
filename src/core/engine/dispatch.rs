//! From backlogs into sessions' pipelines, and from there to listeners (QUE-1, FLOW-5, CON-7).

use super::aside::aside;
use super::backlog::{Entry, Role};
use super::member::CopyState;
use super::session::{Held, Session};
use super::timer::{Task, Timer};
use super::{
    BacklogId, ConsumerId, Engine, EventKind, NoRoom, Notice, Repeat, ReturnCause, SessionId, SessionMode, StoreWrite,
};
use crate::jms::Message;

impl Session {
    /// True if its listener has become due for a turn.
    #[inline]
    fn wakes(&mut self) -> bool {
        let wakes = !self.runnable && !self.in_listener && !self.pipeline.is_empty();
        self.runnable |= wakes;
        wakes
    }
}

impl Engine {
    pub(super) fn mark_dirty(&mut self, id: BacklogId) {
        if let Some(backlog) = self.backlogs.get_mut(id).filter(|backlog| !backlog.dirty) {
            backlog.dirty = true;
            self.tasks.push_back(Task::Dispatch(id));
        }
    }

    pub(super) fn dispatch(&mut self, id: BacklogId) {
        let Some(backlog) = self.backlogs.get_mut(id) else { return };
        backlog.dirty = false;
        let member = backlog.member;
        match backlog.role {
            Role::Queue => {
                self.deal(id);
                self.forward_if_idle(member);
            }
            Role::Subscription(_) => self.deal(id),
            Role::Forwarder(to) => self.forward_replicas(id, to),
            Role::Imported => self.begin_forward(member),
            Role::Staging => {}
        }
    }

    /// Hands out ready messages, one to each consumer in turn, until none can take more.
    fn deal(&mut self, id: BacklogId) {
        let count = self.backlogs[id].consumers.len();
        let (mut turn, mut passed) = (self.backlogs[id].turn, 0);
        while passed < count && self.backlogs[id].ready_count() > 0 {
            let consumer = self.backlogs[id].consumers[turn % count];
            turn = turn % count + 1;
            passed += 1;
            if self.feed(consumer) {
                self.backlogs[id].turn = turn;
                passed = 0;
            }
        }
    }

    /// The consumer whose turn it is, among those with room for this message.
    #[inline]
    pub(super) fn next_taker(&mut self, id: BacklogId, message: &Message) -> Option<ConsumerId> {
        let backlog = &self.backlogs[id];
        let count = backlog.consumers.len();
        let start = backlog.turn.min(count);
        for step in start..start + count {
            let turn = if step < count { step } else { step - count };
            let consumer = backlog.consumers[turn];
            if self.has_room(consumer) && backlog.index_accepts(self.consumers[consumer].index, message) {
                self.backlogs[id].turn = turn + 1;
                return Some(consumer);
            }
        }
        None
    }

    #[inline]
    fn has_room(&self, id: ConsumerId) -> bool {
        self.lacks_room(id).is_none()
    }

    #[inline]
    pub(super) fn lacks_room(&self, id: ConsumerId) -> Option<NoRoom> {
        let consumer = &self.consumers[id];
        let session = &self.sessions[consumer.session];
        let ahead = session.pipeline.len() as u64 + u64::from(session.in_listener);
        if !session.started {
            Some(NoRoom::NotStarted)
        } else if consumer.receiving.is_some() {
            None
        } else if !consumer.prefetches {
            Some(NoRoom::NotAsking)
        } else {
            (ahead >= session.messages_maximum).then_some(NoRoom::PipelineFull)
        }
    }

    #[inline(never)]
    fn feed(&mut self, consumer: ConsumerId) -> bool {
        let Some(entry) = self.has_room(consumer).then(|| self.take_for(consumer)).flatten() else { return false };
        self.push(consumer, self.consumers[consumer].backlog, entry);
        true
    }

    /// Lends a consumer its next message. The attempt finds expired ones on the way (EXP-4).
    #[inline]
    pub(super) fn take_for(&mut self, id: ConsumerId) -> Option<Entry> {
        let consumer = &self.consumers[id];
        let (backlog_id, index, lane) = (consumer.backlog, consumer.index, self.sessions[consumer.session].lane);
        loop {
            let backlog = self.backlogs.get_mut(backlog_id)?;
            let member = backlog.member;
            let place = backlog.next_for(index, lane).filter(|_| self.members[member].delivers())?;
            if self.members[member].earliest_expiration_ms <= self.now_ms && backlog.is_expired(&place, self.now_ms) {
                let entry = backlog.take(&place);
                self.expire(backlog_id, entry, CopyState::Current);
                continue;
            }
            let entry = backlog.lend(&place, lane);
            self.recount(member, &entry, Some(CopyState::Current), Some(CopyState::Pending));
            // Its last permitted delivery was cut short by a reload (RED-8).
            if entry.message.delivery_count > 0 && self.is_out_of_redeliveries(member, &entry) {
                self.dead_letter(Held { backlog: backlog_id, consumer: id, entry, available_ms: 0 });
                continue;
            }
            return Some(entry);
        }
    }

    /// Gives a lent message to a waiting `receive`, or puts it in the pipeline.
    #[inline]
    pub(super) fn push(&mut self, id: ConsumerId, backlog: BacklogId, entry: Entry) {
        let consumer = &self.consumers[id];
        let session_id = consumer.session;
        let mut held = Held { backlog, consumer: id, entry, available_ms: 0 };
        if consumer.receiving.is_some() {
            return aside(move || {
                let message = self.deliver_to_receive(session_id, held);
                self.end_receive(id, Ok(Some(message)));
            });
        }
        if self.topology.network_delay_ms > 0 {
            let connection = self.sessions[session_id].connection;
            held.available_ms = self.now_ms + self.travel_ms(connection, self.backlogs[backlog].member);
        }
        self.emit(|engine| EventKind::Prefetched {
            copy: engine.copy(backlog, &held.entry),
            app: engine.sessions[session_id].app,
        });
        // FLOW-7: a bean's pipeline goes first.
        if held.entry.message.delivery_count > 0 && !self.sessions[session_id].of_bean {
            return self.put_back_in_place(session_id, held);
        }
        let session = &mut self.sessions[session_id];
        session.pipeline.push_back(held);
        if session.wakes() {
            self.runnable.push_back(session_id);
        }
    }

    /// A redelivered message keeps its place, ahead of those that were fetched after it (QUE-2).
    #[inline(never)]
    fn put_back_in_place(&mut self, id: SessionId, held: Held) {
        let pipeline = &mut self.sessions[id].pipeline;
        let (order, unit) = (&self.backlogs[held.backlog], &held.entry.message.content.unit_of_order);
        let in_its_unit = |other: &Held| other.entry.message.content.unit_of_order == *unit;
        let earliest = unit.as_ref().and_then(|_| pipeline.iter().rposition(in_its_unit)).map_or(0, |last| last + 1);
        let later = (earliest..pipeline.len()).find(|&slot| order.sorts_before(&held.entry, &pipeline[slot].entry));
        pipeline.insert(later.unwrap_or(pipeline.len()), held);
        self.wake_listener(id);
    }

    /// A dirty backlog is about to be dealt out fairly.
    #[inline]
    fn has_ready(&self, consumer: ConsumerId) -> bool {
        let backlog = self.backlogs.get(self.consumers[consumer].backlog);
        backlog.is_some_and(|backlog| !backlog.dirty && backlog.ready_count() > 0)
    }

    /// Fills a session's pipeline after room was made in it.
    #[inline(never)]
    pub(super) fn refill(&mut self, id: SessionId) {
        let count = self.sessions[id].consumers.len();
        let mut passed = 0;
        while passed < count {
            let consumer = self.sessions[id].consumers[passed];
            if self.has_ready(consumer) && self.feed(consumer) {
                if count > 1 {
                    self.sessions[id].consumers.rotate_left(passed + 1);
                }
                passed = 0;
            } else {
                passed += 1;
            }
        }
    }

    #[inline]
    pub(super) fn wake_listener(&mut self, id: SessionId) {
        if self.sessions.get_mut(id).is_some_and(Session::wakes) {
            self.runnable.push_back(id);
        }
    }

    #[inline]
    pub(super) fn begin_listener(&mut self, id: SessionId) -> Option<Notice> {
        let session = self.sessions.get_mut(id)?;
        session.runnable = false;
        if session.in_listener || !session.started {
            return None;
        }
        let mut next = 0;
        while !self.consumers[session.pipeline.get(next)?.consumer].listens {
            next += 1;
        }
        if session.pipeline[next].available_ms > self.now_ms {
            self.timers.set(Timer::Pipeline(id), session.pipeline[next].available_ms);
            return None;
        }
        let held = if next == 0 { session.pipeline.pop_front() } else { session.pipeline.remove(next) }?;
        if held.entry.message.has_expired(self.now_ms) {
            aside(move || {
                self.expire_held(held);
                self.refill(id);
                self.wake_listener(id);
            });
            return None;
        }
        session.in_listener = true;
        session.in_hand = Some(held.entry.arrival);
        let (app, consumer) = (session.app, held.consumer);
        Some(Notice::Message { app, session: id, consumer, message: self.deliver(id, held) })
    }

    /// The application sees the message, which stays with the session until it is acknowledged.
    #[inline]
    pub(super) fn deliver(&mut self, id: SessionId, mut held: Held) -> Message {
        if held.entry.message.delivery_count > 0 {
            self.count_repeat(held.backlog, held.entry.arrival, Some(Repeat::Earlier));
        }
        held.entry.message.delivery_count = held.entry.message.delivery_count.saturating_add(1);
        self.write(held.backlog, &held.entry, |engine| {
            StoreWrite::Update(engine.record_of(held.backlog, &held.entry, None))
        });
        self.emit(|engine| {
            let session = &engine.sessions[id];
            let via = engine.connections[session.connection].server;
            EventKind::Delivered { copy: engine.copy(held.backlog, &held.entry), app: session.app, via }
        });
        let message = held.entry.message.clone();
        let session = &mut self.sessions[id];
        session.unacknowledged.push(held);
        if session.transaction_timeout_ms.is_some() {
            self.time_transaction(id);
        }
        message
    }

    /// `onMessage` has returned or thrown (ACK-1, ACK-5).
    #[inline(never)]
    pub fn end_listener(&mut self, id: SessionId, threw: bool) {
        let Some(session) = self.sessions.get_mut(id).filter(|session| session.in_listener) else { return };
        session.in_listener = false;
        let in_hand = session.in_hand.take();
        if threw && matches!(session.mode, SessionMode::Auto | SessionMode::DupsOk) {
            let failed = session.unacknowledged.pop_if(|held| Some(held.entry.arrival) == in_hand);
            aside(|| self.give_back(id, failed.into_iter().collect(), ReturnCause::ListenerThrew));
        } else {
            self.acknowledge_automatically(id);
        }
        let session = &self.sessions[id];
        if !session.pipeline.is_empty() || !matches!(*session.consumers, [only] if !self.has_ready(only)) {
            self.refill(id);
            self.wake_listener(id);
        }
        self.recheck_waiting_calls();
    }
}
