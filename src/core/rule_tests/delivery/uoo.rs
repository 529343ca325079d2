//! UOO: unit-of-order.

use crate::rule_tests::fixture::*;

fn unit_of(message: Message) -> Option<String> {
    message.content.unit_of_order.as_deref().map(str::to_owned)
}

/// The member of dq that takes a message of this unit.
fn home(sim: &mut Sim, name: &str) -> Result<String, Exception> {
    let producer = sim.producer(Auto, "dq");
    sim.set(producer, unit(name));
    let reply = sim.try_send(producer, text(name)).map_err(|error| error.exception)?;
    Ok(sim.engine.topology().members[done(Ok(reply)).member].name.to_string())
}

#[test]
fn uoo_01_name_tags_later_messages_until_cleared() {
    let mut sim = Sim::new("cf: defaultUnitOfOrder: house");
    let producer = sim.producer(Auto, "q");
    assert_eq!(unit_of(sim.send(producer, "a")).as_deref(), Some("house"));
    let [named, cleared, generated, again] = [unit("u"), UnitOfOrder(None), GeneratedUnitOfOrder, GeneratedUnitOfOrder]
        .map(|option| {
            sim.set(producer, option);
            let tag = unit_of(sim.send(producer, "a"));
            assert_eq!(sim.engine.send_options(producer.producer).unwrap().unit_of_order.as_deref(), tag.as_deref());
            tag
        });
    assert_eq!((named.as_deref(), cleared), (Some("u"), None));
    assert_ne!(generated.clone().unwrap(), again.unwrap());
    sim.reload();
    assert_ne!(unit_of(sim.put_with("q", [GeneratedUnitOfOrder], "a")), generated);
}

#[test]
fn uoo_01_old_server_has_no_unit_of_order() {
    let mut sim = Sim::new("ms1: oldRelease: true");
    let producer = sim.producer(Auto, "q").producer;
    for option in [unit("u"), GeneratedUnitOfOrder] {
        refused!(sim, UnsupportedOperation, sim.engine.set_producer_option(producer, option));
    }
}

#[test]
fn uoo_02_factory_generates_a_name_for_each_session() {
    let mut sim = Sim::new("cf: defaultUnitOfOrder: .System");
    let first = sim.producer(Auto, "q");
    let other_session = sim.session_on(first.connection, Auto);
    let producers = [first, sim.producer_on(first, "q"), sim.producer_on(other_session, "q")];
    let [first, sibling, other] = producers.map(|producer| unit_of(sim.send(producer, "a")).unwrap());
    assert!(first == sibling && first != other);
}

#[test]
fn uoo_02_destination_puts_untagged_arrivals_in_one_unit() {
    let mut sim = Sim::new("q: defaultUnitOfOrder: true");
    sim.put("q", "a");
    sim.reload();
    sim.put("q", "b");
    sim.put_with("q", [unit("own")], "c");
    let holder = sim.consumer(Client, "q");
    assert_eq!([sim.take(holder, 1), sim.empty("q")], ["a", "c"]);
}

#[test]
fn uoo_03_uoo_04_unit_stays_with_its_session_until_that_settles() {
    type EndOfHolding = fn(&mut Sim, Peer);
    let endings: [(_, EndOfHolding, _); 5] = [
        (Client, Sim::acknowledge, "c"),
        (Transacted, Sim::commit, "c"),
        (Client, Sim::recover, "a b c"),
        (Transacted, Sim::rollback, "a b c"),
        (Client, |sim, _| sim.reload(), "a b c"),
    ];
    for (mode, settle, rest) in endings {
        let mut sim = Sim::new("");
        for body in ["a", "b", "c"] {
            sim.put_with("q", [unit("u")], body);
        }
        sim.put_with("q", [unit("v")], "other");
        let holder = sim.consumer(mode, "q");
        assert_eq!([sim.take(holder, 1), sim.empty("q"), sim.take(holder, 1)], ["a", "other", "b"]);
        settle(&mut sim, holder);
        assert_eq!(sim.empty("q"), rest);
    }
}

#[test]
fn uoo_03_prepared_transaction_holds_the_unit_through_a_reload() {
    let mut sim = Sim::new("cf: xaConnectionFactoryEnabled: true");
    sim.put_with("q", [unit("u")], "a b");
    let holder = sim.consumer(Xa, "q");
    sim.take(holder, 1);
    sim.engine.xa_prepare(holder.session, "x1").unwrap();
    assert_eq!(sim.drain(holder), "");
    sim.reload();
    assert_eq!(sim.empty("q"), "");
    sim.engine.xa_decide("x1", true).unwrap();
    assert_eq!(sim.empty("q"), "b");
}

#[test]
fn uoo_04_failure_in_a_listener_lets_nothing_in_the_pipeline_overtake() {
    let mut sim = Sim::new("q: redeliveryDelay: 10");
    sim.put_with("q", [unit("u")], "a b c");
    let listener = sim.listener(Transacted, "q");
    assert_eq!(sim.heard(listener), "a");
    sim.rollback(listener);
    sim.engine.end_listener(listener.session, false);
    assert_eq!(sim.heard(listener), "");
    sim.until(10);
    assert_eq!(sim.hear_all(listener), "a b c");
}

#[test]
fn uoo_05_uncommitted_head_blocks_its_unit() {
    for (end, expected) in [(Sim::commit as fn(&mut Sim, Peer), "a b"), (Sim::rollback, "b")] {
        let mut sim = Sim::new("");
        let producer = sim.producer(Transacted, "q");
        sim.set(producer, unit("u"));
        sim.send(producer, "a");
        sim.put_with("q", [unit("u")], "b");
        assert_eq!(sim.empty("q"), "");
        end(&mut sim, producer);
        assert_eq!(sim.empty("q"), expected);
    }
}

#[test]
fn uoo_05_delayed_head_blocks_and_keys_never_reorder_a_unit() {
    let mut sim = Sim::new("q: destinationKeys: [urgent]");
    sim.put_with("q", [unit("u"), TimeToDeliver(10)], "a");
    sim.put_with("q", [unit("u"), Priority(9)], "b");
    sim.reload();
    assert_eq!(sim.empty("q"), "");
    sim.until(10);
    assert_eq!(sim.empty("q"), "a b");
}

#[test]
fn uoo_05_unselected_head_blocks_until_it_expires() {
    let mut sim = Sim::new("");
    sim.put_with("q", [unit("u"), Priority(1), TimeToLive(10)], "a");
    sim.put_with("q", [unit("u")], "b");
    let picky = sim.selecting("q", "JMSPriority = 4");
    assert_eq!(sim.drain(picky), "");
    sim.until(30_000);
    assert_eq!(sim.drain(picky), "b");
}

#[test]
fn uoo_05_error_move_unblocks_the_unit() {
    let mut sim = Sim::new("q: redeliveryLimit: 0, errorDestination: dead");
    sim.put_with("q", [unit("u")], "a b");
    let consumer = sim.consumer(Client, "q");
    sim.take(consumer, 1);
    sim.recover(consumer);
    assert_eq!([sim.empty("q"), sim.empty("dead")], ["b", "a"]);
}

// Worked out apart from the engine: 64-bit FNV-1a of the UTF-8 name, xor its high half, modulo the members.
#[test]
fn uoo_06_hash_never_changes() {
    let mut sim = Sim::new("");
    for (name, hash, member) in [
        ("a", 0xaf63_dc4c_2962_30c0, "jms2@dq"),
        ("c", 0xaf63_de4c_2962_31be, "jms3@dq"),
        ("K", 0xaf64_064c_2966_35a6, "jms3@dq"),
        ("order-1", 0xdee4_809f_ea5a_68f2, "jms@dq"),
        ("order-2", 0xdee4_7d9f_ea5a_9ecb, "jms@dq"),
        ("customer-42", 0x1e1b_8c70_f503_79ee, "jms2@dq"),
        ("Zürich", 0x0ef8_4159_619f_bc99, "jms3@dq"),
    ] {
        assert_eq!(random::stable_hash(name), hash);
        for server in ["ms1", "ms2"] {
            sim.server = server;
            assert_eq!(home(&mut sim, name).as_deref(), Ok(member), "{name}");
        }
    }
}

#[test]
fn uoo_06_membership_change_can_split_a_unit() {
    let two = domain("").replace("[jms, jms2, jms3]", "[jms, jms2]");
    let rest = "
clients: { producers: [{ name: p, destination: dq, unitOfOrder: K, count: 2, everyMs: 10 }] }
script: [{ atMs: 5, do: set, kind: subdeployment, name: spread, attributes: { targets: [jms, jms2, jms3] } }]";
    let report = crate::sim::run_text(&(two + rest)).unwrap().report;
    assert_eq!(["jms@dq", "jms2@dq", "jms3@dq"].map(|member| report.destinations[member].current), [1, 0, 1]);
}

#[test]
fn uoo_07_hash_does_not_fail_over() {
    let mut sim = Sim::new("");
    sim.crash("ms2");
    assert_eq!(home(&mut sim, "a"), Err(Exception::JmsOrder));
    assert_eq!(home(&mut sim, "c").as_deref(), Ok("jms3@dq"));
    sim.boot("ms2");
    assert_eq!(home(&mut sim, "a").as_deref(), Ok("jms2@dq"));
}

#[test]
fn uoo_08_path_is_balanced_once_and_lasts_until_the_unit_drains() {
    let mut sim = Sim::new("dq: unitOfOrderRouting: PathService");
    assert_eq!(home(&mut sim, "a").as_deref(), Ok("jms@dq"), "by affinity");
    sim.reload();
    sim.server = "ms2";
    assert_eq!(home(&mut sim, "a").as_deref(), Ok("jms@dq"));
    for server in ["ms1", "ms3"] {
        sim.crash(server);
        assert_eq!(home(&mut sim, "a"), Err(Exception::JmsOrder), "its member, then the path service");
        sim.boot(server);
    }
    assert_eq!(sim.empty("jms@dq"), "a a");
    assert_eq!(home(&mut sim, "a").as_deref(), Ok("jms2@dq"));
}

#[test]
fn uoo_09_each_subscription_orders_a_unit_by_itself() {
    let mut sim = Sim::new("");
    let (alone, sessions) = (sim.consumer(Client, "t"), [(); 2].map(|()| sim.session(Client)));
    let [first, second] = sessions.map(|session| sim.subscribe(session, Method::SharedConsumer).unwrap());
    sim.put_with("t", [unit("u")], "a b");
    assert_eq!([sim.take(alone, 1), sim.take(first, 1), sim.drain(second)], ["a", "a", ""]);
    sim.acknowledge(first);
    assert_eq!(sim.drain(second), "b");
}
