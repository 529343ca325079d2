//! Checks that hold for every kind of resource: required attributes, dangling names, placeholders.

use indexmap::{IndexMap, IndexSet};

use super::{At, Resolver};
use crate::domain::{
    Attribute, Finding, Kind, Model, Resource, ResourceKey, Server, ServerId, Severity, Table, Topology, Type,
    is_placeholder, nearest,
};
use crate::rule::Rule;

/// Suggestions compare a name with all of its kind, so a huge broken domain gets only this many.
const SUGGESTIONS: usize = 50;

impl Topology {
    /// What these checks find about one resource. For a client, that is all that resolving `model` would find about it,
    /// provided that its name is free.
    pub fn findings_about(&self, model: &Model, resource: &Resource) -> Vec<Finding> {
        let (mut findings, refused) = (Vec::new(), &mut IndexSet::new());
        ReferenceCheck { model, servers: &self.servers, findings: &mut findings, refused }.check(resource);
        findings
    }
}

impl Resolver<'_> {
    pub(super) fn check_references(&mut self) {
        let Topology { servers, findings, .. } = &mut self.topology;
        let mut references = ReferenceCheck { model: self.model, servers, findings, refused: &mut self.refused };
        let mut names = IndexMap::new();
        for resource in self.resources {
            references.check(resource);
            let key = &resource.key;
            if let Some(first) = names.insert((key.kind.family(), &key.module, &key.name), key) {
                references.refused.insert(key.clone());
                references.findings.push(Finding {
                    severity: Severity::Error,
                    rule: Rule::None,
                    resource: key.clone(),
                    attribute: None,
                    message: format!("It has the same name as {first}."),
                    way_out: "Rename one of them.".to_owned(),
                });
            }
        }
    }
}

struct ReferenceCheck<'a> {
    model: &'a Model,
    servers: &'a Table<ServerId, Server>,
    findings: &'a mut Vec<Finding>,
    refused: &'a mut IndexSet<ResourceKey>,
}

impl ReferenceCheck<'_> {
    fn check(&mut self, resource: &Resource) {
        resource.key.kind.attributes().for_each(|attribute| self.check_attribute(resource, attribute));
    }

    fn check_attribute(&mut self, resource: &Resource, attribute: &'static Attribute) {
        let at = At(resource, attribute, attribute.rule);
        let values = &resource.attributes;
        if attribute.required && values.names(attribute).is_empty() {
            return self.broken(at, format!("It has no {}.", attribute.name), format!("Set {}.", attribute.name));
        }
        let Some(value) = values.get(attribute) else { return };
        match attribute.ty {
            Type::Reference(kinds) | Type::References(kinds) | Type::Weights(kinds) => {
                for name in values.names(attribute) {
                    let servers = self.servers;
                    let dynamic_server =
                        kinds.contains(&Kind::Server) && servers.find(name).is_some_and(|id| !servers[id].is_removed);
                    if !dynamic_server && self.model.referent(&resource.key, kinds, name).is_none() {
                        self.dangling(at, kinds, name);
                    }
                }
            }
            ty if ty.is_setting() => match value.as_str() {
                Some(text) if is_placeholder(text) => at.report(
                    self.findings,
                    Severity::Warning,
                    format!("{} is the placeholder {text}, so its default is used.", attribute.name),
                    "Enter the real value.".to_owned(),
                ),
                Some(text) if matches!(attribute.ty, Type::Delay { .. }) && text.parse::<i64>().is_err() => self
                    .refuse(
                        At(resource, attribute, Rule::PROD_4),
                        format!("{} is a schedule, which the simulator does not support.", attribute.name),
                        "Enter a delay in milliseconds.".to_owned(),
                    ),
                _ => {}
            },
            _ => {}
        }
    }

    fn dangling(&mut self, at: At, kinds: &[Kind], name: &str) {
        let At(resource, attribute, _) = at;
        let wanted = kinds.iter().map(|kind| kind.noun()).collect::<Vec<_>>().join(" or ");
        // The simulator needs no more of a machine than its name.
        if kinds == [Kind::Machine] {
            let message = format!("It names the machine {name}, which is not declared.");
            return at.report(self.findings, Severity::Warning, message, "Add that machine.".to_owned());
        }
        if resource.key.kind == Kind::Mdb
            && self.model.referent(&resource.key, &[Kind::MigratableTarget], name).is_some()
        {
            let message = format!("It is targeted to the migratable target {name}.");
            return at.report(
                self.findings,
                Severity::Error,
                message,
                "Target it to servers or a cluster; its pools follow a migration by themselves.".to_owned(),
            );
        }
        let suggestion = if self.findings.len() < SUGGESTIONS { self.suggest(resource, kinds, name) } else { None };
        let way_out = match suggestion {
            Some(known) => format!("Add it, or name one that exists, such as {known}."),
            None => "Add it, or remove the name.".to_owned(),
        };
        self.broken(at, format!("Its {} names {name}, but there is no such {wanted}.", attribute.name), way_out);
    }

    fn suggest(&self, from: &Resource, kinds: &[Kind], name: &str) -> Option<&str> {
        let keys = Kind::ALL
            .iter()
            .filter(|kind| kinds.contains(kind))
            .flat_map(|&kind| self.model.of_kind(kind))
            .map(|other| &other.key);
        let visible = keys.filter(|&key| *key != from.key && (key.module.is_none() || key.module == from.key.module));
        nearest(name, visible.map(|key| &*key.name))
    }

    fn refuse(&mut self, at: At, message: String, way_out: String) {
        self.refused.insert(at.0.key.clone());
        at.report(self.findings, Severity::Error, message, way_out);
    }

    /// A descriptor that names nothing fails to deploy, but WebLogic cannot load a config.xml that does.
    fn broken(&mut self, at: At, message: String, way_out: String) {
        let kind = at.0.key.kind;
        if kind.reaches_out() {
            at.report(self.findings, Severity::Warning, message, way_out);
        } else if kind.in_module() && kind != Kind::Subdeployment {
            at.report(self.findings, Severity::Error, message, way_out);
        } else {
            self.refuse(at, message, way_out);
        }
    }
}
