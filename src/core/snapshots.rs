//! Pins whole runs by a hash of their events, store writes and report, so that no change of behaviour goes unnoticed.
//! `scripts/snapshots` records them anew.

use std::hash::Hasher;
use std::rc::Rc;
use std::sync::OnceLock;

use expect_test::expect_file;
use fnv::FnvHasher;
use serde_json::{Value, json};

use crate::engine::{Decision, Event, EventKind, LogLine, MessageCopy, SendLayers, StoreWrite};
use crate::scenario::{EXAMPLES, Scenario};
use crate::seeded::{EVERYTHING, each_seed, generate};
use crate::sim::Simulation;

pub const SEEDS: u64 = 900;
/// The first visit's demo goes on for hours.
const LONGEST_MS: u64 = 340_000;

#[derive(Default)]
pub struct TraceHash {
    hash: FnvHasher,
    events: usize,
}

impl TraceHash {
    /// Takes what the run has recorded since the last time.
    pub fn follow(&mut self, run: &mut Simulation) {
        self.add(&run.take_events(), &run.take_writes());
    }

    pub fn add(&mut self, events: &[Event], writes: &[StoreWrite]) {
        for event in events {
            self.events += 1;
            self.write(&json!([event.at_ms, values(&event.kind)]));
        }
        for write in writes {
            self.write(&match write {
                StoreWrite::Add(record) => json!(["add", record]),
                StoreWrite::Update(record) => json!(["update", record]),
                StoreWrite::Remove(key) => json!(["remove", key]),
            });
        }
    }

    /// The run's line in a snapshot.
    pub fn line(mut self, name: &str, run: &mut Simulation) -> String {
        self.follow(run);
        let trace = self.hash.finish();
        self.hash = FnvHasher::default();
        self.write(&json!(run.report()));
        format!("{name}: {} events, trace {trace:016x}, report {:016x}\n", self.events, self.hash.finish())
    }

    fn write(&mut self, value: &Value) {
        self.hash.write(value.to_string().as_bytes());
    }
}

/// Without the names of types and fields, so that renaming one changes no hash.
fn values(kind: &EventKind) -> Value {
    let copied = |MessageCopy { member, backlog_key, arrival, message }: &MessageCopy| {
        json!([format!("{member:?}"), backlog_key, arrival, message])
    };
    match kind {
        EventKind::Routed { app, message, decision } => {
            let Decision { destination, asker, server, dropped, chosen } = &**decision;
            json!(["routed", format!("{:?}", (app, message, destination, asker, server, dropped, chosen))])
        }
        EventKind::Sent { app, via, member, message, in_transaction, compressed_bytes, layers } => {
            let SendLayers { delivery_mode, time_to_live, time_to_deliver, send_timeout, unit_of_order, compression } =
                layers;
            let layers = [delivery_mode, time_to_live, time_to_deliver, send_timeout, unit_of_order, compression];
            json!(["sent", format!("{:?}", (app, via, member, in_transaction, compressed_bytes, layers)), message])
        }
        EventKind::SendBlocked { app, member, message, timeout_by } => {
            json!(["blocked", format!("{:?}", (app, member, message, timeout_by))])
        }
        EventKind::SendFailed { app, member, message, error } => {
            json!([
                "failed",
                format!("{:?}", (app, member, message)),
                error.exception.name(),
                error.rule,
                error.message
            ])
        }
        EventKind::Arrived { member, message, origin } => {
            json!(["arrived", format!("{:?}", (member, origin)), message])
        }
        EventKind::Seeded { member, first, count } => json!(["seeded", format!("{member:?}"), first, count]),
        EventKind::Consumer(event) => json!(["consumer", format!("{:?}", (event.member, &event.step))]),
        EventKind::Placed(copy) => json!(["placed", copied(copy)]),
        EventKind::Unclaimed { member, message } => json!(["unclaimed", format!("{:?}", (member, message))]),
        EventKind::Prefetched { copy, app } => json!(["prefetched", copied(copy), app.0]),
        EventKind::Delivered { copy, app, via } => json!(["delivered", copied(copy), format!("{:?}", (app, via))]),
        EventKind::Returned { copy, app, cause, delay_ms, delay_by } => {
            json!(["returned", copied(copy), format!("{:?}", (app, cause, delay_ms, delay_by))])
        }
        EventKind::Removed { copy, fate } => json!(["removed", copied(copy), format!("{fate:?}")]),
        EventKind::ServerChanged { server, state } => json!(["server", format!("{:?}", (server, state))]),
        EventKind::JmsServerChanged { jms_server, host, running } => {
            json!(["jmsServer", format!("{:?}", (jms_server, host, running))])
        }
        EventKind::Bridged { app, from, message, copy } => {
            json!(["bridged", format!("{:?}", (app, from, message, copy))])
        }
        EventKind::LinkChanged { link, up } => json!(["link", format!("{:?}", (link, up))]),
        EventKind::StoreChanged { store, state } => json!(["store", format!("{store:?}"), state]),
        EventKind::SideChanged { server, side } => json!(["side", format!("{server:?}"), side]),
        EventKind::Log(LogLine { severity, source, code, text }) => {
            json!(["log", format!("{severity:?}"), source, code, text])
        }
    }
}

fn line(name: &str, scenario: Scenario, longest_ms: u64) -> String {
    let end_ms = scenario.until_ms.unwrap_or(longest_ms).min(longest_ms);
    let mut run = Simulation::new(Rc::new(scenario), EVERYTHING);
    run.advance(end_ms, u64::MAX);
    TraceHash::default().line(name, &mut run)
}

/// The test of the invariants needs a second run of each seed, so one serves both.
pub fn line_of_generated(scenario: Scenario) -> String {
    let seed = scenario.seed;
    static LINES: [OnceLock<String>; SEEDS as usize] = [const { OnceLock::new() }; SEEDS as usize];
    let run = || line(&format!("seed {seed}"), scenario, u64::MAX);
    match LINES.get(seed as usize) {
        Some(line) => line.get_or_init(run).clone(),
        None => run(),
    }
}

#[test]
fn snapshot_of_every_seed() {
    expect_file!["../../tests/snapshots/seeds.txt"]
        .assert_eq(&each_seed(0..SEEDS, |seed| line_of_generated(generate::scenario(seed))).concat());
}

#[test]
fn snapshot_of_every_example() {
    let lines = each_seed(0..EXAMPLES.len() as u64, |index| {
        let example = &EXAMPLES[index as usize];
        line(example.key, example.scenario(), LONGEST_MS)
    });
    expect_file!["../../tests/snapshots/examples.txt"].assert_eq(&lines.concat());
}
