//! Declares the servers, JMS servers and destinations that runtime names show, where the files lack them (MON-3).

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};

use super::seen::{RuntimeName, Seen};
use crate::domain::catalog::{destination, environment as env, module, saf};
use crate::domain::{Attribute, Attributes, Kind, Model, ResourceKey, Topology};

const MODULE: &str = "stand-in-module";
const JMS_SERVER: &str = "stand-in-jms";
const CLUSTER: &str = "stand-in-cluster";

/// A descriptor on its own is named after its file, which need not be what its module is called.
pub(super) fn adopt_module_names(model: &Model, seen: &mut Seen) {
    let names = || seen.destinations.keys().map(|name| RuntimeName::parse(name));
    let mut shown: BTreeSet<_> = names().filter_map(|name| name.module).collect();
    let destinations = model.iter().map(|resource| &resource.key).filter(|key| key.kind.is_destination());
    let declaring: BTreeMap<_, _> = destinations.filter_map(|key| Some((&*key.name, key.module.as_deref()?))).collect();
    let mut renamed = BTreeMap::new();
    for name in names() {
        if let Some((real, &own)) = name.module.zip(declaring.get(name.name))
            && model.get(&ResourceKey::new(Kind::Module, real)).is_none()
            && !renamed.contains_key(real)
            && shown.insert(own)
        {
            renamed.insert(real.to_owned(), own);
        }
    }
    let rename = |name: String| {
        let own = name.split_once('!').and_then(|(real, rest)| Some(format!("{}!{rest}", renamed.get(real)?)));
        own.unwrap_or(name)
    };
    seen.destinations =
        std::mem::take(&mut seen.destinations).into_iter().map(|(name, it)| (rename(name), it)).collect();
}

struct Declarer<'a> {
    model: &'a mut Model,
    /// The domain as it is with its stand-ins.
    completed: &'a Topology,
    seen: &'a Seen,
    /// The instances that share a destination with one on another server.
    clustered: BTreeSet<&'a str>,
}

/// The resource that the members of one destination come from.
#[derive(PartialEq, Eq, Hash)]
struct Family<'a> {
    module: &'a str,
    group: Option<&'a str>,
    name: &'a str,
    is_plain: bool,
}

pub(super) fn declare(model: &mut Model, completed: &Topology, seen: &Seen) {
    let mut families = IndexMap::<_, (IndexSet<&str>, bool)>::new();
    for (text, destination) in &seen.destinations {
        let RuntimeName { module, group, service, name } = RuntimeName::parse(text);
        let family = Family { module: module.unwrap_or(MODULE), group, name, is_plain: service.is_none() };
        let (services, is_topic) = families.entry(family).or_default();
        services.insert(service.or(destination.service.as_deref()).unwrap_or(JMS_SERVER));
        *is_topic |= destination.is_topic;
    }
    let server_of = |service: &str| seen.services.get(service).and_then(|service| service.server.as_deref());
    let is_spread = |services: &&IndexSet<&str>| {
        services.iter().skip(1).any(|other| server_of(other).is_none() || server_of(other) != server_of(services[0]))
    };
    let clustered = families.values().map(|(services, _)| services).filter(is_spread).flatten().copied().collect();
    let mut declarer = Declarer { model, completed, seen, clustered };

    // Those in a cluster come first, so that a server that also has others joins it.
    let shown = seen.services.iter().map(|(name, service)| (&**name, service.is_agent));
    let (first, rest): (Vec<_>, Vec<_>) =
        shown.partition(|(name, _)| name.contains('@') || declarer.clustered.contains(name));
    first.into_iter().chain(rest).for_each(|(name, is_agent)| _ = declarer.service(name, is_agent));
    seen.servers.keys().for_each(|name| declarer.server(name, false));
    let (mut homes, mut subdeployments) = (IndexMap::<_, IndexSet<_>>::new(), IndexMap::new());
    for (family, (instances, is_topic)) in &families {
        let Some(key) = declarer.destination(family, *is_topic) else { continue };
        let services: IndexSet<_> =
            instances.iter().map(|name| declarer.service(name, family.group.is_some())).collect();
        homes.entry(family.module).or_default().extend(services.iter().filter_map(|name| declarer.scope_of(name)));
        declarer.aim(&key, services.into_iter().collect(), &mut subdeployments);
    }
    for (name, scopes) in homes {
        let values = declarer.model.attributes_mut(&ResourceKey::new(Kind::Module, name));
        if let Some(values) = values.filter(|values| values.names(&module::TARGETS).is_empty()) {
            values.set(&module::TARGETS, Vec::from_iter(scopes));
        }
    }
}

fn with(attribute: &Attribute, value: &str) -> Attributes {
    Attributes::default().with(attribute, value)
}

impl Declarer<'_> {
    /// Whether the model has it afterwards.
    fn add(&mut self, key: &ResourceKey, values: Attributes) -> bool {
        if key.name.trim() == &*key.name && self.model.check_name(key.kind, key.module.as_deref(), &key.name).is_ok() {
            self.model.put(key.clone(), values);
        }
        self.model.get(key).is_some()
    }

    fn cluster_for(&mut self, server: &str) -> String {
        let (completed, shown) = (self.completed, self.seen.servers.get(server).cloned().flatten());
        let declared =
            self.model.get(&ResourceKey::new(Kind::Server, server)).and_then(|it| it.attributes.text(&env::CLUSTER));
        let own = completed.servers.find(server).map(|id| &completed.scopes[completed.servers[id].scope]);
        let known =
            own.into_iter().chain(completed.scopes.iter().map(|(_, scope)| scope)).find(|scope| scope.is_cluster);
        let name = declared
            .map(str::to_owned)
            .or(shown)
            .or(known.map(|scope| scope.name.to_string()))
            .unwrap_or(CLUSTER.to_owned());
        self.add(&ResourceKey::new(Kind::Cluster, &name), Attributes::default());
        name
    }

    fn server(&mut self, name: &str, is_clustered: bool) {
        let key = ResourceKey::new(Kind::Server, name);
        if self.completed.servers.find(name).is_some() {
            return;
        }
        self.add(&key, Attributes::default());
        if is_clustered || self.seen.servers.get(name).is_some_and(Option::is_some) {
            let cluster = self.cluster_for(name);
            self.model.attributes_mut(&key).into_iter().for_each(|values| values.set(&env::CLUSTER, &*cluster));
        }
    }

    /// Gives the name of the resource that this instance comes from.
    fn service(&mut self, instance: &str, is_agent: bool) -> String {
        if let Some(id) = self.completed.jms_servers.find(instance) {
            return self.completed.jms_servers[id].resource.name.to_string();
        }
        let (name, home) = instance.split_once('@').map_or((instance, None), |(name, server)| (name, Some(server)));
        let key = ResourceKey::new(if is_agent { Kind::SafAgent } else { Kind::JmsServer }, name);
        if let Some(server) = home {
            self.server(server, true);
            let cluster = self.cluster_for(server);
            self.add(&key, with(&env::TARGET, &cluster));
        } else if self.model.get(&key).is_none() {
            let shown = self.seen.services.get(instance).and_then(|service| service.server.clone());
            let server = shown.unwrap_or_else(|| format!("stand-in-for-{name}"));
            self.server(&server, self.clustered.contains(instance));
            self.add(&key, with(&env::TARGET, &server));
        }
        name.to_owned()
    }

    /// The cluster or the standalone server of a JMS server or SAF agent.
    fn scope_of(&self, service: &str) -> Option<String> {
        let resource = self.model.referent(&ResourceKey::domain(), &[Kind::JmsServer, Kind::SafAgent], service)?;
        let target = *resource.attributes.names(&env::TARGET).first()?;
        let server = self.model.get(&ResourceKey::new(Kind::Server, target));
        let placed = || self.completed.placements.find(target).map(|id| self.completed.placements[id].preferred);
        let known = self.completed.scope_named(target).or_else(|| Some(self.completed.servers[placed()?].scope));
        let declared = server.and_then(|server| server.attributes.text(&env::CLUSTER));
        Some(declared.or(known.map(|scope| &*self.completed.scopes[scope].name)).unwrap_or(target).to_owned())
    }

    /// Gives the resource that is targeted: the destination, or the group of an imported one.
    fn destination(&mut self, family: &Family, is_topic: bool) -> Option<ResourceKey> {
        let &Family { module, group, name, is_plain } = family;
        self.add(&ResourceKey::new(Kind::Module, module), Attributes::default()).then_some(())?;
        let key = |kind, name| ResourceKey::in_module(kind, module, name);
        let untargeted = || Attributes::default().with(&module::DEFAULT_TARGETING, false);
        if let Some(group) = group {
            let values = with(&saf::IMPORTED_DESTINATIONS, group)
                .with(&saf::REMOTE_JNDI_NAME, format!("stand-in/{module}/{name}"));
            let group =
                Some(key(Kind::SafImportedDestinations, group)).filter(|group| self.add(group, untargeted()))?;
            self.add(&key(Kind::SafQueue, name), values);
            return Some(group);
        }
        let kinds =
            if is_plain { [Kind::Queue, Kind::Topic] } else { [Kind::DistributedQueue, Kind::DistributedTopic] };
        let new = key(kinds[usize::from(is_topic)], name);
        if let Some(declared) = self.model.referent(&new, &kinds, name) {
            return Some(declared.key.clone());
        }
        // So each member gets just what its own counters show.
        let policy = (new.kind == Kind::DistributedTopic).then_some("Partitioned");
        self.add(&new, untargeted().with(&destination::FORWARDING_POLICY, policy)).then_some(new)
    }

    /// Gives a resource the subdeployment that it lacks. `made` has those so far, by module and targets.
    fn aim(
        &mut self,
        key: &ResourceKey,
        services: Vec<String>,
        made: &mut IndexMap<(ResourceKey, Vec<String>), String>,
    ) {
        let Some(values) = self.model.get(key).map(|resource| &resource.attributes) else { return };
        let name = match values.text(&module::SUBDEPLOYMENT) {
            Some(name) => name.to_owned(),
            None if values.get(&module::DEFAULT_TARGETING).is_none_or(|flag| flag != false) => return,
            None => {
                let next = format!("stand-in-subdeployment{}", made.len() + 1);
                made.entry((key.sibling(Kind::Subdeployment, ""), services.clone())).or_insert(next).clone()
            }
        };
        self.model.attributes_mut(key).into_iter().for_each(|values| values.set(&module::SUBDEPLOYMENT, &*name));
        self.add(
            &key.sibling(Kind::Subdeployment, &name),
            Attributes::default().with(&module::SUBDEPLOYMENT_TARGETS, services),
        );
    }
}
