//! TGT at run time: stores and JNDI lookups. What resolution refuses is tested beside the resolver.

use super::Plan;
use crate::engine::Loss;

#[test]
fn tgt_04_without_a_store_only_non_persistent_sends_succeed() {
    let mut run = Plan::cluster(1).set("jmsServer jms1", "storeEnabled: false").start();
    run.send(2, "").send(3, "deliveryMode: Non-Persistent");
    assert_eq!((run.sent_and_failed("p1"), run.sent_and_failed("p2")), ((0, 2), (3, 0)));
    assert_eq!(run.errors("p1"), ["JMSException TGT-4"]);
}

#[test]
fn tgt_04_a_downgraded_message_is_non_persistent() {
    let mut run =
        Plan::cluster(1).set("jmsServer jms1", "storeEnabled: false, allowsPersistentDowngrade: true").start();
    run.send(2, "").add("consumer c", "selector: \"JMSDeliveryMode = 'NON_PERSISTENT'\"").act("stopClient, client: c");
    assert_eq!(run.consumed("c"), 2);
    run.send(3, "").crash("ms1").boot("ms1");
    assert_eq!((run.held("q"), run.lost(Loss::NotPersistent)), (vec![0], 3));
}

#[test]
fn tgt_04_downgrade_does_nothing_where_there_is_a_store() {
    let mut run = Plan::cluster(1).set("jmsServer jms1", "allowsPersistentDowngrade: true").start();
    assert_eq!(run.send(2, "").crash("ms1").boot("ms1").held("q"), [2]);
}

#[test]
fn tgt_08_a_send_to_a_destination_without_members_fails() {
    let mut run = Plan::servers(2).start();
    assert_eq!(run.send(1, "").errors("p1"), ["JMSException TGT-8"]);
}

#[test]
fn tgt_10_both_default_factories_work_at_once_with_affinity_on() {
    let mut run = Plan::cluster(2).start();
    run.send(4, "factory: weblogic.jms.ConnectionFactory")
        .send(2, "factory: weblogic.jms.XAConnectionFactory, server: ms2");
    assert_eq!(run.received("q"), [4, 2]);
}

#[test]
fn tgt_10_a_server_that_disables_the_default_factories_hosts_none_of_their_connections() {
    let mut run = Plan::cluster(2).set("server ms1", "jmsDefaultConnectionFactoriesEnabled: false").start();
    assert_eq!(run.send(3, "factory: weblogic.jms.ConnectionFactory").received("q"), [0, 3]);
    run.crash("ms2").send(1, "factory: weblogic.jms.ConnectionFactory");
    assert_eq!(run.errors("p2"), ["NameNotFoundException HA-1"]);
}

#[test]
fn tgt_11_a_jndi_name_reaches_across_its_cluster_and_no_further() {
    let mut run = Plan::cluster(2).plain("queue", "a", "jms1").second_cluster().start();
    run.send(1, "destination: a, server: ms2")
        .send(1, "destination: a, server: far1, factory: weblogic.jms.ConnectionFactory");
    assert_eq!(run.received("a"), [1]);
    assert_eq!(run.errors("p2"), ["NameNotFoundException TGT-11"]);
}

#[test]
fn tgt_11_a_local_name_is_seen_only_on_the_host_and_moves_with_it() {
    let plan =
        Plan::migratable("manual").plain("queue", "a", "jms1").set("queue a", "jndiName: null, localJNDIName: here");
    let mut run = plan.start();
    run.send(1, "destination: here").send(1, "destination: here, server: ms2").act("migrate, jmsServer: jms1, to: ms2");
    run.send(1, "destination: here").send(1, "destination: here, server: ms2");
    assert_eq!(["p1", "p2", "p3", "p4"].map(|name| run.sent_and_failed(name).0), [1, 0, 0, 1]);
}

#[test]
fn tgt_11_the_configured_name_is_no_jndi_name() {
    let mut run = Plan::cluster(1).set("distributedQueue q", "jndiName: null").start();
    assert_eq!(run.send(1, "").errors("p1"), ["NameNotFoundException TGT-11"]);
}

#[test]
fn tgt_12_a_member_has_a_jndi_name_while_it_runs() {
    let mut run = Plan::cluster(2).start();
    run.send(2, "destination: jms2@q")
        .crash("ms2")
        .send(1, "destination: jms2@q")
        .boot("ms2")
        .send(1, "destination: jms2@q");
    assert_eq!(run.received("q"), [0, 3]);
    assert_eq!(run.errors("p2"), ["NameNotFoundException HA-1"]);
}

#[test]
fn tgt_13_two_clusters_may_bind_the_same_name() {
    let plan =
        Plan::cluster(1).second_cluster().add("jmsServer other", "target: far1").add("module n", "targets: [c2]");
    let mut run = plan.add("distributedQueue n!r", "jndiName: q").start();
    run.send(1, "").send(2, "server: far2, factory: weblogic.jms.ConnectionFactory");
    assert_eq!((run.received("q"), run.received("r")), (vec![1], vec![2]));
}

#[test]
fn quo_08_dynamic_servers_have_their_cluster_s_max_message_size() {
    let plan = Plan::servers(0).set("cluster c1", "dynamicClusterSize: 1, serverNamePrefix: ms, maxMessageSize: 5000");
    let mut run = plan.add("jmsServer jms", "target: c1").start();
    run.send(1, "bodyBytes: 5000").send(1, "bodyBytes: 5001");
    assert_eq!((run.held("q"), run.errors("p2")), (vec![1], vec!["JMSException QUO-8".to_owned()]));
}
