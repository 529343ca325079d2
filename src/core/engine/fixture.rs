//! A small domain for the owners' own tests.

use std::rc::Rc;

use super::Interest;
use super::destinations::Destinations;
use super::env::Env;
use crate::domain::{MemberId, ServerId, Topology};
use crate::jms::{DeliveryMode, Message};
use crate::scenario::Scenario;

const DOMAIN: &str = "
domain:
  clusters: [{ name: c }]
  servers: [{ name: ms1, cluster: c }, { name: ms2, cluster: c }, { name: ms3, cluster: c }]
  migratableTargets: [{ name: mt, userPreferredServer: ms3, migrationPolicy: failure-recovery }]
  stores: [{ name: disk, target: mt }]
  jmsServers: [{ name: jms1, target: ms1 }, { name: jms2, target: ms2 }, { name: moving, target: mt, store: disk }]
  modules:
    - name: m
      targets: [c]
      subdeployments: [{ name: one, targets: [jms1] }, { name: all, targets: [jms1, jms2, moving] }]
      quotas: [{ name: two, messagesMaximum: 2 }]
      queues: [{ name: q, jndiName: q, subdeployment: one, ATTRIBUTES }, { name: dead, subdeployment: one }]
      topics: [{ name: t, jndiName: t, subdeployment: one }]
      distributedQueues: [{ name: dq, jndiName: dq, subdeployment: all }]
";

/// With these attributes on the queue q, and an observer who wants everything.
pub fn env(attributes: &str) -> Env {
    let mut env = Env::new(Interest { log: true, events: true, decisions: true, writes: true });
    let model = Scenario::parse(&DOMAIN.replace("ATTRIBUTES", attributes)).unwrap().model;
    env.topology = Rc::new(Topology::resolve(&model));
    assert_eq!(env.topology.errors().map(ToString::to_string).collect::<Vec<_>>(), [""; 0]);
    env
}

pub fn server(env: &Env, name: &str) -> ServerId {
    env.topology.servers.find(name).unwrap()
}

pub fn member(env: &Env, name: &str) -> MemberId {
    env.topology.members.find(&format!("m!{name}")).unwrap()
}

pub fn message(delivery_mode: DeliveryMode) -> Message {
    Message { delivery_mode, size_bytes: 10, redelivery_limit: -1, ..Message::default() }
}

/// With every member running on its preferred server.
pub fn destinations(env: &mut Env) -> Destinations {
    let (mut destinations, topology) = (Destinations::default(), env.topology.clone());
    destinations.adopt(env);
    for (id, jms_server) in topology.jms_servers.iter() {
        destinations.start_jms_server(env, id, topology.placements[jms_server.placement].preferred);
    }
    destinations
}
