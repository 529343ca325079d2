//! Turns a model into a topology, and finds what is wrong with it on the way.

mod applications;
mod bridges;
mod destinations;
mod factories;
mod failures;
mod far_ends;
mod foreign;
mod imported;
mod jndi;
mod leftovers;
mod new_settings;
mod path_service;
mod recovery;
mod references;
mod services;
mod settings;
mod targeting;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

pub use self::new_settings::NewSettings;
use super::catalog::{MAX_TIME_MS, environment};
use super::{
    Applications, Attribute, Attributes, Failure, Finding, JmsServerId, Kind, Model, Resource, ResourceKey, ServerId,
    Severity, StoreContents, Topology,
};
use crate::rule::Rule;

impl Topology {
    pub fn resolve(model: &Model) -> Self {
        Self::default().re_resolve(model)
    }

    /// Resolves an edited model. Whatever keeps its identity keeps its id.
    pub fn re_resolve(&self, model: &Model) -> Self {
        self.re_resolve_over(model, StoreContents::UNKNOWN)
    }

    /// The same, keeping no more of this topology than its stores call for.
    pub fn re_resolve_over(&self, model: &Model, contents: StoreContents) -> Self {
        let resources = &model.in_file_order();
        let mut trial = Resolver::run(self, model, resources, contents, IndexMap::new());
        let failures = trial.find_failures();
        if failures.is_empty() {
            return trial.topology;
        }
        // Only now is it known what to leave out.
        let mut rest = Resolver::run(self, model, resources, contents, failures);
        rest.topology.findings = std::mem::take(&mut trial.topology.findings);
        rest.refused = trial.refused;
        rest.refuse_losing_edits();
        rest.topology.failures.retain(|key, _| !rest.refused.contains(key));
        rest.topology
    }
}

struct Resolver<'a> {
    model: &'a Model,
    /// The model's, in the order of its file.
    resources: &'a [&'a Resource],
    /// Before the edit.
    previous: &'a Topology,
    contents: StoreContents<'a>,
    topology: Topology,
    /// The instances of each JMS server and SAF agent.
    instances: IndexMap<ResourceKey, Vec<JmsServerId>>,
    /// The instances that prefer each server.
    instances_by_home: IndexMap<ServerId, Vec<JmsServerId>>,
    claims: Vec<jndi::NameClaim>,
    /// The resources whose errors stop the whole domain.
    refused: IndexSet<ResourceKey>,
}

/// Where a finding belongs: a resource, one of its fields, and the rule.
#[derive(Clone, Copy)]
struct At<'a>(&'a Resource, &'a Attribute, Rule);

impl At<'_> {
    fn report(self, findings: &mut Vec<Finding>, severity: Severity, message: String, way_out: String) {
        let At(resource, attribute, rule) = self;
        let (resource, attribute) = (resource.key.clone(), Some(attribute.name));
        let finding = Finding { severity, rule, resource, attribute, message, way_out };
        // A distributed destination meets the same fault once for each member.
        let recent = findings.iter().rev().take_while(|known| known.resource == finding.resource);
        if !recent.take(16).any(|known| *known == finding) {
            findings.push(finding);
        }
    }
}

impl<'a> Resolver<'a> {
    /// With nothing resolved, which is enough to read a resource's own settings.
    fn on_its_own(previous: &'a Topology, model: &'a Model) -> Self {
        let (topology, instances, instances_by_home, claims, refused) = Default::default();
        let (resources, contents) = (&[], StoreContents::UNKNOWN);
        Self { model, resources, previous, contents, topology, instances, instances_by_home, claims, refused }
    }

    fn run(
        previous: &'a Topology,
        model: &'a Model,
        resources: &'a [&'a Resource],
        contents: StoreContents<'a>,
        failures: IndexMap<ResourceKey, Failure>,
    ) -> Self {
        let mut topology = Topology { failures, applications: Applications::of(model), ..previous.clone() };
        topology.findings.clear();
        topology.scopes.retire_all();
        topology.servers.retire_all();
        topology.machines.retire_all();
        topology.stores.retire_all();
        topology.placements.retire_all();
        topology.jms_servers.retire_all();
        topology.members.retire_all();
        topology.distributed.retire_all();
        topology.factories.retire_all();
        topology.quotas.retire_all();
        topology.links.retire_all();
        topology.bridges.clear();
        topology.network_delay_ms =
            model.get(&ResourceKey::domain()).map_or(0, |domain| domain.attributes.amount(&environment::NETWORK_DELAY));

        let mut resolver = Self { resources, contents, topology, ..Self::on_its_own(previous, model) };
        resolver.servers();
        let far_ends = resolver.far_ends();
        resolver.check_references();
        resolver.services();
        resolver.check_modules();
        resolver.factories();
        resolver.destinations();
        resolver.imported_destinations();
        resolver.foreign_servers(&far_ends);
        resolver.bridge_destinations(&far_ends);
        resolver.bind_claims();
        resolver.bind_mappings();
        resolver.index_names();
        resolver.bridges(&far_ends);
        resolver.name_members();
        resolver
    }

    fn resources(&self, wanted: impl Fn(Kind) -> bool) -> Vec<&'a Resource> {
        self.resources.iter().copied().filter(|resource| wanted(resource.key.kind)).collect()
    }

    fn of_kind(&self, kind: Kind) -> Vec<&'a Resource> {
        self.resources(|other| other == kind)
    }

    fn error(&mut self, at: At, message: impl Into<String>, way_out: impl Into<String>) {
        at.report(&mut self.topology.findings, Severity::Error, message.into(), way_out.into());
    }

    /// An error that is more than a failed deployment: WebLogic could not load the domain, or the simulator cannot hold it.
    fn refuse(&mut self, at: At, message: impl Into<String>, way_out: impl Into<String>) {
        self.refused.insert(at.0.key.clone());
        self.error(at, message, way_out);
    }

    fn warn(&mut self, at: At, message: impl Into<String>, way_out: impl Into<String>) {
        at.report(&mut self.topology.findings, Severity::Warning, message.into(), way_out.into());
    }

    /// What `runtime_name` would be if nothing had been renamed. Outside a module, just the identity.
    fn identity(&self, key: &ResourceKey) -> String {
        let own = self.model.identity(key);
        match &key.module {
            Some(module) => format!("{}!{own}", self.model.identity(&ResourceKey::new(Kind::Module, module))),
            None => own.to_string(),
        }
    }

    /// Puts `module!` in front of the member names that would otherwise clash.
    fn name_members(&mut self) {
        let members = &mut self.topology.members;
        let mut uses = IndexMap::<Rc<str>, u32>::new();
        members.iter().for_each(|(_, member)| *uses.entry(member.name.clone()).or_default() += 1);
        for id in members.ids().to_vec() {
            if uses[&members[id].name] > 1 {
                let with_module = members.key(id).clone();
                Rc::make_mut(&mut members[id]).name = with_module;
            }
        }
    }
}

/// A span in milliseconds, cut to the simulator's horizon so that sums cannot overflow. Negative is None.
fn span_ms(attributes: &Attributes, attribute: &Attribute) -> Option<u64> {
    let scale = if matches!(attribute.ty, super::Type::Number { unit: "s", .. }) { 1000 } else { 1 };
    attributes.limit(attribute).map(|span| span.saturating_mul(scale).min(MAX_TIME_MS as u64))
}
