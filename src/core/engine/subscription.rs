//! The four kinds of subscription, their identity, and who may share them (SUB, DIALECT, DT-6 to DT-10).

use std::rc::Rc;

use super::arrival::Publisher;
use super::backlog::{Entry, Role};
use super::timer::Timer;
use super::{
    BacklogId, ConnectionId, ConsumerRequest, Engine, Fate, Holder, Loss, Method, Record, SecondConsumer, SessionId,
    StoreWrite, Stored,
};
use crate::domain::{Address, MemberId, ScopeId};
use crate::jms::{Exception, JmsResult, Selector};
use crate::rule::Rule;

/// What a second consumer must match to mean the same subscription (SUB-6, DT-8).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Identity {
    pub name: Option<Rc<str>>,
    pub client_id: Option<Rc<str>>,
    pub unrestricted: bool,
}

#[derive(Clone)]
pub(super) struct Subscription {
    pub identity: Identity,
    pub durable: bool,
    /// Shared in the sense of JMS 2.0.
    pub shared: bool,
    /// Its present consumers came through a Sharable factory (DT-9).
    pub sharable: bool,
    pub selector: Option<Selector>,
    pub no_local: bool,
    pub originals_only: bool,
    pub connection: Option<ConnectionId>,
    /// It takes only what was sent after this arrival number (MSG-11, TX-2).
    pub since: u64,
}

impl Subscription {
    #[inline]
    pub fn takes(&self, entry: &Entry, is_replica: bool, publisher: Option<&Publisher>) -> bool {
        let is_local = |publisher: &Publisher| {
            let same_client =
                self.durable && publisher.client_id.is_some() && publisher.client_id == self.identity.client_id;
            same_client || self.connection == Some(publisher.connection)
        };
        let excluded = (is_replica && self.originals_only) || (self.no_local && publisher.is_some_and(is_local));
        entry.arrival > self.since
            && !excluded
            && self.selector.as_ref().is_none_or(|selector| selector.matches(&entry.message))
    }

    fn filters_like(&self, other: &Self) -> bool {
        self.selector.as_ref().map(Selector::text) == other.selector.as_ref().map(Selector::text)
            && (self.no_local, self.originals_only) == (other.no_local, other.originals_only)
    }
}

/// SUB-11.
fn check_name(name: Option<&str>) -> JmsResult<()> {
    let allowed = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.' | '-' | '$');
    if name.is_some_and(|name| (1..=128).contains(&name.chars().count()) && name.chars().all(allowed)) {
        return Ok(());
    }
    Err(Exception::Jms.because(
        Rule::SUB_11,
        "A subscription needs a name of 1 to 128 letters, digits, underscores, dots and hyphens.",
    ))
}

impl Engine {
    /// Finds, replaces or creates the subscription that a new consumer asks for.
    pub(super) fn subscribe(&mut self, session: SessionId, request: &ConsumerRequest) -> JmsResult<BacklogId> {
        let wanted = self.describe_subscription(session, request)?;
        let member = self.member_to_read(session, request.address, false)?;
        if wanted.durable && self.members[member].temporary.is_some() {
            return Err(Exception::InvalidDestination
                .because(Rule::SUB_11, "A temporary topic cannot have a durable subscription."));
        }
        let Some(id) = self.rival_subscription(member, &wanted) else {
            return Ok(self.add_subscription(member, wanted));
        };
        let backlog = &self.backlogs[id];
        let existing = backlog.subscription().expect("only subscriptions are named");
        let (name, in_use) = (wanted.identity.name.as_deref().unwrap_or_default(), !backlog.consumers.is_empty());
        if existing.shared != wanted.shared {
            let kind = if existing.shared { "a shared" } else { "an unshared" };
            return Err(
                Exception::Jms.because(Rule::SUB_7, format!("{name} already names {kind} durable subscription."))
            );
        }
        if backlog.member != member || !existing.filters_like(&wanted) {
            if in_use {
                return Err(Exception::Jms.because(
                    Rule::SUB_8,
                    format!("Subscription {name} is in use with another topic, selector or noLocal."),
                ));
            }
            self.delete_durable(id, Loss::SubscriptionEnded)?;
            return Ok(self.add_subscription(member, wanted));
        }
        if in_use && !existing.shared && !(existing.sharable && wanted.sharable) {
            let text = format!(
                "Subscription {name} already has a consumer, and in {} {} allows only one.",
                self.dialect.label(),
                request.method.name()
            );
            return Err(Exception::Jms.because(Rule::SUB_4, text));
        }
        if let Role::Subscription(existing) = &mut self.backlogs[id].role {
            (existing.sharable, existing.connection) = (wanted.sharable, wanted.connection);
        }
        Ok(id)
    }

    fn describe_subscription(&self, session: SessionId, request: &ConsumerRequest) -> JmsResult<Subscription> {
        let (method, connection_id) = (request.method, self.sessions[session].connection);
        let connection = &self.connections[connection_id];
        let second = self.dialect.second_consumer(method);
        if second == SecondConsumer::Absent {
            return Err(Exception::NoSuchMethod
                .because(Rule::DIALECT_5, format!("{} has no {}.", self.dialect.label(), method.name())));
        }
        if method != Method::Consumer {
            check_name(request.name.as_deref())?;
        }
        if second == SecondConsumer::Refused && connection.client_id.is_none() {
            return Err(Exception::IllegalState
                .because(Rule::SUB_4, format!("{} needs a connection with a client id.", method.name())));
        }
        if method.is_durable() && matches!(request.address, Address::Distributed(_)) {
            let name = self.topology.name_of(request.address);
            let text = format!(
                "[JMSClientExceptions:055030] A durable subscription is made on one member of a distributed topic, not on {name} itself. Use a member's JNDI name, jmsServer@name."
            );
            return Err(Exception::Jms.because(Rule::DT_7, text));
        }
        Ok(Subscription {
            identity: self.identity(connection_id, request.name.clone().filter(|_| method != Method::Consumer)),
            durable: method.is_durable(),
            shared: second == SecondConsumer::Joins,
            sharable: connection.sharable,
            selector: request.selector.clone(),
            no_local: request.no_local && !matches!(method, Method::SharedConsumer | Method::SharedDurableConsumer),
            originals_only: request.originals_only,
            connection: Some(connection_id),
            since: self.last_arrival,
        })
    }

    fn identity(&self, connection: ConnectionId, name: Option<Rc<str>>) -> Identity {
        let connection = &self.connections[connection];
        Identity {
            name,
            client_id: connection.client_id.clone(),
            unrestricted: connection.unrestricted && connection.client_id.is_some(),
        }
    }

    fn scope_of(&self, member: MemberId) -> ScopeId {
        self.topology.jms_servers[self.members[member].spec.jms_server].scope
    }

    /// The subscription that already has this identity. A name is unique in its cluster, whatever the topic (SUB-6),
    /// except that unrestricted ids, and subscriptions that several connections can share, are per member (DT-9).
    fn rival_subscription(&self, member: MemberId, wanted: &Subscription) -> Option<BacklogId> {
        let family = |member: MemberId| self.members[member].spec.distributed;
        let rivals = self.named_subscriptions.iter().copied().filter(|&id| {
            let (other, existing) = (self.backlogs[id].member, self.backlogs[id].subscription());
            let Some(existing) =
                existing.filter(|existing| existing.identity == wanted.identity && existing.durable == wanted.durable)
            else {
                return false;
            };
            if wanted.identity.name.is_none() {
                return other == member && wanted.sharable && existing.filters_like(wanted);
            }
            let peers = family(other).is_some() && family(other) == family(member);
            let per_member =
                wanted.identity.unrestricted || (peers && (wanted.identity.client_id.is_none() || !wanted.durable));
            other == member || (!per_member && self.scope_of(other) == self.scope_of(member))
        });
        rivals.min_by_key(|&id| self.backlogs[id].member != member)
    }

    pub(super) fn add_subscription(&mut self, member: MemberId, subscription: Subscription) -> BacklogId {
        let Identity { name, client_id, unrestricted } = subscription.identity.clone();
        let (durable, findable) =
            (subscription.durable, name.is_some() || (subscription.sharable && client_id.is_some()));
        let holder = match name.filter(|_| durable) {
            Some(name) => Holder::Durable { name, client_id, unrestricted },
            None => Holder::NonDurable { number: self.next_serial() },
        };
        let id = self.add_backlog(member, holder, Role::Subscription(Box::new(subscription)));
        if findable {
            self.named_subscriptions.push(id);
        }
        if let Some(record) = self.subscription_record(id).filter(|_| self.observer.interest.writes) {
            self.observer.writes.push(StoreWrite::Add(record));
        }
        id
    }

    /// None unless it is durable and its member has a store.
    pub(super) fn subscription_record(&self, id: BacklogId) -> Option<Record> {
        let backlog = &self.backlogs[id];
        let subscription = backlog
            .subscription()
            .filter(|subscription| subscription.durable && self.members[backlog.member].has_store)?;
        let &Subscription { no_local, shared, originals_only, since, .. } = subscription;
        let selector = subscription.selector.as_ref().map(|selector| selector.text().to_owned());
        Some(Record {
            key: self.key_of(id, 0),
            stored: Stored::Subscription { selector, no_local, shared, originals_only, since },
        })
    }

    /// SUB-10. `topic` is WebLogic's two-argument form, which an unrestricted client id needs (DT-10).
    pub fn unsubscribe(&mut self, session: SessionId, name: &str, topic: Option<Address>) -> JmsResult<()> {
        let connection = self.usable_session(session)?.connection;
        let identity = self.identity(connection, Some(name.into()));
        if identity.unrestricted && topic.is_none() {
            return Err(Exception::InvalidDestination.because(
                Rule::DT_10,
                "With an unrestricted client id, name the topic too: unsubscribe(topic, name).",
            ));
        }
        let scope = self.topology.servers[self.connections[connection].server].scope;
        let found = self.named_subscriptions.iter().copied().find(|&id| {
            let member = self.backlogs[id].member;
            self.backlogs[id]
                .subscription()
                .is_some_and(|subscription| subscription.durable && subscription.identity == identity)
                && topic.map_or(self.scope_of(member) == scope, |topic| topic == Address::Member(member))
        });
        let unknown = || {
            Exception::InvalidDestination
                .because(Rule::SUB_10, format!("There is no durable subscription {name} for this client id."))
        };
        self.delete_durable(found.ok_or_else(unknown)?, Loss::SubscriptionEnded)
    }

    pub(super) fn delete_durable(&mut self, id: BacklogId, loss: Loss) -> JmsResult<()> {
        let backlog = &self.backlogs[id];
        self.check_running(backlog.member)?;
        if !backlog.consumers.is_empty() {
            return Err(Exception::Jms.because(Rule::SUB_10, "The subscription has an open consumer."));
        }
        if backlog.lent > 0 {
            return Err(Exception::Jms
                .because(Rule::SUB_10, "A message of the subscription is not yet acknowledged or committed."));
        }
        self.end_backlog(id, loss);
        Ok(())
    }

    /// Discards a backlog that has no consumers. It lingers while sessions still hold messages from it (ACK-7).
    pub(super) fn end_backlog(&mut self, id: BacklogId, loss: Loss) {
        self.remove_waiting(id, Fate::Lost(loss), |_, _| true);
        if let Some(record) = self.subscription_record(id).filter(|_| self.observer.interest.writes) {
            self.observer.writes.push(StoreWrite::Remove(record.key));
        }
        self.timers.set(Timer::Retry(id), None);
        self.named_subscriptions.retain(|&other| other != id);
        let backlog = &mut self.backlogs[id];
        backlog.ended = true;
        self.members[backlog.member].backlogs.retain(|&other| other != id);
        if backlog.copies == 0 {
            self.backlogs.remove(id);
        }
    }
}
