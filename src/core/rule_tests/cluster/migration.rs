//! HA-3 to HA-9: migratable targets, cluster-targeted JMS servers and dynamic clusters.

use super::{Plan, Run};
use crate::engine::Loss;

const NO_BOOT_DELAY: &str = "initialBootDelaySeconds: 0";

fn stop_all(run: &mut Run) -> &mut Run {
    run.shut_down("ms3").shut_down("ms2").shut_down("ms1")
}

fn dynamic(size: u32, store: &str) -> Plan {
    Plan::cluster_targeted(0, store).set("cluster c1", &format!("dynamicClusterSize: {size}, serverNamePrefix: ms"))
}

#[test]
fn ha_03_a_jms_server_migrates_with_its_name_destinations_and_store() {
    let mut run = Plan::migratable("manual").plain("queue", "a", "jms1").start();
    run.send(3, "")
        .send(2, "destination: a")
        .send(1, "deliveryMode: Non-Persistent")
        .act("migrate, jmsServer: jms1, to: ms3");
    assert_eq!([run.hosts("q"), run.hosts("a")], [["ms3"], ["ms3"]]);
    assert_eq!((run.held("a"), run.lost(Loss::NotPersistent)), (vec![2], 1));
    assert_eq!(run.add("consumer c", "destination: jms1@q").consumed("c"), 3);
}

#[test]
fn ha_03_it_migrates_only_to_a_running_candidate_of_its_cluster() {
    let plan = Plan::migratable("manual").set("migratableTarget mt", "constrainedCandidateServers: [ms1, ms2]");
    let mut run = plan.second_cluster().add("jmsServer fixed", "target: ms3").start();
    assert!(run.refusal_of("migrate, jmsServer: jms1, to: far1").contains("HA-3"));
    assert!(run.refusal_of("migrate, jmsServer: jms1, to: ms3").contains("HA-3"));
    assert!(run.refusal_of("migrate, jmsServer: fixed, to: ms1").contains("HA-3"));
    assert!(run.crash("ms2").refusal_of("migrate, jmsServer: jms1, to: ms2").contains("not running"));
    assert_eq!(run.hosts("q"), ["ms1", "ms3"]);
}

#[test]
fn ha_04_each_policy_moves_when_it_should_and_never_fails_back() {
    for (policy, after_crash, after_shutdown, without_preferred) in [
        ("manual", "-", "-", "-"),
        ("exactly-once", "ms2", "ms2", "ms3"),
        ("failure-recovery", "ms2", "-", "-"),
        ("shutdown-recovery", "ms2", "ms2", "-"),
    ] {
        let plan = Plan::migratable(policy);
        for (verb, host) in [("crash", after_crash), ("shutdown", after_shutdown)] {
            let mut run = plan.start();
            assert_eq!(run.act(&format!("{verb}, server: ms1")).wait(600_000).hosts("q"), [host], "{policy} {verb}");
            let later = if host == "-" { "ms1" } else { host };
            assert_eq!(run.boot("ms1").wait(600_000).hosts("q"), [later], "{policy} {verb}");
        }
        assert_eq!(stop_all(&mut plan.start()).boot("ms3").wait(600_000).hosts("q"), [without_preferred], "{policy}");
    }
}

#[test]
fn ha_04_exactly_once_runs_whenever_a_candidate_is_up() {
    let mut run =
        Plan::migratable("exactly-once").set("migratableTarget mt", "constrainedCandidateServers: [ms1, ms3]").start();
    assert_eq!(run.send(2, "").crash("ms1").hosts("q"), ["ms3"]);
    assert_eq!(run.crash("ms3").hosts("q"), ["-"]);
    assert_eq!((run.boot("ms3").hosts("q"), run.held("q")), (vec!["ms3".to_owned()], vec![2]));
}

#[test]
fn ha_04_a_manual_target_is_rescued_by_hand() {
    let mut run = Plan::migratable("manual").start();
    assert_eq!(run.send(3, "").crash("ms1").add("mdb b", "").wait(5000).ledger().stranded, 3);
    let report = run.act("migrate, jmsServer: mt, to: ms2").consumer("b");
    assert_eq!((report.delivered, report.acknowledged), (3, 3));
}

#[test]
fn ha_05_a_singleton_is_one_instance_that_survives_its_server() {
    let plan = Plan::cluster_targeted(3, "distributionPolicy: Singleton, migrationPolicy: On-Failure");
    let mut run = plan.plain("queue", "a", "jms").start();
    assert_eq!(run.send(1, "destination: a").route(), ["jms-01"]);
    assert_eq!((run.crash("ms1").hosts("a"), run.held("a")), (vec!["ms2".to_owned()], vec![1]));
}

#[test]
fn ha_05_a_growing_cluster_gets_a_member_on_each_new_server() {
    let mut run = dynamic(2, "").add("producer p", "everyMs: 10").add("mdb b", "maxThreads: 1").start();
    run.until(35).set("cluster c1", "dynamicClusterSize: 3");
    assert_eq!((run.hosts("q")[2].as_str(), run.consumers("q")), ("ms3", vec![1, 1, 1]));
    assert_eq!(run.until(95).received("q"), [4, 4, 2]);
    assert_eq!(run.send(1, "server: ms3, factory: near").route().last().unwrap(), "jms@ms3");
}

#[test]
fn ha_12_a_shrinking_cluster_strands_the_last_member_and_its_clients_move() {
    let mut run = dynamic(3, "").start();
    run.send(9, "").pause("consumption", "q");
    ["a", "b", "c"].iter().for_each(|name| _ = run.add(&format!("consumer {name}"), "server: c1"));
    run.set("cluster c1", "dynamicClusterSize: 2").wait(1000);
    assert_eq!((run.held("q"), run.ledger().stranded), (vec![3, 3, 3], 3));
    assert_eq!(run.consumers("q").iter().sum::<u64>(), 3);
    assert_eq!(run.set("cluster c1", "dynamicClusterSize: 3").held("q"), [3, 3, 3]);
}

#[test]
fn ha_05_an_instance_whose_host_is_scaled_away_keeps_its_messages() {
    let mut run = dynamic(3, "migrationPolicy: Always").start();
    assert_eq!(run.send(6, "").crash("ms1").crash("ms2").hosts("q"), ["ms3", "ms3", "ms3"]);
    run.boot("ms2").set("cluster c1", "dynamicClusterSize: 2").wait(600_000);
    assert_eq!((run.hosts("q"), run.held("q")), (vec!["ms2".to_owned(); 3], vec![2, 2, 2]));
}

#[test]
fn ha_06_an_instance_prefers_the_server_that_it_was_made_for() {
    let mut run = Plan::cluster_targeted(3, &format!("migrationPolicy: Always, {NO_BOOT_DELAY}")).start();
    assert_eq!(run.crash("ms3").crash("ms1").hosts("q"), ["ms2", "ms2", "ms2"]);
    assert_eq!(run.boot("ms3").hosts("q"), ["ms2", "ms2", "ms3"]);
    assert_eq!(run.boot("ms1").hosts("q"), ["ms1", "ms2", "ms3"]);
}

#[test]
fn ha_07_each_policy_moves_when_it_should() {
    for (policy, after_crash, after_shutdown, partly_started) in
        [("Off", "-", "-", "-"), ("On-Failure", "ms1", "-", "-"), ("Always", "ms1", "ms1", "ms1")]
    {
        let plan = Plan::cluster_targeted(3, &format!("migrationPolicy: {policy}"));
        assert_eq!(plan.start().crash("ms3").hosts("q")[2], after_crash, "{policy}");
        assert_eq!(plan.start().shut_down("ms3").wait(600_000).hosts("q")[2], after_shutdown, "{policy}");
        assert_eq!(
            stop_all(&mut plan.start()).boot("ms1").wait(600_000).hosts("q"),
            ["ms1", partly_started, partly_started]
        );
    }
}

#[test]
fn ha_07_an_instance_goes_to_the_server_with_the_fewest_then_the_least_name() {
    let mut run = Plan::cluster_targeted(4, "migrationPolicy: On-Failure").add("server a", "cluster: c1").start();
    assert_eq!(run.crash("ms4").hosts("q"), ["ms1", "ms2", "ms3", "a", "a"]);
    assert_eq!(run.crash("ms3").hosts("q"), ["ms1", "ms2", "ms1", "a", "a"]);
}

#[test]
fn ha_08_an_instance_fails_back_after_the_delay_with_its_messages() {
    for (delay, back_ms) in [(-1, Some(5000)), (30, Some(35_000)), (0, None)] {
        let store = format!("migrationPolicy: On-Failure, {NO_BOOT_DELAY}, failbackDelaySeconds: {delay}");
        let mut run = Plan::cluster_targeted(2, &store).start();
        run.send(4, "").crash("ms2").until(5000).boot("ms2");
        if back_ms != Some(5000) {
            assert_eq!(run.until(back_ms.unwrap_or(86_400_000) - 1).hosts("q")[1], "ms1", "{delay}");
            run.wait(1);
        }
        assert_eq!(run.hosts("q")[1], if back_ms.is_some() { "ms2" } else { "ms1" }, "{delay}");
        assert_eq!(run.held("q"), [2, 2]);
    }
}

#[test]
fn ha_08_a_second_crash_calls_the_failback_off() {
    let mut run =
        Plan::cluster_targeted(2, &format!("migrationPolicy: Always, {NO_BOOT_DELAY}, failbackDelaySeconds: 30"))
            .start();
    assert_eq!(run.crash("ms2").boot("ms2").until(10_000).crash("ms2").until(600_000).hosts("q"), ["ms1", "ms1"]);
}

#[test]
fn ha_09_with_migration_on_a_freshly_booted_server_waits() {
    assert_eq!(Plan::cluster_targeted(2, "").start().shut_down("ms2").boot("ms2").hosts("q"), ["ms1", "ms2"]);
    for (verb, meanwhile) in [("shutdown", "-"), ("crash", "ms1")] {
        let mut run = Plan::cluster_targeted(2, "migrationPolicy: On-Failure").start();
        assert_eq!(
            run.act(&format!("{verb}, server: ms2")).until(1000).boot("ms2").until(60_999).hosts("q")[1],
            meanwhile
        );
        assert_eq!(run.until(61_000).hosts("q")[1], "ms2");
    }
}

#[test]
fn ha_09_a_new_dynamic_server_waits_too() {
    let mut run = dynamic(1, "migrationPolicy: On-Failure").start();
    assert_eq!(run.until(1000).set("cluster c1", "dynamicClusterSize: 2").until(60_999).hosts("q"), ["ms1", "-"]);
    assert_eq!(run.until(61_000).hosts("q"), ["ms1", "ms2"]);
}

#[test]
fn ha_09_a_partly_started_cluster_waits_before_it_starts_the_rest() {
    let mut run = Plan::cluster_targeted(3, "migrationPolicy: Always").start();
    stop_all(&mut run).until(1000).boot("ms1").boot("ms2");
    assert_eq!(run.until(240_999).hosts("q"), ["ms1", "ms2", "-"]);
    assert_eq!(run.until(241_000).hosts("q"), ["ms1", "ms2", "ms1"]);
}

#[test]
fn ha_09_a_fully_started_cluster_fails_over_at_once() {
    let mut run = Plan::cluster_targeted(3, "migrationPolicy: Always").start();
    stop_all(&mut run).boot("ms1").boot("ms2").boot("ms3").until(70_000);
    assert_eq!(run.crash("ms3").hosts("q"), ["ms1", "ms2", "ms1"]);
}

#[test]
fn ha_09_the_limit_caps_failed_over_instances_on_each_server() {
    for (limit, hosts) in [(0, ["ms1", "-", "-"]), (1, ["ms1", "-", "ms1"]), (-1, ["ms1", "ms1", "ms1"])] {
        let mut run = Plan::cluster_targeted(3, &format!("migrationPolicy: Always, failOverLimit: {limit}")).start();
        assert_eq!(run.crash("ms3").crash("ms2").wait(600_000).hosts("q"), hosts, "{limit}");
    }
}

#[test]
fn ha_09_a_failback_makes_room_under_the_limit() {
    let mut run =
        Plan::cluster_targeted(3, &format!("migrationPolicy: Always, failOverLimit: 1, {NO_BOOT_DELAY}")).start();
    assert_eq!(run.crash("ms3").crash("ms2").boot("ms3").hosts("q"), ["ms1", "ms1", "ms3"]);
}
