//! Mistakes that load a distributed destination's members unevenly, or leave some unread.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{listed, setting};
use crate::advice::balanced::DestinationSet;
use crate::advice::review::Review;
use crate::advice::trial::plain;
use crate::advice::{Check, Harm, Trial};
use crate::domain::catalog::{client, destination, factory, module};
use crate::domain::spring::SendWith;
use crate::domain::{Kind, MemberId, Resource, ResourceKey, Severity};
use crate::rule::Rule;
use crate::scenario::Edit;

pub(super) const MEMBER_WITHOUT_CONSUMER: Check = Check {
    code: "member-without-consumer",
    harm: Harm::Stalls,
    headline: ["distributed queue", "has members with no consumer", "have members with no consumer"],
    title: "Members with no consumer",
    severity: Severity::Warning,
    rule: Rule::LB_4,
    way_out: "Consume with a message-driven bean, add a consumer for each member, or set a forward delay.",
    find: |review, queue| {
        review.distributed(queue).filter(|spec| !spec.is_topic && spec.forward_delay_ms.is_none())?;
        let (read, unread): (Vec<_>, Vec<_>) = review.members(queue).into_iter().partition(|&id| review.is_read(id));
        let names = listed(unread.iter().map(|&id| &*review.topology.members[id].name));
        let cause = format!(
            "A consumer reads one member only, so nobody reads {names}. What arrives there while the consumers are away stays there."
        );
        (!read.is_empty() && !unread.is_empty()).then_some((&destination::FORWARD_DELAY, cause))
    },
    show: |review, queue| {
        let watch =
            "Messages arrive while your consumers are away. They connect after 4 s, and some members never drain.";
        let sends = json!({ "count": review.members(queue).len() * 5, "everyMs": 600 / review.members(queue).len() });
        let readers = review.users(queue).filter(|user| user.key.kind != Kind::Producer);
        let trial = Trial::on(review, queue, watch)?.producer("sender", sends).until(30_000);
        Some(readers.fold(trial, |trial, reader| trial.keeping(reader, 4000)))
    },
    fix: |_, queue| setting(queue, json!({ "forwardDelay": 10 })),
};

/// Whether the known producers leave one of the destination's servers without a connection.
pub(in crate::advice) fn is_skewed(review: &Review, destination: &Resource) -> bool {
    let (mut missed, mut roaming) = (review.homes(destination), 0);
    for producer in review.producers(destination) {
        match producer.attributes.text(&client::SERVER).filter(|name| review.topology.servers.find(name).is_some()) {
            Some(server) => drop(missed.remove(server)),
            // SPR-1: its sends do so.
            None if SendWith::of(&producer.attributes) == SendWith::JmsTemplate => return false,
            // LB-7: such connections take the servers in turn.
            None => roaming += 1,
        }
    }
    missed.len() > roaming
}

/// LB-21: a unit goes to its own member, before any of the factory's settings count.
fn sends_units(producer: &Resource) -> bool {
    producer.attributes.text(&client::UNIT_OF_ORDER).is_some() || producer.attributes.has(&client::UNIT_OF_WORK_SIZE)
}

/// A balanced destination that an `affected` producer of the factory sends to or, while it has no known clients, could.
pub(super) fn sent_through<'a>(
    review: &'a Review,
    factory: &Resource,
    among: &DestinationSet,
    affected: impl Fn(&Resource) -> bool,
) -> Option<&'a Resource> {
    review.factory(factory).filter(|&id| review.topology.factories[id].settings.unit_of_order.is_none())?;
    among.sent_through(review, factory, |producer| !sends_units(producer) && affected(producer))
}

fn skewed_by_affinity<'a>(review: &'a Review, factory: &Resource) -> Option<&'a Resource> {
    // With load balancing off, turning affinity off would not help; that has advice of its own.
    let settings = &review.topology.factories[review.factory(factory)?].settings;
    (settings.server_affinity && settings.load_balancing).then_some(())?;
    sent_through(review, factory, &review.balanced.skewed, |producer| {
        review.probe.kept_local.contains(&producer.key.name)
    })
}

fn pinned_to<'a>(review: &'a Review, factory: &Resource) -> Option<&'a Resource> {
    review.factory(factory).filter(|&id| !review.topology.factories[id].settings.load_balancing)?;
    sent_through(review, factory, &review.balanced.all, |producer| review.probe.pinned.contains(&producer.key.name))
}

/// How many sends reach every member in 12 s, and the time between them.
fn sends(review: &Review, destination: &Resource) -> (usize, usize) {
    let count = (review.members(destination).len() * 5).max(60);
    (count, 12_000 / count)
}

fn sender(review: &Review, destination: &Resource, trial: Trial) -> Trial {
    let (count, every_ms) = sends(review, destination);
    trial.producer("sender", json!({ "count": count, "everyMs": every_ms }))
}

fn one_sender(review: &Review, factory: &Resource, destination: &Resource, watch: &str) -> Option<Trial> {
    Some(sender(review, destination, Trial::on(review, destination, watch)?.through(review, factory, destination)?))
}

pub(super) const AFFINITY_SKEW: Check = Check {
    code: "affinity-skew",
    harm: Harm::Skews,
    headline: ["connection factory", "will skew the load by server affinity", "will skew the load by server affinity"],
    title: "Server affinity will skew the load",
    severity: Severity::Warning,
    rule: Rule::LB_8,
    way_out: "Turn server affinity off, unless producers are spread evenly over all servers.",
    find: |review, factory| {
        let destination = skewed_by_affinity(review, factory)?;
        let cause = format!(
            "With server affinity on, a producer sends only to the member of {} on its connection's server.",
            destination.key.name
        );
        Some((&factory::SERVER_AFFINITY_ENABLED, cause))
    },
    show: |review, factory| {
        let watch = "One producer uses your factory. Its own server gets every message.";
        one_sender(review, factory, skewed_by_affinity(review, factory)?, watch)
    },
    fix: |_, factory| setting(factory, json!({ "serverAffinityEnabled": false })),
};

pub(super) const DEFAULT_FACTORY_SKEW: Check = Check {
    code: "default-factory-skew",
    harm: Harm::Skews,
    headline: [
        "producer",
        "will skew the load through a default factory",
        "will skew the load through a default factory",
    ],
    title: "A default factory will skew the load",
    severity: Severity::Warning,
    rule: Rule::TGT_10,
    way_out: "Use a connection factory of your own, with server affinity off.",
    find: |review, producer| {
        review.factory_of(producer).filter(|&id| review.topology.factories[id].resource.is_none())?;
        let is_local = producer.key.kind == Kind::Producer && review.probe.kept_local.contains(&producer.key.name);
        let is_sent_to = |destination: &&Resource| {
            is_local && !sends_units(producer) && review.balanced.skewed.contains(destination)
        };
        let destination = review.destination_of(producer).filter(is_sent_to)?;
        let cause = format!(
            "The default factories have server affinity on and cannot be changed, so it sends to one member of {} only.",
            destination.key.name
        );
        Some((&client::FACTORY, cause))
    },
    show: |review, producer| {
        let watch = "Your producer sends by itself. Its own server gets every message.";
        let destination = review.destination_of(producer)?;
        let (count, every_ms) = sends(review, destination);
        let values = plain(producer, 0).with(&client::COUNT, count).with(&client::EVERY, every_ms);
        // LB-9: a transaction stays with its member, so long ones would hide what the fix does.
        Some(
            Trial::on(review, destination, watch)?
                .keeping_as(producer, values.with(&client::COMMIT_EVERY, Value::Null)),
        )
    },
    fix: |review, producer| {
        let module = review.destination_of(producer)?.key.module.as_deref()?;
        let name = review.model().free_name(Kind::ConnectionFactory, Some(module), "spread");
        let jndi_name = review.model().free_jndi_name(&format!("jms/{name}"));
        let key = ResourceKey::in_module(Kind::ConnectionFactory, module, &name);
        let mut values = json!({ "jndiName": jndi_name, "serverAffinityEnabled": false });
        if review.topology.factories[review.factory_of(producer)?].settings.xa {
            values[factory::XA_ENABLED.name] = true.into();
        }
        Some(vec![Edit::add(&key, values), Edit::set(&producer.key, json!({ "factory": jndi_name }))])
    },
};

pub(super) const LOAD_BALANCING_OFF: Check = Check {
    code: "load-balancing-off",
    harm: Harm::Skews,
    headline: ["connection factory", "pins its producers to one member", "pin their producers to one member"],
    title: "Producers are pinned to one member",
    severity: Severity::Warning,
    rule: Rule::LB_5,
    way_out: "Turn load balancing on, with server affinity off.",
    find: |review, factory| {
        let cause = format!(
            "With load balancing off, a producer stays with the member of {} that took its first message.",
            pinned_to(review, factory)?.key.name
        );
        Some((&factory::LOAD_BALANCING_ENABLED, cause))
    },
    show: |review, factory| {
        let watch = "One producer uses your factory. One member gets every message.";
        one_sender(review, factory, pinned_to(review, factory)?, watch)
    },
    fix: |_, factory| setting(factory, json!({ "loadBalancingEnabled": true, "serverAffinityEnabled": false })),
};

/// The members that share a server with an earlier one, if the destination takes whatever its servers host.
fn surplus_members(review: &Review, destination: &Resource) -> Vec<MemberId> {
    let names_jms_servers = subdeployment(review, destination).is_some_and(|subdeployment| {
        let is_jms_server = |name: &&str| review.model().get(&ResourceKey::new(Kind::JmsServer, name)).is_some();
        subdeployment.attributes.names(&module::SUBDEPLOYMENT_TARGETS).iter().all(is_jms_server)
    });
    let mut homes = BTreeSet::new();
    let members = review.own_members(destination).iter().copied();
    members.filter(|&member| !names_jms_servers && !homes.insert(review.home(member))).collect()
}

fn subdeployment<'a>(review: &'a Review, destination: &Resource) -> Option<&'a Resource> {
    let is_advanced = destination.attributes.get(&module::DEFAULT_TARGETING) != Some(&json!(true));
    let name = destination.attributes.text(&module::SUBDEPLOYMENT).filter(|_| is_advanced)?;
    review.model().referent(&destination.key, &[Kind::Subdeployment], name)
}

pub(super) const UNINTENDED_MEMBERS: Check = Check {
    code: "unintended-members",
    harm: Harm::Skews,
    headline: ["destination", "has unintended members", "have unintended members"],
    title: "Targeting makes unintended members",
    severity: Severity::Warning,
    rule: Rule::TGT_8,
    way_out: "Give it a subdeployment that names just the JMS servers that are meant.",
    find: |review, destination| {
        let surplus = surplus_members(review, destination);
        let names = listed(surplus.iter().map(|&id| &*review.jms_server(id).name));
        let cause =
            format!("It is targeted to whole servers, so it has a member on every JMS server there, {names} too.");
        let is_declared = subdeployment(review, destination).is_none_or(|found| review.is_known(found))
            && surplus.iter().all(|&id| !review.scenario.is_stand_in(&review.jms_server(id).resource));
        (!surplus.is_empty() && is_declared).then_some((&module::SUBDEPLOYMENT, cause))
    },
    show: |review, destination| {
        let watch = "A producer spreads its messages. They land on every JMS server, whatever that was meant for.";
        Some(sender(review, destination, Trial::on(review, destination, watch)?))
    },
    fix: |review, destination| {
        let (model, module) = (review.model(), destination.key.module.as_deref()?);
        let surplus: IndexSet<_> =
            surplus_members(review, destination).iter().map(|&id| &review.jms_server(id).resource).collect();
        let hosts = review.own_members(destination).iter().map(|&id| &review.jms_server(id).resource);
        let meant: IndexSet<_> = hosts.filter(|key| !surplus.contains(key)).map(|key| &*key.name).collect();
        let name = model.free_name(Kind::Subdeployment, Some(module), "members");
        let mut commands =
            vec![Edit::add(&destination.key.sibling(Kind::Subdeployment, &name), json!({ "targets": meant }))];
        // RED-6: a destination and its error destination must move together, so all that are targeted alike do.
        let alike = model.of_kind(destination.key.kind).filter(|other| {
            other.key.module == destination.key.module
                && subdeployment(review, other) == subdeployment(review, destination)
                && !review.own_members(other).is_empty()
        });
        let targeting = json!({ "defaultTargetingEnabled": false, "subdeployment": name });
        commands.extend(alike.map(|other| Edit::set(&other.key, targeting.clone())));
        Some(commands)
    },
};
