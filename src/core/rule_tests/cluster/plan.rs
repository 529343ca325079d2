//! Builds scenarios from a few stock clusters. A resource is written `kind name` or `kind module!name`.

use std::rc::Rc;

use super::Run;
use crate::scenario::{Command, Scenario, Step};

#[derive(Clone)]
pub struct Plan(pub Scenario);

/// A script step from what follows `do:`.
pub fn command(text: &str) -> Command {
    let scenario = Scenario::parse(&format!("script: [{{ atMs: 0, do: {text} }}]"));
    scenario.unwrap_or_else(|error| panic!("{text}: {error}")).script.remove(0).command
}

/// A new client uses the factory `cf` and the queue `q`, from ms1, unless `attributes` say otherwise.
pub fn edit(verb: &str, resource: &str, attributes: &str) -> Command {
    let (kind, name) = resource.split_once(' ').expect("a kind and a name");
    let name = name.split_once('!').map_or(name.to_owned(), |(module, name)| format!("{name}, module: {module}"));
    let usual = match (verb, kind) {
        ("add", "producer") => "<<: { destination: q, factory: cf, server: ms1, everyMs: 0 }, ",
        ("add", "consumer") => "<<: { destination: q, factory: cf, server: ms1 }, ",
        ("add", "mdb") => "<<: { destination: q, targets: [c1] }, ",
        _ => "",
    };
    let attributes = if verb == "remove" { String::new() } else { format!(", attributes: {{ {usual}{attributes} }}") };
    command(&format!("{verb}, kind: {kind}, name: {name}{attributes}"))
}

impl Plan {
    /// Cluster c1 of ms1, ms2, ... with no JMS server yet. Its module m has the distributed queue `q`, the factory
    /// `cf` with server affinity off, and the factory `near` with WebLogic's defaults.
    pub fn servers(count: usize) -> Self {
        // Failover is instant, so that only the tests of LEASE have to wait for it.
        let plan =
            Self(Scenario::default()).add("cluster c1", "healthCheckIntervalMillis: 0, fencingGracePeriodMillis: 0");
        (1..=count)
            .fold(plan, |plan, n| plan.add(&format!("server ms{n}"), "cluster: c1"))
            .add("module m", "targets: [c1]")
            .add("connectionFactory m!cf", "jndiName: cf, serverAffinityEnabled: false")
            .add("connectionFactory m!near", "jndiName: near")
            .add("distributedQueue m!q", "jndiName: q")
    }

    /// With jms1 on ms1, jms2 on ms2, and so on.
    pub fn cluster(count: usize) -> Self {
        (1..=count)
            .fold(Self::servers(count), |plan, n| plan.add(&format!("jmsServer jms{n}"), &format!("target: ms{n}")))
    }

    /// With the JMS server `jms` and its store `s` targeted to the cluster.
    pub fn cluster_targeted(count: usize, store: &str) -> Self {
        Self::servers(count)
            .add("store s", &format!("target: c1, {store}"))
            .add("jmsServer jms", "target: c1, store: s")
    }

    /// Three servers and one JMS server, jms1, on the migratable target `mt`, which prefers ms1.
    pub fn migratable(policy: &str) -> Self {
        Self::servers(3)
            .add("migratableTarget mt", &format!("userPreferredServer: ms1, migrationPolicy: {policy}"))
            .add("store s", "target: mt")
            .add("jmsServer jms1", "target: mt, store: s")
    }

    /// Adds the distributed topic `t`.
    pub fn topic(self, forwarding_policy: &str) -> Self {
        self.add("distributedTopic m!t", &format!("jndiName: t, forwardingPolicy: {forwarding_policy}"))
    }

    /// Adds a plain queue or topic, whose name is its JNDI name too.
    pub fn plain(self, kind: &str, name: &str, jms_server: &str) -> Self {
        self.add(&format!("subdeployment m!for-{name}"), &format!("targets: [{jms_server}]"))
            .add(&format!("{kind} m!{name}"), &format!("jndiName: {name}, subdeployment: for-{name}"))
    }

    /// Adds cluster c2 of far1 and far2, with no JMS server.
    pub fn second_cluster(self) -> Self {
        self.add("cluster c2", "").add("server far1", "cluster: c2").add("server far2", "cluster: c2")
    }

    /// Adds the standalone server `edge`, whose SAF agent imports `q` as `out` over the link `wan`.
    /// It retries each second.
    pub fn importing(self) -> Self {
        self.add("server edge", "")
            .add("safAgent agent", "target: edge, defaultRetryDelayBase: 1000")
            .add("module e", "targets: [edge]")
            .add("connectionFactory e!ecf", "jndiName: cf")
            .add("safRemoteContext e!wan", "remote: c1")
            .add("safImportedDestinations e!imports", "safRemoteContext: wan")
            .add("safQueue e!out", "importedDestinations: imports, remoteJNDIName: q, localJNDIName: out")
    }

    pub fn add(self, resource: &str, attributes: &str) -> Self {
        self.edited(&edit("add", resource, attributes))
    }

    pub fn set(self, resource: &str, attributes: &str) -> Self {
        self.edited(&edit("set", resource, attributes))
    }

    pub fn remove(self, resource: &str) -> Self {
        self.edited(&edit("remove", resource, ""))
    }

    pub fn edited(mut self, command: &Command) -> Self {
        self.0.model.edit(command.as_edit().unwrap()).unwrap();
        self
    }

    pub fn at(mut self, at_ms: u64, step: &str) -> Self {
        self.0.script.push(Step { at_ms, command: command(step) });
        self
    }

    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }

    pub fn scenario(&self) -> Rc<Scenario> {
        Rc::new(self.0.clone())
    }

    /// Runs through the first instant.
    #[track_caller]
    pub fn start(&self) -> Run {
        Run::new(self.scenario())
    }
}
