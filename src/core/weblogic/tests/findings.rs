//! What `check` reports beside advice: whatever import could not read, and what the rules find.

use serde_json::json;

use super::{CONFIG, DESCRIPTOR, Import, import};
use crate::domain::{Kind, ResourceKey, Severity};
use crate::scenario::file::GapKind;
use crate::scenario::{Edit, Scenario};

fn codes(import: &Import) -> Vec<(&'static str, Severity, String)> {
    let findings = import.rule_findings(&import.completed()).into_iter();
    findings.map(|(code, finding)| (code, finding.severity, finding.resource.name.to_string())).collect()
}

#[test]
fn a_missing_descriptor_is_an_error() {
    let finding = import(&[("config.xml", CONFIG)]).gaps[0].finding();
    assert_eq!((finding.severity, finding.resource), (Severity::Error, ResourceKey::new(Kind::Module, "Orders")));
    assert!(super::shop().gaps.iter().all(|gap| gap.kind == GapKind::NotModelled));
}

#[test]
fn a_wrong_value_stays_a_finding_until_it_is_entered() {
    let descriptor = DESCRIPTOR.replace("<redelivery-limit>3<", "<redelivery-limit>three<");
    let mut read = import(&[("shop/config.xml", CONFIG), ("shop/jms/shop-4711-jms.xml", &descriptor)]);
    read.add_demo();
    let mut stored = Scenario::parse(&read.scenario.to_json()).unwrap();
    let unread = |scenario: &Scenario| scenario.gaps().find(|gap| gap.kind == GapKind::Unread).cloned();
    let gap = unread(&stored).unwrap();
    assert_eq!((gap.file.as_deref(), gap.attribute), (Some("shop-4711-jms.xml"), Some("redeliveryLimit")));
    assert_eq!(import(&[("shop.json", stored.to_yaml())]).gaps[0], gap);
    stored.edit(&Edit::set(&gap.resource, json!({ "redeliveryLimit": 3 }))).unwrap();
    assert_eq!(unread(&stored), None);
}

#[test]
fn a_name_that_a_partial_model_does_not_declare_is_a_warning() {
    let text = "resources: {JMSSystemResource: {m: {Target: c1, SubDeployment: {s: {Target: j1}},
        JmsResource: {Queue: {q: {JNDIName: q, SubDeploymentName: s}}}}}}";
    let undeclared = |name: &str| ("undeclared", Severity::Warning, name.to_owned());
    assert_eq!(codes(&import(&[("m.yaml", text)])), [undeclared("m"), undeclared("s")]);
}

#[test]
fn what_no_absent_part_can_mend_stays_an_error() {
    let twice = import(&[("m.yaml", "resources: {JMSServer: {j: {Target: 'a,b'}}}")]);
    assert!(codes(&twice).contains(&("invalid", Severity::Error, "j".to_owned())));
    let whole = import(&[("config.xml", CONFIG.replace("jms1,jms2", "jms1,jms9"))]);
    assert!(codes(&whole).contains(&("invalid", Severity::Error, "both".to_owned())));
}
