//! TGT-16: what fails to deploy is left out, keeps what it has stored, and stops nothing else.

use super::resume::reload;
use super::{Plan, Run};
use crate::engine::Loss;
use crate::rule::Rule;
use crate::sim::{Simulation, run_text};

fn failed(run: &Run) -> Vec<String> {
    let failures = run.simulation.report().failed_deployments.into_iter();
    failures.map(|failure| format!("{} {}", failure.name, failure.rule)).collect()
}

/// The queue `a` on jms1, which has a store of its own, and the distributed queue `q`.
fn two_queues() -> Plan {
    Plan::cluster(2).add("store s1", "target: ms1").set("jmsServer jms1", "store: s1").plain("queue", "a", "jms1")
}

#[test]
fn tgt_13_the_later_deployment_fails_and_the_rest_runs() {
    let plan = Plan::cluster(2).add("distributedQueue m!later", "jndiName: q, localJNDIName: near-q");
    let mut run = plan.start();
    run.send(4, "").send(1, "destination: near-q");
    assert_eq!(
        (failed(&run), run.received("q"), run.received("later")),
        (vec!["later TGT-13".into()], vec![2, 2], vec![])
    );
    assert_eq!(run.errors("p2"), ["NameNotFoundException TGT-16"]);
    assert_eq!(run.log("failed to deploy").len(), 2, "the deployment, and the lookup");
}

#[test]
fn tgt_13_a_resource_that_fails_anyway_takes_no_name_from_a_later_one() {
    let plan = Plan::cluster(1).set("distributedQueue q", "expirationPolicy: Redirect");
    let mut run = plan.add("distributedQueue m!r", "jndiName: q").start();
    assert_eq!((run.send(2, "").received("r"), failed(&run)), (vec![2], vec!["q EXP-3".into()]));
}

#[test]
fn tgt_16_a_failed_factory_cannot_be_looked_up() {
    let mut run = Plan::cluster(1).set("connectionFactory cf", "messagesMaximum: 0").start();
    run.send(1, "").send(2, "factory: near");
    assert_eq!((run.errors("p1"), run.received("q")), (vec!["NameNotFoundException TGT-16".into()], vec![2]));
}

#[test]
fn tgt_16_what_needs_a_failed_resource_fails_with_it() {
    let plan = Plan::cluster(1)
        .add("distributedQueue m!dead", "jndiName: dead, expirationPolicy: Redirect")
        .add("distributedQueue m!other", "jndiName: other")
        .set("distributedQueue q", "errorDestination: dead");
    let mut run = plan.start();
    assert_eq!(failed(&run), ["dead EXP-3", "q EXP-3"]);
    assert_eq!(run.send(1, "destination: other").received("other"), [1]);
}

#[test]
fn ha_07_without_leasing_a_migratable_service_does_not_start() {
    let plan = Plan::migratable("exactly-once").add("jmsServer jms2", "target: ms2");
    let mut run = plan.set("cluster c1", "migrationBasis: none").start();
    assert_eq!(failed(&run), ["mt HA-7", "s HA-7", "jms1 HA-7"]);
    assert_eq!(
        (run.send(3, "").received("q"), run.crash("ms1").hosts("q")),
        (vec![0, 3], vec!["-".into(), "ms2".into()])
    );
    assert_eq!(run.set("cluster c1", "migrationBasis: consensus").hosts("q"), ["ms3", "ms2"]);
}

#[test]
fn tgt_16_stored_messages_outlast_a_failed_deployment_and_a_reload() {
    let edits = [
        ("queue a", "expirationPolicy: Redirect", "expirationPolicy: null"),
        ("queue a", "subdeployment: null", "subdeployment: for-a"),
        ("queue a", "subdeployment: mistyped", "subdeployment: for-a"),
        ("queue a", "defaultTargetingEnabled: true", "defaultTargetingEnabled: false"),
        ("subdeployment for-a", "targets: [jms1, jms2]", "targets: [jms1]"),
        ("store s1", "target: ms2", "target: ms1"),
        ("jmsServer jms1", "target: ms2", "target: ms1"),
        ("jmsServer jms1", "messagesThresholdLow: 9, messagesThresholdHigh: 5", "messagesThresholdLow: 1"),
    ];
    for ((resource, wrong, right), reloads) in edits.into_iter().flat_map(|edit| [(edit, false), (edit, true)]) {
        let mut run = two_queues().start();
        run.send(3, "destination: a").set(resource, wrong);
        if reloads {
            reload(&mut run);
        }
        assert_eq!((run.hosts("a"), run.ledger().stranded), (vec!["-".into()], 3), "{wrong}");
        assert_eq!(run.send(2, "").sent_and_failed("p2"), (2, 0), "{wrong}");
        run.set(resource, right).add("consumer c", "destination: a");
        assert_eq!((run.consumed("c"), failed(&run), run.ledger().lost_total()), (3, vec![], 0), "{wrong}");
    }
}

#[test]
fn tgt_16_a_failed_distributed_destination_keeps_its_members_through_renames() {
    let mut run = Plan::cluster(2).start();
    run.send(4, "").send(2, "deliveryMode: Non-Persistent").set("distributedQueue q", "subdeployment: mistyped");
    run.act("rename, kind: distributedQueue, name: q, to: r").act("rename, kind: jmsServer, name: jms2, to: second");
    assert_eq!((run.held("r"), run.lost(Loss::NotPersistent)), (vec![2, 2], 2));
    reload(run.crash("ms2").boot("ms2"));
    assert_eq!(run.hosts("r"), ["-", "-"]);
    assert_eq!(run.set("distributedQueue r", "subdeployment: null").add("mdb b", "").wait(1000).consumed("b"), 4);
}

#[test]
fn tgt_16_a_failed_topic_keeps_its_durable_subscriptions() {
    let plan = Plan::cluster(1).plain("topic", "t", "jms1");
    let mut run = plan.add("consumer d", "destination: t, clientId: app, subscription: s").start();
    run.act("stopClient, client: d").send(2, "destination: t").set("topic t", "subdeployment: null");
    reload(&mut run).set("topic t", "subdeployment: for-t").send(1, "destination: t");
    assert_eq!(run.act("startClient, client: d").consumed("d"), 3);
}

#[test]
fn tgt_16_a_failed_imported_destination_keeps_its_messages() {
    let mut run = Plan::cluster(1).importing().start();
    run.act("cutLink, link: wan").send(3, "destination: out, server: edge");
    reload(run.set("safQueue out", "importedDestinations: mistyped")).act("mendLink, link: wan").wait(5000);
    assert_eq!((run.held("out"), run.held("q")), (vec![3], vec![0]));
    assert_eq!(run.set("safQueue out", "importedDestinations: imports").wait(5000).held("q"), [3]);
}

#[test]
fn tgt_16_clients_fail_meanwhile_and_go_on_once_it_is_mended() {
    let plan = Plan::cluster(1).add("producer p", "everyMs: 1000, count: 6").add("consumer c", "");
    let mut run = plan.start();
    run.until(1500).set("distributedQueue q", "expirationPolicy: Redirect").until(3500);
    run.set("distributedQueue q", "expirationPolicy: null").until(10_000);
    assert_eq!((run.sent_and_failed("p"), run.consumed("c")), ((4, 2), 4));
}

#[test]
fn tgt_16_an_unfinished_edit_that_would_part_a_jms_server_from_its_messages_waits() {
    let plan = Plan::cluster(2).add("migratableTarget mt", "userPreferredServer: ms1").add("producer p", "count: 2");
    let (mut run, unfinished) = (plan.start(), plan.clone().set("jmsServer jms1", "target: mt").scenario());
    assert_eq!(run.simulation.losses(unfinished.clone()), []);
    run.simulation.revise(unfinished.clone());
    assert!(!run.simulation.can_run());

    let old = &run.simulation;
    let deployed = old.deployed_model().map(|model| (**model).clone());
    let (mut resumed, strays) =
        Simulation::resume(unfinished, deployed, &old.progress(), old.engine().records(), Default::default());
    assert!(strays.is_empty() && !resumed.can_run());
    resumed.revise(plan.scenario());
    assert_eq!((resumed.can_run(), resumed.engine().ledger().waiting), (true, 2));
}

#[test]
fn tgt_15_a_run_that_was_saved_with_both_targetings_opens_with_its_messages() {
    let plan = Plan::cluster(2).add("subdeployment m!all", "targets: [jms1, jms2]").add("producer p", "count: 4");
    let old = plan.start().simulation;
    let mut progress = serde_json::to_value(old.progress()).unwrap();
    progress.as_object_mut().unwrap().remove("leftovers").unwrap();
    let both = plan.clone().set("distributedQueue q", "subdeployment: all, defaultTargetingEnabled: true").scenario();
    let progress = serde_json::from_value(progress).unwrap();
    let (mut resumed, strays) = Simulation::resume(both, None, &progress, old.engine().records(), Default::default());
    assert_eq!((strays.len(), resumed.can_run(), resumed.engine().ledger().stranded), (0, true, 4));
    resumed.revise(plan.scenario());
    assert_eq!(resumed.engine().ledger().waiting, 4);
}

#[test]
fn tgt_16_the_edits_of_one_instant_are_deployed_together() {
    let plan = Plan::cluster(1)
        .add("distributedQueue m!dead", "jndiName: dead")
        .add("producer p", "count: 2, deliveryMode: Non-Persistent")
        .at(10, "set, kind: distributedQueue, name: q, attributes: { expirationPolicy: Redirect }")
        .at(10, "set, kind: distributedQueue, name: q, attributes: { errorDestination: dead }");
    let mut run = plan.start();
    assert_eq!((run.until(20).held("q"), run.log("failed")), (vec![2], vec![]));
}

#[test]
fn tgt_16_a_name_that_config_xml_could_not_resolve_stops_the_run() {
    let text = "domain: { servers: [{ name: ms1 }], jmsServers: [{ name: j, target: ms2 }] }";
    assert!(run_text(text).unwrap_err().to_string().contains("such as ms1"));
}

#[test]
fn saf_01_without_a_remote_context_messages_wait_and_the_agent_says_why() {
    let mut run = Plan::cluster(1).importing().set("safImportedDestinations imports", "safRemoteContext: null").start();
    run.send(2, "destination: out, server: edge").wait(5000);
    assert_eq!((run.warnings(), failed(&run), run.held("out")), (vec![Rule::SAF_1], vec![], vec![2]));
    assert!(!run.log("Unable to resolve null/q").is_empty(), "{:?}", run.log(""));
    assert_eq!(run.set("safImportedDestinations imports", "safRemoteContext: wan").wait(2000).held("q"), [2]);
}

#[test]
fn saf_02_a_member_s_runtime_name_has_its_group_and_agent() {
    let mut run = Plan::cluster(1).importing().start();
    run.pause("production", "'e!imports!out@agent'").send(1, "destination: out, server: edge");
    assert_eq!(run.sent_and_failed("p1"), (0, 1));
}
