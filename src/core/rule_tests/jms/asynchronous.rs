//! ASYNC: sends with a completion listener.

use crate::rule_tests::fixture::*;

#[test]
fn async_01_callback_follows_the_call_without_waiting_for_commit() {
    let mut sim = Sim::new("");
    let producer = sim.producer(Transacted, "q");
    let ticket = blocked(sim.send_async(producer, "a"));
    assert!(sim.succeeded(ticket));
    assert!(
        matches!(sim.notices[..], [Notice::Completed { callback_of: Some(session), .. }] if session == producer.session)
    );
    assert_eq!(sim.counts("q"), (0, 1));
}

#[test]
fn async_01_callback_comes_once_the_message_is_stored() {
    let mut sim = Sim::new("ms1: defaultStoreWriteMs: 20");
    let producer = sim.producer(Auto, "q");
    let ticket = blocked(sim.send_async(producer, "a"));
    sim.until(19);
    assert_eq!(sim.outcome(ticket), None);
    sim.until(20);
    assert!(sim.succeeded(ticket));
    assert_eq!(sim.engine.records().len(), 1);
}

#[test]
fn async_02_early_error_is_thrown_and_a_late_one_goes_to_the_callback() {
    let mut sim = Sim::new("q: maximumMessageSize: 3; jms: messagesMaximum: 0");
    let producer = sim.producer(Auto, "q");
    refused!(sim, ResourceAllocation, sim.send_async(producer, "large"));
    sim.until(100);
    assert_eq!(sim.notices, []);
    let ticket = blocked(sim.send_async(producer, "a"));
    sim.until(110);
    assert_eq!((sim.outcome(ticket), sim.counts("q")), (Some(Err(Exception::ResourceAllocation)), (0, 0)));
}

#[test]
fn async_02_lost_confirmation_reports_failure_of_a_send_that_worked() {
    let mut sim = Sim::new("");
    let producer = sim.producer(Auto, "q");
    sim.engine.lose_next_confirmation(producer.connection).unwrap();
    let [lost, next] = ["a", "b"].map(|text| blocked(sim.send_async(producer, text)));
    assert_eq!(sim.outcome(lost), Some(Err(Exception::Jms)));
    assert!(sim.succeeded(next));
    assert_eq!(sim.empty("q"), "a b");
}

#[test]
fn async_03_que_02_later_sends_never_overtake_a_slow_one() {
    let mut sim = Sim::new("ms1: defaultStoreWriteMs: 20");
    let producer = sim.producer(Auto, "q");
    let slow = blocked(sim.send_async(producer, "a"));
    sim.set(producer, DeliveryMode(NON_PERSISTENT));
    let tickets = [slow, blocked(sim.send_async(producer, "b")), blocked(sim.try_send(producer, text("c")))];
    sim.until(20);
    let completed = sim
        .notices
        .iter()
        .filter_map(|notice| if let Notice::Completed { ticket, .. } = notice { Some(*ticket) } else { None });
    assert_eq!(completed.collect::<Vec<_>>(), tickets);
    assert_eq!(sim.empty("q"), "a b c");
}

type EndingCall = fn(&mut Engine, Peer, Caller) -> JmsResult<Reply<()>>;

/// Each with what it leaves of a transacted send.
const ENDINGS: [(EndingCall, &str); 5] = [
    (|engine, peer, caller| engine.commit(peer.session, caller), "a"),
    (|engine, peer, caller| engine.rollback(peer.session, caller), ""),
    (|engine, peer, caller| engine.close_producer(peer.producer, caller), ""),
    (|engine, peer, caller| engine.close_session(peer.session, caller), ""),
    (|engine, peer, caller| engine.close_connection(peer.connection, caller), ""),
];

#[test]
fn async_04_close_commit_and_rollback_wait_for_callbacks() {
    for (call, left) in ENDINGS {
        let mut sim = Sim::new("networkDelayMs: 5");
        let producer = sim.producer(Transacted, "q");
        let send = blocked(sim.send_async(producer, "a"));
        let ending = blocked(call(&mut sim.engine, producer, Application));
        sim.until(9);
        assert_eq!(sim.outcome(ending), None);
        sim.until(10);
        assert!(sim.succeeded(send) && sim.succeeded(ending));
        assert_eq!(sim.empty("q"), left);
    }
}

#[test]
fn async_04_callback_cannot_end_what_it_sent_with() {
    for (call, _) in ENDINGS {
        let mut sim = Sim::new("");
        let (own, other) = (sim.producer(Transacted, "q"), sim.producer(Transacted, "q"));
        sim.send(own, "a");
        refused!(sim, IllegalState, call(&mut sim.engine, own, Caller::Callback(own.session)));
        done(call(&mut sim.engine, other, Caller::Callback(own.session)));
    }
}
