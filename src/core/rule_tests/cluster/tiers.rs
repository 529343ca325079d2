//! LB-20's table, tier by tier, and the order of LB-21's steps.

use std::collections::BTreeSet;

use super::{Plan, Run};
use crate::engine::DropReason::*;

/// Every kind of member: Local or Remote, with a consumer, with a store. Each JMS server is named for its kind.
const SEND_KINDS: [&str; 8] = ["R", "L", "Rc", "Lc", "Rs", "Ls", "Rcs", "Lcs"];
const CONSUMER_KINDS: [&str; 4] = ["Rcs", "Lcs", "Rs", "Ls"];

fn with_members(kinds: &[&str], destination: &str) -> Run {
    let mut plan = Plan::servers(2).topic("Partitioned");
    for kind in kinds {
        let (server, store) = (if kind.contains('L') { "ms1" } else { "ms2" }, kind.contains('s'));
        let attributes = format!("target: {server}, storeEnabled: {store}, allowsPersistentDowngrade: true");
        plan = plan.add(&format!("jmsServer {kind}"), &attributes);
        if kind.contains('c') {
            plan = plan.add(&format!("consumer on-{kind}"), &format!("destination: {kind}@{destination}"));
        }
    }
    plan.start()
}

/// Among each kind alone, each pair, all, and all but one, `chosen` must give just the first non-empty tier.
/// A tier lists the marks that a member must have; 0 is "no consumer".
fn assert_tiers(all: &[&'static str], tiers: &[&str], chosen: impl Fn(&[&str]) -> BTreeSet<String>) {
    let is_in = |kind: &str, tier: &str| {
        tier.chars().all(|mark| if mark == '0' { !kind.contains('c') } else { kind.contains(mark) })
    };
    for mask in (1..1_u32 << all.len()).filter(|mask| !(3..all.len() as u32 - 1).contains(&mask.count_ones())) {
        let kinds: Vec<_> = (0..all.len()).filter(|bit| mask & (1 << bit) != 0).map(|bit| all[bit]).collect();
        let tier = |tier: &&str| kinds.iter().filter(|kind| is_in(kind, tier)).map(|&kind| kind.to_owned()).collect();
        let expected = tiers.iter().map(tier).find(|members: &BTreeSet<_>| !members.is_empty());
        assert_eq!(Some(chosen(&kinds)), expected, "among {kinds:?}");
    }
}

fn assert_send_tiers(destination: &str, producer: &str, tiers: &[&str]) {
    assert_tiers(&SEND_KINDS, tiers, |kinds| {
        let mut run = with_members(kinds, destination);
        run.send(8, &format!("destination: {destination}, {producer}")).route().into_iter().collect()
    });
}

fn assert_consumer_tiers(destination: &str, factory: &str, tiers: &[&str]) {
    assert_tiers(&CONSUMER_KINDS, tiers, |kinds| {
        let mut run = with_members(kinds, destination);
        let before = run.consumers(destination);
        run.add("consumer new", &format!("destination: {destination}, factory: {factory}"));
        let attach_again = |_| {
            let after = run.act("reconnect, client: new").consumers(destination);
            kinds[(0..kinds.len()).find(|&it| after[it] > before[it]).unwrap()].to_owned()
        };
        (0..4).map(attach_again).collect()
    });
}

#[test]
fn lb_20_queue_consumer_with_affinity() {
    assert_consumer_tiers("q", "near", &["L0", "L", "R0", "R"]);
}

#[test]
fn lb_20_queue_consumer_without_affinity() {
    assert_consumer_tiers("q", "cf", &["0", ""]);
}

#[test]
fn lb_20_non_durable_subscriber_whatever_the_affinity() {
    assert_consumer_tiers("t", "near", &["L0", "L", "R0", "R"]);
    assert_consumer_tiers("t", "cf", &["L0", "L", "R0", "R"]);
}

#[test]
fn lb_20_persistent_send_with_affinity() {
    assert_send_tiers("q", "factory: near", &["Lcs", "Rcs", "Ls", "Rs", "Lc", "Rc", "L", "R"]);
}

#[test]
fn lb_20_persistent_send_without_affinity() {
    assert_send_tiers("q", "", &["cs", "s", "c", ""]);
}

#[test]
fn lb_20_non_persistent_send_with_affinity() {
    assert_send_tiers("q", "factory: near, deliveryMode: Non-Persistent", &["Lc", "Rc", "L", "R"]);
}

#[test]
fn lb_20_non_persistent_send_without_affinity() {
    assert_send_tiers("q", "deliveryMode: Non-Persistent", &["c", ""]);
}

#[test]
fn lb_20_topic_sends_ignore_consumers() {
    assert_send_tiers("t", "factory: near", &["Ls", "Rs", "L", "R"]);
}

#[test]
fn lb_21_step_1_a_member_s_name_outranks_the_unit() {
    let mut run = Plan::cluster(2).start();
    run.send(1, "destination: jms1@q, unitOfOrder: K").send(1, "destination: jms2@q, unitOfOrder: K, factory: near");
    assert_eq!(run.received("q"), [1, 1]);
}

#[test]
fn lb_21_step_2_a_unit_keeps_its_member_though_that_is_paused() {
    let mut run = Plan::cluster(2).start();
    let home = run.send(1, "unitOfOrder: K").route().remove(0);
    run.pause("production", &format!("{home}@q")).send(1, "unitOfOrder: K");
    assert_eq!(run.sent_and_failed("p2"), (0, 1));
}

#[test]
fn lb_21_step_3_a_pause_outranks_the_pin_and_the_transaction() {
    for (factory, producer) in [("loadBalancingEnabled: false", ""), ("loadBalancingEnabled: true", "commitEvery: 4")] {
        let plan = Plan::cluster(2).set("connectionFactory cf", factory);
        let mut run = plan.add("producer p", &format!("count: 4, everyMs: 10, {producer}")).start();
        run.pause("production", "jms1@q").until(15).act("resume, operation: production, destination: jms1@q");
        assert_eq!(run.until(50).route(), ["jms1", "jms2", "jms2", "jms2"], "{factory}");
    }
}

#[test]
fn lb_21_step_4_the_pin_outranks_the_transaction_and_the_tiers() {
    let plan = Plan::cluster(2).set("connectionFactory cf", "loadBalancingEnabled: false");
    let mut run = plan.add("producer p", "count: 2, everyMs: 10, commitEvery: 2").start();
    run.add("consumer c", "destination: jms2@q").until(10).assert_decision(Some("jms1"), &[("jms2", Pinned)]);
}

#[test]
fn lb_21_step_5_the_transaction_s_member_outranks_per_jvm_and_the_tiers() {
    let plan = Plan::cluster(1).set("connectionFactory cf", "producerLoadBalancingPolicy: Per-JVM");
    let mut run = plan.add("producer p", "count: 2, everyMs: 10, commitEvery: 2").start();
    run.add("jmsServer a", "target: ms1").add("consumer c", "destination: a@q").until(10);
    run.assert_decision(Some("jms1"), &[("a", OtherTransactionMember)]);
}

#[test]
fn lb_21_steps_3_6_8_and_9_drop_members_in_that_order() {
    let mut plan = Plan::cluster(7).set("connectionFactory near", "producerLoadBalancingPolicy: Per-JVM");
    plan = plan.add("jmsServer spare", "target: ms1").set("jmsServer jms3", "storeEnabled: false");
    for name in ["spare", "jms3", "jms1", "jms2"] {
        plan = plan.add(&format!("consumer on-{name}"), &format!("destination: {name}@q"));
    }
    let mut run = plan.start();
    run.crash("ms7").pause("production", "jms6@q");
    let early = [
        ("jms7", Stopped),
        ("jms6", Paused),
        ("spare", NotPerJvmCandidate),
        ("jms3", NoStore),
        ("jms4", NoConsumers),
        ("jms5", NoConsumers),
    ];
    run.send(1, "factory: near, server: ms2")
        .assert_decision(Some("jms2"), &[&early[..], &[("jms1", NotLocal)]].concat());
    run.send(1, "factory: near, server: ms4")
        .assert_decision(Some("jms1"), &[&early[..], &[("jms2", NotItsTurn)]].concat());
}

#[test]
fn lb_21_a_consumer_s_decision_is_recorded_too() {
    let mut run = Plan::cluster(3).add("consumer a", "").start();
    run.add("consumer b", "").assert_decision(Some("jms2"), &[("jms1", HasConsumers), ("jms3", NotItsTurn)]);
}
