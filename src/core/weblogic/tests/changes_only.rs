//! With a baseline, an export holds the changes and nothing else.

use serde_json::{Value, json};

use super::{CONFIG, DESCRIPTOR, import, shop};
use crate::domain::{Attributes, Kind};
use crate::scenario::command::argument::{ATTRIBUTES, KIND, NAME, NEW_NAME};
use crate::scenario::{Scenario, Verb};
use crate::weblogic::{ExportFormat, ExportOptions, Import};

pub(super) fn with_demo(mut import: Import) -> Scenario {
    import.add_demo();
    import.scenario
}

/// For a rename, `change` is the new name.
#[track_caller]
pub(super) fn edit(scenario: &mut Scenario, verb: Verb, kind: &str, name: &str, change: Value) {
    let argument = if verb == Verb::Rename { &NEW_NAME } else { &ATTRIBUTES };
    let command = verb.command(Attributes::default().with(&KIND, kind).with(&NAME, name).with(argument, change));
    scenario.edit(command.unwrap().as_edit().unwrap()).unwrap();
}

fn text(scenario: &Scenario, format: ExportFormat) -> String {
    scenario.export(format).files.swap_remove(0).1
}

/// The model without its comments and its indentation.
fn model(scenario: &Scenario) -> String {
    text(scenario, ExportFormat::Wdt)
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(str::trim)
        .collect::<Vec<_>>()
        .join(" ")
}

fn actions(scenario: &Scenario) -> Vec<String> {
    let list = text(scenario, ExportFormat::Changes);
    let numbered = list.lines().filter(|line| line.starts_with(|letter: char| letter.is_ascii_digit()));
    numbered.map(|line| line.split_once(' ').unwrap().1.replace(" in module Orders", "")).collect()
}

#[track_caller]
fn notes(scenario: &Scenario, format: ExportFormat, part: &str) -> bool {
    scenario.export(format).notes.iter().any(|note| note.contains(part))
}

fn whole(scenario: &Scenario, format: ExportFormat) -> String {
    let export = scenario.export_with(format, ExportOptions { whole: true, since: None }).unwrap();
    export.files.into_iter().map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect()
}

#[test]
fn one_change_is_one_setting_and_the_whole_domain_must_be_asked_for() {
    let mut scenario = with_demo(shop());
    assert_eq!(model(&scenario), "resources: {}");
    assert!(!text(&scenario, ExportFormat::Wlst).contains("connect("));
    edit(&mut scenario, Verb::Set, "template", "careful", json!({ "redeliveryLimit": 5 }));
    assert_eq!(
        model(&scenario),
        "resources: JMSSystemResource: Orders: JmsResource: Template: careful: DeliveryFailureParams: RedeliveryLimit: 5"
    );
    let scripts = scenario.export(ExportFormat::Wlst).files;
    for ((name, script), (wanted, limit)) in scripts.iter().zip([("configure-jms.py", 5), ("undo-jms.py", 3)]) {
        let steps = format!(
            "    global bean
    # 1. Change template careful in module Orders
    bean = findBean(jmsModule('Orders'), ['Template'], 'careful')
    bean.getDeliveryFailureParams().setRedeliveryLimit({limit})
parts.append(part1)\n\nimport "
        );
        assert!(name == wanted && script.contains(&steps), "{name}: {script}");
    }
    assert_eq!(scripts.len(), 2);
    assert!(
        [ExportFormat::Wdt, ExportFormat::Wlst]
            .into_iter()
            .all(|format| whole(&scenario, format).contains("to-warehouse"))
    );
}

#[test]
fn a_model_takes_out_the_list_items_that_are_gone() {
    let mut scenario = with_demo(shop());
    edit(&mut scenario, Verb::Set, "jmsServer", "jms2", json!({ "target": "east1" }));
    edit(&mut scenario, Verb::Set, "subdeployment", "both", json!({ "targets": ["jms2"] }));
    edit(&mut scenario, Verb::Remove, "messagingBridge", "to-warehouse", json!({}));
    assert_eq!(
        model(&scenario),
        "resources: MessagingBridge: \"!to-warehouse\": {} JMSServer: jms2: Target: '!east2,east1' \
         JMSSystemResource: Orders: SubDeployment: both: Target: '!jms1,jms2'"
    );
    assert!(whole(&scenario, ExportFormat::Wdt).contains("Target: '!east2,east1'"));
    let applied = import(&[
        ("config.xml", CONFIG),
        ("shop-4711-jms.xml", DESCRIPTOR),
        ("m.yaml", &text(&scenario, ExportFormat::Wdt)),
    ]);
    assert_eq!(applied.value(Kind::JmsServer, "jms2", "target"), "east1");
    assert_eq!(applied.value(Kind::Subdeployment, "both", "targets"), json!(["jms2"]));
}

#[test]
fn a_model_says_what_is_reset_and_reorders_keys() {
    let descriptor = "<weblogic-jms><destination-key name='a'/><destination-key name='b'/><quota name='z'/>
        <queue name='q'><destination-key>a</destination-key><destination-key>b</destination-key>
        <maximum-message-size>9</maximum-message-size><quota>z</quota></queue></weblogic-jms>";
    let mut scenario = with_demo(import(&[("m.xml", descriptor)]));
    let change = json!({ "destinationKeys": ["b", "a"], "quota": null, "maximumMessageSize": null });
    edit(&mut scenario, Verb::Set, "queue", "q", change);
    let expected = "q: MaximumMessageSize: 2147483647 Quota: null DestinationKey: '!a,!b,b,a'";
    assert!(model(&scenario).ends_with(expected), "{}", model(&scenario));
    assert!(notes(&scenario, ExportFormat::Wdt, "WDT 4.0"));
}

#[test]
fn nothing_is_named_before_it_is_there_or_after_it_is_gone() {
    let mut scenario = with_demo(shop());
    edit(&mut scenario, Verb::Add, "distributedQueue", "late", json!({ "errorDestination": "dead", "quota": "cap" }));
    edit(&mut scenario, Verb::Add, "distributedQueue", "dead", json!({}));
    edit(&mut scenario, Verb::Add, "quota", "cap", json!({}));
    edit(&mut scenario, Verb::Set, "template", "careful", json!({ "errorDestination": "dead" }));
    edit(&mut scenario, Verb::Remove, "bridgeDestination", "warehouse", json!({}));
    edit(&mut scenario, Verb::Remove, "messagingBridge", "to-warehouse", json!({}));
    let expected = [
        "Add quota cap",
        "Add distributed queue dead",
        "Add distributed queue late",
        "Change template careful",
        "Remove messaging bridge to-warehouse",
        "Remove bridge destination warehouse",
    ];
    assert_eq!(actions(&scenario), expected);
}

#[test]
fn a_jndi_name_is_freed_before_it_is_taken() {
    let mut scenario = with_demo(shop());
    edit(&mut scenario, Verb::Rename, "distributedQueue", "orders", json!("sales"));
    assert_eq!(actions(&scenario), ["Remove distributed queue orders", "Add distributed queue sales"]);
    assert!(notes(&scenario, ExportFormat::Wlst, "gives up their messages, so drain them first: orders."));
    for format in [ExportFormat::Changes, ExportFormat::Wdt, ExportFormat::Wlst] {
        assert!(text(&scenario, format).contains("drain them first: orders."), "{format:?}");
    }
}

#[test]
fn ha_07_migration_comes_after_its_leasing_and_needs_a_restart() {
    let mut scenario = with_demo(shop());
    edit(
        &mut scenario,
        Verb::Set,
        "migratableTarget",
        "east1 (migratable)",
        json!({ "migrationPolicy": "exactly-once" }),
    );
    assert!(notes(&scenario, ExportFormat::Wdt, "needs leasing (HA-7)"));
    let leasing = json!({ "migrationBasis": "database", "dataSourceForAutomaticMigration": "leases" });
    edit(&mut scenario, Verb::Set, "cluster", "east", leasing);
    edit(&mut scenario, Verb::Set, "template", "careful", json!({ "redeliveryLimit": 5 }));
    assert!(!notes(&scenario, ExportFormat::Wdt, "needs leasing"));
    let expected = "\
1. Change cluster east
   - Data Source For Automatic Migration: from none to leases; needs a restart

2. Change migratable target east1 (migratable)
   - Migration Policy: from the default (manual) to exactly-once; needs a restart

3. Change template careful in module Orders
   - Redelivery Limit: from 3 to 5

Make these in one edit session, in this order, and activate them together.
Steps 1 and 2 take effect after a restart.

The leasing data source of these must exist, be non-XA and have the lease table: east.
";
    assert_eq!(text(&scenario, ExportFormat::Changes), expected);
    let setter = "bean.setDataSourceForAutomaticMigration(findBean(root, ['JDBCSystemResource'], 'leases'))";
    assert!(text(&scenario, ExportFormat::Wlst).contains(setter));
}

#[test]
fn a_cluster_keeps_its_ceiling_unless_it_outgrows_it() {
    let cluster = "topology: {Cluster: {c: {DynamicServers: {DynamicClusterSize: 10, MaxDynamicClusterSize: 20}}}}
resources: {JMSServer: {j: {Target: c}}}";
    let mut scenario = with_demo(import(&[("m.yaml", cluster)]));
    for (size, expected) in [(12, "12"), (0, "0"), (21, "21 MaxDynamicClusterSize: 21")] {
        edit(&mut scenario, Verb::Set, "cluster", "c", json!({ "dynamicClusterSize": size }));
        assert_eq!(model(&scenario), format!("topology: Cluster: c: DynamicServers: DynamicClusterSize: {expected}"));
        assert!(whole(&scenario, ExportFormat::Wdt).contains(&format!("MaxDynamicClusterSize: {}\n", size.max(20))));
    }
}

#[test]
fn tgt_15_default_targeting_and_a_subdeployment_are_never_both_written() {
    let text = "domain: {modules: [{name: m, subdeployments: [{name: s}],
        connectionFactories: [{name: cf, defaultTargetingEnabled: true, subdeployment: s}]}]}";
    let scenario = Scenario::parse(text).unwrap();
    for format in [ExportFormat::Wdt, ExportFormat::Wlst, ExportFormat::Xml] {
        let written = whole(&scenario, format).replace('-', "").to_lowercase();
        assert!(written.contains("defaulttargetingenabled") && !written.contains("subdeploymentname"), "{written}");
        assert!(notes(&scenario, format, "TGT-15"));
    }
}

#[test]
fn no_delivery_in_a_descriptor_comes_with_a_note() {
    let mut scenario = with_demo(shop());
    edit(&mut scenario, Verb::Set, "distributedQueue", "orders", json!({ "deliveryMode": "No-Delivery" }));
    assert!(
        whole(&scenario, ExportFormat::Xml).contains("No-Delivery")
            && notes(&scenario, ExportFormat::Xml, "No-Delivery")
    );
}

#[test]
fn descriptors_of_imported_modules_cannot_be_taken_for_the_originals() {
    let export = with_demo(shop()).export(ExportFormat::Xml);
    let (path, text) = &export.files[1];
    assert!(path == "jms/orders-fragment-jms.xml" && text.contains("do not replace"), "{path}: {text}");
}

#[test]
fn stand_ins_stay_out_even_when_they_are_edited_renamed_or_built_on() {
    let mut scenario = with_demo(import(&[("Orders-jms.xml", DESCRIPTOR)]));
    edit(&mut scenario, Verb::Add, "migratableTarget", "mobile", json!({ "userPreferredServer": "stand-in-ms1" }));
    edit(&mut scenario, Verb::Add, "store", "shared", json!({ "target": "mobile" }));
    edit(&mut scenario, Verb::Set, "jmsServer", "stand-in-jms1", json!({ "target": "mobile", "store": "shared" }));
    edit(&mut scenario, Verb::Rename, "cluster", "stand-in-cluster", json!("imagined"));
    edit(&mut scenario, Verb::Add, "subdeployment", "first", json!({ "targets": ["stand-in-jms1"] }));
    edit(
        &mut scenario,
        Verb::Set,
        "connectionFactory",
        "factory",
        json!({ "subdeployment": "first", "defaultTargetingEnabled": false }),
    );
    // The files name this subdeployment, so the real domain has it.
    edit(&mut scenario, Verb::Add, "distributedQueue", "dead", json!({ "subdeployment": "both" }));
    let mut scenario = Scenario::parse(&scenario.to_json()).unwrap();
    assert_eq!(
        model(&scenario),
        "resources: JMSSystemResource: Orders: JmsResource: UniformDistributedQueue: dead: \
         SubDeploymentName: both DefaultTargetingEnabled: false"
    );
    assert!(notes(&scenario, ExportFormat::Changes, "rest on stand-ins"));

    edit(&mut scenario, Verb::Rename, "module", "Orders", json!("Sales"));
    assert!(model(&scenario).contains("orders: SubDeploymentName: both"), "{}", model(&scenario));
    for format in [ExportFormat::Changes, ExportFormat::Wdt, ExportFormat::Wlst, ExportFormat::Undo, ExportFormat::Xml]
    {
        let written = text(&scenario, format) + &whole(&scenario, format);
        assert!(written.contains("Sales") && written.contains("careful"), "{written}");
        assert!(!["stand-in", "mobile", "imagined"].iter().any(|name| written.contains(name)), "{written}");
    }
}

const SMALL: &str = "
topology:
  Cluster: { c: { DynamicServers: { DynamicClusterSize: 2, ServerNamePrefix: ms } } }
resources:
  JMSServer: { j: { Target: c } }
  JMSSystemResource:
    m:
      Target: c
      JmsResource:
        UniformDistributedQueue:
          first: { JNDIName: a, DefaultTargetingEnabled: true }
          second: { JNDIName: b, DefaultTargetingEnabled: true }
";

#[test]
fn the_file_itself_names_what_a_change_breaks_strands_or_leaves_unknown() {
    let cases = [
        ("distributedQueue", "first", json!({ "jndiName": "b" }), "mend those first: second."),
        ("cluster", "c", json!({ "dynamicClusterSize": 1 }), "that these lose, so drain them first: c."),
        (
            "cluster",
            "c",
            json!({ "migrationBasis": "database", "dataSourceForAutomaticMigration": "@@PROP:ds@@" }),
            "write the real values for: c.",
        ),
    ];
    for (kind, name, change, caution) in cases {
        let mut scenario = with_demo(import(&[("model.yaml", SMALL)]));
        edit(&mut scenario, Verb::Set, kind, name, change);
        for format in [ExportFormat::Changes, ExportFormat::Wdt, ExportFormat::Wlst] {
            assert!(text(&scenario, format).contains(caution), "{caution}: {}", text(&scenario, format));
        }
        assert_eq!(
            text(&scenario, ExportFormat::Wlst).contains("fillIn('@@PROP:ds@@')"),
            caution.contains("real values")
        );
    }
}

#[test]
fn the_undo_script_names_what_it_removes() {
    let mut scenario = with_demo(import(&[("model.yaml", SMALL)]));
    edit(&mut scenario, Verb::Add, "distributedQueue", "errors", json!({ "jndiName": "errors" }));
    assert!(text(&scenario, ExportFormat::Undo).contains("drain them first: errors."));
    assert!(notes(&scenario, ExportFormat::Undo, "drain them first: errors."));
    assert!(!notes(&scenario, ExportFormat::Wlst, "drain"));
}

#[test]
fn a_module_name_that_comes_from_a_file_name_is_not_passed_off_as_known() {
    let (mut lone, mut whole) = (with_demo(import(&[("guess-jms.xml", DESCRIPTOR)])), with_demo(shop()));
    for scenario in [&mut lone, &mut whole] {
        edit(scenario, Verb::Set, "template", "careful", json!({ "redeliveryLimit": 5 }));
    }
    assert!(text(&lone, ExportFormat::Wdt).contains("check the names: guess."));
    assert!(!notes(&whole, ExportFormat::Wdt, "check the names"));
}

#[test]
fn a_data_source_that_a_whole_domain_does_not_declare_is_a_finding() {
    let findings = |name: &str| {
        let config = format!(
            "<domain><cluster><name>c</name><data-source-for-automatic-migration>{name}</data-source-for-automatic-migration></cluster>\
             <jdbc-system-resource><name>other</name></jdbc-system-resource><jdbc-system-resource><name>leases</name></jdbc-system-resource></domain>"
        );
        import(&[("config.xml", config)]).gaps.iter().filter(|gap| gap.message.contains("data source")).count()
    };
    assert_eq!(["leases", "other", "nosuch", "@@PROP:x@@"].map(findings), [0, 0, 1, 1]);
}
