//! ACK: the acknowledge modes, recover and close.

use crate::rule_tests::fixture::*;

#[test]
fn ack_01_auto_acknowledges_as_receive_returns() {
    let mut sim = Sim::new("");
    sim.put("q", "a b");
    let consumer = sim.consumer(Auto, "q");
    sim.take(consumer, 1);
    assert_eq!(sim.counts("q"), (1, 0));
    sim.reload();
    assert_eq!(sim.empty("q"), "b");
}

#[test]
fn ack_01_crash_repeats_only_the_listeners_last_message() {
    let mut sim = Sim::new("");
    sim.put("q", "a b c");
    let listener = sim.listener(Auto, "q");
    assert_eq!(sim.heard(listener), "a");
    sim.engine.end_listener(listener.session, false);
    assert_eq!(sim.heard(listener), "b");
    sim.restart();
    let left = sim.browse("q");
    assert_eq!((&*texts(&left), left[0].delivery_count, left[1].delivery_count), ("b c", 1, 0));
}

#[test]
fn ack_02_acknowledge_covers_the_session_across_consumers() {
    let mut sim = Sim::new("");
    sim.put("q", "a b c");
    sim.put("q2", "d");
    let (first, stranger) = (sim.consumer(Client, "q"), sim.consumer(Client, "q"));
    let second = sim.consumer_on(first, "q2");
    assert_eq!([sim.take(first, 1), sim.take(stranger, 1), sim.take(second, 1)], ["a", "b", "d"]);
    sim.acknowledge(first);
    assert_eq!([sim.counts("q"), sim.counts("q2")], [(1, 1), (0, 0)]);
}

#[test]
fn ack_02_acknowledge_leaves_the_pipeline_alone() {
    let mut sim = Sim::new("");
    sim.put("q", "a b c");
    let listener = sim.listener(Client, "q");
    assert_eq!(sim.heard(listener), "a");
    sim.acknowledge(listener);
    assert_eq!(sim.counts("q"), (0, 2));
}

#[test]
fn ack_02_other_modes_ignore_acknowledge() {
    for mode in [DupsOk, Transacted] {
        let mut sim = Sim::new("");
        sim.put("q", "a");
        let consumer = sim.consumer(mode, "q");
        sim.drain(consumer);
        sim.acknowledge(consumer);
        assert_eq!(sim.counts("q"), (0, 1));
    }
}

#[test]
fn ack_03_dups_ok_acknowledges_every_third_so_a_crash_repeats_several() {
    let mut sim = Sim::new("");
    sim.put("q", "a b c d e");
    let consumer = sim.consumer(DupsOk, "q");
    for pending in [1, 2, 0, 1, 2] {
        sim.take(consumer, 1);
        assert_eq!(sim.counts("q").1, pending);
    }
    sim.restart();
    assert_eq!(sim.empty("q"), "d e");
}

#[test]
fn ack_03_dups_ok_acknowledges_on_recover_and_orderly_close() {
    for end in [Sim::recover, Sim::close] {
        let mut sim = Sim::new("");
        sim.put("q", "a b");
        let consumer = sim.consumer(DupsOk, "q");
        sim.drain(consumer);
        end(&mut sim, consumer);
        assert_eq!(sim.counts("q"), (0, 0));
    }
}

#[test]
fn ack_04_recover_redelivers_oldest_first_but_not_the_expired() {
    for settings in ["", "cf: synchronousPrefetchMode: enabled, messagesMaximum: 2"] {
        let mut sim = Sim::new(settings);
        sim.put("q", "a");
        sim.put_with("q", [TimeToLive(10)], "brief");
        sim.put("q", "b c d e f");
        let consumer = sim.consumer(Client, "q");
        assert_eq!(sim.take(consumer, 4), "a brief b c");
        sim.until(10);
        sim.recover(consumer);
        assert_eq!(sim.drain(consumer), "a b c d e f");
    }
}

#[test]
fn ack_04_recover_in_a_listener_restarts_ahead_of_the_pipeline() {
    let mut sim = Sim::new("cf: messagesMaximum: 3");
    sim.put("q", "a b c d e f");
    let listener = sim.listener(Client, "q");
    for text in ["a", "b", "c"] {
        assert_eq!(sim.heard(listener), text);
        if text == "c" {
            sim.recover(listener);
        }
        sim.engine.end_listener(listener.session, false);
    }
    assert_eq!(sim.hear_all(listener), "a b c d e f");
}

#[test]
fn ack_04_transacted_session_cannot_recover() {
    let mut sim = Sim::new("");
    sim.put("q", "a");
    let consumer = sim.consumer(Transacted, "q");
    sim.drain(consumer);
    refused!(sim, IllegalState, sim.engine.recover(consumer.session));
}

#[test]
fn ack_05_what_follows_a_throw_depends_on_the_mode() {
    for (mode, next, pending) in [(Auto, "a", 2), (DupsOk, "a", 2), (Client, "b", 2), (Transacted, "b", 2)] {
        let mut sim = Sim::new("cf: defaultRedeliveryDelay: 500");
        sim.put("q", "a b");
        let listener = sim.listener(mode, "q");
        assert_eq!(sim.heard(listener), "a");
        sim.engine.end_listener(listener.session, true);
        assert_eq!((&*sim.heard(listener), sim.counts("q").1), (next, pending), "{mode:?}");
    }
}

#[test]
fn ack_05_sort_03_thrown_message_comes_straight_back_under_a_key() {
    let mut sim = Sim::new("q: destinationKeys: [urgent]");
    sim.put("q", "a b");
    sim.put_with("q", [Priority(9)], "c");
    let listener = sim.listener(Auto, "q");
    assert_eq!(sim.heard(listener), "c");
    sim.engine.end_listener(listener.session, true);
    assert_eq!(sim.hear_all(listener), "c a b");
}

#[test]
fn ack_06_redelivery_is_marked_and_an_acknowledged_message_never_returns() {
    let mut sim = Sim::new("");
    sim.put("q", "a");
    let consumer = sim.consumer(Client, "q");
    for redelivered in [false, true] {
        sim.recover(consumer);
        let received = ClientMessage::received(sim.receive(consumer).unwrap(), "q".into());
        assert_eq!(received.headers().unwrap().redelivered, redelivered);
    }
    sim.acknowledge(consumer);
    sim.recover(consumer);
    sim.reload();
    assert_eq!(sim.counts("q"), (0, 0));
}

#[test]
fn ack_07_closing_the_consumer_keeps_messages_and_closing_the_session_returns_them() {
    let mut sim = Sim::new("");
    sim.put("q", "a b");
    let consumer = sim.consumer(Client, "q");
    sim.take(consumer, 1);
    sim.engine.close_consumer(consumer.consumer);
    assert_eq!(sim.counts("q"), (1, 1));
    done(sim.engine.close_session(consumer.session, Application));
    assert_eq!(sim.empty("q"), "a b");
}

#[test]
fn ack_07_messages_return_only_to_a_surviving_subscription() {
    let mut sim = Sim::new("");
    let (durable, plain) = (sim.durable(Client), sim.consumer(Client, "t"));
    sim.put("t", "a");
    for subscriber in [durable, plain] {
        assert_eq!(sim.drain(subscriber), "a");
        sim.close(subscriber);
    }
    let (durable, plain) = (sim.durable(Auto), sim.consumer(Auto, "t"));
    assert_eq!([sim.drain(durable), sim.drain(plain)], ["a", ""]);
    assert_eq!(sim.counts("t"), (0, 0));
}

#[test]
fn ack_08_under_previous_an_acknowledgement_stops_at_its_message() {
    for (policy, left) in [("All", ""), ("Previous", "c")] {
        let mut sim = Sim::new(&format!("cf: acknowledgePolicy: {policy}"));
        let (first, second) = (sim.put("q", "a"), sim.put("q", "b"));
        sim.put("q", "c");
        let consumer = sim.consumer(Client, "q");
        sim.drain(consumer);
        for message in [second, first] {
            sim.engine.acknowledge_message(consumer.session, message.id).unwrap();
        }
        sim.recover(consumer);
        assert_eq!(sim.drain(consumer), left, "{policy}");
    }
}
