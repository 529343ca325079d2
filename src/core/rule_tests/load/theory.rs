//! LAT-7. Each run has 100,000 messages or so, which leaves its mean wait within a few percent of the formula's.

use super::*;
use crate::seeded::each_seed;

const WORK_MS: f64 = 150.0;
const LOAD: f64 = 0.75;
const WORKERS: &str = "receiveWith: Receive, acknowledgeMode: Client, workMs: 150";

/// Over two seeds.
fn mean_wait_ms(producer: &str, consumer: &str, script: &str) -> f64 {
    let waits = each_seed(0..2, |seed| {
        let producer = format!("{producer}, arrivals: Poisson, count: 100000");
        let rest = format!("seed: {seed}\nuntilMs: 30000000\n{script}");
        report(&producer, &format!("{consumer}, {WORKERS}"), &rest).latency.wait_ms.mean
    });
    waits.iter().sum::<f64>() / 2.0
}

#[test]
fn lat_07_one_consumer_follows_pollaczek_khinchine() {
    for (distribution, spread) in
        [("Fixed", 0.0), ("Exponential", 1.0), ("Uniform, workSpread: 0.5", 0.5), ("LogNormal, workSpread: 1.2", 1.2)]
    {
        let measured = mean_wait_ms(
            "destination: one, perSecond: 5",
            &format!("destination: one, workDistribution: {distribution}"),
            "",
        );
        assert_near(measured, LOAD * WORK_MS * (1.0 + spread * spread) / (2.0 * (1.0 - LOAD)), 0.05);
    }
}

#[test]
fn lat_07_four_consumers_on_one_queue_follow_erlang_c() {
    let erlang_b =
        (1..=4).fold(1.0, |blocked, workers| 4.0 * LOAD * blocked / (f64::from(workers) + 4.0 * LOAD * blocked));
    let expected = erlang_b / (1.0 - LOAD * (1.0 - erlang_b)) * WORK_MS / (4.0 * (1.0 - LOAD));
    assert_eq!(expected.round(), 76.0);
    let consumer = "destination: one, instances: 4, workDistribution: Exponential";
    assert_near(mean_wait_ms("destination: one, perSecond: 20", consumer, ""), expected, 0.06);
}

const ONE_ON_EACH: &str = "destination: all, factory: spread, instances: 4, workDistribution: Exponential";
const SPREAD: &str = "destination: all, factory: spread, perSecond: 20";

#[test]
fn lat_07_round_robin_follows_the_erlang_arrival_queue() {
    let sigma = (0..200).fold(0.5, |sigma: f64, _| (1.0 + (1.0 - sigma) / (4.0 * LOAD)).powi(-4));
    let expected = sigma * WORK_MS / (1.0 - sigma);
    assert_eq!(expected.round(), 247.0);
    assert_near(mean_wait_ms(SPREAD, ONE_ON_EACH, ""), expected, 0.05);
}

#[test]
fn lat_07_random_is_one_consumer_at_a_quarter_of_the_rate() {
    // From 1 ms, when each member has its consumer.
    let random =
        "script: [{atMs: 1, do: set, kind: distributedQueue, name: all, attributes: {loadBalancingPolicy: Random}}]";
    assert_near(mean_wait_ms(SPREAD, ONE_ON_EACH, random), LOAD * WORK_MS / (1.0 - LOAD), 0.05);
}

/// The area under the number held is counted from events alone, and the mean comes from the histograms.
#[test]
fn lat_07_littles_law_holds_for_any_traffic_and_work() {
    each_seed(0..6, |seed| {
        let work = ["Exponential", "LogNormal, workSpread: 2", "Uniform"][seed as usize % 3];
        let producer = "destination: all, factory: spread, arrivals: Poisson, burstSize: 3, count: 3000,
                        perSecond: [{atMs: 0, perSecond: 5}, {atMs: 30000, perSecond: 40}], repeatMs: 40000";
        let consumer = format!(
            "destination: all, factory: spread, instances: {}, workMs: 120, workDistribution: {work}",
            4 + seed
        );
        let mut run = started(producer, &consumer, &format!("seed: {seed}"));
        run.advance(1_000_000, u64::MAX);
        let (mut held, mut since_ms, mut area) = (0, 0, 0);
        for event in run.take_events() {
            area += held * (event.at_ms - std::mem::replace(&mut since_ms, event.at_ms));
            held = held + u64::from(matches!(event.kind, EventKind::Placed(_)))
                - u64::from(matches!(event.kind, EventKind::Removed { .. }));
        }
        let Report { latency, consumers, .. } = run.report();
        assert_eq!(latency.end_to_end_ms.count, 3000);
        assert_near(3000.0 * latency.end_to_end_ms.mean, area as f64, 1e-5);
        // The same law for the workers alone.
        let at_work_ms = consumers["w"].utilization * (4 + seed) as f64 * 1_000_000.0;
        assert_near(3000.0 * (latency.end_to_end_ms.mean - latency.wait_ms.mean), at_work_ms, 1e-3);
    });
}
