//! The waiting messages of one queue, subscription or forwarder, in delivery order.
//!
//! `ready` holds only what could be delivered now, and each selector in use has an index into it, so taking the next
//! message never passes over others. A unit-of-order has at most its head there.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::arrival::Publisher;
use super::aside::aside;
use super::chunk_map::ChunkMap;
use super::sort::{Rank, rank};
use super::subscription::Subscription;
use super::weight::Scale;
use super::{BacklogKey, ConsumerId};
use crate::domain::{MemberId, SortKey};
use crate::jms::{Message, Selector};

/// One copy of a message.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub arrival: u64,
    pub message: Message,
}

/// Who may take a ready message: anyone, or only the session that holds the rest of its unit (UOO-3).
pub(super) type Lane = u64;
const ANYONE: Lane = 0;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    lane: Lane,
    rank: Rank,
    arrival: u64,
}

#[derive(Clone)]
pub(super) enum Role {
    Queue,
    Subscription(Box<Subscription>),
    Forwarder(MemberId),
    Imported,
    /// Only counts; transactions and units-of-work keep the messages.
    Staging,
}

#[derive(Clone)]
struct Index {
    selector: Selector,
    users: u32,
    matching: ChunkMap<Place, ()>,
}

#[derive(Clone, Default)]
struct Unit {
    lane: Lane,
    lent: u64,
    head: Option<Place>,
}

#[derive(Clone)]
pub(super) struct Backlog {
    pub member: MemberId,
    pub backlog_key: Rc<BacklogKey>,
    pub role: Role,
    /// Whether its persistent messages go to the store.
    pub stored: bool,
    /// A subscription that has ended, kept only until sessions give back what they hold.
    pub ended: bool,
    /// A dispatch is on the task list. While false, no consumer with room has a matching message here.
    pub dirty: bool,
    /// In creation order, with the position of the round-robin (QUE-1).
    pub consumers: Vec<ConsumerId>,
    pub turn: usize,
    /// All copies, and those of them that sessions and transactions hold.
    pub copies: u64,
    pub lent: u64,
    /// In a forwarder: who published each message, kept only for a member with a noLocal subscription.
    pub publishers: ChunkMap<u64, Publisher>,

    keys: Rc<[SortKey]>,
    ready: ChunkMap<Place, Message>,
    indexes: Vec<Option<Index>>,
    /// By due time and arrival.
    delayed: ChunkMap<(u64, u64), Message>,
    units: ChunkMap<Rc<str>, Unit>,
    /// What lies behind each unit's head. None keeps the place of a delayed or uncommitted message (UOO-5).
    ordered: ChunkMap<(Rc<str>, u64), Option<Message>>,
    /// In an imported destination, which keeps no order by unit: how many messages of each wait (SAF-10).
    unit_counts: ChunkMap<Rc<str>, u64>,
}

impl Backlog {
    pub fn new(member: MemberId, backlog_key: BacklogKey, role: Role, stored: bool, keys: Rc<[SortKey]>) -> Self {
        let mut backlog = Self {
            member,
            backlog_key: Rc::new(backlog_key),
            role,
            stored,
            ended: false,
            dirty: false,
            consumers: Vec::new(),
            turn: 0,
            copies: 0,
            lent: 0,
            publishers: ChunkMap::default(),
            keys: Rc::new([]),
            ready: ChunkMap::default(),
            indexes: Vec::new(),
            delayed: ChunkMap::default(),
            units: ChunkMap::default(),
            ordered: ChunkMap::default(),
            unit_counts: ChunkMap::default(),
        };
        backlog.sort_by(keys);
        backlog
    }

    /// Forwarders and SAF agents pass messages on first in, first out; order and delays apply at the far end.
    #[inline]
    pub fn serves_consumers(&self) -> bool {
        matches!(self.role, Role::Queue | Role::Subscription(_))
    }

    pub fn subscription(&self) -> Option<&Subscription> {
        if let Role::Subscription(subscription) = &self.role { Some(subscription) } else { None }
    }

    #[inline]
    pub fn unit_of<'m>(&self, message: &'m Message) -> Option<&'m Rc<str>> {
        message.content.unit_of_order.as_ref().filter(|_| self.serves_consumers())
    }

    /// Whether a new message may go straight to a consumer that has room for it.
    #[inline]
    pub fn can_bypass(&self, message: &Message) -> bool {
        !self.dirty && !self.consumers.is_empty() && self.keys.is_empty() && message.content.unit_of_order.is_none()
    }

    pub fn sorts_before(&self, one: &Entry, other: &Entry) -> bool {
        let order = |entry: &Entry| (rank(&self.keys, entry.arrival, &entry.message), entry.arrival);
        order(one) < order(other)
    }

    pub fn ready_count(&self) -> u64 {
        self.ready.len() as u64
    }

    pub fn weigh(&self, scale: &mut Scale) {
        self.ready.weigh(scale, |message| Some(message));
        self.delayed.weigh(scale, |message| Some(message));
        self.ordered.weigh(scale, Option::as_ref);
        self.units.weigh(scale, |_| None);
        self.unit_counts.weigh(scale, |_| None);
        self.publishers.weigh(scale, |_| None);
        self.indexes.iter().flatten().for_each(|index| index.matching.weigh(scale, |_| None));
    }

    pub fn has_any_unit(&self) -> bool {
        !self.units.is_empty()
    }

    pub fn has_unit(&self, name: &Rc<str>) -> bool {
        self.units.get(name).is_some() || self.unit_counts.get(name).is_some()
    }

    /// Makes a message available, in its place.
    pub fn insert(&mut self, entry: Entry) {
        match self.unit_of(&entry.message).cloned() {
            Some(unit) => self.set_ordered(unit, entry.arrival, Some(entry.message)),
            None => drop(self.make_ready(ANYONE, entry)),
        }
    }

    pub fn delay(&mut self, due_ms: u64, entry: Entry) {
        self.reserve(&entry);
        self.delayed.insert((due_ms, entry.arrival), entry.message);
    }

    pub fn next_due_ms(&self) -> Option<u64> {
        self.delayed.first().map(|&((due_ms, _), _)| due_ms)
    }

    /// The caller inserts it, which fills the place that was kept for it.
    pub fn pop_due(&mut self, now_ms: u64) -> Option<Entry> {
        let &(key, _) = self.delayed.first().filter(|((due_ms, _), _)| *due_ms <= now_ms)?;
        Some(Entry { arrival: key.1, message: self.delayed.remove(&key)? })
    }

    /// Keeps a message's place in its unit.
    pub fn reserve(&mut self, entry: &Entry) {
        if let Some(unit) = self.unit_of(&entry.message) {
            self.set_ordered(unit.clone(), entry.arrival, None);
        }
    }

    pub fn unreserve(&mut self, entry: &Entry) {
        if let Some(unit) = self.unit_of(&entry.message) {
            self.ordered.remove(&(unit.clone(), entry.arrival));
            self.update_unit(unit, |_| {});
        }
    }

    /// The next message for a consumer with this selector index, in a session with this lane.
    #[inline]
    pub fn next_for(&self, index: Option<usize>, lane: Lane) -> Option<Place> {
        match index.and_then(|index| self.indexes[index].as_ref()) {
            Some(index) => self.first_in(&index.matching, lane),
            None => self.first_in(&self.ready, lane),
        }
    }

    #[inline]
    fn first_in<V: Clone>(&self, places: &ChunkMap<Place, V>, lane: Lane) -> Option<Place> {
        let open = places.first().map(|(place, _)| place).filter(|place| place.lane == ANYONE);
        if self.units.is_empty() {
            return open.cloned();
        }
        let own = places.first_from(&Place { lane, rank: None, arrival: 0 }).map(|(place, _)| place);
        let candidates = open.into_iter().chain(own.filter(|place| place.lane == lane));
        candidates.min_by_key(|place| (&place.rank, place.arrival)).cloned()
    }

    /// The first ready message, or the first after a place.
    pub fn ready_after(&self, after: Option<&Place>) -> Option<(Place, Entry)> {
        let (place, message) = match after {
            Some(place) => self.ready.first_from(&Place { arrival: place.arrival + 1, ..place.clone() }),
            None => self.ready.first(),
        }?;
        Some((place.clone(), Entry { arrival: place.arrival, message: message.clone() }))
    }

    /// Takes a ready message out for good.
    pub fn take(&mut self, place: &Place) -> Entry {
        let entry = self.remove_ready(place);
        if let Some(unit) = self.unit_of(&entry.message) {
            self.update_unit(unit, |unit| unit.head = None);
        }
        entry
    }

    pub fn is_expired(&self, place: &Place, now_ms: u64) -> bool {
        self.ready.get(place).is_some_and(|message| message.has_expired(now_ms))
    }

    /// Takes a ready message out for a session, which then holds its unit.
    #[inline]
    pub fn lend(&mut self, place: &Place, lane: Lane) -> Entry {
        let entry = self.remove_ready(place);
        self.lent += 1;
        if let Some(unit) = self.unit_of(&entry.message) {
            self.update_unit(unit, |unit| *unit = Unit { lane, lent: unit.lent + 1, head: None });
        }
        entry
    }

    /// Notes that a transaction, prepared now or found in the store, holds a lent message.
    pub fn lend_to(&mut self, message: &Message, lane: Lane, newly: bool) {
        self.lent += u64::from(newly);
        if let Some(unit) = self.unit_of(message) {
            self.update_unit(unit, |unit| (unit.lane, unit.lent) = (lane, unit.lent + u64::from(newly)));
        }
    }

    /// A lent message was acknowledged or has come back. With the last, its unit is free for anyone (UOO-4).
    #[inline]
    pub fn end_loan(&mut self, message: &Message) {
        self.lent -= 1;
        if let Some(unit) = self.unit_of(message) {
            aside(|| {
                self.update_unit(unit, |unit| {
                    unit.lent -= 1;
                    if unit.lent == 0 {
                        unit.lane = ANYONE;
                    }
                })
            });
        }
    }

    /// Takes out the waiting messages that `wanted` picks, in arrival order, each with whether it was delayed.
    pub fn extract(&mut self, mut wanted: impl FnMut(u64, &Message) -> bool) -> Vec<(Entry, bool)> {
        let mut taken = Vec::new();
        // The clones are cheap, and let the maps change while they are walked.
        let (ready, ordered) = (self.ready.clone(), self.ordered.clone());
        let mut units = Vec::new();
        for (key @ (unit, arrival), message) in ordered.iter() {
            if let Some(message) = message.as_ref().filter(|message| wanted(*arrival, message)) {
                self.ordered.remove(key);
                units.push(unit.clone());
                taken.push((Entry { arrival: *arrival, message: message.clone() }, false));
            }
        }
        for (place, _) in ready.iter().filter(|(place, message)| wanted(place.arrival, message)) {
            taken.push((self.take(place), false));
        }
        for (key, message) in self.delayed.clone().iter().filter(|(key, message)| wanted(key.1, message)) {
            self.delayed.remove(key);
            let entry = Entry { arrival: key.1, message: message.clone() };
            self.unreserve(&entry);
            taken.push((entry, true));
        }
        units.dedup();
        units.iter().for_each(|unit| self.update_unit(unit, |_| {}));
        taken.sort_by_key(|(entry, _)| entry.arrival);
        taken
    }

    pub fn ready(&self) -> impl Iterator<Item = (u64, &Message)> {
        self.ready.iter().map(|(place, message)| (place.arrival, message))
    }

    pub fn behind_heads(&self) -> impl Iterator<Item = (u64, &Message)> {
        self.ordered.iter().filter_map(|((_, arrival), message)| Some((*arrival, message.as_ref()?)))
    }

    /// With due time and arrival.
    pub fn delayed(&self) -> impl Iterator<Item = (u64, u64, &Message)> {
        self.delayed.iter().map(|&((due_ms, arrival), ref message)| (due_ms, arrival, message))
    }

    /// What a browser lists: everything available, in delivery order (QUE-3).
    pub fn snapshot(&self) -> Vec<Message> {
        let mut all: Vec<_> = self.ready().chain(self.behind_heads()).collect();
        all.sort_by_key(|&(arrival, _)| arrival);
        // Keys never reorder within a unit, so a message ranks no higher than the one before it there (UOO-5).
        let mut unit_ranks = BTreeMap::<_, Rank>::new();
        let mut ranked = Vec::new();
        for (arrival, message) in all {
            let mut own = rank(&self.keys, arrival, message);
            if let Some(before) = self.unit_of(message).map(|unit| unit_ranks.entry(unit).or_default()) {
                own = own.max(before.take());
                before.clone_from(&own);
            }
            ranked.push((own, message));
        }
        ranked.sort_by(|(one, _), (other, _)| one.cmp(other));
        ranked.into_iter().map(|(_, message)| message.clone()).collect()
    }

    pub fn sort_by(&mut self, keys: Rc<[SortKey]>) {
        if self.serves_consumers() && self.keys != keys {
            let waiting: Vec<_> = self.ready.iter().map(|(place, _)| place.clone()).collect();
            self.keys = keys;
            for old in waiting {
                let entry = self.remove_ready(&old);
                let unit = self.unit_of(&entry.message).cloned();
                let place = self.make_ready(old.lane, entry);
                if let Some(unit) = unit.and_then(|name| self.units.get_mut(&name)) {
                    unit.head = Some(place);
                }
            }
        }
    }

    /// Starts or shares the index for a consumer's selector.
    pub fn open_index(&mut self, selector: &Selector) -> usize {
        for (slot, index) in self.indexes.iter_mut().enumerate() {
            if let Some(index) = index.as_mut().filter(|index| index.selector.text() == selector.text()) {
                index.users += 1;
                return slot;
            }
        }
        let mut matching = ChunkMap::default();
        self.ready
            .iter()
            .filter(|(_, message)| selector.matches(message))
            .for_each(|(place, _)| matching.insert(place.clone(), ()));
        let slot = self.indexes.iter().position(Option::is_none).unwrap_or(self.indexes.len());
        self.indexes.resize(self.indexes.len().max(slot + 1), None);
        self.indexes[slot] = Some(Index { selector: selector.clone(), users: 1, matching });
        slot
    }

    pub fn close_index(&mut self, slot: usize) {
        self.indexes[slot].take_if(|index| {
            index.users -= 1;
            index.users == 0
        });
    }

    #[inline]
    pub fn index_accepts(&self, slot: Option<usize>, message: &Message) -> bool {
        slot.and_then(|slot| self.indexes[slot].as_ref()).is_none_or(|index| index.selector.matches(message))
    }

    fn make_ready(&mut self, lane: Lane, Entry { arrival, message }: Entry) -> Place {
        let place = Place { lane, rank: rank(&self.keys, arrival, &message), arrival };
        for index in self.indexes.iter_mut().flatten().filter(|index| index.selector.matches(&message)) {
            index.matching.insert(place.clone(), ());
        }
        self.count_in_unit(&message, 1);
        self.ready.insert(place.clone(), message);
        place
    }

    #[inline]
    fn remove_ready(&mut self, place: &Place) -> Entry {
        for index in self.indexes.iter_mut().flatten() {
            index.matching.remove(place);
        }
        let message = self.ready.remove(place).expect("a place names a ready message");
        self.count_in_unit(&message, -1);
        Entry { arrival: place.arrival, message }
    }

    #[inline]
    fn count_in_unit(&mut self, message: &Message, change: i64) {
        if matches!(self.role, Role::Imported)
            && let Some(unit) = &message.content.unit_of_order
        {
            aside(|| {
                let count = self.unit_counts.remove(unit).unwrap_or(0).saturating_add_signed(change);
                if count > 0 {
                    self.unit_counts.insert(unit.clone(), count);
                }
            });
        }
    }

    fn set_ordered(&mut self, unit: Rc<str>, arrival: u64, message: Option<Message>) {
        self.ordered.insert((unit.clone(), arrival), message);
        self.update_unit(&unit, |_| {});
    }

    /// Changes a unit, then makes its oldest message the head, in the lane of whoever holds the unit.
    fn update_unit(&mut self, name: &Rc<str>, change: impl FnOnce(&mut Unit)) {
        let mut unit = self.units.get(name).cloned().unwrap_or_default();
        change(&mut unit);
        let oldest = |ordered: &ChunkMap<(Rc<str>, u64), Option<Message>>| {
            let ((other, arrival), message) = ordered.first_from(&(name.clone(), 0))?;
            (other == name).then_some((*arrival, message.is_some()))
        };
        let mut next = oldest(&self.ordered);
        if let Some(head) =
            unit.head.take_if(|head| head.lane != unit.lane || next.is_some_and(|(arrival, _)| arrival < head.arrival))
        {
            let entry = self.remove_ready(&head);
            self.ordered.insert((name.clone(), entry.arrival), Some(entry.message));
            next = oldest(&self.ordered);
        }
        if let (None, Some((arrival, true))) = (&unit.head, next) {
            let message = self.ordered.remove(&(name.clone(), arrival)).flatten().expect("it was just seen");
            unit.head = Some(self.make_ready(unit.lane, Entry { arrival, message }));
        }
        if unit.head.is_none() && next.is_none() && unit.lent == 0 {
            self.units.remove(name);
        } else {
            self.units.insert(name.clone(), unit);
        }
    }
}
