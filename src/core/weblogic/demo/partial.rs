//! Judges files that describe only a part of a domain. What they name and do not declare may well exist.

use std::rc::Rc;

use super::Demo;
use crate::domain::catalog::client;
use crate::domain::{Finding, Model, Severity, Type};
use crate::engine::Interest;
use crate::rule::Rule;
use crate::scenario::Scenario;
use crate::sim::Simulation;
use crate::weblogic::Import;

impl Import {
    /// The domain at time 0. A part of a domain gets its stand-ins, but no clients.
    pub fn completed(&self) -> Simulation {
        let mut scenario = self.scenario.clone();
        if self.is_partial {
            let demo = Demo::completing(self);
            (scenario.imported, scenario.model) = (Some(Rc::new(self.origin(demo.assumed(self)))), demo.model);
        }
        at_start(scenario)
    }

    /// What the rules find in the files, each with its code. `completed` tells which errors need only an absent part.
    pub fn rule_findings(&self, completed: &Simulation) -> Vec<(&'static str, Finding)> {
        let declared = self.is_partial.then(|| at_start(self.scenario.clone()));
        let judge = |finding: &Finding| match finding.severity {
            Severity::Info | Severity::Warning => Some(("doubtful", finding.clone())),
            Severity::Error if !self.is_partial || recurs(finding, completed) => Some(("invalid", finding.clone())),
            Severity::Error => excused(finding, &self.scenario.model),
        };
        declared.as_ref().unwrap_or(completed).findings().iter().filter_map(judge).collect()
    }
}

fn at_start(scenario: Scenario) -> Simulation {
    Simulation::new(Rc::new(scenario), Interest::default())
}

fn recurs(finding: &Finding, completed: &Simulation) -> bool {
    let is_same = |other: &Finding| other.resource == finding.resource && other.message == finding.message;
    completed.findings().iter().any(is_same)
}

/// An error that stand-ins end. None if it only follows from an undeclared name, which has a finding of its own.
fn excused(finding: &Finding, model: &Model) -> Option<(&'static str, Finding)> {
    let code = if names_undeclared(finding, model).unwrap_or(false) {
        "undeclared"
    } else if finding.rule.is_about_targeting() || finding.rule == Rule::RED_6 {
        return None;
    } else if finding.resource.kind.is_client() && finding.attribute == Some(client::MDB_TARGETS.name) {
        // No descriptor says where its bean is deployed.
        return None;
    } else {
        "doubtful"
    };
    let way_out = format!("{} If the domain has it already, check these files with its config.xml.", finding.way_out);
    Some((code, Finding { severity: Severity::Warning, way_out, ..finding.clone() }))
}

fn names_undeclared(Finding { resource: key, attribute, .. }: &Finding, model: &Model) -> Option<bool> {
    let attribute = key.kind.attribute((*attribute)?)?;
    let (Type::Reference(kinds) | Type::References(kinds) | Type::Weights(kinds)) = attribute.ty else { return None };
    Some(model.get(key)?.attributes.names(attribute).iter().any(|name| model.referent(key, kinds, name).is_none()))
}
