//! `Invariant::NeverLost`.

use std::collections::BTreeMap;

use super::exactly_once::qos;
use super::stored::is_temporary;
use super::{Checked, Observation, StoreImage, ViolationKind, require};
use crate::domain::{MemberId, Qos};
use crate::engine::{Event, EventKind, Fate, Holder, Loss, MessageCopy, RecordKey, StoreWrite};

#[derive(Clone, Copy)]
struct RedeliveryRule {
    limit: Option<u64>,
    error_member: Option<MemberId>,
}

/// By arrival number, the rule that each message found (RED-9). None where an edit was under way.
#[derive(Clone, Default)]
pub(super) struct LossRules(BTreeMap<u64, Option<RedeliveryRule>>);

impl LossRules {
    /// `store` has not had the step's writes yet.
    pub fn check(&mut self, Event { at_ms, kind }: &Event, store: &StoreImage, step: &Observation) -> Checked {
        if let EventKind::Placed(copy) = kind {
            let spec = &step.topology.members[copy.member];
            let rule = RedeliveryRule { limit: spec.settings.redelivery_limit, error_member: spec.error_member };
            self.0.entry(copy.arrival).or_insert((!step.is_administered).then_some(rule));
        }
        let EventKind::Removed { ref copy, fate } = *kind else { return Ok(()) };
        let is_staged = copy.backlog_key.holder == Holder::Staged;
        let is_allowed = match fate {
            Fate::Acknowledged(_) | Fate::HandedOn => true,
            Fate::RolledBack => is_staged,
            Fate::Expired(_) => copy.message.has_expired(*at_ms) || is_staged,
            Fate::DeadLettered(to) => self.may_give_up(copy, to, step),
            Fate::Lost(loss) => may_lose(copy, loss, store, step),
        };
        require(is_allowed, || ViolationKind::EndedWithoutRule { copy: copy.into(), fate })
    }

    fn may_give_up(&self, copy: &MessageCopy, to: Option<MemberId>, step: &Observation) -> bool {
        self.0.get(&copy.arrival).copied().flatten().is_none_or(|RedeliveryRule { limit, error_member }| {
            let limit = limit.or(copy.message.redelivery_limit.try_into().ok());
            let is_gone = error_member.is_some_and(|id| !step.topology.members.contains(id));
            (to == error_member || is_gone || step.is_administered)
                && limit.is_some_and(|limit| u64::from(copy.message.delivery_count) > limit)
        })
    }
}

fn may_lose(copy: &MessageCopy, loss: Loss, store: &StoreImage, step: &Observation) -> bool {
    let (message, backlog) = (&copy.message, &copy.backlog_key);
    let is_non_durable = matches!(backlog.holder, Holder::NonDurable { .. });
    match loss {
        Loss::SubscriptionFull => {
            step.topology.members[copy.member].settings.subscription_limit.is_some() || step.is_administered
        }
        Loss::NotPersistent => !message.is_persistent() || is_temporary(backlog) || is_non_durable,
        Loss::ReplicaUnreachable => !message.is_persistent(),
        Loss::SubscriptionEnded => {
            let record = RecordKey { backlog_key: backlog.clone(), arrival: 0 };
            let has_ended = store.get(&record).is_none() || step.writes.contains(&StoreWrite::Remove(record));
            is_non_durable || (matches!(backlog.holder, Holder::Durable { .. }) && has_ended)
        }
        Loss::TemporaryDestinationEnded => is_temporary(backlog),
        Loss::AtMostOnce => qos(&step.topology, copy.member, message) == Some(Qos::AtMostOnce),
        Loss::Deleted | Loss::RemovedByEdit => step.is_administered,
        // Such a message has no copy.
        Loss::NoSubscriber | Loss::InBridge => false,
    }
}
