//! A confirmed message is never lost without a rule that allows it, and exactly-once forwarding never repeats.

use std::collections::{BTreeMap, BTreeSet};

use super::{Verdict, ensure};
use crate::domain::{MemberId, Qos, Topology};
use crate::engine::{Event, EventKind, Fate, Holder, Loss, MessageCopy, Origin, work};
use crate::jms::{Message, MessageId};

/// Something that must still happen within the step.
#[derive(Debug, PartialEq)]
enum Debt {
    Arrival(MessageId),
    Copy(MemberId, MessageId),
    Replica(MemberId, MessageId),
}

type Policy = (Option<u64>, Option<MemberId>);

#[derive(Default)]
pub(super) struct Durability {
    debts: Vec<Debt>,
    forwarded: BTreeSet<MessageId>,
    /// The redelivery limit and error destination that each arrival found (RED-9), unless an edit was under way.
    policies: BTreeMap<(MemberId, u64), Option<Policy>>,
    /// Whether the script edited the domain or deleted messages in this step.
    pub administered: bool,
}

fn qos(topology: &Topology, member: MemberId, message: &Message) -> Option<Qos> {
    let imported = topology.members[member].imported.as_ref()?;
    Some(if message.is_persistent() { imported.persistent_qos } else { imported.non_persistent_qos })
}

impl Durability {
    fn pay(&mut self, debt: &Debt) {
        if let Some(position) = self.debts.iter().position(|owed| owed == debt) {
            self.debts.swap_remove(position);
        }
    }

    pub fn see(&mut self, Event { at_ms, kind }: &Event, topology: &Topology) -> Verdict {
        if let EventKind::Placed(MessageCopy { member, arrival, .. }) = *kind {
            let spec = &topology.members[member];
            let policy = (!self.administered).then_some((spec.settings.redelivery_limit, spec.error_member));
            self.policies.entry((member, arrival)).or_insert(policy);
        }
        match kind {
            EventKind::Sent { member, message, in_transaction, .. } => {
                self.debts.push(if *in_transaction {
                    Debt::Copy(*member, message.id)
                } else {
                    Debt::Arrival(message.id)
                });
            }
            EventKind::Arrived { member, message, origin } => {
                match &message.content.body {
                    crate::jms::Body::Parts(parts) if *origin == Origin::Assembly => {
                        parts.iter().for_each(|part| self.pay(&Debt::Arrival(part.id)))
                    }
                    _ => self.pay(&Debt::Arrival(message.id)),
                }
                let spec = &topology.members[*member];
                let is_part = message.content.properties.get(work::NAME).is_some() && *origin != Origin::Assembly;
                let family = spec.distributed.map(|id| &topology.distributed[id]).filter(|family| family.replicated);
                if !spec.is_topic {
                    self.debts.push(Debt::Copy(*member, message.id));
                } else if let Some(family) =
                    family.filter(|_| !is_part && !self.administered && !matches!(origin, Origin::Replica(_)))
                {
                    self.debts.extend(family.members.iter().skip(1).map(|_| Debt::Replica(*member, message.id)));
                }
                if let Origin::StoreAndForward(from) = *origin {
                    let is_first = self.forwarded.insert(message.id);
                    ensure!(
                        is_first || qos(topology, from, message) == Some(Qos::AtLeastOnce),
                        "exactly once",
                        "repeated {message:?}"
                    );
                }
            }
            EventKind::Placed(MessageCopy { member, backlog_key, message, .. })
                if matches!(backlog_key.holder, Holder::Forwarder { .. }) =>
            {
                self.pay(&Debt::Replica(*member, message.id))
            }
            EventKind::Placed(copy) => self.pay(&Debt::Copy(copy.member, copy.message.id)),
            EventKind::Delivered { copy: MessageCopy { message, .. }, .. } => {
                ensure!(!message.has_expired(*at_ms) && message.delivery_time_ms <= *at_ms, "in its time", "{kind:?}");
            }
            EventKind::Removed { copy, fate } => {
                ensure!(self.allows(copy, *fate, *at_ms, topology), "never lost", "{fate:?} for {copy:?}");
                if matches!(fate, Fate::HandedOn | Fate::DeadLettered(Some(_)) | Fate::Expired(Some(_))) {
                    self.debts.push(Debt::Arrival(copy.message.id));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn allows(
        &self,
        MessageCopy { member, backlog_key, arrival, message }: &MessageCopy,
        fate: Fate,
        now_ms: u64,
        topology: &Topology,
    ) -> bool {
        let spec = &topology.members[*member];
        let temporary = backlog_key.destination.starts_with("temporary:");
        let non_durable = matches!(backlog_key.holder, Holder::NonDurable { .. });
        match fate {
            Fate::Acknowledged(_) | Fate::HandedOn => true,
            Fate::RolledBack => backlog_key.holder == Holder::Staged,
            Fate::Expired(_) => message.has_expired(now_ms) || backlog_key.holder == Holder::Staged,
            Fate::DeadLettered(to) => self.policies[&(*member, *arrival)].is_none_or(|(limit, error_member)| {
                let limit = limit.or(message.redelivery_limit.try_into().ok());
                let is_gone = error_member.is_some_and(|id| !topology.members.contains(id));
                (to == error_member || is_gone || self.administered)
                    && limit.is_some_and(|limit| u64::from(message.delivery_count) > limit)
            }),
            Fate::Lost(Loss::SubscriptionFull) => spec.settings.subscription_limit.is_some() || self.administered,
            Fate::Lost(Loss::NotPersistent) => !message.is_persistent() || temporary || non_durable,
            Fate::Lost(Loss::ReplicaUnreachable) => !message.is_persistent(),
            Fate::Lost(Loss::SubscriptionEnded) => non_durable || self.replaces_subscriptions(&backlog_key.holder),
            Fate::Lost(Loss::TemporaryDestinationEnded) => temporary,
            Fate::Lost(Loss::AtMostOnce) => qos(topology, *member, message) == Some(Qos::AtMostOnce),
            Fate::Lost(Loss::Deleted | Loss::RemovedByEdit) => self.administered,
            Fate::Lost(Loss::NoSubscriber) => false,
        }
    }

    /// SUB-8: generated clients ask for `team` on different topics, and a bean's filter changes with an edit.
    fn replaces_subscriptions(&self, holder: &Holder) -> bool {
        matches!(holder, Holder::Durable { name, .. } if matches!(&**name, "team" | "bean"))
    }

    pub fn end_step(&mut self) -> Verdict {
        ensure!(self.debts.is_empty(), "never lost", "still owed: {:?}", self.debts);
        Ok(())
    }
}
