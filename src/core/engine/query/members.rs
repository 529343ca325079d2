//! JMS servers, members and the messages on them.

use std::rc::Rc;

use indexmap::IndexSet;

use crate::domain::{JmsServerId, MemberId, Operation};
use crate::engine::clock::Timer;
use crate::engine::destinations::{Backlog, BacklogEntry};
use crate::engine::ids::BacklogId;
use crate::engine::sessions::Session;
use crate::engine::{
    AppId, BacklogView, Engine, Holding, JmsServerView, Layer, MemberView, MessageState, MessageView, Statistics,
};
use crate::jms::Message;

impl Engine {
    pub fn jms_server_view(&self, id: JmsServerId) -> JmsServerView {
        let running = self.cluster.is_running(id);
        JmsServerView {
            host: self.cluster.host_of(self.topology(), id),
            running,
            paused: self.destinations.jms_server_pauses(id).map(|_, paused| paused && running).into_array(),
            armed: self.destinations.jms_server_is_armed(id),
        }
    }

    pub fn member_is_running(&self, id: MemberId) -> bool {
        self.destinations[id].is_running()
    }

    pub fn member_statistics(&self, id: MemberId) -> Statistics {
        *self.destinations[id].statistics()
    }

    pub fn member_view(&self, id: MemberId) -> MemberView {
        let (member, agent_ms) = (&self.destinations[id], self.env.clock.due_ms(Timer::StoreAndForward(id)));
        let waiters = self.destinations.waiters(member.spec().quota).iter().map(|&session| &self.sessions[session]);
        let blocked = waiters.filter(|session| session.oldest_send().is_some_and(|send| send.member == id));
        let backlogs = member.backlogs().iter().filter(|_| member.spec().is_topic);
        MemberView {
            running: member.is_running(),
            statistics: *member.statistics(),
            paused: member.pauses().into_array(),
            armed: member.is_armed(),
            quota_used: self.destinations.quota_used(member.spec().quota),
            blocked_senders: blocked.map(Session::app).collect(),
            per_jvm_candidate: self.routing.is_per_jvm_candidate(id),
            backlogs: backlogs.map(|&backlog| self.backlog_view(&self.destinations[backlog])).collect(),
            next_forward_ms: agent_ms.or(member.forward_delay_due_ms(&self.env.clock)),
            retry_ms: agent_ms.filter(|_| !member.is_in_forward()),
        }
    }

    fn backlog_view(&self, backlog: &Backlog) -> BacklogView {
        let subscription = backlog.subscription();
        let sessions = backlog.consumers().iter().map(|&consumer| &self.sessions[self.sessions[consumer].session()]);
        BacklogView {
            backlog_key: backlog.key().clone(),
            name: subscription.and_then(|subscription| subscription.identity.name.clone()),
            client_id: subscription.and_then(|subscription| subscription.identity.client_id.clone()),
            selector: subscription.and_then(|subscription| Some(subscription.selector.as_ref()?.text().to_owned())),
            shared: subscription.is_some_and(|subscription| subscription.shared || subscription.sharable),
            forwards_to: backlog.forwards_to(),
            consumers: sessions.map(Session::app).collect(),
            waiting: backlog.waiting_count(),
            current: backlog.waiting_count() - backlog.delayed_count(),
            pending: backlog.delayed_count() + backlog.lent_count(),
            no_local: subscription.is_some_and(|subscription| subscription.no_local),
        }
    }

    /// Lazily: those that sessions hold, then the waiting ones in delivery order, then the rest.
    pub fn messages(&self, id: MemberId) -> impl Iterator<Item = MessageView<'_>> {
        self.first_messages(id, usize::MAX)
    }

    /// As `messages`, but at most `each` of the held ones, of each backlog's, and of the rest.
    pub fn first_messages(&self, id: MemberId, each: usize) -> impl Iterator<Item = MessageView<'_>> {
        fn listed(
            id: BacklogId,
            entry: &BacklogEntry,
            state: MessageState,
        ) -> (BacklogId, u64, &Message, MessageState) {
            (id, entry.arrival, &entry.message, state)
        }
        let member = &self.destinations[id];
        let sessions = || member.may_be_in_sessions().then(|| self.sessions.all()).into_iter().flatten();
        let receipts = sessions().flat_map(|session| {
            let (app, in_transaction) = (session.app(), session.mode().is_transacted());
            let received = MessageState::Received { app: Some(app), in_transaction };
            let unacknowledged = session.unacknowledged().iter().map(move |held| (held, received));
            unacknowledged.chain(session.pipeline().iter().map(move |held| (held, MessageState::Prefetched(app))))
        });
        let in_doubt = self.sessions.prepared().flat_map(|(_, prepared)| {
            let received = MessageState::Received { app: prepared.app, in_transaction: true };
            prepared.work.receipts.iter().map(move |held| (held, received))
        });
        let held = receipts.chain(in_doubt).filter(move |(held, _)| self.destinations[held.backlog].member() == id);
        let held = held.map(|(held, state)| listed(held.backlog, &held.entry, state));

        let waiting = member.backlogs().iter().flat_map(move |&id| {
            let backlog = &self.destinations[id];
            let ready = backlog.ready().map(move |(arrival, message)| (id, arrival, message, MessageState::Visible));
            let behind =
                backlog.behind_heads().map(move |(arrival, message)| (id, arrival, message, MessageState::Ordered));
            let delayed = backlog
                .delayed()
                .map(move |(until_ms, arrival, message)| (id, arrival, message, MessageState::Delayed { until_ms }));
            let left =
                backlog.left_behind().map(move |(arrival, message)| (id, arrival, message, MessageState::LeftBehind));
            ready.chain(behind).chain(delayed).chain(left).take(each)
        });

        let prepared = self.sessions.prepared().flat_map(|(_, prepared)| &prepared.work.sends);
        let sends = sessions().flat_map(Session::uncommitted).chain(prepared);
        let uncommitted = sends.filter(|send| send.backlog == member.staging());
        let uncommitted = uncommitted.map(|send| listed(send.backlog, &send.entry, MessageState::Uncommitted));
        let parts = member.parts().map(|entry| listed(member.staging(), entry, MessageState::Incomplete));

        let all = held.take(each).chain(waiting).chain(uncommitted.chain(parts).take(each));
        all.map(|(backlog, arrival, message, state)| MessageView {
            message,
            backlog,
            backlog_key: self.destinations[backlog].key(),
            arrival,
            state,
            expired: message.has_expired(self.now_ms()),
            paused: member.is_paused(Operation::Consumption),
        })
    }

    /// The applications that consume from a member, each once.
    pub fn consumers_of(&self, id: MemberId) -> IndexSet<AppId> {
        self.each_consumer_of(id).collect()
    }

    /// The application of each of its consumers.
    pub fn each_consumer_of(&self, id: MemberId) -> impl Iterator<Item = AppId> {
        let consumers = self.destinations[id].backlogs().iter().flat_map(|&id| self.destinations[id].consumers());
        consumers.map(|&consumer| self.sessions[self.sessions[consumer].session()].app())
    }

    /// The age of the oldest message that is ready on a member, or in the hands of its consumers.
    pub fn oldest_ms(&self, id: MemberId) -> Option<u64> {
        let due_times_ms = self.destinations[id].backlogs().iter().flat_map(|&id| {
            let backlog = &self.destinations[id];
            let sessions =
                backlog.consumers().iter().map(|&consumer| &self.sessions[self.sessions[consumer].session()]);
            let held = sessions.flat_map(|session| [session.unacknowledged().first(), session.pipeline().front()]);
            let own = held.flatten().filter(move |held| held.backlog == id).map(|held| &held.entry.message);
            own.chain(backlog.oldest_ready()).map(Message::fell_due_ms)
        });
        due_times_ms.min().map(|due_ms| self.now_ms().saturating_sub(due_ms))
    }

    /// Every place that holds a copy.
    pub fn holdings(&self) -> impl Iterator<Item = Holding<'_>> {
        self.destinations.holdings()
    }

    /// Current and pending messages on all members.
    pub fn messages_held(&self) -> u64 {
        self.destinations.messages_held()
    }

    /// The most messages held at once since `next_interval`: in all, and on each member that held any.
    pub fn peaks(&self) -> (u64, impl Iterator<Item = (MemberId, u64)>) {
        self.destinations.peaks()
    }

    /// RED-3, RED-4. With the layer that gives it.
    pub fn redelivery_limit(&self, id: MemberId, arrival: u64, message: &Message) -> Option<(u64, Layer)> {
        self.destinations.redelivery_limit(id, arrival, message)
    }

    /// Whether an edit of the limit or the error destination came too late for this arrival (RED-9).
    pub fn keeps_earlier_policy(&self, id: MemberId, arrival: u64) -> bool {
        self.destinations.keeps_earlier_policy(id, arrival)
    }

    /// Whether removing a member would lose more than shutting its server down does.
    pub fn has_content(&self, id: MemberId) -> bool {
        let topology = self.topology();
        let home =
            topology.placements[topology.jms_servers[self.destinations[id].spec().jms_server].placement].preferred;
        // One that has migrated from a removed server has that shutdown behind it.
        let counts = |view: MessageView| view.message.is_persistent() || topology.servers[home].is_removed;
        self.destinations.find_durable(id, |_| true).is_some() || self.messages(id).any(counts)
    }

    /// How many messages each member has lost so far, for finding out what an edit would destroy.
    pub fn losses(&self) -> impl Iterator<Item = (MemberId, u64)> {
        self.destinations.members().map(|(id, member)| (id, member.lost()))
    }

    /// The durable subscriptions of `before` that are gone, and have no successor of their name.
    pub fn subscriptions_ended_since<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = (MemberId, Rc<str>)> {
        self.destinations.names_ended_since(&before.destinations)
    }
}
