//! The system properties that override a load-balancing policy (LB-16, LB-17, SAF-7).

use std::rc::Rc;

use super::Cluster;
use crate::domain::{ServerId, Severity};
use crate::engine::env::Env;
use crate::engine::journal::LogLine;

#[derive(Clone, Copy)]
pub enum BalancingPolicy {
    Producer,
    ExactlyOnce,
}

#[derive(Clone)]
pub struct PolicyOverride {
    policy: BalancingPolicy,
    property: Rc<str>,
    pub per_jvm: bool,
}

impl Cluster {
    /// The property for the module beats the general one.
    pub fn policy_override(&self, server: ServerId, policy: BalancingPolicy, module: &str) -> Option<PolicyOverride> {
        let general = match policy {
            BalancingPolicy::Producer => "weblogic.jms.ProducerLoadBalancingPolicy",
            BalancingPolicy::ExactlyOnce => "weblogic.jms.saf.ExactlyOnceLoadBalancingPolicy",
        };
        let properties = &self.servers[server].system_properties;
        let (property, value) =
            properties.get_key_value(&format!("{general}.{module}")).or_else(|| properties.get_key_value(general))?;
        Some(PolicyOverride { policy, property: property.as_str().into(), per_jvm: value == "Per-JVM" })
    }

    /// A server logs an override once for each resource, which `key` tells apart, until it restarts.
    pub fn announce(&mut self, env: &mut Env, server: ServerId, found: &PolicyOverride, key: Rc<str>, name: &str) {
        if !self.servers[server].announced.insert(key) {
            return;
        }
        let (code, what) = match found.policy {
            BalancingPolicy::Producer => ("BEA-040538", "producer load balancing policy of connection factory"),
            BalancingPolicy::ExactlyOnce => ("BEA-281034", "exactly-once load balancing policy of"),
        };
        let value = if found.per_jvm { "Per-JVM" } else { "Per-Member" };
        let text = format!("The system property {} overrides the {what} {name} with {value}.", found.property);
        let source = env.topology.servers[server].name.clone();
        env.journal.log(env.clock.now_ms(), LogLine { severity: Severity::Info, source, code: Some(code), text });
    }
}
