//! The latest decisions and messages, gathered from events: where a question starts when no message is in sight.

use std::collections::{BTreeMap, VecDeque};

use crate::domain::{DistributedId, MemberId};
use crate::engine::{AppId, Asker, Decision, Event, EventKind, Fate};
use crate::jms::MessageId;

const MOST_MESSAGES: usize = 5;

/// What a list of recent messages is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecentList {
    Client(AppId),
    Sent,
    Failed,
    Consumed,
    Expired,
    DeadLettered,
    Discarded,
    Lost,
    Repeated,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sender {
    Client(AppId),
    /// A SAF agent, or a member whose forward delay ran out.
    Member(MemberId),
}

impl Sender {
    pub fn app(self) -> Option<AppId> {
        if let Self::Client(app) = self { Some(app) } else { None }
    }
}

#[derive(Clone, Default)]
pub struct Recent {
    /// Each sender's last send to each destination.
    pub(super) sends: BTreeMap<(DistributedId, Sender), Decision>,
    /// How each client's last consumer was placed.
    pub(super) placings: BTreeMap<AppId, Decision>,
    messages: BTreeMap<RecentList, VecDeque<MessageId>>,
}

impl Recent {
    pub fn hear(&mut self, event: &Event) {
        match event.kind {
            EventKind::Routed { app: Some(app), message: None, ref decision } => {
                self.placings.insert(app, Decision::clone(decision));
            }
            EventKind::Routed { app, ref decision, .. } => {
                let sender = match (app, decision.asker) {
                    (Some(app), _) => Sender::Client(app),
                    (None, Asker::Member(member)) => Sender::Member(member),
                    (None, Asker::Connection(_)) => return,
                };
                self.sends.insert((decision.destination, sender), Decision::clone(decision));
            }
            EventKind::Sent { app, ref message, .. } => {
                self.note(RecentList::Client(app), message.id);
                self.note(RecentList::Sent, message.id);
            }
            EventKind::SendFailed { app, message: Some(id), .. } => {
                self.note(RecentList::Client(app), id);
                self.note(RecentList::Failed, id);
            }
            EventKind::Delivered { app, ref copy, .. } => {
                self.note(RecentList::Client(app), copy.message.id);
                if copy.message.delivery_count > 1 {
                    self.note(RecentList::Repeated, copy.message.id);
                }
            }
            EventKind::Unclaimed { message, .. } => self.note(RecentList::Lost, message),
            EventKind::Removed { ref copy, fate } => {
                let list = match fate {
                    Fate::Acknowledged(_) => RecentList::Consumed,
                    Fate::Expired(None) => RecentList::Expired,
                    Fate::DeadLettered(Some(_)) | Fate::Expired(Some(_)) => RecentList::DeadLettered,
                    Fate::DeadLettered(None) => RecentList::Discarded,
                    Fate::Lost(_) => RecentList::Lost,
                    Fate::HandedOn | Fate::RolledBack => return,
                };
                self.note(list, copy.message.id);
            }
            _ => {}
        }
    }

    /// Newest first.
    pub fn messages(&self, list: RecentList) -> impl Iterator<Item = MessageId> {
        self.messages.get(&list).into_iter().flatten().copied()
    }

    fn note(&mut self, list: RecentList, id: MessageId) {
        let ids = self.messages.entry(list).or_default();
        if !ids.contains(&id) {
            ids.truncate(MOST_MESSAGES - 1);
            ids.push_front(id);
        }
    }
}
