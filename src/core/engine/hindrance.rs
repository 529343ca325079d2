//! What keeps a message waiting or a consumer idle. It asks the tests that dispatch itself makes, and only when asked.

use std::rc::Rc;

use super::backlog::{Backlog, Role};
use super::consumer::Consumer;
use super::timer::Timer;
use super::{AppId, ConsumerId, DropReason, Engine, MessageState, MessageView};
use crate::domain::{MemberId, Operation};

/// Why a consumer is given nothing more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRoom {
    NotStarted,
    /// It has no listener, and is not in `receive`.
    NotAsking,
    PipelineFull,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hindrance {
    /// The message is not simply visible, and its state says why.
    State(MessageState),
    Stranded,
    Expired,
    Paused(Operation),
    /// With another member that has one, and when the forward delay runs out.
    NoConsumer {
        peer: Option<MemberId>,
        forward_ms: Option<u64>,
    },
    NoRoom(AppId, NoRoom),
    Selector(AppId),
    /// Another session has not finished with the unit's earlier messages.
    UnitHeld(AppId),
    Replica(MemberId, DropReason),
    /// The replica had no room, and has now. With the time of the forwarder's next try.
    Retry(MemberId, u64),
    /// A SAF agent has it: why it cannot reach the far end, if it cannot, and when it next acts.
    Agent {
        failure: Option<Rc<str>>,
        next_ms: Option<u64>,
    },

    /// A consumer's own: it is not idle at all, and this many more are in its pipeline.
    Working(u64),
    /// In its pipeline, or on the way there.
    Unread(u64),
    /// Another consumer's pipeline holds this many.
    Hoarded(AppId, u64),
    /// This many wait on another member.
    Elsewhere(MemberId, u64),
    Empty,
}

impl Engine {
    /// For a copy that `messages` gave.
    pub fn hindrances_of_copy(&self, id: MemberId, view: &MessageView) -> Vec<Hindrance> {
        let member = &self.members[id];
        let shelved = member
            .backlogs
            .iter()
            .map(|&id| (id, &self.backlogs[id]))
            .find(|(_, it)| it.backlog_key == *view.backlog_key);
        vec![match (view.state, shelved) {
            _ if !member.running => Hindrance::Stranded,
            (MessageState::Delayed { until_ms }, _)
                if until_ms <= self.now_ms && member.is_paused(Operation::Insertion) =>
            {
                Hindrance::Paused(Operation::Insertion)
            }
            (MessageState::Visible, Some((backlog_id, backlog))) => match backlog.role {
                Role::Forwarder(to) => {
                    let obstacle = self.obstacle_to_replica(to, view.message.size_bytes);
                    let retry = self.timers.due_ms(Timer::Retry(backlog_id)).map(|at_ms| Hindrance::Retry(to, at_ms));
                    return obstacle.map(|why| Hindrance::Replica(to, why)).or(retry).into_iter().collect();
                }
                _ if !member.delivers() => Hindrance::Paused(Operation::Consumption),
                Role::Imported => Hindrance::Agent {
                    failure: self.remote_address(id).err().map(|error| error.message.into()),
                    next_ms: self.timers.due_ms(Timer::StoreAndForward(id)),
                },
                _ if view.expired => Hindrance::Expired,
                _ if backlog.consumers.is_empty() => self.lack_of_consumer(id),
                _ => return backlog.consumers.iter().filter_map(|&id| self.refusal(id, backlog, view)).collect(),
            },
            (state, _) => Hindrance::State(state),
        }]
    }

    /// For a member on which messages have no consumer.
    pub fn lack_of_consumer(&self, id: MemberId) -> Hindrance {
        Hindrance::NoConsumer {
            peer: self.peer_queues(id).find(|&peer| self.members[peer].statistics.consumers > 0),
            forward_ms: self.members[id]
                .backlogs
                .first()
                .and_then(|&backlog| self.timers.due_ms(Timer::Retry(backlog))),
        }
    }

    fn refusal(&self, id: ConsumerId, backlog: &Backlog, view: &MessageView) -> Option<Hindrance> {
        let consumer = &self.consumers[id];
        let app = self.sessions[consumer.session].app;
        if !backlog.index_accepts(consumer.index, view.message) {
            return Some(Hindrance::Selector(app));
        }
        let is_held = || backlog.unit_of(view.message).map(|_| Hindrance::UnitHeld(app));
        self.lacks_room(id).map(|why| Hindrance::NoRoom(app, why)).or_else(is_held)
    }

    /// For each of an application's consumers: its member, unless it waits for a server, and why it has nothing to do.
    pub fn hindrances_of_consumers(&self, app: AppId) -> Vec<(Option<MemberId>, Vec<Hindrance>)> {
        let own = self.consumers.iter().filter(|(_, consumer)| self.sessions[consumer.session].app == app);
        own.map(|(id, consumer)| (self.consumer_member(id), self.idleness(id, consumer))).collect()
    }

    fn idleness(&self, id: ConsumerId, consumer: &Consumer) -> Vec<Hindrance> {
        let session = &self.sessions[consumer.session];
        let (app, pipeline) = (session.app, session.pipeline.len() as u64);
        let Some(backlog) = self.backlogs.get(consumer.backlog) else { return Vec::new() };
        vec![match self.lacks_room(id) {
            _ if session.in_listener => Hindrance::Working(pipeline),
            Some(why @ (NoRoom::NotStarted | NoRoom::NotAsking)) => Hindrance::NoRoom(app, why),
            _ if pipeline > 0 => Hindrance::Unread(pipeline),
            _ if !self.members[backlog.member].delivers() => Hindrance::Paused(Operation::Consumption),
            _ => return self.lack_of_messages(consumer, backlog),
        }]
    }

    /// Where the messages are that a ready consumer does not get.
    fn lack_of_messages(&self, consumer: &Consumer, backlog: &Backlog) -> Vec<Hindrance> {
        let (own, mut found) = (&self.sessions[consumer.session], Vec::new());
        if backlog.ready_count() > 0 && backlog.next_for(consumer.index, own.lane).is_none() {
            let is_open = backlog.next_for(None, own.lane).is_some();
            found.push(if is_open { Hindrance::Selector(own.app) } else { Hindrance::UnitHeld(own.app) });
        }
        found.extend(backlog.next_due_ms().map(|until_ms| match self.members[backlog.member] {
            ref member if member.is_paused(Operation::Insertion) => Hindrance::Paused(Operation::Insertion),
            _ => Hindrance::State(MessageState::Delayed { until_ms }),
        }));
        let rivals = backlog.consumers.iter().map(|&rival| &self.sessions[self.consumers[rival].session]);
        found.extend(rivals.filter_map(|rival| {
            let wanted = rival.pipeline.iter().filter(|held| {
                held.backlog == consumer.backlog && backlog.index_accepts(consumer.index, &held.entry.message)
            });
            Some(wanted.count() as u64).filter(|&count| count > 0).map(|count| Hindrance::Hoarded(rival.app, count))
        }));
        let piles = self.peer_queues(backlog.member).map(|id| (id, self.members[id].statistics.current.messages));
        found.extend(piles.filter(|&(_, count)| count > 0).map(|(id, count)| Hindrance::Elsewhere(id, count)));
        if found.is_empty() {
            found.push(Hindrance::Empty);
        }
        found
    }

    /// The other members of a distributed queue.
    fn peer_queues(&self, id: MemberId) -> impl Iterator<Item = MemberId> {
        let spec = &self.members[id].spec;
        let family = spec.distributed.filter(|_| !spec.is_topic).map(|family| &self.topology.distributed[family]);
        family.into_iter().flat_map(|family| &family.members).map(|it| it.member).filter(move |&other| other != id)
    }
}
