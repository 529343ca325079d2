//! Mistakes that give a topic's readers too many copies, or too few.

use serde_json::json;

use super::setting;
use crate::advice::review::jndi_name;
use crate::advice::{Check, Harm, Trial};
use crate::domain::catalog::{client, factory};
use crate::domain::{Kind, Severity};
use crate::rule::Rule;

pub(super) const MDB_DUPLICATES: Check = Check {
    code: "mdb-duplicates",
    harm: Harm::Duplicates,
    headline: ["topic MDB", "will see duplicates", "will see duplicates"],
    title: "A topic MDB will see duplicates",
    severity: Severity::Warning,
    rule: Rule::MDB_4,
    way_out: "Choose One-Copy-Per-Application, unless every server needs its own copy.",
    find: |review, mdb| {
        let topic = review.destination_of(mdb).filter(|topic| {
            mdb.key.kind == Kind::Mdb && matches!(topic.key.kind, Kind::Topic | Kind::DistributedTopic)
        })?;
        let mode = mdb.attributes.text(&client::DISTRIBUTION_MODE)?;
        let is_partitioned = review.distributed(topic).is_some_and(|spec| !spec.replicated);
        let targets = mdb.attributes.names(&client::MDB_TARGETS);
        let servers = review.topology.servers.iter().filter(|(_, server)| {
            targets.contains(&&*server.name) || targets.contains(&&*review.topology.scopes[server.scope].name)
        });
        let count = servers.count();
        let copies = match mode {
            "One-Copy-Per-Server" => true,
            // On a partitioned topic it does not connect at all, which has a finding of its own.
            "Compatibility" => !is_partitioned,
            _ => false,
        };
        let cause =
            format!("In {mode} mode each of its {count} servers processes every message of {}.", topic.key.name);
        (copies && count > 1).then_some((&client::DISTRIBUTION_MODE, cause))
    },
    show: |review, mdb| {
        let trial = Trial::on(
            review,
            review.destination_of(mdb)?,
            "Ten messages are published. Count how many your bean processes.",
        )?;
        Some(trial.keeping(mdb, 0).producer("publisher", json!({ "count": 10, "everyMs": 1000 })))
    },
    fix: |_, mdb| setting(mdb, json!({ "topicMessagesDistributionMode": "One-Copy-Per-Application" })),
};

pub(super) const PARTITIONED_SUBSCRIBER: Check = Check {
    code: "partitioned-subscriber",
    harm: Harm::Loses,
    headline: ["subscriber", "sees only part of a topic", "see only part of a topic"],
    title: "A subscriber sees part of a topic",
    severity: Severity::Warning,
    rule: Rule::DT_4,
    way_out: "Subscribe on every member, as a message-driven bean does, or make the topic replicated.",
    find: |review, consumer| {
        let topic = review.destination_of(consumer).filter(|_| consumer.key.kind == Kind::Consumer)?;
        let spec =
            review.distributed(topic).filter(|spec| spec.is_topic && !spec.replicated && spec.members.len() > 1)?;
        let cause = format!(
            "{} is partitioned, so it hears only what is published to one of the {} members.",
            topic.key.name,
            spec.members.len()
        );
        (jndi_name(topic) == consumer.attributes.text(&client::DESTINATION)).then_some((&client::DESTINATION, cause))
    },
    show: |review, consumer| {
        let trial = Trial::on(
            review,
            review.destination_of(consumer)?,
            "Twelve messages are published. Your subscriber misses most.",
        )?;
        Some(trial.keeping(consumer, 0).producer("publisher", json!({ "count": 12, "everyMs": 1000 })))
    },
    fix: |review, consumer| {
        // TGT-14: a cluster-targeted JMS server cannot host a replicated topic.
        let topic = review.destination_of(consumer)?;
        let can_replicate =
            !review.members(topic).iter().any(|&id| super::availability::cluster_policy(review, id).is_some());
        setting(topic, json!({ "forwardingPolicy": "Replicated" })).filter(|_| can_replicate)
    },
};

pub(super) const RESTRICTED_CLIENT_ID: Check = Check {
    code: "restricted-client-id",
    harm: Harm::Stalls,
    headline: ["connection factory", "admits one connection", "admit one connection each"],
    title: "A factory admits one connection",
    severity: Severity::Warning,
    rule: Rule::DT_8,
    way_out: "Give other clients a factory without a client id, or make the id Unrestricted, which starts new durable subscriptions.",
    find: |review, factory| {
        let settings = &review.topology.factories[review.factory(factory)?].settings;
        let client_id =
            settings.client_id.as_ref().filter(|_| !settings.unrestricted && review.users(factory).count() != 1)?;
        Some((
            &factory::CLIENT_ID,
            format!("Its client id {client_id} is Restricted, so a second connection from it is refused."),
        ))
    },
    show: |review, factory| {
        let destination = review.served_by(factory, |_| true)?;
        let trial = Trial::on(
            review,
            destination,
            "Two clients use your factory. The second is refused with InvalidClientIDException.",
        )?;
        Some(
            trial
                .through(review, factory, destination)?
                .consumer("first", json!({}))
                .producer("second", json!({ "count": 10, "everyMs": 1000 })),
        )
    },
    fix: |_, factory| setting(factory, json!({ "clientIdPolicy": "Unrestricted" })),
};
