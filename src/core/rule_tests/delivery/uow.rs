//! UOW: unit-of-work.

use crate::rule_tests::fixture::*;

const TERMINAL: &str = "q: unitOfWorkHandlingPolicy: SingleMessageDelivery";

/// Its text is the unit's name and its number.
fn part(name: &str, number: i32, is_end: bool) -> Content {
    let named = with(text(&format!("{name}{number}")), "JMS_BEA_UnitOfWork", Value::String(name.into()));
    let numbered = with(named, "JMS_BEA_UnitOfWorkSequenceNumber", Value::Int(number));
    if is_end { with(numbered, "JMS_BEA_IsUnitOfWorkEnd", Value::Boolean(true)) } else { numbered }
}

#[test]
fn uow_01_without_the_name_the_other_properties_are_ignored() {
    let mut sim = Sim::new(TERMINAL);
    sim.put_content("q", with(text("a"), "JMS_BEA_UnitOfWorkSequenceNumber", Value::Int(0)));
    assert_eq!(sim.empty("q"), "a");
}

#[test]
fn uow_01_uow_02_parts_from_several_producers_come_as_one_message_in_sequence() {
    let mut sim = Sim::new(TERMINAL);
    sim.put_content("q", part("w", 3, true));
    sim.put_content("q", part("w", 1, false));
    sim.put_content("q", part("x", 1, true));
    sim.put("q", "plain");
    assert_eq!(sim.empty("q"), "[x1] plain");
    sim.reload();
    sim.put_content("q", part("w", 2, false));
    sim.reload();
    let whole = sim.browse("q").remove(0);
    assert_eq!(ClientMessage::received(whole, "q".into()).kind(), crate::jms::BodyKind::Object);
    assert_eq!(sim.empty("q"), "[w1 w2 w3]");
}

#[test]
fn uow_02_pass_through_delivers_parts_as_they_come() {
    let mut sim = Sim::new("");
    sim.put_content("q", part("w", 2, true));
    sim.put_content("q", part("w", 0, false));
    assert_eq!(sim.empty("q"), "w2 w0");
}

#[test]
fn uow_02_unit_waits_for_an_uncommitted_part() {
    let mut sim = Sim::new(TERMINAL);
    let producer = sim.producer(Transacted, "q");
    done(sim.try_send(producer, part("w", 1, false)));
    sim.put_content("q", part("w", 2, true));
    sim.rollback(producer);
    done(sim.try_send(producer, part("w", 1, false)));
    assert_eq!(sim.empty("q"), "");
    sim.commit(producer);
    assert_eq!(sim.empty("q"), "[w1 w2]");
}

#[test]
fn uow_03_terminal_destination_refuses_bad_parts() {
    let mut sim = Sim::new(TERMINAL);
    let producer = sim.producer(Auto, "q");
    refused!(
        sim,
        BadSequenceNumber,
        sim.try_send(producer, with(text("a"), "JMS_BEA_UnitOfWork", Value::String("w".into())))
    );
    refused!(sim, BadSequenceNumber, sim.try_send(producer, part("w", 0, false)));
    done(sim.try_send(producer, part("w", 3, true)));
    refused!(sim, DuplicateSequenceNumber, sim.try_send(producer, part("w", 3, false)));
    refused!(sim, OutOfSequenceRange, sim.try_send(producer, part("w", 4, false)));
    refused!(sim, OutOfSequenceRange, sim.try_send(producer, part("w", 2, true)));
}

#[test]
fn uow_04_incomplete_unit_expires_from_its_first_part_under_the_policy() {
    let mut sim = Sim::new(&format!(
        "{TERMINAL}, incompleteWorkExpirationTime: 100, expirationPolicy: Redirect, errorDestination: dead"
    ));
    sim.put_content("q", part("w", 1, false));
    sim.until(60);
    sim.put_content("q", part("w", 2, false));
    sim.put_content("q", part("x", 1, false));
    for (at_ms, moved) in [(99, ""), (100, "w1 w2"), (159, ""), (160, "x1")] {
        sim.until(at_ms);
        assert_eq!(sim.empty("dead"), moved, "at {at_ms}");
    }
}

#[test]
fn uow_04_by_default_parts_wait_for_ever() {
    let mut sim = Sim::new(TERMINAL);
    sim.put_content("q", part("w", 1, false));
    sim.until(1_000_000_000);
    assert_eq!(sim.counts("q"), (0, 1));
}

#[test]
fn uow_05_unit_of_order_and_unit_of_work_do_not_mix() {
    let mut sim = Sim::new("");
    let producer = sim.producer(Auto, "q");
    sim.set(producer, unit("u"));
    refused!(sim, Jms, sim.try_send(producer, part("w", 1, true)));
}

#[test]
fn uow_02_a_finished_unit_that_is_forwarded_is_no_part_again() {
    for parts in [1, 3] {
        let mut sim = Sim::new(TERMINAL);
        (1..=parts).for_each(|number| _ = sim.put_content("q", part("w", number, number == parts)));
        let client = sim.consumer(Auto, "q");
        let client = sim.producer_on(client, "q");
        let whole = sim.receive(client).unwrap();
        done(sim.engine.forward_unchanged(client.producer, None, &whole, &Content::default()));
        assert_eq!(sim.drain(client), texts([&whole]));
    }
}
