//! Connection factories, the default ones included (TGT-10, EJB-4).

use indexmap::IndexSet;

use super::{At, Resolver, span_ms};
use crate::domain::catalog::factory as attr;
use crate::domain::catalog::module::{JNDI_NAME, LOCAL_JNDI_NAME};
use crate::domain::{
    Attributes, Bound, DEFAULT_FACTORY, DEFAULT_MDB_FACTORY, DEFAULT_XA_FACTORY, Factory, FactorySettings, FlowControl,
    Kind, Resource, ScopeId,
};
use crate::jms::DeliveryMode;
use crate::rule::Rule;

impl Resolver<'_> {
    pub(super) fn factories(&mut self) {
        let offering = self.topology.servers.iter().filter(|(_, server)| server.default_factories);
        let servers: IndexSet<_> = offering.map(|(id, _)| id).collect();
        for (name, xa) in [(DEFAULT_FACTORY, false), (DEFAULT_XA_FACTORY, true), (DEFAULT_MDB_FACTORY, true)] {
            let settings = FactorySettings { xa, ..settings(&Attributes::default()) };
            let factory = Factory {
                name: name.into(),
                resource: None,
                servers: servers.clone(),
                jms_servers: Vec::new(),
                far_end: None,
                settings,
            };
            let id = self.topology.factories.put(name, name, factory);
            for &server in &servers {
                self.claim(self.topology.servers[server].scope, name, Bound::Factory(id), false, None);
            }
        }
        self.of_kind(Kind::ConnectionFactory).into_iter().for_each(|resource| self.factory(resource));
    }

    pub(super) fn check_factory(&mut self, resource: &Resource) {
        let values = &resource.attributes;
        if values.number(&attr::MESSAGES_MAXIMUM) == 0 {
            let at = At(resource, &attr::MESSAGES_MAXIMUM, Rule::FLOW_5);
            self.error(
                at,
                "With messagesMaximum 0 no listener would get a message.",
                "Use 1 or more, or -1 for no limit.",
            );
        }
        if values.number(&attr::FLOW_MINIMUM) > values.number(&attr::FLOW_MAXIMUM) {
            let at = At(resource, &attr::FLOW_MINIMUM, Rule::FLOW_2);
            self.error(at, "flowMinimum is above flowMaximum.", "Lower the minimum or raise the maximum.");
        }
    }

    fn factory(&mut self, resource: &Resource) {
        if self.has_failed(&resource.key) {
            return;
        }
        self.check_factory(resource);
        self.check_has_jndi_name(resource);
        self.awaits_target(resource);
        let targets = self.targets(resource);
        let scopes = self.scopes_of(&targets);
        let factory = Factory {
            name: resource.key.name.clone(),
            resource: Some(resource.key.clone()),
            servers: targets.servers,
            jms_servers: targets.services.into_iter().collect(),
            far_end: None,
            settings: settings(&resource.attributes),
        };
        let id = self.topology.factories.put(&self.identity(&resource.key), &resource.key.runtime_name(), factory);
        for scope in scopes {
            self.bind_names(scope, resource, Bound::Factory(id));
        }
    }

    pub(super) fn bind_names(&mut self, scope: ScopeId, resource: &Resource, object: Bound) {
        for (attribute, local) in [(&JNDI_NAME, false), (&LOCAL_JNDI_NAME, true)] {
            if let Some(name) = resource.attributes.text(attribute) {
                self.claim(scope, name, object, local, Some((resource, attribute)));
            }
        }
        self.claim_resource_link(scope, resource, object);
    }

    pub(super) fn check_has_jndi_name(&mut self, resource: &Resource) {
        let name = resource.attributes.text(&JNDI_NAME).or(resource.attributes.text(&LOCAL_JNDI_NAME));
        if name.is_none() && !self.is_packaged(resource) {
            self.warn(
                At(resource, &JNDI_NAME, Rule::TGT_11),
                "It has no JNDI name, so no client can look it up.",
                "Give it one.",
            );
        }
    }
}

pub(super) fn settings(values: &Attributes) -> FactorySettings {
    let span = |attribute| span_ms(values, attribute).unwrap_or(0);
    FactorySettings {
        load_balancing: values.flag(&attr::LOAD_BALANCING_ENABLED),
        server_affinity: values.flag(&attr::SERVER_AFFINITY_ENABLED),
        per_jvm: values.is(&attr::PRODUCER_POLICY, "Per-JVM"),
        delivery_mode: DeliveryMode::named(values.text(&attr::DELIVERY_MODE)).unwrap_or_default(),
        priority: values.amount(&attr::PRIORITY) as u8,
        time_to_live_ms: span(&attr::TIME_TO_LIVE),
        time_to_deliver_ms: span(&attr::TIME_TO_DELIVER),
        redelivery_delay_ms: span(&attr::REDELIVERY_DELAY),
        send_timeout_ms: span(&attr::SEND_TIMEOUT),
        compression_threshold: values.amount(&attr::COMPRESSION_THRESHOLD),
        unit_of_order: values.text(&attr::UNIT_OF_ORDER).map(Into::into),
        client_id: values.text(&attr::CLIENT_ID).map(Into::into),
        unrestricted: values.is(&attr::CLIENT_ID_POLICY, "Unrestricted"),
        sharable: values.is(&attr::SHARING_POLICY, "Sharable"),
        acknowledges_previous: values.is(&attr::ACKNOWLEDGE_POLICY, "Previous"),
        messages_maximum: values.limit(&attr::MESSAGES_MAXIMUM).unwrap_or(u64::MAX),
        prefetch_queues: values.is(&attr::PREFETCH_MODE, "enabled"),
        prefetch_topics: !values.is(&attr::PREFETCH_MODE, "disabled"),
        reconnect_policy: values.choice(&attr::RECONNECT_POLICY),
        reconnect_blocking_ms: span_ms(values, &attr::RECONNECT_BLOCKING),
        flow_control: values.flag(&attr::FLOW_CONTROL_ENABLED).then(|| FlowControl {
            maximum: values.amount(&attr::FLOW_MAXIMUM),
            minimum: values.amount(&attr::FLOW_MINIMUM),
            interval_ms: span(&attr::FLOW_INTERVAL),
            steps: values.amount(&attr::FLOW_STEPS),
        }),
        transaction_timeout_ms: match span(&attr::TRANSACTION_TIMEOUT) {
            0 => span_ms(&Attributes::default(), &attr::TRANSACTION_TIMEOUT).unwrap_or(0),
            timeout_ms => timeout_ms,
        },
        xa: values.flag(&attr::XA_ENABLED),
        attach_user_id: values.flag(&attr::ATTACH_USER_ID),
    }
}
