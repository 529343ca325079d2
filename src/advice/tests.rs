//! For each check: its trial shows the failure that the rule predicts, and its fix ends it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Adviser, checks};
use crate::engine::Interest;
use crate::rule_tests::Plan;
use crate::scenario::{EXAMPLES, Report, Scenario, Simulation};

fn adviser(scenario: &Scenario) -> Adviser {
    Adviser::of(&Simulation::new(Rc::new(scenario.clone()), Interest::default()))
}

fn raises(plan: &Plan, code: &str) -> bool {
    adviser(&plan.0).advice.iter().any(|advice| advice.check.code == code)
}

/// What `measure` gives for the trial of the first such advice, before and after its fix.
fn tried<T>(plan: Plan, code: &str, measure: impl Fn(&Report) -> T) -> (T, T) {
    let before = adviser(&plan.0);
    let advice = before.advice.iter().find(|advice| advice.check.code == code).expect("it is raised");
    let (mut mended, mut trial) = (plan.0, before.show(advice).expect("it has a trial"));
    let failure = measure(&trial.run().unwrap());
    for command in before.fix(advice).expect("it has a fix") {
        mended.edit(&command).unwrap();
        trial.edit(&command).unwrap();
    }
    let after = adviser(&mended);
    assert!(after.review.can_run(), "{:?}", after.review.topology.findings);
    assert!(
        !after.advice.iter().any(|left| left.check.code == code && left.finding.resource == advice.finding.resource)
    );
    (failure, measure(&trial.run().unwrap()))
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
fn tgt_10_a_default_factory_skews() {
    let plan = Plan::cluster(2).add("producer p", "factory: weblogic.jms.ConnectionFactory, count: 10");
    assert_eq!(tried(plan, "default-factory-skew", received), (vec![10, 0], vec![5, 5]));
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
fn on_every_example_trials_run_and_fixes_leave_a_valid_domain() {
    for example in EXAMPLES {
        let scenario = example.scenario();
        let before = adviser(&scenario);
        for advice in &before.advice {
            if let Some(trial) = before.show(advice) {
                let simulation = Simulation::new(Rc::new(trial), Interest::default());
                assert!(simulation.can_run(), "{}: {:?}", advice.finding, simulation.findings());
            }
            let mut mended = scenario.clone();
            before.fix(advice).iter().flatten().for_each(|command| mended.edit(command).unwrap());
            let after = adviser(&mended);
            assert!(after.review.can_run(), "{}: {:?}", advice.finding, after.review.topology.findings);
        }
    }
}

#[test]
fn the_manual_lists_every_check() {
    let manual = include_str!("../../docs/advice.md");
    let listed: BTreeSet<_> = manual.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    assert_eq!(listed, checks::ALL.iter().map(|check| check.code).collect());
}
