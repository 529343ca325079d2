//! For tests: a small domain, and clients for it.

use std::rc::Rc;

use jms_sandbox_core::domain::MemberId;
use jms_sandbox_core::scenario::{Command, Edit, Scenario};
use jms_sandbox_core::sim::Simulation;

use crate::player::INTEREST;

const DOMAIN: &str = "
domain:
  servers: [{name: ms1}]
  jmsServers: [{name: jms1, target: ms1}]
  modules:
    - name: shop
      targets: [ms1]
      subdeployments: [{name: sub, targets: [jms1]}]
      queues: [{name: orders, jndiName: jms/orders, subdeployment: sub}]
      topics: [{name: news, jndiName: jms/news, subdeployment: sub}]
";

/// One order a second, of which the first four are consumed. It ends after ten seconds.
pub const SHOP: &str = "
clients:
  producers: [{name: shop, destination: jms/orders, everyMs: 1000}]
  consumers: [{name: packer, destination: jms/orders, workMs: 700}]
script: [{atMs: 3800, do: killClient, client: packer}, {atMs: 6500, do: add, kind: server, name: late}]
untilMs: 10000";

/// Five persistent and four non-persistent messages, which wait when it ends.
pub const MIXED: &str = "
clients:
  producers:
    - {name: kept, destination: jms/orders, count: 5, everyMs: 20, deliveryMode: Persistent}
    - {name: fleeting, destination: jms/orders, count: 4, everyMs: 20, startMs: 10, deliveryMode: Non-Persistent}
untilMs: 200";

/// One server with the queue `orders` and the topic `news`, and the rest of a scenario file.
pub fn scenario(rest: &str) -> Scenario {
    Scenario::parse(&format!("{DOMAIN}{rest}")).unwrap()
}

pub fn run(rest: &str) -> Simulation {
    Simulation::new(Rc::new(scenario(rest)), INTEREST)
}

/// From a script step without its time.
pub fn command(step: &str) -> Command {
    scenario(&format!("script: [{{atMs: 0, do: {step}}}]")).script[0].command.clone()
}

pub fn orders(run: &Simulation) -> MemberId {
    run.topology().members.iter().find(|(_, member)| &*member.resource.name == "orders").unwrap().0
}

pub fn edit(step: &str) -> Edit {
    let Command::Edit(edit) = command(step) else { panic!("{step} is no edit") };
    edit
}
