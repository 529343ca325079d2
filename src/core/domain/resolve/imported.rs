//! Imported destinations become members on SAF agents (SAF-1, SAF-2).

use std::rc::Rc;

use indexmap::IndexMap;

use super::targeting::Targets;
use super::{At, Resolver, span_ms};
use crate::domain::catalog::module::SUBDEPLOYMENT;
use crate::domain::catalog::saf as attr;
use crate::domain::{
    Address, Attribute, Bound, Imported, JmsServerId, Kind, Link, LinkId, MemberId, Resource, ScopeId,
};
use crate::rule::Rule;

impl<'a> Resolver<'a> {
    pub(super) fn imported_destinations(&mut self) {
        for context in self.of_kind(Kind::SafRemoteContext) {
            let remote = context.attributes.text(&attr::REMOTE_TARGET);
            if remote.is_none() {
                let message = "Its far end is outside the simulated domain, so messages for it wait.";
                self.warn(
                    At(context, &attr::REMOTE_TARGET, Rule::SAF_1),
                    message,
                    "Name the cluster or server that it leads to.",
                );
            }
            let link = Link {
                resource: context.key.clone(),
                remote: remote.and_then(|name| self.topology.scope_named(name)),
                latency_ms: context.attributes.amount(&attr::LATENCY),
            };
            self.topology.links.put(&self.identity(&context.key), &context.key.runtime_name(), link);
        }
        for group in self.of_kind(Kind::SafImportedDestinations) {
            if group.attributes.text(&attr::REMOTE_CONTEXT).is_none() {
                let message = "It has no remote context, so every forward fails and its messages wait.";
                self.warn(At(group, &attr::REMOTE_CONTEXT, Rule::SAF_1), message, "Set safRemoteContext.");
            }
        }
        let imported = self.resources(|kind| matches!(kind, Kind::SafQueue | Kind::SafTopic));
        let members: IndexMap<_, _> =
            imported.iter().map(|resource| (&resource.key, self.imported(resource).unwrap_or_default())).collect();
        for resource in imported {
            let Some(handling) =
                self.error_handling(resource).filter(|found| found.attributes.is(&attr::ERROR_POLICY, "Redirect"))
            else {
                continue;
            };
            let error = self.named_by(handling, &attr::ERROR_DESTINATION, &[Kind::SafQueue, Kind::SafTopic]);
            if error.is_some_and(|error| error.key == resource.key) {
                // The error destination of a group cannot redirect to itself, so it discards.
                continue;
            }
            if !error.is_some_and(|error| self.pair_with_error_members(&members[&resource.key], &members[&error.key])) {
                let message = format!(
                    "It redirects the expired messages of {}, but has no error destination on the same SAF agents.",
                    resource.key.name
                );
                self.error(
                    At(handling, &attr::ERROR_DESTINATION, Rule::SAF_5),
                    message,
                    "Name another imported destination with the same targets.",
                );
            }
        }
    }

    fn named_by(&self, resource: &Resource, attribute: &Attribute, kinds: &[Kind]) -> Option<&'a Resource> {
        self.model.referent(&resource.key, kinds, resource.attributes.text(attribute)?)
    }

    fn group_of(&self, resource: &Resource) -> Option<&'a Resource> {
        self.named_by(resource, &attr::IMPORTED_DESTINATIONS, &[Kind::SafImportedDestinations])
    }

    fn error_handling(&self, resource: &Resource) -> Option<&'a Resource> {
        let of = |owner| self.named_by(owner, &attr::ERROR_HANDLING, &[Kind::SafErrorHandling]);
        of(resource).or_else(|| of(self.group_of(resource)?))
    }

    /// The SAF agents that a group's targets cover, and their cluster.
    fn agents_of(&mut self, group: &Resource) -> (Vec<JmsServerId>, Vec<ScopeId>) {
        let targets = self.targets(group);
        let mut agents = self.covered(&targets, Kind::SafAgent);
        let has_agents = !agents.is_empty();
        agents.retain(|&agent| {
            let agent = self.model.get(&self.topology.jms_servers[agent].resource);
            agent.is_some_and(|agent| !agent.attributes.is(&attr::SERVICE_TYPE, "Receiving-only"))
        });
        let scopes = self.scopes_of(&Targets { services: agents.iter().copied().collect(), ..Targets::default() });
        if agents.is_empty() && has_agents {
            let message = "Its SAF agents are all Receiving-only, so nothing can be sent to its destinations.";
            self.warn(
                At(group, &SUBDEPLOYMENT, Rule::SAF_1),
                message,
                "Set an agent's serviceType to Sending-only or Both.",
            );
        } else if agents.is_empty() {
            let message = "Its targets cover no SAF agent, so nothing can be sent to its destinations.";
            self.warn(At(group, &SUBDEPLOYMENT, Rule::SAF_1), message, "Add a SAF agent within its targets.");
        } else if scopes.len() > 1 {
            let message = "Its SAF agents are in more than one cluster.";
            self.error(
                At(group, &SUBDEPLOYMENT, Rule::TGT_9),
                message,
                "Give it a subdeployment whose agents are all in one cluster.",
            );
        }
        (agents, scopes)
    }

    /// The link of a group's remote context, or else one that leads nowhere.
    fn link_of(&mut self, group: &Resource) -> LinkId {
        let context = self.named_by(group, &attr::REMOTE_CONTEXT, &[Kind::SafRemoteContext]);
        context.and_then(|context| self.topology.links.find(&context.key.runtime_name())).unwrap_or_else(|| {
            let link = Link { resource: group.key.clone(), remote: None, latency_ms: 0 };
            self.topology.links.put_unlisted(&format!("\n{}", self.identity(&group.key)), link)
        })
    }

    pub(super) fn imported_jndi_name(&self, resource: &Resource) -> Option<String> {
        let prefix = self.group_of(resource)?.attributes.text(&attr::JNDI_PREFIX).unwrap_or_default();
        let values = &resource.attributes;
        Some(format!("{prefix}{}", values.text(&attr::LOCAL_JNDI_NAME).or(values.text(&attr::REMOTE_JNDI_NAME))?))
    }

    fn imported(&mut self, resource: &Resource) -> Option<Vec<MemberId>> {
        let (values, group) = (&resource.attributes, self.group_of(resource));
        let (agents, scopes) = if self.has_failed(&resource.key) {
            (self.former_hosts(resource)?, Vec::new())
        } else {
            self.agents_of(group?)
        };
        // One that has failed keeps its members even without a group.
        let group = group.unwrap_or(resource);
        let (link, remote_name) = (self.link_of(group), values.text(&attr::REMOTE_JNDI_NAME).unwrap_or_default());
        let (id, members) = self.add_uniform(resource, &agents);

        let inherited = values.over(&group.attributes);
        let time_to_live_ms = span_ms(&inherited, &attr::TIME_TO_LIVE_DEFAULT)
            .filter(|_| inherited.flag(&attr::USE_TIME_TO_LIVE_DEFAULT));
        let from_group = [&attr::TIME_TO_LIVE_DEFAULT, &attr::UNIT_OF_ORDER_ROUTING]
            .into_iter()
            .filter(|attribute| !values.has(attribute));
        let from_group: (_, Rc<[_]>) = (group.key.clone(), from_group.map(|attribute| attribute.name).collect());
        let by_path = inherited.is(&attr::UNIT_OF_ORDER_ROUTING, "PathService");
        self.topology.distributed[id].path_service = by_path;
        if by_path && scopes.iter().any(|&scope| self.topology.scopes[scope].path_service.is_none()) {
            let message = "It routes by path service, but its agents' cluster has none. The simulator assumes one that never fails.";
            self.warn(At(resource, &attr::UNIT_OF_ORDER_ROUTING, Rule::SAF_10), message, "Add a path service.");
        }
        let handling = self.error_handling(resource);
        let policy = handling.map(|found| found.attributes.choice(&attr::ERROR_POLICY)).unwrap_or_default();
        for (&member, &agent) in members.iter().zip(&agents) {
            let agent = &self.model.get(&self.topology.jms_servers[agent].resource)?.attributes;
            let member = Rc::make_mut(&mut self.topology.members[member]);
            (member.settings.expiration_policy, member.settings.time_to_live_ms) = (policy, time_to_live_ms);
            member.settings.message_log_fields = super::settings::message_log_fields(&inherited);
            member.settings.inherited = Some(from_group.clone());
            member.imported = Some(Imported {
                group: group.key.name.clone(),
                link,
                remote_jndi_name: remote_name.to_owned(),
                persistent_qos: values.choice(&attr::PERSISTENT_QOS),
                non_persistent_qos: values.choice(&attr::NON_PERSISTENT_QOS),
                per_jvm: group.attributes.is(&attr::EXACTLY_ONCE_POLICY, "Per-JVM"),
                retry_base_ms: span_ms(agent, &attr::RETRY_DELAY_BASE)?,
                retry_maximum_ms: span_ms(agent, &attr::RETRY_DELAY_MAXIMUM)?,
                retry_multiplier: agent.decimal(&attr::RETRY_DELAY_MULTIPLIER),
                window: agent.amount(&attr::WINDOW_SIZE),
            });
        }
        let name = self.imported_jndi_name(resource).unwrap_or_default();
        for scope in scopes {
            self.claim(
                scope,
                &name,
                Bound::Destination(Address::Distributed(id)),
                false,
                Some((resource, &attr::LOCAL_JNDI_NAME)),
            );
        }
        Some(members)
    }
}
