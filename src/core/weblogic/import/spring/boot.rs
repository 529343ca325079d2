//! Spring Boot's `spring.jms.*`: the template and the listener container that it configures.

use std::collections::{BTreeMap, BTreeSet};

use super::client::{ACKNOWLEDGE_MODES, ClientDraft, Clients, DELIVERY_MODES, Given};
use super::properties::{Environment, JMS_PREFIX, Property, PropertyFile, relaxed};
use crate::domain::Kind;
use crate::domain::catalog::{client, spring};
use crate::domain::spring::Concurrency;
use crate::sort::OrderBy;
use crate::weblogic::ImportNoteKind::{Assumed, NotModelled, Read};
use crate::weblogic::{FileLocation, InputError};

struct BootReader<'a, 'b> {
    environment: &'a Environment,
    clients: &'a mut Clients<'b>,
    /// The relaxed names that have been asked for.
    read: BTreeSet<String>,
}

/// The files of one folder are one application.
pub(super) fn read(files: &[PropertyFile], clients: &mut Clients) -> Result<(), InputError> {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    let own = files.iter().filter(|file| file.is_about_jms() || file.name().starts_with("application"));
    own.for_each(|file| folders.entry(file.folder()).or_default().push(file));
    for mut files in folders.into_values().filter(|files| files.iter().any(|file| file.is_about_jms())) {
        files.order_by_key(|file| file.rank());
        files.iter().for_each(|file| clients.note(Read, &file.location, "Spring Boot's properties."));
        let environment = Environment::of(&files);
        for location in &environment.inactive {
            clients.note(
                NotModelled,
                location,
                "These settings are for a profile that spring.profiles.active does not name.",
            );
        }
        BootReader { environment: &environment, clients, read: BTreeSet::new() }.application()?;
    }
    Ok(())
}

/// Such as `500`, `2s` or `PT1M`, in milliseconds.
fn duration_ms(text: &str) -> Option<i64> {
    let text = text.to_ascii_lowercase();
    let text = text.strip_prefix("pt").unwrap_or(&text);
    let number = text.trim_end_matches(char::is_alphabetic);
    let units = [("", 1), ("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000), ("d", 86_400_000)];
    let (_, unit_ms) = units.into_iter().find(|&(unit, _)| unit == &text[number.len()..])?;
    number.parse::<i64>().ok()?.checked_mul(unit_ms)
}

impl<'a> BootReader<'a, '_> {
    /// By its name after `spring.jms.`. An empty one is not set.
    fn get(&mut self, name: &str) -> Option<Given> {
        let name = format!("{JMS_PREFIX}{}", relaxed(name));
        let property = self.environment.get(&name)?;
        self.read.insert(name);
        Some(self.given(property)).filter(|given| !given.text.is_empty())
    }

    fn given(&mut self, property: &Property) -> Given {
        self.clients.fill(self.environment, &property.value, &property.location)
    }

    fn flag(&mut self, name: &str) -> Option<bool> {
        let given = self.get(name)?;
        if given.is_unknown() {
            self.clients.note(NotModelled, &given.location, format!("The files do not say what spring.jms.{name} is."));
        }
        (!given.is_unknown()).then(|| given.is_true())
    }

    fn duration(&mut self, name: &str) -> Option<Given> {
        let given = self.get(name)?;
        Some(Given { text: duration_ms(&given.text).map_or(given.text, |ms| ms.to_string()), ..given })
    }

    fn under(&self, part: &str) -> impl Iterator<Item = (&'a str, &'a Property)> + use<'a> {
        let prefix = format!("{JMS_PREFIX}{part}");
        self.environment.all().filter(move |(name, _)| name.starts_with(&prefix))
    }

    fn first_place(&self, part: &str) -> Option<&'a FileLocation> {
        self.under(part).map(|(_, it)| &it.location).min_by_key(|it| it.place.map(|place| place.line))
    }

    fn application(&mut self) -> Result<(), InputError> {
        let Some(anywhere) = self.first_place("") else { return Ok(()) };
        let name = self.environment.get("spring.application.name").map(|it| self.given(it));
        let name = name.filter(|it| !it.is_unknown() && !it.text.is_empty() && !it.text.contains('@'));
        let name = name.map_or("boot".to_owned(), |given| given.text);
        let (template, listener) = (self.first_place("template"), self.first_place("listener"));
        if let Some(location) = template {
            let draft = self.draft(Kind::Producer, &format!("{name}-template"), location)?;
            self.template(draft);
        }
        if let Some(location) = listener {
            let draft = self.draft(Kind::Consumer, &format!("{name}-listener"), location)?;
            self.listener(draft);
        }
        if template.or(listener).is_none() {
            let text = "There is no spring.jms.template or spring.jms.listener setting, so only Java code says what sends and receives.";
            self.clients.note(NotModelled, anywhere, text);
            return Ok(());
        }
        for (_, property) in self.under("").filter(|(name, _)| !self.read.contains(*name)) {
            self.clients.note(NotModelled, &property.location, format!("{} changes nothing here.", property.name));
        }
        Ok(())
    }

    fn draft(&mut self, kind: Kind, name: &str, location: &FileLocation) -> Result<ClientDraft, InputError> {
        let mut draft = self.clients.draft(kind, name, location)?;
        draft.is_on_topic = self.flag("pub-sub-domain") == Some(true);
        let factory = self.get("jndi-name");
        match &factory {
            Some(name) => self.clients.set_jndi_name(&mut draft, &client::FACTORY, name),
            None => {
                let text =
                    format!("There is no spring.jms.jndi-name, so the {} has WebLogic's default factory.", draft.key);
                self.clients.note(Assumed, location, text);
            }
        }
        let default = self.get("template.default-destination");
        let is_stated = kind == Kind::Producer && default.is_some();
        let named = if is_stated { None } else { self.only_destination() };
        if let Some(name) = named.or(default) {
            if !is_stated {
                let text = format!("Java code names the destination of {}. It is taken to be this one.", draft.key);
                self.clients.note(Assumed, &name.location, text);
            }
            // With a factory from JNDI, Spring Boot looks its listeners' destinations up there too.
            match factory {
                Some(_) => self.clients.set_jndi_name(&mut draft, &client::DESTINATION, &name),
                None => self.clients.set_created_destination(&mut draft, &name),
            }
        }
        Ok(draft)
    }

    /// Among the application's own properties: the one that holds a destination of the domain, or else that is named like one.
    fn only_destination(&mut self) -> Option<Given> {
        let own = || self.environment.all().filter(|(name, _)| !name.starts_with("spring"));
        let is_named_so = |name: &str| {
            ["destination", "queue", "topic"].iter().any(|word| name.trim_end_matches("name").ends_with(word))
        };
        let mut found: Vec<_> = own().filter(|(_, it)| self.clients.is_destination(&it.value)).collect();
        if found.is_empty() {
            found.extend(own().filter(|(name, it)| is_named_so(name) && it.value.contains(char::is_alphabetic)));
        }
        let (_, first) = *found.first()?;
        found.iter().all(|(_, it)| it.value == first.value).then(|| self.given(first))
    }

    fn template(&mut self, mut draft: ClientDraft) {
        // Spring Boot caches only a factory that it has made itself.
        let is_caching = self.get("jndi-name").is_none() && self.flag("cache.enabled") != Some(false);
        draft.values.set(&spring::SEND_WITH, if is_caching { "CachingJmsTemplate" } else { "JmsTemplate" });
        let size = is_caching.then(|| self.get("cache.session-cache-size")).flatten();
        self.clients.set(&mut draft, &spring::SESSION_CACHE_SIZE, size);
        let qos =
            [self.get("template.delivery-mode"), self.get("template.priority"), self.duration("template.time-to-live")];
        let is_explicit = self.flag("template.qos-enabled").unwrap_or(qos.iter().any(Option::is_some));
        let [mode, priority, time_to_live] = qos;
        draft.values.set(&spring::EXPLICIT_QOS, is_explicit.then_some(true));
        self.clients.choose(&mut draft, &client::DELIVERY_MODE, mode, DELIVERY_MODES);
        self.clients.set(&mut draft, &client::PRIORITY, priority);
        self.clients.set(&mut draft, &client::TIME_TO_LIVE, time_to_live);
        let delay = self.duration("template.delivery-delay");
        self.clients.set(&mut draft, &client::TIME_TO_DELIVER, delay);
        draft.values.set(&spring::SESSION_TRANSACTED, self.flag("template.session.transacted"));
        self.clients.add(draft);
    }

    fn listener(&mut self, mut draft: ClientDraft) {
        draft.values.set(&client::RECEIVE_WITH, "SpringBootContainer");
        let mode = self.get("listener.acknowledge-mode");
        let mode = self.get("listener.session.acknowledge-mode").or(mode);
        if self.flag("listener.session.transacted") == Some(false) {
            draft.values.set(&client::ACKNOWLEDGE_MODE, "Auto");
            self.clients.choose(&mut draft, &client::ACKNOWLEDGE_MODE, mode, ACKNOWLEDGE_MODES);
        } else if let Some(mode) = mode {
            let text = format!(
                "The {} stays transacted: this mode counts only with session.transacted=false (SPR-11).",
                draft.key
            );
            self.clients.note(Assumed, &mode.location, text);
        }
        let [former, least, most] = ["listener.concurrency", "listener.min-concurrency", "listener.max-concurrency"]
            .map(|name| {
                let given = self.get(name);
                self.clients.threads(&draft, given)
            });
        // The former name is the least beside a most. Alone it reaches Spring as one number, which is the most.
        draft.set_concurrency(match (least.or(former.filter(|_| most.is_some())), most) {
            (None, most) => most.or(former).unwrap_or(Concurrency::ONE),
            (Some(least), most) => Concurrency { least: least.most, most: most.unwrap_or(least).most.max(least.most) },
        });
        let timeout = self.duration("listener.receive-timeout");
        self.clients.set_receive_timeout(&mut draft, timeout);
        let client_id = self.get("client-id");
        self.clients.set(&mut draft, &client::CLIENT_ID, client_id);
        draft.values.set(&client::AUTO_START, self.flag("listener.auto-startup").filter(|starts| !starts));
        draft.subscribe(self.flag("subscription-durable") == Some(true), false);
        self.clients.add(draft);
    }
}
