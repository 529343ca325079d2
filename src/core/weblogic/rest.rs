//! A resource in the JSON form of WebLogic's REST API, with its child beans nested in it.

use serde_json::{Map, Value, json};

use super::import::{FileForm, Reader};
use super::{FileLocation, ImportNote, ImportNoteKind};
use crate::document::{Node, ReadError};
use crate::domain::catalog::weblogic::{BEANS, Bean, Field, Home, rest_name};
use crate::domain::catalog::{destination, environment, module};
use crate::domain::{Attribute, Attributes, Kind, Model, Resource, ResourceKey, Type};

/// Every attribute with the value that it has, set or not. None for what is no bean, such as a client.
pub fn show(model: &Model, resource: &Resource) -> Option<Value> {
    let (bean, values) = (Bean::of(resource)?, effective(model, resource));
    let mut json = Map::new();
    json.insert("name".to_owned(), (*resource.key.name).into());
    for field in &bean.fields {
        let holder = match &field.group {
            Some(group) => json.entry(rest_name(group)).or_insert_with(|| json!({})).as_object_mut()?,
            None => &mut json,
        };
        holder.insert(rest_name(&field.name), value(model, &resource.key, field, &values));
    }
    Some(json.into())
}

fn effective(model: &Model, Resource { key, attributes }: &Resource) -> Attributes {
    let mut defaults = Attributes::default();
    key.kind.attributes().for_each(|attribute| defaults.set(attribute, attribute.default_value()));
    defaults.set(&module::DEFAULT_TARGETING, attributes.text(&module::SUBDEPLOYMENT).is_none());
    match attributes.text(&destination::TEMPLATE).and_then(|name| model.referent(key, &[Kind::Template], name)) {
        Some(template) => attributes.over(&template.attributes.over(&defaults)),
        None => attributes.over(&defaults),
    }
}

fn value(model: &Model, key: &ResourceKey, field: &Field, values: &Attributes) -> Value {
    let attribute = field.attribute;
    let entries = || values.entries(attribute);
    let paths = |kinds| values.names(attribute).into_iter().map(move |name| identity(model, key, kinds, name));
    match attribute.ty {
        _ if attribute.name == environment::SYSTEM_PROPERTIES.name => arguments(values).into(),
        Type::TextMap => entries().map(|(key, value)| json!({ "key": key, "value": value })).collect(),
        Type::Weights(_) => entries().map(|(name, weight)| json!({ "name": name, "weight": weight })).collect(),
        // These two are plain names in WebLogic too.
        Type::References([Kind::DestinationKey]) => values.names(attribute).into(),
        Type::Reference([Kind::Subdeployment]) => values.text(attribute).into(),
        Type::Reference(kinds) if field.name != "Targets" => paths(kinds).next().into(),
        Type::Reference(kinds) | Type::References(kinds) => {
            paths(kinds).map(|path| json!({ "identity": path })).collect()
        }
        _ => values.get(attribute).cloned().into(),
    }
}

/// A server's system properties as JVM arguments.
pub(super) fn arguments(values: &Attributes) -> Option<String> {
    let argument = |(name, value): (&String, &Value)| {
        let (name, value) = (name.trim().trim_start_matches("-D"), value.as_str().unwrap_or_default());
        let argument = format!("-D{name}={value}");
        if argument.contains(char::is_whitespace) { format!("\"{argument}\"") } else { argument }
    };
    let arguments: Vec<_> = values.entries(&environment::SYSTEM_PROPERTIES).map(argument).collect();
    (!arguments.is_empty()).then(|| arguments.join(" "))
}

/// The path of a bean in the edit tree.
fn identity(model: &Model, from: &ResourceKey, kinds: &[Kind], name: &str) -> Value {
    let found = model.referent(from, kinds, name).and_then(Bean::of);
    let Some(bean) = found.or_else(|| BEANS.iter().find(|bean| bean.kind == kinds[0])) else { return Value::Null };
    let collection = rest_name(bean.name) + "s";
    match from.module.as_deref().filter(|_| bean.kind.in_module()) {
        Some(module) => json!(["JMSSystemResources", module, "JMSResource", collection, name]),
        None => json!([collection, name]),
    }
}

/// What a pasted bean would do to a resource.
#[derive(Debug)]
pub struct Paste {
    /// Only the attributes that get another value. Null unsets one.
    pub changes: Vec<(&'static Attribute, Value)>,
    /// What was left out.
    pub notes: Vec<ImportNote>,
}

/// Why a pasted bean changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PasteError {
    #[error("A {} is no WebLogic bean.", .0.noun())]
    NoBean(Kind),
    #[error("Line {}: {}.", .0.line, .0.message)]
    Unreadable(ReadError),
    #[error("A bean is a JSON object, in braces.")]
    NoObject,
    #[error("It has no attribute of a {}.", .0.noun())]
    NoAttribute(Kind),
    #[error("It has no attribute of a {}. It looks like a {}.", .expected.noun(), .found.noun())]
    OtherBean { expected: Kind, found: Kind },
    #[error("Line {line}: {cause}")]
    WrongValue { line: usize, cause: String },
}

/// Takes the whole bean, a part of it, or one child bean. A wrong value refuses it all.
pub fn paste(model: &Model, resource: &Resource, text: &str) -> Result<Paste, PasteError> {
    let key = &resource.key;
    let bean = Bean::of(resource).ok_or(PasteError::NoBean(key.kind))?;
    let root = Node::parse(text).map_err(PasteError::Unreadable)?;
    let entries = root.entries("").map_err(|_| PasteError::NoObject)?;
    if known_keys(bean, &root) == 0 {
        return Err(match likeliest_bean(&root) {
            Some(other) => PasteError::OtherBean { expected: key.kind, found: other.kind },
            None => PasteError::NoAttribute(key.kind),
        });
    }
    let (before, mut reader) = (effective(model, resource), Reader::default());
    reader.model.put(key.clone(), before.clone());
    reader.start(&FileLocation::file("JSON"), FileForm::Rest, "");
    reader.body(bean, key, entries);
    reader.sum_up();
    reader.notes.retain(|note| note.kind != ImportNoteKind::Read);
    if let Some(ImportNote { location, text, .. }) =
        reader.notes.iter().find(|note| note.kind == ImportNoteKind::Problem)
    {
        let line = location.as_ref().and_then(|location| location.place).map_or(1, |place| place.line);
        let cause = text.replace(" It is left out.", "").replace(", so it is left out", "");
        return Err(PasteError::WrongValue { line, cause });
    }
    let mut after = reader.model.get(key).map(|read| read.attributes.clone()).unwrap_or_default();
    // WebLogic answers with the resource's own name where no subdeployment is set.
    if after.text(&module::SUBDEPLOYMENT) == Some(&key.name)
        && model.get(&key.sibling(Kind::Subdeployment, &key.name)).is_none()
    {
        after.set(&module::SUBDEPLOYMENT, Value::Null);
    }
    let is_retargeted = after.get(&module::SUBDEPLOYMENT) != before.get(&module::SUBDEPLOYMENT);
    let changed = bean.fields.iter().map(|field| field.attribute).filter(|attribute| {
        // An unset default targeting would otherwise follow the subdeployment.
        let must_be_said =
            is_retargeted && attribute.name == module::DEFAULT_TARGETING.name && root.get(attribute.name).is_some();
        must_be_said || after.get(attribute) != before.get(attribute)
    });
    let changes = changed.map(|attribute| (attribute, after.get(attribute).cloned().into())).collect();
    Ok(Paste { changes, notes: reader.notes })
}

fn known_keys(bean: &Bean, root: &Node) -> usize {
    let entries = root.entries("").unwrap_or_default().iter();
    entries.filter(|entry| bean.field(&entry.key).is_some() || bean.has_group(&entry.key)).count()
}

/// The type of a file that is one bean. A key or two in common do not make any other file one.
pub(super) fn lone_bean(root: &Node) -> Option<&'static Bean> {
    let bean = likeliest_bean(root)?;
    let (known, all) = (known_keys(bean, root), root.entries("").unwrap_or_default().len());
    let is_answer = root.get("identity").or(root.get("links")).is_some_and(|node| node.items("").is_ok());
    (is_answer || known >= 4 || known * 2 > all - usize::from(root.entry("name").is_some())).then_some(bean)
}

/// The type that knows most of its keys. Among equals, the one that people most often mean.
fn likeliest_bean(root: &Node) -> Option<&'static Bean> {
    let liking = |bean: &Bean| {
        ["JMSServer", "ConnectionFactory", "Queue", "UniformDistributedQueue", "UniformDistributedTopic"]
            .iter()
            .rev()
            .position(|name| *name == bean.name)
    };
    let candidates = BEANS.iter().filter(|bean| !matches!(bean.home, Home::Parent(_)) && known_keys(bean, root) > 0);
    candidates.max_by_key(|bean| (known_keys(bean, root), liking(bean)))
}
