//! `jms-sandbox rehearse`, through the binary.
#![cfg(feature = "cli")]

mod common;
#[path = "common/piped.rs"]
mod piped;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use common::Run;
use piped::cli;
use serde_json::{Value, json};

/// Three messages at once, which the queue makes non-persistent.
const VOLATILE: &str = "name: Volatile
domain:
  servers: [{name: s}]
  jmsServers: [{name: j, target: s}]
  modules:
  - {name: m, targets: [s], subdeployments: [{name: d, targets: [j]}], queues: [{name: q, jndiName: q, subdeployment: d, deliveryMode: Non-Persistent}]}
clients:
  producers: [{name: p, destination: q, count: 3, everyMs: 0}]
  consumers: [{name: w, destination: q, workMs: 20}]
";

fn rehearse(options: &str, input: &str) -> Run {
    cli(&format!("rehearse - {options}"), input)
}

/// An empty one, where the command runs.
fn folder(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&path);
    fs::create_dir(&path).unwrap();
    path
}

fn row<'a>(report: &'a Value, fault: &str) -> &'a Value {
    report["faults"].as_array().unwrap().iter().find(|row| row["fault"] == fault).unwrap()
}

#[test]
fn reh_08_json_has_all_six_harms_and_a_witness_that_runs_for_each() {
    let report = rehearse("--json", VOLATILE).exits(1).says("If s dies, three messages for q are lost.").json();
    let crash = row(&report, "crash s");
    assert_eq!(
        crash["harms"],
        json!({ "lost": 3, "repeated": 0, "refused": 3, "stranded": 0, "stuck": 0, "reordered": 0 })
    );
    assert_eq!(crash["causes"]["lost"]["settings"][0]["attribute"], "deliveryMode");
    assert!(report["runs"].as_u64() > Some(5) && report.get("repair").is_none());
    for row in report["faults"].as_array().unwrap() {
        for (harm, count) in row["harms"].as_object().unwrap() {
            assert_eq!(row["witnesses"].get(harm).is_some(), count != 0);
            row["witnesses"]
                .get(harm)
                .into_iter()
                .for_each(|witness| drop(cli("run -", &witness.to_string()).exits(0)));
        }
    }
}

#[test]
fn reh_06_only_a_forbidden_harm_fails_it() {
    let sound = VOLATILE.replace("Non-Persistent", "No-Delivery");
    rehearse("", &sound).exits(0);
    rehearse("", &(sound + "rehearsal: {forbid: [repeated]}")).exits(1);
    rehearse("", &(VOLATILE.to_owned() + "rehearsal: {forbid: [stuck]}")).exits(0);
}

#[test]
fn reh_06_bad_input_has_its_place() {
    let refused =
        |more: &str, part| assert_eq!(rehearse("", &format!("{VOLATILE}{more}")).exits(2).says(part).stdout, "");
    refused("rehearsal: {forbid: [lots]}", "<stdin>:10:22");
    refused("script: [{atMs: 1, do: crash, server: nowhere}]", "<stdin>:10:10");
    rehearse("--repair --remove lots", VOLATILE).exits(2).says("the harms are lost, stuck");
    cli("rehearse no-such-folder", "").exits(2).says("no-such-folder");
}

#[test]
fn reh_07_the_repaired_scenario_passes() {
    let repair = &rehearse("--json --repair", VOLATILE).exits(1).json()["repair"];
    let change = json!({ "do": "set", "kind": "queue", "name": "q", "module": "m", "attributes": { "deliveryMode": "Persistent" } });
    assert_eq!(repair["changes"], json!([change]));
    rehearse("", &repair["scenario"].to_string()).exits(0);

    let words = rehearse("--repair", VOLATILE).stdout;
    assert!(
        words.contains("Changes in WebLogic\n  On queue q, change deliveryMode from Non-Persistent to Persistent."),
        "{words}"
    );
    assert!(words.contains("What they cost\n") && words.contains("\n  More stranded"), "{words}");
}

#[test]
fn reh_07_the_repair_is_null_when_no_setting_helps() {
    let sound = VOLATILE.replace("Non-Persistent", "No-Delivery");
    let report = rehearse("--json --repair --remove Stranded", &sound).exits(0).json();
    assert_eq!(report.get("repair"), Some(&Value::Null));
    assert_eq!(report["repairVerdict"], "No setting that was tried removes the stranded messages.");
}

#[test]
fn reh_08_out_writes_the_witnesses_inside_its_folder() {
    let home = folder("rehearsal-out");
    let scenario = VOLATILE.replace("name: w,", "name: ../../w,");
    rehearse("--repair --out rehearsal-out/new --html rehearsal-out/page.html --junit rehearsal-out/ci.xml", &scenario)
        .exits(1);
    let read = |name: &str| fs::read_to_string(home.join(name)).unwrap();
    for name in ["crash-s.lost.yaml", "killClient-w.repeated.yaml", "repaired.yaml"] {
        cli(&format!("run rehearsal-out/new/{name}"), "").exits(0);
    }
    assert_eq!(serde_json::from_str::<Value>(&read("new/report.json")).unwrap()["passed"], false);
    assert_eq!(read("new/report.html"), read("page.html"));
    assert!(read("page.html").contains("three messages for q are lost") && !read("page.html").contains("<script"));
    assert!(read("ci.xml").contains(r#"<failure type="lost" message="If s dies, three messages for q are lost.">"#));
    assert_eq!(fs::read_dir(home).unwrap().count(), 3);
}

#[test]
fn no_report_replaces_the_scenario() {
    let path = folder("rehearsal-own").join("repaired.yaml");
    fs::write(&path, VOLATILE).unwrap();
    for option in
        ["--junit rehearsal-own/repaired.yaml", "--html rehearsal-own/repaired.yaml", "--repair --out rehearsal-own"]
    {
        cli(&format!("rehearse rehearsal-own/repaired.yaml {option}"), "").exits(2).says("this is the scenario");
    }
    assert_eq!(fs::read_to_string(path).unwrap(), VOLATILE);
}

#[test]
fn reh_09_the_result_is_the_same_for_any_number_of_cores() {
    let [one, three] = [1, 3].map(|jobs| rehearse(&format!("--json --pairs --repair --jobs {jobs}"), VOLATILE).stdout);
    assert!(one.contains("crash s + killClient w"));
    assert_eq!(one, three);
}

#[test]
fn weblogic_files_get_sample_traffic() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jms-sandbox"));
    command.args(["rehearse", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/shop-domain")]);
    let run = Run::of(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()).says("Sample clients");
    assert!(run.stdout.starts_with("Survives ") && run.stdout.contains("killClient sample-"), "{}", run.stdout);
}

#[test]
fn reh_09_traffic_past_the_limit_is_refused() {
    let mut scenario = VOLATILE.replace("count: 3, everyMs: 0", "perSecond: 1000");
    scenario.push_str("\nrehearsal: {outageMs: 36000000}\n");
    assert!(rehearse("", &scenario).exits(2).stderr.contains("lower the traffic"));
}

#[test]
fn reh_06_strict_also_fails_a_producer_that_is_shut_out_and_harm_that_needs_no_fault() {
    let steady = VOLATILE
        .replace(", deliveryMode: Non-Persistent", "")
        .replace("count: 3, everyMs: 0", "count: 100, everyMs: 1000");
    let unread = steady.replace("workMs: 20", "selector: a = 1");
    let junit = folder("strict").join("junit.xml");
    for (scenario, failure) in
        [(steady, r#"<failure type="refused""#), (unread, r#"name="no fault"><failure message="Even without"#)]
    {
        rehearse("", &scenario).exits(0);
        assert_eq!(rehearse("--strict --json --junit strict/junit.xml", &scenario).exits(1).json()["passed"], false);
        assert!(fs::read_to_string(&junit).unwrap().contains(failure), "{failure}");
    }
}
