//! What outlives a power cut: the stores' records and a few facts, and the engine that is rebuilt from them.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::backlog::Entry;
use super::failure_policy::EarlierPolicy;
use super::member::CopyState;
use super::migration::{Condition, Placement};
use super::saf::LinkState;
use super::session::Held;
use super::subscription::{Identity, Subscription};
use super::timer::Timer;
use super::{BacklogId, BacklogKey, ConsumerId, Engine, Holder, Record, ServerState, Stored};
use crate::domain::{MemberId, Topology};
use crate::jms::Selector;

/// A stored format, by name throughout. What is missing takes its usual value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Facts {
    last_message: u64,
    last_arrival: u64,
    last_serial: u64,
    servers: BTreeMap<Rc<str>, ServerFacts>,
    clusters_booted_ms: BTreeMap<Rc<str>, u64>,
    placements: BTreeMap<Rc<str>, PlacementFacts>,
    cut_links: Vec<Rc<str>>,
    received: BTreeMap<Rc<str>, u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    earlier_policies: BTreeMap<Rc<str>, Vec<EarlierPolicy<Rc<str>>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ServerFacts {
    state: ServerState,
    started_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct PlacementFacts {
    host: Rc<str>,
    home: Rc<str>,
    condition: Condition,
}

impl Engine {
    pub fn facts(&self) -> Facts {
        let topology = &self.topology;
        let server_name = |id| topology.servers[id].name.clone();
        let servers = topology.servers.ids().iter().map(|&id| {
            (server_name(id), ServerFacts { state: self.servers[id].state, started_ms: self.servers[id].started_ms })
        });
        let placements = topology.placements.iter().map(|(id, spec)| {
            let Placement { host, home, condition } = self.placements[id];
            (spec.name.clone(), PlacementFacts { host: server_name(host), home: server_name(home), condition })
        });
        let received = topology
            .members
            .ids()
            .iter()
            .map(|&id| (topology.members.key(id).clone(), self.members[id].statistics.received_in_run));
        let edited = topology
            .members
            .ids()
            .iter()
            .filter(|&&id| !self.members[id].earlier_policies.is_empty() && self.members[id].held().messages > 0);
        Facts {
            last_message: self.last_message,
            last_arrival: self.last_arrival,
            last_serial: self.last_serial,
            servers: servers.collect(),
            clusters_booted_ms: topology
                .scopes
                .iter()
                .filter_map(|(id, scope)| Some((scope.name.clone(), self.cluster_booted_ms[id]?)))
                .collect(),
            placements: placements.collect(),
            cut_links: topology
                .links
                .ids()
                .iter()
                .filter(|&&id| !self.link_is_up(id))
                .map(|&id| topology.links.key(id).clone())
                .collect(),
            received: received.filter(|&(_, count)| count > 0).collect(),
            earlier_policies: edited
                .map(|&id| (topology.members.key(id).clone(), self.earlier_policies_by_name(id)))
                .collect(),
        }
    }

    /// Everything that the stores hold now, in key order.
    pub fn records(&self) -> Vec<Record> {
        let mut records = Vec::new();
        let mut add = |id: BacklogId, entry: &Entry, xid: Option<&Rc<str>>| {
            if self.is_stored(id, entry) {
                records.push(self.record_of(id, entry, xid.cloned()));
            }
        };
        for (id, backlog) in &self.backlogs {
            let delayed = backlog.delayed().map(|(_, arrival, message)| (arrival, message));
            for (arrival, message) in backlog.ready().chain(backlog.behind_heads()).chain(delayed) {
                add(id, &Entry { arrival, message: message.clone() }, None);
            }
        }
        for (_, member) in self.members.iter() {
            member
                .work
                .values()
                .flat_map(|work| work.parts.values().flatten())
                .for_each(|entry| add(member.staging, entry, None));
        }
        for held in self.sessions.values().flat_map(|session| session.pipeline.iter().chain(&session.unacknowledged)) {
            add(held.backlog, &held.entry, None);
        }
        for (xid, prepared) in &self.prepared {
            prepared.sends.iter().for_each(|staged| add(self.members[staged.member].staging, &staged.entry, Some(xid)));
            prepared.receipts.iter().for_each(|held| add(held.backlog, &held.entry, Some(xid)));
        }
        records.extend(self.named_subscriptions.iter().filter_map(|&id| self.subscription_record(id)));
        records.sort_by(|one, other| one.key.cmp(&other.key));
        records
    }

    /// How many copies a power cut would lose.
    pub fn volatile_copies(&self) -> u64 {
        self.copies_held - self.copies_stored
    }

    /// Deploys into a new engine and recovers the stores. Gives back the records that fit nowhere.
    pub fn recover_from(
        &mut self,
        topology: Rc<Topology>,
        now_ms: u64,
        facts: &Facts,
        mut records: Vec<Record>,
    ) -> Vec<Record> {
        let interest = std::mem::take(&mut self.observer.interest);
        (self.now_ms, self.last_upheaval_ms) = (now_ms, now_ms);
        self.adopt(topology);
        self.apply_facts(facts);
        records.sort_by(|one, other| one.key.cmp(&other.key));
        self.last_arrival = records.iter().map(|record| record.key.arrival).fold(self.last_arrival, u64::max);
        records.retain(|record| self.recover_record(record).is_none());
        self.observer.interest = interest;
        self.start_deployed();
        records
    }

    fn apply_facts(&mut self, facts: &Facts) {
        let topology = self.topology.clone();
        (self.last_message, self.last_arrival, self.last_serial) =
            (facts.last_message, facts.last_arrival, facts.last_serial);
        for (id, spec) in topology.servers.iter() {
            if let Some(&ServerFacts { state, started_ms }) = facts.servers.get(&spec.name) {
                (self.servers[id].state, self.servers[id].started_ms) = (state, started_ms);
                self.timers
                    .set(Timer::Boot(id), (state == ServerState::Starting).then_some(self.now_ms + spec.boot_ms));
            }
        }
        for (id, scope) in topology.scopes.iter() {
            self.cluster_booted_ms[id] = facts.clusters_booted_ms.get(&scope.name).copied();
        }
        for (id, spec) in topology.placements.iter() {
            let candidate = |name: &str| topology.servers.find(name).filter(|server| spec.candidates.contains(server));
            let known = facts.placements.get(&spec.name).and_then(|facts| {
                Some(Placement {
                    host: candidate(&facts.host)?,
                    home: candidate(&facts.home)?,
                    condition: facts.condition,
                })
            });
            if let Some(placement) =
                known.filter(|known| known.condition != Condition::Running || self.is_up(known.host))
            {
                self.placements[id] = placement;
            }
        }
        facts
            .cut_links
            .iter()
            .filter_map(|name| topology.links.find(name))
            .for_each(|id| self.links[id] = LinkState::Cut);
        for (id, spec) in topology.members.iter() {
            self.members[id].host = self.placements[topology.jms_servers[spec.jms_server].placement].host;
            self.members[id].statistics.received_in_run =
                facts.received.get(topology.members.key(id)).copied().unwrap_or(0);
            if let Some(policies) = facts.earlier_policies.get(topology.members.key(id)) {
                self.recover_earlier_policies(id, policies);
            }
        }
    }

    fn backlog_at(&self, member: MemberId, backlog_key: &BacklogKey) -> Option<BacklogId> {
        let member = &self.members[member];
        member
            .backlogs
            .iter()
            .copied()
            .chain([member.staging])
            .find(|&id| *self.backlogs[id].backlog_key == *backlog_key)
    }

    fn recover_record(&mut self, Record { key, stored }: &Record) -> Option<()> {
        let member =
            self.topology.members.find(&key.backlog_key.destination).filter(|&id| self.members[id].has_store)?;
        let (message, prepared) = match (stored, &key.backlog_key.holder) {
            (Stored::Message { message, prepared }, _) if message.is_persistent() => (message, prepared),
            (
                &Stored::Subscription { ref selector, no_local, shared, originals_only, since },
                Holder::Durable { name, client_id, unrestricted },
            ) if self.members[member].spec.is_topic => {
                let selector = Selector::parse(selector.as_deref().unwrap_or_default()).ok()?;
                let identity =
                    Identity { name: Some(name.clone()), client_id: client_id.clone(), unrestricted: *unrestricted };
                let subscription = Subscription {
                    identity,
                    durable: true,
                    shared,
                    sharable: false,
                    selector,
                    no_local,
                    originals_only,
                    connection: None,
                    since,
                };
                self.add_subscription(member, subscription);
                return Some(());
            }
            _ => return None,
        };
        let (id, entry) =
            (self.backlog_at(member, &key.backlog_key)?, Entry { arrival: key.arrival, message: message.clone() });
        match (prepared, &key.backlog_key.holder) {
            (Some(xid), Holder::Staged) => {
                let staged = self.stage(member, entry, None);
                self.store(id, &staged.entry, Some(xid));
                self.prepared.entry(xid.clone()).or_default().sends.push(staged);
            }
            (None, Holder::Staged) => self.recover_part(member, entry)?,
            (Some(xid), _) => {
                self.place(id, &entry, CopyState::Pending);
                let lane = self.next_serial();
                self.backlogs[id].lend_to(message, lane, true);
                let held = Held { backlog: id, consumer: ConsumerId::default(), entry, available_ms: 0 };
                self.prepared.entry(xid.clone()).or_default().receipts.push(held);
            }
            (None, _) => {
                self.enqueue(id, entry, if self.backlogs[id].serves_consumers() { message.delivery_time_ms } else { 0 })
            }
        }
        self.last_message = self.last_message.max(message.id.0);
        self.ledger.recovered += 1;
        Some(())
    }
}
