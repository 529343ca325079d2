//! BRG: the bridge `carry` forwards from the queue `a` to the queue `b` of a second domain.

use super::{PLAIN, Plan, Run};
use crate::engine::{Interest, Loss};
use crate::jms::{DeliveryMode, Message};
use crate::rule::Rule;
use crate::rule_tests::cluster::reload;
use crate::sim::{BridgeState, Simulation};

const A: &str = "destination: a";
const CUT: &str = "cutLink, link: to";
const MEND: &str = "mendLink, link: to";

fn from_topic(attributes: &str) -> Plan {
    Plan::bridged(attributes).plain("topic", "news", "jms1").set("bridgeDestination from", "destinationJNDIName: news")
}

impl Run {
    fn bridge_states(&self) -> Vec<BridgeState> {
        let view = self.simulation.bridge(self.simulation.bridges().next().unwrap()).unwrap();
        view.instances.into_iter().map(|(_, state)| state).collect()
    }

    fn next_attempt_ms(&self) -> Option<u64> {
        if let BridgeState::Reconnecting { at_ms, .. } = self.bridge_states()[0] { Some(at_ms) } else { None }
    }

    fn bridge_hosts(&self) -> Vec<String> {
        let host = |state: BridgeState| match state {
            BridgeState::Forwarding(it) => self.simulation.topology().servers[it.host].name.to_string(),
            _ => "-".to_owned(),
        };
        self.bridge_states().into_iter().map(host).collect()
    }

    fn first_on(&self, name: &str) -> Message {
        let engine = self.simulation.engine();
        let (member, _) = engine.topology().members.iter().find(|(_, member)| &*member.name == name).unwrap();
        engine.messages(member).next().unwrap().message.clone()
    }
}

#[test]
fn brg_01_producers_keep_working_while_the_target_is_down_and_all_crosses_later() {
    for (fault, cure) in [("crash, server: far", "start, server: far"), (CUT, MEND)] {
        let mut run = Plan::bridged("").start();
        run.act(fault).send(25, A).until(5000);
        assert_eq!((run.sent_and_failed("p1"), run.held("a"), run.held("b")), ((25, 0), vec![25], vec![0]));
        assert!(
            run.why_idle("carry").contains("takes nothing until its next attempt, at 15.000 s"),
            "{}",
            run.why_idle("carry")
        );
        run.act(cure).until(15_000);
        assert_eq!((run.held("a"), run.held("b"), run.bridge().forwarded), (vec![0], vec![25], 25));
    }
}

#[test]
fn brg_01_either_end_may_be_at_another_provider() {
    let plan = Plan::bridged("")
        .set("bridgeDestination to", &format!("{PLAIN}, remote: null, destinationJNDIName: IN"))
        .add("bridgeDestination back", &format!("{PLAIN}, destinationJNDIName: IN, connectionFactoryJNDIName: xa"))
        .add("bridgeDestination home", "destinationJNDIName: b, connectionFactoryJNDIName: xa, remote: far")
        .add("messagingBridge fetch", "sourceDestination: back, targetDestination: home, targets: [ms2], batchSize: 3");
    let mut run = plan.start();
    run.send(3, A);
    assert_eq!((run.received("IN"), run.held("IN"), run.held("b")), (vec![3], vec![0], vec![3]));
}

#[test]
fn brg_02_a_failure_in_the_middle_of_a_forward_shows_the_quality_of_service() {
    for (quality, arrived, repeated, lost) in
        [("Exactly-once", 3, 0, 0), ("Duplicate-okay", 4, 1, 0), ("Atmost-once", 2, 0, 1)]
    {
        for more in ["", ", asyncEnabled: false, batchSize: 1"] {
            let mut run = Plan::bridged(&format!("qualityOfService: {quality}{more}")).start();
            run.act("cutLink, link: to, midForward: true").send(3, A).act(MEND).until(15_000);
            let bridge = run.bridge();
            assert_eq!(
                (run.held("b"), bridge.repeated, bridge.lost),
                (vec![arrived], repeated, lost),
                "{quality}{more}"
            );
            assert_eq!((run.held("a"), run.lost(Loss::InBridge)), (vec![0], lost));
        }
    }
}

#[test]
fn brg_02_only_a_crash_between_the_last_two_steps_repeats_or_loses() {
    // The send takes 100 ms to arrive, and its confirmation as long again.
    let outcome = |quality: &str, crash_ms: u64| {
        let mut run = Plan::bridged(&format!("qualityOfService: {quality}, targets: [ms2]"))
            .set("bridgeDestination to", "latencyMs: 100")
            .start();
        run.send(1, A).until(crash_ms).crash("ms2").boot("ms2").until(20_000);
        (run.held("b")[0], run.bridge().repeated, run.bridge().lost)
    };
    assert_eq!([50, 150, 250].map(|at_ms| outcome("Exactly-once", at_ms)), [(1, 0, 0); 3]);
    assert_eq!([50, 150, 250].map(|at_ms| outcome("Duplicate-okay", at_ms)), [(1, 0, 0), (2, 1, 0), (1, 0, 0)]);
    assert_eq!([50, 150, 250].map(|at_ms| outcome("Atmost-once", at_ms)), [(0, 0, 1), (1, 0, 0), (1, 0, 0)]);
}

#[test]
fn brg_03_brg_04_exactly_once_needs_xa_at_both_ends_or_the_bridge_does_not_start() {
    let lacks =
        [("from", "connectionFactoryJNDIName: cf"), ("to", "adapterJNDIName: eis.jms.WLSConnectionFactoryJNDINoTX")];
    for (end, lack) in lacks {
        let start = |attributes| Plan::bridged(attributes).set(&format!("bridgeDestination {end}"), lack).start();
        let mut run = start("");
        assert_eq!((run.send(3, A).held("a"), run.bridge().state, run.log("BEA-200025").len()), (vec![3], "failed", 1));
        assert!(run.why_idle("carry").contains("cannot give Exactly-once"));

        let mut run = start("qosDegradationAllowed: true");
        assert_eq!((run.send(3, A).held("b"), run.bridge().quality_of_service), (vec![3], Some("Duplicate-okay")));
        assert_eq!(run.log("It runs as Duplicate-okay").len(), 1);
        assert_eq!(start("qualityOfService: Atmost-once").send(3, A).held("b"), [3]);
    }
}

#[test]
fn brg_04_a_degraded_bridge_decides_again_at_each_connect() {
    let mut run = Plan::bridged("qosDegradationAllowed: true")
        .set("connectionFactory farXa", "xaConnectionFactoryEnabled: false")
        .start();
    run.set("connectionFactory farXa", "xaConnectionFactoryEnabled: true");
    assert_eq!(run.bridge().quality_of_service, Some("Duplicate-okay"));
    assert_eq!(run.crash("far").boot("far").until(15_000).bridge().quality_of_service, Some("Exactly-once"));
}

#[test]
fn brg_05_exactly_once_from_another_provider_turns_synchronous() {
    for (quality, is_async) in [("Exactly-once", false), ("Duplicate-okay", true)] {
        let run = Plan::bridged(&format!("qualityOfService: {quality}")).set("bridgeDestination from", PLAIN).start();
        assert!(matches!(&run.bridge_states()[0], BridgeState::Forwarding(it) if it.is_async == is_async));
    }
}

#[test]
fn brg_06_only_a_synchronous_exactly_once_bridge_batches() {
    let crossed =
        |attributes: &str, at_ms| Plan::bridged(attributes).start().send(12, A).until(at_ms).bridge().forwarded;
    assert_eq!([crossed("", 0), crossed("asyncEnabled: false, qualityOfService: Duplicate-okay", 0)], [12, 12]);
    assert_eq!([0, 29_998, 29_999].map(|at_ms| crossed("asyncEnabled: false", at_ms)), [10, 10, 12]);
    assert_eq!(
        [499, 500].map(|at_ms| crossed("asyncEnabled: false, batchSize: 5, batchInterval: 500", at_ms)),
        [10, 12]
    );
}

#[test]
fn brg_07_a_transaction_that_times_out_returns_its_batch_as_a_rollback_does() {
    let plan = Plan::bridged("transactionTimeout: 1").set("bridgeDestination to", "latencyMs: 600");
    let plan = plan
        .plain("queue", "dead", "jms1")
        .set("queue a", "redeliveryLimit: 1, redeliveryDelay: 5000, errorDestination: dead");
    let mut run = plan.start();
    run.send(1, A).until(6999);
    assert_eq!(
        (run.held("a"), run.held("dead"), run.errors("carry")),
        (vec![1], vec![0], vec!["TransactionRolledBackException BRG-7".to_owned()])
    );
    assert_eq!((run.until(7000).held("dead"), run.until(9000).held("b")), (vec![1], vec![0]));
}

#[test]
fn brg_08_each_failed_attempt_adds_to_the_wait_and_a_success_resets_it() {
    let mut run = Plan::bridged("").start();
    let mut waits = Vec::new();
    run.crash("far");
    for _ in 0..11 {
        let at_ms = run.next_attempt_ms().unwrap();
        waits.push((at_ms - run.simulation.now_ms()) / 1000);
        run.until(at_ms);
    }
    assert_eq!(waits, [15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 60]);
    let now_ms = run.boot("far").wait(60_000).crash("far").simulation.now_ms();
    assert_eq!(run.next_attempt_ms(), Some(now_ms + 15_000));
}

#[test]
fn brg_08_a_refused_send_counts_as_losing_the_target() {
    let mut run = Plan::bridged("").start();
    run.pause("production", "b").send(2, A);
    assert_eq!((run.next_attempt_ms(), run.consumers("a"), run.held("a")), (Some(15_000), vec![0], vec![2]));
}

#[test]
fn brg_09_a_cut_link_is_noticed_at_the_next_forward_or_the_next_check() {
    let mut run = Plan::bridged("").start();
    assert_eq!(run.act(CUT).until(100_000).bridge().state, "forwarding");
    assert_eq!(run.send(1, A).next_attempt_ms(), Some(115_000));
    for attributes in ["", "asyncEnabled: false, batchSize: 1"] {
        let mut run = Plan::bridged(attributes).set("bridgeDestination from", "remote: c1").start();
        run.until(1000).send(1, A).until(70_000).act("cutLink, link: from");
        assert!(
            run.why_idle("carry").contains("will not notice before its check at 121.000 s"),
            "{}",
            run.why_idle("carry")
        );
        assert_eq!((run.until(120_999).next_attempt_ms(), run.until(121_000).next_attempt_ms()), (None, Some(136_000)));
    }
}

#[test]
fn brg_10_what_fails_the_selector_piles_up_on_a_queue_and_is_dropped_for_a_topic() {
    let mut run = Plan::bridged("selector: k = 1").start();
    run.send(4, "destination: a, properties: { k: [0, 1] }");
    assert_eq!((run.held("a"), run.held("b")), (vec![2], vec![2]));
    let mut run = from_topic("selector: k = 1").start();
    run.send(4, "destination: news, properties: { k: [0, 1] }");
    assert_eq!((run.held("news"), run.held("b")), (vec![0], vec![2]));
}

#[test]
fn brg_11_brg_13_only_a_durable_bridge_catches_up_on_a_topic_after_it_was_stopped() {
    for (is_durable, crossed) in [(true, 3), (false, 0)] {
        let mut run = from_topic(&format!("durabilityEnabled: {is_durable}")).start();
        run.set("messagingBridge carry", "started: false").send(3, "destination: news");
        assert_eq!((run.bridge().state, run.held("b")), ("stopped", vec![0]));
        assert_eq!(run.set("messagingBridge carry", "started: true").held("b"), [crossed]);
    }
}

#[test]
fn brg_11_its_subscription_and_its_counts_outlast_a_rename_and_a_reload() {
    let mut run = from_topic("").start();
    run.send(1, "destination: news").crash("far").send(2, "destination: news");
    run.act("rename, kind: messagingBridge, name: carry, to: ferry");
    reload(&mut run).boot("far").wait(15_000);
    assert_eq!((run.held("news"), run.simulation.report().bridges["ferry"].forwarded), (vec![0], 3));
}

#[test]
fn brg_12_headers_are_kept_only_when_asked_and_fewer_towards_another_provider() {
    let crossed = |plan: Plan| {
        let mut run = plan.set("messagingBridge carry", "started: false").start();
        let sender = "destination: a, priority: 8, deliveryMode: Non-Persistent, timeToLive: 9000, redeliveryLimit: 2, unitOfOrder: u, jmsType: order";
        run.send(1, sender).until(1000).set("messagingBridge carry", "started: true");
        let it = run.first_on(if run.held("IN").is_empty() { "b" } else { "IN" });
        assert_eq!(it.content.jms_type.as_deref(), Some("order"));
        let unit = it.content.unit_of_order.is_some();
        ((it.id.0, it.timestamp_ms, it.redelivery_limit, unit), (it.delivery_mode, it.priority, it.expiration_ms))
    };
    let (new, kept) = ((2, 1000, -1, false), (DeliveryMode::NonPersistent, 8, 9000));
    let preserving = Plan::bridged("preserveMsgProperty: true");
    assert_eq!(crossed(Plan::bridged("")), (new, (DeliveryMode::Persistent, 4, 0)));
    assert_eq!(crossed(preserving.clone()), ((1, 0, 2, true), kept));
    assert_eq!(
        crossed(preserving.set("bridgeDestination to", &format!("{PLAIN}, destinationJNDIName: IN"))),
        (new, kept)
    );
}

#[test]
fn brg_14_it_runs_on_each_server_or_once_and_moves_by_its_policy() {
    let from_ms2 = |attributes| Plan::bridged(attributes).set("subdeployment for-a", "targets: [jms2]");
    let mut run = from_ms2("targets: [c1]").start();
    assert_eq!([run.bridge_hosts(), run.crash("ms1").bridge_hosts()], [["ms1", "ms2"], ["-", "ms2"]]);
    let mut run = from_ms2("targets: [c1], distributionPolicy: Singleton, migrationPolicy: On-Failure").start();
    assert_eq!([run.bridge_hosts(), run.crash("ms1").bridge_hosts()], [["ms1"], ["ms2"]]);
    let target = "userPreferredServer: ms1, migrationPolicy: exactly-once";
    let mut run = from_ms2("").add("migratableTarget mt", target).set("messagingBridge carry", "targets: [mt]").start();
    assert_eq!([run.bridge_hosts(), run.shut_down("ms1").bridge_hosts()], [["ms1"], ["ms2"]]);
    let run = from_ms2("targets: [c1], distributionPolicy: Singleton").start();
    assert_eq!((run.warnings(), run.bridge().state), (vec![Rule::BRG_14], "failed"));
}

#[test]
fn brg_14_a_bridge_is_down_only_while_no_server_runs_it() {
    let plan = Plan::bridged("targets: [ms1]");
    let unstarted = Simulation::new(plan.scenario(), Interest::default());
    let view = unstarted.bridge(unstarted.bridges().next().unwrap()).unwrap();
    assert_eq!(view.state(), Some(&BridgeState::Starting));
    assert_eq!(plan.start().crash("ms1").bridge_states(), [BridgeState::Down]);
}

#[test]
fn brg_15_draining_a_distributed_queue_takes_one_instance_for_each_member() {
    for (targets, left) in [("ms1", vec![0, 2]), ("c1", vec![0, 0])] {
        let plan = Plan::bridged(&format!("targets: [{targets}], started: false"))
            .set("bridgeDestination from", "destinationJNDIName: q");
        let mut run = plan.start();
        run.send(4, "").set("messagingBridge carry", "started: true");
        assert_eq!(run.held("q"), left);
        assert_eq!(run.why_idle("carry").contains("jms2@q holds 2 messages"), left[1] > 0);
    }
}

#[test]
fn a_bridge_that_leads_back_to_its_source_does_not_hold_the_clock() {
    let mut run = Plan::bridged("").set("bridgeDestination to", "remote: null, destinationJNDIName: a").start();
    assert_eq!(run.send(1, A).until(100).log("endless loop").len(), 1);
}

#[test]
fn a_run_without_an_end_rests_though_a_bridge_keeps_trying() {
    let plan = Plan::bridged("asyncEnabled: false").add("producer p", "destination: a, count: 3");
    assert_eq!(plan.0.run().unwrap().bridges["carry"].forwarded, 3);
    assert_eq!(plan.at(0, "crash, server: far").0.run().unwrap().bridges["carry"].state, "reconnecting");
}
