//! "Show me": the user's own domain, with clients and a script that bring a failure about.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value, json};

use super::review::Review;
use crate::domain::catalog::{client, destination, factory, failure, module};
use crate::domain::{Attribute, Attributes, Kind, MemberId, Model, Operation, Resource, ResourceKey};
use crate::scenario::{Command, Edit, ImportRecord, Scenario, Step, Verb};

/// Lets a trial's clients connect and spread their sends whatever the domain's own factories say.
const FACTORY: &str = "show-me";
/// From here on a trial says how long it takes.
const LONG_MS: u64 = 60_000;
const LONGEST_MS: u64 = 30 * 24 * 3_600_000;

pub(super) const PAUSES: [&Attribute; 3] =
    [&destination::PRODUCTION_PAUSED, &destination::INSERTION_PAUSED, &destination::CONSUMPTION_PAUSED];

/// Settings of a destination that would hide any other failure, so that a trial turns them off.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Obstacle {
    Pause,
    Timing,
}

pub(super) struct Trial {
    /// What to watch for.
    description: String,
    /// What its clients look up unless told otherwise, and where.
    defaults: Value,
    module: String,
    members: Vec<MemberId>,
    /// The obstacle that it is about, which stays.
    subject: Option<Obstacle>,
    /// For resources that have none.
    jndi_names: Vec<(ResourceKey, String)>,
    additions: Vec<(ResourceKey, Value)>,
    kept: Vec<(ResourceKey, Attributes)>,
    script: Vec<Step>,
    until_ms: u64,
}

impl Trial {
    /// None for a destination that is not deployed.
    pub fn on(review: &Review, destination: &Resource, description: impl Into<String>) -> Option<Self> {
        let members = review.members(destination);
        let mut trial = Self {
            description: description.into(),
            defaults: json!({ "factory": FACTORY, "server": review.home(*members.first()?) }),
            module: destination.key.module.as_deref()?.to_owned(),
            members,
            subject: None,
            jndi_names: Vec::new(),
            additions: Vec::new(),
            kept: Vec::new(),
            script: Vec::new(),
            until_ms: 15_000,
        };
        trial.defaults["destination"] = trial.jndi_name(review, destination).into();
        // Without them an error topic would lose what it keeps in the real domain.
        let readers = review.error_destination(destination).into_iter().flat_map(|topic| review.durable_readers(topic));
        Some(readers.fold(trial, |trial, reader| trial.keeping(reader, 0)))
    }

    /// Its clients all meet at this member.
    pub fn at_member(review: &Review, member: MemberId, description: impl Into<String>) -> Option<Self> {
        let destination = review.model().get(&review.topology.members[member].resource)?;
        let mut trial = Self::on(review, destination, description)?;
        trial.defaults["server"] = review.home(member).into();
        if destination.key.kind != Kind::Queue && destination.key.kind != Kind::Topic {
            let name = format!("{}@{}", review.jms_server(member).name, trial.defaults["destination"].as_str()?);
            trial.defaults["destination"] = name.into();
        }
        Some(trial)
    }

    /// A topic gets a durable subscriber that leaves at once, so that its messages wait as a queue's do.
    pub fn holding(review: &Review, member: MemberId, description: impl Into<String>) -> Option<Self> {
        let trial = Self::at_member(review, member, description)?;
        let away = json!({ "subscribeWith": "createDurableSubscriber", "subscription": "away", "clientId": FACTORY, "stopMs": 1 });
        Some(if review.topology.members[member].is_topic { trial.consumer("away", away) } else { trial })
    }

    /// Its clients use this factory, on a server that has both it and a member if there is one.
    pub fn through(mut self, review: &Review, factory: &Resource, destination: &Resource) -> Option<Self> {
        let servers = review.factory_servers(review.factory(factory)?);
        self.defaults["server"] =
            (*servers.intersection(&review.homes(destination)).next().or(servers.first())?).into();
        self.defaults["factory"] = self.jndi_name(review, factory).into();
        Some(self)
    }

    fn jndi_name(&mut self, review: &Review, resource: &Resource) -> String {
        resource.attributes.text(&module::JNDI_NAME).map(str::to_owned).unwrap_or_else(|| {
            let name = review.model().free_jndi_name(&format!("{FACTORY}/{}", resource.key.kind.key()));
            self.jndi_names.push((resource.key.clone(), name.clone()));
            name
        })
    }

    pub fn about(self, subject: Obstacle) -> Self {
        Self { subject: Some(subject), ..self }
    }

    /// A durable bean that never finishes, so that messages stay on every member of a topic.
    pub fn stuck_bean(mut self, cluster: &str) -> Self {
        let values = json!({
            "destination": self.defaults["destination"], "factory": FACTORY, "targets": [cluster], "workMs": 600_000,
            "topicMessagesDistributionMode": "One-Copy-Per-Application", "subscriptionDurability": "Durable",
        });
        self.additions.push((ResourceKey::new(Kind::Mdb, "stuck"), values));
        self
    }

    pub fn producer(self, name: &str, attributes: Value) -> Self {
        self.client(Kind::Producer, name, attributes)
    }

    pub fn consumer(self, name: &str, attributes: Value) -> Self {
        self.client(Kind::Consumer, name, attributes)
    }

    fn client(mut self, kind: Kind, name: &str, attributes: Value) -> Self {
        let given = [&self.defaults, &attributes].into_iter().filter_map(Value::as_object).flatten();
        let values = given.map(|(name, value)| (name.clone(), value.clone())).collect();
        self.additions.push((ResourceKey::new(kind, name), values));
        self
    }

    /// One of the user's own clients takes part.
    pub fn keeping(self, user: &Resource, start_ms: u64) -> Self {
        self.keeping_as(user, plain(user, start_ms))
    }

    pub fn keeping_as(mut self, user: &Resource, values: Attributes) -> Self {
        self.kept.push((user.key.clone(), values));
        self
    }

    fn at(mut self, at_ms: u64, command: Command) -> Self {
        self.script.push(Step { at_ms, command });
        self
    }

    pub fn crash_at(self, at_ms: u64, server: &str) -> Self {
        self.at(at_ms, Command::crash(server))
    }

    pub fn start_at(self, at_ms: u64, server: &str) -> Self {
        self.at(at_ms, Command::Start { server: server.into() })
    }

    /// Production on a member is paused between these times.
    pub fn refusing(self, member: &Rc<str>, from_ms: u64, to_ms: u64) -> Self {
        let (operation, destination) = (Operation::Production, Some(member.clone()));
        let paused = self.at(from_ms, Command::Pause { operation, destination: destination.clone(), jms_server: None });
        paused.at(to_ms, Command::Resume { operation, destination, jms_server: None })
    }

    pub fn edit_at(self, at_ms: u64, edit: Edit) -> Self {
        self.at(at_ms, Command::Edit(edit))
    }

    pub fn until(self, until_ms: u64) -> Self {
        Self { until_ms, ..self }
    }

    /// Says whether there was any.
    fn remove_obstacles(&self, review: &Review, model: &mut Model) -> bool {
        let mut changes = BTreeMap::new();
        for &id in &self.members {
            let (member, host) = (&review.topology.members[id], review.jms_server(id));
            let mut change = |key, attribute: &'static Attribute, value: Value| {
                changes.insert((key, attribute.name), (attribute, value))
            };
            for (index, pause) in PAUSES.into_iter().enumerate() {
                if host.paused_at_startup[index] == Some(true) {
                    change(&host.resource, pause, Value::Null);
                }
                if member.settings.paused_at_startup[index] && self.subject != Some(Obstacle::Pause) {
                    change(&member.resource, pause, false.into());
                }
            }
            let timing = [
                (
                    &destination::TIME_TO_LIVE,
                    member.settings.time_to_live_ms.filter(|&ms| ms <= self.until_ms),
                    json!(-1),
                ),
                (&destination::TIME_TO_DELIVER, member.settings.time_to_deliver_ms, json!("-1")),
            ];
            for (attribute, ms, off) in timing {
                if ms.is_some_and(|ms| ms > 0) && self.subject != Some(Obstacle::Timing) {
                    change(&member.resource, attribute, off);
                }
            }
        }
        for ((key, _), (attribute, value)) in &changes {
            model.attributes_mut(key).into_iter().for_each(|values| values.set(attribute, value.clone()));
        }
        !changes.is_empty()
    }

    pub fn into_scenario(mut self, review: &Review, title: &str) -> Option<Scenario> {
        let mut model = review.model().clone();
        // A bridge would take the trial's messages away.
        model.retain(|key| key.kind.client().is_none());
        if self.remove_obstacles(review, &mut model) {
            self.description += " Pauses and timing that would hide this are off in this copy.";
        }
        if self.script.iter().any(|step| step.command.verb() == Verb::Crash) && shorten_leases(&mut model) {
            self.description += " Failover is instant in this copy; a real one waits for the lease, by default 90 s.";
        }
        if self.until_ms > LONG_MS {
            self.description +=
                &format!(" It takes up to {} minutes, so raise the speed.", self.until_ms.div_ceil(60_000));
        }
        for (key, name) in self.jndi_names {
            model.attributes_mut(&key)?.set(&module::JNDI_NAME, name);
        }
        if self.additions.iter().any(|(_, values)| values["factory"] == FACTORY) {
            let name = model.free_name(Kind::ConnectionFactory, Some(&self.module), FACTORY);
            let values = Attributes::default()
                .with(&module::JNDI_NAME, FACTORY)
                .with(&factory::SERVER_AFFINITY_ENABLED, false)
                .with(&factory::FLOW_CONTROL_ENABLED, false);
            if review.named(FACTORY).is_none() {
                model.put(ResourceKey::in_module(Kind::ConnectionFactory, &self.module, &name), values);
            }
        }
        self.kept.into_iter().for_each(|(key, values)| model.put(key, values));
        for (key, values) in self.additions {
            let key = ResourceKey::new(key.kind, &model.free_name(key.kind, None, &key.name));
            model.edit(&Edit::add(&key, values)).expect("a trial's clients are valid");
        }
        (self.until_ms <= LONGEST_MS).then(|| Scenario {
            name: title.to_owned(),
            description: self.description,
            imported: with_trial_assumed(review, &model),
            model,
            script: self.script,
            until_ms: Some(self.until_ms),
            ..review.scenario.clone()
        })
    }
}

/// A trial is about where things end up. Says whether the domain has a cluster.
fn shorten_leases(model: &mut Model) -> bool {
    let clusters: Vec<_> = model.of_kind(Kind::Cluster).map(|cluster| cluster.key.clone()).collect();
    for values in [&failure::HEALTH_CHECK_INTERVAL, &failure::FENCING_GRACE] {
        clusters.iter().for_each(|key| model.attributes_mut(key).into_iter().for_each(|it| it.set(values, 0)));
    }
    !clusters.is_empty()
}

/// A client's attributes, but that it starts at this time, never stops, sends evenly, takes every message and does nothing with it.
pub(super) fn plain(user: &Resource, start_ms: u64) -> Attributes {
    use client::*;
    let unset = [
        &AUTO_START,
        &STOP,
        &SELECTOR,
        &FAIL_RATE,
        &POISON,
        &REPLY,
        &FORWARD_TO,
        &PER_SECOND,
        &REPEAT,
        &ARRIVALS,
        &BURST_SIZE,
    ]
    .into_iter();
    unset.fold(user.attributes.clone().with(&START, start_ms), |values, attribute| values.with(attribute, Value::Null))
}

/// What a trial adds or turns off counts as assumed, so that no export has it, even if the copy is kept.
fn with_trial_assumed(review: &Review, trial: &Model) -> Option<Rc<ImportRecord>> {
    let mut origin = ImportRecord::clone(review.scenario.imported.as_ref()?);
    for Resource { key, attributes } in trial.iter().filter(|resource| !resource.key.kind.is_client()) {
        let real = review.model().get(key).map(|real| &real.attributes);
        let imported =
            |key: &ResourceKey| Some(origin.assumed.get(key).or(origin.declared.get(key))?.attributes.clone());
        let module = key.module_key();
        let values = if real.is_some() { imported(key) } else { Some(Attributes::default()) };
        // What its owner added after the import would become a stand-in.
        let (Some(mut values), Some(module), true) = (values, module, real != Some(attributes)) else { continue };
        let Some(of_module) = imported(&module) else { continue };
        for attribute in key.kind.attributes().filter(|it| attributes.get(it) != real.and_then(|real| real.get(it))) {
            values.set(attribute, attributes.get(attribute).cloned());
        }
        origin.assumed.put(module, of_module);
        origin.assumed.put(key.clone(), values);
    }
    Some(origin.into())
}
