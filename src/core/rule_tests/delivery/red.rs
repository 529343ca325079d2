//! RED: redelivery delays, limits and error destinations.

use crate::rule::Rule;
use crate::rule_tests::fixture::*;

/// How often q delivers to a consumer that always rolls back, up to 50.
fn deliveries(sim: &mut Sim) -> usize {
    let consumer = sim.consumer(Transacted, "q");
    std::iter::from_fn(|| sim.receive(consumer).map(|_| sim.rollback(consumer))).take(50).count()
}

#[test]
fn red_01_delay_is_the_destinations_else_the_sessions_else_the_factorys() {
    for (mode, fail) in [(Client, Sim::recover as fn(&mut Sim, Peer)), (Transacted, Sim::rollback)] {
        for (destination, session, delay_ms) in [(-1, None, 10), (-1, Some(20), 20), (5, Some(20), 5)] {
            let mut sim = Sim::new(&format!("cf: defaultRedeliveryDelay: 10; q: redeliveryDelay: {destination}"));
            sim.put("q", "a b");
            let consumer = sim.consumer(mode, "q");
            sim.take(consumer, 1);
            session.into_iter().for_each(|ms| sim.engine.set_redelivery_delay(consumer.session, ms).unwrap());
            refused!(sim, Jms, sim.engine.set_redelivery_delay(consumer.session, -1));
            fail(&mut sim, consumer);
            sim.until(delay_ms - 1);
            assert_eq!(sim.drain(consumer), "b");
            sim.until(delay_ms);
            assert_eq!(sim.drain(consumer), "a");
        }
    }
}

#[test]
fn red_01_topic_message_returns_to_its_own_subscription() {
    let mut sim = Sim::new("");
    let (failing, other) = (sim.consumer(Client, "t"), sim.consumer(Auto, "t"));
    sim.put("t", "a");
    assert_eq!([sim.drain(failing), sim.drain(other)], ["a", "a"]);
    sim.recover(failing);
    assert_eq!([sim.drain(failing), sim.drain(other)], ["a", ""]);
}

#[test]
fn red_01_tx_05_prepared_rollback_waits_for_the_delay() {
    let mut sim = Sim::new("cf: xaConnectionFactoryEnabled: true, defaultRedeliveryDelay: 10");
    sim.put("q", "a");
    let consumer = sim.consumer(Xa, "q");
    sim.drain(consumer);
    sim.engine.xa_prepare(consumer.session, "x1").unwrap();
    sim.engine.xa_decide("x1", false).unwrap();
    assert_eq!(sim.drain(consumer), "");
    sim.until(10);
    assert_eq!(sim.drain(consumer), "a");
}

const LOSSES: [fn(&mut Sim, Peer); 4] = [
    Sim::close,
    |sim, peer| sim.engine.abort_connection(peer.connection),
    |sim, _| sim.restart(),
    |sim, _| sim.reload(),
];

#[test]
fn red_02_red_08_lost_delivery_counts_but_gets_no_delay_and_the_pipeline_does_not_count() {
    for lose in LOSSES {
        let mut sim = Sim::new("q: redeliveryDelay: 100; cf: synchronousPrefetchMode: enabled");
        sim.put("q", "a b");
        let consumer = sim.consumer(Transacted, "q");
        assert_eq!((&*sim.take(consumer, 1), sim.counts("q")), ("a", (0, 2)));
        lose(&mut sim, consumer);
        let next = sim.consumer(Auto, "q");
        assert_eq!([(); 2].map(|()| sim.receive(next).unwrap().delivery_count), [2, 1]);
    }
}

#[test]
fn red_03_red_04_limit_n_gives_n_plus_one_deliveries_and_the_destination_wins() {
    for (producer, destination, expected) in [(-1, -1, 50), (0, -1, 1), (3, -1, 4), (3, 1, 2), (3, 5, 6), (-1, 0, 1)] {
        let mut sim = Sim::new(&format!("q: redeliveryLimit: {destination}"));
        sim.put_with("q", [RedeliveryLimit(producer)], "a");
        sim.reload();
        assert_eq!(deliveries(&mut sim), expected, "producer {producer}, destination {destination}");
    }
}

#[test]
fn red_03_limit_holds_through_a_reload() {
    for lose in LOSSES {
        let mut sim = Sim::new("q: redeliveryLimit: 0, errorDestination: dead");
        sim.put("q", "a");
        let consumer = sim.consumer(Client, "q");
        sim.drain(consumer);
        lose(&mut sim, consumer);
        assert_eq!([sim.empty("q"), sim.empty("dead")], ["", "a"]);
    }
}

#[test]
fn red_05_exhausted_message_moves_at_once_with_its_count_and_limit_reset() {
    let mut sim = Sim::new("q: errorDestination: dead, redeliveryDelay: 100, expirationPolicy: Discard");
    let sent = sim.put_with("q", [RedeliveryLimit(0)], "a");
    assert_eq!(deliveries(&mut sim), 1);
    sim.reload();
    let consumer = sim.consumer(Auto, "dead");
    let moved = sim.receive(consumer).unwrap();
    assert_eq!((moved.id, moved.delivery_count, moved.redelivery_limit, sim.counts("q")), (sent.id, 1, -1, (0, 0)));
}

#[test]
fn red_05_without_an_error_destination_it_is_deleted() {
    let mut sim = Sim::new("q: redeliveryLimit: 1");
    sim.put("q", "a");
    deliveries(&mut sim);
    assert_eq!((sim.counts("q"), sim.engine.records(), sim.engine.ledger().discarded), ((0, 0), vec![], 1));
}

#[test]
fn red_06_error_destination_must_be_of_the_same_sort() {
    assert_eq!(broken_rules("q: errorDestination: t"), []);
    for settings in ["q: errorDestination: q", "q: errorDestination: dq", "dq: errorDestination: dead"] {
        assert_eq!(broken_rules(settings), [Rule::RED_6], "{settings}");
    }
}

#[test]
fn red_07_error_move_skips_quota_and_size() {
    let mut sim = Sim::new(
        "q: redeliveryLimit: 0, errorDestination: dead; dead: quota: cap, maximumMessageSize: 1; cap: messagesMaximum: 0",
    );
    sim.put("q", "large");
    deliveries(&mut sim);
    assert_eq!(sim.empty("dead"), "large");
}

#[test]
fn red_09_a_message_keeps_the_limit_that_it_arrived_under() {
    let no_reload: fn(&mut Sim) = |_| {};
    for afterwards in [no_reload, Sim::reload, Sim::restart] {
        let mut sim = Sim::new("");
        for (word, limit) in [("a", 4), ("b", 1), ("c", 0)] {
            sim.edit(&format!("q: redeliveryLimit: {limit}"));
            sim.put("q", word);
        }
        sim.edit("q: redeliveryLimit: 9");
        afterwards(&mut sim);
        assert_eq!(deliveries(&mut sim), 5 + 2 + 1);
    }
}

#[test]
fn red_09_a_new_limit_does_not_end_a_loop_but_a_move_does() {
    let mut sim = Sim::new("");
    sim.put("q", "a");
    sim.edit("q: redeliveryLimit: 1, errorDestination: dead");
    assert_eq!((deliveries(&mut sim), sim.logged("apply to later messages").len()), (50, 1));
    let (q, q2) = (sim.member("q"), sim.member("q2"));
    for (from, to) in [(q, q2), (q2, q)] {
        assert_eq!(sim.engine.move_messages(from, to, |_, _, _| true), Ok(1));
    }
    assert_eq!((deliveries(&mut sim), &*sim.empty("dead")), (2, "a"));
}

#[test]
fn red_09_a_message_keeps_the_error_destination_that_it_arrived_under() {
    let by_limit: fn(&mut Sim) = |sim| _ = deliveries(sim);
    for (cause, fail) in [("redeliveryLimit: 0", by_limit), ("timeToLive: 5", |sim| sim.until(30_000))] {
        let mut sim = Sim::new(&format!("q: {cause}"));
        sim.put("q", "a");
        for (word, to) in [("b", "dead"), ("c", "q2")] {
            sim.edit(&format!("q: {cause}, errorDestination: {to}, expirationPolicy: Redirect"));
            sim.put("q", word);
        }
        sim.reload();
        fail(&mut sim);
        assert_eq!([sim.empty("q"), sim.empty("dead"), sim.empty("q2")], ["", "b", "c"], "{cause}");
    }
}
