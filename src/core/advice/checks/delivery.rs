//! Mistakes in what a destination does with messages that fail or grow old.

use serde_json::json;

use super::error_destination::{unread_error_topic, with_error_destination, with_reader};
use super::setting;
use crate::advice::review::Review;
use crate::advice::trial::{Obstacle, PAUSES};
use crate::advice::{Check, Harm, Trial};
use crate::domain::catalog::{client, destination};
use crate::domain::{ExpirationPolicy, Kind, Operation, Resource, ResourceKey, Severity};
use crate::plural::counted;
use crate::rule::Rule;
use crate::scenario::Edit;

/// What the fixes set.
const LIMIT: u64 = 3;
const DELAY_MS: u64 = 5000;

fn on_first_member(review: &Review, destination: &Resource, watch: &str) -> Option<Trial> {
    Trial::at_member(review, *review.own_members(destination).first()?, watch)
}

/// One message that a transacted consumer always rolls back.
fn poison(review: &Review, destination: &Resource, watch: &str) -> Option<Trial> {
    let settings = review.settings(destination)?;
    let round_ms = settings.redelivery_delay_ms.unwrap_or(DELAY_MS) + 1000;
    let wait_ms = round_ms.saturating_mul(settings.redelivery_limit.unwrap_or(LIMIT + 1)).saturating_add(5000);
    let trial = on_first_member(review, destination, watch)?.until(wait_ms.max(30_000));
    let victim = json!({ "acknowledgeMode": "Transacted", "failRate": 1, "workMs": 1000 });
    Some(trial.consumer("victim", victim).producer("sender", json!({ "count": 1, "body": "poison" })))
}

/// Five messages that outlive their time.
fn expiry(review: &Review, destination: &Resource, watch: &str) -> Option<Trial> {
    let member = *review.own_members(destination).first()?;
    let (live_ms, host) = (review.settings(destination)?.time_to_live_ms?, review.jms_server(member));
    let trial = Trial::holding(review, member, watch)?.producer("sender", json!({ "count": 5, "startMs": 10 }));
    let trial = trial.about(Obstacle::Timing).until(live_ms + host.expiration_scan_ms + 3000);
    // EXP-4: without scans, only a delivery would find them.
    let scans = Edit::set(&host.resource, json!({ "expirationScanInterval": 1 }));
    Some(if host.expiration_scan_ms == 0 { trial.edit_at(0, scans) } else { trial })
}

pub(super) const NO_REDELIVERY_LIMIT: Check = Check {
    code: "no-redelivery-limit",
    harm: Harm::Exhausts,
    headline: ["destination", "has no redelivery limit", "have no redelivery limit"],
    title: "No redelivery limit",
    severity: Severity::Warning,
    rule: Rule::RED_3,
    way_out: "Set a redelivery limit and delay, and an error destination.",
    find: |review, destination| {
        let settings = review
            .settings(destination)
            .filter(|settings| settings.redelivery_limit.is_none() && !review.is_error_destination(destination))?;
        // RED-3: a producer may set the limit, and a message that expires does not come back.
        let has_all = |has: fn(&Resource) -> bool| {
            review.producers(destination).next().is_some() && review.producers(destination).all(has)
        };
        let expires = settings
            .time_to_live_ms
            .map_or_else(|| has_all(|producer| producer.attributes.amount(&client::TIME_TO_LIVE) > 0), |ms| ms > 0);
        let cause = format!(
            "A message that always fails comes back {}.",
            if expires { "until it expires" } else { "for ever" }
        );
        (!has_all(|producer| producer.attributes.limit(&client::REDELIVERY_LIMIT).is_some()))
            .then_some((&destination::REDELIVERY_LIMIT, cause))
    },
    show: |review, destination| {
        poison(review, destination, "A consumer rolls one message back each time. It never leaves.")
    },
    fix: |review, destination| {
        let delay_ms = review.settings(destination)?.redelivery_delay_ms.unwrap_or(DELAY_MS);
        with_error_destination(review, destination, json!({ "redeliveryLimit": LIMIT, "redeliveryDelay": delay_ms }))
    },
};

pub(super) const NO_ERROR_DESTINATION: Check = Check {
    code: "no-error-destination",
    harm: Harm::Loses,
    headline: ["destination", "deletes failed messages", "delete failed messages"],
    title: "Failed messages are deleted",
    severity: Severity::Warning,
    rule: Rule::RED_5,
    way_out: "Name an error destination: a queue, or a topic with a durable subscription on every member.",
    find: |review, destination| {
        let limit =
            review.settings(destination)?.redelivery_limit.filter(|_| !review.has_error_destination(destination))?;
        let cause = format!(
            "Its redelivery limit is {limit} and it has no error destination, so a message past the limit is deleted."
        );
        Some((&destination::ERROR_DESTINATION, cause))
    },
    show: |review, destination| {
        poison(review, destination, "A consumer rolls one message back each time. In the end it is gone.")
    },
    fix: |review, destination| with_error_destination(review, destination, json!({})),
};

pub(super) const UNREAD_ERROR_TOPIC: Check = Check {
    code: "unread-error-topic",
    harm: Harm::Loses,
    headline: ["destination", "has an error topic that keeps nothing", "have an error topic that keeps nothing"],
    title: "An error topic keeps nothing",
    severity: Severity::Warning,
    rule: Rule::RED_5,
    way_out: "See that an application has a durable subscription on every member of the error topic.",
    find: |review, destination| {
        let settings = review.settings(destination)?;
        let redirects = settings.expiration_policy == ExpirationPolicy::Redirect && settings.time_to_live_ms > Some(0);
        let topic = unread_error_topic(review, destination).filter(|topic| review.is_known(topic))?;
        let cause = format!(
            "Its error destination {} is a topic. Where no durable subscription takes them, failed messages are lost, and none is known.",
            topic.key.name
        );
        (settings.redelivery_limit.is_some() || redirects).then_some((&destination::ERROR_DESTINATION, cause))
    },
    show: |review, destination| match review.settings(destination)?.redelivery_limit {
        Some(_) => poison(review, destination, "A message fails each time. It moves to the error topic, and is gone."),
        None => expiry(review, destination, "Five messages expire. They move to the error topic, and are gone."),
    },
    fix: with_reader,
};

pub(super) const NO_REDELIVERY_DELAY: Check = Check {
    code: "no-redelivery-delay",
    harm: Harm::Exhausts,
    headline: ["destination", "redelivers without a pause", "redeliver without a pause"],
    title: "Redeliveries come without a pause",
    severity: Severity::Info,
    rule: Rule::RED_1,
    way_out: "Set a redelivery delay.",
    find: |review, destination| {
        let settings = review.settings(destination)?;
        let is_delayed_by = |user: &Resource| {
            user.attributes.amount(&client::REDELIVERY_DELAY) > 0
                || review
                    .factory_of(user)
                    .is_some_and(|id| review.topology.factories[id].settings.redelivery_delay_ms > 0)
        };
        let is_delayed =
            settings.redelivery_delay_ms.map_or_else(|| review.users(destination).any(is_delayed_by), |ms| ms > 0);
        let limit = settings.redelivery_limit.filter(|&limit| limit > 0 && !is_delayed)?;
        let cause = format!(
            "Unless the consumer's factory has a delay, a short outage uses up a message's {} at once.",
            counted(limit, "redelivery")
        );
        Some((&destination::REDELIVERY_DELAY, cause))
    },
    show: |review, destination| {
        let watch =
            "For 2 s every delivery fails, as when a database is away. The message is given up before it is back.";
        let recovery = Edit::set(&ResourceKey::new(Kind::Consumer, "victim"), json!({ "failRate": 0 }));
        let work_ms = 1500 / (review.settings(destination)?.redelivery_limit? + 1);
        let victim = json!({ "acknowledgeMode": "Transacted", "failRate": 1, "workMs": work_ms });
        Some(
            on_first_member(review, destination, watch)?
                .consumer("victim", victim)
                .producer("sender", json!({ "count": 1 }))
                .edit_at(2000, recovery),
        )
    },
    fix: |_, destination| setting(destination, json!({ "redeliveryDelay": DELAY_MS })),
};

pub(super) const SILENT_EXPIRY: Check = Check {
    code: "silent-expiry",
    harm: Harm::Loses,
    headline: ["destination", "lets messages expire without a trace", "let messages expire without a trace"],
    title: "Messages expire without a trace",
    severity: Severity::Info,
    rule: Rule::EXP_1,
    way_out: "Redirect expired messages to an error destination, or log them.",
    find: |review, destination| {
        let settings =
            review.settings(destination).filter(|settings| settings.expiration_policy == ExpirationPolicy::Discard)?;
        let live_ms = settings.time_to_live_ms.filter(|&ms| ms > 0 && !review.is_error_destination(destination))?;
        Some((
            &destination::EXPIRATION_POLICY,
            format!("A message that waits {live_ms} ms is dropped, and nothing records it."),
        ))
    },
    show: |review, destination| {
        let watch = "Five messages wait until the next expiration scan. Then they are gone, and the log is silent.";
        expiry(review, destination, watch)
    },
    fix: |review, destination| with_error_destination(review, destination, json!({ "expirationPolicy": "Redirect" })),
};

fn sender_and_receiver(review: &Review, destination: &Resource, watch: &str) -> Option<Trial> {
    Some(
        on_first_member(review, destination, watch)?
            .consumer("receiver", json!({}))
            .producer("sender", json!({ "count": 5, "everyMs": 500 })),
    )
}

pub(super) const EXPIRES_UNSEEN: Check = Check {
    code: "expires-unseen",
    harm: Harm::Loses,
    headline: ["destination", "lets messages expire before they are due", "let messages expire before they are due"],
    title: "Messages expire before they are due",
    severity: Severity::Warning,
    rule: Rule::PROD_4,
    way_out: "Make the time-to-live longer than the time-to-deliver: both run from the send.",
    find: |review, destination| {
        let settings = review.settings(destination)?;
        let (live_ms, due_ms) = settings.time_to_live_ms.zip(settings.time_to_deliver_ms)?;
        let cause =
            format!("Its messages are hidden for {due_ms} ms but live only {live_ms} ms, so none is ever delivered.");
        (1..=due_ms).contains(&live_ms).then_some((&destination::TIME_TO_LIVE, cause))
    },
    show: |review, destination| {
        let wait_ms = review.settings(destination)?.time_to_deliver_ms? + 5000;
        Some(
            sender_and_receiver(review, destination, "Five sends succeed, and a consumer is ready. It gets nothing.")?
                .about(Obstacle::Timing)
                .until(wait_ms),
        )
    },
    fix: |review, destination| {
        let settings = review.settings(destination)?;
        setting(destination, json!({ "timeToLive": settings.time_to_live_ms? + settings.time_to_deliver_ms? }))
    },
};

pub(super) const PAUSED_AT_STARTUP: Check = Check {
    code: "paused-at-startup",
    harm: Harm::Stalls,
    headline: ["destination", "starts paused", "start paused"],
    title: "A destination starts paused",
    severity: Severity::Warning,
    rule: Rule::PAUSE_4,
    way_out: "Turn the pause off, unless something resumes it after each start.",
    find: |review, destination| {
        let (settings, host) =
            (review.settings(destination)?, review.jms_server(*review.own_members(destination).first()?));
        let index =
            (0..3).find(|&index| settings.paused_at_startup[index] && host.paused_at_startup[index].is_none())?;
        Some((
            PAUSES[index],
            format!("After every restart its {} is paused until someone resumes it.", Operation::NAMES[index]),
        ))
    },
    show: |review, destination| {
        let watch = "A producer and a consumer start with the servers. Nothing gets through.";
        Some(sender_and_receiver(review, destination, watch)?.about(Obstacle::Pause))
    },
    fix: |review, destination| {
        let paused =
            PAUSES.iter().zip(review.settings(destination)?.paused_at_startup).filter(|&(_, is_paused)| is_paused);
        setting(destination, paused.map(|(attribute, _)| (attribute.name, false)).collect())
    },
};
