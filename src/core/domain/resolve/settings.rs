//! A destination's delivery settings, with its template, quota and sort keys worked in.

use std::rc::Rc;

use super::{At, Resolver, span_ms};
use crate::domain::catalog::{destination as attr, module};
use crate::domain::{
    Attribute, Attributes, DestinationSettings, JmsServer, JmsServerId, Kind, Quota, QuotaId, Resource, SortKey,
    Thresholds,
};
use crate::jms::DeliveryMode;
use crate::rule::Rule;

/// The low and high attributes for messages, then for bytes.
type ThresholdAttributes = [(&'static Attribute, &'static Attribute); 2];
const LIMITS: ThresholdAttributes =
    [(&attr::MESSAGES_LOW, &attr::MESSAGES_HIGH), (&attr::BYTES_LOW, &attr::BYTES_HIGH)];

fn threshold(values: &Attributes, attribute: &Attribute) -> Option<u64> {
    values.limit(attribute).filter(|&limit| limit < i64::MAX as u64)
}

/// Choice: with no low threshold, the high one serves as both.
pub(super) fn thresholds(values: &Attributes, limits: ThresholdAttributes) -> Option<Thresholds> {
    let pairs = limits.map(|(low, high)| {
        let high = threshold(values, high).unwrap_or(u64::MAX);
        (threshold(values, low).unwrap_or(high), high)
    });
    pairs.iter().any(|&(_, high)| high != u64::MAX).then_some(Thresholds(pairs))
}

fn log_fields(values: &Attributes, format: &Attribute) -> Vec<String> {
    let fields = values.text(format).unwrap_or_default().split(',').map(str::trim);
    fields.filter(|field| !field.is_empty()).map(str::to_owned).collect()
}

pub(super) fn message_log_fields(values: &Attributes) -> Option<Vec<String>> {
    values.flag(&attr::MESSAGE_LOGGING).then(|| log_fields(values, &attr::MESSAGE_LOGGING_FORMAT))
}

impl DestinationSettings {
    /// What a temporary or imported destination has.
    pub fn defaults() -> Self {
        Self::read(&Attributes::default(), Rc::new([]))
    }

    /// For a member on this JMS server.
    pub(super) fn on(&self, host: &JmsServer) -> Self {
        Self { maximum_message_size: self.maximum_message_size.min(host.maximum_message_size), ..self.clone() }
    }

    fn read(values: &Attributes, sort_keys: Rc<[SortKey]>) -> Self {
        Self {
            delivery_mode: DeliveryMode::named(values.text(&attr::DELIVERY_MODE)),
            priority: values.limit(&attr::PRIORITY).map(|priority| priority as u8),
            time_to_live_ms: span_ms(values, &attr::TIME_TO_LIVE),
            time_to_deliver_ms: span_ms(values, &attr::TIME_TO_DELIVER),
            redelivery_delay_ms: span_ms(values, &attr::REDELIVERY_DELAY),
            redelivery_limit: values.limit(&attr::REDELIVERY_LIMIT),
            expiration_policy: values.choice(&attr::EXPIRATION_POLICY),
            expiration_log_fields: log_fields(values, &attr::EXPIRATION_LOGGING),
            message_log_fields: message_log_fields(values),
            maximum_message_size: values.amount(&attr::MAXIMUM_MESSAGE_SIZE),
            subscription_limit: values.limit(&attr::MESSAGES_LIMIT_OVERRIDE),
            thresholds: thresholds(values, LIMITS),
            sort_keys,
            attach_sender: (!values.is(&attr::ATTACH_SENDER, "supports"))
                .then(|| values.is(&attr::ATTACH_SENDER, "always")),
            default_unit_of_order: values.flag(&attr::DEFAULT_UNIT_OF_ORDER),
            assembles_work: values.is(&attr::UNIT_OF_WORK_POLICY, "SingleMessageDelivery"),
            incomplete_work_ms: span_ms(values, &attr::INCOMPLETE_WORK_EXPIRATION),
            paused_at_startup: [&attr::PRODUCTION_PAUSED, &attr::INSERTION_PAUSED, &attr::CONSUMPTION_PAUSED]
                .map(|attribute| values.flag(attribute)),
            inherited: None,
        }
    }
}

impl Resolver<'_> {
    fn template_of(&self, resource: &Resource) -> Option<&Resource> {
        self.model.referent(&resource.key, &[Kind::Template], resource.attributes.text(&attr::TEMPLATE)?)
    }

    /// PROD-3: the template fills what the destination leaves unset.
    pub(super) fn with_template(&self, resource: &Resource) -> Attributes {
        let template = self.template_of(resource);
        template.map_or_else(|| resource.attributes.clone(), |template| resource.attributes.over(&template.attributes))
    }

    pub(super) fn destination_settings(&mut self, resource: &Resource, values: &Attributes) -> DestinationSettings {
        self.check_thresholds(resource, values, LIMITS);
        if values.is(&attr::EXPIRATION_POLICY, "Redirect") && values.text(&attr::ERROR_DESTINATION).is_none() {
            let message = "It redirects expired messages, but has no error destination.";
            self.error(
                At(resource, &attr::EXPIRATION_POLICY, Rule::EXP_3),
                message,
                "Name an error destination, or choose Discard or Log.",
            );
        }
        let names = values.names(&attr::DESTINATION_KEYS);
        let keys = names.iter().filter_map(|name| self.model.referent(&resource.key, &[Kind::DestinationKey], name));
        let sort_keys: Rc<[SortKey]> = keys
            .map(|key| SortKey {
                property: key.attributes.text(&module::KEY_PROPERTY).unwrap_or_default().trim().to_owned(),
                key_type: key.attributes.text(&module::KEY_TYPE).unwrap_or_default().to_owned(),
                descending: key.attributes.is(&module::SORT_ORDER, "Descending"),
            })
            .collect();
        if sort_keys.iter().rev().skip(1).any(|key| key.property == "JMSMessageID") {
            let message = "A key on JMSMessageID decides every comparison, so no key can follow it.";
            self.error(At(resource, &attr::DESTINATION_KEYS, Rule::SORT_2), message, "Put that key last.");
        }
        let inherited = self.template_of(resource).map(|template| {
            let is_own = |name: &&str| resource.attributes.iter().any(|(own, _)| own == *name);
            (template.key.clone(), values.iter().map(|(name, _)| name).filter(|name| !is_own(name)).collect())
        });
        DestinationSettings { inherited, ..DestinationSettings::read(values, sort_keys) }
    }

    pub(super) fn check_thresholds(&mut self, resource: &Resource, values: &Attributes, limits: ThresholdAttributes) {
        for (low, high) in limits {
            if threshold(values, low).zip(threshold(values, high)).is_some_and(|(low, high)| low > high) {
                let message = format!("{} is above {}.", low.name, high.name);
                self.error(At(resource, low, Rule::FLOW_1), message, "Make the low threshold the smaller one.");
            }
        }
    }

    /// The pool that a member is charged to (QUO-2, QUO-3).
    pub(super) fn quota_for(&mut self, resource: &Resource, values: &Attributes, jms_server: JmsServerId) -> QuotaId {
        let quota = values.text(&attr::QUOTA).and_then(|name| self.model.referent(&resource.key, &[Kind::Quota], name));
        let Some(quota) = quota else { return self.topology.jms_servers[jms_server].quota };
        let limits = &quota.attributes;
        let sole_user = if limits.flag(&module::SHARED) { String::new() } else { self.identity(&resource.key) };
        let key =
            format!("{}\n{}\n{sole_user}", self.identity(&quota.key), self.topology.jms_servers.identity(jms_server));
        let pool = Quota {
            resource: quota.key.clone(),
            messages_maximum: limits.limit(&module::MESSAGES_MAXIMUM).unwrap_or(u64::MAX),
            bytes_maximum: limits.limit(&module::BYTES_MAXIMUM).unwrap_or(u64::MAX),
            fifo: limits.is(&module::QUOTA_POLICY, "FIFO"),
        };
        self.topology.quotas.put(&key, &key, pool)
    }
}
