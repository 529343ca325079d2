use std::rc::Rc;

use serde_json::json;

use super::Simulation;
use crate::domain::{Kind, ResourceKey};
use crate::engine::Interest;
use crate::scenario::{Command, Edit, Scenario};
use crate::sim::RunError;

const CLUSTER: &str = "
domain:
  clusters: [{name: c}]
  servers: [{name: ms1, cluster: c}, {name: ms2, cluster: c}]
  jmsServers: [{name: j1, target: ms1}, {name: j2, target: ms2}]
  modules: [{name: m, targets: [c], distributedQueues: [{name: q, jndiName: q}]}]
clients:
  producers: [{name: p, destination: q, everyMs: 100}]
";

fn started() -> Simulation {
    let mut run = Simulation::new(Rc::new(Scenario::parse(CLUSTER).unwrap()), Interest::default());
    run.advance(50, u64::MAX);
    run
}

fn producer() -> ResourceKey {
    ResourceKey::new(Kind::Producer, "p")
}

fn bean(name: &str, threads: u64) -> Edit {
    let values = json!({ "destination": "q", "targets": ["c"], "maxThreads": threads });
    Edit::add(&ResourceKey::new(Kind::Mdb, name), values)
}

fn apply(run: &mut Simulation, edit: Edit) {
    run.apply(&Command::Edit(edit)).unwrap();
}

#[test]
fn an_edit_of_a_client_takes_effect_and_leaves_the_topology_as_it_is() {
    let consumer = ResourceKey::new(Kind::Consumer, "reader");
    let edits = [
        Edit::set(&producer(), json!({ "everyMs": 10, "count": 5 })),
        Edit::add(&consumer, json!({ "destination": "q" })),
        Edit::remove(&consumer),
        bean("bean", 2),
        Edit::rename(&producer(), "shop"),
    ];
    for by_script in [true, false] {
        let mut run = started();
        let topology = run.topology().clone();
        for edit in &edits {
            if by_script {
                apply(&mut run, edit.clone());
            } else {
                let mut scenario = Scenario::clone(run.scenario());
                scenario.edit(edit).unwrap();
                run.revise(Rc::new(scenario));
            }
            assert!(Rc::ptr_eq(run.topology(), &topology), "{edit:?}");
        }
        run.advance(100, u64::MAX);
        let report = run.report();
        assert_eq!((report.producers["shop"].sent, report.consumers["bean"].acknowledged), (5, 5));
        assert_eq!(report.consumers.len(), 1);
    }
}

#[test]
fn findings_come_and_go_with_the_edits_of_a_client() {
    let mut run = started();
    let mut set = |values| {
        apply(&mut run, Edit::set(&producer(), values));
        (run.findings().len(), run.can_run())
    };
    assert_eq!(set(json!({ "destination": "nowhere" })), (1, true));
    assert_eq!(set(json!({ "everyMs": 7 })), (1, true));
    assert_eq!(set(json!({ "server": "ms9", "destination": "q" })), (1, false));
    assert_eq!(set(json!({ "server": null })), (0, true));
}

#[test]
fn the_limit_on_listeners_counts_the_beans_that_a_script_adds_and_removes() {
    let script = |edits: Vec<Edit>| {
        let steps = (1..).zip(edits).map(|(at_ms, edit)| crate::scenario::Step { at_ms, command: Command::Edit(edit) });
        let scenario = Scenario { script: steps.collect(), ..Scenario::parse(CLUSTER).unwrap() };
        Simulation::new(Rc::new(scenario), Interest::default()).check_script()
    };
    // Each has two pools of 1,000, so a hundred of them reach the limit of 200,000.
    let full = || (0..100).map(|number| bean(&format!("b{number}"), 1000));
    assert!(matches!(script(full().chain([bean("more", 1)]).collect()), Err(RunError::Script { step: 100, .. })));
    let removal = Edit::remove(&ResourceKey::new(Kind::Mdb, "b0"));
    assert_eq!(script(full().chain([removal, bean("more", 1000)]).collect()), Ok(()));
}
