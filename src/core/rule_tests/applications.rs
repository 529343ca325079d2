//! The rules of `docs/rules/applications.md` that are about a run. Those about files are in `weblogic/tests`.

use super::cluster::{Plan, Run, reload};
use crate::check::{Checker, Observation};
use crate::engine::Loss;
use crate::explain::{Explainer, Recent};
use crate::rule::Rule;
use crate::scenario::{Edit, Scenario};
use crate::seeded::EVERYTHING;
use crate::sim::{ClientStatus, Simulation};
use crate::weblogic::ExportFormat;

/// Application `shop` has the module `a`, with the public queue `pub`, the private queue `own` and the topic `news`.
fn shop() -> Plan {
    Plan::cluster(2)
        .add("application shop", "")
        .add("module a", "targets: [c1], application: shop")
        .add("subdeployment a!one", "targets: [jms1]")
        .add("queue a!pub", "jndiName: pub, subdeployment: one")
        .add("queue a!own", "localJNDIName: jms/own, subdeployment: one")
        .add("topic a!news", "jndiName: news, subdeployment: one")
}

/// Sends wait on `q` until the one listener of the bean starts.
fn backlog(count: u64, bean: &str, producer: &str) -> Run {
    let bean = format!("maxThreads: 1, workMs: 100, autoStart: false, {bean}");
    let mut run = Plan::cluster(1).add("mdb b", &bean).start();
    run.send(count, producer).act("startClient, client: b");
    run
}

const BATCH: &str = "containerTransaction: true, maxMessagesInTransaction: 3";
const DURABLE: &str = "subscriptionDurability: Durable, topicMessagesDistributionMode: One-Copy-Per-Application";

fn subscriber(bean: &str) -> Run {
    let bean = format!("application: shop, destination: t, {DURABLE}, {bean}");
    shop().plain("topic", "t", "jms1").add("mdb b", &bean).start()
}

fn why_member(run: &Run, name: &str) -> Vec<Rule> {
    let (id, _) = run.simulation.topology().members.iter().find(|(_, member)| &*member.name == name).unwrap();
    Explainer::new(&run.simulation, &Recent::default()).why_member(id).reasons.iter().map(|it| it.rule).collect()
}

#[test]
fn ejb_05_messages_share_a_transaction_until_it_is_full_or_no_more_are_at_hand() {
    let mut run = backlog(5, BATCH, "");
    assert_eq!([200, 300, 400, 500].map(|at_ms| run.until(at_ms).consumed("b")), [0, 3, 3, 5]);
}

#[test]
fn ejb_05_one_failure_rolls_back_the_whole_batch_whose_messages_then_come_singly() {
    let mut run =
        backlog(3, &format!("{BATCH}, poison: bad"), "redeliveryLimit: 1, properties: {bad: [false, false, true]}");
    assert_eq!((run.until(300).consumed("b"), run.log("also rolls back 2 finished messages").len()), (0, 1));
    assert_eq!([400, 500].map(|at_ms| run.until(at_ms).consumed("b")), [1, 2]);
    assert_eq!((run.until(600).consumer("b").redelivered, run.held("q")), (3, vec![0]));
}

#[test]
fn ejb_05_the_timeout_is_that_of_the_whole_batch() {
    let mut run = backlog(3, &format!("{BATCH}, transactionTimeoutSeconds: 1"), "");
    run.set("mdb b", "workMs: 500").until(5000);
    assert_eq!((run.consumed("b"), run.consumer("b").redelivered), (3, 3));
}

#[test]
fn ejb_05_dups_ok_repeats_finished_work_unless_a_container_transaction_overrides_it() {
    let repeated = |bean: &str| {
        let mut run = backlog(2, bean, "");
        run.until(150).act("killClient, client: b").act("startClient, client: b").until(1000).consumer("b").redelivered
    };
    let lazy = "acknowledgeMode: Dups-Ok";
    assert_eq!([repeated(""), repeated(lazy), repeated(&format!("{lazy}, containerTransaction: true"))], [1, 2, 1]);
    assert_eq!(backlog(1, "maxMessagesInTransaction: 2", "").warnings(), [Rule::EJB_5]);
}

#[test]
fn ejb_07_another_client_id_mode_or_durability_leaves_the_subscription_behind_to_collect() {
    for change in
        ["jmsClientId: new", "topicMessagesDistributionMode: One-Copy-Per-Server", "subscriptionDurability: NonDurable"]
    {
        let mut run = subscriber("");
        run.set("mdb b", change).send(4, "destination: t");
        assert_eq!((run.held("t"), run.log("leaves a durable subscription behind").len()), (vec![4], 1), "{change}");
        assert_eq!(why_member(&run, "t")[..2], [Rule::SUB_4, Rule::EJB_7]);
    }
}

#[test]
fn ejb_07_another_selector_empties_the_subscription() {
    let mut run = subscriber("");
    run.act("undeploy, application: shop").send(4, "destination: t").set("mdb b", "selector: 'JMSPriority = 4'");
    run.act("deploy, application: shop");
    assert_eq!((run.consumed("b"), run.lost(Loss::SubscriptionEnded)), (0, 4));
}

#[test]
fn ejb_07_undeploying_keeps_the_subscription_unless_deletion_is_on() {
    for (deletion, kept) in [(false, 4), (true, 0)] {
        let mut run = subscriber(&format!("durableSubscriptionDeletion: {deletion}"));
        assert_eq!(run.clone().act("remove, kind: mdb, name: b").send(4, "destination: t").held("t"), [kept]);
        assert_eq!(run.clone().set("mdb b", "jmsClientId: new").send(4, "destination: t").held("t"), [kept]);
        assert_eq!(run.clone().act("stopClient, client: b").send(4, "destination: t").held("t"), [4]);
        run.act("undeploy, application: shop").send(4, "destination: t");
        assert_eq!(run.act("deploy, application: shop").consumed("b"), kept);
    }
}

#[test]
fn ejb_07_deletion_reaches_a_topic_that_is_undeployed_with_the_bean() {
    let mut run = subscriber("durableSubscriptionDeletion: true");
    run.set("mdb b", "destination: news").act("suspendMdb, client: b").send(2, "destination: news");
    assert_eq!(run.act("undeploy, application: shop").lost(Loss::Deleted), 2);
}

#[test]
fn ejb_01_a_provider_url_leads_to_its_cluster_or_out_of_the_domain() {
    let far = Plan::cluster(1).second_cluster().add("jmsServer farJms", "target: far1");
    let far = far.add("module f", "targets: [c2]").add("distributedQueue f!farQ", "jndiName: q");
    let mut run = far.add("mdb b", "maxThreads: 1, providerURL: 't3://far:7001'").start();
    assert_eq!((run.errors("b"), run.warnings()), (vec!["CommunicationException EJB-1".into()], vec![Rule::EJB_1]));
    run.set("mdb b", "remote: c2");
    assert_eq!((run.consumers("q"), run.consumers("farQ"), run.warnings()), (vec![0], vec![1], vec![]));
    assert_eq!(run.set("mdb b", "destinationType: Topic").warnings(), [Rule::EJB_1]);
}

#[test]
fn app_03_links_and_private_names_work_only_within_the_application() {
    let mut run = shop().add("mdb b", "application: shop, destination: 'a#own'").add("application other", "").start();
    run.send(1, "application: shop, destination: jms/own, server: ms2")
        .send(1, "application: shop, destination: 'a#pub'");
    assert_eq!((run.consumed("b"), run.send(1, "destination: pub").held("pub"), run.warnings()), (1, vec![2], vec![]));
    run.send(1, "destination: jms/own").send(1, "application: other, destination: 'a#pub'");
    assert_eq!([run.errors("p4"), run.errors("p5")].concat(), ["NameNotFoundException APP-3"; 2]);
    assert_eq!(run.warnings(), [Rule::APP_3; 2]);
}

#[test]
fn app_03_two_applications_may_have_one_private_name_and_a_link_follows_a_rename() {
    let plan = shop().add("application other", "").add("module o", "targets: [c1], application: other");
    let mut run = plan.add("distributedQueue o!theirs", "localJNDIName: jms/own").start();
    run.send(2, "application: other, destination: jms/own").send(1, "application: shop, destination: jms/own");
    assert_eq!((run.held("theirs"), run.held("own")), (vec![1, 1], vec![1]));
    run.add("mdb b", "application: shop, destination: 'a#own', autoStart: false");
    run.act("rename, kind: queue, name: own, to: mine").act("rename, kind: module, name: a, to: z");
    assert_eq!(run.act("startClient, client: b").consumed("b"), 1);
}

#[test]
fn app_04_a_subdeployment_without_a_target_is_a_warning_and_deploys_nothing() {
    let run = shop().set("subdeployment one", "targets: null").start();
    assert_eq!((run.warnings(), run.held("pub")), (vec![Rule::APP_4; 3], vec![]));
    assert_eq!(shop().set("subdeployment one", "targets: [jms1, jms2]").start().warnings(), [Rule::TGT_7; 3]);
}

#[test]
fn app_05_undeploying_unbinds_and_closes_and_persistent_messages_return() {
    let plan = shop().add("mdb b", "application: shop").add("mdb outsider", "destination: pub, selector: 'false'");
    let mut run = plan.start();
    run.send(3, "destination: pub").send(2, "destination: pub, deliveryMode: Non-Persistent");
    run.act("undeploy, application: shop").act("startClient, client: b").send(1, "destination: pub");
    assert_eq!((run.consumers("pub"), run.consumers("q"), run.held("pub")), (vec![0], vec![0, 0], vec![3]));
    assert_eq!(run.errors("p3"), ["NameNotFoundException APP-5"]);
    assert_eq!(
        (run.simulation.clients()[0].status, why_member(&run, "pub")),
        (ClientStatus::Undeployed, vec![Rule::APP_5])
    );
    assert!(run.simulation.report().failed_deployments.is_empty());
    reload(&mut run).act("stopClient, client: p3").act("deploy, application: shop");
    assert_eq!((run.consumers("q"), run.consumers("pub")), (vec![16, 16], vec![32]));
    assert_eq!(run.set("mdb outsider", "selector: null").consumed("outsider"), 3);
}

#[test]
fn app_05_an_application_that_starts_undeployed_starts_its_clients_when_it_is_deployed() {
    let plan =
        shop().set("application shop", "deployed: false").add("mdb b", "application: shop, destination: 'a#own'");
    let mut run = plan.add("producer p", "application: shop, destination: 'a#own', count: 2").start();
    assert_eq!((run.until(100).consumed("b"), run.warnings()), (0, vec![]));
    assert_eq!(run.act("deploy, application: shop").consumed("b"), 2);
}

#[test]
fn app_05_ejb_05_the_invariants_hold_through_undeployments_and_crashes() {
    for seed in 0..6 {
        let bean = format!("application: shop, maxThreads: 2, workMs: 25, failRate: 0.1, {BATCH}");
        let plan = shop()
            .seed(seed)
            .add("mdb b", &format!("destination: pub, {bean}"))
            .add(
                "mdb s",
                &format!("destination: news, durableSubscriptionDeletion: {}, {DURABLE}, {bean}", seed % 2 == 0),
            )
            .add("producer p", "destination: pub, everyMs: 5, count: 100")
            .add("producer t", "destination: news, everyMs: 5, count: 100")
            .at(100 + 7 * seed, "undeploy, application: shop")
            .at(200, "deploy, application: shop")
            .at(300 + 7 * seed, "crash, server: ms1")
            .at(400, "start, server: ms1");
        let (mut run, mut checker) = (Simulation::new(plan.scenario(), EVERYTHING), Checker::default());
        while run.next_ms().is_some_and(|at_ms| at_ms < 60_000) {
            run.step();
            let violations = checker.observe(&Observation::take(&mut run));
            assert_eq!(violations.first().map(ToString::to_string), None, "seed {seed}");
        }
        let report = run.report();
        assert_eq!(report.consumers["b"].acknowledged, report.producers["p"].sent, "seed {seed}");
    }
}

#[test]
fn app_06_the_application_s_name_stands_in_jndi_names_and_runtime_names() {
    let mut run = shop().set("queue pub", "jndiName: 'jms/${APPNAME}/pub'").start();
    assert_eq!(run.send(1, "destination: jms/shop/pub").held("pub"), [1]);
    let name = |run: &Run| {
        let topology = run.simulation.topology();
        topology.runtime_name(topology.members.find("a!pub").unwrap()).to_string()
    };
    assert_eq!(name(&run), "shop#a!pub");
    assert_eq!(name(run.set("module a", "packaged: false")), "a!pub");
}

#[test]
fn app_01_neither_an_export_nor_a_removal_makes_a_system_module_of_an_application_module() {
    let mut scenario: Scenario = shop().0;
    for format in [ExportFormat::Wdt, ExportFormat::Xml, ExportFormat::Wlst] {
        let export = scenario.export(format);
        assert!(export.files.iter().any(|(_, text)| text.contains("jms1")));
        assert!(!export.files.iter().any(|(_, text)| text.contains("news") || text.contains("shop")), "{format:?}");
        assert!(export.notes.iter().any(|note| note.starts_with("Application modules are left out")));
    }
    scenario.edit(&Edit::remove(&crate::domain::ResourceKey::new(crate::domain::Kind::Application, "shop"))).unwrap();
    assert_eq!(scenario.model, Plan::cluster(2).0.model);
}
