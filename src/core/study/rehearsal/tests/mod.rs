//! The rehearsal's rules, on small domains.

mod every_millisecond;
mod far_ends;
mod planted;
mod real_files;
mod rules;

use std::rc::Rc;

use super::*;
use crate::domain::catalog::client::DESTINATION;
use crate::domain::{Kind, Resource};
use crate::scenario::{CommandKind, Scenario, expect};
use crate::sim::run_text;

/// One server with the queue `q` and the topic `t`. `rest` are more top-level keys.
fn lone(queue: &str, producer: &str, consumer: &str, rest: &str) -> Scenario {
    let consumers =
        if consumer.is_empty() { String::new() } else { format!("{{name: c, destination: q, {consumer}}}") };
    parse(&format!(
        "domain:
  servers: [{{name: s}}]
  jmsServers: [{{name: j, target: s}}]
  modules:
  - name: m
    targets: [s]
    subdeployments: [{{name: d, targets: [j]}}]
    queues: [{{name: q, jndiName: q, subdeployment: d, {queue}}}, {{name: dead, subdeployment: d}}]
clients:
  producers: [{{name: p, destination: q, {producer}}}]
  consumers: [{consumers}]
{rest}"
    ))
}

/// A cluster with a JMS server on each server and the distributed queue `q`, which the factory `cf` spreads over.
fn cluster(servers: usize, queue: &str, clients: &str) -> Scenario {
    parse(&format!(
        "domain:
  clusters: [{{name: c1, dynamicClusterSize: {servers}, serverNamePrefix: ms}}]
  stores: [{{name: disk, target: c1}}]
  jmsServers: [{{name: j, target: c1, store: disk}}]
  modules:
  - name: m
    targets: [c1]
    connectionFactories: [{{name: cf, jndiName: cf, serverAffinityEnabled: false}}]
    distributedQueues: [{{name: q, jndiName: q, {queue}}}]
clients: {{{clients}}}"
    ))
}

fn parse(text: &str) -> Scenario {
    Scenario::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn plan(scenario: &Scenario) -> Plan {
    Plan::new(Rc::new(scenario.clone()), RehearsalOptions::default()).unwrap()
}

fn rehearse(scenario: &Scenario) -> Rehearsal {
    plan(scenario).run_all()
}

#[track_caller]
fn row<'a>(rehearsal: &'a Rehearsal, fault: &str) -> &'a Row {
    rehearsal.rows.iter().find(|row| row.fault == fault).unwrap_or_else(|| panic!("there is no row {fault}"))
}

fn repair(scenario: &Scenario, before: &Rehearsal, aim: Option<Aim>) -> Repair {
    let mut search = RepairSearch::new(before, aim);
    while let Some(proposal) = search.propose(scenario, &mut || {}) {
        // As between the page and its workers.
        search = serde_json::from_str(&serde_json::to_string(&search).unwrap()).unwrap();
        search.confirm(rehearse(&proposal));
    }
    search.finish()
}

/// REH-5: every witness is an ordinary file that meets its `expect`. That shows the harm, and is unmet without the fault.
fn run_witnesses(plan: &Plan, rehearsal: &Rehearsal) {
    for row in &rehearsal.rows {
        for cell in &row.cells {
            let witness = plan.witness(row, cell);
            let mut scenario = witness.scenario();
            let (text, expected) = (scenario.to_yaml(), scenario.expect.clone().unwrap());
            assert_eq!(run_text(&text).unwrap().unmet, Some(Vec::new()), "{text}");

            let ledger = |key: &str| expected["ledger"][key].as_u64().unwrap_or(0);
            let of_consumers = |key: &str| {
                let consumers = expected["consumers"].as_object().into_iter().flatten();
                consumers.filter_map(|(_, figures)| figures[key].as_u64()).sum::<u64>()
            };
            let destination = |client: &Resource| client.attributes.text(&DESTINATION).map(str::to_owned);
            let read: Vec<_> = scenario.model.of_kind(Kind::Consumer).map(destination).collect();
            let senders = scenario.model.of_kind(Kind::Producer).filter(|it| read.contains(&destination(it)));
            let sent_for_them =
                senders.filter_map(|it| expected["producers"][&*it.key.name]["sent"].as_u64()).reduce(|a, b| a + b);
            let sent_for_them = sent_for_them.unwrap_or(ledger("sent"));
            let shown = match cell.harm {
                Harm::Lost => ledger("lost") + of_consumers("dropped"),
                Harm::Stuck => ledger("waiting"),
                Harm::Reordered => of_consumers("outOfOrder"),
                Harm::Stranded => ledger("stranded"),
                Harm::Refused => ledger("failed"),
                Harm::Repeated => ledger("repeated") + of_consumers("delivered").saturating_sub(sent_for_them),
            };
            assert!(shown > 0, "{text}");

            let is_fault = |kind| kind == CommandKind::Fault;
            assert!(
                scenario
                    .script
                    .iter()
                    .any(|step| step.at_ms == witness.fault_ms && is_fault(step.command.verb().kind())),
                "{text}"
            );
            scenario.script.retain(|step| step.at_ms < witness.fault_ms);
            assert_ne!(expect::unmet(&expected, &serde_json::json!(scenario.run().unwrap())), [], "{text}");
        }
    }
}
