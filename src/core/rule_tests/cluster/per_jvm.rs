//! LB-12 to LB-18: the producer load balancing policy, and the system properties that override it.

use super::Plan;
use crate::engine::DropReason::*;
use crate::rule::Rule;

const PER_JVM: &str = "producerLoadBalancingPolicy: Per-JVM";
const PROPERTY: &str = "weblogic.jms.ProducerLoadBalancingPolicy";

/// ms1 has jms1 and jms3; ms2 has jms2.
fn lopsided() -> Plan {
    Plan::cluster(2).add("jmsServer jms3", "target: ms1")
}

fn with_properties(plan: Plan, properties: &str) -> Plan {
    let attributes = format!("systemProperties: {{ {properties} }}");
    plan.set("server ms1", &attributes).set("server ms2", &attributes)
}

/// Instances fail over and never come back.
fn drifting(count: usize) -> Plan {
    Plan::cluster_targeted(count, "migrationPolicy: Always, failbackDelaySeconds: 0, initialBootDelaySeconds: 0")
        .set("connectionFactory cf", PER_JVM)
}

#[test]
fn lb_12_per_member_feeds_every_member_and_per_jvm_one_on_each_server() {
    assert_eq!(lopsided().start().send(12, "").received("q"), [4, 4, 4]);
    assert_eq!(lopsided().set("connectionFactory cf", PER_JVM).start().send(12, "").received("q"), [6, 6, 0]);
}

#[test]
fn lb_12_with_one_member_on_each_server_the_policies_are_alike() {
    let route = |plan: Plan| plan.start().send(7, "").route();
    assert_eq!(route(Plan::cluster(3).set("connectionFactory cf", PER_JVM)), route(Plan::cluster(3)));
}

#[test]
fn lb_12_consumers_are_not_bound_by_per_jvm() {
    let mut run = lopsided().set("connectionFactory cf", PER_JVM).start();
    assert_eq!(run.add("consumer a", "").add("consumer b", "").add("consumer c", "").consumers("q"), [1, 1, 1]);
}

#[test]
fn lb_13_the_least_name_wins_whatever_the_configuration_order() {
    let plan = Plan::servers(1).add("jmsServer jms9", "target: ms1").add("jmsServer jms10", "target: ms1");
    assert_eq!(plan.set("connectionFactory cf", PER_JVM).start().send(2, "").route(), ["jms10", "jms10"]);
}

#[test]
fn lb_13_a_cluster_targeted_member_at_home_beats_a_lesser_name() {
    let mut run = drifting(1).add("jmsServer a", "target: ms1").add("jmsServer z", "target: c1, store: s").start();
    assert_eq!(run.send(2, "").route(), ["jms@ms1", "jms@ms1"]);
}

#[test]
fn lb_13_a_failed_over_member_is_no_candidate() {
    let mut run = drifting(3).start();
    assert_eq!(run.crash("ms1").hosts("q"), ["ms2", "ms2", "ms3"]);
    assert_eq!(run.send(6, "server: ms2").received("q"), [0, 3, 3]);
}

#[test]
fn lb_13_a_migrated_member_that_is_not_cluster_targeted_competes_by_name() {
    let mut run = Plan::migratable("exactly-once")
        .add("jmsServer jms2", "target: ms2")
        .set("connectionFactory cf", PER_JVM)
        .start();
    run.act("migrate, jmsServer: jms1, to: ms2");
    assert_eq!(run.send(4, "").received("q"), [4, 0]);
}

#[test]
fn lb_13_a_server_with_only_failed_over_members_offers_none() {
    let mut run = drifting(3).start();
    assert_eq!(run.crash("ms1").boot("ms1").crash("ms3").hosts("q"), ["ms2", "ms2", "ms1"]);
    assert_eq!(run.send(6, "").received("q"), [0, 6, 0]);
}

#[test]
fn lb_13_when_no_server_offers_a_candidate_every_member_is_one() {
    let mut run = drifting(3).start();
    assert_eq!(run.crash("ms1").crash("ms3").hosts("q"), ["ms2", "ms2", "ms2"]);
    assert_eq!(run.pause("production", "jms@ms2@q").send(6, "server: ms2").received("q"), [3, 0, 3]);
}

#[test]
fn lb_14_units_of_order_and_of_work_reach_members_that_are_no_candidates() {
    for units in ["unitOfOrder: 'A,B,C,D,E,F,G,H,I,J,K,L'", "unitOfWorkSize: 1"] {
        let route = |plan: Plan| plan.start().send(24, units).route();
        let per_jvm = route(lopsided().set("connectionFactory cf", PER_JVM));
        assert_eq!(per_jvm, route(lopsided()), "{units}");
        assert!(per_jvm.contains(&"jms3".to_owned()), "{units}");
    }
}

#[test]
fn lb_14_the_path_service_ignores_per_jvm_too() {
    let plan =
        lopsided().add("pathService paths", "target: ms1").set("distributedQueue q", "unitOfOrderRouting: PathService");
    let mut run = plan.set("connectionFactory cf", PER_JVM).start();
    assert_eq!(run.send(6, "unitOfOrder: 'A,B,C'").received("q"), [2, 2, 2]);
}

#[test]
fn lb_15_a_pinned_producer_keeps_a_member_that_is_no_longer_the_candidate() {
    let plan = Plan::cluster(1).set("connectionFactory cf", &format!("{PER_JVM}, loadBalancingEnabled: false"));
    let mut run = plan.add("producer p", "count: 3, everyMs: 10").start();
    assert_eq!(run.add("jmsServer a", "target: ms1").until(50).send(1, "").route(), ["jms1", "jms1", "jms1", "a"]);
}

#[test]
fn lb_15_on_a_cluster_targeted_destination_the_pin_ends_with_the_candidacy() {
    let plan = drifting(1).set("connectionFactory cf", "loadBalancingEnabled: false");
    let mut run = plan.add("producer p", "count: 3, everyMs: 10").start();
    assert_eq!(run.add("jmsServer a", "target: c1, store: s").until(50).route(), ["jms@ms1", "a@ms1", "a@ms1"]);
}

#[test]
fn lb_16_the_module_s_property_beats_the_general_one_which_beats_the_attribute() {
    let (per_member, per_jvm) = ([4, 4, 4], [6, 6, 0]);
    for (attribute, properties, expected) in [
        ("Per-Member", format!("{PROPERTY}: Per-JVM"), per_jvm),
        ("Per-JVM", format!("{PROPERTY}: Per-Member"), per_member),
        ("Per-Member", format!("{PROPERTY}: Per-Member, {PROPERTY}.m: Per-JVM"), per_jvm),
        ("Per-JVM", format!("{PROPERTY}: Per-JVM, {PROPERTY}.m: Per-Member"), per_member),
        ("Per-Member", format!("{PROPERTY}.another: Per-JVM"), per_member),
    ] {
        let plan = lopsided().set("connectionFactory cf", &format!("producerLoadBalancingPolicy: {attribute}"));
        assert_eq!(with_properties(plan, &properties).start().send(12, "").received("q"), expected, "{properties}");
    }
}

#[test]
fn lb_16_the_default_factories_are_not_overridden() {
    let mut run = with_properties(lopsided(), &format!("{PROPERTY}: Per-JVM")).start();
    assert_eq!(run.send(4, "factory: weblogic.jms.ConnectionFactory").received("q"), [2, 0, 2]);
    assert_eq!(run.log("BEA-040538"), [""; 0]);
}

#[test]
fn lb_16_servers_that_differ_get_a_warning_and_each_acts_on_its_own_value() {
    let mut run = lopsided().set("server ms2", &format!("systemProperties: {{ {PROPERTY}: Per-JVM }}")).start();
    assert_eq!(run.warnings(), [Rule::LB_16]);
    assert_eq!(run.send(6, "").received("q"), [2, 2, 2]);
    run.send(6, "server: ms2")
        .assert_decision(Some("jms2"), &[("jms3", NotPerJvmCandidateByProperty), ("jms1", NotItsTurn)]);
    assert_eq!(run.received("q"), [5, 5, 2]);
}

#[test]
fn lb_16_a_new_property_needs_a_restart() {
    let mut run = lopsided().start();
    run.set("server ms1", &format!("systemProperties: {{ {PROPERTY}: Per-JVM }}"));
    assert_eq!(run.send(6, "").received("q"), [2, 2, 2]);
    assert_eq!(run.shut_down("ms1").boot("ms1").send(6, "").received("q"), [5, 5, 2]);
}

#[test]
fn lb_17_each_host_logs_the_override_at_its_first_producer() {
    let mut run = with_properties(lopsided(), &format!("{PROPERTY}.m: Per-JVM")).add("consumer c", "").start();
    assert_eq!(run.log("BEA-040538"), [""; 0]);
    let lines = run.until(5).send(2, "").send(1, "").send(1, "server: ms2").log("BEA-040538");
    assert_eq!(lines.len(), 2);
    for (line, server) in lines.iter().zip(["ms1", "ms2"]) {
        assert!(line.starts_with(&format!("<5> <Info> <{server}> <BEA-040538>")), "{line}");
        assert!(["m!cf", &format!("{PROPERTY}.m"), "Per-JVM"].iter().all(|part| line.contains(part)), "{line}");
    }
}

#[test]
fn lb_18_a_new_policy_reaches_only_later_connections() {
    let mut run = lopsided().add("producer p", "everyMs: 10").start();
    assert_eq!(run.set("connectionFactory cf", PER_JVM).until(55).received("q"), [2, 2, 2]);
    assert!(run.simulation.engine().attachments()[0].outdated);
    assert_eq!(run.act("reconnect, client: p").until(115).received("q"), [5, 5, 2]);
}
