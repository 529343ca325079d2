//! STAT: the console's counters and message states.

use crate::rule_tests::fixture::*;

#[test]
fn stat_01_pending_is_apart_from_current_and_blocked_sends_count_nowhere() {
    let mut sim = Sim::new("jms: messagesMaximum: 5");
    sim.put("q", "a bb ccc");
    sim.put_with("q", [TimeToDeliver(100)], "dddd");
    for mode in [Client, Transacted] {
        let consumer = sim.consumer(mode, "q");
        sim.take(consumer, 1);
    }
    let producer = sim.producer(Transacted, "q");
    sim.send(producer, "eeeee");
    blocked(sim.try_send(producer, text("blocked")));
    let Statistics { current, pending, .. } = sim.view("q").statistics;
    assert_eq!((current, pending), (Tally { messages: 1, bytes: 3 }, Tally { messages: 4, bytes: 12 }));
}

#[test]
fn stat_02_high_and_received_ignore_redelivery_and_reset_on_restart() {
    for fault in [Sim::restart, Sim::reload] {
        let mut sim = Sim::new("");
        let counters = |sim: &mut Sim| {
            let Statistics { high, received, .. } = sim.view("q").statistics;
            [(high.messages, high.bytes), (received.messages, received.bytes)]
        };
        sim.put("q", "aa bb");
        let consumer = sim.consumer(Client, "q");
        sim.drain(consumer);
        sim.put("q", "cc");
        sim.recover(consumer);
        sim.drain(consumer);
        sim.acknowledge(consumer);
        sim.put("q", "dd");
        assert_eq!(counters(&mut sim), [(3, 6), (4, 8)]);
        fault(&mut sim);
        assert_eq!(counters(&mut sim), [(1, 2), (0, 0)]);
    }
}

#[test]
fn stat_03_consumers_now_at_peak_and_in_total() {
    let mut sim = Sim::new("");
    let counters = |sim: &mut Sim| {
        let statistics = sim.view("q").statistics;
        (statistics.consumers, statistics.consumers_high, statistics.consumers_total)
    };
    let pair = [(); 2].map(|()| sim.consumer(Auto, "q"));
    pair.into_iter().for_each(|consumer| sim.close(consumer));
    sim.consumer(Auto, "q");
    sim.browse("q");
    assert_eq!(counters(&mut sim), (1, 2, 3));
    sim.restart();
    assert_eq!(counters(&mut sim), (0, 0, 0));
}

#[test]
fn stat_04_states_and_how_they_count() {
    let mut sim = Sim::new("q: unitOfWorkHandlingPolicy: SingleMessageDelivery");
    sim.put("q", "a b");
    for mode in [Client, Transacted] {
        let consumer = sim.consumer(mode, "q");
        sim.take(consumer, 1);
    }
    sim.put_with("q", [unit("u")], "c d");
    sim.put_with("q", [TimeToDeliver(100)], "e");
    sim.put_with("q", [TimeToLive(1)], "f");
    let producer = sim.producer(Transacted, "q");
    sim.send(producer, "g");
    sim.put_content(
        "q",
        with(with(text("h"), work::NAME, Value::String("w".into())), work::SEQUENCE_NUMBER, Value::Int(1)),
    );
    sim.until(1);
    let mut states = sim.states("q");
    states.sort();
    assert_eq!(
        states,
        [
            "a:receive",
            "b:receive transaction",
            "c:visible",
            "d:ordered",
            "e:delayed",
            "f:expired",
            "g:send transaction",
            "h:send"
        ]
    );
    assert_eq!(sim.counts("q"), (3, 5));
    sim.pause("q", crate::domain::Operation::Consumption, true);
    assert!(sim.states("q").contains(&"c:paused".to_owned()));
}
