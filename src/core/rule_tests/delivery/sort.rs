//! SORT: destination keys.

use crate::rule::Rule;
use crate::rule_tests::fixture::*;

fn keyed(key: &str) -> Sim {
    Sim::new(&format!("q: destinationKeys: [key]; key: {key}"))
}

#[test]
fn sort_01_descending_id_is_last_in_first_out_through_a_reload() {
    for (order, expected) in [("Ascending", "a b c d e f g h i j k"), ("Descending", "k j i h g f e d c b a")] {
        let mut sim = keyed(&format!("property: JMSMessageID, sortOrder: {order}"));
        sim.put("q", "a b c d e f g h i j k");
        sim.reload();
        assert_eq!(sim.empty("q"), expected);
    }
}

#[test]
fn sort_02_keys_apply_in_order_and_ties_go_by_id() {
    let mut sim = Sim::new("q: destinationKeys: [urgent, key]; key: property: JMSType");
    for (body, priority, kind) in [("a", 4, "x"), ("b", 9, "y"), ("c", 4, "w"), ("d", 9, "x"), ("e", 4, "x")] {
        let producer = sim.producer(Auto, "q");
        sim.set(producer, Priority(priority));
        done(sim.try_send(producer, Content { jms_type: Some(kind.into()), ..text(body) }));
    }
    assert_eq!(sim.empty("q"), "d b c a e");
    assert_eq!(broken_rules("q: destinationKeys: [key, urgent]"), [Rule::SORT_2]);
}

#[test]
fn sort_03_property_is_read_as_the_key_type_and_missing_sorts_lowest() {
    for (key, values, expected) in [
        ("keyType: Int", "10 9 -3", "none -3 9 10"),
        ("keyType: Long, sortOrder: Descending", "9 -3 10", "10 9 -3 none"),
        ("keyType: String", "9 10 1", "none 1 10 9"),
        ("keyType: String, sortOrder: Descending", "a ab b", "b ab a none"),
        ("keyType: Double", "1e3 -0.5 2.5 -7", "none -7 -0.5 2.5 1e3"),
        ("keyType: Boolean", "true false", "none false true"),
    ] {
        let mut sim = keyed(&format!("property: n, {key}"));
        for value in values.split(' ') {
            sim.put_content("q", with(text(value), "n", Value::String(value.into())));
        }
        sim.put("q", "none");
        assert_eq!(sim.empty("q"), expected, "{key}");
    }
}

#[test]
fn sort_03_every_listed_header_is_a_key() {
    for header in [
        "JMSMessageID",
        "JMSTimestamp",
        "JMSCorrelationID",
        "JMSPriority",
        "JMSExpiration",
        "JMSType",
        "JMSDeliveryTime",
        "JMS_BEA_Size",
        "JMS_BEA_UnitOfOrder",
    ] {
        let mut sim = keyed(&format!("property: {header}, sortOrder: Descending"));
        for (rank, body) in [(1, "a"), (2, "bb")] {
            sim.until(rank);
            let producer = sim.producer(Auto, "q");
            [Priority(rank as i64), TimeToLive(100), unit(body)]
                .into_iter()
                .for_each(|option| sim.set(producer, option));
            done(sim.try_send(
                producer,
                Content { correlation_id: Some(body.into()), jms_type: Some(body.into()), ..text(body) },
            ));
        }
        assert_eq!(sim.empty("q"), "bb a", "{header}");
    }
}

#[test]
fn sort_03_redelivered_can_be_sorted_last() {
    let mut sim = keyed("property: JMSRedelivered");
    sim.put("q", "a b");
    let consumer = sim.consumer(Client, "q");
    sim.take(consumer, 1);
    sim.recover(consumer);
    assert_eq!(sim.drain(consumer), "b a");
}

#[test]
fn sort_03_edit_needs_a_restart() {
    let mut sim = Sim::new("");
    sim.edit("q: destinationKeys: [urgent]");
    sim.put("q", "a");
    sim.put_with("q", [Priority(9)], "b");
    assert_eq!(texts(&sim.browse("q")), "a b");
    sim.restart();
    assert_eq!(sim.empty("q"), "b a");
}

#[test]
fn sort_03_forwarded_message_sorts_by_arrival() {
    let mut sim = keyed("property: JMSMessageID");
    sim.put("q2", "older");
    sim.put("q", "newer");
    let (consumer, producer) = (sim.consumer(Auto, "q2"), sim.producer(Auto, "q"));
    let message = ClientMessage::received(sim.receive(consumer).unwrap(), "q2".into());
    done(sim.engine.forward(producer.producer, None, Some(&message), &Content::default(), false));
    assert_eq!(sim.empty("q"), "newer older");
}
