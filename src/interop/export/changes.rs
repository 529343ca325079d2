//! What has changed since import, as a list for a person to carry out.

use serde_json::Value;

use super::{is_carried, written};
use crate::domain::catalog::{destination, environment};
use crate::domain::{Attribute, Effect, Kind, Model, Resource, ResourceKey};
use crate::interop::note::listed;

pub(super) fn write(before: &Model, now: &Model) -> String {
    let steps = changes_between(before, now);
    let item = |(index, Step { action, settings }): (usize, &Step)| {
        let settings = settings.iter().flat_map(|setting| ["   - ", setting, "\n"]);
        format!("{}. {action}\n{}", index + 1, settings.collect::<String>())
    };
    let text: Vec<_> = steps.iter().enumerate().map(item).collect();
    if text.is_empty() { "Nothing has changed since import.\n".to_owned() } else { text.join("\n") }
}

pub(crate) struct Step {
    pub action: String,
    pub settings: Vec<String>,
}

impl Step {
    fn new(verb: &str, key: &ResourceKey, settings: Vec<String>) -> Self {
        Self { action: format!("{verb} {}", title(key)), settings }
    }
}

/// A renamed resource is one removed and one added, as it is in WebLogic.
pub(crate) fn changes_between(before: &Model, now: &Model) -> Vec<Step> {
    let (mut added, mut changed) = (Vec::new(), Vec::new());
    for resource in now.iter().filter(|resource| resource.key.kind != Kind::Domain) {
        let old = before.get(&resource.key);
        let attributes = resource.key.kind.attributes();
        let settings: Vec<_> = attributes.filter_map(|attribute| difference(old, resource, attribute)).collect();
        match old {
            None => added.push(Step::new("Add", &resource.key, settings)),
            Some(_) if settings.is_empty() => {}
            Some(_) => changed.push(Step::new("Change", &resource.key, settings)),
        }
    }
    let is_gone = |key: &ResourceKey| now.get(key).is_none();
    let goes_with_module =
        |key: &ResourceKey| key.module.as_ref().is_some_and(|name| is_gone(&ResourceKey::new(Kind::Module, name)));
    let removed = before.iter().map(|resource| &resource.key).filter(|key| is_gone(key) && !goes_with_module(key));
    // In an order that can be carried out: nothing is named before it is there, or after it is gone.
    added.into_iter().chain(changed).chain(removed.map(|key| Step::new("Remove", key, Vec::new()))).collect()
}

/// What carrying out the changes takes beyond the settings.
pub(super) fn cautions(before: &Model, now: &Model) -> Vec<String> {
    let leaves_store = |resource: &&Resource| {
        let store = |resource: &Resource| resource.attributes.text(&environment::STORE).map(str::to_owned);
        before.get(&resource.key).is_some_and(|old| store(old) != store(resource))
    };
    let lacks_directory = |Resource { key, attributes, .. }: &&Resource| {
        let target = attributes.text(&environment::TARGET).map(|name| ResourceKey::new(Kind::MigratableTarget, name));
        let migrates = target.is_some_and(|target| now.get(&target).is_some())
            || !attributes.is(&environment::STORE_MIGRATION_POLICY, "Off");
        let is_placed = attributes.has(&environment::DIRECTORY) || !attributes.is(&environment::STORE_TYPE, "File");
        migrates && !is_placed && before.get(key) != now.get(key)
    };
    let hosts = now.of_kind(Kind::JmsServer).chain(now.of_kind(Kind::SafAgent));
    let cases: [(Vec<_>, _); 2] = [
        (hosts.filter(leaves_store).collect(), "Messages stay behind in the old store, so drain these first"),
        (
            now.of_kind(Kind::Store).filter(lacks_directory).collect(),
            "These file stores migrate, so give each a Directory that every candidate server can reach",
        ),
    ];
    let caution = |(resources, text): (Vec<&Resource>, &str)| {
        let names: Vec<_> = resources.iter().map(|resource| &resource.key.name).collect();
        (!names.is_empty()).then(|| format!("{text}: {}.", listed(&names)))
    };
    cases.into_iter().filter_map(caution).collect()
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
    let Some(before) = before else { return Some(format!("{label}: {}", shown(&new?))) };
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
        (None, None) => if template.is_some() { "the template's value" } else { "none" }.to_owned(),
    };
    let effect = match attribute.effect {
        Effect::AtOnce => "",
        Effect::NewConnections => "; clients must reconnect",
        Effect::Restart => "; needs a restart",
    };
    Some(format!("{label}: from {} to {}{effect}", said(old), said(new)))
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
