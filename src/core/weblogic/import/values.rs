//! The value of one attribute, from any form's way of writing it. Credentials go no further than here.

use serde_json::{Map, Value};

use super::reader::{FileForm, Reader};
use crate::document::{MapEntry, Node, NodeContent};
use crate::domain::catalog::destination::QUEUE_MEMBERS;
use crate::domain::catalog::environment::SYSTEM_PROPERTIES;
use crate::domain::catalog::weblogic::{Field, same_word};
use crate::domain::{Attribute, ResourceKey, Type, is_placeholder};
use crate::weblogic::credentials::{is_encrypted, is_secret_name, scrub};

/// Other options of the JVM are not about JMS, and often hold passwords.
const JMS_OPTION: &str = "-Dweblogic.jms.";

/// Each repeat of an element checks its whole list again. This allows one list of 2,000, or very many short ones.
pub(super) const MAX_RECOPIED_ITEMS: usize = 2_000_000;

impl Reader {
    /// `again`: the bean has had this key before, which is how XML writes a list.
    pub(super) fn field(&mut self, key: &ResourceKey, field: &Field, entry: &MapEntry, again: bool) {
        let attribute = field.attribute;
        let Some(resource) = self.model.get(key).filter(|_| self.recopied_items <= MAX_RECOPIED_ITEMS) else { return };
        let is_list = field.name == "Targets" || matches!(attribute.ty, Type::References(_));
        // WDT merges its models first, where the later list wins, and then adds that list to the domain's own.
        let adds_to_xml = self.form == FileForm::Wdt && (is_list || attribute.name == SYSTEM_PROPERTIES.name);
        let earlier = if adds_to_xml { self.before_models.get(key) } else { Some(resource) };
        let before = earlier.and_then(|earlier| earlier.attributes.get(attribute)).cloned().unwrap_or_default();
        self.recopied_items += before.as_array().map(Vec::len).or(before.as_object().map(Map::len)).unwrap_or(0);
        let node = &entry.value;
        let written = match attribute.ty {
            _ if node.is_null() && adds_to_xml => before,
            _ if node.is_null() => Value::Null,
            Type::TextMap | Type::Weights(_) => {
                let earlier = before.as_object().filter(|_| self.form != FileForm::Rest).cloned().unwrap_or_default();
                let map = match attribute.ty {
                    Type::Weights(_) => self.members(earlier, entry),
                    _ if attribute.name == SYSTEM_PROPERTIES.name => self.arguments(key, earlier, entry),
                    _ => self.jndi_properties(earlier, entry),
                };
                if map.is_empty() { Value::Null } else { map.into() }
            }
            _ if is_list => self.names(attribute, before, node, again || adds_to_xml),
            _ => {
                if again {
                    self.problem(
                        entry.place,
                        format!("{} is given twice for {key}. The later value counts.", entry.key),
                    );
                }
                self.scalar(field, node)
            }
        };
        let stored = if written.is_null() { Ok(written) } else { attribute.normalize(&written) };
        match stored {
            Ok(value) => {
                self.model.attributes_mut(key).into_iter().for_each(|values| values.set(attribute, value.clone()));
                self.locations
                    .extend(self.location(entry.place).map(|location| ((key.clone(), attribute.name), location)));
            }
            Err(cause) => self.problem(entry.place, format!("In {key}, {cause}. It is left out.")),
        }
    }

    fn text(&mut self, node: &Node) -> Option<String> {
        node.text().map(|text| self.filled(text.trim(), node.place).trim().to_owned())
    }

    fn scalar(&mut self, field: &Field, node: &Node) -> Value {
        let node = if matches!(field.attribute.ty, Type::Reference(_)) { identified(node) } else { node };
        let Some(text) = self.text(node) else { return node.spelled() };
        match (field.attribute.ty, &*text) {
            (_, "") => Value::Null,
            (Type::Flag, "0" | "1") => (text == "1").into(),
            _ if field.name.ends_with("URL") => self.scrubbed(&text).into(),
            _ => text.into(),
        }
    }

    fn scrubbed(&mut self, text: &str) -> String {
        let clean = scrub(text);
        self.credentials += usize::from(clean != text);
        clean
    }

    /// `a`, `a,b` or a list. If it `adds` to the list before it, only a WDT deletion such as `!a` takes from that.
    fn names(&mut self, attribute: &Attribute, before: Value, node: &Node, adds: bool) -> Value {
        let written: Option<Vec<String>> = match &node.content {
            NodeContent::List(items) => items.iter().map(|item| self.text(identified(item))).collect(),
            // XML has an element for each destination key.
            _ if self.form == FileForm::Xml && attribute.name == "destinationKeys" => {
                self.text(node).map(|name| vec![name])
            }
            _ => self.text(node).map(|text| text.split(',').map(|name| name.trim().to_owned()).collect()),
        };
        let Some(written) = written else { return node.spelled() };
        let is_deletion = |name: &String| self.form == FileForm::Wdt && name.starts_with('!');
        let earlier = crate::domain::Attributes::default().with(attribute, before);
        let mut names = indexmap::IndexSet::new();
        if adds {
            names.extend(earlier.names(attribute));
        }
        for name in written.iter().filter(|name| !name.is_empty()) {
            if is_deletion(name) {
                names.shift_remove(&name[1..])
            } else {
                names.insert(name)
            };
        }
        if names.is_empty() { Value::Null } else { names.into_iter().collect() }
    }

    /// The named child beans under `entry`, each with a reader of its values. A deleted one has none.
    fn children(&mut self, entry: &MapEntry, keys: [&str; 2]) -> Vec<(String, Option<[Option<String>; 2]>)> {
        let bodies: Vec<(&str, &Node)> = match &entry.value.content {
            NodeContent::List(items) => {
                items.iter().map(|item| (item.get("name").and_then(Node::text).unwrap_or_default(), item)).collect()
            }
            _ => self.entries(entry).iter().map(|child| (&*child.key, &child.value)).collect(),
        };
        let child = |(name, body): (&str, &Node)| {
            let name = self.filled(name.trim(), body.place);
            if let Some(deleted) = name.strip_prefix('!').filter(|_| self.form == FileForm::Wdt) {
                return (deleted.to_owned(), None);
            }
            let values = keys.map(|key| {
                let found = body.entries("").unwrap_or_default().iter().find(|entry| same_word(&entry.key, key));
                // `name: value` is short for the second key.
                self.text(found.map(|entry| &entry.value).or((key == keys[1]).then_some(body))?)
            });
            (name, Some(values))
        };
        bodies.into_iter().map(child).collect()
    }

    fn members(&mut self, mut members: Map<String, Value>, entry: &MapEntry) -> Map<String, Value> {
        for (name, values) in self.children(entry, ["PhysicalDestinationName", "Weight"]) {
            let Some([destination, weight]) = values else {
                members.shift_remove(&name);
                continue;
            };
            let destination = destination.unwrap_or(name);
            let written = weight.map(|weight| Value::from_iter([(destination.clone(), weight)]));
            match written.map(|written| QUEUE_MEMBERS.normalize(&written)) {
                Some(Ok(Value::Object(weighted))) => members.extend(weighted),
                // A later model may name a member without repeating its weight.
                None => drop(members.entry(destination).or_insert(1.into())),
                Some(_) => {
                    let text = format!("The weight of member {destination} is no whole number above 0, so 1 is used.");
                    self.problem(entry.place, text);
                    members.insert(destination, 1.into());
                }
            }
        }
        members
    }

    fn jndi_properties(&mut self, mut properties: Map<String, Value>, entry: &MapEntry) -> Map<String, Value> {
        for (name, values) in self.children(entry, ["Key", "Value"]) {
            let Some([key, value]) = values else {
                properties.shift_remove(&name);
                continue;
            };
            let (key, value) = (key.unwrap_or(name), value.unwrap_or_default());
            if is_secret_name(&key) || is_encrypted(&value) {
                self.credentials += 1;
            } else {
                properties.insert(key, self.scrubbed(&value).into());
            }
        }
        properties
    }

    fn arguments(
        &mut self,
        server: &ResourceKey,
        mut properties: Map<String, Value>,
        entry: &MapEntry,
    ) -> Map<String, Value> {
        let parts = entry.value.items("").unwrap_or(std::slice::from_ref(&entry.value));
        let text = parts.iter().filter_map(|part| self.text(part)).collect::<Vec<_>>().join(" ");
        let mut is_quoted = false;
        let arguments = text.split(|letter: char| {
            is_quoted ^= letter == '"';
            letter.is_whitespace() && !is_quoted
        });
        for argument in arguments.map(|argument| argument.replace(['"', '\''], "")) {
            let (option, value) = argument.split_once('=').unwrap_or((&argument, ""));
            if let Some(deleted) = option.strip_prefix("!-D") {
                properties.shift_remove(deleted);
            } else if !option.starts_with('-') && is_placeholder(option) {
                let subject = "JVM arguments that are a placeholder, which may hide a load-balancing property";
                self.count_unmodelled(subject.to_owned(), entry.place);
            } else if option.contains("LoadBalancingPolicy") && option.starts_with(JMS_OPTION) {
                properties.insert(option[2..].to_owned(), value.into());
            } else if option.starts_with(JMS_OPTION) {
                let value = Node { place: entry.place, content: NodeContent::Quoted(value.into()) };
                self.keep_unmodelled(server, &MapEntry { key: option[2..].into(), place: entry.place, value });
                self.count_unmodelled(
                    format!("The JVM option {}", option.chars().take(80).collect::<String>()),
                    entry.place,
                );
            }
        }
        properties
    }

    /// A template may name one error destination for each subdeployment.
    pub(super) fn group_params(&mut self, template: &ResourceKey, entry: &MapEntry) {
        for (name, values) in self.children(entry, ["SubDeploymentName", "ErrorDestination"]) {
            if let Some([subdeployment, Some(error_destination)]) = values {
                self.group_error_destinations
                    .insert((template.clone(), subdeployment.unwrap_or(name)), error_destination);
            }
        }
    }
}

/// REST refers by path, as `["clusters", "c1"]` or `{"identity": ["clusters", "c1"]}`. The last part is the name.
fn identified(node: &Node) -> &Node {
    let path = node.get("identity").unwrap_or(node);
    path.items("").ok().and_then(<[Node]>::last).unwrap_or(node)
}
