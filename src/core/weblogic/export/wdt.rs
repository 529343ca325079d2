//! A model for WebLogic Deploy Tooling, which reads YAML 1.1: there, an unquoted `Off` is false.

use serde_json::{Value, json};

use super::baseline::{Domains, template_for};
use super::beans::{BeanAction, BeanEdit, BeanSetting};
use crate::document::write::{YamlStyle, to_yaml};
use crate::domain::catalog::weblogic::wdt_name;
use crate::domain::catalog::{destination, environment as env};
use crate::domain::{Attribute, Kind, Resource, Type};

pub(super) fn write(domains: &Domains) -> String {
    let (mut topology, mut resources) = (json!({}), json!({}));
    for transition in domains.contents() {
        for edit in domains.edits(&transition) {
            let body = body(if edit.is_topology() { &mut topology } else { &mut resources }, &edit);
            for setting in &edit.settings {
                if let Some(value) = value(domains, transition.resource(), setting) {
                    let holder = if let Some(group) = setting.group { &mut body[group] } else { &mut *body };
                    holder[wdt_name(setting.singular)] = value;
                }
            }
        }
    }
    let mut text = if domains.is_whole {
        "# The JMS part of a domain, as a model for WebLogic Deploy Tooling.\n"
    } else {
        "# What has changed since import, as a model for updateDomain of WebLogic Deploy Tooling.\n"
    }
    .to_owned();
    text += &super::wlst::cautions_as_comments(domains);
    let (mut model, has_topology) = (json!({}), topology != json!({}));
    if has_topology {
        model["topology"] = topology;
    }
    if !has_topology || resources != json!({}) {
        model["resources"] = resources;
    }
    text + &to_yaml(&model, YamlStyle::Roomy)
}

fn body<'a>(section: &'a mut Value, edit: &BeanEdit) -> &'a mut Value {
    let mut body = section;
    for (depth, segment) in edit.path.iter().enumerate() {
        if depth == 1 && edit.descriptor().is_some() {
            body = &mut body["JmsResource"];
        }
        let mark = if edit.action == BeanAction::Destroy && depth + 1 == edit.path.len() { "!" } else { "" };
        body = &mut body[segment.folder][format!("{mark}{}", segment.name)];
    }
    if body.is_null() {
        *body = json!({});
    }
    body
}

fn value(domains: &Domains, resource: &Resource, setting: &BeanSetting) -> Option<Value> {
    if setting.is(&env::SYSTEM_PROPERTIES) {
        return setting.new.as_ref().map(|_| setting.arguments().1.join(" ").into());
    }
    let inherited = || {
        let template = resource.key.sibling(Kind::Template, template_for(resource, setting.attribute)?);
        domains.now.get(&template)?.attributes.get(setting.attribute).cloned()
    };
    let new = setting.new.clone().or_else(inherited);
    if setting.old.iter().chain(&new).any(Value::is_array) {
        return Some(list(setting, new.as_ref()));
    }
    new.or_else(|| cleared(setting.attribute))
}

/// What stands for an attribute that is no longer set, since a model that leaves it out leaves it as it is.
pub(super) fn cleared(attribute: &Attribute) -> Option<Value> {
    let needs_a_value = matches!(attribute.ty, Type::Flag | Type::Number { .. } | Type::Decimal { .. });
    attribute.default_value().or((!needs_a_value).then_some(Value::Null))
}

/// WDT appends a list's items to those that the domain has, and takes out only those marked with `!`.
fn list(setting: &BeanSetting, new: Option<&Value>) -> Value {
    let [old, new] = [setting.old.as_ref(), new].map(|names| {
        let names = names.and_then(Value::as_array).into_iter().flatten();
        names.filter_map(Value::as_str).collect::<Vec<_>>()
    });
    let kept: Vec<_> = old.iter().copied().filter(|name| new.contains(name)).collect();
    let is_reordered = setting.is(&destination::DESTINATION_KEYS) && !new.starts_with(&kept);
    let deletions = old.iter().filter(|name| is_reordered || !kept.contains(name)).map(|name| format!("!{name}"));
    let items: Vec<_> = deletions.chain(new.iter().map(|&name| name.to_owned())).collect();
    // One text with commas is the usual form, which only names without one allow.
    if items.iter().any(|name| name.contains(',')) { items.into() } else { items.join(",").into() }
}
