//! Seeded faults, and the independence of the random streams.

use super::{Plan, Run};
use crate::engine::EventKind;
use crate::seeded::each_scenario;
use crate::sim::ClientStatus;

/// Something of everything that chaos can break. All messages are persistent.
pub fn under_chaos(seed: u64) -> Plan {
    Plan::cluster_targeted(3, "migrationPolicy: On-Failure, initialBootDelaySeconds: 1")
        .importing()
        .add("producer p", "server: c1, count: 200, everyMs: 100")
        .add("producer remote", "destination: out, server: edge, count: 200, everyMs: 100")
        .add("consumer c", "server: c1, workMs: 30, acknowledgeMode: Transacted")
        .add("mdb b", "workMs: 20, maxThreads: 2")
        .at(0, "chaos, everyMs: 500, lastsMs: 2000")
        .seed(seed)
}

#[track_caller]
pub fn assert_healed(run: &Run) {
    let (engine, clients) = (run.simulation.engine(), run.simulation.clients());
    let topology = engine.topology();
    assert!(topology.servers.ids().iter().all(|&id| engine.is_up(id)));
    assert!(topology.links.ids().iter().all(|&id| engine.link_is_up(id)));
    assert!(topology.members.ids().iter().all(|&id| engine.member_view(id).paused == [false; 3]));
    let idle = clients.iter().find(|client| !matches!(client.status, ClientStatus::Running | ClientStatus::Finished));
    assert_eq!(idle, None);
    assert_eq!((run.held("q"), run.held("out")), (vec![0; 3], vec![0]));
}

#[test]
fn the_same_seed_gives_the_same_chaos_however_time_is_cut() {
    let trace = |seed, step_ms| {
        let mut run = under_chaos(seed).start();
        (1..=10_000 / step_ms).for_each(|_| _ = run.wait(step_ms));
        (run.simulation.take_events(), run.simulation.report())
    };
    assert!(trace(1, 10_000) == trace(1, 125));
    assert!(trace(1, 10_000) != trace(2, 10_000));
}

#[test]
fn switching_chaos_off_heals_everything_and_each_message_is_consumed_once() {
    each_scenario(
        0..25,
        |seed| under_chaos(seed).0,
        |scenario| {
            let mut run = Run::new(scenario.into());
            let faults = run.until(15_000).log("<chaos>").len();
            run.act("chaos, enabled: false").until(300_000);
            assert!(faults >= 10 && run.log("<chaos>").len() == faults);
            assert_healed(&run);
            let sent = run.sent_and_failed("p").0 + run.sent_and_failed("remote").0;
            assert_eq!((run.consumed("c") + run.consumed("b"), run.ledger().lost_total()), (sent, 0));
        },
    );
}

#[test]
fn traffic_does_not_disturb_the_draws_of_chaos() {
    let faults = |plan: Plan| plan.start().until(20_000).log("<chaos>");
    let busier =
        under_chaos(3).set("distributedQueue q", "loadBalancingPolicy: Random").set("consumer c", "failRate: 0.3");
    assert_eq!(faults(busier), faults(under_chaos(3)));
}

#[test]
fn each_destination_draws_from_its_own_stream() {
    let plan = Plan::cluster(3).set("distributedQueue q", "loadBalancingPolicy: Random");
    let alone = plan.start().send(40, "").route();
    let mut run = plan.add("distributedQueue a", "jndiName: a, loadBalancingPolicy: Random").start();
    assert_ne!(run.send(40, "destination: a").route(), alone);
    run.add("consumer c", "").act("stopClient, client: c");
    assert_eq!(run.send(40, "").route(), alone);
}

#[test]
fn each_client_draws_from_its_own_stream() {
    let deliveries = |plan: Plan| {
        let mut run = plan.add("consumer c", "failRate: 0.5").add("producer p", "count: 30, everyMs: 10").start();
        let events = run.until(1000).simulation.take_events();
        let times = events.into_iter().filter_map(|event| match event.kind {
            EventKind::Delivered { app, .. } if &*run.simulation.client_name(app) == "c" => Some(event.at_ms),
            _ => None,
        });
        times.collect::<Vec<_>>()
    };
    let plan = Plan::cluster(1).plain("queue", "a", "jms1");
    let alone = deliveries(plan.clone());
    let plan =
        plan.add("consumer other", "destination: a, failRate: 0.5").add("producer more", "destination: a, everyMs: 3");
    assert!(alone.len() > 30);
    assert_eq!(deliveries(plan), alone);
}
