//! Compares what a `Checker` has worked out with the engine's own lists, counters and records.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::{Checker, CopyLocation};
use crate::domain::Model;
use crate::engine::{Engine, EventKind, Holder, Interest, MessageCopy, MessageState, RecordKey};
use crate::sim::Simulation;

pub(super) fn assert_same_copies(checker: &Checker, engine: &Engine) {
    let (copies, now_ms) = (checker.copies(), engine.now_ms());
    let temporaries = engine.temporary_destinations().into_iter().map(|(member, _)| member);
    let mut listed = BTreeMap::new();
    for member in engine.topology().members.ids().iter().copied().chain(temporaries) {
        let mut current = BTreeSet::new();
        for view in engine.messages(member) {
            let location = match view.state {
                MessageState::Prefetched(app) => CopyLocation::Pipeline(app),
                MessageState::Received { app: Some(app), .. } => CopyLocation::Delivered(app),
                _ => CopyLocation::Backlog,
            };
            let key = RecordKey { backlog_key: view.backlog_key.clone(), arrival: view.arrival };
            assert!(listed.insert(key, location).is_none(), "listed twice at {now_ms} ms: {view:?}");
            current.extend((!view.is_pending()).then_some(view.arrival));
        }
        let counts = engine.member_view(member).statistics;
        let held = (counts.current.messages + counts.pending.messages, counts.current.bytes + counts.pending.bytes);
        let expected = (copies.held_by(|other| other == member), current.len() as u64);
        assert_eq!(
            (held, counts.current.messages),
            expected,
            "{} at {now_ms} ms",
            engine.topology().members[member].name
        );
    }
    let tracked: BTreeMap<_, _> = copies.iter().map(|tracked| (tracked.key(), tracked.location)).collect();
    assert_eq!(listed, tracked, "the engine's lists and the events, at {now_ms} ms");

    let ledger = engine.ledger();
    super::assert_balanced(&ledger);
    let lost_in_bridges = ledger.lost.get(&crate::engine::Loss::InBridge).copied().unwrap_or(0);
    let counted = (ledger.waiting + ledger.in_flight + ledger.stranded, ledger.consumed + lost_in_bridges);
    assert_eq!(counted, (tracked.len() as u64, checker.acknowledged()), "{ledger:?} at {now_ms} ms");
}

/// Cuts the power here: a new run from the written records alone holds exactly those records.
pub(super) fn assert_recoverable(checker: &Checker, run: &Simulation) {
    let (records, now_ms) = (checker.store().records(), run.now_ms());
    assert_eq!(records, run.engine().records(), "the writes and the engine, at {now_ms} ms");
    let (scenario, deployed) = (run.scenario().clone(), run.deployed_model().map(|model| Model::clone(model)));
    let (resumed, strays) =
        Simulation::resume(scenario, deployed, &run.progress(), records.clone(), Interest::default());
    assert_eq!((resumed.engine().records(), strays), (records, vec![]), "after a power cut at {now_ms} ms");
}

/// Healing would hide a missed wake-up. Deploying makes every backlog look at its consumers, which must find nothing to do.
pub(super) fn assert_awake(engine: &Engine) {
    if engine.is_busy() {
        return;
    }
    let mut nudged = engine.clone();
    nudged.deploy(engine.topology().clone());
    while nudged.poll().is_some() {}
    // Forwarders that wait for room only poll, so the nudge may bring new messages.
    let mut before_arrivals =
        nudged.take_events().into_iter().take_while(|event| !matches!(event.kind, EventKind::Arrived { .. }));
    // A subscription waits out its own page-in, though another has brought the body back meanwhile.
    let topology = engine.topology();
    let may_page_in = |copy: &MessageCopy| {
        copy.backlog_key.holder != Holder::Queue
            && topology.jms_servers[topology.members[copy.member].jms_server].page_in_ms > 0
    };
    let late =
        before_arrivals.find(|event| matches!(&event.kind, EventKind::Prefetched { copy, .. } if !may_page_in(copy)));
    assert!(late.is_none(), "a consumer slept through {late:?}");
}
