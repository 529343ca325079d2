//! The bean definitions of XML contexts, however they are written, and the references between them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::ContextFile;
use super::properties::{Environment, MAX_VALUE_BYTES, Property};
use crate::document::xml::XmlNode;
use crate::weblogic::input::base_name;
use crate::weblogic::{FileLocation, InputError};

const MAX_BEANS: usize = 20_000;
/// Of parents, aliases and wrapped factories. A circle ends here too.
pub(super) const MAX_CHAIN: usize = 16;

pub(super) const JNDI_OBJECT: &str = "org.springframework.jndi.JndiObjectFactoryBean";
pub(super) const DEFAULT_CONTAINER: &str = "org.springframework.jms.listener.DefaultMessageListenerContainer";
pub(super) const SIMPLE_CONTAINER: &str = "org.springframework.jms.listener.SimpleMessageListenerContainer";

/// The attributes of `<jms:listener-container>` and `<jms:listener>`, as the properties that they set.
const LISTENER_TEXTS: &[(&str, &str)] = &[
    ("destination", "destinationName"),
    ("destination-type", "destinationType"),
    ("selector", "messageSelector"),
    ("subscription", "subscriptionName"),
    ("concurrency", "concurrency"),
    ("cache", "cacheLevelName"),
    ("acknowledge", "sessionAcknowledgeModeName"),
    ("client-id", "clientId"),
    ("receive-timeout", "receiveTimeout"),
    ("recovery-interval", "recoveryInterval"),
    ("auto-startup", "autoStartup"),
    ("prefetch", "maxMessagesPerTask"),
    ("response-destination", "responseDestination"),
];
const LISTENER_REFERENCES: &[(&str, &str)] = &[
    ("connection-factory", "connectionFactory"),
    ("destination-resolver", "destinationResolver"),
    ("transaction-manager", "transactionManager"),
    ("back-off", "backOff"),
];

#[derive(Clone)]
pub(super) enum BeanValue {
    Text(Rc<str>),
    Reference(Rc<str>),
    Inner(usize),
    /// A list, a map, or a text past the limit.
    Other,
}

#[derive(Clone)]
pub(super) struct BeanProperty {
    pub value: BeanValue,
    pub location: FileLocation,
}

pub(super) struct Bean {
    /// Its place among all.
    pub number: usize,
    pub name: Option<Rc<str>>,
    pub location: FileLocation,
    pub is_abstract: bool,
    class: Option<String>,
    parent: Option<String>,
    /// A constructor's arguments go by their positions too, from "0".
    properties: BTreeMap<String, BeanProperty>,
}

#[derive(Clone)]
enum Named {
    Bean(usize),
    Alias(String),
}

#[derive(Default)]
pub(super) struct Beans {
    pub all: Vec<Bean>,
    /// By a file, a folder or nothing, and the name. A later definition replaces an earlier one.
    names: BTreeMap<(Rc<str>, Rc<str>), Named>,
    /// What is about JMS and gives no client, with the reason.
    pub passed_over: Vec<(FileLocation, &'static str)>,
    /// The values that placeholder configurers hold themselves.
    pub defaults: Vec<Property>,
}

fn attribute<'a>(node: &'a XmlNode, key: &str) -> Option<&'a str> {
    let value = node.attributes.iter().find(|(own, _)| own == key).map(|(_, value)| value.trim());
    value.filter(|value| !value.is_empty() && value.len() <= MAX_VALUE_BYTES)
}

fn text(text: &str) -> BeanValue {
    if text.len() <= MAX_VALUE_BYTES { BeanValue::Text(text.into()) } else { BeanValue::Other }
}

fn each_node<'a>(node: &'a XmlNode, visit: &mut dyn FnMut(&'a XmlNode)) {
    visit(node);
    node.children.iter().for_each(|child| each_node(child, visit));
}

/// The names of the properties files that contexts ask for.
pub(super) fn wanted_files(contexts: &[ContextFile]) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for context in contexts {
        each_node(&context.root, &mut |node| {
            let texts = node.attributes.iter().map(|(_, value)| value).chain([&node.text]);
            let paths = texts.flat_map(|text| text.split([',', ':'])).map(str::trim);
            names.extend(paths.filter(|path| path.ends_with(".properties")).map(base_name));
        });
    }
    names
}

/// Where a name is looked for, from the nearest.
fn scopes(file: &Rc<str>) -> [Rc<str>; 3] {
    [file.clone(), format!("{}/", &file[..file.len() - base_name(file).len()]).into(), "".into()]
}

impl Beans {
    pub fn of(contexts: &[ContextFile], environment: &Environment) -> Result<Self, InputError> {
        let mut beans = Self::default();
        for ContextFile { location, root, .. } in contexts {
            let mut schemas = BTreeMap::new();
            each_node(root, &mut |node| {
                let declared =
                    node.attributes.iter().filter_map(|(key, uri)| Some((key.strip_prefix("xmlns:")?, schema(uri))));
                schemas.extend(declared);
            });
            let scopes = scopes(&location.file);
            BeanParser { beans: &mut beans, file: location, scopes, schemas, environment }.elements(root);
            if beans.all.len() > MAX_BEANS {
                let cause = format!("with it the Spring contexts have more beans than the limit of {MAX_BEANS}");
                return Err(InputError::new(&location.file, cause));
            }
        }
        Ok(beans)
    }

    /// A project may have several contexts that use one name, so the nearest definition counts.
    pub fn named(&self, name: &str, from: &FileLocation) -> Option<&Bean> {
        let (scopes, mut name) = (scopes(&from.file), Rc::<str>::from(name));
        for _ in 0..MAX_CHAIN {
            match scopes.iter().find_map(|scope| self.names.get(&(scope.clone(), name.clone())))? {
                &Named::Bean(index) => return self.all.get(index),
                Named::Alias(other) => name = (**other).into(),
            }
        }
        None
    }

    /// The bean, and then its parents.
    fn lineage<'a>(&'a self, bean: &'a Bean) -> impl Iterator<Item = &'a Bean> {
        std::iter::successors(Some(bean), |bean| self.named(bean.parent.as_ref()?, &bean.location)).take(MAX_CHAIN)
    }

    pub fn class<'a>(&'a self, bean: &'a Bean) -> Option<&'a str> {
        self.lineage(bean).find_map(|bean| bean.class.as_deref())
    }

    pub fn has_unknown_parent(&self, bean: &Bean) -> bool {
        self.lineage(bean).last().is_some_and(|oldest| oldest.parent.is_some())
    }

    pub fn property<'a>(&'a self, bean: &'a Bean, name: &str) -> Option<&'a BeanProperty> {
        self.lineage(bean).find_map(|bean| bean.properties.get(name))
    }

    /// With those that it inherits, even if it sets them anew.
    pub fn properties<'a>(&'a self, bean: &'a Bean) -> impl Iterator<Item = (&'a str, &'a BeanProperty)> {
        self.lineage(bean).flat_map(|bean| &bean.properties).map(|(name, property)| (&**name, property))
    }
}

/// The end of a namespace, such as `jms` or `integration/jms`.
fn schema(uri: &str) -> &str {
    uri.split_once("springframework.org/schema/").map_or(uri, |(_, schema)| schema).trim_end_matches('/')
}

struct BeanParser<'a> {
    beans: &'a mut Beans,
    file: &'a FileLocation,
    scopes: [Rc<str>; 3],
    /// By prefix.
    schemas: BTreeMap<&'a str, &'a str>,
    environment: &'a Environment,
}

impl BeanParser<'_> {
    /// A prefix that is not declared, as in a pasted piece, is taken for the usual one.
    fn schema_of<'a>(&'a self, prefix: &'a str) -> &'a str {
        self.schemas.get(prefix).copied().unwrap_or(prefix)
    }

    fn pass_over(&mut self, node: &XmlNode, reason: &'static str) {
        self.beans.passed_over.push((self.file.at(node.place), reason));
    }

    fn give_name(&mut self, name: &str, named: &Named) {
        self.beans.names.extend(self.scopes.iter().map(|scope| ((scope.clone(), name.into()), named.clone())));
    }

    fn elements(&mut self, beans: &XmlNode) {
        if attribute(beans, "profile").is_some_and(|profiles| !self.environment.is_active(profiles)) {
            return self.pass_over(beans, "These beans are for a profile that spring.profiles.active does not name");
        }
        for node in &beans.children {
            match (&*node.tag, attribute(node, "name"), attribute(node, "alias")) {
                ("beans", ..) => self.elements(node),
                ("alias", Some(name), Some(alias)) => self.give_name(alias, &Named::Alias(name.to_owned())),
                _ => drop(self.definition(node)),
            }
        }
    }

    fn definition(&mut self, node: &XmlNode) -> Option<usize> {
        let own = attribute(node, "xmlns").filter(|_| node.prefix.is_empty()).map(schema);
        let schema = own.unwrap_or_else(|| self.schema_of(&node.prefix)).to_owned();
        let (file, mut properties) = (self.file, BTreeMap::new());
        let mut set = |name: &str, key| {
            let value =
                attribute(node, key).map(|value| BeanProperty { value: text(value), location: file.at(node.place) });
            properties.extend(value.map(|value| (name.to_owned(), value)));
        };
        let class = match (&*schema, &*node.tag) {
            _ if self.beans.all.len() > MAX_BEANS => return None,
            (_, "bean") => {
                properties = self.bean_properties(node);
                attribute(node, "class")
            }
            ("jee", "jndi-lookup") => {
                set("jndiName", "jndi-name");
                Some(JNDI_OBJECT)
            }
            ("jms", "listener-container") => return self.listeners(node),
            (_, "queue" | "topic") if attribute(node, "physicalName").is_some() => {
                set("physicalName", "physicalName");
                Some(if node.tag == "topic" { "ActiveMQTopic" } else { "ActiveMQQueue" })
            }
            (_, "connectionFactory" | "xaConnectionFactory" | "jta-transaction-manager") => Some(&*node.tag),
            (schema, tag) => {
                match (schema, tag) {
                    ("jms", "annotation-driven") => self.pass_over(node, "The @JmsListener methods are in Java code"),
                    ("jms", _) => self.pass_over(node, "A resource adapter's listeners are not read"),
                    ("integration/jms", _) => self.pass_over(node, "Spring Integration's endpoints are not read"),
                    ("util", "properties") => self.take_defaults(node),
                    _ => {}
                }
                return None;
            }
        };
        if class.is_some_and(|class| class.ends_with("PlaceholderConfigurer")) {
            self.take_defaults(node);
        }
        Some(self.add(node, class, properties))
    }

    fn add(&mut self, node: &XmlNode, class: Option<&str>, properties: BTreeMap<String, BeanProperty>) -> usize {
        let others = attribute(node, "name").into_iter().flat_map(|names| names.split([',', ';', ' ']));
        let names: Vec<_> = attribute(node, "id").into_iter().chain(others).filter(|name| !name.is_empty()).collect();
        let index = self.beans.all.len();
        names.iter().for_each(|name| self.give_name(name, &Named::Bean(index)));
        self.beans.all.push(Bean {
            number: index,
            name: names.first().copied().or_else(|| attribute(node, "ref")).map(Into::into),
            location: self.file.at(node.place),
            is_abstract: attribute(node, "abstract") == Some("true"),
            class: class.map(str::to_owned),
            parent: attribute(node, "parent").map(str::to_owned),
            properties,
        });
        index
    }

    fn take_defaults(&mut self, node: &XmlNode) {
        each_node(node, &mut |inner| {
            let named = attribute(inner, "key").filter(|_| inner.tag == "prop");
            let property = named.and_then(|name| Property::new(name, inner.text.trim(), self.file.at(inner.place)));
            self.beans.defaults.extend(property);
        });
    }

    fn bean_properties(&mut self, node: &XmlNode) -> BTreeMap<String, BeanProperty> {
        let (mut properties, mut arguments, file) = (BTreeMap::new(), 0.., self.file);
        let mut set = |name: Option<String>, index: Option<&str>, is_argument: bool, value: BeanValue, place| {
            let position = is_argument.then(|| arguments.next()).flatten().map(|next: u32| next.to_string());
            for name in name.into_iter().chain(index.map(str::to_owned).or(position)) {
                properties.insert(name, BeanProperty { value: value.clone(), location: file.at(place) });
            }
        };
        for (key, value) in node.attributes.iter().filter(|(_, value)| value.len() <= MAX_VALUE_BYTES) {
            let Some((schema @ ("p" | "c"), name)) =
                key.split_once(':').map(|(prefix, name)| (self.schema_of(prefix), name))
            else {
                continue;
            };
            let (name, value) = match name.strip_suffix("-ref") {
                Some(name) => (name, BeanValue::Reference(value.trim().into())),
                None => (name, text(value)),
            };
            set(Some(camel_case(name)), name.strip_prefix('_'), schema == "c", value, node.place);
        }
        for child in node.children.iter().filter(|child| matches!(&*child.tag, "property" | "constructor-arg")) {
            let name = attribute(child, "name").map(camel_case);
            if let Some(value) = self.value(child) {
                set(name, attribute(child, "index"), child.tag != "property", value, child.place);
            }
        }
        properties
    }

    /// None for `<null/>`.
    fn value(&mut self, holder: &XmlNode) -> Option<BeanValue> {
        if let Some(name) = attribute(holder, "ref") {
            return Some(BeanValue::Reference(name.into()));
        }
        let Some(inner) = holder.children.iter().find(|child| child.tag != "description") else {
            return holder.attributes.iter().find(|(key, _)| key == "value").map(|(_, value)| text(value));
        };
        Some(match &*inner.tag {
            "null" => return None,
            "value" => text(&inner.text),
            "constant" => text(attribute(inner, "static-field")?),
            "ref" => {
                BeanValue::Reference(["bean", "local", "parent"].iter().find_map(|key| attribute(inner, key))?.into())
            }
            _ => self.definition(inner).map_or(BeanValue::Other, BeanValue::Inner),
        })
    }

    /// Each listener is a container of its own, as in Spring. None is the element's own bean.
    fn listeners(&mut self, container: &XmlNode) -> Option<usize> {
        let file = self.file;
        let take = |properties: &mut BTreeMap<String, BeanProperty>, node: &XmlNode| {
            let texts = LISTENER_TEXTS.iter().filter_map(|&(key, name)| Some((name, text(attribute(node, key)?))));
            let references = LISTENER_REFERENCES.iter();
            let references =
                references.filter_map(|&(key, name)| Some((name, BeanValue::Reference(attribute(node, key)?.into()))));
            let all = texts.chain(references);
            properties.extend(
                all.map(|(name, value)| (name.to_owned(), BeanProperty { value, location: file.at(node.place) })),
            );
        };
        let usual = BeanProperty {
            value: BeanValue::Reference("connectionFactory".into()),
            location: file.at(container.place),
        };
        let mut shared = BTreeMap::from([("connectionFactory".to_owned(), usual)]);
        take(&mut shared, container);
        let is_simple = attribute(container, "container-type").is_some_and(|kind| kind.starts_with("simple"));
        let room = (MAX_BEANS + 1).saturating_sub(self.beans.all.len());
        for listener in container.children.iter().filter(|child| child.tag == "listener").take(room) {
            let mut properties = shared.clone();
            take(&mut properties, listener);
            self.add(listener, Some(if is_simple { SIMPLE_CONTAINER } else { DEFAULT_CONTAINER }), properties);
        }
        if attribute(container, "factory-id").is_some() {
            self.pass_over(container, "The @JmsListener methods that use this factory are in Java code");
        }
        None
    }
}

/// `p:destination-name` and `DestinationName` both set `destinationName`.
fn camel_case(name: &str) -> String {
    let word = |(index, word): (usize, &str)| {
        let mut letters = word.chars();
        let first = letters.next().map(|it| if index == 0 { it.to_ascii_lowercase() } else { it.to_ascii_uppercase() });
        first.into_iter().chain(letters).collect::<String>()
    };
    name.split('-').enumerate().map(word).collect()
}
