//! TX: local and two-phase transactions.

use crate::rule::Rule;
use crate::rule_tests::fixture::*;

const XA: &str = "cf: xaConnectionFactoryEnabled: true";

/// A session that has received `in` from q and sent `out` to q2.
fn relay(sim: &mut Sim, mode: SessionMode) -> Peer {
    sim.put("q", "in");
    let consumer = sim.consumer(mode, "q");
    let relay = sim.producer_on(consumer, "q2");
    assert_eq!(sim.drain(relay), "in");
    sim.send(relay, "out");
    relay
}

#[test]
fn tx_01_sends_are_invisible_even_to_their_session_until_commit() {
    let mut sim = Sim::new("");
    let producer = sim.producer(Transacted, "q");
    let both = sim.consumer_on(producer, "q");
    for text in ["a", "b"] {
        sim.send(both, text);
        assert_eq!(sim.drain(both), "");
        sim.commit(both);
        assert_eq!(sim.drain(both), text);
    }
}

#[test]
fn tx_02_commit_releases_the_sends_and_acknowledges_the_receipts() {
    let mut sim = Sim::new("");
    let relay = relay(&mut sim, Transacted);
    sim.commit(relay);
    sim.reload();
    assert_eq!([sim.empty("q"), sim.empty("q2")], ["", "out"]);
}

#[test]
fn tx_02_rollback_discards_the_sends_and_redelivers_the_receipts() {
    let mut sim = Sim::new("");
    let relay = relay(&mut sim, Transacted);
    sim.rollback(relay);
    assert_eq!(sim.receive(relay).unwrap().delivery_count, 2);
    sim.commit(relay);
    assert_eq!([sim.counts("q"), sim.counts("q2")], [(0, 0); 2]);
}

#[test]
fn tx_02_topic_fans_out_to_subscriptions_that_saw_both_send_and_commit() {
    let mut sim = Sim::new("");
    let (staying, leaving) = (sim.consumer(Auto, "t"), sim.consumer(Auto, "t"));
    let producer = sim.producer(Transacted, "t");
    sim.send(producer, "a");
    sim.close(leaving);
    let late = sim.consumer(Auto, "t");
    sim.send(producer, "b");
    sim.commit(producer);
    assert_eq!([sim.drain(staying), sim.drain(late)], ["a b", "b"]);
    assert_eq!(sim.counts("t"), (0, 0));
}

#[test]
fn tx_03_commit_and_rollback_need_a_transaction() {
    for mode in [Auto, Client, DupsOk] {
        let mut sim = Sim::new("");
        let session = relay(&mut sim, mode).session;
        refused!(sim, IllegalState, sim.engine.commit(session, Application));
        refused!(sim, IllegalState, sim.engine.rollback(session, Application));
    }
}

#[test]
fn tx_03_commit_rolls_back_when_part_of_the_work_was_lost() {
    let mut sim = Sim::new("");
    sim.server = "ms2";
    let near = sim.producer(Transacted, "jms2@dq");
    let far = sim.producer_on(near, "q");
    sim.send(near, "a");
    sim.send(far, "b");
    sim.restart();
    assert_eq!(sim.engine.commit(near.session, Application).unwrap_err().exception, Exception::TransactionRolledBack);
    assert_eq!([sim.counts("q"), sim.counts("jms2@dq")], [(0, 0); 2]);
    sim.send(near, "c");
    sim.commit(near);
    assert_eq!(sim.empty("jms2@dq"), "c");
}

#[test]
fn tx_04_close_crash_and_reload_roll_back() {
    let ends: [fn(&mut Sim, Peer); 4] = [
        Sim::close,
        |sim, relay| done(sim.engine.close_session(relay.session, Application)),
        |sim, _| sim.restart(),
        |sim, _| sim.reload(),
    ];
    for end in ends {
        let mut sim = Sim::new("");
        let relay = relay(&mut sim, Transacted);
        end(&mut sim, relay);
        assert_eq!(sim.counts("q2"), (0, 0));
        assert_eq!(sim.empty("q"), "in");
    }
}

#[test]
fn tx_04_retrying_a_commit_of_unknown_outcome_duplicates() {
    let mut sim = Sim::new("");
    let producer = sim.producer(Transacted, "q");
    sim.engine.lose_next_confirmation(producer.connection).unwrap();
    sim.send(producer, "a");
    assert_eq!(sim.engine.commit(producer.session, Application).unwrap_err().exception, Exception::Jms);
    sim.send(producer, "a");
    sim.commit(producer);
    assert_eq!(sim.empty("q"), "a a");
}

#[test]
fn tx_05_prepared_work_stays_in_doubt_through_a_crash() {
    for fault in [Sim::restart, Sim::reload] {
        for (commit, left) in [(true, ["", "out"]), (false, ["in", ""])] {
            let mut sim = Sim::new(XA);
            let relay = relay(&mut sim, Xa);
            sim.engine.xa_prepare(relay.session, "x1").unwrap();
            fault(&mut sim);
            assert_eq!(sim.engine.xa_recover(), ["x1".into()]);
            assert_eq!([sim.counts("q"), sim.counts("q2")], [(0, 1); 2]);
            sim.engine.xa_decide("x1", commit).unwrap();
            sim.reload();
            assert!(sim.engine.xa_recover().is_empty());
            assert_eq!([sim.empty("q"), sim.empty("q2")], left);
        }
    }
}

#[test]
fn tx_05_only_the_manager_ends_an_xa_transaction() {
    let mut sim = Sim::new(XA);
    let session = relay(&mut sim, Xa).session;
    refused!(sim, TransactionInProgress, sim.engine.commit(session, Application));
    refused!(sim, TransactionInProgress, sim.engine.rollback(session, Application));
    refused!(sim, Xa, sim.engine.xa_decide("x1", true));
    sim.engine.xa_prepare(session, "x1").unwrap();
    refused!(sim, Xa, sim.engine.xa_prepare(session, "x1"));
    sim.crash("ms1");
    refused!(sim, Xa, sim.engine.xa_decide("x1", true));
}

#[test]
fn tx_05_xa_needs_a_factory_that_enables_it() {
    let mut sim = Sim::new("");
    let plain = sim.session(Transacted);
    refused!(sim, Jms, sim.engine.create_session(plain.connection, Xa));
    refused!(sim, Xa, sim.engine.xa_prepare(plain.session, "x1"));
}

#[test]
fn tx_05_msg_11_prepared_publish_skips_later_subscriptions_after_a_reload() {
    let mut sim = Sim::new(XA);
    let producer = sim.producer(Xa, "t");
    sim.send(producer, "a");
    sim.engine.xa_prepare(producer.session, "x1").unwrap();
    sim.durable(Auto);
    sim.reload();
    sim.engine.xa_decide("x1", true).unwrap();
    let durable = sim.durable(Auto);
    assert_eq!(sim.drain(durable), "");
}

#[test]
fn tx_06_a_transaction_is_rolled_back_at_the_factory_s_timeout_and_its_commit_throws() {
    for (settings, timeout_ms) in
        [("", 3_600_000), ("cf: transactionTimeout: 0", 3_600_000), ("cf: transactionTimeout: 5", 5000)]
    {
        let mut sim = Sim::new(settings);
        sim.put("q", "a");
        let client = sim.consumer(Transacted, "q");
        let client = sim.producer_on(client, "q2");
        sim.until(100);
        assert_eq!(sim.drain(client), "a");
        sim.until(200);
        sim.send(client, "b");
        sim.until(100 + timeout_ms - 1);
        assert_eq!((sim.counts("q"), sim.counts("q2")), ((0, 1), (0, 1)));
        sim.until(100 + timeout_ms);
        assert_eq!((sim.counts("q"), sim.counts("q2"), sim.logged("transactionTimeout").len()), ((1, 0), (0, 0), 1));
        sim.send(client, "c");
        let error = sim.engine.commit(client.session, Application).unwrap_err();
        assert_eq!((error.exception, error.rule), (Exception::TransactionRolledBack, Rule::TX_6));
        sim.send(client, "d");
        sim.commit(client);
        assert_eq!(sim.empty("q2"), "d");
    }
}

#[test]
fn tx_06_each_transaction_has_the_whole_time() {
    let mut sim = Sim::new("cf: transactionTimeout: 5");
    let producer = sim.producer(Transacted, "q");
    for (word, commit_ms) in [("a", 4000), ("b", 8999)] {
        sim.send(producer, word);
        sim.until(commit_ms);
        sim.commit(producer);
    }
    sim.send(producer, "c");
    sim.until(8999 + 5000);
    assert_eq!(sim.counts("q"), (2, 0));
}

#[test]
fn tx_06_a_run_without_an_end_waits_only_for_a_short_timeout() {
    let rest = "
        script:
          - { atMs: 0, do: call, client: ann, method: lookup, factory: cf }
          - { atMs: 0, do: call, client: ann, method: lookup, destination: q }
          - { atMs: 0, do: call, client: ann, method: createContext, mode: Transacted }
          - { atMs: 0, do: call, client: ann, method: createProducer, as: sender }
          - { atMs: 0, do: call, client: ann, method: send, on: sender, text: a }
        expect: { errors: [] }";
    for (settings, pending) in [("", 1), ("cf: transactionTimeout: 5", 0)] {
        let report = play(settings, rest);
        assert_eq!((report.destinations["q"].pending, report.ledger["rolledBack"]), (pending, 1 - pending));
    }
}
