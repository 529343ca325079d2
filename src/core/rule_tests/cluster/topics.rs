//! DT: replicated and partitioned topics, client ids and sharing.

use super::Plan;
use crate::engine::DropReason::PinnedPublisher;
use crate::engine::Loss;

/// The non-durable subscribers s1, s2 and s3 listen on the topic's logical name, one on each server.
fn subscribed(policy: &str) -> Plan {
    let subscribe = |plan: Plan, n| plan.add(&format!("consumer s{n}"), &format!("destination: t, server: ms{n}"));
    (1..=3).fold(Plan::cluster(3).topic(policy), subscribe)
}

/// The factory `cf` has these two policies.
fn with_policies(client_id: &str, sharing: &str) -> Plan {
    let attributes = format!("clientIdPolicy: {client_id}, subscriptionSharingPolicy: {sharing}");
    Plan::cluster(2).topic("Replicated").set("connectionFactory cf", &attributes)
}

const ON_1: &str = "destination: jms1@t, clientId: app";
const DURABLE_ON_1: &str = "destination: jms1@t, clientId: app, subscription: s";
const DURABLE_ON_2: &str = "destination: jms2@t, clientId: app, subscription: s";

#[test]
fn dt_01_every_member_and_subscriber_of_a_replicated_topic_gets_each_message_once() {
    let mut run = subscribed("null").start();
    assert_eq!(run.send(5, "destination: t").received("t"), [5, 5, 5]);
    assert_eq!(["s1", "s2", "s3"].map(|name| run.consumer(name).delivered), [5, 5, 5]);
}

#[test]
fn dt_01_a_weighted_topic_replicates_too() {
    let plan = Plan::cluster(2).plain("topic", "a", "jms1").plain("topic", "b", "jms2");
    let mut run = plan
        .add("distributedTopic w", "jndiName: w, members: { a: 2, b: 1 }")
        .add("consumer s", "destination: b")
        .start();
    assert_eq!(run.send(3, "destination: w").send(2, "destination: a").consumed("s"), 5);
}

#[test]
fn dt_02_publishing_to_one_member_reaches_all() {
    let mut run = subscribed("Replicated").start();
    run.send(4, "destination: jms2@t");
    assert_eq!(["s1", "s2", "s3"].map(|name| run.consumed(name)), [4, 4, 4]);
}

#[test]
fn dt_03_a_publisher_is_pinned_though_load_balancing_is_on() {
    let mut run = subscribed("Replicated").start();
    assert_eq!(run.send(2, "destination: t").send(2, "destination: t").route(), ["jms1", "jms1", "jms2", "jms2"]);
    run.send(2, "destination: t")
        .assert_decision(Some("jms3"), &[("jms1", PinnedPublisher), ("jms2", PinnedPublisher)]);
}

#[test]
fn dt_03_a_publisher_is_balanced_again_only_after_a_failure() {
    let mut run =
        subscribed("Replicated").add("producer p", "destination: t, server: ms3, count: 4, everyMs: 10").start();
    assert_eq!(run.crash("ms1").until(15).boot("ms1").until(50).route(), ["jms1", "jms2", "jms2", "jms2"]);
}

#[test]
fn dt_04_a_partitioned_topic_keeps_a_message_on_the_member_that_took_it() {
    let mut run = subscribed("Partitioned").start();
    run.send(6, "destination: t").send(1, "destination: jms3@t");
    assert_eq!(["s1", "s2", "s3"].map(|name| run.consumed(name)), [2, 2, 3]);
    run.set("connectionFactory cf", "loadBalancingEnabled: false").send(3, "destination: t");
    assert_eq!(run.received("t"), [5, 2, 3]);
}

#[test]
fn dt_05_a_member_that_was_down_gets_only_the_persistent_messages() {
    let mut run = Plan::cluster(2).topic("Replicated").add("consumer d", DURABLE_ON_2).start();
    run.crash("ms2").send(3, "destination: t").send(2, "destination: t, deliveryMode: Non-Persistent");
    assert_eq!((run.held("t"), run.lost(Loss::ReplicaUnreachable)), (vec![3, 0], 2));
    run.boot("ms2").wait(1000);
    assert_eq!((run.consumed("d"), run.held("t")), (3, vec![0, 0]));
}

#[test]
fn dt_05_waiting_copies_outlive_a_crash_of_the_member_that_holds_them() {
    let mut run =
        Plan::cluster(2).topic("Replicated").add("consumer d", &format!("{DURABLE_ON_2}, server: ms2")).start();
    run.crash("ms2").send(3, "destination: t").crash("ms1").boot("ms2").wait(5000);
    assert_eq!(run.consumed("d"), 0);
    assert_eq!(run.boot("ms1").consumed("d"), 3);
}

#[test]
fn dt_06_a_subscriber_on_the_logical_name_is_attached_to_one_member() {
    let run = Plan::cluster(3).topic("Replicated").add("consumer s", "destination: t, server: ms2").start();
    assert_eq!(run.consumers("t"), [0, 1, 0]);
}

#[test]
fn dt_07_a_durable_subscription_on_the_logical_name_fails_with_055030() {
    for policy in ["Partitioned", "Replicated"] {
        let run =
            Plan::cluster(2).topic(policy).add("consumer d", "destination: t, clientId: app, subscription: s").start();
        assert_eq!((run.consumers("t"), run.log("055030").len()), (vec![0, 0], 1), "{policy}");
    }
}

#[test]
fn dt_07_a_durable_subscription_collects_on_its_member() {
    let mut run = Plan::cluster(2).topic("Replicated").add("consumer d", DURABLE_ON_2).start();
    assert_eq!(run.act("stopClient, client: d").send(3, "destination: t").held("t"), [0, 3]);
    assert_eq!(run.act("startClient, client: d").consumed("d"), 3);
}

#[test]
fn dt_08_a_restricted_id_admits_one_connection_in_the_cluster() {
    let plan =
        Plan::cluster(2).second_cluster().add("jmsServer other", "target: far1").add("module n", "targets: [c2]");
    let mut run = plan.add("distributedQueue n!r", "jndiName: r").add("consumer a", "clientId: app").start();
    run.add("consumer b", "clientId: app, server: ms2, factory: near");
    run.add("consumer c", "clientId: app, server: far1, destination: r, factory: weblogic.jms.ConnectionFactory");
    assert_eq!(run.errors("b"), ["InvalidClientIDException CON-2"]);
    assert_eq!(run.consumers("r"), [1]);
}

#[test]
fn dt_08_an_unrestricted_id_is_always_accepted_and_keeps_nobody_out() {
    let mut run = with_policies("Unrestricted", "Exclusive").start();
    run.add("consumer a", ON_1).add("consumer restricted", &format!("{ON_1}, factory: near")).add("consumer b", ON_1);
    assert_eq!(run.consumers("t"), [3, 0]);
}

#[test]
fn dt_08_one_id_under_two_policies_names_two_subscriptions() {
    let mut run = with_policies("Unrestricted", "Sharable")
        .set("connectionFactory near", "subscriptionSharingPolicy: Sharable")
        .start();
    run.add("consumer a", DURABLE_ON_1)
        .add("consumer b", &format!("{DURABLE_ON_1}, factory: near"))
        .send(4, "destination: t");
    assert_eq!((run.consumed("a"), run.consumed("b")), (4, 4));
}

#[test]
fn dt_09_sharable_subscribers_share_when_all_matches_on_one_member() {
    for (first, second, each) in [
        (ON_1, ON_1, 2),
        (DURABLE_ON_1, DURABLE_ON_1, 2),
        (ON_1, "destination: jms1@t, clientId: other", 4),
        (ON_1, "destination: jms2@t, clientId: app", 4),
        ("destination: jms1@t", "destination: jms1@t", 4),
        (DURABLE_ON_1, "destination: jms1@t, clientId: app, subscription: other", 4),
        (DURABLE_ON_1, DURABLE_ON_2, 4),
        (DURABLE_ON_1, ON_1, 4),
    ] {
        let mut run =
            with_policies("Unrestricted", "Sharable").add("consumer a", first).add("consumer b", second).start();
        run.send(4, "destination: t");
        assert_eq!((run.consumed("a"), run.consumed("b")), (each, each), "{first} and {second}");
    }
}

#[test]
fn dt_09_exclusive_subscribers_never_share() {
    let mut run = with_policies("Unrestricted", "Exclusive").start();
    run.add("consumer a", ON_1).add("consumer b", ON_1).add("consumer c", DURABLE_ON_1).add("consumer d", DURABLE_ON_1);
    run.send(4, "destination: t");
    assert_eq!(["a", "b", "c", "d"].map(|name| run.consumed(name)), [4, 4, 4, 0]);
    assert_eq!(run.errors("d"), ["JMSException SUB-4"]);
}

#[test]
fn dt_10_new_policies_reach_new_connections_only() {
    let mut run = with_policies("Restricted", "Exclusive").add("consumer old", ON_1).start();
    run.set("connectionFactory cf", "clientIdPolicy: Unrestricted, subscriptionSharingPolicy: Sharable");
    run.add("consumer a", ON_1).add("consumer b", ON_1).add("consumer late", &format!("{ON_1}, factory: near"));
    run.send(4, "destination: t");
    assert_eq!(["old", "a", "b"].map(|name| run.consumed(name)), [4, 2, 2]);
    assert_eq!(run.errors("late"), ["InvalidClientIDException CON-2"]);
}
