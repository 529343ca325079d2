//! The templates and listener containers among the beans of XML contexts.

use std::collections::BTreeMap;

use super::ContextFile;
use super::beans::{
    Bean, BeanProperty, BeanValue, Beans, DEFAULT_CONTAINER, JNDI_OBJECT, MAX_CHAIN, SIMPLE_CONTAINER, wanted_files,
};
use super::client::{ACKNOWLEDGE_MODES, ClientDraft, Clients, DELIVERY_MODES, Given};
use super::properties::{Environment, PropertyFile};
use crate::domain::catalog::{client, spring};
use crate::domain::spring::Concurrency;
use crate::domain::{Attribute, Kind};
use crate::sort::OrderBy;
use crate::weblogic::ImportNoteKind::{Assumed, NotModelled, Problem, Read};
use crate::weblogic::InputError;

const CACHE_LEVELS: &[(&str, &str, &str)] = &[
    ("none", "0", "None"),
    ("connection", "1", "Connection"),
    ("session", "2", "Session"),
    ("consumer", "3", "Consumer"),
];
/// They change what a client does, and the sandbox leaves them out.
const NOT_MODELLED: &[&str] = &[
    "maxMessagesPerTask",
    "idleConsumerLimit",
    "idleTaskExecutionLimit",
    "idleReceivesPerTaskLimit",
    "backOff",
    "transactionTimeout",
    "responseDestination",
    "acceptMessagesWhileStopping",
    "qosSettings",
];
/// Where the destinations of other providers have their names.
const DESTINATION_NAMES: &[&str] = &["physicalName", "baseQueueName", "baseTopicName", "name", "0"];
/// Of one bean, in the search for its template and its destination.
const MOST_PROPERTIES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Template,
    /// It wraps a template, or makes a plain one.
    MessagingTemplate,
    Container,
    SimpleContainer,
    /// Java code or another framework makes its clients.
    Unfollowed(&'static str),
    Other,
}

impl Role {
    fn of(class: &str) -> Self {
        match class.trim_end_matches("102") {
            "org.springframework.jms.core.JmsTemplate" => Self::Template,
            "org.springframework.jms.core.JmsMessagingTemplate" => Self::MessagingTemplate,
            DEFAULT_CONTAINER => Self::Container,
            SIMPLE_CONTAINER => Self::SimpleContainer,
            _ if class.ends_with("JmsListenerContainerFactory") => {
                Self::Unfollowed("The @JmsListener methods that use this factory are in Java code")
            }
            _ if class.starts_with("org.apache.camel.component.jms.") => {
                Self::Unfollowed("Camel's routes are not read")
            }
            _ if class.contains(".jms.remoting.") || class.ends_with("JmsMessageEndpointManager") => {
                Self::Unfollowed("This kind of JMS client is not read")
            }
            _ if !class.starts_with("org.springframework.")
                && (class.ends_with("JmsTemplate") || class.ends_with("MessageListenerContainer")) =>
            {
                Self::Unfollowed("What this class of your own does is in Java code")
            }
            _ => Self::Other,
        }
    }
}

/// How the wrappers around a factory share its connections.
#[derive(Clone, Copy)]
enum Sharing<'a> {
    Single(&'a Bean),
    Caching(&'a Bean),
}

struct ContextReader<'a, 'b> {
    beans: &'a Beans,
    environment: &'a Environment,
    clients: &'a mut Clients<'b>,
}

pub(super) fn read(
    contexts: &[ContextFile],
    properties: &[PropertyFile],
    clients: &mut Clients,
) -> Result<(), InputError> {
    if !contexts.iter().any(|context| context.is_about_jms) {
        return Ok(());
    }
    let (wanted, mut files) = (wanted_files(contexts), Vec::from_iter(properties));
    files.order_by_key(|file| (wanted.contains(file.name()), file.rank()));
    let mut environment = Environment::of(&files);
    let mut beans = Beans::of(contexts, &environment)?;
    beans.defaults.drain(..).rev().for_each(|property| environment.set_default(property));
    contexts.iter().for_each(|context| clients.note(Read, &context.location, "A Spring context."));
    beans.passed_over.iter().for_each(|(location, reason)| clients.note(NotModelled, location, format!("{reason}.")));
    ContextReader { beans: &beans, environment: &environment, clients }.read()
}

impl<'a> ContextReader<'a, '_> {
    fn role(&self, bean: &Bean) -> Role {
        self.beans.class(bean).map_or(Role::Other, Role::of)
    }

    fn read(&mut self) -> Result<(), InputError> {
        let beans = self.beans;
        let concrete = || beans.all.iter().filter(|bean| !bean.is_abstract);
        let mut users = BTreeMap::<_, Vec<_>>::new();
        for user in concrete() {
            if let Some((template, destination)) = self.use_of_template(user) {
                users.entry(template.number).or_default().push((user, destination));
            }
        }
        for bean in concrete() {
            match self.role(bean) {
                Role::MessagingTemplate if self.first(bean, &["connectionFactory"]).is_none() => {}
                Role::Template | Role::MessagingTemplate => {
                    let own = self.first(bean, &["defaultDestination", "defaultDestinationName"]);
                    let users = users.remove(&bean.number).unwrap_or_default();
                    if own.is_some() || users.is_empty() {
                        self.template(bean, bean, own)?;
                    }
                    users
                        .into_iter()
                        .try_for_each(|(user, destination)| self.template(bean, user, Some(destination)))?;
                }
                role @ (Role::Container | Role::SimpleContainer) => {
                    self.container(bean, role == Role::SimpleContainer)?
                }
                Role::Unfollowed(reason) => self.clients.note(NotModelled, &bean.location, format!("{reason}.")),
                Role::Other
                    if beans.has_unknown_parent(bean)
                        && self.first(bean, &["messageListener", "connectionFactory"]).is_some() =>
                {
                    self.clients.note(
                        Problem,
                        &bean.location,
                        "The parent of this bean is in none of the files, so it is left out.",
                    )
                }
                Role::Other => {}
            }
        }
        Ok(())
    }

    /// For a bean of the application that is given a template and just one destination.
    fn use_of_template(&self, user: &'a Bean) -> Option<(&'a Bean, &'a BeanProperty)> {
        let properties = || self.beans.properties(user).take(MOST_PROPERTIES);
        let is_template = |bean: &&Bean| matches!(self.role(bean), Role::Template | Role::MessagingTemplate);
        let template = properties()
            .filter_map(|(_, it)| self.target(it))
            .find(is_template)
            .filter(|_| self.role(user) == Role::Other)?;
        let mut destinations = properties().filter(|(name, _)| {
            let name = name.to_ascii_lowercase();
            ["destination", "queue", "topic"].iter().any(|word| name.trim_end_matches("name").ends_with(word))
        });
        Some((template, destinations.next().filter(|_| destinations.next().is_none())?.1))
    }

    fn first(&self, bean: &'a Bean, names: &[&str]) -> Option<&'a BeanProperty> {
        names.iter().find_map(|name| self.beans.property(bean, name))
    }

    fn target(&self, property: &BeanProperty) -> Option<&'a Bean> {
        match &property.value {
            BeanValue::Reference(name) => self.beans.named(&self.environment.fill(name).text, &property.location),
            &BeanValue::Inner(index) => self.beans.all.get(index),
            BeanValue::Text(_) | BeanValue::Other => None,
        }
    }

    fn text_of(&mut self, property: &BeanProperty) -> Option<Given> {
        let BeanValue::Text(text) = &property.value else { return None };
        Some(self.clients.fill(self.environment, text, &property.location))
    }

    fn text(&mut self, bean: &'a Bean, names: &[&str]) -> Option<Given> {
        let property = self.first(bean, names)?;
        self.text_of(property).or_else(|| {
            self.clients.note(Problem, &property.location, "This value is no plain text, so it is left out.");
            None
        })
    }

    fn flag(&mut self, bean: &'a Bean, name: &str) -> Option<bool> {
        let given = self.text(bean, &[name])?;
        if given.is_unknown() {
            self.clients.note(
                Problem,
                &given.location,
                format!("The files do not say what {name} is, so it is left out."),
            );
        }
        (!given.is_unknown()).then(|| given.is_true())
    }

    fn is_on(&mut self, bean: &'a Bean, name: &str) -> bool {
        self.flag(bean, name) == Some(true)
    }

    fn copy(&mut self, draft: &mut ClientDraft, attribute: &Attribute, bean: &'a Bean, names: &[&str]) {
        let given = self.text(bean, names);
        self.clients.set(draft, attribute, given);
    }

    /// The bean that a property names, or a note that there is none.
    fn follow(&mut self, draft: &ClientDraft, what: &str, property: &BeanProperty) -> Option<&'a Bean> {
        self.target(property).or_else(|| {
            let text = format!("The {what} of {} is a bean that none of the files defines.", draft.key);
            self.clients.note(Problem, &property.location, text);
            None
        })
    }

    /// Through its wrappers to its JNDI name. Without one, the client has WebLogic's default factory.
    fn factory(&mut self, draft: &mut ClientDraft, client: &'a Bean) -> Option<Sharing<'a>> {
        let (mut holder, mut sharing) = (client, None);
        for _ in 0..MAX_CHAIN {
            let Some(property) = self.first(holder, &["connectionFactory", "targetConnectionFactory", "0"]) else {
                let text =
                    format!("The {} is given no connection factory, so it has WebLogic's default one.", draft.key);
                self.clients.note(Assumed, &holder.location, text);
                break;
            };
            let Some(factory) = self.follow(draft, "connection factory", property) else { break };
            let class = self.beans.class(factory).unwrap_or_default();
            let is_wrapper = self.first(factory, &["connectionFactory", "targetConnectionFactory"]).is_some();
            if class == JNDI_OBJECT {
                let elsewhere = ["jndiTemplate", "jndiEnvironment", "environment", "environmentRef"];
                if self.first(factory, &elsewhere).is_some() {
                    let text =
                        format!("The {} looks its names up in this domain, whatever its provider URL.", draft.key);
                    self.clients.note(Assumed, &factory.location, text);
                }
                self.text(factory, &["jndiName"])
                    .iter()
                    .for_each(|name| self.clients.set_jndi_name(draft, &client::FACTORY, name));
                break;
            } else if class.contains("SingleConnectionFactory") && !self.is_on(factory, "reconnectOnException") {
                sharing.get_or_insert(Sharing::Single(factory));
            } else if ["CachingConnectionFactory", "SingleConnectionFactory", "Pool"]
                .iter()
                .any(|name| class.contains(name))
            {
                sharing.get_or_insert(Sharing::Caching(factory));
            } else if !is_wrapper {
                let text = format!(
                    "The connection factory of {} does not come from JNDI. WebLogic's default one takes its place.",
                    draft.key
                );
                self.clients.note(Assumed, &factory.location, text);
                break;
            }
            holder = factory;
        }
        if let Some(Sharing::Single(wrapper) | Sharing::Caching(wrapper)) = sharing {
            self.copy(draft, &client::CLIENT_ID, wrapper, &["clientId"]);
        }
        sharing
    }

    fn destination(&mut self, draft: &mut ClientDraft, client: &'a Bean, property: &BeanProperty) {
        draft.is_on_topic |= self.is_on(client, "pubSubDomain");
        if let Some(name) = self.text_of(property) {
            let resolver = self.first(client, &["destinationResolver"]).and_then(|it| self.target(it));
            return match resolver.and_then(|it| self.beans.class(it)).is_some_and(|class| class.contains("Jndi")) {
                true => self.clients.set_jndi_name(draft, &client::DESTINATION, &name),
                false => self.clients.set_created_destination(draft, &name),
            };
        }
        let Some(destination) = self.follow(draft, "destination", property) else { return };
        let class = self.beans.class(destination).unwrap_or_default();
        let Some(name) = self.text(destination, if class == JNDI_OBJECT { &["jndiName"] } else { DESTINATION_NAMES })
        else {
            return;
        };
        if class != JNDI_OBJECT {
            draft.is_on_topic = class.contains("Topic");
            let text =
                format!("The destination of {} does not come from JNDI. Its name is taken for a JNDI name.", draft.key);
            self.clients.note(Assumed, &destination.location, text);
        }
        self.clients.set_jndi_name(draft, &client::DESTINATION, &name);
    }

    fn draft(&mut self, kind: Kind, named: &Bean, usual_name: &str, bean: &'a Bean) -> Result<ClientDraft, InputError> {
        let draft = self.clients.draft(kind, named.name.as_deref().unwrap_or(usual_name), &named.location)?;
        for (name, property) in NOT_MODELLED.iter().filter_map(|&name| Some((name, self.beans.property(bean, name)?))) {
            self.clients.note(NotModelled, &property.location, format!("The {name} of {}.", draft.key));
        }
        if self.beans.has_unknown_parent(bean) {
            self.clients.note(
                Problem,
                &bean.location,
                format!("The parent bean of {} is in none of the files.", draft.key),
            );
        }
        Ok(draft)
    }

    /// `user` is the bean that names the destination.
    fn template(
        &mut self,
        bean: &'a Bean,
        user: &'a Bean,
        destination: Option<&BeanProperty>,
    ) -> Result<(), InputError> {
        let class = self.beans.class(user).and_then(|class| class.rsplit('.').next()).unwrap_or_default();
        let receives = ["Consumer", "Receiver", "Subscriber"].iter().any(|word| class.contains(word));
        let mut draft = self.draft(if receives { Kind::Consumer } else { Kind::Producer }, user, "template", bean)?;
        let Some(destination) = destination else {
            self.clients.add(draft);
            return Ok(());
        };
        if bean.number != user.number {
            let verb = if receives { "receive" } else { "send" };
            let text =
                format!("The {} is given a template and a destination, and is taken to {verb} there.", draft.key);
            self.clients.note(Assumed, &user.location, text);
        }
        self.destination(&mut draft, bean, destination);
        let sharing = self.factory(&mut draft, bean);
        if receives {
            draft.values.set(&client::RECEIVE_WITH, "JmsTemplate");
            self.acknowledgement(&mut draft, bean);
            let timeout = self.text(bean, &["receiveTimeout"]);
            self.clients.set_receive_timeout(&mut draft, timeout);
            self.clients.add(draft);
            return Ok(());
        }
        let style = match sharing {
            None => "JmsTemplate",
            Some(Sharing::Single(_)) => "SingleConnectionJmsTemplate",
            Some(Sharing::Caching(wrapper)) => {
                self.copy(&mut draft, &spring::SESSION_CACHE_SIZE, wrapper, &["sessionCacheSize"]);
                "CachingJmsTemplate"
            }
        };
        draft.values.set(&spring::SEND_WITH, style);
        for attribute in [&spring::EXPLICIT_QOS, &spring::SESSION_TRANSACTED] {
            draft.values.set(attribute, self.flag(bean, attribute.name));
        }
        let persistent =
            self.flag(bean, "deliveryPersistent").map(|is| if is { "Persistent" } else { "Non-Persistent" });
        draft.values.set(&client::DELIVERY_MODE, persistent);
        let mode = self.text(bean, &["deliveryMode"]);
        self.clients.choose(&mut draft, &client::DELIVERY_MODE, mode, DELIVERY_MODES);
        self.copy(&mut draft, &client::PRIORITY, bean, &["priority"]);
        self.copy(&mut draft, &client::TIME_TO_LIVE, bean, &["timeToLive"]);
        self.copy(&mut draft, &client::TIME_TO_DELIVER, bean, &["deliveryDelay"]);
        self.clients.add(draft);
        Ok(())
    }

    fn container(&mut self, bean: &'a Bean, is_simple: bool) -> Result<(), InputError> {
        let mut draft = self.draft(Kind::Consumer, bean, "listener", bean)?;
        if let Some(destination) = self.first(bean, &["destination", "destinationName"]) {
            self.destination(&mut draft, bean, destination);
        }
        if self.factory(&mut draft, bean).is_some() {
            let text = format!("The {} runs as on a plain factory, with a connection of its own (SPR-12).", draft.key);
            self.clients.note(Assumed, &bean.location, text);
        }
        self.copy(&mut draft, &client::SELECTOR, bean, &["messageSelector"]);
        self.copy(&mut draft, &client::CLIENT_ID, bean, &["clientId"]);
        draft.values.set(&client::NO_LOCAL, self.flag(bean, "pubSubNoLocal"));
        draft.values.set(&client::AUTO_START, self.flag(bean, "autoStartup").filter(|starts| !starts));
        self.subscription(&mut draft, bean);

        self.acknowledgement(&mut draft, bean);
        let manager = self.first(bean, &["transactionManager"]);
        if let Some(manager) = manager {
            draft.values.set(&client::ACKNOWLEDGE_MODE, "Transacted");
            let text = format!("The transaction manager of {} is run as a transacted session.", draft.key);
            self.clients.note(Assumed, &manager.location, text);
        }

        let concurrency = self.concurrency(&draft, bean);
        if is_simple {
            draft.values.set(&client::INSTANCES, Some(concurrency.most).filter(|&count| count > 1));
            let text =
                format!("The {} is a simple container. It runs as plain listeners, each with a connection.", draft.key);
            self.clients.note(Assumed, &bean.location, text);
        } else {
            draft.values.set(&client::RECEIVE_WITH, "SpringContainer");
            draft.set_concurrency(concurrency);
            // SPR-7.
            draft.values.set(&spring::CACHE_LEVEL, manager.map(|_| "None"));
            let level = self
                .text(bean, &["cacheLevel", "cacheLevelName"])
                .filter(|it| it.choice(&[("auto", "4", "")]).is_none());
            self.clients.choose(&mut draft, &spring::CACHE_LEVEL, level, CACHE_LEVELS);
            let timeout = self.text(bean, &["receiveTimeout"]);
            self.clients.set_receive_timeout(&mut draft, timeout);
            self.copy(&mut draft, &spring::RECOVERY_INTERVAL, bean, &["recoveryInterval"]);
        }
        self.clients.add(draft);
        Ok(())
    }

    fn acknowledgement(&mut self, draft: &mut ClientDraft, bean: &'a Bean) {
        let mode = self.text(bean, &["sessionAcknowledgeMode", "sessionAcknowledgeModeName"]);
        self.clients.choose(draft, &client::ACKNOWLEDGE_MODE, mode, ACKNOWLEDGE_MODES);
        if self.is_on(bean, "sessionTransacted") {
            draft.values.set(&client::ACKNOWLEDGE_MODE, "Transacted");
        }
    }

    fn subscription(&mut self, draft: &mut ClientDraft, bean: &'a Bean) {
        let kind =
            self.text(bean, &["destinationType"]).map(|given| given.text.to_ascii_lowercase()).unwrap_or_default();
        draft.is_on_topic |= kind.contains("topic");
        self.copy(draft, &client::SUBSCRIPTION, bean, &["subscriptionName", "durableSubscriptionName"]);
        let is_durable = self.flag(bean, "subscriptionDurable");
        let is_durable =
            is_durable.unwrap_or(kind.contains("durable") || self.first(bean, &["durableSubscriptionName"]).is_some());
        draft.subscribe(is_durable, self.is_on(bean, "subscriptionShared") || kind.contains("shared"));
    }

    fn concurrency(&mut self, draft: &ClientDraft, bean: &'a Bean) -> Concurrency {
        let [range, least, most] = ["concurrency", "concurrentConsumers", "maxConcurrentConsumers"].map(|name| {
            let given = self.text(bean, &[name]);
            self.clients.threads(draft, given)
        });
        let range = range.unwrap_or(Concurrency::ONE);
        let least = least.map_or(range.least, |count| count.most);
        Concurrency { least, most: most.unwrap_or(range).most.max(least) }
    }
}
