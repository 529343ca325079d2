//! The XML export edits the user's own files, and leaves every other byte as it is.

use std::fs;

use serde_json::{Value, json};

use super::changes_only::{edit, with_demo};
use super::real_files::{cases, files};
use super::{CONFIG, DESCRIPTOR, import, shop};
use crate::advice::Adviser;
use crate::domain::Kind;
use crate::engine::Interest;
use crate::scenario::{Scenario, Verb};
use crate::sim::Simulation;
use crate::weblogic::{Export, ExportFormat, ExportOptions, Input, InputError};

const SHOP: [(&str, &str); 2] = [("d/config.xml", CONFIG), ("shop-4711-jms.xml", DESCRIPTOR)];

fn try_edit(scenario: &Scenario, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Result<Export<Vec<u8>>, InputError> {
    let mut input = Input::default();
    files.iter().try_for_each(|(path, content)| input.add(path.as_ref(), content.as_ref().to_vec()))?;
    scenario.export_with(ExportFormat::Xml, ExportOptions { whole: false, since: Some(&input) })
}

#[track_caller]
fn edited(scenario: &Scenario, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<(String, String)> {
    let export = try_edit(scenario, files).unwrap();
    assert!(
        !export.notes.iter().any(|note| note.contains("differ") || note.contains("not known")),
        "{:?}",
        export.notes
    );
    export.files.into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
}

#[track_caller]
fn replaced(path: &str, text: &str, changes: &[(&str, &str)]) -> (String, String) {
    let replace = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    };
    (path.to_owned(), changes.iter().fold(text.to_owned(), replace))
}

#[test]
fn only_the_changed_lines_of_the_changed_files_differ() {
    let mut scenario = with_demo(shop());
    assert_eq!(edited(&scenario, &SHOP), []);
    let factory = json!({ "serverAffinityEnabled": null, "xaConnectionFactoryEnabled": true });
    edit(&mut scenario, Verb::Set, "connectionFactory", "factory", factory);
    edit(&mut scenario, Verb::Add, "quota", "a<b", json!({ "messagesMaximum": 7 }));
    let balancing = "
    <load-balancing-params>
      <server-affinity-enabled>false</server-affinity-enabled>
    </load-balancing-params>";
    let descriptor = replaced(
        "jms/shop-4711-jms.xml",
        DESCRIPTOR,
        &[
            (balancing, ""),
            (
                "</transaction-timeout>",
                "</transaction-timeout>\n      <xa-connection-factory-enabled>true</xa-connection-factory-enabled>",
            ),
            (
                "  <template name",
                "  <quota name=\"a&lt;b\">\n    <messages-maximum>7</messages-maximum>\n  </quota>\n  <template name",
            ),
        ],
    );
    assert_eq!(edited(&scenario, &SHOP), std::slice::from_ref(&descriptor));

    let policy = json!({ "systemProperties": { "weblogic.jms.ProducerLoadBalancingPolicy": "Per-Member" } });
    edit(&mut scenario, Verb::Set, "server", "east1", policy);
    edit(&mut scenario, Verb::Set, "jmsServer", "jms2", json!({ "expirationScanInterval": 5, "target": "east1" }));
    let config = replaced(
        "config.xml",
        CONFIG,
        &[
            ("Policy=Per-JVM -Djavax", "Policy=Per-Member -Djavax"),
            ("jms2</name>\n    <target>east2", "jms2</name>\n    <target>east1"),
            (
                "</paging-block-size>",
                "</paging-block-size>\n    <expiration-scan-interval>5</expiration-scan-interval>",
            ),
        ],
    );
    assert_eq!(edited(&scenario, &SHOP), [config, descriptor]);
}

#[test]
fn a_rename_keeps_credentials_and_what_is_not_modelled() {
    let mut scenario = with_demo(shop());
    edit(&mut scenario, Verb::Rename, "module", "Orders", json!("Sales"));
    edit(&mut scenario, Verb::Rename, "foreignServer", "partner", json!("ally"));
    edit(&mut scenario, Verb::Rename, "jmsServer", "jms2", json!("second"));
    let config = [("<name>Orders", "<name>Sales"), ("<name>jms2", "<name>second"), ("jms1,jms2", "jms1,second")];
    let expected = [
        replaced("config.xml", CONFIG, &config),
        replaced("jms/shop-4711-jms.xml", DESCRIPTOR, &[("name=\"partner\"", "name=\"ally\"")]),
    ];
    assert_eq!(edited(&scenario, &SHOP), expected);
}

#[test]
fn a_new_module_gets_a_descriptor_whose_name_is_free() {
    let mut scenario = with_demo(shop());
    edit(&mut scenario, Verb::Add, "module", "Shop-4711", json!({ "targets": ["east"] }));
    let files = edited(&scenario, &SHOP);
    assert_eq!(files.iter().map(|(path, _)| path).collect::<Vec<_>>(), ["config.xml", "jms/shop-4711.1-jms.xml"]);
    assert!(files[0].1.contains("<descriptor-file-name>jms/shop-4711.1-jms.xml<"));
}

#[test]
fn a_file_keeps_its_encoding_line_ends_prefixes_and_comments() {
    let text = "<?xml version='1.0' encoding='ENCODING'?>\r\n<j:weblogic-jms xmlns:j='x' xmlns:xsi='y'>\r\n\
        \t<j:queue name='é' /> <!-- café -->\r\n\t<!-- old -->\r\n\t<j:topic name='gone'/>\r\n\
        \t<j:topic name='t'><j:jndi-name xsi:nil='true'/></j:topic>\r\n</j:weblogic-jms>";
    let expected = "<?xml version='1.0' encoding='ENCODING'?>\r\n<j:weblogic-jms xmlns:j='x' xmlns:xsi='y'>\r\n\
        \t<j:queue name='é'>\r\n\t\t<j:jndi-name>EURO</j:jndi-name>\r\n\t</j:queue> <!-- café -->\r\n\t<!-- old -->\r\n\
        \t<j:topic name='t'><j:jndi-name>t</j:jndi-name></j:topic>\r\n</j:weblogic-jms>";
    type Encode = fn(&str) -> Vec<u8>;
    let encodings: [(&str, &str, Encode); 3] = [
        ("UTF-8", "€", |text| format!("\u{feff}{text}").into_bytes()),
        ("UTF-16", "€", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("ISO-8859-1", "&#8364;", |text| text.chars().map(|letter| letter as u8).collect()),
    ];
    for (name, euro, encode) in encodings {
        let files = [("My Module.xml", encode(&text.replace("ENCODING", name)))];
        let mut scenario = with_demo(import(&files));
        edit(&mut scenario, Verb::Set, "queue", "é", json!({ "jndiName": "€" }));
        edit(&mut scenario, Verb::Set, "topic", "t", json!({ "jndiName": "t" }));
        edit(&mut scenario, Verb::Remove, "topic", "gone", json!({}));
        let expected = encode(&expected.replace("ENCODING", name).replace("EURO", euro));
        assert_eq!(try_edit(&scenario, &files).unwrap().files, [("My Module.xml".to_owned(), expected)], "{name}");
    }
}

#[test]
fn what_changed_in_the_files_since_import_stays() {
    let mut scenario = with_demo(shop());
    edit(&mut scenario, Verb::Set, "template", "careful", json!({ "redeliveryLimit": 5 }));
    let newer =
        DESCRIPTOR.replace("jms/orders", "jms/newer").replace("</weblogic-jms>", "<topic name='t'/></weblogic-jms>");
    let newer = newer.replace("limit>3<", "limit>4<");
    let export = try_edit(&scenario, &[SHOP[0], (SHOP[1].0, &newer)]).unwrap();
    assert_eq!(export.files[0].1, newer.replace("limit>4<", "limit>5<").into_bytes());
    assert_eq!(
        export.notes,
        ["These changed in your files too, and get the sandbox's value: Redelivery Limit of careful."]
    );
}

#[test]
fn files_that_the_changes_do_not_fit_are_refused() {
    let mut scenario = with_demo(shop());
    edit(&mut scenario, Verb::Set, "template", "careful", json!({ "redeliveryLimit": 5 }));
    let cause = |files: &[(&str, &str)]| try_edit(&scenario, files).unwrap_err().cause;
    assert!(cause(&SHOP[..1]).starts_with("template careful belongs in the descriptor of JMS module Orders"));
    assert!(cause(&[SHOP[0], (SHOP[1].0, "<weblogic-jms/>")]).ends_with("but is not in these files"));
    assert!(cause(&[SHOP[0], SHOP[1], ("m.yaml", "topology: {}")]).contains("for a WDT model, export a model"));
}

/// The published domains and descriptors, each as its files.
fn published() -> impl Iterator<Item = Vec<(String, String)>> {
    let xml = |case: std::path::PathBuf| {
        let paths = files(&case).into_iter().filter(|path| path.extension().is_some_and(|ending| ending == "xml"));
        let name = |path: &std::path::Path| path.strip_prefix(&case).unwrap().to_str().unwrap().replace('\\', "/");
        paths.map(|path| (name(&path), fs::read_to_string(&path).unwrap())).collect::<Vec<_>>()
    };
    cases().into_iter().map(xml).filter(|files| !files.is_empty())
}

fn overwritten(files: &[(String, String)], edits: &[(String, String)]) -> Vec<(String, String)> {
    files.iter().map(|file| edits.iter().find(|edit| edit.0 == file.0).unwrap_or(file).clone()).collect()
}

/// WebLogic wrote these files, so they show where each element belongs.
#[test]
#[ignore = "needs the outside data"]
fn a_setting_that_is_taken_out_and_put_back_stands_where_it_stood() {
    let mut tried = std::collections::BTreeSet::new();
    for files in published().filter(|files| files.iter().all(|(_, text)| !text.contains("combine-mode"))) {
        let original = import(&files).scenario;
        for resource in original.model.iter() {
            for attribute in resource.key.kind.attributes() {
                let value = resource
                    .attributes
                    .get(attribute)
                    .filter(|value| Some(*value) != attribute.default_value().as_ref());
                // These are implied when they are unset, or have an older element.
                let is_special = [
                    "defaultTargetingEnabled",
                    "userPreferredServer",
                    "dynamicClusterSize",
                    "serverTemplate",
                    "migrationBasis",
                ]
                .contains(&attribute.name);
                if value.is_none() || is_special || !tried.insert((resource.key.kind, attribute.name, files[0].1.len()))
                {
                    continue;
                }
                let mut without = original.clone();
                without.model.attributes_mut(&resource.key).unwrap().set(attribute, Value::Null);
                let shorter = try_edit(&without, &files).unwrap().files;
                let shorter: Vec<_> =
                    shorter.into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect();
                let shorter = overwritten(&files, &shorter);
                let restored = overwritten(&shorter, &edited(&original, &shorter));
                for ((path, restored), (_, text)) in restored.iter().zip(&files) {
                    let difference =
                        restored.split_whitespace().zip(text.split_whitespace()).find(|(one, other)| one != other);
                    assert_eq!(difference, None, "{path}: {} of {}", attribute.name, resource.key);
                }
            }
        }
    }
}

#[test]
#[ignore = "needs the outside data"]
fn every_fix_of_a_published_domain_reaches_its_files_and_no_stand_in_does() {
    for files in published() {
        let mut scenario = with_demo(import(&files));
        for _ in 0..40 {
            let adviser = Adviser::of(&Simulation::new(scenario.clone().into(), Interest::default()));
            let Some(fix) = adviser.advice.iter().find_map(|advice| adviser.fix(advice)) else { break };
            fix.iter().for_each(|command| scenario.edit(command).unwrap());
        }
        let edits = edited(&scenario, &files);
        let formats =
            [ExportFormat::Changes, ExportFormat::Wdt, ExportFormat::Wlst].map(|format| scenario.export(format).files);
        assert!(formats.iter().flatten().chain(&edits).all(|(_, text)| !text.contains("stand-in")), "{}", files[0].0);
        let applied = overwritten(&files, &edits);
        assert_eq!(edited(&scenario, &applied), [], "{}", files[0].0);
        let queues = |scenario: &Scenario| scenario.own_domain().of_kind(Kind::DistributedQueue).count();
        assert_eq!(queues(&import(&applied).scenario), queues(&scenario), "{}", files[0].0);
    }
}
