//! Each check passes a sound trace that is written by hand, and catches the same trace with a fault in it.

use std::rc::Rc;

use super::ViolationKind::*;
use super::*;
use crate::domain::{BridgeQuality, MemberId};
use crate::engine::{
    AppId, BacklogKey, Event, EventKind, Fate, Holder, Interest, Loss, MessageCopy, Origin, Record, ReturnCause,
    SendLayers, StoreWrite, Stored,
};
use crate::jms::{DeliveryMode, Message, MessageId};
use crate::scenario::Scenario;
use crate::sim::Simulation;

const DOMAIN: &str = "
domain:
  servers: [{ name: ms1 }]
  jmsServers: [{ name: jms, target: ms1, messagesMaximum: 2 }]
  modules:
    - name: m
      targets: [ms1]
      subdeployments: [{ name: sub, targets: [jms] }]
      queues: [{ name: q, jndiName: q, subdeployment: sub, redeliveryLimit: 1 }]
";
const PLAIN: AppId = AppId(0);
const TRANSACTED: AppId = AppId(1);
const DUPS_OK: AppId = AppId(2);
const BRIDGES: [(AppId, BridgeQuality); 3] = [
    (AppId(3), BridgeQuality::ExactlyOnce),
    (AppId(4), BridgeQuality::DuplicateOkay),
    (AppId(5), BridgeQuality::AtMostOnce),
];
const NOW_MS: u64 = 100;

/// The steps so far on the queue `q`. A clone tries another way to go on.
#[derive(Clone)]
struct HandTrace {
    checker: Checker,
    topology: Rc<Topology>,
}

impl HandTrace {
    fn new() -> Self {
        Self {
            checker: Checker::default(),
            topology: Topology::resolve(&Scenario::parse(DOMAIN).unwrap().model).into(),
        }
    }

    fn member(&self) -> MemberId {
        self.topology.members.ids()[0]
    }

    /// Non-persistent, so that it needs no writes.
    fn copy(&self, number: u64) -> MessageCopy {
        let backlog =
            BacklogKey { destination: self.topology.members.key(self.member()).clone(), holder: Holder::Queue };
        let message = Message {
            id: MessageId(number),
            delivery_mode: DeliveryMode::NonPersistent,
            redelivery_limit: -1,
            ..Message::default()
        };
        MessageCopy { member: self.member(), backlog_key: backlog.into(), arrival: number, message }
    }

    fn persistent(&self, number: u64) -> MessageCopy {
        changed(&self.copy(number), |message| message.delivery_mode = DeliveryMode::Persistent)
    }

    fn sent(&self, copy: &MessageCopy, app: AppId) -> EventKind {
        EventKind::Sent {
            app,
            via: self.topology.servers.ids()[0],
            member: copy.member,
            message: copy.message.clone(),
            in_transaction: app == TRANSACTED,
            compressed_bytes: None,
            layers: SendLayers::default(),
        }
    }

    fn delivered(&self, copy: &MessageCopy, app: AppId) -> EventKind {
        EventKind::Delivered { copy: counted(copy), app, via: self.topology.servers.ids()[0] }
    }

    fn observe(&mut self, events: &[EventKind], writes: &[StoreWrite]) -> Vec<ViolationKind> {
        let transacted =
            SessionUse { has_one_transaction: true, receives_in_transaction: true, acknowledges_late: false };
        let step = Observation {
            at_ms: NOW_MS,
            events: events.iter().map(|kind| Event { at_ms: NOW_MS, kind: kind.clone() }).collect(),
            writes: writes.to_vec(),
            topology: self.topology.clone(),
            is_migrated: false,
            bridges: BRIDGES.into_iter().map(|(app, quality)| (app, ("b".into(), Some(quality)))).collect(),
            is_administered: false,
            sessions: [
                (TRANSACTED, transacted),
                (DUPS_OK, SessionUse { acknowledges_late: true, ..SessionUse::default() }),
            ]
            .into(),
        };
        self.checker.observe(&step).into_iter().map(|violation| violation.kind).collect()
    }

    /// After a step that is sound.
    #[track_caller]
    fn then(&self, events: &[EventKind], writes: &[StoreWrite]) -> Self {
        let mut next = self.clone();
        assert_eq!(next.observe(events, writes), []);
        next
    }

    #[track_caller]
    fn catches(&self, events: &[EventKind], writes: &[StoreWrite], expected: ViolationKind) {
        assert_eq!(self.clone().observe(events, writes), [expected]);
    }
}

fn changed(copy: &MessageCopy, change: impl FnOnce(&mut Message)) -> MessageCopy {
    let mut copy = copy.clone();
    change(&mut copy.message);
    copy
}

fn counted(copy: &MessageCopy) -> MessageCopy {
    changed(copy, |message| message.delivery_count += 1)
}

fn held_by(copy: &MessageCopy, holder: Holder) -> MessageCopy {
    let backlog = BacklogKey { destination: copy.backlog_key.destination.clone(), holder };
    MessageCopy { backlog_key: backlog.into(), ..copy.clone() }
}

fn arrived(copy: &MessageCopy, origin: Origin) -> EventKind {
    EventKind::Arrived { member: copy.member, message: copy.message.clone(), origin }
}

fn placed(copy: &MessageCopy) -> EventKind {
    EventKind::Placed(copy.clone())
}

fn returned(copy: &MessageCopy, app: AppId, cause: ReturnCause) -> EventKind {
    EventKind::Returned { copy: counted(copy), app: Some(app), cause, delay_ms: 0, delay_by: None }
}

fn removed(copy: &MessageCopy, fate: Fate) -> EventKind {
    EventKind::Removed { copy: copy.clone(), fate }
}

fn acknowledged(copy: &MessageCopy, app: AppId) -> EventKind {
    removed(copy, Fate::Acknowledged(Some(app)))
}

fn record(copy: &MessageCopy, xid: Option<&str>) -> Record {
    let stored = Stored::Message { message: copy.message.clone(), prepared: xid.map(Into::into) };
    Record { key: copies::key_of(copy), stored }
}

fn add(copy: &MessageCopy) -> StoreWrite {
    StoreWrite::Add(record(copy, None))
}

fn erase(copy: &MessageCopy) -> StoreWrite {
    StoreWrite::Remove(copies::key_of(copy))
}

#[test]
fn one_place_catches_a_copy_in_two_places_or_in_none() {
    let trace = HandTrace::new();
    let a = &trace.copy(1);
    trace.catches(&[trace.delivered(a, PLAIN)], &[], Absent(a.into()));
    let waiting = trace.then(&[placed(a)], &[]);
    waiting.catches(&[placed(a)], &[], PlacedTwice(a.into()));
    waiting.catches(&[acknowledged(a, PLAIN)], &[], WrongLocation { copy: a.into(), location: CopyLocation::Backlog });
    waiting.catches(&[trace.delivered(&counted(a), PLAIN)], &[], Miscounted { copy: a.into(), before: 0, after: 2 });
    let taken = waiting.then(&[trace.delivered(a, PLAIN)], &[]);
    let elsewhere = WrongLocation { copy: a.into(), location: CopyLocation::Delivered(PLAIN) };
    taken.catches(&[trace.delivered(&counted(a), DUPS_OK)], &[], elsewhere.clone());
    taken.catches(&[returned(a, DUPS_OK, ReturnCause::Recover)], &[], elsewhere);
}

#[test]
fn acknowledged_is_final_catches_a_copy_that_comes_back() {
    let trace = HandTrace::new();
    let a = &trace.copy(1);
    let done = trace.then(&[placed(a), trace.delivered(a, PLAIN), acknowledged(a, PLAIN)], &[]);
    done.catches(&[placed(a)], &[], BackAfterAcknowledgement(a.into()));
}

#[test]
fn arrives_catches_a_message_that_vanishes_on_its_way() {
    let trace = HandTrace::new();
    let a = &trace.copy(1);
    let send = [trace.sent(a, PLAIN), arrived(a, Origin::Send), placed(a)];
    trace.catches(&send[..1], &[], NeverArrived(a.message.id));
    trace.catches(&send[..2], &[], NeverPlaced { message: a.message.id, member: "q".into() });
    trace.then(&send, &[]).catches(&[removed(a, Fate::HandedOn)], &[], NeverArrived(a.message.id));
}

#[test]
fn ha_01_never_lost_catches_a_persistent_message_that_a_crash_takes() {
    let trace = HandTrace::new();
    let (a, b, fate) = (&trace.copy(1), &trace.persistent(2), Fate::Lost(Loss::NotPersistent));
    let held = trace.then(&[placed(a), placed(b)], &[add(b)]).then(&[removed(a, fate)], &[]);
    for fate in
        [fate, Fate::Expired(None), Fate::RolledBack, Fate::Lost(Loss::Deleted), Fate::Lost(Loss::SubscriptionEnded)]
    {
        held.catches(&[removed(b, fate)], &[erase(b)], EndedWithoutRule { copy: b.into(), fate });
    }
}

#[test]
fn red_05_never_lost_catches_a_message_given_up_within_its_limit() {
    let trace = HandTrace::new();
    let (a, fate) = (&trace.copy(1), Fate::DeadLettered(None));
    let once = trace.then(&[placed(a), trace.delivered(a, PLAIN)], &[]);
    once.catches(&[removed(&counted(a), fate)], &[], EndedWithoutRule { copy: a.into(), fate });
    let twice = once.then(&[returned(a, PLAIN, ReturnCause::Recover), trace.delivered(&counted(a), PLAIN)], &[]);
    twice.then(&[removed(&counted(&counted(a)), fate)], &[]);
}

#[test]
fn saf_03_exactly_once_catches_a_second_forward() {
    let trace = HandTrace::new();
    let (a, origin) = (&trace.copy(1), Origin::StoreAndForward(trace.member()));
    let again = &MessageCopy { arrival: 2, ..a.clone() };
    let forwarded = trace.then(&[arrived(a, origin), placed(a)], &[]);
    forwarded.catches(&[arrived(again, origin), placed(again)], &[], ForwardedTwice(a.message.id));
}

#[test]
fn msg_11_on_time_catches_an_early_or_an_expired_delivery() {
    let trace = HandTrace::new();
    let timed = |from_ms, to_ms| {
        changed(&trace.copy(1), |message| (message.delivery_time_ms, message.expiration_ms) = (from_ms, to_ms))
    };
    let delivery = |copy: &MessageCopy| [placed(copy), trace.delivered(copy, PLAIN)];
    trace.then(&delivery(&timed(NOW_MS, NOW_MS + 1)), &[]);
    trace.catches(&delivery(&timed(NOW_MS + 1, 0)), &[], DeliveredEarly((&trace.copy(1)).into()));
    trace.catches(&delivery(&timed(0, NOW_MS - 1)), &[], DeliveredExpired((&trace.copy(1)).into()));
}

#[test]
fn uoo_03_unit_of_order_catches_overtaking_and_two_consumers_at_once() {
    let trace = HandTrace::new();
    let [a, b] = &[1, 2].map(|number| {
        changed(&trace.copy(number), |message| Rc::make_mut(&mut message.content).unit_of_order = Some("u".into()))
    });
    let behind = |location| OutOfOrder { copy: b.into(), other: a.message.id, location };
    let waiting = trace.then(&[placed(a), placed(b)], &[]);
    waiting.catches(&[trace.delivered(b, PLAIN)], &[], behind(CopyLocation::Backlog));
    let busy = waiting.then(&[trace.delivered(a, DUPS_OK)], &[]);
    busy.catches(&[trace.delivered(b, PLAIN)], &[], behind(CopyLocation::Delivered(DUPS_OK)));
    busy.then(&[trace.delivered(b, DUPS_OK)], &[]);
    busy.then(&[acknowledged(a, DUPS_OK), trace.delivered(b, PLAIN)], &[]);
}

#[test]
fn quo_01_quota_catches_a_send_beyond_the_maximum() {
    let trace = HandTrace::new();
    let [a, b, c] = &[1, 2, 3].map(|number| trace.copy(number));
    let send = |copy| [trace.sent(copy, PLAIN), arrived(copy, Origin::Send), placed(copy)];
    let full = trace.then(&send(a), &[]).then(&send(b), &[]);
    full.catches(&send(c), &[], OverQuota { message: c.message.id, member: "q".into(), messages: 2, bytes: 0 });
    full.then(&[trace.delivered(a, PLAIN), acknowledged(a, PLAIN)], &[]).then(&send(c), &[]);
}

#[test]
fn tx_02_atomic_catches_half_a_commit() {
    let trace = HandTrace::new();
    let (receipt, send) = (&trace.copy(1), &held_by(&trace.copy(2), Holder::Staged));
    let work = [placed(receipt), trace.delivered(receipt, TRANSACTED), trace.sent(send, TRANSACTED), placed(send)];
    let (open, commit, discard) =
        (trace.then(&work, &[]), acknowledged(receipt, TRANSACTED), removed(send, Fate::RolledBack));
    open.then(&[discard.clone(), returned(receipt, TRANSACTED, ReturnCause::Rollback)], &[]);
    open.catches(std::slice::from_ref(&commit), &[], SplitTransaction(send.into()));
    open.then(&[discard], &[]).catches(&[commit], &[], SplitTransaction(receipt.into()));
}

#[test]
fn tx_05_two_phase_catches_half_a_decision_and_work_that_a_crash_lets_go() {
    let trace = HandTrace::new();
    let (a, b) = (&trace.persistent(1), &trace.persistent(2));
    let update = |copy, xid| StoreWrite::Update(record(&counted(copy), xid));
    let work = [placed(a), placed(b), trace.delivered(a, PLAIN), trace.delivered(b, PLAIN)];
    let prepared = trace.then(&work, &[add(a), add(b), update(a, Some("x")), update(b, Some("x"))]);
    prepared.then(&[acknowledged(a, PLAIN), acknowledged(b, PLAIN)], &[erase(a), erase(b)]);

    let split = SplitDecision { copy: b.into(), xid: "x".into() };
    prepared.catches(&[acknowledged(a, PLAIN)], &[erase(a)], split.clone());
    let both_ways = [acknowledged(a, PLAIN), returned(b, PLAIN, ReturnCause::Rollback)];
    prepared.catches(&both_ways, &[erase(a), update(b, None)], split);
    let let_go = LeftUndecided { copy: b.into(), xid: "x".into() };
    prepared.catches(&[returned(b, PLAIN, ReturnCause::Lost)], &[update(b, None)], let_go.clone());
    prepared.catches(&[], &[update(b, None)], let_go);
}

#[test]
fn stored_catches_a_missing_a_stale_and_a_needless_record() {
    let trace = HandTrace::new();
    let (a, volatile) = (&trace.persistent(1), &trace.copy(2));
    trace.catches(&[placed(a)], &[], WronglyStored(a.into()));
    let stored = trace.then(&[placed(a)], &[add(a)]);
    stored.catches(&[placed(volatile)], &[add(volatile)], WronglyStored(volatile.into()));
    stored.catches(&[], &[add(a)], UnfitWrite(copies::key_of(a)));
    stored.catches(&[], &[erase(a)], WronglyStored(a.into()));
    stored.catches(&[trace.delivered(a, PLAIN)], &[], WronglyStored(a.into()));
    stored.catches(&[trace.delivered(a, PLAIN), acknowledged(a, PLAIN)], &[], StillStored(copies::key_of(a)));
}

#[test]
fn stored_catches_a_record_that_a_rename_leaves_behind() {
    let trace = HandTrace::new();
    let old = &trace.persistent(1);
    let mut stored = trace.then(&[placed(old)], &[add(old)]);
    let script = "script: [{ atMs: 0, do: rename, kind: queue, name: q, to: z }]";
    let mut run = Simulation::new(Scenario::parse(&format!("{DOMAIN}{script}")).unwrap().into(), Interest::default());
    run.advance(0, u64::MAX);
    stored.topology = run.topology().clone();
    let new = &stored.persistent(1);
    stored.catches(&[], &[], WronglyStored(new.into()));
    stored.catches(&[], &[add(new)], StillStored(copies::key_of(old)));
    stored.then(&[], &[erase(old), add(new)]);
}

#[test]
fn a_violation_names_its_invariant_its_time_and_its_message() {
    let violation = Violation { at_ms: 40, kind: BackAfterAcknowledgement((&HandTrace::new().copy(7)).into()) };
    assert_eq!(violation.to_string(), "acknowledged-is-final at 40 ms: ID:7 on m!q is back after its acknowledgement");
}

#[test]
fn lease_09_a_service_starts_elsewhere_only_when_its_server_cannot_still_run_it() {
    use crate::engine::ServerState;
    let domain = "domain: {clusters: [{name: c}], servers: [{name: a, cluster: c}, {name: b, cluster: c}], jmsServers: [{name: j, target: a}]}";
    let topology = Rc::new(Topology::resolve(&Scenario::parse(domain).unwrap().model));
    let (jms_server, &[a, b]) = (topology.jms_servers.ids()[0], topology.servers.ids()) else { panic!() };
    let [start, stop] =
        [true, false].map(|running| move |host| EventKind::JmsServerChanged { jms_server, host, running });
    let breaks = |kinds: Vec<EventKind>, at_ms: u64| {
        let first = [start(a)].into_iter().chain(kinds).map(|kind| Event { at_ms: 0, kind });
        let events = first.chain([Event { at_ms, kind: start(b) }]).collect();
        let found =
            Checker::default().observe(&Observation { events, topology: topology.clone(), ..Observation::default() });
        found.iter().any(|violation| violation.kind.invariant() == Invariant::RunsOnce)
    };
    let crash = || vec![EventKind::ServerChanged { server: a, state: ServerState::Crashed }, stop(a)];
    let split = vec![EventKind::SideChanged { server: a, side: 1 }, stop(a)];
    assert_eq!([breaks(vec![], 0), breaks(split, 0), breaks(crash(), 79_999)], [true; 3]);
    assert_eq!([breaks(vec![stop(a)], 0), breaks(crash(), 80_000)], [false; 2]);
}

#[test]
fn brg_02_a_bridge_sends_and_acknowledges_in_the_order_of_its_quality() {
    let (empty, [(exactly_once, _), (duplicate_okay, _), (at_most_once, _)]) = (HandTrace::new(), BRIDGES);
    let (taken, copy) = (empty.copy(1), empty.copy(2));
    let holding = |app| empty.then(&[EventKind::Placed(taken.clone()), empty.delivered(&taken, app)], &[]);
    let acknowledged = |app| vec![EventKind::Removed { copy: counted(&taken), fate: Fate::Acknowledged(Some(app)) }];
    let arrived = EventKind::Arrived { member: copy.member, message: copy.message.clone(), origin: Origin::Send };
    let sent = |app| vec![empty.sent(&copy, app), arrived.clone(), EventKind::Placed(copy.clone())];

    holding(duplicate_okay).then(&sent(duplicate_okay), &[]).then(&acknowledged(duplicate_okay), &[]);
    holding(duplicate_okay).catches(&acknowledged(duplicate_okay), &[], BridgeMayLose("b".into()));
    holding(at_most_once).then(&acknowledged(at_most_once), &[]).then(&sent(at_most_once), &[]);
    holding(at_most_once).catches(&sent(at_most_once), &[], BridgeMayRepeat("b".into()));
    // Its send was in no transaction with its receipt.
    let early = holding(exactly_once).then(&sent(exactly_once), &[]);
    early.catches(&acknowledged(exactly_once), &[], BridgeMayLose("b".into()));
}
