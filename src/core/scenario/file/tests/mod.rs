//! Reading and writing scenario files.

mod errors;
#[cfg(not(target_arch = "wasm32"))]
mod schema;
mod seeded;

use serde_json::{Value, json};

use crate::domain::{Kind, Topology};
use crate::engine::Dialect;
use crate::scenario::Scenario;

const FORMAT_1: &str = include_str!("../../../../../tests/fixtures/scenario-v1.yaml");

fn read(text: &str) -> Scenario {
    Scenario::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn producer(attributes: &str) -> Value {
    read(&format!("clients: {{producers: [{{{attributes}}}]}}")).to_value()["clients"]["producers"][0].clone()
}

#[test]
fn format_1_is_read() {
    let scenario = read(FORMAT_1);
    assert_eq!((scenario.name.as_str(), scenario.seed, scenario.until_ms), ("Format 1", 7, Some(5000)));
    let servers: Vec<_> = scenario.model.of_kind(Kind::Server).map(|server| &*server.key.name).collect();
    assert_eq!(servers, ["ms1", "ms2"]);
    let steps: Vec<_> = scenario.script.iter().map(|step| (step.at_ms, step.command.verb().name())).collect();
    assert_eq!(steps, [(3000, "crash"), (4000, "start"), (4500, "set")]);
    assert_eq!(scenario.to_value()["script"][2]["attributes"], json!({ "serverAffinityEnabled": null }));
    assert_eq!(Topology::resolve(&scenario.model).findings, []);
}

#[test]
fn what_is_written_reads_back() {
    let scenario = read(FORMAT_1);
    assert_eq!(read(&scenario.to_json()), scenario);
    assert_eq!(read(&scenario.to_yaml()), scenario);
    assert_eq!(Scenario::parse(&scenario.model.to_json()).unwrap().model, scenario.model);

    assert_eq!(Scenario::default().to_json(), r#"{"format":1}"#);
}

#[test]
fn yaml_has_a_line_for_each_short_resource() {
    let yaml = read(FORMAT_1).to_yaml();
    for lines in [
        "format: 1\nname: Format 1\n",
        "\n  jmsServers:\n    - {name: jms1, target: ms1, store: store1}\n",
        "\n    - name: orders\n      targets: [c1]\n      subdeployments:\n        - {name: both, targets: [jms1, jms2]}\n",
        "\n  - {atMs: 3000, do: crash, server: ms1}\n",
        "\n    shop: {sent: 100, failed: 0}\n",
    ] {
        assert!(yaml.contains(lines), "{lines} is not in\n{yaml}");
    }
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let scenario = read(FORMAT_1);
    let json = serde_json::to_string_pretty(&scenario.to_value()).unwrap();
    for text in [
        format!("\u{feff}{FORMAT_1}"),
        FORMAT_1.replace('\n', "\r\n"),
        FORMAT_1.replace('\n', "\r"),
        FORMAT_1.replace('\n', " \t\n\n"),
        format!("---\n{FORMAT_1}---\n"),
        json.replace("  ", "\t").replace("\": ", "\":\t").replace('\n', "\r\n"),
    ] {
        assert_eq!(read(&text), scenario, "{text:?}");
    }
}

#[test]
fn the_longest_key_reads_back() {
    let scenario = Scenario { expect: Some(json!({ "\u{1}".repeat(1000): 1 })), ..Scenario::default() };
    assert_eq!(read(&scenario.to_json()), scenario);
    assert_eq!(read(&scenario.to_yaml()), scenario);
}

#[test]
fn json_escapes_of_emoji_are_read() {
    assert_eq!(read(r#"{"name": "\ud83d\ude80 \/"}"#).name, "🚀 /");
}

#[test]
fn keys_and_choices_ignore_letter_case_and_numbers_may_be_quoted() {
    let typed = "NAME: p, DeliveryMode: non_persistent, count: ' 1_000 ', everyMs: 1e3, async: Yes, priority: ~";
    let wanted =
        json!({ "name": "p", "deliveryMode": "Non-Persistent", "count": 1000, "everyMs": 1000, "async": true });
    assert_eq!(producer(typed), wanted);
    assert_eq!(read("SCRIPT: [{AtMs: '5', DO: CRASH, Server: a}]"), read("script: [{atMs: 5, do: crash, server: a}]"));
}

#[test]
fn text_that_looks_like_a_number_keeps_its_spelling() {
    let wanted = json!({ "name": "007", "body": "1.10", "server": "0x10", "jmsType": "True" });
    assert_eq!(producer("name: 007, body: 1.10, server: 0x10, jmsType: True"), wanted);
    let step = read("script: [{atMs: 0, do: set, kind: producer, name: 1e3, attributes: {BODY: 1.10}}]").to_value();
    assert_eq!(step["script"][0]["name"], "1e3");
    assert_eq!(step["script"][0]["attributes"], json!({ "body": "1.10" }));
}

#[test]
fn properties_have_their_yaml_types() {
    let read =
        producer("name: p, properties: {a: 1.0, b: '1', c: no, d: !!str 2, e: {type: string, value: 1.10}, f: ~}");
    let wanted = json!({ "a": 1.0, "b": "1", "c": "no", "d": "2", "e": { "type": "string", "value": "1.10" } });
    assert_eq!(read["properties"], wanted);
}

#[test]
fn dialects_need_no_quotes() {
    for (name, dialect) in
        [("1.1", Dialect::Jms11), ("2.0", Dialect::Final), ("2", Dialect::Final), ("2.0-Draft", Dialect::Draft)]
    {
        assert_eq!(read(&format!("dialect: {name}")).dialect, dialect);
    }
}

#[test]
fn merge_keys_fill_in_what_a_map_leaves_out() {
    let merged = "clients:
  producers:
    - &a {name: a, count: 1, everyMs: &gap 5}
    - &b {name: b, count: 2, startMs: *gap}
    - {name: c, <<: [*a, *b], everyMs: 9}";
    let third = &read(merged).to_value()["clients"]["producers"][2];
    assert_eq!(*third, json!({ "name": "c", "count": 1, "startMs": 5, "everyMs": 9 }));
}

#[test]
fn a_wrong_domain_is_read_and_its_findings_have_a_place() {
    let text = "domain:
  servers: [{name: a}, {name: b}]
  jmsServers:
    - name: jms
      target: [a, b]
clients:
  consumers:
    - {name: c, selector: '>>'}
script:
  - {atMs: 1, do: crash, server: nowhere}";
    let (scenario, source) = Scenario::parse_mapped(text).unwrap();
    let findings = Topology::resolve(&scenario.model).findings;
    let places: Vec<_> =
        findings.iter().map(|finding| source.finding(finding)).map(|at| (at.line, at.column)).collect();
    assert_eq!(places, [(8, 7), (5, 7)]);
    assert_eq!(source.step(0).line, 10);
}

#[test]
fn a_stored_scenario_may_be_larger_than_a_file() {
    let text = Scenario::default().to_json() + &" ".repeat(crate::document::MAX_FILE_BYTES);
    assert!(Scenario::parse(&text).is_err());
    assert_eq!(Scenario::parse_stored(&text), Ok(Scenario::default()));
}
