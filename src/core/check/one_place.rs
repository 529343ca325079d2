//! `Invariant::OnePlace`.

use super::CopyLocation::{Backlog, Delivered, Pipeline};
use super::copies::subject;
use super::{Checked, Copies, ViolationKind, require};
use crate::engine::{EventKind, Fate};

pub(super) fn check(event: &EventKind, copies: &Copies) -> Checked {
    let Some(copy) = subject(event) else { return Ok(()) };
    let is_placed = matches!(event, EventKind::Placed(_));
    let Some(tracked) = copies.find(copy) else { return require(is_placed, || ViolationKind::Absent(copy.into())) };
    require(!is_placed, || ViolationKind::PlacedTwice(copy.into()))?;
    let location = tracked.location;
    let is_possible = match (event, location) {
        (EventKind::Prefetched { .. } | EventKind::Delivered { .. }, Backlog) => true,
        (EventKind::Delivered { app, .. }, Pipeline(holder)) => *app == holder,
        (EventKind::Returned { app, .. }, Pipeline(holder) | Delivered(holder)) => *app == Some(holder),
        (EventKind::Removed { fate: Fate::Acknowledged(app), .. }, _) => app.map(Delivered) == Some(location),
        _ => matches!(event, EventKind::Removed { .. }),
    };
    require(is_possible, || ViolationKind::WrongLocation { copy: copy.into(), location })?;
    let (before, after) = (tracked.copy.message.delivery_count, copy.message.delivery_count);
    require(!matches!(event, EventKind::Delivered { .. }) || after == before + 1, || ViolationKind::Miscounted {
        copy: copy.into(),
        before,
        after,
    })
}
