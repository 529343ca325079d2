//! `jms-sandbox import`, `export`, `check` and `examples`, through the binary.
#![cfg(feature = "cli")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/shop-domain");

fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Standard output and standard error.
#[track_caller]
fn run(folder: &Path, arguments: &[&str], status: i32) -> (String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_jms-sandbox")).args(arguments).current_dir(folder).output().unwrap();
    let (stdout, stderr) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert_eq!(output.status.code(), Some(status), "{stdout}{stderr}");
    (stdout, stderr)
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn import_prints_what_is_declared_and_with_the_demo_it_runs() {
    let folder = scratch("demo");
    let (plain, notes) = run(&folder, &["import", SHOP], 0);
    assert_eq!(json(&plain).as_object().unwrap().keys().collect::<Vec<_>>(), ["format", "name", "domain"]);
    assert!(notes.contains("config.xml:34:5: not modelled: JMS Server: paging-block-size"), "{notes}");
    fs::write(folder.join("shop.json"), run(&folder, &["import", "--demo", SHOP], 0).0).unwrap();
    let report = json(&run(&folder, &["run", "shop.json", "--json"], 0).0);
    assert_eq!(report["destinations"]["jms1@orders"]["received"], 600);
    assert_eq!(report["destinations"]["jms2@orders"]["received"], 600);
}

#[test]
fn what_is_exported_imports_again_and_replaces_nothing_unasked() {
    let folder = scratch("export");
    let original = run(&folder, &["import", SHOP], 0).0;
    fs::write(folder.join("shop.json"), &original).unwrap();
    fs::write(folder.join("model.yaml"), run(&folder, &["export", "shop.json", "--to", "wdt"], 0).0).unwrap();
    run(&folder, &["export", "shop.json", "--to", "xml"], 0);
    for path in ["model.yaml", "weblogic-export"] {
        assert_eq!(json(&run(&folder, &["import", path], 0).0)["domain"], json(&original)["domain"]);
    }
    fs::write(folder.join("weblogic-export/config-fragment.xml"), "mine").unwrap();
    let again = ["export", "shop.json", "--to", "xml", "--out", "weblogic-export"];
    for arguments in [&again[..4], &again] {
        assert!(run(&folder, arguments, 2).1.contains("already there"));
        assert_eq!(fs::read(folder.join("weblogic-export/config-fragment.xml")).unwrap(), b"mine");
    }
    run(&folder, &["export", "shop.json", "--to", "xml", "--force"], 0);

    fs::write(folder.join("shop.json"), original.replace("\"redeliveryLimit\": 3", "\"redeliveryLimit\": 5")).unwrap();
    assert!(run(&folder, &["export", "shop.json", "--to", "changes"], 2).1.contains("--since"));
    let (changes, _) = run(&folder, &["export", "shop.json", "--to", "changes", "--since", SHOP], 0);
    assert_eq!(changes, "1. Change template careful in module Orders\n   - Redelivery Limit: from 3 to 5\n");
    assert!(run(&folder, &["export", "shop.json", "--to", "undo", "--since", SHOP], 0).0.contains("Limit(3)"));
    run(&folder, &["export", "shop.json", "--to", "xml", "--since", SHOP, "--out", "edited"], 0);
    let descriptor = |config: &Path| fs::read_to_string(config.join("jms/shop-4711-jms.xml")).unwrap();
    assert_eq!(descriptor(&folder.join("edited")), descriptor(&Path::new(SHOP).join("config")).replace(">3<", ">5<"));
}

#[test]
fn bad_input_prints_its_place_and_no_scenario() {
    let folder = scratch("bad");
    assert!(run(&folder, &["import", "."], 2).1.contains("holds no config.xml"));
    assert!(run(&folder, &["import", "absent.xml"], 2).1.starts_with("absent.xml: error: cannot read it"));
    fs::write(folder.join("config.xml"), "<domain>\n  <server>\n</domain>").unwrap();
    let (stdout, stderr) = run(&folder, &["import", "."], 2);
    assert!(stdout.is_empty() && stderr.contains("config.xml:3:1: error: not well-formed XML"), "{stderr}");
}

#[test]
fn check_advises_on_weblogic_files_and_exits_1_only_for_an_error() {
    let folder = scratch("check");
    let findings = json(&run(&folder, &["check", SHOP, "--json"], 0).0);
    assert!(findings.as_array().unwrap().iter().all(|finding| finding["line"].is_u64() && finding["wayOut"] != ""));
    assert!(findings.as_array().unwrap().iter().any(|finding| finding["severity"] == "warning"));

    let twice = "domain:\n  servers: [{name: a}, {name: b}]\n  jmsServers:\n    - {name: jms, target: [a, b]}\n";
    fs::write(folder.join("twice.yaml"), twice).unwrap();
    let text = run(&folder, &["check", "twice.yaml"], 1).0;
    assert!(text.starts_with("twice.yaml:4:") && text.contains("error [invalid]") && text.contains("TGT-1"), "{text}");
    run(&folder, &["check", "missing.yaml"], 2);
}

#[test]
fn a_built_in_example_runs_outside_the_checkout() {
    let folder = scratch("examples");
    assert!(run(&folder, &["examples"], 0).0.lines().any(|line| line.starts_with("quota ")));
    fs::write(folder.join("quota.yaml"), run(&folder, &["examples", "Quota"], 0).0).unwrap();
    assert!(run(&folder, &["run", "quota.yaml"], 0).0.contains("All expectations are met."));
    run(&folder, &["examples", "none"], 2);
}

#[test]
fn a_real_backlog_is_filled_in_explained_and_shown_as_it_came() {
    let (folder, answer) = (scratch("runtime"), format!("{SHOP}/../shop-runtime/runtime.json"));
    fs::write(folder.join("shop.json"), run(&folder, &["import", SHOP], 0).0).unwrap();
    fs::write(folder.join("now.json"), run(&folder, &["import", "shop.json", &answer], 0).0).unwrap();
    let text = run(&folder, &["run", "now.json", "--explain", "--runtime-json", "ours.json"], 0).0;
    assert!(text.contains("jms2@orders holds 4,120 messages and has no consumer"), "{text}");
    assert!(fs::read_to_string(folder.join("ours.json")).unwrap().contains(r#""messagesCurrentCount": 4120"#));
}

#[test]
fn the_life_cycle_log_of_a_run_is_written_and_reads_back_as_traffic() {
    let folder = scratch("life-cycle");
    let scenario = run(&folder, &["import", "--demo", SHOP], 0).0;
    let logged = scenario.replace(r#""name": "orders","#, r#""name": "orders", "messageLoggingEnabled": true,"#);
    fs::write(folder.join("shop.json"), logged).unwrap();
    run(&folder, &["run", "shop.json", "--message-logs", "out"], 0);
    let log = "out/servers/east1/logs/jmsServers/jms1/jms.messages.log";
    assert_eq!(fs::read_to_string(folder.join(log)).unwrap().matches("<Produced>").count(), 600);
    fs::write(folder.join("again.json"), run(&folder, &["import", log], 0).0).unwrap();
    let report = json(&run(&folder, &["run", "again.json", "--json"], 0).0);
    assert_eq!(report["destinations"]["jms1@orders"]["received"], 600);
}
