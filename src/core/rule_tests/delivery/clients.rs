//! The simulated producers and consumers, in whole scenarios.

use crate::rule_tests::fixture::*;
use crate::scenario::Scenario;
use crate::sim::Simulation;

#[test]
fn count_is_attempts_and_a_failed_send_is_not_retried() {
    play(
        "",
        "
        clients: { producers: [{ name: p, destination: q, count: 10, everyMs: 10 }] }
        script:
          - { atMs: 20, do: pause, operation: production, destination: q }
          - { atMs: 50, do: resume, operation: production, destination: q }
        expect:
          producers: { p: { sent: 7, failed: 3 } }
          errors: [{ client: p, exception: IllegalStateException, count: 3, firstMs: 20 }]
        ",
    );
}

#[test]
fn consumers_start_before_producers_and_until_is_inclusive() {
    play(
        "",
        "
        clients:
          producers: [{ name: p, destination: t, everyMs: 10 }]
          consumers: [{ name: c, destination: t }]
        untilMs: 100
        expect: { timeMs: 100, producers: { p: { sent: 11 } }, consumers: { c: { acknowledged: 11 } } }
        ",
    );
}

#[test]
fn slow_consumer_settles_each_message_after_its_work() {
    for (mode, acknowledged) in [("Auto", 4), ("Client", 4), ("Transacted", 4), ("Dups-Ok", 3)] {
        let rest = "
        clients:
          producers: [{ name: p, destination: q, count: 30, everyMs: 0 }]
          consumers: [{ name: c, destination: q, workMs: 100, acknowledgeMode: MODE }]
        untilMs: 400
        expect: { consumers: { c: { delivered: 5, mostAtOnce: 1 } }, destinations: { q: { current: 16 } } }";
        assert_eq!(play("", &rest.replace("MODE", mode)).consumers["c"].acknowledged, acknowledged, "{mode}");
    }
}

#[test]
fn poison_reaches_the_error_destination_alone_in_every_mode() {
    for mode in ["Auto", "Client", "Transacted", "Dups-Ok"] {
        let rest = "
        clients:
          producers: [{ name: p, destination: q, count: 4, everyMs: 0, properties: { n: [1, 2, 3, 4] } }]
          consumers: [{ name: c, destination: q, workMs: 1, poison: n = 2, acknowledgeMode: MODE }]
        expect:
          consumers: { c: { delivered: 6, redelivered: 2, failed: 3, acknowledged: 3 } }
          destinations: { q: { current: 0, pending: 0 }, dead: { current: 1 } }";
        play("q: redeliveryLimit: 2, errorDestination: dead", &rest.replace("MODE", mode));
    }
}

#[test]
fn failing_consumer_fails_at_its_rate_and_loses_nothing() {
    let report = play(
        "",
        "
        clients:
          producers: [{ name: p, destination: q, count: 3000, everyMs: 1 }]
          consumers: [{ name: c, destination: q, failRate: 0.25, acknowledgeMode: Transacted }]
        expect: { consumers: { c: { acknowledged: 3000 } } }
        ",
    );
    // A third of a failure for each success, with a standard deviation of 37 in all.
    let consumed = report.consumers["c"];
    assert!(consumed.failed.abs_diff(1000) < 150, "{consumed:?}");
    assert_eq!((consumed.delivered, consumed.redelivered), (3000 + consumed.failed, consumed.failed));
}

#[test]
fn clients_try_again_each_second_unless_told_not_to() {
    play(
        "",
        "
        clients:
          producers: [{ name: p, server: ms1, destination: t, count: 1, startMs: 2100 }]
          consumers:
            - { name: keen, server: ms1, destination: t }
            - { name: quitter, server: ms1, destination: t, reconnect: false }
        script: [{ atMs: 100, do: crash, server: ms1 }, { atMs: 1500, do: start, server: ms1 }]
        untilMs: 2100
        expect: { consumers: { keen: { delivered: 1 }, quitter: { delivered: 0 } } }
        ",
    );
}

#[test]
fn que_06_requests_are_answered_on_a_temporary_or_a_named_queue() {
    play(
        "",
        "
        clients:
          producers:
            - { name: asker, destination: q, count: 5, replyTo: temporary, commitEvery: 2 }
            - { name: other, destination: q, count: 3, replyTo: q2 }
            - { name: silent, destination: q, count: 2 }
          consumers: [{ name: c, destination: q, reply: true, workMs: 5, acknowledgeMode: Transacted }]
        expect:
          producers: { asker: { sent: 5, replies: 5 } }
          consumers: { c: { acknowledged: 10, sent: 8 } }
          destinations: { q2: { current: 3 } }
          errors: []
        ",
    );
}

#[test]
fn prod_05_pipeline_of_forwards_keeps_the_timestamp() {
    play(
        "",
        "
        clients:
          producers: [{ name: p, destination: q, count: 5, everyMs: 10 }]
          consumers:
            - { name: first, destination: q, forwardTo: q2, workMs: 100, acknowledgeMode: Transacted }
            - { name: second, destination: q2, forwardTo: dead, selector: JMSTimestamp <= 20 }
        expect:
          consumers: { first: { sent: 5 }, second: { sent: 3 } }
          destinations: { q2: { current: 2 }, dead: { current: 3 } }
        ",
    );
}

#[test]
fn tx_01_transacted_producer_commits_in_batches_and_after_the_last() {
    for (until_ms, counts) in [(40, (3, 2)), (60, (7, 0))] {
        let rest = "
        clients: { producers: [{ name: p, destination: q, count: 7, everyMs: 10, commitEvery: 3 }] }
        expect: { errors: [] }
        untilMs: ";
        let queue = &play("", &format!("{rest}{until_ms}")).destinations["q"];
        assert_eq!((queue.current, queue.pending), counts);
    }
}

#[test]
fn tx_04_uncommitted_sends_of_a_killed_producer_have_failed() {
    play(
        "",
        "
        clients: { producers: [{ name: p, destination: q, count: 9, everyMs: 10, commitEvery: 3 }] }
        script: [{ atMs: 45, do: killClient, client: p }]
        expect: { producers: { p: { sent: 3, failed: 2 } }, destinations: { q: { current: 3, pending: 0 } } }
        ",
    );
}

#[test]
fn async_01_store_time_slows_only_persistent_blocking_sends() {
    play(
        "ms1: defaultStoreWriteMs: 10",
        "
        clients:
          producers:
            - { name: blocking, destination: q, count: 50, everyMs: 0 }
            - { name: volatile, destination: q, count: 50, everyMs: 0, deliveryMode: Non-Persistent }
            - { name: eager, destination: q, count: 50, everyMs: 0, async: true }
            - { name: batched, destination: q2, count: 50, everyMs: 0, commitEvery: 10 }
        untilMs: 30
        expect:
          producers: { blocking: { sent: 3 }, volatile: { sent: 50 }, eager: { sent: 50 } }
          destinations: { q2: { current: 30 } }
        ",
    );
}

#[test]
fn network_delay_is_paid_for_each_hop_there_and_back() {
    play(
        "networkDelayMs: 5",
        "
        clients:
          producers:
            - { name: inside, server: ms1, colocated: true, destination: q, count: 50, everyMs: 0 }
            - { name: near, server: ms1, destination: q, count: 50, everyMs: 0 }
            - { name: far, server: ms2, destination: q, count: 50, everyMs: 0 }
        untilMs: 100
        expect: { producers: { inside: { sent: 50 }, near: { sent: 10 }, far: { sent: 5 } } }
        ",
    );
}

#[test]
fn quo_04_blocked_sender_goes_at_the_consumers_pace_or_times_out() {
    play(
        "q: quota: cap; q2: quota: cap2; cap: messagesMaximum: 2; cap2: messagesMaximum: 2",
        "
        clients:
          producers:
            - { name: patient, destination: q, count: 10, everyMs: 0, sendTimeout: 1000 }
            - { name: hasty, destination: q2, count: 10, everyMs: 0 }
          consumers: [{ name: c, destination: q, workMs: 100 }]
        untilMs: 300
        expect:
          producers: { patient: { sent: 5, failed: 0 }, hasty: { sent: 2, failed: 8 } }
          errors: [{ client: hasty, exception: ResourceAllocationException, firstMs: 10, count: 8 }]
        ",
    );
}

#[test]
fn prod_09_report_counts_bytes_before_and_after_compression() {
    let report = play(
        "cf: defaultCompressionThreshold: 1000",
        "
        clients:
          producers:
            - { name: large, factory: cf, destination: q, count: 2, bodyBytes: 10000 }
            - { name: small, factory: cf, destination: q, count: 2, bodyBytes: 1000 }
            - { name: inside, factory: cf, destination: q, count: 2, bodyBytes: 10000, server: ms1, colocated: true }
        expect:
          producers: { large: { bodyBytes: 20000 }, small: { wireBytes: 2000 }, inside: { wireBytes: 20000 } }
        ",
    );
    // The body repeats one sentence of 81 bytes.
    assert!((2 * 50..2 * 250).contains(&report.producers["large"].wire_bytes));
}

#[test]
fn uow_02_producer_sends_whole_units() {
    play(
        "q: unitOfWorkHandlingPolicy: SingleMessageDelivery",
        "
        clients:
          producers: [{ name: p, destination: q, count: 7, unitOfWorkSize: 3 }]
          consumers: [{ name: c, destination: q }]
        expect: { consumers: { c: { delivered: 2 } }, destinations: { q: { received: 7, pending: 1 } } }
        ",
    );
}

/// The log of a loop that takes no time, which must still let the clock reach 100 ms.
fn survives_loop(settings: &str, consumers: &str) -> String {
    let clients =
        format!("clients: {{ producers: [{{ name: p, destination: q, count: 1 }}], consumers: [{consumers}] }}");
    let scenario = Scenario::parse(&(domain(settings) + &clients)).unwrap();
    let mut simulation = Simulation::new(scenario.into(), Interest::default());
    assert!(simulation.advance(100, 200_000), "the clock is stuck at {}", simulation.now_ms());
    simulation.report().log.concat()
}

#[test]
fn endless_poison_loop_stays_finite() {
    assert!(survives_loop("", "{ name: c, destination: q, failRate: 1 }").contains("endless loop"));
}

#[test]
fn ring_of_forwards_stays_finite() {
    let ring = "{ name: c, destination: q, forwardTo: q2 }, { name: d, destination: q2, forwardTo: q }";
    assert!(survives_loop("", ring).contains("endless loop"));
}

#[test]
fn ring_of_error_destinations_stays_finite() {
    let settings = "q: redeliveryLimit: 0, errorDestination: q2; q2: redeliveryLimit: 0, errorDestination: q";
    let ring = "{ name: c, destination: q, failRate: 1 }, { name: d, destination: q2, failRate: 1 }";
    assert!(survives_loop(settings, ring).contains("loop"));
}
