//! From backlogs into sessions' pipelines, and from there to listeners (QUE-1, FLOW-5, CON-7).

use crate::engine::destinations::{BacklogEntry, BacklogKind};
use crate::engine::ids::BacklogId;
use crate::engine::sessions::HeldMessage;
use crate::engine::{ConsumerId, Engine, EventKind, Notice, ReturnCause, SessionId};
use crate::jms::Message;

impl Engine {
    pub(super) fn dispatch(&mut self, id: BacklogId) {
        let Some(backlog) = self.destinations.begin_dispatch(id) else { return };
        let member = backlog.member();
        match *backlog.kind() {
            BacklogKind::Queue => {
                self.deal(id);
                self.forward_if_idle(member);
            }
            BacklogKind::Subscription(_) => self.deal(id),
            BacklogKind::Forwarder(to) => self.forward_replicas(id, member, to),
            BacklogKind::Imported => self.begin_forward(member),
            BacklogKind::Staging => {}
        }
    }

    /// Hands out ready messages, one to each consumer in turn, until none can take more.
    fn deal(&mut self, id: BacklogId) {
        let count = self.destinations[id].consumers().len();
        let (mut turn, mut passed) = (self.destinations[id].turn(), 0);
        while passed < count && self.destinations[id].ready_count() > 0 {
            let place = turn % count;
            (turn, passed) = (place + 1, passed + 1);
            if self.feed(self.destinations[id].consumers()[place]) {
                self.destinations.end_turn(id, place);
                passed = 0;
            }
        }
    }

    /// Fills a session's pipeline after room was made in it.
    #[inline(always)]
    fn refill(&mut self, id: SessionId) {
        let mut place = 0;
        while let Some(&consumer) = self.sessions[id].consumers().get(place) {
            let backlog = self.destinations.backlog(self.sessions[consumer].backlog());
            if backlog.is_some_and(|backlog| backlog.has_spare()) && self.feed(consumer) {
                self.sessions[id].end_turn(place);
                place = 0;
            } else {
                place += 1;
            }
        }
        self.sessions.wake_listener(id);
    }

    /// Lets the session's consumers take whatever they now can.
    pub(super) fn wake_consumers_of(&mut self, id: SessionId) {
        for place in 0..self.sessions[id].consumers().len() {
            let consumer = self.sessions[id].consumers()[place];
            self.destinations.mark_dirty(&mut self.env.clock, self.sessions[consumer].backlog());
            if self.sessions[consumer].is_receiving()
                && let Some(message) = self.receive_prefetched(consumer)
            {
                self.sessions.end_receive(&mut self.env.clock, consumer, Ok(Some(message)));
            }
        }
        self.sessions.wake_listener(id);
    }

    /// Gives a consumer one message, if it has room and there is one.
    fn feed(&mut self, id: ConsumerId) -> bool {
        let has_room = self.sessions.lacks_room(&self.sessions[id]).is_none();
        let Some(entry) = has_room.then(|| self.take_for(id)).flatten() else { return false };
        self.push(id, entry);
        true
    }

    /// Lends a consumer its next message.
    #[inline(always)]
    pub(super) fn take_for(&mut self, id: ConsumerId) -> Option<BacklogEntry> {
        let consumer = &self.sessions[id];
        let (backlog, index) = (consumer.backlog(), consumer.selector_index());
        let claimant = self.sessions[consumer.session()].claimant();
        loop {
            match self.destinations.lend_next(&mut self.env, backlog, index, claimant) {
                Ok(entry) => return entry,
                Err(moved) => self.move_to_error(Some(moved)),
            }
        }
    }

    /// Gives a lent message to a waiting `receive`, or puts it in the pipeline.
    #[inline(always)]
    pub(super) fn push(&mut self, id: ConsumerId, entry: BacklogEntry) {
        let consumer = &self.sessions[id];
        let (session, backlog) = (consumer.session(), consumer.backlog());
        let mut held = HeldMessage { backlog, consumer: id, entry, available_ms: 0 };
        if consumer.is_receiving() {
            let message = self.deliver_to_receive(held);
            return self.sessions.end_receive(&mut self.env.clock, id, Ok(Some(message)));
        }
        if !self.network.is_instant() {
            held.available_ms = self.now_ms() + self.travel_ms(session, self.destinations[backlog].member());
        }
        self.env.emit(|| EventKind::Prefetched {
            copy: self.destinations[backlog].describe(&held.entry),
            app: self.sessions[session].app(),
        });
        self.sessions.prefetch(&self.destinations, session, held);
    }

    #[inline(always)]
    pub(super) fn begin_listener(&mut self, id: SessionId) -> Option<Notice> {
        let held = self.sessions.begin_listener(&mut self.env.clock, id)?;
        if held.entry.message.has_expired(self.now_ms()) {
            self.expire_held(held);
            self.refill(id);
            return None;
        }
        let (app, instance, consumer) = (self.sessions[id].app(), self.sessions[id].instance(), held.consumer);
        Some(Notice::Message { app, instance, session: id, consumer, message: self.deliver(id, held) })
    }

    /// The application sees the message.
    #[inline(always)]
    pub(super) fn deliver(&mut self, id: SessionId, mut held: HeldMessage) -> Message {
        self.note_delivery(id, &mut held);
        let message = held.entry.message.clone();
        self.sessions.add_delivered(&mut self.env.clock, id, held);
        message
    }

    #[inline(always)]
    pub(super) fn note_delivery(&mut self, id: SessionId, held: &mut HeldMessage) {
        self.destinations.count_delivery(&mut self.env, held.backlog, self.sessions[id].app(), &mut held.entry);
        self.env.emit(|| EventKind::Delivered {
            copy: self.destinations[held.backlog].describe(&held.entry),
            app: self.sessions[id].app(),
            via: self.sessions.connection_of(id).server(),
        });
        if self.env.journal.interest().events {
            self.tell_of_consumer(held.consumer, crate::engine::ConsumerStep::Given(held.entry.arrival));
        }
    }

    /// `onMessage` has returned or thrown (ACK-1, ACK-5).
    pub fn end_listener(&mut self, id: SessionId, threw: bool) {
        if !self.sessions.session(id).is_some_and(|session| session.is_in_listener()) {
            return;
        }
        let session = &mut self.sessions[id];
        let failed = (threw && session.mode().acknowledges_by_itself()).then(|| session.take_in_hand());
        session.end_listener();
        match failed {
            Some(failed) => self.give_back(id, failed, ReturnCause::ListenerThrew),
            None => self.acknowledge_automatically(id),
        }
        self.refill(id);
        self.sessions.recheck_waiting_calls(&mut self.env.clock);
    }
}
