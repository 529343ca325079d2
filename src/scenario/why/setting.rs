//! Which resource a deciding setting stands on. Many can be given in several places, of which one wins (PROD-3).

use crate::domain::catalog::{client, destination, factory, module, saf};
use crate::domain::{Attribute, FactoryId, Kind, MemberId, ResourceKey, jndi_key};
use crate::engine::{AppId, Asker, Decision, DropReason};
use crate::scenario::Simulation;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setting {
    pub attribute: &'static Attribute,
    /// The field that changes it. A default factory has none, so there it is the client's choice of factory.
    pub field: Option<(ResourceKey, &'static Attribute)>,
}

/// A setting as a destination, a client and a factory each call it, in the order that they win.
pub(in crate::scenario) struct Layers(Option<&'static Attribute>, &'static Attribute, Option<&'static Attribute>);

impl Layers {
    pub const TIME_TO_LIVE: Self =
        Self(Some(&destination::TIME_TO_LIVE), &client::TIME_TO_LIVE, Some(&factory::TIME_TO_LIVE));
    pub const TIME_TO_DELIVER: Self =
        Self(Some(&destination::TIME_TO_DELIVER), &client::TIME_TO_DELIVER, Some(&factory::TIME_TO_DELIVER));
    pub const REDELIVERY_DELAY: Self =
        Self(Some(&destination::REDELIVERY_DELAY), &client::REDELIVERY_DELAY, Some(&factory::REDELIVERY_DELAY));
    pub const REDELIVERY_LIMIT: Self = Self(Some(&destination::REDELIVERY_LIMIT), &client::REDELIVERY_LIMIT, None);
    pub const DELIVERY_MODE: Self =
        Self(Some(&destination::DELIVERY_MODE), &client::DELIVERY_MODE, Some(&factory::DELIVERY_MODE));
    pub const UNIT_OF_ORDER: Self = Self(None, &client::UNIT_OF_ORDER, Some(&factory::UNIT_OF_ORDER));
    pub const SEND_TIMEOUT: Self = Self(None, &client::SEND_TIMEOUT, Some(&factory::SEND_TIMEOUT));
    pub const COMPRESSION: Self = Self(None, &client::COMPRESSION_THRESHOLD, Some(&factory::COMPRESSION_THRESHOLD));
}

impl Setting {
    pub(in crate::scenario) fn on(owner: Option<&ResourceKey>, attribute: &'static Attribute) -> Self {
        let owner = owner.filter(|owner| owner.kind.attribute(attribute.name).is_some());
        Self { attribute, field: owner.map(|owner| (owner.clone(), attribute)) }
    }
}

impl Simulation {
    /// None for a hands-on client, and for one that an edit removed.
    pub fn client_key(&self, app: AppId) -> Option<ResourceKey> {
        let client = self.clients.get(app.0 as usize).filter(|client| client.present)?;
        Some(ResourceKey::new(client.kind, &client.common.name))
    }

    /// The factory that a client uses, connected or not. None for a default factory.
    pub fn factory_key(&self, app: AppId) -> Option<&ResourceKey> {
        let Some(client) = self.client_key(app) else {
            return self.engine().topology().factories[self.engine().factory_of(app)?].resource.as_ref();
        };
        let wanted = jndi_key(self.model.get(&client)?.attributes.text(&client::FACTORY)?);
        let found = self.model.of_kind(Kind::ConnectionFactory).find(|factory| {
            let names = [&module::JNDI_NAME, &module::LOCAL_JNDI_NAME].map(|name| factory.attributes.text(name));
            names.into_iter().flatten().any(|name| jndi_key(name) == wanted)
        });
        found.map(|factory| &factory.key)
    }

    pub(in crate::scenario) fn client_setting(&self, app: AppId, attribute: &'static Attribute) -> Setting {
        Setting::on(self.client_key(app).as_ref(), attribute)
    }

    pub(in crate::scenario) fn factory_setting(&self, app: AppId, attribute: &'static Attribute) -> Setting {
        self.setting_of_factory(self.factory_key(app), Some(app), attribute)
    }

    fn setting_of_factory(
        &self,
        key: Option<&ResourceKey>,
        app: Option<AppId>,
        attribute: &'static Attribute,
    ) -> Setting {
        let choice = || self.client_setting(app?, &client::FACTORY).field;
        Setting { attribute, field: Setting::on(key, attribute).field.or_else(choice) }
    }

    /// On the member's destination, or on the template that it takes the value from.
    pub(in crate::scenario) fn destination_setting(&self, member: MemberId, attribute: &'static Attribute) -> Setting {
        let topology = self.engine().topology();
        let spec = &topology.members[member];
        let template = || {
            let own = &self.model.get(&spec.resource)?.attributes;
            let template = self.model.referent(&spec.resource, &[Kind::Template], own.text(&destination::TEMPLATE)?)?;
            (template.attributes.has(attribute) && !own.has(attribute)).then_some(&template.key)
        };
        // The member of a weighted destination is a plain queue, which knows nothing of balancing.
        let family = spec.distributed.map(|family| &topology.distributed[family].resource);
        let owners = [template(), Some(&spec.resource), family];
        Setting::on(owners.into_iter().flatten().find(|key| key.kind.attribute(attribute.name).is_some()), attribute)
    }

    /// The quota resource, or the JMS server whose pool the member draws on.
    pub(in crate::scenario) fn quota_setting(&self, member: MemberId) -> Setting {
        let topology = self.engine().topology();
        let quota = &topology.quotas[topology.members[member].quota];
        let counts_messages = self.engine().member_view(member).quota_used.messages >= quota.messages_maximum
            || quota.bytes_maximum >= i64::MAX as u64;
        let limit = if counts_messages { &module::MESSAGES_MAXIMUM } else { &module::BYTES_MAXIMUM };
        Setting::on(Some(&quota.resource), limit)
    }

    /// The first layer that gives a value. None if none does, as when a hands-on client has called a setter.
    pub(in crate::scenario) fn layered(&self, layers: Layers, member: MemberId, app: Option<AppId>) -> Option<Setting> {
        let Layers(on_destination, on_client, on_factory) = layers;
        let candidates = [
            on_destination.map(|attribute| self.destination_setting(member, attribute)),
            app.map(|app| self.client_setting(app, on_client)),
            app.zip(on_factory).map(|(app, attribute)| Setting::on(self.factory_key(app), attribute)),
        ];
        candidates.into_iter().flatten().find(|setting| {
            let owner = setting.field.as_ref().and_then(|(owner, _)| self.model.get(owner));
            let value = owner.and_then(|owner| owner.attributes.get(setting.attribute));
            value.is_some_and(|value| Some(value) != setting.attribute.default_value().as_ref())
        })
    }

    /// The setting by which a decision dropped this member.
    pub(in crate::scenario) fn cause_of(
        &self,
        decision: &Decision,
        app: Option<AppId>,
        (member, why): (MemberId, DropReason),
    ) -> Option<Setting> {
        let (topology, attribute) = (self.engine().topology(), why.explain().2?);
        let factory = |id: FactoryId| topology.factories[id].resource.as_ref();
        Some(match (why, decision.asker) {
            (DropReason::Pinned | DropReason::NotLocal | DropReason::NotPerJvmCandidate, Asker::Connection(id)) => {
                self.setting_of_factory(factory(id), app, attribute)
            }
            (DropReason::NotPerJvmCandidateByProperty, _) => {
                Setting::on(Some(&topology.servers[decision.server].resource), attribute)
            }
            (DropReason::NotExactlyOnceCandidate, Asker::Member(from)) => {
                let key = &topology.members[from].resource;
                let group = self.model.get(key).and_then(|it| it.attributes.text(&saf::IMPORTED_DESTINATIONS));
                Setting::on(group.map(|name| key.sibling(Kind::SafImportedDestinations, name)).as_ref(), attribute)
            }
            (DropReason::NoStore, _) => {
                Setting::on(Some(&topology.jms_servers[topology.members[member].jms_server].resource), attribute)
            }
            (DropReason::Full, _) => self.quota_setting(member),
            _ => self.destination_setting(member, attribute),
        })
    }
}
