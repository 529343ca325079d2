//! What a bean's topic subscriptions are called.

use std::rc::Rc;

use super::placement::{DistributionMode, distribution_mode, factory, is_durable, servers};
use crate::domain::catalog::client as attr;
use crate::domain::{Attributes, Resource, ResourceKey, ServerId, Topology};
use crate::engine::Engine;
use crate::sim::client::state::ClientState;

/// The client id and the subscription name of a bean's topic pools on one server (EJB-6). The client id decides who
/// shares a subscription: the whole deployment, or one server (MDB-4).
pub(super) fn id(
    topology: &Topology,
    bean: &str,
    attributes: &Attributes,
    server: ServerId,
) -> (Option<Rc<str>>, Rc<str>) {
    let of_factory = || factory(topology, attributes, server)?.settings.client_id.as_deref();
    let base = attributes.text(&attr::JMS_CLIENT_ID).or_else(of_factory).unwrap_or(bean);
    let server = &topology.servers[server].name;
    let client_id = match distribution_mode(attributes) {
        DistributionMode::PerApplication => Some(base.into()),
        DistributionMode::PerServer => Some(format!("{base}_{}_{server}", ResourceKey::domain().name).into()),
        DistributionMode::Compatibility => is_durable(attributes).then(|| format!("{base}_{server}").into()),
    };
    (client_id, attributes.text(&attr::SUBSCRIPTION_NAME).map_or_else(|| usual_name(bean), Into::into))
}

/// Stored subscriptions once had the bean's name as their client id, with `_server` unless the deployment shared them.
pub(super) fn adopt_former(me: &ClientState, engine: &mut Engine) {
    let (topology, attributes) = (engine.topology(), &me.attributes);
    let change = |server: ServerId| {
        let former = match distribution_mode(attributes) {
            DistributionMode::PerApplication => me.name.clone(),
            DistributionMode::PerServer | DistributionMode::Compatibility => {
                format!("{}_{}", me.name, topology.servers[server].name).into()
            }
        };
        ((Some(former), usual_name(&me.name)), id(topology, &me.name, attributes, server))
    };
    if is_durable(attributes) {
        let changes: Vec<_> = servers(topology, attributes).into_iter().map(change).collect();
        engine.reidentify(me.app, &changes);
    }
}

/// A bean's subscriptions are named after it and its servers. `me` and `before` have the old names.
pub(super) fn rename(
    me: &ClientState,
    Resource { key, attributes }: &Resource,
    before: &Topology,
    engine: &mut Engine,
) {
    let after = engine.topology();
    let change = |server| (id(before, &me.name, &me.attributes, server), id(after, &key.name, attributes, server));
    let changes: Vec<_> = servers(after, attributes).into_iter().map(change).collect();
    engine.reidentify(me.app, &changes);
}

/// The bean's name, in the letters that SUB-11 allows.
fn usual_name(bean: &str) -> Rc<str> {
    let letters = bean.chars().map(|letter| if letter.is_alphanumeric() { letter } else { '_' });
    letters.take(128).collect::<String>().into()
}
