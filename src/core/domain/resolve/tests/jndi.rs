//! The JNDI tree and runtime names.

use super::{resolve_domain, resolve_module, resolve_modules};
use crate::domain::{Address, Binding, Bound, FactorySettings, Severity, Topology, jndi_key};

fn bindings<'a>(topology: &'a Topology, server: &str, name: &str) -> &'a [Binding] {
    topology.scopes[topology.scope_named(server).unwrap()].jndi.get(&jndi_key(name)).map_or(&[], Vec::as_slice)
}

fn holders(topology: &Topology, name: &str) -> Vec<String> {
    bindings(topology, "ms1", name).iter().map(|binding| binding.resource.as_ref().unwrap().name.to_string()).collect()
}

#[test]
fn tgt_10_two_factories_exist_without_configuration_unless_disabled() {
    let topology = resolve_domain("servers: [{name: a}, {name: b, jmsDefaultConnectionFactoriesEnabled: false}]");
    let settings = |name| match bindings(&topology, "a", name)[0].object {
        Bound::Factory(id) => topology.factories[id].settings.clone(),
        other => panic!("{other:?}"),
    };
    let plain = settings("weblogic.jms.ConnectionFactory");
    assert!(plain.load_balancing && plain.server_affinity && !plain.per_jvm && !plain.xa);
    assert_eq!(settings("weblogic.jms.XAConnectionFactory"), FactorySettings { xa: true, ..plain });
    assert!(bindings(&topology, "b", "weblogic.jms.ConnectionFactory").is_empty());
}

#[test]
fn tgt_11_a_name_is_visible_in_its_cluster_or_only_on_its_host() {
    let topology = resolve_module("queues: [{name: q, subdeployment: one, jndiName: jms/q, localJNDIName: here}]");
    assert!(!bindings(&topology, "ms2", "jms/q")[0].local);
    assert!(bindings(&topology, "ms1", "here")[0].local);
    assert!(bindings(&topology, "ms3", "jms/q").is_empty());
}

#[test]
fn tgt_11_a_resource_without_a_name_cannot_be_looked_up() {
    let topology = resolve_module("connectionFactories: [{name: f}], distributedQueues: [{name: d}]");
    assert_eq!(topology.listed(Severity::Warning), ["TGT-11 f", "TGT-11 d"]);
    assert!(["f", "d", "jms1@d"].iter().all(|name| topology.scope_binding(name).is_none()));
}

#[test]
fn tgt_12_a_member_has_its_jms_server_in_front_of_its_names() {
    let topology = resolve_module("distributedQueues: [{name: d, jndiName: ' jms/d '}]");
    let member = topology.members.find("m!jms2@d").unwrap();
    assert_eq!(bindings(&topology, "ms1", "jms2@jms/d")[0].object, Bound::Destination(Address::Member(member)));
    resolve_module("queues: [{name: jms1@d, subdeployment: one}], distributedQueues: [{name: d}]")
        .has_errors(&["TGT-12 d"]);
}

#[test]
fn tgt_12_the_module_is_shown_only_where_members_would_clash() {
    let topology = resolve_modules(
        "{name: a, targets: [c1], distributedQueues: [{name: d}]}, {name: b, targets: [ms1], distributedQueues: [{name: d}]}",
    );
    assert_eq!(topology.is_valid().member_names(), ["a!jms1@d", "jms2@d", "b!jms1@d"]);
}

#[test]
fn tgt_13_the_first_keeps_a_name_and_the_later_fails_once() {
    let topology =
        resolve_module("distributedQueues: [{name: first, jndiName: jms/x}, {name: later, jndiName: jms.x}]");
    assert_eq!(holders(topology.has_errors(&["TGT-13 later"]), "jms/x"), ["first"]);
    resolve_module("connectionFactories: [{name: f, jndiName: weblogic.jms.ConnectionFactory}]")
        .has_errors(&["TGT-13 f"]);
}

#[test]
fn tgt_13_an_earlier_module_keeps_a_name_whatever_the_kinds() {
    let topology = resolve_modules(
        "{name: a, targets: [c1], distributedQueues: [{name: first, jndiName: x}]},
         {name: b, targets: [c1], connectionFactories: [{name: later, jndiName: x}]}",
    );
    assert_eq!(holders(topology.has_errors(&["TGT-13 later"]), "x"), ["first"]);
}

#[test]
fn tgt_13_names_clash_only_where_both_are_visible() {
    resolve_modules(
        "{name: a, targets: [c1], distributedQueues: [{name: d, jndiName: x}]},
         {name: b, targets: [c2], distributedQueues: [{name: d, jndiName: x}]}",
    )
    .is_valid();
    let local_on = |subdeployment: &str| {
        resolve_module(&format!(
            "queues: [{{name: a, subdeployment: one, localJNDIName: x}}, {{name: b, subdeployment: {subdeployment}, localJNDIName: x}}]"
        ))
    };
    assert_eq!(holders(local_on("two").is_valid(), "x"), ["a", "b"]);
    local_on("one").has_errors(&["TGT-13 b"]);
}
