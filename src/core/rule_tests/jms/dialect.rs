//! DIALECT: what a second consumer on a subscription gets in each edition of JMS.

use crate::engine::Dialect::{AltA, AltB, Draft, Final, Jms11};
use crate::engine::SecondConsumer::{Absent, Joins, OwnCopy, Refused};
use crate::rule_tests::fixture::*;

const DIALECTS: [Dialect; 5] = [Jms11, Draft, AltA, AltB, Final];
const TABLE: [(Method, [SecondConsumer; 5]); 5] = [
    (Method::Consumer, [OwnCopy; 5]),
    (Method::DurableSubscriber, [Refused, Joins, Refused, Refused, Refused]),
    (Method::DurableConsumer, [Absent, Joins, Joins, Refused, Refused]),
    (Method::SharedConsumer, [Absent, Joins, Joins, Joins, Joins]),
    (Method::SharedDurableConsumer, [Absent, Absent, Absent, Joins, Joins]),
];

fn cells() -> impl Iterator<Item = (Dialect, Method, SecondConsumer)> {
    TABLE
        .into_iter()
        .flat_map(|(method, row)| DIALECTS.into_iter().zip(row).map(move |(dialect, cell)| (dialect, method, cell)))
}

fn speaking(dialect: Dialect) -> Sim {
    let mut sim = Sim::new("");
    sim.engine.set_dialect(dialect);
    sim
}

/// Tries it, and judges by where a message goes.
fn second_consumer(dialect: Dialect, method: Method, same_session: bool) -> SecondConsumer {
    let mut sim = speaking(dialect);
    let session = sim.session_as(Some("app"), Auto);
    let first = match sim.subscribe(session, method) {
        Err(error) if error.exception == Exception::NoSuchMethod => return Absent,
        first => first.unwrap(),
    };
    let session = if same_session { session } else { sim.session_on(session.connection, Auto) };
    let second = match sim.subscribe(session, method) {
        Err(error) if error.exception == Exception::Jms => return Refused,
        second => second.unwrap(),
    };
    sim.put("t", "a b");
    match (&*sim.take(first, 1), &*sim.drain(second)) {
        ("a", "a b") => OwnCopy,
        ("a", "b") => Joins,
        other => panic!("{other:?}"),
    }
}

#[test]
fn dialect_01_table_holds_across_sessions_and_within_one() {
    for (dialect, method, cell) in cells() {
        for same_session in [false, true] {
            assert_eq!(second_consumer(dialect, method, same_session), cell, "{dialect:?} {method:?}");
        }
    }
}

#[test]
fn dialect_02_draft_lets_both_durable_methods_join_one_subscription() {
    let mut sim = speaking(Draft);
    let old = sim.durable(Auto);
    let new = sim.subscribe(old, Method::DurableConsumer).unwrap();
    sim.put("t", "a b");
    assert_eq!([sim.take(old, 1), sim.drain(new)], ["a", "b"]);
}

#[test]
fn dialect_03_alt_b_is_final_and_labelled_inferred() {
    for method in Method::ALL {
        assert_eq!(second_consumer(AltB, method, false), second_consumer(Final, method, false));
    }
    assert_eq!(DIALECTS.map(|dialect| dialect.label().contains("inferred")), [false, false, false, true, false]);
}

#[test]
fn dialect_04_only_refusing_methods_need_a_client_id() {
    for (dialect, method, cell) in cells() {
        let mut sim = speaking(dialect);
        let nameless = sim.session(Auto);
        match cell {
            Refused => refused!(sim, IllegalState, sim.subscribe(nameless, method)),
            Absent => refused!(sim, NoSuchMethod, sim.subscribe(nameless, method)),
            Joins | OwnCopy => assert!(sim.subscribe(nameless, method).is_ok(), "{dialect:?} {method:?}"),
        }
    }
}

#[test]
fn dialect_05_client_id_clashes_first_in_every_dialect() {
    for dialect in DIALECTS {
        let mut sim = speaking(dialect);
        sim.durable(Auto);
        let second = sim.connect().unwrap();
        refused!(sim, InvalidClientId, sim.engine.set_client_id(second, "app"));
    }
}

#[test]
fn dialect_05_alt_a_keeps_the_two_durable_methods_apart() {
    let mut sim = speaking(AltA);
    let old = sim.durable(Auto);
    sim.engine.close_consumer(old.consumer);
    refused!(sim, Jms, sim.subscribe(old, Method::DurableConsumer));
}

#[test]
fn dialect_05_absent_method_is_an_error_in_the_scenario() {
    let clients =
        "clients: { consumers: [{ name: c, destination: t, subscription: s, subscribeWith: createSharedConsumer }] }";
    let text = format!("{}dialect: '1.1'\n{clients}", domain(""));
    let refusal = crate::sim::run_text(&text).unwrap_err().to_string();
    assert!(refusal.contains("createSharedConsumer"), "{refusal}");
}
