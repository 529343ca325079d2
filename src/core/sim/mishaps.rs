//! What only a consumer can see go wrong: work that ends unfinished, and a unit-of-order out of its order (REH-4).

use std::rc::Rc;

use crate::domain::{Id, MemberId, ServerId, Topology};
use crate::engine::{AppId, ChunkMap};
use crate::jms::{Message, MessageId};

/// Of one client. Later ones are only counted.
const MOST_NAMED_LOSSES: u64 = 10_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MishapCounts {
    /// Messages that `receive` had acknowledged, and whose work then failed or was cut short.
    pub dropped: u64,
    /// Messages that came for the first time after a later one of their unit-of-order.
    pub out_of_order: u64,
}

/// A client's instance, and the server that it runs inside.
pub(super) type Subscriber = (AppId, u32, Option<ServerId>);

/// A unit is in order within one queue, with all its members, or for one subscriber of a topic.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct UnitLine {
    /// Whether it is distributed, and its id.
    destination: (bool, usize),
    subscriber: Option<Subscriber>,
    unit: Rc<str>,
}

#[derive(Clone, Default)]
pub(super) struct Mishaps {
    /// By `AppId`.
    counts: Vec<MishapCounts>,
    cut_short: ChunkMap<(AppId, MessageId), ()>,
    dropped: ChunkMap<(AppId, MessageId), ()>,
    latest: ChunkMap<UnitLine, MessageId>,
}

impl Mishaps {
    pub fn of(&self, app: AppId) -> MishapCounts {
        self.counts.get(app.0 as usize).copied().unwrap_or_default()
    }

    fn counts_mut(&mut self, app: AppId) -> &mut MishapCounts {
        self.counts.resize(self.counts.len().max(app.0 as usize + 1), MishapCounts::default());
        &mut self.counts[app.0 as usize]
    }

    pub fn note_dropped(&mut self, app: AppId, message: MessageId) {
        self.counts_mut(app).dropped += 1;
        if self.of(app).dropped <= MOST_NAMED_LOSSES {
            self.dropped.insert((app, message), ());
        }
    }

    pub fn has_dropped(&self, app: AppId, message: MessageId) -> bool {
        self.dropped.get(&(app, message)).is_some()
    }

    pub fn note_cut_short(&mut self, app: AppId, message: MessageId) {
        self.cut_short.insert((app, message), ());
    }

    pub fn was_cut_short(&self, app: AppId, message: MessageId) -> bool {
        self.cut_short.get(&(app, message)).is_some()
    }

    /// Messages are numbered in the order of their sends.
    pub fn note_order(&mut self, topology: &Topology, member: MemberId, reader: Subscriber, message: &Message) {
        let (Some(unit), spec) = (message.content.unit_of_order.clone(), &topology.members[member]) else { return };
        let destination = spec.distributed.map_or((false, member.index()), |id| (true, id.index()));
        let line = UnitLine { destination, subscriber: spec.is_topic.then_some(reader), unit };
        match self.latest.get_mut(&line) {
            None => self.latest.insert(line, message.id),
            Some(latest) if *latest <= message.id => *latest = message.id,
            Some(_) => self.counts_mut(reader.0).out_of_order += u64::from(message.delivery_count == 1),
        }
    }
}
