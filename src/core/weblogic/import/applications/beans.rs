//! Message-driven beans, from ejb-jar.xml and weblogic-ejb-jar.xml (EJB-1 to EJB-5).

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::element::by_key;
use super::files::Descriptor;
use super::modules::ModuleNames;
use super::targets::Placer;
use super::threads::{Threads, WorkManagers};
use super::{Application, Deployments, EjbModule, is_same_name};
use crate::document::xml::XmlNode;
use crate::domain::catalog::application::OF_CLIENT;
use crate::domain::catalog::client as attr;
use crate::domain::{Attribute, Attributes, Kind, ResourceKey, Type, with_application_name};
use crate::scenario::file::GapKind;
use crate::weblogic::credentials::{is_secret_name, scrub};
use crate::weblogic::import::Reader;
use crate::weblogic::note::listed;
use crate::weblogic::{FileLocation, ImportNoteKind};

const ADAPTER: &str = "resource-adapter-jndi-name";
const CONTEXT_FACTORY: &str = "initial-context-factory";
const WEBLOGIC_CONTEXT: &str = "weblogic.jndi.WLInitialContextFactory";

/// The children of `message-driven-descriptor` in their order (EJB-3), each with its attribute if it is modelled.
#[rustfmt::skip]
const ELEMENTS: &[(&str, Option<&Attribute>)] = &[
    ("pool", None),
    (ADAPTER, None),
    ("destination-jndi-name", Some(&attr::DESTINATION)),
    (CONTEXT_FACTORY, None),
    ("provider-url", Some(&attr::PROVIDER_URL)),
    ("connection-factory-jndi-name", Some(&attr::MDB_FACTORY)),
    ("destination-resource-link", Some(&attr::DESTINATION)),
    ("connection-factory-resource-link", Some(&attr::MDB_FACTORY)),
    ("jms-polling-interval-seconds", Some(&attr::POLLING_INTERVAL)),
    ("jms-client-id", Some(&attr::JMS_CLIENT_ID)),
    ("generate-unique-jms-client-id", None),
    ("durable-subscription-deletion", Some(&attr::SUBSCRIPTION_DELETION)),
    ("max-messages-in-transaction", Some(&attr::MAX_MESSAGES_IN_TRANSACTION)),
    ("distributed-destination-connection", Some(&attr::DESTINATION_CONNECTION)),
    ("init-suspend-seconds", Some(&attr::INIT_SUSPEND)),
    ("max-suspend-seconds", Some(&attr::MAX_SUSPEND)),
];

/// The activation properties that are not simply one of those elements without its hyphens.
const PROPERTIES: &[(&str, &Attribute)] = &[
    ("destinationLookup", &attr::DESTINATION),
    ("connectionFactoryLookup", &attr::MDB_FACTORY),
    ("clientId", &attr::JMS_CLIENT_ID),
    ("destinationType", &attr::DESTINATION_TYPE),
    ("acknowledgeMode", &attr::MDB_ACKNOWLEDGE_MODE),
    ("messageSelector", &attr::SELECTOR),
    ("subscriptionDurability", &attr::DURABILITY),
    ("subscriptionName", &attr::SUBSCRIPTION_NAME),
    ("topicMessagesDistributionMode", &attr::DISTRIBUTION_MODE),
];

/// Within `message-driven`. EJB 2.0 has elements where later releases have activation properties.
const STANDARD_ELEMENTS: &[(&str, &Attribute)] = &[
    ("mapped-name", &attr::DESTINATION),
    ("message-selector", &attr::SELECTOR),
    ("acknowledge-mode", &attr::MDB_ACKNOWLEDGE_MODE),
    ("message-destination-type", &attr::DESTINATION_TYPE),
    ("message-driven-destination/destination-type", &attr::DESTINATION_TYPE),
    ("message-driven-destination/subscription-durability", &attr::DURABILITY),
];

fn is_property(name: &str, element: &str) -> bool {
    element.replace('-', "").eq_ignore_ascii_case(name)
}

fn property_attribute(name: &str) -> Option<&'static Attribute> {
    let own = PROPERTIES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, attribute)| attribute);
    own.or_else(|| ELEMENTS.iter().find(|(element, _)| is_property(name, element))?.1)
}

/// Whether an element or an activation property of this name goes into a bean. None of them is a credential.
pub(super) fn is_modelled(name: &str) -> bool {
    let is_standard = STANDARD_ELEMENTS.iter().any(|(path, _)| path.rsplit('/').next() == Some(name));
    is_standard
        || property_attribute(&name.replace('-', "")).is_some()
        || [ADAPTER, "dispatch-policy", "max-threads-constraint-name", "trans-attribute", "transaction-type"]
            .contains(&name)
}

fn declared(root: Option<&XmlNode>) -> IndexMap<&str, &XmlNode> {
    let lists = root.into_iter().flat_map(|root| root.all("enterprise-beans"));
    by_key(lists.flat_map(|list| list.all("message-driven")), "ejb-name")
}

fn described(root: Option<&XmlNode>) -> IndexMap<&str, &XmlNode> {
    by_key(root.into_iter().flat_map(|root| root.all("weblogic-enterprise-bean")), "ejb-name")
}

impl EjbModule {
    /// Of its message-driven beans. One that is declared by annotation shows only in weblogic-ejb-jar.xml.
    pub(super) fn bean_names(&self) -> IndexSet<&str> {
        let [standard, weblogic] = self.roots();
        let annotated =
            described(weblogic).into_iter().filter(|(_, it)| it.find("message-driven-descriptor").is_some());
        declared(standard).into_keys().chain(annotated.map(|(name, _)| name)).collect()
    }

    /// Those with a work manager, of which no file tells the kind.
    pub(super) fn unclear_beans(&self) -> Vec<&str> {
        let [standard, weblogic] = self.roots();
        let lists = standard.into_iter().flat_map(|root| root.all("enterprise-beans"));
        let known = by_key(lists.flat_map(|list| &list.children), "ejb-name");
        let tells_kind = |it: &XmlNode| {
            it.tag.ends_with("jndi-name") || (it.tag.ends_with("-descriptor") && it.tag != "transaction-descriptor")
        };
        let is_unclear = |name: &str, bean: &XmlNode| {
            !known.contains_key(name) && bean.find("dispatch-policy").is_some() && !bean.children.iter().any(tells_kind)
        };
        described(weblogic).into_iter().filter(|(name, bean)| is_unclear(name, bean)).map(|(name, _)| name).collect()
    }

    /// By bean, the transaction attribute of `onMessage`. One for that method counts before one for all.
    fn transaction_attributes(&self) -> BTreeMap<&str, (bool, &str)> {
        let assemblies = self.standard.iter().flat_map(|it| it.root.all("assembly-descriptor"));
        let mut found = BTreeMap::<&str, (bool, &str)>::new();
        for transaction in assemblies.flat_map(|assembly| assembly.all("container-transaction")) {
            let Some(attribute) = transaction.value("trans-attribute") else { continue };
            for method in transaction.all("method") {
                if let (Some(bean), Some(name @ ("*" | "onMessage"))) =
                    (method.value("ejb-name"), method.value("method-name"))
                    && found.get(bean).is_none_or(|&(is_exact, _)| !is_exact)
                {
                    found.insert(bean, (name != "*", attribute));
                }
            }
        }
        found
    }
}

/// What the beans of one application share.
#[derive(Clone, Copy)]
pub(super) struct Home<'a> {
    pub name: &'a str,
    pub links: &'a ModuleNames,
    pub deployments: &'a Deployments,
    pub placer: &'a Placer,
}

pub(super) fn read(application: &Application, home: Home, reader: &mut Reader) {
    for module in &application.ejb_modules {
        let (names, [standard, weblogic]) = (module.bean_names(), module.roots());
        if names.is_empty() {
            continue;
        }
        let mut parts = application.deployment.iter().flat_map(|deployment| &deployment.own.parts);
        let part = parts.find(|(name, _)| is_same_name(name, &module.root)).map(|(_, part)| part);
        let of_application = application.descriptor.as_ref().map(|descriptor| &descriptor.root);
        let linked = weblogic.into_iter().flat_map(|root| root.all("message-destination-descriptor"));
        let files = ModuleReader {
            module,
            home,
            targets: home.placer.deployed(application, part, reader),
            declared: declared(standard),
            described: described(weblogic),
            linked: by_key(linked, "message-destination-name"),
            transactions: module.transaction_attributes(),
            managers: WorkManagers::new(weblogic, of_application, home.deployments),
        };
        names.into_iter().for_each(|name| files.bean(name, reader));
    }
}

struct ModuleReader<'a> {
    module: &'a EjbModule,
    home: Home<'a>,
    targets: Vec<String>,
    declared: IndexMap<&'a str, &'a XmlNode>,
    described: IndexMap<&'a str, &'a XmlNode>,
    /// What a `message-destination-link` can name.
    linked: IndexMap<&'a str, &'a XmlNode>,
    transactions: BTreeMap<&'a str, (bool, &'a str)>,
    managers: WorkManagers<'a>,
}

/// One bean's settings as they are written. A later one replaces an earlier.
#[derive(Default)]
struct Settings<'a> {
    given: IndexMap<&'static str, (&'static Attribute, &'a str, FileLocation)>,
    unmodelled: IndexSet<String>,
    credentials: usize,
    has_adapter: bool,
}

impl<'a> Settings<'a> {
    fn set(&mut self, attribute: &'static Attribute, file: &Descriptor, element: Option<&'a XmlNode>) {
        if let Some((element, text)) = element.and_then(|element| Some((element, element.own_text()?))) {
            self.given.insert(attribute.name, (attribute, text, file.at(element)));
        }
    }

    /// `name` is that of an element or of an activation property.
    fn set_named(&mut self, name: &str, file: &Descriptor, element: &'a XmlNode) {
        let letters = name.replace('-', "");
        match property_attribute(&letters) {
            Some(attribute) => self.set(attribute, file, Some(element)),
            None if is_property(&letters, ADAPTER) => self.has_adapter |= element.own_text().is_some(),
            None if is_property(&letters, CONTEXT_FACTORY)
                && element.own_text().is_none_or(|it| it == WEBLOGIC_CONTEXT) => {}
            None if is_secret_name(name) => self.credentials += 1,
            None => drop(self.unmodelled.insert(name.chars().take(60).collect())),
        }
    }
}

impl<'a> ModuleReader<'a> {
    fn bean(&self, name: &str, reader: &mut Reader) {
        let declared = self.module.standard.as_ref().zip(self.declared.get(name).copied());
        let described = self.module.weblogic.as_ref().zip(self.described.get(name).copied());
        let location = declared.or(described).map(|(file, element)| file.at(element));
        let settings = self.settings(name, declared, described);
        reader.credentials += settings.credentials;
        let descriptor = described.and_then(|(file, it)| Some((file, it.find("message-driven-descriptor")?)));
        if descriptor.is_some_and(|(file, descriptor)| !is_consistent(name, file, descriptor, reader)) {
            return;
        }
        let is_jms = declared
            .and_then(|(_, it)| it.value("messaging-type"))
            .is_none_or(|it| it.ends_with("jms.MessageListener"));
        if settings.has_adapter || !is_jms {
            let text = format!("The bean {name} is left out: it takes its messages from a resource adapter.");
            return reader.note(ImportNoteKind::NotModelled, location, text);
        } else if !settings.given.contains_key(attr::DESTINATION.name) {
            let text = format!(
                "The bean {name} is incomplete, and left out: no file names its destination, and annotations are not read. Give it a destination-jndi-name."
            );
            return reader.note(ImportNoteKind::Problem, location, text);
        }

        let key = reader.free_key(Kind::Mdb, name, self.home.name);
        let mut values = Attributes::default();
        for (attribute, text, at) in settings.given.into_values() {
            let text = self.spelled(attribute, &reader.variables.fill(text, true), reader);
            match attribute.normalize(&text.into()) {
                Ok(value) => values.set(attribute, value),
                Err(cause) => {
                    let text = format!("In {key}, {cause}. It is left out.");
                    reader.gap(GapKind::Unread, Some(at.clone()), (key.clone(), Some(attribute.name)), text);
                }
            }
            reader.locations.insert((key.clone(), attribute.name), at);
        }
        let mut assumptions = Vec::new();
        assumptions.extend(self.transaction(name, declared.map(|(_, element)| element), &mut values));
        assumptions.extend(self.threads(described.and_then(|(_, it)| it.value("dispatch-policy")), &mut values));
        assumptions.extend(self.place(&mut values));
        keep_subscription_names(&key, name, &mut values);
        for text in assumptions {
            reader.note(ImportNoteKind::Assumed, location.clone(), format!("For the bean {}, {text}.", key.name));
        }
        if !settings.unmodelled.is_empty() {
            let text = format!("Of the bean {}: {}.", key.name, listed(&Vec::from_iter(settings.unmodelled)));
            reader.gap(GapKind::NotModelled, location.clone(), (key.clone(), None), text);
        }
        reader.put(&key, values.with(&OF_CLIENT, self.home.name), location);
    }

    /// EJB-2: ejb-jar.xml, then weblogic-ejb-jar.xml, then what a plan has changed in the former.
    fn settings(
        &self,
        name: &str,
        declared: Option<(&Descriptor, &'a XmlNode)>,
        described: Option<(&Descriptor, &'a XmlNode)>,
    ) -> Settings<'a> {
        let (mut settings, mut planned) = (Settings::default(), Vec::new());
        if let Some((file, bean)) = declared {
            STANDARD_ELEMENTS.iter().for_each(|&(path, attribute)| settings.set(attribute, file, bean.find(path)));
            let link =
                bean.value("message-destination-link").and_then(|link| self.linked.get(link.rsplit('#').next()?));
            if let Some((file, &linked)) = self.module.weblogic.as_ref().zip(link) {
                let elements = linked.children.iter().filter(|it| it.tag != "message-destination-name");
                elements.for_each(|element| settings.set_named(&element.tag, file, element));
            }
            for property in bean.all("activation-config").flat_map(|it| it.all("activation-config-property")) {
                let value = property.find("activation-config-property-value");
                let Some((property, value)) = property.value("activation-config-property-name").zip(value) else {
                    continue;
                };
                if self.module.planned.contains(&(name.to_owned(), property.to_lowercase())) {
                    planned.push((property, file, value));
                } else {
                    settings.set_named(property, file, value);
                }
            }
        }
        if let Some((file, bean)) = described {
            settings.set(&attr::MAX_BEANS, file, bean.find("message-driven-descriptor/pool/max-beans-in-free-pool"));
            // 0 is the domain's default.
            let timeout =
                bean.find("transaction-descriptor/trans-timeout-seconds").filter(|it| it.own_text() != Some("0"));
            settings.set(&attr::TRANSACTION_TIMEOUT, file, timeout);
            let elements = bean.all("message-driven-descriptor").flat_map(|descriptor| &descriptor.children);
            elements.filter(|it| it.tag != "pool").for_each(|element| settings.set_named(&element.tag, file, element));
        }
        planned.into_iter().for_each(|(property, file, value)| settings.set_named(property, file, value));
        settings
    }

    /// A descriptor's value as a scenario has it.
    fn spelled(&self, attribute: &Attribute, text: &str, reader: &mut Reader) -> String {
        match (attribute.ty, text) {
            (Type::Flag, "0" | "1") => (text == "1").to_string(),
            (Type::DestinationName | Type::FactoryName, _) => {
                let linked = text.split_once('#').and_then(|(module, name)| Some((self.home.links.get(module)?, name)));
                linked.map_or_else(
                    || with_application_name(text, self.home.name),
                    |(module, name)| format!("{module}#{name}"),
                )
            }
            _ if *attribute == attr::DESTINATION_TYPE => text.rsplit('.').next().unwrap_or(text).to_owned(),
            _ if *attribute == attr::MDB_ACKNOWLEDGE_MODE => text.to_lowercase().replace("acknowledge", ""),
            _ if *attribute == attr::SELECTOR => text.lines().map(str::trim).collect::<Vec<_>>().join(" "),
            _ if *attribute == attr::PROVIDER_URL => {
                reader.credentials += usize::from(scrub(text) != text);
                scrub(text)
            }
            _ => text.to_owned(),
        }
    }

    /// EJB-5. These three give what they assume.
    fn transaction(&self, name: &str, declared: Option<&XmlNode>, values: &mut Attributes) -> Option<String> {
        let is_managed =
            declared.and_then(|bean| bean.value("transaction-type")).map(|it| it.eq_ignore_ascii_case("Container"));
        let attribute = self.transactions.get(name).map(|&(_, attribute)| attribute);
        if is_managed.unwrap_or(attribute.is_some()) {
            values.set(&attr::MDB_ACKNOWLEDGE_MODE, None::<bool>);
            let is_required = attribute.is_some_and(|attribute| attribute.eq_ignore_ascii_case("Required"));
            values.set(&attr::CONTAINER_TRANSACTION, is_required.then_some(true));
        }
        let text = "no file gives a trans-attribute, so it has no container transaction; set containerTransaction if its code has one";
        (is_managed != Some(false) && attribute.is_none()).then(|| text.to_owned())
    }

    fn threads(&self, policy: Option<&str>, values: &mut Attributes) -> Option<String> {
        let unknown = match self.managers.threads(policy?) {
            Threads::Unconstrained => return None,
            Threads::Unknown(what) => what,
            Threads::AtMost(count) => match count.parse::<i64>() {
                Ok(count @ 1..) => {
                    values.set(&attr::MAX_THREADS, count.min(attr::MOST_THREADS));
                    return None;
                }
                _ => "a number of threads for its work manager".to_owned(),
            },
        };
        Some(format!("no file gives {unknown}, so it has the threads of the default work manager"))
    }

    fn place(&self, values: &mut Attributes) -> Option<String> {
        if !self.targets.is_empty() {
            values.set(&attr::MDB_TARGETS, &self.targets[..]);
            return None;
        }
        let placer = self.home.placer;
        let (targets, why) = match placer.home_of(values.text(&attr::DESTINATION)?) {
            Some(home) => (home.clone(), ", where its destination is"),
            None => (vec![placer.usual.clone()?], ""),
        };
        let text = format!("the files do not say where it runs, so it runs on {}{why}", listed(&targets));
        values.set(&attr::MDB_TARGETS, targets);
        Some(text)
    }
}

/// A bean that had to take another name subscribes under its own all the same (EJB-6).
fn keep_subscription_names(key: &ResourceKey, name: &str, values: &mut Attributes) {
    if *key.name != *name && !values.is(&attr::DESTINATION_TYPE, "Queue") {
        let own = Attributes::default().with(&attr::JMS_CLIENT_ID, (!values.has(&attr::MDB_FACTORY)).then_some(name));
        let is_plain = name.chars().all(char::is_alphanumeric);
        *values = values.over(&own.with(&attr::SUBSCRIPTION_NAME, is_plain.then_some(name)));
    }
}

/// EJB-3. False if WebLogic could not tell where the bean listens.
fn is_consistent(bean: &str, file: &Descriptor, descriptor: &XmlNode, reader: &mut Reader) -> bool {
    let has = |tags: &[&str]| tags.iter().any(|tag| descriptor.value(tag).is_some());
    let ways = [
        has(&[ADAPTER]),
        has(&["destination-jndi-name", "connection-factory-jndi-name"]),
        has(&["destination-resource-link", "connection-factory-resource-link"]),
    ];
    if ways.iter().filter(|&&is_used| is_used).count() > 1 {
        let text = format!(
            "The bean {bean} is left out: it may have a resource adapter, or JNDI names, or resource links, but never two of these (EJB-3)."
        );
        reader.note(ImportNoteKind::Problem, Some(file.at(descriptor)), text);
        return false;
    }
    // What a plan has added has its parent's place, and is in no order.
    let written = descriptor.children.iter().filter(|element| element.place != descriptor.place);
    let ranked: Vec<_> =
        written.filter_map(|it| Some((ELEMENTS.iter().position(|(tag, _)| *tag == it.tag)?, it))).collect();
    if let Some([(_, early), (_, late)]) = ranked.windows(2).find(|pair| pair[0].0 > pair[1].0) {
        let text = format!(
            "In the bean {bean}, WebLogic's schema wants {} before {} (EJB-3). Both are read.",
            late.tag, early.tag
        );
        reader.note(ImportNoteKind::Problem, Some(file.at(late)), text);
    }
    true
}
