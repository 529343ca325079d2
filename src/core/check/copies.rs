//! Where every copy of a message is, worked out from events alone. It judges nothing.

use std::collections::BTreeMap;
use std::rc::Rc;

use strum::Display;

use crate::domain::MemberId;
use crate::engine::{AppId, BacklogKey, EventKind, MessageCopy, RecordKey};

#[derive(Clone, Copy, Debug, PartialEq, Display)]
pub enum CopyLocation {
    #[strum(to_string = "waiting")]
    Backlog,
    #[strum(to_string = "in a pipeline")]
    Pipeline(AppId),
    #[strum(to_string = "with a consumer")]
    Delivered(AppId),
}

#[derive(Clone, Debug)]
pub struct TrackedCopy {
    /// As its last event had it.
    pub copy: MessageCopy,
    pub location: CopyLocation,
    /// Unlike its key, this outlasts a rename.
    pub(super) number: u64,
    /// The prepared transaction that its record names.
    pub(super) xid: Option<Rc<str>>,
}

#[derive(Clone, Default)]
pub struct Copies {
    /// A topic message has several copies under one arrival number.
    by_arrival: BTreeMap<u64, Vec<TrackedCopy>>,
    /// Messages and bytes.
    held: BTreeMap<MemberId, (u64, u64)>,
    placed: u64,
}

pub(super) fn key_of(copy: &MessageCopy) -> RecordKey {
    RecordKey { backlog_key: copy.backlog_key.clone(), arrival: copy.arrival }
}

/// The copy that an event places, moves or removes.
pub(super) fn subject(event: &EventKind) -> Option<&MessageCopy> {
    let (EventKind::Placed(copy)
    | EventKind::Prefetched { copy, .. }
    | EventKind::Delivered { copy, .. }
    | EventKind::Returned { copy, .. }
    | EventKind::Removed { copy, .. }) = event
    else {
        return None;
    };
    Some(copy)
}

impl TrackedCopy {
    pub fn key(&self) -> RecordKey {
        key_of(&self.copy)
    }
}

impl Copies {
    /// In the order of arrival.
    pub fn iter(&self) -> impl Iterator<Item = &TrackedCopy> {
        self.by_arrival.values().flatten()
    }

    /// Messages and bytes. A topic message counts once on its member, however many copies it has.
    pub fn held_by(&self, members: impl Fn(MemberId) -> bool) -> (u64, u64) {
        let held = self.held.iter().filter(|&(&member, _)| members(member));
        held.fold((0, 0), |(messages, bytes), (_, more)| (messages + more.0, bytes + more.1))
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut TrackedCopy> {
        self.by_arrival.values_mut().flatten()
    }

    pub(super) fn get(&self, backlog: &BacklogKey, arrival: u64) -> Option<&TrackedCopy> {
        self.by_arrival.get(&arrival)?.iter().find(|tracked| *tracked.copy.backlog_key == *backlog)
    }

    pub(super) fn get_mut(&mut self, backlog: &BacklogKey, arrival: u64) -> Option<&mut TrackedCopy> {
        self.by_arrival.get_mut(&arrival)?.iter_mut().find(|tracked| *tracked.copy.backlog_key == *backlog)
    }

    pub(super) fn find(&self, copy: &MessageCopy) -> Option<&TrackedCopy> {
        self.get(&copy.backlog_key, copy.arrival)
    }

    /// The number that it has, or will have once it is placed.
    pub(super) fn number_of(&self, copy: &MessageCopy) -> u64 {
        self.find(copy).map_or(self.placed, |tracked| tracked.number)
    }

    pub(super) fn apply(&mut self, event: &EventKind) {
        match *event {
            EventKind::Placed(ref copy) => self.put(copy, CopyLocation::Backlog),
            EventKind::Prefetched { ref copy, app } => self.put(copy, CopyLocation::Pipeline(app)),
            EventKind::Delivered { ref copy, app, .. } => self.put(copy, CopyLocation::Delivered(app)),
            EventKind::Returned { ref copy, .. } => self.put(copy, CopyLocation::Backlog),
            EventKind::Removed { ref copy, .. } => self.remove(copy),
            EventKind::Routed { .. }
            | EventKind::Sent { .. }
            | EventKind::SendBlocked { .. }
            | EventKind::SendFailed { .. }
            | EventKind::Arrived { .. }
            | EventKind::Seeded { .. }
            | EventKind::Consumer(_)
            | EventKind::Unclaimed { .. }
            | EventKind::Bridged { .. }
            | EventKind::ServerChanged { .. }
            | EventKind::JmsServerChanged { .. }
            | EventKind::StoreChanged { .. }
            | EventKind::SideChanged { .. }
            | EventKind::LinkChanged { .. }
            | EventKind::Log(_) => {}
        }
    }

    fn put(&mut self, copy: &MessageCopy, location: CopyLocation) {
        if let Some(tracked) = self.get_mut(&copy.backlog_key, copy.arrival) {
            (tracked.copy, tracked.location, tracked.xid) = (copy.clone(), location, None);
            return;
        }
        let siblings = self.by_arrival.entry(copy.arrival).or_default();
        if siblings.is_empty() {
            let (messages, bytes) = self.held.entry(copy.member).or_default();
            *messages += 1;
            *bytes += u64::from(copy.message.size_bytes);
        }
        siblings.push(TrackedCopy { copy: copy.clone(), location, number: self.placed, xid: None });
        self.placed += 1;
    }

    fn remove(&mut self, copy: &MessageCopy) {
        let Some(siblings) = self.by_arrival.get_mut(&copy.arrival) else { return };
        siblings.retain(|tracked| tracked.copy.backlog_key != copy.backlog_key);
        if siblings.is_empty() {
            self.by_arrival.remove(&copy.arrival);
            let (messages, bytes) = self.held.entry(copy.member).or_default();
            *messages = messages.saturating_sub(1);
            *bytes = bytes.saturating_sub(copy.message.size_bytes.into());
        }
    }
}
