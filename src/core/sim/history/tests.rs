use std::collections::BTreeMap;
use std::rc::Rc;

use rand::RngExt;

use super::*;
use crate::engine::random::stream;
use crate::engine::{Record, StoreWrite};
use crate::explain::journey::{Journey, Trace};
use crate::jms::MessageId;
use crate::scenario::{Command, CommandKind, Scenario};
use crate::sim::Report;

const EVERYTHING: Interest = Interest { log: true, events: true, decisions: true, writes: true };
/// So small that a short run is thinned.
const TIGHT: CheckpointLimits = CheckpointLimits { spacing: 8, widest_gap: 256, checkpoints: 24, bytes: usize::MAX };

fn command(text: &str) -> Command {
    Scenario::parse(&format!("script: [{{ atMs: 0, do: {text} }}]")).unwrap().script.remove(0).command
}

fn shop(producer: &str, rest: &str) -> Scenario {
    let text = format!(
        "domain:
  clusters: [{{name: c, dynamicClusterSize: 2}}]
  stores: [{{name: s, target: c}}]
  jmsServers: [{{name: j, target: c, store: s}}]
  modules: [{{name: m, targets: [c], distributedQueues: [{{name: q, jndiName: q}}]}}]
clients:
  producers: [{{name: p, destination: q, server: c-1, everyMs: 10, {producer}}}]
  consumers: [{{name: k, destination: q, server: c-1, workMs: 15}}]
{rest}"
    );
    Scenario::parse(&text).unwrap()
}

/// Drives a history as the page does.
struct Travel {
    run: Simulation,
    history: History,
    events: Vec<Event>,
}

impl Travel {
    fn new(scenario: Scenario, limits: CheckpointLimits) -> Self {
        let mut run = Simulation::new(Rc::new(scenario), EVERYTHING);
        run.take_events();
        Self { history: History { limits, ..History::new(&mut run) }, run, events: Vec::new() }
    }

    fn slice(&mut self, until_ms: u64, budget: u64) -> bool {
        let arrived = self.history.advance(&mut self.run, until_ms, budget);
        self.gather();
        arrived
    }

    fn gather(&mut self) {
        self.events.extend(self.run.take_events());
        self.run.take_writes();
    }

    fn until(&mut self, until_ms: u64) -> &mut Self {
        while !self.slice(until_ms, 7) {}
        self
    }

    fn act(&mut self, text: &str) -> &mut Self {
        self.history.act(&mut self.run, |run| run.apply(&command(text))).unwrap();
        self.gather();
        self
    }

    fn seek(&mut self, at_ms: u64) -> &mut Self {
        self.history.seek(&mut self.run, at_ms);
        self
    }

    fn state(&self) -> (Moment, Report, Vec<Record>) {
        (self.run.moment(), self.run.report(), self.run.engine().records())
    }

    fn marks(&self) -> Vec<(u64, CommandKind, &str)> {
        self.history.marks().iter().map(|mark| (mark.at_ms, mark.kind, &*mark.text)).collect()
    }

    fn trace(&self, id: u64) -> Trace {
        let mut trace = Trace::new(&self.history, MessageId(id));
        while !trace.pursue(&self.history, &self.run) {}
        trace
    }
}

#[test]
fn a_seek_gives_the_state_that_the_live_run_had_and_playing_on_gives_its_events() {
    for seed in 0..25 {
        let scenario = crate::seeded::generate::scenario(seed);
        let (mut draws, mut states) = (stream(seed, "test", ""), Vec::new());
        let mut travel = Travel::new(scenario, CheckpointLimits { widest_gap: u64::MAX, ..TIGHT });
        for round in 0..30 {
            let until_ms = travel.run.now_ms() + draws.random_range(1..400);
            // A person may act in the middle of an instant, or take single steps.
            travel.slice(until_ms, draws.random_range(0..20));
            if round % 4 == 1 {
                travel.act(["reload", "chaos, everyMs: 200, lastsMs: 100"][round % 8 / 4]);
            } else if round % 4 == 2 {
                travel.history.step(&mut travel.run);
                travel.gather();
            }
            travel.until(until_ms.max(travel.run.now_ms()));
            states.push((travel.state(), travel.events.len()));
        }
        let (live_events, last) = (travel.events.clone(), travel.state());
        for (state, heard) in states.iter().rev().skip(1) {
            // Later rounds may have acted within the same millisecond.
            let is_last_word = live_events.get(*heard).is_none_or(|event| event.at_ms > state.0.at_ms)
                && travel
                    .history
                    .checkpoints
                    .iter()
                    .all(|it| it.acted_at.is_none_or(|at| at < state.0 || at.at_ms > state.0.at_ms));
            if is_last_word {
                assert_eq!(travel.seek(state.0.at_ms).state(), *state, "seed {seed}");
                travel.events.truncate(*heard);
                travel.until(last.0.at_ms);
                assert!(travel.events == live_events, "seed {seed}, from {:?}", state.0);
                assert!(travel.history.present().is_none() && travel.state() == last, "seed {seed}");
            }
        }
    }
}

#[test]
fn stepping_back_retraces_every_step_and_action() {
    let mut travel = Travel::new(shop("", ""), TIGHT);
    let mut states = vec![travel.state()];
    for step in 0..60 {
        match step {
            20 => drop(travel.act("crash, server: c-1")),
            21 => drop(travel.act("start, server: c-1")),
            _ => assert!(travel.history.step(&mut travel.run)),
        }
        travel.gather();
        states.push(travel.state());
    }
    for state in states.iter().rev().skip(1) {
        assert!(travel.history.step_back(&mut travel.run));
        assert_eq!(travel.state(), *state);
    }
    assert!(!travel.history.step_back(&mut travel.run));
    for state in &states[1..] {
        assert!(travel.history.present().is_some() && travel.history.step(&mut travel.run));
        assert_eq!(travel.state(), *state);
    }
    assert!(travel.history.present().is_none());
}

#[test]
fn acting_in_the_past_forks() {
    let mut travel = Travel::new(shop("", ""), TIGHT);
    travel.until(300).act("killClient, client: k").until(600).seek(200).act("stopClient, client: p");
    assert!(travel.history.present().is_none());
    assert_eq!(travel.marks(), [(200, CommandKind::Action, "stopClient p")]);

    let mut straight = Travel::new(shop("", ""), TIGHT);
    straight.until(200).act("stopClient, client: p");
    assert_eq!(travel.until(900).state(), straight.until(900).state());
    assert_eq!(travel.run.engine().ledger().consumed, 21);
    assert_eq!(travel.seek(400).state(), straight.seek(400).state());
}

#[test]
fn a_fork_writes_only_the_difference() {
    let mut travel = Travel::new(shop("", ""), TIGHT);
    travel.until(3000).seek(2900);
    let abandoned = travel.history.fork(&mut travel.run).unwrap();
    let keyed =
        |run: &Simulation| BTreeMap::from_iter(run.engine().records().into_iter().map(|it| (it.key, it.stored)));
    let (mut store, writes) = (keyed(&abandoned), travel.run.engine().writes_since(abandoned.engine()));
    // Ten sends go and seven acknowledged messages return; one that was in hand has not been delivered yet.
    assert_eq!((store.len(), writes.len()), (101, 18));
    for write in writes {
        match write {
            StoreWrite::Add(record) => assert!(store.insert(record.key, record.stored).is_none()),
            StoreWrite::Update(record) => assert!(store.insert(record.key, record.stored).is_some()),
            StoreWrite::Remove(key) => assert!(store.remove(&key).is_some()),
        }
    }
    assert_eq!(store, keyed(&travel.run));
}

#[test]
fn faults_and_edits_are_marked_once_whoever_made_them() {
    let mut travel = Travel::new(shop("", "script: [{atMs: 50, do: crash, server: c-2}]"), TIGHT);
    travel.until(100).act("start, server: c-2").until(150);
    let mut edited = Scenario::clone(travel.run.scenario());
    edited.edit(command("set, kind: consumer, name: k, attributes: {workMs: 5}").as_edit().unwrap()).unwrap();
    travel.history.act(&mut travel.run, |run| run.revise(Rc::new(edited.clone())));
    assert_ne!(**travel.until(200).seek(149).run.scenario(), edited);
    assert_eq!(**travel.seek(0).until(170).run.scenario(), edited);
    let expected = [
        (50, CommandKind::Fault, "crash c-2"),
        (100, CommandKind::Repair, "start c-2"),
        (150, CommandKind::Edit, "set Work of consumer k to 5"),
    ];
    assert_eq!(travel.until(300).marks(), expected);
}

#[test]
fn a_long_run_keeps_a_bounded_window_with_bounded_gaps() {
    let mut travel = Travel::new(shop("", ""), TIGHT);
    for second in 1..=60 {
        travel.until(second * 1000).act("send, client: p").events.clear();
        let steps: Vec<_> = travel.history.checkpoints.iter().map(|checkpoint| checkpoint.state.steps()).collect();
        assert!(steps.len() <= TIGHT.checkpoints && steps.windows(2).all(|pair| pair[1] - pair[0] <= TIGHT.widest_gap));
    }
    let start_ms = travel.history.start_ms();
    assert!((30_000..58_000).contains(&start_ms), "{start_ms}");
    assert!(travel.history.marks().iter().all(|mark| mark.at_ms >= start_ms));
    assert_eq!(travel.seek(0).run.now_ms(), start_ms);
}

#[test]
fn bodies_count_towards_the_memory_limit_unless_they_are_shared_or_filler() {
    let limits = CheckpointLimits { spacing: 64, widest_gap: 128, checkpoints: 1000, bytes: 8 << 20 };
    let text = "x".repeat(100_000);
    for free in [format!("body: {text}"), "bodyBytes: 100000, body: 'Order {n}'".to_owned()] {
        assert_eq!(Travel::new(shop(&free, ""), limits).until(6000).history.start_ms(), 0);
    }
    let mut distinct = Travel::new(shop(&format!("body: '{text}{{n}}'"), ""), limits);
    // Eight megabytes are 84 such messages, which the consumer takes in 1,260 ms.
    assert!((4500..6000).contains(&distinct.until(6000).history.start_ms()), "{}", distinct.history.start_ms());
    assert!(distinct.history.bytes() <= limits.bytes);
}

#[test]
fn a_replay_tells_each_journey_as_an_observer_heard_it() {
    let mut travel = Travel::new(shop("", ""), TIGHT);
    travel.until(200).act("killClient, client: k").act("send, client: p").until(250).act("startClient, client: k");
    travel.until(600).act("deleteMessages, destination: q").until(700);
    for id in 1..=travel.run.engine().messages_numbered() {
        let mut heard = Journey::default();
        let events = travel.events.iter().filter(|event| event.kind.subject() == Some(MessageId(id)));
        events.for_each(|event| heard.hear(&travel.run, event));
        let trace = travel.trace(id);
        assert!(heard.hops.len() >= 2 && trace.missing_until_ms.is_none());
        assert_eq!(trace.journey.hops, heard.hops);
    }
    assert_eq!(travel.seek(10).trace(1).journey.hops.last().unwrap().reason.text, "Delivered from j@c-1@q to k.");
}

#[test]
fn a_journey_that_began_before_history_says_so() {
    let mut travel = Travel::new(shop("", ""), TIGHT);
    let trace = travel.until(60_000).trace(1);
    assert_eq!((trace.missing_until_ms, trace.journey.hops.len()), (Some(travel.history.start_ms()), 0));
}
