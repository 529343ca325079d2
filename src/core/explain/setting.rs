//! Which resource a deciding setting stands on. Where several can give it (PROD-3), the engine has said which one did.

use crate::domain::catalog::{client, destination, environment, factory, module, saf};
use crate::domain::{Attribute, FactoryId, Kind, MemberId, ResourceKey};
use crate::engine::{AppId, Asker, Decision, DropReason, Layer};
use crate::sim::Simulation;

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub attribute: &'static Attribute,
    /// The field that changes it. A default factory has none, so there it is the client's choice of factory.
    pub field: Option<(ResourceKey, &'static Attribute)>,
}

/// A setting as a destination, a client and a factory each call it.
pub(crate) struct Layered(Option<&'static Attribute>, &'static Attribute, Option<&'static Attribute>);

impl Layered {
    pub const TIME_TO_LIVE: Self =
        Self(Some(&destination::TIME_TO_LIVE), &client::TIME_TO_LIVE, Some(&factory::TIME_TO_LIVE));
    pub const TIME_TO_DELIVER: Self =
        Self(Some(&destination::TIME_TO_DELIVER), &client::TIME_TO_DELIVER, Some(&factory::TIME_TO_DELIVER));
    pub const REDELIVERY_DELAY: Self =
        Self(Some(&destination::REDELIVERY_DELAY), &client::REDELIVERY_DELAY, Some(&factory::REDELIVERY_DELAY));
    pub const REDELIVERY_LIMIT: Self = Self(Some(&destination::REDELIVERY_LIMIT), &client::REDELIVERY_LIMIT, None);
    pub const DELIVERY_MODE: Self =
        Self(Some(&destination::DELIVERY_MODE), &client::DELIVERY_MODE, Some(&factory::DELIVERY_MODE));
    pub const UNIT_OF_ORDER: Self =
        Self(Some(&destination::DEFAULT_UNIT_OF_ORDER), &client::UNIT_OF_ORDER, Some(&factory::UNIT_OF_ORDER));
    pub const SEND_TIMEOUT: Self = Self(None, &client::SEND_TIMEOUT, Some(&factory::SEND_TIMEOUT));
    pub const COMPRESSION: Self = Self(None, &client::COMPRESSION_THRESHOLD, Some(&factory::COMPRESSION_THRESHOLD));
}

/// The layer that gave a value, with the member, client and factory that were in play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Source {
    pub layer: Layer,
    pub member: MemberId,
    pub client: Option<(AppId, Option<FactoryId>)>,
}

/// Where a message's values came from, as far as its journey has shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sources {
    pub(crate) delivery_mode: Option<Source>,
    pub(crate) time_to_live: Option<Source>,
    pub(crate) time_to_deliver: Option<Source>,
    pub(crate) unit_of_order: Option<Source>,
    /// Of its latest return.
    pub(crate) redelivery_delay: Option<Source>,
}

impl Setting {
    pub(crate) fn on(owner: Option<&ResourceKey>, attribute: &'static Attribute) -> Self {
        let owner = owner.filter(|owner| owner.kind.attribute(attribute.name).is_some());
        Self { attribute, field: owner.map(|owner| (owner.clone(), attribute)) }
    }
}

impl Simulation {
    /// The factory that a client last connected with. None for a default factory.
    pub fn factory_key(&self, app: AppId) -> Option<&ResourceKey> {
        self.engine().topology().factories[self.engine().factory_of(app)?].resource.as_ref()
    }

    pub(crate) fn client_setting(&self, app: AppId, attribute: &'static Attribute) -> Setting {
        Setting::on(self.client_key(app).as_ref(), attribute)
    }

    pub(crate) fn factory_setting(&self, app: AppId, attribute: &'static Attribute) -> Setting {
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

    /// On the member's destination, or on the template or SAF group that it takes the value from.
    pub(crate) fn destination_setting(&self, member: MemberId, attribute: &'static Attribute) -> Setting {
        let topology = self.engine().topology();
        let spec = &topology.members[member];
        let is_saf_default = spec.imported.is_some() && *attribute == destination::TIME_TO_LIVE;
        let attribute = if is_saf_default { &saf::TIME_TO_LIVE_DEFAULT } else { attribute };
        let inherited = spec.settings.inherited.as_ref().filter(|(_, names)| names.contains(&attribute.name));
        // The member of a weighted destination is a plain queue, which knows nothing of balancing.
        let family = spec.distributed.map(|family| &topology.distributed[family].resource);
        let owners = [inherited.map(|(template, _)| template), Some(&spec.resource), family];
        Setting::on(owners.into_iter().flatten().find(|key| key.kind.attribute(attribute.name).is_some()), attribute)
    }

    /// The quota resource, or the JMS server whose pool the member draws on.
    pub(crate) fn quota_setting(&self, member: MemberId) -> Setting {
        let topology = self.engine().topology();
        let quota = &topology.quotas[topology.members[member].quota];
        let counts_messages = self.engine().member_view(member).quota_used.messages >= quota.messages_maximum
            || quota.bytes_maximum >= i64::MAX as u64;
        let limit = if counts_messages { &module::MESSAGES_MAXIMUM } else { &module::BYTES_MAXIMUM };
        Setting::on(Some(&quota.resource), limit)
    }

    /// The lower of the destination's limit and the JMS server's (QUO-7).
    pub(crate) fn size_setting(&self, member: MemberId) -> Setting {
        let (topology, attribute) = (self.engine().topology(), &destination::MAXIMUM_MESSAGE_SIZE);
        let (spec, host) = (&topology.members[member], &topology.jms_servers[topology.members[member].jms_server]);
        if spec.settings.maximum_message_size == host.maximum_message_size {
            Setting::on(Some(&host.resource), attribute)
        } else {
            self.destination_setting(member, attribute)
        }
    }

    /// Of the server through which a client sends (QUO-8).
    pub(crate) fn protocol_setting(&self, app: AppId) -> Setting {
        let server = self.engine().latest_host_of(app);
        Setting::on(server.map(|id| &self.engine().topology().servers[id].resource), &environment::MAX_MESSAGE_SIZE)
    }

    /// Call it on a state soon after the event that names the layer.
    pub(crate) fn source(&self, layer: Layer, member: MemberId, app: Option<AppId>) -> Source {
        Source { layer, member, client: app.map(|app| (app, self.engine().factory_of(app))) }
    }

    pub(crate) fn layered(&self, names: Layered, source: impl Into<Option<Source>>) -> Option<Setting> {
        let (Layered(on_destination, on_client, on_factory), topology) = (names, self.engine().topology());
        let Source { layer, member, client } = source.into()?;
        Some(match layer {
            Layer::Destination => self.destination_setting(member, on_destination?),
            Layer::Client => self.client_setting(client?.0, on_client),
            Layer::Factory => {
                let (app, factory) = client?;
                self.setting_of_factory(topology.factories[factory?].resource.as_ref(), Some(app), on_factory?)
            }
            Layer::JmsServer => {
                let host = &topology.jms_servers[topology.members[member].jms_server];
                Setting::on(Some(&host.resource), &environment::STORE_ENABLED)
            }
        })
    }

    /// The setting by which a decision dropped this member.
    pub(crate) fn cause_of(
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
                let group = self.model().get(key).and_then(|it| it.attributes.text(&saf::IMPORTED_DESTINATIONS));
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
