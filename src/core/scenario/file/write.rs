//! Writes a scenario: JSON to store, YAML for people.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Map, Value};

use super::{FORMAT, Gap, ListOwner, rehearsal, showing};
use crate::document::write::{YamlStyle, to_json, to_yaml};
use crate::domain::{Attribute, Kind, Model, Resource, Type};
use crate::engine::Dialect;
use crate::scenario::{Command, ImportRecord, Scenario, Variant};

type JsonMap = Map<String, Value>;

impl Scenario {
    /// The stored form. Defaults and empty parts are left out.
    pub fn to_value(&self) -> Value {
        let mut file = JsonMap::new();
        let mut put = |key: &str, value: Option<Value>| file.extend(value.map(|value| (key.to_owned(), value)));
        let text = |text: &str| (!text.is_empty()).then(|| text.into());
        let object = |object: JsonMap| (!object.is_empty()).then(|| object.into());
        let lists = ResourceLists::of(&self.model);
        put("format", Some(FORMAT.into()));
        put("name", text(&self.name));
        put("description", text(&self.description));
        put("seed", (self.seed != 0).then(|| self.seed.into()));
        put("dialect", (self.dialect != Dialect::default()).then(|| self.dialect.name().into()));
        put("domain", self.model.of_kind(Kind::Domain).next().and_then(|domain| object(lists.resource(domain))));
        put("clients", object(lists.held_by(ListOwner::Clients, None)));
        put(
            "script",
            (!self.script.is_empty()).then(|| self.script.iter().map(|it| step(Some(it.at_ms), &it.command)).collect()),
        );
        put("untilMs", self.until_ms.map(Value::from));
        put("warmUpMs", (self.warm_up_ms > 0).then(|| self.warm_up_ms.into()));
        put("expect", self.expect.clone());
        put("compare", (!self.compare.is_empty()).then(|| self.compare.iter().map(variant).collect()));
        put("rehearsal", object(rehearsal::write(&self.rehearsal)));
        put(
            "controls",
            (!self.controls.is_empty()).then(|| self.controls.iter().map(showing::control_value).collect()),
        );
        put(
            "captions",
            (!self.captions.is_empty()).then(|| self.captions.iter().map(showing::caption_value).collect()),
        );
        put(
            "accepted",
            object(self.accepted.iter().map(|(code, names)| (code.clone(), names.clone().into())).collect()),
        );
        let domain = |model: &Model| Value::from(ResourceLists::of(model).held_by(ListOwner::Domain, None));
        let record = |record: &Rc<ImportRecord>| {
            let gaps = (!record.gaps.is_empty()).then(|| ("gaps", record.gaps.iter().map(Gap::to_value).collect()));
            [("declared", domain(&record.declared)), ("assumed", domain(&record.assumed))]
                .into_iter()
                .chain(gaps)
                .chain((!record.hosts.is_empty()).then(|| ("hosts", record.hosts.clone().into())))
                .collect()
        };
        put("imported", self.imported.as_ref().map(record));
        file.into()
    }

    pub fn to_json(&self) -> String {
        to_json(&self.to_value())
    }

    pub fn to_yaml(&self) -> String {
        to_yaml(&self.to_value(), YamlStyle::Compact)
    }
}

impl Model {
    pub fn to_json(&self) -> String {
        self.alone().to_json()
    }

    fn alone(&self) -> Scenario {
        Scenario { model: self.clone(), ..Scenario::default() }
    }
}

/// Resources by kind and module, in configuration order.
struct ResourceLists<'a>(BTreeMap<(Kind, Option<&'a str>), Vec<&'a Resource>>);

impl<'a> ResourceLists<'a> {
    fn of(model: &'a Model) -> Self {
        let mut lists = BTreeMap::<_, Vec<_>>::new();
        for resource in model.iter() {
            lists.entry((resource.key.kind, resource.key.module.as_deref())).or_default().push(resource);
        }
        Self(lists)
    }

    fn held_by(&self, owner: ListOwner, module: Option<&'a str>) -> JsonMap {
        let list = |kind: Kind| {
            let resources = self.0.get(&(kind, module))?.iter().map(|resource| self.resource(resource));
            Some((kind.list_key().to_owned(), resources.collect()))
        };
        owner.kinds().filter_map(list).collect()
    }

    fn resource(&self, Resource { key, attributes }: &'a Resource) -> JsonMap {
        let mut object = JsonMap::new();
        if key.kind != Kind::Domain {
            object.insert("name".to_owned(), (*key.name).into());
        }
        object.extend(attributes.iter().map(|(name, value)| (name.to_owned(), plain(key.kind.attribute(name), value))));
        if let Some(owner) = ListOwner::within(key.kind) {
            object.extend(self.held_by(owner, (key.kind == Kind::Module).then_some(&key.name)));
        }
        object
    }
}

/// A delay is held as text, but people write it as a number.
fn plain(attribute: Option<&Attribute>, value: &Value) -> Value {
    let delay = value.as_str().filter(|_| attribute.is_some_and(|known| matches!(known.ty, Type::Delay { .. })));
    delay.and_then(|text| text.parse::<i64>().ok()).map_or_else(|| value.clone(), Value::from)
}

fn variant(Variant { name, changes }: &Variant) -> Value {
    let name = (!name.is_empty()).then(|| ("name", Value::from(&**name)));
    let is_said = name.is_none() || !changes.is_empty();
    name.into_iter()
        .chain(is_said.then(|| ("changes", changes.iter().map(|it| step(it.at_ms, &it.command)).collect())))
        .collect()
}

impl Command {
    /// As a step without a time.
    pub fn to_value(&self) -> Value {
        step(None, self)
    }
}

fn step(at_ms: Option<u64>, command: &Command) -> Value {
    let head =
        at_ms.map(|at_ms| ("atMs", Value::from(at_ms))).into_iter().chain([("do", command.verb().name().into())]);
    head.chain(command.arguments().iter().map(|(name, value)| (name, value.clone()))).collect()
}
