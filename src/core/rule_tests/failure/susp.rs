//! SUSP: the container suspends a bean that fails again and again.

use super::{Plan, Run};
use crate::sim::ClientStatus;

/// It fails on everything, at once, in one thread on each server.
fn failing(servers: usize, bean: &str) -> Run {
    Plan::cluster(servers)
        .add("mdb b", &format!("maxThreads: 1, poison: bad, containerTransaction: true, {bean}"))
        .start()
}

const POISON: &str = "properties: {bad: true}, destination: jms1@q";

#[test]
fn susp_01_a_suspension_lasts_five_seconds_at_first_and_never_more_than_sixty() {
    let mut run = failing(1, "");
    run.send(1, POISON);
    let tries_ms = [5000, 15_000, 35_000, 75_000, 135_000, 195_000];
    for (index, at_ms) in tries_ms.into_iter().enumerate() {
        let delivered = [at_ms - 1, at_ms].map(|at_ms| run.until(at_ms).consumer("b").delivered);
        assert_eq!(delivered, [10 + index as u64, 11 + index as u64]);
    }
}

#[test]
fn susp_02_a_success_resets_the_wait_and_a_maximum_of_zero_turns_it_off() {
    let mut run = failing(1, "suspendAfterFailures: 2");
    run.send(1, POISON).until(5000).act("deleteMessages, destination: q").send(1, "").until(15_000);
    assert_eq!((run.consumed("b"), run.send(1, POISON).consumer("b").failed), (1, 5));
    assert_eq!([19_999, 20_000].map(|at_ms| run.until(at_ms).consumer("b").failed), [5, 6]);
    assert_eq!(failing(1, "maxSuspendSeconds: 0, workMs: 10").send(1, POISON).until(1000).consumer("b").failed, 100);
}

#[test]
fn susp_02_each_pool_counts_for_itself() {
    let mut run = failing(2, "");
    assert_eq!(run.send(1, POISON).send(3, "destination: jms2@q").consumed("b"), 3);
    assert_eq!(run.simulation.clients()[0].status, ClientStatus::Running);
}

#[test]
fn susp_03_a_suspended_pool_still_attracts_sends_which_use_up_no_redeliveries() {
    let mut run = failing(2, "");
    run.send(1, POISON).send(4, "").until(4999);
    assert_eq!((run.consumers("q"), run.held("q"), run.consumer("b").delivered), (vec![1, 1], vec![3, 0], 12));
}

#[test]
fn susp_03_a_redelivery_limit_keeps_one_poison_message_from_holding_up_the_pool() {
    let mut run = failing(1, "");
    run.set("distributedQueue q", "redeliveryLimit: 3").send(1, POISON).send(5, "");
    assert_eq!((run.consumed("b"), run.consumer("b").suspend_count), (5, 0));
}

#[test]
fn susp_04_a_suspension_by_hand_counts_and_lasts_until_a_resume_or_a_restart() {
    let mut run = failing(1, "");
    run.act("suspendMdb, client: b").send(2, "").until(600_000);
    assert_eq!(
        (run.simulation.clients()[0].status, run.consumed("b"), run.consumer("b").suspend_count),
        (ClientStatus::Suspended, 0, 1)
    );
    assert_eq!(run.clone().act("resumeMdb, client: b").consumed("b"), 2);
    assert_eq!(run.shut_down("ms1").boot("ms1").consumed("b"), 2);
}

#[test]
fn susp_05_a_bean_that_cannot_reach_its_destination_tries_again_each_ten_seconds() {
    let plan =
        Plan::cluster(2).plain("queue", "a", "jms1").add("mdb b", "destination: a, targets: [ms2], maxThreads: 1");
    let mut run = plan.start();
    assert_eq!(run.crash("ms1").until(12_000).boot("ms1").until(19_999).consumers("a"), [0]);
    assert_eq!(run.until(20_000).consumers("a"), [1]);
}

#[test]
fn susp_06_pausing_consumption_stops_deliveries_and_leaves_the_connection_alone() {
    let mut run = failing(1, "");
    run.pause("consumption", "q").send(2, "");
    assert_eq!(
        (run.simulation.clients()[0].status, run.consumed("b"), run.consumers("q")),
        (ClientStatus::Running, 0, vec![1])
    );
}
