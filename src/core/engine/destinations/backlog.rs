//! The waiting messages of one queue, subscription or forwarder, in delivery order.
//!
//! `ready` holds only what could be delivered now, and each selector in use has an index into it, so taking the next
//! message never passes over others. A unit-of-order has at most its head there.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::sort::{Rank, rank};
use super::subscription::{Publisher, Subscription};
use crate::domain::{MemberId, SortKey};
use crate::engine::chunk_map::ChunkMap;
use crate::engine::ids::ConsumerId;
use crate::engine::memory::MemoryEstimate;
use crate::engine::stores::BacklogKey;
use crate::jms::{Message, Selector};
use crate::sort::OrderBy;

/// One copy of a message.
#[derive(Clone, Debug)]
pub struct BacklogEntry {
    pub arrival: u64,
    pub message: Message,
}

/// How a copy counts (STAT-1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyState {
    Current,
    Pending,
    /// Pending, and not yet in the store.
    Uncommitted,
}

/// Who may take a ready message: anyone, or only the session that holds the rest of its unit (UOO-3).
pub type Claimant = u64;
const ANYONE: Claimant = 0;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortPosition {
    claimant: Claimant,
    rank: Rank,
    arrival: u64,
}

impl SortPosition {
    pub(super) fn arrival(&self) -> u64 {
        self.arrival
    }
}

#[derive(Clone)]
pub enum BacklogKind {
    Queue,
    Subscription(Box<Subscription>),
    Forwarder(MemberId),
    Imported,
    /// Only counts; transactions and units-of-work keep the messages.
    Staging,
}

#[derive(Clone)]
struct SelectorIndex {
    selector: Selector,
    users: u32,
    matching: ChunkMap<SortPosition, ()>,
}

#[derive(Clone, Default)]
struct UnitOfOrder {
    claimant: Claimant,
    lent: u64,
    head: Option<SortPosition>,
}

#[derive(Clone)]
pub struct Backlog {
    member: MemberId,
    pub(super) key: Rc<BacklogKey>,
    pub(super) kind: BacklogKind,
    /// A subscription that has ended, kept only until sessions give back what they hold.
    pub(super) ended: bool,
    /// A dispatch is due in this instant. While false, no consumer with room has a matching message here.
    pub(super) dirty: bool,
    /// In creation order, with the position of the round-robin (QUE-1).
    consumers: Vec<ConsumerId>,
    pub(super) turn: usize,
    /// All copies, and those of them that sessions and transactions hold.
    pub(super) copies: u64,
    pub(super) lent: u64,
    /// In a forwarder: who published each message, kept only for a member with a noLocal subscription.
    pub(super) publishers: ChunkMap<u64, Publisher>,
    /// By arrival: the copies on the local disk of another machine (WSM-6). They count among `copies` only.
    pub(super) left_behind: ChunkMap<u64, Message>,
    /// The arrival whose body is being read back. Nothing overtakes it (PAGE-6).
    pub(super) paging_in: Option<u64>,
    /// In a sorted backlog: paging has come this far from the end.
    pub(super) paged_from: Option<SortPosition>,

    keys: Rc<[SortKey]>,
    ready: ChunkMap<SortPosition, Message>,
    indexes: Vec<Option<SelectorIndex>>,
    /// By due time and arrival.
    delayed: ChunkMap<(u64, u64), Message>,
    units: ChunkMap<Rc<str>, UnitOfOrder>,
    /// What lies behind each unit's head. None keeps the place of a delayed or uncommitted message (UOO-5).
    ordered: ChunkMap<(Rc<str>, u64), Option<Message>>,
    /// In an imported destination, which keeps no order by unit: how many messages of each wait (SAF-10).
    unit_counts: ChunkMap<Rc<str>, u64>,
}

impl Backlog {
    pub(super) fn new(member: MemberId, key: BacklogKey, kind: BacklogKind, keys: Rc<[SortKey]>) -> Self {
        let mut backlog = Self {
            member,
            key: Rc::new(key),
            kind,
            ended: false,
            dirty: false,
            consumers: Vec::new(),
            turn: 0,
            copies: 0,
            lent: 0,
            publishers: ChunkMap::default(),
            left_behind: ChunkMap::default(),
            paging_in: None,
            paged_from: None,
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

    pub fn member(&self) -> MemberId {
        self.member
    }

    pub fn key(&self) -> &Rc<BacklogKey> {
        &self.key
    }

    pub fn kind(&self) -> &BacklogKind {
        &self.kind
    }

    pub fn consumers(&self) -> &[ConsumerId] {
        &self.consumers
    }

    /// Where among its consumers the round-robin goes on; their count stands for the first.
    pub fn turn(&self) -> usize {
        self.turn
    }

    pub fn has_lent(&self) -> bool {
        self.lent > 0
    }

    /// How many copies no session or transaction holds.
    pub fn waiting_count(&self) -> u64 {
        self.copies - self.lent - self.left_behind.len() as u64
    }

    pub fn delayed_count(&self) -> u64 {
        self.delayed.len() as u64
    }

    pub fn lent_count(&self) -> u64 {
        self.lent
    }

    /// Whether one consumer may help itself. A dirty backlog is about to be dealt out fairly.
    pub fn has_spare(&self) -> bool {
        !self.dirty && !self.ready.is_empty()
    }

    pub fn forwards_to(&self) -> Option<MemberId> {
        if let BacklogKind::Forwarder(to) = self.kind { Some(to) } else { None }
    }

    /// Gives the consumer's selector index. A subscription needs none: it selects when it takes a message in.
    pub(super) fn attach(&mut self, consumer: ConsumerId, selector: Option<&Selector>) -> Option<usize> {
        self.consumers.push(consumer);
        selector.filter(|_| self.subscription().is_none()).map(|selector| self.open_index(selector))
    }

    pub(super) fn detach(&mut self, consumer: ConsumerId, index: Option<usize>) {
        index.into_iter().for_each(|slot| self.close_index(slot));
        if let Some(position) = self.consumers.iter().position(|&other| other == consumer) {
            self.consumers.remove(position);
            self.turn -= usize::from(position < self.turn);
        }
    }

    /// The consumer whose turn it is, among those that `takes` picks.
    #[inline]
    pub(super) fn take_turn(&mut self, takes: impl Fn(ConsumerId, &Self) -> bool) -> Option<ConsumerId> {
        let count = self.consumers.len();
        for step in self.turn..self.turn + count {
            let place = if step < count { step } else { step - count };
            if takes(self.consumers[place], self) {
                self.turn = place + 1;
                return Some(self.consumers[place]);
            }
        }
        None
    }

    /// When a new copy becomes visible here.
    pub fn due_ms(&self, message: &Message) -> u64 {
        if self.serves_consumers() { message.delivery_time_ms } else { 0 }
    }

    /// Forwarders and SAF agents pass messages on first in, first out; order and delays apply at the far end.
    #[inline]
    fn serves_consumers(&self) -> bool {
        matches!(self.kind, BacklogKind::Queue | BacklogKind::Subscription(_))
    }

    pub fn subscription(&self) -> Option<&Subscription> {
        if let BacklogKind::Subscription(subscription) = &self.kind { Some(subscription) } else { None }
    }

    #[inline]
    pub fn unit_of<'m>(&self, message: &'m Message) -> Option<&'m Rc<str>> {
        message.content.unit_of_order.as_ref().filter(|_| self.serves_consumers())
    }

    /// Whether a new message may go straight to a consumer that has room for it.
    #[inline]
    pub(super) fn can_bypass(&self, message: &Message) -> bool {
        !self.dirty
            && !self.consumers.is_empty()
            && self.keys.is_empty()
            && self.paging_in.is_none()
            && message.content.unit_of_order.is_none()
    }

    pub fn sorts_before(&self, one: &BacklogEntry, other: &BacklogEntry) -> bool {
        let order = |entry: &BacklogEntry| (rank(&self.keys, entry.arrival, &entry.message), entry.arrival);
        order(one) < order(other)
    }

    pub fn ready_count(&self) -> u64 {
        self.ready.len() as u64
    }

    pub(super) fn weigh(&self, estimate: &mut MemoryEstimate) {
        self.ready.weigh(estimate, |message| Some(message));
        self.delayed.weigh(estimate, |message| Some(message));
        self.ordered.weigh(estimate, Option::as_ref);
        self.left_behind.weigh(estimate, |message| Some(message));
        self.units.weigh(estimate, |_| None);
        self.unit_counts.weigh(estimate, |_| None);
        self.publishers.weigh(estimate, |_| None);
        self.indexes.iter().flatten().for_each(|index| index.matching.weigh(estimate, |_| None));
    }

    pub fn has_any_unit(&self) -> bool {
        !self.units.is_empty()
    }

    pub fn has_unit(&self, name: &Rc<str>) -> bool {
        self.units.get(name).is_some() || self.unit_counts.get(name).is_some()
    }

    /// Makes a message available, in its place.
    pub(super) fn insert(&mut self, entry: BacklogEntry) {
        match self.unit_of(&entry.message).cloned() {
            Some(unit) => self.set_ordered(unit, entry.arrival, Some(entry.message)),
            None => drop(self.make_ready(ANYONE, entry)),
        }
    }

    pub(super) fn delay(&mut self, due_ms: u64, entry: BacklogEntry) {
        self.reserve(&entry);
        self.delayed.insert((due_ms, entry.arrival), entry.message);
    }

    pub fn next_due_ms(&self) -> Option<u64> {
        self.delayed.first().map(|&((due_ms, _), _)| due_ms)
    }

    /// The caller inserts it, which fills the place that was kept for it.
    pub(super) fn pop_due(&mut self, now_ms: u64) -> Option<BacklogEntry> {
        let &(key, _) = self.delayed.first().filter(|((due_ms, _), _)| *due_ms <= now_ms)?;
        Some(BacklogEntry { arrival: key.1, message: self.delayed.remove(&key)? })
    }

    /// Keeps a message's place in its unit.
    pub(super) fn reserve(&mut self, entry: &BacklogEntry) {
        if let Some(unit) = self.unit_of(&entry.message) {
            self.set_ordered(unit.clone(), entry.arrival, None);
        }
    }

    pub(super) fn unreserve(&mut self, entry: &BacklogEntry) {
        if let Some(unit) = self.unit_of(&entry.message) {
            self.ordered.remove(&(unit.clone(), entry.arrival));
            self.update_unit(unit, |_| {});
        }
    }

    /// The next message for a consumer with this selector index, in a session that is this claimant.
    #[inline]
    pub fn next_for(&self, index: Option<usize>, claimant: Claimant) -> Option<SortPosition> {
        match index.and_then(|index| self.indexes[index].as_ref()) {
            Some(index) => self.first_in(&index.matching, claimant),
            None => self.first_in(&self.ready, claimant),
        }
    }

    #[inline]
    fn first_in<V: Clone>(&self, positions: &ChunkMap<SortPosition, V>, claimant: Claimant) -> Option<SortPosition> {
        let open = positions.first().map(|(position, _)| position).filter(|position| position.claimant == ANYONE);
        if self.units.is_empty() {
            return open.cloned();
        }
        let own =
            positions.first_from(&SortPosition { claimant, rank: None, arrival: 0 }).map(|(position, _)| position);
        let candidates = open.into_iter().chain(own.filter(|position| position.claimant == claimant));
        candidates.min_by_key(|position| (&position.rank, position.arrival)).cloned()
    }

    /// The first ready message, or the first after a position.
    pub fn ready_after(&self, after: Option<&SortPosition>) -> Option<(SortPosition, BacklogEntry)> {
        let (position, message) = match after {
            Some(position) => {
                self.ready.first_from(&SortPosition { arrival: position.arrival + 1, ..position.clone() })
            }
            None => self.ready.first(),
        }?;
        Some((position.clone(), BacklogEntry { arrival: position.arrival, message: message.clone() }))
    }

    /// Takes a ready message out for good.
    pub(super) fn take(&mut self, position: &SortPosition) -> BacklogEntry {
        let entry = self.remove_ready(position);
        if let Some(unit) = self.unit_of(&entry.message) {
            self.update_unit(unit, |unit| unit.head = None);
        }
        entry
    }

    pub(super) fn is_expired(&self, position: &SortPosition, now_ms: u64) -> bool {
        self.ready.get(position).is_some_and(|message| message.has_expired(now_ms))
    }

    /// Takes a ready message out for a session, which then holds its unit.
    #[inline]
    pub(super) fn lend(&mut self, position: &SortPosition, claimant: Claimant) -> BacklogEntry {
        let entry = self.remove_ready(position);
        self.lent += 1;
        if let Some(unit) = self.unit_of(&entry.message) {
            self.update_unit(unit, |unit| *unit = UnitOfOrder { claimant, lent: unit.lent + 1, head: None });
        }
        entry
    }

    /// Notes that a transaction, prepared now or `newly` found in the store, holds a lent message.
    pub(super) fn lend_to(&mut self, message: &Message, claimant: Claimant, newly: bool) {
        self.lent += u64::from(newly);
        if let Some(unit) = self.unit_of(message) {
            self.update_unit(unit, |unit| (unit.claimant, unit.lent) = (claimant, unit.lent + u64::from(newly)));
        }
    }

    /// A lent message was acknowledged or has come back. With the last, its unit is free for anyone (UOO-4).
    #[inline]
    pub(super) fn end_loan(&mut self, message: &Message) {
        self.lent -= 1;
        if let Some(unit) = self.unit_of(message) {
            self.update_unit(unit, |unit| {
                unit.lent -= 1;
                if unit.lent == 0 {
                    unit.claimant = ANYONE;
                }
            })
        }
    }

    /// Takes out the waiting messages that `wanted` picks, in arrival order, each with how it counted.
    pub(super) fn extract(&mut self, mut wanted: impl FnMut(u64, &Message) -> bool) -> Vec<(BacklogEntry, CopyState)> {
        let mut taken = Vec::new();
        // The clones are cheap, and let the maps change while they are walked.
        let (ready, ordered) = (self.ready.clone(), self.ordered.clone());
        let mut units = Vec::new();
        for (key @ (unit, arrival), message) in ordered.iter() {
            if let Some(message) = message.as_ref().filter(|message| wanted(*arrival, message)) {
                self.ordered.remove(key);
                units.push(unit.clone());
                taken.push((BacklogEntry { arrival: *arrival, message: message.clone() }, CopyState::Current));
            }
        }
        for (position, _) in ready.iter().filter(|(position, message)| wanted(position.arrival, message)) {
            taken.push((self.take(position), CopyState::Current));
        }
        for (key, message) in self.delayed.clone().iter().filter(|(key, message)| wanted(key.1, message)) {
            self.delayed.remove(key);
            let entry = BacklogEntry { arrival: key.1, message: message.clone() };
            self.unreserve(&entry);
            taken.push((entry, CopyState::Pending));
        }
        units.dedup();
        units.iter().for_each(|unit| self.update_unit(unit, |_| {}));
        taken.order_by_key(|(entry, _)| entry.arrival);
        taken
    }

    pub fn ready(&self) -> impl Iterator<Item = (u64, &Message)> {
        self.ready.iter().map(|(position, message)| (position.arrival, message))
    }

    /// The ready message that has waited longest. Only a sorted backlog needs a search.
    pub fn oldest_ready(&self) -> Option<&Message> {
        let candidates = self.ready().take(if self.keys.is_empty() { 1 } else { usize::MAX });
        candidates.map(|(_, message)| message).min_by_key(|message| message.fell_due_ms())
    }

    pub fn behind_heads(&self) -> impl Iterator<Item = (u64, &Message)> {
        self.ordered.iter().filter_map(|((_, arrival), message)| Some((*arrival, message.as_ref()?)))
    }

    /// With due time and arrival.
    pub fn delayed(&self) -> impl Iterator<Item = (u64, u64, &Message)> {
        self.delayed.iter().map(|&((due_ms, arrival), ref message)| (due_ms, arrival, message))
    }

    /// All that no session holds, each with its arrival number.
    pub fn waiting(&self) -> impl Iterator<Item = (u64, &Message)> {
        self.ready().chain(self.behind_heads()).chain(self.delayed().map(|(_, arrival, message)| (arrival, message)))
    }

    pub fn left_behind(&self) -> impl Iterator<Item = (u64, &Message)> {
        self.left_behind.iter().map(|(arrival, message)| (*arrival, message))
    }

    /// The ready message that is furthest from delivery and still in memory. None if that is the newest, as it is
    /// without sort keys.
    pub(super) fn furthest_in_memory(
        &mut self,
        newest: &BacklogEntry,
        is_paged: impl Fn(u64) -> bool,
    ) -> Option<BacklogEntry> {
        let arrival = newest.arrival;
        let own = SortPosition { claimant: ANYONE, rank: rank(&self.keys, arrival, &newest.message), arrival };
        if self.keys.is_empty() || self.paged_from.as_ref().is_some_and(|from| own >= *from) {
            return None;
        }
        let (position, message) =
            self.ready.backwards_from(self.paged_from.as_ref()).find(|(position, _)| !is_paged(position.arrival))?;
        self.paged_from = Some(position.clone());
        Some(BacklogEntry { arrival: position.arrival, message: message.clone() })
    }

    /// What a browser lists: everything available, in delivery order (QUE-3).
    pub fn snapshot(&self) -> Vec<Message> {
        let mut all: Vec<_> = self.ready().chain(self.behind_heads()).collect();
        all.order_by_key(|&(arrival, _)| arrival);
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
        ranked.order_by(|(one, _), (other, _)| one.cmp(other));
        ranked.into_iter().map(|(_, message)| message.clone()).collect()
    }

    pub(super) fn sort_by(&mut self, keys: Rc<[SortKey]>) {
        if self.serves_consumers() && self.keys != keys {
            let waiting: Vec<_> = self.ready.iter().map(|(position, _)| position.clone()).collect();
            self.keys = keys;
            for old in waiting {
                let entry = self.remove_ready(&old);
                let unit = self.unit_of(&entry.message).cloned();
                let position = self.make_ready(old.claimant, entry);
                if let Some(unit) = unit.and_then(|name| self.units.get_mut(&name)) {
                    unit.head = Some(position);
                }
            }
        }
    }

    /// Starts or shares the index for a consumer's selector.
    fn open_index(&mut self, selector: &Selector) -> usize {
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
            .for_each(|(position, _)| matching.insert(position.clone(), ()));
        let slot = self.indexes.iter().position(Option::is_none).unwrap_or(self.indexes.len());
        self.indexes.resize(self.indexes.len().max(slot + 1), None);
        self.indexes[slot] = Some(SelectorIndex { selector: selector.clone(), users: 1, matching });
        slot
    }

    fn close_index(&mut self, slot: usize) {
        self.indexes[slot].take_if(|index| {
            index.users -= 1;
            index.users == 0
        });
    }

    #[inline]
    pub fn index_accepts(&self, slot: Option<usize>, message: &Message) -> bool {
        slot.and_then(|slot| self.indexes[slot].as_ref()).is_none_or(|index| index.selector.matches(message))
    }

    fn make_ready(&mut self, claimant: Claimant, BacklogEntry { arrival, message }: BacklogEntry) -> SortPosition {
        let position = SortPosition { claimant, rank: rank(&self.keys, arrival, &message), arrival };
        for index in self.indexes.iter_mut().flatten().filter(|index| index.selector.matches(&message)) {
            index.matching.insert(position.clone(), ());
        }
        self.count_in_unit(&message, 1);
        self.ready.insert(position.clone(), message);
        position
    }

    #[inline(always)]
    fn remove_ready(&mut self, position: &SortPosition) -> BacklogEntry {
        for index in self.indexes.iter_mut().flatten() {
            index.matching.remove(position);
        }
        let message = self.ready.remove(position).expect("a position names a ready message");
        self.count_in_unit(&message, -1);
        BacklogEntry { arrival: position.arrival, message }
    }

    #[inline(always)]
    fn count_in_unit(&mut self, message: &Message, change: i64) {
        if matches!(self.kind, BacklogKind::Imported)
            && let Some(unit) = &message.content.unit_of_order
        {
            let count = self.unit_counts.remove(unit).unwrap_or(0).saturating_add_signed(change);
            if count > 0 {
                self.unit_counts.insert(unit.clone(), count);
            }
        }
    }

    fn set_ordered(&mut self, unit: Rc<str>, arrival: u64, message: Option<Message>) {
        self.ordered.insert((unit.clone(), arrival), message);
        self.update_unit(&unit, |_| {});
    }

    /// Changes a unit, then makes its oldest message the head, for whoever holds the unit.
    fn update_unit(&mut self, name: &Rc<str>, change: impl FnOnce(&mut UnitOfOrder)) {
        let mut unit = self.units.get(name).cloned().unwrap_or_default();
        change(&mut unit);
        let oldest = |ordered: &ChunkMap<(Rc<str>, u64), Option<Message>>| {
            let ((other, arrival), message) = ordered.first_from(&(name.clone(), 0))?;
            (other == name).then_some((*arrival, message.is_some()))
        };
        let mut next = oldest(&self.ordered);
        if let Some(head) = unit
            .head
            .take_if(|head| head.claimant != unit.claimant || next.is_some_and(|(arrival, _)| arrival < head.arrival))
        {
            let entry = self.remove_ready(&head);
            self.ordered.insert((name.clone(), entry.arrival), Some(entry.message));
            next = oldest(&self.ordered);
        }
        if let (None, Some((arrival, true))) = (&unit.head, next) {
            let message = self.ordered.remove(&(name.clone(), arrival)).flatten().expect("it was just seen");
            unit.head = Some(self.make_ready(unit.claimant, BacklogEntry { arrival, message }));
        }
        if unit.head.is_none() && next.is_none() && unit.lent == 0 {
            self.units.remove(name);
        } else {
            self.units.insert(name.clone(), unit);
        }
    }
}
