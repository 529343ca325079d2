//! The files' own clients take the place of samples, and get stand-ins for what they need.

use std::rc::Rc;

use serde_json::{Value, json};

use super::{import, shop};
use crate::domain::Kind;
use crate::engine::Interest;
use crate::scenario::Scenario;
use crate::sim::Simulation;
use crate::weblogic::{Import, ImportNoteKind};

const QUEUES: &str = "<weblogic-jms>
    <uniform-distributed-queue name='a'><jndi-name>jms/a</jndi-name></uniform-distributed-queue>
    <uniform-distributed-queue name='b'><jndi-name>jms/b</jndi-name></uniform-distributed-queue>
    <uniform-distributed-queue name='c'><jndi-name>jms/c</jndi-name></uniform-distributed-queue></weblogic-jms>";

/// As if a reader had found these clients.
fn with_clients(mut read: Import, clients: &str) -> Import {
    let given = Scenario::parse(&format!("clients: {clients}")).unwrap().model;
    given
        .iter()
        .filter(|it| it.key.kind.is_client())
        .for_each(|it| read.scenario.model.put(it.key.clone(), it.attributes.clone()));
    read.add_demo();
    read
}

fn alone(clients: &str) -> Import {
    with_clients(import(&[("model.yaml", "topology: {Name: d}")]), clients)
}

fn names(read: &Import, kinds: &[Kind]) -> Vec<String> {
    kinds.iter().flat_map(|&kind| read.scenario.model.of_kind(kind)).map(|it| it.key.name.to_string()).collect()
}

/// It can be stored, has no findings, and every consumer gets work.
#[track_caller]
fn runs(read: &Import) -> Value {
    let stored = Scenario::parse(&read.scenario.to_json()).unwrap();
    assert_eq!(stored, read.scenario);
    let mut simulation = Simulation::new(Rc::new(stored), Interest::default());
    assert_eq!(simulation.findings(), []);
    simulation.advance(10_000, u64::MAX);
    let report = json!(simulation.report());
    assert!(
        report["consumers"].as_object().unwrap().values().all(|it| it["acknowledged"].as_u64() > Some(0)),
        "{report:#}"
    );
    assert_eq!(report["errors"], json!([]));
    report
}

#[test]
fn a_sample_is_added_only_where_the_files_have_no_such_client() {
    let clients = "{producers: [{name: pa, destination: jms.a}, {name: pb, destination: jms/b}],
                    mdbs: [{name: ma, destination: jms/a}, {name: mc, destination: jms/c}]}";
    let read = with_clients(import(&[("m-jms.xml", QUEUES)]), clients);
    assert_eq!(names(&read, Kind::CLIENTS), ["pa", "pb", "sample-to-c", "ma", "mc", "sample-from-b"]);
    read.says(ImportNoteKind::Assumed, "so they go to stand-in-cluster: ma, mc.");
    runs(&read);
}

#[test]
fn lone_clients_get_stand_ins_for_what_they_look_up() {
    let read = alone(
        "{mdbs: [{name: m, destination: jms/orders, factory: jms/cf, containerTransaction: true}, {name: bare},
                 {name: n, destination: jms/news, topicMessagesDistributionMode: One-Copy-Per-Application}],
          consumers: [{name: c, destination: prices, subscription: s, clientId: i}]}",
    );
    assert_eq!(names(&read, &[Kind::DistributedQueue]), ["orders", "bare"]);
    assert_eq!(names(&read, &[Kind::DistributedTopic, Kind::Topic, Kind::ConnectionFactory]), ["news", "prices", "cf"]);
    read.says(ImportNoteKind::Assumed, "names that no file declares, which get stand-ins: prices, jms/orders, jms/cf");
    runs(&read);
    assert_eq!(read.scenario.own_domain().len(), 1, "no stand-in is the user's");
}

#[test]
fn beside_a_whole_domain_an_undeclared_name_is_a_warning() {
    let read = with_clients(shop(), "{consumers: [{name: c, destination: jms/odrers}]}");
    read.says(ImportNoteKind::Problem, "names that no file declares, which get stand-ins: jms/odrers.");
}

#[test]
fn sel_01_sample_messages_satisfy_the_selectors_of_real_consumers() {
    let read = alone(
        r#"{mdbs: [{name: eu, destination: q, selector: "region = 'EU' AND total > 100 AND JMSType = 'order'"},
                   {name: us, destination: q, selector: "region IN ('US', 'CA') AND code LIKE 'x%' AND urgent = TRUE"}]}"#,
    );
    runs(&read);
}

#[test]
fn tgt_11_an_applications_bean_does_not_find_another_clusters_destination() {
    let text = "
domain:
  servers: [{name: a}, {name: b}]
  jmsServers: [{name: j, target: a}]
  applications: [{name: shop}]
  modules: [{name: m, targets: [a], distributedQueues: [{name: q, jndiName: jms/q}]}]
clients:
  producers: [{name: p, destination: jms/q, count: 3}]
  mdbs: [{name: bean, application: shop, targets: [b], destination: jms/q}]";
    let mut run = Simulation::new(Rc::new(Scenario::parse(text).unwrap()), Interest::default());
    assert!(run.findings().iter().any(|it| it.message.starts_with("b has no destination")), "{:?}", run.findings());
    run.advance(5000, u64::MAX);
    assert_eq!(json!(run.report())["consumers"]["bean"]["delivered"], 0);
}

#[test]
fn a_real_producer_sends_what_the_real_consumer_selects() {
    let clients = "{producers: [{name: p, destination: jms/a}], consumers: [{name: c, destination: jms/a, selector: \"region = 'EU'\"}]}";
    let mut read = with_clients(import(&[("m-jms.xml", QUEUES)]), clients);
    read.add_demo();
    assert_eq!(read.value(Kind::Producer, "p", "properties"), json!({ "region": "EU" }));
}
