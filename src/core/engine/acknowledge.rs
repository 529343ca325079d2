//! The end of a delivery: acknowledgement, or return, redelivery delay and the error destination.

use super::backlog::{Backlog, Entry};
use super::member::CopyState;
use super::session::{Held, closed};
use super::{
    AppId, BacklogId, Engine, EventKind, Fate, Layer, Loss, Origin, Repeat, ReturnCause, SessionId, SessionMode,
};
use crate::domain::{MemberId, Operation};
use crate::jms::{Exception, JmsResult, Message, MessageId};
use crate::rule::Rule;

/// ACK-3.
const LAZY_BATCH: usize = 3;

impl Engine {
    /// `JMSContext.acknowledge`: covers all that the session has delivered, and only in client mode (ACK-2).
    pub fn acknowledge(&mut self, id: SessionId) -> JmsResult<()> {
        if self.usable_session(id)?.mode == SessionMode::Client {
            self.acknowledge_all(id);
        }
        Ok(())
    }

    /// `Message.acknowledge`: the same, unless the factory's policy stops it at that message (ACK-8).
    pub fn acknowledge_message(&mut self, id: SessionId, message: MessageId) -> JmsResult<()> {
        let session = self.usable_session(id)?;
        if !self.connections[session.connection].settings.acknowledges_previous || session.mode != SessionMode::Client {
            return self.acknowledge(id);
        }
        let unacknowledged = &mut self.sessions[id].unacknowledged;
        let position = unacknowledged.iter().position(|held| held.entry.message.id == message);
        let later = unacknowledged.split_off(position.map_or(0, |position| position + 1));
        self.acknowledge_all(id);
        self.sessions[id].unacknowledged = later;
        Ok(())
    }

    /// ACK-4.
    pub fn recover(&mut self, id: SessionId) -> JmsResult<()> {
        let session = self.sessions.get_mut(id).ok_or_else(|| closed("session"))?;
        if session.mode.is_transacted() {
            return Err(
                Exception::IllegalState.because(Rule::ACK_4, "A transacted session rolls back; it cannot recover.")
            );
        }
        let returned = if session.mode == SessionMode::DupsOk {
            // Only the message in hand comes back; the finished ones were just late (ACK-3).
            let in_hand = session.in_hand;
            let returned = session.unacknowledged.pop_if(|held| Some(held.entry.arrival) == in_hand);
            self.acknowledge_all(id);
            returned.into_iter().collect()
        } else {
            std::mem::take(&mut session.unacknowledged)
        };
        self.give_back(id, returned, ReturnCause::Recover);
        Ok(())
    }

    /// How many messages an application has acknowledged or committed.
    pub fn acknowledged_by(&self, app: AppId) -> u64 {
        self.acknowledged.get(app.0 as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn acknowledge_automatically(&mut self, id: SessionId) {
        let session = &mut self.sessions[id];
        if session.mode == SessionMode::Auto
            && session.unacknowledged.len() == 1
            && let Some(held) = session.unacknowledged.pop()
        {
            let app = session.app;
            self.acknowledged[app.0 as usize] += 1;
            self.finish(&held, Fate::Acknowledged(Some(app)));
        } else if session.mode == SessionMode::Auto
            || (session.mode == SessionMode::DupsOk && session.unacknowledged.len() >= LAZY_BATCH)
        {
            self.acknowledge_all(id);
        }
    }

    #[inline(never)]
    pub(super) fn acknowledge_all(&mut self, id: SessionId) {
        let session = &mut self.sessions[id];
        let (app, mut delivered) = (session.app, std::mem::take(&mut session.unacknowledged));
        self.acknowledged[app.0 as usize] += delivered.len() as u64;
        for held in delivered.drain(..) {
            self.finish(&held, Fate::Acknowledged(Some(app)));
        }
        self.sessions[id].unacknowledged = delivered;
    }

    /// Ends a lent copy.
    #[inline(never)]
    pub(super) fn finish(&mut self, held: &Held, fate: Fate) {
        self.backlogs[held.backlog].end_loan(&held.entry.message);
        self.remove(held.backlog, &held.entry, CopyState::Pending, fate);
    }

    /// Returns a session's delivered messages for another delivery.
    pub(super) fn give_back(&mut self, id: SessionId, returned: Vec<Held>, cause: ReturnCause) {
        if returned.is_empty() {
            return;
        }
        let session = &self.sessions[id];
        let (app, delay_ms) = (session.app, session.redelivery_delay_ms);
        // Whatever follows in a unit must not overtake them (UOO-4). An unlimited pipeline is too long to search in vain.
        let mut read =
            session.consumers.iter().filter_map(|&consumer| self.backlogs.get(self.consumers[consumer].backlog));
        if read.any(Backlog::has_any_unit) {
            self.unfetch(id, |held| held.entry.message.content.unit_of_order.is_some());
        }
        let session = &mut self.sessions[id];
        let is_full = session.pipeline.len() as u64 >= session.messages_maximum;
        if let Some(newest) = is_full.then(|| session.pipeline.pop_back()).flatten() {
            self.put_back(newest, Some(app), ReturnCause::Unseen, 0);
        }
        for held in returned {
            self.put_back(held, Some(app), cause, delay_ms);
        }
        self.wake_consumers_of(id);
    }

    /// Takes unseen messages out of a pipeline and returns them, uncounted (RED-8).
    pub(super) fn unfetch(&mut self, id: SessionId, wanted: impl Fn(&Held) -> bool) {
        let session = &mut self.sessions[id];
        if session.pipeline.iter().any(&wanted) {
            let app = session.app;
            let (unfetched, kept) = std::mem::take(&mut session.pipeline).into_iter().partition(&wanted);
            session.pipeline = kept;
            for held in unfetched {
                self.put_back(held, Some(app), ReturnCause::Unseen, 0);
            }
            self.wake_consumers_of(id);
        }
    }

    pub(super) fn put_back(&mut self, held: Held, app: Option<AppId>, cause: ReturnCause, session_delay_ms: u64) {
        let id = held.backlog;
        if self.backlogs[id].ended {
            return self.finish(&held, Fate::Lost(Loss::SubscriptionEnded));
        }
        let member_id = self.backlogs[id].member;
        let member = &self.members[member_id];
        if cause != ReturnCause::Unseen && self.is_out_of_redeliveries(member_id, &held.entry) {
            return self.dead_letter(held);
        }
        // RED-1 and RED-2; a listener that throws gets the message straight back (ACK-5).
        let delayed = matches!(cause, ReturnCause::Rollback | ReturnCause::Recover | ReturnCause::TimedOut);
        let (delay_ms, delay_by) = match member.spec.settings.redelivery_delay_ms {
            _ if !delayed => (0, None),
            Some(delay_ms) => (delay_ms, Some(Layer::Destination)),
            None => {
                let session = self.consumers.get(held.consumer).map(|consumer| &self.sessions[consumer.session]);
                (session_delay_ms, session.map(|session| session.redelivery_delay_by))
            }
        };
        let delay_by = delay_by.filter(|_| delay_ms > 0);
        let hidden = delay_ms > 0 || member.is_paused(Operation::Insertion);
        if cause != ReturnCause::Unseen {
            self.members[member_id].repeats_due.insert((id, held.entry.arrival), Repeat::Returned(cause));
        }
        self.emit(|engine| EventKind::Returned { copy: engine.copy(id, &held.entry), app, cause, delay_ms, delay_by });
        let message = held.entry.message.clone();
        self.shelve(id, held.entry, hidden.then_some(self.now_ms + delay_ms));
        self.backlogs[id].end_loan(&message);
        self.mark_dirty(id);
    }

    /// A copy goes out. If that is a repeat, the ledger counts it now, under the reason why the copy came back.
    #[inline(never)]
    pub(super) fn count_repeat(&mut self, id: BacklogId, arrival: u64, otherwise: Option<Repeat>) {
        let due = self.members[self.backlogs[id].member].repeats_due.remove(&(id, arrival));
        if let Some(why) = due.or(otherwise) {
            *self.ledger.repeated.entry(why).or_default() += 1;
        }
    }

    pub(super) fn is_out_of_redeliveries(&self, member: MemberId, Entry { arrival, message }: &Entry) -> bool {
        self.redelivery_limit(member, *arrival, message)
            .is_some_and(|(limit, _)| u64::from(message.delivery_count) > limit)
    }

    pub(super) fn dead_letter(&mut self, held: Held) {
        let member = self.backlogs[held.backlog].member;
        let to = self.error_member_of(member, held.entry.arrival).filter(|&to| self.takes_error_move(to));
        self.finish(&held, Fate::DeadLettered(to));
        if let Some(to) = to {
            self.move_to_error(member, to, held.entry.message);
        }
    }

    fn shelve(&mut self, id: BacklogId, entry: Entry, hidden_until_ms: Option<u64>) {
        let member = self.backlogs[id].member;
        if entry.message.expiration_ms != 0 {
            self.note_expiration(member, entry.message.expiration_ms);
        }
        match hidden_until_ms {
            Some(due_ms) => self.hold_back(id, entry, due_ms),
            None => {
                self.recount(member, &entry, Some(CopyState::Pending), Some(CopyState::Current));
                self.backlogs[id].insert(entry);
            }
        }
    }

    /// RED-5, RED-7, EXP-2: the error destination takes it whatever its quota, with its own overrides.
    pub(super) fn move_to_error(&mut self, from: MemberId, to: MemberId, message: Message) {
        let fresh = Message { expiration_ms: 0, delivery_count: 0, redelivery_limit: -1, ..message };
        self.hand_on(to, self.with_overrides(to, fresh), Origin::ErrorMove(from));
    }
}
