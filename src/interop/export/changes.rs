//! What has changed since import, as a list for a person to carry out.

use serde_json::Value;

use super::{is_carried, written};
use crate::domain::catalog::{destination, environment};
use crate::domain::{Attribute, Effect, Kind, Model, Resource, ResourceKey};

/// A renamed resource is one removed and one added, as it is in WebLogic.
pub(super) fn write(before: &Model, now: &Model) -> String {
    let (mut added, mut changed) = (Vec::new(), Vec::new());
    for resource in now.iter().filter(|resource| resource.key.kind != Kind::Domain) {
        let old = before.get(&resource.key);
        let attributes = resource.key.kind.attributes();
        let lines: String = attributes.filter_map(|attribute| difference(old, resource, attribute)).collect();
        match old {
            None => added.push(format!("Add {}{lines}", title(&resource.key))),
            Some(_) if lines.is_empty() => {}
            Some(_) => changed.push(format!("Change {}{lines}", title(&resource.key))),
        }
    }
    let is_gone = |key: &ResourceKey| now.get(key).is_none();
    let goes_with_module =
        |key: &ResourceKey| key.module.as_ref().is_some_and(|name| is_gone(&ResourceKey::new(Kind::Module, name)));
    let removed = before.iter().map(|resource| &resource.key).filter(|key| is_gone(key) && !goes_with_module(key));
    // In an order that can be carried out: nothing is named before it is there, or after it is gone.
    let steps = added.into_iter().chain(changed).chain(removed.map(|key| format!("Remove {}", title(key))));
    let text: Vec<_> = steps.enumerate().map(|(index, step)| format!("{}. {step}\n", index + 1)).collect();
    if text.is_empty() { "Nothing has changed since import.\n".to_owned() } else { text.join("\n") }
}

fn title(key: &ResourceKey) -> String {
    let module = key.module.as_ref().map(|module| format!(" in module {}", one_line(module))).unwrap_or_default();
    format!("{} {}{module}", key.kind.noun(), one_line(&key.name))
}

fn difference(before: Option<&Resource>, now: &Resource, attribute: &Attribute) -> Option<String> {
    let value = |resource: &Resource| match resource.attributes.get(attribute) {
        Some(value) if attribute.name == environment::STORE_TYPE.name => Some(value.clone()),
        _ => written(resource, attribute),
    };
    let (new, label) = (value(now), attribute.label());
    let Some(before) = before else { return Some(format!("\n   - {label}: {}", shown(&new?))) };
    let old = value(before);
    // Under a template, saying the default is not the same as saying nothing.
    let template =
        now.attributes.text(&destination::TEMPLATE).filter(|_| Kind::Template.attribute(attribute.name).is_some());
    let default = attribute.default_value().filter(|_| template.is_none());
    if old.as_ref().or(default.as_ref()) == new.as_ref().or(default.as_ref())
        || (new.is_none() && old.is_some() && now.attributes.has(attribute) && !is_carried(now, attribute))
    {
        return None;
    }
    let said = |value: Option<Value>| match (value, &default) {
        (Some(value), _) => shown(&value),
        (None, Some(default)) => format!("the default ({})", shown(default)),
        (None, None) => if template.is_some() { "the template's" } else { "none" }.to_owned(),
    };
    let effect = match attribute.effect {
        Effect::AtOnce => "",
        Effect::NewConnections => "; clients must reconnect",
        Effect::Restart => "; needs a restart",
    };
    Some(format!("\n   - {label}: from {} to {}{effect}", said(old), said(new)))
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => one_line(text),
        Value::Array(items) => items.iter().map(shown).collect::<Vec<_>>().join(", "),
        Value::Object(entries) => entries
            .iter()
            .map(|(key, value)| format!("{}={}", one_line(key), shown(value)))
            .collect::<Vec<_>>()
            .join(", "),
        _ => value.to_string(),
    }
}

fn one_line(text: &str) -> String {
    text.chars()
        .map(|letter| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() })
        .collect()
}
