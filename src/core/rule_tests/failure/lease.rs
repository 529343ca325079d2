//! LEASE: how long failover takes, and which side of a partition goes on.

use super::{Plan, Run, causes, reload};
use crate::engine::DropReason;

const CONSENSUS: &str = "migrationBasis: consensus";

pub(super) fn migrating(servers: usize, cluster: &str) -> Run {
    Plan::cluster_targeted(servers, "migrationPolicy: On-Failure, initialBootDelaySeconds: 0").leased(cluster).start()
}

/// When the first member runs again.
#[track_caller]
fn assert_moves_at(run: &mut Run, at_ms: u64) {
    assert_eq!(run.until(at_ms - 1).hosts("q")[0], "-");
    assert_eq!(run.until(at_ms).hosts("q")[0], "ms2");
}

#[test]
fn lease_01_a_server_without_a_lease_takes_no_service() {
    let mut run = migrating(3, "");
    assert_eq!(
        run.act("partition, server: ms2").set("store s", "migrationPolicy: Always").shut_down("ms1").hosts("q")[0],
        "ms3"
    );
    let mut run = Plan::migratable("exactly-once").leased("").start();
    assert!(run.act("partition, server: ms2").refusal_of("migrate, jmsServer: jms1, to: ms2").contains("LEASE-1"));
}

#[test]
fn lease_02_without_leasing_what_needs_a_lease_does_not_start() {
    let run = Plan::migratable("exactly-once").set("cluster c1", "migrationBasis: none").start();
    assert!(!run.simulation.report().jms_servers["jms1"].running);
}

#[test]
fn lease_03_failover_waits_for_the_lease_from_its_last_renewal_and_for_the_grace_period() {
    assert_moves_at(migrating(2, "").crash("ms1"), 90_000);
    assert_moves_at(migrating(2, "").until(27_000).crash("ms1"), 110_000);
    let quick = "healthCheckIntervalMillis: 1000, healthCheckPeriodsUntilFencing: 3, fencingGracePeriodMillis: 500";
    assert_moves_at(migrating(2, quick).until(1500).crash("ms1"), 4500);
}

#[test]
fn lease_03_a_dead_process_is_noticed_within_one_period_but_a_lost_machine_is_not() {
    for cluster in [CONSENSUS, "memberDeathDetectorEnabled: true"] {
        assert_moves_at(migrating(3, cluster).until(4000).crash("ms1"), 10_000);
        assert_moves_at(migrating(3, cluster).until(4000).act("crash, server: ms1, machine: true"), 90_000);
    }
}

#[test]
fn lease_03_a_server_that_is_back_before_its_lease_ends_keeps_its_services() {
    let mut run = migrating(2, "");
    assert_eq!(run.crash("ms1").until(50_000).boot("ms1").hosts("q"), ["ms1", "ms2"]);
    assert_eq!(run.until(200_000).log("Migrates").len(), 0);
}

#[test]
fn lease_03_why_counts_the_wait_down_and_a_reload_keeps_it() {
    let mut run = migrating(2, "");
    assert!(
        reload(run.crash("ms1").until(20_000)).words("ms1").contains("Its lease ends in 40 s"),
        "{}",
        run.words("ms1")
    );
    assert_eq!(causes(&run.until(70_000).why("ms1").reasons)[1], "LEASE-3 fencingGracePeriodMillis@c1");
    assert_moves_at(&mut run, 90_000);
}

#[test]
fn lease_04_an_outage_of_the_lease_database_stops_what_needs_a_lease_and_nothing_else() {
    let plan = Plan::migratable("exactly-once").leased("").add("jmsServer fixed", "target: ms1");
    let mut run = plan.set("server ms3", "autoMigrationEnabled: true").start();
    assert_eq!(run.act("partition, server: c1").until(59_999).states(), ["running"; 3]);
    assert_eq!(
        (run.until(60_000).states(), run.hosts("q")),
        (vec!["failed", "running", "crashed"], vec!["-".into(), "ms1".into()])
    );
    assert_eq!(run.until(600_000).hosts("q")[0], "-");
    assert_eq!(
        (run.act("heal, server: c1").states(), &*run.hosts("q")[0]),
        (vec!["failed", "running", "running"], "ms2")
    );
}

#[test]
fn lease_04_a_partition_that_heals_within_the_lease_moves_nothing() {
    let mut run = migrating(3, "");
    run.act("partition, server: ms1").until(59_000).act("heal, server: ms1").until(600_000);
    assert_eq!((run.states(), run.log("Migrates").len()), (vec!["running"; 3], 0));
}

#[test]
fn lease_05_the_leader_has_run_longest_and_a_server_that_is_shut_down_still_votes() {
    let mut run = migrating(3, CONSENSUS);
    let leader = |run: &mut Run| {
        let topology = run.simulation.topology();
        topology.servers[run.simulation.engine().leader(topology.scopes.ids()[0]).unwrap()].name.to_string()
    };
    assert_eq!([leader(&mut run), leader(run.shut_down("ms1").wait(1).boot("ms1"))], ["ms1", "ms2"]);
    assert_eq!(run.shut_down("ms1").shut_down("ms2").wait(600_000).states()[2], "running");
}

#[test]
fn lease_06_the_majority_goes_on_and_the_minority_fails() {
    let mut run = migrating(3, CONSENSUS);
    assert_eq!(run.act("partition, server: ms1").until(59_999).hosts("q")[0], "ms1");
    assert_eq!((run.until(60_000).states(), run.log("BEA-310006").len()), (vec!["failed", "running", "running"], 1));
    assert_moves_at(reload(&mut run), 90_000);
}

#[test]
fn lease_06_in_an_even_split_the_side_with_the_leader_goes_on() {
    for cut in ["ms1, with: [ms2]", "ms3, with: [ms4]"] {
        let states = migrating(4, CONSENSUS).act(&format!("partition, server: {cut}")).until(60_000).states();
        assert_eq!(states, ["running", "running", "failed", "failed"]);
    }
}

#[test]
fn lease_07_in_a_cluster_of_two_the_leaders_machine_takes_the_other_server_along() {
    let after = |server: &str| {
        migrating(2, CONSENSUS).act(&format!("crash, server: {server}, machine: true")).until(600_000).hosts("q")
    };
    assert_eq!([after("ms1"), after("ms2")], [["-", "-"], ["ms1", "ms1"]]);
}

#[test]
fn lease_08_servers_that_both_reach_the_database_keep_their_leases() {
    let after = |database: &str| {
        migrating(2, "").act(&format!("partition, server: ms1, database: {database}")).until(600_000).hosts("q")
    };
    assert_eq!(["both", "others", "these"].map(after), [["ms1", "ms2"], ["ms2", "ms2"], ["ms1", "ms1"]]);
}

#[test]
fn lease_09_sends_across_fail_until_the_far_members_are_dropped() {
    let mut run = Plan::cluster(2).start();
    assert_eq!(run.act("partition, server: ms2").until(29_999).send(4, "").sent_and_failed("p1"), (2, 2));
    assert_eq!(
        (run.errors("p1"), run.until(30_000).send(4, "").sent_and_failed("p2")),
        (vec!["JMSException LEASE-9".into()], (4, 0))
    );
    run.assert_decision(Some("jms1"), &[("jms2", DropReason::Unreachable)]);
    assert_eq!(run.act("heal, server: ms2").send(2, "").received("q"), [7, 1]);
}

#[test]
fn lease_09_a_consumer_across_is_closed_and_its_message_comes_again() {
    let mut run = Plan::cluster(2).add("consumer c", "destination: jms2@q, workMs: 500").start();
    run.send(2, "destination: jms2@q").until(100).act("partition, server: ms2");
    assert_eq!((run.consumers("q"), &*run.errors("c")[0]), (vec![0, 0], "ConsumerClosedException LEASE-9"));
    assert_eq!(
        (run.until(5000).act("heal, server: c1").wait(3000).consumed("c"), run.consumer("c").redelivered),
        (2, 1)
    );
}

#[test]
fn lease_09_copies_of_a_replicated_topic_wait_for_the_healing() {
    let mut run = Plan::cluster(2).topic("Replicated").add("consumer c", "destination: t, server: ms2").start();
    assert_eq!(run.act("partition, server: ms2").send(3, "destination: jms1@t").wait(5000).consumed("c"), 0);
    assert_eq!(run.act("heal, server: ms2").consumed("c"), 3);
}

#[test]
fn lease_09_a_service_beyond_a_partition_cannot_be_moved_by_hand() {
    let mut run = Plan::migratable("manual").start();
    assert!(run.act("partition, server: ms1").refusal_of("migrate, jmsServer: jms1, to: ms2").contains("LEASE-9"));
    assert!(
        Plan::cluster(1)
            .second_cluster()
            .start()
            .refusal_of("partition, server: ms1, with: [far1]")
            .contains("far1 is not in c1")
    );
}
