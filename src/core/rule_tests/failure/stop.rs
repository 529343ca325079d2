//! STOP: suspending, the graceful and the forced shutdown, and draining.

use super::{Plan, Run, causes, reload};
use crate::engine::{DropReason, Loss};

/// A bean on ms1 has one message of three in hand until 1,000 ms.
fn busy(server: &str) -> Run {
    let mut run =
        Plan::cluster(2).set("server ms1", server).add("mdb b", "targets: [ms1], maxThreads: 1, workMs: 1000").start();
    run.send(3, "destination: jms1@q, server: ms2").until(100);
    run
}

#[test]
fn stop_01_a_graceful_shutdown_lets_work_finish_and_a_forced_one_does_not() {
    for (force, at_999, repeats) in [(false, "suspending", 0), (true, "shutdown", 1)] {
        let mut run = busy("");
        assert_eq!(run.act(&format!("shutdown, server: ms1, force: {force}")).until(999).states()[0], at_999);
        assert_eq!((run.until(1000).states()[0], run.consumed("b")), ("shutdown", 1 - repeats));
        assert_eq!((run.boot("ms1").wait(5000).consumed("b"), run.consumer("b").redelivered), (3, repeats));
    }
}

#[test]
fn stop_01_suspend_waits_for_work_on_its_way_to_admin_and_force_suspend_does_not() {
    let mut run = busy("");
    assert_eq!([run.act("suspend, server: ms1").states()[0], run.until(1000).states()[0]], ["suspending", "admin"]);
    assert_eq!(busy("").act("suspend, server: ms1, force: true").states()[0], "admin");
}

#[test]
fn stop_02_a_suspending_server_refuses_connections_sends_and_consumers() {
    let mut run = busy("");
    run.send(2, "startMs: 100, everyMs: 100").shut_down("ms1").until(200);
    run.send(1, "").send(1, "server: ms2, destination: jms1@q").add("consumer c", "server: ms2, destination: jms1@q");
    assert_eq!(["p2", "p3", "p4", "c"].map(|client| run.errors(client)), [["JMSException STOP-2"]; 4]);
    assert_eq!(causes(&run.why("ms1").reasons), ["STOP-2 gracefulShutdownTimeout@ms1"]);
}

#[test]
fn stop_02_it_waits_for_an_open_transaction_whose_commit_still_works() {
    let mut run = Plan::cluster(1).start();
    run.send(2, "everyMs: 500, commitEvery: 2").until(100).shut_down("ms1");
    assert_eq!([run.until(499).states(), run.until(500).states()], [["suspending"], ["shutdown"]]);
    assert_eq!((run.sent_and_failed("p1"), run.ledger().stranded), ((1, 1), 1));
}

#[test]
fn stop_02_work_in_progress_may_still_send_what_finishes_it() {
    let plan = Plan::cluster(1).plain("queue", "next", "jms1");
    let mut run = plan.add("mdb b", "workMs: 1000, forwardTo: next, containerTransaction: true").start();
    assert_eq!((run.send(1, "").until(100).shut_down("ms1").until(1000).held("next"), run.consumed("b")), (vec![1], 1));
}

#[test]
fn stop_03_its_members_leave_load_balancing_and_keep_what_they_hold() {
    let mut run = busy("");
    run.send(1, "destination: jms1@q, server: ms2, deliveryMode: Non-Persistent")
        .shut_down("ms1")
        .send(1, "server: ms2");
    run.assert_decision(Some("jms2"), &[("jms1", DropReason::Suspended)]);
    assert_eq!((run.until(1000).ledger().stranded, run.lost(Loss::NotPersistent)), (2, 1));
}

#[test]
fn stop_03_unseen_messages_leave_a_remote_pipeline_unmarked() {
    let mut run = Plan::cluster(2).add("consumer c", "destination: jms1@q, server: ms2, workMs: 1000").start();
    run.send(4, "destination: jms1@q").until(100).shut_down("ms1").until(2000);
    assert_eq!((run.consumed("c"), run.boot("ms1").wait(9000).consumed("c"), run.consumer("c").redelivered), (1, 4, 0));
}

#[test]
fn stop_04_after_the_timeout_a_graceful_shutdown_is_forced() {
    let mut run = busy("gracefulShutdownTimeout: 1");
    run.set("mdb b", "workMs: 60000").until(1100).shut_down("ms1");
    assert_eq!([run.until(2099).states()[0], run.until(2100).states()[0]], ["suspending", "shutdown"]);
}

#[test]
fn stop_05_graceful_and_forced_are_both_shutdowns_to_a_migration_policy() {
    for force in [false, true] {
        let hosts = |policy| {
            Plan::migratable(policy)
                .leased("")
                .start()
                .act(&format!("shutdown, server: ms1, force: {force}"))
                .hosts("q")
        };
        assert_eq!([hosts("exactly-once"), hosts("failure-recovery")], [["ms2"], ["-"]]);
    }
}

#[test]
fn stop_06_in_admin_jms_answers_but_beans_and_load_balancing_do_not() {
    let mut run = busy("");
    run.act("suspend, server: ms1").until(5000).send(2, "").send(1, "destination: jms1@q");
    assert_eq!((run.received("q"), run.consumed("b")), (vec![4, 2], 1));
    assert_eq!(run.clone().add("consumer c", "destination: jms1@q").consumed("c"), 3);
    assert_eq!(run.act("resumeServer, server: ms1").wait(3000).consumed("b"), 4);
}

#[test]
fn stop_07_a_drain_sends_new_work_elsewhere_and_shuts_down_once_the_server_is_empty() {
    let mut run = busy("");
    run.act("drain, server: ms1").send(2, "").send(1, "destination: jms1@q");
    assert_eq!((run.received("q"), run.errors("p3")), (vec![3, 2], vec!["IllegalStateException PAUSE-1".into()]));
    assert_eq!([run.until(2999).states()[0], run.until(3000).states()[0]], ["running", "shutdown"]);
    assert_eq!(run.ledger().stranded, 0);
}

#[test]
fn stop_07_at_its_time_limit_a_drain_shuts_down_with_what_is_left() {
    let mut run = busy("");
    assert_eq!(
        (run.act("drain, server: ms1, withinMs: 400").until(1000).states()[0], run.ledger().stranded),
        ("shutdown", 2)
    );
}

#[test]
fn stop_07_a_drain_goes_on_after_a_reload_and_can_be_called_off() {
    let mut run = busy("");
    assert_eq!(reload(run.act("drain, server: ms1")).send(1, "destination: jms1@q").sent_and_failed("p2"), (0, 1));
    assert_eq!(run.clone().wait(3000).states()[0], "shutdown");
    assert_eq!(run.act("resumeServer, server: ms1").wait(90_000).send(1, "destination: jms1@q").received("q"), [4, 0]);
}

#[test]
fn a_start_during_a_graceful_shutdown_restarts_the_server_after_it() {
    let mut run = busy("");
    assert_eq!(run.shut_down("ms1").boot("ms1").states()[0], "suspending");
    assert_eq!((run.until(1000).states()[0], run.log("has shut down").len()), ("running", 1));
}

#[test]
fn load_10_a_rolling_restart_waits_for_a_server_that_is_slow_to_stop() {
    let mut run = busy("");
    run.act("rollingRestart, cluster: c1, downMs: 100, gapMs: 100, drain: true");
    assert_eq!((run.until(2999).states(), run.log("The server drains").len()), (vec!["running"; 2], 1));
    assert_eq!((run.until(9000).states(), run.log("has shut down").len()), (vec!["running"; 2], 2));
}
