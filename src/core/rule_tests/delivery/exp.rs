//! EXP: expiration scans and policies.

use crate::rule::Rule;
use crate::rule_tests::fixture::*;

fn expire_one(settings: &str) -> Sim {
    let mut sim = Sim::new(&format!("cf: defaultTimeToLive: 10; {settings}"));
    let content = with(with(text("a"), "region", Value::String("north".into())), "n", Value::Int(1));
    sim.put_content("q", Content { jms_type: Some("order".into()), ..content });
    sim.until(30_000);
    assert_eq!(sim.counts("q"), (0, 0));
    sim
}

#[test]
fn exp_01_discard_is_silent_even_with_an_error_destination() {
    for settings in ["q: errorDestination: dead", "q: errorDestination: dead, expirationPolicy: Discard"] {
        let mut sim = expire_one(settings);
        assert_eq!((sim.logged("ID:"), sim.counts("dead"), sim.engine.records()), (vec![], (0, 0), vec![]));
    }
}

#[test]
fn exp_01_log_names_the_id_and_the_chosen_fields() {
    for (fields, shown) in [
        ("", [false; 3]),
        ("JMSType, region", [true, true, false]),
        ("%header%", [true, false, false]),
        ("%properties%", [false, true, true]),
    ] {
        let lines =
            expire_one(&format!("q: expirationPolicy: Log, expirationLoggingPolicy: '{fields}'")).logged("ID:1");
        assert_eq!(lines.len(), 1);
        assert_eq!(["JMSType=order", "region=north", " n=1"].map(|field| lines[0].contains(field)), shown, "{lines:?}");
    }
}

#[test]
fn exp_02_redirect_keeps_the_content_and_applies_the_error_destinations_overrides() {
    for (overrides, expected) in [("", (0, 4)), ("dead: timeToLive: 500, priority: 1", (30_500, 1))] {
        let mut sim = expire_one(&format!("q: expirationPolicy: Redirect, errorDestination: dead; {overrides}"));
        sim.reload();
        let moved = sim.browse("dead");
        assert_eq!((&*texts(&moved), moved[0].content.properties.get("n")), ("a", Some(&Value::Int(1))));
        assert_eq!((moved[0].expiration_ms, moved[0].priority), expected);
    }
}

#[test]
fn exp_03_redirect_needs_an_error_destination() {
    assert_eq!(broken_rules("q: expirationPolicy: Redirect"), [Rule::EXP_3]);
}

#[test]
fn exp_04_expired_message_holds_resources_until_a_scan() {
    let mut sim = Sim::new("jms: expirationScanInterval: 2");
    sim.put_with("q", [TimeToLive(10)], "a");
    sim.put_with("q", [TimeToLive(2001)], "b");
    for (at_ms, held) in [(1999, 2), (2000, 1), (3999, 1), (4000, 0)] {
        sim.until(at_ms);
        assert_eq!(sim.view("q").quota_used.messages, held, "at {at_ms}");
    }
}

#[test]
fn exp_04_scans_go_on_after_a_restart_and_cover_subscriptions() {
    for fault in [Sim::restart, Sim::reload] {
        let mut sim = Sim::new("");
        sim.durable(Auto);
        sim.put_with("t", [TimeToLive(10)], "a");
        fault(&mut sim);
        sim.until(30_000);
        assert_eq!(sim.counts("t"), (0, 0));
    }
}

#[test]
fn exp_04_without_scans_only_a_delivery_attempt_finds_it() {
    let mut sim = Sim::new("jms: expirationScanInterval: 0");
    sim.put_with("q", [TimeToLive(10)], "a");
    sim.until(1_000_000);
    assert_eq!((sim.browse("q"), sim.counts("q")), (vec![], (1, 0)));
    assert_eq!((&*sim.empty("q"), sim.counts("q")), ("", (0, 0)));
}

#[test]
fn exp_04_held_message_waits_for_its_return_and_a_prefetched_one_is_not_delivered() {
    let mut sim = Sim::new("");
    sim.put_with("q", [TimeToLive(10)], "a b");
    let listener = sim.listener(Client, "q");
    assert_eq!(sim.heard(listener), "a");
    sim.until(60_000);
    assert_eq!(sim.counts("q"), (0, 2));
    sim.engine.end_listener(listener.session, false);
    assert_eq!((&*sim.heard(listener), sim.counts("q")), ("", (0, 1)));
    sim.close(listener);
    sim.until(90_000);
    assert_eq!(sim.counts("q"), (0, 0));
}
