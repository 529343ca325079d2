//! Edits, written as the script steps that make them.

use serde_json::{Value, json};

use crate::domain::{Kind, ResourceKey, Topology};
use crate::scenario::{Edit, EditError, Scenario};

fn sample() -> Scenario {
    Scenario::parse(include_str!("../../../../tests/fixtures/scenario-v1.yaml")).unwrap()
}

fn try_edit(scenario: &mut Scenario, step: &str) -> Result<(), EditError> {
    let script = Scenario::parse(&format!("script: [{{atMs: 0, do: {step}}}]")).unwrap().script;
    scenario.edit(script[0].command.as_edit().unwrap())
}

/// The file after these steps, which must leave no error.
#[track_caller]
fn edited(mut scenario: Scenario, steps: &[&str]) -> Value {
    steps.iter().for_each(|step| try_edit(&mut scenario, step).unwrap());
    assert_eq!(Topology::resolve(&scenario.model).errors().next(), None);
    scenario.to_value()
}

#[test]
fn set_changes_and_unsets() {
    let file = edited(
        sample(),
        &[
            "set, kind: consumer, name: packer, attributes: {workMs: '9', selector: null}",
            "set, kind: domain, attributes: {networkDelayMs: 3}",
        ],
    );
    let packer = &file["clients"]["consumers"][0];
    assert_eq!((&packer["workMs"], packer.get("selector")), (&json!(9), None));
    assert_eq!(file["domain"]["networkDelayMs"], 3);
}

#[test]
fn clients_follow_a_new_jndi_name() {
    let file = edited(
        sample(),
        &[
            "set, kind: distributedQueue, name: work, attributes: {jndiName: jms/jobs}",
            "set, kind: connectionFactory, name: spread, attributes: {jndiName: cf}",
        ],
    );
    assert_eq!(file["clients"]["producers"][0]["destination"], "jms/jobs");
    assert_eq!(file["clients"]["producers"][0]["factory"], "cf");
    assert_eq!(file["clients"]["consumers"][0]["destination"], "jms2@jms/jobs");
}

#[test]
fn clients_stay_with_a_jndi_name_that_another_resource_keeps() {
    let file = edited(
        sample(),
        &[
            "set, kind: queue, name: audit, attributes: {jndiName: jms/work}",
            "set, kind: queue, name: audit, attributes: {jndiName: jms/audit}",
        ],
    );
    assert_eq!(file, sample().to_value());
}

#[test]
fn a_rename_reaches_every_reference_and_keeps_the_order() {
    let spelled = |text: &str| {
        let renamed = [("ms1,", "east,"), ("ms1 }", "east }"), ("ms1\n", "east\n"), ("Name: east", "Name: ms1")];
        let text = renamed.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        text.replace("jms1", "jeast")
            .replace("jms2", "far")
            .replace("@work", "@jobs")
            .replace("name: work", "name: jobs")
    };
    let wanted = spelled(include_str!("../../../../tests/fixtures/scenario-v1.yaml"));
    let wanted = wanted.replace("orders", "sales").replace("shop", "till").replace("name: spread", "name: even");
    let file = edited(
        sample(),
        &[
            "rename, kind: server, name: ms1, to: east",
            "rename, kind: jmsServer, name: jms1, to: jeast",
            "rename, kind: jmsServer, name: jms2, to: far",
            "rename, kind: module, name: orders, to: sales",
            "rename, kind: distributedQueue, name: work, to: jobs",
            "rename, kind: connectionFactory, name: spread, to: even",
            "rename, kind: producer, name: shop, to: till",
        ],
    );
    assert_eq!(file, Scenario::parse(&wanted).unwrap().to_value());
}

#[test]
fn a_rename_leaves_namesakes_of_other_kinds_and_modules_alone() {
    let file = edited(
        sample(),
        &[
            "duplicate, kind: module, name: orders, to: copy",
            "rename, kind: subdeployment, module: copy, name: both, to: all",
            "rename, kind: store, name: store1, to: ms1",
            "rename, kind: store, name: ms1, to: disk",
        ],
    );
    let subdeployment = |module: usize| &file["domain"]["modules"][module]["distributedQueues"][0]["subdeployment"];
    assert_eq!([subdeployment(0), subdeployment(1)], ["both", "all"]);
    assert_eq!(file["domain"]["jmsServers"][0], json!({ "name": "jms1", "target": "ms1", "store": "disk" }));
}

#[test]
fn script_steps_follow_a_rename() {
    let mut scenario = sample();
    let script = |queue: &str, jms: &str| {
        let steps = format!(
            "script:
            - {{atMs: 1, do: moveMessages, destination: {jms}@work, to: {queue}}}
            - {{atMs: 2, do: pause, operation: production, jmsServer: {jms}}}
            - {{atMs: 3, do: add, kind: queue, name: new, attributes: {{errorDestination: {queue}}}}}"
        );
        Scenario::parse(&steps).unwrap().script
    };
    scenario.script = script("audit", "jms1");
    try_edit(&mut scenario, "rename, kind: queue, name: audit, to: dead").unwrap();
    try_edit(&mut scenario, "rename, kind: jmsServer, name: jms1, to: near").unwrap();
    assert_eq!(scenario.script, script("dead", "near"));
}

#[test]
fn dynamic_servers_outlive_a_rename_of_their_cluster_and_go_with_it() {
    let text = "domain: {clusters: [{name: c, dynamicClusterSize: 2}], jmsServers: [{name: j, target: c-2}]}";
    let scenario = Scenario::parse(text).unwrap();
    let renamed = edited(scenario.clone(), &["rename, kind: cluster, name: c, to: d"]);
    assert_eq!(renamed["domain"]["jmsServers"][0]["target"], "c-2");
    assert_eq!(
        edited(scenario, &["remove, kind: cluster, name: c"])["domain"],
        json!({ "jmsServers": [{ "name": "j" }] })
    );
}

#[test]
fn the_usual_removal_leaves_a_valid_domain() {
    let file = edited(sample(), &["remove, kind: store, name: store1", "remove, kind: jmsServer, name: jms1"]);
    assert_eq!(file["domain"]["modules"][0]["subdeployments"][0]["targets"], json!(["jms2"]));
    let file = edited(sample(), &["remove, kind: server, name: ms1"]);
    assert_eq!(file["clients"]["producers"][0].get("server"), None);

    let mut scenario = sample();
    try_edit(&mut scenario, "remove, kind: module, name: orders").unwrap();
    assert!(scenario.model.iter().all(|resource| resource.key.module.is_none()));
}

#[test]
fn a_required_reference_is_left_dangling() {
    let mut scenario = sample();
    try_edit(&mut scenario, "add, kind: migratableTarget, name: mt, attributes: {userPreferredServer: ms1}").unwrap();
    try_edit(&mut scenario, "remove, kind: server, name: ms1").unwrap();
    let topology = Topology::resolve(&scenario.model);
    assert!(topology.errors().next().unwrap().message.contains("userPreferredServer names ms1"));
}

#[test]
fn a_duplicate_gets_jndi_names_of_its_own() {
    let file = edited(
        sample(),
        &["duplicate, kind: queue, name: audit, to: b", "duplicate, kind: module, name: orders, to: m"],
    );
    let modules = file["domain"]["modules"].as_array().unwrap();
    let names: Vec<_> = modules
        .iter()
        .flat_map(|module| module["queues"].as_array().unwrap())
        .map(|queue| &queue["jndiName"])
        .collect();
    assert_eq!(names, ["jms/audit", "jms/audit2", "jms/audit3", "jms/audit4"]);
}

#[test]
fn add_cluster_is_valid_at_once_and_can_be_repeated() {
    let mut scenario = Scenario::default();
    try_edit(&mut scenario, "addCluster, name: c1").unwrap();
    try_edit(&mut scenario, "addCluster, name: ms5, servers: 2").unwrap();
    let topology = Topology::resolve(&scenario.model);
    assert_eq!(topology.findings, []);
    let members: Vec<_> = topology.members.iter().map(|(_, member)| &*member.name).collect();
    assert_eq!(members, ["jms1@orders", "jms2@orders", "jms3@orders", "jms4@orders", "jms6@orders"]);
    assert!(topology.jms_servers.iter().all(|(_, jms_server)| jms_server.store.is_some()));
    assert_ne!(topology.scope_binding("jms/orders"), topology.scope_binding("jms/orders2"));
}

#[test]
fn a_refused_edit_says_why_and_changes_nothing() {
    for (step, cause) in [
        ("add, kind: cluster, name: ms1", "The server ms1 already has that name."),
        ("add, kind: topic, name: work", "The distributed queue work already has that name."),
        ("add, kind: queue, name: q, module: other", "no JMS module other"),
        ("rename, kind: server, name: ms1, to: 'a,b'", "cannot contain ','"),
        ("remove, kind: server, name: ms11", "The nearest is ms1."),
        ("remove, kind: domain", "it stays"),
        ("addCluster, name: c2, queue: a@b", "cannot contain '@'"),
    ] {
        let mut scenario = sample();
        let error = try_edit(&mut scenario, step).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(scenario, sample());
    }
}

#[test]
fn an_edit_that_is_refused_halfway_leaves_a_client_as_it_was() {
    let values = json!({ "workMs": 77, "failRate": "often" });
    let consumer = |name| ResourceKey::new(Kind::Consumer, name);
    for edit in [Edit::set(&consumer("packer"), values.clone()), Edit::add(&consumer("new"), values)] {
        let mut scenario = sample();
        assert!(matches!(scenario.edit(&edit), Err(EditError::Value(_))));
        assert_eq!(scenario, sample());
    }
}

#[test]
fn free_names_count_up() {
    let model = sample().model;
    assert_eq!(model.free_name(Kind::Server, None, "ms1"), "ms3");
    assert_eq!(model.free_name(Kind::Topic, Some("orders"), "work"), "work2");
    assert_eq!(model.free_name(Kind::Topic, Some("other"), "work"), "work");
}
