//! Where the URL of a foreign server or a bridge destination leads: to a part of the scenario, or to a provider that
//! has whatever is asked of it (FGN-7).

use std::rc::Rc;

use indexmap::IndexMap;

use super::{At, Resolver, factories};
use crate::domain::catalog::foreign as attr;
use crate::domain::{
    Address, Attributes, Binding, Bound, DEFAULT_FACTORY, DEFAULT_XA_FACTORY, DestinationSettings, Factory,
    FactorySettings, FarEnd, Kind, Link, Member, Provider, ReconnectPolicy, Resource, ResourceKey, ServerId,
    is_placeholder, jndi_key,
};
use crate::rule::Rule;

/// Each is a server to simulate.
const MOST_PROVIDERS: usize = 1000;

/// None for one that leads to its own cluster. One that leads nowhere is not here.
pub(super) type FarEnds<'a> = IndexMap<&'a ResourceKey, Option<FarEnd>>;

impl<'a> Resolver<'a> {
    pub(super) fn far_ends(&mut self) -> FarEnds<'a> {
        let (mut far_ends, mut providers) = (FarEnds::new(), IndexMap::new());
        for resource in [Kind::ForeignServer, Kind::BridgeDestination]
            .into_iter()
            .flat_map(|kind| self.of_kind(kind))
            .collect::<Vec<_>>()
        {
            let Resource { key, attributes } = resource;
            let class = attributes.text(&attr::CONTEXT_FACTORY).unwrap_or_default().trim();
            let is_plain = !(class.is_empty() || class.starts_with("weblogic.") || is_placeholder(class));
            let url = attributes.text(&attr::CONNECTION_URL).map(str::trim).filter(|url| !url.is_empty());
            let (scope, server) = match attributes.text(&attr::REMOTE).filter(|_| !is_plain) {
                Some(name) => {
                    let Some(scope) = self.topology.scope_named(name) else { continue };
                    (scope, self.topology.servers.find(name))
                }
                None if !is_plain && url.is_none() => {
                    far_ends.insert(key, None);
                    continue;
                }
                None => {
                    let provider = if is_plain { Provider::Plain } else { Provider::StandIn };
                    let Some(server) = self.provider_at(resource, provider, &mut providers) else { continue };
                    (self.topology.servers[server].scope, Some(server))
                }
            };
            let link =
                Link { resource: key.clone(), remote: Some(scope), latency_ms: attributes.amount(&attr::LATENCY) };
            // A remote SAF context may have the same name.
            let [identity, name] =
                [self.identity(key), key.runtime_name()].map(|it| format!("{} {it}", key.kind.key()));
            far_ends.insert(key, Some(FarEnd { link: self.topology.links.put(&identity, &name, link), scope, server }));
        }
        far_ends
    }

    /// Resources with one address share a provider, which is named after the first.
    fn provider_at(
        &mut self,
        resource: &Resource,
        provider: Provider,
        known: &mut IndexMap<String, ServerId>,
    ) -> Option<ServerId> {
        let Resource { key, attributes } = resource;
        // Without a URL, as for a database's queues, the properties say where it is.
        let address = attributes.text(&attr::CONNECTION_URL).map(|url| url.trim().to_lowercase());
        let address = address.or_else(|| attributes.get(&attr::JNDI_PROPERTIES).map(ToString::to_string));
        let identity = format!("\n{provider:?} at {}", address.unwrap_or_default());
        if let Some(&server) = known.get(&identity) {
            return Some(server);
        } else if known.len() == MOST_PROVIDERS {
            let message =
                format!("With it the domain leads to more than {MOST_PROVIDERS} providers, so it leads nowhere.");
            self.warn(At(resource, &attr::CONNECTION_URL, Rule::None), message, "Simulate a part of the domain.");
            return None;
        }
        let is_taken = |name: &str| {
            let kinds = [Kind::MigratableTarget, Kind::JmsServer, Kind::SafAgent, Kind::Module];
            self.topology.scope_named(name).is_some()
                || self.model.referent(&ResourceKey::domain(), &kinds, name).is_some()
        };
        let numbered = (2..).map(|number| format!("{}-{number}", key.name));
        let name: Rc<str> = [key.name.to_string()].into_iter().chain(numbered).find(|name| !is_taken(name))?.into();
        let bare = Resource { key: key.clone(), attributes: Attributes::default() };
        let scope = self.put_scope(&identity, &name, &bare);
        let server = self.put_server(&identity, &name, &bare, scope);
        let spec = &mut self.topology.servers[server];
        (spec.provider, spec.old_release) = (Some(provider), provider == Provider::Plain);
        let placement = self.fixed_placement(server);
        self.add_instance(&identity, &name, &bare, None, placement);
        let instance = self.topology.jms_servers.find(&name)?;
        // It is not ours to deploy, so it runs whatever becomes of the resource.
        self.topology.jms_servers[instance].has_failed = false;
        known.insert(identity, server);
        Some(server)
    }

    /// None unless the far end is a provider that does not have the name yet.
    fn lacks(&self, far_end: Option<FarEnd>, name: &str) -> Option<ServerId> {
        let (FarEnd { scope, server, .. }, topology) = (far_end?, &self.topology);
        server.filter(|&id| topology.servers[id].provider.is_some() && topology.bound_in(scope, name).is_none())
    }

    fn bind_at(&mut self, provider: ServerId, name: &str, object: Bound, asker: &Resource) {
        let binding =
            Binding { name: name.into(), object, local: false, application: None, resource: Some(asker.key.clone()) };
        let scope = self.topology.servers[provider].scope;
        self.topology.scopes[scope].jndi.insert(jndi_key(name), vec![binding]);
    }

    pub(super) fn provide_destination(&mut self, far_end: Option<FarEnd>, name: &str, asker: &Resource) {
        let Some(server) = self.lacks(far_end, name) else { return };
        let topology = &mut self.topology;
        let Some(jms_server) = topology.jms_servers.find(&topology.servers[server].name) else { return };
        let member = Member {
            name: name.into(),
            resource: asker.key.clone(),
            jms_server,
            distributed: None,
            has_failed: false,
            is_topic: asker.attributes.is(&attr::REMOTE_TYPE, "Topic"),
            quota: topology.jms_servers[jms_server].quota,
            error_member: None,
            settings: DestinationSettings::defaults(),
            imported: None,
        };
        let identity = format!("{}!{}", topology.servers.identity(server), jndi_key(name));
        let id = topology.members.put(&identity, &format!("{}!{name}", topology.servers[server].name), Rc::new(member));
        topology.jms_servers[jms_server].members.push(id);
        self.bind_at(server, name, Bound::Destination(Address::Member(id)), asker);
    }

    pub(super) fn provide_factory(&mut self, far_end: Option<FarEnd>, name: &str, asker: &Resource) {
        let Some(server) = self.lacks(far_end, name) else { return };
        let topology = &mut self.topology;
        let is_default = [DEFAULT_FACTORY, DEFAULT_XA_FACTORY].map(jndi_key).contains(&jndi_key(name));
        if is_default && topology.servers[server].provider == Some(Provider::StandIn) {
            return;
        }
        let xa = asker.attributes.flag(&attr::REMOTE_XA);
        let mut settings = FactorySettings { xa, ..factories::settings(&Attributes::default()) };
        if topology.servers[server].provider == Some(Provider::Plain) {
            (settings.reconnect_policy, settings.flow_control) = (ReconnectPolicy::None, None);
        }
        let (servers, jms_servers) = ([server].into_iter().collect(), Vec::new());
        let factory = Factory { name: name.into(), resource: None, servers, jms_servers, far_end: None, settings };
        let identity = format!("{}!{}", topology.servers.identity(server), jndi_key(name));
        let id = topology.factories.put(&identity, &format!("{}!{name}", topology.servers[server].name), factory);
        self.bind_at(server, name, Bound::Factory(id), asker);
    }
}
