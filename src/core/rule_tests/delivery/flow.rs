//! FLOW: thresholds, throttling and the pipeline.

use crate::rule_tests::fixture::*;

/// 100, 50 and 25 a second on the way down, and 25, 62.5 and 100 on the way up, a second apart.
const STEPS: &str = "cf: flowMaximum: 100, flowMinimum: 25, flowInterval: 2, flowSteps: 2";

/// Sends as fast as it may up to an instant, and counts.
fn sends_until(sim: &mut Sim, producer: Peer, end_ms: u64) -> u64 {
    let mut count = 0;
    while sim.engine.now_ms() < end_ms && count < 1000 {
        if let Reply::Blocked(ticket) = sim.try_send(producer, text("a")).unwrap() {
            sim.until(sim.engine.next_timer_ms().unwrap());
            assert!(sim.succeeded(ticket), "throttling never fails a send");
        }
        count += 1;
    }
    count
}

#[test]
fn flow_01_arms_above_high_and_disarms_below_low() {
    for settings in [
        "q: messagesLow: 2, messagesHigh: 3",
        "q: bytesLow: 4, bytesHigh: 6",
        "jms: messagesThresholdLow: 2, messagesThresholdHigh: 3",
        "jms: bytesThresholdLow: 4, bytesThresholdHigh: 6",
    ] {
        let mut sim = Sim::new(settings);
        let changes = |sim: &Sim| (sim.logged("threshold exceeded").len(), sim.logged("cleared").len());
        sim.put("q", "aa bb");
        let (holder, consumer) = (sim.consumer(Client, "q"), sim.consumer(Auto, "q"));
        sim.take(holder, 1);
        sim.put("q", "cc");
        assert_eq!(changes(&sim), (0, 0));
        sim.put("q", "dd");
        sim.take(consumer, 2);
        assert_eq!(changes(&sim), (1, 0), "{settings}");
        sim.acknowledge(holder);
        assert_eq!(changes(&sim), (1, 1));
    }
}

#[test]
fn flow_01_commit_does_not_disarm() {
    let mut sim = Sim::new("q: messagesLow: 2, messagesHigh: 3");
    sim.put("q", "a b c");
    let (producer, consumer) = (sim.producer(Transacted, "q"), sim.consumer(Auto, "q"));
    sim.send(producer, "d");
    sim.take(consumer, 2);
    sim.commit(producer);
    assert!(sim.view("q").armed);
}

#[test]
fn flow_02_flow_04_cap_falls_geometrically_to_the_minimum() {
    for thresholds in ["q: messagesLow: 0, messagesHigh: 0", "jms: messagesThresholdLow: 0, messagesThresholdHigh: 0"] {
        let mut sim = Sim::new(&format!("{STEPS}; {thresholds}"));
        let producer = sim.producer(Auto, "q");
        for (second, rate) in (1..).zip([100, 50, 25, 25]) {
            let sent = sends_until(&mut sim, producer, second * 1000);
            assert!(sent.abs_diff(rate) <= 2, "{sent} in second {second}");
        }
    }
}

#[test]
fn flow_02_factory_can_turn_throttling_off() {
    let mut sim = Sim::new("cf: flowControlEnabled: false; q: messagesLow: 0, messagesHigh: 0");
    sim.put("q", "a b c d");
    assert!(sim.view("q").armed);
}

#[test]
fn flow_03_flow_04_cap_climbs_linearly_and_is_lifted_at_the_maximum() {
    let mut sim = Sim::new(&format!("{STEPS}; q: messagesLow: 0, messagesHigh: 0"));
    let producer = sim.producer(Auto, "q");
    sends_until(&mut sim, producer, 3000);
    sim.edit(STEPS);
    for (at_ms, cap) in [(3500, Some(25.0)), (4500, Some(62.5)), (5500, None)] {
        sim.until(at_ms);
        sim.send(producer, "a");
        assert_eq!(sim.engine.attachments()[0].flow_cap, cap, "at {at_ms}");
    }
    sim.send(producer, "b c d");
}

#[test]
fn flow_05_pipeline_is_exact_and_includes_the_message_in_hand() {
    for (settings, pending) in [("", 10), ("cf: messagesMaximum: 1", 1), ("cf: messagesMaximum: -1", 12)] {
        let mut sim = Sim::new(settings);
        sim.put("q", "a b c d e f g h i j k l");
        sim.listener(Auto, "q");
        assert_eq!(sim.counts("q"), (12 - pending, pending));
    }
}

#[test]
fn flow_05_finished_messages_do_not_fill_the_pipeline() {
    let mut sim = Sim::new("cf: messagesMaximum: 2");
    sim.put("q", "a b c d e");
    let listener = sim.listener(Client, "q");
    assert_eq!((&*sim.hear_all(listener), sim.counts("q")), ("a b c d e", (0, 5)));
}

#[test]
fn flow_05_pipeline_is_never_sorted_again_and_is_the_sessions_until_it_closes() {
    let mut sim = Sim::new("cf: messagesMaximum: 3; q: destinationKeys: [urgent]");
    let listener = sim.listener(Auto, "q");
    sim.put("q", "a b");
    assert_eq!(sim.heard(listener), "a");
    sim.put_with("q", [Priority(9)], "urgent");
    sim.engine.end_listener(listener.session, false);
    assert_eq!([sim.heard(listener), sim.empty("q")], ["b", ""]);
    sim.engine.abort_connection(listener.connection);
    assert_eq!(sim.empty("q"), "urgent b");
}

#[test]
fn flow_06_receive_prefetches_only_when_the_factory_says_so() {
    for (mode, pending) in [("disabled", [0, 0]), ("enabled", [2, 2]), ("topicSubscriberOnly", [0, 2])] {
        let mut sim = Sim::new(&format!("cf: synchronousPrefetchMode: {mode}, messagesMaximum: 2"));
        let held = ["q", "t"].map(|destination| {
            let consumer = sim.consumer(Auto, destination);
            sim.put(destination, "a b c d");
            assert_eq!(sim.take(consumer, 1), "a");
            sim.counts(destination).1
        });
        assert_eq!(held, pending, "{mode}");
    }
}

#[test]
fn flow_06_prefetch_outlives_a_listener() {
    let mut sim = Sim::new("cf: synchronousPrefetchMode: enabled");
    let consumer = sim.listener(Auto, "q");
    sim.engine.set_listener(consumer.consumer, false).unwrap();
    sim.put("q", "a b c");
    assert_eq!((&*sim.take(consumer, 1), sim.counts("q")), ("a", (0, 2)));
}

#[test]
fn flow_07_a_bean_s_pipeline_goes_ahead_of_a_rolled_back_message() {
    let rest = "
        clients:
          producers: [{ name: p, destination: q, count: 3, everyMs: 0, properties: { bad: [true, false, false] } }]
          KIND: [{ name: c, factory: cf, destination: q, workMs: 10, poison: bad, OWN }]
        untilMs: 1000
        expect: { errors: [] }";
    let bean = ("mdbs", "targets: [ms1], maxBeansInFreePool: 1, containerTransaction: true");
    let consumer = ("consumers", "acknowledgeMode: Transacted");
    for ((kind, own), maximum, overtaking) in [(bean, -1, 2), (bean, 10, 2), (bean, 1, 0), (consumer, -1, 0)] {
        let settings = format!("cf: messagesMaximum: {maximum}, xaConnectionFactoryEnabled: true");
        let report = play(&settings, &rest.replace("KIND", kind).replace("OWN", own));
        assert_eq!(report.consumers["c"].acknowledged, overtaking, "{kind} with {maximum}");
    }
}

#[test]
fn flow_06_a_prefetching_receive_throws_under_xa_and_beside_another_consumer() {
    for (mode, prefetches) in [("enabled", true), ("topicSubscriberOnly", false), ("disabled", false)] {
        let mut sim = Sim::new(&format!("cf: synchronousPrefetchMode: {mode}, xaConnectionFactoryEnabled: true"));
        let (in_xa, first) = (sim.consumer(Xa, "q"), sim.consumer(Auto, "q"));
        let second = sim.consumer_on(first, "q2");
        for client in [in_xa, first, second] {
            let thrown = sim.engine.receive(client.consumer, Wait::No).err().map(|error| error.exception);
            assert_eq!(thrown, prefetches.then_some(Exception::Jms), "{mode}");
        }
        sim.engine.close_consumer(second.consumer);
        assert_eq!(sim.receive(first), None);
    }
}
