//! The rules of `docs/rules/foreign.md`: messaging bridges and foreign servers.

mod brg;
mod fgn;

use super::cluster::{Plan, Run};
use crate::explain::{Explainer, Recent};
use crate::sim::BridgeReport;

const PLAIN: &str = "initialContextFactory: example.Factory, connectionURL: 'tcp://mq:1414'";

impl Plan {
    /// Two servers with the plain queue `a`, and a second domain: the server `far`, with the queue `b`.
    fn two_domains() -> Self {
        Self::cluster(2)
            .plain("queue", "a", "jms1")
            .add("connectionFactory m!xa", "jndiName: xa, xaConnectionFactoryEnabled: true")
            .add("server far", "")
            .add("jmsServer jmsFar", "target: far")
            .add("module f", "targets: [far]")
            .add("subdeployment f!there", "targets: [jmsFar]")
            .add("connectionFactory f!farXa", "jndiName: xa, xaConnectionFactoryEnabled: true")
            .add("queue f!b", "jndiName: b, subdeployment: there")
    }

    /// The bridge `carry` on ms1, from `a` to `b`. Its ends are `from` and `to`, and only `to` has a link.
    pub fn bridged(attributes: &str) -> Self {
        Self::two_domains()
            .add("bridgeDestination from", "destinationJNDIName: a, connectionFactoryJNDIName: xa")
            .add("bridgeDestination to", "destinationJNDIName: b, connectionFactoryJNDIName: xa, remote: far")
            .add("messagingBridge carry", "sourceDestination: from, targetDestination: to, targets: [ms1]")
            .set("messagingBridge carry", attributes)
    }
}

impl Run {
    fn bridge(&self) -> BridgeReport {
        self.simulation.report().bridges["carry"].clone()
    }

    /// All that "Why" says of a client or a bridge, in one text.
    fn why_idle(&self, name: &str) -> String {
        let client = self.simulation.clients().into_iter().find(|client| &*client.name == name).unwrap();
        let answer = Explainer::new(&self.simulation, &Recent::default()).why_idle(&client);
        answer.reasons.iter().map(|reason| &*reason.text).collect::<Vec<_>>().join(" ")
    }
}
