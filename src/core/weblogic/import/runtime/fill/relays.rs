//! Bridges and forwarding consumers. What they bring to a destination is part of its measured traffic already.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use crate::domain::catalog::{client, foreign};
use crate::domain::{Address, MemberId, Model, ResourceKey};
use crate::weblogic::import::runtime::own_clients::{Probe, address_named_by};

#[derive(Default)]
pub(super) struct Relays {
    /// For each target, the members that feed it, each with the share of its observed messages that goes there.
    feeds: IndexMap<Address, Vec<(MemberId, f64)>>,
    /// The targets that each member is part of.
    targets_with: BTreeMap<MemberId, Vec<Address>>,
}

impl Relays {
    pub fn of(model: &Model, probe: &Probe) -> Self {
        let topology = probe.topology();
        let bridges = topology.bridges.values().filter_map(|bridge| {
            let selects = model.get(&bridge.resource).is_some_and(|it| it.attributes.has(&foreign::SELECTOR));
            Some((&bridge.resource, (topology.address_of_end(bridge, &bridge.target)?, selects)))
        });
        let forwarders = model.iter().filter(|it| it.key.kind.is_client()).filter_map(|it| {
            let target = address_named_by(it, &client::FORWARD_TO, topology)?;
            Some((&it.key, (target, it.attributes.has(&client::SELECTOR))))
        });
        let targets: BTreeMap<&ResourceKey, _> = bridges.chain(forwarders).collect();

        let mut relays = Self::default();
        for (source, spec) in topology.members.iter() {
            let (consumers, mut threads) = (probe.consumers_of(source), BTreeMap::<_, f64>::new());
            consumers.iter().for_each(|key| *threads.entry(key).or_default() += 1.0);
            for (key, threads) in threads {
                let Some(&(target, selects)) = targets.get(key) else { continue };
                let share = if spec.is_topic { 1.0 } else { threads / consumers.len() as f64 };
                // Observed messages have nothing to select by.
                relays.feeds.entry(target).or_default().push((source, if selects { 0.0 } else { share }));
            }
        }
        for &target in relays.feeds.keys() {
            topology
                .members_of(target)
                .into_iter()
                .for_each(|id| relays.targets_with.entry(id).or_default().push(target));
        }
        relays
    }

    /// These members, and all from which messages are relayed to them, in any number of hops.
    pub fn upstream_of(&self, members: impl Iterator<Item = MemberId>) -> BTreeSet<MemberId> {
        let (mut upstream, mut waiting) = (BTreeSet::new(), Vec::from_iter(members));
        let mut unvisited: IndexMap<_, _> = self.feeds.iter().collect();
        while let Some(id) = waiting.pop() {
            if upstream.insert(id) {
                let feeds = self.targets_with.get(&id).into_iter().flatten().filter_map(|it| unvisited.swap_remove(it));
                waiting.extend(feeds.flatten().map(|&(source, _)| source));
            }
        }
        upstream
    }

    /// The share of each member's `arriving` messages that is relayed from those that are `leaving` others.
    pub fn relayed_shares(
        &self,
        arriving: &IndexMap<MemberId, f64>,
        leaving: impl Fn(MemberId) -> f64,
    ) -> BTreeMap<MemberId, f64> {
        let targets_with = |id| self.targets_with.get(id).into_iter().flatten();
        let mut in_all = IndexMap::<Address, f64>::new();
        for (id, arriving) in arriving {
            targets_with(id).for_each(|&target| *in_all.entry(target).or_default() += arriving);
        }
        let brought = |target| self.feeds[&target].iter().map(|&(source, share)| share * leaving(source)).sum::<f64>();
        let shares: IndexMap<_, _> = in_all.into_iter().map(|(target, all)| (target, brought(target) / all)).collect();
        arriving.keys().map(|id| (*id, targets_with(id).map(|target| shares[target]).sum::<f64>().min(1.0))).collect()
    }
}
