//! Resolves an edit of one destination's or factory's own settings, without the rest of the domain.

use std::rc::Rc;

use super::{Resolver, factories};
use crate::domain::catalog::{destination, factory};
use crate::domain::{
    Address, Attribute, FactoryId, FactorySettings, Kind, Member, MemberId, Model, ResourceKey, Topology,
};

/// The attributes that no other resource and no check of a client reads.
const SELF_CONTAINED: &[&Attribute] = &[
    &destination::DELIVERY_MODE,
    &destination::PRIORITY,
    &destination::TIME_TO_LIVE,
    &destination::TIME_TO_DELIVER,
    &destination::REDELIVERY_LIMIT,
    &destination::EXPIRATION_POLICY,
    &destination::MAXIMUM_MESSAGE_SIZE,
    &destination::MESSAGES_LIMIT_OVERRIDE,
    &destination::MESSAGES_LOW,
    &destination::MESSAGES_HIGH,
    &destination::BYTES_LOW,
    &destination::BYTES_HIGH,
    &factory::LOAD_BALANCING_ENABLED,
    &factory::SERVER_AFFINITY_ENABLED,
    &factory::PRODUCER_POLICY,
    &factory::DELIVERY_MODE,
    &factory::PRIORITY,
    &factory::TIME_TO_LIVE,
    &factory::TIME_TO_DELIVER,
    &factory::SEND_TIMEOUT,
    &factory::MESSAGES_MAXIMUM,
    &factory::FLOW_CONTROL_ENABLED,
    &factory::RECONNECT_POLICY,
];

/// All that such an edit changes in a topology.
pub enum NewSettings {
    Members(Vec<(MemberId, Rc<Member>)>),
    Factory(FactoryId, FactorySettings),
}

impl Topology {
    /// This topology is that of `before`, and `after` differs from it only in the attributes of `key`. None if the
    /// whole domain has to be resolved.
    pub fn new_settings(&self, before: &Model, after: &Model, key: &ResourceKey) -> Option<NewSettings> {
        let (old, new) = (before.get(key)?, after.get(key)?);
        let mut changed = key.kind.attributes().filter(|it| old.attributes.get(it) != new.attributes.get(it));
        if !changed.all(|it| SELF_CONTAINED.contains(&it)) || !self.failures.is_empty() || self.has_leftovers() {
            return None;
        }
        let mut resolver = Resolver::on_its_own(self, after);
        resolver.topology.findings = [old, new].into_iter().flat_map(|it| self.findings_about(after, it)).collect();
        let settings = if key.kind == Kind::ConnectionFactory {
            // A foreign server may have a copy of it.
            after.of_kind(Kind::ForeignFactory).next().is_none().then_some(())?;
            resolver.check_factory(new);
            NewSettings::Factory(self.factories.find(&key.runtime_name())?, factories::settings(&new.attributes))
        } else {
            let settings = resolver.destination_settings(new, &resolver.with_template(new));
            let respecified = self.own_members(key)?.into_iter().map(|id| {
                let settings = settings.on(&self.jms_servers[self.members[id].jms_server]);
                (id, Rc::new(Member { settings, ..Member::clone(&self.members[id]) }))
            });
            NewSettings::Members(respecified.collect())
        };
        resolver.topology.findings.is_empty().then_some(settings)
    }

    pub fn apply(&mut self, settings: &NewSettings) {
        match settings {
            NewSettings::Members(members) => members.iter().for_each(|(id, spec)| self.members[*id] = spec.clone()),
            NewSettings::Factory(id, settings) => self.factories[*id].settings = settings.clone(),
        }
    }

    /// None unless it is a local destination with members of its own.
    fn own_members(&self, key: &ResourceKey) -> Option<Vec<MemberId>> {
        let members = self.members_of(if matches!(key.kind, Kind::Queue | Kind::Topic) {
            Address::Member(self.members.find(&key.runtime_name())?)
        } else {
            Address::Distributed(self.distributed.find(&key.runtime_name())?)
        });
        let are_own = !members.is_empty() && members.iter().all(|&id| self.members[id].resource == *key);
        (are_own && !matches!(key.kind, Kind::SafQueue | Kind::SafTopic)).then_some(members)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::domain::Type;
    use crate::scenario::{Edit, Scenario};

    const DOMAIN: &str = "domain:
      servers: [{name: ms1}]
      jmsServers: [{name: jms1, target: ms1, maximumMessageSize: 5}, {name: jms2, target: ms1}]
      modules:
        - name: m
          targets: [ms1]
          subdeployments: [{name: one, targets: [jms1]}]
          templates: [{name: usual, priority: 3}]
          connectionFactories: [{name: cf, jndiName: cf}]
          queues: [{name: plain, jndiName: plain, subdeployment: one, template: usual}]
          distributedTopics: [{name: t, jndiName: t}]";

    /// The topology after the edit, as text: by the short cut if that is taken, and by resolving.
    fn edited(kind: Kind, name: &str, attributes: Value) -> (Option<String>, String) {
        let (before, key) = (Scenario::parse(DOMAIN).unwrap().model, ResourceKey::in_module(kind, "m", name));
        let (mut topology, mut after) = (Topology::resolve(&before), before.clone());
        after.edit(&Edit::set(&key, attributes)).unwrap();
        let resolved = format!("{:?}", topology.re_resolve(&after));
        let settings = topology.new_settings(&before, &after, &key).map(|settings| topology.apply(&settings));
        (settings.map(|()| format!("{topology:?}")), resolved)
    }

    #[test]
    fn an_edit_of_settings_gives_the_topology_that_resolving_would() {
        for (kind, name) in [(Kind::ConnectionFactory, "cf"), (Kind::Queue, "plain"), (Kind::DistributedTopic, "t")] {
            for attribute in kind.attributes().filter(|it| SELF_CONTAINED.contains(it)) {
                let value = match attribute.ty {
                    Type::Flag => json!(false),
                    Type::Choice(choices) => json!(choices[1]),
                    _ => json!(7),
                };
                let (short, resolved) = edited(kind, name, json!({ attribute.name: value }));
                assert_eq!(short, Some(resolved), "{} of {name}", attribute.name);
            }
        }
    }

    #[test]
    fn an_edit_that_has_a_finding_or_reaches_further_is_resolved_whole() {
        assert_eq!(edited(Kind::Queue, "plain", json!({"expirationPolicy": "Redirect"})).0, None);
        assert_eq!(edited(Kind::Queue, "plain", json!({"jndiName": "other"})).0, None);
        assert_eq!(edited(Kind::ConnectionFactory, "cf", json!({"messagesMaximum": 0})).0, None);
        assert_eq!(edited(Kind::Template, "usual", json!({"priority": 4})).0, None);
    }
}
