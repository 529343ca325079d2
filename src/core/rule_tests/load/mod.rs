//! The rules of `docs/rules/load.md`: traffic, work, and what the report measures.

mod faults;
mod latency;
mod theory;
mod traffic;
mod work;

use std::rc::Rc;

use crate::engine::{EventKind, Interest};
use crate::scenario::Scenario;
use crate::sim::{Report, SavedProgress, Simulation, run_text};

/// Four servers. `one` is a queue on the first, `slow` one there whose store takes 40 ms, and `all` has a member on each.
const DOMAIN: &str = "
domain:
  clusters: [{name: c}]
  servers: [{name: s1, cluster: c}, {name: s2, cluster: c}, {name: s3, cluster: c}, {name: s4, cluster: c}]
  stores: [{name: disk, target: s1, writeMs: 40}]
  jmsServers: [{name: j1, target: s1}, {name: j2, target: s2}, {name: j3, target: s3}, {name: j4, target: s4},
               {name: slow, target: s1, store: disk}]
  modules:
    - name: m
      targets: [c]
      subdeployments: [{name: first, targets: [j1]}, {name: each, targets: [j1, j2, j3, j4]}, {name: disk, targets: [slow]}]
      connectionFactories: [{name: spread, jndiName: spread, serverAffinityEnabled: false},
                            {name: single, jndiName: single, messagesMaximum: 1}]
      queues: [{name: one, jndiName: one, subdeployment: first}, {name: slow, jndiName: slow, subdeployment: disk}]
      distributedQueues: [{name: all, jndiName: all, subdeployment: each}]
";

fn text(producer: &str, consumer: &str, rest: &str) -> String {
    let consumers = if consumer.is_empty() { String::new() } else { format!("{{name: w, {consumer}}}") };
    format!("{DOMAIN}clients:\n  producers: [{{name: p, {producer}}}]\n  consumers: [{consumers}]\n{rest}")
}

fn started(producer: &str, consumer: &str, rest: &str) -> Simulation {
    let scenario = Scenario::parse(&text(producer, consumer, rest)).unwrap();
    Simulation::new(Rc::new(scenario), Interest { events: true, ..Interest::default() })
}

#[track_caller]
fn report(producer: &str, consumer: &str, rest: &str) -> Report {
    run_text(&text(producer, consumer, rest)).unwrap().report
}

#[track_caller]
fn refusal(producer: &str, consumer: &str, rest: &str) -> String {
    run_text(&text(producer, consumer, rest)).unwrap_err().to_string()
}

/// When each event of a kind happened, through `until_ms`.
fn times(run: &mut Simulation, until_ms: u64, is_wanted: fn(&EventKind) -> bool) -> Vec<u64> {
    assert!(run.advance(until_ms, u64::MAX));
    run.take_events().iter().filter(|event| is_wanted(&event.kind)).map(|event| event.at_ms).collect()
}

fn send_times(producer: &str, rest: &str, until_ms: u64) -> Vec<u64> {
    let mut run = started(&format!("destination: one, {producer}"), "", rest);
    times(&mut run, until_ms, |kind| matches!(kind, EventKind::Sent { .. }))
}

fn reloaded(run: &Simulation) -> Simulation {
    let progress: SavedProgress = serde_json::from_str(&serde_json::to_string(&run.progress()).unwrap()).unwrap();
    let deployed = run.deployed_model().map(|model| (**model).clone());
    Simulation::resume(run.scenario().clone(), deployed, &progress, run.engine().records(), run.engine().interest()).0
}

/// The mean, and the standard deviation divided by it.
fn mean_and_spread(values: &[u64]) -> (f64, f64) {
    let mean = values.iter().sum::<u64>() as f64 / values.len() as f64;
    let variance = values.iter().map(|&value| (value as f64 - mean).powi(2)).sum::<f64>() / values.len() as f64;
    (mean, variance.sqrt() / mean)
}

fn gaps(times: &[u64]) -> Vec<u64> {
    times.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, share: f64) {
    assert!((actual - expected).abs() <= expected * share, "{actual} is not within {share} of {expected}");
}
