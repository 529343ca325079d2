//! Delivery that surprises people: each test shows the symptom, and then the fix.

use crate::rule_tests::fixture::*;

fn counts(report: &crate::sim::Report, destination: &str) -> (u64, u64) {
    (report.destinations[destination].current, report.destinations[destination].pending)
}

#[test]
fn p04_idle_consumer_beside_waiting_work() {
    let rest = "
        clients:
          producers: [{ name: p, destination: q, count: 8, everyMs: 0 }]
          consumers:
            - { name: hung, factory: cf, destination: q, startMs: 10, workMs: 1000000 }
            - { name: healthy, factory: cf, destination: q, startMs: 20, workMs: 1 }
        untilMs: 1000
        expect: { errors: [] }";
    for (settings, completed, pending) in [("", 0, 8), ("cf: messagesMaximum: 1", 7, 1)] {
        let report = play(settings, rest);
        assert_eq!((report.consumers["healthy"].acknowledged, counts(&report, "q")), (completed, (0, pending)));
    }
}

#[test]
fn p06_poison_message_loops_for_ever() {
    let run = |settings: &str, until_ms: u64| {
        let rest = "
            clients:
              producers: [{ name: p, destination: q, count: 1 }]
              mdbs: [{ name: bean, targets: [ms1], destination: q, containerTransaction: true, failRate: 1, maxSuspendSeconds: 0 }]
            expect: { consumers: { bean: { acknowledged: 0 } } }
            untilMs: ";
        let report = play(settings, &format!("{rest}{until_ms}"));
        (report.consumers["bean"].delivered, counts(&report, "q"), counts(&report, "dead"))
    };
    let ((early, ..), (late, held, _)) = (run("", 100), run("", 200));
    assert!(early > 100 && late > early && held == (0, 1));
    let limited = "q: redeliveryLimit: 2, redeliveryDelay: 5000";
    let fixed = format!("{limited}, errorDestination: dead");
    assert_eq!(run(&fixed, 9999), (2, (0, 1), (0, 0)));
    assert_eq!(run(&fixed, 10_000), (3, (0, 0), (1, 0)));
    assert_eq!(run(limited, 10_000), (3, (0, 0), (0, 0)));
}

#[test]
fn p07_current_and_pending_do_not_overlap() {
    let mut sim = Sim::new("");
    sim.put("q", "a b c d e");
    sim.put_with("q", [TimeToDeliver(60_000)], "f");
    let consumer = sim.consumer(Client, "q");
    sim.take(consumer, 2);
    assert_eq!(sim.counts("q"), (3, 3));
    sim.acknowledge(consumer);
    assert_eq!(sim.counts("q"), (3, 1));
    sim.until(60_000);
    assert_eq!(sim.counts("q"), (4, 0));
}

#[test]
fn p08_priority_is_ignored() {
    let descending = "q: destinationKeys: [urgent]";
    let ascending = "q: destinationKeys: [key]; key: property: JMSPriority";
    for (settings, keeps_pace, order) in [
        ("", false, "A B C D"),
        (descending, false, "C A B D"),
        (ascending, false, "A B D C"),
        (descending, true, "A B C D"),
    ] {
        let mut sim = Sim::new(settings);
        let early = keeps_pace.then(|| sim.listener(Auto, "q"));
        for (body, priority) in [("A", 4), ("B", 4), ("C", 9), ("D", 4)] {
            sim.put_with("q", [Priority(priority)], body);
        }
        let listener = early.unwrap_or_else(|| sim.listener(Auto, "q"));
        assert_eq!(sim.hear_all(listener), order);
    }
}

#[test]
fn p10_client_id_in_use() {
    let rest = "
        clients:
          producers: [{ name: p, factory: FACTORY, destination: t, count: 10 }]
          consumers: [{ name: c, factory: cf, destination: t, subscription: s }]
        expect: { destinations: { t: { consumers: 1 } } }";
    for (factory, published, errors) in [("cf", 0, &["InvalidClientIDException"][..]), ("cf2", 10, &[])] {
        let report = play("cf: clientId: app", &rest.replace("FACTORY", factory));
        assert_eq!((report.producers["p"].sent, report.consumers["c"].acknowledged), (published, published));
        assert_eq!(report.errors.iter().map(|error| &error.exception).collect::<Vec<_>>(), errors);
    }
    let sharing = "
        clients:
          producers: [{ name: p, factory: cf, destination: t, count: 10 }]
          consumers:
            - { name: c, factory: cf, destination: t, subscription: s }
            - { name: d, factory: cf, destination: t, subscription: s }
        expect: { consumers: { c: { acknowledged: 5 }, d: { acknowledged: 5 } }, errors: [] }";
    play("cf: clientId: app, clientIdPolicy: Unrestricted, subscriptionSharingPolicy: Sharable", sharing);
}

#[test]
fn p12_selector_skips_a_message_that_plainly_matches() {
    let rest = "
        clients:
          producers: [{ name: p, destination: q, count: 3, properties: { amount: AMOUNT } }]
          consumers: [{ name: c, destination: q, selector: amount > 10 }]
        expect: { errors: [] }";
    for (amount, received) in [("'25.5'", 0), ("25.5", 3)] {
        let report = play("", &rest.replace("AMOUNT", amount));
        assert_eq!((report.consumers["c"].delivered, counts(&report, "q")), (received, (3 - received, 0)));
    }
}

#[test]
fn p13_subscriber_misses_what_was_published_while_it_was_away() {
    let plain: fn(&mut Sim) -> Peer = |sim| sim.consumer(Auto, "t");
    for (subscribe, held, later) in [(plain, 0, ""), (|sim| sim.durable(Auto), 6, "5 6 7 8 9 10")] {
        let mut sim = Sim::new("");
        let subscriber = subscribe(&mut sim);
        sim.put("t", "1 2 3 4");
        assert_eq!(sim.drain(subscriber), "1 2 3 4");
        sim.close(subscriber);
        sim.put("t", "5 6 7 8 9 10");
        assert_eq!(sim.counts("t"), (held, 0));
        let subscriber = subscribe(&mut sim);
        assert_eq!(sim.drain(subscriber), later);
    }
}
