//! QUE: queues, browsers and temporary destinations.

use crate::rule_tests::fixture::*;

#[test]
fn que_01_ready_consumers_take_turns_in_creation_order() {
    let mut sim = Sim::new("");
    let listeners = [(); 3].map(|()| sim.listener(Auto, "q"));
    sim.put("q", "a b c d e f g");
    assert_eq!(listeners.map(|listener| sim.hear_all(listener)), ["a d g", "b e", "c f"]);
}

#[test]
fn que_01_a_backlog_is_dealt_out_in_turn_too() {
    let mut sim = Sim::new("q: consumptionPausedAtStartup: true");
    let listeners = [(); 2].map(|()| sim.listener(Auto, "q"));
    sim.put("q", "a b c d e");
    sim.pause("q", crate::domain::Operation::Consumption, false);
    assert_eq!(listeners.map(|listener| sim.hear_all(listener)), ["a c e", "b d"]);
}

#[test]
fn que_01_unselected_messages_wait_without_blocking_others() {
    let mut sim = Sim::new("");
    sim.put_with("q", [Priority(1)], "a");
    let picky = sim.selecting("q", "JMSPriority = 4");
    sim.put("q", "b");
    assert_eq!([sim.drain(picky), sim.empty("q")], ["b", "a"]);
}

#[test]
fn que_02_redelivered_message_keeps_its_place() {
    let mut sim = Sim::new("");
    sim.put("q", "a b c d");
    let (first, second) = (sim.consumer(Transacted, "q"), sim.consumer(Transacted, "q"));
    assert_eq!([sim.take(first, 1), sim.take(second, 1), sim.take(first, 1)], ["a", "b", "c"]);
    sim.rollback(second);
    sim.rollback(first);
    assert_eq!(sim.empty("q"), "a b c d");
}

#[test]
fn que_03_browser_lists_what_could_be_delivered_even_while_stopped() {
    let mut sim = Sim::new("q: destinationKeys: [urgent]");
    sim.put("q", "held a");
    let consumer = sim.consumer(Client, "q");
    sim.take(consumer, 1);
    sim.put_with("q", [TimeToDeliver(5)], "later");
    sim.put_with("q", [Priority(9)], "b");
    let (stopped, queue) = (sim.connect().unwrap(), sim.address("q"));
    let session = sim.session_on(stopped, Auto).session;
    for (selector, listed) in [("", "b a"), ("JMSPriority < 9", "a")] {
        let selector = Selector::parse(selector).unwrap();
        assert_eq!(texts(&sim.engine.browse(session, queue, selector.as_ref()).unwrap().1), listed);
    }
    assert_eq!(sim.counts("q"), (2, 2));
    refused!(sim, InvalidDestination, sim.engine.browse(session, sim.address("t"), None));
}

#[test]
fn que_03_uoo_05_browser_keeps_a_units_order() {
    let mut sim = Sim::new("q: destinationKeys: [urgent]");
    sim.put_with("q", [unit("u"), Priority(1)], "a");
    sim.put_with("q", [unit("u"), Priority(9)], "b");
    sim.put("q", "c");
    assert_eq!(texts(&sim.browse("q")), "c a b");
    assert_eq!(sim.empty("q"), "c a b");
}

fn temporary(sim: &mut Sim, owner: Peer, is_topic: bool) -> String {
    let address = sim.engine.create_temporary(owner.session, is_topic).unwrap();
    sim.engine.topology().name_of(address).to_string()
}

#[test]
fn que_04_anyone_sends_to_a_temporary_but_only_its_connection_consumes() {
    for is_topic in [false, true] {
        let mut sim = Sim::new("");
        let (owner, stranger) = (sim.session(Auto), sim.session(Auto));
        let name = temporary(&mut sim, owner, is_topic);
        refused!(sim, InvalidDestination, sim.consume(stranger, ConsumerRequest::of(sim.address(&name))));
        let sibling = sim.session_on(owner.connection, Auto);
        let sibling = sim.consumer_on(sibling, &name);
        sim.put(&name, "a");
        assert_eq!(sim.engine.records(), []);
        assert_eq!(sim.drain(sibling), "a");
    }
}

#[test]
fn que_05_temporary_cannot_be_deleted_under_a_consumer() {
    let mut sim = Sim::new("");
    let owner = sim.session(Auto);
    let name = temporary(&mut sim, owner, false);
    let (address, consumer) = (sim.address(&name), sim.consumer_on(owner, &name));
    refused!(sim, Jms, sim.engine.delete_temporary(address));
    sim.engine.close_consumer(consumer.consumer);
    sim.engine.delete_temporary(address).unwrap();
    refused!(sim, InvalidDestination, sim.engine.delete_temporary(address));
    refused!(sim, InvalidDestination, sim.consume(owner, ConsumerRequest::of(address)));
    refused!(sim, InvalidDestination, sim.engine.delete_temporary(sim.address("q")));
}

#[test]
fn que_05_temporary_ends_with_its_connection_not_its_session() {
    let mut sim = Sim::new("");
    let owner = sim.session(Auto);
    let name = temporary(&mut sim, owner, false);
    let (producer, uncommitted) = (sim.producer(Auto, &name), sim.producer(Transacted, &name));
    done(sim.engine.close_session(owner.session, Application));
    sim.send(producer, "a");
    sim.send(uncommitted, "b");
    sim.close(owner);
    refused!(sim, InvalidDestination, sim.try_send(producer, text("c")));
    assert_eq!(
        sim.engine.commit(uncommitted.session, Application).unwrap_err().exception,
        Exception::TransactionRolledBack
    );
}

#[test]
fn que_06_reply_never_comes_inside_the_requesting_transaction() {
    let mut sim = Sim::new("");
    let requester = sim.producer(Transacted, "q");
    let name = temporary(&mut sim, requester, false);
    let (requester, responder) = (sim.consumer_on(requester, &name), sim.consumer(Auto, "q"));
    let asked = done(sim.try_send(requester, Content { reply_to: Some(name.into()), ..text("ask") })).message;
    let wait = blocked(sim.engine.receive(requester.consumer, Wait::Ms(100)));
    assert_eq!(sim.receive(responder), None);
    sim.until(100);
    assert_eq!(sim.outcome(wait), Some(Ok(Outcome::Received(None))));
    sim.commit(requester);
    let seen = sim.receive(responder).unwrap();
    let answer = Content { correlation_id: Some(seen.id.to_string().into()), ..text("answer") };
    sim.put_content(seen.content.reply_to.as_ref().unwrap(), answer);
    assert_eq!(sim.receive(requester).unwrap().content.correlation_id, Some(asked.id.to_string().into()));
}
