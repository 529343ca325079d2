//! The rules of `docs/rules/failure.md`: stores, paging, shutdowns, leases, machines and suspended beans.

mod lease;
mod page;
mod sto;
mod stop;
mod stored;
mod susp;
mod wsm;

use super::cluster::{Plan, Run, causes, reload};
use crate::explain::{Answer, why_server};

impl Plan {
    /// Leases as WebLogic has them by default: 10 s, six periods, and 30 s of grace.
    fn leased(self, attributes: &str) -> Self {
        self.set("cluster c1", "healthCheckIntervalMillis: null, fencingGracePeriodMillis: null")
            .set("cluster c1", attributes)
    }

    /// One server, with `jms1` on the store `s`.
    fn stored(store: &str) -> Self {
        Self::servers(1).add("store s", &format!("target: ms1, {store}")).add("jmsServer jms1", "target: ms1, store: s")
    }
}

impl Run {
    fn states(&self) -> Vec<&'static str> {
        self.simulation.report().servers.values().map(|server| server.state).collect()
    }

    fn store_state(&self, name: &str) -> &'static str {
        self.simulation.report().stores[name].state
    }

    fn why(&self, server: &str) -> Answer {
        why_server(&self.simulation, self.simulation.topology().servers.find(server).unwrap()).unwrap()
    }

    /// All that "Why" says of a server, in one text.
    fn words(&self, server: &str) -> String {
        self.why(server).reasons.iter().map(|reason| &*reason.text).collect::<Vec<_>>().join(" ")
    }
}
