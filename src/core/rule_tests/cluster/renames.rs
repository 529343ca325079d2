//! A run with a rename at any moment equals the run without it, but for the name.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Plan;
use super::edits::{busy, held};
use super::plan::{command, edit};
use super::run::EVERYTHING;
use crate::check::StoreImage;
use crate::domain::{Kind, ResourceKey};
use crate::engine::{Interest, Record};
use crate::scenario::{EXAMPLES, Edit, Scenario};
use crate::seeded::{each_scenario, generate};
use crate::sim::{Report, Simulation};

/// The figures of a report in their order, without any name.
fn figures(report: Report) -> String {
    let members: Vec<_> = report
        .destinations
        .values()
        .map(|it| (it.received, it.current, it.pending, it.consumers, it.running))
        .collect();
    let (producers, consumers) = (report.producers.into_values(), report.consumers.into_values());
    let errors: u64 = report.errors.iter().map(|error| error.count).sum();
    format!(
        "{members:?} {:?} {:?} {:?} {errors}",
        producers.collect::<Vec<_>>(),
        consumers.collect::<Vec<_>>(),
        report.ledger
    )
}

/// A name that sorts as the old one did, because the least name wins a per-JVM election (LB-15).
fn renamed(scenario: &Scenario, key: &ResourceKey) -> Rc<Scenario> {
    let mut scenario = scenario.clone();
    scenario.edit(&Edit::rename(key, &format!("{}-renamed", key.name))).unwrap();
    Rc::new(scenario)
}

/// What a store holds that was told only of the writes.
fn stored(run: &mut Simulation) -> Vec<Record> {
    let mut store = StoreImage::default();
    run.take_writes().iter().for_each(|write| store.apply(write).unwrap());
    store.records()
}

/// Renames every `stride`th resource, each in a run of its own. Gives the kinds that it tried.
fn check(scenario: Scenario, at_ms: u64, end_ms: u64, stride: usize) -> BTreeSet<Kind> {
    let mut start = Simulation::new(Rc::new(scenario.clone()), Interest { writes: true, ..Interest::default() });
    start.advance(at_ms, u64::MAX);
    let mut plain = start.clone();
    plain.advance(end_ms, u64::MAX);
    let keys = scenario.model.iter().map(|resource| &resource.key).filter(|key| key.kind != Kind::Domain);
    let keys: Vec<_> = keys.skip(scenario.seed as usize % stride).step_by(stride).collect();
    for key in &keys {
        let (mut run, case) = (start.clone(), format!("{} {}: {key} at {at_ms}", scenario.name, scenario.seed));
        assert_eq!(run.losses(renamed(&scenario, key)), [], "{case}");
        run.revise(renamed(&scenario, key));
        assert!(stored(&mut run.clone()) == run.engine().records(), "{case}");
        run.advance(end_ms, u64::MAX);
        assert_eq!(figures(run.report()), figures(plain.report()), "{case}");
    }
    keys.iter().map(|key| key.kind).collect()
}

#[test]
fn a_rename_changes_only_the_name_in_every_example() {
    for example in EXAMPLES {
        for at_ms in [0, 4321] {
            check(example.scenario(), at_ms, 15_000, 1);
        }
    }
}

#[test]
fn a_rename_changes_only_the_name_in_generated_runs_with_faults() {
    let kinds = each_scenario(0..24, generate::scenario, |scenario| {
        let at_ms = scenario.seed * 173;
        check(scenario, at_ms, 8000, 7)
    });
    let families: BTreeSet<_> = kinds.into_iter().flatten().map(Kind::family).collect();
    let wanted =
        [Kind::Server, Kind::JmsServer, Kind::Store, Kind::Module, Kind::Queue, Kind::Producer, Kind::Consumer];
    assert!(wanted.iter().all(|kind| families.contains(kind)), "{families:?}");
}

#[test]
fn a_rename_keeps_crashes_migrations_pauses_and_what_clients_have_done() {
    let plan = Plan::migratable("manual")
        .set("server ms2", "systemProperties: { weblogic.jms.ProducerLoadBalancingPolicy.m: Per-JVM }")
        .add("producer finished", "count: 3")
        .add("producer parts", "count: 4, everyMs: 60, unitOfWorkSize: 4")
        .add("consumer stopped", "workMs: 1000")
        .at(10, "stopClient, client: stopped")
        .at(20, "migrate, jmsServer: jms1, to: ms3")
        .at(30, "crash, server: ms2")
        .at(40, "pause, operation: consumption, destination: q")
        .at(150, "startClient, client: stopped");
    check(plan.0, 100, 5000, 1);
    check(busy().0, 100, 5000, 1);
}

#[test]
fn a_bean_finds_its_durable_subscriptions_after_a_rename() {
    for mode in ["Compatibility", "One-Copy-Per-Application", "One-Copy-Per-Server"] {
        let bean = format!("destination: t, subscriptionDurability: Durable, topicMessagesDistributionMode: {mode}");
        let plan = Plan::cluster(2)
            .topic("Replicated")
            .add("mdb bean", &bean)
            .add("producer p", "destination: t, count: 30, everyMs: 10")
            .at(50, "stopClient, client: bean")
            .at(150, "startClient, client: bean");
        check(plan.0.clone(), 20, 5000, 1);
        check(plan.0, 100, 5000, 1);
    }
}

#[test]
fn stranded_messages_follow_a_rename_while_their_member_is_out_of_the_run() {
    let whole = Plan::cluster_targeted(1, "").set("cluster c1", "dynamicClusterSize: 2").add("producer p", "count: 6");
    let faults = [
        ("cluster c1", "dynamicClusterSize: 1", "dynamicClusterSize: 2"),
        ("distributedQueue q", "errorDestination: nowhere", "errorDestination: null"),
    ];
    for (resource, fault, cure) in faults {
        for subject in ["module, name: m", "jmsServer, name: jms", "store, name: s"] {
            let (mut run, out) = (whole.start(), whole.clone().set(resource, fault));
            let renamed = out.clone().edited(&command(&format!("rename, kind: {subject}, to: other")));
            run.until(10).simulation.revise(out.scenario());
            run.simulation.revise(renamed.scenario());
            let run = &mut run.simulation;
            let (deployed, records) = (run.deployed_model().map(|model| (**model).clone()), stored(run));
            let (mut resumed, strays) =
                Simulation::resume(run.scenario().clone(), deployed, &run.progress(), records, EVERYTHING);
            assert_eq!(strays.len(), 0, "{fault}, {subject}");
            for run in [run, &mut resumed] {
                let mut mended = Scenario::clone(run.scenario());
                mended.edit(edit("set", resource, cure).as_edit().unwrap()).unwrap();
                run.revise(Rc::new(mended));
                assert_eq!(run.engine().ledger().waiting, 6, "{fault}, {subject}");
            }
        }
    }
}

#[test]
fn confirmed_messages_follow_a_rename_by_the_script_through_a_reload() {
    for subject in ["module, name: m", "distributedQueue, name: q", "jmsServer, name: jms1", "store, name: s"] {
        let plan = Plan::migratable("manual").add("producer p", "count: 10");
        let mut run = plan.at(100, &format!("rename, kind: {subject}, to: other")).start();
        let run = &mut run.until(200).simulation;
        let (deployed, records) = (run.deployed_model().map(|model| (**model).clone()), stored(run));
        let (resumed, strays) =
            Simulation::resume(run.scenario().clone(), deployed, &run.progress(), records, EVERYTHING);
        assert_eq!((resumed.engine().ledger().waiting, strays.len()), (10, 0), "{subject}");
    }
}

#[test]
fn a_rename_reaches_the_run_while_the_domain_has_an_error() {
    let broken = busy().add("consumer odd", "poison: '= ='");
    let mut run = busy().start();
    run.until(100).simulation.revise(broken.scenario());
    run.simulation.revise(broken.edited(&command("rename, kind: distributedQueue, name: q, to: z")).scenario());
    assert_eq!(run.held("z"), [2, 2, 2]);
    let (drawn, engine) = (run.simulation.topology(), run.simulation.engine());
    assert!(drawn.members.ids().iter().all(|&id| engine.topology().members.contains(id)));
}

#[test]
fn messages_stay_with_their_destination_when_names_are_swapped_or_reused() {
    let plan = busy().plain("queue", "b", "jms1");
    let rename = |plan: Plan, old: &str, new: &str| {
        plan.edited(&command(&format!("rename, kind: queue, name: {old}, to: {new}")))
    };
    let swapped = rename(rename(rename(plan.clone(), "a", "spare"), "b", "a"), "spare", "b");
    let reused =
        rename(rename(plan.clone(), "b", "c"), "a", "b").add("queue m!a", "jndiName: new, subdeployment: for-a");
    for edited in [swapped, reused] {
        let mut run = plan.start();
        let before = held(run.until(100));
        run.simulation.revise(edited.scenario());
        assert_eq!((run.held("a"), run.held("b"), held(&run)), (vec![0], vec![3], before));
        assert!(stored(&mut run.simulation) == run.simulation.engine().records());
    }
}
