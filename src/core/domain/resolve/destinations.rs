//! Queues, topics and distributed destinations become members on JMS servers (TGT-7 to TGT-9).

use std::rc::Rc;

use indexmap::IndexMap;

use super::targeting::is_default_targeted;
use super::{At, Resolver, span_ms};
use crate::domain::catalog::destination as attr;
use crate::domain::catalog::module::{JNDI_NAME, LOCAL_JNDI_NAME, SUBDEPLOYMENT, SUBDEPLOYMENT_TARGETS};
use crate::domain::{
    Address, Attributes, Bound, Distributed, DistributedId, JmsServerId, Kind, Member, MemberId, Resource, ResourceKey,
    Severity, WeightedMember,
};
use crate::rule::Rule;

/// More physical destinations than this are refused; real domains have a few thousand at most.
const MAX_MEMBERS: usize = 100_000;

impl Resolver<'_> {
    pub(super) fn destinations(&mut self) {
        let mut members = IndexMap::<&ResourceKey, Vec<MemberId>>::new();
        for resource in self.resources(|kind| matches!(kind, Kind::Queue | Kind::Topic)) {
            let own = if self.has_failed(&resource.key) {
                self.add_members(resource, &self.former_hosts(resource).unwrap_or_default(), None)
            } else {
                self.plain(resource).into_iter().collect()
            };
            members.insert(&resource.key, own);
        }
        for resource in self.resources(|kind| matches!(kind, Kind::DistributedQueue | Kind::DistributedTopic)) {
            if self.has_failed(&resource.key) {
                match self.former_hosts(resource) {
                    Some(hosts) if hosts.is_empty() => self.weighted(resource, &members),
                    Some(hosts) => drop(self.add_uniform(resource, &hosts)),
                    None => {}
                }
            } else if resource.attributes.names(&attr::QUEUE_MEMBERS).is_empty() {
                let own = self.uniform(resource);
                members.insert(&resource.key, own);
            } else {
                self.weighted(resource, &members);
            }
        }
        for resource in self.resources.iter().copied().filter(|resource| members.contains_key(&resource.key)) {
            self.link_error_destination(resource, &members);
        }
    }

    fn plain(&mut self, resource: &Resource) -> Option<MemberId> {
        let at = At(resource, &SUBDEPLOYMENT, Rule::TGT_7);
        let noun = resource.key.kind.noun();
        let way_out = format!("Give it a subdeployment aimed at one JMS server, or make it a distributed {noun}.");
        if is_default_targeted(resource) {
            self.error(
                at,
                format!("A plain {noun} lives on one JMS server, so it cannot use default targeting."),
                way_out,
            );
            return None;
        }
        if self.awaits_target(resource) {
            return None;
        }
        let targets = self.targets(resource);
        let subdeployment = self.subdeployment_of(resource)?;
        let names = subdeployment.attributes.names(&SUBDEPLOYMENT_TARGETS);
        if !matches!(names[..], [name] if self.model.referent(&resource.key, &[Kind::JmsServer], name).is_some()) {
            let aim = if names.is_empty() { "nothing".to_owned() } else { names.join(" and ") };
            let message = format!(
                "A plain {noun} lives on exactly one JMS server, but subdeployment {} is aimed at {aim}.",
                subdeployment.key.name
            );
            self.error(at, message, way_out);
            return None;
        }
        let &jms_server = targets.services.first()?;
        if self.cluster_policy(jms_server).is_some_and(|policy| !policy.singleton) {
            let message = format!(
                "JMS server {} has an instance on every server of its cluster, so it cannot hold a plain {noun}.",
                names[0]
            );
            let way_out = format!("Give that JMS server a Singleton store, or make this a distributed {noun}.");
            self.error(At(resource, &SUBDEPLOYMENT, Rule::HA_5), message, way_out);
            return None;
        }
        let id = self.add_members(resource, &[jms_server], None).pop()?;
        self.bind_names(self.topology.jms_servers[jms_server].scope, resource, Bound::Destination(Address::Member(id)));
        Some(id)
    }

    fn uniform(&mut self, resource: &Resource) -> Vec<MemberId> {
        let targets = self.targets(resource);
        let hosts = self.covered(&targets, Kind::JmsServer);
        let (id, members) = self.add_uniform(resource, &hosts);
        let name_of = |resolver: &Self, host: JmsServerId| resolver.topology.jms_servers[host].resource.name.clone();
        if let Some(&singleton) = hosts.iter().find(|&&host| self.is_singleton(host)) {
            let message = format!(
                "JMS server {} is a Singleton, which cannot hold a distributed destination.",
                name_of(self, singleton)
            );
            self.error(At(resource, &SUBDEPLOYMENT, Rule::HA_5), message, "Give that JMS server a Distributed store.");
        }
        let cluster_targeted = hosts.iter().find(|&&host| self.cluster_policy(host).is_some());
        if let Some(&host) = cluster_targeted.filter(|_| self.topology.distributed[id].replicated) {
            let message = format!(
                "The cluster-targeted JMS server {} cannot host a replicated distributed topic (045116).",
                name_of(self, host)
            );
            let way_out = "Make the topic Partitioned, or use a JMS server on each server.";
            self.error(At(resource, &attr::FORWARDING_POLICY, Rule::TGT_14), message, way_out);
        }
        if hosts.is_empty() && !self.awaits_target(resource) {
            let message = "Its targets cover no JMS server, so it has no members and sends to it fail.";
            self.warn(At(resource, &SUBDEPLOYMENT, Rule::TGT_8), message, "Add a JMS server within its targets.");
            for scope in self.scopes_of(&targets) {
                self.bind_names(scope, resource, Bound::Destination(Address::Distributed(id)));
            }
        }
        self.bind_distributed(resource, id);
        for (&member, &host) in members.iter().zip(&hosts) {
            let host = &self.topology.jms_servers[host];
            let (scope, prefix) = (host.scope, host.name.clone());
            for (attribute, local) in [(&JNDI_NAME, false), (&LOCAL_JNDI_NAME, true)] {
                if let Some(name) = resource.attributes.text(attribute) {
                    let object = Bound::Destination(Address::Member(member));
                    self.claim(scope, &format!("{prefix}@{}", name.trim()), object, local, Some((resource, attribute)));
                }
            }
        }
        members
    }

    fn weighted(&mut self, resource: &Resource, plain: &IndexMap<&ResourceKey, Vec<MemberId>>) {
        let id = self.add_distributed(resource);
        let kind = if resource.key.kind == Kind::DistributedTopic { Kind::Topic } else { Kind::Queue };
        for (name, weight) in resource.attributes.entries(&attr::QUEUE_MEMBERS) {
            let Some(&member) = plain.get(&resource.key.sibling(kind, name)).and_then(|members| members.first()) else {
                continue;
            };
            if let Some(other) = self.topology.members[member].distributed {
                let message = format!("{name} is already a member of {}.", self.topology.distributed[other].resource);
                self.error(At(resource, &attr::QUEUE_MEMBERS, Rule::TGT_8), message, "Take it out of one of them.");
                continue;
            }
            Rc::make_mut(&mut self.topology.members[member]).distributed = Some(id);
            self.topology.distributed[id]
                .members
                .push(WeightedMember { member, weight: weight.as_u64().unwrap_or(1) as u32 });
        }
        self.bind_distributed(resource, id);
    }

    /// A distributed destination with a member of its own on each host.
    pub(super) fn add_uniform(&mut self, resource: &Resource, hosts: &[JmsServerId]) -> (DistributedId, Vec<MemberId>) {
        let id = self.add_distributed(resource);
        let members = self.add_members(resource, hosts, Some(id));
        self.topology.distributed[id].members =
            members.iter().map(|&member| WeightedMember { member, weight: 1 }).collect();
        (id, members)
    }

    fn add_distributed(&mut self, resource: &Resource) -> DistributedId {
        let values = &resource.attributes;
        let is_topic = resource.key.kind == Kind::DistributedTopic;
        let distributed = Distributed {
            resource: resource.key.clone(),
            is_topic,
            has_failed: self.is_out_of_service(&resource.key),
            members: Vec::new(),
            random: values.is(&attr::LOAD_BALANCING_POLICY, "Random"),
            replicated: is_topic && values.is(&attr::FORWARDING_POLICY, "Replicated"),
            path_service: values.is(&attr::UNIT_OF_ORDER_ROUTING, "PathService"),
            forward_delay_ms: span_ms(values, &attr::FORWARD_DELAY),
            reset_delivery_count: values.flag(&attr::RESET_DELIVERY_COUNT),
        };
        self.topology.distributed.put(&self.identity(&resource.key), &resource.key.runtime_name(), distributed)
    }

    fn bind_distributed(&mut self, resource: &Resource, id: DistributedId) {
        self.check_has_jndi_name(resource);
        let topology = &self.topology;
        let members = topology.distributed[id].members.iter();
        let mut scopes =
            members.map(|weighted| topology.jms_servers[topology.members[weighted.member].jms_server].scope);
        let Some(scope) = scopes.next() else { return };
        if let Some(other) = scopes.find(|&other| other != scope) {
            let (one, other) = (&topology.scopes[scope].name, &topology.scopes[other].name);
            let message = format!(
                "It has members in both {one} and {other}, but a distributed destination cannot span clusters."
            );
            let way_out = "Give it a subdeployment whose JMS servers are all in one cluster.";
            self.error(At(resource, &SUBDEPLOYMENT, Rule::TGT_9), message, way_out);
        } else if topology.distributed[id].path_service && topology.scopes[scope].path_service.is_none() {
            let message =
                "It routes by path service, but its cluster has none. The simulator assumes one that never fails.";
            self.warn(At(resource, &attr::UNIT_OF_ORDER_ROUTING, Rule::UOO_8), message, "Add a path service.");
        }
        self.bind_names(scope, resource, Bound::Destination(Address::Distributed(id)));
    }

    fn add_members(
        &mut self,
        resource: &Resource,
        hosts: &[JmsServerId],
        distributed: Option<DistributedId>,
    ) -> Vec<MemberId> {
        if self.topology.members.ids().len() + hosts.len() > MAX_MEMBERS {
            let message = format!("With it the domain has more than {MAX_MEMBERS} physical destinations.");
            self.refuse(At(resource, &SUBDEPLOYMENT, Rule::None), message, "Simulate a part of the domain.");
            return Vec::new();
        }
        let values = self.with_template(resource);
        let settings = self.destination_settings(resource, &values);
        let module = resource.key.module.as_deref().unwrap_or_default();
        let mut members = Vec::new();
        for &jms_server in hosts {
            let host = &self.topology.jms_servers[jms_server];
            let name: Rc<str> = match distributed {
                Some(_) => format!("{}@{}", host.name, resource.key.name).into(),
                None => resource.key.name.clone(),
            };
            let namesake =
                self.topology.members.find(&format!("{module}!{name}")).map(|id| &self.topology.members[id].resource);
            if let Some(other) = namesake.filter(|other| other.name != resource.key.name) {
                let message = format!("Its runtime name {name} is also that of {other}.");
                self.error(At(resource, &SUBDEPLOYMENT, Rule::TGT_12), message, "Rename one of them.");
                break;
            }
            let settings = settings.on(host);
            let member = Member {
                name,
                resource: resource.key.clone(),
                jms_server,
                distributed,
                has_failed: self.is_out_of_service(&resource.key),
                is_topic: matches!(resource.key.kind, Kind::Topic | Kind::DistributedTopic),
                quota: self.quota_for(resource, &values, jms_server),
                error_member: None,
                settings,
                imported: None,
            };
            let identity = match distributed {
                Some(_) => {
                    format!("{}@{}", self.identity(&resource.key), self.topology.jms_servers.identity(jms_server))
                }
                None => self.identity(&resource.key),
            };
            let id = self.topology.members.put(&identity, &format!("{module}!{}", member.name), Rc::new(member));
            self.topology.jms_servers[jms_server].members.push(id);
            members.push(id);
        }
        members
    }

    /// RED-6: each member's error destination is on its own JMS server.
    fn link_error_destination(&mut self, resource: &Resource, members: &IndexMap<&ResourceKey, Vec<MemberId>>) {
        let values = self.with_template(resource);
        let kinds = [Kind::Queue, Kind::Topic, Kind::DistributedQueue, Kind::DistributedTopic];
        let Some(error) =
            values.text(&attr::ERROR_DESTINATION).and_then(|name| self.model.referent(&resource.key, &kinds, name))
        else {
            return;
        };
        let at = At(resource, &attr::ERROR_DESTINATION, Rule::RED_6);
        if error.key == resource.key {
            return self.error(at, "It is its own error destination.", "Name another destination.");
        }
        let assembles = |values: &Attributes| values.is(&attr::UNIT_OF_WORK_POLICY, "SingleMessageDelivery");
        if assembles(&self.with_template(error)) {
            let message = format!(
                "Its error destination, {}, has the policy SingleMessageDelivery, so it cannot take parts of a unit-of-work.",
                error.key
            );
            // Only a destination that assembles units is sure to get any.
            let severity = if assembles(&values) { Severity::Error } else { Severity::Warning };
            at.report(
                &mut self.topology.findings,
                severity,
                message,
                "Give the error destination the policy PassThrough.".to_owned(),
            );
        }
        let is_plain = |kind: Kind| matches!(kind, Kind::Queue | Kind::Topic);
        let targeting = |resource: &Resource| {
            resource.attributes.text(&SUBDEPLOYMENT).filter(|_| !is_default_targeted(resource)).map(str::to_owned)
        };
        let (suits, way_out) = if is_plain(resource.key.kind) {
            (is_plain(error.key.kind), "Name a plain queue or topic on the same JMS server.".to_owned())
        } else {
            let suits = error.key.kind == resource.key.kind && targeting(error) == targeting(resource);
            (suits, format!("Name a uniform {} with the same subdeployment.", resource.key.kind.noun()))
        };
        let candidates = members.get(&error.key).map_or(&[][..], Vec::as_slice);
        if !suits || !self.pair_with_error_members(&members[&resource.key], candidates) {
            self.error(at, format!("Its error destination, {}, is not deployed as it is.", error.key), way_out);
        }
    }

    /// Whether every member found a candidate on its own JMS server.
    pub(super) fn pair_with_error_members(&mut self, members: &[MemberId], candidates: &[MemberId]) -> bool {
        let all = &mut self.topology.members;
        let by_host: IndexMap<_, _> = candidates.iter().map(|&id| (all[id].jms_server, id)).collect();
        members.iter().all(|&id| {
            let beside = by_host.get(&all[id].jms_server).copied().filter(|&other| other != id);
            Rc::make_mut(&mut all[id]).error_member = beside;
            beside.is_some()
        })
    }
}
