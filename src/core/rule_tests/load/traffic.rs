use super::*;

#[test]
fn load_01_the_long_run_rate_is_exact_whatever_the_clock() {
    assert_eq!(send_times("perSecond: 3", "", 1000), [0, 333, 666, 1000]);
    assert_eq!(send_times("perSecond: 0.1, startMs: 7", "", 30_007), [7, 10_007, 20_007, 30_007]);
    assert_eq!(send_times("perSecond: 2500", "", 1), [0, 0, 0, 1, 1]);
    assert_eq!(send_times("perSecond: 7, startMs: 333", "", 1_000_332).len(), 7000);
    assert_eq!(send_times("perSecond: 1000, startMs: 999999999990", "", 999_999_999_999).len(), 10);
}

#[test]
fn load_01_a_pace_is_one_or_the_other_and_a_rate_is_above_zero() {
    assert!(refusal("destination: one, everyMs: 5, perSecond: 5", "", "").contains("everyMs or perSecond, never both"));
    for rate in ["0", "-1", "fast", "1e9", ".nan", "{atMs: 0}"] {
        let refusal = refusal(&format!("destination: one, perSecond: {rate}"), "", "");
        assert!(refusal.contains("perSecond must be a number above 0"), "{refusal}");
    }
}

#[test]
fn load_01_setting_one_pace_replaces_the_other() {
    let set = |at_ms, pace| format!("{{atMs: {at_ms}, do: set, kind: producer, name: p, attributes: {{{pace}}}}}");
    let script = format!("script: [{}, {}]", set(1000, "perSecond: 4"), set(2000, "everyMs: 1000"));
    assert_eq!(send_times("everyMs: 500", &script, 3000), [0, 500, 1000, 1250, 1500, 1750, 2000, 3000]);
}

#[test]
fn load_01_a_new_rate_covers_what_is_left_of_the_gap() {
    let script = "script: [{atMs: 500, do: set, kind: producer, name: p, attributes: {perSecond: 10}}]";
    assert_eq!(send_times("perSecond: 1", script, 700), [0, 550, 650]);
}

#[test]
fn load_02_poisson_gaps_are_exponential_with_the_same_mean() {
    for pace in ["perSecond: 10", "everyMs: 100"] {
        let (mean, spread) = mean_and_spread(&gaps(&send_times(&format!("{pace}, arrivals: Poisson"), "", 2_000_000)));
        assert_near(mean, 100.0, 0.02);
        assert_near(spread, 1.0, 0.03);
    }
}

#[test]
fn load_02_variants_meet_the_same_traffic() {
    let sends = |consumer| {
        let mut run = started("destination: one, perSecond: 20, arrivals: Poisson", consumer, "");
        times(&mut run, 10_000, |kind| matches!(kind, EventKind::Sent { .. }))
    };
    let other = "destination: one, instances: 3, workMs: 90, workDistribution: LogNormal, failRate: 0.2";
    assert_eq!(sends("destination: one"), sends(other));
}

const CURVE: &str = "perSecond: [{atMs: 1000, perSecond: 0}, {atMs: 3000, perSecond: 100}, {atMs: 3000, perSecond: 0},
                                 {atMs: 4000, perSecond: 0}, {atMs: 4000, perSecond: 10}]";

fn each_second(times: &[u64], seconds: u64) -> Vec<usize> {
    (0..seconds).map(|second| times.iter().filter(|&at_ms| at_ms / 1000 == second).count()).collect()
}

#[test]
fn load_03_a_curve_is_linear_steps_rests_and_holds_its_last_value() {
    assert_eq!(each_second(&send_times(CURVE, "", 7000), 7), [0, 25, 75, 0, 10, 10, 10]);
}

#[test]
fn load_03_a_curve_repeats() {
    let times = send_times(&format!("{CURVE}, repeatMs: 5000"), "", 500_000);
    assert_eq!(each_second(&times, 500), [0, 25, 75, 0, 10].repeat(100));
}

#[test]
fn load_03_a_curve_that_ends_at_zero_ends_the_run() {
    let curve = "destination: one, perSecond: [{atMs: 0, perSecond: 100}, {atMs: 10000, perSecond: 0}]";
    assert_eq!(report(curve, "", "").producers["p"].sent, 500);
    let poisson = report(&format!("{curve}, arrivals: Poisson, instances: 40"), "", "").producers["p"].sent;
    assert_near(poisson as f64, 20_000.0, 0.02);
}

#[test]
fn load_03_a_bad_curve_is_refused_at_its_point() {
    let cases = [
        ("[]", "from 1 to 25000 points"),
        (
            "[{atMs: 5, perSecond: 1}, {atMs: 4, perSecond: 1}]",
            "point 2 of perSecond is at 4 ms, before the one at 5 ms",
        ),
        ("[{atMs: 0, perSecond: -1}]", "point 1 of perSecond needs a rate from 0"),
        ("[{atMs: 0}]", "point 1 of perSecond needs perSecond"),
        ("[{at: 0, perSecond: 1}]", "unknown key \"at\""),
        ("[5]", "must be like {atMs: 0, perSecond: 50}"),
        ("[{atMs: 0, perSecond: 1}, {atMs: 9, perSecond: 1}], repeatMs: 5", "repeatMs is 5"),
    ];
    for (curve, words) in cases {
        let refusal = refusal(&format!("destination: one, perSecond: {curve}"), "", "");
        assert!(refusal.contains(words), "{refusal}");
    }
    assert_eq!(send_times("PERSECOND: [{ATMS: '0', persecond: ' 2.0'}]", "", 1000), [0, 500, 1000]);
}

#[test]
fn load_04_a_burst_arrives_together_and_the_rate_counts_messages() {
    assert_eq!(send_times("perSecond: 6, burstSize: 3, count: 7", "", 5000), [0, 0, 0, 500, 500, 500, 1000]);
    assert_eq!(send_times("everyMs: 500, burstSize: 2", "", 500), [0, 0, 500, 500]);
}

#[test]
fn load_05_sends_queue_up_in_a_blocked_producer_and_count_from_when_they_were_due() {
    // Send n falls due at 10n ms, and arrives at 40(n + 1) ms.
    let report = report("destination: slow, perSecond: 100", "destination: slow", "untilMs: 4000");
    let (producer, latency) = (report.producers["p"], report.latency);
    assert_eq!((producer.sent, latency.wait_ms.max, latency.wait_ms.mean), (100, 3010, 1525.0));
    // 401 have fallen due. The 101st is on its way, and the 102nd is the oldest in the queue.
    assert_eq!((producer.queued, producer.behind_ms), (300, 2990));
    assert_eq!((latency.unfinished.count, latency.unfinished.oldest_ms), (301, 3000));
}

#[test]
fn load_05_a_plain_pause_falls_behind_and_says_so() {
    let report = report("destination: slow, everyMs: 10", "destination: slow", "untilMs: 4000");
    let producer = report.producers["p"];
    assert_eq!((producer.sent, producer.queued, producer.behind_ms, report.latency.wait_ms.max), (100, 0, 3000, 40));
    assert_eq!(super::report("destination: slow, everyMs: 50", "", "untilMs: 4000").producers["p"].behind_ms, 0);
}

#[test]
fn load_05_what_is_queued_when_a_producer_stops_has_failed() {
    let report = report("destination: slow, perSecond: 100, stopMs: 1000", "", "");
    let producer = report.producers["p"];
    assert_eq!((producer.sent + producer.failed, producer.queued, report.ledger["failed"]), (100, 0, producer.failed));
    assert!(report.errors.iter().any(|error| error.message.contains("queued")));
}

#[test]
fn load_07_each_instance_has_its_own_connection_pace_and_draws() {
    let mut run = started("destination: one, instances: 3, count: 50, perSecond: 10, arrivals: Poisson", "", "");
    run.advance(0, u64::MAX);
    assert_eq!(run.engine().attachments().iter().map(|it| it.instance).collect::<Vec<_>>(), [0, 1, 2]);
    let mut times = times(&mut run, 100_000, |kind| matches!(kind, EventKind::Sent { .. }));
    times.dedup();
    assert!(times.len() > 140, "the instances send at different times");
    assert_eq!(
        run.report().producers.into_iter().map(|(name, it)| (name, it.sent)).collect::<Vec<_>>(),
        [("p".into(), 150)]
    );
}

#[test]
fn load_07_scaling_keeps_the_totals_also_through_a_reload() {
    let set = |at_ms, count| {
        format!("{{atMs: {at_ms}, do: set, kind: producer, name: p, attributes: {{instances: {count}}}}}")
    };
    let mut run = started(
        "destination: one, everyMs: 1000, instances: 3",
        "",
        &format!("script: [{}, {}]", set(1500, 1), set(4500, 2)),
    );
    run.advance(3200, u64::MAX);
    assert_eq!(run.report().producers["p"].sent, 3 + 3 + 1 + 1);
    let mut run = reloaded(&run);
    run.advance(4600, u64::MAX);
    // The first sends at 3200 and 4200, and the second from 4500.
    assert_eq!(run.report().producers["p"].sent, 8 + 3);
}

#[test]
fn load_07_more_instances_than_the_limit_are_refused() {
    assert!(
        refusal("destination: one, instances: 1001", "", "")
            .contains("instances must be a whole number from 1 to 1000")
    );
    let many: Vec<_> =
        (0..201).map(|number| format!("{{name: c{number}, destination: one, instances: 1000}}")).collect();
    let refusal = run_text(&format!("{DOMAIN}clients: {{consumers: [{}]}}", many.join(","))).unwrap_err();
    assert!(refusal.to_string().contains("limit is 200000 instances"), "{refusal}");
}
