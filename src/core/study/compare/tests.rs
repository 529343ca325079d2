use super::*;
use crate::domain::Kind;
use crate::scenario::EXAMPLES;
use crate::scenario::link::{self, LinkMode};
use crate::study::differences::differences;

fn example(key: &str) -> Comparison {
    Comparison::of(Rc::new(EXAMPLES.iter().find(|example| example.key == key).unwrap().scenario())).unwrap()
}

fn with(compare: &str) -> Result<Comparison, ComparisonError> {
    Comparison::of(Rc::new(Scenario::parse(&format!("{}compare: {compare}", EXAMPLES[0].text)).unwrap()))
}

fn reports(key: &str) -> Vec<crate::sim::Report> {
    example(key).run_to_end().unwrap().iter().map(Simulation::report).collect()
}

#[test]
fn lat_07_the_built_in_comparison_gives_the_waits_that_it_names() {
    let reports = reports("round-robin-or-random");
    for (report, expected_ms) in reports.iter().zip([247.0, 450.0, 76.0]) {
        assert!((report.latency.wait_ms.mean / expected_ms - 1.0).abs() < 0.1, "{:?}", report.latency);
        assert_eq!(report.ledger["sent"], reports[0].ledger["sent"], "all meet the same traffic");
    }
}

#[test]
fn the_other_built_in_comparisons_show_what_they_say() {
    let shares = |report: &crate::sim::Report| -> Vec<_> {
        report
            .destinations
            .values()
            .map(|it| (it.received as f64 * 6.0 / report.ledger["sent"] as f64).round())
            .collect()
    };
    assert_eq!(reports("affinity-on-or-off").iter().map(shares).collect::<Vec<_>>(), [[6.0, 0.0, 0.0], [2.0; 3]]);
    assert_eq!(reports("per-member-or-per-jvm").iter().map(shares).collect::<Vec<_>>(), [[2.0; 3], [3.0, 3.0, 0.0]]);
    let tails: Vec<_> = reports("pipeline-sizes").iter().map(|report| report.latency.wait_ms.p99).collect();
    assert!(tails[0] > tails[1] && tails[1] > tails[2], "{tails:?}");
}

#[test]
fn a_variant_is_any_set_of_changes_and_is_named_after_them() {
    let comparison = with(
        "[{}, {changes: [{do: set, kind: consumer, name: packer1, attributes: {instances: 2}}, {atMs: 30000, do: crash, server: ms2}]}]",
    );
    let sides = comparison.unwrap().sides;
    assert_eq!([&*sides[0].name, &*sides[1].name], ["As it is", "Variant B"]);
    assert_eq!(sides[1].description, "Instances 2 for packer1; crash ms2 at 0:30");
    assert_eq!((sides[1].scenario.script.len(), sides[1].scenario.compare.len()), (1, 0));
    assert_eq!(example("affinity-on-or-off").sides.iter().map(|side| &*side.name).collect::<Vec<_>>(), ["on", "off"]);
}

#[test]
fn a_comparison_is_saved_linked_and_renamed_with_its_scenario() {
    let mut scenario = Scenario::clone(&example("round-robin-or-random").scenario);
    assert_eq!(Scenario::parse(&scenario.to_yaml()).as_ref(), Ok(&scenario));
    assert_eq!(link::decode(&link::encode(&scenario, LinkMode::Embed).unwrap()).as_ref(), Ok(&scenario));
    scenario.edit(&Edit::rename(&ResourceKey::in_module(Kind::DistributedQueue, "shop", "orders"), "jobs")).unwrap();
    assert_eq!(
        Comparison::of(Rc::new(scenario)).unwrap().sides[1].description,
        "Load Balancing Policy Random for jobs"
    );
}

#[test]
fn a_variant_that_cannot_run_is_refused() {
    let (key, target) = (ResourceKey::new(Kind::JmsServer, "jms1"), Kind::JmsServer.attribute("target").unwrap());
    let refusal =
        Comparison::of_values(&EXAMPLES[0].scenario(), &key, target, &["ms1".into(), "ms9".into()]).unwrap_err();
    assert!(refusal.to_string().starts_with("With Target ms9, the domain cannot run."), "{refusal}");
    let refusal = with("[{}, {changes: [{do: remove, kind: consumer, name: nobody}]}]").unwrap_err();
    assert!(matches!(refusal, ComparisonError::Change { variant: 1, change: 0, .. }));
    for count in [1, 5] {
        let refusal = Scenario::parse(&format!("compare: [{}]", vec!["{}"; count].join(","))).unwrap_err();
        assert_eq!(refusal.message, format!("compare needs 2 to 4 variants, not {count}"));
    }
}

#[test]
fn the_clocks_agree_and_each_side_runs_as_it_would_alone() {
    let start = || -> Vec<_> {
        example("pipeline-sizes")
            .sides
            .iter()
            .map(|side| Simulation::new(side.scenario.clone(), Interest::default()))
            .collect()
    };
    let mut together = start();
    while !advance_together(&mut Vec::from_iter(&mut together), 20_000, 3, 1) {
        assert!(together.iter().all(|run| run.now_ms() == together[0].now_ms()));
    }
    for (together, mut alone) in together.into_iter().zip(start()) {
        alone.advance(20_000, u64::MAX);
        assert_eq!(together.report(), alone.report());
    }
}

#[test]
fn differences_are_against_the_first_side_and_a_side_that_finishes_nothing_is_not_the_best() {
    let set = |work| {
        format!(
            "{{changes: [{}]}}",
            (1..=3)
                .map(|n| format!("{{do: set, kind: consumer, name: packer{n}, attributes: {{{work}}}}}"))
                .collect::<Vec<_>>()
                .join(",")
        )
    };
    let comparison = with(&format!("[{{}}, {}, {}]", set("workMs: 450"), set("autoStart: false"))).unwrap();
    let rows = differences(&Vec::from_iter(&comparison.run_to_end().unwrap()));
    let cells = &rows.iter().find(|row| row.name == "p99 latency").unwrap().cells;
    let said: Vec<_> = cells.iter().map(|cell| (&*cell.value, &*cell.change, cell.is_best)).collect();
    assert_eq!(said, [("150 ms", "", true), ("450 ms", "3×", false), ("–", "", false)]);
}
