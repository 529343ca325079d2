//! An administrator moves or deletes messages.

use std::rc::Rc;

use super::CommandError;
use super::names::{Names, not_found};
use crate::domain::{MemberId, Severity};
use crate::engine::{BacklogKey, Engine};
use crate::jms::{Message, Selector};

/// The waiting messages that a command moves or deletes.
pub(super) struct WaitingMessages {
    members: Vec<MemberId>,
    selector: Option<Selector>,
    arrival: Option<u64>,
    copies_of: Option<Rc<str>>,
}

impl WaitingMessages {
    pub fn new(
        names: &Names,
        destination: &str,
        selector: &Option<Rc<str>>,
        arrival: Option<u64>,
        copies_of: &Option<Rc<str>>,
    ) -> Result<Self, CommandError> {
        let selector = Selector::parse(selector.as_deref().unwrap_or_default()).map_err(CommandError::Selector)?;
        Ok(Self { members: names.members(destination)?, selector, arrival, copies_of: copies_of.clone() })
    }

    /// Moves them to `to`, or else deletes them.
    pub fn take(&self, engine: &mut Engine, to: Option<MemberId>) -> Result<(), CommandError> {
        let backlogs = self.copies_of.as_ref().map(|name| self.backlogs_named(engine, name)).transpose()?;
        let wanted = |backlog_key: &BacklogKey, arrival, message: &Message| {
            self.arrival.is_none_or(|only| only == arrival)
                && backlogs.as_ref().is_none_or(|backlogs| backlogs.iter().any(|named| **named == *backlog_key))
                && self.selector.as_ref().is_none_or(|selector| selector.matches(message))
        };
        for &member in self.members.iter().filter(|&&member| self.members.len() == 1 || Some(member) != to) {
            let text = match to {
                Some(to) => {
                    let count = engine.move_messages(member, to, wanted).map_err(CommandError::Jms)?;
                    format!("Messages moved to {}: {count}.", engine.topology().members[to].name)
                }
                None => {
                    format!("Messages deleted: {}.", engine.delete_messages(member, wanted).map_err(CommandError::Jms)?)
                }
            };
            engine.log(Severity::Info, engine.topology().members[member].name.clone(), text);
        }
        Ok(())
    }

    /// The subscription or forwarder of that name, on each member that has one.
    fn backlogs_named(&self, engine: &Engine, name: &str) -> Result<Vec<Rc<BacklogKey>>, CommandError> {
        let views = self.members.iter().flat_map(|&member| engine.member_view(member).backlogs);
        let all: Vec<_> = views.filter_map(|view| Some((view.backlog_key.holder.name()?, view.backlog_key))).collect();
        let found: Vec<_> = all.iter().filter(|(own, _)| own == name).map(|(_, key)| key.clone()).collect();
        if found.is_empty() {
            return Err(not_found("subscription", name, all.iter().map(|(own, _)| &**own)));
        }
        Ok(found)
    }
}
