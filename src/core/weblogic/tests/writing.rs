//! How exports are spelled, and what the list of changes says.

use serde_json::json;

use super::round_trip::everything_set;
use super::shop;
use crate::domain::Kind;
use crate::scenario::{Scenario, Verb};
use crate::weblogic::ExportFormat;

#[track_caller]
fn has(scenario: &Scenario, format: ExportFormat, parts: &[&str]) {
    let text: String = scenario.export(format).files.into_iter().map(|(_, text)| text).collect();
    parts.iter().for_each(|part| assert!(text.contains(part), "{part} is not in\n{text}"));
}

#[test]
fn each_form_has_its_own_spelling() {
    let all = everything_set();
    let elements = [
        "<attach-jmsx-user-id>",
        "<xa-connection-factory-enabled>",
        "<loginURL>",
        "<saf-login-context>",
        "<jdbc-store>",
    ];
    has(&all, ExportFormat::Xml, &elements);
    has(
        &all,
        ExportFormat::Xml,
        &["<sub-deployment>", "<destination-key>a1<", "<distributed-queue-member name=", "<jndi-property>"],
    );
    has(
        &all,
        ExportFormat::Wdt,
        &[
            " RemoteJndiName:",
            " LocalJNDIName:",
            " SafErrorDestination:",
            " JmsResource:",
            " ConstrainedCandidateServer:",
        ],
    );
    has(
        &all,
        ExportFormat::Wlst,
        &[".setRemoteJNDIName(", ".getLoadBalancingParams().setServerAffinityEnabled(false)", ".setTargets(jarray"],
    );
}

#[test]
fn what_yaml_1_1_would_misread_is_quoted() {
    let scenario =
        Scenario::parse("domain: {stores: [{name: 'No', migrationPolicy: 'Off', target: '1:2', writeMs: 5}]}").unwrap();
    has(&scenario, ExportFormat::Wdt, &["\"No\":", "MigrationPolicy: 'Off'", "Target: '1:2'"]);
    assert_eq!(
        scenario.export(ExportFormat::Wdt).notes,
        [
            "These have errors, so mend them before you apply this: No.",
            "WebLogic has no place for these settings: writeMs."
        ]
    );
}

#[test]
fn a_name_with_a_dash_and_a_mark_is_not_read_back_as_a_deletion() {
    let scenario = Scenario::parse("domain: {stores: [{name: 'a- !b', directory: d}]}").unwrap();
    let read = super::import(&[("model.yaml", &scenario.export(ExportFormat::Wdt).files[0].1)]);
    assert!(read.scenario.model.iter().any(|resource| &*resource.key.name == "a- !b"));
}

#[test]
fn descriptors_stay_in_their_folder_and_apart() {
    let scenario = Scenario::parse("domain: {modules: [{name: ../A}, {name: ../a}]}").unwrap();
    let paths: Vec<_> = scenario.export(ExportFormat::Xml).files.into_iter().map(|(path, _)| path).collect();
    assert_eq!(paths, ["config-fragment.xml", "jms/___a-jms.xml", "jms/___a.1-jms.xml"]);
}

#[test]
fn changes_since_import_outlast_the_file_and_leave_out_the_demo() {
    let mut import = shop();
    import.add_demo();
    let mut scenario = import.scenario;
    has(&scenario, ExportFormat::Changes, &["Nothing has changed"]);
    for (verb, kind, name, attributes) in [
        (Verb::Set, "connectionFactory", "factory", json!({ "serverAffinityEnabled": null, "defaultPriority": 4 })),
        (Verb::Add, "quota", "cap", json!({ "messagesMaximum": 100 })),
        (Verb::Set, "distributedQueue", "orders", json!({ "quota": "cap" })),
        (Verb::Set, "server", "east1", json!({ "bootMs": 5 })),
        (Verb::Remove, "messagingBridge", "to-warehouse", json!({})),
    ] {
        super::changes_only::edit(&mut scenario, verb, kind, name, attributes);
    }
    let expected = "\
1. Add quota cap in module Orders
   - Messages Maximum: 100

2. Change connection factory factory in module Orders
   - Server Affinity Enabled: from false to the default (true); clients must reconnect

3. Change distributed queue orders in module Orders
   - Quota: from the template's value to cap

4. Remove messaging bridge to-warehouse

Make these in one edit session, in this order, and activate them together.
None needs a restart.
";
    let stored = Scenario::parse(&scenario.to_json()).unwrap();
    assert_eq!(stored.export(ExportFormat::Changes).files[0].1, expected);
    has(&stored, ExportFormat::Wlst, &["bean.getLoadBalancingParams().unSet('ServerAffinityEnabled')"]);
}

#[test]
fn ha_01_a_new_migrating_store_comes_with_what_the_real_domain_needs() {
    let mut import = shop();
    import.add_demo();
    let mut scenario = import.scenario;
    assert_eq!(scenario.export(ExportFormat::Changes).notes, [""; 0]);
    let host = scenario.model.of_kind(Kind::JmsServer).find(|host| &*host.key.name == "jms2").unwrap().key.clone();
    for command in scenario.model.make_migratable(&host, Some("failure-recovery")).unwrap() {
        scenario.edit(&command).unwrap();
    }
    assert_eq!(
        scenario.export(ExportFormat::Changes).notes,
        [
            "These have errors, so mend them before you apply this: migratable1.",
            "Messages stay behind in the old store, so drain these first: jms2.",
            "These file stores migrate, so give each a Directory that every candidate server can reach: store2.",
            "Automatic migration needs leasing (HA-7), so give these clusters a Data Source For Automatic Migration with its lease table, or consensus leasing: east.",
        ]
    );
}
