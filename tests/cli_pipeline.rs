//! What a pipeline runs: `diff`, and `check` with a threshold, a baseline and SARIF.
#![cfg(feature = "cli")]

mod common;
#[path = "common/piped.rs"]
mod piped;

use std::fs;
use std::path::Path;

use piped::cli;
use serde_json::{Value, json};

const CONFIG: &str = include_str!("fixtures/shop-domain/config/config.xml");
const DESCRIPTOR: &str = include_str!("fixtures/shop-domain/config/jms/shop-4711-jms.xml");

/// Where the command runs.
fn write(path: &str, text: &str) {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_TARGET_TMPDIR")).join(path)).unwrap()
}

fn domain(folder: &str, config: &str, descriptor: &str) {
    write(&format!("{folder}/config.xml"), config);
    write(&format!("{folder}/jms/shop-4711-jms.xml"), descriptor);
}

#[test]
fn diff_exits_1_if_they_differ_and_2_for_bad_input() {
    domain("diff/a", CONFIG, DESCRIPTOR);
    domain(
        "diff/b",
        &CONFIG.replace("hunter2", "hunter3"),
        &DESCRIPTOR.replace("<redelivery-limit>3<", "<redelivery-limit>5<"),
    );
    assert_eq!(cli("diff diff/a diff/a", "").exits(0).stdout, "No differences.\n");
    let text = cli("diff diff/a diff/b", "").exits(1).stdout;
    assert_eq!(text, "template/Orders/careful/redeliveryLimit: 3 -> 5\n1 difference.\n");
    let found = cli("diff diff/a diff/b --json", "").exits(1).json();
    let b = &found["differences"][0]["b"];
    assert_eq!(
        [&b["value"], &b["isSet"], &b["file"]],
        [&json!(5), &json!(true), &json!("diff/b/jms/shop-4711-jms.xml")]
    );
    assert_eq!(cli("diff diff/a diff/b --ignore careful", "").exits(0).stdout, "No differences, beside 1 ignored.\n");
    cli("diff diff/a -", &cli("import diff/a --demo", "").stdout).exits(0).says("One side is a scenario");
    cli("diff diff/a diff/absent", "").exits(2).says("diff/absent: error: cannot read it");
    cli("diff - -", "").exits(2).says("only one of the two");
    cli("diff diff/a diff/b --rename test", "").exits(2).says("such as test=prod");
}

#[test]
fn fail_on_names_the_least_severity_that_fails() {
    let wrong_value = DESCRIPTOR.replace("<redelivery-limit>3<", "<redelivery-limit>three<");
    for (options, warned, broken) in
        [("", 0, 1), ("--fail-on Warning", 1, 1), ("--fail-on info", 1, 1), ("--fail-on never", 0, 0)]
    {
        cli(&format!("check - {options}"), &wrong_value).exits(warned);
        cli(&format!("check - {options}"), CONFIG).exits(broken);
    }
}

#[test]
fn a_baseline_holds_when_lines_and_folders_move_and_fails_only_what_is_new() {
    let twice = DESCRIPTOR.replace("</weblogic-jms>", "<quota name='x'/><quota name='x'/></weblogic-jms>");
    domain("baseline/old", CONFIG, &twice);
    cli("check baseline/old --fail-on info", "").exits(1);
    cli("check baseline/old --fail-on info --write-baseline baseline/b.json", "").exits(0);
    assert!(read("baseline/b.json").contains("declared twice"));

    let check = || cli("check ./baseline/new --fail-on info --baseline baseline/b.json --json", "");
    let moved = |text: &str| text.replacen('\n', "\n\n\n", 1);
    domain("baseline/new", &moved(CONFIG), &moved(&twice));
    assert_eq!(check().exits(0).json(), json!([]));
    domain("baseline/new", CONFIG, &twice.replace("'x'", "'y'"));
    let new = check().exits(1).says("no longer found: 1 of").json();
    assert!(
        matches!(new.as_array().unwrap().as_slice(), [only] if only["message"].as_str().unwrap().contains("quota y"))
    );

    write("baseline/other.json", r#"{"format": "hunter2"}"#);
    let refused = cli("check baseline/old --baseline baseline/other.json", "").exits(2).says("other.json:1:");
    assert!(!refused.stderr.contains("hunter2"));
    cli("check baseline/old --baseline baseline/absent.json", "").exits(2).says("cannot read it");
    cli("check baseline/old/config.xml --sarif baseline/old/config.xml", "").exits(2);
    assert_eq!(read("baseline/old/config.xml"), CONFIG);
}

#[test]
fn sarif_has_each_finding_with_its_rule_and_place_and_marks_the_accepted() {
    write("sarif/é#1/config.xml", CONFIG);
    let findings = cli("check sarif/é#1 --json --sarif sarif/out.sarif", "").exits(1).json();
    let log: Value = serde_json::from_str(&read("sarif/out.sarif")).unwrap();
    let (run, first) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(run["results"].as_array().unwrap().len(), findings.as_array().unwrap().len());
    assert_eq!([&first["ruleId"], &first["level"]], ["missing-descriptor", "error"]);
    assert_eq!(run["tool"]["driver"]["rules"][first["ruleIndex"].as_u64().unwrap() as usize]["id"], first["ruleId"]);
    let place = json!({"artifactLocation": {"uri": "sarif/%C3%A9%231/config.xml"}, "region": {"startLine": 58, "startColumn": 3}});
    assert_eq!((&first["locations"][0]["physicalLocation"], &first["suppressions"]), (&place, &json!([])));

    cli("check sarif/é#1 --write-baseline sarif/b.json --sarif sarif/out.sarif", "").exits(0);
    let log: Value = serde_json::from_str(&read("sarif/out.sarif")).unwrap();
    assert_eq!(log["runs"][0]["results"][0]["suppressions"][0]["kind"], "external");
}

/// Its files, by their paths within it.
fn shop_system(folder: &str) {
    for path in [
        "domain/create_jms.py",
        "billing/META-INF/ejb-jar.xml",
        "billing/META-INF/weblogic-ejb-jar.xml",
        "storefront/applicationContext.xml",
    ] {
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/shop-system").join(path);
        write(&format!("{folder}/{path}"), &fs::read_to_string(fixture).unwrap());
    }
}

/// The scenario as imported, and the report of its first ten seconds.
fn imported_and_run(path: &str) -> (Value, Value) {
    let imported = cli(&format!("import {path} --demo"), "").exits(0);
    assert!(!format!("{}{}", imported.stdout, imported.stderr).contains("hunter2"));
    let report = cli("run - --json --until-ms 10000", &imported.stdout).exits(0).json();
    assert_eq!(report["errors"], json!([]), "{path}");
    (imported.json(), report)
}

#[test]
fn a_folder_with_a_script_a_bean_descriptor_and_a_spring_context_runs_with_those_applications() {
    shop_system("system");
    let (scenario, report) = imported_and_run("system");
    let names = |list: &Value| {
        Vec::from_iter(list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned()))
    };
    assert_eq!(names(&scenario["domain"]["jmsServers"]), ["jms1", "jms2"]);
    assert_eq!(names(&scenario["domain"]["modules"]), ["ShopModule"]);
    let clients = &scenario["clients"];
    assert_eq!(names(&clients["producers"]), ["checkout", "sample-to-receipts"]);
    assert_eq!([names(&clients["mdbs"]), names(&clients["consumers"])], [["BillingBean"], ["mailer"]]);
    assert_eq!(clients["producers"][0]["sendWith"], "JmsTemplate");
    assert_eq!(clients["mdbs"][0]["maxBeansInFreePool"], 4);
    for consumer in ["BillingBean", "mailer"] {
        assert!(report["consumers"][consumer]["acknowledged"].as_u64() > Some(0), "{report:#}");
    }
    cli("check system", "").exits(0);
    cli("diff system -", &scenario.to_string()).exits(0);
}

#[test]
fn a_script_a_bean_descriptor_and_a_spring_context_each_run_alone() {
    shop_system("parts");
    cli("check parts/billing --fail-on warning", "").exits(0);
    for (part, consumer) in [("domain", "sample-from-orders"), ("billing", "BillingBean"), ("storefront", "mailer")] {
        let report = imported_and_run(&format!("parts/{part}")).1;
        assert!(report["consumers"][consumer]["acknowledged"].as_u64() > Some(0), "{report:#}");
    }
}
