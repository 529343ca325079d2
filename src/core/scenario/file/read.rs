//! Reads a scenario. What cannot be held as data is an error here; a wrong domain is left to resolution.

use indexmap::IndexMap;
use serde_json::Value;

use super::keys::known_entries;
use super::{FORMAT, FileKind, Gap, ListOwner, MAX_RESOURCES, MAX_STEPS, SourceMap, TOP_LEVEL, rehearsal, showing};
use crate::document::{Node, NodeContent, ReadError, excerpt};
use crate::domain::catalog::MAX_TIME_MS;
use crate::domain::{Attribute, Attributes, CurveError, Kind, Model, ResourceKey, Type, ValueError, nearest};
use crate::engine::Dialect;
use crate::scenario::command::argument::{ATTRIBUTES, KIND};
use crate::scenario::{
    ArgumentError, Change, Command, ImportRecord, MAX_VARIANTS, Scenario, Step, Variant, Verb, properties,
};

impl Scenario {
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        Self::parse_mapped(text).map(|(scenario, _)| scenario)
    }

    /// What `to_json` wrote for a store. An import or expanded aliases can make that larger than a file may be.
    pub fn parse_stored(text: &str) -> Result<Self, ReadError> {
        Self::read(Node::parse_any_size(text)?).map(|(scenario, _)| scenario)
    }

    pub fn parse_mapped(text: &str) -> Result<(Self, SourceMap), ReadError> {
        Node::parse(text).and_then(Self::read).map_err(|error| FileKind::Scenario.refusal(text, error))
    }

    /// From a whole file, or from the part of a lesson that is its scenario.
    pub fn read(root: Node) -> Result<(Self, SourceMap), ReadError> {
        if root.is_null() {
            return Err(root.place.error("the file is empty; a scenario has a domain and clients"));
        }
        // First, because a newer format may have keys that this version does not know.
        root.get("format").map_or(Ok(()), |node| check_format(node, FORMAT))?;
        let mut scenario = Self::default();
        let mut resources = ModelReader::default();
        for (key, node) in known_entries(&root, "a scenario", TOP_LEVEL)? {
            match key {
                _ if node.is_null() => {}
                "name" => scenario.name = text_of(node, key)?.to_owned(),
                "description" => scenario.description = text_of(node, key)?.to_owned(),
                "seed" => scenario.seed = seed(node)?,
                "dialect" => scenario.dialect = dialect(node)?,
                "domain" => resources.resource(ResourceKey::domain(), node)?,
                "clients" => resources.clients(node)?,
                "script" => scenario.script = script(node)?,
                "untilMs" => scenario.until_ms = Some(time_ms(node, key)?),
                "warmUpMs" => scenario.warm_up_ms = time_ms(node, key)?,
                "compare" => scenario.compare = variants(node)?,
                "rehearsal" => scenario.rehearsal = rehearsal::read(node)?,
                "controls" => scenario.controls = showing::read_controls(node)?,
                "captions" => scenario.captions = showing::read_captions(node)?,
                "accepted" => scenario.accepted = showing::read_accepted(node)?,
                "imported" => scenario.imported = Some(import_record(node)?.into()),
                "expect" => scenario.expect = Some(node.entries(key).and_then(|_| node.typed())?),
                _ => {}
            }
        }
        scenario.model = resources.model;
        Ok((scenario, SourceMap { root, resources: resources.nodes }))
    }
}

fn import_record(node: &Node) -> Result<ImportRecord, ReadError> {
    let mut record = ImportRecord::default();
    for (key, node) in known_entries(node, "imported", &["declared", "assumed", "gaps", "hosts"])? {
        if key == "gaps" {
            record.gaps = node.items(key)?.iter().map(Gap::read).collect::<Result<_, _>>()?;
            continue;
        } else if key == "hosts" {
            let hosts = node.items(key)?.iter().map(|host| text_of(host, key).map(str::to_owned));
            record.hosts = hosts.collect::<Result<_, _>>()?;
            continue;
        }
        let mut resources = ModelReader::default();
        resources.resource(ResourceKey::domain(), node)?;
        *(if key == "declared" { &mut record.declared } else { &mut record.assumed }) = resources.model;
    }
    Ok(record)
}

pub fn check_format(node: &Node, newest: u64) -> Result<(), ReadError> {
    match node.text().and_then(|text| text.trim().trim_end_matches(".0").parse().ok()) {
        Some(known) if (1..=newest).contains(&known) => Ok(()),
        Some(newer) if newer > newest => Err(node.place.error(format!(
            "the file has format {newer}, and this version reads up to format {newest}; open it with a newer JMS Sandbox"
        ))),
        _ => Err(node.place.error(format!("format must be {newest}"))),
    }
}

pub fn text_of<'a>(node: &'a Node, key: &str) -> Result<&'a str, ReadError> {
    node.text().ok_or_else(|| node.place.error(format!("{key} must be text, not {}", node.describe())))
}

fn seed(node: &Node) -> Result<u64, ReadError> {
    let quoted = || node.text()?.trim().parse().ok();
    node.typed().ok().and_then(|value| value.as_u64()).or_else(quoted).ok_or_else(|| {
        node.place.error(format!("seed must be a whole number from 0 to {}, not {}", u64::MAX, node.describe()))
    })
}

pub fn dialect(node: &Node) -> Result<Dialect, ReadError> {
    // JavaScript writes the number 2.0 as 2.
    if node.text() == Some("2") {
        return Ok(Dialect::Final);
    }
    let name = value(&Attribute::choice("dialect", Dialect::NAMES, ""), node)?;
    let found = name.as_str().and_then(Dialect::named);
    found.ok_or_else(|| node.place.error(format!("dialect cannot be the placeholder {}", node.describe())))
}

pub fn time_ms(node: &Node, key: &'static str) -> Result<u64, ReadError> {
    let time = value(&Attribute::number(key, 0, MAX_TIME_MS, "ms", ""), node)?.as_u64();
    time.ok_or_else(|| node.place.error(format!("{key} must be a whole number, not {}", node.describe())))
}

/// An attribute's value in its stored form. Null stays null.
pub fn value(attribute: &Attribute, node: &Node) -> Result<Value, ReadError> {
    let written = match attribute.ty {
        _ if node.is_null() => return Ok(Value::Null),
        // To YAML 10.000 is ten, but its writer may mean ten thousand.
        Type::Number { .. } | Type::Delay { .. } | Type::Durations
            if node.text().is_some_and(|text| text.ends_with(".000")) =>
        {
            node.spelled()
        }
        ty if ty.is_number() => node.typed().unwrap_or_else(|_| node.spelled()),
        Type::Properties => message_properties(node)?,
        Type::Data => node.typed()?,
        _ => node.spelled(),
    };
    attribute.normalize(&written).map_err(|error| {
        let at_fault = match (&error, &node.content) {
            (ValueError::Curve(CurveError::Point { point, .. }), NodeContent::List(points)) => &points[point - 1],
            _ => node,
        };
        at_fault.place.error(error.to_string())
    })
}

fn message_properties(node: &Node) -> Result<Value, ReadError> {
    let entries = node.entries("properties")?.iter().filter(|entry| !entry.value.is_null());
    entries
        .map(|entry| {
            let value = property_value(&entry.value)?;
            properties::read_one(&entry.key, &value).map_err(|error| entry.place.error(error.to_string()))?;
            Ok((&*entry.key, value))
        })
        .collect()
}

fn property_value(node: &Node) -> Result<Value, ReadError> {
    let named_type = node.get("type").and_then(Node::text);
    match &node.content {
        NodeContent::List(items) => items.iter().map(property_value).collect(),
        _ if named_type.is_some_and(|name| name.trim().eq_ignore_ascii_case("string")) => Ok(node.spelled()),
        _ => node.typed(),
    }
}

#[derive(Default)]
struct ModelReader {
    model: Model,
    nodes: IndexMap<ResourceKey, Node>,
}

impl ModelReader {
    fn clients(&mut self, node: &Node) -> Result<(), ReadError> {
        let known: Vec<_> = ListOwner::Clients.kinds().map(Kind::list_key).collect();
        self.lists(ListOwner::Clients, None, &known_entries(node, "clients", &known)?)
    }

    fn lists(&mut self, owner: ListOwner, module: Option<&str>, entries: &[(&str, &Node)]) -> Result<(), ReadError> {
        for &(key, list) in entries {
            let Some(kind) = owner.kinds().find(|kind| kind.list_key() == key) else { continue };
            for node in list.items(key)? {
                let key = ResourceKey { kind, module: module.map(Into::into), name: name_of(kind, node)?.into() };
                self.resource(key, node)?;
            }
        }
        Ok(())
    }

    fn resource(&mut self, key: ResourceKey, node: &Node) -> Result<(), ReadError> {
        if let Some(first) = self.nodes.insert(key.clone(), node.clone()) {
            let place = node.get("name").unwrap_or(node).place;
            return Err(place.error(format!("{key} is defined twice, first on line {}", first.place.line)));
        }
        if self.nodes.len() > MAX_RESOURCES {
            return Err(node
                .place
                .error(format!("there are more resources and clients than the limit of {MAX_RESOURCES}")));
        }
        let owner = ListOwner::within(key.kind);
        let known = known_keys(key.kind, owner);
        let entries = known_entries(node, &key.to_string(), &known)?;
        self.model.put(key.clone(), attributes(key.kind.attributes(), &entries)?);
        let module = (key.kind == Kind::Module).then_some(&*key.name);
        owner.map_or(Ok(()), |owner| self.lists(owner, module, &entries))
    }
}

fn known_keys(kind: Kind, owner: Option<ListOwner>) -> Vec<&'static str> {
    let name = (kind != Kind::Domain).then_some("name");
    let lists = owner.into_iter().flat_map(ListOwner::kinds).map(Kind::list_key);
    name.into_iter().chain(kind.attributes().map(|attribute| attribute.name)).chain(lists).collect()
}

fn name_of(kind: Kind, node: &Node) -> Result<&str, ReadError> {
    let what = format!("each entry of {}", kind.list_key());
    let name = node.get("name").map(|name| text_of(name, "name")).transpose()?.map(str::trim);
    match name {
        Some(name) if !name.is_empty() => Ok(name),
        // A mistyped key is the likelier cause, so it is named first.
        _ => known_entries(node, &what, &known_keys(kind, ListOwner::within(kind)))
            .and_then(|_| Err(node.place.error(format!("{what} needs a name")))),
    }
}

/// Reads those entries that are among `known`, in the file's order.
fn attributes(
    known: impl Iterator<Item = &'static Attribute>,
    entries: &[(&str, &Node)],
) -> Result<Attributes, ReadError> {
    let known: Vec<_> = known.collect();
    let mut values = Attributes::default();
    for &(key, node) in entries {
        if let Some(attribute) = known.iter().find(|attribute| attribute.name == key) {
            values.set(attribute, value(attribute, node)?);
        }
    }
    Ok(values)
}

fn script(node: &Node) -> Result<Vec<Step>, ReadError> {
    let steps = node.items("script")?;
    if let Some(extra) = steps.get(MAX_STEPS) {
        return Err(extra.place.error(format!("the script has more steps than the limit of {MAX_STEPS}")));
    }
    steps.iter().map(step).collect()
}

fn step(node: &Node) -> Result<Step, ReadError> {
    let command = command(node, &["atMs"])?;
    let untimed = || node.place.error(format!("a step that does {} needs atMs", command.verb().name()));
    Ok(Step { at_ms: time_ms(node.get("atMs").ok_or_else(untimed)?, "atMs")?, command })
}

fn variants(node: &Node) -> Result<Vec<Variant>, ReadError> {
    let listed = node.items("compare")?;
    if listed.len() == 1 || listed.len() > MAX_VARIANTS {
        return Err(node.place.error(format!("compare needs 2 to {MAX_VARIANTS} variants, not {}", listed.len())));
    }
    let change = |node: &Node| {
        let at_ms = node.get("atMs").filter(|time| !time.is_null()).map(|time| time_ms(time, "atMs")).transpose()?;
        Ok(Change { at_ms, command: command(node, &["atMs"])? })
    };
    let variant = |node: &Node| {
        let mut variant = Variant::default();
        for (key, node) in known_entries(node, "a variant", &["name", "changes"])? {
            match key {
                _ if node.is_null() => {}
                "name" => variant.name = text_of(node, key)?.trim().to_owned(),
                _ => variant.changes = node.items(key)?.iter().map(change).collect::<Result<_, ReadError>>()?,
            }
        }
        Ok(variant)
    };
    listed.iter().map(variant).collect()
}

/// `other_keys` may stand beside `do` and the command's arguments.
pub fn command(node: &Node, other_keys: &[&'static str]) -> Result<Command, ReadError> {
    node.entries("a script step")?;
    let verb = verb(node.get("do").ok_or_else(|| node.place.error("a script step needs do, such as do: crash"))?)?;
    let what = format!("a step that does {}", verb.name());
    let arguments = verb.arguments().iter().map(|argument| argument.name);
    let known: Vec<_> = other_keys.iter().copied().chain(["do"]).chain(arguments).collect();
    let entries = known_entries(node, &what, &known)?;

    // An edit's attributes are read as the edited kind's own would be, once the kind is known.
    let plain = verb.arguments().iter().copied().filter(|&argument| *argument != ATTRIBUTES);
    let mut arguments = attributes(plain, &entries)?;
    if let Some(kind) = arguments.text(&KIND).and_then(Kind::from_key)
        && let Some(changes) = node.get(ATTRIBUTES.name)
    {
        arguments.set(&ATTRIBUTES, edited_attributes(kind, changes)?);
    }
    verb.command(arguments).map_err(|error| {
        let at_fault = match &error {
            ArgumentError::Missing { .. } => node,
            ArgumentError::Placeholder { argument, .. } => node.get(argument.name).unwrap_or(node),
        };
        at_fault.place.error(error.to_string())
    })
}

fn verb(node: &Node) -> Result<Verb, ReadError> {
    let name = text_of(node, "do")?.trim();
    Verb::named(name).ok_or_else(|| {
        let closest = nearest(name, Verb::ALL.iter().map(|verb| verb.name())).unwrap_or_default();
        node.place.error(format!("unknown command {}; the nearest known command is {closest}", excerpt(name)))
    })
}

/// Nulls are kept, since they unset.
fn edited_attributes(kind: Kind, node: &Node) -> Result<Value, ReadError> {
    let known: Vec<_> = kind.attributes().map(|attribute| attribute.name).collect();
    let entries = known_entries(node, &format!("the attributes of this {}", kind.noun()), &known)?;
    let named = entries.into_iter().filter_map(|(key, node)| Some((kind.attribute(key)?, node)));
    named.map(|(attribute, node)| Ok((attribute.name, value(attribute, node)?))).collect()
}
