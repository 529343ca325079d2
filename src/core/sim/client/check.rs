//! Findings about the simulated clients. What a real client would meet as an exception is only a warning here.

use super::connect::default_context;
use super::mdb::{self, Mode};
use super::{consumer, producer};
use crate::domain::catalog::client as attr;
use crate::domain::{Address, Attribute, Bound, Finding, Kind, Model, Resource, Severity, Topology, jndi_key, nearest};
use crate::engine::{Context, Dialect, Method, SecondConsumer};
use crate::jms::Selector;
use crate::rule::Rule;
use crate::scenario::properties;

/// More sends than this in one instant would keep the clock still for minutes.
const MAX_SENDS_AT_ONCE: u64 = 100_000_000;

/// Of all beans together. A short file can ask for a pool on every server for every member.
const MAX_POOLS: u64 = 10_000;
const MAX_LISTENERS: u64 = 200_000;

struct Checker<'a> {
    topology: &'a Topology,
    client: &'a Resource,
    findings: &'a mut Vec<Finding>,
}

pub(crate) fn check_clients(model: &Model, topology: &Topology, dialect: Dialect) -> Vec<Finding> {
    let (mut findings, mut taken) = (Vec::new(), (0, 0));
    for client in model.iter().filter(|resource| resource.key.kind.is_client()) {
        let mut checker = Checker { topology, client, findings: &mut findings };
        checker.names();
        match client.key.kind {
            Kind::Producer => checker.producer(),
            Kind::Consumer => checker.consumer(dialect),
            _ => {
                checker.pools(&mut taken);
                checker.transaction();
                checker.mdb();
            }
        }
    }
    findings
}

impl Checker<'_> {
    fn report(
        &mut self,
        severity: Severity,
        attribute: &Attribute,
        rule: Rule,
        message: impl Into<String>,
        way_out: impl Into<String>,
    ) {
        let (resource, attribute) = (self.client.key.clone(), Some(attribute.name));
        self.findings.push(Finding {
            severity,
            rule,
            resource,
            attribute,
            message: message.into(),
            way_out: way_out.into(),
        });
    }

    fn destination(&self) -> Option<Address> {
        match mdb::bound_anywhere(self.topology, self.client.attributes.text(&attr::DESTINATION)?)? {
            Bound::Destination(address) => Some(address),
            Bound::Factory(_) => None,
        }
    }

    fn names(&mut self) {
        let (topology, values) = (self.topology, &self.client.attributes);
        let usual = default_context(topology, values)
            .and_then(|context| if let Context::Cluster(scope) = context { Some(scope) } else { None });
        let Some(scope) =
            values.text(&attr::SERVER).map_or(usual, |name| topology.scope_named(name)).map(|id| &topology.scopes[id])
        else {
            return;
        };
        let factory = if self.client.key.kind == Kind::Mdb { &attr::MDB_FACTORY } else { &attr::FACTORY };
        for attribute in [&attr::DESTINATION, factory, &attr::FORWARD_TO, &attr::REPLY_TO] {
            let Some(name) = values.text(attribute).filter(|name| !name.eq_ignore_ascii_case(producer::TEMPORARY))
            else {
                continue;
            };
            let suits = |object: Bound| matches!(object, Bound::Factory(_)) == (attribute == factory);
            if !scope
                .jndi
                .get(&jndi_key(name))
                .is_some_and(|bindings| bindings.iter().any(|binding| suits(binding.object)))
            {
                if let Some((key, _)) = topology.failures.iter().find(|(_, it)| it.jndi_names.contains(&jndi_key(name)))
                {
                    let message = format!("The lookup of {name} will fail, because {key} failed to deploy.");
                    self.report(Severity::Warning, attribute, Rule::TGT_16, message, "Mend that deployment.");
                    continue;
                }
                let known =
                    scope.jndi.values().flatten().filter(|binding| suits(binding.object)).map(|binding| &*binding.name);
                let suggestion = if self.findings.len() < 50 { nearest(name, known) } else { None };
                let way_out = suggestion.map_or("Add one, or change the name.".to_owned(), |known| {
                    format!("Use a name that it has, such as {known}.")
                });
                let what = if attribute == factory { "connection factory" } else { "destination" };
                let message =
                    format!("{} has no {what} with the JNDI name {name}, so the lookup will fail.", scope.name);
                self.report(Severity::Warning, attribute, Rule::TGT_11, message, way_out);
            }
        }
        for (attribute, severity) in [(&attr::SELECTOR, Severity::Warning), (&attr::POISON, Severity::Error)] {
            if let Some(Err(error)) = values.text(attribute).map(Selector::parse) {
                self.report(
                    severity,
                    attribute,
                    Rule::SEL_14,
                    format!("Its {} is not a valid selector: {error}", attribute.name),
                    "Correct it.",
                );
            }
        }
    }

    fn producer(&mut self) {
        let values = &self.client.attributes;
        if values.amount(&attr::EVERY) == 0 && values.limit(&attr::COUNT).is_none_or(|count| count > MAX_SENDS_AT_ONCE)
        {
            let message = format!(
                "With everyMs 0 it sends everything in one instant, which needs a count of at most {MAX_SENDS_AT_ONCE}."
            );
            self.report(Severity::Error, &attr::EVERY, Rule::None, message, "Set a count, or a time between sends.");
        }
        if let Some(Err(problem)) = values.get(&attr::PROPERTIES).map(properties::read) {
            self.report(
                Severity::Error,
                &attr::PROPERTIES,
                Rule::MSG_4,
                format!("Its properties are not valid: {problem}."),
                "Correct them.",
            );
        }
    }

    fn consumer(&mut self, dialect: Dialect) {
        let values = &self.client.attributes;
        let method = consumer::method(values);
        if dialect.second_consumer(method) == SecondConsumer::Absent {
            let message = format!("{} has no {}.", dialect.label(), method.name());
            self.report(
                Severity::Error,
                &attr::SUBSCRIBE_WITH,
                Rule::DIALECT_5,
                message,
                "Choose another call, or another dialect.",
            );
        } else if method != Method::Consumer && values.text(&attr::SUBSCRIPTION).is_none() {
            self.report(
                Severity::Warning,
                &attr::SUBSCRIPTION,
                Rule::SUB_11,
                format!("{} needs a subscription name.", method.name()),
                "Give it one.",
            );
        }
        if let Some(address @ Address::Distributed(_)) = self.destination()
            && method.is_durable()
            && self.topology.is_topic(address)
        {
            let message = "A durable subscription is made on one member of a distributed topic, so this one will fail.";
            self.report(Severity::Warning, &attr::DESTINATION, Rule::DT_7, message, "Choose a member, jmsServer@name.");
        }
        let throws = values.is(&attr::ACKNOWLEDGE_MODE, "Auto") || values.is(&attr::ACKNOWLEDGE_MODE, "Dups-Ok");
        let fails = values.decimal(&attr::FAIL_RATE) > 0.0 || values.text(&attr::POISON).is_some();
        let members = self.destination().map(|address| self.topology.members_of(address)).unwrap_or_default();
        let factory_delay_ms =
            match values.text(&attr::FACTORY).and_then(|name| mdb::bound_anywhere(self.topology, name)) {
                Some(Bound::Factory(id)) => self.topology.factories[id].settings.redelivery_delay_ms,
                _ => 0,
            };
        let overridden_ms = members.first().and_then(|&id| self.topology.members[id].settings.redelivery_delay_ms);
        if throws && fails && overridden_ms.or(values.limit(&attr::REDELIVERY_DELAY)).unwrap_or(factory_delay_ms) > 0 {
            let message = "When it fails it throws, and the message comes straight back: the redelivery delay applies only to rollback and recover.";
            self.report(Severity::Warning, &attr::ACKNOWLEDGE_MODE, Rule::ACK_5, message, "Use Transacted or Client.");
        }
    }

    /// `taken` is the pools and listeners of the beans before this one.
    fn pools(&mut self, taken: &mut (u64, u64)) {
        let (pools, listeners) = mdb::most_pools_and_listeners(self.topology, &self.client.attributes);
        if taken.0 + pools <= MAX_POOLS && taken.1 + listeners <= MAX_LISTENERS {
            return *taken = (taken.0 + pools, taken.1 + listeners);
        }
        let message = format!(
            "It would open {pools} pools with {listeners} listeners. The simulator's limit, for all beans together, is {MAX_POOLS} pools and {MAX_LISTENERS} listeners."
        );
        let way_out = "Simulate fewer servers, use LocalOnly, or lower maxThreads.";
        self.report(Severity::Error, &attr::MDB_TARGETS, Rule::None, message, way_out);
    }

    fn transaction(&mut self) {
        let (topology, values) = (self.topology, &self.client.attributes);
        let servers = mdb::servers(topology, values).into_iter();
        let mut factories = servers.filter_map(|server| mdb::factory(topology, values, server));
        if let Some(error) = factories.find_map(|factory| mdb::check_xa(values, factory).err()) {
            let way_out = "Turn on the factory's xaConnectionFactoryEnabled, or leave the bean's factory unset.";
            self.report(Severity::Warning, &attr::MDB_FACTORY, error.rule, error.message, way_out);
        }
    }

    fn mdb(&mut self) {
        let values = &self.client.attributes;
        let Some(Address::Distributed(id)) = self.destination().filter(|_| mdb::mode(values) == Mode::Compatibility)
        else {
            return;
        };
        let destination = &self.topology.distributed[id];
        let way_out = "Choose One-Copy-Per-Application or One-Copy-Per-Server.";
        if destination.is_topic && !destination.replicated {
            let message =
                "Compatibility mode does not support a partitioned distributed topic, so the bean will not connect.";
            self.report(Severity::Warning, &attr::DISTRIBUTION_MODE, Rule::MDB_5, message, way_out);
        } else if destination.is_topic && values.is(&attr::DESTINATION_CONNECTION, "EveryMember") {
            self.report(
                Severity::Warning,
                &attr::DESTINATION_CONNECTION,
                Rule::MDB_5,
                "Compatibility mode ignores distributedDestinationConnection.",
                way_out,
            );
        }
    }
}
