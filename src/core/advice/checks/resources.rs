//! Mistakes that let messages pile up: in a server's memory, or in one consumer's.

use serde_json::json;

use super::setting;
use crate::advice::review::Review;
use crate::advice::{Check, Harm, Trial};
use crate::domain::catalog::{environment, factory};
use crate::domain::{Kind, MemberId, Resource, Severity};
use crate::rule::Rule;

/// A factory's default is 10; far beyond it, one consumer's pipeline can swallow a whole backlog.
const DEEP: u64 = 100;

/// A starting point, which must not lie below the threshold (FLOW-1).
fn quota_for(jms_server: &Resource) -> u64 {
    let high = jms_server.attributes.limit(&environment::MESSAGES_HIGH).filter(|&high| high < i64::MAX as u64);
    high.unwrap_or(0).max(100_000)
}

/// A JMS server's members that no quota limits.
fn unlimited<'a>(review: &'a Review, jms_server: &'a Resource) -> impl Iterator<Item = MemberId> {
    review.instances(jms_server).flat_map(|instance| &instance.members).copied().filter(|&id| {
        let quota = &review.topology.quotas[review.topology.members[id].quota];
        quota.resource == jms_server.key && quota.messages_maximum.min(quota.bytes_maximum) >= i64::MAX as u64
    })
}

pub(super) const NO_QUOTA: Check = Check {
    code: "no-quota",
    harm: Harm::Exhausts,
    headline: ["JMS server", "has no quota", "have no quota"],
    title: "No quota",
    severity: Severity::Warning,
    rule: Rule::QUO_2,
    way_out: "Set a message maximum that its heap can hold.",
    find: |review, jms_server| {
        unlimited(review, jms_server).next().filter(|_| !review.is_unknown(jms_server, &environment::BYTES_MAXIMUM))?;
        let cause = "Nothing limits its backlog, so a stalled consumer can run the whole server out of memory.";
        Some((&environment::MESSAGES_MAXIMUM, cause.to_owned()))
    },
    show: |review, jms_server| {
        let watch = "A producer sends 10,000 messages a second and nobody reads. No send is ever refused.";
        let trial = unlimited(review, jms_server).find_map(|member| Trial::holding(review, member, watch))?;
        let flood = json!({ "everyMs": 1, "startMs": 10, "sendTimeout": 0, "deliveryMode": "Non-Persistent" });
        // More would take too much memory.
        let quota = Some(quota_for(jms_server)).filter(|&quota| quota <= 500_000)?;
        Some((0..10).fold(trial, |trial, _| trial.producer("flood1", flood.clone())).until(quota / 10 + 2000))
    },
    fix: |_, jms_server| setting(jms_server, json!({ "messagesMaximum": quota_for(jms_server) })),
};

pub(super) const DEEP_PIPELINE: Check = Check {
    code: "deep-pipeline",
    harm: Harm::Skews,
    headline: ["connection factory", "lets one listener hoard a backlog", "let one listener hoard a backlog"],
    title: "One listener can hoard a backlog",
    severity: Severity::Warning,
    rule: Rule::FLOW_5,
    way_out: "Lower Messages Maximum; 1 shares slow work most evenly.",
    find: |review, factory| {
        let depth = review.topology.factories[review.factory(factory)?].settings.messages_maximum;
        let amount = if depth >= i32::MAX as u64 { "any number of".to_owned() } else { format!("up to {depth}") };
        let cause = format!(
            "The server pushes {amount} messages ahead to one listener, where no other consumer can take them."
        );
        let has_only_producers =
            review.users(factory).next().is_some() && review.users(factory).all(|user| user.key.kind == Kind::Producer);
        (depth >= DEEP && !has_only_producers).then_some((&factory::MESSAGES_MAXIMUM, cause))
    },
    show: |review, factory| {
        let is_queue = |queue: &Resource| {
            matches!(queue.key.kind, Kind::Queue | Kind::DistributedQueue)
                && review.settings(queue).is_none_or(|settings| !settings.default_unit_of_order)
        };
        let queue = review.served_by(factory, is_queue)?;
        // DT-8: the second listener could not connect.
        let settings = &review.topology.factories[review.factory(factory)?].settings;
        (settings.client_id.is_none() || settings.unrestricted).then_some(())?;
        let watch =
            "A slow listener connects first and is handed all 20 messages. The fast one that follows stays idle.";
        let trial = Trial::holding(review, *review.members(queue).first()?, watch)?
            .producer("sender", json!({ "count": 20, "everyMs": 50 }));
        let trial = trial.through(review, factory, queue)?.consumer("slow", json!({ "startMs": 2000, "workMs": 5000 }));
        Some(trial.consumer("fast", json!({ "startMs": 3000, "workMs": 200 })))
    },
    fix: |_, factory| setting(factory, json!({ "messagesMaximum": 1 })),
};
