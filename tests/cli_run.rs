//! `jms-sandbox run`, through the binary.
#![cfg(feature = "cli")]

mod common;

use std::io::Write;
use std::process::{Child, Command, Stdio};

use common::Run;

const FIXTURE_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/scenario-v1.yaml");
const FIXTURE: &str = include_str!("fixtures/scenario-v1.yaml");

fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jms-sandbox"));
    command.arg("run").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

fn finish(mut child: Child, input: &[u8]) -> Run {
    child.stdin.take().unwrap().write_all(input).unwrap();
    Run::of(child)
}

fn run(arguments: &[&str], input: &str) -> Run {
    finish(start(arguments), input.as_bytes())
}

/// `<stdin>:line:` for the line of the fixture that has this text.
fn at(text: &str) -> String {
    format!("<stdin>:{}:", FIXTURE.lines().position(|line| line.contains(text)).unwrap() + 1)
}

#[test]
fn format_1_runs_and_its_report_is_a_table() {
    let run = run(&[FIXTURE_PATH], "").exits(0);
    assert_eq!(run.stderr, "");
    let line = |start: &str| run.stdout.lines().find(|line| line.starts_with(start)).unwrap();
    let end_of = |line: &str, word: &str| line.find(word).unwrap() + word.len();
    assert_eq!(end_of(line("Producer"), "sent"), end_of(line("shop"), "100"));
    assert_eq!(end_of(line("Destination"), "received"), end_of(line("jms1@work"), "50"));
    assert!(run.stdout.starts_with("Format 1, at 5000 ms\n") && run.stdout.ends_with("All expectations are met.\n"));
}

#[test]
#[ignore = "needs the outside data"]
fn the_shared_example_meets_its_expectations() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/example.yaml");
    assert_eq!(run(&[path, "--json"], "").exits(0).json()["consumers"]["packer"]["acknowledged"], 50);
}

#[test]
fn an_unmet_expectation_exits_1_and_leaves_the_json_alone() {
    let wrong = FIXTURE.replace("sent: 100", "sent: 99").replace("jms2@work", "jms2@wrok");
    let run = run(&["-", "--json"], &wrong)
        .exits(1)
        .says(&format!("{}13: unmet expectation: producers.shop.sent: expected 99, actual 100", at("sent: 100")))
        .says("the nearest is jms2@work");
    assert_eq!(run.json()["producers"]["shop"]["sent"], 100);
}

#[test]
fn options_replace_the_end_and_the_seed() {
    // Sends at 0, 10, ... 90 ms; untilMs is inclusive.
    let early = run(&["-", "--json", "--until-ms", "90"], FIXTURE).exits(1).json();
    assert_eq!([&early["timeMs"], &early["producers"]["shop"]["sent"]], [90, 10]);

    let random = FIXTURE.replace("Round-Robin", "Random");
    let seeded = |seed: u8| run(&["-", "--json", "--seed", &seed.to_string()], &random).stdout;
    assert_eq!(seeded(8), run(&["-", "--json"], &random.replace("seed: 7", "seed: 8")).stdout);
    assert!((1..5).any(|seed| seeded(seed) != seeded(0)));
}

#[test]
fn bad_input_exits_2_with_its_place_and_cause() {
    let refused = |old: &str, new: &str| {
        let run = run(&["-", "--json"], &FIXTURE.replacen(old, new, 1)).exits(2).says(&at(old));
        assert_eq!(run.stdout, "");
        run
    };
    refused("everyMs", "evryMs").says(":7: error: unknown key").says("the nearest known key is everyMs");
    refused("crash, server: ms1", "crash, server: ms9").says("ms9");
}

#[test]
fn a_failed_deployment_exits_1_with_its_place_and_the_report_of_the_rest() {
    let failing = FIXTURE.replacen("subdeployment: second", "subdeployment: both", 1);
    let failing = failing.split("\nexpect:").next().unwrap();
    let json =
        run(&["-", "--json"], failing).exits(1).says(&at("subdeployment: second")).says("Give it a subdeployment");
    assert_eq!(json.json()["failedDeployments"][0]["rule"], "TGT-7");
    assert_eq!(json.json()["producers"]["shop"]["sent"], 100);
    assert!(run(&["-"], failing).exits(1).stdout.contains("Failed deployments\n  queue "));
}

#[test]
fn a_file_that_cannot_be_read_exits_2() {
    run(&["no-such-file.yaml"], "").exits(2).says("no-such-file.yaml: error: cannot read it");
    finish(start(&["-"]), b"seed: 1\nname: caf\xe9\n").exits(2).says("<stdin>:2:10: error: this is not UTF-8");
}

#[test]
fn a_run_without_an_end_is_refused() {
    run(&["-"], &FIXTURE.replace("untilMs: 5000", "").replace("count: 100", "")).exits(2).says("untilMs");
}

#[test]
fn warnings_go_to_standard_error_and_text_cannot_steer_the_terminal() {
    let run = run(&["-"], "name: \"\\e[2J\"\ndomain: {modules: [{name: \"\\e[2J\"}]}")
        .exits(0)
        .says("<stdin>:2:20: warning:");
    assert!(!run.stdout.contains('\u{1b}') && !run.stderr.contains('\u{1b}'));
}

#[test]
fn a_closed_pipe_does_not_change_the_verdict() {
    let mut child = start(&["-"]);
    drop((child.stdout.take(), child.stderr.take()));
    finish(child, b"untilMs: 5\nexpect: {timeMs: 6}").exits(1);
}

#[test]
fn lb_08_explain_names_just_the_settings_that_decided() {
    let settings = |affinity: bool| {
        let scenario = format!(
            "domain:
  clusters: [{{name: c, dynamicClusterSize: 2}}]
  jmsServers: [{{name: j, target: c}}]
  modules:
    - name: m
      targets: [c]
      connectionFactories: [{{name: f, jndiName: f, serverAffinityEnabled: {affinity}}}]
      distributedQueues: [{{name: q, jndiName: q}}]
clients:
  producers: [{{name: p, factory: f, server: c-2, destination: q, count: 1}}]"
        );
        let report = run(&["-", "--explain", "--json"], &scenario).exits(0).json();
        let hops = report["journeys"]["ID:1"].as_array().unwrap().iter();
        let names: Vec<_> = hops.flat_map(|hop| hop["settings"].as_array().unwrap().clone()).collect();
        let text = run(&["-", "--explain"], &scenario).exits(0).stdout;
        assert!(names.iter().all(|name| text.contains(name.as_str().unwrap())), "{text}");
        names
    };
    assert_eq!(settings(true), ["serverAffinityEnabled"]);
    assert_eq!(settings(false), ["loadBalancingPolicy"]);
}

#[test]
fn explain_says_why_things_are_unused_idle_or_waiting_at_the_end() {
    let scenario = "domain:
  clusters: [{name: c, dynamicClusterSize: 2}]
  stores: [{name: s, target: c}]
  jmsServers: [{name: j, target: c, store: s}]
  modules: [{name: m, targets: [c], distributedQueues: [{name: q, jndiName: q}]}]
clients:
  producers: [{name: p, server: c-1, destination: q, count: 1}]
  consumers: [{name: k, server: c-2, destination: q, startMs: 5}]";
    let report = run(&["-", "--explain", "--json"], scenario).exits(0).json();
    let cause = |part: &str, name: &str| {
        let line = &report[part][name][0];
        (line["rule"].as_str().unwrap(), line["settings"][0].as_str().unwrap())
    };
    assert_eq!(cause("unusedDestinations", "j@c-2@q"), ("LB-8", "serverAffinityEnabled"));
    assert_eq!(cause("idleConsumers", "k"), ("LB-4", "forwardDelay"));
    assert_eq!(cause("waitingMessages", "ID:1"), ("LB-19", "forwardDelay"));
    let text = run(&["-", "--explain"], scenario).exits(0).stdout;
    for question in ["Why did j@c-2@q get nothing?", "Why is k idle?", "What is ID:1 waiting for?"] {
        assert!(text.contains(question), "{text}");
    }
}
