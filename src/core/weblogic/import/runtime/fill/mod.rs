//! Makes a scenario begin where the real domain stands: its backlogs, pauses, consumers and traffic (MON-6, LIFE-8).

mod listing;
mod producers;
mod relays;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use listing::Listing;

use super::own_clients::Probe;
use super::seen::{Counters, Destination, Seen, Subscription};
use super::traffic::Work;
use super::{CLIENT_PREFIX, MAX_BACKLOG};
use crate::domain::catalog::{MAX_BODY_BYTES, client};
use crate::domain::{
    Address, Attributes, Bound, DEFAULT_FACTORY, Kind, MemberId, Operation, ResourceKey, Topology, jndi_key,
};
use crate::jms::Selector;
use crate::plural::{grouped, rounded};
use crate::scenario::{Command, Scenario, Step};
use crate::sort::OrderBy;
use crate::weblogic::ImportNoteKind;
use crate::weblogic::note::listed;

const MAX_INSTANCES: u64 = 1000;
/// Of all observed consumers together, which is half of what a run allows.
const MAX_CONSUMERS: u64 = 100_000;
/// For the messages of a topic whose subscriptions the answer does not list.
const STAND_IN_SUBSCRIPTION: &str = "stand-in";

pub(super) struct Filler<'a> {
    scenario: &'a mut Scenario,
    probe: &'a Probe,
    topology: &'a Topology,
    found: &'a IndexMap<MemberId, &'a Destination>,
    jndi_names: BTreeMap<MemberId, Rc<str>>,
    client_names: BTreeSet<String>,
    /// The client ids of observed consumers, each of which only one connection can have (CON-2).
    client_ids: BTreeSet<String>,
    /// The subscriptions without a client id, whose names hold in a whole cluster (SUB-6).
    shared_names: BTreeSet<String>,
    consumers_left: u64,
    /// The share of each backlog that is seeded.
    share: f64,
    steps: Vec<Step>,
    listings: BTreeMap<Listing, Vec<String>>,
}

/// Takes `stem`, or else that with a free number.
fn claim(taken: &mut BTreeSet<String>, stem: &str) -> String {
    let name = if taken.contains(stem) {
        (taken.len()..).map(|number| format!("{stem}-{number}")).find(|name| !taken.contains(name))
    } else {
        None
    };
    let name = name.unwrap_or_else(|| stem.to_owned());
    taken.insert(name.clone());
    name
}

fn held(counters: &Counters) -> u64 {
    counters.latest().held().unwrap_or(0)
}

/// The copies that seeding it makes.
fn copies(destination: &Destination) -> f64 {
    let listed = destination.subscriptions.values().map(|subscription| held(&subscription.counters) as f64);
    listed.sum::<f64>().max(held(&destination.counters) as f64)
}

impl<'a> Filler<'a> {
    /// Gives the notes, and the members whose producers the measured traffic replaces.
    pub fn fill(
        scenario: &'a mut Scenario,
        probe: &'a Probe,
        found: &'a IndexMap<MemberId, &'a Destination>,
        seen: &Seen,
    ) -> (Vec<(ImportNoteKind, String)>, BTreeSet<MemberId>) {
        let (topology, in_all) = (probe.topology(), found.values().copied().map(copies).sum::<f64>());
        let clients = || scenario.model.iter().filter(|resource| resource.key.kind.is_client());
        let mut filler = Self {
            client_names: clients().map(|client| client.key.name.to_string()).collect(),
            client_ids: clients().filter_map(|it| it.attributes.text(&client::CLIENT_ID)).map(str::to_owned).collect(),
            shared_names: BTreeSet::new(),
            jndi_names: jndi_names(topology),
            consumers_left: MAX_CONSUMERS,
            share: MAX_BACKLOG as f64 / in_all.max(MAX_BACKLOG as f64),
            steps: Vec::new(),
            listings: BTreeMap::new(),
            scenario,
            probe,
            topology,
            found,
        };
        filler.pause(seen);
        // The summary names the largest first.
        let mut members: Vec<_> = found.iter().map(|(&id, &destination)| (id, destination)).collect();
        members.order_by_key(|(_, destination)| std::cmp::Reverse(copies(destination) as u64));
        for (id, destination) in members {
            filler.member(id, destination);
        }
        let replaced = filler.add_producers();
        let Self { scenario, steps, listings, share, .. } = filler;
        scenario.script.splice(..0, steps);
        let cut = (share < 1.0).then(|| {
            let (in_all, most) = (rounded(in_all), grouped(MAX_BACKLOG));
            (
                ImportNoteKind::Problem,
                format!("The backlogs hold {in_all} messages, past the limit of {most}, so each is cut in proportion."),
            )
        });
        (listings.into_iter().map(|(listing, names)| listing.words(&listed(&names))).chain(cut).collect(), replaced)
    }

    fn list(&mut self, listing: Listing, text: impl ToString) {
        self.listings.entry(listing).or_default().push(text.to_string());
    }

    fn at_start(&mut self, command: Command) {
        self.steps.push(Step { at_ms: 0, command });
    }

    fn stop(&mut self, client: &Rc<str>) {
        self.list(Listing::Stopped, client);
        self.at_start(Command::StopClient { client: client.clone() });
    }

    /// A destination shows its JMS server's pauses as its own.
    fn pause(&mut self, seen: &Seen) {
        let (topology, engine) = (self.topology, self.probe.run.engine());
        let mut of_services = BTreeMap::new();
        for (id, service) in seen.services.iter().filter_map(|(name, it)| Some((topology.jms_servers.find(name)?, it)))
        {
            let (real, own) = (service.counters.latest().paused, engine.jms_server_view(id).paused);
            self.set_pauses(real, own, None, Some(&topology.jms_servers[id].name));
            of_services.insert(id, real);
        }
        let mut links = IndexSet::new();
        for (&id, destination) in self.found {
            let (spec, now) = (&topology.members[id], destination.counters.latest());
            let shared = of_services.get(&spec.jms_server).copied().unwrap_or_default();
            let real = std::array::from_fn(|index| now.paused[index].filter(|_| shared[index] != Some(true)));
            self.set_pauses(real, engine.member_view(id).paused, Some(&spec.name), None);
            links.extend(
                spec.imported.as_ref().map(|it| it.link).filter(|&it| now.is_link_down && topology.links.contains(it)),
            );
        }
        for ResourceKey { name, module, .. } in links.into_iter().map(|id| topology.links[id].resource.clone()) {
            self.at_start(Command::CutLink { link: name, module, mid_forward: None });
        }
        self.probe.stopped.iter().for_each(|client| self.stop(client));
    }

    fn set_pauses(
        &mut self,
        real: [Option<bool>; 3],
        own: [bool; 3],
        destination: Option<&Rc<str>>,
        jms_server: Option<&Rc<str>>,
    ) {
        for operation in Operation::ALL {
            let (name, (destination, jms_server)) =
                (destination.or(jms_server), (destination.cloned(), jms_server.cloned()));
            match (real[operation as usize], own[operation as usize]) {
                (Some(true), _) => {
                    self.list(Listing::Paused, format!("{} on {}", operation.name(), name.map_or("", |name| name)));
                    self.at_start(Command::Pause { operation, destination, jms_server });
                }
                (Some(false), true) => self.at_start(Command::Resume { operation, destination, jms_server }),
                (Some(false), false) | (None, _) => {}
            }
        }
    }

    fn member(&mut self, id: MemberId, destination: &Destination) {
        let (spec, counters) = (&self.topology.members[id], &destination.counters);
        let (name, consumers) = (&spec.name, counters.consumers().unwrap_or(0));
        if held(counters) > 0 {
            self.list(Listing::Backlogs, format!("{name} ({})", grouped(held(counters))));
            if let pending @ 1.. = counters.latest().pending {
                self.list(Listing::Pending, format!("{name} ({})", grouped(pending)));
            }
            if counters.consumers() == Some(0) && spec.imported.is_none() {
                self.list(Listing::Unread, name);
            }
        }
        match counters.rates() {
            Some(rates) if rates.arriving + rates.leaving > 0.0 => {
                self.list(Listing::Rates, format!("{name} ({}, {})", rounded(rates.arriving), rounded(rates.leaving)))
            }
            None if counters.readings.len() > 1 => self.list(Listing::NoRates, name),
            Some(_) | None => {}
        }
        if counters.rates().is_some_and(|rates| rates.is_flat_out && rates.leaving == 0.0) && consumers > 0 {
            self.list(Listing::Stuck, name);
        }
        let own = self.probe.consumers_of(id);
        if !spec.is_topic {
            self.seed(id, counters, None, 0);
            return self.serve(id, counters, consumers, &own, Attributes::default());
        }
        let mut subscriptions: Vec<_> = destination.subscriptions.iter().collect();
        subscriptions.order_by_key(|(_, subscription)| std::cmp::Reverse(held(&subscription.counters)));
        let subscribers =
            subscriptions.iter().filter_map(|(_, it)| it.counters.consumers()).fold(0, u64::saturating_add);
        for &((client_id, name), subscription) in &subscriptions {
            self.subscription(id, client_id.as_deref(), name, subscription, &subscription.counters);
        }
        if subscriptions.is_empty() && held(counters) > 0 {
            self.list(Listing::AssumedSubscription, name);
            self.subscription(id, None, STAND_IN_SUBSCRIPTION, &Subscription::default(), counters);
        } else if subscriptions.is_empty() || own.is_empty() {
            self.serve(id, counters, consumers.saturating_sub(subscribers), &own, Attributes::default());
        }
    }

    fn subscription(
        &mut self,
        id: MemberId,
        client_id: Option<&str>,
        name: &str,
        real: &Subscription,
        counters: &Counters,
    ) {
        let (consumers, own) = (counters.consumers().unwrap_or(0), self.probe.subscribers_of(id, client_id, name));
        let selector = real.selector.as_deref().filter(|text| Selector::parse(text).is_ok());
        let (mut client_id, mut name, mut unrestricted) =
            (client_id.map(str::to_owned), name.to_owned(), real.unrestricted);
        if consumers > 0 && own.is_empty() {
            // An observed consumer has the default factory, with which only a subscription without a client id is shared.
            let is_alone = consumers == 1 && client_id.as_ref().is_some_and(|id| self.client_ids.insert(id.clone()));
            name = client_id.take_if(|_| !is_alone).map_or(name.clone(), |client_id| format!("{client_id}.{name}"));
            let letters = name
                .chars()
                .map(|letter| if letter.is_alphanumeric() || "_.-$".contains(letter) { letter } else { '_' });
            (name, unrestricted) = (letters.take(120).collect(), false);
            if !is_alone {
                name = claim(&mut self.shared_names, &name);
            }
        }
        let subscribes = Attributes::default()
            .with(&client::SUBSCRIPTION, &*name)
            .with(&client::CLIENT_ID, client_id.as_deref())
            .with(&client::SUBSCRIBE_WITH, client_id.is_none().then_some("createSharedDurableConsumer"))
            .with(&client::SELECTOR, selector);
        self.serve(id, counters, consumers, &own, subscribes);
        // One of the scenario's own clients must have made its subscription, or it might replace this one (SUB-8).
        self.seed(
            id,
            counters,
            Some((name.into(), client_id.map(Into::into), unrestricted, selector)),
            u64::from(!own.is_empty()),
        );
    }

    #[expect(clippy::type_complexity, reason = "the four arguments of a step that name a subscription")]
    fn seed(
        &mut self,
        id: MemberId,
        counters: &Counters,
        of: Option<(Rc<str>, Option<Rc<str>>, bool, Option<&str>)>,
        at_ms: u64,
    ) {
        let count = (held(counters) as f64 * self.share) as u64;
        let count = count.clamp(held(counters).min(1), MAX_BACKLOG);
        // A subscription without a consumer goes on collecting, even if it is empty now.
        if count == 0 && (of.is_none() || counters.consumers() > Some(0)) {
            return;
        }
        let command = Command::Backlog {
            destination: self.topology.members[id].name.clone(),
            count,
            body_bytes: body_bytes(counters).or(body_bytes(&self.found[&id].counters)),
            subscription: of.as_ref().map(|(name, ..)| name.clone()),
            client_id: of.as_ref().and_then(|(_, client_id, ..)| client_id.clone()),
            unrestricted: of.as_ref().and_then(|(_, _, unrestricted, _)| unrestricted.then_some(true)),
            selector: of.and_then(|(.., selector)| selector).map(Into::into),
        };
        self.steps.push(Step { at_ms, command });
    }

    /// The scenario's own consumers, one entry for each of their threads, take the real pace. Without any, one is added.
    fn serve(&mut self, id: MemberId, counters: &Counters, consumers: u64, own: &[ResourceKey], values: Attributes) {
        let name = &self.topology.members[id].name;
        let threads =
            if own.is_empty() { consumers.min(MAX_INSTANCES).min(self.consumers_left) } else { own.len() as u64 };
        if own.is_empty() && threads < consumers {
            self.list(Listing::Capped, name);
        }
        if consumers == 0 || threads == 0 {
            return;
        }
        let work = Work::of(counters, threads);
        let mut is_paced = own.is_empty();
        for key in own.iter().filter(|key| key.kind.is_client() && key.kind.attribute(client::WORK.name).is_some()) {
            let Some(values) = self.scenario.model.attributes_mut(key) else { continue };
            // Work that takes no time would end the backlog in the first instant.
            if matches!(work, Work::Measured(_)) || (held(counters) > 0 && !values.has(&client::WORK)) {
                values.set(&client::WORK, work.stored());
                is_paced = true;
            }
        }
        if is_paced && matches!(work, Work::Assumed(_)) {
            self.list(Listing::AssumedWork, name);
        }
        if own.is_empty() {
            self.consumers_left -= threads;
            let values =
                values.with(&client::INSTANCES, (threads > 1).then_some(threads)).with(&client::WORK, work.stored());
            self.add_client(Kind::Consumer, "from", id, &values);
        }
    }

    fn add_client(&mut self, kind: Kind, preposition: &str, id: MemberId, values: &Attributes) {
        let (topology, spec) = (self.topology, &self.topology.members[id]);
        let Some(jndi_name) = self.jndi_names.get(&id) else { return };
        let scope = &topology.scopes[topology.jms_servers[spec.jms_server].scope];
        let mut factories = scope.jndi.values().flatten().filter(|binding| {
            !binding.local
                && matches!(binding.object, Bound::Factory(id) if topology.factories[id].settings.client_id.is_none())
        });
        let factory = if scope.jndi.contains_key(&jndi_key(DEFAULT_FACTORY)) { None } else { factories.next() };
        let place = Attributes::default()
            .with(&client::DESTINATION, &**jndi_name)
            .with(&client::FACTORY, factory.map(|binding| &*binding.name))
            .with(&client::SERVER, &*scope.name);
        let short: String = spec.name.replace([',', '!', '@'], "-").chars().take(150).collect();
        let name = claim(&mut self.client_names, format!("{CLIENT_PREFIX}{preposition}-{short}").trim());
        self.scenario.model.put(ResourceKey::new(kind, &name), values.over(&place));
    }
}

fn body_bytes(counters: &Counters) -> Option<u64> {
    counters.body_bytes().map(|bytes| bytes.min(MAX_BODY_BYTES as u64))
}

/// The name that leads to each member from anywhere. The members of an imported destination share one.
pub(super) fn jndi_names(topology: &Topology) -> BTreeMap<MemberId, Rc<str>> {
    let mut names = BTreeMap::new();
    for binding in topology.scopes.iter().flat_map(|(_, scope)| scope.jndi.values().flatten()).filter(|it| !it.local) {
        let Bound::Destination(address) = binding.object else { continue };
        let is_own = |&id: &MemberId| address == Address::Member(id) || topology.members[id].imported.is_some();
        names.extend(topology.members_of(address).into_iter().filter(is_own).map(|id| (id, binding.name.clone())));
    }
    names
}
