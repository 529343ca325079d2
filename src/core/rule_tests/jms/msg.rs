//! MSG: what the broker does with a message's headers.

use crate::rule_tests::fixture::*;

#[test]
fn msg_02_send_sets_the_providers_headers_and_keeps_the_applications() {
    let mut sim = Sim::new("");
    sim.until(70);
    let content = Content {
        correlation_id: Some("c".into()),
        jms_type: Some("k".into()),
        reply_to: Some("q2".into()),
        ..text("a")
    };
    let (first, second) = (sim.put_content("q", content.clone()), sim.put("q", "b"));
    assert!(first.id != second.id && first.id.to_string().starts_with("ID:"));
    let consumer = sim.consumer(Auto, "q");
    let received = sim.receive(consumer).unwrap();
    assert_eq!((received.id, received.timestamp_ms, &*received.content), (first.id, 70, &content));
}

#[test]
fn msg_02_ids_stay_unique_through_a_reload() {
    let mut sim = Sim::new("");
    let before = sim.put("q", "a");
    sim.empty("q");
    sim.reload();
    assert_ne!(sim.put("q", "b").id, before.id);
}

#[test]
fn msg_03_defaults_yield_to_the_arguments_of_one_send() {
    let mut sim = Sim::new("");
    let producer = sim.producer(Auto, "q");
    let headers = |sent: Message| (sent.delivery_mode, sent.priority, sent.expiration_ms, sent.delivery_time_ms);
    let explicit = SendRequest { arguments: Some((NON_PERSISTENT, 9, 50)), ..request(text("a")) };
    assert_eq!(headers(done(sim.engine.send(producer.producer, explicit)).message), (NON_PERSISTENT, 9, 50, 0));
    assert_eq!(headers(sim.send(producer, "b")), (PERSISTENT, 4, 0, 0));
}

#[test]
fn msg_03_values_out_of_range_are_refused() {
    let mut sim = Sim::new("");
    let producer = sim.producer(Auto, "q").producer;
    let before = sim.engine.send_options(producer).unwrap().clone();
    for option in [Priority(-1), Priority(10), Priority(260), TimeToLive(-1), TimeToDeliver(-1)] {
        refused!(sim, Jms, sim.engine.set_producer_option(producer, option));
    }
    for (priority, time_to_live) in [(10, 0), (-1, 0), (4, -1)] {
        let send = SendRequest { arguments: Some((PERSISTENT, priority, time_to_live)), ..request(text("a")) };
        refused!(sim, Jms, sim.engine.send(producer, send));
    }
    assert_eq!(sim.engine.send_options(producer), Ok(&before));
}

#[test]
fn msg_09_edits_after_receipt_never_reach_the_broker() {
    let mut sim = Sim::new("");
    sim.put("q", "a");
    let consumer = sim.consumer(Client, "q");
    let mut received = ClientMessage::received(sim.receive(consumer).unwrap(), "q".into());
    received.clear_body().unwrap();
    received.set_text(Some("edited")).unwrap();
    sim.recover(consumer);
    assert_eq!(sim.drain(consumer), "a");
}

#[test]
fn msg_10_delivery_count_is_kept_for_each_subscription() {
    let mut sim = Sim::new("");
    let (failing, other) = (sim.consumer(Client, "t"), sim.consumer(Client, "t"));
    sim.put("t", "a");
    for count in 1..=3 {
        assert_eq!(sim.receive(failing).unwrap().delivery_count, count);
        sim.recover(failing);
    }
    assert_eq!(sim.receive(other).unwrap().delivery_count, 1);
}

#[test]
fn msg_11_delay_runs_from_the_send_not_the_commit() {
    let mut sim = Sim::new("");
    let producer = sim.producer(Transacted, "q");
    sim.set(producer, TimeToDeliver(100));
    sim.until(10);
    assert_eq!(sim.send(producer, "a").delivery_time_ms, 110);
    sim.until(60);
    sim.commit(producer);
    sim.reload();
    sim.until(109);
    assert_eq!(sim.empty("q"), "");
    sim.until(110);
    assert_eq!(sim.empty("q"), "a");
}

#[test]
fn msg_11_only_subscriptions_that_existed_at_the_send_get_a_delayed_message() {
    let mut sim = Sim::new("");
    let early = sim.consumer(Auto, "t");
    sim.put_with("t", [TimeToDeliver(100)], "a");
    let late = sim.consumer(Auto, "t");
    sim.until(100);
    assert_eq!([sim.drain(early), sim.drain(late)], ["a", ""]);
}

#[test]
fn msg_12_message_has_expired_at_its_expiration() {
    let mut sim = Sim::new("");
    sim.until(5);
    assert_eq!(sim.put_with("q", [TimeToLive(100)], "a b").expiration_ms, 105);
    assert_eq!(sim.put("q", "forever").expiration_ms, 0);
    let consumer = sim.consumer(Auto, "q");
    sim.until(104);
    assert_eq!(sim.take(consumer, 1), "a");
    sim.until(105);
    assert_eq!(sim.drain(consumer), "forever");
}

#[test]
fn msg_12_the_longest_times_do_not_overflow() {
    let mut sim = Sim::new("");
    sim.until(5);
    sim.put_with("q", [TimeToLive(i64::MAX)], "a");
    sim.put_with("q", [TimeToDeliver(i64::MAX)], "b");
    sim.until(1_000_000);
    assert_eq!(sim.empty("q"), "a");
}

#[test]
fn msg_13_priority_orders_only_under_a_key() {
    for (settings, order) in [("", "low high"), ("q: destinationKeys: [urgent]", "high low")] {
        let mut sim = Sim::new(settings);
        sim.put_with("q", [Priority(0)], "low");
        sim.put_with("q", [Priority(9)], "high");
        assert_eq!(sim.empty("q"), order);
    }
}

#[test]
fn msg_14_only_persistent_messages_in_queues_and_durables_outlive_a_crash() {
    for fault in [Sim::restart, Sim::reload] {
        let mut sim = Sim::new("");
        sim.durable(Auto);
        sim.consumer(Auto, "t2");
        for destination in ["q", "t", "t2"] {
            sim.put(destination, "a");
            sim.put_with(destination, [DeliveryMode(NON_PERSISTENT)], "volatile");
            sim.put(destination, "b");
        }
        fault(&mut sim);
        assert_eq!(sim.counts("t2"), (0, 0));
        let durable = sim.durable(Auto);
        assert_eq!([sim.empty("q"), sim.drain(durable)], ["a b", "a b"]);
    }
}
