//! Sample clients for a few destinations. They use the domain's own connection factories, and so show its own routing.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexSet;

use super::{Demo, with};
use crate::domain::catalog::{client, module};
use crate::domain::{Address, Attributes, Bound, Kind, Resource, ResourceKey, ScopeId, Topology};
use crate::scenario::ImportRecord;
use crate::sort::OrderBy;

/// More would only crowd the stage.
const MOST_SAMPLES: usize = 3;
const SENDS: u64 = 1200;
const EVERY_MS: u64 = 600;
const WORK_MS: u64 = 300;

struct SampledDestination {
    resource: ResourceKey,
    address: Address,
    scope: ScopeId,
}

impl Demo {
    /// Gives the names of the destinations that got clients.
    pub(super) fn add_traffic(&mut self) -> Vec<Rc<str>> {
        let mut topology = Topology::resolve(&self.model);
        if topology.members.iter().all(|(_, member)| member.imported.is_some()) {
            self.add_queue(&topology);
            topology = Topology::resolve(&self.model);
        }
        let samples = samples(&self.model, &topology);
        samples.iter().enumerate().for_each(|(index, sample)| self.add_clients(&topology, sample, index as u64));
        samples.into_iter().map(|sample| sample.resource.name).collect()
    }

    /// For a domain without a destination: a distributed queue on its own JMS servers, one on each server.
    fn add_queue(&mut self, topology: &Topology) {
        let module = self.add_named(Kind::Module, None, "stand-in-module", Attributes::default());
        self.deploy(&module, &[]);
        let first = topology
            .jms_servers
            .iter()
            .map(|(_, service)| service)
            .find(|service| service.resource.kind == Kind::JmsServer);
        let spans_cluster =
            |key: &&ResourceKey| topology.jms_servers.iter().filter(|(_, other)| other.resource == **key).count() > 1;
        let hosts = match first.map(|service| &service.resource).filter(spans_cluster) {
            Some(key) => vec![key.name.to_string()],
            None => self.hosts(&module, Kind::JmsServer),
        };
        let (home, targets) = (Some(&*module.name), with(&module::SUBDEPLOYMENT_TARGETS, hosts));
        let subdeployment = self.add_named(Kind::Subdeployment, home, "stand-in-subdeployment", targets);
        let queue = with(&module::JNDI_NAME, "stand-in/queue").with(&module::SUBDEPLOYMENT, &*subdeployment.name);
        self.add_named(Kind::DistributedQueue, home, "stand-in-queue", queue);
    }

    fn add_clients(
        &mut self,
        topology: &Topology,
        SampledDestination { resource, address, scope }: &SampledDestination,
        index: u64,
    ) {
        let values = self.model.get(resource).map(|found| found.attributes.clone()).unwrap_or_default();
        let jndi_name = values.text(&module::JNDI_NAME).map(str::to_owned).unwrap_or_else(|| {
            let name = format!("stand-in/{}/{}", resource.module.as_deref().unwrap_or_default(), resource.name);
            self.assumptions.push(format!("The {resource} has no JNDI name, so it gets {name}."));
            self.set(resource, &module::JNDI_NAME, &*name);
            name
        });
        let scope = &topology.scopes[*scope];
        // Two clients cannot share a factory's client id.
        let factories = scope.jndi.values().flatten().filter(|binding| {
            let is_usable =
                matches!(binding.object, Bound::Factory(id) if topology.factories[id].settings.client_id.is_none());
            is_usable && !binding.local && binding.resource.is_some()
        });
        let factory =
            factories.min_by_key(|binding| binding.resource.as_ref().map(|key| key.module != resource.module));
        let shared =
            with(&client::DESTINATION, jndi_name).with(&client::FACTORY, factory.map(|binding| &*binding.name));
        let short = resource.name.rsplit(['.', '/']).find(|part| !part.is_empty()).unwrap_or(&resource.name);

        let sends = shared.clone().with(&client::SERVER, &*scope.name).with(&client::COUNT, SENDS);
        let producer =
            sends.with(&client::EVERY, EVERY_MS).with(&client::START, (index + 1) * EVERY_MS / MOST_SAMPLES as u64);
        self.add_named(Kind::Producer, None, &format!("{}to-{short}", ImportRecord::SAMPLE_PREFIX), producer);
        let (name, works) =
            (format!("{}from-{short}", ImportRecord::SAMPLE_PREFIX), shared.with(&client::WORK, WORK_MS));
        if matches!(address, Address::Member(_)) {
            self.add_named(Kind::Consumer, None, &name, works.with(&client::SERVER, &*scope.name));
        } else {
            // A bean listens to every member, so that nothing is stranded, and durably, so that it loses nothing itself.
            let mode = topology.is_topic(*address).then_some("One-Copy-Per-Application");
            let works = works.with(&client::DURABILITY, mode.map(|_| "Durable"));
            let bean = works.with(&client::MDB_TARGETS, [&*scope.name]).with(&client::DISTRIBUTION_MODE, mode);
            self.add_named(Kind::Mdb, None, &name, bean);
        }
    }
}

/// The first destination of each kind and module comes first, then distributed ones. Error destinations come last.
fn samples(model: &crate::domain::Model, topology: &Topology) -> Vec<SampledDestination> {
    let error_members: BTreeSet<_> = topology.members.iter().filter_map(|(_, member)| member.error_member).collect();
    let (mut seen, mut groups, mut ranked) = (IndexSet::new(), IndexSet::new(), Vec::new());
    for (id, member) in topology.members.iter().filter(|(_, member)| member.imported.is_none()) {
        let (address, resource) = match member.distributed {
            Some(id) => (Address::Distributed(id), &topology.distributed[id].resource),
            None => (Address::Member(id), &member.resource),
        };
        if seen.insert(resource) {
            let is_unnamed = |found: &Resource| found.attributes.text(&module::JNDI_NAME).is_none();
            let is_unsuited = error_members.contains(&id)
                || member.settings.paused_at_startup.contains(&true)
                || model.get(resource).is_some_and(is_unnamed);
            let is_repeat = is_unsuited || !groups.insert((resource.kind, &resource.module));
            let sample = SampledDestination {
                resource: resource.clone(),
                address,
                scope: topology.jms_servers[member.jms_server].scope,
            };
            ranked.push(((is_unsuited, is_repeat, member.distributed.is_none()), sample));
        }
    }
    ranked.order_by_key(|&(rank, _)| rank);
    let has_suited = ranked.first().is_some_and(|((is_unsuited, ..), _)| !is_unsuited);
    let chosen = ranked.into_iter().filter(|((is_unsuited, ..), _)| !(has_suited && *is_unsuited));
    chosen.map(|(_, sample)| sample).take(MOST_SAMPLES).collect()
}
