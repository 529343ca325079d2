//! Mistakes that keep messages from crossing a bridge, or let them cross twice.

use serde_json::json;

use super::setting;
use crate::advice::review::Review;
use crate::advice::{Check, Harm, Trial};
use crate::domain::catalog::foreign;
use crate::domain::{Address, Bridge, BridgeQuality, DistributedId, Kind, Resource, ResourceKey, Severity};
use crate::rule::Rule;
use crate::scenario::Edit;

pub(super) const BRIDGE_MAY_LOSE: Check = Check {
    code: "bridge-may-lose",
    harm: Harm::Loses,
    headline: ["bridge", "can lose messages", "can lose messages"],
    title: "A bridge can lose messages",
    severity: Severity::Warning,
    rule: Rule::BRG_2,
    way_out: "Choose Duplicate-okay or Exactly-once, unless a repeat is worse than a loss.",
    find: |review, resource| {
        let cause = "It acknowledges each message before it sends it on, so each time its target fails it loses one.";
        (spec(review, resource)?.quality == BridgeQuality::AtMostOnce).then(|| (&foreign::QUALITY, cause.to_owned()))
    },
    show: |review, resource| {
        let (bridge, topology) = (spec(review, resource)?, &review.topology);
        let targets = topology.members_of(topology.address_of_end(bridge, &bridge.target)?);
        let trial =
            trial(review, resource, "Its target refuses sends from 2.5 s to 5 s. Count what the bridge loses.")?;
        Some(targets.iter().fold(trial, |trial, &id| trial.refusing(topology.members.key(id), 2500, 5000)))
    },
    fix: |_, resource| setting(resource, json!({ "qualityOfService": "Duplicate-okay" })),
};

pub(super) const BRIDGE_NOT_DURABLE: Check = Check {
    code: "bridge-not-durable",
    harm: Harm::Loses,
    headline: ["bridge", "misses part of its topic", "miss part of their topic"],
    title: "A bridge misses part of its topic",
    severity: Severity::Warning,
    rule: Rule::BRG_11,
    way_out: "Turn durability on.",
    find: |review, resource| {
        let (bridge, address) = source(review, resource)?;
        let cause = format!(
            "What is published to {} while it is down or reconnecting never crosses.",
            review.topology.name_of(address)
        );
        (review.topology.is_topic(address) && !bridge.is_durable).then_some((&foreign::DURABILITY, cause))
    },
    show: |review, resource| {
        let started = |is_started: bool| Edit::set(&resource.key, json!({ "started": is_started }));
        let trial = trial(review, resource, "The bridge is stopped from 2.5 s to 6.5 s. Count what it forwards.")?;
        Some(trial.edit_at(2500, started(false)).edit_at(6500, started(true)))
    },
    // DT-7: no durable subscription can be made on a distributed topic.
    fix: |review, resource| match source(review, resource)?.1 {
        Address::Member(_) => setting(resource, json!({ "durabilityEnabled": true })),
        Address::Distributed(_) => None,
    },
};

pub(super) const BRIDGE_LEAVES_MEMBERS: Check = Check {
    code: "bridge-leaves-members",
    harm: Harm::Stalls,
    headline: ["bridge", "empties only part of its queue", "empty only part of their queue"],
    title: "A bridge empties only part of its queue",
    severity: Severity::Warning,
    rule: Rule::BRG_15,
    way_out: "Run one instance for each member, or give the queue a forward delay.",
    find: |review, resource| {
        let (bridge, Address::Distributed(id)) = source(review, resource)? else { return None };
        let queue =
            Some(&review.topology.distributed[id]).filter(|it| !it.is_topic && it.forward_delay_ms.is_none())?;
        let read: usize =
            review.topology.bridges.values().filter(|it| reads(review, it, id)).map(|it| it.sites.len()).sum();
        let (name, members) = (&queue.resource.name, queue.members.len());
        let cause = format!(
            "Each instance stays with one member of {name}, so only {read} of its {members} members can be emptied."
        );
        (read < members && bridge.is_started).then_some((&foreign::BRIDGE_TARGETS, cause))
    },
    // LB-10: a sender that balances would prefer the member that the bridge reads.
    show: |review, resource| {
        let started = |is_started: bool| Edit::set(&resource.key, json!({ "started": is_started }));
        let description =
            "Messages reach every member while the bridge is stopped. It starts at 11 s: watch what stays.";
        Some(trial(review, resource, description)?.edit_at(500, started(false)).edit_at(11_000, started(true)))
    },
    fix: |review, resource| {
        let (_, Address::Distributed(id)) = source(review, resource)? else { return None };
        Some(vec![Edit::set(&review.topology.distributed[id].resource, json!({ "forwardDelay": 10 }))])
    },
};

pub(super) const BRIDGE_DUPLICATES: Check = Check {
    code: "bridge-duplicates",
    harm: Harm::Duplicates,
    headline: ["bridge", "forwards each message several times", "forward each message several times"],
    title: "A bridge forwards each message several times",
    severity: Severity::Warning,
    rule: Rule::BRG_14,
    way_out: "Run one instance: make it a Singleton, or target it to one server or migratable target.",
    find: |review, resource| {
        let ((bridge, address), topology) = (source(review, resource)?, &review.topology);
        let is_partitioned = matches!(address, Address::Distributed(id) if !topology.distributed[id].replicated);
        let (count, name) = (bridge.sites.len(), topology.name_of(address));
        let cause = format!("Each of its {count} instances takes its own copy of every message of {name}.");
        (topology.is_topic(address) && !is_partitioned && count > 1).then_some((&foreign::BRIDGE_TARGETS, cause))
    },
    show: |review, resource| trial(review, resource, "Ten messages are published. Count how many the bridge forwards."),
    fix: |review, resource| {
        let first = *resource.attributes.names(&foreign::BRIDGE_TARGETS).first()?;
        if review.model().get(&ResourceKey::new(Kind::Cluster, first)).is_none() {
            return setting(resource, json!({ "targets": [first] }));
        }
        let singleton =
            json!({ "targets": [first], "distributionPolicy": "Singleton", "migrationPolicy": "On-Failure" });
        Some(review.model().set_up_leasing(first).into_iter().chain([Edit::set(&resource.key, singleton)]).collect())
    },
};

fn spec<'a>(review: &'a Review, resource: &Resource) -> Option<&'a Bridge> {
    let bridge = review.topology.bridges.get(&resource.key.name).filter(|_| resource.key.kind == Kind::MessagingBridge);
    bridge.map(|bridge| &**bridge).filter(|bridge| !bridge.sites.is_empty())
}

fn source<'a>(review: &'a Review, resource: &Resource) -> Option<(&'a Bridge, Address)> {
    let bridge = spec(review, resource)?;
    Some((bridge, review.topology.address_of_end(bridge, &bridge.source)?))
}

fn reads(review: &Review, bridge: &Bridge, queue: DistributedId) -> bool {
    review.topology.address_of_end(bridge, &bridge.source) == Some(Address::Distributed(queue))
}

/// Ten messages go to the source. None if that is outside the domain.
fn trial(review: &Review, resource: &Resource, description: &str) -> Option<Trial> {
    let key = match source(review, resource)?.1 {
        Address::Member(id) => &review.topology.members[id].resource,
        Address::Distributed(id) => &review.topology.distributed[id].resource,
    };
    let destination = review.model().get(key).filter(|it| it.key.kind.is_destination())?;
    let values =
        resource.attributes.clone().with(&foreign::STARTED, true).with(&foreign::SELECTOR, serde_json::Value::Null);
    let trial = Trial::on(review, destination, description)?.keeping_as(resource, values);
    Some(trial.producer("sender", json!({ "count": 10, "everyMs": 1000, "startMs": 1000 })).until(45_000))
}
