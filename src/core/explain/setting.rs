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
pub(super) struct LayeredAttribute(Option<&'static Attribute>, &'static Attribute, Option<&'static Attribute>);

impl LayeredAttribute {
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
pub(super) struct SettingSource {
    pub layer: Layer,
    pub member: MemberId,
    pub client: Option<(AppId, Option<FactoryId>)>,
}

/// Where a message's values came from, as far as its journey has shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SettingSources {
    pub(super) delivery_mode: Option<SettingSource>,
    pub(super) time_to_live: Option<SettingSource>,
    pub(super) time_to_deliver: Option<SettingSource>,
    pub(super) unit_of_order: Option<SettingSource>,
    /// Of its latest return.
    pub(super) redelivery_delay: Option<SettingSource>,
}

impl Setting {
    pub(super) fn on(owner: Option<&ResourceKey>, attribute: &'static Attribute) -> Self {
        let owner = owner.filter(|owner| owner.kind.attribute(attribute.name).is_some());
        Self { attribute, field: owner.map(|owner| (owner.clone(), attribute)) }
    }

    pub(super) fn of_client(run: &Simulation, app: AppId, attribute: &'static Attribute) -> Self {
        Self::on(run.client_key(app).as_ref(), attribute)
    }

    pub(super) fn of_factory(run: &Simulation, app: AppId, attribute: &'static Attribute) -> Self {
        Self::on_factory(run, run.factory_key(app), Some(app), attribute)
    }

    fn on_factory(
        run: &Simulation,
        key: Option<&ResourceKey>,
        app: Option<AppId>,
        attribute: &'static Attribute,
    ) -> Self {
        let choice = || Self::of_client(run, app?, &client::FACTORY).field;
        Self { attribute, field: Self::on(key, attribute).field.or_else(choice) }
    }

    /// On the member's destination, or on the template or SAF group that it takes the value from.
    pub(super) fn of_destination(run: &Simulation, member: MemberId, attribute: &'static Attribute) -> Self {
        let topology = run.engine().topology();
        let spec = &topology.members[member];
        let is_saf_default = spec.imported.is_some() && *attribute == destination::TIME_TO_LIVE;
        let attribute = if is_saf_default { &saf::TIME_TO_LIVE_DEFAULT } else { attribute };
        let inherited = spec.settings.inherited.as_ref().filter(|(_, names)| names.contains(&attribute.name));
        // The member of a weighted destination is a plain queue, which knows nothing of balancing.
        let family = spec.distributed.map(|family| &topology.distributed[family].resource);
        let owners = [inherited.map(|(template, _)| template), Some(&spec.resource), family];
        Self::on(owners.into_iter().flatten().find(|key| key.kind.attribute(attribute.name).is_some()), attribute)
    }

    /// The quota resource, or the JMS server whose pool the member draws on.
    pub(super) fn of_quota(run: &Simulation, member: MemberId) -> Self {
        let topology = run.engine().topology();
        let quota = &topology.quotas[topology.members[member].quota];
        let counts_messages = run.engine().member_view(member).quota_used.messages >= quota.messages_maximum
            || quota.bytes_maximum >= i64::MAX as u64;
        let limit = if counts_messages { &module::MESSAGES_MAXIMUM } else { &module::BYTES_MAXIMUM };
        Self::on(Some(&quota.resource), limit)
    }

    /// The lower of the destination's limit and the JMS server's (QUO-7).
    pub(super) fn of_size_limit(run: &Simulation, member: MemberId) -> Self {
        let (topology, attribute) = (run.engine().topology(), &destination::MAXIMUM_MESSAGE_SIZE);
        let (spec, host) = (&topology.members[member], &topology.jms_servers[topology.members[member].jms_server]);
        if spec.settings.maximum_message_size == host.maximum_message_size {
            Self::on(Some(&host.resource), attribute)
        } else {
            Self::of_destination(run, member, attribute)
        }
    }

    /// Of the server through which a client sends (QUO-8).
    pub(super) fn of_protocol_limit(run: &Simulation, app: AppId) -> Self {
        let server = run.engine().latest_host_of(app);
        Self::on(server.map(|id| &run.engine().topology().servers[id].resource), &environment::MAX_MESSAGE_SIZE)
    }

    pub(super) fn layered(
        run: &Simulation,
        names: LayeredAttribute,
        source: impl Into<Option<SettingSource>>,
    ) -> Option<Self> {
        let (LayeredAttribute(on_destination, on_client, on_factory), topology) = (names, run.engine().topology());
        let SettingSource { layer, member, client } = source.into()?;
        Some(match layer {
            Layer::Destination => Self::of_destination(run, member, on_destination?),
            Layer::Client => Self::of_client(run, client?.0, on_client),
            Layer::Factory => {
                let (app, factory) = client?;
                Self::on_factory(run, topology.factories[factory?].resource.as_ref(), Some(app), on_factory?)
            }
            Layer::JmsServer => {
                let host = &topology.jms_servers[topology.members[member].jms_server];
                Self::on(Some(&host.resource), &environment::STORE_ENABLED)
            }
        })
    }

    /// The setting by which a decision dropped this member.
    pub(super) fn dropping(
        run: &Simulation,
        decision: &Decision,
        app: Option<AppId>,
        (member, why): (MemberId, DropReason),
    ) -> Option<Self> {
        let (topology, attribute) = (run.engine().topology(), why.explain().2?);
        let factory = |id: FactoryId| topology.factories[id].resource.as_ref();
        Some(match (why, decision.asker) {
            (DropReason::Pinned | DropReason::NotLocal | DropReason::NotPerJvmCandidate, Asker::Connection(id)) => {
                Self::on_factory(run, factory(id), app, attribute)
            }
            (DropReason::NotPerJvmCandidateByProperty, _) => {
                Self::on(Some(&topology.servers[decision.server].resource), attribute)
            }
            (DropReason::NotExactlyOnceCandidate, Asker::Member(from)) => {
                let key = &topology.members[from].resource;
                let group =
                    run.model().get(key).and_then(|imported| imported.attributes.text(&saf::IMPORTED_DESTINATIONS));
                Self::on(group.map(|name| key.sibling(Kind::SafImportedDestinations, name)).as_ref(), attribute)
            }
            (DropReason::NoStore, _) => {
                Self::on(Some(&topology.jms_servers[topology.members[member].jms_server].resource), attribute)
            }
            (DropReason::Full, _) => Self::of_quota(run, member),
            _ => Self::of_destination(run, member, attribute),
        })
    }
}

impl SettingSource {
    /// Call it on a state soon after the event that names the layer.
    pub(super) fn new(run: &Simulation, layer: Layer, member: MemberId, app: Option<AppId>) -> Self {
        Self { layer, member, client: app.map(|app| (app, run.engine().factory_of(app))) }
    }
}
