//! Edits of a running domain: one that destroys messages says so beforehand, and any other keeps them.

use super::plan::command;
use super::{Plan, Run};
use crate::domain::Kind;
use crate::engine::{Interest, Loss};
use crate::sim::Simulation;

/// Once `loaded`, messages wait in every kind of place.
pub(super) fn busy() -> Plan {
    Plan::cluster(3)
        .add("store s1", "target: ms1")
        .set("jmsServer jms1", "store: s1")
        .plain("queue", "a", "jms1")
        .topic("Replicated")
        .importing()
        .add("consumer durable", "destination: jms1@t, clientId: app, subscription: s, workMs: 99999")
        .add("consumer passing", "destination: jms2@t, workMs: 99999")
        .add("producer to-q", "count: 6")
        .add("producer to-a", "destination: a, count: 2")
        .add("producer volatile", "destination: a, count: 1, deliveryMode: Non-Persistent")
        .add("producer to-t", "destination: t, count: 4, startMs: 20")
        .add("producer to-out", "destination: out, server: edge, count: 5")
        .at(0, "cutLink, link: wan")
        .at(10, "crash, server: ms3")
}

fn loaded() -> Run {
    let mut run = busy().start();
    assert_eq!(held(run.until(100)), 6 + 3 + 3 * 4 + 5);
    run
}

pub(super) fn held(run: &Run) -> u64 {
    let ledger = run.ledger();
    ledger.waiting + ledger.in_flight + ledger.stranded
}

/// The forecast, which must be just what the edit then destroys.
#[track_caller]
fn losses(run: &mut Run, edited: &Plan) -> Vec<String> {
    let (before, forecast) = (held(run), run.simulation.losses(edited.scenario()));
    assert_eq!(held(run), before);
    run.simulation.revise(edited.scenario());
    let destroyed = before - held(run.wait(0));
    assert_eq!(forecast.iter().map(|loss| loss.messages).sum::<u64>(), destroyed, "{forecast:?}");
    forecast.iter().map(|loss| format!("{}: {}", loss.destination, loss.messages)).collect()
}

#[test]
fn an_edit_that_destroys_messages_names_each_place() {
    let edits: [(Plan, &[&str]); 10] = [
        (busy().remove("queue a"), &["a: 3"]),
        (busy().remove("distributedQueue q"), &["jms1@q: 2", "jms2@q: 2", "jms3@q: 2"]),
        (busy().set("subdeployment for-a", "targets: [jms2]"), &["a: 3"]),
        (busy().remove("jmsServer jms3"), &["jms3@q: 2", "jms1@t: 4"]),
        (busy().set("jmsServer jms2", "target: ms1"), &["jms2@q: 2", "jms2@t: 4"]),
        (busy().set("jmsServer jms2", "storeEnabled: false"), &["jms2@q: 2", "jms2@t: 4"]),
        (busy().set("jmsServer jms1", "store: null"), &["a: 3", "jms1@q: 2", "jms1@t: 8"]),
        (busy().set("distributedTopic t", "forwardingPolicy: Partitioned"), &["jms1@t: 4"]),
        (busy().remove("consumer passing"), &["jms2@t: 4"]),
        (busy().remove("safAgent agent"), &["agent@out: 5"]),
    ];
    for (edited, expected) in edits {
        assert_eq!(losses(&mut loaded(), &edited), expected);
    }
}

#[test]
fn removing_or_renaming_any_resource_destroys_just_what_was_forecast() {
    let (plan, run) = (busy(), loaded());
    let mut harmful = 0;
    for key in plan.0.model.iter().map(|resource| &resource.key).filter(|key| key.kind != Kind::Domain) {
        let subject = format!("kind: {}, name: {}", key.kind.key(), key.name);
        for edit in [format!("remove, {subject}"), format!("rename, {subject}, to: other")] {
            let edited = plan.clone().edited(&command(&edit));
            if Simulation::new(edited.scenario(), Interest::default()).can_run() {
                let (mut run, forecast) = (run.clone(), run.simulation.losses(edited.scenario()));
                run.simulation.revise(edited.scenario());
                let lost = run.wait(5000).ledger().lost_total() - run.lost(Loss::NoSubscriber);
                assert_eq!(forecast.iter().map(|loss| loss.messages).sum::<u64>(), lost, "{edit}");
                assert!(lost == 0 || edit.starts_with("remove"), "{edit}");
                harmful += u64::from(lost > 0);
            }
        }
    }
    assert!(harmful >= 7);
}

#[test]
fn a_jms_server_that_is_retargeted_with_its_store_loses_only_non_persistent_messages() {
    let (mut run, moved) = (loaded(), busy().set("store s1", "target: ms2").set("jmsServer jms1", "target: ms2"));
    assert_eq!(losses(&mut run, &moved), ["a: 1"]);
    assert_eq!((run.hosts("a"), run.held("a")), (vec!["ms2".to_owned()], vec![2]));
}

#[test]
fn every_kind_of_edit_gives_a_new_model_version_and_time_does_not() {
    let edits = [
        "set, kind: producer, name: to-q, attributes: {everyMs: 7}",
        "set, kind: queue, name: a, attributes: {redeliveryLimit: 7}",
        "add, kind: server, name: extra",
    ];
    for edit in edits {
        let mut run = busy().at(200, edit).start();
        let version = run.simulation.model_version();
        assert!(run.until(199).simulation.model_version() == version);
        assert!(run.until(200).simulation.model_version() != version, "{edit}");

        let mut run = loaded();
        let version = run.simulation.model_version();
        run.simulation.revise(busy().edited(&command(edit)).scenario());
        assert!(run.simulation.model_version() != version, "{edit}");
    }
}

#[test]
fn an_edit_that_makes_a_subscriber_reconnect_reports_its_backlog() {
    let rerouted = busy().set("consumer passing", "factory: near");
    assert_eq!(losses(&mut loaded(), &rerouted), ["jms2@t: 4"]);
}

#[test]
fn an_edit_that_replaces_a_durable_subscription_reports_its_backlog() {
    let narrowed = busy().set("consumer durable", "selector: 'JMSPriority > 5'");
    assert_eq!(losses(&mut loaded(), &narrowed), ["jms1@t: 4"]);
}

#[test]
fn a_subscription_that_is_replaced_only_when_its_consumer_is_back_is_reported_at_the_edit() {
    let narrowed = busy().set("consumer durable", "selector: 'JMSPriority > 5'").scenario();
    for absence in ["killClient, client: durable", "crash, server: ms1"] {
        let forecast = loaded().act(absence).simulation.losses(narrowed.clone());
        assert_eq!(
            forecast.iter().map(|it| (&*it.destination, it.messages, it.is_deferred)).collect::<Vec<_>>(),
            [("jms1@t", 4, true)]
        );
    }
}

#[test]
fn a_copy_of_a_durable_consumer_gets_a_client_id_and_a_subscription_of_its_own() {
    let plan = busy().edited(&command("duplicate, kind: consumer, name: durable, to: twin"));
    let report = plan.start().until(100).simulation.report();
    assert_eq!(report.consumers["twin"].delivered, 1);
    assert!(report.errors.iter().all(|error| error.client != "twin"));
}

#[test]
fn other_edits_keep_every_message() {
    for edited in [
        busy().set("distributedQueue q", "loadBalancingPolicy: Random, forwardDelay: 5, jndiName: renamed"),
        busy().set("jmsServer jms1", "messagesMaximum: 1"),
        busy().set("store s1", "writeMs: 5, type: JDBC"),
        busy().add("server ms4", "cluster: c1").add("jmsServer jms4", "target: ms4"),
        busy()
            .add("subdeployment m!all", "targets: [jms1, jms2, jms3]")
            .set("distributedQueue q", "subdeployment: all"),
        busy().add("distributedQueue m!w", "jndiName: w").remove("connectionFactory near"),
        busy().remove("consumer durable"),
        busy().set("consumer passing", "workMs: 88888"),
        busy().set("safQueue out", "persistentQos: At-Most-Once, remoteJNDIName: a"),
    ] {
        let mut run = loaded();
        assert_eq!(losses(&mut run, &edited), [""; 0]);
        assert_eq!(run.hosts("q")[2], "-");
    }
}

#[test]
fn a_broken_domain_stands_still_and_keeps_its_messages_until_it_is_mended() {
    let (mut run, broken) = (loaded(), busy().set("jmsServer jms1", "target: nowhere").remove("distributedQueue q"));
    assert_eq!(run.simulation.losses(broken.scenario()), []);
    run.simulation.revise(broken.scenario());
    assert!(!run.simulation.advance(5000, u64::MAX) && run.simulation.now_ms() == 100);
    assert_eq!(losses(&mut run.clone(), &busy()), [""; 0]);
    assert_eq!(losses(&mut run, &busy().remove("distributedQueue q")).len(), 3);
}

#[test]
fn adding_a_removed_destination_again_gives_an_empty_one_that_works() {
    let mut run = loaded();
    losses(&mut run, &busy().remove("distributedQueue q"));
    assert_eq!(losses(&mut run, &busy()), [""; 0]);
    assert_eq!(run.send(4, "").held("q"), [2, 2, 0]);
}

#[test]
fn an_edit_leaves_a_migrated_jms_server_where_it_is() {
    let plan = Plan::migratable("manual").add("producer p", "count: 3");
    let mut run = plan.start();
    run.act("migrate, jmsServer: jms1, to: ms3");
    assert_eq!(losses(&mut run, &plan.add("server ms4", "cluster: c1")), [""; 0]);
    assert_eq!(run.hosts("q"), ["ms3"]);
}

#[test]
fn shrinking_a_dynamic_cluster_reports_only_its_non_persistent_messages() {
    let sized = |size| {
        Plan::cluster_targeted(1, "")
            .set("cluster c1", &format!("dynamicClusterSize: {size}"))
            .add("producer p", "count: 6")
            .add("producer volatile", "count: 3, deliveryMode: Non-Persistent")
    };
    assert_eq!(losses(&mut sized(2).start(), &sized(1)), ["jms@c1-2@q: 1"]);
}

#[test]
fn a_person_s_edit_keeps_the_script_s_edits_and_repeats_no_step() {
    let plan = Plan::cluster(2)
        .add("producer p", "count: 0")
        .at(10, "set, kind: connectionFactory, name: cf, attributes: { serverAffinityEnabled: true }")
        .at(10, "send, client: p, count: 2")
        .at(30, "send, client: p, count: 2");
    let mut run = plan.start();
    run.until(20).simulation.revise(plan.add("jmsServer jms3", "target: ms2").at(5, "crash, server: ms1").scenario());
    assert_eq!(run.until(100).received("q"), [4, 0, 0]);
}

#[test]
fn a_script_edit_in_the_middle_of_an_instant_skips_no_step() {
    let plan =
        Plan::cluster(1).add("producer p", "count: 0").at(10, "send, client: p").at(10, "send, client: p, count: 2");
    let mut run = plan.start();
    assert!(run.until(9).simulation.step());
    run.simulation.revise(plan.at(30, "send, client: p, count: 4").scenario());
    assert_eq!(run.until(100).received("q"), [7]);
}
