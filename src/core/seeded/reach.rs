//! The generator is worth only what really happens in its runs, so this counts that.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::each_scenario;
use super::generate::{self, FIRST_WITH_CALLS, FIRST_WITH_FAILURES};
use crate::engine::{EventKind, Interest, Record, StoreWrite, Stored};
use crate::scenario::Scenario;
use crate::sim::Simulation;

const SEEDS: u64 = 40;

/// What happens in one run, once for each time.
fn happenings(scenario: Scenario) -> Vec<&'static str> {
    let scenario = Rc::new(scenario);
    let mut run = Simulation::new(scenario.clone(), Interest { events: true, writes: true, ..Interest::default() });
    let (mut seen, mut in_doubt) = (Vec::new(), BTreeSet::new());
    let names = |run: &Simulation| run.model().iter().map(|resource| resource.key.clone()).collect::<Vec<_>>();
    let reloads = |run: &Simulation| {
        run.hands_on()
            .flat_map(|client| client.transcript.entries())
            .any(|entry| entry.at_ms == run.now_ms() && entry.text() == "Power cut")
    };
    let mut times: Vec<_> = scenario.script.iter().map(|step| step.at_ms).collect();
    times.sort();
    times.dedup();
    for at_ms in times {
        let before = names(&run);
        run.advance(at_ms, u64::MAX);
        let (events, writes) = (run.take_events(), run.take_writes());
        if names(&run) != before {
            seen.push("a rename");
            let moves = |write: &StoreWrite| matches!(write, StoreWrite::Remove(key) if run.topology().members.find(&key.backlog_key.destination).is_none());
            seen.extend(writes.iter().any(moves).then_some("a rename that moves records"));
        }
        for write in writes {
            match write {
                StoreWrite::Add(Record { key, stored: Stored::Message { prepared: Some(_), .. } }) => {
                    seen.extend(in_doubt.insert(key).then_some("a prepared send"));
                }
                StoreWrite::Update(Record { key, stored: Stored::Message { prepared: Some(_), .. } }) => {
                    seen.extend(in_doubt.insert(key).then_some("a prepared receipt"));
                }
                StoreWrite::Add(Record { key, .. })
                | StoreWrite::Update(Record { key, .. })
                | StoreWrite::Remove(key) => {
                    in_doubt.remove(&key);
                }
            }
        }
        let stops = events.iter().any(|event| matches!(event.kind, EventKind::JmsServerChanged { running: false, .. }));
        if stops && !in_doubt.is_empty() {
            seen.push(if reloads(&run) { "a reload while in doubt" } else { "a crash while in doubt" });
        }
    }
    for (client, entries) in run.report().transcripts {
        for entry in entries {
            let is_manager = client.to_lowercase().ends_with("manager");
            seen.push(match entry.exception {
                Some(_) => "a call that throws",
                None if entry.java.contains("xa.prepare(") => "an XA prepare",
                None if entry.java.contains("xa.commit(") && is_manager => "an XA commit by another client",
                None if entry.java.contains("xa.commit(") => "an XA commit",
                None if entry.java.contains("xa.rollback(") => "an XA rollback",
                None if entry.java.contains("session.commit(") => "a local commit",
                None if entry.java.contains(".onMessage(") => "a call of a listener",
                None if entry.java.contains(".send(") => "a send",
                None if entry.java.contains(".receive") && entry.result != "null" => "a receipt",
                None => "another call",
            });
        }
    }
    seen
}

#[test]
fn generated_runs_have_xa_transactions_calls_and_renames() {
    let mut counts = BTreeMap::<_, u64>::new();
    let runs = each_scenario(FIRST_WITH_CALLS..FIRST_WITH_CALLS + SEEDS, generate::scenario, happenings);
    runs.into_iter().flatten().for_each(|seen| *counts.entry(seen).or_default() += 1);
    println!("{counts:#?}");
    let floors = [
        ("an XA prepare", 40),
        ("a prepared send", 20),
        ("a prepared receipt", 5),
        ("a crash while in doubt", 5),
        ("a reload while in doubt", 3),
        ("an XA commit", 5),
        ("an XA commit by another client", 5),
        ("an XA rollback", 5),
        ("a send", 80),
        ("a receipt", 20),
        ("a call of a listener", 3),
        ("a local commit", 5),
        ("a call that throws", 40),
        ("a rename", 40),
        ("a rename that moves records", 5),
    ];
    for (what, floor) in floors {
        assert!(counts.get(what) >= Some(&floor), "{what}: {counts:#?}");
    }
}

#[test]
fn generated_runs_have_every_kind_of_failure() {
    let log = |scenario: Scenario| {
        let mut run = Simulation::new(Rc::new(scenario), Interest { log: true, ..Interest::default() });
        run.advance(30_000, u64::MAX);
        let lines = run.take_events().into_iter().filter_map(|event| match event.kind {
            EventKind::Log(line) => Some(line.text),
            _ => None,
        });
        lines.collect::<Vec<_>>().join("\n")
    };
    let logs = each_scenario(FIRST_WITH_FAILURES..FIRST_WITH_FAILURES + 5 * SEEDS, generate::scenario, log);
    for sign in [
        "is full",
        "cannot write to its",
        "Restart in place",
        "It has its database back",
        "It pages bodies out",
        "OutOfMemoryError",
        "The server drains",
        "waits for the work of",
        "ADMIN",
        "cannot renew its lease",
        "not in the majority",
        "The cluster master",
        "Node Manager",
        "Migrates from",
    ] {
        let runs = logs.iter().filter(|log| log.contains(sign)).count();
        assert!(runs >= 2, "{runs} runs log \"{sign}\"");
    }
}
