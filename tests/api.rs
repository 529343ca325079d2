//! The public Rust API, as a program outside the project uses it.

use std::num::NonZero;

use jms_sandbox::{
    CommandError, EventKind, ExportError, ExportOptions, Files, Format, Harm, ImportOptions, MAX_TIME_MS, Rehearsal,
    RehearsalOptions, Scenario, Selector, SelectorFields, Severity, Simulation, SimulationError, Sweep, SweepError,
    Value, check, export, import,
};
use jms_sandbox_core::document::Node;

const SCENARIO: &str = "
domain:
  servers: [{name: s}]
  jmsServers: [{name: j, target: s}]
  modules: [{name: m, targets: [s], subdeployments: [{name: d, targets: [j]}], queues: [{name: q, jndiName: q, subdeployment: d}]}]
clients:
  producers: [{name: p, destination: q, count: 3, everyMs: 100, deliveryMode: Non-Persistent, bodyBytes: 40}]
";

const LOAD: &str = include_str!("fixtures/load-v1.yaml");

fn scenario() -> Scenario {
    Scenario::parse(SCENARIO).unwrap()
}

fn shop() -> Files {
    let mut files = Files::default();
    files.add_path(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/shop-domain").as_ref()).unwrap();
    files
}

#[test]
fn an_import_with_the_demo_is_its_own_baseline_even_without_jms() {
    let mut files = Files::default();
    files.add("model.yaml", b"topology:\n  Server:\n    ms1: {}\n".to_vec()).unwrap();
    let scenario = import(&files, ImportOptions { demo: true }).unwrap().scenario;
    assert!(export(&scenario, Format::Changes, ExportOptions::default()).is_ok());
}

#[test]
fn advancing_gives_the_report_of_a_whole_run() {
    let mut scenario = scenario();
    scenario.set_until_ms(100);
    let mut simulation = Simulation::new(&scenario).unwrap();
    simulation.advance(100).unwrap();
    assert_eq!(simulation.report().producers["p"].sent, 2);
    assert_eq!(simulation.report(), scenario.run().unwrap().report);
    assert_eq!(simulation.take_events().count(), 0);
    assert_eq!(simulation.advance(MAX_TIME_MS), Err(SimulationError::PastEndOfTime));
}

#[test]
fn ha_01_a_crash_tells_of_each_non_persistent_message_that_it_loses() {
    let mut simulation = Simulation::with_events(&scenario()).unwrap();
    simulation.advance(1000).unwrap();
    let checkpoint = simulation.clone();
    simulation.apply(&"{do: crash, server: s}".parse().unwrap()).unwrap();
    let lost = simulation.take_events().filter(|event| matches!(event.kind, EventKind::Lost { .. }));
    let sizes: Vec<_> = lost.map(|event| event.message.unwrap().text.unwrap().to_string().len()).collect();
    assert_eq!(sizes, [40; 3]);
    assert_eq!(checkpoint.report().destinations["q"].current, 3);
}

#[test]
fn a_wrong_command_is_refused_and_a_wrong_scenario_with_its_place() {
    let parse = str::parse::<jms_sandbox::Command>;
    assert_eq!(parse("{do: crash, server: s, atMs: 5}"), Err(CommandError::Timed));
    assert!(matches!(parse("{do: explode}"), Err(CommandError::Invalid(_))));
    let refusal = Simulation::new(&scenario()).unwrap().apply(&parse("{do: crash, server: nowhere}").unwrap());
    assert!(matches!(refusal, Err(SimulationError::Refused(reason)) if reason.contains("nowhere")));
    let error = Scenario::parse("name: x\nseed: many").unwrap_err();
    assert_eq!(error.mistakes.iter().map(|mistake| mistake.line).collect::<Vec<_>>(), [2]);
}

#[test]
fn an_imported_domain_runs_and_exports_only_with_a_baseline_what_needs_one() {
    let mut imported = import(&shop(), ImportOptions { demo: true }).unwrap().scenario;
    imported.set_until_ms(5000);
    assert!(imported.run().unwrap().report.ledger["sent"] > 0);
    assert!(check(&shop()).unwrap().iter().all(|finding| finding.severity != Severity::Error));
    let changes = |scenario| export(scenario, Format::Changes, ExportOptions::default()).map(|it| it.files.len());
    assert_eq!((changes(&imported), changes(&scenario())), (Ok(1), Err(ExportError::NoBaseline)));
}

#[test]
fn sel_01_only_true_selects_and_a_blank_selector_selects_all() {
    let message = SelectorFields { properties: [("n".to_owned(), Value::Int(2))].into(), ..SelectorFields::default() };
    let answers = ["n > 1", "n > 2", "unset > 1", " "].map(|text| Selector::parse(text).unwrap().matches(&message));
    assert_eq!(answers, [true, false, false, true]);
}

#[test]
fn the_load_keys_of_format_1_open_whole_and_run() {
    let scenario = Scenario::parse(LOAD).unwrap();
    let data = |text: &str| Node::parse(text).unwrap().typed().unwrap();
    assert_eq!([data(&scenario.to_yaml()), data(&scenario.to_json())], [data(LOAD), data(LOAD)]);
    let run = scenario.run().unwrap();
    assert_eq!((run.errors, run.warnings, run.unmet), (vec![], vec![], Some(vec![])));
}

#[test]
fn load_02_the_variants_of_a_comparison_meet_the_same_traffic() {
    let mut scenario = Scenario::parse(LOAD).unwrap();
    // Before the producers reach their counts.
    scenario.set_until_ms(2100);
    let [plain, changed] = &scenario.compare().unwrap().variants[..] else { panic!("it has two variants") };
    assert_eq!((&*plain.name, &plain.report), ("Round-Robin", &scenario.run().unwrap().report));
    assert_eq!(plain.report.producers, changed.report.producers);
    assert_ne!(plain.report.destinations, changed.report.destinations);
}

#[test]
fn sweep_03_a_sweep_tells_its_progress_and_gives_the_same_rows_on_any_threads() {
    let sweep = Sweep::new(&Scenario::parse(LOAD).unwrap(), &["producer/batch/count=10,40"], 2).unwrap();
    let mut told = Vec::new();
    let alone = sweep.clone().run(&mut |done| told.push(done));
    let together = sweep.run_in_parallel(NonZero::new(3).unwrap(), &mut |done| told.push(done));
    assert_eq!(told, [1, 2, 3, 4, 1, 2, 3, 4]);
    assert!(alone.rows().eq(together.rows()));
    let outcomes: Vec<_> = alone.rows().map(|row| (row.figures["ledger.sent"].mean, row.met)).collect();
    assert_eq!(outcomes, [(70.0, 0), (100.0, 2)]);
}

#[test]
fn sweep_01_a_sweep_may_reach_the_limit_but_not_pass_it() {
    let runs = |seeds| Sweep::new(&scenario(), &["producer/p/count=1"], seeds).map(|sweep| sweep.run_count());
    assert_eq!(runs(Sweep::MAX_RUNS), Ok(Sweep::MAX_RUNS));
    assert_eq!(runs(Sweep::MAX_RUNS + 1), Err(SweepError::TooManyRuns(Sweep::MAX_RUNS + 1)));
}

#[test]
fn a_rehearsal_gives_harms_with_their_witnesses_and_a_repair() {
    let (rehearsal, mut done) = (Rehearsal::new(&scenario(), RehearsalOptions::default()).unwrap(), Vec::new());
    let all = rehearsal.fault_count();
    let mut results = rehearsal.run(&mut |count| done.push(count));
    assert_eq!(done, Vec::from_iter(1..=all));
    let worst = results.faults().next().unwrap();
    assert_eq!(
        (worst.name(), worst.count(Harm::Lost), worst.is_survived(), results.has_passed()),
        ("crash s", 3, false, false)
    );
    let lost = worst.harms().next().unwrap();
    assert_eq!((&*lost.harmed()[0].name, &*lost.cause().settings[0].name), ("q", "p"));
    let run = lost.witness().run().unwrap();
    assert!(run.has_passed() && run.report.ledger["lost"] == 1);

    let repair = results.repair(&[], &mut || {});
    assert!(repair.is_complete && repair.changes[0].is_client);
    let options = RehearsalOptions { threads: NonZero::new(2), ..RehearsalOptions::default() };
    assert!(Rehearsal::new(&repair.scenario.unwrap(), options).unwrap().run(&mut |_| {}).has_passed());
    Simulation::new(&scenario()).unwrap().apply(&repair.changes[0].command).unwrap();
}
