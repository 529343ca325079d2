//! CON: client ids, and starting, stopping and closing connections.

use crate::rule_tests::fixture::*;

#[test]
fn con_01_client_id_must_be_the_first_action() {
    let mut sim = Sim::new("cf2: clientId: configured");
    let [with_session, started, named] = [(); 3].map(|()| sim.connect().unwrap());
    sim.session_on(with_session, Auto);
    sim.engine.start_connection(started).unwrap();
    sim.engine.set_client_id(named, "first").unwrap();
    sim.factory = "cf2";
    let configured = sim.connect().unwrap();
    for (connection, kept) in
        [(with_session, None), (started, None), (named, Some("first")), (configured, Some("configured"))]
    {
        refused!(sim, IllegalState, sim.engine.set_client_id(connection, "late"));
        assert_eq!(sim.engine.client_id(connection).unwrap().as_deref(), kept);
    }
}

#[test]
fn con_02_client_id_is_held_across_the_cluster_until_close() {
    let mut sim = Sim::new("");
    let holder = sim.session_as(Some("app"), Auto);
    sim.server = "ms2";
    let rival = sim.connect().unwrap();
    refused!(sim, InvalidClientId, sim.engine.set_client_id(rival, "app"));
    sim.close(holder);
    sim.engine.set_client_id(rival, "app").unwrap();
}

#[test]
fn con_03_new_connection_sends_but_gets_nothing_until_start() {
    let mut sim = Sim::new("");
    let connection = sim.connect().unwrap();
    let [receiver, listener] = [(); 2].map(|()| {
        let session = sim.session_on(connection, Auto);
        sim.consumer_on(session, "t")
    });
    sim.engine.set_listener(listener.consumer, true).unwrap();
    let producer = sim.producer_on(receiver, "t");
    sim.send(producer, "a");
    assert_eq!([sim.drain(receiver), sim.heard(listener)], ["", ""]);
    sim.engine.start_connection(connection).unwrap();
    assert_eq!([sim.drain(receiver), sim.heard(listener)], ["a", "a"]);
}

#[test]
fn con_04_stop_waits_for_the_listener_and_then_holds_deliveries() {
    let mut sim = Sim::new("");
    sim.put("q", "a b");
    let listener = sim.listener(Auto, "q");
    assert_eq!(sim.heard(listener), "a");
    let stop = blocked(sim.engine.stop_connection(listener.connection, Application));
    assert_eq!(sim.outcome(stop), None);
    sim.engine.end_listener(listener.session, false);
    assert!(sim.succeeded(stop));
    done(sim.engine.stop_connection(listener.connection, Application));
    assert_eq!(sim.heard(listener), "");
    sim.engine.start_connection(listener.connection).unwrap();
    sim.engine.start_connection(listener.connection).unwrap();
    assert_eq!(sim.hear_all(listener), "b");
}

#[test]
fn con_04_timed_receive_runs_out_while_stopped() {
    let mut sim = Sim::new("");
    let consumer = sim.consumer(Auto, "q");
    let wait = blocked(sim.engine.receive(consumer.consumer, Wait::Ms(50)));
    done(sim.engine.stop_connection(consumer.connection, Application));
    sim.put("q", "a");
    sim.until(49);
    assert_eq!(sim.outcome(wait), None);
    sim.until(50);
    assert_eq!((sim.outcome(wait), sim.counts("q")), (Some(Ok(Outcome::Received(None))), (1, 0)));
}

#[test]
fn con_05_close_waits_for_listeners_and_ends_blocked_receives_with_null() {
    let mut sim = Sim::new("");
    sim.put("q", "a b");
    let listener = sim.listener(Auto, "q");
    let sibling = sim.session_on(listener.connection, Auto);
    let receiver = sim.consumer_on(sibling, "q2");
    let wait = blocked(sim.engine.receive(receiver.consumer, Wait::Forever));
    assert_eq!(sim.heard(listener), "a");
    let close = blocked(sim.engine.close_connection(listener.connection, Application));
    assert_eq!(sim.outcome(close), None);
    sim.engine.end_listener(listener.session, false);
    assert!(sim.succeeded(close));
    assert_eq!(sim.outcome(wait), Some(Ok(Outcome::Received(None))));
    assert_eq!(sim.empty("q"), "b");
}

#[test]
fn con_05_use_after_close_is_illegal_but_closing_again_is_not() {
    let mut sim = Sim::new("");
    sim.put("q", "a");
    let consumer = sim.consumer(Client, "q");
    let closed = sim.producer_on(consumer, "q");
    sim.drain(closed);
    sim.close(closed);
    refused!(sim, IllegalState, sim.engine.acknowledge(closed.session));
    refused!(sim, IllegalState, sim.engine.recover(closed.session));
    refused!(sim, IllegalState, sim.engine.receive(closed.consumer, Wait::No));
    refused!(sim, IllegalState, sim.engine.set_listener(closed.consumer, true));
    refused!(sim, IllegalState, sim.try_send(closed, text("b")));
    refused!(sim, IllegalState, sim.engine.create_producer(closed.session, None));
    refused!(sim, IllegalState, sim.engine.create_session(closed.connection, Auto));
    refused!(sim, IllegalState, sim.engine.start_connection(closed.connection));
    refused!(sim, IllegalState, sim.engine.stop_connection(closed.connection, Application));
    sim.close(closed);
    done(sim.engine.close_session(closed.session, Application));
    done(sim.engine.close_producer(closed.producer, Application));
    sim.engine.close_consumer(closed.consumer);
}

#[test]
fn con_06_listener_may_close_only_its_consumer() {
    let mut sim = Sim::new("");
    sim.put("q", "a b");
    let (listener, other) = (sim.listener(Auto, "q"), sim.session(Auto));
    assert_eq!(sim.heard(listener), "a");
    let caller = Caller::Listener(listener.session);
    refused!(sim, IllegalState, sim.engine.stop_connection(listener.connection, caller));
    refused!(sim, IllegalState, sim.engine.close_connection(listener.connection, caller));
    refused!(sim, IllegalState, sim.engine.close_session(listener.session, caller));
    done(sim.engine.close_connection(other.connection, caller));
    sim.engine.close_consumer(listener.consumer);
    sim.engine.end_listener(listener.session, false);
    assert_eq!([sim.heard(listener), sim.empty("q")], ["", "b"]);
}

#[test]
fn con_07_session_runs_one_listener_at_a_time() {
    let mut sim = Sim::new("");
    let first = sim.listener(Auto, "q");
    let second = sim.consumer_on(first, "q2");
    refused!(sim, IllegalState, sim.engine.receive(second.consumer, Wait::No));
    sim.engine.set_listener(second.consumer, true).unwrap();
    sim.put("q", "a");
    sim.put("q2", "b");
    assert_eq!(sim.heard(first), "a");
    sim.engine.end_listener(first.session, false);
    assert_eq!(sim.heard(first), "b");
}

#[test]
fn con_07_lost_connection_goes_to_the_exception_listener() {
    let mut sim = Sim::new("");
    let idle = sim.session(Auto);
    sim.crash("ms1");
    sim.settle();
    assert!(
        matches!(sim.notices[..], [Notice::ConnectionLost { connection, .. }, ..] if connection == idle.connection)
    );
}
