//! One client in the making, and its way into the model. Both kinds of file share this.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::properties::{Environment, relaxed};
use crate::domain::catalog::{client, module, spring};
use crate::domain::spring::Concurrency;
use crate::domain::{Attribute, Attributes, Kind, ResourceKey, jndi_key};
use crate::weblogic::credentials::scrub;
use crate::weblogic::import::reader::Reader;
use crate::weblogic::{FileLocation, ImportNoteKind, InputError};

const MAX_CLIENTS: usize = 1000;
const MAX_NAME_CHARS: usize = 80;

/// No file says how much is sent, or how long the work takes.
const SEND_EVERY_MS: u64 = 1000;
const SENDS: u64 = 720;
const WORK_MS: u64 = 300;

/// A value with its placeholders filled.
#[derive(Clone)]
pub(super) struct Given {
    pub text: String,
    pub location: FileLocation,
}

impl Given {
    pub fn is_true(&self) -> bool {
        matches!(&*self.text.to_ascii_lowercase(), "true" | "yes" | "on" | "1")
    }

    pub fn is_unknown(&self) -> bool {
        self.text.contains("${") || self.text.contains("#{")
    }

    /// The choice whose word it has in it, as `CLIENT_ACKNOWLEDGE` has `client`, or whose number it is.
    pub fn choice(&self, choices: &[(&str, &str, &'static str)]) -> Option<&'static str> {
        let text = relaxed(self.text.rsplit('.').next().filter(|_| !self.text.contains("${"))?);
        choices.iter().find(|&&(word, number, _)| text.contains(word) || text == number).map(|&(.., choice)| choice)
    }
}

pub(super) const ACKNOWLEDGE_MODES: &[(&str, &str, &str)] =
    &[("transacted", "0", "Transacted"), ("auto", "1", "Auto"), ("client", "2", "Client"), ("dups", "3", "Dups-Ok")];
pub(super) const DELIVERY_MODES: &[(&str, &str, &str)] =
    &[("non", "1", "Non-Persistent"), ("persistent", "2", "Persistent")];

pub(super) struct ClientDraft {
    pub key: ResourceKey,
    pub location: FileLocation,
    pub values: Attributes,
    pub is_on_topic: bool,
}

pub(super) struct Clients<'a> {
    reader: &'a mut Reader,
    taken: BTreeSet<String>,
    jndi_names: BTreeSet<String>,
    /// By `module!name`, in lower case.
    runtime_names: BTreeMap<String, String>,
    kinds: BTreeSet<Kind>,
    count: usize,
}

impl<'a> Clients<'a> {
    pub fn new(reader: &'a mut Reader) -> Self {
        let clients = reader.model.iter().filter(|it| it.key.kind.is_client());
        let taken = clients.map(|it| it.key.name.to_string()).collect();
        let destinations = reader.model.iter().filter(|it| it.key.kind.is_destination());
        let bound: Vec<_> =
            destinations.filter_map(|it| Some((&it.key, it.attributes.text(&module::JNDI_NAME)?))).collect();
        let jndi_names = bound.iter().map(|(_, name)| jndi_key(name)).collect();
        let runtime_names =
            bound.iter().map(|&(key, name)| (key.runtime_name().to_lowercase(), name.to_owned())).collect();
        Self { reader, taken, jndi_names, runtime_names, kinds: BTreeSet::new(), count: 0 }
    }

    pub fn note(&mut self, kind: ImportNoteKind, location: &FileLocation, text: impl Into<String>) {
        self.reader.note(kind, Some(location.clone()), text.into());
    }

    pub fn fill(&mut self, environment: &Environment, text: &str, location: &FileLocation) -> Given {
        let filled = environment.fill(text);
        if let Some(taken) = filled.disputed {
            let text = format!("Several files give {} a value. That of {} is taken.", taken.name, taken.location);
            self.note(ImportNoteKind::Assumed, location, text);
        }
        Given { text: filled.text.trim().to_owned(), location: location.clone() }
    }

    pub fn draft(&mut self, kind: Kind, wanted: &str, location: &FileLocation) -> Result<ClientDraft, InputError> {
        self.count += 1;
        if self.count > MAX_CLIENTS {
            let cause = format!("with it the Spring files have more clients than the limit of {MAX_CLIENTS}");
            return Err(InputError { location: location.clone(), cause });
        }
        let fits = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_' | '.');
        let stem: String = wanted.chars().take(MAX_NAME_CHARS).map(|it| if fits(it) { it } else { '-' }).collect();
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
        let name = names.find(|name| !self.taken.contains(name)).unwrap_or_default();
        let key = ResourceKey::new(kind, &name);
        self.taken.insert(name);
        Ok(ClientDraft { key, location: location.clone(), values: Attributes::default(), is_on_topic: false })
    }

    pub fn refuse(&mut self, draft: &ClientDraft, attribute: &Attribute, given: &Given) {
        let cause = match &*given.text {
            text if text.contains("#{") => "is an expression, which is not evaluated",
            text if text.contains("${") => "is a placeholder that no properties file fills",
            _ => "has a value that it cannot take",
        };
        let text = format!("The {} of {} {cause}. It is left out.", attribute.name, draft.key);
        self.note(ImportNoteKind::Problem, &given.location, text);
    }

    /// An empty value sets nothing.
    pub fn set(&mut self, draft: &mut ClientDraft, attribute: &Attribute, given: Option<Given>) {
        let Some(given) = given.filter(|given| !given.text.is_empty()) else { return };
        match attribute.normalize(&Value::from(&*given.text)) {
            Ok(value) if !given.is_unknown() => draft.values.set(attribute, value),
            _ => self.refuse(draft, attribute, &given),
        }
    }

    pub fn choose(
        &mut self,
        draft: &mut ClientDraft,
        attribute: &Attribute,
        given: Option<Given>,
        choices: &[(&str, &str, &'static str)],
    ) {
        match given.as_ref().map(|given| given.choice(choices).ok_or(given)) {
            Some(Ok(choice)) => draft.values.set(attribute, choice),
            Some(Err(given)) => self.refuse(draft, attribute, given),
            None => {}
        }
    }

    /// None for what is no count of threads.
    pub fn threads(&mut self, draft: &ClientDraft, given: Option<Given>) -> Option<Concurrency> {
        let given = given?;
        Concurrency::parse(&given.text).or_else(|| {
            self.refuse(draft, &spring::CONCURRENCY, &given);
            None
        })
    }

    pub fn set_receive_timeout(&mut self, draft: &mut ClientDraft, mut given: Option<Given>) {
        if let Some(given) = given.as_mut().filter(|given| given.text.parse::<i64>().is_ok_and(|ms| ms < 0)) {
            given.text = "10".to_owned();
            self.note(
                ImportNoteKind::Assumed,
                &given.location,
                format!("The {} polls without waiting. Here it waits 10 ms.", draft.key),
            );
        }
        self.set(draft, &spring::RECEIVE_TIMEOUT, given);
    }

    /// One that a placeholder hides stays as it is written, so that the client is there to be mended.
    pub fn set_jndi_name(&mut self, draft: &mut ClientDraft, attribute: &Attribute, given: &Given) {
        let (name, key) = (given.text.strip_prefix("java:comp/env/").unwrap_or(&given.text), &draft.key);
        if given.text.contains("#{") || name.is_empty() {
            return self.refuse(draft, attribute, given);
        } else if given.is_unknown() {
            let text = format!("The {} of {key} is a placeholder that no properties file fills.", attribute.name);
            self.note(ImportNoteKind::Problem, &given.location, text);
        } else if name != given.text {
            let text = format!(
                "The {} of {key} is a resource reference. It is taken for the JNDI name of the same spelling.",
                attribute.name
            );
            self.note(ImportNoteKind::Assumed, &given.location, text);
        }
        // A destination's name may have an @, which is a login only in a URL.
        draft.values.set(attribute, if name.contains("://") { scrub(name) } else { name.to_owned() });
    }

    /// SPR-13: without a JNDI resolver, Spring gives the name to `createQueue`, which in WebLogic takes `module!name`.
    pub fn set_created_destination(&mut self, draft: &mut ClientDraft, given: &Given) {
        let short =
            given.text.split_once('/').filter(|(_, rest)| rest.contains('!')).map_or(&*given.text, |(_, rest)| rest);
        if let Some(name) = self.runtime_names.get(&short.to_lowercase()) {
            return draft.values.set(&client::DESTINATION, &**name);
        }
        if !given.is_unknown() {
            let text = format!(
                "The destination of {} is taken for a JNDI name. Spring looks it up only with a JndiDestinationResolver, and this file gives it none (SPR-13).",
                draft.key
            );
            self.note(ImportNoteKind::Assumed, &given.location, text);
        }
        self.set_jndi_name(draft, &client::DESTINATION, given);
    }

    pub fn is_destination(&self, jndi_name: &str) -> bool {
        self.jndi_names.contains(&jndi_key(jndi_name))
    }

    pub fn add(&mut self, ClientDraft { key, location, mut values, is_on_topic }: ClientDraft) {
        let Some(destination) = values.text(&client::DESTINATION).map(str::to_owned) else {
            let text = format!("The {key} is left out: these files do not say which destination it uses.");
            return self.note(ImportNoteKind::NotModelled, &location, text);
        };
        if !values.flag(&client::AUTO_START) {
            self.note(
                ImportNoteKind::Assumed,
                &location,
                format!("The {key} has autoStartup off, so it waits until you start it."),
            );
        }
        self.reader.topic_names.extend(is_on_topic.then_some(destination));
        if key.kind == Kind::Producer {
            values = values.with(&client::EVERY, SEND_EVERY_MS).with(&client::COUNT, SENDS);
        } else {
            values.set(&client::WORK, WORK_MS);
        }
        self.kinds.insert(key.kind);
        self.reader.resource_count += 1;
        self.reader.locations.insert((key.clone(), ""), location);
        self.reader.model.put(key, values);
    }

    pub fn finish(self) {
        let sends =
            format!("Each Spring template sends a message a second, {SENDS} in all. The files do not say how many.");
        let works = format!("Each Spring listener works {WORK_MS} ms on a message. The files do not say how long.");
        for (kind, text) in [(Kind::Producer, sends), (Kind::Consumer, works)] {
            if self.kinds.contains(&kind) {
                self.reader.note(ImportNoteKind::Assumed, None, text);
            }
        }
    }
}

impl ClientDraft {
    pub fn set_concurrency(&mut self, Concurrency { least, most }: Concurrency) {
        self.values.set(&spring::CONCURRENCY, (most > 1).then(|| format!("{least}-{most}")));
    }

    /// Without a name, Spring takes that of the listener's class.
    pub fn subscribe(&mut self, is_durable: bool, is_shared: bool) {
        let call = match (is_durable, is_shared) {
            (true, true) => "createSharedDurableConsumer",
            (true, false) => "createDurableSubscriber",
            (false, true) => "createSharedConsumer",
            (false, false) => return self.values.set(&client::SUBSCRIPTION, Value::Null),
        };
        self.is_on_topic = true;
        self.values.set(&client::SUBSCRIBE_WITH, call);
        if !self.values.has(&client::SUBSCRIPTION) {
            self.values.set(&client::SUBSCRIPTION, &*self.key.name);
        }
    }
}
