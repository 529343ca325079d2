use super::*;
use crate::engine::Distribution;

const FOUR_AT_ONCE: &str = "destination: one, everyMs: 0, count: 4";

#[test]
fn lat_01_wait_ends_when_work_starts_and_end_to_end_at_the_acknowledgement() {
    let report = report(FOUR_AT_ONCE, "destination: one, workMs: 100", "");
    let waits = Distribution { count: 4, mean: 150.0, p50: 100, p95: 300, p99: 300, max: 300 };
    let whole = Distribution { count: 4, mean: 250.0, p50: 200, p95: 400, p99: 400, max: 400 };
    assert_eq!((report.latency.wait_ms, report.latency.end_to_end_ms), (waits, whole));
    for part in [report.consumers["w"].latency, report.destinations["one"].latency] {
        assert_eq!((part.wait_ms, part.end_to_end_ms), (waits, whole));
    }
    assert_eq!(report.destinations["slow"].latency.wait_ms, Distribution::default());
}

#[test]
fn lat_01_a_redelivery_is_no_second_wait() {
    let script = "script: [{atMs: 50, do: killClient, client: w}, {atMs: 500, do: startClient, client: w}]";
    let latency = report("destination: one, count: 1", "destination: one, workMs: 100", script).latency;
    assert_eq!((latency.wait_ms.count, latency.wait_ms.max, latency.end_to_end_ms.max), (1, 0, 600));
}

#[test]
fn lat_02_what_never_finished_is_counted_with_its_age() {
    let unfinished = report(FOUR_AT_ONCE, "destination: one, workMs: 100", "untilMs: 250").latency.unfinished;
    assert_eq!((unfinished.count, unfinished.oldest_ms), (2, 250));
}

#[test]
fn lat_03_utilization_is_the_share_of_time_at_work_over_all_instances_or_threads() {
    let of =
        |consumer: &str, rest: &str| report("destination: one, everyMs: 200", consumer, rest).consumers[0].utilization;
    assert_eq!(of("destination: one, workMs: 100", "untilMs: 1000"), 0.5);
    assert_eq!(of("destination: one, workMs: 100, instances: 4", "untilMs: 1000"), 0.125);
    assert_eq!(of("destination: one, workMs: 5000", "untilMs: 1000"), 1.0);
    assert_eq!(
        of("", "  mdbs: [{name: b, destination: one, targets: [s1], maxThreads: 5, workMs: 100}]\nuntilMs: 1000"),
        0.1
    );
}

#[test]
fn lat_03_recent_utilization_forgets_the_past() {
    let mut run = started("destination: one, everyMs: 100, count: 600", "destination: one, workMs: 100", "");
    let mut at = |at_ms| {
        run.advance(at_ms, u64::MAX);
        run.recent_utilization(run.clients()[1].app)
    };
    assert_eq!([at(59_000), at(70_000)], [Some(1.0), Some(0.0)]);
}

#[test]
fn lat_04_high_is_the_most_ever_held_across_restarts_and_reloads() {
    let script = "script: [{atMs: 1000, do: crash, server: s1}, {atMs: 1001, do: start, server: s1}]";
    let mut run = started("destination: one, everyMs: 0, count: 25", "destination: one, workMs: 1", script);
    run.advance(2000, u64::MAX);
    assert_eq!([&run, &reloaded(&run)].map(|run| run.report().destinations["one"].high), [25, 25]);
}

#[test]
fn lat_05_the_warm_up_counts_in_no_distribution_and_no_utilization() {
    // The message of 500 ms ends after the warm-up, but was sent in it.
    let report = report(
        "destination: one, everyMs: 500, count: 4",
        "destination: one, workMs: [500, 600, 100, 100]",
        "warmUpMs: 1000\nuntilMs: 2000",
    );
    let (latency, consumer) = (report.latency, report.consumers["w"]);
    assert_eq!((latency.wait_ms.count, latency.end_to_end_ms.count, latency.end_to_end_ms.max), (2, 2, 200));
    assert_eq!((consumer.utilization, consumer.acknowledged), (0.3, 4));
}

#[test]
fn lat_06_expect_reaches_latency_utilization_and_high() {
    let unmet = |consumer, p99| {
        let expect = format!(
            "expect: {{latency: {{endToEndMs: {{p99: {{atMost: {p99}}}}}}}, destinations: {{one: {{high: 4}}}}}}"
        );
        run_text(&text(FOUR_AT_ONCE, consumer, &expect)).unwrap().unmet.unwrap().len()
    };
    assert_eq!([unmet("destination: one, workMs: 100", 400), unmet("destination: one, workMs: 100", 399)], [0, 1]);
    assert_eq!(unmet("", 400), 1, "nothing has finished, so nothing was fast");
}
