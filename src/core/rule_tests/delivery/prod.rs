//! PROD: WebLogic's producer.

use crate::rule_tests::fixture::*;

const FACTORY: &str =
    "cf: defaultPriority: 1, defaultTimeToLive: 100, defaultTimeToDeliver: 10, defaultDeliveryMode: Non-Persistent";

fn headers(message: &Message) -> (u8, u64, u64, bool) {
    (message.priority, message.expiration_ms, message.delivery_time_ms, message.is_persistent())
}

fn received(sim: &mut Sim, consumer: Peer) -> ClientMessage {
    ClientMessage::received(sim.receive(consumer).unwrap(), "q".into())
}

/// Through a new anonymous producer.
fn forward(
    sim: &mut Sim,
    to: Option<&str>,
    message: Option<&ClientMessage>,
    asynchronous: bool,
) -> JmsResult<Reply<Receipt>> {
    let (session, to) = (sim.session(Auto).session, to.map(|name| sim.address(name)));
    let producer = sim.engine.create_producer(session, None).unwrap();
    let reply = sim.engine.forward(producer, to, message, &Content::default(), asynchronous);
    done(sim.engine.close_producer(producer, Application));
    reply
}

#[test]
fn prod_01_override_beats_producer_beats_factory() {
    let mut sim = Sim::new(&format!(
        "{FACTORY}; q: priority: -1, timeToLive: -1, timeToDeliver: -1, deliveryMode: No-Delivery; q2: priority: 3, timeToLive: 300, timeToDeliver: 30, deliveryMode: Non-Persistent; dead: priority: 0, timeToLive: 0, timeToDeliver: 0"
    ));
    let own = || [Priority(2), TimeToLive(200), TimeToDeliver(20), DeliveryMode(PERSISTENT)];
    assert_eq!(headers(&sim.put("q", "a")), (1, 100, 10, false));
    assert_eq!(headers(&sim.put_with("q", own(), "a")), (2, 200, 20, true));
    assert_eq!(headers(&sim.put_with("q2", own(), "a")), (3, 300, 30, false));
    assert_eq!(headers(&sim.put_with("dead", own(), "a")), (0, 0, 0, true));
    let producer = sim.producer(Auto, "q2").producer;
    let explicit = SendRequest { arguments: Some((PERSISTENT, 9, 900)), ..request(text("a")) };
    assert_eq!(headers(&done(sim.engine.send(producer, explicit)).message), (3, 300, 30, false));
}

#[test]
fn prod_02_factory_edit_reaches_new_connections_and_override_edit_new_messages() {
    let mut sim = Sim::new("");
    let old = sim.producer(Auto, "q");
    sim.edit("cf: defaultPriority: 1");
    let session = sim.session_on(old.connection, Auto);
    let on_old_connection = sim.producer_on(session, "q");
    sim.send(on_old_connection, "a");
    sim.put("q", "b");
    sim.edit("cf: defaultPriority: 1; q: priority: 7");
    sim.send(old, "c");
    assert_eq!(sim.browse("q").iter().map(|message| message.priority).collect::<Vec<_>>(), [4, 1, 7]);
}

#[test]
fn prod_03_template_fills_only_what_is_unset() {
    let mut sim = Sim::new("usual: priority: 7, timeToLive: 100; q: template: usual, priority: -1");
    assert_eq!(headers(&sim.put("q", "a")), (4, 100, 0, true));
}

#[test]
fn prod_04_time_to_deliver_hides_and_a_ttl_no_longer_expires_unseen() {
    let mut sim = Sim::new("");
    let listener = sim.listener(Auto, "q");
    for (text, time_to_live) in [("shorter", 99), ("equal", 100), ("longer", 101)] {
        sim.put_with("q", [TimeToDeliver(100), TimeToLive(time_to_live)], text);
    }
    sim.until(99);
    assert_eq!((&*sim.heard(listener), sim.counts("q")), ("", (0, 3)));
    sim.until(100);
    assert_eq!((&*sim.hear_all(listener), sim.engine.ledger().expired), ("longer", 2));
}

#[test]
fn prod_04_schedule_is_refused() {
    let text = domain("q: timeToDeliver: '0 0 0,30 * * * *'");
    assert!(crate::sim::run_text(&text).unwrap_err().to_string().contains("timeToDeliver"));
}

#[test]
fn prod_05_forward_keeps_identity_and_takes_the_forwarders_options() {
    let mut sim = Sim::new("cf: attachJMSXUserId: true");
    sim.user = Some("first");
    sim.until(5);
    let content = Content {
        correlation_id: Some("kept".into()),
        jms_type: Some("old".into()),
        ..with(text("a"), "n", Value::Int(1))
    };
    let original = sim.put_content("q", content);
    sim.user = Some("second");
    sim.until(50);
    let (consumer, producer) = (sim.consumer(Client, "q"), sim.producer(Auto, "q2"));
    for option in [Priority(8), TimeToLive(100), TimeToDeliver(10), DeliveryMode(NON_PERSISTENT), unit("u")] {
        sim.set(producer, option);
    }
    let extra = with(Content { jms_type: Some("new".into()), ..Content::default() }, "hop", Value::Int(2));
    let message = received(&mut sim, consumer);
    done(sim.engine.forward(producer.producer, None, Some(&message), &extra, false));
    sim.until(60);
    let next = sim.consumer(Auto, "q2");
    let copy = sim.receive(next).unwrap();
    assert_eq!(
        (copy.id, copy.timestamp_ms, copy.delivery_count, headers(&copy)),
        (original.id, 5, 1, (8, 150, 60, false))
    );
    let Content { user_id, correlation_id, jms_type, unit_of_order, properties, .. } = &*copy.content;
    assert_eq!(
        [user_id, correlation_id, jms_type, unit_of_order].map(Option::as_deref),
        ["first", "kept", "new", "u"].map(Some)
    );
    assert_eq!([properties.get("n"), properties.get("hop")], [Some(&Value::Int(1)), Some(&Value::Int(2))]);
}

#[test]
fn prod_06_only_a_received_unchanged_message_is_forwarded() {
    let mut sim = Sim::new("");
    sim.put("q", "a");
    let consumer = sim.consumer(Client, "q");
    let message = received(&mut sim, consumer);
    let mut changed = [(); 4].map(|()| message.clone());
    changed[0].clear_body().unwrap();
    changed[1].clear_properties().unwrap();
    changed[2].set_jms_type(Some("k".into())).unwrap();
    changed[3] = ClientMessage::with_content(message.content());
    for changed in &changed {
        refused!(sim, JmsRuntime, forward(&mut sim, Some("q2"), Some(changed), false));
    }
    done(forward(&mut sim, Some("q2"), Some(&message), false));
    assert_eq!([sim.counts("q"), sim.counts("q2")], [(0, 1), (1, 0)], "the original still needs acknowledging");
}

#[test]
fn prod_07_prod_08_forward_refuses_no_message_no_destination_and_async() {
    let mut sim = Sim::new("");
    sim.put("q", "a");
    let consumer = sim.consumer(Auto, "q");
    let message = received(&mut sim, consumer);
    refused!(sim, MessageFormatRuntime, forward(&mut sim, Some("q2"), None, false));
    refused!(sim, InvalidDestinationRuntime, forward(&mut sim, None, Some(&message), false));
    refused!(sim, UnsupportedOperation, forward(&mut sim, Some("q2"), Some(&message), true));
}

#[test]
fn prod_09_only_a_body_larger_than_the_threshold_is_compressed() {
    let mut sim = Sim::new("");
    let producer = sim.producer(Auto, "q");
    for (threshold, length, compressed) in [(100, 100, false), (100, 101, true), (0, 1, true), (0, 0, true)] {
        sim.set(producer, CompressionThreshold(threshold));
        let content = with(text(&"a".repeat(length)), "uncounted", Value::Long(0));
        assert_eq!(
            done(sim.try_send(producer, content)).compressed_bytes.is_some(),
            compressed,
            "{length} over {threshold}"
        );
    }
    refused!(sim, Jms, sim.engine.set_producer_option(producer.producer, CompressionThreshold(-1)));
}

#[test]
fn prod_09_consumers_and_quotas_see_the_original_and_some_never_compress() {
    let body = "a".repeat(1000);
    for (settings, colocated, compressed) in
        [("", false, true), ("", true, false), ("ms1: oldRelease: true", false, false)]
    {
        let mut sim = Sim::new(&format!("cf: defaultCompressionThreshold: 10; {settings}"));
        sim.colocated = colocated;
        let producer = sim.producer(Auto, "q");
        assert_eq!(
            done(sim.try_send(producer, text(&body))).compressed_bytes.map(|bytes| bytes < 50),
            compressed.then_some(true)
        );
        assert_eq!(sim.view("q").quota_used.bytes, 1000);
        assert_eq!(sim.empty("q"), body);
    }
}

#[test]
fn prod_10_attach_sender_decides_and_the_application_cannot() {
    for (policy, asked, attached) in
        [("always", false, true), ("never", true, false), ("supports", true, true), ("supports", false, false)]
    {
        let mut sim = Sim::new(&format!("q: attachSender: {policy}; cf: attachJMSXUserId: {asked}"));
        sim.user = Some("clerk");
        let mut forged = ClientMessage::with_content(Content { user_id: Some("forged".into()), ..text("a") }.into());
        forged.set_property("JMSXUserID", Value::String("forged".into())).unwrap();
        sim.put_content("q", Content::clone(&forged.content()));
        let (fooled, consumer) = (sim.selecting("q", "JMSXUserID = 'forged'"), sim.consumer(Auto, "q"));
        assert_eq!(sim.drain(fooled), "");
        let user = received(&mut sim, consumer).property("JMSXUserID", crate::jms::ValueType::String).unwrap();
        assert_eq!(user, attached.then(|| Value::String("clerk".into())), "{policy}");
    }
}

#[test]
fn prod_11_getters_give_the_factorys_defaults_and_then_what_was_set() {
    let mut sim = Sim::new("cf: sendTimeout: 7, defaultCompressionThreshold: 64, defaultUnitOfOrder: house");
    let producer = sim.producer(Auto, "q");
    let getters = |sim: &Sim| {
        let options = sim.engine.send_options(producer.producer).unwrap().clone();
        (options.redelivery_limit, options.send_timeout_ms, options.unit_of_order, options.compression_threshold)
    };
    assert_eq!(getters(&sim), (-1, 7, Some("house".into()), 64));
    for option in [RedeliveryLimit(3), SendTimeout(0), unit("own"), CompressionThreshold(5)] {
        sim.set(producer, option);
    }
    refused!(sim, Jms, sim.engine.set_producer_option(producer.producer, RedeliveryLimit(-2)));
    refused!(sim, Jms, sim.engine.set_producer_option(producer.producer, SendTimeout(-1)));
    assert_eq!(getters(&sim), (3, 0, Some("own".into()), 5));
    assert_eq!(Exception::Jms.unchecked_twin(), Some("JMSRuntimeException"));
}
