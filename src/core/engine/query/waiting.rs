//! What keeps a message waiting or a consumer idle. It asks the tests that dispatch itself makes, and only when asked.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::domain::{DistributedId, MemberId, Operation};
use crate::engine::clock::Timer;
use crate::engine::destinations::{Backlog, BacklogKind};
use crate::engine::ids::BacklogId;
use crate::engine::sessions::MessageConsumer;
use crate::engine::{AppId, DropReason, Engine, MessageState, MessageView, NoRoom};

/// A consumer is told of this many other members that hold messages, which is more than an answer shows.
const MOST_ELSEWHERE: usize = 16;

/// The first members of each distributed queue on which messages wait, found once for all listeners of a bean.
type WaitingElsewhere = BTreeMap<DistributedId, Vec<(MemberId, u64)>>;

#[derive(Clone, Debug, PartialEq)]
pub enum Hindrance {
    /// The message is not simply visible, and its state says why.
    State(MessageState),
    Stranded,
    Expired,
    Paused(Operation),
    /// The member's server is suspending.
    Suspending,
    /// The next body is being read back from the paging store, until then.
    PagingIn(u64),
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
        let member = &self.destinations[id];
        let is_due = matches!(view.state, MessageState::Delayed { until_ms } if until_ms <= self.now_ms());
        if !member.is_running() && view.state != MessageState::LeftBehind {
            vec![Hindrance::Stranded]
        } else if is_due && member.is_paused(Operation::Insertion) {
            vec![Hindrance::Paused(Operation::Insertion)]
        } else if view.state == MessageState::Visible {
            self.hindrances_of_visible(view.backlog, view)
        } else {
            vec![Hindrance::State(view.state)]
        }
    }

    fn hindrances_of_visible(&self, id: BacklogId, view: &MessageView) -> Vec<Hindrance> {
        let (backlog, clock) = (&self.destinations[id], &self.env.clock);
        let member = backlog.member();
        if let Some(to) = backlog.forwards_to() {
            let is_apart = !self.network.joins(self.destinations[member].host(), self.destinations[to].host());
            let obstacle = self.destinations.obstacle_to_replica(self.topology(), to, view.message.size_bytes);
            let obstacle = obstacle.or(is_apart.then_some(DropReason::Unreachable));
            let retry = clock.due_ms(Timer::Retry(id)).map(|at_ms| Hindrance::Retry(to, at_ms));
            obstacle.map(|why| Hindrance::Replica(to, why)).or(retry).into_iter().collect()
        } else if let Some(hindrance) = self.bar_to_delivery(id) {
            vec![hindrance]
        } else if matches!(backlog.kind(), BacklogKind::Imported) {
            let failure = self.remote_address(member).err().map(|error| error.message.into());
            vec![Hindrance::Agent { failure, next_ms: clock.due_ms(Timer::StoreAndForward(member)) }]
        } else if view.expired {
            vec![Hindrance::Expired]
        } else if backlog.consumers().is_empty() {
            vec![self.lack_of_consumer(member)]
        } else {
            backlog.consumers().iter().filter_map(|&id| self.refusal(&self.sessions[id], backlog, view)).collect()
        }
    }

    fn bar_to_delivery(&self, id: BacklogId) -> Option<Hindrance> {
        match &self.destinations[self.destinations[id].member()] {
            member if member.delivers() => self.env.clock.due_ms(Timer::PageIn(id)).map(Hindrance::PagingIn),
            member if member.is_paused(Operation::Consumption) => Some(Hindrance::Paused(Operation::Consumption)),
            _ => Some(Hindrance::Suspending),
        }
    }

    /// For a member on which messages have no consumer.
    pub fn lack_of_consumer(&self, id: MemberId) -> Hindrance {
        let backlog = self.destinations[id].backlogs().first();
        Hindrance::NoConsumer {
            peer: self.other_queues(id).find(|&other| self.destinations[other].has_consumers()),
            forward_ms: backlog.and_then(|&backlog| self.env.clock.due_ms(Timer::Retry(backlog))),
        }
    }

    fn refusal(&self, consumer: &MessageConsumer, backlog: &Backlog, view: &MessageView) -> Option<Hindrance> {
        let app = self.sessions[consumer.session()].app();
        if !backlog.index_accepts(consumer.selector_index(), view.message) {
            return Some(Hindrance::Selector(app));
        }
        let is_held = || backlog.unit_of(view.message).map(|_| Hindrance::UnitHeld(app));
        self.sessions.lacks_room(consumer).map(|why| Hindrance::NoRoom(app, why)).or_else(is_held)
    }

    /// For each of an application's consumers: its member, unless it waits for a server, and why it has nothing to do.
    pub fn hindrances_of_consumers(&self, app: AppId) -> Vec<(Option<MemberId>, Vec<Hindrance>)> {
        let (own, mut elsewhere) = (self.sessions.consumers_of(app), WaitingElsewhere::new());
        own.map(|(id, consumer)| (self.consumer_member(id), self.idleness(consumer, &mut elsewhere))).collect()
    }

    fn idleness(&self, consumer: &MessageConsumer, elsewhere: &mut WaitingElsewhere) -> Vec<Hindrance> {
        let session = &self.sessions[consumer.session()];
        let pipeline = session.pipeline().len() as u64;
        let Some(backlog) = self.destinations.backlog(consumer.backlog()) else { return Vec::new() };
        if session.is_in_listener() {
            vec![Hindrance::Working(pipeline)]
        } else if let Some(why @ (NoRoom::NotStarted | NoRoom::Suspending | NoRoom::NotAsking)) =
            self.sessions.lacks_room(consumer)
        {
            vec![Hindrance::NoRoom(session.app(), why)]
        } else if pipeline > 0 {
            vec![Hindrance::Unread(pipeline)]
        } else if let Some(hindrance) = self.bar_to_delivery(consumer.backlog()) {
            vec![hindrance]
        } else {
            self.lack_of_messages(consumer, backlog, elsewhere)
        }
    }

    /// Where the messages are that a ready consumer does not get.
    fn lack_of_messages(
        &self,
        consumer: &MessageConsumer,
        backlog: &Backlog,
        elsewhere: &mut WaitingElsewhere,
    ) -> Vec<Hindrance> {
        let (own, index, mut found) = (&self.sessions[consumer.session()], consumer.selector_index(), Vec::new());
        if backlog.ready_count() > 0 && backlog.next_for(index, own.claimant()).is_none() {
            let is_open = backlog.next_for(None, own.claimant()).is_some();
            found.push(if is_open { Hindrance::Selector(own.app()) } else { Hindrance::UnitHeld(own.app()) });
        }
        let is_paused = self.destinations[backlog.member()].is_paused(Operation::Insertion);
        found.extend(backlog.next_due_ms().map(|until_ms| match is_paused {
            true => Hindrance::Paused(Operation::Insertion),
            false => Hindrance::State(MessageState::Delayed { until_ms }),
        }));
        let rivals = if backlog.has_lent() { backlog.consumers() } else { &[] };
        let rivals = rivals.iter().map(|&rival| &self.sessions[self.sessions[rival].session()]);
        found.extend(rivals.filter_map(|rival| {
            let wanted = rival
                .pipeline()
                .iter()
                .filter(|held| held.backlog == consumer.backlog() && backlog.index_accepts(index, &held.entry.message));
            Some(wanted.count() as u64).filter(|&count| count > 0).map(|count| Hindrance::Hoarded(rival.app(), count))
        }));
        let (member, spec) = (backlog.member(), self.destinations[backlog.member()].spec());
        if let Some(queue) = spec.distributed.filter(|_| !spec.is_topic) {
            let holders = elsewhere.entry(queue).or_insert_with(|| {
                let members = self.destinations.peers(self.topology(), member);
                let counts = members.map(|id| (id, self.member_statistics(id).current.messages));
                counts.filter(|&(_, count)| count > 0).take(MOST_ELSEWHERE).collect()
            });
            let others = holders.iter().filter(|&&(id, _)| id != member);
            found.extend(others.map(|&(id, count)| Hindrance::Elsewhere(id, count)));
        }
        if found.is_empty() {
            found.push(Hindrance::Empty);
        }
        found
    }

    /// The other members of a distributed queue.
    fn other_queues(&self, id: MemberId) -> impl Iterator<Item = MemberId> {
        let is_queue = !self.destinations[id].spec().is_topic;
        self.destinations.peers(self.topology(), id).filter(move |&other| is_queue && other != id)
    }
}
