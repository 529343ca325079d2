//! Findings about the simulated clients. What a real client would meet as an exception is only a warning here.

use super::state::default_context;
use super::{PoolLoad, client_type, producer};
use crate::domain::catalog::{application, client as attr};
use crate::domain::{
    Address, Attribute, Attributes, Bound, Finding, Kind, Resource, ResourceKey, Scope, ScopeId, Severity, Topology,
    jndi_key, nearest,
};
use crate::engine::{Context, Dialect};
use crate::jms::Selector;
use crate::rule::Rule;

pub(super) const MAX_LISTENERS: u64 = 200_000;

/// What a check of one client reads, and where it reports.
pub(super) struct ClientChecker<'a> {
    pub topology: &'a Topology,
    pub attributes: &'a Attributes,
    pub dialect: Dialect,
    /// That of the clients before this one.
    pub pool_load: &'a mut PoolLoad,
    key: &'a ResourceKey,
    findings: &'a mut Vec<Finding>,
}

/// Adds to `pool_load` and `findings`, unless the resource is no client.
pub(crate) fn check_client(
    Resource { key, attributes }: &Resource,
    topology: &Topology,
    dialect: Dialect,
    pool_load: &mut PoolLoad,
    findings: &mut Vec<Finding>,
) {
    if let Some(client_type) = key.kind.client().filter(|_| key.kind.is_client()).map(client_type) {
        let mut checker = ClientChecker { topology, attributes, dialect, pool_load, key, findings };
        checker.names(client_type.factory);
        (client_type.check)(&mut checker);
    }
}

/// What a JNDI name stands for in a scope, whether or not that is running.
pub(super) fn bound_in(topology: &Topology, scope: ScopeId, name: Option<&str>) -> Option<Bound> {
    topology.bound_in(scope, name?)
}

impl ClientChecker<'_> {
    pub fn report(
        &mut self,
        severity: Severity,
        attribute: &Attribute,
        rule: Rule,
        message: impl Into<String>,
        way_out: impl Into<String>,
    ) {
        let (resource, attribute) = (self.key.clone(), Some(attribute.name));
        self.findings.push(Finding {
            severity,
            rule,
            resource,
            attribute,
            message: message.into(),
            way_out: way_out.into(),
        });
    }

    /// What the JNDI name in this attribute stands for in the first scope that has it.
    pub fn bound(&self, attribute: &Attribute) -> Option<Bound> {
        let name = self.attributes.text(attribute)?;
        bound_in(self.topology, self.topology.scope_binding(name)?, Some(name))
    }

    pub fn destination(&self) -> Option<Address> {
        match self.bound(&attr::DESTINATION)? {
            Bound::Destination(address) => Some(address),
            Bound::Factory(_) => None,
        }
    }

    /// Further instances count against the limit of listeners, since each is as much to keep.
    pub fn instances(&mut self) {
        self.count_further(self.attributes.amount(&attr::INSTANCES) - 1, &attr::INSTANCES);
    }

    /// So do the further threads of each instance.
    pub fn threads(&mut self, most: u64, attribute: &Attribute) {
        self.count_further(self.attributes.amount(&attr::INSTANCES) * (most - 1), attribute);
    }

    fn count_further(&mut self, further: u64, attribute: &Attribute) {
        if self.pool_load.listeners + further <= MAX_LISTENERS {
            return self.pool_load.listeners += further;
        }
        let message = format!("The simulator's limit is {MAX_LISTENERS} instances and beans' listeners, all together.");
        self.report(Severity::Error, attribute, Rule::LOAD_7, message, "Run fewer.");
    }

    /// Whether the name is an application's, and not to be had by this client. That is reported, unless it is idle too.
    fn is_withheld(&mut self, scope: &Scope, attribute: &Attribute, name: &str) -> bool {
        let (applications, own) = (&self.topology.applications, self.attributes.text(&application::OF_CLIENT));
        let bindings = scope.jndi.get(&jndi_key(name)).map_or(&[][..], Vec::as_slice);
        if bindings.iter().any(|binding| binding.application.as_deref().is_none_or(|owner| Some(owner) == own)) {
            return false;
        }
        if let Some(owner) = bindings.iter().find_map(|binding| binding.application.as_ref()) {
            let message = format!("The lookup of {name} will fail, because it is private to application {owner}.");
            let way_out = "Make this client part of that application, or give the resource a JNDI name and use that.";
            self.report(Severity::Warning, attribute, Rule::APP_3, message, way_out);
            return true;
        }
        let Some(owner) = applications.unbinder(name) else { return false };
        if !applications.has_undeployed(self.attributes) {
            let message = format!("The lookup of {name} will fail, because application {owner} is undeployed.");
            self.report(Severity::Warning, attribute, Rule::APP_5, message, "Deploy it.");
        }
        true
    }

    /// FGN-5: a foreign destination needs a factory from the same place.
    fn foreign_names(&mut self, scope: &Scope, factory: &Attribute) {
        let topology = self.topology;
        let bound = |attribute| Some(scope.jndi.get(&jndi_key(self.attributes.text(attribute)?))?.first()?.object);
        let (Some(Bound::Destination(address)), Some(Bound::Factory(id))) = (bound(&attr::DESTINATION), bound(factory))
        else {
            return;
        };
        let connected = topology.factories[id].far_end.map_or(scope, |far_end| &topology.scopes[far_end.scope]);
        if let Some(home) =
            topology.scope_of(address).map(|id| &topology.scopes[id]).filter(|it| it.name != connected.name)
        {
            let message = format!(
                "Its destination is in {}, but its factory connects to {}, so it gets an InvalidDestinationException.",
                home.name, connected.name
            );
            let way_out = "Take both from one place: a foreign server maps factories as well as destinations.";
            self.report(Severity::Warning, factory, Rule::FGN_5, message, way_out);
        }
    }

    fn names(&mut self, factory: &Attribute) {
        let (topology, values) = (self.topology, self.attributes);
        let usual = default_context(topology, values)
            .and_then(|context| if let Context::Cluster(scope) = context { Some(scope) } else { None });
        let is_deployed_bean = self.key.kind == Kind::Mdb && values.has(&application::OF_CLIENT);
        let own = is_deployed_bean.then(|| values.names(&attr::MDB_TARGETS).first().copied()).flatten();
        let Some(scope) = values
            .text(&attr::SERVER)
            .or(values.text(&attr::REMOTE))
            .or(own)
            .map_or(usual, |name| topology.scope_named(name))
            .map(|id| &topology.scopes[id])
        else {
            return;
        };
        for attribute in [&attr::DESTINATION, factory, &attr::FORWARD_TO, &attr::REPLY_TO] {
            let Some(name) = values.text(attribute).filter(|name| !name.eq_ignore_ascii_case(producer::TEMPORARY))
            else {
                continue;
            };
            if values.text(&attr::PROVIDER_URL).is_some() && values.text(&attr::REMOTE).is_none()
                || self.is_withheld(scope, attribute, name)
            {
                continue;
            }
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
                if let Some(mapping) =
                    scope.mappings.get(&jndi_key(name)).filter(|_| !scope.jndi.contains_key(&jndi_key(name)))
                {
                    let message =
                        format!("The lookup of {name} will fail, because {} leads to nothing.", mapping.resource);
                    self.report(Severity::Warning, attribute, Rule::FGN_4, message, "Correct its remoteJNDIName.");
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
        self.foreign_names(scope, factory);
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
}
