//! Cluster behaviour that surprises people: each symptom, and its fix on a fresh run.

use super::Plan;

#[test]
fn puzzle_1_every_message_goes_to_one_member() {
    let plan = Plan::cluster(2).add("mdb b", "").add("producer p", "factory: near, count: 10");
    let with = |fix| plan.clone().set("connectionFactory near", fix).start().received("q");
    assert_eq!(plan.start().received("q"), [10, 0]);
    assert_eq!(with("serverAffinityEnabled: false"), [5, 5]);
    assert_eq!(with("serverAffinityEnabled: false, loadBalancingEnabled: false"), [10, 0]);
}

#[test]
fn puzzle_2_messages_wait_on_a_member_that_nobody_reads() {
    let plan = Plan::cluster(2).add("producer p", "count: 10");
    let lone = plan.clone().add("consumer c", "factory: near, startMs: 100");
    let mut run = lone.start();
    assert_eq!((run.until(60_000).consumed("c"), run.held("q"), run.consumers("q")), (5, vec![0, 5], vec![1, 0]));
    let mut run = lone.set("distributedQueue q", "forwardDelay: 10").start();
    assert_eq!((run.until(9999).consumed("c"), run.until(10_000).consumed("c")), (5, 10));
    assert_eq!(plan.add("mdb b", "startMs: 100").start().until(100).consumed("b"), 10);
}

#[test]
fn puzzle_3_a_clustered_bean_handles_each_topic_message_twice() {
    for policy in ["Replicated", "Partitioned"] {
        let plan = Plan::cluster(2).topic(policy).add("producer p", "destination: t, count: 10");
        let with =
            |mode| plan.clone().add("mdb b", &format!("destination: t, topicMessagesDistributionMode: {mode}")).start();
        assert_eq!(with("One-Copy-Per-Server").deliveries_by_server(), ["ms1: 10", "ms2: 10"], "{policy}");
        assert_eq!(with("One-Copy-Per-Application").consumer("b").delivered, 10, "{policy}");
    }
}

#[test]
fn puzzle_5_the_bean_never_goes_past_16() {
    let plan = Plan::cluster(1).set("connectionFactory cf", "messagesMaximum: 1").add("producer p", "count: 100");
    for (bean, at_once) in [
        ("", 16),
        ("maxBeansInFreePool: 5000", 16),
        ("maxThreads: 50", 50),
        ("maxThreads: 50, maxBeansInFreePool: 20", 20),
    ] {
        let mut run = plan.clone().add("mdb b", &format!("factory: cf, workMs: 1000, {bean}")).start();
        assert_eq!(run.until(10_000).consumer("b").most_at_once, at_once, "{bean}");
    }
}

#[test]
fn puzzle_9_unit_of_order_sends_fail_though_a_member_is_up() {
    let plan = Plan::migratable("manual").add("jmsServer jms2", "target: ms2");
    let mut units = ('A'..='Z').map(|name| format!("server: ms2, unitOfOrder: {name}"));
    let unit = units.find(|unit| plan.start().send(1, unit).route() == ["jms1"]).unwrap();
    let mut run = plan.start();
    run.shut_down("ms1").send(3, &unit).send(3, "server: ms2");
    assert_eq!((run.sent_and_failed("p1"), run.received("q")), ((0, 3), vec![0, 3]));
    assert_eq!(run.errors("p1"), ["JMSOrderException UOO-7"]);
    for fix in ["start, server: ms1", "migrate, jmsServer: jms1, to: ms2"] {
        assert_eq!(run.clone().act(fix).send(3, &unit).received("q"), [3, 3], "{fix}");
    }
    assert_eq!(run.act("remove, kind: jmsServer, name: jms1").send(3, &unit).received("q"), [6]);
}

#[test]
fn puzzle_11_a_server_stops_and_its_messages_go_with_it() {
    let stopped = |plan: Plan| {
        let mut run = plan.set("distributedQueue q", "forwardDelay: 1").start();
        run.send(100, "factory: near, server: ms2").shut_down("ms2").add("mdb b", "targets: [ms1]").wait(600_000);
        run
    };
    let mut run = stopped(Plan::cluster_targeted(2, ""));
    assert_eq!((run.consumed("b"), run.send(4, "").received("q")), (0, vec![4, 100]));
    assert_eq!(run.boot("ms2").wait(1000).consumed("b"), 104);
    let run = stopped(Plan::cluster_targeted(2, "migrationPolicy: Always"));
    assert_eq!((run.consumed("b"), run.hosts("q")), (100, vec!["ms1".to_owned(); 2]));
}
