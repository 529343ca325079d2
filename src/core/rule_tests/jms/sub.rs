//! SUB: the four kinds of subscription.

use crate::engine::Method::{DurableConsumer, DurableSubscriber, SharedConsumer, SharedDurableConsumer};
use crate::rule_tests::fixture::*;

/// A consumer on `s`, on a new connection without a client id.
fn join(sim: &mut Sim, method: Method) -> Peer {
    let session = sim.session(Auto);
    sim.subscribe(session, method).unwrap()
}

#[test]
fn sub_01_each_subscription_gets_what_matches_during_its_life() {
    let mut sim = Sim::new("");
    sim.put("t", "early");
    let (all, picky) = (sim.consumer(Auto, "t"), sim.selecting("t", "JMSPriority = 9"));
    sim.put("t", "a");
    sim.put_with("t", [Priority(9)], "b");
    assert_eq!([sim.drain(all), sim.drain(picky)], ["a b", "b"]);
    assert_eq!(sim.counts("t"), (0, 0));
}

#[test]
fn sub_01_consumers_of_one_subscription_take_turns() {
    let mut sim = Sim::new("");
    let pair = [(); 2].map(|()| join(&mut sim, SharedConsumer));
    pair.iter().for_each(|one| sim.engine.set_listener(one.consumer, true).unwrap());
    sim.put("t", "a b c");
    assert_eq!(pair.map(|one| sim.hear_all(one)), ["a c", "b"]);
}

#[test]
fn sub_02_unshared_subscription_ends_with_its_consumer() {
    let mut sim = Sim::new("");
    let first = sim.consumer(Auto, "t");
    sim.put("t", "a");
    let second = sim.consumer_on(first, "t");
    sim.engine.close_consumer(first.consumer);
    assert_eq!((sim.counts("t"), &*sim.drain(second)), ((0, 0), ""));
}

#[test]
fn sub_03_shared_subscription_ends_with_its_last_consumer() {
    let mut sim = Sim::new("");
    let [first, second] = [(); 2].map(|()| join(&mut sim, SharedConsumer));
    sim.put("t", "a b");
    sim.close(first);
    assert_eq!(sim.take(second, 1), "a");
    sim.close(second);
    let third = join(&mut sim, SharedConsumer);
    assert_eq!(sim.drain(third), "");
}

#[test]
fn sub_04_unshared_durable_needs_a_client_id_and_has_one_consumer() {
    for method in [DurableSubscriber, DurableConsumer] {
        let mut sim = Sim::new("");
        let (nameless, named) = (sim.session(Auto), sim.session_as(Some("app"), Auto));
        refused!(sim, IllegalState, sim.subscribe(nameless, method));
        let first = sim.subscribe(named, method).unwrap();
        refused!(sim, Jms, sim.subscribe(named, method));
        sim.engine.close_consumer(first.consumer);
        sim.subscribe(named, method).unwrap();
    }
}

#[test]
fn sub_05_durables_collect_without_consumers_and_keep_their_selector_through_a_reload() {
    for (client_id, method) in [(Some("app"), DurableConsumer), (None, SharedDurableConsumer)] {
        let mut sim = Sim::new("");
        let open = |sim: &mut Sim| {
            let (session, selector) = (sim.session_as(client_id, Auto), Selector::parse("JMSPriority = 4").unwrap());
            sim.consume(session, ConsumerRequest { selector, ..sim.subscription(method) }).unwrap()
        };
        let first = open(&mut sim);
        sim.close(first);
        sim.put("t", "a");
        sim.reload();
        sim.put("t", "b");
        sim.put_with("t", [Priority(1)], "unwanted");
        let again = open(&mut sim);
        assert_eq!(sim.drain(again), "a b");
    }
}

#[test]
fn sub_06_identity_is_name_and_client_id() {
    for method in [SharedConsumer, SharedDurableConsumer] {
        let mut sim = Sim::new("");
        let consumers = [Some("one"), Some("two"), None, None].map(|client_id| {
            let session = sim.session_as(client_id, Auto);
            sim.subscribe(session, method).unwrap()
        });
        sim.put("t", "a");
        assert_eq!(consumers.map(|consumer| sim.drain(consumer)), ["a", "a", "a", ""]);
    }
}

#[test]
fn sub_07_durable_kinds_share_a_name_space_even_when_idle() {
    for (first, second) in [(DurableConsumer, SharedDurableConsumer), (SharedDurableConsumer, DurableConsumer)] {
        let mut sim = Sim::new("");
        let session = sim.session_as(Some("app"), Auto);
        let open = sim.subscribe(session, first).unwrap();
        refused!(sim, Jms, sim.subscribe(session, second));
        sim.engine.close_consumer(open.consumer);
        sim.reload();
        let session = sim.session_as(Some("app"), Auto);
        refused!(sim, Jms, sim.subscribe(session, second));
        sim.subscribe(session, SharedConsumer).unwrap();
        assert_eq!(sim.view("t").backlogs.len(), 2);
    }
}

#[test]
fn sub_08_changed_request_is_refused_in_use_and_replaces_when_idle() {
    let changes: [fn(&Sim, &mut ConsumerRequest); 3] = [
        |sim, request| request.address = sim.address("t2"),
        |_, request| request.selector = Selector::parse("TRUE").unwrap(),
        |_, request| request.no_local = true,
    ];
    for change in changes {
        let mut sim = Sim::new("");
        let durable = sim.durable(Client);
        sim.put("t", "a b");
        let mut changed = sim.subscription(DurableSubscriber);
        change(&sim, &mut changed);
        refused!(sim, Jms, sim.consume(durable, changed.clone()));
        sim.take(durable, 1);
        sim.engine.close_consumer(durable.consumer);
        refused!(sim, Jms, sim.consume(durable, changed.clone()));
        sim.acknowledge(durable);
        let replaced = sim.consume(durable, changed).unwrap();
        assert_eq!((&*sim.drain(replaced), sim.counts("t"), sim.engine.records().len()), ("", (0, 0), 1));
    }
}

#[test]
fn sub_08_selectors_compare_as_text() {
    let mut sim = Sim::new("");
    let session = sim.session(Auto);
    let asking = |sim: &Sim, name: &str, selector| ConsumerRequest {
        name: Some(name.into()),
        selector: Selector::parse(selector).unwrap(),
        ..sim.subscription(SharedConsumer)
    };
    sim.consume(session, asking(&sim, "picky", "n = 1")).unwrap();
    sim.consume(session, asking(&sim, "picky", "n = 1")).unwrap();
    refused!(sim, Jms, sim.consume(session, asking(&sim, "picky", "n=1")));
    sim.subscribe(session, SharedConsumer).unwrap();
    sim.consume(session, asking(&sim, "s", "")).unwrap();
    assert_eq!(sim.view("t").backlogs.len(), 2);
}

#[test]
fn sub_09_no_local_excludes_the_own_connection_on_unshared_subscriptions_only() {
    for (destination, method, received) in [
        ("t", Method::Consumer, "foreign"),
        ("t", DurableConsumer, "foreign"),
        ("t", SharedConsumer, "own foreign"),
        ("t", SharedDurableConsumer, "own foreign"),
        ("q", Method::Consumer, "own foreign"),
    ] {
        let mut sim = Sim::new("");
        let session = sim.session_as(Some("app"), Auto);
        let request = ConsumerRequest { no_local: true, address: sim.address(destination), ..sim.subscription(method) };
        let (consumer, sibling) = (sim.consume(session, request).unwrap(), sim.session_on(session.connection, Auto));
        let producer = sim.producer_on(sibling, destination);
        sim.send(producer, "own");
        sim.put(destination, "foreign");
        assert_eq!(sim.drain(consumer), received, "{method:?} on {destination}");
    }
}

#[test]
fn sub_09_durable_no_local_excludes_every_connection_with_its_client_id() {
    let mut sim = Sim::new("");
    let request = |sim: &Sim| ConsumerRequest { no_local: true, ..sim.subscription(DurableConsumer) };
    let session = sim.session_as(Some("app"), Auto);
    sim.consume(session, request(&sim)).unwrap();
    sim.reload();
    let session = sim.session_as(Some("app"), Auto);
    let producer = sim.producer_on(session, "t");
    sim.send(producer, "own");
    sim.put("t", "foreign");
    let consumer = sim.consume(session, request(&sim)).unwrap();
    assert_eq!(sim.drain(consumer), "foreign");
}

#[test]
fn sub_10_unsubscribe_deletes_only_an_idle_durable_of_the_caller() {
    for (mode, settle) in [(Client, Sim::acknowledge as fn(&mut Sim, Peer)), (Transacted, Sim::commit)] {
        let mut sim = Sim::new("");
        let (durable, stranger) = (sim.durable(mode), sim.session_as(Some("other"), Auto));
        sim.put("t", "a b");
        refused!(sim, InvalidDestination, sim.engine.unsubscribe(durable.session, "unknown", None));
        refused!(sim, InvalidDestination, sim.engine.unsubscribe(stranger.session, "s", None));
        refused!(sim, Jms, sim.engine.unsubscribe(durable.session, "s", None));
        sim.take(durable, 1);
        sim.engine.close_consumer(durable.consumer);
        refused!(sim, Jms, sim.engine.unsubscribe(durable.session, "s", None));
        settle(&mut sim, durable);
        sim.engine.unsubscribe(durable.session, "s", None).unwrap();
        assert_eq!((sim.counts("t"), sim.engine.records()), ((0, 0), vec![]));
    }
}

#[test]
fn sub_11_names_and_temporary_topics() {
    let mut sim = Sim::new("");
    let session = sim.session_as(Some("app"), Auto);
    let named =
        |sim: &Sim, name: &str| ConsumerRequest { name: Some(name.into()), ..sim.subscription(DurableConsumer) };
    for name in ["a_B.9-x", "Zürich", &"é".repeat(128)] {
        sim.consume(session, named(&sim, name)).unwrap();
    }
    for name in ["", "a b", "a/b", &"n".repeat(129)] {
        refused!(sim, Jms, sim.consume(session, named(&sim, name)));
    }
    let address = sim.engine.create_temporary(session.session, true).unwrap();
    for method in [DurableConsumer, SharedDurableConsumer] {
        refused!(
            sim,
            InvalidDestination,
            sim.consume(session, ConsumerRequest { address, ..sim.subscription(method) })
        );
    }
}
