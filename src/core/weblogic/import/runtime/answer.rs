//! Reads answers of WebLogic's REST API about its runtime beans (MON-1 to MON-6): a bean, a collection or a search.
//!
//! It takes only the names and figures that it knows, so addresses, URLs and all else are never kept.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::{Deserializer, Value};

use super::seen::{Reading, Seen, usable};
use super::time::time_ms;
use crate::document::{ReadError, TextPlace};
use crate::weblogic::FileLocation;

/// No count is larger, so no sum of a few overflows.
const MOST: f64 = 1e18;

const FAILED: Range<u16> = 400..600;

/// A text without one of these is not worth parsing.
const SIGNS: &[&str] = &[
    // Of `curl -v`, which would be taken for XML.
    "< http/",
    "\"messagescurrentcount\"",
    "\"consumerscurrentcount\"",
    "\"serverruntime\"",
    "\"serverruntimes\"",
    "\"jmsruntime\"",
];

#[derive(Clone, Copy, PartialEq)]
enum BeanType {
    Server,
    /// It only holds others.
    Subsystem,
    JmsServer,
    Agent,
    Destination,
    Subscriber,
}

/// Each with its `type`, and what its parent calls it or its collection.
const BEAN_TYPES: &[(BeanType, &str, &str)] = &[
    (BeanType::Server, "ServerRuntime", "serverRuntimes"),
    (BeanType::Subsystem, "JMSRuntime", "JMSRuntime"),
    (BeanType::Subsystem, "SAFRuntime", "SAFRuntime"),
    (BeanType::JmsServer, "JMSServerRuntime", "JMSServers"),
    (BeanType::Agent, "SAFAgentRuntime", "agents"),
    (BeanType::Destination, "JMSDestinationRuntime", "destinations"),
    (BeanType::Destination, "SAFRemoteEndpointRuntime", "remoteEndpoints"),
    (BeanType::Subscriber, "JMSDurableSubscriberRuntime", "durableSubscribers"),
];

fn type_under(key: &str) -> Option<BeanType> {
    BEAN_TYPES.iter().find(|(.., own)| own.eq_ignore_ascii_case(key)).map(|&(kind, ..)| kind)
}

/// Where in the tree a bean is, as far as that is known.
#[derive(Clone, Default)]
struct Place {
    at_ms: Option<i64>,
    kind: Option<BeanType>,
    server: Option<String>,
    service: Option<(String, bool)>,
    destination: Option<String>,
}

impl Place {
    fn name(&mut self, kind: BeanType, name: &str) {
        let Some(name) = usable(name).map(str::to_owned) else { return };
        match kind {
            BeanType::Server => self.server = Some(name),
            BeanType::Subsystem => {
                self.server = self.server.take().or(name.strip_suffix(".jms").and_then(usable).map(str::to_owned))
            }
            BeanType::JmsServer | BeanType::Agent => self.service = Some((name, kind == BeanType::Agent)),
            BeanType::Destination => self.destination = Some(name),
            BeanType::Subscriber => {}
        }
    }

    /// Takes in the path that a bean or a collection gives for itself.
    fn follow(&mut self, bean: &Value) {
        let links = field(bean, "links").as_array().into_iter().flatten();
        let href =
            links.filter(|link| link["rel"] == "self").find_map(|link| link["href"].as_str()).unwrap_or_default();
        let of_link =
            href.split('?').next().unwrap_or_default().split('/').filter(|step| !step.is_empty()).map(from_url);
        let identity = field(bean, "identity").as_array().into_iter().flatten();
        for path in [of_link.collect::<Vec<_>>(), identity.filter_map(|step| Some(step.as_str()?.to_owned())).collect()]
        {
            let mut steps = path.iter();
            while let Some(step) = steps.next() {
                self.kind = type_under(step);
                if let Some(kind) = self.kind.filter(|&kind| kind != BeanType::Subsystem) {
                    steps.next().into_iter().for_each(|name| self.name(kind, name));
                }
            }
        }
    }
}

fn from_url(step: &str) -> String {
    let mut parts = step.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.split_at_checked(2).and_then(|(code, rest)| Some((u8::from_str_radix(code, 16).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend([byte].iter().chain(rest.as_bytes())),
            None => bytes.extend(b"%".iter().chain(part.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// In any letter case. Null if there is none.
fn field<'a>(bean: &'a Value, name: &str) -> &'a Value {
    let mut fields = bean.as_object().into_iter().flatten();
    fields.find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or(&Value::Null, |(_, value)| value)
}

fn text<'a>(bean: &'a Value, name: &str) -> Option<&'a str> {
    usable(field(bean, name).as_str()?)
}

fn count(bean: &Value, name: &str) -> Option<u64> {
    let value = field(bean, name);
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (0.0..=MOST).contains(&number).then_some(number as u64)
}

fn flag(bean: &Value, name: &str) -> Option<bool> {
    let value = field(bean, name);
    value.as_bool().or_else(|| value.as_str()?.trim().to_ascii_lowercase().parse().ok())
}

/// For a bean that is given without its `type`, its path and its parent.
fn type_by_fields(bean: &Value) -> Option<BeanType> {
    let has = |name| !field(bean, name).is_null();
    let is_counted = has("messagesCurrentCount") || has("consumersCurrentCount");
    let has_both = has("messagesCurrentCount") && has("consumersCurrentCount");
    if has("subscriptionName") && is_counted {
        Some(BeanType::Subscriber)
    } else if is_counted
        && (has("destinationType") || has_both || text(bean, "name").is_some_and(|name| name.contains('!')))
    {
        Some(BeanType::Destination)
    } else if has("destinations") || has("destinationsCurrentCount") {
        Some(BeanType::JmsServer)
    } else if has("remoteEndpoints") {
        Some(BeanType::Agent)
    } else if has("JMSRuntime") || has("SAFRuntime") {
        Some(BeanType::Server)
    } else {
        (has("JMSServers") || has("JMSServersCurrentCount")).then_some(BeanType::Subsystem)
    }
}

fn reading(bean: &Value, at_ms: Option<i64>) -> Reading {
    let paused = |operation: &str, of_agent: &str| {
        let by_state = || Some(!text(bean, &format!("{operation}PausedState"))?.to_lowercase().ends_with("enabled"));
        flag(bean, &format!("{operation}Paused")).or_else(by_state).or(flag(bean, of_agent))
    };
    let (failed, connected) = (field(bean, "lastTimeFailedToConnect"), field(bean, "lastTimeConnected"));
    Reading {
        at_ms,
        current: count(bean, "messagesCurrentCount"),
        pending: count(bean, "messagesPendingCount").unwrap_or(0),
        bytes: count(bean, "bytesCurrentCount").map(|bytes| bytes + count(bean, "bytesPendingCount").unwrap_or(0)),
        received: count(bean, "messagesReceivedCount"),
        received_bytes: count(bean, "bytesReceivedCount"),
        consumers: count(bean, "consumersCurrentCount")
            .or(count(bean, "subscribersCurrentCount"))
            .or(flag(bean, "active").map(u64::from)),
        paused: [
            paused("production", "pausedForIncoming"),
            paused("insertion", "insertionPaused"),
            paused("consumption", "pausedForForwarding"),
        ],
        // Numbers, or ISO dates, which sort as text.
        is_link_down: failed.as_u64().filter(|&at_ms| at_ms > 0) > connected.as_u64()
            || failed.as_str() > connected.as_str(),
    }
}

pub(super) struct AnswerReader<'a> {
    seen: &'a mut Seen,
    location: &'a FileLocation,
    /// How many answers had a bean that it knows.
    pub answers: u64,
    beans: u64,
    /// The HTTP statuses of requests that failed.
    pub failures: BTreeSet<u16>,
}

impl<'a> AnswerReader<'a> {
    /// The text may have times, HTTP headers and a script's output between its answers.
    pub fn read(text: &str, seen: &'a mut Seen, location: &'a FileLocation) -> Result<Self, ReadError> {
        let mut reader = Self { seen, location, answers: 0, beans: 0, failures: BTreeSet::new() };
        let lowercase = text.to_ascii_lowercase();
        if !SIGNS.iter().any(|sign| lowercase.contains(sign)) {
            return Ok(reader);
        }
        let (mut rest, mut at_ms) = (text.trim_start(), None);
        while !rest.is_empty() {
            // `curl -v` counts its bytes on lines such as `{ [512 bytes data]`.
            if rest.strip_prefix('[').unwrap_or(rest).trim_start().starts_with('{') && !rest.starts_with("{ [") {
                let mut values = Deserializer::from_str(rest).into_iter::<Value>();
                let value =
                    values.next().transpose().map_err(|error| not_json(&text[..text.len() - rest.len()], &error))?;
                reader.answer(&value.unwrap_or_default(), at_ms.take());
                rest = &rest[values.byte_offset()..];
            } else {
                let line = rest.split('\n').next().unwrap_or(rest);
                reader.failures.extend(status(line).filter(|status| FAILED.contains(status)));
                (at_ms, rest) = (time_ms(line).or(at_ms), &rest[line.len()..]);
            }
            rest = rest.trim_start();
        }
        Ok(reader)
    }

    fn answer(&mut self, root: &Value, at_ms: Option<i64>) {
        let before = self.beans;
        self.walk(root, Place { at_ms, ..Place::default() });
        self.answers += u64::from(self.beans > before);
        // Without its headers, a failure is known by its body.
        let status = count(root, "status").and_then(|status| status.try_into().ok());
        self.failures.extend(status.filter(|status| FAILED.contains(status)));
    }

    /// The parser has bounded the depth.
    fn walk(&mut self, bean: &Value, mut place: Place) {
        if let Value::Array(items) = bean {
            return items.iter().for_each(|item| self.walk(item, place.clone()));
        }
        let Value::Object(fields) = bean else { return };
        let expected = place.kind;
        place.follow(bean);
        place.kind = expected.or(place.kind);
        if let items @ Value::Array(_) = field(bean, "items") {
            return self.walk(items, place);
        }
        let named = BEAN_TYPES.iter().find(|(_, name, _)| text(bean, "type") == Some(name)).map(|&(kind, ..)| kind);
        if let Some(kind) = place.kind.or(named).or_else(|| type_by_fields(bean)) {
            text(bean, "name").into_iter().for_each(|name| place.name(kind, name));
            self.take(kind, bean, &mut place);
        }
        for (key, child) in fields {
            type_under(key).into_iter().for_each(|kind| self.walk(child, Place { kind: Some(kind), ..place.clone() }));
        }
    }

    fn take(&mut self, kind: BeanType, bean: &Value, place: &mut Place) -> Option<()> {
        let reading = reading(bean, place.at_ms);
        // A search that asks only for a bean's children gives nothing of the bean itself.
        let reading =
            (reading.current.or(reading.consumers).is_some() || reading.paused != [None; 3]).then_some(reading);
        match kind {
            BeanType::Server => {
                let uptime_ms = count(field(bean, "JVMRuntime"), "uptime");
                let own_ms = uptime_ms.map(|uptime_ms| (uptime_ms + count(bean, "activationTime").unwrap_or(0)) as i64);
                place.at_ms = place.at_ms.or(own_ms);
                let cluster = self.seen.servers.entry(place.server.clone()?).or_default();
                *cluster = text(field(bean, "clusterRuntime"), "name").map(str::to_owned).or(cluster.take());
            }
            BeanType::Subsystem => drop(self.seen.servers.entry(place.server.clone()?).or_default()),
            BeanType::JmsServer | BeanType::Agent => {
                let (name, is_agent) = place.service.as_ref()?;
                self.seen.note_service(name, place.server.as_deref(), *is_agent).counters.readings.extend(reading);
            }
            BeanType::Destination | BeanType::Subscriber => {
                // A temporary destination ends with its connection, and belongs to no module.
                let name =
                    place.destination.as_ref().filter(|name| name.contains('!') || !name.contains("Temporary"))?;
                if let Some((service, is_agent)) = &place.service {
                    self.seen.note_service(service, place.server.as_deref(), *is_agent);
                }
                let destination = self.seen.destination(name, self.location);
                destination.service = place.service.clone().map(|(name, _)| name).or(destination.service.take());
                if kind == BeanType::Destination {
                    destination.is_topic |=
                        text(bean, "destinationType").is_some_and(|it| it.eq_ignore_ascii_case("topic"));
                    destination.counters.readings.extend(reading);
                } else {
                    let key = (text(bean, "clientID").map(str::to_owned), text(bean, "subscriptionName")?.to_owned());
                    destination.is_topic = true;
                    let subscription = destination.subscriptions.entry(key).or_default();
                    subscription.unrestricted =
                        text(bean, "clientIDPolicy").is_some_and(|it| it.eq_ignore_ascii_case("unrestricted"));
                    subscription.selector = text(bean, "selector").map(str::to_owned);
                    subscription.counters.readings.extend(reading);
                }
            }
        }
        self.beans += 1;
        Some(())
    }
}

/// Of a status line, which `curl -v` marks with `<`.
fn status(line: &str) -> Option<u16> {
    line.trim_start_matches(['<', ' ']).strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()
}

/// `before` is the text up to where the answer starts.
fn not_json(before: &str, error: &serde_json::Error) -> ReadError {
    let indent = before.rsplit('\n').next().filter(|_| error.line() <= 1).map_or(0, |start| start.chars().count());
    let place =
        TextPlace { line: before.matches('\n').count() + error.line().max(1), column: indent + error.column().max(1) };
    place.error(if error.is_eof() {
        "the answer is cut off; save the whole of it"
    } else {
        "the answer is not valid JSON here, or is nested too deeply"
    })
}
