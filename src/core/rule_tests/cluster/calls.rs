//! The clauses that need single JMS calls, which no simulated client makes.

use std::rc::Rc;

use super::Plan;
use crate::rule_tests::fixture::*;

fn deployed(plan: Plan) -> Sim {
    let mut sim = Sim::new("");
    sim.engine.deploy(Rc::new(sim.engine.topology().re_resolve(&plan.0.model)));
    sim
}

/// Three members each of `q` and `r`.
fn two_queues(factory: &str) -> Sim {
    deployed(Plan::cluster(3).add("distributedQueue r", "jndiName: r").set("connectionFactory cf", factory))
}

fn anonymous(sim: &mut Sim, mode: SessionMode) -> Peer {
    let client = sim.session(mode);
    Peer { producer: sim.engine.create_producer(client.session, None).unwrap(), ..client }
}

/// Sends to each destination in turn, and gives the members that took the messages.
fn route(sim: &mut Sim, client: Peer, destinations: &str) -> String {
    let send = |name| {
        let request = SendRequest { to: Some(sim.address(name)), ..request(text("x")) };
        let member = done(sim.engine.send(client.producer, request)).member;
        sim.engine.topology().members[member].name.to_string()
    };
    destinations.split(' ').map(send).collect::<Vec<_>>().join(" ")
}

#[test]
fn tgt_10_only_the_second_default_factory_has_xa() {
    let mut sim = Sim::new("");
    for (factory, has_xa) in [("weblogic.jms.ConnectionFactory", false), ("weblogic.jms.XAConnectionFactory", true)] {
        sim.factory = factory;
        let connection = sim.connect().unwrap();
        assert_eq!(sim.engine.create_session(connection, Xa).is_ok(), has_xa);
    }
}

#[test]
fn lb_06_an_anonymous_producer_is_balanced_whenever_it_switches() {
    let mut sim = two_queues("loadBalancingEnabled: false");
    let client = anonymous(&mut sim, Auto);
    assert_eq!(route(&mut sim, client, "q q r r q q"), "jms1@q jms1@q jms1@r jms1@r jms2@q jms2@q");
}

#[test]
fn lb_07_dt_03_creating_a_producer_picks_no_member() {
    for destination in ["q", "t"] {
        let mut sim =
            deployed(Plan::cluster(2).topic("Replicated").set("connectionFactory cf", "loadBalancingEnabled: false"));
        let (older, newer) = (sim.producer(Auto, destination), sim.producer(Auto, destination));
        let members = [newer, older].map(|client| done(sim.try_send(client, text("x"))).member);
        assert_eq!(members, ["jms1", "jms2"].map(|host| sim.member(&format!("{host}@{destination}"))));
    }
}

#[test]
fn lb_08_a_browser_ignores_affinity() {
    let mut sim = deployed(Plan::cluster(2));
    sim.put("jms1@q", "local");
    sim.put("jms2@q", "remote");
    sim.factory = "near";
    assert_eq!([texts(&sim.browse("q")), texts(&sim.browse("q"))], ["local", "remote"]);
}

#[test]
fn lb_09_other_destinations_prefer_the_transaction_s_server_until_it_ends() {
    for end in [Sim::commit, Sim::rollback] {
        let mut sim = two_queues("");
        sim.put("q", "first");
        let client = anonymous(&mut sim, Transacted);
        assert_eq!(route(&mut sim, client, "q r q r"), "jms2@q jms2@r jms2@q jms2@r");
        end(&mut sim, client);
        assert_eq!(route(&mut sim, client, "q r"), "jms3@q jms3@r");
    }
}

#[test]
fn lb_21_step_7_the_transaction_s_server_outranks_the_tiers_if_a_candidate_is_there() {
    let mut sim = two_queues("");
    sim.consumer(Auto, "jms3@r");
    let client = anonymous(&mut sim, Transacted);
    assert_eq!(route(&mut sim, client, "q r"), "jms1@q jms1@r");
    sim.commit(client);
    sim.pause("jms2@r", crate::domain::Operation::Production, true);
    assert_eq!(route(&mut sim, client, "q r"), "jms2@q jms3@r");
}

#[test]
fn dt_07_dt_10_an_unrestricted_subscription_is_removed_by_naming_its_member() {
    let mut sim =
        deployed(Plan::cluster(2).topic("Partitioned").set("connectionFactory cf", "clientIdPolicy: Unrestricted"));
    let client = sim.session_as(Some("app"), Auto);
    for member in ["jms1@t", "jms2@t"] {
        let request = ConsumerRequest { address: sim.address(member), ..sim.subscription(Method::DurableSubscriber) };
        let subscriber = sim.consume(client, request).unwrap();
        sim.engine.close_consumer(subscriber.consumer);
    }
    refused!(sim, InvalidDestination, sim.engine.unsubscribe(client.session, "s", None));
    refused!(sim, InvalidDestination, sim.engine.unsubscribe(client.session, "s", Some(sim.address("t"))));
    sim.engine.unsubscribe(client.session, "s", Some(sim.address("jms2@t"))).unwrap();
    assert_eq!((sim.view("jms1@t").backlogs.len(), sim.view("jms2@t").backlogs.len()), (1, 0));
}

#[test]
fn ha_02_a_closed_consumer_leaves_its_session_usable() {
    let mut sim = deployed(Plan::cluster(2));
    let client = sim.consumer(Auto, "jms2@q");
    sim.crash("ms2");
    sim.boot("ms2");
    sim.put("jms2@q", "later");
    sim.settle();
    assert!(matches!(sim.notices[..], [Notice::ConsumerClosed { consumer, .. }] if consumer == client.consumer));
    refused!(sim, IllegalState, sim.engine.receive(client.consumer, Wait::No));
    let recreated = sim.consumer_on(client, "jms2@q");
    assert_eq!(sim.drain(recreated), "later");
}

#[test]
fn ha_10_a_restored_session_cannot_commit_what_the_outage_rolled_back() {
    let mut sim = deployed(Plan::cluster(2));
    let client = sim.producer(Transacted, "jms2@q");
    sim.send(client, "before");
    sim.crash("ms1");
    sim.settle();
    assert!(matches!(sim.notices[..], [Notice::ConnectionLost { .. }, Notice::Reconnected { .. }]));
    let error = sim.engine.commit(client.session, Application).unwrap_err();
    assert_eq!(error.exception, Exception::TransactionRolledBack);
    sim.send(client, "after");
    sim.commit(client);
    sim.server = "ms2";
    assert_eq!(sim.empty("jms2@q"), "after");
}
