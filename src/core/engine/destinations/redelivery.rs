//! A lent copy comes back: its redelivery delay, its limit, and the error destination (RED-1 to RED-9).
//!
//! A message keeps the limit and the error destination that its member had when it arrived (RED-9). Edits are rare and
//! messages many, so the member remembers its earlier settings, by arrival number.

use std::rc::Rc;

use super::{BacklogEntry, Destinations};
use crate::domain::{Member, MemberId, Operation, Severity};
use crate::engine::env::Env;
use crate::engine::ids::{AppId, BacklogId};
use crate::engine::journal::{EventKind, Fate, Layer, Loss, Repeat, ReturnCause};
use crate::engine::stores::EarlierPolicy;
use crate::jms::Message;

/// A message that has left its member, and has yet to arrive at the error destination.
pub struct ErrorMove {
    pub from: MemberId,
    pub to: MemberId,
    pub message: Message,
}

/// Who gives a copy back and why, with the session's redelivery delay.
#[derive(Clone, Copy)]
pub struct Return {
    pub app: Option<AppId>,
    pub cause: ReturnCause,
    pub delay_ms: u64,
    pub delay_by: Option<Layer>,
}

impl Destinations {
    #[must_use]
    pub fn put_back(&mut self, env: &mut Env, id: BacklogId, entry: BacklogEntry, how: Return) -> Option<ErrorMove> {
        let (Return { app, cause, .. }, member_id) = (how, self.backlogs[id].member());
        if self.backlogs[id].ended {
            self.finish(env, id, &entry, Fate::Lost(Loss::SubscriptionEnded));
            return None;
        }
        if cause != ReturnCause::Unseen {
            if self.is_out_of_redeliveries(member_id, &entry) {
                return self.dead_letter(env, id, entry);
            }
            self.expect_repeat(id, entry.arrival, Repeat::Returned(cause));
        }
        let member = &self.members[member_id];
        let (delay_ms, delay_by) = match cause {
            // RED-1, RED-2.
            ReturnCause::Rollback | ReturnCause::Recover | ReturnCause::TimedOut => {
                let overridden = member.spec.settings.redelivery_delay_ms;
                overridden.map_or((how.delay_ms, how.delay_by), |delay_ms| (delay_ms, Some(Layer::Destination)))
            }
            // A listener that throws gets the message straight back (ACK-5).
            ReturnCause::ListenerThrew | ReturnCause::Lost | ReturnCause::Unseen => (0, None),
        };
        let delay_by = delay_by.filter(|_| delay_ms > 0);
        let is_hidden = delay_ms > 0 || member.is_paused(Operation::Insertion);
        env.emit(|| EventKind::Returned { copy: self.backlogs[id].describe(&entry), app, cause, delay_ms, delay_by });
        let message = entry.message.clone();
        self.note_expiration(env, member_id, message.expiration_ms);
        if is_hidden {
            self.hold_back(env, id, entry, env.now_ms() + delay_ms);
        } else {
            self.make_current(env, id, entry);
        }
        self.backlogs[id].end_loan(&message);
        self.mark_dirty(&mut env.clock, id);
        None
    }

    /// The copy's next delivery or forward will be a repeat.
    pub fn expect_repeat(&mut self, id: BacklogId, arrival: u64, why: Repeat) {
        self.members[self.backlogs[id].member()].repeats_due.insert((id, arrival), why);
    }

    /// A copy goes out. If that is a repeat, the ledger counts it now, under the reason why the copy came back.
    pub fn count_repeat(&mut self, env: &mut Env, id: BacklogId, arrival: u64, otherwise: Option<Repeat>) {
        let due = self.members[self.backlogs[id].member()].repeats_due.remove(&(id, arrival));
        due.or(otherwise).into_iter().for_each(|why| env.journal.count_repeat(why));
    }

    pub(super) fn is_out_of_redeliveries(&self, id: MemberId, entry: &BacklogEntry) -> bool {
        let limit = self.redelivery_limit(id, entry.arrival, &entry.message);
        limit.is_some_and(|(limit, _)| u64::from(entry.message.delivery_count) > limit)
    }

    pub(super) fn dead_letter(&mut self, env: &mut Env, id: BacklogId, entry: BacklogEntry) -> Option<ErrorMove> {
        let member = self.backlogs[id].member();
        let to = self.error_destination(env, member, entry.arrival);
        self.finish(env, id, &entry, Fate::DeadLettered(to));
        Some(self.error_move(env, member, to?, entry.message))
    }

    pub(super) fn error_destination(&mut self, env: &mut Env, id: MemberId, arrival: u64) -> Option<MemberId> {
        self.error_member_of(id, arrival).filter(|&to| self.takes_error_move(env, to))
    }

    /// RED-5, RED-7, EXP-2: the error destination takes it whatever its quota, with its own overrides.
    pub(super) fn error_move(&self, env: &Env, from: MemberId, to: MemberId, message: Message) -> ErrorMove {
        let mut message = Message { expiration_ms: 0, delivery_count: 0, redelivery_limit: -1, ..message };
        self.members[to].override_headers(&mut message, env.now_ms());
        ErrorMove { from, to, message }
    }

    /// Gives an existing member its edited settings.
    pub fn respecify(&mut self, env: &mut Env, id: MemberId, spec: &Rc<Member>) {
        let old = std::mem::replace(&mut self.members[id].spec, spec.clone());
        self.note_thresholds(&env.topology, id);
        let (member, through_arrival) = (&mut self.members[id], self.last_arrival);
        let held = member.held().messages;
        let (redelivery_limit, error_member) = (old.settings.redelivery_limit, old.error_member);
        if (redelivery_limit, error_member) == (spec.settings.redelivery_limit, spec.error_member) {
            return;
        }
        if held == 0 {
            member.earlier_policies.clear();
        } else if member.earlier_policies.last().is_none_or(|last| last.through_arrival < through_arrival) {
            member.earlier_policies.push(EarlierPolicy { through_arrival, redelivery_limit, error_member });
            let text = format!(
                "Its new redelivery limit and error destination apply to later messages. Messages that keep the earlier ones: {held}."
            );
            env.log(Severity::Info, spec.name.clone(), text);
        }
    }

    fn earlier_policy(&self, id: MemberId, arrival: u64) -> Option<&EarlierPolicy<MemberId>> {
        let policies = &self.members[id].earlier_policies;
        policies.get(policies.partition_point(|policy| policy.through_arrival < arrival))
    }

    pub fn keeps_earlier_policy(&self, id: MemberId, arrival: u64) -> bool {
        let spec = &self.members[id].spec;
        self.earlier_policy(id, arrival).is_some_and(|policy| {
            policy.redelivery_limit != spec.settings.redelivery_limit
                || self.error_member_of(id, arrival) != spec.error_member
        })
    }

    pub fn redelivery_limit(&self, id: MemberId, arrival: u64, message: &Message) -> Option<(u64, Layer)> {
        let present = self.members[id].spec.settings.redelivery_limit;
        let overridden = self.earlier_policy(id, arrival).map_or(present, |policy| policy.redelivery_limit);
        let own = || message.redelivery_limit.try_into().ok().map(|limit| (limit, Layer::Client));
        overridden.map(|limit| (limit, Layer::Destination)).or_else(own)
    }

    /// The present error destination stands in for an earlier one that is gone.
    fn error_member_of(&self, id: MemberId, arrival: u64) -> Option<MemberId> {
        let spec = &self.members[id].spec;
        let Some(policy) = self.earlier_policy(id, arrival) else { return spec.error_member };
        let is_beside = |&to: &MemberId| self.members[to].exists && self.members[to].spec.jms_server == spec.jms_server;
        Some(policy.error_member?).filter(is_beside).or(spec.error_member)
    }
}
