//! Published configurations, each with the resources that it declares. They are no part of this repository.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::round_trip::comparable;
use super::{Import, Input, import};
use crate::domain::Kind;
use crate::domain::catalog::module::JNDI_NAME;
use crate::weblogic::{ExportFormat, ExportOptions};

pub fn cases() -> Vec<PathBuf> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/configs");
    let entries = fs::read_dir(folder).expect(folder);
    let cases: BTreeSet<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(!cases.is_empty());
    cases.into_iter().collect()
}

pub(super) fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

pub fn read(case: &Path) -> Import {
    let mut input = Input::default();
    files(case).iter().for_each(|path| input.add_found(path.to_str().unwrap(), fs::read(path).unwrap()).unwrap());
    input.import().unwrap()
}

#[test]
#[ignore = "needs the outside data"]
fn each_declares_what_is_expected() {
    for case in cases() {
        let model = read(&case).scenario.model;
        let names = |kind| model.of_kind(kind).map(|resource| &*resource.key.name).collect::<BTreeSet<_>>();
        let entries = |kinds: &[(Kind, Option<&str>)]| {
            let mut entries = Vec::new();
            for &(kind, label) in kinds {
                for resource in model.of_kind(kind) {
                    let mut entry =
                        json!({ "name": &*resource.key.name, "jndi": resource.attributes.text(&JNDI_NAME) });
                    label.into_iter().for_each(|label| entry["kind"] = label.into());
                    entries.push(entry);
                }
            }
            entries.sort_by_key(|entry| entry["name"].as_str().map(str::to_owned));
            entries
        };
        let found = json!({
            "servers": names(Kind::Server),
            "clusters": names(Kind::Cluster),
            "jmsServers": names(Kind::JmsServer),
            "modules": names(Kind::Module),
            "connectionFactories": entries(&[(Kind::ConnectionFactory, None)]),
            "destinations": entries(&[
                (Kind::Queue, Some("queue")),
                (Kind::Topic, Some("topic")),
                (Kind::DistributedQueue, Some("distributed-queue")),
                (Kind::DistributedTopic, Some("distributed-topic")),
            ]),
        });
        let expected: Value = serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap();
        assert_eq!(found, expected, "{case:?}");
    }
}

#[test]
#[ignore = "needs the outside data"]
fn each_with_jms_in_it_moves() {
    for case in cases() {
        let import = read(&case);
        if import.scenario.model.iter().any(|resource| matches!(resource.key.kind, Kind::JmsServer | Kind::Module)) {
            import.moves(case.to_str().unwrap());
        }
    }
}

#[test]
#[ignore = "needs the outside data"]
fn each_survives_export_without_its_stand_ins() {
    for case in cases() {
        let mut original = read(&case);
        let declared = comparable(&original.scenario.model);
        original.add_demo();
        for format in [ExportFormat::Wdt, ExportFormat::Xml] {
            let whole = original.scenario.export_with(format, ExportOptions { whole: true, since: None });
            let again = import(&whole.unwrap().files);
            assert_eq!(comparable(&again.scenario.model), declared, "{case:?} {format:?}");
        }
        assert!(!original.scenario.to_json().contains("REDACTED"));
    }
}

/// Pairs of elements under one parent, in the order in which a file has them.
fn element_order(text: &str) -> BTreeSet<[String; 3]> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut pairs) = (vec![(String::new(), Vec::<String>::new())], BTreeSet::new());
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Start(tag) => {
                let name = tag.local_name().as_ref().to_owned();
                let (parent, earlier) = open.last_mut().unwrap();
                pairs.extend(
                    earlier
                        .iter()
                        .filter(|other| **other != name)
                        .map(|other| [parent.clone(), other.clone(), name.clone()]),
                );
                earlier.push(name.clone());
                open.push((name, Vec::new()));
            }
            quick_xml::events::Event::End(_) => drop(open.pop()),
            quick_xml::events::Event::Eof => return pairs,
            _ => {}
        }
    }
}

#[test]
#[ignore = "needs the outside data"]
fn xml_is_written_in_their_order() {
    let xml = cases()
        .into_iter()
        .flat_map(|case| files(&case))
        .filter(|path| path.extension().is_some_and(|ending| ending == "xml"));
    let real: BTreeSet<_> = xml.flat_map(|path| element_order(&fs::read_to_string(path).unwrap())).collect();
    for (_, text) in super::round_trip::everything_set().export(ExportFormat::Xml).files {
        for [parent, first, second] in element_order(&text) {
            assert!(
                !real.contains(&[parent.clone(), second.clone(), first.clone()]),
                "in {parent}, {second} precedes {first}"
            );
        }
    }
}
