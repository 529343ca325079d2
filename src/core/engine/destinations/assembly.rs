//! Unit-of-work: parts wait at their terminal destination until all are there (UOW-1 to UOW-5).

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{BacklogEntry, CopyState, Destinations, MemberRuntime};
use crate::domain::MemberId;
use crate::engine::clock::Timer;
use crate::engine::env::Env;
use crate::engine::journal::Fate;
use crate::engine::work::{WorkPart, new_part_of, part_of};
use crate::jms::{Body, Content, DeliveryMode, Exception, JmsResult, Message};
use crate::rule::Rule;

#[derive(Clone, Default)]
pub(super) struct UnitOfWork {
    /// By sequence number. None is claimed by an uncommitted send.
    parts: BTreeMap<i64, Option<BacklogEntry>>,
    end: Option<i64>,
    began_ms: u64,
}

impl UnitOfWork {
    pub fn parts(&self) -> impl Iterator<Item = &BacklogEntry> {
        self.parts.values().flatten()
    }

    fn take(&mut self, number: i64) -> Option<BacklogEntry> {
        self.end.take_if(|end| *end == number);
        self.parts.remove(&number).flatten()
    }
}

impl MemberRuntime {
    /// UOW-3.
    pub fn check_part(&self, content: &Content) -> JmsResult<()> {
        let Some(WorkPart { name, number, is_end }) = new_part_of(content) else { return Ok(()) };
        let unit = self.units_of_work.get(&name);
        let last = unit.and_then(|unit| unit.parts.keys().next_back().copied());
        let (exception, fault) = match unit {
            _ if number < 1 => (Exception::BadSequenceNumber, "needs a sequence number of 1 or more"),
            Some(unit) if unit.parts.contains_key(&number) => {
                (Exception::DuplicateSequenceNumber, "repeats a sequence number")
            }
            Some(unit) if unit.end.is_some_and(|end| number > end) => {
                (Exception::OutOfSequenceRange, "lies beyond its end")
            }
            Some(_) if is_end && last > Some(number) => {
                (Exception::OutOfSequenceRange, "ends it before a part that is already there")
            }
            _ => return Ok(()),
        };
        Err(exception.because(Rule::UOW_3, format!("This part of unit-of-work {name} {fault}.")))
    }

    /// Whether a message waits here for the rest of its unit, and is not delivered by itself.
    #[inline(always)]
    pub fn awaits(&self, content: &Content) -> bool {
        let assembles = self.spec.settings.assembles_work;
        (assembles || !self.units_of_work.is_empty())
            && new_part_of(content).is_some_and(|part| assembles || self.units_of_work.contains_key(&part.name))
            && self.check_part(content).is_ok()
    }

    /// Takes out the parts that `wanted` picks, by when their unit began.
    pub(super) fn take_parts(&mut self, wanted: impl Fn(u64, &Message) -> bool) -> Vec<BacklogEntry> {
        let mut taken = Vec::new();
        self.units_of_work.retain(|_, unit| {
            let is_wanted = |entry: &BacklogEntry| wanted(unit.began_ms, &entry.message);
            let picked = unit.parts.iter().filter(|(_, part)| part.as_ref().is_some_and(is_wanted));
            let numbers: Vec<_> = picked.map(|(&number, _)| number).collect();
            taken.extend(numbers.into_iter().filter_map(|number| unit.take(number)));
            !unit.parts.is_empty()
        });
        taken
    }
}

impl Destinations {
    /// Keeps the sequence number of an uncommitted part.
    pub(super) fn claim_part(&mut self, env: &mut Env, id: MemberId, content: &Content) {
        if self.members[id].spec.settings.assembles_work
            && let Some(part) = new_part_of(content)
        {
            self.note_part(env, id, part, None);
        } else {
            self.unclaim_part(id, content);
        }
    }

    pub(super) fn unclaim_part(&mut self, id: MemberId, content: &Content) {
        let units = &mut self.members[id].units_of_work;
        if let Some(part) = new_part_of(content)
            && let Some(unit) = units.get_mut(&part.name)
            && matches!(unit.parts.get(&part.number), Some(None))
        {
            unit.take(part.number);
            if unit.parts.is_empty() {
                units.remove(&part.name);
            }
        }
    }

    fn note_part(&mut self, env: &mut Env, id: MemberId, part: WorkPart, entry: Option<BacklogEntry>) {
        let begun = || UnitOfWork { began_ms: env.now_ms(), ..UnitOfWork::default() };
        let unit = self.members[id].units_of_work.entry(part.name).or_insert_with(begun);
        unit.parts.insert(part.number, entry);
        if part.is_end {
            unit.end = Some(part.number);
        }
        if env.clock.due_ms(Timer::IncompleteWork(id)).is_none() {
            self.schedule_incomplete_work(env, id);
        }
    }

    /// Gives the name of its unit, or None if the message is no part.
    pub fn add_part(&mut self, env: &mut Env, id: MemberId, entry: BacklogEntry) -> Option<Rc<str>> {
        let part = part_of(&entry.message.content)?;
        let name = part.name.clone();
        self.place(env, self.members[id].staging, &entry, CopyState::Pending);
        self.note_part(env, id, part, Some(entry));
        Some(name)
    }

    /// If all parts of a unit are there, they end, and the whole has yet to arrive.
    /// Choice: it has the last part's headers, is persistent if any part is, and expires with the first.
    #[must_use]
    pub fn assemble(&mut self, env: &mut Env, id: MemberId, name: &str) -> Option<Message> {
        let member = &mut self.members[id];
        let unit = &member.units_of_work[name];
        if unit.end != Some(unit.parts.len() as i64) || unit.parts.values().rev().any(Option::is_none) {
            return None;
        }
        let (staging, unit) = (member.staging, member.units_of_work.remove(name)?);
        unit.parts().for_each(|entry| self.remove(env, staging, entry, CopyState::Pending, Fate::HandedOn));
        let parts: Vec<Message> = unit.parts.into_values().flatten().map(|entry| entry.message).collect();
        let (last, is_persistent) = (parts.last()?.clone(), parts.iter().any(Message::is_persistent));
        env.journal.count_assembled(parts.len() as u64);
        Some(Message {
            delivery_mode: if is_persistent { DeliveryMode::Persistent } else { DeliveryMode::NonPersistent },
            expiration_ms: parts.iter().map(|part| part.expiration_ms).filter(|&at_ms| at_ms != 0).min().unwrap_or(0),
            size_bytes: parts.iter().fold(0, |sum, part| sum.saturating_add(part.size_bytes)),
            content: Rc::new(Content { body: Body::Parts(parts), ..Content::clone(&last.content) }),
            ..last
        })
    }

    pub fn schedule_incomplete_work(&self, env: &mut Env, id: MemberId) {
        let member = &self.members[id];
        let limit_ms = member.spec.settings.incomplete_work_ms.filter(|_| member.running);
        let with_parts = member.units_of_work.values().filter(|unit| unit.parts().next().is_some());
        let due_ms = limit_ms.and_then(|limit_ms| Some(with_parts.map(|unit| unit.began_ms).min()? + limit_ms));
        env.clock.set(Timer::IncompleteWork(id), due_ms);
    }

    /// UOW-4. The caller lets each of them `expire`.
    pub fn take_overdue_parts(&mut self, id: MemberId, now_ms: u64) -> Vec<BacklogEntry> {
        let member = &mut self.members[id];
        let limit_ms = member.spec.settings.incomplete_work_ms;
        member.take_parts(|began_ms, _| limit_ms.is_some_and(|limit_ms| began_ms + limit_ms <= now_ms))
    }

    /// Whether a member holds a message of a unit-of-order or a unit-of-work.
    pub fn holds_unit(&self, id: MemberId, unit: &Rc<str>) -> bool {
        let member = &self.members[id];
        member.units_of_work.contains_key(unit) || member.backlogs.iter().any(|&id| self.backlogs[id].has_unit(unit))
    }
}
