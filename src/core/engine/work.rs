//! Unit-of-work: parts wait at their terminal destination until all are there (UOW-1 to UOW-5).

use std::collections::BTreeMap;
use std::rc::Rc;

use super::backlog::Entry;
use super::member::CopyState;
use super::timer::Timer;
use super::{Engine, Fate, Origin};
use crate::domain::MemberId;
use crate::jms::{Body, Content, DeliveryMode, Exception, JmsResult, Message, Value};
use crate::rule::Rule;

pub const NAME: &str = "JMS_BEA_UnitOfWork";
pub const SEQUENCE_NUMBER: &str = "JMS_BEA_UnitOfWorkSequenceNumber";
pub const IS_END: &str = "JMS_BEA_IsUnitOfWorkEnd";

#[derive(Clone, Default)]
pub(super) struct Work {
    /// By sequence number. None is claimed by an uncommitted send.
    pub parts: BTreeMap<i64, Option<Entry>>,
    end: Option<i64>,
    began_ms: u64,
}

struct Part {
    name: Rc<str>,
    number: i64,
    is_end: bool,
}

#[inline]
pub(super) fn unit_name(content: &Content) -> Option<&Rc<str>> {
    if let Value::String(name) = content.properties.get(NAME)? { Some(name) } else { None }
}

fn part_of(content: &Content) -> Option<Part> {
    let text = |name| content.properties.get(name).map(ToString::to_string).unwrap_or_default();
    let name = unit_name(content)?.clone();
    Some(Part {
        name,
        number: text(SEQUENCE_NUMBER).parse().unwrap_or(0),
        is_end: text(IS_END).eq_ignore_ascii_case("true"),
    })
}

/// A finished unit has its last part's properties, but when it is sent on it is no part. Otherwise it would wait for
/// the others for ever or, going round, be wrapped ever deeper.
fn new_part_of(content: &Content) -> Option<Part> {
    part_of(content).filter(|_| !matches!(content.body, Body::Parts(_)))
}

impl Engine {
    /// UOW-3.
    pub(super) fn check_part(&self, id: MemberId, content: &Content) -> JmsResult<()> {
        let Some(Part { name, number, is_end }) = new_part_of(content) else { return Ok(()) };
        let work = self.members[id].work.get(&name);
        let last = work.and_then(|work| work.parts.keys().next_back().copied());
        let (exception, fault) = match work {
            _ if number < 1 => (Exception::BadSequenceNumber, "needs a sequence number of 1 or more"),
            Some(work) if work.parts.contains_key(&number) => {
                (Exception::DuplicateSequenceNumber, "repeats a sequence number")
            }
            Some(work) if work.end.is_some_and(|end| number > end) => {
                (Exception::OutOfSequenceRange, "lies beyond its end")
            }
            Some(_) if is_end && last > Some(number) => {
                (Exception::OutOfSequenceRange, "ends it before a part that is already there")
            }
            _ => return Ok(()),
        };
        Err(exception.because(Rule::UOW_3, format!("This part of unit-of-work {name} {fault}.")))
    }

    /// Keeps the sequence number of an uncommitted part, or frees it again.
    pub(super) fn claim_part(&mut self, id: MemberId, content: &Content, claimed: bool) {
        let Some(part) = new_part_of(content) else { return };
        let member = &mut self.members[id];
        if claimed && member.spec.settings.assembles_work {
            self.add_part(id, part, None);
        } else if let Some(work) =
            member.work.get_mut(&part.name).filter(|work| matches!(work.parts.get(&part.number), Some(None)))
        {
            work.parts.remove(&part.number);
            work.end.take_if(|end| *end == part.number);
            if work.parts.is_empty() {
                member.work.remove(&part.name);
            }
        }
    }

    fn add_part(&mut self, id: MemberId, part: Part, entry: Option<Entry>) {
        let began_ms = self.now_ms;
        let work = self.members[id].work.entry(part.name).or_insert_with(|| Work { began_ms, ..Work::default() });
        work.parts.insert(part.number, entry);
        if part.is_end {
            work.end = Some(part.number);
        }
        if self.timers.due_ms(Timer::IncompleteWork(id)).is_none() {
            self.schedule_incomplete_work(id);
        }
    }

    /// Gives back a message that is to be delivered by itself.
    pub(super) fn hold_if_part(&mut self, id: MemberId, entry: Entry) -> Option<Entry> {
        let member = &self.members[id];
        let awaited = |part: &Part| member.spec.settings.assembles_work || member.work.contains_key(&part.name);
        let part = new_part_of(&entry.message.content)
            .filter(awaited)
            .filter(|_| self.check_part(id, &entry.message.content).is_ok());
        let Some(part) = part else { return Some(entry) };
        let name = part.name.clone();
        self.place(self.members[id].staging, &entry, CopyState::Pending);
        self.add_part(id, part, Some(entry));
        let work = &self.members[id].work[&name];
        if work.end == Some(work.parts.len() as i64) && work.parts.values().rev().all(Option::is_some) {
            self.assemble(id, &name);
        }
        None
    }

    /// None if the record is no part.
    pub(super) fn recover_part(&mut self, id: MemberId, entry: Entry) -> Option<()> {
        let part = part_of(&entry.message.content)?;
        self.place(self.members[id].staging, &entry, CopyState::Pending);
        self.add_part(id, part, Some(entry));
        Some(())
    }

    /// Choice: the whole has the last part's headers, is persistent if any part is, and expires with the first.
    fn assemble(&mut self, id: MemberId, name: &Rc<str>) {
        let entries: Vec<Entry> = self.members[id]
            .work
            .remove(name)
            .into_iter()
            .flat_map(|work| work.parts.into_values().flatten())
            .collect();
        for entry in &entries {
            self.remove(self.members[id].staging, entry, CopyState::Pending, Fate::HandedOn);
        }
        let parts: Vec<Message> = entries.into_iter().map(|entry| entry.message).collect();
        let Some(last) = parts.last().cloned() else { return };
        self.ledger.assembled += parts.len() as u64 - 1;
        let whole = Message {
            delivery_mode: if parts.iter().any(Message::is_persistent) {
                DeliveryMode::Persistent
            } else {
                DeliveryMode::NonPersistent
            },
            expiration_ms: parts.iter().map(|part| part.expiration_ms).filter(|&at_ms| at_ms != 0).min().unwrap_or(0),
            size_bytes: parts.iter().fold(0, |sum, part| sum.saturating_add(part.size_bytes)),
            content: Rc::new(Content { body: Body::Parts(parts), ..Content::clone(&last.content) }),
            ..last
        };
        self.hand_on(id, whole, Origin::Assembly);
        self.check_thresholds(id);
    }

    pub(super) fn schedule_incomplete_work(&mut self, id: MemberId) {
        let member = &self.members[id];
        let limit_ms = member.spec.settings.incomplete_work_ms.filter(|_| member.running);
        let with_parts = member.work.values().filter(|work| work.parts.values().any(Option::is_some));
        let due_ms = limit_ms.and_then(|limit_ms| Some(with_parts.map(|work| work.began_ms).min()? + limit_ms));
        self.timers.set(Timer::IncompleteWork(id), due_ms.map(|due_ms| due_ms.max(self.now_ms)));
    }

    /// UOW-4.
    pub(super) fn expire_incomplete_work(&mut self, id: MemberId) {
        let Some(limit_ms) = self.members[id].spec.settings.incomplete_work_ms else { return };
        let now_ms = self.now_ms;
        for entry in self.take_parts(id, |work, _| work.began_ms + limit_ms <= now_ms) {
            self.expire(self.members[id].staging, entry, CopyState::Pending);
        }
        self.schedule_incomplete_work(id);
    }

    pub(super) fn take_parts(&mut self, id: MemberId, wanted: impl Fn(&Work, &Entry) -> bool) -> Vec<Entry> {
        let mut taken = Vec::new();
        self.members[id].work.retain(|_, work| {
            let picked = work.parts.iter().filter(|(_, part)| part.as_ref().is_some_and(|entry| wanted(work, entry)));
            for number in picked.map(|(&number, _)| number).collect::<Vec<_>>() {
                taken.extend(work.parts.remove(&number).flatten());
                work.end.take_if(|end| *end == number);
            }
            !work.parts.is_empty()
        });
        taken
    }
}
