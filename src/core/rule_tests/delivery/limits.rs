//! The simulator's own limits: a short scenario ends in exceptions, not in an exhausted memory.

use crate::rule_tests::fixture::*;

/// A thousand of these are the limit of bytes held.
fn megabyte() -> SendRequest {
    request(text(&"x".repeat(1_000_000)))
}

#[test]
fn filler_takes_no_memory_and_counts_for_quotas() {
    let rest = "
        clients:
          producers: [{ name: p, destination: q, count: 5001, everyMs: 1, body: 'order {n}', bodyBytes: 1000000 }]
        expect: { producers: { p: { sent: 5000, failed: 1, bodyBytes: 5000000000 } } }";
    play("q: quota: cap; cap: bytesMaximum: 5000000000", rest);
}

#[test]
fn filler_is_not_written_out_to_be_compressed_or_forwarded_each_time() {
    let rest = "
        clients:
          producers:
            - { name: p, destination: q, count: 2000, body: 'order {n}', bodyBytes: 200000, compressionThreshold: 0 }
          consumers: [{ name: c, destination: q, forwardTo: q2 }]
        expect: { destinations: { q2: { current: 2000 } } }";
    let sent = play("", rest).producers["p"];
    assert!(sent.wire_bytes * 100 < sent.body_bytes, "{sent:?}");
}

#[test]
fn past_a_gigabyte_held_sends_fail_until_there_is_room() {
    let mut sim = Sim::new("cf: sendTimeout: 0, defaultDeliveryMode: Non-Persistent");
    let (producer, request) = (sim.producer(Auto, "q"), megabyte());
    (0..1000).for_each(|_| _ = done(sim.engine.send(producer.producer, request.clone())));
    let error = sim.try_send(producer, text("a")).unwrap_err();
    assert!(error.exception == Exception::ResourceAllocation && error.message.contains("1000000000 bytes"), "{error}");
    let consumer = sim.consumer(Auto, "q");
    sim.receive(consumer);
    sim.send(producer, "a");
}

#[test]
fn asynchronous_sends_cannot_pile_up_without_end() {
    let on_the_network: fn(&mut Sim) = |_| {};
    let in_an_outage: fn(&mut Sim) = |sim| ["ms1", "ms2", "ms3"].into_iter().for_each(|server| sim.crash(server));
    for hold_up in [on_the_network, in_an_outage] {
        let mut sim = Sim::new("networkDelayMs: 5; cf: defaultDeliveryMode: Non-Persistent");
        let (producer, request) = (sim.producer(Auto, "t"), SendRequest { asynchronous: true, ..megabyte() });
        hold_up(&mut sim);
        (0..1000).for_each(|_| _ = blocked(sim.engine.send(producer.producer, request.clone())));
        refused!(sim, ResourceAllocation, sim.send_async(producer, "a"));
        sim.until(60_000);
        blocked(sim.send_async(producer, "a"));
    }
}

#[test]
fn topics_that_redirect_to_each_other_cannot_multiply_a_message_without_end() {
    let ring = "timeToLive: 1, expirationPolicy: Redirect, deliveryMode: Non-Persistent, errorDestination";
    let mut sim = Sim::new(&format!("t: {ring}: t2; t2: {ring}: t"));
    ["t", "t", "t2", "t2"].into_iter().for_each(|topic| _ = sim.consumer(Auto, topic));
    let producer = sim.producer(Auto, "t");
    done(sim.engine.send(producer.producer, megabyte()));
    sim.until(30 * 30_000);
    let ledger = sim.engine.ledger();
    assert!(ledger.expired > 0 && ledger.waiting <= 2 * 1201, "{ledger:?}");
    assert_eq!(sim.logged("messages for this error topic are dropped").len(), 1);
}
