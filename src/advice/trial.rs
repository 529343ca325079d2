//! "Show me": the user's own domain, with clients and a script that bring a failure about.

use serde_json::{Value, json};

use super::review::{Review, jndi_name};
use crate::domain::catalog::{client, factory, module};
use crate::domain::{Attributes, Kind, MemberId, Resource, ResourceKey};
use crate::scenario::command::SERVER;
use crate::scenario::{Command, Scenario, Step, Verb};

/// Lets a trial's clients connect and spread their sends whatever the domain's own factories say.
const FACTORY: &str = "show-me";

pub(super) struct Trial {
    /// What to watch for.
    description: String,
    /// What its clients look up unless told otherwise, and where.
    defaults: Value,
    module: String,
    additions: Vec<(ResourceKey, Value)>,
    kept: Vec<(ResourceKey, Attributes)>,
    script: Vec<Step>,
    until_ms: u64,
}

impl Trial {
    /// None for a destination that cannot be looked up.
    pub fn on(review: &Review, destination: &Resource, description: impl Into<String>) -> Option<Self> {
        let home = review.home(*review.members(destination).first()?);
        Some(Self {
            description: description.into(),
            defaults: json!({ "destination": jndi_name(destination)?, "factory": FACTORY, "server": home }),
            module: destination.key.module.as_deref()?.to_owned(),
            additions: Vec::new(),
            kept: Vec::new(),
            script: Vec::new(),
            until_ms: 15_000,
        })
    }

    /// A topic gets a durable subscriber that leaves at once, so that its messages wait as a queue's do.
    pub fn holding(review: &Review, member: MemberId, description: impl Into<String>) -> Option<Self> {
        let spec = &review.topology.members[member];
        let destination = review.model().get(&spec.resource)?;
        let mut trial = Self::on(review, destination, description)?;
        trial.defaults["server"] = review.home(member).into();
        if destination.key.kind != Kind::Queue && destination.key.kind != Kind::Topic {
            trial.defaults["destination"] =
                format!("{}@{}", review.jms_server(member).name, jndi_name(destination)?).into();
        }
        let away = json!({ "subscribeWith": "createDurableSubscriber", "subscription": "away", "clientId": FACTORY, "stopMs": 1 });
        Some(if spec.is_topic { trial.consumer("away", away) } else { trial })
    }

    /// Its clients use this factory, on a server that has both it and a member if there is one.
    pub fn through(mut self, review: &Review, factory: &Resource, destination: &Resource) -> Option<Self> {
        let servers = review.factory_servers(review.factory(factory)?);
        self.defaults["server"] =
            (*servers.intersection(&review.homes(destination)).next().or(servers.first())?).into();
        self.defaults["factory"] = jndi_name(factory)?.into();
        Some(self)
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
    pub fn keeping(mut self, user: &Resource, start_ms: u64) -> Self {
        self.kept.push((user.key.clone(), starting_at(user, start_ms)));
        self
    }

    pub fn at(mut self, at_ms: u64, command: Command) -> Self {
        self.script.push(Step { at_ms, command });
        self
    }

    pub fn server_at(self, at_ms: u64, verb: Verb, server: &str) -> Self {
        self.at(at_ms, Command::new(verb).with(&SERVER, server))
    }

    pub fn until(self, until_ms: u64) -> Self {
        Self { until_ms, ..self }
    }

    pub fn into_scenario(self, review: &Review, title: &str) -> Scenario {
        let mut model = review.model().clone();
        model.retain(|key| !key.kind.is_client());
        if self.additions.iter().any(|(_, values)| values["factory"] == FACTORY) {
            let name = model.free_name(Kind::ConnectionFactory, Some(&self.module), FACTORY);
            let values =
                Attributes::default().with(&module::JNDI_NAME, FACTORY).with(&factory::SERVER_AFFINITY_ENABLED, false);
            if review.named(FACTORY).is_none() {
                model.put(ResourceKey::in_module(Kind::ConnectionFactory, &self.module, &name), values);
            }
        }
        self.kept.into_iter().for_each(|(key, values)| model.put(key, values));
        for (key, values) in self.additions {
            let key = ResourceKey::new(key.kind, &model.free_name(key.kind, None, &key.name));
            model.edit(&Command::add(&key, values)).expect("a trial's clients are valid");
        }
        Scenario {
            name: title.to_owned(),
            description: self.description,
            model,
            script: self.script,
            until_ms: Some(self.until_ms),
            ..review.scenario.clone()
        }
    }
}

/// A client's attributes, but that it starts at this time and never stops.
pub(super) fn starting_at(user: &Resource, start_ms: u64) -> Attributes {
    user.attributes
        .clone()
        .with(&client::START, start_ms)
        .with(&client::AUTO_START, Value::Null)
        .with(&client::STOP, Value::Null)
}
