//! The listener container.

use std::rc::Rc;

use super::{app, ask, counts, one_server};
use crate::rule::Rule;
use crate::rule_tests::cluster::{Plan, Run, causes, reload};
use crate::sim::ClientStatus;

fn with_container(plan: Plan, attributes: &str) -> Run {
    plan.add("consumer c", &format!("receiveWith: SpringContainer, {attributes}")).start()
}

fn threads(run: &Run) -> u64 {
    run.simulation.spring_client(app(run, "c")).unwrap().threads
}

#[test]
fn spr_06_it_polls_and_has_no_pipeline_unless_the_factory_prefetches() {
    let pending = |plan: Plan| {
        let mut run = with_container(plan, "workMs: 100, acknowledgeMode: Client");
        run.send(5, "").until(50).simulation.report().destinations["jms1@q"].pending
    };
    assert_eq!(pending(Plan::cluster(1)), 1);
    assert_eq!(pending(Plan::cluster(1).set("connectionFactory cf", "synchronousPrefetchMode: enabled")), 5);
    assert_eq!(counts(with_container(Plan::cluster(1), "receiveTimeoutMs: 300").until(1000), "c").empty_polls, 3);
}

#[test]
fn spr_07_without_a_cache_every_member_gets_visits_and_an_empty_one_costs_a_timeout() {
    let plan = Plan::cluster(3).add("producer p", "destination: jms3@q, count: 2");
    let mut run = with_container(plan, "cacheLevel: None, factory: near, server: c1");
    assert_eq!((run.until(1999).consumed("c"), run.until(2000).consumed("c")), (0, 1));
    assert_eq!((run.until(3999).consumed("c"), run.until(4000).consumed("c")), (1, 2));
}

#[test]
fn spr_07_a_new_consumer_for_each_poll_moves_unless_affinity_keeps_it() {
    for level in ["Connection", "Session"] {
        for (factory, held) in [("near", [0, 2]), ("cf", [0, 0])] {
            let plan = Plan::cluster(2).add("producer p", "count: 4");
            let mut run = with_container(plan, &format!("cacheLevel: {level}, factory: {factory}, startMs: 1"));
            assert_eq!((run.until(9000).held("q"), counts(&run, "c").connections), (held.into(), 1), "{level}");
        }
    }
}

#[test]
fn spr_07_cached_consumers_stay_put_and_a_restarted_member_gets_none() {
    let mut near = with_container(Plan::cluster(3), "concurrency: 10-10, factory: near, server: c1");
    assert_eq!(near.send(1, "destination: jms2@q").until(5000).consumers("q"), [10, 0, 0]);
    let member = near.simulation.topology().members.ids()[1];
    let reasons = causes(&ask(&near, |it| it.why_member(member)).reasons);
    assert!(reasons.contains(&"SPR-7 serverAffinityEnabled@near cacheLevel@c".to_owned()), "{reasons:?}");

    let mut spread = with_container(Plan::cluster(3), "concurrency: 6-6");
    assert_eq!(spread.consumers("q"), [2, 2, 2]);
    spread.until(1500).crash("ms3").wait(100).boot("ms3").wait(60_000);
    assert_eq!(spread.consumers("q"), [3, 3, 0]);
}

#[test]
fn spr_08_threads_are_added_under_load_and_end_after_ten_empty_polls() {
    let mut run = with_container(Plan::cluster(1), "concurrency: 2-5, workMs: 100");
    assert_eq!(threads(run.send(1, "").until(500)), 2, "the other thread is idle");
    assert_eq!(threads(run.send(10, "").until(550)), 5);
    assert_eq!((run.until(700).consumed("c"), run.consumer("c").most_at_once), (11, 5));
    assert_eq!((threads(run.until(10_699)), threads(run.until(10_700))), (5, 2));
}

#[test]
fn spr_08_one_number_is_the_most_and_an_edit_needs_no_new_connection() {
    let mut run = with_container(Plan::cluster(1), "concurrency: 10");
    assert_eq!((threads(&run), threads(run.set("consumer c", "concurrency: 4-4"))), (1, 4));
    assert_eq!((threads(run.set("consumer c", "concurrency: 2").wait(1000)), counts(&run, "c").connections), (2, 1));
    let refused = Plan::cluster(1).add("consumer c", "receiveWith: SpringContainer, concurrency: many").0.run();
    assert!(format!("{:?}", refused.unwrap_err()).contains("SPR_8"));
}

#[test]
fn spr_09_each_thread_gets_its_own_copy_unless_the_subscription_is_shared() {
    let delivered = |more: &str| {
        let plan = Plan::cluster(1).plain("topic", "t", "jms1");
        let mut run = with_container(plan, &format!("destination: t, concurrency: 3-3, {more}"));
        (run.send(2, "destination: t").until(10).consumed("c"), run.warnings())
    };
    assert_eq!(delivered(""), (6, vec![Rule::SPR_9]));
    assert_eq!(delivered("subscribeWith: createSharedConsumer, subscription: s"), (2, vec![]));
}

#[test]
fn spr_10_a_message_whose_listener_throws_is_delivered_once_and_lost() {
    for mode in ["Auto", "Dups-Ok"] {
        let mut run = with_container(Plan::cluster(1), &format!("failRate: 1, workMs: 100, acknowledgeMode: {mode}"));
        let report = run.send(1, "").until(1000).consumer("c");
        assert_eq!((report.delivered, report.redelivered, report.dropped), (1, 0, 1), "{mode}");
        assert_eq!(run.log("so it is lost").len(), 1);
    }
}

#[test]
fn spr_10_work_is_lost_with_the_client_but_not_with_its_connection() {
    let dropped = |more: &str, fault: &str| {
        let mut run = with_container(Plan::cluster(1), &format!("workMs: 100, {more}"));
        run.send(1, "").until(50).act(fault).until(1000).consumer("c").dropped
    };
    assert_eq!(dropped("", "killClient, client: c"), 1);
    assert_eq!(dropped("", "stopClient, client: c"), 0);
    assert_eq!(dropped("", "crash, server: ms1"), 0);
    assert_eq!(dropped("colocated: true", "crash, server: ms1"), 1);
}

#[test]
fn spr_10_a_unit_of_order_is_free_while_the_listener_still_works() {
    let at_once = |mode: &str| {
        let mut run =
            with_container(Plan::cluster(1), &format!("concurrency: 3-3, workMs: 100, acknowledgeMode: {mode}"));
        run.send(3, "unitOfOrder: A").until(1000).consumer("c").most_at_once
    };
    assert_eq!([at_once("Auto"), at_once("Transacted")], [3, 1]);
}

#[test]
fn spr_10_the_journey_says_that_the_acknowledgement_came_first() {
    let plan = Plan::cluster(1).add("producer p", "count: 1").add("consumer c", "receiveWith: SpringContainer");
    let last = Rc::new(plan.0).explain(10).journeys[0].last().cloned().unwrap();
    assert_eq!((last.rule, last.settings), (Rule::SPR_10, vec!["acknowledgeMode"]));
}

#[test]
fn spr_11_client_mode_a_transaction_and_spring_boot_bring_the_message_back() {
    for style in [
        "SpringContainer, acknowledgeMode: Client",
        "SpringContainer, acknowledgeMode: Transacted",
        "SpringBootContainer",
    ] {
        let mut run = one_server();
        run.set("distributedQueue q", "redeliveryLimit: 2").send(1, "");
        let report =
            run.add("consumer c", &format!("receiveWith: {style}, failRate: 1, workMs: 100")).until(1000).consumer("c");
        assert_eq!((report.delivered, report.redelivered, report.dropped), (3, 2, 0), "{style}");
    }
}

#[test]
fn spr_12_it_tries_again_at_once_and_then_at_every_recovery_interval() {
    for level in ["None", "Connection", "Session", "Consumer"] {
        let mut run = with_container(Plan::cluster(1), &format!("cacheLevel: {level}, concurrency: 2-2"));
        run.until(1500).crash("ms1").until(8000).boot("ms1").until(11_499);
        let status = run.simulation.client(app(&run, "c")).unwrap().status;
        assert_eq!((run.consumers("q"), status), (vec![0], ClientStatus::Retrying), "{level}");
        assert_eq!(run.until(11_500).consumers("q"), [2], "{level}");
    }
    let mut run = with_container(Plan::cluster(2), "server: c1, factory: near");
    assert_eq!(run.until(1500).crash("ms1").consumers("q"), [0, 1]);
}

#[test]
fn spr_14_a_consumer_goes_on_through_edits_and_a_reload() {
    let mut run = one_server();
    run.add("consumer c", "instances: 2").send(30, "everyMs: 100").until(550);
    run.set("consumer c", "receiveWith: SpringBootContainer, concurrency: 2-2, workMs: 30").until(1010);
    assert_eq!((run.consumers("q"), reload(&mut run).consumers("q")), (vec![4], vec![4]));
    run.until(2010).set("consumer c", "receiveWith: Listener").until(5000);
    assert_eq!((run.consumers("q"), run.consumed("c")), (vec![2], 30));
}

#[test]
fn spr_14_a_run_without_an_end_rests_once_polling_brings_nothing() {
    let plan = Plan::cluster(4).add("producer p", "destination: jms4@q, count: 5");
    let report = plan.add("consumer c", "receiveWith: SpringContainer, cacheLevel: Session").0.run().unwrap();
    assert!(report.consumers["c"].acknowledged == 5 && report.time_ms < 60_000, "{report:?}");
}

#[test]
fn spr_12_threads_that_keep_each_other_from_one_subscription_wait_their_interval() {
    let durable = "destination: t, clientId: c, subscription: s, concurrency: 2-2, cacheLevel: Connection";
    let mut run = with_container(Plan::cluster(1).plain("topic", "t", "jms1"), durable);
    run.send(20, "destination: t, everyMs: 1000").until(30_000);
    assert!(run.consumed("c") == 20 && counts(&run, "c").connections < 30, "{:?}", counts(&run, "c"));
}
