//! `Invariant::Arrives`: within its step, a send or a move arrives, and an arrival makes its copies.

use super::{Checked, Observation, ViolationKind};
use crate::domain::{MemberId, Topology};
use crate::engine::{EventKind, Fate, Holder, Origin, work};
use crate::jms::{Body, Message, MessageId};

#[derive(Clone, Copy, PartialEq)]
enum DueEvent {
    Arrival(MessageId),
    Placement(MemberId, MessageId),
    /// A copy for another member of a replicated topic (DT-5).
    Replica(MemberId, MessageId),
}

#[derive(Clone, Default)]
pub(super) struct DueArrivals(Vec<DueEvent>);

impl DueArrivals {
    pub fn note(&mut self, event: &EventKind, step: &Observation) {
        if let EventKind::Sent { member, message, in_transaction, .. } = event {
            self.0.push(if *in_transaction {
                DueEvent::Placement(*member, message.id)
            } else {
                DueEvent::Arrival(message.id)
            });
        } else if let EventKind::Arrived { member, message, origin } = event {
            self.note_arrival(*member, message, *origin, step);
        } else if let EventKind::Placed(copy) = event {
            let is_replica = matches!(copy.backlog_key.holder, Holder::Forwarder { .. });
            let due = if is_replica { DueEvent::Replica } else { DueEvent::Placement };
            self.settle(due(copy.member, copy.message.id));
        } else if let EventKind::Removed {
            copy,
            fate: Fate::HandedOn | Fate::DeadLettered(Some(_)) | Fate::Expired(Some(_)),
        } = event
        {
            self.0.push(DueEvent::Arrival(copy.message.id));
        }
    }

    fn note_arrival(&mut self, member: MemberId, message: &Message, origin: Origin, step: &Observation) {
        if let (Body::Parts(parts), Origin::Assembly) = (&message.content.body, origin) {
            parts.iter().for_each(|part| self.settle(DueEvent::Arrival(part.id)));
        } else {
            self.settle(DueEvent::Arrival(message.id));
        }
        let spec = &step.topology.members[member];
        let is_part = message.content.properties.get(work::NAME).is_some() && origin != Origin::Assembly;
        let replicated = spec.distributed.map(|id| &step.topology.distributed[id]).filter(|topic| topic.replicated);
        if !spec.is_topic {
            self.0.push(DueEvent::Placement(member, message.id));
        } else if let Some(topic) =
            replicated.filter(|_| !is_part && !step.is_administered && !matches!(origin, Origin::Replica(_)))
        {
            self.0.extend(topic.members.iter().skip(1).map(|_| DueEvent::Replica(member, message.id)));
        }
    }

    fn settle(&mut self, due: DueEvent) {
        if let Some(position) = self.0.iter().position(|&other| other == due) {
            self.0.swap_remove(position);
        }
    }

    pub fn end_step(&mut self, topology: &Topology) -> Checked {
        match self.0.drain(..).next() {
            None => Ok(()),
            Some(DueEvent::Arrival(message)) => Err(ViolationKind::NeverArrived(message)),
            Some(DueEvent::Placement(member, message) | DueEvent::Replica(member, message)) => {
                Err(ViolationKind::NeverPlaced { message, member: topology.members[member].name.clone() })
            }
        }
    }
}
