//! Mistakes in what a destination does with messages that fail or grow old.

use serde_json::{Value, json};

use super::setting;
use crate::advice::review::{Review, jndi_name};
use crate::advice::{Check, Trial};
use crate::domain::catalog::{destination, module};
use crate::domain::{Attribute, ExpirationPolicy, Operation, Resource, Severity};
use crate::scenario::Command;

/// A trial that would have to wait longer than this shows nothing worth watching.
const LONGEST_WAIT_MS: u64 = 120_000;

/// Sets `attributes`, and gives the destination an error destination beside it (RED-6) if it has none.
fn with_error_destination(review: &Review, source: &Resource, mut attributes: Value) -> Option<Vec<Command>> {
    let mut commands = Vec::new();
    if !review.has_error_destination(source) {
        let (model, key) = (review.model(), &source.key);
        let stem: String = key.name.chars().filter(|&letter| !matches!(letter, ',' | '!' | '@')).take(100).collect();
        let name = model.free_name(key.kind, key.module.as_deref(), &format!("{stem}-errors"));
        let mut beside =
            json!({ "jndiName": model.free_jndi_name(&format!("{}-errors", jndi_name(source).unwrap_or(&stem))) });
        for attribute in [&module::SUBDEPLOYMENT, &module::DEFAULT_TARGETING, &destination::FORWARDING_POLICY] {
            if let Some(value) = source.attributes.get(attribute) {
                beside[attribute.name] = value.clone();
            }
        }
        commands.push(Command::add(&key.sibling(key.kind, &name), beside));
        attributes["errorDestination"] = name.into();
    }
    commands.push(Command::set(&source.key, attributes));
    Some(commands)
}

/// One message that a transacted consumer always rolls back.
fn poison(review: &Review, destination: &Resource, watch: &str) -> Option<Trial> {
    let settings = review.settings(destination)?;
    let round_ms = settings.redelivery_delay_ms.unwrap_or(0) + 1000;
    let wait_ms = round_ms.saturating_mul(settings.redelivery_limit.unwrap_or(10).saturating_add(2));
    let trial =
        Trial::on(review, destination, watch).filter(|_| wait_ms <= LONGEST_WAIT_MS)?.until(wait_ms.max(30_000));
    let victim = json!({ "acknowledgeMode": "Transacted", "failRate": 1, "workMs": 1000 });
    Some(trial.consumer("victim", victim).producer("sender", json!({ "count": 1, "body": "poison" })))
}

pub(super) const NO_REDELIVERY_LIMIT: Check = Check {
    code: "no-redelivery-limit",
    title: "No redelivery limit",
    severity: Severity::Warning,
    rule: "RED-3",
    way_out: "Set a redelivery limit and delay, and an error destination.",
    find: |review, destination| {
        review
            .settings(destination)
            .filter(|settings| settings.redelivery_limit.is_none() && !review.is_error_destination(destination))?;
        Some((&destination::REDELIVERY_LIMIT, "A message that always fails comes back for ever.".to_owned()))
    },
    show: |review, destination| {
        poison(review, destination, "A consumer rolls one message back each time. It never leaves.")
    },
    fix: |review, destination| {
        let delay_ms = review.settings(destination)?.redelivery_delay_ms.unwrap_or(5000);
        with_error_destination(review, destination, json!({ "redeliveryLimit": 3, "redeliveryDelay": delay_ms }))
    },
};

pub(super) const NO_ERROR_DESTINATION: Check = Check {
    code: "no-error-destination",
    title: "Failed messages are deleted",
    severity: Severity::Warning,
    rule: "RED-5",
    way_out: "Name an error destination.",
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

pub(super) const NO_REDELIVERY_DELAY: Check = Check {
    code: "no-redelivery-delay",
    title: "Redeliveries come without a pause",
    severity: Severity::Info,
    rule: "RED-1",
    way_out: "Set a redelivery delay.",
    find: |review, destination| {
        let settings = review.settings(destination)?;
        let is_delayed_by = |user: &Resource| {
            user.attributes.amount(&crate::domain::catalog::client::REDELIVERY_DELAY) > 0
                || review
                    .factory_of(user)
                    .is_some_and(|id| review.topology.factories[id].settings.redelivery_delay_ms > 0)
        };
        let is_delayed =
            settings.redelivery_delay_ms.map_or_else(|| review.users(destination).any(is_delayed_by), |ms| ms > 0);
        let limit = settings.redelivery_limit.filter(|&limit| limit > 0 && !is_delayed)?;
        let cause = format!(
            "Unless the consumer's factory has a delay, a short outage uses up a message's {limit} redeliveries at once."
        );
        Some((&destination::REDELIVERY_DELAY, cause))
    },
    show: |review, destination| {
        let watch =
            "For 2 s every delivery fails, as when a database is away. The message is given up before it is back.";
        let recovery = Command::set(
            &crate::domain::ResourceKey::new(crate::domain::Kind::Consumer, "victim"),
            json!({ "failRate": 0 }),
        );
        let work_ms = 1500 / (review.settings(destination)?.redelivery_limit? + 1);
        let victim = json!({ "acknowledgeMode": "Transacted", "failRate": 1, "workMs": work_ms });
        Some(
            Trial::on(review, destination, watch)?
                .consumer("victim", victim)
                .producer("sender", json!({ "count": 1 }))
                .at(2000, recovery),
        )
    },
    fix: |_, destination| setting(destination, json!({ "redeliveryDelay": 5000 })),
};

pub(super) const SILENT_EXPIRY: Check = Check {
    code: "silent-expiry",
    title: "Messages expire without a trace",
    severity: Severity::Info,
    rule: "EXP-1",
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
        let member = *review.own_members(destination).first()?;
        let wait_ms =
            review.settings(destination)?.time_to_live_ms? + review.jms_server(member).expiration_scan_ms + 3000;
        let trial = Trial::holding(
            review,
            member,
            "Five messages wait until the next expiration scan. Then they are gone, and the log is silent.",
        );
        Some(
            trial
                .filter(|_| wait_ms <= LONGEST_WAIT_MS)?
                .producer("sender", json!({ "count": 5, "startMs": 10 }))
                .until(wait_ms),
        )
    },
    fix: |review, destination| with_error_destination(review, destination, json!({ "expirationPolicy": "Redirect" })),
};

fn sender_and_receiver(review: &Review, destination: &Resource, watch: &str) -> Option<Trial> {
    Some(
        Trial::on(review, destination, watch)?
            .consumer("receiver", json!({}))
            .producer("sender", json!({ "count": 5, "everyMs": 500 })),
    )
}

pub(super) const EXPIRES_UNSEEN: Check = Check {
    code: "expires-unseen",
    title: "Messages expire before they are due",
    severity: Severity::Warning,
    rule: "PROD-4",
    way_out: "Make the time-to-live longer than the time-to-deliver: both run from the send.",
    find: |review, destination| {
        let settings = review.settings(destination)?;
        let (live_ms, due_ms) = settings.time_to_live_ms.zip(settings.time_to_deliver_ms)?;
        let cause =
            format!("Its messages are hidden for {due_ms} ms but live only {live_ms} ms, so none is ever delivered.");
        (1..=due_ms).contains(&live_ms).then_some((&destination::TIME_TO_LIVE, cause))
    },
    show: |review, destination| {
        let wait_ms = review.settings(destination)?.time_to_deliver_ms.filter(|&ms| ms <= LONGEST_WAIT_MS)? + 5000;
        Some(
            sender_and_receiver(review, destination, "Five sends succeed, and a consumer is ready. It gets nothing.")?
                .until(wait_ms),
        )
    },
    fix: |review, destination| {
        let settings = review.settings(destination)?;
        setting(destination, json!({ "timeToLive": settings.time_to_live_ms? + settings.time_to_deliver_ms? }))
    },
};

const PAUSES: [&Attribute; 3] =
    [&destination::PRODUCTION_PAUSED, &destination::INSERTION_PAUSED, &destination::CONSUMPTION_PAUSED];

pub(super) const PAUSED_AT_STARTUP: Check = Check {
    code: "paused-at-startup",
    title: "A destination starts paused",
    severity: Severity::Warning,
    rule: "PAUSE-4",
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
        sender_and_receiver(
            review,
            destination,
            "A producer and a consumer start with the servers. Nothing gets through.",
        )
    },
    fix: |review, destination| {
        let paused =
            PAUSES.iter().zip(review.settings(destination)?.paused_at_startup).filter(|&(_, is_paused)| is_paused);
        setting(destination, paused.map(|(attribute, _)| (attribute.name, false)).collect())
    },
};
