//! SAF: an agent on the server `edge` forwards `out` to the cluster's queue `q`.

use super::{Plan, Run};
use crate::engine::{Loss, Repeat};
use crate::rule::Rule;

const OUT: &str = "destination: out, server: edge";
const CUT: &str = "cutLink, link: wan";
const MEND: &str = "mendLink, link: wan";
const PER_JVM: &str = "exactlyOnceLoadBalancingPolicy: Per-JVM";
const PROPERTY: &str = "weblogic.jms.saf.ExactlyOnceLoadBalancingPolicy";

fn single() -> Plan {
    Plan::cluster(1).importing()
}

/// ms1 has jms1 and jms3; ms2 has jms2.
fn lopsided() -> Plan {
    Plan::cluster(2).add("jmsServer jms3", "target: ms1").importing()
}

/// When the agent tried and failed.
fn failures_ms(run: &Run) -> Vec<u64> {
    run.log("Cannot forward").iter().map(|line| line[1..].split('>').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn saf_01_sends_succeed_while_the_far_end_is_away_and_arrive_later_in_order() {
    for (fault, cure) in [("crash, server: ms1", "start, server: ms1"), (CUT, MEND)] {
        let mut run = single().start();
        run.act(fault).send(25, OUT).until(5500);
        assert_eq!((run.sent_and_failed("p1"), run.held("out"), run.held("q")), ((25, 0), vec![25], vec![0]));
        assert_eq!((run.act(cure).until(6000).held("out"), run.held("q")), (vec![0], vec![25]));
        let engine = run.simulation.engine();
        let member = engine.topology().members.find("m!jms1@q").unwrap();
        assert!(engine.messages(member).map(|view| view.message.id.0).eq(1..=25));
    }
}

#[test]
fn saf_01_a_cluster_targeted_agent_forwards_from_each_server_to_a_topic() {
    let plan = single()
        .topic("Replicated")
        .second_cluster()
        .set("safAgent agent", "target: c2")
        .set("module e", "targets: [c2]");
    let plan = plan.add("safTopic e!news", "importedDestinations: imports, remoteJNDIName: t");
    let mut run = plan.add("consumer s", "destination: t").start();
    run.send(2, "destination: t, server: far1").send(3, "destination: t, server: far2");
    assert_eq!((run.received("news"), run.consumed("s")), (vec![2, 3], 5));
}

#[test]
fn saf_02_the_name_is_the_prefix_and_the_local_name() {
    let mut run = single().set("safImportedDestinations imports", "jndiPrefix: far/").start();
    run.send(1, OUT).send(2, "destination: far/out, server: edge");
    assert_eq!((run.errors("p1"), run.received("q")), (vec!["NameNotFoundException TGT-11".to_owned()], vec![2]));
}

#[test]
fn saf_02_consuming_is_refused() {
    assert_eq!(single().add("consumer c", OUT).start().errors("c"), ["JMSException SAF-2"]);
}

#[test]
fn saf_03_a_link_failure_mid_forward_shows_the_quality_of_service() {
    for (qos, arrived, repeated, lost) in
        [("Exactly-Once", 3, 0, 0), ("At-Least-Once", 4, 1, 0), ("At-Most-Once", 2, 0, 1)]
    {
        for (attribute, mode) in [("persistentQos", "Persistent"), ("nonPersistentQos", "Non-Persistent")] {
            let plan = single().set("safQueue out", &format!("{attribute}: {qos}"));
            let message = format!("{OUT}, deliveryMode: {mode}");
            let mut at_once = plan.start();
            at_once.act("cutLink, link: wan, midForward: true").send(1, &message);
            let mut slow = plan.set("safRemoteContext wan", "latencyMs: 100").start();
            slow.send(1, &message).until(50).act(CUT);
            for run in [&mut at_once, &mut slow] {
                run.send(2, &message).act(MEND).until(5000);
                let repeats = run.ledger().repeated.get(&Repeat::AtLeastOnce).copied().unwrap_or(0);
                let outcome = (run.held("q")[0], repeats, run.lost(Loss::AtMostOnce));
                assert_eq!(outcome, (arrived, repeated, lost), "{attribute}: {qos}");
            }
        }
    }
}

#[test]
fn saf_03_no_other_fault_repeats_or_loses_a_persistent_message() {
    for qos in ["Exactly-Once", "At-Least-Once", "At-Most-Once"] {
        let plan = single()
            .set("safQueue out", &format!("persistentQos: {qos}"))
            .set("safRemoteContext wan", "latencyMs: 100");
        let mut run = plan.start();
        run.act(CUT).send(1, OUT).act(MEND).until(2000);
        run.send(1, OUT).wait(50).crash("edge").boot("edge").until(4000);
        run.send(1, OUT).wait(50).crash("ms1").wait(100).boot("ms1").until(9000);
        assert_eq!(run.received("q"), [3], "{qos}");
    }
}

#[test]
fn saf_03_a_crash_loses_non_persistent_messages_even_at_exactly_once() {
    let mut run = single().set("safQueue out", "nonPersistentQos: Exactly-Once").start();
    run.act(CUT)
        .send(2, OUT)
        .send(3, &format!("{OUT}, deliveryMode: Non-Persistent"))
        .crash("edge")
        .act(MEND)
        .boot("edge");
    assert_eq!((run.wait(5000).received("q"), run.lost(Loss::NotPersistent)), (vec![2], 3));
}

#[test]
fn saf_04_waits_grow_to_the_maximum_and_success_resets_them() {
    let mut run =
        single().set("safAgent agent", "defaultRetryDelayMultiplier: 2, defaultRetryDelayMaximum: 5000").start();
    run.act(CUT).send(1, OUT).until(500).send(1, OUT).until(13_000).act(MEND);
    assert_eq!(run.until(16_999).received("q"), [0]);
    assert_eq!(run.until(17_000).received("q"), [2]);
    run.until(20_000).act(CUT).send(1, OUT).until(23_000);
    assert_eq!(failures_ms(&run), [0, 1000, 3000, 7000, 12_000, 20_000, 21_000, 23_000]);
}

#[test]
fn saf_04_a_forward_under_way_is_no_retry() {
    let mut run = single().set("safRemoteContext wan", "latencyMs: 200").start();
    let retries_ms = |run: &Run| -> Vec<_> {
        let engine = run.simulation.engine();
        engine.topology().members.ids().iter().filter_map(|&id| engine.member_view(id).retry_ms).collect()
    };
    assert_eq!(retries_ms(run.send(1, OUT).until(100)), [0; 0]);
    assert_eq!(retries_ms(run.act(CUT)), [1100]);
}

#[test]
fn saf_04_by_default_it_retries_every_20_seconds() {
    let mut run = single().set("safAgent agent", "defaultRetryDelayBase: null").start();
    assert_eq!(failures_ms(run.act(CUT).send(1, OUT).until(60_000)), [0, 20_000, 40_000, 60_000]);
}

#[test]
fn saf_05_each_policy_for_an_expired_message() {
    // The shorter outage ends before the first expiry scan; the longer one does not.
    for outage_ms in [5000, 100_000] {
        for (policy, expired, logged, redirected, forwarded) in
            [("Discard", 1, 0, 0, 0), ("Log", 1, 1, 0, 0), ("Redirect", 0, 0, 1, 0), ("Always-Forward", 0, 0, 0, 1)]
        {
            let mut run = single()
                .plain("queue", "dead", "jms1")
                .add("safQueue e!late", "importedDestinations: imports, remoteJNDIName: dead")
                .add("safErrorHandling e!handling", &format!("policy: {policy}, safErrorDestination: late"))
                .set("safQueue out", "safErrorHandling: handling")
                .start();
            run.act(CUT).send(1, &format!("{OUT}, timeToLive: 100")).until(outage_ms).act(MEND).wait(2000);
            let outcome = (run.ledger().expired, run.log("ID:").len(), run.received("dead")[0], run.received("q")[0]);
            assert_eq!(outcome, (expired, logged, redirected, forwarded), "{policy} after {outage_ms} ms");
        }
    }
}

#[test]
fn saf_06_per_jvm_forwards_to_one_member_on_each_server() {
    assert_eq!(lopsided().start().send(12, OUT).received("q"), [4, 4, 4]);
    assert_eq!(
        lopsided().set("safImportedDestinations imports", PER_JVM).start().send(12, OUT).received("q"),
        [6, 6, 0]
    );
}

#[test]
fn saf_06_per_jvm_favours_each_server_s_preferred_member() {
    let mut run = Plan::cluster_targeted(3, "migrationPolicy: Always")
        .importing()
        .set("safImportedDestinations imports", PER_JVM)
        .start();
    assert_eq!(run.crash("ms1").send(6, OUT).received("q"), [0, 3, 3]);
}

#[test]
fn saf_06_a_server_with_only_failed_over_members_offers_its_least() {
    let store = "migrationPolicy: Always, failbackDelaySeconds: 0, initialBootDelaySeconds: 0";
    let mut run = Plan::cluster_targeted(3, store).importing().set("safImportedDestinations imports", PER_JVM).start();
    assert_eq!(run.crash("ms1").boot("ms1").crash("ms3").hosts("q"), ["ms2", "ms2", "ms1"]);
    assert_eq!(run.send(6, OUT).received("q"), [0, 3, 3]);
}

#[test]
fn saf_06_other_qualities_units_and_plain_destinations_ignore_it() {
    let plan = lopsided().set("safImportedDestinations imports", PER_JVM);
    assert_eq!(
        plan.clone().set("safQueue out", "persistentQos: At-Least-Once").start().send(12, OUT).received("q"),
        [4, 4, 4]
    );
    let units = format!("{OUT}, unitOfOrder: 'A,B,C,D,E,F,G,H,I,J,K,L'");
    let received = plan.start().send(12, &units).received("q");
    assert!(received[2] > 0 && received == lopsided().start().send(12, &units).received("q"), "{received:?}");
    assert_eq!(
        plan.plain("queue", "a", "jms3").set("safQueue out", "remoteJNDIName: a").start().send(2, OUT).received("a"),
        [2]
    );
}

#[test]
fn saf_07_system_properties_override_the_policy() {
    for (attribute, properties, expected) in [
        ("Per-Member", format!("{PROPERTY}: Per-JVM"), [6, 6, 0]),
        ("Per-JVM", format!("{PROPERTY}: Per-Member"), [4, 4, 4]),
        ("Per-Member", format!("{PROPERTY}: Per-Member, {PROPERTY}.e: Per-JVM"), [6, 6, 0]),
        ("Per-Member", format!("{PROPERTY}.m: Per-JVM"), [4, 4, 4]),
    ] {
        let plan =
            lopsided().set("safImportedDestinations imports", &format!("exactlyOnceLoadBalancingPolicy: {attribute}"));
        let mut run = plan.set("server edge", &format!("systemProperties: {{ {properties} }}")).start();
        assert_eq!(run.send(12, OUT).received("q"), expected, "{properties}");
    }
}

#[test]
fn saf_07_the_override_is_logged_once_at_the_first_forward() {
    let mut run = lopsided().set("server edge", &format!("systemProperties: {{ {PROPERTY}: Per-JVM }}")).start();
    let lines = run.act(CUT).send(3, OUT).until(1500).act(MEND).until(5000).send(1, OUT).log("BEA-281034");
    assert_eq!(lines.len(), 1);
    assert!(lines[0].starts_with("<2000> <Info> <edge>") && lines[0].contains(PROPERTY), "{lines:?}");
}

#[test]
fn saf_01_a_receiving_only_agent_holds_no_imported_destination() {
    for (service, received, warnings) in [("Sending-only", 1, vec![]), ("Receiving-only", 0, vec![Rule::SAF_1])] {
        let mut run = single().set("safAgent agent", &format!("serviceType: {service}")).start();
        assert_eq!(run.warnings(), warnings);
        assert_eq!(run.send(1, OUT).received("q"), [received], "{service}");
    }
}

#[test]
fn flow_01_an_agent_s_threshold_arms_flow_control() {
    let mut run = single().set("safAgent agent", "messagesThresholdHigh: 3, messagesThresholdLow: 1").start();
    assert!(run.act(CUT).send(10, OUT).held("out")[0] < 10, "the later sends are slowed");
    assert_eq!((run.wait(100).held("out"), run.log("<agent> Messages threshold exceeded").len()), (vec![10], 1));
}

#[test]
fn saf_08_the_window_is_one_message_towards_a_distributed_destination() {
    for (remote, lost) in [("q", 1), ("a", 10)] {
        let plan = single().plain("queue", "a", "jms1");
        let mut run =
            plan.set("safQueue out", &format!("remoteJNDIName: {remote}, persistentQos: At-Most-Once")).start();
        run.act(CUT).send(15, OUT).act(MEND).act("cutLink, link: wan, midForward: true").wait(1000);
        assert_eq!(run.lost(Loss::AtMostOnce), lost, "{remote}");
    }
}

#[test]
fn saf_09_the_default_time_to_live_replaces_the_producer_s_only_when_it_is_in_use() {
    const USED: &str = "useSAFTimeToLiveDefault: true";
    for (group, own, expiration_ms) in [
        ("timeToLiveDefault: 50", "", 7),
        (USED, "", 3_600_000),
        (USED, "timeToLiveDefault: 50", 50),
        ("timeToLiveDefault: 50", USED, 50),
        (USED, "useSAFTimeToLiveDefault: false", 7),
        (USED, "timeToLiveDefault: 0", 0),
        (USED, "timeToLiveDefault: -1", 7),
    ] {
        let mut run = single().set("safImportedDestinations imports", group).set("safQueue out", own).start();
        let engine = run.send(1, &format!("{OUT}, timeToLive: 7")).simulation.engine();
        let arrived = engine.messages(engine.topology().members.find("m!jms1@q").unwrap());
        assert_eq!(
            arrived.map(|view| view.message.expiration_ms).collect::<Vec<_>>(),
            [expiration_ms],
            "{group}, {own}"
        );
    }
}

#[test]
fn saf_10_the_path_service_keeps_a_unit_on_the_agent_that_took_its_first_message() {
    let plan = single()
        .second_cluster()
        .set("safAgent agent", "target: c2")
        .set("module e", "targets: [c2]")
        .add("pathService paths", "target: far1");
    for owner in ["safImportedDestinations imports", "safQueue out"] {
        for transaction in ["", "commitEvery: 2"] {
            let mut run = plan.clone().set(owner, "unitOfOrderRouting: PathService").start();
            run.act(CUT);
            for (server, count) in [("far2", 2), ("far1", 2)] {
                run.send(count, &format!("destination: out, server: {server}, unitOfOrder: A, {transaction}"));
            }
            run.send(1, "destination: out, server: far1, unitOfOrder: B");
            assert_eq!(run.held("out"), [1, 4], "{owner}");
            run.act(MEND).wait(1000).send(1, "destination: out, server: far1, unitOfOrder: A");
            assert_eq!(run.received("out"), [2, 4], "a drained unit is balanced anew");
        }
    }
}
