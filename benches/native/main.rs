//! The benchmarks that need the engine's insides: what a checkpoint and a seek cost, and whether a backlog slows traffic.
//! `scripts/bench` runs them.

mod history;
mod import;

use std::fmt;
use std::rc::Rc;

use divan::Bencher;
use jms_sandbox_core::engine::Interest;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;

const TRAFFIC: u64 = 1_000_000;

/// A way for a backlog to stand while traffic flows.
struct Case {
    name: &'static str,
    backlog: &'static str,
    traffic: &'static str,
    consumers: &'static str,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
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

/// A million sends with their deliveries and acknowledgements, so that a millisecond here is a nanosecond for each.
#[divan::bench(consts = [1000, 1_000_000], args = &CASES, sample_count = 5)]
fn traffic_past_waiting<const BACKLOG: u64>(bencher: Bencher, case: &Case) {
    let mut simulation = filled(case, BACKLOG);
    bencher.counter(TRAFFIC).bench_local(|| {
        simulation.advance(simulation.now_ms() + TRAFFIC, u64::MAX);
        let ledger = simulation.engine().ledger();
        assert_eq!((ledger.consumed, ledger.waiting + ledger.in_flight), (simulation.now_ms() - 1, BACKLOG + 1));
    });
}

#[divan::bench(args = &CASES)]
fn checkpoint_of_a_million(bencher: Bencher, case: &Case) {
    let simulation = filled(case, 1_000_000);
    bencher.bench_local(|| simulation.clone());
}

fn main() {
    history::main();
    divan::main();
}
