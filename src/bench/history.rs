//! Time travel over an hour at 100 messages a second: the slowest seek, and the memory that history holds.

use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::engine::Interest;
use crate::scenario::history::History;
use crate::scenario::{Scenario, Simulation};

const HOUR_MS: u64 = 3_600_000;
/// Prime, so that seeks do not fall in step with the checkpoints.
const SEEK_EVERY_MS: usize = 7001;
/// The page's.
const INTEREST: Interest = Interest { log: true, events: true, decisions: true, writes: true };

/// A name, the producer's settings and each consumer's `workMs`.
const CASES: [(&str, &str, u64); 4] = [
    ("consumers keep up", "", 20),
    ("the backlog grows", "", 60),
    ("nothing is consumed", "", 1_000_000_000),
    ("the backlog grows, sorted by a property", "properties: {rank: [5, 3, 9, 1, 7, 2, 8]}", 60),
];

fn scenario(producer: &str, work_ms: u64) -> Rc<Scenario> {
    let keys = if producer.is_empty() { "" } else { "destinationKeys: [byRank]" };
    let consumers = [1, 2, 3].map(|n| format!("{{name: c{n}, server: c-{n}, destination: q, workMs: {work_ms}}}"));
    let text = format!(
        "domain:
  clusters: [{{name: c, dynamicClusterSize: 3}}]
  stores: [{{name: s, target: c}}]
  jmsServers: [{{name: j, target: c, store: s}}]
  modules:
  - name: m
    targets: [c]
    connectionFactories: [{{name: f, jndiName: f, serverAffinityEnabled: false}}]
    destinationKeys: [{{name: byRank, property: rank, keyType: Int}}]
    distributedQueues: [{{name: q, jndiName: q, {keys}}}]
clients:
  consumers: [{}]
  producers: [{{name: p, factory: f, destination: q, startMs: 1, everyMs: 10, body: 'Order {{n}}', {producer}}}]",
        consumers.join(", ")
    );
    Rc::new(Scenario::parse(&text).expect("the benchmark's scenario is valid"))
}

/// What the process holds, where the system tells.
fn resident_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<f64>().ok()? / 1024.0)
}

/// Prints the figures as a Markdown table. Run it first: memory that was freed before would hide the growth.
pub(super) fn main() {
    println!(
        "| An hour at 100 messages a second | Waiting | Slowest seek | History, by its estimate | Process grew by |"
    );
    println!("|---|--:|--:|--:|--:|");
    let mut kept = Vec::new();
    for (name, producer, work_ms) in CASES {
        let before_mb = resident_mb();
        let mut run = Simulation::new(scenario(producer, work_ms), INTEREST);
        let mut history = History::new(&mut run);
        while !history.advance(&mut run, HOUR_MS, 100) {
            assert!(run.can_run(), "{:?}", run.findings());
            drop((run.take_events(), run.take_writes()));
        }
        let grown =
            resident_mb().zip(before_mb).map_or("?".to_owned(), |(now, before)| format!("{:.0} MB", now - before));
        let ledger = run.engine().ledger();
        assert_eq!((ledger.sent, history.start_ms()), (HOUR_MS / 10, 0));
        let mut slowest = Duration::ZERO;
        for at_ms in (0..HOUR_MS).step_by(SEEK_EVERY_MS) {
            let start = Instant::now();
            history.seek(&mut run, at_ms);
            slowest = slowest.max(start.elapsed());
            assert_eq!(run.engine().ledger().sent, at_ms.div_ceil(10));
        }
        let (seek_ms, mb) = (slowest.as_secs_f64() * 1000.0, history.bytes() >> 20);
        println!("| {name} | {} | {seek_ms:.1} ms | {mb} MB | {grown} |", ledger.waiting);
        kept.push(history);
    }
    println!();
}
