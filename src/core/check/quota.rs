//! `Invariant::Quota`. Error moves skip the quota (RED-7); commits and assemblies were admitted before.

use super::{Checked, Copies, ViolationKind, require};
use crate::domain::Topology;
use crate::engine::{EventKind, Origin};

pub(super) fn check(event: &EventKind, copies: &Copies, topology: &Topology) -> Checked {
    let (EventKind::Sent { member, message, .. }
    | EventKind::Arrived {
        member,
        message,
        origin: Origin::Replica(_) | Origin::ForwardDelay(_) | Origin::StoreAndForward(_),
    }) = event
    else {
        return Ok(());
    };
    let spec = &topology.members[*member];
    let quota = &topology.quotas[spec.quota];
    let (messages, bytes) = copies.held_by(|other| topology.members[other].quota == spec.quota);
    let fits = messages < quota.messages_maximum && bytes + u64::from(message.size_bytes) <= quota.bytes_maximum;
    require(fits, || ViolationKind::OverQuota { message: message.id, member: spec.name.clone(), messages, bytes })
}
