use std::rc::Rc;

use super::*;
use crate::engine::Interest;
use crate::scenario::{Command, Scenario};
use crate::sim::Simulation;

const WATCHED: Interest = Interest { log: false, events: true, decisions: false, writes: false };

/// A distributed queue of two members, weighted alike.
fn scenario(clients: &str) -> Rc<Scenario> {
    let domain = "
domain:
  clusters: [{ name: c }]
  servers: [{ name: ms1, cluster: c }, { name: ms2, cluster: c }]
  jmsServers: [{ name: jms1, target: ms1 }, { name: jms2, target: ms2 }]
  modules:
    - name: m
      targets: [c]
      subdeployments: [{ name: s, targets: [jms1, jms2] }]
      connectionFactories: [{ name: f, jndiName: f, serverAffinityEnabled: false }]
      distributedQueues: [{ name: q, jndiName: q, subdeployment: s }]
";
    Rc::new(Scenario::parse(&format!("{domain}clients: {clients}")).unwrap())
}

fn run(clients: &str, until_ms: u64) -> Simulation {
    let mut simulation = Simulation::new(scenario(clients), WATCHED);
    assert!(simulation.advance(until_ms, u64::MAX));
    simulation
}

fn charts(simulation: &Simulation) -> [Chart; 4] {
    let [_, latency, backlog, share, _, _, throughput] =
        Chart::all(&[ChartedRun { name: "", simulation }], ShareBy::Member);
    [share, backlog, throughput, latency]
}

fn values(chart: &Chart, name: &str) -> Vec<f64> {
    chart.columns.iter().find(|column| column.name == name).unwrap().values.iter().flatten().copied().collect()
}

const FOUR_A_SECOND: &str = "{ producers: [{ name: p, factory: f, destination: q, everyMs: 250 }] }";

#[test]
fn backlog_and_throughput_follow_the_schedule() {
    let [share, backlog, throughput, latency] = charts(&run(FOUR_A_SECOND, 2900));
    assert_eq!(share.axis, Axis::Names("Member", vec!["jms1@q".into(), "jms2@q".into()]));
    assert_eq!((values(&share, "share (%)"), values(&share, "received")), (vec![50.0; 2], vec![6.0; 2]));
    assert_eq!(backlog.axis, Axis::TimesMs(vec![0, 1000, 2000, 2900]));
    assert_eq!(values(&backlog, "total"), [0.0, 4.0, 8.0, 12.0]);
    assert_eq!(values(&backlog, "jms2@q"), [0.0, 2.0, 4.0, 6.0]);
    assert_eq!((values(&throughput, "sent"), values(&throughput, "consumed")), (vec![4.0; 2], vec![0.0; 2]));
    assert_eq!(latency.columns[0].values[..5], [None; 5]);
}

#[test]
fn latency_runs_from_send_to_acknowledgement() {
    // The only consumer's member takes all 100 at once, and the nth is done after n times 10 ms.
    let clients = "{ producers: [{ name: p, factory: f, destination: q, count: 100, everyMs: 0, startMs: 5 }],
  consumers: [{ name: c, factory: f, destination: q, workMs: 10 }] }";
    let [share, .., latency] = charts(&run(clients, 2000));
    assert_eq!(values(&latency, "latency (ms)"), [500.0, 900.0, 950.0, 990.0, 1000.0]);
    assert!(values(&share, "share (%)").contains(&0.0), "a member that gets nothing is listed");
}

#[test]
fn lat_02_what_is_stuck_stands_beside_the_percentiles() {
    // The consumer comes after the sends, and gets the member that has half of them.
    let clients = "{ producers: [{ name: p, factory: f, destination: q, count: 10, everyMs: 0, startMs: 5 }],
  consumers: [{ name: c, factory: f, destination: q, workMs: 10, startMs: 6 }] }";
    let simulation = run(clients, 9005);
    let [.., latency] = charts(&simulation);
    assert_eq!(values(&latency, "latency (ms)")[4..], [51.0, 9000.0]);
    assert_eq!(latency.notes, [ChartNote { text: "5 unfinished, the oldest for 9 s".into(), is_warning: true }]);
    assert!(latency.to_csv().ends_with("\"Oldest unfinished\",9000,5\r\n"));
    let reported = serde_json::to_value(simulation.report().latency.unfinished).unwrap();
    assert_eq!(reported, serde_json::json!({ "count": 5, "oldestMs": 9000 }));
}

/// 100 messages arrive on one member at 1.2 s, and are gone by 1.3 s.
const BURST: &str = "{ producers: [{ name: p, factory: f, destination: q, count: 100, everyMs: 0, startMs: 1200 }],
  consumers: [{ name: c, factory: f, destination: q, server: ms1, workMs: 1 }] }";

#[test]
fn lat_04_a_backlog_that_comes_and_goes_within_an_interval_keeps_its_peak() {
    let mut simulation = run(BURST, 1500);
    let total = |simulation: &Simulation| charts(simulation)[1].columns.remove(0);
    assert_eq!(
        (&*total(&simulation).values, total(&simulation).present),
        (&[0.0, 0.0, 100.0].map(Some)[..], Some(0.0))
    );
    simulation.advance(2000, u64::MAX);
    assert_eq!(*total(&simulation).values, [0.0, 0.0, 100.0].map(Some));
    simulation.advance(3000, u64::MAX);
    assert_eq!(values(&charts(&simulation)[1], "jms1@q"), [0.0, 0.0, 100.0, 0.0]);
    // Joined intervals keep it too.
    simulation.advance(3_600_000, u64::MAX);
    assert_eq!(values(&charts(&simulation)[1], "jms1@q")[..3], [0.0, 100.0, 0.0]);
    assert_eq!(values(&charts(&simulation)[1], "total")[..3], [0.0, 100.0, 0.0]);
}

#[test]
fn the_csv_files_have_every_member_of_the_report() {
    for until_ms in [1000, 2000] {
        let simulation = run(BURST, until_ms);
        let [share, backlog, ..] = charts(&simulation);
        assert!(backlog.to_csv().starts_with("\u{feff}\"Time (ms)\",\"total\",\"jms1@q\",\"jms2@q\"\r\n"));
        let received: Vec<_> = simulation.report().destinations.values().map(|it| it.received as f64).collect();
        assert_eq!(values(&share, "received"), received);
    }
}

#[test]
fn a_long_run_keeps_few_samples_and_every_count() {
    let mut simulation = run("{ producers: [{ name: p, factory: f, destination: q, everyMs: 7000, count: 900 }] }", 0);
    for until_ms in [119_000, 120_000, 121_000, 3_600_000, 1 << 40] {
        simulation.advance(until_ms, u64::MAX);
        let samples = &simulation.series().samples;
        assert!((MOST_INTERVALS / 2..=MOST_INTERVALS).contains(&samples.len()), "{} at {until_ms}", samples.len());
        for (index, sample) in samples.iter().enumerate() {
            assert_eq!(sample.at_ms, index as u64 * simulation.series().interval_ms);
            assert_eq!(sample.sent, sample.at_ms.div_ceil(7000).min(900));
        }
    }
}

#[test]
fn charts_do_not_depend_on_how_the_run_was_advanced() {
    let mut sliced = Simulation::new(scenario(FOUR_A_SECOND), WATCHED);
    (0..50).for_each(|_| assert!(sliced.step()));
    for until_ms in (0..=130_000).step_by(130) {
        while !sliced.advance(until_ms, 2) {}
        sliced.take_events();
    }
    assert_eq!(charts(&sliced), charts(&run(FOUR_A_SECOND, 130_000)));
}

#[test]
fn a_checkpoint_has_its_own_past_and_a_fork_its_own_future() {
    let mut live = run(FOUR_A_SECOND, 2500);
    let mut fork = live.clone();
    live.advance(200_000, u64::MAX);
    assert_eq!(charts(&fork), charts(&run(FOUR_A_SECOND, 2500)));
    fork.apply(&Command::Send { client: "p".into(), count: Some(10) }).unwrap();
    fork.advance(4000, u64::MAX);
    assert_eq!(values(&charts(&fork)[2], "sent"), [4.0, 4.0, 14.0, 4.0]);
}

#[test]
fn a_resumed_run_is_charted_from_where_it_resumed() {
    let progress = run(FOUR_A_SECOND, 60_100).progress();
    let (mut resumed, _) = Simulation::resume(scenario(FOUR_A_SECOND), None, &progress, Vec::new(), WATCHED);
    resumed.advance(62_200, u64::MAX);
    let [_, _, throughput, _] = charts(&resumed);
    assert_eq!(throughput.axis, Axis::TimesMs(vec![61_100, 62_100]));
    assert_eq!(values(&throughput, "sent")[1], 4.0);
}

#[test]
fn csv_keeps_names_as_text() {
    let names = ["=1+1", "+a", "-a", "@a", "\ta", " =a", "007", "a,\"b\"\nc", "größe"];
    let values = (0..9).map(|row| (row != 1).then_some(f64::from(row) / 3.0)).collect();
    let columns =
        vec![Column { name: "=A1".into(), role: ColumnRole::Main, colour: 0, values, present: None, overall: None }];
    let chart = Chart::new([""; 3], Unit::Count, Axis::Names("Member", names.map(Into::into).to_vec()), columns);
    let lines = [
        "\u{feff}\"Member\",\"'=A1\"",
        "\"'=1+1\",0",
        "\"'+a\",",
        "\"'-a\",0.667",
        "\"'@a\",1",
        "\"'\ta\",1.333",
        "\"' =a\",1.667",
        "\"'007\",2",
        "\"a,\"\"b\"\"\nc\",2.333",
        "\"größe\",2.667",
        "",
    ];
    assert_eq!(chart.to_csv(), lines.join("\r\n"));
}

/// Two messages a second, of 100 ms each until the consumer is slowed down at 2 s.
fn slowed() -> Simulation {
    let mut scenario = Scenario::clone(&scenario(
        "{ producers: [{ name: p, factory: f, destination: q, everyMs: 500, startMs: 1 }],
           consumers: [{ name: c, factory: f, destination: q, workMs: 100 }] }",
    ));
    scenario.script = Scenario::parse("script: [{atMs: 2000, do: slow, client: c, factor: 4}]").unwrap().script;
    let mut simulation = Simulation::new(Rc::new(scenario), Interest::default()).charted();
    simulation.advance(4000, u64::MAX);
    simulation
}

#[test]
fn lat_01_lat_03_latency_and_utilization_follow_a_slowdown_which_is_marked() {
    let simulation = slowed();
    let [over_time, .., utilization, distribution, _] =
        Chart::all(&[ChartedRun { name: "", simulation: &simulation }], ShareBy::Member);
    assert_eq!(values(&over_time, "p99"), [100.0, 100.0, 400.0, 400.0]);
    assert_eq!(*over_time.marks, [ChartMark { at_ms: 2000, kind: CommandKind::Fault, text: "slow c 4×".into() }]);
    assert_eq!((values(&utilization, "c"), utilization.columns[0].overall), (vec![20.0, 20.0, 80.0, 80.0], Some(50.0)));
    assert_eq!(distribution.axis, Axis::UpToMs(vec![100, 150, 200, 300, 500]));
    assert_eq!(values(&distribution, "share (%)"), [50.0, 0.0, 0.0, 0.0, 50.0]);
}

#[test]
fn lat_01_joined_intervals_give_the_percentiles_of_all_their_messages() {
    let mut simulation = slowed();
    simulation.advance(250_000, u64::MAX);
    let chart = Chart::latency_over_time(&[ChartedRun { name: "", simulation: &simulation }], &[]);
    // The first four seconds have four messages of 100 ms and four of 400 ms.
    assert_eq!((values(&chart, "p50")[0], values(&chart, "p95")[0], values(&chart, "p50")[1]), (100.0, 400.0, 400.0));
}

#[test]
fn a_servers_share_counts_what_arrived_while_a_member_ran_on_it() {
    let example = crate::scenario::EXAMPLES.iter().find(|example| example.key == "per-jvm").unwrap();
    let mut scenario = example.scenario();
    let factory = crate::domain::ResourceKey::in_module(crate::domain::Kind::ConnectionFactory, "shop", "factory");
    scenario
        .edit(&crate::scenario::Edit::set(&factory, serde_json::json!({ "producerLoadBalancingPolicy": "Per-Member" })))
        .unwrap();
    let mut simulation = Simulation::new(Rc::new(scenario), WATCHED);
    simulation.advance(36_000, u64::MAX);
    // Twelve before ms3 crashes, and then sixty, of which ms1 has two members' share.
    let chart = Chart::share(&[ChartedRun { name: "", simulation: &simulation }], ShareBy::Server);
    assert_eq!(values(&chart, "received"), [44.0, 24.0, 4.0]);
}
