//! What the files' own clients need in order to run: the destinations and factories that they name, and a place.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::traffic::WORK_MS;
use super::{Demo, with};
use crate::domain::catalog::{client, factory, foreign, module};
use crate::domain::{
    Attribute, Attributes, DEFAULT_FACTORY, DEFAULT_MDB_FACTORY, DEFAULT_XA_FACTORY, Kind, Resource, ResourceKey,
    Topology, jndi_key,
};
use crate::weblogic::note::listed;

/// A JNDI name that clients look up and no file declares.
struct UndeclaredName<'a> {
    name: &'a str,
    is_factory: bool,
    users: Vec<&'a Resource>,
}

impl Demo {
    pub(super) fn complete_clients(&mut self) {
        if self.clients().is_empty() {
            return;
        }
        for Resource { key, .. } in
            self.clients().iter().filter(|it| it.attributes.text(&client::DESTINATION).is_none())
        {
            let name = format!("stand-in/{}", key.name);
            self.assumptions.push(format!("The files name no destination for {key}, so it gets {name}."));
            self.set(key, &client::DESTINATION, name);
        }
        self.add_looked_up_objects();
        self.place_beans();
        self.give_beans_work();
    }

    /// A bean that takes no time has nothing in hand when a fault strikes.
    fn give_beans_work(&mut self) {
        let idle: Vec<_> = self.all(Kind::Mdb).into_iter().filter(|it| !it.attributes.has(&client::WORK)).collect();
        idle.iter().for_each(|bean| self.set(&bean.key, &client::WORK, WORK_MS));
        if !idle.is_empty() {
            let names: Vec<_> = idle.iter().map(|bean| &*bean.key.name).collect();
            self.assumptions.push(format!("These beans work {WORK_MS} ms on a message: {}.", listed(&names)));
        }
    }

    /// Without a config.xml, nobody can tell whose a provider URL is.
    pub(super) fn assume_providers(&mut self) {
        for Resource { key, attributes } in self.all(Kind::Mdb).iter().filter(|bean| looks_outside(bean)) {
            let own = attributes.names(&client::MDB_TARGETS).first().map(|target| self.scope_of(target));
            let scope = own.unwrap_or_else(|| self.main_cluster());
            self.assumptions
                .push(format!("The files do not say where the provider URL of {key} leads, so it leads to {scope}."));
            self.set(key, &client::REMOTE, scope);
        }
    }

    fn clients(&self) -> Vec<Resource> {
        Kind::CLIENTS.iter().flat_map(|&kind| self.all(kind)).collect()
    }

    fn add_looked_up_objects(&mut self) {
        let (topology, clients) = (Topology::resolve(&self.model), self.clients());
        let undeclared = self.undeclared_names(&topology, &clients);
        if undeclared.is_empty() {
            return;
        }
        let module = self.add_module();
        let (mut everywhere, mut in_one_place) = (None, None);
        for UndeclaredName { name, is_factory, users } in undeclared.values() {
            let short = name.rsplit(['.', '/', '!', '@']).find(|part| !part.trim().is_empty()).unwrap_or(name);
            let short: String =
                short.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect();
            let is_called_topic = self.topic_names.contains(*name);
            let is_topic = || {
                let declared = users.iter().find(|user| user.attributes.has(&client::DESTINATION_TYPE));
                let seems = || {
                    is_called_topic
                        || name.to_lowercase().contains("topic")
                        || users.iter().any(|user| is_for_topic(user))
                };
                declared.map_or_else(seems, |user| user.attributes.is(&client::DESTINATION_TYPE, "Topic"))
            };
            let (kind, values) = if *is_factory {
                let needs_xa = users.iter().any(|user| user.attributes.flag(&client::CONTAINER_TRANSACTION));
                (Kind::ConnectionFactory, with(&factory::XA_ENABLED, needs_xa.then_some(true)))
            } else if is_topic() && !users.iter().any(|user| user.attributes.has(&client::DISTRIBUTION_MODE)) {
                // A subscriber that was not written for a distributed topic may not work on one.
                let home: &String = in_one_place.get_or_insert_with(|| {
                    let first = self.hosts(&module, Kind::JmsServer).into_iter().take(1).collect();
                    self.add_subdeployment(&module, first)
                });
                (Kind::Topic, with(&module::SUBDEPLOYMENT, &**home))
            } else {
                let home: &String =
                    everywhere.get_or_insert_with(|| self.add_spanning_subdeployment(&module, &topology));
                let kind = if is_topic() { Kind::DistributedTopic } else { Kind::DistributedQueue };
                (kind, with(&module::SUBDEPLOYMENT, &**home))
            };
            let stem = if short.is_empty() { "stand-in" } else { &short };
            self.add_named(kind, Some(&module.name), stem, values.with(&module::JNDI_NAME, *name));
        }
        self.looked_up = undeclared.values().map(|it| it.name.to_owned()).collect();
    }

    /// By their JNDI keys. What is declared and fails to deploy gets no stand-in, so that its owner sees it fail.
    fn undeclared_names<'a>(
        &self,
        topology: &Topology,
        clients: &'a [Resource],
    ) -> IndexMap<String, UndeclaredName<'a>> {
        let naming = [&module::JNDI_NAME, &module::LOCAL_JNDI_NAME, &foreign::LOCAL_NAME];
        let declared = self.model.iter().flat_map(|it| naming.map(|name| it.attributes.text(name))).flatten();
        let built_in = [DEFAULT_FACTORY, DEFAULT_XA_FACTORY, DEFAULT_MDB_FACTORY, "temporary"];
        let failed = topology.failures.values().flat_map(|failure| failure.jndi_names.iter().cloned());
        let packaged = self.model.iter().map(|it| &it.key).filter(|key| topology.applications.packager(key).is_some());
        let links = packaged.map(|key| jndi_key(&key.resource_link()));
        let known: BTreeSet<_> = declared.chain(built_in).map(jndi_key).chain(failed).chain(links).collect();
        let mut undeclared = IndexMap::new();
        for user in clients.iter().filter(|user| !looks_outside(user)) {
            for attribute in [&client::DESTINATION, &client::FACTORY, &client::FORWARD_TO, &client::REPLY_TO] {
                let Some(name) = user.attributes.text(attribute) else { continue };
                if !known.contains(&jndi_key(name)) && topology.scope_binding(name).is_none() {
                    let first = UndeclaredName { name, is_factory: *attribute == client::FACTORY, users: Vec::new() };
                    undeclared.entry(jndi_key(name)).or_insert(first).users.push(user);
                }
            }
        }
        undeclared
    }

    /// A descriptor does not say where its application is deployed.
    fn place_beans(&mut self) {
        let unplaced: Vec<_> =
            self.all(Kind::Mdb).into_iter().filter(|it| it.attributes.names(&client::MDB_TARGETS).is_empty()).collect();
        if unplaced.is_empty() {
            return;
        }
        let topology = Topology::resolve(&self.model);
        let mut placed = IndexMap::<_, Vec<_>>::new();
        for Resource { key, attributes } in &unplaced {
            let beside = attributes.text(&client::DESTINATION).and_then(|name| topology.scope_binding(name));
            let scope = beside.map_or_else(|| self.main_cluster(), |id| topology.scopes[id].name.to_string());
            self.set(key, &client::MDB_TARGETS, [&*scope]);
            placed.entry(scope).or_default().push(&*key.name);
        }
        for (scope, beans) in placed {
            self.servers_of(&scope);
            self.assumptions.push(format!(
                "The files do not say where these beans run, so they go to {scope}: {}.",
                listed(&beans)
            ));
        }
    }

    pub(super) fn add_module(&mut self) -> ResourceKey {
        let module = self.add_named(Kind::Module, None, "stand-in-module", Attributes::default());
        self.deploy(&module, &[]);
        module
    }

    /// On the domain's own JMS servers, one on each server. Gives its name.
    pub(super) fn add_spanning_subdeployment(&mut self, module: &ResourceKey, topology: &Topology) -> String {
        let services = || topology.jms_servers.iter().map(|(_, service)| &service.resource);
        let spans_cluster = |key: &&ResourceKey| services().filter(|other| other == key).count() > 1;
        let hosts = match services().find(|key| key.kind == Kind::JmsServer).filter(spans_cluster) {
            Some(key) => vec![key.name.to_string()],
            None => self.hosts(module, Kind::JmsServer),
        };
        self.add_subdeployment(module, hosts)
    }

    fn add_subdeployment(&mut self, module: &ResourceKey, hosts: Vec<String>) -> String {
        let targets = with(&module::SUBDEPLOYMENT_TARGETS, hosts);
        self.add_named(Kind::Subdeployment, Some(&module.name), "stand-in-subdeployment", targets).name.to_string()
    }
}

fn looks_outside(Resource { attributes, .. }: &Resource) -> bool {
    attributes.has(&client::PROVIDER_URL) && !attributes.has(&client::REMOTE)
}

fn is_for_topic(Resource { attributes, .. }: &Resource) -> bool {
    const SIGNS: &[&Attribute] =
        &[&client::SUBSCRIPTION, &client::SUBSCRIBE_WITH, &client::SUBSCRIPTION_NAME, &client::DISTRIBUTION_MODE];
    SIGNS.iter().any(|sign| attributes.has(sign)) || attributes.is(&client::DURABILITY, "Durable")
}
