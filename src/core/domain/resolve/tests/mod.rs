//! The rules that resolution decides.

mod destinations;
mod jndi;
mod services;

use crate::domain::{Member, Severity, Topology};

/// Resolves `parts` of a domain that has cluster c1 (ms1, ms2), cluster c2 (ms3) and the standalone server solo.
fn resolve(parts: &str) -> Topology {
    let servers = "{name: ms1, cluster: c1}, {name: ms2, cluster: c1}, {name: ms3, cluster: c2}, {name: solo}";
    resolve_domain(&format!("clusters: [{{name: c1}}, {{name: c2}}], servers: [{servers}], {parts}"))
}

/// The same with a JMS server on each server: jms1, jms2, jms3 and jms4.
fn resolve_modules(modules: &str) -> Topology {
    resolve(&format!(
        "jmsServers: [{{name: jms1, target: ms1}}, {{name: jms2, target: ms2}}, {{name: jms3, target: ms3}},
         {{name: jms4, target: solo}}], modules: [{modules}]"
    ))
}

/// One module, m, on c1, with the subdeployments one (jms1), two (jms2) and both.
fn resolve_module(content: &str) -> Topology {
    resolve_modules(&format!(
        "{{name: m, targets: [c1], {content}, subdeployments:
         [{{name: one, targets: [jms1]}}, {{name: two, targets: [jms2]}}, {{name: both, targets: [jms2, jms1]}}]}}"
    ))
}

fn resolve_domain(parts: &str) -> Topology {
    Topology::resolve(&crate::scenario::Scenario::parse(&format!("domain: {{{parts}}}")).unwrap().model)
}

impl Topology {
    /// Each as `rule resource`.
    fn listed(&self, severity: Severity) -> Vec<String> {
        let findings = self.findings.iter().filter(|finding| finding.severity == severity);
        findings
            .inspect(|finding| assert!(!finding.way_out.is_empty()))
            .map(|finding| format!("{} {}", finding.rule, finding.resource.name).trim().to_owned())
            .collect()
    }

    #[track_caller]
    fn has_errors(&self, wanted: &[&str]) -> &Self {
        assert_eq!(self.listed(Severity::Error), wanted, "{:#?}", self.findings);
        self
    }

    #[track_caller]
    fn is_valid(&self) -> &Self {
        self.has_errors(&[])
    }

    fn member_names(&self) -> Vec<&str> {
        self.members.iter().map(|(_, member)| &*member.name).collect()
    }

    fn member_keyed(&self, runtime_name: &str) -> &Member {
        &self.members[self.members.find(runtime_name).unwrap()]
    }

    /// Each JMS server instance as `name on server`.
    fn instance_homes(&self) -> Vec<String> {
        let home = |placement| &self.servers[self.placements[placement].preferred].name;
        self.jms_servers.iter().map(|(_, jms)| format!("{} on {}", jms.name, home(jms.placement))).collect()
    }
}
