//! The harm of one run, by where it happened, with what is needed to explain it (REH-4).

use std::collections::{BTreeMap, BTreeSet};

use super::Harm;
use super::checker::{HarmChecker, HeldCopy, VolatileSend, destination_line};
use crate::domain::catalog::client;
use crate::domain::{Address, Attributes, Bound, Kind, MemberId, ResourceKey, Topology};
use crate::engine::{AppId, Holder, Loss};
use crate::sim::Simulation;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub harm: Harm,
    /// The destination or, where none is known, the client.
    pub resource: ResourceKey,
    /// For a harm that a client counts.
    pub app: Option<AppId>,
}

/// One instance of a harm.
#[derive(Clone, Copy)]
pub(super) enum Evidence {
    Lost {
        member: MemberId,
        loss: Loss,
        send: Option<VolatileSend>,
    },
    Dropped(AppId),
    Stuck {
        member: MemberId,
        is_staged: bool,
    },
    Reordered(AppId),
    Stranded(MemberId),
    Refused(AppId),
    Repeated {
        member: MemberId,
        app: AppId,
    },
    /// Lost or repeated.
    InBridge(Harm, AppId),
}

#[derive(Clone, Default)]
pub(super) struct Tally(pub BTreeMap<Place, (u64, Evidence)>);

impl Tally {
    fn add(&mut self, place: Place, count: u64, evidence: Evidence) {
        if count > 0 {
            self.0.entry(place).or_insert((0, evidence)).0 += count;
        }
    }

    fn add_on(&mut self, topology: &Topology, harm: Harm, member: MemberId, count: u64, evidence: Evidence) {
        self.add(Place { harm, resource: destination_of(topology, member), app: None }, count, evidence);
    }

    /// The copies of one message on one destination count once.
    fn add_copies<'a>(
        &mut self,
        topology: &Topology,
        harm: Harm,
        copies: &mut dyn Iterator<Item = &'a HeldCopy>,
        evidence: fn(&HeldCopy) -> Evidence,
    ) {
        let (mut seen, mut by_member) = (BTreeSet::new(), BTreeMap::new());
        for copy in copies {
            let is_topic = topology.members[copy.member].is_topic;
            if !is_topic || seen.insert((copy.message, destination_line(topology, copy.member))) {
                by_member.entry(copy.member).or_insert((0, *copy)).0 += 1;
            }
        }
        // The member that holds the most speaks for its destination.
        let most = |member: MemberId| by_member[&member].0;
        let mut members: Vec<_> = by_member.keys().copied().collect();
        crate::sort::OrderBy::order_by_key(&mut members[..], |&member| u64::MAX - most(member));
        for member in members {
            self.add_on(topology, harm, member, most(member), evidence(&by_member[&member].1));
        }
    }

    /// At the end of an outage.
    pub fn of_stranded(checker: &HarmChecker, topology: &Topology) -> Self {
        let mut tally = Self::default();
        let mut copies =
            checker.held().filter(|copy| checker.stopped.contains(&topology.members[copy.member].jms_server));
        tally.add_copies(topology, Harm::Stranded, &mut copies, |copy| Evidence::Stranded(copy.member));
        tally
    }

    /// Adds all other harms, at the end of the run. Only one that has drained can show what is stuck.
    pub fn close(&mut self, checker: &HarmChecker, run: &Simulation, has_drained: bool) {
        let topology = run.engine().topology();
        let mut durable = BTreeMap::new();
        for (message, copy) in checker.lost(topology) {
            // A consumer that acknowledges late may have done its work.
            let is_unprocessed = copy.delivered_to.is_none_or(|app| run.was_cut_short(app, message));
            // In a domain that is in service, durable subscriptions were made long before any fault.
            if is_unprocessed
                && !(copy.is_early && *durable.entry(copy.member).or_insert_with(|| is_subscribed(run, copy.member)))
            {
                let evidence =
                    Evidence::Lost { member: copy.member, loss: copy.loss, send: checker.volatile_send(message) };
                self.add_on(topology, Harm::Lost, copy.member, 1, evidence);
            }
        }
        let mut waiting = checker.held().filter(|copy| has_drained && copy.is_waiting());
        let stuck = |copy: &HeldCopy| Evidence::Stuck { member: copy.member, is_staged: copy.is_staged };
        self.add_copies(topology, Harm::Stuck, &mut waiting, stuck);
        for repeats in checker.repeats.values() {
            let evidence = Evidence::Repeated { member: repeats.member, app: repeats.app };
            self.add_on(topology, Harm::Repeated, repeats.member, repeats.count, evidence);
        }
        for (&(harm, app), &(count, member)) in &checker.bridge_harms {
            self.add_on(topology, harm, member, count, Evidence::InBridge(harm, app));
        }
        for (app, failed) in (0..).map(AppId).zip(run.failed_sends()) {
            let mishaps = run.mishaps(app);
            let counts = [
                (Harm::Refused, failed, Evidence::Refused(app)),
                (Harm::Lost, mishaps.dropped, Evidence::Dropped(app)),
                (Harm::Reordered, mishaps.out_of_order, Evidence::Reordered(app)),
            ];
            for (harm, count, evidence) in counts.into_iter().filter(|&(_, count, _)| count > 0) {
                let member =
                    if harm == Harm::Refused { sent_to(run, app) } else { read_by(run, app) }.into_iter().next();
                let client = || ResourceKey::new(Kind::Producer, &run.client_name(app));
                let known = member.map(|id| destination_of(topology, id)).or_else(|| run.client_key(app));
                self.add(Place { harm, resource: known.unwrap_or_else(client), app: Some(app) }, count, evidence);
            }
        }
    }

    pub fn beyond(mut self, unharmed: &Self) -> Self {
        self.0.retain(|place, (count, _)| {
            *count = count.saturating_sub(unharmed.0.get(place).map_or(0, |&(count, _)| count));
            *count > 0
        });
        self
    }

    pub fn of_harm(&self, harm: Harm) -> impl Iterator<Item = (&Place, &(u64, Evidence))> {
        self.0.iter().filter(move |(place, _)| place.harm == harm)
    }

    pub fn count(&self, harm: Harm) -> u64 {
        self.of_harm(harm).map(|(_, (count, _))| count).sum()
    }
}

/// Whether what is published to a member reaches a durable subscription that a store keeps.
fn is_subscribed(run: &Simulation, member: MemberId) -> bool {
    let (engine, topology) = (run.engine(), run.engine().topology());
    let replicated = topology.members[member].distributed.filter(|&id| topology.distributed[id].replicated);
    topology.members_of(replicated.map_or(Address::Member(member), Address::Distributed)).into_iter().any(|id| {
        topology.jms_servers[topology.members[id].jms_server].store_enabled
            && engine.member_view(id).backlogs.iter().any(|it| matches!(it.backlog_key.holder, Holder::Durable { .. }))
    })
}

/// What an application knows a member as. Temporary destinations have other names in every run.
pub(super) fn destination_of(topology: &Topology, member: MemberId) -> ResourceKey {
    let spec = &topology.members[member];
    match spec.distributed {
        Some(id) => topology.distributed[id].resource.clone(),
        None if spec.resource.module.as_deref() == Some("") => ResourceKey::new(spec.resource.kind, "(temporary)"),
        None => spec.resource.clone(),
    }
}

/// What a JNDI name means to a client with these attributes.
pub(super) fn bound_for(topology: &Topology, client: &Attributes, name: &str) -> Option<Bound> {
    let own = client.text(&client::SERVER).and_then(|server| topology.scope_named(server));
    let mut scopes = own.into_iter().chain(topology.scope_binding(name));
    scopes.find_map(|scope| topology.bound_in(scope, name))
}

pub(super) fn address_for(topology: &Topology, client: &Attributes, name: Option<&str>) -> Option<Address> {
    if let Bound::Destination(address) = bound_for(topology, client, name?)? { Some(address) } else { None }
}

fn members_named(run: &Simulation, app: AppId, is_sending: bool) -> Vec<MemberId> {
    let topology = run.engine().topology();
    let address = run.client_key(app).and_then(|key| {
        let values = &run.model().get(&key)?.attributes;
        let attribute =
            if is_sending && key.kind != Kind::Producer { &client::FORWARD_TO } else { &client::DESTINATION };
        address_for(topology, values, values.text(attribute))
    });
    address.map(|address| topology.members_of(address)).unwrap_or_default()
}

/// The members that a client's sends or forwards can reach.
pub(super) fn sent_to(run: &Simulation, app: AppId) -> Vec<MemberId> {
    members_named(run, app, true)
}

pub(super) fn read_by(run: &Simulation, app: AppId) -> Vec<MemberId> {
    members_named(run, app, false)
}
