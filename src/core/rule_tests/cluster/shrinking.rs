//! HA-11 and HA-12: rebalancing, and dynamic clusters that shrink. Also the path service's migration (UOO-8).

use super::resume::reload;
use super::{Plan, Run};
use crate::engine::Loss;

fn dynamic(size: u32, store: &str) -> Plan {
    let plan = Plan::cluster_targeted(0, &format!("initialBootDelaySeconds: 0, {store}"));
    plan.set("cluster c1", &format!("dynamicClusterSize: {size}, serverNamePrefix: ms"))
}

fn resize(run: &mut Run, size: u32) -> &mut Run {
    run.set("cluster c1", &format!("dynamicClusterSize: {size}"))
}

#[test]
fn ha_12_a_removed_server_s_messages_are_stranded_until_the_cluster_grows_again() {
    for store in ["migrationPolicy: Off", "migrationPolicy: On-Failure"] {
        let mut run = dynamic(3, store).start();
        resize(run.send(6, "").send(3, "deliveryMode: Non-Persistent"), 2);
        assert_eq!((run.ledger().stranded, run.ledger().lost_total(), run.lost(Loss::NotPersistent)), (2, 1, 1));
        reload(&mut run).set("connectionFactory cf", "defaultPriority: 5").wait(600_000);
        assert_eq!((run.hosts("q"), run.held("q")), (vec!["ms1".into(), "ms2".into(), "-".into()], vec![2, 2, 2]));
        assert!(run.refusal_of("start, server: ms3").contains("dynamicClusterSize"));
        assert_eq!(resize(&mut run, 3).add("mdb b", "").wait(1000).consumed("b"), 6);
    }
}

#[test]
fn ha_12_with_migration_always_they_move_to_another_server() {
    let mut run = dynamic(3, "migrationPolicy: Always").start();
    reload(resize(run.send(6, ""), 2));
    assert_eq!(run.hosts("q"), ["ms1", "ms2", "ms1"]);
    assert_eq!(run.add("mdb b", "").wait(1000).consumed("b"), 6);
}

#[test]
fn ha_12_a_removed_server_goes_once_its_store_is_empty() {
    let mut run = dynamic(3, "").start();
    assert_eq!(resize(run.send(2, ""), 2).hosts("q"), ["ms1", "ms2"]);
    let mut run = dynamic(3, "migrationPolicy: Always").start();
    resize(run.send(3, ""), 2).add("mdb b", "").wait(1000);
    assert_eq!(run.set("connectionFactory cf", "defaultPriority: 5").hosts("q"), ["ms1", "ms2"]);
}

#[test]
fn ha_12_an_empty_durable_subscription_is_kept_too() {
    let plan = dynamic(2, "").topic("Partitioned");
    let mut run = plan.add("consumer d", "destination: jms@ms2@t, clientId: app, subscription: s").start();
    resize(resize(run.act("stopClient, client: d"), 1), 2).send(2, "destination: jms@ms2@t");
    assert_eq!(run.act("startClient, client: d").consumed("d"), 2);
}

#[test]
fn ha_12_dynamic_servers_are_numbered_from_the_starting_index() {
    let run = dynamic(2, "").set("cluster c1", "serverNameStartingIndex: 0").start();
    assert_eq!(run.hosts("q"), ["ms0", "ms1"]);
}

/// ms1 runs all four instances when ms2 comes back, at one second. None fails back.
fn lopsided(rebalance: bool) -> Run {
    let store = format!("migrationPolicy: Always, failbackDelaySeconds: 0, rebalanceEnabled: {rebalance}");
    let mut run = dynamic(4, &store).start();
    run.send(4, "").crash("ms2").crash("ms3").crash("ms4").until(1000).boot("ms2");
    run
}

#[test]
fn ha_11_after_twenty_quiet_seconds_instances_go_home_and_the_highest_moves() {
    let mut run = lopsided(true);
    assert_eq!(run.until(20_999).hosts("q"), ["ms1"; 4]);
    assert_eq!(
        (run.until(21_000).hosts("q"), run.held("q")),
        (["ms1", "ms2", "ms1", "ms2"].map(String::from).into(), vec![1; 4])
    );
    assert_eq!(lopsided(false).until(600_000).hosts("q"), ["ms1"; 4]);
}

#[test]
fn ha_11_a_server_that_starts_or_stops_ends_the_quiet() {
    let mut run = lopsided(true);
    assert_eq!(run.until(15_000).boot("ms3").until(34_999).hosts("q"), ["ms1"; 4]);
    assert_eq!(run.until(35_000).hosts("q"), ["ms1", "ms2", "ms3", "ms1"]);
}

/// The path service has the store `routes`, and both are on `target`.
fn routed_by(plan: Plan, target: &str, store: &str) -> Run {
    let plan = plan.add("store routes", &format!("target: {target}, {store}"));
    let plan = plan.add("pathService paths", &format!("target: {target}, store: routes"));
    plan.set("distributedQueue q", "unitOfOrderRouting: PathService").start()
}

fn routes_without_ms1(mut run: Run) -> bool {
    run.shut_down("ms1").send(1, "server: ms2, unitOfOrder: u").sent_and_failed("p1") == (1, 0)
}

#[test]
fn uoo_08_a_path_service_migrates_as_its_target_says() {
    let on_target = |policy: &str| {
        let target = format!("userPreferredServer: ms1, migrationPolicy: {policy}");
        routed_by(Plan::cluster(2).add("migratableTarget mt", &target), "mt", "")
    };
    assert!(routes_without_ms1(on_target("exactly-once")));
    assert!(!routes_without_ms1(on_target("manual")));
    assert!(!routes_without_ms1(routed_by(Plan::cluster(2), "ms1", "")));
    assert!(routes_without_ms1(routed_by(
        Plan::cluster(2),
        "c1",
        "distributionPolicy: Singleton, migrationPolicy: Always"
    )));
}

#[test]
fn uoo_08_on_a_cluster_it_needs_a_singleton_store_that_always_migrates() {
    for store in ["migrationPolicy: Always", "distributionPolicy: Singleton, migrationPolicy: On-Failure"] {
        let mut run = routed_by(Plan::cluster(2), "c1", store);
        assert_eq!(run.send(1, "unitOfOrder: u").errors("p1"), ["JMSOrderException UOO-8"]);
        assert_eq!(run.simulation.report().failed_deployments[0].name, "paths");
    }
}
