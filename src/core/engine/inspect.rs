//! Fills the read-only views.

use super::backlog::Role;
use super::session::Held;
use super::timer::Timer;
use super::transaction::Staged;
use super::{
    AppId, Attachment, BacklogId, BacklogView, Engine, Holding, JmsServerView, Ledger, MemberView, MessageState,
    MessageView,
};
use crate::domain::{JmsServerId, MemberId, Operation, ServerId};
use crate::jms::Message;

impl Engine {
    pub fn jms_server_view(&self, id: JmsServerId) -> JmsServerView {
        let jms_server = &self.jms_servers[id];
        JmsServerView {
            host: self.placements[self.topology.jms_servers[id].placement].host,
            running: jms_server.running,
            paused: jms_server.pauses.map(|paused| paused && jms_server.running),
            armed: jms_server.alarm.is_armed(),
        }
    }

    pub fn member_is_running(&self, id: MemberId) -> bool {
        self.members[id].running
    }

    pub fn member_statistics(&self, id: MemberId) -> super::Statistics {
        self.members[id].statistics
    }

    pub fn member_view(&self, id: MemberId) -> MemberView {
        let member = &self.members[id];
        let pool = &self.quotas[member.spec.quota];
        let waiters = pool.waiters.iter().map(|&session| &self.sessions[session]);
        let forward_delay_ms =
            member.idle_since_ms.and_then(|_| self.timers.due_ms(Timer::Retry(*member.backlogs.first()?)));
        MemberView {
            running: member.running,
            statistics: member.statistics,
            paused: member.pauses,
            armed: member.alarm.is_armed(),
            quota_used: pool.used,
            blocked_senders: waiters
                .filter(|session| session.outbox[0].member == id)
                .map(|session| session.app)
                .collect(),
            per_jvm_candidate: member.per_jvm_candidate,
            backlogs: member
                .backlogs
                .iter()
                .filter(|_| member.spec.is_topic)
                .map(|&backlog| self.backlog_view(backlog))
                .collect(),
            next_forward_ms: self.timers.due_ms(Timer::StoreAndForward(id)).or(forward_delay_ms),
            retry_ms: self.retry_ms(id),
        }
    }

    fn backlog_view(&self, id: BacklogId) -> BacklogView {
        let backlog = &self.backlogs[id];
        let subscription = backlog.subscription();
        BacklogView {
            backlog_key: backlog.backlog_key.clone(),
            name: subscription.and_then(|subscription| subscription.identity.name.clone()),
            client_id: subscription.and_then(|subscription| subscription.identity.client_id.clone()),
            selector: subscription.and_then(|subscription| Some(subscription.selector.as_ref()?.text().to_owned())),
            shared: subscription.is_some_and(|subscription| subscription.shared || subscription.sharable),
            forwards_to: if let Role::Forwarder(to) = backlog.role { Some(to) } else { None },
            consumers: backlog
                .consumers
                .iter()
                .map(|&consumer| self.sessions[self.consumers[consumer].session].app)
                .collect(),
            waiting: backlog.copies - backlog.lent,
        }
    }

    /// Lazily: those that sessions hold, then the waiting ones in delivery order, then the rest.
    pub fn messages(&self, id: MemberId) -> impl Iterator<Item = MessageView<'_>> {
        self.first_messages(id, usize::MAX)
    }

    /// As `messages`, but at most `each` of the held ones, of each backlog's, and of the rest.
    pub fn first_messages(&self, id: MemberId, each: usize) -> impl Iterator<Item = MessageView<'_>> {
        let member = &self.members[id];
        let receipts = self.sessions.values().flat_map(|session| {
            let received =
                MessageState::Received { app: Some(session.app), in_transaction: session.mode.is_transacted() };
            let unacknowledged = session.unacknowledged.iter().map(move |held| (held, received));
            unacknowledged.chain(session.pipeline.iter().map(|held| (held, MessageState::Prefetched(session.app))))
        });
        let in_doubt = self.prepared.values().flat_map(|prepared| {
            prepared
                .receipts
                .iter()
                .map(|held| (held, MessageState::Received { app: prepared.app, in_transaction: true }))
        });
        let held = receipts.chain(in_doubt).filter(move |(held, _)| self.backlogs[held.backlog].member == id);
        let held = held.map(|(Held { backlog, entry, .. }, state)| (*backlog, entry.arrival, &entry.message, state));

        let waiting = member.backlogs.iter().flat_map(move |&id| {
            let backlog = &self.backlogs[id];
            let ready = backlog.ready().map(move |(arrival, message)| (id, arrival, message, MessageState::Visible));
            let behind =
                backlog.behind_heads().map(move |(arrival, message)| (id, arrival, message, MessageState::Ordered));
            let delayed = backlog
                .delayed()
                .map(move |(until_ms, arrival, message)| (id, arrival, message, MessageState::Delayed { until_ms }));
            ready.chain(behind).chain(delayed).take(each)
        });

        let sends = self
            .sessions
            .values()
            .flat_map(|session| &session.transaction.sends)
            .chain(self.prepared.values().flat_map(|prepared| &prepared.sends));
        let uncommitted = sends
            .filter(move |staged| staged.member == id)
            .map(|Staged { entry, .. }| (entry, MessageState::Uncommitted));
        let parts = member
            .work
            .values()
            .flat_map(|work| work.parts.values().flatten())
            .map(|entry| (entry, MessageState::Incomplete));
        let staged =
            uncommitted.chain(parts).map(|(entry, state)| (member.staging, entry.arrival, &entry.message, state));

        held.take(each).chain(waiting).chain(staged.take(each)).map(
            |(backlog, arrival, message, state): (BacklogId, u64, &Message, MessageState)| MessageView {
                message,
                backlog_key: &self.backlogs[backlog].backlog_key,
                arrival,
                state,
                expired: message.has_expired(self.now_ms),
                paused: member.is_paused(Operation::Consumption),
            },
        )
    }

    pub fn attachments(&self) -> Vec<Attachment> {
        let attachment = |session, is_consumer, address, member| {
            let session = &self.sessions[session];
            let connection = &self.connections[session.connection];
            Attachment {
                app: session.app,
                is_consumer,
                server: connection.server,
                address,
                member,
                backlog_key: None,
                pipeline: 0,
                pipeline_limit: session.messages_maximum,
                in_listener: is_consumer && session.in_listener,
                unacknowledged: 0,
                flow_cap: None,
                outdated: *connection.settings != self.topology.factories[connection.factory].settings,
            }
        };
        let producers = self.producers.values().map(|producer| Attachment {
            flow_cap: producer.throttles.iter().map(|throttle| throttle.per_second).reduce(f64::min),
            ..attachment(producer.session, false, producer.address, self.pin_of(producer))
        });
        let consumers = self.consumers.iter().map(|(id, consumer)| {
            let session = &self.sessions[consumer.session];
            let alone = session.consumers.len() == 1;
            let own = |held: &&Held| held.consumer == id;
            Attachment {
                backlog_key: self.backlogs.get(consumer.backlog).map(|backlog| backlog.backlog_key.clone()),
                pipeline: if alone { session.pipeline.len() } else { session.pipeline.iter().filter(own).count() }
                    as u64,
                unacknowledged: if alone {
                    session.unacknowledged.len()
                } else {
                    session.unacknowledged.iter().filter(own).count()
                } as u64,
                ..attachment(consumer.session, true, Some(consumer.request.address), self.consumer_member(id))
            }
        });
        producers.chain(consumers).collect()
    }

    /// The running servers that host the connections of an application's producers.
    pub fn producer_hosts(&self, app: AppId) -> impl Iterator<Item = ServerId> {
        let sessions = self.producers.values().map(|producer| &self.sessions[producer.session]);
        let connections = sessions.filter(move |session| session.app == app).map(|it| &self.connections[it.connection]);
        connections.filter(|connection| connection.outage.is_none()).map(|connection| connection.server)
    }

    /// Every place that holds a copy.
    pub fn holdings(&self) -> impl Iterator<Item = Holding<'_>> {
        self.backlogs.values().filter(|backlog| backlog.copies > 0).map(|backlog| {
            let (waiting, in_flight, stranded) = match self.members[backlog.member].running {
                true => (backlog.copies - backlog.lent, backlog.lent, 0),
                false => (0, 0, backlog.copies),
            };
            Holding { member: backlog.member, backlog_key: &backlog.backlog_key, waiting, in_flight, stranded }
        })
    }

    pub fn ledger(&self) -> Ledger {
        let mut ledger = self.ledger.clone();
        for holding in self.holdings() {
            ledger.waiting += holding.waiting;
            ledger.in_flight += holding.in_flight;
            ledger.stranded += holding.stranded;
        }
        ledger
    }
}
