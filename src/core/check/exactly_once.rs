//! `Invariant::ExactlyOnce` (SAF-3).

use std::collections::BTreeSet;

use super::{Checked, ViolationKind, require};
use crate::domain::{MemberId, Qos, Topology};
use crate::engine::{EventKind, Origin};
use crate::jms::{Message, MessageId};

#[derive(Clone, Default)]
pub(super) struct ForwardedMessages(BTreeSet<MessageId>);

impl ForwardedMessages {
    pub fn check(&mut self, event: &EventKind, topology: &Topology) -> Checked {
        let EventKind::Arrived { message, origin: Origin::StoreAndForward(from), .. } = event else { return Ok(()) };
        let is_first = self.0.insert(message.id);
        require(is_first || qos(topology, *from, message) == Some(Qos::AtLeastOnce), || {
            ViolationKind::ForwardedTwice(message.id)
        })
    }
}

/// None unless the member is an imported destination.
pub(super) fn qos(topology: &Topology, member: MemberId, message: &Message) -> Option<Qos> {
    let imported = topology.members[member].imported.as_ref()?;
    Some(if message.is_persistent() { imported.persistent_qos } else { imported.non_persistent_qos })
}
