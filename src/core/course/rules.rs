//! What a learner may change. The domain is free unless the lesson keeps a part of it. The clients stand for
//! applications that others wrote, so they stay as they are unless the lesson frees them.

use super::text::{ResourceLink, attribute_named, kind_named, resource_named};
use crate::document::{MapEntry, Node, ReadError};
use crate::domain::{Attribute, Kind, Model, Resource, ResourceKey};
use crate::engine::Loss;
use crate::scenario::Scenario;
use crate::scenario::command::call::CLIENT;
use crate::scenario::file::Fields;
use crate::scenario::file::read::text_of;
use crate::sim::Simulation;

type AttributeLists = Vec<(ResourceKey, Vec<&'static Attribute>)>;

#[derive(Debug, Default)]
pub(super) struct Rules {
    may_change: AttributeLists,
    may_add: Vec<Kind>,
    may_delete_messages: bool,
    keep: AttributeLists,
}

impl Rules {
    pub fn read(node: &Node, model: &Model) -> Result<Self, ReadError> {
        let fields = Fields::of(node, "rules", &["mayChange", "mayAdd", "mayDeleteMessages", "keep"])?;
        let settings = |key| -> Result<AttributeLists, ReadError> {
            let entries = fields.get(key).map_or(Ok(&[][..]), |node| node.entries(key))?;
            entries.iter().map(|entry| setting(entry, model)).collect()
        };
        let kind =
            |node: &Node| kind_named(text_of(node, "a kind")?).map_err(|error| node.place.error(error.to_string()));
        Ok(Self {
            may_change: settings("mayChange")?,
            may_add: fields.list("mayAdd", 0, kind)?,
            may_delete_messages: fields.flag("mayDeleteMessages")?,
            keep: settings("keep")?,
        })
    }

    /// Why this run does not count, and the way back.
    pub fn objection(&self, given: &Scenario, run: &Simulation) -> Option<String> {
        let (written, model) = (run.scenario(), &run.scenario().model);
        let changed = given.model.iter().find_map(|resource| self.change_to(resource, model));
        let added = || {
            let mut keys = model.iter().map(|resource| &resource.key);
            keys.find(|key| key.kind.is_client() && !self.may_add.contains(&key.kind) && given.model.get(key).is_none())
                .map(|key| format!("This exercise has no place for the {key}. Delete it."))
        };
        let rescripted = || {
            let is_whole = given.script.iter().all(|step| written.script.contains(step));
            (!is_whole).then(|| "The script is part of the exercise. Undo your change to it.".to_owned())
        };
        let deleted = || {
            let any = run.engine().ledger().lost.get(&Loss::Deleted).is_some_and(|&count| count > 0);
            (any && !self.may_delete_messages)
                .then(|| "Deleting messages solves nothing here. Press Restart.".to_owned())
        };
        changed.or_else(added).or_else(rescripted).or_else(deleted).or_else(|| self.outsider(given, run))
    }

    fn change_to(&self, Resource { key, attributes }: &Resource, model: &Model) -> Option<String> {
        let listed =
            |settings: &AttributeLists| settings.iter().find(|(other, _)| other == key).map(|(_, list)| list.clone());
        let fixed = if key.kind.is_client() {
            let free = listed(&self.may_change).unwrap_or_default();
            key.kind.attributes().filter(|attribute| !free.contains(attribute)).collect()
        } else {
            listed(&self.keep)?
        };
        let Some(now) = model.get(key) else { return Some(format!("The exercise needs the {key}. Undo your change.")) };
        let differs = |attribute: &&Attribute| {
            let (before, after) = (attributes.get(attribute).cloned(), now.attributes.get(attribute).cloned());
            before.or(attribute.default_value()) != after.or(attribute.default_value())
        };
        let label = fixed.into_iter().find(differs)?.label();
        Some(format!("In this exercise the {key} keeps its {label}. Undo that change."))
    }

    /// A hands-on client of the learner's own counts as an added producer or consumer.
    fn outsider(&self, given: &Scenario, run: &Simulation) -> Option<String> {
        let calls = || given.script.iter().filter_map(|step| step.command.as_call());
        let mut clients = run.hands_on().filter(|client| calls().all(|call| call.text(&CLIENT) != Some(&client.name)));
        let stranger = clients.find(|client| {
            let report = run.report();
            let sent = report.producers.get(&*client.name).is_some_and(|producer| producer.sent > 0);
            let received = report.consumers.get(&*client.name).is_some_and(|consumer| consumer.delivered > 0);
            (sent && !self.may_add.contains(&Kind::Producer)) || (received && !self.may_add.contains(&Kind::Consumer))
        })?;
        Some(format!("The hands-on client {} is no part of this exercise. Press Restart.", stranger.name))
    }
}

/// `queue orders: [quota]`, or `quota ten: all`.
fn setting(entry: &MapEntry, model: &Model) -> Result<(ResourceKey, Vec<&'static Attribute>), ReadError> {
    let (kind, name) = resource_named(&entry.key).map_err(|error| entry.place.error(error.to_string()))?;
    let key = ResourceLink { kind, name: name.to_owned(), attribute: None }.find(model);
    let key = key.ok_or_else(|| entry.place.error(format!("the scenario has no {} {name}", kind.noun())))?;
    if entry.value.text().is_some_and(|word| word.trim().eq_ignore_ascii_case("all")) {
        return Ok((key.clone(), kind.attributes().collect()));
    }
    let attribute = |node: &Node| {
        attribute_named(kind, text_of(node, "an attribute")?).map_err(|error| node.place.error(error.to_string()))
    };
    Ok((key.clone(), entry.value.items("the attributes")?.iter().map(attribute).collect::<Result<_, _>>()?))
}
