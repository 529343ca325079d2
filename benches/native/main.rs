//! The benchmarks that need the engine's insides: what a checkpoint and a seek cost, and whether a backlog slows traffic.
//! `scripts/bench` runs them. This is a development tool and no part of the promised API.

mod history;
mod import;

use std::hint::black_box;
use std::rc::Rc;
use std::time::{Duration, Instant};

use jms_sandbox_core::engine::Interest;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;

const TRAFFIC: u64 = 1_000_000;
const ROUNDS: u64 = 5;

/// A way for a backlog to stand while traffic flows.
struct Case {
    name: &'static str,
    backlog: &'static str,
    traffic: &'static str,
    consumers: &'static str,
}

const CASES: [Case; 3] = [
    Case {
        name: "first in, first out",
        backlog: "",
        traffic: "",
        consumers: "{name: taker, destination: q, startMs: 1, workMs: 1}",
    },
    Case {
        name: "past a selector",
        backlog: "properties: {wanted: false}",
        traffic: "properties: {wanted: true}",
        consumers: "{name: taker, destination: q, startMs: 1, workMs: 1, selector: wanted}",
    },
    Case {
        name: "past a busy unit-of-order",
        backlog: "unitOfOrder: busy",
        traffic: "unitOfOrder: free",
        consumers: "{name: hung, destination: q, workMs: 1000000000}, {name: taker, destination: q, startMs: 1, workMs: 1}",
    },
];

fn filled(case: &Case, backlog: u64) -> Simulation {
    let Case { backlog: backlog_settings, traffic, consumers, .. } = case;
    let text = format!(
        "domain:
           servers: [{{name: s}}]
           jmsServers: [{{name: j, target: s}}]
           modules: [{{name: m, targets: [s], subdeployments: [{{name: d, targets: [j]}}], queues: [{{name: q, jndiName: q, subdeployment: d}}]}}]
clients:
           consumers: [{consumers}]
           producers:
           - {{name: filler, destination: q, count: {backlog}, everyMs: 0, {backlog_settings}}}
           - {{name: traffic, destination: q, startMs: 1, everyMs: 1, {traffic}}}"
    );
    let scenario = Scenario::parse(&text).expect("the benchmark's scenario is valid");
    let mut simulation = Simulation::new(Rc::new(scenario), Interest::default());
    simulation.advance(1, u64::MAX);
    simulation
}

fn median(mut measure: impl FnMut(u64) -> Duration) -> Duration {
    let mut times: Vec<_> = (1..=ROUNDS).map(&mut measure).collect();
    times.sort();
    times[times.len() / 2]
}

/// Nanoseconds for one send with its delivery and acknowledgement.
fn traffic_cost(mut simulation: Simulation, backlog: u64) -> f64 {
    let time = median(|round| {
        let start = Instant::now();
        simulation.advance(1 + round * TRAFFIC, u64::MAX);
        start.elapsed()
    });
    let ledger = simulation.engine().ledger();
    assert_eq!((ledger.consumed, ledger.waiting + ledger.in_flight), (ROUNDS * TRAFFIC, backlog + 1));
    time.as_nanos() as f64 / TRAFFIC as f64
}

/// Prints the figures as a Markdown table.
fn main() {
    import::main();
    history::main();
    println!(
        "| Traffic | 1,000 waiting | 1,000,000 waiting | Ratio | Checkpoint with 1,000,000 |\n|---|--:|--:|--:|--:|"
    );
    for case in &CASES {
        let deep = filled(case, 1_000_000);
        let checkpoint = median(|_| {
            let start = Instant::now();
            let _kept = black_box(deep.clone());
            start.elapsed()
        });
        let (small_ns, large_ns) = (traffic_cost(filled(case, 1000), 1000), traffic_cost(deep, 1_000_000));
        let (ratio, checkpoint_ms) = (large_ns / small_ns, checkpoint.as_secs_f64() * 1000.0);
        println!("| {} | {small_ns:.0} ns | {large_ns:.0} ns | {ratio:.2} | {checkpoint_ms:.3} ms |", case.name);
    }
}
