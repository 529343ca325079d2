//! Why a harm happened, in plain words and with the settings that decided it (REH-5), and what might remove it.

mod foreign;

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::checker::{VolatileSend, destination_line};
use super::course::CheckedRun;
use super::fault::store_named;
use super::remedy::{Remedies, Remedy};
use super::results::resource_key;
use super::tally::{Evidence, address_for, bound_for, destination_of, read_by, sent_to};
use crate::domain::catalog::spring;
use crate::domain::catalog::{client, destination, environment as env, factory, failure, module, saf};
use crate::domain::spring::{ReceiveWith, SendWith};
use crate::domain::{
    Attribute, Bound, FailureAction, Kind, MemberId, Mobility, Model, Operation, Qos, Resource, ResourceKey,
    TargetPolicy, Topology,
};
use crate::engine::{AppId, Layer, Loss};
use crate::jms::Exception;
use crate::plural::listed;
use crate::rule::Rule;
use crate::scenario::{Command, Step};
use crate::study::values::worded;

/// Why a harm happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    /// Sentences. The last names the settings.
    pub text: String,
    /// Such as `HA-1`, or empty.
    pub rule: String,
    /// Those that decided it. None where no setting could have prevented it.
    pub settings: Vec<DecidingSetting>,
}

/// An attribute of a resource or client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecidingSetting {
    /// As a scenario spells it.
    pub kind: String,
    /// The module that it is in.
    pub module: Option<String>,
    /// The resource's name.
    pub name: String,
    /// The attribute's name.
    pub attribute: String,
    /// What is set, or else the default. Null if there is neither.
    pub value: Value,
}

const WHAT_DECIDES: &str = " What decides: ";

impl Cause {
    /// The text without its last sentence, for where the settings are listed apart.
    pub fn reason(&self) -> &str {
        self.text.split(WHAT_DECIDES).next().unwrap_or_default()
    }
}

impl DecidingSetting {
    /// Its value, such as `ms1 and ms2` or `unset`.
    pub fn value_in_words(&self) -> String {
        value_in_words(&self.value)
    }

    #[doc(hidden)]
    pub fn key(&self) -> ResourceKey {
        resource_key(&self.kind, &self.module, &self.name)
    }
}

pub(super) fn value_in_words(value: &Value) -> String {
    match value {
        Value::Null => "unset".to_owned(),
        Value::Array(names) => super::headline::some_of(names.iter().map(worded).collect()),
        Value::Bool(_) | Value::Number(_) | Value::String(_) | Value::Object(_) => worded(value),
    }
}

impl fmt::Display for DecidingSetting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} of {} is {}", self.attribute, self.key(), value_in_words(&self.value))
    }
}

pub(super) struct Diagnosis {
    pub cause: Cause,
    pub remedies: Vec<Remedy>,
    /// The destination would have taken the sends of a client with another way to it.
    pub is_about_connection: bool,
}

/// `run` has ended.
pub(super) fn diagnose(run: &CheckedRun, evidence: Evidence) -> Diagnosis {
    let (model, topology) = (run.simulation.model(), &**run.topology());
    let mut inquiry = Inquiry { run, model, topology, settings: Vec::new(), remedies: Remedies::new(model, topology) };
    let (mut text, rule) = match evidence {
        Evidence::Lost { member, loss, send } => inquiry.lost(member, loss, send),
        Evidence::Dropped(app) => inquiry.dropped(app),
        Evidence::Stuck { member, is_staged: true } => inquiry.incomplete(member),
        Evidence::Stuck { member, is_staged: false } => inquiry.stuck(member),
        Evidence::Reordered(app) => inquiry.reordered(app),
        Evidence::Stranded(member) => inquiry.stranded(member),
        Evidence::Refused(app) => inquiry.refused(app),
        Evidence::Repeated { member, app } => inquiry.repeated(member, app),
        Evidence::InBridge(harm, app) => inquiry.in_bridge(harm, app),
    };
    let Inquiry { settings, remedies, .. } = inquiry;
    if !settings.is_empty() {
        text += &format!("{WHAT_DECIDES}{}.", listed(settings.iter().map(ToString::to_string).collect()));
    }
    Diagnosis {
        cause: Cause { text, rule: rule.id().to_owned(), settings },
        remedies: remedies.found,
        is_about_connection: matches!(
            rule,
            Rule::LB_7 | Rule::TGT_6 | Rule::HA_2 | Rule::HA_10 | Rule::LEASE_4 | Rule::LEASE_9
        ),
    }
}

struct Inquiry<'a> {
    run: &'a CheckedRun,
    model: &'a Model,
    topology: &'a Topology,
    settings: Vec<DecidingSetting>,
    remedies: Remedies<'a>,
}

type Finding = (String, Rule);

impl<'a> Inquiry<'a> {
    /// False if the resource has no such attribute.
    fn name(&mut self, key: &ResourceKey, attribute: &Attribute) -> bool {
        let Some((resource, attribute)) = self.model.get(key).zip(key.kind.attribute(attribute.name)) else {
            return false;
        };
        let setting = DecidingSetting {
            kind: key.kind.key().to_owned(),
            module: key.module.as_deref().map(str::to_owned),
            name: key.name.to_string(),
            attribute: attribute.name.to_owned(),
            value: resource.attributes.get(attribute).cloned().or(attribute.default_value()).unwrap_or_default(),
        };
        if !self.settings.contains(&setting) && self.settings.len() < 4 {
            self.settings.push(setting);
        }
        true
    }

    /// Names a setting, and offers another value for it.
    fn blame(&mut self, key: &ResourceKey, attribute: &Attribute, better: impl Into<Value>, price: &'static str) {
        if self.name(key, attribute) {
            self.remedies.set(key, attribute, better.into(), price);
        }
    }

    fn client(&self, app: AppId) -> Option<&'a Resource> {
        self.model.get(&self.run.simulation.client_key(app)?)
    }

    fn factory(&self, user: &Resource) -> Option<&'a crate::domain::Factory> {
        let name = user.attributes.text(user.key.kind.attribute(client::FACTORY.name)?)?;
        let Bound::Factory(id) = bound_for(self.topology, &user.attributes, name)? else { return None };
        Some(&self.topology.factories[id])
    }

    /// The consumers and beans of a member's destination.
    fn readers(&self, member: MemberId) -> Vec<&'a Resource> {
        let all = self.model.of_kind(Kind::Consumer).chain(self.model.of_kind(Kind::Mdb));
        let reads = |it: &&Resource| {
            let address = address_for(self.topology, &it.attributes, it.attributes.text(&client::DESTINATION));
            let first = address.and_then(|address| self.topology.members_of(address).first().copied());
            first.is_some_and(|id| destination_line(self.topology, id) == destination_line(self.topology, member))
        };
        all.filter(reads).collect()
    }

    /// The member's destination, or the template that it takes this attribute from.
    fn owner(&self, member: MemberId, attribute: &Attribute) -> &'a ResourceKey {
        let spec = &self.topology.members[member];
        let inherited = spec.settings.inherited.as_ref().filter(|(_, names)| names.contains(&attribute.name));
        inherited.map_or(&spec.resource, |(template, _)| template)
    }

    fn home(&self, member: MemberId) -> &'a str {
        let service = &self.topology.jms_servers[self.topology.members[member].jms_server];
        &self.topology.servers[self.topology.placements[service.placement].preferred].name
    }

    fn lost(&mut self, member: MemberId, loss: Loss, send: Option<VolatileSend>) -> Finding {
        let (spec, rule) = (&self.topology.members[member], loss.reason().1);
        let name = &spec.name;
        let text = match loss {
            Loss::NotPersistent | Loss::ReplicaUnreachable if spec.resource.module.as_deref() != Some("") => {
                if !self.volatile(member, send) && spec.is_topic {
                    return self.lost(member, Loss::SubscriptionEnded, None);
                }
                format!(
                    "The messages on {name} are not persistent, so they end when a JMS server that holds them stops."
                )
            }
            Loss::NoSubscriber | Loss::SubscriptionEnded => {
                for reader in self.readers(member) {
                    let is_bean = reader.key.kind == Kind::Mdb;
                    self.name(&reader.key, if is_bean { &client::DURABILITY } else { &client::SUBSCRIPTION });
                    self.remedies.subscribe_durably(reader, member);
                }
                self.subscribe_bridges_durably(member);
                self.volatile(member, None);
                format!(
                    "{name} has no durable subscription for its messages. A non-durable one ends with its consumer, and misses all until that is back."
                )
            }
            Loss::SubscriptionFull => {
                let limit = &destination::MESSAGES_LIMIT_OVERRIDE;
                self.blame(
                    self.owner(member, limit),
                    limit,
                    -1,
                    "A subscription can then grow until a quota stops it.",
                );
                format!("A subscription on {name} fills up while its consumer is away, and drops its oldest messages.")
            }
            Loss::AtMostOnce => {
                self.promise_exactly_once(member, Qos::AtMostOnce);
                format!("{name} forwards At-Most-Once, so it lets go of a message before the far end has it.")
            }
            Loss::TemporaryDestinationEnded | Loss::NotPersistent | Loss::ReplicaUnreachable => {
                for producer in self.model.of_kind(Kind::Producer).filter(|it| it.attributes.has(&client::REPLY_TO)) {
                    self.name(&producer.key, &client::REPLY_TO);
                }
                "A temporary destination ends with its connection or its JMS server, and takes its messages along."
                    .to_owned()
            }
            Loss::Deleted | Loss::RemovedByEdit | Loss::InBridge => {
                format!("The messages on {name} were {}.", loss.reason().0)
            }
        };
        (text, rule)
    }

    /// Blames whatever makes a member's messages non-persistent. False if nothing is known to.
    fn volatile(&mut self, member: MemberId, send: Option<VolatileSend>) -> bool {
        const PRICE: &str = "Each persistent send waits for the store, and takes room in it.";
        let before = self.settings.len();
        for id in [member].into_iter().chain(send.map(|send| send.member)) {
            let spec = &self.topology.members[id];
            if spec.settings.delivery_mode == Some(crate::jms::DeliveryMode::NonPersistent) {
                self.blame(
                    self.owner(id, &destination::DELIVERY_MODE),
                    &destination::DELIVERY_MODE,
                    "Persistent",
                    PRICE,
                );
            }
            let service = &self.topology.jms_servers[spec.jms_server];
            if !service.store_enabled {
                self.blame(&service.resource, &env::STORE_ENABLED, true, PRICE);
            }
        }
        if let Some((send, sender)) = send.and_then(|send| Some((send, self.client(send.app)?))) {
            let own = self.factory(sender).and_then(|it| it.resource.as_ref());
            match (send.layer, own) {
                (Layer::Client, _) => self.blame(&sender.key, &client::DELIVERY_MODE, "Persistent", PRICE),
                (Layer::Factory, Some(key)) => self.blame(key, &factory::DELIVERY_MODE, "Persistent", PRICE),
                (Layer::Factory, None) | (Layer::Destination | Layer::JmsServer, _) => {}
            }
        }
        self.settings.len() > before || send.is_some()
    }

    /// False unless the imported destination has this quality of service for the kind of message that it is sent.
    fn promise_exactly_once(&mut self, member: MemberId, weak: Qos) -> bool {
        let spec = &self.topology.members[member];
        let Some(imported) = &spec.imported else { return false };
        let both = [
            (imported.persistent_qos, &saf::PERSISTENT_QOS, false),
            (imported.non_persistent_qos, &saf::NON_PERSISTENT_QOS, true),
        ];
        let line = destination_line(self.topology, member);
        let used = both
            .into_iter()
            .filter(|&(qos, _, is_volatile)| qos == weak && self.run.checker.modes.contains(&(line, is_volatile)));
        let attributes: Vec<_> = used.map(|(_, attribute, _)| attribute).collect();
        for attribute in &attributes {
            self.blame(&spec.resource, attribute, "Exactly-Once", "Exactly-Once is the slowest way to forward.");
        }
        !attributes.is_empty()
    }

    fn dropped(&mut self, app: AppId) -> Finding {
        let mut rule = Rule::ACK_1;
        if let Some(consumer) = self.client(app) {
            let (style, price) = (ReceiveWith::of(&consumer.attributes), "Work that is cut short is done again.");
            if style == ReceiveWith::JmsTemplate {
                rule = Rule::SPR_3;
                self.blame(&consumer.key, &client::RECEIVE_WITH, "SpringBootContainer", price);
            } else if style.is_container() {
                rule = Rule::SPR_10;
            }
            self.blame(&consumer.key, &client::ACKNOWLEDGE_MODE, "Transacted", price);
            self.name(&consumer.key, &client::RECEIVE_WITH);
        }
        let name = self.run.simulation.client_name(app);
        (
            format!(
                "{name} acknowledges each message as it receives it, so one whose work is cut short never comes back."
            ),
            rule,
        )
    }

    fn incomplete(&mut self, member: MemberId) -> Finding {
        let limit = &destination::INCOMPLETE_WORK_EXPIRATION;
        self.blame(self.owner(member, limit), limit, 60_000, "The parts of an incomplete unit-of-work then expire.");
        let name = &self.topology.members[member].name;
        (
            format!("A unit-of-work on {name} never gets the parts whose sends failed, so the others wait for ever."),
            Rule::UOW_4,
        )
    }

    fn stuck(&mut self, member: MemberId) -> Finding {
        let (spec, engine) = (&self.topology.members[member], self.run.simulation.engine());
        let (name, service) = (&spec.name, &self.topology.jms_servers[spec.jms_server]);
        if self.run.checker.stopped.contains(&spec.jms_server) {
            self.immobile(member);
            return (format!("{} does not run again after the fault has healed.", service.name), Rule::HA_1);
        }
        if engine.member_view(member).paused[Operation::Consumption as usize] {
            if service.paused_at_startup[Operation::Consumption as usize] == Some(true) {
                self.blame(&service.resource, &env::CONSUMPTION_PAUSED, "default", "");
            } else {
                self.blame(
                    self.owner(member, &destination::CONSUMPTION_PAUSED),
                    &destination::CONSUMPTION_PAUSED,
                    false,
                    "",
                );
            }
            return (
                format!("{name} starts with its consumption paused, and nobody resumes it after the restart."),
                Rule::PAUSE_4,
            );
        }
        if spec.imported.is_some() {
            self.name(&spec.resource, &saf::REMOTE_JNDI_NAME);
            return (
                format!("The SAF agent of {name} cannot hand its messages to the far end, even after the healing."),
                Rule::SAF_4,
            );
        }
        if let Some(finding) = self.left_by_bridge(member) {
            return finding;
        }
        let readers = self.readers(member);
        let deaf: Vec<_> = readers.iter().filter(|it| !it.attributes.flag(&client::RECONNECT)).collect();
        deaf.iter().for_each(|reader| self.blame(&reader.key, &client::RECONNECT, true, ""));
        let family = spec.distributed.map(|id| &self.topology.distributed[id]).filter(|it| !it.is_topic);
        if let Some(family) = family.filter(|it| it.members.len() > 1) {
            let price = "A message on a member without consumers then waits 10 s, and may be passed by later ones.";
            self.blame(&family.resource, &destination::FORWARD_DELAY, 10, price);
        }
        for reader in &readers {
            if reader.key.kind == Kind::Mdb {
                self.blame(
                    &reader.key,
                    &client::DESTINATION_CONNECTION,
                    "EveryMember",
                    "Each server then listens to every member.",
                );
                self.name(&reader.key, &client::MDB_TARGETS);
                self.remedies.set(
                    &reader.key,
                    &client::MDB_TARGETS,
                    [&*self.topology.scopes[service.scope].name].into(),
                    "",
                );
            } else if reader.attributes.has(&client::STOP) {
                self.name(&reader.key, &client::STOP);
            }
        }
        if readers.is_empty() {
            (format!("The fault leaves more messages on {name}, which has no consumer."), Rule::None)
        } else if !deaf.is_empty() {
            (format!("A consumer of {name} is closed by the fault, and never connects again."), Rule::HA_2)
        } else if family.is_some() && engine.consumers_of(member).is_empty() {
            (
                format!("{name} runs again, but its consumers have moved to other members, and none comes back."),
                Rule::LB_4,
            )
        } else {
            (format!("No consumer takes what waits on {name}, even after the healing."), Rule::None)
        }
    }

    fn stranded(&mut self, member: MemberId) -> Finding {
        let (service, why) =
            (&self.topology.jms_servers[self.topology.members[member].jms_server], self.immobile(member));
        (format!("Nobody can reach the store of {}, which {why}.", service.name), Rule::HA_1)
    }

    /// Why a member's JMS server does not run elsewhere, as what follows "which".
    fn immobile(&mut self, member: MemberId) -> String {
        let service = &self.topology.jms_servers[self.topology.members[member].jms_server];
        let (placement, home) = (&self.topology.placements[service.placement], self.home(member));
        let store = service.store.as_ref().map(|name| ResourceKey::new(Kind::Store, name));
        let target = ResourceKey::new(Kind::MigratableTarget, &placement.name);
        if self.topology.servers[placement.preferred].provider.is_some() {
            return "is outside the domain".to_owned();
        }
        if let Some(id) = service.store_instance.filter(|id| self.run.checker.failed_stores.contains(id)) {
            let (store, script) = (&self.topology.stores[id], &self.run.simulation.scenario().script);
            let fills = |step: &Step| matches!(&step.command, Command::FillStore { store } if store_named(self.topology, store) == Some(id));
            if script.iter().any(fills) || store.capacity_bytes.is_some() {
                if store.capacity_bytes.is_some() {
                    self.name(&store.resource, &failure::CAPACITY);
                    self.name(&store.resource, &failure::DEFAULT_STORE_CAPACITY);
                }
                return "stops when its disk is full, as it would on any other server".to_owned();
            } else if store.restarts.most.is_none() && placement.mobility.needs_lease() {
                let owner =
                    if matches!(placement.mobility, Mobility::Migratable(_)) { &target } else { &store.resource };
                self.blame(owner, &failure::RESTART_ATTEMPTS, 6, "");
                return format!("restarts on {home} for ever, and so never migrates");
            }
        }
        self.remedies.migrate(service);
        match &placement.mobility {
            Mobility::Fixed => {
                self.name(&service.resource, &env::TARGET);
                format!("runs only on {home}")
            }
            _ if placement.candidates.len() < 2 => {
                self.name(&target, &env::CANDIDATE_SERVERS);
                format!("has no server to move to from {home}")
            }
            Mobility::Migratable(policy) => {
                self.name(&target, &env::TARGET_MIGRATION_POLICY);
                match policy {
                    TargetPolicy::Manual => format!("stays on {home} until a person migrates it"),
                    TargetPolicy::FailureRecovery => {
                        format!("leaves {home} only after a failure, and only once that is noticed")
                    }
                    TargetPolicy::ExactlyOnce | TargetPolicy::ShutdownRecovery => {
                        "does not start on another server in time".to_owned()
                    }
                }
            }
            Mobility::ClusterTargeted(policy) => {
                let Some(store) = store else {
                    self.name(&service.resource, &env::STORE);
                    return format!("uses the default store of {home}, and so cannot migrate");
                };
                self.name(&store, &env::STORE_MIGRATION_POLICY);
                if policy.fail_over_limit.is_some() {
                    self.name(&store, &env::FAIL_OVER_LIMIT);
                }
                if policy.moves_on_crash && policy.boot_delay_ms > 0 && self.run.checker.ever_down.len() > 1 {
                    self.blame(
                        &store,
                        &env::INITIAL_BOOT_DELAY,
                        0,
                        "A server then takes over instances as soon as it has started.",
                    );
                    return "waits for a server that has run long enough to take it".to_owned();
                }
                match (policy.moves_on_crash, policy.moves_on_shutdown) {
                    (false, _) => format!("cannot migrate from {home}"),
                    (true, false) => format!("leaves {home} only after a failure, and only once that is noticed"),
                    (true, true) => "does not start on another server in time".to_owned(),
                }
            }
        }
    }

    fn refused(&mut self, app: AppId) -> Finding {
        let (checker, name) = (&self.run.checker, self.run.simulation.client_name(app));
        let (refusal, members) = (checker.refusals.get(&app), sent_to(&self.run.simulation, app));
        let last_error =
            refusal.map(|(error, _)| error.clone()).or_else(|| self.run.simulation.client(app)?.last_error);
        if let Some(error) = last_error.filter(|error| matches!(error.rule, Rule::ASYNC_2 | Rule::TX_4)) {
            return (
                format!(
                    "The call has worked, but {name} is told that it failed. To send again would make a duplicate."
                ),
                error.rule,
            );
        }
        if let Some(finding) = self.refused_at_far_end(app, &members) {
            return finding;
        }
        let has_stopped = |&id: &MemberId| checker.ever_stopped.contains(&self.topology.members[id].jms_server);
        if let Some(&first) =
            members.first().filter(|&&id| checker.closed.contains(&destination_line(self.topology, id)))
        {
            if members.iter().all(|&id| self.home(id) == self.home(first)) {
                return self.only_home(first);
            }
            let (key, why) = (destination_of(self.topology, first), self.immobile(first));
            return (format!("For a time no member of the {key} runs. The first one {why}."), Rule::HA_1);
        } else if let [only] = members[..]
            && has_stopped(&only)
        {
            return self.only_home(only);
        }
        if let Some((error, member)) = refusal {
            if let (Exception::ResourceAllocation, Some(member)) = (error.exception, *member) {
                let quota = &self.topology.quotas[self.topology.members[member].quota];
                let limit = if quota.messages_maximum < i64::MAX as u64 {
                    &module::MESSAGES_MAXIMUM
                } else {
                    &module::BYTES_MAXIMUM
                };
                self.blame(
                    &quota.resource,
                    limit,
                    -1,
                    "Without that quota, only the heap and the disk limit the backlog.",
                );
                return (
                    format!("The backlog grows during the outage until it fills a quota. {}", error.message),
                    error.rule,
                );
            }
            if let (Rule::UOO_7 | Rule::UOO_8, Some(&first)) = (error.rule, members.first()) {
                self.name(&destination_of(self.topology, first), &destination::UNIT_OF_ORDER_ROUTING);
                for &member in members.iter().filter(|id| has_stopped(id)) {
                    self.immobile(member);
                }
                return (
                    format!("A unit-of-order has one member, and no other may take its messages. {}", error.message),
                    error.rule,
                );
            }
        }
        if let Some(server) = checker.cut_off.map(|id| &self.topology.servers[id]) {
            let cluster = ResourceKey::new(Kind::Cluster, &self.topology.scopes[server.scope].name);
            if let Some(&first) =
                members.first().filter(|&&first| members.iter().all(|&id| self.home(id) == self.home(first)))
            {
                let (text, rule) = self.only_home(first);
                return (format!("{name} is connected on the other side of the partition. {text}"), rule);
            }
            if checker.ever_failed && server.life_cycle.failure_action == FailureAction::NoAction {
                self.name(&server.resource, &failure::FAILURE_ACTION);
                self.remedies.shut_down_when_failed(server.scope);
                let text = format!(
                    "{} loses its lease and its members, but keeps its connections, so {name} may stay where no send gets through.",
                    server.name
                );
                return (text, Rule::LEASE_4);
            }
            self.name(&cluster, &failure::IDLE_PERIODS);
            if let Some(key) = self.client(app).and_then(|sender| self.factory(sender)?.resource.as_ref()) {
                self.blame(
                    key,
                    &factory::SERVER_AFFINITY_ENABLED,
                    true,
                    "A producer's sends then all go to the members on its own server.",
                );
            }
            let text = format!(
                "Sends of {name} that must cross the partition fail, and for a time each side still chooses the other's members."
            );
            return (text, Rule::LEASE_9);
        }
        if let Some(&store) = checker.failed_stores.first().filter(|_| refusal.is_some()) {
            let store = self.topology.store_name(store);
            return (
                format!(
                    "The send that meets the failure of the store {store} is refused, and {name} does not repeat it."
                ),
                Rule::STO_3,
            );
        }
        let Some(sender) = self.client(app) else { return self.last_refusal(app) };
        let server = sender.attributes.text(&client::SERVER).and_then(|name| self.topology.servers.find(name));
        if let Some(server) = server.filter(|id| checker.ever_down.contains(id)).map(|id| &self.topology.servers[id]) {
            self.name(&sender.key, &client::SERVER);
            self.remedies.connect_to_cluster(sender, server.scope);
            return (format!("{name} connects only through {}.", server.name), Rule::LB_7);
        }
        let offered = self.factory(sender).filter(|it| it.servers.len() + it.jms_servers.len() == 1);
        if let Some((offered, key)) = offered.and_then(|it| Some((it, it.resource.as_ref()?)))
            && offered.servers.iter().all(|id| checker.ever_down.contains(id))
            && offered.jms_servers.iter().all(|id| checker.ever_stopped.contains(id))
        {
            self.name(key, &module::SUBDEPLOYMENT);
            self.remedies.offer_everywhere(key);
            return (format!("The connection factory of {name} is deployed to one server only."), Rule::TGT_6);
        }
        if checker.ever_down.is_empty() {
            return self.last_refusal(app);
        }
        match SendWith::of(&sender.attributes) {
            SendWith::Producer => {}
            SendWith::SingleConnectionJmsTemplate => {
                self.blame(&sender.key, &spring::SEND_WITH, "CachingJmsTemplate", "");
                return (format!("{name} shares one connection, which Spring does not replace."), Rule::SPR_4);
            }
            SendWith::JmsTemplate | SendWith::CachingJmsTemplate => return self.last_refusal(app),
        }
        if sender.key.kind == Kind::Producer && !sender.attributes.flag(&client::RECONNECT) {
            self.blame(&sender.key, &client::RECONNECT, true, "");
            if let Some(key) = self.factory(sender).and_then(|it| it.resource.as_ref()) {
                self.blame(
                    key,
                    &factory::RECONNECT_POLICY,
                    "producer",
                    "A send then blocks until the connection is back.",
                );
            }
            return (format!("{name} loses its connection, and leaves it to WebLogic to restore it."), Rule::HA_10);
        }
        self.blame(
            &sender.key,
            &client::RECONNECT,
            false,
            "A send then blocks until WebLogic has restored the connection.",
        );
        (
            format!(
                "{name} loses its connection with the server. It closes that itself, so WebLogic cannot restore it. Its sends fail until it has a new one, and it does not repeat them."
            ),
            Rule::HA_2,
        )
    }

    fn last_refusal(&mut self, app: AppId) -> Finding {
        let name = self.run.simulation.client_name(app);
        let error = self.run.checker.refusals.get(&app).map(|(error, _)| error.clone());
        match error.or_else(|| self.run.simulation.client(app)?.last_error) {
            Some(error) => {
                (format!("{name} is told of a failure, and does not send again. {}", error.message), error.rule)
            }
            None => {
                self.client(app).map(|sender| self.name(&sender.key, &client::COMMIT_EVERY));
                (format!("{name} is cut off while sends are uncommitted or queued in it."), Rule::TX_2)
            }
        }
    }

    /// A destination whose members are all on one server.
    fn only_home(&mut self, member: MemberId) -> Finding {
        let (spec, home) = (&self.topology.members[member], self.home(member));
        let key = destination_of(self.topology, member);
        let subdeployment = self.model.get(&spec.resource).and_then(|it| it.attributes.text(&module::SUBDEPLOYMENT));
        let subdeployment = subdeployment.map(|name| spec.resource.sibling(Kind::Subdeployment, name));
        let text = if spec.distributed.is_some() {
            self.name(&key, &module::SUBDEPLOYMENT);
            if let Some(key) = &subdeployment {
                self.name(key, &module::SUBDEPLOYMENT_TARGETS);
            }
            self.remedies.spread(member, subdeployment.as_ref());
            format!("The {key} has members only on {home}, so no other can take a send.")
        } else {
            format!("The {key} exists only on {home}.")
        };
        let why = self.immobile(member);
        (format!("{text} Its {} {why}.", self.topology.jms_servers[spec.jms_server].resource), Rule::HA_1)
    }

    /// The imported destinations that forward to a member's destination At-Least-Once.
    fn duplicating_link(&mut self, member: MemberId) -> Option<Finding> {
        let line = destination_line(self.topology, member);
        let mut sources = self.run.checker.forwarders.iter().filter(|&&(to, _)| to == line);
        let &(_, from) = sources
            .find(|&&(_, from)| self.run.checker.has_cut_link && self.promise_exactly_once(from, Qos::AtLeastOnce))?;
        let name = &self.topology.members[from].name;
        Some((
            format!("{name} forwards At-Least-Once, so it sends again what the far end got but could not confirm."),
            Rule::SAF_3,
        ))
    }

    fn repeated(&mut self, member: MemberId, app: AppId) -> Finding {
        if let Some(finding) = self.duplicating_link(member) {
            return finding;
        }
        let name = self.run.simulation.client_name(app);
        match self.client(app) {
            Some(reader) if reader.attributes.is(&client::ACKNOWLEDGE_MODE, "Dups-Ok") => {
                self.blame(
                    &reader.key,
                    &client::ACKNOWLEDGE_MODE,
                    "Auto",
                    "Each message is then acknowledged by itself.",
                );
                return (
                    format!("{name} acknowledges late, so messages that it has finished come again."),
                    Rule::ACK_7,
                );
            }
            Some(reader) => {
                self.name(&reader.key, &client::ACKNOWLEDGE_MODE);
            }
            None => {}
        }
        (
            format!(
                "Work that is not yet acknowledged when the fault strikes is delivered again, so {name} must bear a repeat."
            ),
            Rule::ACK_7,
        )
    }

    fn reordered(&mut self, app: AppId) -> Finding {
        let members = read_by(&self.run.simulation, app);
        if let Some(finding) = members.first().and_then(|&member| self.duplicating_link(member)) {
            return finding;
        }
        let Some(&member) = members.first() else {
            return ("Messages of a unit-of-order pass earlier ones that the fault holds up.".to_owned(), Rule::UOO_1);
        };
        let key = destination_of(self.topology, member);
        if self.topology.members[member].settings.default_unit_of_order && members.len() > 1 {
            self.name(self.owner(member, &destination::DEFAULT_UNIT_OF_ORDER), &destination::DEFAULT_UNIT_OF_ORDER);
            self.remedies.name_units(member);
            let text = format!(
                "Each member of {} keeps only its own order, so the others go on while one is held up.",
                key.name
            );
            return (text, Rule::UOO_2);
        }
        self.name(&key, &destination::UNIT_OF_ORDER_ROUTING);
        (
            format!("A unit-of-order reaches {} by more than one way, and the fault holds up one of them.", key.name),
            Rule::UOO_6,
        )
    }
}
