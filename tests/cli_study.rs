//! `jms-sandbox sweep`, `compare` and `--html`, through the binary.
#![cfg(feature = "cli")]

mod common;
#[path = "common/piped.rs"]
mod piped;

use std::fs;

use common::Run;
use jms_sandbox_core::scenario::link;
use piped::cli;
use serde_json::{Value, json};

/// Twelve messages at once and 20 ms of work each, so the last of them takes 240 ms divided by the instances.
const BATCH: &str = "name: Batch
domain:
  servers: [{name: s}]
  jmsServers: [{name: j, target: s}]
  modules: [{name: m, targets: [s], subdeployments: [{name: d, targets: [j]}], queues: [{name: q, jndiName: q, subdeployment: d}]}]
clients:
  producers: [{name: p, destination: q, count: 12, everyMs: 0}]
  consumers: [{name: w, destination: q, workMs: 20, receiveWith: Receive, acknowledgeMode: Client}]
expect: {latency: {endToEndMs: {p99: {atMost: 100}}}}
";
const P99: &str = "latency.endToEndMs.p99";

fn uneven() -> String {
    BATCH.replace("workMs: 20", "workMs: 20, workDistribution: Exponential") + "seed: 7\n"
}

impl Run {
    #[track_caller]
    fn refused_for(self, part: &str) -> Self {
        assert_eq!(self.stdout, "");
        self.exits(2).says(part)
    }

    /// What lies at a JSON pointer in each row of a sweep.
    fn column(&self, pointer: &str) -> Value {
        self.json()["rows"].as_array().unwrap().iter().map(|row| json!(row.pointer(pointer))).collect()
    }

    fn means(&self, path: &str) -> Value {
        self.column(&format!("/figures/{path}/mean"))
    }

    /// The line of a table that begins so, with single spaces.
    fn line(&self, start: &str) -> String {
        let line = self.stdout.lines().find(|line| line.starts_with(start)).unwrap_or_default();
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

fn sweep(options: &str, input: &str) -> Run {
    cli(&format!("sweep - {options}"), input)
}

/// In the folder where the command runs.
fn path(file: &str) -> String {
    format!("{}/{file}", env!("CARGO_TARGET_TMPDIR"))
}

fn take_file(file: &str) -> String {
    let text = fs::read_to_string(path(file)).unwrap();
    fs::remove_file(path(file)).unwrap();
    text
}

/// The report of the scenario in a page's link.
fn replayed(page: &str, site: &str) -> Value {
    let fragment = page.split_once(&format!("href=\"{site}")).unwrap().1.split('"').next().unwrap();
    cli("run - --json", &link::decode(fragment).unwrap().to_json()).json()
}

#[track_caller]
fn assert_stands_alone(page: &str) {
    for fetch in ["<script", "<link", "<img", "<image", "<iframe", " src=", "@import", "url(http"] {
        assert!(!page.contains(fetch), "{fetch}");
    }
    assert_eq!(page.matches("href=").count(), 1);
    assert!(page.contains("<svg") && page.contains("assumptions, not measurements of WebLogic"));
}

#[test]
fn sweep_01_sweep_02_every_combination_runs_and_the_last_setting_changes_fastest() {
    let run = sweep("--vary consumer/w/workMs=20,10 --vary consumer/w/instances=1..3 --json", BATCH)
        .exits(0)
        .says("30 runs: 6 combinations with 5 seeds each");
    assert_eq!(run.column("/set")[1], json!({ "consumer/w/workMs": 20, "consumer/w/instances": 2 }));
    assert_eq!(run.means(P99), json!([240.0, 120.0, 80.0, 120.0, 60.0, 40.0]));
    assert_eq!(run.column("/met"), json!([0, 0, 5, 0, 5, 5]));
    // The waits are 0, 20, ... 220 ms on every seed.
    assert_eq!(run.column("/figures/latency.waitMs.mean")[0], json!({ "mean": 110.0, "low": 110.0, "high": 110.0 }));
}

#[test]
fn sweep_01_a_star_sets_every_resource_of_the_kind() {
    let two = BATCH.replace("producers: [", "producers: [{name: o, destination: q, count: 1}, ");
    let run = sweep("--vary producer/*/count=3,5 --seeds 1 --json", &two).exits(0);
    assert_eq!(run.means("ledger.sent"), json!([6.0, 10.0]));
}

#[test]
fn sweep_01_sweep_02_seeds_count_up_from_the_scenarios_and_give_students_interval() {
    let end_ms = |seed| cli(&format!("run - --json --seed {seed}"), &uneven()).json()["timeMs"].as_f64().unwrap();
    let (first, second) = (end_ms(7), end_ms(8));
    let figure = &sweep("--vary consumer/w/instances=1 --seeds 2 --json", &uneven()).column("/figures/timeMs")[0];
    // With one degree of freedom t is 12.706, and the standard error of two samples is half their distance.
    let (mean, margin) = ((first + second) / 2.0, 12.706 * (first - second).abs() / 2.0);
    for (key, expected) in [("mean", mean), ("low", f64::max(mean - margin, 0.0)), ("high", mean + margin)] {
        assert!((figure[key].as_f64().unwrap() - expected).abs() < margin / 1000.0, "{key} of {figure}");
    }
}

#[test]
fn sweep_02_csv_has_a_line_for_each_row_and_three_columns_for_each_figure() {
    let csv = sweep("--vary consumer/w/instances=1,3 --csv", BATCH).exits(0).stdout;
    let lines: Vec<Vec<_>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let column = |head: &str| {
        let index = lines[0].iter().position(|it| *it == format!("\"{head}\"")).expect(head);
        lines[1..].iter().map(|line| line[index]).collect::<Vec<_>>()
    };
    assert_eq!(["consumer/w/instances", "met", "error"].map(column), [["1", "3"], ["0", "5"], ["", ""]]);
    assert_eq!(["", " low", " high"].map(|end| column(&format!("{P99}{end}"))), [["240", "80"]; 3]);
}

#[test]
fn sweep_03_a_combination_that_cannot_run_has_an_error_and_the_others_go_on() {
    let run = sweep("--vary consumer/w/instances=0..1 --json", BATCH).exits(0);
    let errors = run.column("/error");
    assert!(errors[0].as_str().unwrap().contains("instances") && errors[1].is_null(), "{errors}");
    assert_eq!(run.means(P99), json!([null, 240.0]));
    assert_eq!(sweep("--vary consumer/w/instances=0..1", BATCH).exits(0).line("0 "), "0 cannot run");

    let endless = BATCH.replace("count: 12, ", "");
    assert!(sweep("--vary producer/p/everyMs=60000,90000", &endless).exits(1).stdout.contains("untilMs"));
}

#[test]
fn sweep_03_the_result_does_not_depend_on_the_number_of_cores() {
    let with = |jobs| sweep(&format!("--vary consumer/w/instances=0..4 --json --jobs {jobs}"), &uneven()).exits(0);
    assert_eq!(with(1).stdout, with(2).stdout);
}

#[test]
fn sweep_04_the_verdict_names_the_first_row_that_meets_the_goals_on_every_seed() {
    let verdict = "3 instances keep p99 under 100 ms on all 5 seeds.";
    let table = sweep("--vary consumer/w/instances=1..4", BATCH).exits(0);
    assert!(table.line("2 ").starts_with("2 0 of 5 120 ms") && table.stdout.ends_with(&format!("\n{verdict}\n")));
    assert_eq!(sweep("--vary consumer/w/instances=1..4 --json", BATCH).says(verdict).json()["verdict"], verdict);
    assert!(sweep("--vary consumer/w/instances=1..2", BATCH).exits(0).stdout.contains("No combination keeps p99"));
    let without_goals = BATCH.split("expect:").next().unwrap();
    assert_eq!(sweep("--vary consumer/w/instances=3 --json", without_goals).json().get("verdict"), None);
}

#[test]
fn sweep_01_a_bad_option_or_a_sweep_past_the_limit_is_refused_by_name() {
    for (vary, cause) in [
        ("instances=1..3", "KIND/NAME/KEY"),
        ("consumr/w/instances=1", "the nearest is consumer"),
        ("consumer/nobody/instances=1", "nobody"),
        ("consumer/w/instancs=1", "the nearest is instances"),
        ("consumer/w/instances=3..1", "backwards"),
        ("consumer/w/instances=1,,2", "missing"),
        ("producer/p/perSecond=fast", "perSecond must be"),
    ] {
        sweep(&format!("--vary {vary}"), BATCH).refused_for(vary).says(cause);
    }
    sweep("--vary consumer/w/instances=1 --figure ledger.snet", BATCH).refused_for("the nearest is ledger.sent");
    sweep("--vary consumer/w/instances=1 --seeds 0", BATCH).refused_for("seed");
    sweep("--vary consumer/w/instances=1..73 --seeds 137", BATCH).refused_for("10,001 runs").says("10,000");
}

#[test]
fn load_01_load_03_a_bad_rate_or_curve_is_refused_with_its_place() {
    // The pace begins on line 8, and a curve's second point is on line 9.
    let curve = |second: &str| format!("perSecond: [{{atMs: 50, perSecond: 1}},\n    {second}]");
    for (pace, line, cause) in [
        ("perSecond: 0".to_owned(), 8, "perSecond must be a number above 0"),
        ("perSecond: 5, everyMs: 5".to_owned(), 8, "never both"),
        (curve("{atMs: 10, perSecond: 1}"), 9, "point 2 of perSecond is at 10 ms"),
        (curve("{atMs: 60, perSecond: -1}"), 9, "point 2 of perSecond needs a rate"),
        (curve("{atMs: 60, perSecond: 1}") + ", repeatMs: 55", 9, "repeatMs is 55"),
    ] {
        let scenario = BATCH.replace("everyMs: 0", &format!("\n    {pace}"));
        cli("run -", &scenario).refused_for(&format!("<stdin>:{line}:")).says(cause);
    }
}

#[test]
fn compare_sets_each_variant_against_the_first() {
    let with = |name| {
        let change = format!("{{do: set, kind: consumer, name: {name}, attributes: {{instances: 4}}}}");
        format!("{BATCH}compare:\n- {{name: One}}\n- {{name: Four, changes: [{change}]}}")
    };
    let table = cli("compare -", &with("w")).exits(0);
    assert_eq!([table.line(" "), table.line("p99 latency")], ["One Four", "p99 latency 240 ms 60 ms (−75%)"]);
    let variants = &cli("compare - --json", &with("w")).exits(0).json()["variants"];
    assert_eq!(variants[0], json!({ "name": "One", "report": cli("run - --json", &with("w")).json() }));
    assert_eq!(variants[1]["report"]["timeMs"], 60);

    cli("compare -", &with("nobody")).refused_for("<stdin>:12:").says("nobody");
    let broken = with("w").replace("workMs:", "workSpread: 2, workDistribution: Uniform, workMs:");
    assert_eq!(cli("compare -", &broken).exits(2).stderr, cli("run -", &broken).exits(2).stderr);
    cli("compare -", BATCH).refused_for("2 to 4 variants");
}

#[test]
fn the_one_page_report_of_a_run_stands_alone_and_its_link_replays_it() {
    let hostile = uneven().replace("Batch", "'<script>a & b</script>'").replace("name: w", "name: '<img>\"'");
    let run = cli("run - --json --seed 3 --until-ms 150 --html run.html --site https://example.org/jms/", &hostile);
    let page = take_file("run.html");
    assert_stands_alone(&page);
    assert!(page.contains("<h1>&lt;script&gt;a &amp; b&lt;/script&gt;</h1>") && page.contains("&lt;img&gt;&quot;"));
    assert_eq!(replayed(&page, "https://example.org/jms/"), run.json());

    cli("run - --html missed.html", BATCH).exits(1);
    assert!(take_file("missed.html").contains("misses “p99 under 100 ms”, at 240 ms"));
}

#[test]
fn sweep_04_the_one_page_report_of_a_sweep_has_the_verdict_and_replays_its_row() {
    sweep("--vary consumer/w/instances=1..4 --html sweep.html", BATCH).exits(0);
    let page = take_file("sweep.html");
    assert_stands_alone(&page);
    assert!(page.contains("3 instances keep p99 under 100 ms"));
    assert_eq!(replayed(&page, "http://127.0.0.1:8080/")["timeMs"], 80);
}

#[test]
fn the_one_page_report_never_replaces_its_scenario() {
    fs::write(path("own.yaml"), BATCH).unwrap();
    cli("run own.yaml --html ./own.yaml", "").refused_for("this is the scenario");
    assert_eq!(take_file("own.yaml"), BATCH);
    cli("run - --html no-such-folder/a.html", BATCH).exits(2).says("cannot write it");
}
