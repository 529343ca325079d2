//! The end of a delivery: acknowledgement or return, and the way of what has expired or failed too often.

use crate::domain::MemberId;
use crate::engine::destinations::{Backlog, CopyState, ErrorMove, Return};
use crate::engine::sessions::{HeldMessage, closed};
use crate::engine::{AppId, Engine, Origin, ReturnCause, SessionId, SessionMode};
use crate::jms::{Exception, JmsResult, MessageId};
use crate::rule::Rule;

impl Engine {
    /// `JMSContext.acknowledge`: covers all that the session has delivered, and only in client mode (ACK-2).
    pub fn acknowledge(&mut self, id: SessionId) -> JmsResult<()> {
        if self.sessions.usable_session(id)?.mode() == SessionMode::Client {
            self.acknowledge_all(id);
        }
        Ok(())
    }

    /// `Message.acknowledge`: the same, unless the factory's policy stops it at that message (ACK-8).
    pub fn acknowledge_message(&mut self, id: SessionId, message: MessageId) -> JmsResult<()> {
        let session = self.sessions.usable_session(id)?;
        if session.mode() != SessionMode::Client || !self.sessions.connection_of(id).settings().acknowledges_previous {
            return self.acknowledge(id);
        }
        self.acknowledge_oldest(id, session.delivered_through(message));
        Ok(())
    }

    #[inline(always)]
    pub(super) fn acknowledge_automatically(&mut self, id: SessionId) {
        if self.sessions[id].acknowledges_now() {
            self.acknowledge_oldest(id, usize::MAX);
        }
    }

    pub(super) fn acknowledge_all(&mut self, id: SessionId) {
        self.acknowledge_oldest(id, usize::MAX);
    }

    #[inline(always)]
    fn acknowledge_oldest(&mut self, id: SessionId, most: usize) {
        let session = &mut self.sessions[id];
        let (count, app) = (most.min(session.unacknowledged().len()), session.app());
        for held in &session.unacknowledged()[..count] {
            self.destinations.acknowledge(&mut self.env, held.backlog, &held.entry, app);
        }
        session.forget(count);
    }

    /// ACK-4.
    pub fn recover(&mut self, id: SessionId) -> JmsResult<()> {
        let returned = match self.sessions.session(id).ok_or_else(|| closed("session"))?.mode() {
            SessionMode::Transacted | SessionMode::Xa => {
                let text = "A transacted session rolls back; it cannot recover.";
                return Err(Exception::IllegalState.because(Rule::ACK_4, text));
            }
            // Only the message in hand comes back; the finished ones were just late (ACK-3).
            SessionMode::DupsOk => {
                let in_hand = self.sessions[id].take_in_hand();
                self.acknowledge_all(id);
                in_hand
            }
            SessionMode::Auto | SessionMode::Client => self.sessions[id].take_unacknowledged(),
        };
        self.give_back(id, returned, ReturnCause::Recover);
        Ok(())
    }

    /// Returns a session's delivered messages for another delivery.
    pub(super) fn give_back(&mut self, id: SessionId, returned: Vec<HeldMessage>, cause: ReturnCause) {
        if returned.is_empty() {
            return;
        }
        let session = &self.sessions[id];
        let (app, delay_ms) = (Some(session.app()), session.redelivery_delay_ms());
        // Whatever follows in a unit must not overtake them (UOO-4). An unlimited pipeline is too long to search in vain.
        let mut read =
            session.consumers().iter().filter_map(|&id| self.destinations.backlog(self.sessions[id].backlog()));
        if read.any(Backlog::has_any_unit) {
            self.unfetch(id, HeldMessage::is_in_unit);
        }
        if let Some(newest) = self.sessions[id].make_room() {
            self.put_back(newest, app, ReturnCause::Unseen, 0);
        }
        returned.into_iter().for_each(|held| self.put_back(held, app, cause, delay_ms));
        self.wake_consumers_of(id);
    }

    /// Takes unseen messages out of a pipeline and returns them, uncounted (RED-8).
    pub(super) fn unfetch(&mut self, id: SessionId, wanted: impl Fn(&HeldMessage) -> bool) {
        let (unfetched, app) = (self.sessions[id].unfetch(wanted), Some(self.sessions[id].app()));
        if !unfetched.is_empty() {
            unfetched.into_iter().for_each(|held| self.put_back(held, app, ReturnCause::Unseen, 0));
            self.wake_consumers_of(id);
        }
    }

    /// `delay_ms` is the session's redelivery delay.
    pub(super) fn put_back(&mut self, held: HeldMessage, app: Option<AppId>, cause: ReturnCause, delay_ms: u64) {
        let consumer = self.sessions.consumer(held.consumer);
        let delay_by = consumer.map(|consumer| self.sessions[consumer.session()].redelivery_delay_by());
        let how = Return { app, cause, delay_ms, delay_by };
        let moved = self.destinations.put_back(&mut self.env, held.backlog, held.entry, how);
        self.move_to_error(moved);
    }

    pub(super) fn move_to_error(&mut self, moved: Option<ErrorMove>) {
        if let Some(ErrorMove { from, to, message }) = moved {
            self.hand_on(to, message, Origin::ErrorMove(from));
        }
    }

    pub(super) fn expire_held(&mut self, held: HeldMessage) {
        let moved = self.destinations.expire_lent(&mut self.env, held.backlog, held.entry);
        self.move_to_error(moved);
    }

    /// EXP-3.
    pub(super) fn scan_for_expired(&mut self, id: MemberId) {
        for backlog in self.destinations.begin_scan(id) {
            for (entry, state) in self.destinations.take_expired(&mut self.env, backlog) {
                let moved = self.destinations.expire(&mut self.env, backlog, entry, state);
                self.move_to_error(moved);
            }
            self.destinations.wake_backlog(&mut self.env, backlog);
        }
    }

    /// UOW-4.
    pub(super) fn expire_incomplete_work(&mut self, id: MemberId) {
        let staging = self.destinations[id].staging();
        for entry in self.destinations.take_overdue_parts(id, self.env.now_ms()) {
            let moved = self.destinations.expire(&mut self.env, staging, entry, CopyState::Pending);
            self.move_to_error(moved);
        }
        self.destinations.schedule_incomplete_work(&mut self.env, id);
    }
}
