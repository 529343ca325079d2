//! `Invariant::OnTime` (MSG-11, MSG-12).

use super::{Checked, ViolationKind, require};
use crate::engine::{Event, EventKind};

pub(super) fn check(Event { at_ms, kind }: &Event) -> Checked {
    let EventKind::Delivered { copy, .. } = kind else { return Ok(()) };
    require(copy.message.delivery_time_ms <= *at_ms, || ViolationKind::DeliveredEarly(copy.into()))?;
    require(!copy.message.has_expired(*at_ms), || ViolationKind::DeliveredExpired(copy.into()))
}
