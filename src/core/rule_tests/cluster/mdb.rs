//! MDB: where pools open, how large they are, and how many copies of a topic message they process.
//! With `maxThreads: 1`, a member's consumers are its pools.

use std::collections::{BTreeMap, BTreeSet};

use super::run::EVERYTHING;
use super::{Plan, Run};
use crate::engine::{Holder, Record, StoreWrite};
use crate::rule::Rule;
use crate::sim::{SavedProgress, Simulation};

const PER_APPLICATION: &str = "topicMessagesDistributionMode: One-Copy-Per-Application";
const PER_SERVER: &str = "topicMessagesDistributionMode: One-Copy-Per-Server";
const EVERY_MEMBER: &str = "distributedDestinationConnection: EveryMember";

/// Three members on two servers, and a second cluster of two.
fn on_topic(policy: &str, bean: &str) -> Plan {
    let plan = Plan::cluster(2).add("jmsServer jms3", "target: ms1").second_cluster().topic(policy);
    plan.add("mdb b", &format!("destination: t, maxThreads: 1, {bean}"))
}

#[test]
fn mdb_01_a_bean_cannot_target_a_migratable_target() {
    assert!(Plan::migratable("manual").add("mdb b", "targets: [mt]").0.run().is_err());
}

#[test]
fn mdb_01_a_bean_runs_only_on_its_targets() {
    assert_eq!(Plan::cluster(3).add("mdb b", "targets: [ms1, ms3], maxThreads: 1").start().consumers("q"), [1, 0, 1]);
}

#[test]
fn mdb_01_pools_follow_a_migrating_member() {
    let mut run = Plan::migratable("exactly-once").add("mdb b", "maxThreads: 1, workMs: 10").start();
    assert_eq!(run.connection_hosts(), ["ms1"]);
    assert_eq!(run.send(5, "").until(25).crash("ms1").connection_hosts(), ["ms2"]);
    assert_eq!(run.act("migrate, jmsServer: jms1, to: ms3").connection_hosts(), ["ms3"]);
    assert_eq!((run.until(1000).consumed("b"), run.held("q")), (5, vec![0]));
}

#[test]
fn mdb_01_pools_close_with_a_member_and_reconnect_when_it_is_back() {
    for targets in ["c1", "c2"] {
        let bean = format!("targets: [{targets}], maxThreads: 1, {EVERY_MEMBER}");
        let mut run = Plan::cluster(2).second_cluster().add("mdb b", &bean).start();
        assert_eq!(run.crash("ms1").wait(1000).consumers("q"), [0, if targets == "c1" { 1 } else { 2 }]);
        assert_eq!(run.crash("ms2").boot("ms1").boot("ms2").wait(10_000).consumers("q"), [2, 2]);
    }
}

#[test]
fn mdb_02_local_only_opens_a_pool_for_each_local_member() {
    let mut run = Plan::cluster(2).add("jmsServer jms3", "target: ms1").add("mdb b", "maxThreads: 1").start();
    assert_eq!(run.consumers("q"), [1, 1, 1]);
    assert_eq!(run.send(9, "").deliveries_by_server(), ["ms1: 6", "ms2: 3"]);
}

#[test]
fn mdb_02_every_member_opens_a_pool_on_each_server_for_each_member() {
    assert_eq!(
        Plan::cluster(3).add("mdb b", &format!("maxThreads: 1, {EVERY_MEMBER}")).start().consumers("q"),
        [3, 3, 3]
    );
}

#[test]
fn mdb_02_a_queue_in_another_cluster_always_gets_every_member() {
    let mut run = Plan::cluster(3).second_cluster().add("mdb b", "targets: [c2], maxThreads: 1").start();
    assert_eq!(run.consumers("q"), [2, 2, 2]);
    assert_eq!(run.crash("far1").consumers("q"), [1, 1, 1]);
}

#[test]
fn mdb_03_each_pool_processes_the_lesser_of_its_size_and_16_at_once() {
    for (servers, beans, at_once) in [(1, 1000, 16), (1, 17, 16), (1, 5, 5), (2, 1000, 32)] {
        let mut run = Plan::cluster(servers).add("mdb b", &format!("workMs: 100, maxBeansInFreePool: {beans}")).start();
        run.send(100, "").until(10_000);
        assert_eq!((run.consumer("b").most_at_once, run.consumed("b")), (at_once, 100));
    }
}

#[test]
fn mdb_03_a_container_transaction_that_times_out_redelivers_while_the_bean_works_on() {
    let bean = "containerTransaction: true, transactionTimeoutSeconds: 2, workMs: 3000";
    let mut run = Plan::cluster(1).add("mdb b", bean).start();
    assert_eq!(run.send(1, "").until(1999).consumer("b").delivered, 1);
    let report = run.until(3500).consumer("b");
    assert_eq!((report.delivered, report.most_at_once, report.acknowledged), (2, 2, 0));
}

#[test]
fn mdb_04_the_mode_sets_the_number_of_copies_in_every_layout() {
    for (mode, copies) in [(PER_APPLICATION, 6), (PER_SERVER, 12)] {
        for policy in ["Replicated", "Partitioned"] {
            for place in ["targets: [c1]", EVERY_MEMBER, "targets: [c2]"] {
                for durability in ["NonDurable", "Durable"] {
                    let bean = format!("{mode}, {place}, subscriptionDurability: {durability}");
                    let mut run = on_topic(policy, &bean).set("mdb b", "maxThreads: 3").start();
                    (0..6).for_each(|_| _ = run.send(1, "destination: t"));
                    assert_eq!((run.consumed("b"), run.errors("b")), (copies, vec![]), "{policy}, {bean}");
                }
            }
        }
    }
}

#[test]
fn mdb_04_the_modes_hold_on_a_plain_topic() {
    for (mode, copies) in [(PER_APPLICATION, 4), (PER_SERVER, 8), ("", 8)] {
        let mut run =
            Plan::cluster(2).plain("topic", "news", "jms1").add("mdb b", &format!("destination: news, {mode}")).start();
        assert_eq!(run.send(4, "destination: news").consumed("b"), copies, "{mode}");
    }
}

#[test]
fn mdb_04_compatibility_is_restricted_and_exclusive_whatever_the_factory() {
    let sharing = "clientIdPolicy: Unrestricted, subscriptionSharingPolicy: Sharable";
    let bean = "factory: cf, subscriptionDurability: Durable";
    let mut run = on_topic("Replicated", bean).set("connectionFactory cf", sharing).start();
    run.add("consumer twin", "destination: jms2@t, clientId: b_ms2")
        .add("consumer rival", "factory: near, clientId: b_ms2");
    assert_eq!((run.send(4, "destination: t").consumed("b"), run.consumed("twin")), (8, 4));
    assert_eq!(run.errors("rival"), ["InvalidClientIDException CON-2"]);
}

#[test]
fn mdb_05_compatibility_does_not_connect_to_a_partitioned_topic() {
    let run = on_topic("Partitioned", "").start();
    assert_eq!((run.consumers("t"), run.errors("b")), (vec![0, 0, 0], vec!["JMSException MDB-5".to_owned()]));
}

#[test]
fn mdb_05_compatibility_ignores_every_member_with_a_warning() {
    let mut run = on_topic("Replicated", EVERY_MEMBER).start();
    assert_eq!((run.warnings(), run.consumers("t")), (vec![Rule::MDB_5], vec![1, 1, 0]));
    assert_eq!(run.send(3, "destination: t").deliveries_by_server(), ["ms1: 3", "ms2: 3"]);
}

#[test]
fn mdb_05_compatibility_on_a_remote_topic_works_only_when_non_durable() {
    assert_eq!(on_topic("Replicated", "targets: [c2]").start().send(3, "destination: t").consumed("b"), 6);
    let run = on_topic("Replicated", "targets: [c2], subscriptionDurability: Durable").start();
    assert_eq!((run.consumers("t"), run.errors("b")), (vec![0, 0, 0], vec!["JMSException DT-7".to_owned()]));
}

#[test]
fn mdb_06_one_copy_per_server_on_a_replicated_topic_has_one_pool_on_each_server() {
    let mut run = on_topic("Replicated", PER_SERVER).start();
    assert_eq!(run.consumers("t"), [1, 1, 0]);
    assert_eq!(run.send(3, "destination: t").deliveries_by_server(), ["ms1: 3", "ms2: 3"]);
    let remote = on_topic("Replicated", &format!("{PER_SERVER}, targets: [c2]")).start();
    assert_eq!(remote.consumers("t").iter().sum::<u64>(), 2);
}

#[test]
fn mdb_06_otherwise_each_server_subscribes_on_every_member() {
    for (policy, connection) in [("Replicated", EVERY_MEMBER), ("Partitioned", EVERY_MEMBER), ("Partitioned", "")] {
        let mut run = on_topic(policy, &format!("{PER_SERVER}, {connection}")).start();
        assert_eq!(run.consumers("t"), [2, 2, 2], "{policy}");
        assert_eq!(run.send(3, "destination: t").deliveries_by_server(), ["ms1: 3", "ms2: 3"], "{policy}");
    }
}

#[test]
fn mdb_07_one_copy_per_application_keeps_one_subscription_on_each_member() {
    for (connection, pools) in [("", 1), (EVERY_MEMBER, 2)] {
        let run = on_topic("Partitioned", &format!("{PER_APPLICATION}, {connection}")).start();
        assert_eq!(run.consumers("t"), [pools; 3]);
        let engine = run.simulation.engine();
        let topics = engine.topology().members.iter().filter(|(_, member)| member.is_topic);
        assert_eq!(topics.map(|(id, _)| engine.member_view(id).backlogs.len()).collect::<Vec<_>>(), [1, 1, 1]);
    }
}

#[test]
fn mdb_07_copies_forwarded_after_an_outage_are_filtered_out_too() {
    let mut run = on_topic("Replicated", &format!("{PER_APPLICATION}, subscriptionDurability: Durable")).start();
    run.crash("ms2").send(4, "destination: t").boot("ms2").wait(5000);
    assert_eq!((run.received("t"), run.consumed("b")), (vec![4, 4, 4], 4));
}

#[test]
fn mdb_08_a_member_that_migrates_away_from_the_bean_goes_unserved() {
    for (connection, consumed) in [("", 0), (EVERY_MEMBER, 3)] {
        let bean = format!(
            "destination: t, targets: [ms1, ms2], subscriptionDurability: Durable, {PER_APPLICATION}, {connection}"
        );
        let mut run = Plan::migratable("manual").topic("Partitioned").add("mdb b", &bean).start();
        assert_eq!(
            run.act("migrate, jmsServer: jms1, to: ms3").send(3, "destination: t").wait(5000).consumed("b"),
            consumed
        );
        assert_eq!(run.act("migrate, jmsServer: jms1, to: ms2").consumed("b"), 3);
    }
}

/// Each distinct durable subscription as `client id/name`.
fn durable_subscriptions(run: &Run) -> Vec<String> {
    let named = run.simulation.engine().records().into_iter().filter_map(|record| {
        let Holder::Durable { name, client_id, .. } = &record.key.backlog_key.holder else { return None };
        Some(format!("{}/{name}", client_id.as_deref().unwrap_or_default()))
    });
    named.collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn ejb_06_the_client_id_starts_from_the_bean_s_own_else_the_factory_s_else_its_name() {
    for (bean, expected) in [
        (PER_APPLICATION.to_owned(), &["b/b"][..]),
        (format!("{PER_APPLICATION}, factory: cf"), &["app/b"]),
        (format!("{PER_APPLICATION}, factory: cf, jmsClientId: own, subscriptionName: news"), &["own/news"]),
        (PER_SERVER.to_owned(), &["b_domain_ms1/b", "b_domain_ms2/b"]),
        ("jmsClientId: own".to_owned(), &["own_ms1/b", "own_ms2/b"]),
    ] {
        let plan = on_topic("Replicated", &format!("subscriptionDurability: Durable, {bean}"));
        let run = plan.set("connectionFactory cf", "clientId: app").start();
        assert_eq!(durable_subscriptions(&run), expected, "{bean}");
    }
}

#[test]
fn ejb_06_a_non_durable_compatibility_bean_sets_no_client_id() {
    let mut run = on_topic("Replicated", "").start();
    run.add("consumer one", "factory: near, clientId: b").add("consumer other", "factory: near, clientId: b_ms1");
    assert_eq!([run.errors("one"), run.errors("other")].concat(), [""; 0]);
}

#[test]
fn more_pools_or_listeners_than_the_limit_are_refused_before_any_opens() {
    let cluster = |size: u64| {
        Plan::servers(0).set("cluster c1", &format!("dynamicClusterSize: {size}")).add("jmsServer jms", "target: c1")
    };
    let refusals = |plan: Plan| {
        let simulation = Simulation::new(plan.scenario(), Default::default());
        simulation.topology().errors().map(|finding| finding.message.clone()).collect::<Vec<_>>()
    };
    let refused = refusals(cluster(800).add("mdb b", EVERY_MEMBER));
    assert!(refused[0].contains("640000 pools") && refused[0].contains("10000 pools and 200000 listeners"));
    assert_eq!(refusals(cluster(201).add("mdb b", "maxThreads: 1000")).len(), 1);
    assert_eq!(refusals(cluster(71).add("mdb a", EVERY_MEMBER).add("mdb b", EVERY_MEMBER)).len(), 1);
    assert_eq!(refusals(cluster(100).add("mdb b", EVERY_MEMBER)), [""; 0]);
    assert_eq!(refusals(cluster(800).add("mdb b", "")), [""; 0]);
}

#[test]
fn mdb_09_a_container_transaction_needs_a_factory_with_xa() {
    let mut run = Plan::cluster(1).add("mdb b", "factory: cf, containerTransaction: true").start();
    assert_eq!((run.send(1, "").consumer("b").delivered, run.warnings()), (0, vec![Rule::MDB_9]));
    assert_eq!((run.errors("b"), run.log("XA enabled").len()), (vec!["JMSException MDB-9".to_owned()], 1));
    run.set("connectionFactory cf", "xaConnectionFactoryEnabled: true").wait(1000);
    assert_eq!((run.consumed("b"), run.warnings()), (1, vec![]));
}

#[test]
fn a_bean_that_cannot_connect_tries_again_at_every_kind_of_edit() {
    let plan = Plan::cluster(1).add("mdb b", "factory: cf, containerTransaction: true").add("consumer c", "");
    let edits = [
        "set, kind: consumer, name: c, attributes: {workMs: 7}",
        "set, kind: distributedQueue, name: q, attributes: {redeliveryLimit: 7}",
        "add, kind: quota, name: unused",
    ];
    for edit in edits {
        let mut run = plan.clone().at(10, edit).start();
        let mut attempts = |at_ms| run.until(at_ms).simulation.report().errors[0].count;
        assert_eq!(attempts(9) + 1, attempts(10), "{edit}");
    }
}

#[test]
fn ejb_04_a_bean_s_default_factory_is_its_own_and_has_xa() {
    let mut run = Plan::cluster(1).add("mdb b", "containerTransaction: true").start();
    let engine = run.simulation.engine();
    let factory = &engine.topology().factories[engine.factory_of(crate::engine::AppId(0)).unwrap()];
    assert_eq!(&*factory.name, "weblogic.jms.MessageDrivenBeanConnectionFactory");
    assert_eq!((run.send(1, "").consumed("b"), run.warnings()), (1, vec![]));
}

#[test]
fn tx_06_the_factory_s_timeout_leaves_a_container_transaction_alone() {
    let plan = Plan::cluster(1).set("connectionFactory cf", "xaConnectionFactoryEnabled: true, transactionTimeout: 1");
    let mut run = plan.add("mdb b", "factory: cf, containerTransaction: true, workMs: 2000").start();
    assert_eq!(run.send(1, "").until(2000).consumed("b"), 1);
}

#[test]
fn ejb_06_subscriptions_stored_under_a_bean_s_former_client_id_keep_their_messages() {
    for (bean, now, formerly, copies) in [
        ("topicMessagesDistributionMode: One-Copy-Per-Server", "b_domain_ms", "b_ms", 6),
        ("topicMessagesDistributionMode: One-Copy-Per-Application, factory: cf", "app\"", "b\"", 3),
        ("factory: cf", "app_ms", "b_ms", 6),
    ] {
        let plan = Plan::cluster(2).plain("topic", "news", "jms1").set("connectionFactory cf", "clientId: app");
        let mut run = plan.add("mdb b", &format!("destination: news, subscriptionDurability: Durable, {bean}")).start();
        run.act("stopClient, client: b").send(3, "destination: news, factory: near");
        let (old, records) = (&run.simulation, run.simulation.engine().records());
        let saved = serde_json::to_string(&(old.progress(), &records)).unwrap();
        let saved = saved.replace(",\"hasFormerClientIds\":false", "").replace(now, formerly);
        let (progress, former): (SavedProgress, Vec<Record>) = serde_json::from_str(&saved).unwrap();
        assert_ne!(former, records);

        let mut store: BTreeMap<_, _> = former.iter().map(|record| (record.key.clone(), record.clone())).collect();
        let deployed = old.deployed_model().map(|model| (**model).clone());
        let (resumed, strays) = Simulation::resume(old.scenario().clone(), deployed, &progress, former, EVERYTHING);
        run.simulation = resumed;
        for write in run.simulation.take_writes() {
            match write {
                StoreWrite::Add(record) | StoreWrite::Update(record) => store.insert(record.key.clone(), record),
                StoreWrite::Remove(key) => store.remove(&key),
            };
        }
        assert_eq!((store.into_values().collect::<Vec<_>>(), strays), (records, vec![]), "{bean}");
        assert_eq!((run.act("startClient, client: b").consumed("b"), run.held("news")), (copies, vec![0]), "{bean}");
    }
}
