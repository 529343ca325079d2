//! Findings about Spring clients: settings that do nothing, and what a container does to a topic.

use crate::domain::catalog::{client, spring};
use crate::domain::spring::{Concurrency, Polling, ReceiveWith, SendWith};
use crate::domain::{Attribute, Severity, is_placeholder};
use crate::engine::Method;
use crate::rule::Rule;
use crate::sim::client::check::ClientChecker;
use crate::sim::client::consumer::method;
use crate::sim::client::producer::TEMPORARY;

/// Warns of each that is set to other than its default.
fn ignored(checker: &mut ClientChecker, attributes: &[&Attribute], by: &str, rule: Rule, way_out: &str) {
    for attribute in attributes {
        if checker.attributes.get(attribute).is_some_and(|set| Some(set) != attribute.default_value().as_ref()) {
            checker.report(Severity::Warning, attribute, rule, format!("{by} ignores {}.", attribute.name), way_out);
        }
    }
}

pub(in crate::sim::client) fn check_producer(checker: &mut ClientChecker) {
    let (values, style) = (checker.attributes, SendWith::of(checker.attributes));
    if !style.is_spring() {
        let way_out = "Set sendWith to a template, or remove it.";
        return ignored(checker, &spring::TEMPLATE.attributes[1..], "A plain producer", Rule::SPR_14, way_out);
    }
    checker.threads(values.amount(&spring::SENDER_THREADS), &spring::SENDER_THREADS);
    let own = [&client::COMMIT_EVERY, &client::ASYNC, &client::ANONYMOUS, &client::RECONNECT];
    ignored(checker, &own, "A template", Rule::SPR_1, "Remove it, or set sendWith to Producer.");
    if !values.flag(&spring::EXPLICIT_QOS) {
        let qos = [&client::DELIVERY_MODE, &client::PRIORITY, &client::TIME_TO_LIVE];
        ignored(checker, &qos, "Without explicitQosEnabled, a template", Rule::SPR_2, "Turn explicitQosEnabled on.");
    }
    if style != SendWith::CachingJmsTemplate {
        let (by, way_out) = ("Without a caching factory, a template", "Set sendWith to CachingJmsTemplate.");
        ignored(checker, &[&spring::SESSION_CACHE_SIZE], by, Rule::SPR_4, way_out);
    }
    if values.text(&client::REPLY_TO).is_some_and(|name| name.eq_ignore_ascii_case(TEMPORARY)) {
        let message = "A template's send keeps no temporary queue, so its messages have no JMSReplyTo.";
        checker.report(Severity::Warning, &client::REPLY_TO, Rule::SPR_1, message, "Name a queue for the replies.");
    }
}

pub(in crate::sim::client) fn check_consumer(checker: &mut ClientChecker) {
    let values = checker.attributes;
    let way_out = "Set receiveWith to SpringContainer, or remove it.";
    let Some(polling) = Polling::of(values) else {
        return ignored(checker, &spring::CONTAINER.attributes[1..], "A plain consumer", Rule::SPR_14, way_out);
    };
    ignored(checker, &[&client::RECONNECT], "Spring always tries again, and", Rule::SPR_12, "Remove it.");
    if ReceiveWith::of(values) == ReceiveWith::JmsTemplate {
        ignored(checker, &[&spring::CONCURRENCY, &spring::CACHE_LEVEL], "A template", Rule::SPR_3, way_out);
    } else if values
        .text(&spring::CONCURRENCY)
        .is_some_and(|it| !is_placeholder(it) && Concurrency::parse(it).is_none())
    {
        let message = format!("Its concurrency must be a number or a range, from 1 to {}.", spring::MOST_THREADS);
        checker.report(Severity::Error, &spring::CONCURRENCY, Rule::SPR_8, message, "Write it like 10 or 3-10.");
    }
    checker.threads(polling.concurrency.most.into(), &spring::CONCURRENCY);
    if !checker.destination().is_some_and(|address| checker.topology.is_topic(address)) {
        return;
    }
    let method = method(values);
    if polling.concurrency.most > 1 && method == Method::Consumer {
        let message = "On a topic each thread is a subscriber of its own, so a message is processed once by each.";
        let way_out = "Use one thread, or a shared subscription.";
        checker.report(Severity::Warning, &spring::CONCURRENCY, Rule::SPR_9, message, way_out);
    }
    if polling.roams() && !method.is_durable() {
        let message = "Its subscription ends with each poll, so it misses what is published while it works.";
        let way_out = "Use a container with cacheLevel Consumer, or a durable subscription.";
        checker.report(Severity::Warning, &spring::CACHE_LEVEL, Rule::SPR_7, message, way_out);
    }
}
