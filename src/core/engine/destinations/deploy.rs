//! How members come through an edit, its undoing, a rename and a power cut.

use std::rc::Rc;

use super::member::Pauses;
use super::{Destinations, MemberRuntime, Pausable, Statistics, Subscription, Tally};
use crate::domain::{MemberId, Operation, ServerId, Topology};
use crate::engine::env::Env;
use crate::engine::ids::BacklogId;
use crate::engine::stores::{BacklogKey, Facts, Holder};

/// What an edit took from the members, apart from their messages.
pub struct RemovedDestinations {
    pauses: Vec<(Pausable, Pauses)>,
    /// Those of each destroyed member.
    statistics: Vec<(MemberId, Statistics)>,
    subscriptions: Vec<(MemberId, Subscription)>,
}

impl RemovedDestinations {
    pub fn is_empty(&self) -> bool {
        self.pauses.is_empty() && self.statistics.is_empty() && self.subscriptions.is_empty()
    }

    pub fn pauses(&self) -> impl Iterator<Item = (Pausable, Operation)> {
        self.pauses.iter().flat_map(|&(target, pauses)| {
            pauses.into_iter().filter_map(move |(operation, paused)| paused.then_some((target, operation)))
        })
    }
}

impl Destinations {
    /// `env` has the new topology. Afterwards every new member is present, but not yet running.
    pub fn adopt(&mut self, env: &mut Env) {
        let next = env.topology.clone();
        let new_member = |id: MemberId| {
            let home = next.placements[next.jms_servers[next.members[id].jms_server].placement].preferred;
            MemberRuntime::new(next.members[id].clone(), home)
        };
        self.jms_servers.grow(next.jms_servers.id_count(), |_| Default::default());
        self.hosted.grow(next.servers.id_count(), |_| Vec::new());
        self.quotas.grow(next.quotas.id_count(), |_| Default::default());
        self.subscription_counts.grow(next.distributed.id_count(), |_| 0);
        self.members.grow(next.members.id_count(), new_member);
        for (id, spec) in next.members.iter() {
            if self.members[id].exists {
                self.respecify(env, id, spec);
            } else {
                let MemberRuntime { stops, lost, .. } = self.members[id];
                self.members[id] = MemberRuntime { stops, lost, ..new_member(id) };
                env.stores.open(&next, id);
                self.create(&next, id);
            }
        }
        // A member may have switched to another quota, or another distributed topic.
        self.quotas.values_mut().for_each(|quota| quota.used = Tally::default());
        self.subscription_counts.values_mut().for_each(|count| *count = 0);
        for member in self.members.values_mut() {
            let (spec, used) = (&member.spec, &mut self.quotas[member.spec.quota].used);
            *used = used.plus(member.held());
            if let Some(topic) = spec.distributed {
                self.subscription_counts[topic] += member.subscriptions.len();
            }
        }
        next.members.ids().iter().for_each(|&id| self.connect_forwarders(env, id));
        for &host in next.servers.ids() {
            self.hosted[host].clone().into_iter().for_each(|id| self.size_buffer(env, id, host));
        }
    }

    /// Just before it stops (APP-5).
    pub fn mark_undeployed(&mut self, id: MemberId) {
        Rc::make_mut(&mut self.members[id].spec).has_failed = true;
    }

    /// Where a member that is not running counts as having last run.
    pub fn set_host(&mut self, id: MemberId, host: ServerId) {
        self.members[id].host = host;
    }

    /// `next` differs from the last topology in its names alone.
    pub fn rename(&mut self, next: &Topology) {
        next.members.iter().for_each(|(id, spec)| self.members[id].spec = spec.clone());
    }

    /// The backlogs whose key no longer spells its member's runtime name, each with the key that does.
    pub fn outdated_keys(&self, topology: &Topology) -> Vec<(BacklogId, BacklogKey)> {
        let name = |member| topology.members.key(member).clone();
        let outdated = self.backlogs.iter().filter_map(|(id, backlog)| {
            let forwarder = backlog.forwards_to().map(|to| Holder::Forwarder { to: name(to) });
            let holder = forwarder.unwrap_or_else(|| backlog.key.holder.clone());
            let key = BacklogKey { destination: name(backlog.member()), holder };
            (key != *backlog.key).then_some((id, key))
        });
        outdated.collect()
    }

    /// The caller has the stores refile what it holds.
    pub fn set_key(&mut self, id: BacklogId, key: BacklogKey) {
        self.backlogs[id].key = Rc::new(key);
    }

    /// The backlog of a member that a stored or a removed copy belongs in.
    pub fn backlog_of(&self, id: MemberId, holder: &Holder) -> Option<BacklogId> {
        let member = &self.members[id];
        member.backlogs.iter().copied().chain([member.staging]).find(|&id| self.backlogs[id].key.holder == *holder)
    }

    pub fn removed_since(&self, before: &Self, old: &Topology, new: &Topology) -> RemovedDestinations {
        let stopped =
            || old.members.ids().iter().copied().filter(|&id| self.members[id].stops != before.members[id].stops);
        let member_pauses = stopped().map(|id| (Pausable::Member(id), before.members[id].own_pauses));
        let hosts = old.jms_servers.ids().iter().filter(|&&id| {
            before.jms_servers[id].pauses != self.jms_servers[id].pauses || !new.jms_servers.contains(id)
        });
        let host_pauses = hosts.map(|&id| (Pausable::JmsServer(id), before.jms_servers[id].pauses));
        let statistics = stopped().map(|id| (id, before.members[id].statistics)).filter(|&(id, old)| {
            !self.members[id].exists || self.members[id].statistics.received_in_run < old.received_in_run
        });
        RemovedDestinations {
            pauses: member_pauses.chain(host_pauses).filter(|&(_, pauses)| pauses != Pauses::default()).collect(),
            statistics: statistics.collect(),
            subscriptions: self.ended_since(before).map(|(member, ended)| (member, ended.clone())).collect(),
        }
    }

    /// The durable subscriptions of `before` that are gone.
    fn ended_since<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = (MemberId, &'a Subscription)> {
        let is_gone = |id| self.backlogs.get(id).is_none_or(|backlog| backlog.ended);
        before.durable_subscriptions().filter(move |&(id, ..)| is_gone(id)).map(|(_, member, ended)| (member, ended))
    }

    fn has_successor(&self, member: MemberId, ended: &Subscription) -> bool {
        self.find_durable(member, |identity| *identity == ended.identity).is_some()
    }

    /// Of those, the ones that have no successor of their name.
    pub fn names_ended_since<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = (MemberId, Rc<str>)> {
        let ended = self.ended_since(before).filter(|&(member, ended)| !self.has_successor(member, ended));
        ended.filter_map(|(member, ended)| Some((member, ended.identity.name.clone()?)))
    }

    pub fn restore_statistics(&mut self, removed: &RemovedDestinations) {
        for (id, old) in &removed.statistics {
            let statistics = &mut self.members[*id].statistics;
            statistics.received = statistics.received.plus(old.received);
            statistics.received_in_run += old.received_in_run;
            statistics.high_in_run = statistics.high_in_run.max(old.high_in_run);
        }
    }

    pub fn restore_subscriptions(&mut self, env: &mut Env, removed: &RemovedDestinations) {
        for &(id, ref ended) in &removed.subscriptions {
            if self.members[id].exists && self.members[id].spec.is_topic && !self.has_successor(id, ended) {
                self.add_subscription(env, id, Subscription { connection: None, ..ended.clone() });
            }
        }
    }

    pub fn save(&self, topology: &Topology, facts: &mut Facts) {
        let name = |&id: &MemberId| topology.members.key(id).clone();
        facts.last_arrival = self.last_arrival;
        for id in topology.members.ids() {
            let member = &self.members[*id];
            if member.statistics.received_in_run > 0 {
                facts.received.insert(name(id), member.statistics.received_in_run);
                facts.high.insert(name(id), member.statistics.high_in_run);
            }
            if !member.earlier_policies.is_empty() && member.held().messages > 0 {
                let policies = member.earlier_policies.iter().map(|policy| policy.renamed(|to| Some(name(to))));
                facts.earlier_policies.insert(name(id), policies.collect());
            }
        }
    }

    pub fn recover(&mut self, topology: &Topology, facts: &Facts, last_stored_arrival: u64) {
        self.last_arrival = facts.last_arrival.max(last_stored_arrival);
        for (id, spec) in topology.members.iter() {
            let (member, name) = (&mut self.members[id], topology.members.key(id));
            member.statistics.received_in_run = facts.received.get(name).copied().unwrap_or(0);
            member.statistics.high_in_run = facts.high.get(name).copied().unwrap_or(0);
            let policies = facts.earlier_policies.get(name).into_iter().flatten();
            let find = |name: &Rc<str>| topology.members.find(name).or(spec.error_member);
            member.earlier_policies = policies.map(|policy| policy.renamed(find)).collect();
        }
    }
}
