//! JMS servers, stores and their targets.

use super::{resolve, resolve_domain};
use crate::domain::Severity;

const SINGLETON: &str = "stores: [{name: s, target: c1, distributionPolicy: Singleton, migrationPolicy: Always}]";

/// A module on c1 whose subdeployment, sub, is aimed at the JMS server j.
fn module_on_j(content: &str) -> String {
    format!("modules: [{{name: m, targets: [c1], subdeployments: [{{name: sub, targets: [j]}}], {content}}}]")
}

#[test]
fn tgt_01_a_jms_server_runs_on_exactly_one_server() {
    assert_eq!(resolve("jmsServers: [{name: j, target: ms2}]").is_valid().instance_homes(), ["j on ms2"]);
    for several in ["[ms1, ms2]", "'ms1, ms2'"] {
        resolve(&format!("jmsServers: [{{name: j, target: {several}}}]")).has_errors(&["TGT-1 j"]);
    }
    let untargeted = resolve("jmsServers: [{name: j}]");
    assert_eq!(untargeted.is_valid().listed(Severity::Warning), ["TGT-1 j"]);
    assert!(untargeted.instance_homes().is_empty());
}

#[test]
fn tgt_01_a_dangling_target_names_the_nearest() {
    let topology = resolve("jmsServers: [{name: j, target: sollo}]");
    assert!(topology.has_errors(&["TGT-1 j"]).findings[0].way_out.contains("such as solo"));
}

#[test]
fn tgt_02_the_target_may_be_a_migratable_target_or_a_cluster() {
    let topology = resolve(
        "migratableTargets: [{name: mt, userPreferredServer: ms2}], stores: [{name: s, target: mt}],
         jmsServers: [{name: a, target: mt, store: s}, {name: b, target: c1}]",
    );
    assert_eq!(topology.is_valid().instance_homes(), ["a on ms2", "b@ms1 on ms1", "b@ms2 on ms2"]);
}

#[test]
fn tgt_03_a_store_is_the_default_one_or_shares_the_target() {
    let topology = resolve(
        "stores: [{name: s, target: ms1}],
         jmsServers: [{name: a, target: ms1}, {name: b, target: ms1, store: s}, {name: c, target: ms1, store: s}]",
    );
    let stores: Vec<_> = topology.is_valid().jms_servers.iter().map(|(_, jms)| jms.store.as_deref()).collect();
    assert_eq!(stores, [None, Some("s"), Some("s")]);
    for elsewhere in ["ms2", "c1", "null"] {
        resolve(&format!(
            "stores: [{{name: s, target: {elsewhere}}}], jmsServers: [{{name: j, target: ms1, store: s}}]"
        ))
        .has_errors(&["TGT-3 j"]);
    }
}

#[test]
fn tgt_03_a_migratable_target_needs_a_named_store() {
    resolve("migratableTargets: [{name: mt, userPreferredServer: ms1}], jmsServers: [{name: j, target: mt}]")
        .has_errors(&["TGT-3 j"]);
}

#[test]
fn tgt_14_a_cluster_targeted_jms_server_cannot_host_a_replicated_topic() {
    let with_policy = |policy: &str| {
        let topic = format!("distributedTopics: [{{name: t, jndiName: t, forwardingPolicy: {policy}}}]");
        resolve(&format!("jmsServers: [{{name: j, target: c1}}], {}", module_on_j(&topic)))
    };
    assert!(with_policy("null").has_errors(&["TGT-14 t"]).findings[0].message.contains("045116"));
    assert_eq!(with_policy("Partitioned").is_valid().member_names(), ["j@ms1@t", "j@ms2@t"]);
}

#[test]
fn ha_03_a_migratable_target_stays_inside_one_cluster() {
    resolve("migratableTargets: [{name: mt, userPreferredServer: solo}]").has_errors(&["HA-3 mt"]);
    resolve("migratableTargets: [{name: mt, userPreferredServer: ms1, constrainedCandidateServers: [ms1, ms3]}]")
        .has_errors(&["HA-3 mt"]);
}

#[test]
fn ha_05_a_singleton_has_one_instance_and_holds_plain_destinations_only() {
    let hosting = |content| {
        resolve(&format!("{SINGLETON}, jmsServers: [{{name: j, target: c1, store: s}}], {}", module_on_j(content)))
    };
    let topology = hosting("queues: [{name: q, subdeployment: sub}]");
    assert_eq!(topology.is_valid().instance_homes(), ["j-01 on ms1"]);
    assert_eq!(topology.member_names(), ["q"]);
    hosting("distributedQueues: [{name: d, subdeployment: sub}]").has_errors(&["HA-5 d"]);
    assert!(hosting("distributedQueues: [{name: d}]").is_valid().member_names().is_empty());
}

#[test]
fn ha_05_a_distributed_instance_cannot_hold_a_plain_destination() {
    let queue = module_on_j("queues: [{name: q, subdeployment: sub}]");
    resolve(&format!("jmsServers: [{{name: j, target: c1}}], {queue}")).has_errors(&["HA-5 q"]);
}

#[test]
fn ha_05_a_singleton_cannot_have_migration_off() {
    resolve("stores: [{name: s, target: c1, distributionPolicy: Singleton}]").has_errors(&["HA-5 s"]);
}

#[test]
fn ha_05_an_instance_cannot_take_the_name_of_another_jms_server() {
    resolve(&format!("{SINGLETON}, jmsServers: [{{name: j-01, target: ms1}}, {{name: j, target: c1, store: s}}]"))
        .has_errors(&["HA-5 j"]);
}

#[test]
fn ha_07_automatic_migration_needs_leasing() {
    resolve_domain(
        "clusters: [{name: c, migrationBasis: none}], stores: [{name: s, target: c, migrationPolicy: On-Failure}]",
    )
    .has_errors(&["HA-7 s"]);
}

#[test]
fn resources_that_a_target_could_confuse_need_different_names() {
    resolve("migratableTargets: [{name: ms1, userPreferredServer: ms1}]").has_errors(&["ms1"]);
}

#[test]
fn dynamic_servers_are_bounded() {
    let clusters = ["a", "b", "c"].map(|name| format!("{{name: {name}, dynamicClusterSize: 800}}")).join(", ");
    assert_eq!(resolve_domain(&format!("clusters: [{clusters}]")).has_errors(&["c"]).servers.ids().len(), 1600);
}
