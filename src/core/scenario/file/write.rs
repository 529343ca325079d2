//! Writes a scenario: JSON to store, YAML for people.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use serde_saphyr::{FlowMap, FlowSeq};

use super::{FORMAT, Gap, Holder};
use crate::domain::{Attribute, Kind, Model, Resource, Type};
use crate::engine::Dialect;
use crate::scenario::{Origin, Scenario, Step};

type Object = Map<String, Value>;

/// Longer entries get a line for each key.
const FLOW_WIDTH: usize = 140;

impl Scenario {
    /// The stored form. Defaults and empty parts are left out.
    pub fn to_value(&self) -> Value {
        let mut file = Object::new();
        let mut put = |key: &str, value: Option<Value>| file.extend(value.map(|value| (key.to_owned(), value)));
        let text = |text: &str| (!text.is_empty()).then(|| text.into());
        let object = |object: Object| (!object.is_empty()).then(|| object.into());
        let lists = Lists::of(&self.model);
        put("format", Some(FORMAT.into()));
        put("name", text(&self.name));
        put("description", text(&self.description));
        put("seed", (self.seed != 0).then(|| self.seed.into()));
        put("dialect", (self.dialect != Dialect::default()).then(|| self.dialect.name().into()));
        put("domain", self.model.of_kind(Kind::Domain).next().and_then(|domain| object(lists.resource(domain))));
        put("clients", object(lists.held_by(Holder::Clients, None)));
        put("script", (!self.script.is_empty()).then(|| self.script.iter().map(step).collect()));
        put("untilMs", self.until_ms.map(Value::from));
        put("expect", self.expect.clone());
        let domain = |model: &Model| Value::from(Lists::of(model).held_by(Holder::Domain, None));
        let origin = |origin: &Rc<Origin>| {
            let gaps = (!origin.gaps.is_empty()).then(|| ("gaps", origin.gaps.iter().map(Gap::to_value).collect()));
            [("declared", domain(&origin.declared)), ("assumed", domain(&origin.assumed))]
                .into_iter()
                .chain(gaps)
                .chain((!origin.hosts.is_empty()).then(|| ("hosts", origin.hosts.clone().into())))
                .collect()
        };
        put("imported", self.imported.as_ref().map(origin));
        file.into()
    }

    pub fn to_json(&self) -> String {
        escape_unprintable(&self.to_value().to_string())
    }

    pub fn to_yaml(&self) -> String {
        let options = serde_saphyr::ser_options! { compact_list_indent: false, prefer_block_scalars: false };
        serde_saphyr::to_string_with_options(&Tidy { value: &self.to_value(), depth: 0 }, options)
            .expect("JSON values can be written as YAML")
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

/// JSON allows these raw in a string, but YAML, which also reads our JSON, does not.
pub fn escape_unprintable(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for letter in json.chars() {
        match letter {
            '\u{7f}'..='\u{9f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                escaped += &format!("\\u{:04x}", u32::from(letter))
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// Resources by kind and module, in configuration order.
struct Lists<'a>(BTreeMap<(Kind, Option<&'a str>), Vec<&'a Resource>>);

impl<'a> Lists<'a> {
    fn of(model: &'a Model) -> Self {
        let mut lists = BTreeMap::<_, Vec<_>>::new();
        for resource in model.iter() {
            lists.entry((resource.key.kind, resource.key.module.as_deref())).or_default().push(resource);
        }
        Self(lists)
    }

    fn held_by(&self, holder: Holder, module: Option<&'a str>) -> Object {
        let list = |kind: Kind| {
            let resources = self.0.get(&(kind, module))?.iter().map(|resource| self.resource(resource));
            Some((kind.list_key().to_owned(), resources.collect()))
        };
        holder.kinds().filter_map(list).collect()
    }

    fn resource(&self, Resource { key, attributes }: &'a Resource) -> Object {
        let mut object = Object::new();
        if key.kind != Kind::Domain {
            object.insert("name".to_owned(), (*key.name).into());
        }
        object.extend(attributes.iter().map(|(name, value)| (name.to_owned(), plain(key.kind.attribute(name), value))));
        if let Some(holder) = Holder::within(key.kind) {
            object.extend(self.held_by(holder, (key.kind == Kind::Module).then_some(&key.name)));
        }
        object
    }
}

/// A delay is held as text, but people write it as a number.
fn plain(attribute: Option<&Attribute>, value: &Value) -> Value {
    let delay = value.as_str().filter(|_| attribute.is_some_and(|known| matches!(known.ty, Type::Delay { .. })));
    delay.and_then(|text| text.parse::<i64>().ok()).map_or_else(|| value.clone(), Value::from)
}

fn step(Step { at_ms, command }: &Step) -> Value {
    let head = [("atMs", Value::from(*at_ms)), ("do", command.verb().name().into())];
    head.into_iter().chain(command.arguments().iter().map(|(name, value)| (name, value.clone()))).collect()
}

/// Puts each short resource, step or list of names on one line.
struct Tidy<'a> {
    value: &'a Value,
    depth: usize,
}

impl Tidy<'_> {
    fn fits_one_line(&self) -> bool {
        let is_scalar = |value: &Value| !value.is_array() && !value.is_object();
        let lists_maps = |value: &Value| value.as_array().is_some_and(|items| items.iter().any(Value::is_object));
        let flat = match self.value {
            Value::Array(items) => items.iter().all(is_scalar),
            Value::Object(entries) if self.depth == 2 => entries.values().all(is_scalar),
            Value::Object(entries) => !entries.values().any(lists_maps),
            _ => false,
        };
        self.depth >= 2 && flat && self.value.to_string().len() <= FLOW_WIDTH
    }
}

impl Serialize for Tidy<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let child = |value| Tidy { value, depth: self.depth + 1 };
        match self.value {
            Value::Array(items) if self.fits_one_line() => FlowSeq(items).serialize(serializer),
            Value::Object(entries) if self.fits_one_line() => FlowMap(entries).serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(child)),
            Value::Object(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, child(value)))),
            scalar => scalar.serialize(serializer),
        }
    }
}
