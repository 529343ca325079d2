//! The four kinds of subscription, their identity, and who may share them (SUB, DT-6 to DT-10).

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{BacklogEntry, BacklogKind, Destinations};
use crate::domain::{Address, MemberId, ScopeId, Topology};
use crate::engine::clock::Timer;
use crate::engine::dialect::{Dialect, Method};
use crate::engine::env::Env;
use crate::engine::ids::{BacklogId, ConnectionId};
use crate::engine::journal::{ConsumerEvent, ConsumerStep, EventKind, Fate, Loss};
use crate::engine::stores::{Holder, Record, Stored, Stores};
use crate::jms::{Exception, JmsResult, Selector};
use crate::rule::Rule;

/// Who published a message, for noLocal (SUB-9).
#[derive(Clone, Debug)]
pub struct Publisher {
    pub connection: ConnectionId,
    pub client_id: Option<Rc<str>>,
}

/// A client id, and a subscription's name.
pub type SubscriptionName = (Option<Rc<str>>, Rc<str>);

/// What a second consumer must match to mean the same subscription (SUB-6, DT-8).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SubscriptionIdentity {
    pub name: Option<Rc<str>>,
    pub client_id: Option<Rc<str>>,
    pub unrestricted: bool,
}

impl SubscriptionIdentity {
    fn durable_holder(&self) -> Option<Holder> {
        let Self { name, client_id, unrestricted } = self.clone();
        Some(Holder::Durable { name: name?, client_id, unrestricted })
    }
}

/// The subscriptions that a second consumer can ask for.
#[derive(Clone, Default)]
pub(super) struct NamedSubscriptions {
    /// Oldest first.
    all: Vec<BacklogId>,
    by_identity: BTreeMap<SubscriptionIdentity, Vec<BacklogId>>,
}

impl NamedSubscriptions {
    fn with(&self, identity: &SubscriptionIdentity) -> &[BacklogId] {
        self.by_identity.get(identity).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, id: BacklogId, identity: SubscriptionIdentity) {
        self.all.push(id);
        self.by_identity.entry(identity).or_default().push(id);
    }

    fn remove(&mut self, id: BacklogId, identity: &SubscriptionIdentity) {
        if self.forget_identity(id, identity) {
            self.all.retain(|&other| other != id);
        }
    }

    fn rename(&mut self, id: BacklogId, old: &SubscriptionIdentity, new: SubscriptionIdentity) {
        if self.forget_identity(id, old) {
            self.by_identity.entry(new).or_default().push(id);
        }
    }

    /// False if it is none of these.
    fn forget_identity(&mut self, id: BacklogId, identity: &SubscriptionIdentity) -> bool {
        let Some(ids) = self.by_identity.get_mut(identity).filter(|ids| ids.contains(&id)) else { return false };
        ids.retain(|&other| other != id);
        if ids.is_empty() {
            self.by_identity.remove(identity);
        }
        true
    }
}

#[derive(Clone)]
pub struct Subscription {
    pub identity: SubscriptionIdentity,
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
    pub fn takes(&self, entry: &BacklogEntry, is_replica: bool, publisher: Option<&Publisher>) -> bool {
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

    /// Whether a second consumer could ask for it.
    fn is_named(&self) -> bool {
        self.identity.name.is_some() || (self.sharable && self.identity.client_id.is_some())
    }

    fn stored(&self) -> Stored {
        let &Self { no_local, shared, originals_only, since, .. } = self;
        let selector = self.selector.as_ref().map(|selector| selector.text().to_owned());
        Stored::Subscription { selector, no_local, shared, originals_only, since }
    }

    /// None unless the record is that of a durable subscription.
    pub fn recovered(Record { key, stored }: &Record) -> Option<Self> {
        let (
            &Stored::Subscription { ref selector, no_local, shared, originals_only, since },
            Holder::Durable { name, client_id, unrestricted },
        ) = (stored, key.backlog_key.holder.clone())
        else {
            return None;
        };
        Some(Self {
            identity: SubscriptionIdentity { name: Some(name), client_id, unrestricted },
            durable: true,
            shared,
            sharable: false,
            selector: Selector::parse(selector.as_deref().unwrap_or_default()).ok()?,
            no_local,
            originals_only,
            connection: None,
            since,
        })
    }
}

impl Destinations {
    /// Finds, replaces or creates the subscription that a new consumer asks for.
    pub fn subscribe(
        &mut self,
        env: &mut Env,
        member: MemberId,
        wanted: Subscription,
        dialect: Dialect,
        method: Method,
    ) -> JmsResult<BacklogId> {
        if wanted.durable && self.members[member].creator.is_some() {
            let text = "A temporary topic cannot have a durable subscription.";
            return Err(Exception::InvalidDestination.because(Rule::SUB_11, text).lasting());
        }
        let Some((id, owner, existing)) = self.rival(&env.topology, member, &wanted) else {
            return Ok(self.add_subscription(env, member, wanted));
        };
        let name = wanted.identity.name.as_deref().unwrap_or_default();
        let in_use = !self.backlogs[id].consumers().is_empty();
        if existing.shared != wanted.shared {
            let kind = if existing.shared { "a shared" } else { "an unshared" };
            let text = format!("{name} already names {kind} durable subscription.");
            return Err(Exception::Jms.because(Rule::SUB_7, text));
        }
        if owner != member || !existing.filters_like(&wanted) {
            if in_use {
                let text = format!("Subscription {name} is in use with another topic, selector or noLocal.");
                return Err(Exception::Jms.because(Rule::SUB_8, text));
            }
            self.delete_durable(env, id, Loss::SubscriptionEnded)?;
            return Ok(self.add_subscription(env, member, wanted));
        }
        if in_use && !existing.shared && !(existing.sharable && wanted.sharable) {
            let (dialect, method) = (dialect.label(), method.name());
            let text =
                format!("Subscription {name} already has a consumer, and in {dialect} {method} allows only one.");
            return Err(Exception::Jms.because(Rule::SUB_4, text));
        }
        if let BacklogKind::Subscription(existing) = &mut self.backlogs[id].kind {
            (existing.sharable, existing.connection) = (wanted.sharable, wanted.connection);
        }
        Ok(id)
    }

    /// Each with its backlog and its member.
    fn subscriptions<'a>(
        &'a self,
        ids: &'a [BacklogId],
    ) -> impl Iterator<Item = (BacklogId, MemberId, &'a Subscription)> {
        ids.iter().filter_map(|&id| Some((id, self.backlogs[id].member(), self.backlogs[id].subscription()?)))
    }

    pub(super) fn durable_subscriptions(&self) -> impl Iterator<Item = (BacklogId, MemberId, &Subscription)> {
        self.subscriptions(&self.named_subscriptions.all).filter(|(.., subscription)| subscription.durable)
    }

    /// The first durable subscription of a member that `wanted` picks.
    pub fn find_durable(&self, id: MemberId, wanted: impl Fn(&SubscriptionIdentity) -> bool) -> Option<BacklogId> {
        let mut own = self.subscriptions(&self.members[id].subscriptions);
        own.find(|(.., subscription)| subscription.durable && wanted(&subscription.identity)).map(|(id, ..)| id)
    }

    fn scope_of(&self, topology: &Topology, member: MemberId) -> ScopeId {
        topology.jms_servers[self.members[member].spec.jms_server].scope
    }

    /// The subscription that already has this identity. A name is unique in its cluster, whatever the topic (SUB-6),
    /// except that unrestricted ids, and subscriptions that several connections can share, are per member (DT-9).
    fn rival(
        &self,
        topology: &Topology,
        member: MemberId,
        wanted: &Subscription,
    ) -> Option<(BacklogId, MemberId, &Subscription)> {
        let topic = |member: MemberId| self.members[member].spec.distributed;
        let named = if wanted.is_named() { self.named_subscriptions.with(&wanted.identity) } else { &[] };
        let rivals = self.subscriptions(named).filter(|&(_, other, existing)| {
            if existing.durable != wanted.durable {
                return false;
            }
            if wanted.identity.name.is_none() {
                return other == member && existing.filters_like(wanted);
            }
            let peers = topic(other).is_some() && topic(other) == topic(member);
            let per_member =
                wanted.identity.unrestricted || (peers && (wanted.identity.client_id.is_none() || !wanted.durable));
            other == member || (!per_member && self.scope_of(topology, other) == self.scope_of(topology, member))
        });
        rivals.min_by_key(|&(_, other, _)| other != member)
    }

    pub fn add_subscription(&mut self, env: &mut Env, member: MemberId, subscription: Subscription) -> BacklogId {
        let (named, stored) = (subscription.is_named().then(|| subscription.identity.clone()), subscription.stored());
        let holder = subscription.identity.durable_holder().filter(|_| subscription.durable);
        let holder = holder.unwrap_or_else(|| Holder::NonDurable { number: env.clock.next_serial() });
        let id = self.add_backlog(&env.topology, member, holder, BacklogKind::Subscription(Box::new(subscription)));
        self.members[member].subscriptions.push(id);
        if let Some(topic) = self.members[member].spec.distributed {
            self.subscription_counts[topic] += 1;
        }
        if let Some(identity) = named {
            self.named_subscriptions.add(id, identity);
        }
        env.stores.add_subscription(member, &self.backlogs[id].key, stored);
        id
    }

    pub fn subscription_records(&self, stores: &Stores) -> impl Iterator<Item = Record> {
        self.durable_subscriptions().filter_map(|(id, member, subscription)| {
            Some(Record {
                key: stores.subscription_key(member, &self.backlogs[id].key)?,
                stored: subscription.stored(),
            })
        })
    }

    /// QUO-9. What a consumer holds is never dropped, so the new message may still exceed the limit.
    pub fn make_room_in(&mut self, env: &mut Env, id: BacklogId, limit: u64) {
        while self.backlogs[id].copies >= limit
            && let Some((position, _)) = self.backlogs[id].ready_after(None)
        {
            self.remove_ready(env, id, &position, Fate::Lost(Loss::SubscriptionFull));
        }
    }

    /// SUB-10. `topic` is WebLogic's two-argument form, which an unrestricted client id needs (DT-10).
    pub fn unsubscribe(
        &mut self,
        env: &mut Env,
        identity: &SubscriptionIdentity,
        scope: ScopeId,
        topic: Option<Address>,
    ) -> JmsResult<()> {
        if identity.unrestricted && topic.is_none() {
            let text = "With an unrestricted client id, name the topic too: unsubscribe(topic, name).";
            return Err(Exception::InvalidDestination.because(Rule::DT_10, text));
        }
        let found = self.subscriptions(self.named_subscriptions.with(identity)).find(|&(_, member, subscription)| {
            subscription.durable
                && topic.map_or(self.scope_of(&env.topology, member) == scope, |topic| topic == Address::Member(member))
        });
        let Some((id, ..)) = found else {
            let name = identity.name.as_deref().unwrap_or_default();
            let text = format!("There is no durable subscription {name} for this client id.");
            return Err(Exception::InvalidDestination.because(Rule::SUB_10, text));
        };
        self.delete_durable(env, id, Loss::SubscriptionEnded)
    }

    pub fn delete_durable(&mut self, env: &mut Env, id: BacklogId, loss: Loss) -> JmsResult<()> {
        let backlog = &self.backlogs[id];
        self.check_running(&env.topology, backlog.member())?;
        if !backlog.consumers().is_empty() {
            return Err(Exception::Jms.because(Rule::SUB_10, "The subscription has an open consumer."));
        }
        if backlog.lent > 0 {
            let text = "A message of the subscription is not yet acknowledged or committed.";
            return Err(Exception::Jms.because(Rule::SUB_10, text));
        }
        if self.members[backlog.member()].spec.settings.message_log_fields.is_some() {
            let (member, backlog_key, step) = (backlog.member(), backlog.key.clone(), ConsumerStep::Destroyed);
            env.emit(|| EventKind::Consumer(Box::new(ConsumerEvent { member, backlog_key, step, consumer: None })));
        }
        self.end_backlog(env, id, loss);
        Ok(())
    }

    /// Discards a backlog that has no consumers. It lingers while sessions still hold messages from it (ACK-7).
    pub(super) fn end_backlog(&mut self, env: &mut Env, id: BacklogId, loss: Loss) {
        self.fetch_left_behind(env, id, &|_| true);
        self.remove_waiting(env, id, Fate::Lost(loss), |_, _| true);
        env.clock.set(Timer::PageIn(id), None);
        env.clock.set(Timer::Retry(id), None);
        let backlog = &mut self.backlogs[id];
        let member = &mut self.members[backlog.member()];
        backlog.ended = true;
        member.backlogs.retain(|&other| other != id);
        if let Some(subscription) = backlog.subscription() {
            env.stores.remove_subscription(backlog.member(), &backlog.key);
            member.subscriptions.retain(|&other| other != id);
            self.named_subscriptions.remove(id, &subscription.identity);
            if let Some(topic) = member.spec.distributed {
                self.subscription_counts[topic] -= 1;
            }
        }
        if backlog.copies == 0 {
            self.backlogs.remove(id);
        }
    }

    /// The subscriptions that these changes of name reach, each with its new identity. One stays as it is where its
    /// member already has a subscription of that identity.
    pub fn renamed_subscriptions(
        &self,
        changes: &[&(SubscriptionName, SubscriptionName)],
    ) -> Vec<(BacklogId, SubscriptionIdentity)> {
        let renamed = self.subscriptions(&self.named_subscriptions.all).filter_map(|(id, member, subscription)| {
            let mut identity = subscription.identity.clone();
            let (_, (client_id, name)) = changes.iter().find(|((client_id, name), _)| {
                identity.client_id == *client_id && identity.name.as_ref().is_none_or(|own| own == name)
            })?;
            (identity.client_id, identity.name) = (client_id.clone(), identity.name.map(|_| name.clone()));
            let mut others = self.subscriptions(&self.members[member].subscriptions);
            others.all(|(.., other)| other.identity != identity).then_some((id, identity))
        });
        renamed.collect()
    }

    /// The caller has the stores refile what it holds.
    pub fn set_identity(&mut self, id: BacklogId, identity: SubscriptionIdentity) {
        let backlog = &mut self.backlogs[id];
        if let BacklogKind::Subscription(subscription) = &mut backlog.kind {
            if let Some(holder) = identity.durable_holder().filter(|_| subscription.durable) {
                Rc::make_mut(&mut backlog.key).holder = holder;
            }
            self.named_subscriptions.rename(id, &subscription.identity, identity.clone());
            subscription.identity = identity;
        }
    }
}
