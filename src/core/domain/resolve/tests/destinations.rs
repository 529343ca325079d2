//! Modules, subdeployments, destinations and their settings.

use super::{resolve, resolve_module, resolve_modules};
use crate::domain::{Severity, Topology};

fn factory_hosts(topology: &Topology) -> Vec<&str> {
    let factory = &topology.factories[topology.factories.find("m!f").unwrap()];
    let servers = factory.servers.iter().map(|&id| &*topology.servers[id].name);
    servers.chain(factory.jms_servers.iter().map(|&id| &*topology.jms_servers[id].name)).collect()
}

#[test]
fn tgt_05_a_subdeployment_lies_within_its_module() {
    let aimed = |module: &str, subdeployment: &str| {
        resolve_modules(&format!(
            "{{name: m, targets: {module}, subdeployments: [{{name: sub, targets: {subdeployment}}}]}}"
        ))
    };
    aimed("[c1]", "[jms1, ms2, c1]").is_valid();
    for outside in ["[jms2]", "[ms2]", "[c1]", "[jms1, jms4]"] {
        aimed("[ms1]", outside).has_errors(&["TGT-5 sub"]);
    }
}

#[test]
fn tgt_05_a_module_targets_servers_or_clusters() {
    resolve_modules("{name: m, targets: [jms1]}").has_errors(&["TGT-5 m"]);
    let untargeted = resolve_modules("{name: m, distributedQueues: [{name: d, jndiName: d}]}");
    assert!(untargeted.is_valid().member_names().is_empty());
    assert!(untargeted.listed(Severity::Warning).contains(&"TGT-5 m".to_owned()));
}

#[test]
fn tgt_06_default_targeting_follows_the_module() {
    let topology = resolve_module("connectionFactories: [{name: f}], distributedQueues: [{name: d}]");
    assert_eq!(factory_hosts(topology.is_valid()), ["ms1", "ms2"]);
    assert_eq!(topology.member_names(), ["jms1@d", "jms2@d"]);
}

#[test]
fn tgt_06_advanced_targeting_follows_the_subdeployment() {
    let topology = resolve_module(
        "connectionFactories: [{name: f, subdeployment: one}], distributedQueues: [{name: d, subdeployment: two}]",
    );
    assert_eq!(factory_hosts(topology.is_valid()), ["jms1"]);
    assert_eq!(topology.member_names(), ["jms2@d"]);
    resolve_module("connectionFactories: [{name: f, subdeployment: three}]").has_errors(&["TGT-6 f"]);
}

#[test]
fn tgt_15_a_resource_cannot_have_both_targetings() {
    let topology = resolve_module(
        "connectionFactories: [{name: f, jndiName: f, subdeployment: one, defaultTargetingEnabled: true}]",
    );
    assert!(topology.has_errors(&["TGT-15 f"]).findings[0].message.contains("045110"));
    assert_eq!(topology.factories.find("m!f"), None);
    for kind in ["distributedQueues", "safImportedDestinations", "foreignServers"] {
        resolve_module(&format!("{kind}: [{{name: one, subdeployment: one, defaultTargetingEnabled: true}}]"))
            .has_errors(&["TGT-15 one"]);
        resolve_module(&format!("{kind}: [{{name: one, subdeployment: one}}]")).is_valid();
    }
}

#[test]
fn red_06_an_error_destination_cannot_assemble_the_parts_that_it_is_given() {
    let from = |policy: &str| {
        resolve_module(&format!(
            "distributedQueues: [{{name: d, jndiName: d, errorDestination: e, unitOfWorkHandlingPolicy: {policy}}},
                                 {{name: e, jndiName: e, unitOfWorkHandlingPolicy: SingleMessageDelivery}}]"
        ))
    };
    from("SingleMessageDelivery").has_errors(&["RED-6 d"]);
    assert_eq!(from("PassThrough").is_valid().listed(Severity::Warning), ["RED-6 d"]);
}

#[test]
fn a_foreign_destination_needs_both_its_names() {
    let topology = resolve_module("foreignServers: [{name: f}], foreignDestinations: [{name: d, foreignServer: f}]");
    let lacking: Vec<_> = topology.is_valid().findings.iter().filter_map(|finding| finding.attribute).collect();
    assert_eq!(lacking, ["localJNDIName", "remoteJNDIName"]);
}

#[test]
fn tgt_07_a_plain_destination_needs_exactly_one_jms_server() {
    let topology = resolve_module("queues: [{name: q, subdeployment: two}]");
    assert_eq!(&*topology.jms_servers[topology.is_valid().member_keyed("m!q").jms_server].name, "jms2");
    resolve_module("queues: [{name: q}], topics: [{name: t, subdeployment: both}]").has_errors(&["TGT-7 q", "TGT-7 t"]);
    for targets in ["[ms1]", "[c1]", "[]"] {
        let module = format!("name: m, targets: [c1], subdeployments: [{{name: s, targets: {targets}}}]");
        resolve_modules(&format!("{{{module}, queues: [{{name: q, subdeployment: s}}]}}")).has_errors(&["TGT-7 q"]);
    }
}

#[test]
fn tgt_08_a_uniform_destination_has_a_member_on_each_covered_jms_server() {
    let topology = resolve(
        "jmsServers: [{name: b, target: ms1}, {name: a, target: ms1}, {name: c, target: ms2}, {name: far, target: ms3}],
         modules: [{name: m, targets: [c1], subdeployments: [{name: s, targets: [a, ms1]}],
                    distributedQueues: [{name: all}, {name: near, subdeployment: s}]}]",
    );
    assert_eq!(topology.is_valid().member_names(), ["b@all", "a@all", "c@all", "b@near", "a@near"]);
}

#[test]
fn tgt_08_a_weighted_destination_lists_existing_ones() {
    let queues = "queues: [{name: a, subdeployment: one}, {name: b, subdeployment: two}]";
    let topology = resolve_module(&format!("{queues}, distributedQueues: [{{name: d, members: {{b: 2, a: 1}}}}]"));
    let members = topology.distributed[topology.distributed.ids()[0]].members.iter();
    let members: Vec<_> = members.map(|it| (&*topology.members[it.member].name, it.weight)).collect();
    assert_eq!(members, [("b", 2), ("a", 1)]);
    assert_eq!(topology.is_valid().member_names(), ["a", "b"]);
    resolve_module(&format!("{queues}, distributedTopics: [{{name: d, members: [a]}}]")).has_errors(&["LB-3 d"]);
}

#[test]
fn tgt_08_having_no_members_is_a_warning() {
    let topology = resolve("modules: [{name: m, targets: [c1], distributedQueues: [{name: d, jndiName: d}]}]");
    assert_eq!(topology.is_valid().listed(Severity::Warning), ["TGT-8 d"]);
    assert_eq!(topology.scope_binding("d"), topology.scope_named("c1"));
}

#[test]
fn tgt_09_a_distributed_destination_cannot_span_clusters() {
    let on =
        |targets: &str| resolve_modules(&format!("{{name: m, targets: {targets}, distributedQueues: [{{name: d}}]}}"));
    on("[c1, c2]").has_errors(&["TGT-9 d"]);
    on("[ms1, solo]").has_errors(&["TGT-9 d"]);
    assert_eq!(on("[solo]").is_valid().member_names(), ["jms4@d"]);
    resolve_modules(
        "{name: m, targets: [c1, c2], subdeployments: [{name: a, targets: [jms1]}, {name: b, targets: [jms3]}],
          queues: [{name: a, subdeployment: a}, {name: b, subdeployment: b}], distributedQueues: [{name: d, members: [a, b]}]}",
    )
    .has_errors(&["TGT-9 d"]);
}

#[test]
fn red_06_a_plain_error_destination_is_another_on_the_same_jms_server() {
    let erring_to = |error: &str| {
        resolve_module(&format!(
            "queues: [{{name: q, subdeployment: one, errorDestination: {error}}}, {{name: far, subdeployment: two}}],
             topics: [{{name: near, subdeployment: one}}], distributedQueues: [{{name: d, subdeployment: one}}]"
        ))
    };
    let topology = erring_to("near");
    assert_eq!(topology.is_valid().member_keyed("m!q").error_member, topology.members.find("m!near"));
    for unfit in ["q", "far", "d"] {
        erring_to(unfit).has_errors(&["RED-6 q"]);
    }
}

#[test]
fn red_06_a_uniform_error_destination_has_the_same_kind_and_subdeployment() {
    let erring_to = |error: &str| {
        resolve_module(&format!(
            "distributedQueues: [{{name: d, subdeployment: both, errorDestination: {error}}},
                                 {{name: dead, subdeployment: both}}, {{name: everywhere}}],
             distributedTopics: [{{name: t, subdeployment: both}}], queues: [{{name: q, subdeployment: one}}]"
        ))
    };
    let topology = erring_to("dead");
    assert_eq!(topology.is_valid().member_keyed("m!jms2@d").error_member, topology.members.find("m!jms2@dead"));
    for unfit in ["d", "everywhere", "t", "q"] {
        erring_to(unfit).has_errors(&["RED-6 d"]);
    }
}

#[test]
fn exp_03_redirect_needs_an_error_destination() {
    resolve_module("distributedQueues: [{name: d, expirationPolicy: Redirect}]").has_errors(&["EXP-3 d"]);
    resolve_module("templates: [{name: t, expirationPolicy: Redirect}], distributedQueues: [{name: d, template: t}]")
        .has_errors(&["EXP-3 d"]);
    resolve_module("distributedQueues: [{name: d, expirationPolicy: Redirect, errorDestination: e}, {name: e}]")
        .is_valid();
}

#[test]
fn sort_02_keys_apply_in_list_order_and_the_message_id_comes_last() {
    let sorted_by = |keys: &str| {
        resolve_module(&format!(
            "destinationKeys: [{{name: id}}, {{name: p, property: JMSPriority}}],
             queues: [{{name: q, subdeployment: one, destinationKeys: {keys}}}]"
        ))
    };
    let topology = sorted_by("[p, id]");
    let keys = topology.is_valid().member_keyed("m!q").settings.sort_keys.iter();
    assert_eq!(keys.map(|key| &key.property).collect::<Vec<_>>(), ["JMSPriority", "JMSMessageID"]);
    sorted_by("[id, p]").has_errors(&["SORT-2 q"]);
}

#[test]
fn prod_03_a_template_fills_gaps_and_an_explicit_value_wins() {
    let topology = resolve_module(
        "templates: [{name: t, priority: 9, redeliveryLimit: 3, timeToLive: 50}],
         queues: [{name: q, subdeployment: one, template: t, redeliveryLimit: -1, timeToLive: 7}]",
    );
    let settings = &topology.is_valid().member_keyed("m!q").settings;
    assert_eq!((settings.priority, settings.redelivery_limit, settings.time_to_live_ms), (Some(9), None, Some(7)));
}

#[test]
fn a_placeholder_is_a_warning_and_gives_the_default() {
    let topology = resolve_module("queues: [{name: q, subdeployment: one, priority: '@@PROP:p@@'}]");
    assert_eq!(topology.is_valid().listed(Severity::Warning), ["PROD-1 q"]);
    assert_eq!(topology.member_keyed("m!q").settings.priority, None);
}
