//! QUO: quotas, blocked senders and the size limit.

use crate::rule_tests::fixture::*;

/// Whether a send that does not wait is accepted.
fn fits(sim: &mut Sim, to: &str, body: &str) -> bool {
    let producer = sim.producer(Auto, to);
    sim.set(producer, SendTimeout(0));
    let reply = sim.try_send(producer, text(body));
    reply.inspect_err(|error| assert_eq!(error.exception, Exception::ResourceAllocation)).is_ok()
}

fn waiting_send(sim: &mut Sim, body: &str) -> Ticket {
    let producer = sim.producer(Auto, "q");
    blocked(sim.try_send(producer, text(body)))
}

#[test]
fn quo_01_cap_may_be_reached_exactly() {
    for (limit, expected) in [
        ("messagesMaximum: 2", [true, true, false]),
        ("bytesMaximum: 4", [true, true, false]),
        ("bytesMaximum: 3", [true, false, false]),
        ("messagesMaximum: 0", [false; 3]),
        ("bytesMaximum: 0", [false; 3]),
        ("messagesMaximum: -1, bytesMaximum: -1", [true; 3]),
    ] {
        let mut sim = Sim::new(&format!("q: quota: cap; cap: {limit}"));
        assert_eq!([(); 3].map(|()| fits(&mut sim, "q", "ab")), expected, "{limit}");
    }
}

#[test]
fn quo_01_zero_bytes_admit_not_even_an_empty_message() {
    let mut sim = Sim::new("q: quota: cap; cap: bytesMaximum: 0");
    assert!(!fits(&mut sim, "q", ""));
}

#[test]
fn quo_01_pending_and_recovered_messages_count() {
    let mut sim = Sim::new("q: quota: cap; cap: messagesMaximum: 3");
    sim.put("q", "unacknowledged");
    sim.put_with("q", [TimeToDeliver(100)], "delayed");
    let (consumer, producer) = (sim.consumer(Client, "q"), sim.producer(Transacted, "q"));
    sim.drain(consumer);
    sim.send(producer, "uncommitted");
    assert!(!fits(&mut sim, "q", "a"));
    sim.reload();
    assert_eq!([(); 2].map(|()| fits(&mut sim, "q", "a")), [true, false]);
}

#[test]
fn quo_01_topic_message_counts_once_until_its_last_subscriber_finishes() {
    let mut sim = Sim::new("t: quota: cap; cap: messagesMaximum: 2");
    let subscribers = [(); 3].map(|()| sim.consumer(Auto, "t"));
    sim.put("t", "a b");
    for subscriber in subscribers {
        assert!(!fits(&mut sim, "t", "c"));
        sim.take(subscriber, 1);
    }
    assert!(fits(&mut sim, "t", "c"));
}

#[test]
fn quo_02_own_quota_replaces_the_jms_servers() {
    let mut sim = Sim::new("jms: messagesMaximum: 1; q: quota: cap; cap: messagesMaximum: 2");
    assert_eq!(["q", "q2", "q", "dead", "q"].map(|to| fits(&mut sim, to, "a")), [true, true, true, false, false]);
}

#[test]
fn quo_03_shared_quota_is_one_pool_on_each_jms_server() {
    for (shared, expected) in [(true, [true, false, false, true]), (false, [true; 4])] {
        let mut sim = Sim::new(&format!(
            "q: quota: cap; q2: quota: cap; dq: quota: cap; cap: messagesMaximum: 1, shared: {shared}"
        ));
        assert_eq!(["q", "q2", "jms@dq", "jms2@dq"].map(|to| fits(&mut sim, to, "a")), expected);
    }
}

#[test]
fn quo_04_send_waits_for_its_timeout_and_then_throws() {
    for (factory, own, timeout_ms) in
        [("", None, 10), ("cf: sendTimeout: 50", None, 50), ("cf: sendTimeout: 50", Some(70), 70)]
    {
        let mut sim = Sim::new(&format!("jms: messagesMaximum: 0; {factory}"));
        let producer = sim.producer(Auto, "q");
        own.into_iter().for_each(|ms| sim.set(producer, SendTimeout(ms)));
        let ticket = blocked(sim.try_send(producer, text("a")));
        sim.until(timeout_ms - 1);
        assert_eq!((sim.outcome(ticket), sim.view("q").blocked_senders.len()), (None, 1));
        sim.until(timeout_ms);
        assert_eq!(sim.outcome(ticket), Some(Err(Exception::ResourceAllocation)));
        sim.set(producer, SendTimeout(0));
        refused!(sim, ResourceAllocation, sim.try_send(producer, text("a")));
    }
}

#[test]
fn quo_04_waiting_sends_enter_in_turn_as_room_is_made() {
    let mut sim = Sim::new("jms: messagesMaximum: 1");
    sim.put("q", "a");
    let tickets = ["b", "c"].map(|body| waiting_send(&mut sim, body));
    assert_eq!(sim.empty("q"), "a b c");
    assert_eq!(tickets.map(|ticket| sim.succeeded(ticket)), [true; 2]);
}

#[test]
fn quo_05_only_preemptive_lets_a_small_send_pass() {
    for (policy, passes) in [("FIFO", false), ("Preemptive", true)] {
        for pool in ["q: quota: cap; cap: bytesMaximum: 5, policy:", "jms: bytesMaximum: 5, blockingSendPolicy:"] {
            let mut sim = Sim::new(&format!("{pool} {policy}"));
            sim.put("q", "abc");
            let large = waiting_send(&mut sim, "large");
            assert_eq!((fits(&mut sim, "q", "s"), sim.outcome(large)), (passes, None), "{pool} {policy}");
        }
    }
}

#[test]
fn quo_05_next_in_line_enters_when_the_first_gives_up() {
    let mut sim = Sim::new("jms: bytesMaximum: 2");
    waiting_send(&mut sim, "large");
    sim.until(5);
    let small = waiting_send(&mut sim, "s");
    sim.until(10);
    assert!(sim.succeeded(small));
}

#[test]
fn quo_06_lowering_keeps_raising_releases_and_switching_fails_waiters() {
    let mut sim = Sim::new("q: quota: cap; cap: messagesMaximum: 2");
    sim.put("q", "a b");
    sim.edit("q: quota: cap; cap: messagesMaximum: 1");
    let [first, second] = ["c", "d"].map(|body| waiting_send(&mut sim, body));
    sim.edit("q: quota: cap; cap: messagesMaximum: 3");
    assert_eq!((sim.succeeded(first), sim.outcome(second)), (true, None));
    sim.edit("q: quota: cap2");
    assert_eq!(sim.outcome(second), Some(Err(Exception::ResourceAllocation)));
    assert_eq!(sim.empty("q"), "a b c");
}

#[test]
fn quo_07_lower_size_limit_counts_body_properties_and_two_headers() {
    for (destination, server) in [(12, 99), (99, 12)] {
        let mut sim = Sim::new(&format!("q: maximumMessageSize: {destination}; jms: maximumMessageSize: {server}"));
        let producer = sim.producer(Auto, "q");
        sim.set(producer, unit("uncounted"));
        // 2 + 2 + 1 + 4 bytes beside the body.
        let message = |body| Content {
            correlation_id: Some("id".into()),
            jms_type: Some("ty".into()),
            reply_to: Some("q2".into()),
            ..with(text(body), "n", Value::Int(1))
        };
        done(sim.try_send(producer, message("abc")));
        refused!(sim, ResourceAllocation, sim.try_send(producer, message("abcd")));
    }
}

#[test]
fn quo_08_a_remote_client_cannot_send_more_than_the_server_s_max_message_size() {
    let rest = "
        clients: { producers: [{ name: p, destination: q, count: 1, bodyBytes: 10000000, server: ms2, MORE }] }
        expect: { producers: { p: { sent: SENT } } }";
    let more = "properties: { note: beyond the limit }";
    for (settings, producer, sent) in [
        ("", "priority: 4".to_owned(), 1),
        ("", more.to_owned(), 0),
        ("ms1: maxMessageSize: 20000000", more.to_owned(), 0),
        ("ms2: maxMessageSize: 20000000", more.to_owned(), 1),
        ("", format!("{more}, colocated: true"), 1),
    ] {
        let report = play(settings, &rest.replace("MORE", &producer).replace("SENT", &sent.to_string()));
        let named = report.errors.iter().filter(|error| {
            error.exception == "JMSException" && error.message.contains("MaxMessageSizeExceededException")
        });
        assert_eq!((report.producers["p"].failed, named.count() as u64), (1 - sent, 1 - sent), "{settings} {producer}");
    }
}

#[test]
fn quo_08_it_is_the_compressed_size_that_counts() {
    let mut sim = Sim::new("ms1: maxMessageSize: 4096");
    let (producer, body) = (sim.producer(Auto, "q"), "x".repeat(4097));
    refused!(sim, Jms, sim.try_send(producer, text(&body)));
    sim.set(producer, CompressionThreshold(0));
    assert_eq!(sim.send(producer, &body).size_bytes, 4097);
}

#[test]
fn quo_09_a_full_subscription_drops_its_first_waiting_message() {
    for settings in ["t: messagesLimitOverride: 2", "t: template: usual; usual: messagesLimitOverride: 2"] {
        let mut sim = Sim::new(settings);
        let (slow, quick) = (sim.durable(Auto), sim.consumer(Auto, "t"));
        for word in ["a", "b", "c", "d"] {
            sim.put("t", word);
            assert_eq!(sim.drain(quick), word);
        }
        assert_eq!((&*sim.drain(slow), sim.engine.ledger().lost[&Loss::SubscriptionFull]), ("c d", 2));
    }
}

#[test]
fn quo_09_what_a_consumer_holds_is_not_dropped() {
    let mut sim = Sim::new("t: messagesLimitOverride: 2");
    let subscriber = sim.durable(Client);
    sim.put("t", "a b");
    assert_eq!(sim.drain(subscriber), "a b");
    sim.put("t", "c d");
    sim.recover(subscriber);
    assert_eq!(sim.drain(subscriber), "a b d");
}
