//! What a bean's topic subscriptions are called, and what becomes of those that it leaves.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::placement::{DistributionMode, destination, distribution_mode, factory, is_durable, servers};
use crate::domain::catalog::client as attr;
use crate::domain::{Attributes, MemberId, Resource, ResourceKey, ServerId, Severity, Topology};
use crate::engine::{Engine, Holder};
use crate::sim::client::state::ClientState;
use crate::sim::runtime::Runtime;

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

/// The durable subscriptions that a bean with some attributes would have.
#[derive(Default)]
struct Claim {
    members: BTreeSet<MemberId>,
    ids: BTreeSet<(Option<Rc<str>>, Rc<str>)>,
}

impl Claim {
    fn of(topology: &Topology, bean: &str, attributes: &Attributes) -> Self {
        let servers = if is_durable(attributes) { servers(topology, attributes) } else { Vec::new() };
        let mut addresses: Vec<_> = servers.iter().filter_map(|&it| destination(topology, attributes, it)).collect();
        addresses.dedup();
        Self {
            members: addresses.into_iter().flat_map(|address| topology.members_of(address)).collect(),
            ids: servers.into_iter().map(|server| id(topology, bean, attributes, server)).collect(),
        }
    }
}

/// EJB-7: deletes the subscriptions that the bean no longer uses, or notes that they are left behind.
pub(super) fn leave(me: &ClientState, runtime: &mut Runtime, former: &Attributes, stays: bool) {
    let Runtime { engine, left_subscriptions, .. } = runtime;
    let had = Claim::of(engine.topology(), &me.name, former);
    let has = if stays { Claim::of(engine.topology(), &me.name, &me.attributes) } else { Claim::default() };
    let deletes = former.flag(&attr::SUBSCRIPTION_DELETION);
    let mut has_left_any = false;
    for &member in &had.members {
        for backlog in engine.member_view(member).backlogs.iter().filter(|backlog| backlog.consumers.is_empty()) {
            let Holder::Durable { name, client_id, .. } = &backlog.backlog_key.holder else { continue };
            let id = (client_id.clone(), name.clone());
            if !had.ids.contains(&id) || (has.members.contains(&member) && has.ids.contains(&id)) {
                continue;
            }
            // On a member that is not running it cannot be deleted.
            if !deletes || engine.delete_subscription(member, name, client_id.as_deref()).is_err() {
                has_left_any |= left_subscriptions.insert(id, me.name.clone()).is_none();
            }
        }
    }
    if has_left_any {
        let text = "It leaves a durable subscription behind, which goes on collecting messages (EJB-7).";
        engine.log(Severity::Warning, me.name.clone(), text.to_owned());
    }
}

/// A bean that is deployed under the old names again finds its subscriptions.
pub(super) fn take_back(me: &ClientState, runtime: &mut Runtime) {
    if !runtime.left_subscriptions.is_empty() {
        let claim = Claim::of(runtime.engine.topology(), &me.name, &me.attributes);
        runtime.left_subscriptions.retain(|id, _| !claim.ids.contains(id));
    }
}

/// The bean's name, in the letters that SUB-11 allows.
fn usual_name(bean: &str) -> Rc<str> {
    let letters = bean.chars().map(|letter| if letter.is_alphanumeric() { letter } else { '_' });
    letters.take(128).collect::<String>().into()
}
