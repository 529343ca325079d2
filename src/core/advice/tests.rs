//! For each check: its trial shows the failure that the rule predicts, and its fix ends it.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::json;

use super::proof::{adviser, mended, prove, prove_all};
use super::{cautions, checks, reconnects};
use crate::domain::{Kind, ResourceKey};
use crate::engine::Interest;
use crate::rule_tests::Plan;
use crate::scenario::file::GapKind;
use crate::scenario::{EXAMPLES, Edit, Scenario};
use crate::seeded::each_seed;
use crate::sim::{Report, Simulation};
use crate::weblogic::ExportFormat;
use crate::weblogic::tests::{import, real_files};

fn raises(plan: &Plan, code: &str) -> bool {
    adviser(&plan.0).advice.iter().any(|advice| advice.check.code == code)
}

/// What `measure` gives for the trial of the first such advice, before and after its fix.
fn tried<T>(plan: Plan, code: &str, measure: impl Fn(&Report) -> T) -> (T, T) {
    let before = adviser(&plan.0);
    let advice = before.advice.iter().find(|advice| advice.check.code == code).expect("it is raised");
    mended(&plan.0, &before, advice).expect("it has a fix");
    prove(&before, advice).each_ref().map(measure).into()
}

/// The domain after the fix of the first such advice, and that fix's cautions.
fn fixed(scenario: &Scenario, code: &str) -> (Scenario, String) {
    let before = adviser(scenario);
    let advice = before.advice.iter().find(|advice| advice.check.code == code).expect("it is raised");
    (mended(scenario, &before, advice).unwrap().0, cautions(&before.fix(advice).unwrap()).collect())
}

fn value(scenario: &Scenario, kind: Kind, name: &str, attribute: &str) -> serde_json::Value {
    let values = &scenario.model.get(&ResourceKey::new(kind, name)).unwrap().attributes;
    values.get(kind.attribute(attribute).unwrap()).cloned().into()
}

fn received(report: &Report) -> Vec<u64> {
    report.destinations.values().map(|destination| destination.received).collect()
}

fn held(report: &Report) -> Vec<u64> {
    report.destinations.values().map(|destination| destination.current + destination.pending).collect()
}

fn acknowledged(name: &'static str) -> impl Fn(&Report) -> u64 {
    move |report| report.consumers[name].acknowledged
}

fn queue(attributes: &str) -> Plan {
    Plan::cluster(1).set("distributedQueue q", attributes)
}

#[test]
fn lb_04_members_without_a_consumer_keep_their_messages() {
    let plan = Plan::cluster(3).add("consumer c", "");
    assert_eq!(tried(plan, "member-without-consumer", held), (vec![0, 5, 5], vec![0, 0, 0]));
    assert!(!raises(&Plan::cluster(3).add("mdb b", ""), "member-without-consumer"));
}

#[test]
fn lb_08_affinity_skews_unless_producers_cover_every_server() {
    assert_eq!(tried(Plan::cluster(3), "affinity-skew", received), (vec![60, 0, 0], vec![20, 20, 20]));
    let one = Plan::cluster(2).add("producer p", "factory: near, count: 1");
    assert!(raises(&one, "affinity-skew"));
    assert!(!raises(&one.add("producer r", "factory: near, server: ms2, count: 1"), "affinity-skew"));
    assert!(!raises(&Plan::cluster(1), "affinity-skew"));
}

#[test]
fn lb_18_a_fixed_factory_reaches_its_running_producer() {
    let plan = Plan::cluster(2).add("producer p", "factory: near, count: 30, everyMs: 100");
    let mut run = Simulation::new(plan.scenario(), Interest::default());
    run.advance(950, u64::MAX);
    run.revise(Rc::new(fixed(&plan.0, "affinity-skew").0));
    let near = ResourceKey::in_module(Kind::ConnectionFactory, "m", "near");
    for command in reconnects(&run, &[Edit::set(&near, serde_json::json!({ "serverAffinityEnabled": false }))]) {
        run.apply(&command).unwrap();
    }
    run.advance(5000, u64::MAX);
    assert_eq!(received(&run.report()), [20, 10]);
}

#[test]
fn tgt_10_a_default_factory_skews() {
    let plan = Plan::cluster(2).add("producer p", "factory: weblogic.jms.ConnectionFactory, count: 10");
    assert_eq!(tried(plan, "default-factory-skew", received), (vec![60, 0], vec![30, 30]));
}

#[test]
fn lb_05_without_load_balancing_one_member_gets_all() {
    let plan = Plan::cluster(2).set("connectionFactory cf", "loadBalancingEnabled: false");
    assert_eq!(tried(plan, "load-balancing-off", received), (vec![60, 0], vec![30, 30]));
}

#[test]
fn tgt_08_default_targeting_takes_every_jms_server() {
    let plan = Plan::cluster(2).add("jmsServer audit", "target: ms1");
    assert_eq!(tried(plan, "unintended-members", received), (vec![20, 20, 20], vec![30, 30]));
    assert!(!raises(&Plan::cluster(2), "unintended-members"));
}

#[test]
fn mdb_04_one_copy_per_server_duplicates() {
    for mode in ["One-Copy-Per-Server", "Compatibility"] {
        let plan = Plan::cluster(2)
            .topic("Replicated")
            .add("mdb b", &format!("destination: t, topicMessagesDistributionMode: {mode}"));
        assert_eq!(tried(plan, "mdb-duplicates", acknowledged("b")), (20, 10));
    }
    assert!(!raises(&Plan::cluster(2).add("mdb b", ""), "mdb-duplicates"));
}

#[test]
fn dt_04_a_subscriber_hears_one_partition() {
    let plan = Plan::cluster(3).topic("Partitioned").add("consumer c", "destination: t");
    assert_eq!(tried(plan, "partitioned-subscriber", acknowledged("c")), (4, 12));
}

#[test]
fn dt_08_a_restricted_id_refuses_the_second_client() {
    let plan = Plan::cluster(1).set("connectionFactory cf", "clientId: app");
    assert_eq!(tried(plan.clone(), "restricted-client-id", acknowledged("first")), (0, 10));
    assert!(!raises(&plan.add("consumer c", ""), "restricted-client-id"));
}

#[test]
fn red_03_without_a_limit_poison_stays() {
    assert_eq!(tried(Plan::cluster(1), "no-redelivery-limit", held), (vec![1], vec![0, 1]));
}

#[test]
fn red_05_without_an_error_destination_it_is_deleted() {
    assert_eq!(tried(queue("redeliveryLimit: 2"), "no-error-destination", held), (vec![0], vec![0, 1]));
    let plain = Plan::cluster(1).plain("queue", "one", "jms1").set("queue one", "redeliveryLimit: 0");
    assert_eq!(tried(plain, "no-error-destination", |report| report.ledger["movedToError"]), (0, 1));
}

#[test]
fn red_01_without_a_delay_a_short_outage_exhausts_a_message() {
    assert_eq!(tried(queue("redeliveryLimit: 3"), "no-redelivery-delay", acknowledged("victim")), (0, 1));
}

#[test]
fn exp_01_discard_leaves_no_trace() {
    assert_eq!(tried(queue("timeToLive: 2000"), "silent-expiry", held), (vec![0], vec![0, 5]));
}

#[test]
fn prod_04_a_short_life_ends_before_delivery() {
    assert_eq!(
        tried(queue("timeToLive: 1000, timeToDeliver: 1000"), "expires-unseen", acknowledged("receiver")),
        (0, 5)
    );
}

#[test]
fn pause_04_nothing_passes_a_destination_that_starts_paused() {
    for operation in ["production", "insertion", "consumption"] {
        let plan = queue(&format!("{operation}PausedAtStartup: true"));
        assert_eq!(tried(plan, "paused-at-startup", acknowledged("receiver")), (0, 5));
    }
}

#[test]
fn quo_02_without_a_quota_the_backlog_has_no_end() {
    // Ten producers, one send a millisecond from 10 ms through 12,000 ms.
    assert_eq!(tried(Plan::cluster(1), "no-quota", held), (vec![119_910], vec![100_000]));
    let limited = Plan::cluster(1).add("quota m!cap", "messagesMaximum: 5").set("distributedQueue q", "quota: cap");
    assert!(!raises(&limited, "no-quota"));
}

#[test]
fn flow_05_a_deep_pipeline_starves_the_second_listener() {
    let plan = Plan::cluster(1).set("connectionFactory cf", "messagesMaximum: -1");
    assert_eq!(tried(plan, "deep-pipeline", acknowledged("fast")), (0, 19));
}

#[test]
fn ha_01_messages_are_stranded_unless_their_store_migrates() {
    let without_store = Plan::servers(2).add("jmsServer jms", "target: c1");
    let without_leasing = Plan::cluster(2).set("cluster c1", "migrationBasis: none");
    for plan in [Plan::cluster(2), Plan::cluster_targeted(2, ""), without_store, without_leasing] {
        assert_eq!(tried(plan, "store-cannot-migrate", |report| report.ledger["stranded"]), (10, 0));
    }
    assert!(!raises(&Plan::cluster(1), "store-cannot-migrate"));
}

#[test]
fn ha_01_a_destination_on_one_server_refuses_every_send_and_the_advice_tells_that_server_apart() {
    let plan = Plan::cluster(2).plain("queue", "one", "jms1");
    assert_eq!(tried(plan.clone(), "crash-refuses-sends", |report| report.ledger["failed"]), (10, 0));
    let advice = adviser(&plan.0).advice;
    let said = |code| Vec::from_iter(advice.iter().filter(|it| it.check.code == code).map(|it| &*it.finding.message));
    assert_eq!(said("crash-refuses-sends").len(), 1);
    let stranded = [
        "When ms1 crashes, the persistent messages of 2 destinations are stranded there until it is back. One of them refuses every send meanwhile.",
        "When ms2 crashes, the persistent messages of 1 destination are stranded there until it is back.",
    ];
    assert_eq!(said("store-cannot-migrate"), stranded);
    assert!(!raises(&Plan::cluster(1).plain("queue", "one", "jms1"), "crash-refuses-sends"));
}

#[test]
fn wsm_04_a_server_that_node_manager_restarts_leaves_nothing_stranded() {
    let restarted = Plan::cluster(2).set("server ms1", "startedByNodeManager: true");
    let advice = adviser(&restarted.0).advice;
    let tied = advice.iter().filter(|it| it.check.code == "store-cannot-migrate").map(|it| &*it.finding.resource.name);
    assert_eq!(Vec::from_iter(tied), ["jms2"]);
}

#[test]
fn ha_04_an_automatic_target_with_one_candidate_cannot_migrate() {
    let plan = Plan::cluster(2)
        .add(
            "migratableTarget mt",
            "userPreferredServer: ms1, migrationPolicy: exactly-once, constrainedCandidateServers: [ms1]",
        )
        .add("store s", "target: mt")
        .set("jmsServer jms1", "target: mt, store: s");
    assert_eq!(adviser(&plan.0).advice[0].finding.resource.name.as_ref(), "jms1");
    assert_eq!(tried(plan, "store-cannot-migrate", |report| report.ledger["stranded"]), (10, 0));
}

#[test]
#[ignore = "needs the outside data"]
fn of_the_four_servers_of_chips_the_first_has_six_queues_to_itself() {
    let case = real_files::cases().into_iter().find(|case| case.ends_with("domain-chips")).unwrap();
    let adviser = adviser(&real_files::read(&case).scenario);
    let worst = adviser.groups().next().unwrap();
    assert_eq!(worst[0].check.headline(worst.len()), "6 destinations refuse every send when one server crashes");
    assert!(worst.iter().all(|advice| advice.finding.message.contains("wlserver1")));
}

#[test]
fn ha_04_a_manual_target_stays_down() {
    assert_eq!(tried(Plan::migratable("manual"), "manual-migration", |report| report.ledger["stranded"]), (10, 0));
}

#[test]
fn prod_01_a_crash_loses_what_was_not_stored() {
    let storeless = Plan::cluster(1).set("jmsServer jms1", "storeEnabled: false, allowsPersistentDowngrade: true");
    for plan in [queue("deliveryMode: Non-Persistent"), storeless] {
        assert_eq!(tried(plan, "persistence-off", held), (vec![0], vec![10]));
    }
}

#[test]
fn uoo_06_a_new_member_takes_hashed_units_away() {
    let dynamic = Plan::servers(0).set("cluster c1", "dynamicClusterSize: 2").add("jmsServer jms", "target: c1");
    let ordered = Plan::cluster_targeted(2, "").add("producer p", "unitOfOrder: K, count: 1");
    for plan in [dynamic, ordered] {
        assert_eq!(tried(plan, "hash-unit-of-order", |report| received(report)[2] > 0), (true, false));
    }
}

#[test]
fn lb_12_a_failed_over_member_keeps_its_share() {
    let plan = Plan::cluster_targeted(3, "migrationPolicy: On-Failure");
    assert_eq!(tried(plan, "failover-doubles-load", received), (vec![20, 20, 20], vec![30, 30, 0]));
}

#[test]
fn lb_21_no_skew_is_claimed_where_an_earlier_step_decides() {
    let sender = |plan: Plan, attributes: &str| plan.add("producer p", &format!("count: 6, {attributes}"));
    for (code, factory) in [("default-factory-skew", "weblogic.jms.ConnectionFactory"), ("affinity-skew", "near")] {
        let through = |plan: Plan, more: &str| raises(&sender(plan, &format!("factory: {factory}, {more}")), code);
        assert!(through(Plan::cluster(2), ""));
        assert!(!through(Plan::cluster(2), "unitOfOrder: 'A,B,C'"));
        assert!(!through(Plan::cluster(2), "unitOfWorkSize: 2"));
        assert!(!through(Plan::cluster(2), "destination: jms1@q"));
        // No member is local, or only others have a consumer.
        assert!(!through(Plan::cluster(3).remove("jmsServer jms1"), ""));
        assert!(!through(Plan::cluster(3).add("mdb b", "targets: [ms2, ms3]"), ""));
    }
    let pinning = Plan::cluster(2).set("connectionFactory cf", "loadBalancingEnabled: false");
    assert!(raises(&sender(pinning.clone(), ""), "load-balancing-off"));
    assert!(!raises(&sender(pinning, "unitOfOrder: 'A,B,C'"), "load-balancing-off"));
    assert!(!raises(&Plan::cluster(2).set("connectionFactory near", "defaultUnitOfOrder: .System"), "affinity-skew"));
}

#[test]
fn no_advice_claims_what_another_setting_prevents() {
    assert!(!raises(&Plan::cluster(1).add("producer p", "count: 1, redeliveryLimit: 2"), "no-redelivery-limit"));
    assert!(!raises(
        &Plan::cluster(2).set("distributedQueue q", "deliveryMode: Non-Persistent"),
        "store-cannot-migrate"
    ));
    let deep = Plan::cluster(1).set("connectionFactory cf", "messagesMaximum: -1");
    assert!(!raises(&deep.add("producer p", "count: 1"), "deep-pipeline"));
    let per_jvm = "systemProperties: { weblogic.jms.ProducerLoadBalancingPolicy: Per-JVM }";
    let plan = Plan::cluster_targeted(3, "migrationPolicy: On-Failure");
    let plan = ["ms1", "ms2", "ms3"].iter().fold(plan, |plan, name| plan.set(&format!("server {name}"), per_jvm));
    assert!(!raises(&plan, "failover-doubles-load"));
}

#[test]
fn red_05_the_error_destination_of_a_topic_keeps_its_messages() {
    let no_queue = || Plan::cluster(2).remove("distributedQueue q");
    for policy in ["Partitioned", "Replicated"] {
        let plan = no_queue().topic(policy).set("distributedTopic t", "redeliveryLimit: 1, redeliveryDelay: 60000");
        assert_eq!(tried(plan.clone(), "no-error-destination", |report| report.ledger["consumed"]), (0, 1));
        let (after, cautions) = fixed(&plan.0, "no-error-destination");
        assert!(cautions.contains("arrive later") && cautions.contains("deploy such a reader"), "{cautions}");
        assert!(!raises(&Plan(after.clone()), "unread-error-topic"));
        let unread = Plan(after).remove("mdb t-errors-reader");
        assert_eq!(tried(unread, "unread-error-topic", |report| report.ledger["consumed"]), (0, 1));
    }
    let plain = no_queue().plain("topic", "news", "jms1").set("topic news", "redeliveryLimit: 0");
    assert_eq!(
        tried(plain, "no-error-destination", |report| report
            .destinations
            .get("news-errors")
            .map_or(0, |queue| queue.current)),
        (0, 1)
    );
}

#[test]
fn a_trial_needs_no_jndi_name_and_is_not_hidden_by_other_mistakes() {
    let paused = "jndiName: null, consumptionPausedAtStartup: true, productionPausedAtStartup: true";
    let plan = Plan::cluster(2).set("distributedQueue q", &format!("{paused}, timeToLive: 500, timeToDeliver: 900"));
    let plan =
        plan.set("jmsServer jms1", "insertionPausedAtStartup: true, messagesMaximum: 99, expirationScanInterval: 0");
    prove_all(&plan.set("jmsServer jms2", "messagesMaximum: 99").0);
}

#[test]
fn ha_07_the_migration_fix_takes_the_existing_target_and_brings_leasing_and_a_shared_folder() {
    let plan = Plan::cluster(2)
        .set("cluster c1", "migrationBasis: none")
        .add("migratableTarget mt", "userPreferredServer: ms1")
        .add("store s", "target: ms1, directory: stores/one")
        .set("jmsServer jms1", "store: s");
    let (after, cautions) = fixed(&plan.0, "store-cannot-migrate");
    assert_eq!(after.model.of_kind(Kind::MigratableTarget).count(), 1);
    assert_eq!(value(&after, Kind::JmsServer, "jms1", "target"), "mt");
    assert_eq!(value(&after, Kind::MigratableTarget, "mt", "migrationPolicy"), "failure-recovery");
    assert_eq!(value(&after, Kind::Store, "s", "directory"), "@@PROP:sharedFolder@@/s");
    assert_eq!(value(&after, Kind::Cluster, "c1", "dataSourceForAutomaticMigration"), "@@PROP:leasingDataSource@@");
    assert!(cautions.contains("move its files") && cautions.contains("non-XA"), "{cautions}");

    let ready = plan.set("cluster c1", "migrationBasis: consensus").set("store s", "directory: /nfs/one");
    let (after, cautions) = fixed(&ready.0, "store-cannot-migrate");
    assert_eq!((value(&after, Kind::Store, "s", "directory"), cautions), (json!("/nfs/one"), String::new()));
}

#[test]
fn stand_ins_and_sample_clients_get_no_advice() {
    let advised = |content: &str| {
        let mut read = import(&[("m-jms.xml", format!("<weblogic-jms>{content}</weblogic-jms>"))]);
        read.add_demo();
        let advice = adviser(&read.scenario).advice;
        advice
            .iter()
            .map(|advice| format!("{} {}", advice.check.code, advice.finding.resource.name))
            .collect::<Vec<_>>()
    };
    let queue = |more| {
        format!("<uniform-distributed-queue name='q'><jndi-name>q</jndi-name>{more}</uniform-distributed-queue>")
    };
    assert_eq!(advised(&queue("")), ["no-redelivery-limit q"]);
    assert_eq!(advised(&queue("<template>elsewhere</template>")), [""; 0]);
    assert_eq!(advised("<connection-factory name='f'><jndi-name>f</jndi-name></connection-factory>"), [""; 0]);
}

#[test]
fn sample_clients_hide_no_advice() {
    let text = "<weblogic-jms>
        <connection-factory name='a'><jndi-name>a</jndi-name></connection-factory>
        <connection-factory name='deep'><jndi-name>b</jndi-name><client-params><messages-maximum>-1</messages-maximum></client-params></connection-factory>
        <connection-factory name='z'><jndi-name>z</jndi-name><client-params><messages-maximum>-1</messages-maximum></client-params></connection-factory>
        <uniform-distributed-topic name='t'><jndi-name>t</jndi-name><delivery-failure-params>
          <redelivery-limit>1</redelivery-limit><error-destination>dead</error-destination></delivery-failure-params></uniform-distributed-topic>
        <uniform-distributed-topic name='dead'><jndi-name>dead</jndi-name></uniform-distributed-topic>
        <uniform-distributed-queue name='q'><jndi-name>q</jndi-name></uniform-distributed-queue>
        <connection-factory name='zz'><jndi-name>zz</jndi-name><client-params><messages-maximum>-1</messages-maximum></client-params></connection-factory>
      </weblogic-jms>";
    let mut read = import(&[("m-jms.xml", text)]);
    read.add_demo();
    let advice = adviser(&read.scenario).advice;
    let count = |code| advice.iter().filter(|advice| advice.check.code == code).count();
    assert_eq!(["deep-pipeline", "unread-error-topic"].map(count), [3, 1]);
}

#[test]
fn an_example_raises_only_the_advice_that_it_teaches_and_accepts_only_what_holds() {
    let mut raised = Vec::new();
    for example in EXAMPLES {
        let (scenario, adviser) = (example.scenario(), adviser(&example.scenario()));
        raised.extend(adviser.groups().map(|group| (example.key, group[0].check.code)));
        assert_eq!(adviser.accepted.len(), scenario.accepted.values().flatten().count(), "{}", example.key);
    }
    let taught = [
        ("one-consumer-two-members", "member-without-consumer"),
        ("mdb-on-a-topic", "mdb-duplicates"),
        ("stranded-messages", "manual-migration"),
    ];
    assert_eq!(raised, taught);
}

#[test]
fn findings_of_one_kind_are_one_group_and_what_loses_messages_comes_first() {
    let adviser = adviser(&Plan::cluster(4).set("distributedQueue q", "redeliveryLimit: 1").0);
    let headlines: Vec<_> = adviser.groups().map(|group| group[0].check.headline(group.len())).collect();
    assert_eq!(headlines[..2], ["1 destination deletes failed messages", "4 JMS servers cannot migrate"]);
    assert!(adviser.advice.is_sorted_by_key(|advice| advice.check.harm));
}

/// With all of these edits made.
fn codes_after(scenario: &Scenario, edits: &[Edit]) -> BTreeSet<&'static str> {
    let mut scenario = scenario.clone();
    edits.iter().for_each(|edit| scenario.edit(edit).unwrap());
    let after = adviser(&scenario);
    assert_eq!(after.error_count(), 0);
    after.advice.iter().map(|advice| advice.check.code).collect()
}

#[test]
fn fix_all_leaves_no_advice_and_a_group_s_fix_leaves_the_other_groups() {
    for mut scenario in EXAMPLES.iter().map(|example| example.scenario()) {
        scenario.accepted.clear();
        assert_eq!(codes_after(&scenario, &adviser(&scenario).fix_all(None)), [].into(), "{}", scenario.name);
    }
    let scenario = Plan::cluster(4).0;
    let left = codes_after(&scenario, &adviser(&scenario).fix_all(Some("store-cannot-migrate")));
    assert!(!left.contains("store-cannot-migrate") && left.contains("no-quota"), "{left:?}");
}

#[test]
fn every_fix_is_proved_on_every_example() {
    for mut scenario in EXAMPLES.iter().map(|example| example.scenario()) {
        scenario.accepted.clear();
        // The flood that proves a quota takes seconds, and is the same everywhere.
        let unlimited = adviser(&scenario).advice.into_iter().filter(|advice| advice.check.code == "no-quota");
        for advice in unlimited {
            scenario.edit(&Edit::set(&advice.finding.resource, json!({ "messagesMaximum": 100_000 }))).unwrap();
        }
        prove_all(&scenario);
    }
}

#[test]
#[ignore = "needs the outside data"]
fn every_fix_is_proved_on_every_published_domain() {
    let cases = real_files::cases();
    each_seed(0..cases.len() as u64, |index| {
        let case = &cases[index as usize];
        println!("{index}: {}", case.display());
        let mut read = real_files::read(case);
        read.add_demo();
        for advice in adviser(&read.scenario).advice {
            assert!(!read.scenario.is_stand_in(&advice.finding.resource), "{}", advice.finding);
            assert!(!advice.finding.message.contains("stand-in"), "{}", advice.finding);
        }
        assert_eq!(prove_all(&read.scenario).advice.len(), 0);
    });
}

#[test]
#[ignore = "needs the outside data"]
fn with_every_fix_the_parcel_service_loses_and_strands_nothing() {
    for case in real_files::cases().iter().filter(|case| case.ends_with("domain-parcel-service")) {
        let mut scenario = real_files::read(case).scenario;
        while let Some(code) = adviser(&scenario).advice.first().map(|advice| advice.check.code) {
            scenario = fixed(&scenario, code).0;
        }
        let (topic, factory) = ("com.oracle.demo.ops.jms.eventTopic", "com.oracle.demo.ops.jms.cf");
        let fails = json!({
            "destination": topic, "targets": ["ops-cluster-1"], "failRate": 1, "containerTransaction": true,
            "topicMessagesDistributionMode": "One-Copy-Per-Application", "subscriptionDurability": "Durable",
        });
        let sends = json!({ "destination": topic, "factory": factory, "server": "ops-ms-1", "count": 10 });
        scenario.edit(&Edit::add(&ResourceKey::new(Kind::Mdb, "failing"), fails)).unwrap();
        scenario.edit(&Edit::add(&ResourceKey::new(Kind::Producer, "p"), sends)).unwrap();
        scenario.until_ms = Some(200_000);
        let report = Plan(scenario).at(5000, "crash, server: ops-ms-2").0.run().unwrap();
        let figures = ["sent", "movedToError", "consumed", "lost", "stranded"].map(|name| report.ledger[name]);
        assert_eq!(figures, [10, 10, 10, 0, 0]);
    }
}

#[test]
fn the_manual_lists_every_check() {
    let manual = include_str!("../../../docs/advice.md");
    let listed: BTreeSet<_> = manual.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let others = GapKind::ALL.map(GapKind::code).into_iter().chain(["invalid", "doubtful", "undeclared"]);
    assert_eq!(listed, checks::ALL.iter().map(|check| check.code).chain(others).collect());
}

const WITH_PLACEHOLDERS: &str = "
topology:
  Server: { s1: {} }
resources:
  JMSServer: { j1: { Target: s1, MessagesMaximum: '@@PROP:max@@' } }
  JMSSystemResource:
    m:
      Target: s1
      JmsResource:
        UniformDistributedQueue:
          unknown: { JNDIName: a, DefaultTargetingEnabled: true, DeliveryFailureParams: { RedeliveryLimit: '@@PROP:limit@@' } }
          endless:
            JNDIName: b
            DefaultTargetingEnabled: true
            ProductionPausedAtStartup: true
            DeliveryParamsOverrides: { RedeliveryDelay: '@@PROP:delay@@' }
";

fn with_placeholders() -> Scenario {
    let mut import = import(&[("model.yaml", WITH_PLACEHOLDERS)]);
    import.add_demo();
    import.scenario
}

#[test]
fn a_placeholder_gets_no_advice_and_no_fix_overwrites_it() {
    let scenario = with_placeholders();
    let advice = adviser(&scenario).advice;
    let raised: Vec<_> = advice.iter().map(|advice| (advice.check.code, &*advice.finding.resource.name)).collect();
    assert_eq!(raised, [("paused-at-startup", "endless"), ("no-redelivery-limit", "endless")]);
    let changes = fixed(&scenario, "no-redelivery-limit").0.export(ExportFormat::Changes).files.remove(0).1;
    assert!(changes.contains("Redelivery Limit") && !changes.contains("Redelivery Delay"), "{changes}");
}

#[test]
fn what_a_trial_adds_or_turns_off_reaches_no_export() {
    let adviser = adviser(&with_placeholders());
    for advice in &adviser.advice {
        let kept = Scenario::parse(&adviser.show(advice).unwrap().to_json()).unwrap();
        assert!(kept.to_json().contains("show-me"));
        assert_eq!(kept.export(ExportFormat::Changes).files[0].1, "Nothing has changed since import.\n");
    }
}

#[test]
fn spr_10_a_container_or_a_template_that_acknowledges_first_loses_failed_work() {
    for style in
        ["SpringContainer", "SpringContainer, acknowledgeMode: Dups-Ok", "JmsTemplate, acknowledgeMode: Client"]
    {
        let plan = Plan::cluster(1).add("consumer c", &format!("receiveWith: {style}"));
        let lost = |report: &Report| report.consumers["c"].dropped == report.consumers["c"].failed;
        assert_eq!(tried(plan, "acknowledged-before-work", lost), (true, false), "{style}");
    }
    assert!(!raises(
        &Plan::cluster(1).add("consumer c", "receiveWith: SpringBootContainer"),
        "acknowledged-before-work"
    ));
}

#[test]
fn spr_01_a_plain_template_connects_for_every_send_and_so_is_not_skewed() {
    let plan = Plan::cluster(3).add("producer p", "sendWith: JmsTemplate, factory: near, server: c1, count: 5");
    assert!(!raises(&plan, "affinity-skew"));
    assert!(raises(&plan.clone().set("producer p", "sendWith: CachingJmsTemplate"), "affinity-skew"));
    assert_eq!(tried(plan, "connection-per-send", |report| report.spring_clients["p"].connections), (30, 1));
}

#[test]
fn spr_07_members_are_unread_unless_the_container_comes_by_them() {
    let plan = Plan::cluster(3)
        .add("consumer c", "receiveWith: SpringBootContainer, factory: near, server: c1, concurrency: 10-10");
    assert!(raises(&plan, "member-without-consumer"));
    assert!(!raises(&plan.set("consumer c", "cacheLevel: None, concurrency: 1"), "member-without-consumer"));
}

#[test]
fn brg_02_brg_11_brg_14_brg_15_the_advice_on_bridges_counts_what_crosses() {
    let forwarded = |report: &Report| report.bridges["carry"].forwarded;
    assert_eq!(tried(Plan::bridged("qualityOfService: Atmost-once"), "bridge-may-lose", forwarded), (9, 10));
    let from_topic = |attributes| {
        Plan::bridged(attributes)
            .plain("topic", "news", "jms1")
            .set("bridgeDestination from", "destinationJNDIName: news")
    };
    assert_eq!(tried(from_topic("durabilityEnabled: false"), "bridge-not-durable", forwarded), (6, 10));
    assert_eq!(tried(from_topic("targets: [c1]"), "bridge-duplicates", forwarded), (20, 10));
    let from_both = |attributes| Plan::bridged(attributes).set("bridgeDestination from", "destinationJNDIName: q");
    assert_eq!(
        tried(from_both(""), "bridge-leaves-members", |report| report.bridges["carry"].forwarded == 10),
        (false, true)
    );
    assert!(!raises(&from_both("targets: [c1]"), "bridge-leaves-members"));
}
