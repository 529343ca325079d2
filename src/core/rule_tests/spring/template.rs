//! `JmsTemplate`, sending and receiving.

use super::{ask, counts, one_server};
use crate::domain::Kind;
use crate::engine::EventKind;
use crate::jms::Message;
use crate::rule::Rule;
use crate::rule_tests::cluster::{Plan, Run, causes, reload};

fn sent(run: &mut Run) -> Vec<Message> {
    let events = run.simulation.take_events().into_iter();
    events.filter_map(|it| if let EventKind::Sent { message, .. } = it.kind { Some(message) } else { None }).collect()
}

#[test]
fn spr_01_each_send_has_a_new_connection_on_the_next_server() {
    let mut run = Plan::cluster(3).start();
    run.send(6, "sendWith: JmsTemplate, factory: near, server: c1");
    assert_eq!(run.route(), ["jms1", "jms2", "jms3", "jms1", "jms2", "jms3"]);
    assert_eq!((counts(&run, "p1").connections, counts(&run, "p1").sessions), (6, 6));
    assert_eq!(run.connection_hosts(), [""; 0]);
}

#[test]
fn spr_01_a_generated_unit_of_order_orders_nothing() {
    let units = |style: &str| {
        let mut run = Plan::cluster(1).set("connectionFactory cf", "defaultUnitOfOrder: .System").start();
        let mut units: Vec<_> =
            sent(run.send(3, style)).iter().map(|it| it.content.unit_of_order.clone().unwrap()).collect();
        units.dedup();
        units.len()
    };
    assert_eq!([units("sendWith: JmsTemplate"), units("sendWith: CachingJmsTemplate")], [3, 1]);
}

#[test]
fn spr_01_a_transacted_send_counts_once_it_is_committed() {
    let mut run = Plan::cluster(1).set("server ms1", "defaultStoreWriteMs: 40").start();
    run.send(2, "sendWith: JmsTemplate, sessionTransacted: true").until(60);
    assert_eq!(run.sent_and_failed("p1"), (1, 0));
    run.act("killClient, client: p1").until(200);
    assert_eq!((run.sent_and_failed("p1"), run.held("q")), ((1, 1), vec![1]));
}

#[test]
fn spr_01_a_lost_confirmation_waits_for_the_next_connection() {
    let mut run = one_server();
    run.send(3, "sendWith: JmsTemplate, everyMs: 100").act("loseConfirmation, client: p1").until(500);
    assert_eq!((run.sent_and_failed("p1"), run.held("q")), ((2, 1), vec![3]));
}

#[test]
fn spr_02_quality_of_service_is_the_factorys_unless_it_is_explicit() {
    let headers = |more: &str| {
        let mut run =
            Plan::cluster(1).set("connectionFactory cf", "defaultPriority: 2, defaultTimeToLive: 9000").start();
        let message = sent(run.send(1, &format!("sendWith: JmsTemplate, priority: 7, {more}"))).remove(0);
        (message.priority, message.has_expired(9001), run.warnings())
    };
    assert_eq!(headers(""), (2, true, vec![Rule::SPR_2]));
    assert_eq!(headers("explicitQosEnabled: true"), (7, false, vec![]));
}

#[test]
fn spr_03_receive_blocks_on_an_empty_member_while_another_holds_messages() {
    let mut run = Plan::cluster(2).start();
    run.send(3, "destination: jms1@q").add("consumer c", "receiveWith: JmsTemplate").until(60_000);
    assert_eq!((run.held("q"), run.consumers("q")), (vec![2, 0], vec![0, 1]));
    let client = run.simulation.clients().into_iter().find(|client| client.kind == Kind::Consumer).unwrap();
    assert!(causes(&ask(&run, |it| it.why_idle(&client)).reasons).contains(&"SPR-3 receiveTimeoutMs@c".to_owned()));
    run.set("consumer c", "receiveTimeoutMs: 500").act("reconnect, client: c").wait(3000);
    assert_eq!(run.consumed("c"), 3);
}

#[test]
fn spr_03_receive_settles_before_the_work_in_every_mode_and_can_still_forward() {
    for mode in ["Auto", "Client", "Dups-Ok", "Transacted"] {
        let mut run = Plan::cluster(1).plain("queue", "next", "jms1").start();
        run.send(2, "properties: {n: [1, 2]}");
        run.add(
            "consumer c",
            &format!("receiveWith: JmsTemplate, acknowledgeMode: {mode}, poison: n = 1, workMs: 5, forwardTo: next"),
        );
        let report = run.until(100).consumer("c");
        assert_eq!((report.delivered, report.dropped, run.held("next")), (2, 1, vec![1]), "{mode}");
    }
}

#[test]
fn spr_04_a_caching_factory_keeps_all_sends_on_one_server_and_replaces_a_lost_connection() {
    let mut run = Plan::cluster(2).start();
    run.send(8, "sendWith: CachingJmsTemplate, factory: near, server: c1, everyMs: 100").until(350);
    assert_eq!(run.received("q"), [4, 0]);
    let answer = ask(&run, |it| it.why_shared(&|_, _| true)).unwrap();
    assert!(answer.is_hindered && causes(&answer.reasons).contains(&"SPR-4 sendWith@p1".to_owned()));
    run.crash("ms1").until(1000);
    assert_eq!((run.received("q"), run.sent_and_failed("p1"), counts(&run, "p1").connections), (vec![4, 4], (8, 0), 2));
}

#[test]
fn spr_04_a_single_connection_is_not_replaced() {
    let mut run = Plan::cluster(2).set("connectionFactory cf", "reconnectPolicy: none").start();
    run.send(8, "sendWith: SingleConnectionJmsTemplate, server: c1, everyMs: 100").until(350).crash("ms1").until(1000);
    assert_eq!((run.sent_and_failed("p1"), counts(&run, "p1").connections), ((4, 4), 1));
}

#[test]
fn spr_04_sessions_beyond_the_cache_are_opened_for_one_send() {
    let sessions = |size: u64| {
        let mut run = Plan::cluster(1).set("server ms1", "defaultStoreWriteMs: 40").start();
        let bursts = "sendWith: CachingJmsTemplate, senderThreads: 3, burstSize: 3, everyMs: 100";
        run.send(12, &format!("{bursts}, sessionCacheSize: {size}")).until(340);
        assert_eq!(run.sent_and_failed("p1"), (12, 0));
        counts(&run, "p1").sessions
    };
    assert_eq!([sessions(1), sessions(3)], [3 + 3 * 2, 3]);
}

#[test]
fn spr_05_a_new_producer_for_each_send_is_never_pinned() {
    let mut run = Plan::cluster(2).set("connectionFactory cf", "loadBalancingEnabled: false").start();
    assert_eq!(run.send(6, "sendWith: CachingJmsTemplate").received("q"), [3, 3]);
}

#[test]
fn spr_01_why_does_not_call_a_rotating_template_skewed() {
    let mut run = Plan::cluster(2).start();
    run.send(9, "sendWith: JmsTemplate, factory: near, server: c1, everyMs: 100").until(450);
    let answer = ask(&run, |it| it.why_shared(&|_, _| true)).unwrap();
    assert!(!answer.is_hindered && causes(&answer.reasons).contains(&"SPR-1 sendWith@p1".to_owned()), "{answer:?}");
}

#[test]
fn spr_14_a_producer_goes_on_through_edits_and_a_reload() {
    let mut run = one_server();
    run.send(10, "everyMs: 100, instances: 2").until(250).set("producer p1", "sendWith: JmsTemplate").until(550);
    assert_eq!(counts(&run, "p1").connections, 6);
    // After a reload each instance sends at once.
    assert_eq!(counts(reload(&mut run), "p1").connections, 8);
    run.set("producer p1", "sendWith: Producer").until(2000);
    assert_eq!((run.sent_and_failed("p1"), run.simulation.report().spring_clients.len()), ((20, 0), 0));
}

#[test]
fn spr_13_a_name_is_looked_up_in_jndi() {
    let mut run = one_server();
    run.send(1, "sendWith: JmsTemplate, destination: 'm!q'");
    assert_eq!(
        (run.sent_and_failed("p1"), run.errors("p1")),
        ((0, 1), vec!["NameNotFoundException TGT-11".to_owned()])
    );
}

#[test]
fn spr_01_two_templates_that_take_turns_each_reach_every_server() {
    let template =
        |start| format!("sendWith: JmsTemplate, factory: near, server: c1, count: 2, everyMs: 100, startMs: {start}");
    let mut run = Plan::cluster(2).add("producer a", &template(0)).add("producer b", &template(50)).start();
    assert_eq!(run.until(1000).route(), ["jms1", "jms2", "jms2", "jms1"]);
}
