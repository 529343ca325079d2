use super::*;
use crate::study::drawing::SweepChart;
use crate::study::one_page::{one_page, one_page_of_sweep};

/// Ten messages at once, of 100 ms each.
const SCENARIO: &str = "
seed: 7
domain:
  servers: [{name: s}]
  jmsServers: [{name: j, target: s}]
  modules: [{name: m, targets: [s], subdeployments: [{name: d, targets: [j]}], queues: [{name: a/b, jndiName: q, subdeployment: d}]}]
clients:
  producers: [{name: p, destination: q, count: 10, everyMs: 0}]
  consumers: [{name: w, destination: q, workMs: 100}]
expect: {latency: {endToEndMs: {p99: {atMost: 250}}}}
";

fn plan(varies: &[&str], seeds: u64) -> Result<Sweep, SweepError> {
    Sweep::new(Rc::new(Scenario::parse(SCENARIO).unwrap()), varies, seeds)
}

fn run(sweep: &Sweep, order: impl Iterator<Item = u64>) -> Results {
    let mut results = Results::new(sweep);
    order.for_each(|number| results.add(sweep, number, sweep.run(number)));
    results
}

fn rows(varies: &[&str], seeds: u64) -> Vec<Row> {
    let sweep = plan(varies, seeds).unwrap();
    run(&sweep, 0..sweep.run_count()).rows().iter().flatten().cloned().collect()
}

#[test]
fn sweep_01_sweep_02_every_combination_runs_and_the_last_changes_fastest() {
    let rows = rows(&["consumer/w/instances=1..2", " CONSUMER/w/WORKMS = 100, '50' "], 2);
    let seen: Vec<_> = rows.iter().map(|row| json!([row.set, row.figures["timeMs"].mean, row.met])).collect();
    let row = |instances, work_ms, time_ms: f64, met| json!([{ "consumer/w/instances": instances, "consumer/w/workMs": work_ms }, time_ms, met]);
    assert_eq!(seen, [row(1, 100, 1000.0, 0), row(1, 50, 500.0, 0), row(2, 100, 500.0, 0), row(2, 50, 250.0, 2)]);
}

#[test]
fn sweep_01_each_row_has_the_same_seeds_counted_up_from_the_scenarios() {
    let waits = [7, 8, 9].map(|seed| {
        let text = SCENARIO
            .replace("seed: 7", &format!("seed: {seed}"))
            .replace("workMs: 100", "workMs: 100, workDistribution: Exponential");
        Scenario::parse(&text).unwrap().run().unwrap().latency.wait_ms.mean
    });
    let rows = rows(&["consumer/w/workDistribution=Fixed,exponential"], 3);
    let Estimate { mean, low, high } = rows[1].figures["latency.waitMs.mean"];
    assert!(mean == waits.iter().sum::<f64>() / 3.0 && low < mean && mean < high);
}

#[test]
fn sweep_01_values_may_be_ranges_lists_curves_and_for_every_resource() {
    let values = |vary| json!(plan(&[vary], 1).unwrap().varies[0].values);
    assert_eq!(values("consumer/*/instances=1..3,8"), json!([1, 2, 3, 8]));
    assert_eq!(values("consumer/w/workMs=[5, 6],7,null"), json!([[5, 6], 7, null]));
    assert_eq!(
        values("producer/p/perSecond=0.5,[{atMs: 0, perSecond: 2}]"),
        json!([0.5, [{ "atMs": 0, "perSecond": 2 }]])
    );
    assert_eq!(values("queue/m!a/b/redeliveryLimit=-1..0"), json!([-1, 0]));
    assert_eq!(values("consumer/w/selector=\"a IN ('x', 'y')\",b = 1"), json!(["a IN ('x', 'y')", "b = 1"]));
}

#[test]
fn sweep_01_a_bad_setting_is_refused_by_name() {
    let cases = [
        ("instances=1,2", "write it as KIND/NAME/KEY=V1,V2"),
        ("consumer/w/instances", "write it as"),
        ("consumr/w/instances=1", "the nearest is consumer"),
        ("consumer/x/instances=1", "consumer x"),
        ("consumer/w/instance=1", "the nearest is instances"),
        ("consumer/w/instances=1,,2", "a value is missing"),
        ("consumer/w/instances=8..1", "runs backwards"),
        ("consumer/w/instances=1..x", "no range of whole numbers"),
        ("consumer/w/instances=1,many", "instances must be a whole number"),
        ("consumer/w/instances=0", "instances must be a whole number from 1"),
        ("consumer/w/workMs=0..9223372036854775807", "limit of 10000 runs"),
        ("mdb/*/workMs=1", "has no message-driven bean"),
    ];
    for (vary, words) in cases {
        let refusal = plan(&[vary], 1).unwrap_err().to_string();
        assert!(refusal.contains(words) && refusal.contains(&vary[..9]), "{refusal}");
    }
    assert!(
        plan(&["consumer/w/instances=1", "consumer/*/instances=2"], 1)
            .unwrap_err()
            .to_string()
            .contains("varied already")
    );
}

#[test]
fn sweep_01_a_sweep_past_the_limit_is_refused_before_any_run() {
    assert_eq!(
        plan(&["consumer/w/workMs=1..2000"], 5).unwrap().size_in_words(),
        "10,000 runs: 2,000 combinations with 5 seeds each"
    );
    assert_eq!(plan(&["consumer/w/workMs=1..2001"], 5), Err(SweepError::TooManyRuns(10_005)));
    assert_eq!(plan(&["consumer/w/workMs=1,2"], u64::MAX), Err(SweepError::TooManyRuns(u64::MAX)));
    assert_eq!(plan(&["consumer/w/workMs=1"], 0), Err(SweepError::NoSeeds));
}

#[test]
fn sweep_03_a_combination_that_cannot_run_has_an_error_and_the_others_go_on() {
    for vary in ["consumer/w/instances=0,1", "jmsServer/j/target=nowhere,s"] {
        let rows = rows(&[vary], 2);
        assert!(rows[0].error.is_some() && rows[0].figures.is_empty() && rows[0].met == 0, "{vary}");
        assert_eq!((&rows[1].error, rows[1].figures["ledger.consumed"].mean), (&None, 10.0));
    }
}

#[test]
fn sweep_03_the_order_in_which_runs_end_changes_nothing() {
    let sweep = plan(&["consumer/w/workDistribution=Exponential,LogNormal"], 7).unwrap();
    assert_eq!(run(&sweep, 0..14), run(&sweep, (0..14).map(|number| number * 5 % 14)));
}

#[test]
fn sweep_04_the_verdict_names_the_first_row_that_meets_the_goals_on_every_seed() {
    let verdict = |vary| {
        let sweep = plan(&[vary], 2).unwrap();
        run(&sweep, 0..sweep.run_count()).verdict(&sweep).unwrap()
    };
    assert_eq!(verdict("consumer/w/instances=1..8"), "5 instances keep p99 under 250 ms on all 2 seeds.");
    assert_eq!(verdict("consumer/w/workMs=50,25"), "Work 25 ms keeps p99 under 250 ms on all 2 seeds.");
    assert_eq!(verdict("consumer/w/instances=1..4"), "No combination keeps p99 under 250 ms on all 2 seeds.");
    let sweep = plan(&["consumer/w/instances=4..6"], 1).unwrap();
    assert_eq!(run(&sweep, 2..3).verdict(&sweep), None, "an earlier row may yet meet them");
}

#[test]
fn sweep_04_a_verdict_does_not_hide_failed_sends() {
    let text = SCENARIO.replace("count: 10, everyMs: 0", "count: 10, everyMs: 200")
        + "script: [{atMs: 1300, do: pause, operation: production, destination: a/b}]";
    let sweep = Sweep::new(Rc::new(Scenario::parse(&text).unwrap()), &["consumer/w/instances=1"], 1).unwrap();
    assert!(run(&sweep, 0..1).verdict(&sweep).unwrap().ends_with("tried. No goal covers the failed sends (3)."));
}

#[test]
fn sweep_04_a_verdict_that_names_no_row_says_what_stands_in_the_way() {
    let verdict = |from: &str, to: &str| {
        let scenario = Rc::new(Scenario::parse(&SCENARIO.replace(from, to)).unwrap());
        let sweep = Sweep::new(scenario, &["consumer/w/instances=1,10"], 1).unwrap();
        run(&sweep, 0..2).verdict(&sweep).unwrap()
    };
    assert!(
        verdict("workMs: 100", "workMs: 300").ends_with("Even where messages hardly wait, their work takes too long.")
    );
    assert!(verdict("expect: {", "expect: {timeMs: {atMost: 50}, ").contains(" All miss “"));
}

#[test]
fn the_csv_has_a_line_for_each_row_and_keeps_text_as_text() {
    let sweep = plan(&["producer/p/body==A1,b"], 1).unwrap();
    let csv = run(&sweep, 0..2).to_csv(&sweep);
    let lines: Vec<_> = csv.lines().collect();
    assert!(lines[0].starts_with(r#""producer/p/body","met","error","timeMs","timeMs low","timeMs high","#));
    assert!(lines.len() == 3 && lines[1].starts_with(r#""'=A1",0,,1000,1000,1000,"#), "{csv}");
}

#[test]
fn a_drawing_has_a_shape_for_each_row_that_is_in() {
    for varies in [&["consumer/w/instances=0..3"][..], &["consumer/w/instances=0,1", "consumer/w/workMs=1,2"]] {
        let sweep = plan(varies, 1).unwrap();
        for done in [0, 3] {
            let chart = SweepChart { sweep: &sweep, results: &run(&sweep, 0..done), path: figure::P99 };
            let svg = chart.draw_alone().element("");
            assert!(svg.matches("data-row=").count() == done as usize && !svg.contains("NaN"), "{svg}");
        }
    }
}

#[test]
fn the_one_page_report_stands_alone_and_keeps_names_as_text() {
    let text = format!("name: <script>x</script>{}", SCENARIO.replace("name: w", "name: '<img src=x>&'"));
    let scenario = Rc::new(Scenario::parse(&text).unwrap());
    let sweep = Sweep::new(scenario.clone(), &["consumer/*/instances=4,5"], 1).unwrap();
    let chart = SweepChart { sweep: &sweep, results: &run(&sweep, 0..2), path: figure::P99 };
    let pages = [one_page(scenario, "https://x/").unwrap(), one_page_of_sweep(chart, "https://x/").unwrap()];
    for (page, (verdict, instances)) in
        pages.iter().zip([("misses “p99 under 250 ms”, at 1 s.", 1), ("5 instances keep p99", 5)])
    {
        assert!(page.contains(verdict) && page.contains("not measurements of WebLogic"), "{page}");
        assert!(["<script", "<img", " src=\"", "url(", "NaN"].iter().all(|loads| !page.contains(loads)));
        let link = page.split("href=\"https://x/").nth(1).unwrap().split('"').next().unwrap();
        let replayed = crate::scenario::link::decode(link).unwrap().run().unwrap();
        assert_eq!(replayed.consumers[0].most_at_once, instances);
    }
}

#[test]
fn sweep_03_a_value_that_breaks_a_deployment_is_an_error_and_meets_no_goal() {
    let text = "domain:
  servers: [{name: s}]
  jmsServers: [{name: j, target: s}]
  modules: [{name: m, targets: [s], subdeployments: [{name: d, targets: [j]}], queues: [{name: q, jndiName: q, subdeployment: d}]}]
expect: {ledger: {lost: 0}}";
    let sweep = Sweep::new(Rc::new(Scenario::parse(text).unwrap()), &["queue/q/subdeployment=null,d"], 1).unwrap();
    assert!(matches!(sweep.run(0), RunOutcome::Refused(reason) if reason.contains("fails to deploy")));
    assert!(matches!(sweep.run(1), RunOutcome::Ran { is_met: true, .. }));
}
