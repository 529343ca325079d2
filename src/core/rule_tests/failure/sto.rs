//! STO: a store fails, restarts in place, migrates, or fails its server.

use super::{Plan, Run, causes, reload};
use crate::engine::Loss;

const MIGRATING: &str = "migrationPolicy: On-Failure, initialBootDelaySeconds: 0";

fn failed(plan: Plan) -> Run {
    let mut run = plan.start();
    run.act("failStore, store: s");
    run
}

#[test]
fn sto_01_a_failed_store_stops_every_service_that_uses_it_and_no_other() {
    let plan = Plan::stored("").add("jmsServer jms2", "target: ms1, store: s").add("jmsServer jms3", "target: ms1");
    assert_eq!(failed(plan).hosts("q"), ["-", "-", "ms1"]);
}

#[test]
fn sto_01_it_stops_the_path_service_too() {
    let plan = Plan::cluster(1).add("store s", "target: ms1").add("pathService paths", "target: ms1, store: s");
    let mut run = failed(plan.set("distributedQueue q", "unitOfOrderRouting: PathService"));
    assert_eq!(run.send(1, "unitOfOrder: A").errors("p1"), ["JMSOrderException UOO-8"]);
}

#[test]
fn sto_02_the_write_that_would_pass_the_capacity_fails_the_store() {
    let mut run = Plan::stored("capacityBytes: 1000").start();
    assert_eq!((run.send(10, "bodyBytes: 100").store_state("s"), run.sent_and_failed("p1")), ("open", (10, 0)));
    assert_eq!(
        (run.send(1, "bodyBytes: 100").store_state("s"), run.errors("p2")),
        ("failed", vec!["JMSException STO-2".into()])
    );
    assert_eq!(run.log("BEA-280002").len(), 1);
}

#[test]
fn sto_02_freed_space_is_used_again_and_only_what_is_written_counts() {
    let mut run = Plan::stored("capacityBytes: 250").plain("topic", "t", "jms1").start();
    run.add("consumer live", "destination: t, workMs: 5000").send(9, "destination: t, bodyBytes: 100");
    run.send(9, "bodyBytes: 100, deliveryMode: Non-Persistent").add("consumer c", "");
    assert_eq!(
        (run.send(50, "bodyBytes: 100, everyMs: 1").wait(100).consumed("c"), run.store_state("s")),
        (59, "open")
    );
}

#[test]
fn sto_02_a_topic_message_is_stored_once_for_all_its_subscriptions() {
    let mut run = Plan::stored("").plain("topic", "t", "jms1").start();
    for name in ["a", "b"] {
        run.add(
            &format!("consumer {name}"),
            &format!("destination: t, clientId: {name}, subscription: all, stopMs: 1"),
        );
    }
    assert_eq!(run.wait(5).send(3, "destination: t, bodyBytes: 100").simulation.report().stores["s"].used_bytes, 300);
}

#[test]
fn sto_02_a_filled_disk_fails_the_store_only_at_the_next_write() {
    let mut run = Plan::stored("").start();
    assert_eq!(run.send(2, "").act("fillStore, store: s").wait(60_000).store_state("s"), "open");
    assert_eq!((run.send(1, "").store_state("s"), run.sent_and_failed("p2")), ("failed", (0, 1)));
}

#[test]
fn sto_02_a_default_store_fills_under_a_backlog() {
    let mut run = Plan::cluster(1).set("server ms1", "defaultStoreCapacityBytes: 640000000").start();
    run.send(25_000, "everyMs: 1, bodyBytes: 32000").until(30_000);
    assert_eq!((run.sent_and_failed("p1"), run.states()), ((20_000, 5000), vec!["failed"]));
}

#[test]
fn sto_03_what_was_stored_comes_back_and_the_server_keeps_its_connections() {
    let mut run = Plan::stored("restartInPlace: true").start();
    run.send(3, "").send(1, "deliveryMode: Non-Persistent").send(9, "startMs: 1, everyMs: 40000").until(1);
    run.act("failStore, store: s");
    assert_eq!((run.ledger().stranded, run.lost(Loss::NotPersistent), run.states()), (4, 1, vec!["running"]));
    assert_eq!((run.connection_hosts().last(), run.errors("p3")), (Some(&"ms1".to_owned()), vec![]));
    assert_eq!(run.act("mendStore, store: s").wait(30_000).add("consumer c", "").consumed("c"), 4);
}

#[test]
fn sto_03_the_commit_that_meets_the_failure_throws_and_stores_nothing() {
    let mut run = Plan::stored("capacityBytes: 500").start();
    run.send(8, "bodyBytes: 100, commitEvery: 4");
    assert_eq!((run.sent_and_failed("p1"), run.ledger().stranded), ((4, 4), 4));
    assert_eq!(run.errors("p1"), ["JMSException STO-2"]);
}

#[test]
fn sto_04_writes_wait_for_a_database_that_is_back_within_the_period() {
    for sending in ["", "commitEvery: 1"] {
        let mut run = failed(Plan::stored("type: JDBC"));
        assert_eq!(run.send(1, sending).until(500).act("mendStore, store: s").until(599).received("q"), [0]);
        assert_eq!((run.until(600).received("q"), run.sent_and_failed("p1")), (vec![1], (1, 0)), "{sending}");
    }
}

#[test]
fn sto_04_the_store_fails_at_the_end_of_the_period() {
    let mut run = failed(Plan::stored("type: JDBC"));
    assert_eq!(run.send(1, "").until(999).store_state("s"), "reconnecting");
    assert_eq!((run.until(1000).store_state("s"), run.sent_and_failed("p1")), ("failed", (0, 1)));
}

#[test]
fn sto_05_a_restart_in_place_comes_each_interval_and_succeeds_once_the_cause_is_gone() {
    let mut run = failed(Plan::stored("restartInPlace: true"));
    assert_eq!(run.until(31_000).act("mendStore, store: s").until(59_999).hosts("q"), ["-"]);
    assert!(run.words("ms1").contains("Restart 2 of 6 of s comes in 1 s"), "{}", run.words("ms1"));
    assert_eq!((run.until(60_000).hosts("q"), run.states()), (vec!["ms1".into()], vec!["running"]));
}

#[test]
fn sto_05_no_attempts_is_off_and_minus_one_never_gives_up() {
    let states = |attempts: i32, at_ms| {
        failed(Plan::stored(&format!("restartInPlace: true, numberOfRestartAttempts: {attempts}")))
            .until(at_ms)
            .states()
    };
    assert_eq!([states(0, 0), states(6, 179_999), states(6, 180_000)], [["failed"], ["running"], ["failed"]]);
    assert_eq!(states(-1, 3_600_000), ["running"]);
}

#[test]
fn sto_05_a_reload_keeps_the_fault_and_the_time_of_the_next_restart() {
    let mut run = failed(Plan::stored("restartInPlace: true"));
    assert_eq!(reload(run.until(40_000)).until(89_999).act("mendStore, store: s").hosts("q"), ["-"]);
    assert_eq!(run.until(90_000).hosts("q"), ["ms1"]);
}

#[test]
fn sto_06_with_migration_an_instance_restarts_six_times_and_then_moves() {
    let mut run = Plan::cluster_targeted(2, MIGRATING).start();
    assert_eq!(run.act("failStore, store: s@ms1").until(179_999).hosts("q"), ["-", "ms2"]);
    assert_eq!((run.until(900_000).hosts("q"), run.states()), (vec!["ms2".into(); 2], vec!["running"; 2]));
    assert_eq!(run.act("mendStore, store: s").shut_down("ms1").boot("ms1").hosts("q"), ["ms1", "ms2"]);
}

#[test]
fn sto_06_without_migration_there_is_no_restart_in_place() {
    assert_eq!(Plan::cluster_targeted(2, "").start().act("failStore, store: s@ms1").states(), ["failed", "running"]);
}

#[test]
fn sto_07_a_migratable_target_restarts_all_its_services_and_counts_afresh() {
    let plan = Plan::migratable("failure-recovery")
        .add("store other", "target: mt")
        .add("jmsServer jms2", "target: mt, store: other");
    let mut run = plan.set("migratableTarget mt", "restartOnFailure: true, numberOfRestartAttempts: 1").start();
    run.send(1, "destination: jms2@q, deliveryMode: Non-Persistent");
    for _ in 0..2 {
        assert_eq!(run.act("failStore, store: s").act("mendStore, store: s").hosts("q"), ["-", "ms1"]);
        assert_eq!((run.wait(30_000).hosts("q"), run.lost(Loss::NotPersistent)), (vec!["ms1".into(); 2], 1));
    }
    assert_eq!(run.act("failStore, store: s").wait(30_000).hosts("q"), ["ms2", "ms2"]);
}

#[test]
fn sto_07_without_restart_on_failure_the_target_migrates_at_once() {
    assert_eq!(failed(Plan::migratable("failure-recovery").set("store s", "restartInPlace: true")).hosts("q"), ["ms2"]);
}

#[test]
fn sto_08_moving_does_not_cure_a_full_disk_and_two_more_rounds_follow() {
    let mut run = Plan::migratable("exactly-once").start();
    run.act("fillStore, store: s").send(1, "");
    let failures = [0, 299_999, 300_000, 600_000, 3_000_000].map(|at_ms| run.until(at_ms).log("BEA-280002").len());
    assert_eq!((failures, run.hosts("q")), ([3, 3, 6, 9, 9], vec!["-".into()]));
    assert_eq!(run.states().iter().filter(|&&state| state == "failed").count(), 1);
}

#[test]
fn sto_08_the_next_round_finds_a_mended_disk() {
    let mut run = Plan::migratable("exactly-once").start();
    assert_eq!(run.act("fillStore, store: s").send(1, "").act("mendStore, store: s").until(299_999).hosts("q"), ["-"]);
    assert_eq!(run.until(300_000).hosts("q"), ["ms1"]);
}

#[test]
fn sto_09_a_failed_default_store_fails_its_server_and_the_failure_action_follows() {
    for (action, state) in [("no-action", "failed"), ("force-shutdown", "shutdown"), ("admin-state", "admin")] {
        let mut run = Plan::cluster(1).set("server ms1", &format!("failureAction: {action}")).start();
        assert_eq!(run.act("failStore, store: ms1").states(), [state]);
        assert_eq!(run.act("mendStore, store: ms1").wait(600_000).hosts("q"), ["-"]);
        assert_eq!((run.boot("ms1").states(), run.hosts("q")), (vec!["running"], vec!["ms1".into()]));
    }
}

#[test]
fn sto_09_a_store_that_the_failover_limit_keeps_from_moving_fails_its_server_after_its_rounds() {
    let store = format!("{MIGRATING}, restartInPlace: false, failOverLimit: 0");
    let mut run = Plan::cluster_targeted(2, &store).start();
    assert_eq!(run.act("failStore, store: s@ms1").until(599_999).states(), ["running", "running"]);
    assert_eq!(run.until(600_000).states(), ["failed", "running"]);
}

#[test]
fn sto_09_a_server_that_shuts_itself_down_has_failed_so_on_failure_moves_its_services() {
    let mut run = super::lease::migrating(2, "");
    run.set("server ms1", "failureAction: force-shutdown");
    assert_eq!(run.act("failStore, store: ms1").states(), ["shutdown", "running"]);
    assert_eq!(run.hosts("q"), ["ms2", "ms2"]);
}

#[test]
fn sto_09_a_restart_without_a_mend_fails_again_and_why_names_the_settings() {
    let mut run = failed(Plan::stored(""));
    assert_eq!(run.boot("ms1").states(), ["failed"]);
    assert_eq!(causes(&run.why("ms1").reasons), ["STO-9 failureAction@ms1", "STO-3", "STO-9 restartInPlace@s"]);
}

#[test]
fn sto_10_a_store_does_not_open_while_a_crashed_server_has_its_lock() {
    for (locking, host) in [(true, "-"), (false, "ms2")] {
        let store = format!("{MIGRATING}, lockHoldMs: 45000, fileLockingEnabled: {locking}");
        let mut run = Plan::cluster_targeted(2, &store).start();
        assert_eq!(run.crash("ms1").until(59_999).hosts("q")[0], host);
        assert_eq!(run.until(60_000).hosts("q")[0], "ms2");
    }
}

#[test]
fn sto_11_recovery_is_logged_at_its_start_and_with_the_count_at_its_end() {
    let mut run = Plan::stored("").start();
    let lines = run.send(3, "").crash("ms1").boot("ms1").log("BEA-28200");
    assert!(
        lines.len() == 2
            && lines[0].contains("BEA-282001")
            && lines[1].contains("BEA-282002")
            && lines[1].ends_with(": 3.")
    );
}

#[test]
fn a_step_names_a_store_that_something_uses() {
    let mut run = Plan::stored("").add("store spare", "target: ms1").start();
    assert!(run.refusal_of("failStore, store: spare").contains("uses the store spare"));
    assert!(run.refusal_of("fillStore, store: nothing").contains("There is no store nothing"));
}
