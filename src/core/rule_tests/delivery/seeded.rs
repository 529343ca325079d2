//! Random calls in any order, legal or not: the books balance after each, and in the end everything drains.

use rand::RngExt;

use crate::domain::Operation;
use crate::rule_tests::fixture::*;
use crate::seeded::each_seed;

const SETTINGS: [&str; 4] = [
    "q: redeliveryLimit: 2, errorDestination: dead; t: redeliveryLimit: 1, errorDestination: q",
    "q: destinationKeys: [urgent], redeliveryDelay: 5, expirationPolicy: Redirect, errorDestination: t; jms: messagesMaximum: 6, expirationScanInterval: 1",
    "networkDelayMs: 2; ms1: defaultStoreWriteMs: 3; q: messagesLow: 1, messagesHigh: 2; t: destinationKeys: [urgent]",
    "q: unitOfWorkHandlingPolicy: SingleMessageDelivery, incompleteWorkExpirationTime: 50; t: defaultUnitOfOrder: true, unitOfWorkHandlingPolicy: SingleMessageDelivery, incompleteWorkExpirationTime: 50",
];

fn settings(number: u32) -> String {
    let prefetch = ["enabled", "disabled"][(number / 4 % 2) as usize];
    let factory = "xaConnectionFactoryEnabled: true, messagesMaximum: 2, reconnectPolicy: all";
    format!("{}; cf: {factory}, synchronousPrefetchMode: {prefetch}", SETTINGS[(number % 4) as usize])
}

fn open(sim: &mut Sim, draw: &mut impl FnMut(u32) -> u32) -> JmsResult<Peer> {
    sim.server = ["ms1", "ms2"][draw(2) as usize];
    let connection = sim.connect()?;
    let peer = sim.session_on(connection, [Auto, Client, DupsOk, Transacted, Xa][draw(5) as usize]);
    let peer = sim.producer_on(peer, ["q", "t"][draw(2) as usize]);
    let request = match draw(5) {
        0 => sim.subscription(Method::SharedDurableConsumer),
        1 => sim.subscription(Method::SharedConsumer),
        2 => ConsumerRequest {
            selector: Selector::parse("JMSPriority > 4").unwrap(),
            ..ConsumerRequest::of(sim.address("q"))
        },
        _ => ConsumerRequest::of(sim.address("q")),
    };
    let peer = sim.consume(peer, request)?;
    if draw(2) == 0 {
        sim.engine.set_listener(peer.consumer, true)?;
    }
    sim.engine.start_connection(connection).map(|()| peer)
}

fn call(sim: &mut Sim, peer: &mut Peer, draw: &mut impl FnMut(u32) -> u32) -> JmsResult<()> {
    let (member, xid) = (sim.member(["q", "t"][draw(2) as usize]), ["x", "y"][draw(2) as usize]);
    match draw(100) {
        _ if !sim.engine.session_is_open(peer.session) => *peer = open(sim, draw)?,
        0..25 => {
            let mut content = text("a");
            if draw(4) == 0 {
                let number = draw(2) as i32 + 1;
                content = with(content, work::NAME, Value::String(xid.into()));
                content = with(
                    with(content, work::SEQUENCE_NUMBER, Value::Int(number)),
                    work::IS_END,
                    Value::Boolean(number == 2),
                );
            }
            let mode = if draw(4) == 0 { NON_PERSISTENT } else { PERSISTENT };
            let arguments = Some((mode, draw(10).into(), [0, 0, 10][draw(3) as usize]));
            sim.engine
                .send(peer.producer, SendRequest { arguments, asynchronous: draw(3) == 0, ..request(content) })?;
        }
        25..31 => sim.engine.set_producer_option(
            peer.producer,
            [unit(xid), UnitOfOrder(None), TimeToDeliver(draw(8).into())][draw(3) as usize].clone(),
        )?,
        31..45 => drop(sim.engine.receive(peer.consumer, [Wait::No, Wait::Ms(5)][draw(2) as usize])?),
        45..55 => sim.engine.end_listener(peer.session, draw(3) == 0),
        55..58 => sim.engine.acknowledge(peer.session)?,
        58..62 => sim.engine.recover(peer.session)?,
        62..67 => _ = sim.engine.commit(peer.session, Application)?,
        67..71 => _ = sim.engine.rollback(peer.session, Application)?,
        71..75 => sim.engine.xa_prepare(peer.session, xid)?,
        75..77 => sim.engine.xa_decide(xid, draw(2) == 0)?,
        77 => sim.engine.xa_abandon(peer.session)?,
        78 => sim.engine.close_consumer(peer.consumer),
        79 => _ = sim.engine.close_session(peer.session, Application)?,
        80 => sim.engine.abort_connection(peer.connection),
        81 => _ = sim.engine.stop_connection(peer.connection, Application)?,
        82 => sim.engine.start_connection(peer.connection)?,
        83 => sim.engine.set_listener(peer.consumer, draw(2) == 0)?,
        84 => sim.engine.unsubscribe(peer.session, "s", None)?,
        85..88 => sim.engine.set_paused(Pausable::Member(member), Operation::ALL[draw(3) as usize], draw(3) == 0),
        88 => drop(sim.engine.move_messages(member, sim.member("q"), |_, arrival, _| arrival % 2 == 0)?),
        89 => drop(sim.engine.delete_messages(member, |_, arrival, _| arrival % 3 == 0)?),
        90 => sim.restart(),
        _ => sim.until(sim.engine.now_ms() + u64::from(draw(12))),
    }
    Ok(())
}

#[test]
fn random_calls_keep_the_books_and_drain() {
    each_seed(0..400, |seed| {
        let mut stream = random::stream(seed, "calls", "test");
        let mut draw = |below: u32| stream.random_range(0..below);
        let (mut sim, mut peers) = (Sim::new(&settings(seed as u32)), [Peer::default(); 4]);
        for step in 1..=400 {
            // Many calls are refused, which is part of the test.
            let _ = call(&mut sim, &mut peers[draw(4) as usize], &mut draw);
            sim.settle();
            sim.check();
            for member in ["q", "t"] {
                let arrivals = sim
                    .engine
                    .messages(sim.member(member))
                    .map(|view| view.arrival)
                    .collect::<std::collections::BTreeSet<_>>();
                let (current, pending) = sim.counts(member);
                assert_eq!(current + pending, arrivals.len() as u64, "{member} at step {step}");
            }
            match (step, seed / 8 % 3) {
                (200, 1) => sim.edit(&settings(draw(8))),
                (200, 2) => {
                    sim.reload();
                    peers = Default::default();
                }
                _ => {}
            }
        }
        peers.iter().for_each(|peer| sim.engine.abort_connection(peer.connection));
        // Incomplete units-of-work leave only under settings that expire them.
        sim.edit(&settings(3));
        for (member, operation) in
            ["q", "t"].into_iter().flat_map(|member| Operation::ALL.map(|operation| (member, operation)))
        {
            sim.pause(member, operation, false);
        }
        for xid in sim.engine.xa_recover() {
            sim.engine.xa_decide(&xid, true).unwrap();
        }
        let session = sim.session(Auto);
        let consumers = [sim.subscribe(session, Method::SharedDurableConsumer).unwrap(), sim.consumer(Auto, "q")];
        for consumer in consumers.repeat(2) {
            sim.until(sim.engine.now_ms() + 1000);
            sim.drain(consumer);
        }
        assert_eq!([sim.states("q"), sim.states("t")], [[""; 0]; 2]);
    });
}
