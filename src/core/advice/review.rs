//! A domain with the cross-references that the checks ask for, worked out once.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;

use super::balanced::BalancedDestinations;
use super::crashes::Crashes;
use super::probe::Probe;
use crate::domain::catalog::{client, destination, module};
use crate::domain::{
    Attribute, Bound, DestinationSettings, Distributed, FactoryId, JmsServer, JmsServerId, Kind, MemberId, Model,
    Placement, Resource, ResourceKey, Scope, ServerId, Topology, is_placeholder, jndi_key,
};
use crate::scenario::Scenario;
use crate::sim::Simulation;

pub(super) struct Review {
    /// With no script.
    pub scenario: Scenario,
    pub topology: Rc<Topology>,
    members: IndexMap<ResourceKey, Vec<MemberId>>,
    /// The clients of each destination and factory.
    users: IndexMap<ResourceKey, Vec<ResourceKey>>,
    error_members: BTreeSet<MemberId>,
    instances: IndexMap<ResourceKey, Vec<JmsServerId>>,
    pub balanced: BalancedDestinations,
    pub probe: Probe,
    pub crashes: Crashes,
    can_run: bool,
}

impl Review {
    pub fn of(simulation: &Simulation) -> Self {
        let Scenario { seed, dialect, .. } = **simulation.scenario();
        let (model, imported) = (simulation.model().clone(), simulation.scenario().imported.clone());
        let accepted = simulation.scenario().accepted.clone();
        let scenario = Scenario { seed, dialect, model, imported, accepted, ..Scenario::default() };
        let topology = simulation.topology().clone();
        let mut members = IndexMap::<_, Vec<_>>::new();
        // A provider's destinations are not the domain's to set.
        let own = topology.members.iter().filter(|(_, it)| it.imported.is_none() && !it.resource.kind.reaches_out());
        for (id, member) in own {
            members.entry(member.resource.clone()).or_default().push(id);
        }
        let error_members = topology.members.iter().filter_map(|(_, member)| member.error_member).collect();
        let (probe, can_run) = (Probe::of(&scenario, &topology), simulation.can_run());
        let mut instances = IndexMap::<_, Vec<_>>::new();
        for (id, instance) in topology.jms_servers.iter().filter(|(_, host)| host.resource.kind == Kind::JmsServer) {
            instances.entry(instance.resource.clone()).or_default().push(id);
        }
        let crashes = Crashes::of(&scenario, &topology);
        let (users, balanced) = Default::default();
        let mut review =
            Self { scenario, topology, members, users, instances, balanced, error_members, probe, crashes, can_run };
        let mut users = IndexMap::<_, Vec<_>>::new();
        // A sample says nothing about how the applications use a destination or a factory.
        let is_own = |user: &&Resource| user.key.kind.is_client() && !review.scenario.is_sample(&user.key);
        for user in review.model().iter().filter(is_own) {
            for name in [&client::DESTINATION, &client::FACTORY].iter().filter_map(|name| user.attributes.text(name)) {
                if let Some(used) = review.named(name) {
                    users.entry(used.key.clone()).or_default().push(user.key.clone());
                }
            }
        }
        review.users = users;
        review.balanced = BalancedDestinations::of(&review);
        review
    }

    pub fn model(&self) -> &Model {
        &self.scenario.model
    }

    pub fn can_run(&self) -> bool {
        self.can_run
    }

    /// False for what fails to deploy, what import made up, and a destination whose template it made up.
    pub fn is_known(&self, resource: &Resource) -> bool {
        let mut parts = self.template(resource).into_iter().chain([resource]);
        !self.topology.failures.contains_key(&resource.key)
            && !self.scenario.is_sample(&resource.key)
            && !parts.any(|part| self.scenario.is_stand_in(&part.key))
    }

    /// Whether the files declare a member's server, cluster, target and store, which decide what a failure does to it.
    pub fn has_known_host(&self, member: MemberId) -> bool {
        let (host, placement) = (self.jms_server(member), self.placement(member));
        let parts = [
            host.resource.clone(),
            self.topology.servers[placement.preferred].resource.clone(),
            ResourceKey::new(Kind::Cluster, &self.scope(member).name),
            ResourceKey::new(Kind::MigratableTarget, &placement.name),
            ResourceKey::new(Kind::Store, host.store.as_deref().unwrap_or_default()),
        ];
        !parts.iter().any(|key| self.scenario.is_stand_in(key))
    }

    /// A placeholder stands for a value that the sandbox has not seen.
    pub fn is_unknown(&self, resource: &Resource, attribute: &Attribute) -> bool {
        let own = resource.attributes.get(attribute);
        let value = own.or_else(|| self.template(resource)?.attributes.get(attribute));
        value.and_then(|value| value.as_str()).is_some_and(is_placeholder)
    }

    pub fn template(&self, resource: &Resource) -> Option<&Resource> {
        self.model().referent(&resource.key, &[Kind::Template], resource.attributes.text(&destination::TEMPLATE)?)
    }

    /// The resource that a JNDI name belongs to; None for a default factory too.
    pub fn named(&self, jndi_name: &str) -> Option<&Resource> {
        let scope = &self.topology.scopes[self.topology.scope_binding(jndi_name)?];
        self.model().get(scope.jndi[&jndi_key(jndi_name)].first()?.resource.as_ref()?)
    }

    pub fn destination_of(&self, user: &Resource) -> Option<&Resource> {
        self.named(user.attributes.text(&client::DESTINATION)?)
    }

    pub fn users(&self, used: &Resource) -> impl Iterator<Item = &Resource> {
        self.users.get(&used.key).into_iter().flatten().filter_map(|key| self.model().get(key))
    }

    pub fn producers(&self, used: &Resource) -> impl Iterator<Item = &Resource> {
        self.users(used).filter(|user| user.key.kind == Kind::Producer)
    }

    /// The physical destinations that a resource configures itself: none for a weighted or an imported one.
    pub fn own_members(&self, resource: &Resource) -> &[MemberId] {
        self.members.get(&resource.key).map_or(&[], Vec::as_slice)
    }

    /// With its template's. None unless it is a deployed destination.
    pub fn settings(&self, resource: &Resource) -> Option<&DestinationSettings> {
        Some(&self.topology.members[*self.own_members(resource).first()?].settings)
    }

    pub fn is_error_destination(&self, resource: &Resource) -> bool {
        self.own_members(resource).iter().any(|member| self.error_members.contains(member))
    }

    pub fn has_error_destination(&self, resource: &Resource) -> bool {
        let mut sources = self.template(resource).into_iter().chain([resource]);
        sources.any(|values| values.attributes.has(&destination::ERROR_DESTINATION))
    }

    pub fn error_destination(&self, resource: &Resource) -> Option<&Resource> {
        let members = &self.topology.members;
        self.model().get(&members[members[*self.own_members(resource).first()?].error_member?].resource)
    }

    pub fn durable_readers(&self, topic: &Resource) -> impl Iterator<Item = &Resource> {
        self.users(topic).filter(|Resource { attributes, .. }| {
            attributes.is(&client::DURABILITY, "Durable")
                || (attributes.has(&client::SUBSCRIPTION)
                    && attributes.text(&client::SUBSCRIBE_WITH).is_none_or(|call| call.contains("Durable")))
        })
    }

    pub fn is_read(&self, member: MemberId) -> bool {
        self.probe.read.contains(&member)
    }

    pub fn distributed(&self, resource: &Resource) -> Option<&Distributed> {
        let is_distributed = matches!(resource.key.kind, Kind::DistributedQueue | Kind::DistributedTopic);
        let id = self.topology.distributed.find(&resource.key.runtime_name()).filter(|_| is_distributed)?;
        Some(&self.topology.distributed[id])
    }

    /// Uniform or weighted, distributed or plain.
    pub fn members(&self, resource: &Resource) -> Vec<MemberId> {
        match self.distributed(resource) {
            Some(distributed) => distributed.members.iter().map(|it| it.member).collect(),
            None => self.own_members(resource).to_vec(),
        }
    }

    pub fn jms_server(&self, member: MemberId) -> &JmsServer {
        &self.topology.jms_servers[self.topology.members[member].jms_server]
    }

    pub fn placement(&self, member: MemberId) -> &Placement {
        &self.topology.placements[self.jms_server(member).placement]
    }

    pub fn home(&self, member: MemberId) -> &str {
        self.server_name(self.placement(member).preferred)
    }

    pub fn server_name(&self, server: ServerId) -> &str {
        &self.topology.servers[server].name
    }

    pub fn scope(&self, member: MemberId) -> &Scope {
        &self.topology.scopes[self.jms_server(member).scope]
    }

    /// The servers that a destination's members prefer.
    pub fn homes(&self, resource: &Resource) -> BTreeSet<&str> {
        self.members(resource).into_iter().map(|member| self.home(member)).collect()
    }

    pub fn factory(&self, resource: &Resource) -> Option<FactoryId> {
        self.topology
            .factories
            .find(&resource.key.runtime_name())
            .filter(|_| resource.key.kind == Kind::ConnectionFactory)
    }

    pub fn factory_of(&self, user: &Resource) -> Option<FactoryId> {
        let name = user.attributes.text(&client::FACTORY)?;
        let scope = &self.topology.scopes[self.topology.scope_binding(name)?];
        if let Bound::Factory(id) = scope.jndi[&jndi_key(name)].first()?.object { Some(id) } else { None }
    }

    /// The servers on which a connection from this factory can be.
    pub fn factory_hosts(&self, factory: FactoryId) -> impl Iterator<Item = ServerId> {
        let (topology, factory) = (&self.topology, &self.topology.factories[factory]);
        let homes =
            factory.jms_servers.iter().map(|&id| topology.placements[topology.jms_servers[id].placement].preferred);
        factory.servers.iter().copied().chain(homes)
    }

    /// The same by name.
    pub fn factory_servers(&self, factory: FactoryId) -> BTreeSet<&str> {
        self.factory_hosts(factory).map(|server| self.server_name(server)).collect()
    }

    /// A destination that a factory serves: one of its clients' or, if it has none, one of its module's or cluster's.
    pub fn served_by(&self, factory: &Resource, suits: impl Fn(&Resource) -> bool) -> Option<&Resource> {
        let servers = self.factory_servers(self.factory(factory)?);
        if self.users(factory).next().is_some() {
            return self.users(factory).filter_map(|user| self.destination_of(user)).find(|resource| suits(resource));
        }
        let reached = || {
            self.model().iter().filter(|resource| {
                resource.key.kind.is_destination() && suits(resource) && !self.homes(resource).is_disjoint(&servers)
            })
        };
        reached().find(|resource| resource.key.module == factory.key.module).or_else(|| reached().next())
    }

    /// The instances of a JMS server.
    pub fn instances(&self, resource: &Resource) -> impl Iterator<Item = &JmsServer> + use<'_> {
        self.instances.get(&resource.key).into_iter().flatten().map(|&id| &self.topology.jms_servers[id])
    }
}

pub(super) fn jndi_name(resource: &Resource) -> Option<&str> {
    resource.attributes.text(&module::JNDI_NAME).or_else(|| resource.attributes.text(&module::LOCAL_JNDI_NAME))
}
