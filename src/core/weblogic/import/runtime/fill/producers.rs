//! Producers that send the measured or logged traffic.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::relays::Relays;
use super::{Filler, Listing, body_bytes};
use crate::domain::catalog::client;
use crate::domain::{Attributes, Bound, Kind, MemberId, RatePoint};
use crate::plural::{duration, grouped};
use crate::weblogic::import::runtime::own_clients::members_used_by;
use crate::weblogic::import::runtime::seen::Destination;
use crate::weblogic::import::runtime::traffic::{curve, steady, thinned};

/// Of one producer's curve, and of all together.
const MOST_POINTS: usize = 2000;
const MOST_POINTS_IN_ALL: usize = 100_000;
/// A smaller share of a rate is within the rounding of its three digits.
const LEAST_DIRECT: f64 = 0.001;

impl Filler<'_> {
    /// One for each member, so that the real skew stays. Gives the members whose own producers they replace.
    pub(super) fn add_producers(&mut self) -> BTreeSet<MemberId> {
        let (topology, found) = (self.topology, self.found);
        let log_ms = found.values().filter_map(|it| it.sends_ms.as_ref()?.last()).max().map_or(1, |&at_ms| at_ms + 1);
        let per_second = |it: &Destination| match &it.sends_ms {
            Some(sends_ms) => Some(sends_ms.len() as f64 * (1000.0 / log_ms as f64)),
            None => it.counters.rates().map(|rates| rates.arriving),
        };
        let mut sources: IndexMap<_, _> = found.iter().filter_map(|(&id, it)| Some((id, per_second(it)?))).collect();
        let relays = Relays::of(&self.scenario.model, self.probe);
        let replaced = relays.upstream_of(sources.keys().copied());
        let own = self
            .scenario
            .model
            .iter()
            .filter(|resource| resource.key.kind.is_client() && resource.key.kind.family() == Kind::Producer);
        let own = own.filter(|client| members_used_by(client, topology).iter().any(|id| replaced.contains(id)));
        own.map(|client| client.key.name.clone()).collect::<Vec<_>>().iter().for_each(|client| self.stop(client));

        // What a replicated topic or a SAF agent brings to a member was sent elsewhere.
        let (mut busiest, mut supplied) = (BTreeMap::new(), BTreeSet::new());
        for (&id, &volume) in sources.iter().filter(|&(_, &volume)| volume > 0.0) {
            let spec = &topology.members[id];
            if let Some(topic) = spec.distributed.filter(|&topic| topology.distributed[topic].replicated) {
                let best = busiest.entry(topic).or_insert((id, volume));
                supplied.insert(if volume > best.1 { std::mem::replace(best, (id, volume)).0 } else { id });
                supplied.remove(&best.0);
            }
            let remote = spec
                .imported
                .as_ref()
                .and_then(|it| topology.bound_in(topology.links[it.link].remote?, &it.remote_jndi_name));
            if let Some(Bound::Destination(address)) = remote {
                supplied.extend(topology.members_of(address));
            }
        }
        sources.retain(|id, &mut volume| volume > 0.0 && !supplied.contains(id));
        let most_points = (MOST_POINTS_IN_ALL / sources.len().max(1)).clamp(10, MOST_POINTS);
        let leaving = |id: MemberId| {
            // A topic keeps what any subscription has yet to take, so its count says nothing of one subscriber.
            let rates = found.get(&id)?.counters.rates().filter(|_| !topology.members[id].is_topic);
            rates.map(|rates| rates.leaving).or(per_second(found[&id]))
        };
        let relayed = relays.relayed_shares(&sources, |id| leaving(id).unwrap_or(0.0));
        for (id, volume) in sources {
            let (name, direct) = (&topology.members[id].name, 1.0 - relayed[&id]);
            if direct < 1.0 {
                self.list(Listing::Relayed, format!("{name} ({}%)", (relayed[&id] * 100.0).round()));
            }
            let mut values = Attributes::default().with(&client::BODY_BYTES, body_bytes(&found[&id].counters));
            if let Some(sends_ms) = &found[&id].sends_ms {
                let sends_ms = thinned(sends_ms, direct);
                if sends_ms.is_empty() {
                    continue;
                }
                let (points, span_ms) = curve(&sends_ms, most_points);
                self.list(Listing::Replayed, format!("{name} ({})", grouped(sends_ms.len() as u64)));
                if span_ms > 1 {
                    self.list(Listing::Coarse, format!("{name} ({})", duration(span_ms as f64)));
                }
                values =
                    values.with(&client::COUNT, sends_ms.len()).with(&client::PER_SECOND, RatePoint::stored(&points));
            } else if direct > LEAST_DIRECT {
                values.set(&client::PER_SECOND, steady(volume * direct));
            } else {
                continue;
            }
            self.add_client(Kind::Producer, "to", id, &values);
        }
        replaced
    }
}
