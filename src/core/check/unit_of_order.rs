//! `Invariant::UnitOfOrder`: when a message of a unit is delivered, all earlier ones are done, and no other is being
//! processed. Only a consumer that acknowledges late may still hold earlier ones itself.

use super::{Checked, Copies, CopyLocation, Observation, TrackedCopy, ViolationKind, require};
use crate::engine::{EventKind, Holder, MessageCopy, work};

pub(super) fn check(event: &EventKind, copies: &Copies, step: &Observation) -> Checked {
    let EventKind::Delivered { ref copy, app, .. } = *event else { return Ok(()) };
    if copy.message.content.unit_of_order.is_none() {
        return Ok(());
    }
    copies.iter().filter(|other| is_in_line(copy, &other.copy)).try_for_each(|tracked| {
        let TrackedCopy { copy: other, location, xid, .. } = tracked;
        let is_later = other.arrival > copy.arrival;
        let is_allowed = match *location {
            // A prepared transaction keeps its units even from the session that it came from (UOO-3).
            CopyLocation::Delivered(holder) => {
                holder == app && !is_later && xid.is_none() && step.session_use(app).acknowledges_late
            }
            CopyLocation::Pipeline(holder) => holder == app && is_later,
            CopyLocation::Backlog => is_later,
        };
        require(is_allowed, || ViolationKind::OutOfOrder {
            copy: copy.into(),
            other: other.message.id,
            location: *location,
        })
    })
}

/// An uncommitted send already has its place in a queue's unit (UOO-5).
fn is_in_line(copy: &MessageCopy, other: &MessageCopy) -> bool {
    let content = &other.message.content;
    other.member == copy.member
        && other.arrival != copy.arrival
        && content.unit_of_order == copy.message.content.unit_of_order
        && (other.backlog_key == copy.backlog_key
            || (other.backlog_key.holder == Holder::Staged
                && copy.backlog_key.holder == Holder::Queue
                && content.properties.get(work::NAME).is_none()))
}
