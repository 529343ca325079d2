//! A reload: the run goes on from its saved facts and the store writes alone.

use std::collections::BTreeMap;

use super::chaos::{assert_healed, under_chaos};
use super::run::EVERYTHING;
use super::{Plan, Run};
use crate::engine::{Record, StoreWrite};
use crate::scenario::{Scenario, Verb};
use crate::seeded::each_scenario;
use crate::sim::{SavedProgress, Simulation};

/// Passes everything through JSON, as the page does. A run is reloaded once, since its writes start from empty stores.
#[track_caller]
pub fn reload(run: &mut Run) -> &mut Run {
    let (old, mut stores) = (&mut run.simulation, BTreeMap::new());
    for write in old.take_writes() {
        match write {
            StoreWrite::Add(record) | StoreWrite::Update(record) => stores.insert(record.key.clone(), record),
            StoreWrite::Remove(key) => stores.remove(&key),
        };
    }
    let saved = serde_json::to_string(&(old.progress(), stores.values().collect::<Vec<_>>())).unwrap();
    let (progress, records): (SavedProgress, Vec<Record>) = serde_json::from_str(&saved).unwrap();
    let deployed = old.deployed_model().map(|model| (**model).clone());
    let (resumed, strays) = Simulation::resume(old.scenario().clone(), deployed, &progress, records, EVERYTHING);
    assert_eq!((strays, resumed.now_ms()), (vec![], old.now_ms()));
    run.simulation = resumed;
    run.wait(0)
}

#[test]
fn only_persistent_messages_come_back_and_recovery_is_no_arrival() {
    let mut run = Plan::cluster(2).start();
    run.send(6, "").send(4, "deliveryMode: Non-Persistent").until(500);
    assert_eq!(run.simulation.progress().volatile_messages, 4);
    assert_eq!((reload(&mut run).held("q"), run.received("q")), (vec![3, 3], vec![5, 5]));
    let engine = run.send(1, "").simulation.engine();
    let ids = engine.messages(engine.topology().members.find("m!jms1@q").unwrap()).map(|view| view.message.id.0);
    assert_eq!(ids.collect::<Vec<_>>(), [1, 3, 5, 11]);
}

#[test]
fn a_server_that_was_down_stays_down_with_its_messages() {
    let mut run = Plan::cluster(2).start();
    reload(run.send(6, "").crash("ms2")).add("mdb b", "").wait(60_000);
    assert_eq!((run.consumed("b"), run.ledger().stranded), (3, 3));
    assert_eq!(run.boot("ms2").consumed("b"), 6);
}

#[test]
fn a_server_that_was_starting_finishes() {
    let mut run = Plan::cluster(2).set("server ms2", "bootMs: 500").start();
    assert_eq!(reload(run.crash("ms2").boot("ms2").until(100)).hosts("q"), ["ms1", "-"]);
    assert_eq!(run.wait(500).hosts("q"), ["ms1", "ms2"]);
}

#[test]
fn a_migrated_jms_server_stays_where_it_went() {
    let mut run = Plan::migratable("manual").start();
    reload(run.send(3, "").act("migrate, jmsServer: jms1, to: ms3"));
    assert_eq!((run.hosts("q"), run.held("q")), (vec!["ms3".to_owned()], vec![3]));
    assert_eq!(run.crash("ms3").boot("ms3").hosts("q"), ["ms3"]);
}

#[test]
fn a_failback_that_was_due_comes_on_time() {
    let mut run = Plan::cluster_targeted(2, "migrationPolicy: On-Failure").start();
    reload(run.send(4, "").crash("ms2").until(1000).boot("ms2").until(30_000));
    assert_eq!(run.until(60_999).hosts("q"), ["ms1", "ms1"]);
    assert_eq!((run.until(61_000).hosts("q")[1].as_str(), run.held("q")), ("ms2", vec![2, 2]));
}

#[test]
fn a_topic_s_forwarders_and_durable_subscriptions_come_back() {
    let plan =
        Plan::cluster(2).topic("Replicated").add("consumer d", "destination: jms2@t, clientId: app, subscription: s");
    let mut run = plan.start();
    assert_eq!(reload(run.crash("ms2").send(3, "destination: t")).held("t"), [3, 0]);
    assert_eq!(run.boot("ms2").wait(1000).consumed("d"), 3);
}

#[test]
fn a_cut_link_stays_cut_and_the_agent_keeps_its_messages() {
    let mut run = Plan::cluster(1).importing().start();
    reload(run.act("cutLink, link: wan").send(3, "destination: out, server: edge")).wait(5000);
    assert_eq!((run.held("out"), run.held("q")), (vec![3], vec![0]));
    assert_eq!(run.act("mendLink, link: wan").wait(1000).held("q"), [3]);
}

#[test]
fn the_script_goes_on_from_where_it_was_with_its_edits() {
    let plan = Plan::cluster(1)
        .add("producer p", "count: 0")
        .at(300, "send, client: p, count: 4")
        .at(100, "add, kind: jmsServer, name: jms2, attributes: { target: ms1 }")
        .at(200, "send, client: p, count: 2");
    assert_eq!(reload(plan.start().until(200)).until(1000).held("q"), [3, 3]);
}

#[test]
fn producers_send_only_the_rest_of_their_count() {
    let plan = Plan::cluster(1).add("producer done", "count: 2").add("producer half", "count: 10, everyMs: 100");
    let plan =
        plan.add("producer later", "count: 1, startMs: 900").add("producer stopped", "everyMs: 100, stopMs: 150");
    let mut run = plan.start();
    assert_eq!(reload(run.until(450)).until(899).sent_and_failed("later"), (0, 0));
    run.until(5000);
    assert_eq!(
        ["done", "half", "later", "stopped"].map(|name| run.sent_and_failed(name)),
        [(2, 0), (10, 0), (1, 0), (2, 0)]
    );
    assert_eq!(run.held("q"), [15]);
}

#[test]
fn sends_that_a_reload_left_uncommitted_count_as_failed() {
    let mut run = Plan::cluster(1).add("producer p", "count: 10, everyMs: 100, commitEvery: 10").start();
    reload(run.until(450)).until(5000);
    assert_eq!((run.held("q"), run.sent_and_failed("p")), (vec![5], (5, 5)));
}

#[test]
fn the_message_in_hand_is_redelivered_and_the_totals_go_on() {
    let mut run = Plan::cluster(1).add("consumer c", "workMs: 100").start();
    let report = reload(run.send(4, "").until(250)).until(5000).consumer("c");
    assert_eq!((report.delivered, report.redelivered, report.acknowledged), (5, 1, 4));
}

#[test]
fn a_reload_of_a_broken_domain_keeps_the_messages() {
    let plan = Plan::cluster(2).add("producer p", "count: 4");
    let mut simulation = plan.start().simulation;
    simulation.revise(plan.clone().set("jmsServer jms1", "target: nowhere").scenario());
    let (deployed, records) =
        (simulation.deployed_model().map(|model| (**model).clone()), simulation.engine().records());
    let (mut resumed, strays) =
        Simulation::resume(simulation.scenario().clone(), deployed, &simulation.progress(), records, EVERYTHING);
    assert!(strays.is_empty() && !resumed.can_run());
    resumed.revise(plan.scenario());
    assert_eq!((resumed.can_run(), resumed.engine().ledger().waiting), (true, 4));
}

#[test]
fn records_that_fit_no_destination_are_handed_back() {
    let plan = Plan::cluster(2).add("producer p", "count: 4");
    let old = plan.start().simulation;
    let smaller = plan.remove("jmsServer jms2").scenario();
    let (resumed, strays) = Simulation::resume(smaller, None, &old.progress(), old.engine().records(), EVERYTHING);
    assert_eq!((strays.len(), resumed.engine().ledger().recovered), (2, 2));
}

#[test]
fn a_consumer_that_chaos_killed_comes_back_after_a_reload() {
    each_scenario(
        0..15,
        |seed| under_chaos(seed).0,
        |scenario| {
            let mut run = Plan(scenario).start();
            assert!(reload(run.until(8000)).simulation.chaos_enabled());
            assert_healed(run.until(12_000).act("chaos, enabled: false").until(300_000));
            let sent = run.sent_and_failed("p").0 + run.sent_and_failed("remote").0;
            assert_eq!(run.consumed("c") + run.consumed("b"), sent);
        },
    );
}

#[test]
fn dialect_02_a_scripted_dialect_outlasts_a_reload() {
    let plan = Plan::cluster(1).plain("topic", "t", "jms1").at(10, "setDialect, dialect: 2.0-draft");
    let mut run = plan.start();
    let subscriber = "destination: t, subscription: all";
    reload(run.until(20)).add("consumer first", subscriber).add("consumer second", subscriber);
    run.send(2, "destination: t");
    assert_eq!([run.consumed("first"), run.consumed("second")], [1, 1]);
}

/// It has the optional parts of format 1: padded bodies, a removed server's store, an earlier limit and steps by hand.
#[test]
fn a_stored_run_with_every_optional_part_opens_whole() {
    let saved: serde_json::Value =
        serde_json::from_str(include_str!("../../../../tests/fixtures/run-v1.json")).unwrap();
    let scenario = Scenario::parse_stored(saved["scenario"].as_str().unwrap()).unwrap();
    let (progress, records) = (saved["progress"].clone(), saved["records"].clone());
    let (progress, records) = (serde_json::from_value(progress).unwrap(), serde_json::from_value(records).unwrap());
    let (resumed, strays) = Simulation::resume(scenario.into(), None, &progress, records, EVERYTHING);
    // Two lie on the crashed server, one on the removed one, and one on the server that runs.
    let ledger = resumed.engine().ledger();
    assert_eq!((strays, ledger.stranded, ledger.waiting), (vec![], 3, 1));
    assert!(resumed.steps_with_settings().iter().any(|step| step.command.verb() == Verb::Crash));

    let mut run = Plan::cluster(1).start();
    run.simulation = resumed;
    run.boot("ms1").set("cluster c1", "dynamicClusterSize: 2").wait(100);
    let engine = run.simulation.engine();
    let messages = engine.topology().members.ids().iter().flat_map(|&member| engine.messages(member));
    assert_eq!(messages.map(|view| view.message.content.body.size_bytes()).collect::<Vec<_>>(), [50_000; 4]);
    // They came before the limit of 0, so failing does not end them (RED-9).
    run.add("mdb b", "failRate: 1, workMs: 10").wait(100);
    assert_eq!(run.ledger().discarded, 0);
}
