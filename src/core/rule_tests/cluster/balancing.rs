//! LB-1 to LB-11: turns, weights, pins, affinity and pauses.

use super::Plan;
use crate::engine::DropReason::*;

fn weighted(members: &str) -> Plan {
    let plan = Plan::cluster(2).plain("queue", "a", "jms1").plain("queue", "b", "jms2");
    plan.add("distributedQueue w", &format!("jndiName: w, members: {{ {members} }}"))
}

fn random(count: usize) -> Plan {
    Plan::cluster(count).set("distributedQueue q", "loadBalancingPolicy: Random")
}

#[test]
fn lb_01_each_message_lands_on_one_running_member() {
    let mut run = Plan::cluster(3).start();
    assert_eq!(run.send(300, "").received("q"), [100, 100, 100]);
    assert_eq!(run.crash("ms2").send(10, "").received("q"), [105, 100, 105]);
}

#[test]
fn lb_01_random_spreads_over_the_running_members_without_taking_turns() {
    let mut run = random(3).start();
    let route = run.crash("ms2").send(2000, "").route();
    let received = run.received("q");
    assert_eq!((received[0] + received[2], received[1]), (2000, 0));
    assert!((900..1100).contains(&received[0]), "{received:?}");
    assert!(route.windows(2).any(|pair| pair[0] == pair[1]));
}

#[test]
fn lb_02_round_robin_follows_configuration_order_from_the_first_member() {
    let plan = Plan::servers(2).add("jmsServer z", "target: ms2").add("jmsServer a", "target: ms1");
    assert_eq!(plan.add("jmsServer k", "target: ms2").start().send(4, "").route(), ["z", "a", "k", "z"]);
}

#[test]
fn lb_02_the_producers_of_a_server_share_its_position() {
    let mut run = Plan::cluster(3).start();
    run.send(1, "").send(1, "").send(1, "server: ms2").send(1, "").send(1, "server: ms2");
    assert_eq!(run.route(), ["jms1", "jms2", "jms1", "jms3", "jms2"]);
}

#[test]
fn lb_02_the_position_skips_non_candidates() {
    let mut run = Plan::cluster(3).start();
    run.send(1, "").crash("ms2").send(2, "").boot("ms2").send(2, "");
    assert_eq!(run.route(), ["jms1", "jms3", "jms1", "jms2", "jms3"]);
}

#[test]
fn lb_02_consumers_have_a_position_of_their_own() {
    let mut run = Plan::cluster(3).start();
    assert_eq!(run.send(1, "").add("consumer c", "").consumers("q"), [1, 0, 0]);
    assert_eq!(run.act("stopClient, client: c").send(1, "").route(), ["jms1", "jms2"]);
}

#[test]
fn lb_03_weights_two_and_one_give_a_b_a() {
    let mut run = weighted("a: 2, b: 1").start();
    assert_eq!(run.send(6, "destination: w").route(), ["jms1", "jms2", "jms1", "jms1", "jms2", "jms1"]);
}

#[test]
fn lb_03_a_member_of_weight_n_gets_n_turns_in_each_cycle() {
    let mut run = weighted("a: 2, b: 5").start();
    for cycle in 1..=3 {
        run.send(7, "destination: w");
        assert_eq!((run.received("a"), run.received("b")), (vec![2 * cycle], vec![5 * cycle]));
    }
    assert_eq!(run.crash("ms2").send(4, "destination: w").received("a"), [10]);
}

#[test]
fn lb_03_a_member_of_weight_n_gets_n_shares_of_the_draw() {
    let mut run = weighted("a: 3, b: 1").set("distributedQueue w", "loadBalancingPolicy: Random").start();
    let heavy = run.send(4000, "destination: w").received("a")[0];
    assert!((2880..3120).contains(&heavy), "{heavy}");
}

#[test]
fn lb_03_random_is_fixed_by_the_seed() {
    let route = |seed| random(3).seed(seed).start().send(50, "").route();
    assert_eq!(route(7), route(7));
    assert_ne!(route(7), route(8));
}

#[test]
fn lb_04_a_consumer_stays_on_its_member_while_others_fill() {
    let mut run = Plan::cluster(2).add("consumer c", "").start();
    run.send(3, "destination: jms2@q").wait(60_000);
    assert_eq!((run.consumed("c"), run.held("q")), (0, vec![0, 3]));
}

#[test]
fn lb_04_new_and_restarted_members_attract_no_consumer() {
    let mut run = Plan::cluster(2).start();
    run.crash("ms2").add("consumer c", "").add("consumer d", "").boot("ms2").add("jmsServer jms3", "target: ms1");
    assert_eq!(run.wait(60_000).consumers("q"), [2, 0, 0]);
    assert_eq!(run.act("reconnect, client: d").consumers("q"), [1, 1, 0]);
}

#[test]
fn lb_05_without_load_balancing_the_first_send_pins_the_producer() {
    let mut run = Plan::cluster(3).set("connectionFactory cf", "loadBalancingEnabled: false").start();
    run.send(5, "").assert_decision(Some("jms1"), &[("jms2", Pinned), ("jms3", Pinned)]);
    assert_eq!(run.send(4, "").received("q"), [5, 4, 0]);
}

#[test]
fn lb_05_a_failure_ends_the_pin_and_the_next_one_holds() {
    let plan = Plan::cluster(3).set("connectionFactory cf", "loadBalancingEnabled: false");
    let mut run = plan.add("producer p", "server: ms3, count: 9, everyMs: 10").start();
    run.until(25).crash("ms1").until(55).boot("ms1").until(100);
    assert_eq!(run.received("q"), [3, 6, 0]);
}

#[test]
fn lb_05_a_failure_between_two_sends_ends_the_pin_too() {
    let plan = Plan::cluster(3).set("connectionFactory cf", "loadBalancingEnabled: false");
    let mut run = plan.add("producer p", "server: ms3, count: 3, everyMs: 10").start();
    assert_eq!(run.crash("ms1").boot("ms1").until(100).received("q"), [1, 2, 0]);
}

#[test]
fn lb_06_an_anonymous_producer_with_one_destination_follows_lb_05() {
    let mut run = Plan::cluster(2).start();
    assert_eq!(run.send(4, "anonymous: true").received("q"), [2, 2]);
    run.set("connectionFactory cf", "loadBalancingEnabled: false");
    assert_eq!(run.send(4, "anonymous: true").received("q"), [6, 2]);
}

#[test]
fn lb_07_remote_connections_rotate_over_the_running_servers() {
    let mut run = Plan::cluster(3).start();
    run.crash("ms2");
    for name in ["a", "b", "c"] {
        run.add(&format!("consumer {name}"), "server: c1");
    }
    assert_eq!(run.connection_hosts(), ["ms1", "ms3", "ms1"]);
}

#[test]
fn lb_07_a_server_side_client_uses_its_own_server_if_that_has_the_factory() {
    let plan = Plan::cluster(3).add("subdeployment two", "targets: [ms2, ms3]");
    let mut run = plan.set("connectionFactory cf", "subdeployment: two").start();
    run.add("consumer a", "server: ms3, colocated: true").add("consumer b", "server: ms1, colocated: true");
    assert_eq!(run.connection_hosts(), ["ms3", "ms2"]);
}

#[test]
fn lb_08_affinity_keeps_producers_and_consumers_local() {
    let mut run = Plan::cluster(3).start();
    run.send(300, "factory: near, server: ms2")
        .assert_decision(Some("jms2"), &[("jms1", NotLocal), ("jms3", NotLocal)]);
    assert_eq!(run.received("q"), [0, 300, 0]);
    run.add("consumer a", "factory: near, server: ms3").add("consumer b", "factory: near, server: ms3");
    assert_eq!(run.consumers("q"), [0, 0, 2]);
}

#[test]
fn lb_08_affinity_balances_over_the_local_members_or_else_over_all() {
    let mut run = Plan::cluster(2).add("jmsServer jms3", "target: ms1").add("server ms3", "cluster: c1").start();
    assert_eq!(run.send(4, "factory: near").received("q"), [2, 0, 2]);
    assert_eq!(run.send(3, "factory: near, server: ms3").received("q"), [3, 1, 3]);
}

#[test]
fn lb_09_a_transaction_keeps_to_one_member_until_it_commits() {
    let mut run = Plan::cluster(3).start();
    assert_eq!(run.send(6, "commitEvery: 3").route(), ["jms1", "jms1", "jms1", "jms2", "jms2", "jms2"]);
    let others = [("jms1", OtherTransactionMember), ("jms2", OtherTransactionMember)];
    run.send(2, "commitEvery: 2").assert_decision(Some("jms3"), &others);
}

#[test]
fn lb_10_a_remote_consumer_outranks_affinity() {
    let mut run = Plan::cluster(2).add("consumer c", "destination: jms2@q").start();
    run.send(4, "factory: near").assert_decision(Some("jms2"), &[("jms1", NoConsumers)]);
    assert_eq!(run.act("stopClient, client: c").send(3, "factory: near").received("q"), [3, 4]);
}

#[test]
fn lb_10_for_persistent_sends_a_store_outranks_consumers_and_affinity() {
    let plan = Plan::cluster(2).set("jmsServer jms1", "storeEnabled: false");
    let mut run = plan.add("consumer c", "destination: jms1@q").start();
    run.send(2, "factory: near").assert_decision(Some("jms2"), &[("jms1", NoStore)]);
    assert_eq!(run.send(3, "factory: near, deliveryMode: Non-Persistent").received("q"), [3, 2]);
}

#[test]
fn lb_11_sends_skip_production_paused_members_and_fail_when_none_is_left() {
    let mut run = Plan::cluster(2).start();
    assert_eq!(run.pause("production", "jms1@q").send(4, "factory: near").received("q"), [0, 4]);
    run.pause("production", "jms2@q").send(1, "").assert_decision(None, &[("jms1", Paused), ("jms2", Paused)]);
    assert_eq!(run.errors("p2"), ["IllegalStateException LB-11"]);
}

#[test]
fn lb_11_a_consumption_pause_does_not_turn_sends_away() {
    assert_eq!(Plan::cluster(2).start().pause("consumption", "jms1@q").send(4, "").received("q"), [2, 2]);
}

#[test]
fn lb_11_new_consumers_skip_consumption_paused_members_unless_all_are() {
    let mut run = Plan::cluster(2).start();
    run.pause("consumption", "jms1@q").add("consumer a", "factory: near").add("consumer b", "factory: near");
    assert_eq!(run.consumers("q"), [0, 2]);
    assert_eq!(run.pause("consumption", "jms2@q").add("consumer c", "factory: near").consumers("q"), [1, 2]);
}

#[test]
fn lb_18_load_balancing_and_affinity_change_for_new_connections_only() {
    for change in ["loadBalancingEnabled: false", "serverAffinityEnabled: true"] {
        let mut run = Plan::cluster(2).add("producer p", "everyMs: 10").start();
        assert_eq!(run.set("connectionFactory cf", change).until(35).received("q"), [2, 2], "{change}");
        assert_eq!(run.act("reconnect, client: p").until(75).received("q"), [6, 2], "{change}");
    }
}
