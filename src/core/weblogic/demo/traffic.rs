//! Sample clients for every destination that lacks real ones. They use the domain's own connection factories, and so show its own routing.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::real_use::RealUse;
use super::{Demo, with};
use crate::domain::catalog::{application, client, module};
use crate::domain::{Address, Attributes, Binding, Bound, Kind, ResourceKey, ScopeId, Topology};
use crate::scenario::ImportRecord;
use crate::sort::OrderBy;
use crate::weblogic::Observed;
use crate::weblogic::note::listed;

/// The most destinations that get clients, and the most factories that get a producer of their own besides.
const MOST_SAMPLES: usize = 1000;
const LASTS_MS: u64 = 720_000;
/// All producers take turns at this pace, so that a large domain is no busier than a small one.
const TURN_MS: u64 = 200;
/// One producer's pause. Even a short outage meets a send to each destination.
const SHORTEST_PAUSE_MS: u64 = 600;
const LONGEST_PAUSE_MS: u64 = 10_000;
pub(super) const WORK_MS: u64 = 300;

struct SampledDestination {
    resource: ResourceKey,
    address: Address,
    scope: ScopeId,
    is_imported: bool,
    needs_producer: bool,
    /// An imported one does not, since a SAF agent forwards its messages.
    needs_consumer: bool,
}

/// A producer's way to a destination.
struct Route<'a> {
    destination: &'a SampledDestination,
    /// None is the default factory.
    factory: Option<&'a Binding>,
}

impl Demo {
    /// Gives a sentence for each sort of sample that it added.
    pub(super) fn add_traffic(&mut self, observed: &Observed) -> Vec<String> {
        let mut topology = Topology::resolve(&self.model);
        if topology.members.iter().all(|(_, member)| member.imported.is_some()) {
            self.add_queue(&topology);
            topology = Topology::resolve(&self.model);
        }
        let mut real = RealUse::of(&self.model, &topology);
        real.sent_to.extend(observed.traffic.iter().cloned());
        observed.consumers.iter().for_each(|destination| _ = real.taken_from.entry(destination.clone()).or_default());
        self.suit_selectors(&real);
        let mut samples = destinations(&topology, &real);
        if samples.len() > MOST_SAMPLES {
            self.assumptions.push(format!(
                "Sample traffic reaches at most {MOST_SAMPLES} destinations. The other {} get none.",
                samples.len() - MOST_SAMPLES
            ));
            samples.truncate(MOST_SAMPLES);
        }
        let routes = routes(&topology, &samples, &real);
        let count = routes.len() as u64;
        let pause_ms = (count * TURN_MS).clamp(SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
        for (index, route) in routes.iter().enumerate() {
            let shared = self
                .lookup(&topology, route.destination)
                .with(&client::FACTORY, route.factory.map(|binding| &*binding.name));
            let sends = shared
                .over(&real.selectable(&route.destination.resource))
                .with(&client::SERVER, &*topology.scopes[route.destination.scope].name)
                .with(&client::COUNT, LASTS_MS / pause_ms)
                .with(&client::EVERY, pause_ms)
                .with(&client::START, (index as u64 + 1) * TURN_MS.min(pause_ms / count));
            let sends = match through_foreign_server(&topology, route.destination) {
                Some(names) => names.over(&sends),
                None => sends,
            };
            let own_factory =
                route.factory.and_then(|binding| binding.resource.as_ref()).filter(|_| index >= samples.len());
            let name = own_factory
                .map_or_else(|| client_name("to", &route.destination.resource), |factory| client_name("via", factory));
            if route.destination.needs_producer {
                self.add_named(Kind::Producer, None, &name, sends);
            }
            if own_factory.is_none() && route.destination.needs_consumer {
                self.add_consumer(&topology, route.destination, shared);
            }
        }
        let sentence = |(start, has_real): (&str, [bool; 2])| {
            let is_alike =
                |it: &&SampledDestination| [!it.needs_producer, real.taken_from.contains_key(&it.resource)] == has_real;
            let names: Vec<_> = samples.iter().filter(is_alike).map(|sample| &*sample.resource.name).collect();
            (!names.is_empty()).then(|| format!("{start} {}.", listed(&names)))
        };
        let sorts = [
            ("Sample clients send to and take from", [false, false]),
            ("The files have no producer for these, so a sample sends to them:", [false, true]),
            ("The files have no consumer for these, so a sample takes from them:", [true, false]),
        ];
        sorts.into_iter().filter_map(sentence).collect()
    }

    /// Only its code says what a real producer puts in its messages.
    fn suit_selectors(&mut self, real: &RealUse) {
        let mut suited = Vec::new();
        for (producer, destination) in &real.bare_producers {
            let wanted = real.selectable(destination);
            for attribute in [&client::PROPERTIES, &client::JMS_TYPE, &client::CORRELATION_ID] {
                wanted.get(attribute).into_iter().for_each(|value| self.set(producer, attribute, value.clone()));
            }
            suited.extend(wanted.iter().next().map(|_| &*producer.name));
        }
        if !suited.is_empty() {
            self.assumptions
                .push(format!("These send what the selectors on their destination ask for: {}.", listed(&suited)));
        }
    }

    /// For a domain without a destination: a distributed queue on its own JMS servers, one on each server.
    fn add_queue(&mut self, topology: &Topology) {
        let module = self.add_module();
        let subdeployment = self.add_spanning_subdeployment(&module, topology);
        let queue = with(&module::JNDI_NAME, "stand-in/queue").with(&module::SUBDEPLOYMENT, subdeployment);
        self.add_named(Kind::DistributedQueue, Some(&module.name), "stand-in-queue", queue);
    }

    /// A private destination stays private: its samples are part of its application (APP-3).
    fn lookup(&mut self, topology: &Topology, sample: &SampledDestination) -> Attributes {
        let is_public = self.model.get(&sample.resource).is_some_and(|it| it.attributes.has(&module::JNDI_NAME));
        match topology.applications.packager(&sample.resource).filter(|_| !is_public && !sample.is_imported) {
            Some(owner) => {
                with(&client::DESTINATION, sample.resource.resource_link()).with(&application::OF_CLIENT, &**owner)
            }
            None => with(&client::DESTINATION, self.jndi_name(topology, sample)),
        }
    }

    /// A destination that has none gets one.
    fn jndi_name(&mut self, topology: &Topology, sample: &SampledDestination) -> String {
        let resource = &sample.resource;
        let known = if sample.is_imported || topology.provider_of(sample.address).is_some() {
            let mut bindings = topology.scopes[sample.scope].jndi.values().flatten();
            bindings.find(|binding| binding.object == Bound::Destination(sample.address)).map(|binding| &*binding.name)
        } else {
            self.model.get(resource).and_then(|found| found.attributes.text(&module::JNDI_NAME))
        };
        known.map(str::to_owned).unwrap_or_else(|| {
            let name = format!("stand-in/{}/{}", resource.module.as_deref().unwrap_or_default(), resource.name);
            self.assumptions.push(format!("The {resource} has no JNDI name, so it gets {name}."));
            self.set(resource, &module::JNDI_NAME, &*name);
            name
        })
    }

    fn add_consumer(&mut self, topology: &Topology, sample: &SampledDestination, shared: Attributes) {
        let (name, works) = (client_name("from", &sample.resource), shared.with(&client::WORK, WORK_MS));
        let scope = &*topology.scopes[sample.scope].name;
        if matches!(sample.address, Address::Member(_)) {
            // A subscriber is durable, so that a failure's harm is the domain's and not its own.
            let id = topology.is_topic(sample.address).then(|| self.model.free_name(Kind::Consumer, None, &name));
            let works = works.with(&client::CLIENT_ID, id.clone()).with(&client::SUBSCRIPTION, id);
            self.add_named(Kind::Consumer, None, &name, works.with(&client::SERVER, scope));
        } else {
            // A bean listens to every member, so that nothing is stranded, and durably, so that it loses nothing itself.
            let mode = topology.is_topic(sample.address).then_some("One-Copy-Per-Application");
            let works = works.with(&client::DURABILITY, mode.map(|_| "Durable"));
            let bean = works.with(&client::MDB_TARGETS, [scope]).with(&client::DISTRIBUTION_MODE, mode);
            self.add_named(Kind::Mdb, None, &name, bean);
        }
    }
}

/// What no real client takes from a provider, the domain presumably sends there: by its foreign names, if it has both.
fn through_foreign_server(topology: &Topology, sample: &SampledDestination) -> Option<Attributes> {
    topology.provider_of(sample.address).filter(|_| sample.needs_consumer)?;
    let leads_there = |id| topology.factories[id].far_end.is_some_and(|far_end| far_end.scope == sample.scope);
    topology.scopes.iter().filter(|&(id, _)| id != sample.scope).find_map(|(_, scope)| {
        let mapped = || scope.mappings.keys().filter_map(|name| scope.jndi.get(name)?.first());
        let destination = mapped().find(|it| it.object == Bound::Destination(sample.address))?;
        let factory = mapped().find(|it| matches!(it.object, Bound::Factory(id) if leads_there(id)))?;
        let names = with(&client::DESTINATION, &*destination.name).with(&client::FACTORY, &*factory.name);
        Some(names.with(&client::SERVER, &*scope.name))
    })
}

fn client_name(preposition: &str, of: &ResourceKey) -> String {
    let short = of.name.rsplit(['.', '/']).find(|part| !part.is_empty()).unwrap_or(&of.name);
    format!("{}{preposition}-{short}", ImportRecord::SAMPLE_PREFIX)
}

/// All that are deployed and lack a client, in configuration order, but that error destinations and imported ones come last.
fn destinations(topology: &Topology, real: &RealUse) -> Vec<SampledDestination> {
    let error_members: BTreeSet<_> = topology.members.iter().filter_map(|(_, member)| member.error_member).collect();
    let (mut seen, mut ranked) = (BTreeSet::new(), Vec::new());
    for (id, member) in topology.members.iter().filter(|(_, member)| !member.has_failed) {
        let (address, resource) = match member.distributed {
            Some(id) => (Address::Distributed(id), &topology.distributed[id].resource),
            None => (Address::Member(id), &member.resource),
        };
        if seen.insert(resource) {
            let (scope, is_imported) = (topology.jms_servers[member.jms_server].scope, member.imported.is_some());
            let needs_producer = !real.sent_to.contains(resource);
            let needs_consumer = !is_imported && !real.taken_from.contains_key(resource);
            let resource = resource.clone();
            let sample = SampledDestination { resource, address, scope, is_imported, needs_producer, needs_consumer };
            if needs_producer || needs_consumer {
                ranked.push(((is_imported, error_members.contains(&id)), sample));
            }
        }
    }
    ranked.order_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, sample)| sample).collect()
}

/// One for each destination, through the least used factory of its module, or else of its cluster. Then one for each
/// factory that is still unused: every pair of the two would crowd the stage, and show no more.
fn routes<'a>(topology: &'a Topology, samples: &'a [SampledDestination], real: &RealUse) -> Vec<Route<'a>> {
    let is_foreign = |factory: &Binding, sample: &SampledDestination| {
        factory.resource.as_ref().is_some_and(|key| key.module != sample.resource.module)
    };
    let mut uses = IndexMap::<ScopeId, Vec<(&Binding, usize)>>::new();
    let mut routes = Vec::new();
    for destination in samples {
        let scope = destination.scope;
        let usable = uses.entry(scope).or_insert_with(|| factories(topology, scope).map(|it| (it, 0)).collect());
        let chosen = usable.iter_mut().min_by_key(|(factory, uses)| (is_foreign(factory, destination), *uses));
        let factory = chosen.map(|(factory, uses)| {
            *uses += 1;
            *factory
        });
        routes.push(Route { destination, factory });
    }
    let has_real_user = |factory: &Binding| factory.resource.as_ref().is_some_and(|key| real.factories.contains(key));
    let unused = uses.iter().flat_map(|(&scope, usable)| {
        usable
            .iter()
            .filter(|(factory, uses)| *uses == 0 && !has_real_user(factory))
            .map(move |&(factory, _)| (scope, factory))
    });
    for (scope, factory) in unused.take(MOST_SAMPLES) {
        let reached = samples.iter().filter(|sample| sample.scope == scope && sample.needs_producer);
        let nearest = reached.min_by_key(|sample| (sample.is_imported, is_foreign(factory, sample)));
        routes.extend(nearest.map(|destination| Route { destination, factory: Some(factory) }));
    }
    routes
}

/// The domain's own that any client of this cluster or server can use. Two clients cannot share a factory's client id.
fn factories(topology: &Topology, scope: ScopeId) -> impl Iterator<Item = &Binding> {
    topology.scopes[scope].jndi.values().flatten().filter(|binding| {
        let is_usable =
            matches!(binding.object, Bound::Factory(id) if topology.factories[id].settings.client_id.is_none());
        let is_own = binding.resource.as_ref().is_some_and(|key| key.kind == Kind::ConnectionFactory);
        is_usable && is_own && !binding.local && binding.application.is_none()
    })
}
