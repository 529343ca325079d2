//! HA-1, HA-2 and HA-10: what a stopped server takes with it, and what clients see.

use super::Plan;
use crate::engine::Loss;

/// Its clients leave reconnecting to the factory.
fn reconnecting(factory: &str) -> Plan {
    Plan::cluster(2).set("connectionFactory cf", factory)
}

#[test]
fn ha_01_a_stop_loses_non_persistent_messages_and_strands_the_rest() {
    for verb in ["crash", "shutdown"] {
        let mut run = Plan::cluster(2).start();
        run.send(6, "").send(4, "deliveryMode: Non-Persistent").act(&format!("{verb}, server: ms2"));
        assert_eq!((run.held("q"), run.ledger().stranded, run.lost(Loss::NotPersistent)), (vec![5, 3], 3, 2));
        assert_eq!(run.send(4, "").received("q"), [9, 5]);
        assert_eq!(run.boot("ms2").add("consumer c", "destination: jms2@q").consumed("c"), 3);
    }
}

#[test]
fn ha_01_forward_delay_cannot_rescue_stranded_messages() {
    let mut run = Plan::cluster(2).set("distributedQueue q", "forwardDelay: 1").start();
    run.send(4, "").crash("ms2").add("consumer c", "").until(60_000);
    assert_eq!((run.consumed("c"), run.held("q")), (2, vec![0, 2]));
    assert_eq!(run.boot("ms2").wait(1000).consumed("c"), 4);
}

#[test]
fn ha_01_a_durable_subscription_is_stranded_with_its_messages() {
    let mut run = Plan::cluster(2)
        .topic("Partitioned")
        .add("consumer d", "destination: jms2@t, clientId: app, subscription: s")
        .start();
    run.act("stopClient, client: d")
        .send(3, "destination: jms2@t")
        .crash("ms2")
        .act("startClient, client: d")
        .wait(5000);
    assert_eq!((run.consumed("d"), run.ledger().stranded), (0, 3));
    assert_eq!(run.boot("ms2").send(1, "destination: jms2@t").wait(1000).consumed("d"), 4);
}

#[test]
fn ha_01_uncommitted_sends_roll_back() {
    let mut run = Plan::cluster(2).add("producer p", "server: ms2, count: 4, everyMs: 10, commitEvery: 4").start();
    run.until(15).crash("ms1").boot("ms1").until(100);
    assert_eq!((run.held("q"), run.sent_and_failed("p")), (vec![0, 0], (0, 4)));
}

#[test]
fn ha_01_an_unacknowledged_message_returns_marked_redelivered() {
    for mode in ["Auto", "Client", "Transacted"] {
        let mut run = Plan::cluster(1).add("consumer c", &format!("workMs: 100, acknowledgeMode: {mode}")).start();
        let report = run.send(3, "").until(150).crash("ms1").boot("ms1").until(5000).consumer("c");
        assert_eq!((report.delivered, report.redelivered, report.acknowledged), (4, 1, 3), "{mode}");
    }
}

#[test]
fn ha_01_a_send_fails_when_no_member_runs() {
    let mut run = Plan::cluster(1).add("server ms2", "cluster: c1").start();
    assert_eq!(run.crash("ms1").send(1, "server: ms2").errors("p1"), ["JMSException HA-1"]);
}

#[test]
fn ha_01_a_server_with_a_boot_time_serves_only_after_it() {
    let mut run = Plan::cluster(2).set("server ms2", "bootMs: 500").start();
    assert_eq!(run.crash("ms2").boot("ms2").until(499).hosts("q"), ["ms1", "-"]);
    assert_eq!(run.until(500).hosts("q"), ["ms1", "ms2"]);
    assert_eq!(run.crash("ms2").boot("ms2").until(600).crash("ms2").until(5000).hosts("q"), ["ms1", "-"]);
}

#[test]
fn ha_02_the_exception_tells_a_lost_connection_from_a_lost_jms_server() {
    let plan = Plan::cluster(2).add("consumer through", "server: ms2, destination: jms1@q, reconnect: false");
    let plan = plan.add("consumer on", "destination: jms2@q, reconnect: false");
    let mut run = plan.add("consumer both", "server: ms2, destination: jms2@q, reconnect: false").start();
    run.crash("ms2");
    assert_eq!(run.errors("through"), ["JMSException HA-2"]);
    assert_eq!(run.errors("on"), ["ConsumerClosedException HA-2"]);
    assert_eq!(run.errors("both"), ["JMSException HA-2"]);
    assert_eq!(run.boot("ms2").wait(60_000).consumers("q"), [0, 0]);
}

#[test]
fn ha_02_an_application_that_recreates_its_consumer_lands_on_a_running_member() {
    let mut run = Plan::cluster(2).add("consumer c", "server: ms2").start();
    assert_eq!(run.consumers("q"), [1, 0]);
    assert_eq!(run.crash("ms1").until(999).consumers("q"), [0, 0]);
    assert_eq!(run.until(1000).consumers("q"), [0, 1]);
}

#[test]
fn ha_10_each_policy_restores_what_it_names() {
    for (policy, sent, listening) in [("none", 1, 0), ("producer", 5, 0), ("all", 5, 1)] {
        let plan = reconnecting(&format!("reconnectPolicy: {policy}")).add("consumer c", "reconnect: false");
        let mut run = plan.add("producer p", "reconnect: false, count: 5, everyMs: 10").start();
        run.crash("ms1").until(100);
        assert_eq!((run.sent_and_failed("p").0, run.consumers("q")), (sent, vec![0, listening]), "{policy}");
    }
}

#[test]
fn ha_10_only_all_restores_a_durable_subscriber_s_connection() {
    for (policy, consumed) in [("producer", 0), ("all", 2)] {
        let subscriber = "destination: jms2@t, clientId: app, subscription: s, reconnect: false";
        let mut run = reconnecting(&format!("reconnectPolicy: {policy}"))
            .topic("Partitioned")
            .add("consumer d", subscriber)
            .start();
        assert_eq!(run.crash("ms1").send(2, "destination: t, server: ms2").consumed("d"), consumed, "{policy}");
    }
}

#[test]
fn ha_10_a_send_waits_for_a_server_up_to_the_blocking_time() {
    let plan =
        reconnecting("reconnectBlockingMillis: 500").add("producer p", "reconnect: false, count: 3, everyMs: 100");
    let mut run = plan.start();
    assert_eq!(run.crash("ms2").crash("ms1").until(599).sent_and_failed("p"), (1, 0));
    assert_eq!(run.until(600).sent_and_failed("p"), (1, 1));
    assert_eq!(run.until(900).boot("ms2").sent_and_failed("p"), (2, 1));
}

#[test]
fn ha_10_minus_one_waits_for_ever() {
    let mut run = reconnecting("reconnectBlockingMillis: -1")
        .add("producer p", "reconnect: false, count: 2, everyMs: 100")
        .start();
    assert_eq!(run.crash("ms2").crash("ms1").until(86_400_000).boot("ms1").sent_and_failed("p"), (2, 0));
}
