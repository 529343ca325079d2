//! Checks that hold for every kind of resource: required attributes, dangling names, placeholders.

use std::collections::BTreeMap;

use super::{At, Resolver};
use crate::domain::{Attribute, Kind, Resource, Type, is_placeholder, nearest};
use crate::rule::Rule;

/// Suggestions compare a name with all of its kind, so a huge broken domain gets only this many.
const SUGGESTIONS: usize = 50;

impl Resolver<'_> {
    pub(super) fn check_references(&mut self) {
        let mut names = BTreeMap::new();
        for resource in self.model.iter() {
            for attribute in resource.key.kind.attributes() {
                self.check_attribute(resource, attribute);
            }
            let key = &resource.key;
            if let Some(first) = names.insert((key.kind.family(), &key.module, &key.name), key) {
                self.refused.insert(key.clone());
                self.topology.findings.push(crate::domain::Finding {
                    severity: crate::domain::Severity::Error,
                    rule: Rule::None,
                    resource: key.clone(),
                    attribute: None,
                    message: format!("It has the same name as {first}."),
                    way_out: "Rename one of them.".to_owned(),
                });
            }
        }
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
                    let servers = &self.topology.servers;
                    let dynamic_server =
                        kinds.contains(&Kind::Server) && servers.find(name).is_some_and(|id| !servers[id].is_removed);
                    if !dynamic_server && self.model.referent(&resource.key, kinds, name).is_none() {
                        self.dangling(at, kinds, name);
                    }
                }
            }
            Type::Flag | Type::Number { .. } | Type::Decimal { .. } | Type::Choice(_) | Type::Delay { .. } => {
                match value.as_str() {
                    Some(text) if is_placeholder(text) => self.warn(
                        at,
                        format!("{} is the placeholder {text}, so its default is used.", attribute.name),
                        "Enter the real value.",
                    ),
                    Some(text) if matches!(attribute.ty, Type::Delay { .. }) && text.parse::<i64>().is_err() => self
                        .refuse(
                            At(resource, attribute, Rule::PROD_4),
                            format!("{} is a schedule, which the simulator does not support.", attribute.name),
                            "Enter a delay in milliseconds.",
                        ),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn dangling(&mut self, at: At, kinds: &[Kind], name: &str) {
        let At(resource, attribute, _) = at;
        let wanted = kinds.iter().map(|kind| kind.noun()).collect::<Vec<_>>().join(" or ");
        if resource.key.kind == Kind::Mdb
            && self.model.referent(&resource.key, &[Kind::MigratableTarget], name).is_some()
        {
            let message = format!("It is targeted to the migratable target {name}.");
            return self.error(
                at,
                message,
                "Target it to servers or a cluster; its pools follow a migration by themselves.",
            );
        }
        let visible = self.model.iter().map(|other| &other.key).filter(|other| {
            kinds.contains(&other.kind)
                && **other != resource.key
                && (other.module.is_none() || other.module == resource.key.module)
        });
        let suggestion = if self.topology.findings.len() < SUGGESTIONS {
            nearest(name, visible.map(|key| &*key.name))
        } else {
            None
        };
        let way_out = match suggestion {
            Some(known) => format!("Add it, or name one that exists, such as {known}."),
            None => "Add it, or remove the name.".to_owned(),
        };
        self.broken(at, format!("Its {} names {name}, but there is no such {wanted}.", attribute.name), way_out);
    }

    /// A descriptor that names nothing fails to deploy, but WebLogic cannot load a config.xml that does.
    fn broken(&mut self, at: At, message: String, way_out: String) {
        let kind = at.0.key.kind;
        if !kind.is_simulated() {
            self.warn(at, message, way_out);
        } else if kind.in_module() && kind != Kind::Subdeployment {
            self.error(at, message, way_out);
        } else {
            self.refuse(at, message, way_out);
        }
    }
}
