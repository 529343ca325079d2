//! The sample clients of an imported domain.

use super::import;
use crate::domain::Kind;
use crate::domain::catalog::client;
use crate::weblogic::{Import, ImportNoteKind};

fn sampled(queues: usize, factories: &[&str]) -> Import {
    let queue = |n| {
        format!("<uniform-distributed-queue name='q{n}'><jndi-name>jms/q{n}</jndi-name></uniform-distributed-queue>")
    };
    let factory = |name: &&str| {
        let id = if *name == "private" { "<client-params><client-id>one</client-id></client-params>" } else { "" };
        format!("<connection-factory name='{name}'><jndi-name>jms/{name}</jndi-name>{id}</connection-factory>")
    };
    let parts: String = factories.iter().map(factory).chain((0..queues).map(queue)).collect();
    let mut read = import(&[("m-jms.xml", format!("<weblogic-jms>{parts}</weblogic-jms>"))]);
    read.add_demo();
    read
}

/// Each producer's destination and factory.
fn routes(read: &Import) -> Vec<[&str; 2]> {
    let producers = read.scenario.model.of_kind(Kind::Producer);
    producers.map(|it| [&client::DESTINATION, &client::FACTORY].map(|name| it.attributes.text(name).unwrap())).collect()
}

#[test]
fn destinations_take_turns_at_the_factories() {
    let read = sampled(3, &["a", "b"]);
    assert_eq!(routes(&read), [["jms/q0", "jms/a"], ["jms/q1", "jms/b"], ["jms/q2", "jms/a"]]);
    assert_eq!(read.scenario.model.of_kind(Kind::Mdb).count(), 3);
}

#[test]
fn a_factory_that_is_left_over_gets_a_producer_unless_it_has_a_client_id() {
    let read = sampled(1, &["a", "b", "private"]);
    assert_eq!(routes(&read), [["jms/q0", "jms/a"], ["jms/q0", "jms/b"]]);
    assert_eq!(read.scenario.model.of_kind(Kind::Mdb).count(), 1);
}

#[test]
fn forty_queues_share_five_messages_a_second() {
    let read = sampled(40, &["a"]);
    let pauses = read.scenario.model.of_kind(Kind::Producer).map(|it| it.attributes.amount(&client::EVERY));
    assert_eq!(Vec::from_iter(pauses), [8000; 40]);
}

#[test]
fn traffic_past_its_limit_says_what_it_left_out() {
    let read = sampled(1002, &["a"]);
    assert_eq!(routes(&read).len(), 1000);
    read.says(ImportNoteKind::Assumed, "at most 1000 destinations. The other 2 get none.");
}

#[test]
fn sub_06_the_sample_subscriber_of_a_plain_topic_is_durable() {
    let mut read =
        import(&[("m-jms.xml", "<weblogic-jms><topic name='t'><jndi-name>t</jndi-name></topic></weblogic-jms>")]);
    read.add_demo();
    let values = &read.scenario.model.of_kind(Kind::Consumer).next().unwrap().attributes;
    assert_eq!([&client::CLIENT_ID, &client::SUBSCRIPTION].map(|name| values.text(name)), [Some("sample-from-t"); 2]);
    read.says(ImportNoteKind::Assumed, "Sample clients send to and take from t.");
}

#[test]
fn brg_01_fgn_01_samples_send_across_bridges_and_foreign_servers() {
    let model = "
topology: { Server: { s1: {} } }
resources:
  JMSServer: { j1: { Target: s1 } }
  JMSBridgeDestination:
    from: { ConnectionFactoryJNDIName: weblogic.jms.XAConnectionFactory, DestinationJNDIName: jms/out }
    partner: { ConnectionURL: 't3://partner:7001', ConnectionFactoryJNDIName: jms/xa, DestinationJNDIName: jms/in }
  MessagingBridge: { carry: { Target: s1, SourceDestination: from, TargetDestination: partner } }
  JMSSystemResource:
    m:
      Target: s1
      SubDeployment: { sub: { Target: j1 } }
      JmsResource:
        Queue: { out: { JNDIName: jms/out, SubDeploymentName: sub } }
        ForeignServer:
          mq:
            DefaultTargetingEnabled: true
            InitialContextFactory: com.sun.jndi.fscontext.RefFSContextFactory
            ForeignDestination: { invoices: { LocalJNDIName: jms/invoices, RemoteJNDIName: INV.Q } }
            ForeignConnectionFactory: { qcf: { LocalJNDIName: jms/qcf, RemoteJNDIName: QCF } }
";
    let mut found = import(&[("model.yaml", model)]);
    found.add_demo();
    let clients = found.scenario.model.iter().filter(|it| it.key.kind.is_client());
    let names: Vec<_> = clients.map(|it| &*it.key.name).collect();
    assert_eq!(names, ["sample-to-out", "sample-to-invoices", "sample-from-invoices", "sample-from-partner"]);
    assert_eq!(found.value(Kind::Producer, "sample-to-invoices", "factory"), "jms/qcf");
    import(&[("model.yaml", model)]).moves("bridged");
}
