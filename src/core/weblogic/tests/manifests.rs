//! WDT models inside Kubernetes manifests.

use serde_json::json;

use super::{CONFIG, import, try_import};
use crate::domain::Kind;
use crate::weblogic::{Import, ImportNoteKind, Input};

const MANIFEST: &str = include_str!("../../../../tests/fixtures/shop-manifest.yaml");
const MODEL: &str = "topology:\n  Server: { s1: {} }\nresources:\n  JMSServer: { j1: { Target: s1 } }\n";

fn holding(model: &str) -> String {
    let indented: String = model.lines().map(|line| format!("    {line}\n")).collect();
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{ name: m }}\ndata:\n  model.yaml: |\n{indented}")
}

fn names(read: &Import, kind: Kind) -> Vec<&str> {
    read.scenario.model.of_kind(kind).map(|resource| &*resource.key.name).collect()
}

#[track_caller]
fn refusal(text: &str) -> String {
    try_import(&[("k8s.yaml", text)]).err().expect("it is refused").to_string()
}

#[test]
fn a_model_is_found_in_a_config_map_however_that_is_wrapped() {
    let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"model.yaml": MODEL}});
    let forms = [
        holding(MODEL),
        format!("\u{feff}--- # first\n{}...\n", holding(MODEL)).replace('\n', "\r\n"),
        map.to_string(),
        format!("{:#}", json!({"apiVersion": "v1", "kind": "List", "items": [map]})),
        json!({"apiVersion": "v1", "kind": "ConfigMapList", "items": [{"data": map["data"]}]}).to_string(),
        format!("apiVersion: core.oam.dev/v1alpha2\nkind: Component\nspec:\n  workload: {map}"),
        format!("{MODEL}---\napiVersion: v1\nkind: Service\nspec: {{{{ broken"),
    ];
    for text in forms {
        let read = import(&[("k8s.yaml", &text)]);
        assert_eq!([names(&read, Kind::Server), names(&read, Kind::JmsServer)], [["s1"], ["j1"]], "{text}");
    }
}

#[test]
fn models_merge_by_their_numbers_with_their_variables_and_a_secret_is_not_read() {
    let read = import(&[("k8s.yaml", MANIFEST)]);
    assert_eq!([names(&read, Kind::Server), names(&read, Kind::JmsServer)], [["ms1"], ["jms1"]]);
    assert_eq!(read.value(Kind::JmsServer, "jms1", "messagesMaximum"), 5000);
    assert_eq!(read.gaps, []);
    assert!(!format!("{:?}{}", read.notes, read.scenario.to_json()).contains("hunter2"));
    let secret =
        json!({"kind": "Secret", "data": {"model.yaml": MODEL}, "x": {"kind": "ConfigMap", "data": {"m.yaml": MODEL}}});
    let listed = json!({"apiVersion": "v1", "kind": "List", "items": [secret]});
    assert!(refusal(&listed.to_string()).contains("no ConfigMap in it holds a WDT model"));
}

#[test]
fn places_are_those_of_the_outer_file() {
    let wrong = import(&[("k8s.yaml", MANIFEST.replace("MessagesMaximum: 10 ", "MessagesMaximum: ten "))]);
    wrong.says(ImportNoteKind::Problem, "k8s.yaml:29:30: ");
    let twice = MANIFEST.replace("        retired: {", "        jms1: {");
    assert_eq!(refusal(&twice), "k8s.yaml:30:9: error: this key is given twice");
    let escaped = json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"model.yaml": "topology:\n  a: 1\n  a: 2"}});
    assert!(refusal(&format!("{escaped:#}")).starts_with("k8s.yaml:5:5: "));
}

#[test]
fn usual_mistakes_are_named() {
    assert!(
        refusal(&holding(MODEL).replace(": |", ":")).contains("k8s.yaml:5:3: error: a ConfigMap holds a model as text")
    );
    let template = holding(MODEL).replace("{ name: m }", "\n  name: {{ .Release.Name }}-model");
    assert!(refusal(&template).contains("render it first"));
    import(&[("config.xml", CONFIG), ("k8s.yaml", &template)]).says(ImportNoteKind::Problem, "render it first");
}

#[test]
fn the_models_of_a_second_domain_are_not_merged_in() {
    let other = holding(MODEL).replace("{ name: m }", "{ labels: { weblogic.domainUID: other } }");
    let read = import(&[("k8s.yaml", format!("{MANIFEST}---\n{other}"))]);
    assert_eq!(names(&read, Kind::Server), ["ms1"]);
    read.says(ImportNoteKind::Problem, "another weblogic.domainUID");
}

#[test]
fn in_a_folder_manifests_without_a_model_are_passed_over_quietly() {
    let mut input = Input::default();
    input.add_found("k8s/model.yaml", holding(MODEL).into()).unwrap();
    input.add_found("k8s/web.yaml", b"apiVersion: v1\nkind: Service\n---\nkind: ConfigMap\ndata: [".into()).unwrap();
    assert_eq!(input.import().unwrap().gaps, []);
}

#[test]
fn manifests_past_their_limits_are_refused() {
    assert!(
        refusal(&"apiVersion: v1\nkind: Pod\n---\n".repeat(10_000)).contains("more documents than the limit of 10000")
    );
    let files: String = (0..1001).map(|n| format!("  m{n}.yaml: a\n")).collect();
    assert!(
        refusal(&format!("apiVersion: v1\nkind: ConfigMap\ndata:\n{files}"))
            .contains("more files than the limit of 1000")
    );
    let aliases =
        format!("apiVersion: v1\nkind: ConfigMap\na: &a {}\nb: [{}]\n---\n", "x".repeat(10_000), "*a,".repeat(1500));
    assert!(refusal(&aliases.repeat(5)).contains("expands to more than the limit of 64 MiB"));
}

#[test]
fn the_narrower_entry_reads_no_manifest() {
    let mut input = Input::default();
    input.add("k8s.yaml", MANIFEST.into()).unwrap();
    assert!(input.import_configuration().err().unwrap().cause.contains("a Kubernetes manifest; export takes only"));
}

#[test]
fn another_namespace_is_another_domain() {
    let within = |namespace: &str| {
        holding(&MODEL.replace("j1", namespace)).replace("name: m", &format!("name: m, namespace: {namespace}"))
    };
    let read = import(&[("k8s.yaml", format!("{}---\n{}", within("prod"), within("test")))]);
    assert_eq!(names(&read, Kind::JmsServer), ["prod"]);
    read.says(ImportNoteKind::Problem, "another namespace");
}
