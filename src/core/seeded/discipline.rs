//! Units-of-order stay in order, transactions are atomic, and quotas hold.

use std::collections::BTreeMap;

use super::custody::{Custody, Whereabouts, key};
use super::{Verdict, ensure};
use crate::domain::catalog::client as attr;
use crate::domain::{Kind, ResourceKey};
use crate::engine::{AppId, EventKind, Fate, Holder, MessageCopy, Origin, RecordKey, ReturnCause};
use crate::sim::Simulation;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Open,
    /// Another part of its transaction has been undone.
    Doomed,
    /// Another part of its transaction has been committed.
    Due,
}

#[derive(Default)]
pub(super) struct Discipline {
    /// The open work of applications that have one transacted session.
    transactions: BTreeMap<RecordKey, (AppId, Part)>,
    /// The sender of the uncommitted message that is placed next.
    staging: Option<AppId>,
}

fn acknowledges(simulation: &Simulation, app: AppId, mode: &str) -> bool {
    let consumer = simulation.model().get(&ResourceKey::new(Kind::Consumer, &simulation.client_name(app)));
    consumer.is_some_and(|consumer| consumer.attributes.is(&attr::ACKNOWLEDGE_MODE, mode))
}

impl Discipline {
    /// `custody` has not seen this event yet.
    pub fn see(&mut self, event: &EventKind, custody: &Custody, simulation: &Simulation) -> Verdict {
        check_order(event, custody, simulation)?;
        check_quota(event, custody, simulation)?;
        match event {
            // A bean's sessions share an application, so their transactions cannot be told apart.
            &EventKind::Sent { app, in_transaction: true, .. } => {
                self.staging = (&*simulation.client_name(app) != "bean").then_some(app)
            }
            EventKind::Placed(copy) => {
                self.transactions.extend(self.staging.take().map(|app| (key(copy), (app, Part::Open))))
            }
            EventKind::Delivered { copy, app, .. } if acknowledges(simulation, *app, "Transacted") => {
                self.transactions.insert(key(copy), (*app, Part::Open));
            }
            EventKind::Removed { copy, fate } => {
                self.end_part(copy, matches!(fate, Fate::Acknowledged(_) | Fate::HandedOn))?
            }
            EventKind::Returned { copy, cause, .. } if *cause != ReturnCause::Unseen => self.end_part(copy, false)?,
            _ => {}
        }
        Ok(())
    }

    fn end_part(&mut self, copy: &MessageCopy, committed: bool) -> Verdict {
        let Some((app, part)) = self.transactions.remove(&key(copy)) else { return Ok(()) };
        ensure!(
            part != if committed { Part::Doomed } else { Part::Due },
            "atomic",
            "{copy:?} parts from its transaction"
        );
        for (_, other) in self.transactions.values_mut().filter(|(owner, _)| *owner == app) {
            *other = if committed { Part::Due } else { Part::Doomed };
        }
        Ok(())
    }

    pub fn end_step(&self) -> Verdict {
        let left = self.transactions.iter().find(|(_, (_, part))| *part == Part::Due);
        ensure!(left.is_none(), "atomic", "a commit left out {left:?}");
        Ok(())
    }
}

/// When a message of a unit is delivered, all earlier ones are done, and no other is being processed.
/// Only a Dups-Ok consumer may still hold earlier ones, which it has finished but not yet acknowledged.
fn check_order(event: &EventKind, custody: &Custody, simulation: &Simulation) -> Verdict {
    let EventKind::Delivered { copy, app, .. } = event else { return Ok(()) };
    let Some(unit) = &copy.message.content.unit_of_order else { return Ok(()) };
    for (other, whereabouts) in
        custody.copies.values().filter(|(other, _)| other.member == copy.member && other.arrival != copy.arrival)
    {
        let in_line = other.backlog_key == copy.backlog_key
            || (other.backlog_key.holder == Holder::Staged
                && copy.backlog_key.holder == Holder::Queue
                && other.message.content.properties.get(crate::engine::work::NAME).is_none());
        if in_line && other.message.content.unit_of_order.as_ref() == Some(unit) {
            let allowed = match *whereabouts {
                Whereabouts::Delivered(holder) => {
                    holder == *app && other.arrival < copy.arrival && acknowledges(simulation, holder, "Dups-Ok")
                }
                Whereabouts::Pipeline(holder) => holder == *app && other.arrival > copy.arrival,
                Whereabouts::BacklogKey => other.arrival > copy.arrival,
            };
            ensure!(allowed, "unit-of-order", "{copy:?} is delivered while {other:?} is at {whereabouts:?}");
        }
    }
    Ok(())
}

/// Whatever is admitted fits. Error moves skip the quota (RED-7); commits and assemblies were admitted before.
fn check_quota(event: &EventKind, custody: &Custody, simulation: &Simulation) -> Verdict {
    let (EventKind::Sent { member, message, .. }
    | EventKind::Arrived {
        member,
        message,
        origin: Origin::Replica(_) | Origin::ForwardDelay(_) | Origin::StoreAndForward(_),
    }) = event
    else {
        return Ok(());
    };
    let topology = simulation.engine().topology();
    let pool = topology.members[*member].quota;
    let limits = &topology.quotas[pool];
    if limits.messages_maximum.min(limits.bytes_maximum) < i64::MAX as u64 {
        let (messages, bytes) = custody.held_by(|other| topology.members[other].quota == pool);
        let fits = messages < limits.messages_maximum && bytes + u64::from(message.size_bytes) <= limits.bytes_maximum;
        ensure!(fits, "quota", "{event:?} on top of {messages} messages and {bytes} bytes, under {limits:?}");
    }
    Ok(())
}
