//! Spring's defaults, where they bite.

use serde_json::{Value, json};

use super::setting;
use crate::advice::trial::plain;
use crate::advice::{Check, Harm, Trial};
use crate::domain::Severity;
use crate::domain::catalog::{client, spring};
use crate::domain::spring::{Polling, SendWith};
use crate::rule::Rule;

pub(super) const ACKNOWLEDGED_BEFORE_WORK: Check = Check {
    code: "acknowledged-before-work",
    harm: Harm::Loses,
    headline: ["Spring consumer", "loses a message whose work fails", "lose a message whose work fails"],
    title: "Spring acknowledges before the work",
    severity: Severity::Warning,
    rule: Rule::SPR_10,
    way_out: "Receive with a transacted container.",
    find: |_, consumer| {
        let polling = Polling::of(&consumer.attributes).filter(Polling::acknowledges_before_work)?;
        let (attribute, who) = if polling.is_template {
            (&client::RECEIVE_WITH, "template")
        } else {
            (&client::ACKNOWLEDGE_MODE, "container")
        };
        let cause = format!(
            "The {who} acknowledges a message whatever becomes of the work on it. After an exception it never comes back, and no error destination gets it."
        );
        Some((attribute, cause))
    },
    show: |review, consumer| {
        let watch =
            "Every second attempt of your consumer fails. Those messages are gone, and none is delivered again.";
        let trial = Trial::on(review, review.destination_of(consumer)?, watch)?;
        let failing = plain(consumer, 0).with(&client::FAIL_RATE, 0.5).with(&client::WORK, 100);
        Some(trial.keeping_as(consumer, failing).producer("sender", json!({ "count": 30, "everyMs": 300 })))
    },
    fix: |_, consumer| {
        let mut changes = json!({ "acknowledgeMode": "Transacted" });
        if Polling::of(&consumer.attributes)?.is_template {
            changes[client::RECEIVE_WITH.name] = "SpringContainer".into();
        }
        setting(consumer, changes)
    },
};

pub(super) const CONNECTION_PER_SEND: Check = Check {
    code: "connection-per-send",
    harm: Harm::Exhausts,
    headline: ["JmsTemplate", "connects for every send", "connect for every send"],
    title: "A template connects for every send",
    severity: Severity::Warning,
    rule: Rule::SPR_1,
    way_out: "Give it a CachingConnectionFactory, around a factory with server affinity off.",
    find: |_, producer| {
        // Inside a server there is no network to cross, and a resource reference may pool the connections.
        let values = &producer.attributes;
        let cause = "On a plain factory it opens and closes a connection, a session and a producer for each message.";
        (SendWith::of(values) == SendWith::JmsTemplate && !values.flag(&client::COLOCATED))
            .then(|| (&spring::SEND_WITH, cause.to_owned()))
    },
    show: |review, producer| {
        let watch = "Your template sends 30 messages. Its card counts the connections.";
        let values = plain(producer, 0).with(&client::COUNT, 30).with(&client::EVERY, 400);
        let trial = Trial::on(review, review.destination_of(producer)?, watch)?;
        Some(trial.keeping_as(producer, values.with(&client::INSTANCES, Value::Null)))
    },
    fix: |_, producer| setting(producer, json!({ "sendWith": "CachingJmsTemplate" })),
};
