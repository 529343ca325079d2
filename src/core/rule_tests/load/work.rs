use super::*;

/// With all messages waiting from the start, the gaps between deliveries are the work times.
fn work_times(work: &str, count: u64) -> Vec<u64> {
    let mut run = started(
        &format!("destination: one, everyMs: 0, count: {}", count + 1),
        &format!("destination: one, {work}"),
        "",
    );
    gaps(&times(&mut run, 1 << 39, |kind| matches!(kind, EventKind::Delivered { .. })))
}

#[test]
fn load_06_work_has_the_mean_and_the_spread_of_its_distribution() {
    for (distribution, spread) in
        [("Exponential", 1.0), ("Uniform, workSpread: 0.4", 0.4), ("LogNormal, workSpread: 0.8", 0.8)]
    {
        let measured = mean_and_spread(&work_times(&format!("workMs: 200, workDistribution: {distribution}"), 20_000));
        assert_near(measured.0, 200.0, 0.02);
        assert_near(measured.1, spread, 0.03);
    }
    assert_eq!(work_times("workMs: 200", 3), [200; 3]);
}

#[test]
fn load_06_rounding_to_the_clock_does_not_shift_the_mean() {
    // Rounded one by one, these would average 0.96 ms.
    assert_near(mean_and_spread(&work_times("workMs: 1, workDistribution: Exponential", 40_000)).0, 1.0, 0.015);
}

#[test]
fn load_06_a_list_gives_its_values_in_turn() {
    assert_eq!(work_times("workMs: [50, 0, '7']", 5), [50, 0, 7, 50, 0]);
    assert_eq!(work_times("workMs: '50, 7'", 3), [50, 7, 50]);
    for wrong in ["[]", "[1, -2]", "'1,500'"] {
        assert!(
            refusal("destination: one", &format!("destination: one, workMs: {wrong}"), "").contains("workMs must be")
        );
    }
}

#[test]
fn load_06_one_long_message_holds_up_only_its_own_thread() {
    let clients = "clients:
  producers: [{name: p, destination: one, count: 12, everyMs: 0}]
  mdbs: [{name: b, factory: single, destination: one, targets: [s1], maxBeansInFreePool: 4, workMs: [60000, 10, 10, 10]}]
untilMs: 1000";
    let bean = run_text(&format!("{DOMAIN}{clients}")).unwrap().report.consumers["b"];
    assert_eq!((bean.delivered, bean.acknowledged), (12, 9));
}

#[test]
fn load_06_uniform_work_cannot_spread_below_zero() {
    let refusal = refusal("destination: one", "destination: one, workDistribution: Uniform, workSpread: 0.6", "");
    assert!(refusal.contains("0.577"), "{refusal}");
}

#[test]
fn load_07_instances_share_the_work_and_are_summed() {
    let report = report("destination: one, everyMs: 0, count: 12", "destination: one, instances: 4, workMs: 100", "");
    let consumer = report.consumers["w"];
    assert_eq!((report.time_ms, consumer.acknowledged, consumer.most_at_once), (300, 12, 4));
    assert_eq!(report.destinations["one"].consumers, 4);
}

#[test]
fn load_08_a_receive_loop_has_no_pipeline() {
    let held = |how: &str| {
        let report = report(
            "destination: one, everyMs: 0, count: 30",
            &format!("destination: one, workMs: 100, {how}"),
            "untilMs: 50",
        );
        (report.destinations["one"].current, report.destinations["one"].pending, report.consumers["w"].acknowledged)
    };
    assert_eq!(held("receiveWith: Listener"), (20, 10, 0));
    assert_eq!(held("receiveWith: Receive, acknowledgeMode: Client"), (29, 1, 0));
    // ACK-1: receive() acknowledges as it returns.
    assert_eq!(held("receiveWith: Receive"), (29, 0, 1));
}

#[test]
fn load_08_a_loop_finishes_its_message_before_it_stops_and_goes_on_after_a_crash() {
    let consumer = "destination: one, server: s1, workMs: 100, receiveWith: Receive, acknowledgeMode: Transacted";
    let stopped = report("destination: one, everyMs: 0, count: 5", &format!("{consumer}, stopMs: 150"), "");
    assert_eq!((stopped.consumers["w"].acknowledged, stopped.destinations["one"].current), (2, 3));
    let script = "script: [{atMs: 150, do: crash, server: s1}, {atMs: 200, do: start, server: s1}]";
    let crashed = report("destination: one, everyMs: 0, count: 5", consumer, script).consumers["w"];
    assert_eq!((crashed.acknowledged, crashed.redelivered), (5, 1));
}

#[test]
fn load_08_a_loop_without_work_takes_a_large_backlog_in_short_steps() {
    let mut run =
        started("destination: one, everyMs: 0, count: 20000", "destination: one, receiveWith: Receive, startMs: 1", "");
    run.advance(0, u64::MAX);
    assert!(!run.advance(1, 100));
    run.advance(1, u64::MAX);
    assert_eq!(run.report().consumers["w"].acknowledged, 20_000);
}
