//! Time travel at 100 messages a second: the slowest seek, and the memory that history holds.

use std::rc::Rc;
use std::time::{Duration, Instant};

use jms_sandbox_core::engine::Interest;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sim::history::History;

const HOUR_MS: u64 = 3_600_000;
/// Prime, so that seeks do not fall in step with the checkpoints.
const SEEKS: u64 = 503;
/// The page's.
const INTEREST: Interest = Interest { log: true, events: true, decisions: true, writes: true };

/// A name, the hours that it runs, the producer's settings and each consumer's `workMs`.
const CASES: [(&str, u64, &str, u64); 5] = [
    ("An hour, consumers keep up", 1, "", 20),
    ("An hour, the backlog grows", 1, "", 60),
    ("An hour, nothing is consumed", 1, "", 1_000_000_000),
    ("An hour, a sorted backlog grows", 1, "properties: {rank: [5, 3, 9, 1, 7, 2, 8]}", 60),
    ("Twelve hours, consumers keep up", 12, "", 20),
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

/// What `make` gives, and by how much that made the process grow.
fn grown_mb<T>(make: impl FnOnce() -> T) -> (T, Option<f64>) {
    let (before_mb, made) = (resident_mb(), make());
    (made, resident_mb().zip(before_mb).map(|(now_mb, before_mb)| now_mb - before_mb))
}

/// Prints the figures as a Markdown table. Run it first: memory that was freed before would hide the growth.
pub(super) fn main() {
    println!("| 100 messages a second | Waiting | Reaches back | Slowest seek | History | By its own estimate |");
    println!("|---|--:|--:|--:|--:|--:|");
    let mut kept = Vec::new();
    for (name, hours, producer, work_ms) in CASES {
        let (scenario, end_ms) = (scenario(producer, work_ms), hours * HOUR_MS);
        // The backlog itself is no part of the history.
        let (alone, alone_mb) = grown_mb(|| {
            let mut run = Simulation::new(scenario.clone(), Interest::default());
            assert!(run.advance(end_ms, u64::MAX), "{:?}", run.findings());
            run
        });
        let ((mut run, mut history), together_mb) = grown_mb(|| {
            let mut run = Simulation::new(scenario, INTEREST);
            let mut history = History::new(&mut run);
            while !history.advance(&mut run, end_ms, 100) {
                drop((run.take_events(), run.take_writes()));
            }
            (run, history)
        });
        let (start_ms, mut slowest) = (history.start_ms(), Duration::ZERO);
        for at_ms in (0..SEEKS).map(|seek| start_ms + (end_ms - start_ms) * seek / SEEKS) {
            let start = Instant::now();
            history.seek(&mut run, at_ms);
            slowest = slowest.max(start.elapsed());
            assert_eq!(run.engine().ledger().sent, at_ms.div_ceil(10));
        }
        let held = together_mb
            .zip(alone_mb)
            .map_or("?".to_owned(), |(both, alone)| format!("{:.0} MB", (both - alone).max(0.0)));
        let (waiting, minutes) = (alone.engine().ledger().waiting, (end_ms - start_ms) / 60_000);
        let (seek_ms, estimate_mb) = (slowest.as_secs_f64() * 1000.0, history.bytes() >> 20);
        println!("| {name} | {waiting} | {minutes} min | {seek_ms:.1} ms | {held} | {estimate_mb} MB |");
        kept.push((alone, history));
    }
    println!();
}
